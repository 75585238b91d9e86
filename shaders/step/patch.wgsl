// Steps patches that are each spread over the invocations of a workgroup, by many generations.
//
// An invocation keeps ROWS rows of WORDS words in registers, and each row is closed into a ring. So
// only the summaries of its first and last row go through workgroup memory, to the invocations
// above and below.
//
// Without WHOLE, a patch is one texel wide. Its rows continue with the halo on their right, and end
// with that on their left. The two are not really adjacent, so errors spread from the middle of the
// halo by one cell a generation. The same happens above and below the patch's own rows. With WHOLE,
// a patch is all of a small world. Its rings then are the torus, and nothing goes wrong.
//
// The host generates the constants; the rule's circuit as `Summary`, `summarise` and `next`; and
// the `each_` functions, which are unrolled loops, because arrays stay in registers only if every
// index is a constant.

// What a circuit takes of each plane.
struct Sides {
    west: u32,
    centre: u32,
    east: u32,
}

// Mirrors `JobUniform` in `src/engine/gpu/patch_jobs.rs`, which explains the fields.
struct Job {
    generations: u32,
    stores: u32,
    first_total: u32,
    lanes: u32,
    world: vec2<u32>,
    generation: vec2<u32>,
    thresholds: vec4<u32>,
    seed: vec2<u32>,
    world_rows: vec2<u32>,
}

// One for each patch. Mirrors `Strip` in `src/engine/gpu/strips.rs`.
@group(1) @binding(0) var<storage, read> patches: array<vec2<u32>>;
@group(2) @binding(0) var destination: texture_storage_2d<rgba32uint, write>;
@group(3) @binding(0) var<uniform> job: Job;

const OWN_WORDS = select(4u, WORDS, WHOLE);
// The signals of a row that its neighbours need, in pairs.
const PACKETS = (WORDS * SIGNAL_COUNT + 1u) / 2u;
// Those of the first row, and then those of the last if that is another.
var<workgroup> edges: array<array<vec2<u32>, WORKGROUP_SIZE>, PACKETS * min(ROWS, 2u)>;

var<private> cells: array<Planes, ROWS * WORDS>;
var<private> before: array<Planes, ROWS * WORDS>;
// With one more row above and below.
var<private> summaries: array<Summary, (ROWS + 2u) * WORDS>;
// The numbers in the workgroup of this invocation, the one above it and the one below it.
var<private> lanes: vec3<u32>;
// The patch's first texel, how many rows it stores, and this invocation's first row from there.
var<private> corner: vec2<u32>;
var<private> own_rows: u32;
var<private> first_row: i32;
// The cells of each word and each row that lie in the grid.
var<private> word_masks: array<u32, WORDS>;
var<private> row_masks: array<u32, ROWS>;
// A row's texels in all planes: left of the patch, in it, and after that.
var<private> texels: array<array<vec4<u32>, PLANES>, 3>;
// The generations done so far.
var<private> done: u32;

// The columns from the corner of the words that give the low and the high half of a word of the ring.
fn word_columns(word: u32) -> vec2<i32> {
    let is_left = vec2(2u * word, 2u * word + 1u) >= vec2(WORDS + OWN_WORDS);
    return vec2(i32(word * WORD_CELLS)) - select(vec2(0), vec2(i32(WORDS * WORD_CELLS)), is_left);
}

fn halves(low: u32, high: u32) -> u32 {
    return (low & 0xFFFFu) | (high & 0xFFFF0000u);
}

// The world's column and row for a cell at this distance from the corner.
fn in_world(cell: vec2<i32>) -> vec2<i32> {
    return select(in_grid(vec2<i32>(corner * vec2(TEXEL_CELLS, 1u)) + cell), cell, WHOLE);
}

fn word_mask(column: i32) -> u32 {
    let x = in_world(vec2(column, 0)).x;
    return select(low_bits(i32(job.world.x) - x), 0u, x < 0);
}

fn mask_word(word: u32) {
    word_masks[word] = halves(word_mask(word_columns(word).x), word_mask(word_columns(word).y));
}

// Kills what lies outside a bounded grid, or past the end of a ring that ends inside a word.
fn clip(index: u32, value: u32) -> u32 {
    let word = index % WORDS;
    let columns = select(~0u, word_masks[word], DEAD_EDGES || (RAGGED && word == WORDS - 1u));
    return value & columns & select(~0u, row_masks[index / WORDS], DEAD_EDGES);
}

fn texel_word(column: i32, plane: u32) -> u32 {
    let word = u32(column + i32(TEXEL_CELLS)) / WORD_CELLS;
    return texels[word / 4u][plane][word % 4u];
}

fn load_word(index: u32) {
    let row = index / WORDS;
    if index % WORDS == 0u {
        let y = u32(i32(corner.y + 1024u * tile.texels.y + row) + first_row) % tile.texels.y;
        let x = (corner.x + tile.texels.x - 1u + vec3(0u, 1u, 2u)) % tile.texels.x;
        texels[0][EACH_PLANE] = load_plane(vec2(x.x, y), EACH_PLANE);
        texels[1][EACH_PLANE] = load_plane(vec2(x.y, y), EACH_PLANE);
        texels[2][EACH_PLANE] = load_plane(vec2(x.z, y), EACH_PLANE);
        row_masks[row] = select(0u, ~0u, u32(in_world(vec2(0, first_row + i32(row))).y) < job.world.y);
    }
    let columns = word_columns(index % WORDS);
    cells[index][EACH_PLANE] = clip(index, halves(texel_word(columns.x, EACH_PLANE), texel_word(columns.y, EACH_PLANE)));
}

