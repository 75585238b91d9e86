//! Splits a set into clusters of cells that lie near each other, across any seam.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use itertools::iproduct;
use rustc_hash::FxHashMap;

use super::figure::{Offset, span_of};
use crate::geometry::{Grid, Topology};
use crate::pattern::bitmap::set_bits;
use crate::pattern::tile_map::{CellPos, CellSet, TILE_SIDE, locate, moved, split};
use crate::world::timeline::NEVER_CANCELLED;

/// A larger cluster has no list of offsets.
const MAX_LISTED_CELLS: usize = 1 << 22;

/// A larger cluster that may be a ring is taken for one, as is one that is longer than a torus.
const MAX_RING_CELLS: usize = 1 << 17;

pub(super) struct CellCluster {
    pub seed: CellPos,
    /// Empty if there are too many.
    pub offsets: Vec<Offset>,
    pub crosses_seam: bool,
}

impl CellCluster {
    /// Whether it goes round the grid and meets itself, and so cannot be laid out on the plane.
    pub fn is_ring(&self, grid: Grid, reach: i32) -> bool {
        let Some([first, last]) =
            span_of(self.offsets.iter().copied().take_while(|_| self.crosses_seam))
        else {
            return false;
        };
        let fits = |gap: i32| {
            let sides = grid.sides().map(u32::cast_signed);
            (0..2).all(|axis| sides[axis] == 0 || last[axis] - first[axis] + gap < sides[axis])
        };
        if grid.topology == Topology::Torus && fits(reach) {
            return false;
        } else if self.offsets.len() > MAX_RING_CELLS || grid.wraps() && !fits(0) {
            return true;
        }
        let pos = |offset: Offset| locate(grid, moved(self.seed, offset));
        let offsets: FxHashMap<Option<CellPos>, Offset> =
            self.offsets.iter().map(|&offset| (pos(offset), offset)).collect();
        let mut around = self.offsets.iter().flat_map(|&[x, y]| {
            iproduct!(-reach..=reach, -reach..=reach).map(move |(dx, dy)| [x + dx, y + dy])
        });
        around.any(|near| offsets.get(&pos(near)).is_some_and(|&known| known != near))
    }
}

/// Takes clusters out of a set, one by one.
pub(super) struct ClusterFinder<'a> {
    left: CellSet,
    grid: Grid,
    /// How far apart two positions of a cluster may be, along either axis.
    reach: i32,
    /// The tiles that may have positions left, the first last.
    tiles: Vec<CellPos>,
    pending: VecDeque<[i64; 2]>,
    /// Whether a cluster that is too large to list ends the search, so that its rest need not be
    /// taken.
    pub stops_when_too_large: bool,
    /// Once it is set, the search ends, and its last cluster may be incomplete.
    pub cancelled: &'a AtomicBool,
}

impl ClusterFinder<'_> {
    pub fn new(set: CellSet, grid: Grid, reach: i32) -> Self {
        let mut tiles: Vec<CellPos> = set.0.keys().copied().collect();
        tiles.sort_unstable_by_key(|&[x, y]| [-y, -x]);
        Self {
            left: set,
            grid,
            reach,
            tiles,
            pending: VecDeque::new(),
            stops_when_too_large: false,
            cancelled: &NEVER_CANCELLED,
        }
    }

    /// `None` if the position has been taken.
    pub fn around(&mut self, seed: CellPos) -> Option<CellCluster> {
        let mut cluster = CellCluster { seed, offsets: Vec::new(), crosses_seam: false };
        self.take_cell(seed, [0; 2]).then_some(())?;
        let mut is_listed = true;
        while let Some(offset) = self.pending.pop_front() {
            is_listed &= cluster.offsets.len() < MAX_LISTED_CELLS;
            if !is_listed && self.stops_when_too_large || self.cancelled.load(Relaxed) {
                (self.left, self.tiles, self.pending) = Default::default();
                break;
            }
            cluster.offsets.extend(is_listed.then_some(offset.map(|at| at as i32)));
            let pos = moved(seed, offset);
            if !self.take_inside(pos, offset) {
                cluster.crosses_seam |= self.take_anywhere(pos, offset);
            }
        }
        cluster.offsets.retain(|_| is_listed);
        Some(cluster)
    }

    fn take_cell(&mut self, pos: CellPos, offset: [i64; 2]) -> bool {
        let (tile, [column, row]) = split(pos);
        let rows = self.left.0.get_mut(&tile).filter(|rows| rows[row] >> column & 1 == 1);
        let is_taken = rows.map(|rows| rows[row] ^= 1 << column).is_some();
        self.pending.extend(is_taken.then_some(offset));
        is_taken
    }

    /// Takes the positions around one by rows, and returns true, if they all lie inside the grid.
    fn take_inside(&mut self, pos: CellPos, offset: [i64; 2]) -> bool {
        let ends = [-self.reach, self.reach].map(|by| moved(pos, [by; 2]));
        if ends.iter().any(|&end| locate(self.grid, end) != Some(end)) {
            return false;
        }
        let [(first, [left, top]), (last, [right, bottom])] = ends.map(split);
        for y in first[1]..last[1] + 1 {
            for x in first[0]..last[0] + 1 {
                let Some(words) = self.left.0.get_mut(&[x, y]) else {
                    continue;
                };
                let within = |at: i128, axis: usize, start: usize, end: usize| {
                    (
                        if at == first[axis] { start } else { 0 },
                        if at == last[axis] { end } else { TILE_SIDE - 1 },
                    )
                };
                let ((left, right), (top, bottom)) =
                    (within(x, 0, left, right), within(y, 1, top, bottom));
                let mask = u64::MAX << left & u64::MAX >> (TILE_SIDE - 1 - right);
                let corner = [0, 1].map(|axis| {
                    offset[axis] + ([x, y][axis] * TILE_SIDE as i128 - pos[axis]) as i64
                });
                for (word, row) in words[top..=bottom].iter_mut().zip(top as i64..) {
                    for column in set_bits(*word & mask) {
                        self.pending.push_back([corner[0] + i64::from(column), corner[1] + row]);
                    }
                    *word &= !mask;
                }
            }
        }
        true
    }

    /// Returns whether any of the positions around lies beyond a seam.
    fn take_anywhere(&mut self, pos: CellPos, [x, y]: [i64; 2]) -> bool {
        let mut crosses = false;
        for (dy, dx) in iproduct!(-self.reach..=self.reach, -self.reach..=self.reach) {
            let near = moved(pos, [dx, dy]);
            if let Some(seen) = locate(self.grid, near) {
                crosses |= seen != near;
                self.take_cell(seen, [x + i64::from(dx), y + i64::from(dy)]);
            }
        }
        crosses
    }
}

impl Iterator for ClusterFinder<'_> {
    type Item = CellCluster;

    fn next(&mut self) -> Option<CellCluster> {
        loop {
            let tile = *self.tiles.last()?;
            let Some((word, row)) =
                self.left.0[&tile].iter().zip(0..).find(|(word, _)| **word != 0)
            else {
                self.tiles.pop();
                continue;
            };
            let corner = tile.map(|at| at * TILE_SIDE as i128);
            return self.around(moved(corner, [word.trailing_zeros(), row]));
        }
    }
}
