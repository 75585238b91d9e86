//! Changes cells. Only the part of the grid that a change touches is read and written.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;

use super::World;
use super::placement::{Placement, UnderRule};
use super::setup::Start;
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid, MAX_COORDINATE, Point, clamped, point};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::body::Body;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::pattern::{Pattern, soup_states};
use crate::rule::RAINBOW_ALIVE;

/// Single cells are changed a block of this side at a time.
const BLOCK_CELLS: u32 = 1024;

impl World {
    /// Brings a pattern's live cells to life, with its top-left cell at (`x`, `y`).
    ///
    /// Other cells are left as they are. On a plain torus the pattern may lie across the seam. It
    /// is an error if the pattern is larger than the grid, sticks out of any other grid, or has
    /// states that the rule has not.
    pub fn place(&mut self, pattern: &Pattern, x: i64, y: i64) -> Result<()> {
        if x.unsigned_abs().max(y.unsigned_abs()) > MAX_COORDINATE.unsigned_abs() {
            return Err(Error::Invalid(format!(
                "the position {x},{y} is more than 10^18 from 0,0"
            )));
        }
        self.stamp(&Placement::new(Arc::clone(&pattern.body), point(x, y)))
    }

    /// Replaces all cells with random ones, of which the share `density` is alive.
    ///
    /// A cell depends only on the seed, the density and its position, on any engine and machine.
    /// Under a rule with more than two states, the live cells are in all that make sense for it.
    /// Along an infinite side the soup is 1024 cells long, or as
    /// [`size`](super::WorldBuilder::size) says.
    pub fn fill_soup(&mut self, density: f64, seed: u64) -> Result<()> {
        self.fill(Soup::new(density, seed)?)
    }

    /// Where a soup lies.
    fn soup_patch(&self) -> Grid {
        self.grid.cut_to(self.soup_size)
    }

    /// The world holds a soup and nothing else.
    fn make_symmetric(&mut self, symmetry: Symmetry) -> Result<()> {
        if symmetry.is_none() {
            return Ok(());
        }
        let (patch, planes) = (self.soup_patch(), self.rule.planes());
        let corner = patch.corner_point();
        let soup = self.cells.read(&corner, patch.sides())?;
        patch.area().bands(planes).try_for_each(|band| {
            self.cells.change(&band.corner_from(&corner), band.size(), |cells, _| {
                let state =
                    |column: u32, row: u32| symmetry.state_at(&soup, column, band.rows.start + row);
                *cells = Bitmap::from_fn(band.width(), band.height(), planes, state);
            })
        })
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        let patch = self.soup_patch();
        let is_filled = self.cells.fill(soup, patch)?;
        let (rule, is_varied) = (&self.rule, soup_states::are_varied(&self.rule));
        if soup.is_empty() || is_filled && !is_varied {
            return Ok(());
        }
        for band in patch.area().bands(rule.planes()) {
            let (left, top) = (patch.left(), patch.top() + i64::from(band.rows.start));
            self.cells.change(&point(left, top), band.size(), |cells, _| {
                if !is_filled {
                    let mut words = vec![0; cells.row_words()];
                    for row in 0..cells.height() {
                        soup.fill_row(left, top + i64::from(row), &mut words);
                        cells.copy_in(0, row, 0, &words);
                    }
                }
                if is_varied {
                    *cells = cells.recoloured(rule.planes(), |column, row| {
                        soup_states::state_at(
                            soup,
                            rule,
                            left + i64::from(column),
                            top + i64::from(row),
                        )
                    });
                }
            })?;
        }
        Ok(())
    }

    /// Kills all cells. The generation count goes on.
    pub fn clear(&mut self) -> Result<()> {
        self.fill(Soup::EMPTY)
    }

    /// Whether a cell is in any state but 0.
    pub fn cell(&self, x: i64, y: i64) -> Result<bool> {
        Ok(self.state(x, y)? != 0)
    }