fn sides(index: u32, plane: u32) -> Sides {
    let word = index % WORDS;
    let centre = cells[index][plane];
    let left = cells[index - word + (word + WORDS - 1u) % WORDS][plane];
    let right = cells[index - word + (word + 1u) % WORDS][plane];
    // The unused bits of the last word.
    let gap = select(0u, (WORDS * WORD_CELLS - job.world.x) % WORD_CELLS, RAGGED);
    let west = (left << select(0u, gap, word == 0u)) >> 31u;
    let east = (right << 31u) >> select(0u, gap, word == WORDS - 1u);
    return Sides((centre << 1u) | west, centre, (centre >> 1u) | east);
}

fn summarise_word(index: u32) {
    summaries[WORDS + index] = summarise(
        sides(index, EACH_PLANE),
    );
}

// Where a signal of an edge lies among the summaries of a row. An odd last one is repeated.
fn signal_place(row: u32, signal: u32) -> vec2<u32> {
    let known = min(signal, WORDS * SIGNAL_COUNT - 1u);
    return vec2(row * WORDS + known / SIGNAL_COUNT, SIGNALS[known % SIGNAL_COUNT]);
}

fn packet_of(row: u32, packet: u32) -> vec2<u32> {
    let places = vec4(signal_place(row, 2u * packet), signal_place(row, 2u * packet + 1u));
    return vec2(summaries[places.x][places.y], summaries[places.z][places.w]);
}

fn unpack(row: u32, packet: u32, signals: vec2<u32>) {
    let places = vec4(signal_place(row, 2u * packet), signal_place(row, 2u * packet + 1u));
    summaries[places.x][places.y] = signals.x;
    summaries[places.z][places.w] = signals.y;
}

fn send(packet: u32) {
    edges[packet][lanes.x] = packet_of(1u, packet);
    if ROWS > 1u {
        edges[(min(ROWS, 2u) - 1u) * PACKETS + packet][lanes.x] = packet_of(ROWS, packet);
    }
}

fn receive(packet: u32) {
    unpack(0u, packet, edges[(min(ROWS, 2u) - 1u) * PACKETS + packet][lanes.y]);
    unpack(ROWS + 1u, packet, edges[packet][lanes.z]);
}

fn step_word(index: u32) {
    before[index] = cells[index];
    let stepped = next(job.generation.x + done, summaries[index], summaries[WORDS + index], summaries[2u * WORDS + index]);
    cells[index][EACH_PLANE] = clip(index, with_noise(index, stepped[EACH_PLANE]));
}

fn stored_word(row: u32, word: u32, plane: u32) -> u32 {
    return select(0u, cells[row * WORDS + min(word, WORDS - 1u)][plane], word < WORDS);
}

fn store_texel(row: u32, texel: u32, plane: u32) {
    let first = 4u * texel;
    let low = vec2(stored_word(row, first, plane), stored_word(row, first + 1u, plane));
    let words = vec4(low, stored_word(row, first + 2u, plane), stored_word(row, first + 3u, plane));
    textureStore(destination, in_plane(corner + vec2(texel, u32(first_row) + row), plane), words);
}

fn store_row(row: u32) {
    if job.stores != 0u && u32(first_row + i32(row)) < own_rows {
        store_texel(row, 0u, EACH_PLANE);
        if OWN_WORDS > 4u && job.world.x > TEXEL_CELLS {
            store_texel(row, 1u, EACH_PLANE);
        }
    }
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_patches(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let invocation = tile.first_invocation + workgroup.x * WORKGROUP_SIZE + index;
    // A job whose upload was lost has no lanes.
    let height = select(WORKGROUP_SIZE, clamp(job.lanes, 1u, WORKGROUP_SIZE), WHOLE);
    let count = WORKGROUP_SIZE / height;
    let first = invocation / WORKGROUP_SIZE * count;
    let entry = patches[first + min(index / height, count - 1u)];
    let lane = index % height;
    let around = index - lane + (lane + vec2(height - 1u, 1u)) % height;
    lanes = vec3(index, min(around, vec2(WORKGROUP_SIZE - 1u)));
    corner = vec2(entry.x & 0x1FFFFu, entry.x >> 17u);
    own_rows = select(0u, entry.y & 0xFFFFu, index / height < count);
    first_row = i32(lane * ROWS) - select(i32((height * ROWS - own_rows) / 2u), 0, WHOLE);
    each_mask_word();
    each_load_word();
    begin_counts();
    // WebGPU takes no private variable for uniform, so a local one counts.
    var generation = 0u;
    for (; generation < job.generations; generation++) {
        done = generation;
        begin_noise();
        each_summarise_word();
        each_send();
        workgroupBarrier();
        each_receive();
        workgroupBarrier();
        each_step_word();
        each_count_kind();
    }
    each_store_row();
    finish_counts();
    // A list whose upload was lost has no rows, and a driver may cut a long loop short.
    report_completion(invocation, patches[first].y != 0u && generation > 0u && generation == job.generations);
}
