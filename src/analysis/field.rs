//! The cells of a world as a value that is the same for every engine, and takes room only where
//! there are any.

use itertools::{Itertools, iproduct};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use super::clusters::Offset;
use super::figure::{Figure, offsets_of, sum};
use crate::engine::memory;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Point};
use crate::pattern::bitmap::{Bitmap, set_bits};
use crate::pattern::quadtree::leaf::{LEAF_LEVEL, LEAF_SIDE, leaf_row};
use crate::pattern::quadtree::store::{EMPTY, Id, Store};
use crate::pattern::quadtree::{CORNERS, Quadtree};
use crate::world::World;
use crate::world::cells::Home;

/// A column and a row. Along an infinite side it is the position.
pub(crate) type Spot = [i128; 2];

/// A spot is at most 2 to this power from 0.
const SPOT_BITS: u32 = 120;

const TILE_LEVEL: u32 = 6;
pub(super) const TILE_SIDE: usize = 1 << TILE_LEVEL;

/// A census takes this many copies of each plane, and this many layers besides.
const WORKING_COPIES: usize = 5;
const WORKING_LAYERS: usize = 5;

/// Fewer tiles are not worth asking the system about.
const FEW_TILES: f64 = 65_536.0;

/// The tile of a spot, and its column and row there.
pub(super) fn split(spot: Spot) -> (Spot, [usize; 2]) {
    (spot.map(|at| at >> TILE_LEVEL), spot.map(|at| at as usize % TILE_SIDE))
}

pub(super) fn moved([x, y]: Spot, by: [impl Into<i128> + Copy; 2]) -> Spot {
    [x + by[0].into(), y + by[1].into()]
}

/// The cell that is seen at a spot, which may lie outside the grid.
pub(super) fn locate(grid: Grid, spot: Spot) -> Option<Spot> {
    let sides = grid.sides().map(i128::from);
    if (0..2).all(|axis| sides[axis] == 0 || (0..sides[axis]).contains(&spot[axis])) {
        return Some(spot);
    }
    if grid.wraps() {
        // Dividing such numbers is slow, and most spots are in the next copy.
        return Some([0, 1].map(|axis| match (spot[axis], sides[axis]) {
            (at, side) if side == 0 || (0..side).contains(&at) => at,
            (at, side) if (-side..2 * side).contains(&at) => at - side * at.signum(),
            (at, side) => at.rem_euclid(side),
        }));
    }
    let seen = grid.is_finite().then(|| grid.seen_at(spot[0] as i64, spot[1] as i64))??;
    Some([seen.0.into(), seen.1.into()])
}

/// Whether a span of offsets from an origin has no spot outside the grid.
pub(super) fn is_inside(grid: Grid, origin: Spot, span: [Offset; 2]) -> bool {
    let sides = grid.sides().map(i128::from);
    let [first, last] = span.map(|offset| moved(origin, offset));
    (0..2).all(|axis| sides[axis] == 0 || first[axis] >= 0 && last[axis] < sides[axis])
}

/// A word for each row.
pub(super) type Tile = [u64; TILE_SIDE];

/// A set of spots. It has no empty tile, so equal sets are equal.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Layer(pub FxHashMap<Spot, Box<Tile>>);

impl Layer {
    pub fn has(&self, spot: Spot) -> bool {
        let (tile, [column, row]) = split(spot);
        self.0.get(&tile).is_some_and(|rows| rows[row] >> column & 1 == 1)
    }

    /// Adds the spots of a word, from this one rightwards.
    pub fn add(&mut self, spot: Spot, bits: u64) {
        let (tile, [column, row]) = split(spot);
        let both = u128::from(bits) << column;
        for (tile, bits) in [(tile, both as u64), (moved(tile, [1, 0]), (both >> 64) as u64)] {
            if bits != 0 {
                self.0.entry(tile).or_insert_with(|| [0; TILE_SIDE].into())[row] |= bits;
            }
        }
    }

    /// Adds the spots of a word at an offset, across any seam.
    pub fn place(&mut self, grid: Grid, origin: Spot, (first, word): (Offset, u64)) {
        let last = sum(first, [word.checked_ilog2().unwrap_or(0) as i32, 0]);
        if is_inside(grid, origin, [first, last]) {
            return self.add(moved(origin, first), word);
        }
        let spots = offsets_of((first, word)).filter_map(|at| locate(grid, moved(origin, at)));
        spots.for_each(|spot| self.add(spot, 1));
    }

