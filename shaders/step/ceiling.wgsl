// The stages with no memory traffic and no halo: the most that the gates allow on this adapter.
// An invocation makes up ROWS rows of a cylinder one texel round, and adds up the rows that leave.

// One for each seed. `src/bench/ceiling.rs` works out what they must be.
@group(0) @binding(0) var<storage, read_write> sums: array<vec4<u32>, SEEDS>;

var<private> made: vec4<u32>;
var<private> sum: vec4<u32>;

fn beside(turn: u32, row: Row) -> vec2<u32> {
    return row.first.wx;
}

fn clip(row: Row, rows_above: u32) -> Row {
    return row;
}

fn make_row(index: u32) {
    made += vec4(INCREMENT);
    batch[index][0].first = reshape(made);
}

fn add_row(index: u32) {
    sum += reshape(batch[index][0].first);
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn stream_nothing(@builtin(global_invocation_id) id: vec3<u32>) {
    let seed = id.x % SEEDS;
    made = (4u * seed + vec4(0u, 1u, 2u, 3u)) * SPREAD;
    for (var row = 0u; row < ROWS; row += BATCH) {
        each_make_row();
        each_advance_row();
        each_add_row();
    }
    sums[seed] = sum;
}
