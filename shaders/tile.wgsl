// One tile of the grid, as every other shader sees it. `src/engine/gpu/layout.rs` explains tiles.
//
// A texel holds 128 cells of one row in four words, from left to right. The lowest bit of a word
// is its leftmost cell.

const WORD_CELLS: u32 = 32u;
const TEXEL_CELLS: u32 = 128u;

// Mirrors `TileUniform` in `src/engine/gpu/tile.rs`.
struct Tile {
    // The size of the texture.
    texels: vec2<u32>,
    // The column and row of the grid where the tile starts.
    origin: vec2<u32>,
    // The tile's own cells. They start at texel (0, 0); the rest of the texture is margin.
    cells: vec2<u32>,
    // From this cell on, the margin holds what lies before the tile and not what lies after it.
    margin_turn: vec2<u32>,
    grid_cells: vec2<u32>,
    // A large tile is dispatched in parts. This many invocations belong to earlier parts.
    first_invocation: u32,
}

alias Cells = texture_storage_2d<rgba32uint, read>;

@group(0) @binding(0) var<uniform> tile: Tile;
@group(0) @binding(1) var source: Cells;

// A word with its lowest `count` bits set. Any count will do.
fn low_bits(count: i32) -> u32 {
    return select((1u << u32(clamp(count, 0, 31))) - 1u, ~0u, count >= 32);
}

// The first `count` cells of a texel.
fn first_cells(count: i32) -> vec4<u32> {
    return vec4(low_bits(count), low_bits(count - 32), low_bits(count - 64), low_bits(count - 96));
}

// The word of a texel that holds the cell at `column`.
fn word_at(texel: vec4<u32>, column: u32) -> u32 {
    let pair = select(texel.xy, texel.zw, (column & 64u) != 0u);
    return select(pair.x, pair.y, (column & 32u) != 0u);
}

fn divide_up(value: u32, divisor: u32) -> u32 {
    return (value + divisor - 1u) / divisor;
}
