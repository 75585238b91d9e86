// Advances a tile by DEPTH generations in one dispatch.
//
// An invocation owns a strip, TEXELS wide and `tile.strip_rows` high, and streams down it. Each row
// that it loads passes through DEPTH stages, one for each generation. A stage keeps the last two
// rows it was given, so a new row lets it finish the middle one and hand that on. Only the last
// stage's row is stored; the generations in between never leave the registers.
//
// A strip needs DEPTH cells of its neighbours on every side. Above and below, it simply loads more
// rows. For left and right, each row has one halo word, which holds the 16 cells right of the strip
// in its low half and the 16 cells left of it in its high half. That closes the row into a ring.
// The ring's false joint, in the middle of the halo, spoils one more cell each way a generation,
// and so reaches the strip only after generation 16.
//
// The texture always wraps around. Margins and the dead-edge masks turn that into the real grid.
//
// Spliced in: the constants, and the rule's circuit as `Summary`, `summarise`, `next_even` and
// `next_odd`.

@group(1) @binding(0) var destination: texture_storage_2d<rgba32uint, write>;

// `second` is used only if TEXELS is 2, and `halo` only in x. Compilers drop the rest.
struct Row {
    first: vec4<u32>,
    second: vec4<u32>,
    halo: vec4<u32>,
}

struct RowSummary {
    first: Summary,
    second: Summary,
    halo: Summary,
}

struct Stage {
    above: RowSummary,
    middle: RowSummary,
}

// The texel columns left of the strip, in it (two), and right of it.
var<private> columns: vec4<u32>;
var<private> load_row: u32;
// Negative while the stages fill.
var<private> store_offset: i32;
var<private> strip_top: u32;
var<private> strip_rows: u32;
var<private> stages: array<Stage, 16>;
// For dead edges: the strip's cells that lie in the grid, and a bit for each row on its way
// through the stages, the newest lowest.
var<private> columns_in_grid: Row;
var<private> rows_in_grid: u32;

fn summarise_words(left: u32, words: vec4<u32>, right: u32) -> Summary {
    let west = (words << vec4(1u)) | (vec4(left, words.xyz) >> vec4(31u));
    let east = (words >> vec4(1u)) | (vec4(words.yzw, right) << vec4(31u));
    return summarise(west, words, east);
}

fn summarise_row(row: Row) -> RowSummary {
    let last_word = select(row.first.w, row.second.w, TEXELS == 2u);
    return RowSummary(
        summarise_words(row.halo.x, row.first, select(row.halo.x, row.second.x, TEXELS == 2u)),
        summarise_words(row.first.w, row.second, row.halo.x),
        summarise_words(last_word, vec4(row.halo.x, row.first.xxx), 0u),
    );
}

fn next(stage: u32, above: Summary, middle: Summary, below: Summary) -> vec4<u32> {
    if stage % 2u == 0u {
        return next_even(above, middle, below);
    }
    return next_odd(above, middle, below);
}

// Kills what lies outside a bounded grid, in the row that has passed `stage_count` stages.
fn clip(row: Row, stage_count: u32) -> Row {
    if !DEAD_EDGES {
        return row;
    }
    let keep = vec4(0u - ((rows_in_grid >> stage_count) & 1u));
    let mask = columns_in_grid;
    return Row(row.first & mask.first & keep, row.second & mask.second & keep, row.halo & mask.halo & keep);
}

// Takes a row, and returns the row above it, one generation later.
fn advance(stage: u32, row: Row) -> Row {
    let above = stages[stage].above;
    let middle = stages[stage].middle;
    let below = summarise_row(row);
    stages[stage] = Stage(middle, below);
    let advanced = Row(
        next(stage, above.first, middle.first, below.first),
        next(stage, above.second, middle.second, below.second),
        next(stage, above.halo, middle.halo, below.halo),
    );
    return clip(advanced, stage + 1u);
}

