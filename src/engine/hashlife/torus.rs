//! A torus is a plane on which the same cells repeat, and if its sides are powers of two, the
//! copies are the same squares. Its cells lie from the tree's centre on, to the south-east.

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::geometry::{Grid, Point};
use crate::pattern::quadtree::leaf::{LEAF_LEVEL, LEAF_SIDE, PLANE_WORDS, flip_leaf_row, leaf_row};
use crate::pattern::quadtree::store::{EMPTY, Id, Store};
use crate::pattern::quadtree::{LEAST_LEVEL, Quadtree};

#[derive(Clone, Copy)]
pub(super) struct Torus {
    /// The levels whose sides are the width and the height.
    sides: [u32; 2],
    /// Of a square that holds whole copies.
    level: u32,
}

impl Torus {
    pub fn of(grid: Grid) -> Self {
        let sides = [grid.width.ilog2(), grid.height.ilog2()];
        Self { sides, level: sides[0].max(sides[1]).max(LEAST_LEVEL) }
    }

    /// A node full of copies whose result is 2^exponent generations on, and its level. It is so
    /// large that the result starts at the corner of a copy.
    pub fn unroll(self, tree: &mut Quadtree, exponent: u32) -> Result<(Id, u32)> {
        tree.reach(self.level, &Point::default())?;
        let cells = tree.square(self.level, &Point::default());
        let mut id =
            self.refold(&mut tree.store, cells, self.level, true, &mut Default::default())?;
        let level = self.level.max(exponent) + 2;
        for _ in self.level..level {
            id = tree.store.join([id; 4])?;
        }
        Ok((id, level))
    }

    /// Takes the first copy in a result of this level for the tree's cells.
    pub fn roll_up(self, tree: &mut Quadtree, result: Id, level: u32) -> Result<()> {
        let copies = (self.level..level).fold(result, |id, _| tree.store.quarters(id)[0]);
        let cells =
            self.refold(&mut tree.store, copies, self.level, false, &mut Default::default())?;
        tree.set_square(self.level, &Point::default(), cells)
    }

    /// The first copy in a square, either repeated all over it or alone.
    fn refold(
        self,
        store: &mut Store,
        id: Id,
        level: u32,
        repeats: bool,
        known: &mut FxHashMap<Id, Id>,
    ) -> Result<Id> {
        let [is_wider, is_higher] = self.sides.map(|side| level > side);
        if id == EMPTY || !is_wider && !is_higher {
            return Ok(id);
        }
        if level == LEAF_LEVEL {
            return self.refold_leaf(store, id, repeats);
        }
        if let Some(&new) = known.get(&id) {
            return Ok(new);
        }
        let mut quarters = store.quarters(id);
        for at in 0..4 {
            let original = at & !(usize::from(is_wider) | usize::from(is_higher) << 1);
            quarters[at] = match (original == at, repeats) {
                (true, _) => self.refold(store, quarters[at], level - 1, repeats, known)?,
                (false, true) => quarters[original],
                (false, false) => EMPTY,
            };
        }
        Ok(*known.entry(id).or_insert(store.join(quarters)?))
    }

    fn refold_leaf(self, store: &mut Store, id: Id, repeats: bool) -> Result<Id> {
        let [width, height] = self.sides.map(|side| 1 << side.min(LEAF_LEVEL));
        let (row_mask, old) = ((1 << width) - 1, store.leaf(id));
        let (copies, rows) = if repeats { (0xFFFF / row_mask, LEAF_SIDE) } else { (1, height) };
        let mut words = vec![0; old.len()];
        for plane in 0..old.len() / PLANE_WORDS {
            for row in 0..rows {
                flip_leaf_row(
                    &mut words,
                    plane,
                    row,
                    (leaf_row(old, plane, row % height) & row_mask) * copies,
                );
            }
        }
        store.add_leaf(&words)
    }
}