    pub fn add_tile(&mut self, tile: Spot, rows: &Tile) {
        if *rows != [0; TILE_SIDE] {
            let all = self.0.entry(tile).or_insert_with(|| [0; TILE_SIDE].into());
            all.iter_mut().zip(rows).for_each(|(all, word)| *all |= word);
        }
    }

    /// Returns what it had.
    pub fn replace_tile(&mut self, tile: Spot, rows: &Tile) -> Tile {
        if *rows == [0; TILE_SIDE] {
            return self.0.remove(&tile).map_or(*rows, |old| *old);
        }
        std::mem::replace(self.0.entry(tile).or_insert_with(|| [0; TILE_SIDE].into()), *rows)
    }

    pub fn remove(&mut self, spot: Spot) {
        let (tile, [column, row]) = split(spot);
        if let Some(rows) = self.0.get_mut(&tile) {
            rows[row] &= !(1 << column);
            if **rows == [0; TILE_SIDE] {
                self.0.remove(&tile);
            }
        }
    }

    /// Those that have spots, in an order that does not depend on how the layer was made.
    pub fn words(&self) -> impl Iterator<Item = (Spot, u64)> + '_ {
        let tiles = self.0.iter().sorted_unstable_by_key(|([x, y], _)| [y, x]);
        tiles.flat_map(|(tile, rows)| {
            let corner = tile.map(|at| at << TILE_LEVEL);
            let words = (0..).zip(rows.iter()).filter(|(_, word)| **word != 0);
            words.map(move |(row, &word)| (moved(corner, [0, row]), word))
        })
    }

    pub fn spots(&self) -> impl Iterator<Item = Spot> + '_ {
        self.words().flat_map(|(first, word)| set_bits(word).map(move |bit| moved(first, [bit, 0])))
    }

    pub fn count(&self) -> u64 {
        self.0.values().flat_map(|rows| rows.iter()).map(|word| u64::from(word.count_ones())).sum()
    }
}

#[derive(Clone, PartialEq)]
pub(crate) struct Field {
    pub(super) grid: Grid,
    pub(super) planes: Vec<Layer>,
}

impl Field {
    pub(super) fn new(grid: Grid, planes: usize) -> Self {
        Self { grid, planes: vec![Layer::default(); planes] }
    }

    pub fn of(world: &World) -> Result<Self> {
        let mut field = Self::new(world.grid(), world.rule().planes());
        match world.cells().home() {
            Home::Dense(dense) => {
                let tiles =
                    dense.grid.sides().map(|side| f64::from(side.div_ceil(1 << TILE_LEVEL)));
                let all = tiles[0] * tiles[1];
                field
                    .check_room(all)
                    .or_else(|_| field.check_room(all.min(dense.engine.population()? as f64)))?;
                for band in dense.grid.area().bands(field.planes.len()) {
                    field
                        .add_bitmap(&band.corner_from(&dense.corner), &dense.engine.read(&band)?)?;
                }
            }
            Home::Tree(tree) => field.add_tree(tree)?,
        }
        Ok(field)
    }

    /// Only the cells of a rectangle, which may lie across the seam.
    pub fn of_part(world: &World, corner: &Point, size: [u32; 2]) -> Result<Self> {
        let mut field = Self::new(world.grid(), world.rule().planes());
        for (part, position) in world.grid().parts(corner, size) {
            field.add_bitmap(&position, &world.cells().read(&position, part.size())?)?;
        }
        Ok(field)
    }

    fn check_room(&self, tiles: f64) -> Result<()> {
        let bytes =
            tiles * ((self.planes.len() * WORKING_COPIES + WORKING_LAYERS) * 9 * TILE_SIDE) as f64;
        if tiles < FEW_TILES || bytes < memory::host_bytes() as f64 {
            return Ok(());
        }
        Err(Error::Invalid(
            "the cells are too many to take apart in the memory that is free".into(),
        ))
    }

    pub fn spot_of(&self, position: &Point) -> Result<Spot> {
        let along = |axis: usize| {
            let at: BigInt = &position[axis] - self.grid.corner()[axis];
            at.to_i128().filter(|_| at.bits() <= SPOT_BITS.into())
        };
        along(0).zip(along(1)).map(Into::into).ok_or_else(|| {
            Error::Invalid(format!(
                "a census ends 2^{SPOT_BITS} cells from 0,0, and cells lie beyond"
            ))
        })
    }

