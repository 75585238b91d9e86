// B3/S23 on a torus in the textbook way, a cell to a texel. Only the benchmark uses it.

@group(0) @binding(0) var source: texture_2d<u32>;
@group(0) @binding(1) var destination: texture_storage_2d<r32uint, write>;

fn cell(x: u32, y: u32) -> u32 {
    return textureLoad(source, vec2(x, y), 0).x;
}

@compute @workgroup_size(WORKGROUP_SIDE, WORKGROUP_SIDE)
fn baseline(@builtin(global_invocation_id) id: vec3<u32>) {
    let size = textureDimensions(source);
    let here = id.xy;
    if any(here >= size) {
        return;
    }
    let before = select(here, size, here == vec2(0u)) - 1u;
    let after = select(here + 1u, vec2(0u), here + 1u == size);
    let neighbours = cell(before.x, before.y) + cell(here.x, before.y) + cell(after.x, before.y)
        + cell(before.x, here.y) + cell(after.x, here.y)
        + cell(before.x, after.y) + cell(here.x, after.y) + cell(after.x, after.y);
    let alive = neighbours == 3u || (neighbours == 2u && cell(here.x, here.y) == 1u);
    textureStore(destination, here, vec4(u32(alive)));
}
