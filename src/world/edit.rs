//! Changes cells. Only the part of the grid that a change touches is read and written.

use num_bigint::BigInt;

use super::World;
use super::placement::Placement;
use crate::error::{Error, Result};
use crate::geometry::{Grid, MAX_COORDINATE, Point, check_position, point};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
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
            bail!("the position {x},{y} is more than 10^18 from 0,0");
        }
        self.place_big(pattern, &point(x, y))
    }

    /// Like [`World::place`], at a position of up to 2^1000 either way.
    pub fn place_big(&mut self, pattern: &Pattern, corner: &[BigInt; 2]) -> Result<()> {
        check_position(corner)?;
        let body = pattern.converted_for(&self.rule, "the pattern")?.body;
        let placement = Placement::new(body, corner.clone());
        placement.check_states(&self.rule, "the pattern")?;
        self.add_placement(&placement)
    }

    /// Replaces all cells with random ones, of which the share `density` is alive.
    ///
    /// A cell depends only on the seed, the density and its position, on any engine and machine.
    /// Under a rule with more than two states, the live cells are in all that make sense for it.
    /// Along an infinite side the soup is 1024 cells long, or as
    /// [`size`](super::WorldBuilder::size) says.
    pub fn fill_soup(&mut self, density: f64, seed: u64) -> Result<()> {
        self.fill(Soup::new(density, seed)?, Symmetry::default())
    }

    /// Like [`World::fill_soup`], with a symmetry about the soup's middle. Those with a quarter
    /// turn need a square.
    pub fn fill_symmetric_soup(
        &mut self,
        density: f64,
        seed: u64,
        symmetry: Symmetry,
    ) -> Result<()> {
        self.fill(Soup::new(density, seed)?, symmetry)
    }

    /// Where a soup lies.
    pub(crate) fn soup_patch(&self) -> Grid {
        self.grid.cut_to(self.soup_size)
    }

    pub(super) fn fill(&mut self, soup: Soup, symmetry: Symmetry) -> Result<()> {
        let (patch, rule) = (self.soup_patch(), &self.rule);
        symmetry.check(patch.sides(), rule.planes())?;
        let is_filled = self.cells.fill(soup, patch)?;
        if soup.is_empty() || is_filled && symmetry.is_none() {
            return Ok(());
        }
        patch.area().bands(rule.planes()).try_for_each(|band| {
            Error::if_set(self.cells.options().interrupt.flag())?;
            let cells = soup_states::area_of(soup, symmetry, rule, patch, &band);
            self.cells.write(&band.corner_from(&patch.corner_point()), &cells)
        })
    }

    /// Kills all cells. The generation count continues.
    pub fn clear(&mut self) -> Result<()> {
        self.fill(Soup::EMPTY, Symmetry::default())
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
    /// [`World::write`] is far quicker.
    pub fn set_cell(&mut self, x: i64, y: i64, alive: bool) -> Result<()> {
        self.set_state(x, y, self.plain_state(alive))
    }

    pub(crate) fn plain_state(&self, alive: bool) -> u32 {
        if alive && self.rule.is_rainbow() { RAINBOW_ALIVE | 0xFF_FFFF } else { alive.into() }
    }

    /// Sets one cell to any state that the rule has.
    pub fn set_state(&mut self, x: i64, y: i64, state: u32) -> Result<()> {
        if !self.rule.has_state(state) {
            bail!("{} has no state {state}", self.rule);
        }
        let Some(position) = self.grid.locate(&point(x, y)) else {
            bail!("{x},{y} lies outside the {}", self.grid);
        };
        let storage = self.cells.writable(&position, [1, 1])?;
        storage.edit(&position, [1, 1], &|cells, left| cells.set(left, 0, state))
    }

    /// Replaces all cells of a finite grid.
    pub(crate) fn replace_cells(&mut self, cells: &Bitmap) -> Result<()> {
        self.cells.write(&self.grid.corner_point(), cells)
    }

    pub(super) fn add_placement(&mut self, placement: &Placement) -> Result<()> {
        placement.check_fit(self.grid, "the pattern")?;
        if placement.part.is_some() { self.cells.place(placement) } else { Ok(()) }
    }
}
