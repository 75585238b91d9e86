//! Where and how often audits look.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;

use super::{ALIGNMENT_CELLS, Engine};
use crate::error::Result;
use crate::geometry::Area;

pub(crate) const TIME_SHARE: f64 = 0.01;

/// Live cells are looked for in so many strips of this size.
const MAX_STRIPS: u32 = 16;
const STRIP: [u32; 2] = [32 * ALIGNMENT_CELLS, 16];

/// No result depends on it, so it needs no seed.
pub(crate) fn random_below(bound: u32) -> u32 {
    (RandomState::new().hash_one(()) % u64::from(bound)) as u32
}

/// The column and row of a cell in an aligned area: among live ones if any are soon found.
pub(crate) fn live_cell_within(engine: &dyn Engine, within: &Area) -> Result<[u32; 2]> {
    let anywhere = |cells: &Range<u32>| cells.start + random_below(cells.len() as u32);
    let mut found = within.clone();
    for _ in 0..MAX_STRIPS {
        let left = within.columns.start + random_below(within.width()) / STRIP[0] * STRIP[0];
        let top = anywhere(&within.rows);
        let strip = Area {
            columns: left..within.columns.end.min(left + STRIP[0]),
            rows: top..within.rows.end.min(top + STRIP[1]),
        };
        if let Some(live) = engine.read(&strip)?.live_bounds() {
            found = live.inside(&strip);
            break;
        }
    }
    Ok([anywhere(&found.columns), anywhere(&found.rows)])
}
