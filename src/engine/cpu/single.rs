//! Steps a small grid by one generation, without an engine around it.

use super::patch::Pass;
use super::program::Program;
use super::simd::Simd;
use super::tiles::{Tile, TileSize, Tiles};
use crate::engine::ALIGNMENT_CELLS;
use crate::geometry::Grid;
use crate::pattern::bitmap::Bitmap;
use crate::rule::Rule;

#[derive(Clone)]
pub(crate) struct SingleStepper(Pass);

impl SingleStepper {
    /// The rule does not alternate.
    pub fn new(rule: &Rule) -> Self {
        let (simd, programs) = (Simd::fastest(), Program::for_phases(rule));
        Self(Pass { simd, programs, generations: 1, range: rule.range() })
    }

    /// The cells fill the grid.
    pub fn step(&self, grid: Grid, cells: Bitmap) -> Bitmap {
        let (area, planes) = (grid.area(), cells.planes());
        let size =
            TileSize { columns: grid.width.next_multiple_of(ALIGNMENT_CELLS), rows: grid.height };
        let tiles = Tiles { grid, planes, size, all: vec![Tile { area: area.clone(), cells }] };
        let mut next =
            Tile { area: area.clone(), cells: Bitmap::new(grid.width, grid.height, planes) };
        self.0.run(&tiles, &area, |patch| patch.copy_to(&mut next, &area));
        next.cells
    }
}