    /// The state of a cell, as [`Rule::states`](crate::Rule::states) numbers them. Outside a grid
    /// that is no plain torus, it is 0.
    ///
    /// ```
    /// let mut world = toruslife::World::builder().size(9, 9).rule("WireWorld".parse()?).build()?;
    /// world.set_state(0, 0, 1)?;
    /// world.set_state(1, 0, 3)?;
    /// world.advance(1)?;
    /// assert_eq!((world.state(0, 0)?, world.state(1, 0)?), (2, 1));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn state(&self, x: i64, y: i64) -> Result<u32> {
        self.state_at(&point(x, y))
    }

    pub(crate) fn state_at(&self, position: &Point) -> Result<u32> {
        let read = |position: Point| Ok(self.cells.read(&position, [1, 1])?.get(0, 0));
        self.grid.locate(position).map_or(Ok(0), read)
    }

    /// Sets one cell to state 1 or 0; in Rainbow Life a live one is white. For many,
    /// [`World::place`] is far quicker.
    pub fn set_cell(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
        self.set_state(x, y, self.plain_state(alive))
    }

    pub(crate) fn plain_state(&self, alive: bool) -> u32 {
        if alive && self.rule.is_rainbow() { RAINBOW_ALIVE | 0xFF_FFFF } else { alive.into() }
    }

    /// Sets one cell to any state that the rule has.
    pub fn set_state(&mut self, x: i64, y: i64, state: u32) -> Result<()> {
        if !self.rule.has_state(state) {
            return Err(Error::Invalid(format!("{} has no state {state}", self.rule)));
        }
        if self.grid.locate(&point(x, y)).is_none() {
            return Err(Error::Invalid(format!("{x},{y} lies outside the {}", self.grid)));
        }
        self.set_cells([point(x, y)], state)
    }

    /// Positions outside the grid are passed over.
    pub(crate) fn set_cells(
        &mut self,
        positions: impl IntoIterator<Item = Point>,
        state: u32,
    ) -> Result<()> {
        let mut blocks: BTreeMap<Point, Vec<(u32, u32)>> = BTreeMap::new();
        for position in positions.into_iter().filter_map(|position| self.grid.locate(&position)) {
            let [column, row] =
                position.each_ref().map(|at| clamped(&at.mod_floor(&BLOCK_CELLS.into())) as u32);
            let [x, y] = position;
            blocks.entry([x - column, y - row]).or_default().push((column, row));
        }
        for (block, cells) in &blocks {
            let areas = cells.iter().map(|&(x, y)| Area { columns: x..x + 1, rows: y..y + 1 });
            let Some(area) = areas.reduce(|a, b| a.union(&b)) else { continue };
            self.cells.change(&area.corner_from(block), area.size(), |bitmap, left| {
                for &(column, row) in cells {
                    bitmap.set(left + column - area.columns.start, row - area.rows.start, state);
                }
            })?;
        }
        Ok(())
    }

    /// Adds the start's cells to a world that is empty.
    pub(super) fn load(&mut self, start: &Start) -> Result<()> {
        self.generation = start.generation.clone();
        if let Some(soup) = start.soup {
            start.symmetry.check(self.soup_patch().sides(), self.rule.planes())?;
            self.fill(soup)?;
            self.make_symmetric(start.symmetry)?;
        }
        start.placements.iter().try_for_each(|placement| self.stamp(placement))?;
        self.cells.settle_in()
    }

    /// Goes back to a start that has this world's grid and rule.
    #[cfg(feature = "viewer")]
    pub(crate) fn restart(&mut self, start: &Start) -> Result<()> {
        if start.soup.is_none() {
            self.clear()?;
        }
        self.load(start)
    }

    fn stamp(&mut self, placement: &Placement) -> Result<()> {
        placement.check_fit(self.grid, "the pattern")?;
        placement.check_states(&self.rule, "the pattern")?;
        let Some(part) = placement.part.clone() else {
            return Ok(());
        };
        let Self { grid, rule, cells, .. } = self;
        let goes_in_a_tree = cells.tree().is_some() || !grid.is_finite();
        if let Body::Tree(cropped) = &*placement.body
            && goes_in_a_tree
            && placement.lies_within(*grid)
            && placement.part == placement.body.bounds()
        {
            let by = [0, 1].map(|axis| &placement.corner[axis] - &cropped.corner[axis]);
            let recolour = |cells: Bitmap| placement.in_states_of(rule, cells);
            return cells.tree_to_edit()?.graft(&cropped.tree, &by, &recolour);
        }
        let Some([left, top]) = grid.locate(&part.corner_from(&placement.corner)) else {
            return Ok(());
        };
        for (rows, y) in split_at_seam(&part.rows, &top, grid.height) {
            for (columns, x) in split_at_seam(&part.columns, &left, grid.width) {
                let (whole, origin) = (Area { columns, rows: rows.clone() }, [x, y.clone()]);
                if goes_in_a_tree {
                    cells.tree_to_edit()?.overlay(&UnderRule(placement, rule), &whole, &origin)?;
                    continue;
                }
                for area in whole.bands(rule.planes()).filter(|band| placement.body.touches(band)) {
                    cells.change(&area.corner_from(&origin), area.size(), |bitmap, left| {
                        bitmap.overlay(&placement.painted(rule, &area, left, bitmap.width()));
                    })?;
                }
            }
        }
        Ok(())
    }
}

/// The parts of `cells` before and after the seam if they start at position `first`, each with the
/// position that column or row 0 would then have.
fn split_at_seam(
    cells: &Range<u32>,
    first: &BigInt,
    side: u32,
) -> impl Iterator<Item = (Range<u32>, BigInt)> + use<> {
    let room =
        if side == 0 { cells.len() as i64 } else { i64::from(side - side / 2) - clamped(first) };
    let (seam, origin) = (cells.end.min(cells.start + room as u32), first - cells.start);
    [(cells.start..seam, origin.clone()), (seam..cells.end, origin - side)]
        .into_iter()
        .filter(|(part, _)| !part.is_empty())
}
