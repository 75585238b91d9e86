alias Cells = texture_2d<u32>;

fn load_from(cells: Cells, texel: vec2<u32>) -> vec4<u32> {
    return textureLoad(cells, texel, 0);
}
