//! Refuses a grid that cannot fit, before anything is allocated.

use super::EngineKind;
use crate::error::{Error, Result};
use crate::geometry::{Grid, MAX_SIDE};
use crate::platform::memory::total_and_free;

/// The share of free memory that cells may take, in percent. The rest is for everything else.
const USABLE_PERCENT: u64 = 90;

/// The main memory that cells may take.
pub(crate) fn host_bytes() -> u64 {
    total_and_free()[1] / 100 * USABLE_PERCENT
}

/// The memory cap for growing grids and quadtrees: the requested one or half of all memory, but no
/// more than is free.
pub(crate) fn growth_cap(asked: Option<u64>) -> u64 {
    let [total, free] = total_and_free();
    asked.unwrap_or(total / 2).min(free / 100 * USABLE_PERCENT)
}

/// `bytes_for` gives what a grid takes on this engine.
pub(crate) fn check(
    engine: EngineKind,
    grid: Grid,
    available_bytes: u64,
    bytes_for: impl Fn(Grid) -> u64,
) -> Result<()> {
    if bytes_for(grid) <= available_bytes {
        Ok(())
    } else {
        Err(too_large(engine, grid, available_bytes, bytes_for))
    }
}

pub(crate) fn too_large(
    engine: EngineKind,
    grid: Grid,
    available_bytes: u64,
    bytes_for: impl Fn(Grid) -> u64,
) -> Error {
    let (mut fits, mut too_long) = (0, MAX_SIDE + 1);
    while too_long - fits > 1 {
        let side = fits.midpoint(too_long);
        if bytes_for(Grid { width: side, height: side, ..grid }) <= available_bytes {
            fits = side;
        } else {
            too_long = side;
        }
    }
    Error::TooLarge {
        width: grid.width,
        height: grid.height,
        engine: engine.name(),
        needed_bytes: bytes_for(grid),
        available_bytes,
        largest_side: fits,
    }
}

/// A zeroed vector, or an error if the system refuses it after all.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(length: usize) -> Result<Vec<T>> {
    let bytes = (length * size_of::<T>()) as u64;
    bytemuck::allocation::try_zeroed_vec(length).map_err(|()| Error::refused(bytes))
}
