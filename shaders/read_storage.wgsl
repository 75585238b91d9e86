alias Cells = texture_storage_2d<rgba32uint, read>;

fn load_from(cells: Cells, texel: vec2<u32>) -> vec4<u32> {
    return textureLoad(cells, texel);
}