// Written out, because `stages` stays in registers only if every index is a constant.
fn advance_all(loaded: Row) -> Row {
    var row = advance(0u, loaded);
    if DEPTH > 1u { row = advance(1u, row); }
    if DEPTH > 2u { row = advance(2u, row); row = advance(3u, row); }
    if DEPTH > 4u { row = advance(4u, row); row = advance(5u, row); }
    if DEPTH > 6u { row = advance(6u, row); row = advance(7u, row); }
    if DEPTH > 8u { row = advance(8u, row); row = advance(9u, row); }
    if DEPTH > 10u { row = advance(10u, row); row = advance(11u, row); }
    if DEPTH > 12u { row = advance(12u, row); row = advance(13u, row); }
    if DEPTH > 14u { row = advance(14u, row); row = advance(15u, row); }
    return row;
}

// The grid's column and row for a cell of the texture, which may lie just outside the texture.
fn in_grid(cell: vec2<i32>) -> vec2<i32> {
    let stored = vec2<i32>(tile.texels * vec2(TEXEL_CELLS, 1u));
    return vec2<i32>(tile.origin) + select(cell, cell - stored, cell >= vec2<i32>(tile.margin_turn));
}

fn word_in_grid(first_cell: i32) -> u32 {
    let column = in_grid(vec2(first_cell, 0)).x;
    return select(low_bits(i32(tile.grid_cells.x) - column), 0u, column < 0);
}

fn texel_in_grid(x: i32) -> vec4<u32> {
    return vec4(word_in_grid(x), word_in_grid(x + 32), word_in_grid(x + 64), word_in_grid(x + 96));
}

fn halo(left_word: u32, right_word: u32) -> vec4<u32> {
    return vec4((left_word & 0xFFFF0000u) | (right_word & 0x0000FFFFu));
}

fn load_texel(column: u32) -> vec4<u32> {
    return textureLoad(source, vec2(column, load_row), 0);
}

fn stream_row() {
    let loaded = Row(load_texel(columns.y), load_texel(columns.z), halo(load_texel(columns.x).w, load_texel(columns.w).x));
    load_row = select(load_row + 1u, 0u, load_row + 1u == tile.texels.y);
    let grid_row = in_grid(vec2(0, i32(strip_top + DEPTH) + store_offset)).y;
    rows_in_grid = (rows_in_grid << 1u) | u32(u32(grid_row) < tile.grid_cells.y);

    let row = advance_all(clip(loaded, 0u));

    if u32(store_offset) < strip_rows {
        let y = strip_top + u32(store_offset);
        textureStore(destination, vec2(columns.y, y), row.first);
        if TEXELS == 2u && columns.z != 0u {
            textureStore(destination, vec2(columns.z, y), row.second);
        }
    }
    store_offset += 1;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_strips(@builtin(global_invocation_id) id: vec3<u32>) {
    let invocation = tile.first_invocation + id.x;
    let strips_across = divide_up(tile.texels.x, TEXELS);
    let column = invocation % strips_across * TEXELS;
    strip_top = invocation / strips_across * tile.strip_rows;
    if strip_top >= tile.texels.y {
        return;
    }
    strip_rows = min(tile.strip_rows, tile.texels.y - strip_top);
    columns = (column + vec4(tile.texels.x - 1u, 0u, 1u, TEXELS)) % tile.texels.x;
    load_row = (strip_top + (tile.texels.y - 1u) * DEPTH) % tile.texels.y;
    store_offset = -2 * i32(DEPTH);

    let x = i32(column * TEXEL_CELLS);
    let sides = halo(word_in_grid(x - 32), word_in_grid(x + i32(TEXELS * TEXEL_CELLS)));
    columns_in_grid = Row(texel_in_grid(x), texel_in_grid(x + i32(TEXEL_CELLS)), sides);

    // With several rows a turn, `middle` becomes `above` by renaming and not by copying.
    while store_offset < i32(strip_rows) {
        stream_row();
        if UNROLL > 1u { stream_row(); }
        if UNROLL > 2u { stream_row(); stream_row(); }
    }
}
