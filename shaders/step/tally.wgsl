// One generation of a rule that counts far neighbours, as `src/rule/circuit/tally.rs` explains.
//
// LANES invocations in a row have the same strip. Each counts GROUPS groups of the taps, and then
// they add up their counts. That keeps the loops short even at range 500.
//
// Spliced in: the constants; `Count` and its value `START`; and the circuits `wanted`, `add_group`,
// `sum` and `decide`.

@group(3) @binding(0) var<storage, read> taps: array<vec2<i32>>;

var<workgroup> counts: array<Count, WORKGROUP_SIZE>;

// The cells at a tap that are in the wanted state. Rows above `top` have not entered the count.
fn matching(tap: u32, row: i32, top: i32, state: Planes) -> vec4<u32> {
    let offset = taps[tap] + vec2(0, row);
    var matches = vec4(select(0u, ~0u, offset.y >= top));
    matches &= ~(cells_at(offset, EACH_PLANE) ^ state[EACH_PLANE]);
    return matches;
}

fn sum_of_lanes(own: Count, index: u32) -> Count {
    var total = own;
    for (var distance = LANES / 2u; distance > 0u; distance /= 2u) {
        counts[index] = total;
        workgroupBarrier();
        total = sum(total, counts[index ^ distance]);
        workgroupBarrier();
    }
    return total;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_strips(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) index: u32) {
    let first = tile.first_invocation + workgroup.x * WORKGROUP_SIZE;
    begin_strip(first + index);
    // All invocations go as far as the highest strip needs, so that they stay in step.
    let rows = i32(strips[first].y >> 16u);
    let first_tap = index % LANES * GROUPS * 8u;
    for (var start = 0; start < i32(ROW_STEP); start++) {
        let top = start - i32(RANGE);
        var count = START;
        for (var row = start - i32(LEAD_ROWS); row < rows; row += i32(ROW_STEP)) {
            let texel = wrapped(corner + vec2(0, row));
            let own = Planes(
                load_plane(texel, EACH_PLANE),
            );
            let state = wanted(own);
            if LEAD_ROWS == 0u {
                count = START;
            }
            for (var tap = first_tap; tap < first_tap + GROUPS * 8u; tap += 8u) {
                count = add_group(count, array(
                    matching(tap, row, top, state), matching(tap + 1u, row, top, state),
                    matching(tap + 2u, row, top, state), matching(tap + 3u, row, top, state),
                    matching(tap + 4u, row, top, state), matching(tap + 5u, row, top, state),
                    matching(tap + 6u, row, top, state), matching(tap + 7u, row, top, state),
                ));
            }
            if row >= 0 {
                let next = decide(sum_of_lanes(count, index), own);
                if index % LANES == 0u {
                    store_row(row, next);
                }
            }
        }
    }
}
