//! Splits a layer into clusters of spots that lie near each other, across any seam.

use std::collections::VecDeque;

use itertools::iproduct;
use rustc_hash::FxHashMap;

use super::field::{Layer, Spot, TILE_SIDE, locate, moved, split};
use crate::geometry::Grid;
use crate::pattern::bitmap::set_bits;

/// Of a cluster that is listed.
const MAX_SPOTS: usize = 1 << 17;

/// From a cluster's seed, as if copies of the grid lay side by side.
pub(super) type Offset = [i32; 2];

pub(super) struct Cluster {
    pub seed: Spot,
    /// None if they are too many.
    pub offsets: Vec<Offset>,
    pub crosses_a_seam: bool,
}

impl Cluster {
    /// Whether it goes round the grid and meets itself, and so cannot be laid out on the plane.
    pub fn is_a_ring(&self, grid: Grid, reach: i32) -> bool {
        if !self.crosses_a_seam {
            return false;
        }
        let spot = |offset: Offset| locate(grid, moved(self.seed, offset));
        let offsets: FxHashMap<Option<Spot>, Offset> =
            self.offsets.iter().map(|&offset| (spot(offset), offset)).collect();
        let mut around = self.offsets.iter().flat_map(|&[x, y]| {
            iproduct!(-reach..=reach, -reach..=reach).map(move |(dx, dy)| [x + dx, y + dy])
        });
        around.any(|near| offsets.get(&spot(near)).is_some_and(|&known| known != near))
    }
}

/// Takes clusters out of a layer, one by one.
pub(super) struct Clusters {
    left: Layer,
    grid: Grid,
    /// How far apart two spots of a cluster may be, along either axis.
    reach: i32,
    /// The tiles that may have spots left, the first last.
    tiles: Vec<Spot>,
    pending: VecDeque<[i64; 2]>,
}

impl Clusters {
    pub fn new(layer: Layer, grid: Grid, reach: i32) -> Self {
        let mut tiles: Vec<Spot> = layer.0.keys().copied().collect();
        tiles.sort_unstable_by_key(|&[x, y]| [-y, -x]);
        Self { left: layer, grid, reach, tiles, pending: VecDeque::new() }
    }

    /// Nothing if the spot has been taken.
    pub fn around(&mut self, seed: Spot) -> Option<Cluster> {
        let mut cluster = Cluster { seed, offsets: Vec::new(), crosses_a_seam: false };
        self.take_spot(seed, [0; 2]).then_some(())?;
        let mut is_listed = true;
        while let Some(offset) = self.pending.pop_front() {
            is_listed &= cluster.offsets.len() < MAX_SPOTS;
            cluster.offsets.extend(is_listed.then_some(offset.map(|at| at as i32)));
            let spot = moved(seed, offset);
            if !self.take_within_tile(spot, offset) {
                cluster.crosses_a_seam |= self.take_anywhere(spot, offset);
            }
        }
        cluster.offsets.retain(|_| is_listed);
        Some(cluster)
    }

    fn take_spot(&mut self, spot: Spot, offset: [i64; 2]) -> bool {
        let (tile, [column, row]) = split(spot);
        let rows = self.left.0.get_mut(&tile).filter(|rows| rows[row] >> column & 1 == 1);
        let is_taken = rows.map(|rows| rows[row] ^= 1 << column).is_some();
        self.pending.extend(is_taken.then_some(offset));
        is_taken
    }

    /// Takes the spots around one by rows, and returns true, if they lie in one tile of the grid.
    fn take_within_tile(&mut self, spot: Spot, [x, y]: [i64; 2]) -> bool {
        let ((tile, [column, row]), reach) = (split(spot), self.reach as usize);
        let is_inside = |spot: Spot| locate(self.grid, spot) == Some(spot);
        if column.min(row) < reach
            || column.max(row) + reach >= TILE_SIDE
            || !is_inside(spot)
            || !is_inside(moved(spot, [self.reach; 2]))
        {
            return false;
        }
        let mask = ((1 << (2 * reach + 1)) - 1) << (column - reach);
        let rows = self
            .left
            .0
            .get_mut(&tile)
            .into_iter()
            .flat_map(|rows| &mut rows[row - reach..=row + reach]);
        for (word, y) in rows.zip(y - reach as i64..) {
            let found = set_bits(*word & mask).map(|bit| [x + i64::from(bit) - column as i64, y]);
            self.pending.extend(found);
            *word &= !mask;
        }
        true
    }

    /// Returns whether any of the spots around lies beyond a seam.
    fn take_anywhere(&mut self, spot: Spot, [x, y]: [i64; 2]) -> bool {
        let mut crosses = false;
        for (dy, dx) in iproduct!(-self.reach..=self.reach, -self.reach..=self.reach) {
            let near = moved(spot, [dx, dy]);
            if let Some(seen) = locate(self.grid, near) {
                crosses |= seen != near;
                self.take_spot(seen, [x + i64::from(dx), y + i64::from(dy)]);
            }
        }
        crosses
    }
}

impl Iterator for Clusters {
    type Item = Cluster;

    fn next(&mut self) -> Option<Cluster> {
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
