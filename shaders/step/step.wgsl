// Advances strips by DEPTH generations. The generations in between are never stored.

@group(2) @binding(0) var destination: texture_storage_2d<rgba32uint, write>;

fn store_row(index: u32) {
    let row = batch[index];
    if u32(leaving) < strip_rows {
        let y = strip_top + u32(leaving);
        textureStore(destination, in_plane(vec2(columns.y, y), EACH_PLANE), reshape(row[EACH_PLANE].first));
        if TEXELS == 2u && columns.z != 0u {
            textureStore(destination, in_plane(vec2(columns.z, y), EACH_PLANE), reshape(row[EACH_PLANE].second));
        }
    }
    leaving += 1;
}

@compute @workgroup_size(WORKGROUP_SIZE)
fn step_strips(@builtin(workgroup_id) workgroup: vec3<u32>, lane: Lane) {
    let first = tile.first_invocation + workgroup.x * WORKGROUP_SIZE;
    let invocation = first + join_team(lane);
    begin_strip(invocation);
    // All invocations stream as far as the highest strip needs, so that they stay in step.
    let streamed_rows = i32(strips[first].y >> 16u);
    while leaving < streamed_rows {
        each_load_row();
        each_advance_row();
        each_store_row();
    }
    // A list that never arrived has no rows, and a driver may cut a long loop short.
    leave_receipt(invocation, streamed_rows > 0 && leaving >= streamed_rows);
}
