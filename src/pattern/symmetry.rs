//! Symmetric soups. A cell takes the state of the first in reading order of its images about the
//! soup's middle. Seeds are a promise, so that may not change.

use std::str::FromStr;

use super::bitmap::Bitmap;
use crate::error::{Error, Result};
use crate::geometry::Area;

/// A soup has up to 2 to this power bits. It is drawn cell by cell, which then takes a minute.
const SOUP_BITS: u32 = 32;

/// Whether the axes are swapped, and then whether x and y are mirrored.
type Motion = [bool; 3];

const SAME: Motion = [false; 3];
const MIRRORED: Motion = [false, true, false];
const UPSIDE_DOWN: Motion = [false, false, true];
const HALF_TURN: Motion = [false, true, true];
const TURNS: [Motion; 2] = [[true, true, false], [true, false, true]];
const DIAGONALS: [Motion; 2] = [[true, false, false], [true; 3]];

const GROUPS: [(&str, &[Motion]); 6] = [
    ("C1", &[SAME]),
    ("C2", &[SAME, HALF_TURN]),
    ("C4", &[SAME, HALF_TURN, TURNS[0], TURNS[1]]),
    ("D2", &[SAME, MIRRORED]),
    ("D4", &[SAME, HALF_TURN, MIRRORED, UPSIDE_DOWN]),
    (
        "D8",
        &[SAME, HALF_TURN, MIRRORED, UPSIDE_DOWN, TURNS[0], TURNS[1], DIAGONALS[0], DIAGONALS[1]],
    ),
];

/// An index into `GROUPS`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Symmetry(usize);

impl Symmetry {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..GROUPS.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        GROUPS[self.0].0
    }

    pub fn is_none(self) -> bool {
        self == Self::default()
    }

    pub fn check(self, [width, height]: [u32; 2], planes: usize) -> Result<()> {
        let (name, motions) = GROUPS[self.0];
        let most_cells = (1_u64 << SOUP_BITS) / planes as u64;
        let need = if width != height && motions.iter().any(|[swaps, ..]| *swaps) {
            "must be square".to_owned()
        } else if !self.is_none() && u64::from(width) * u64::from(height) > most_cells {
            format!("has at most {most_cells} cells under this rule")
        } else {
            return Ok(());
        };
        Err(Error::Invalid(format!(
            "a soup with {name} symmetry {need}, and this one is {width}x{height}"
        )))
    }

    /// An area of a soup that has passed `check`. `plain` gives any area of it without the symmetry.
    pub fn apply(
        self,
        [width, height]: [u32; 2],
        area: &Area,
        plain: impl Fn(&Area) -> Bitmap,
    ) -> Bitmap {
        if self.is_none() {
            return plain(area);
        }
        // As row and column, which compare in reading order.
        let image = |[swaps, mirrors_x, mirrors_y]: Motion, column: u32, row: u32| {
            let (x, y) = if swaps { (row, column) } else { (column, row) };
            (if mirrors_y { height - 1 - y } else { y }, if mirrors_x { width - 1 - x } else { x })
        };
        let Area { columns, rows } = area;
        let source = |&motion: &Motion| {
            let (first, last) = (
                image(motion, columns.start, rows.start),
                image(motion, columns.end - 1, rows.end - 1),
            );
            let span = |a: u32, b: u32| a.min(b)..a.max(b) + 1;
            let area = Area { columns: span(first.1, last.1), rows: span(first.0, last.0) };
            (motion, plain(&area), area)
        };
        let sources: Vec<(Motion, Bitmap, Area)> = GROUPS[self.0].1.iter().map(source).collect();
        Bitmap::from_fn(area.width(), area.height(), sources[0].1.planes(), |x, y| {
            let images = sources
                .iter()
                .map(|source| (image(source.0, columns.start + x, rows.start + y), source));
            let first = images.min_by_key(|(place, _)| *place).expect("a group has a motion");
            let ((row, column), (_, cells, area)) = first;
            cells.get(column - area.columns.start, row - area.rows.start)
        })
    }
}

impl FromStr for Symmetry {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let found = GROUPS.iter().position(|(name, _)| name.eq_ignore_ascii_case(text));
        found.map(Self).ok_or_else(|| {
            format!("the symmetries are {}", GROUPS.map(|(name, _)| name).join(", "))
        })
    }
}