    fn add_bitmap(&mut self, corner: &Point, cells: &Bitmap) -> Result<()> {
        let corner = self.spot_of(corner)?;
        for (plane, layer) in self.planes.iter_mut().enumerate() {
            for row in 0..cells.height() {
                let words = cells.row(plane, row).iter().zip((0..).step_by(TILE_SIDE));
                for (&word, column) in words.filter(|(word, _)| **word != 0) {
                    layer.add(moved(corner, [column, row]), word);
                }
            }
        }
        Ok(())
    }

    fn add_tree(&mut self, tree: &Quadtree) -> Result<()> {
        let [columns, rows] = tree.bounds().unwrap_or_default();
        self.spot_of(&[columns.start, rows.start]).and(self.spot_of(&[columns.end, rows.end]))?;
        self.check_room(tree.occupied_squares(TILE_LEVEL))?;
        let (centre, level) =
            (self.spot_of(&tree.centre.map(Into::into))?, (tree.level - 1).min(SPOT_BITS + 1));
        for index in CORNERS.map(|corner| corner.map(|at| at - 1)) {
            let corner = moved(centre, index.map(|at| i128::from(at) << level));
            self.add_square(&tree.store, tree.square(level, &index.map(Into::into)), level, corner);
        }
        Ok(())
    }

    fn add_square(&mut self, store: &Store, id: Id, level: u32, corner: Spot) {
        if level == LEAF_LEVEL {
            for (plane, layer) in self.planes.iter_mut().enumerate() {
                for row in 0..LEAF_SIDE {
                    layer.add(moved(corner, [0, row]), leaf_row(store.leaf(id), plane, row));
                }
            }
            return;
        }
        for (id, way) in store.quarters(id).into_iter().zip(CORNERS).filter(|(id, _)| *id != EMPTY)
        {
            let corner = moved(corner, way.map(|at| i128::from(at) << (level - 1)));
            self.add_square(store, id, level - 1, corner);
        }
    }

    pub(super) fn state(&self, spot: Spot) -> u32 {
        self.planes.iter().zip(0..).map(|(layer, plane)| u32::from(layer.has(spot)) << plane).sum()
    }

    /// Its cells are dead so far.
    pub(super) fn place(&mut self, origin: Spot, figure: &Figure) {
        for (plane, layer) in self.planes.iter_mut().enumerate() {
            for row in 0..figure.cells.height() {
                for (&word, column) in
                    figure.cells.row(plane, row).iter().zip((0..).step_by(TILE_SIDE))
                {
                    layer.place(
                        self.grid,
                        origin,
                        (sum(figure.corner, [column, row as i32]), word),
                    );
                }
            }
        }
    }

    pub(super) fn holds(&self, origin: Spot, figure: &Figure) -> bool {
        figure.cells().all(|(offset, state)| {
            locate(self.grid, moved(origin, offset)).is_some_and(|spot| self.state(spot) == state)
        })
    }

    /// Whether another field has the same states at these spots.
    pub(super) fn agrees_at(&self, spots: &Layer, other: &Self) -> bool {
        iproduct!(&spots.0, 0..self.planes.len()).all(|((tile, mask), plane)| {
            let [a, b] = [self, other]
                .map(|field| field.planes[plane].0.get(tile).map_or(&[0; TILE_SIDE], |rows| rows));
            (0..TILE_SIDE).all(|row| (a[row] ^ b[row]) & mask[row] == 0)
        })
    }

    /// Replaces the words of its `N` planes. Zeros give zeros.
    pub(super) fn map_words<const N: usize>(&mut self, map: impl Fn([u64; N]) -> [u64; N]) {
        let old = std::mem::replace(self, Self::new(self.grid, N));
        for (spot, _) in old.live().words() {
            let (tile, [_, row]) = split(spot);
            let word = |plane: usize| old.planes[plane].0.get(&tile).map_or(0, |rows| rows[row]);
            let words = map(std::array::from_fn(word));
            self.planes.iter_mut().zip(words).for_each(|(layer, word)| layer.add(spot, word));
        }
    }

    pub(super) fn live(&self) -> Layer {
        let mut live = self.planes[0].clone();
        let others = self.planes[1..].iter().flat_map(|layer| &layer.0);
        others.for_each(|(&tile, rows)| live.add_tile(tile, rows));
        live
    }
}
