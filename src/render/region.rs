//! The part of a world that a picture shows.

use num_traits::ToPrimitive;

use super::camera::Camera;
use super::lattice::Lattice;
use crate::error::Result;
use crate::geometry::{Grid, Rectangle, size_of_rectangle};

/// Where the camera chooses for itself, it makes no cell larger than this.
pub(crate) const FOLLOWED_SCALE: f64 = 16.0;

/// A side that is a whole number of pixels but for this gets no more.
const ROUNDING: f64 = 1e-6;

pub(crate) const DEFAULT_SIDE: u32 = 1024;
const DEFAULT_PIXELS: (u64, u64) = (1024, 768);

#[derive(Clone, Debug)]
pub(crate) enum Region {
    /// A finite grid, or else the live cells.
    All,
    Cells(Rectangle),
}

impl Region {
    /// A size of at most `longest` a side that it fills, with whole pixels a cell if it can.
    pub fn default_pixels(&self, grid: Grid, lattice: Lattice, longest: u32) -> (u64, u64) {
        let cells = match self {
            Self::Cells(cells) => {
                size_of_rectangle(cells).map(|side| side.to_f64().unwrap_or(f64::MAX))
            }
            Self::All if grid.is_finite() => grid.sides().map(f64::from),
            Self::All => return DEFAULT_PIXELS,
        };
        let cells = lattice.extent(cells);
        let scale = (f64::from(longest) / cells[0].max(cells[1])).min(FOLLOWED_SCALE);
        let scale = if scale > 1.0 { scale.floor() } else { scale };
        cells.map(|side| (side * scale - ROUNDING).ceil().max(1.0) as u64).into()
    }

    /// Points a new camera at it. `aim` finds the live cells of an infinite world.
    pub fn show(
        &self,
        camera: &mut Camera,
        aim: impl FnOnce(&mut Camera) -> Result<()>,
    ) -> Result<()> {
        match self {
            Self::Cells(cells) => camera.show(cells),
            Self::All if camera.grid().is_finite() => {}
            Self::All => aim(camera)?,
        }
        Ok(())
    }
}
