// One generation of a rule from a file: each cell walks down the tree of `src/rule/table/tree.rs`.
//
// Spliced in: the constants, and the `each_` functions, which call theirs for each level.

@group(3) @binding(0) var<storage, read> entries: array<u32>;

// The cells that each level asks about. They move down a bit with each cell that is done.
var<private> asked: array<Planes, LEVELS>;
// Where four cells are in the tree, one from each word.
var<private> nodes: vec4<u32>;
var<private> row: i32;

fn load_level(level: u32) {
    asked[level][EACH_PLANE] = cells_at(OFFSETS[level] + vec2(0, row), EACH_PLANE);
}

fn descend(level: u32) {
    var states = vec4(0u);
    states |= (asked[level][EACH_PLANE] & vec4(1u)) << vec4(u32(EACH_PLANE));
    asked[level][EACH_PLANE] >>= vec4(1u);
    let at = nodes + min(states, vec4(STATES - 1u));
    nodes = vec4(entries[at.x], entries[at.y], entries[at.z], entries[at.w]);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_strips(@builtin(global_invocation_id) id: vec3<u32>) {
    begin_strip(tile.first_invocation + id.x);
    for (row = 0; row < strip_rows; row++) {
        each_load_level();
        var next = Planes();
        for (var bit = 0u; bit < WORD_CELLS; bit++) {
            nodes = vec4(ROOT);
            each_descend();
            next[EACH_PLANE] |= ((nodes >> vec4(u32(EACH_PLANE))) & vec4(1u)) << vec4(bit);
        }
        store_row(row, next);
    }
    leave_receipt(tile.first_invocation + id.x, strip_rows > 0 && row == strip_rows);
}
