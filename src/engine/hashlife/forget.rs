//! Which results are forgotten when memory is full.
//!
//! A result saves more work the more generations it spans, while all take about the same room. So
//! the longest are kept, and of those that are nearly as long, the youngest.

use crate::error::{Error, Result};
use crate::pattern::quadtree::Quadtree;
use crate::pattern::quadtree::store::Id;

use super::jump::exponent_of;

/// Results are kept up to this share of the cap. If what a jump has in hand passes the second
/// share, it is too long.
const KEPT_SHARE: f64 = 0.5;
const TIGHT_SHARE: f64 = 0.8;

/// The youngest result ranks with the oldest of 2 to this power times as many generations.
const YOUTH_RANKS: usize = 4;

/// One node in so many can be kept for its result. What these consist of fills the rest.
const CANDIDATE_PART: usize = 8;

/// In a hurry, only so many of the youngest nodes are looked at, and so many squares are kept.
const HURRIED_NODES: usize = 1 << 23;
const HURRIED_SQUARES: usize = 1 << 21;

/// Frees half the cap, or as much as it can. It is an error if too little is left to go on with
/// the squares that are `in_hand`, and then those are freed too.
pub(super) fn make_room(tree: &mut Quadtree, in_hand: &[Id], is_hurried: bool) -> Result<()> {
    let (mut marks, store) = (tree.store.no_marks(), &tree.store);
    let with_result = |id: Id| [id, store.memo_square(id)];
    store.mark(&mut marks, [tree.root]);
    store.mark(&mut marks, in_hand.iter().copied().flat_map(with_result));
    if store.share_marked(&marks) > TIGHT_SHARE {
        tree.keep_only_cells();
        return Err(Error::OutOfMemory { cap_bytes: tree.store.cap_bytes() });
    }
    let needed = marks.clone();
    for id in
        candidates(tree, if is_hurried { HURRIED_NODES } else { usize::MAX }).into_iter().flatten()
    {
        if store.share_marked(&marks) > KEPT_SHARE
            || is_hurried && marks.len() > needed.len() + HURRIED_SQUARES
        {
            break;
        }
        store.mark(&mut marks, with_result(id));
    }
    let marks = if store.share_marked(&marks) > TIGHT_SHARE { needed } else { marks };
    tree.store.sweep(&marks, &mut tree.root);
    Ok(())
}

/// Those of the youngest nodes that have the best results, by rank, the best first.
fn candidates(tree: &Quadtree, youngest: usize) -> Vec<Vec<Id>> {
    let count = tree.store.memos().len();
    let ranked = || {
        let rank = move |(id, memo): (usize, u64)| {
            Some((id as Id, exponent_of(memo)? as usize + id * YOUTH_RANKS / count))
        };
        tree.store.memos().enumerate().rev().take(youngest).filter_map(rank)
    };
    let mut room: Vec<usize> = Vec::new();
    for (_, rank) in ranked() {
        room.resize(room.len().max(rank + 1), 0);
        room[rank] += 1;
    }
    let mut left = count.min(youngest) / CANDIDATE_PART;
    for room in room.iter_mut().rev() {
        *room = left.min(*room);
        left -= *room;
    }
    let mut ranks: Vec<Vec<Id>> = room.iter().map(|&room| Vec::with_capacity(room)).collect();
    for (id, rank) in ranked() {
        if ranks[rank].len() < room[rank] {
            ranks[rank].push(id);
        }
    }
    ranks.reverse();
    ranks
}
