// Cuts a tile into blocks of BLOCK_TEXELS by BLOCK_ROWS, for the shaders that measure it.

// The cells of a column of texels that are the tile's own.
fn own_cells(column: u32) -> vec4<u32> {
    return first_cells(i32(tile.cells.x) - i32(column * TEXEL_CELLS));
}

fn in_texture(column: u32, row: u32) -> vec2<u32> {
    return vec2(min(column, tile.texels.x - 1u), row);
}

// The first texel of the invocation's block.
fn block_corner(id: u32) -> vec2<u32> {
    let invocation = tile.first_invocation + id;
    let across = divide_up(tile.texels.x, BLOCK_TEXELS);
    return vec2(invocation % across * BLOCK_TEXELS, invocation / across * BLOCK_ROWS);
}
