//! Sizes, coordinates and topologies.
//!
//! x grows to the right and y downwards. There are two coordinate systems. A *position* (`i64`) is
//! what users see and is Golly's: the top-left cell of a W by H grid is at (-(W/2), -(H/2)).
//! A *column* and *row* (`u32`) count from that top-left cell, and are what engines use.

use std::fmt;
use std::ops::Range;

use crate::error::{Error, Result};

/// The longest side of a grid or a pattern, in cells. It is Golly's limit too.
pub(crate) const MAX_SIDE: u32 = 2_000_000_000;

/// The largest coordinate of a pattern, either way. Adding a side to it cannot overflow.
pub(crate) const MAX_COORDINATE: i64 = 1_000_000_000_000_000_000;

/// What lies beyond the edges of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Opposite edges are joined.
    Torus,
    /// Everything outside the grid is dead.
    Bounded,
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Torus => "torus",
            Self::Bounded => "bounded",
        })
    }
}

/// A finite grid of at least one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub width: u32,
    pub height: u32,
    pub topology: Topology,
}

impl Grid {
    pub fn new(width: u64, height: u64, topology: Topology) -> Result<Self> {
        let side = |cells: u64| u32::try_from(cells).ok().filter(|n| (1..=MAX_SIDE).contains(n));
        match (side(width), side(height)) {
            (Some(width), Some(height)) => Ok(Self { width, height, topology }),
            _ => Err(Error::Invalid(format!(
                "a grid cannot be {width}x{height}: each side is 1 to {MAX_SIDE} cells"
            ))),
        }
    }

    pub fn cell_count(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    /// The x position of column 0.
    pub fn left(self) -> i64 {
        -i64::from(self.width / 2)
    }

    /// The y position of row 0.
    pub fn top(self) -> i64 {
        -i64::from(self.height / 2)
    }

    pub fn area(self) -> Area {
        Area { columns: 0..self.width, rows: 0..self.height }
    }

    /// The column and row of a position. A torus wraps it; outside a bounded grid there is none.
    pub fn locate(self, x: i64, y: i64) -> Option<(u32, u32)> {
        let along = |position: i64, first: i64, side: u32| {
            let offset = i128::from(position) - i128::from(first);
            let wrapped = offset.rem_euclid(side.into());
            (self.topology == Topology::Torus || wrapped == offset).then_some(wrapped as u32)
        };
        along(x, self.left(), self.width).zip(along(y, self.top(), self.height))
    }
}

impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.topology {
            Topology::Torus => "torus",
            Topology::Bounded => "bounded grid",
        };
        write!(f, "{}x{} {noun}", self.width, self.height)
    }
}

/// A rectangle of columns and rows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Area {
    pub fn width(&self) -> u32 {
        self.columns.end - self.columns.start
    }

    pub fn height(&self) -> u32 {
        self.rows.end - self.rows.start
    }

    /// The cells in both areas, if there are any.
    pub fn intersection(&self, other: &Self) -> Option<Self> {
        Some(Self {
            columns: overlap(&self.columns, &other.columns)?,
            rows: overlap(&self.rows, &other.rows)?,
        })
    }

    /// The smallest area that holds both.
    pub fn union(&self, other: &Self) -> Self {
        let span = |a: &Range<u32>, b: &Range<u32>| a.start.min(b.start)..a.end.max(b.end);
        Self { columns: span(&self.columns, &other.columns), rows: span(&self.rows, &other.rows) }
    }

    /// Cuts the area into bands of whole rows, each small enough to hold in memory.
    pub fn bands(&self) -> impl Iterator<Item = Self> + use<> {
        const BAND_CELLS: u32 = 1 << 26;
        const MAX_BAND_ROWS: u32 = 1 << 14;
        let band_rows = (BAND_CELLS / self.width().max(1)).clamp(1, MAX_BAND_ROWS);
        let Self { columns, rows } = self.clone();
        let end = rows.end;
        rows.step_by(band_rows as usize)
            .map(move |top| Self { columns: columns.clone(), rows: top..end.min(top + band_rows) })
    }
}

/// The numbers in both ranges, if there are any.
pub(crate) fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Option<Range<T>> {
    let shared = a.start.max(b.start)..a.end.min(b.end);
    (!shared.is_empty()).then_some(shared)
}
