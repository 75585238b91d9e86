//! Changes cells. Only the part of the grid that a change touches is read and written.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::World;
use super::placement::Placement;
use super::setup::Start;
use crate::engine::{ALIGNMENT_CELLS, aligned};
use crate::error::{Error, Result};
use crate::geometry::{Area, MAX_COORDINATE};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::soup::Soup;
use crate::pattern::{Pattern, soup_states};
use crate::rule::RAINBOW_ALIVE;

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
        self.stamp(&Placement::new(Arc::clone(&pattern.body), x, y))
    }

    /// Replaces all cells with random ones, of which the share `density` is alive.
    ///
    /// A cell depends only on the seed, the density and its position, on any engine and machine.
    /// Under a rule with more than two states, the live cells are in all that make sense for it.
    pub fn fill_soup(&mut self, density: f64, seed: u64) -> Result<()> {
        self.fill(Soup::new(density, seed)?)
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.engine.fill(soup)?;
        if soup.is_empty() || !soup_states::are_varied(&self.rule) {
            return Ok(());
        }
        let (rule, left) = (&self.rule, self.grid.left());
        for band in self.grid.area().bands(rule.planes()) {
            let top = self.grid.top() + i64::from(band.rows.start);
            let cells = self.engine.read(&band)?.recoloured(rule.planes(), |column, row| {
                soup_states::state_at(soup, rule, left + i64::from(column), top + i64::from(row))
            });
            self.engine.write(&band, &cells)?;
        }
        Ok(())
    }

    /// Kills all cells. The generation count goes on.
    pub fn clear(&mut self) -> Result<()> {
        self.engine.fill(Soup::EMPTY)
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
        let Some((column, row)) = self.grid.locate(x, y) else {
            return Ok(0);
        };
        let area =
            aligned(&Area { columns: column..column + 1, rows: row..row + 1 }, self.grid.width);
        Ok(self.engine.read(&area)?.get(column - area.columns.start, 0))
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
        if self.grid.locate(x, y).is_none() {
            return Err(Error::Invalid(format!("{x},{y} lies outside the {}", self.grid)));
        }
        self.set_cells([(x, y)], state)
    }

    /// Positions outside the grid are passed over.
    pub(crate) fn set_cells(
        &mut self,
        positions: impl IntoIterator<Item = (i64, i64)>,
        state: u32,
    ) -> Result<()> {
        const BLOCK_CELLS: u32 = 8 * ALIGNMENT_CELLS;
        let mut blocks: BTreeMap<(u32, u32), Vec<(u32, u32)>> = BTreeMap::new();
        for (column, row) in positions.into_iter().filter_map(|(x, y)| self.grid.locate(x, y)) {
            blocks
                .entry((column / BLOCK_CELLS, row / BLOCK_CELLS))
                .or_default()
                .push((column, row));
        }
        for cells in blocks.values() {
            let areas = cells.iter().map(|&(x, y)| Area { columns: x..x + 1, rows: y..y + 1 });
            let Some(area) = areas.reduce(|a, b| a.union(&b)) else { continue };
            self.change(&area, |bitmap, left| {
                for &(column, row) in cells {
                    bitmap.set(column - left, row - area.rows.start, state);
                }
            })?;
        }
        Ok(())
    }

    /// Adds the start's cells to a world that is empty.
    pub(super) fn load(&mut self, start: &Start) -> Result<()> {
        self.generation = start.generation;
        if let Some(soup) = start.soup {
            self.fill(soup)?;
        }
        start.placements.iter().try_for_each(|placement| self.stamp(placement))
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
        let rule = self.rule.clone();
        let corner =
            placement.live_positions().and_then(|[x, y]| self.grid.locate(x.start, y.start));
        let Some((bounds, (left, top))) = placement.part.clone().zip(corner) else {
            return Ok(());
        };
        for (rows, first_row) in split_at_seam(&bounds.rows, top, self.grid.height) {
            for (columns, first_column) in split_at_seam(&bounds.columns, left, self.grid.width) {
                let piece = Area { columns, rows: rows.clone() };
                let column_of = |column: u32| column - piece.columns.start + first_column;
                let row_of = |row: u32| row - piece.rows.start + first_row;
                for band in piece.bands(rule.planes()).filter(|band| placement.body.touches(band)) {
                    let area = Area {
                        columns: column_of(band.columns.start)..column_of(band.columns.end),
                        rows: row_of(band.rows.start)..row_of(band.rows.end),
                    };
                    self.change(&area, |bitmap, left| {
                        bitmap.overlay(&placement.painted(
                            &rule,
                            &band,
                            area.columns.start - left,
                            bitmap.width(),
                        ));
                    })?;
                }
            }
        }
        Ok(())
    }

    /// Lets `edit` change the rows of `area`. It gets them from some column on, and that column.
    fn change(&mut self, area: &Area, edit: impl FnOnce(&mut Bitmap, u32)) -> Result<()> {
        let area = aligned(area, self.grid.width);
        let mut bitmap = self.engine.read(&area)?;
        edit(&mut bitmap, area.columns.start);
        self.engine.write(&area, &bitmap)
    }
}

/// The parts of `cells` before and after the seam if they start at `first`, and where each starts.
fn split_at_seam(
    cells: &Range<u32>,
    first: u32,
    side: u32,
) -> impl Iterator<Item = (Range<u32>, u32)> {
    let seam = cells.end.min(cells.start + (side - first));
    [(cells.start..seam, first), (seam..cells.end, 0)]
        .into_iter()
        .filter(|(part, _)| !part.is_empty())
}
