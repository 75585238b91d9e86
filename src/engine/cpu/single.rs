//! Steps a small grid by a few generations, without an engine around it.

use super::patch::PatchStepper;
use super::program::Program;
use super::simd::Simd;
use super::tiles::{CpuTile, CpuTileSize, TiledGrid};
use crate::engine::ALIGNMENT_CELLS;
use crate::geometry::Grid;
use crate::pattern::bitmap::Bitmap;
use crate::rule::Rule;

#[derive(Clone)]
pub(crate) struct SingleStepper(PatchStepper);

impl SingleStepper {
    /// The rule must be the same in even and odd generations.
    pub fn new(rule: &Rule) -> Self {
        let simd = Simd::fastest();
        let programs = Program::for_phases(rule, simd);
        Self(PatchStepper { simd, programs, generations: 1, range: rule.range(), noise: None })
    }

    /// The cells fill the grid.
    pub fn step(&self, grid: Grid, cells: Bitmap) -> Bitmap {
        Self::run(&self.0, grid, cells)
    }

    /// The grid is a plain torus or has dead edges.
    pub fn advance(&self, grid: Grid, cells: Bitmap, generations: u32) -> Bitmap {
        Self::run(&PatchStepper { generations, ..self.0.clone() }, grid, cells)
    }

    fn run(stepper: &PatchStepper, grid: Grid, cells: Bitmap) -> Bitmap {
        let (area, planes) = (grid.area(), cells.planes());
        let size = CpuTileSize {
            columns: grid.width.next_multiple_of(ALIGNMENT_CELLS),
            rows: grid.height,
        };
        let tiles =
            TiledGrid { grid, planes, size, all: vec![CpuTile { area: area.clone(), cells }] };
        let mut next =
            CpuTile { area: area.clone(), cells: Bitmap::new(grid.width, grid.height, planes) };
        stepper.run(&tiles, &area, &mut [], |patch| patch.copy_to(&mut next, &area));
        next.cells
    }
}
