// Advances strips by DEPTH generations. The generations in between are never stored.

@group(2) @binding(0) var destination: texture_storage_2d<rgba32uint, write>;

fn store_row(index: u32) {
    let row = batch[index];
    if u32(output_row) < strip_rows {
        let y = strip_top + u32(output_row);
        textureStore(destination, in_plane(vec2(columns.y, y), EACH_PLANE), reorder(row[EACH_PLANE].first));
        if TEXELS == 2u && columns.z != 0u {
            textureStore(destination, in_plane(vec2(columns.z, y), EACH_PLANE), reorder(row[EACH_PLANE].second));
        }
    }
    output_row += 1;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_strips(@builtin(workgroup_id) workgroup: vec3<u32>, lane: Lane) {
    let first = tile.first_invocation + workgroup.x * WORKGROUP_SIZE;
    let invocation = first + join_lane_group(lane);
    begin_strip(invocation);
    // All invocations loop as far as the highest strip needs, so that control flow stays uniform.
    let streamed_rows = i32(strips[first].y >> 16u);
    // WebGPU takes no private variable for uniform, so a local one counts.
    var row = -2 * i32(DEPTH);
    for (; row < streamed_rows; row += i32(BATCH)) {
        output_row = row;
        each_load_row();
        each_advance_row();
        each_store_row();
    }
    // A list whose upload was lost has no rows, and a driver may cut a long loop short.
    report_completion(invocation, streamed_rows > 0 && row >= streamed_rows);
}
