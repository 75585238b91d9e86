// Fills the margins outside a grid whose edges are joined with a shift, twist or turn.
//
// Their cells may come from any tile. So all tiles first copy their part of the grid's rim, REACH
// cells deep, into one buffer. Then each rebuilds the texels of its margins from that. The z of an
// invocation is its plane.

@group(1) @binding(0) var destination: texture_storage_2d<rgba32uint, write>;
// The top and bottom rows of the grid, and then RIM_TEXELS at each end of every row.
@group(2) @binding(0) var<storage, read_write> rim: array<vec4<u32>>;

const SIDES = vec2(i32(WIDTH), i32(HEIGHT));
const GRID_TEXELS = (WIDTH + TEXEL_CELLS - 1u) / TEXEL_CELLS;

// Numbers the first and last `depth` of `count` places from 0 to 2 * depth - 1, and back.
fn rim_number(place: u32, depth: u32, count: u32) -> u32 {
    return select(depth + count - 1u - place, place, place < depth);
}

fn rim_index(texel: vec2<u32>, plane: u32) -> u32 {
    let row = rim_number(texel.y, REACH, HEIGHT);
    let column = min(rim_number(texel.x, RIM_TEXELS, GRID_TEXELS), 2u * RIM_TEXELS - 1u);
    let at_an_end = 2u * REACH * GRID_TEXELS + texel.y * 2u * RIM_TEXELS + column;
    return select(at_an_end, row * GRID_TEXELS + texel.x, row < 2u * REACH) * PLANES + plane;
}

// Takes a texel of the grid, and copies it if it is this tile's.
fn copy_to_rim(texel: vec2<u32>, plane: u32) {
    let own = texel - tile.origin / vec2(TEXEL_CELLS, 1u);
    if all(own < vec2(divide_up(tile.cells.x, TEXEL_CELLS), tile.cells.y)) {
        rim[rim_index(texel, plane)] = load_plane(own, plane);
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    copy_to_rim(vec2(tile.origin.x / TEXEL_CELLS + id.x, rim_number(id.y, REACH, HEIGHT)), id.z);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn copy_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    copy_to_rim(vec2(rim_number(id.y, RIM_TEXELS, GRID_TEXELS), tile.origin.y + id.x), id.z);
}

fn copies_away(cell: vec2<i32>) -> vec2<i32> {
    return select(cell / SIDES, -1 - (-1 - cell) / SIDES, cell < vec2(0));
}

// Mirrors `Grid::seen_at` in `src/geometry.rs`. SHIFT and MIRRORS say what happens to x at the top
// and bottom edges, and to y at the others.
fn seen_at(cell: vec2<i32>) -> vec2<u32> {
    let copies = copies_away(cell);
    let odd = (copies & vec2(1)) == vec2(1);
    let joined = select(cell + copies.yx * SHIFT * (1 - MIRRORS), -1 - cell - SHIFT, odd.yx & (MIRRORS == vec2(1)));
    let folded = select(cell, -1 - cell, odd);
    let seen = select(joined, select(folded.yx, folded, odd.x == odd.y), IS_SPHERE);
    return vec2<u32>(seen - copies_away(seen) * SIDES);
}

fn rebuild(texel: vec2<u32>, plane: u32) {
    if any(texel >= tile.texels) {
        return;
    }
    var words = load_plane(texel, plane);
    for (var index = 0u; index < 4u; index++) {
        let first = in_grid(vec2<i32>(vec2(texel.x * TEXEL_CELLS + index * WORD_CELLS, texel.y)));
        // The cells of this word from `start` to `end` are outside the grid, and near enough to matter.
        let is_beside = u32(first.y) < HEIGHT && first.x >= 0;
        let is_near = u32(first.y + i32(REACH)) < HEIGHT + 2u * REACH;
        let start = max(select(-i32(REACH), SIDES.x, is_beside) - first.x, 0);
        let end = select(0, min(SIDES.x + i32(REACH) - first.x, 32), is_near);
        var word = words.x;
        for (var bit = start; bit < end; bit++) {
            let seen = seen_at(first + vec2(bit, 0));
            let cells = word_at(rim[rim_index(seen / vec2(TEXEL_CELLS, 1u), plane)], seen.x);
            word = insertBits(word, cells >> (seen.x % WORD_CELLS), u32(bit), 1u);
        }
        words = vec4(words.yzw, word);
    }
    textureStore(destination, in_plane(texel, plane), words);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn rebuild_rows(@builtin(global_invocation_id) id: vec3<u32>) {
    rebuild(vec2(id.x, tile.cells.y + id.y), id.z);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn rebuild_columns(@builtin(global_invocation_id) id: vec3<u32>) {
    rebuild(vec2(tile.cells.x / TEXEL_CELLS + id.y, id.x), id.z);
}
