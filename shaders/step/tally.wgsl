// One generation of a long-range rule such as Larger than Life, with a running sum down the strip.
// `src/rule/circuit/taps.rs` explains the method.
//
// LANES consecutive invocations share a strip. Each counts GROUPS groups of the taps, and then they
// add up their counts. That keeps the loops short even at range 500.
//
// The host generates the constants; `Count` and its value `START`; the circuits `sum` and `decide`;
// and `each_count_group`, for the groups of one iteration. `tally_plain.wgsl` or
// `tally_weighted.wgsl` gives `begin_row` and `count_group`.

// An offset, and its weights for even and odd cells.
@group(3) @binding(0) var<storage, read> taps: array<vec4<i32>>;

var<workgroup> counts: array<Count, WORKGROUP_SIZE>;

var<private> count: Count;
var<private> row: i32;
// Rows above this have not entered the count.
var<private> top: i32;
// The first tap of this iteration.
var<private> first_tap: u32;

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
    // All invocations loop as far as the highest strip needs, so that control flow stays uniform.
    let rows = i32(strips[first].y >> 16u);
    // WebGPU takes no private variable for uniform, so a local one counts.
    var y = 0;
    for (var start = 0; start < i32(ROW_STEP); start++) {
        top = start - i32(RANGE);
        count = START;
        for (y = start - i32(LEAD_ROWS); y < rows; y += i32(ROW_STEP)) {
            row = y;
            let texel = wrapped(corner + vec2(0, row));
            let own = Planes(
                load_plane(texel, EACH_PLANE),
            );
            begin_row(own);
            if LEAD_ROWS == 0u {
                count = START;
            }
            for (var group = 0u; group < GROUPS; group += UNROLLED_GROUPS) {
                first_tap = GROUP_TAPS * (index % LANES * GROUPS + group);
                each_count_group();
            }
            if y >= 0 {
                let next = decide(sum_of_lanes(count, index), own);
                if index % LANES == 0u {
                    store_row(row, next);
                }
            }
        }
    }
    report_completion(first + index, rows > 0 && y >= rows);
}
