// Each invocation computes its own halo, and shares nothing.
//
// A row has one halo word, which holds the 16 cells right of the strip in its low half and the 16
// cells left of it in its high half. That closes the row into a ring. The ring's false joint, in
// the middle of the halo, spoils one more cell each way a generation, and so reaches the strip only
// after generation 16.

struct Lane {
    @builtin(local_invocation_index) index: u32,
}

// Returns the invocation's place in the workgroup's part of the list of strips.
fn join_team(lane: Lane) -> u32 {
    return lane.index;
}

// The words left and right of a row.
fn beside(turn: u32, row: Row) -> vec2<u32> {
    return row.halo.xx;
}
