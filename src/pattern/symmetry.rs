//! Symmetric soups. A cell takes the state of the first in reading order of its images about the
//! soup's middle. Seeds are a promise, so that may not change.

use std::str::FromStr;

use super::bitmap::Bitmap;
use crate::error::{Error, Result};

/// The whole soup is held in memory once more, with up to 2 to this power bits.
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

    /// The state of a cell of a soup that has passed `check`, once it is symmetric.
    pub fn state_at(self, soup: &Bitmap, column: u32, row: u32) -> u32 {
        let image = |&[swaps, mirrors_x, mirrors_y]: &Motion| {
            let (x, y) = if swaps { (row, column) } else { (column, row) };
            (
                if mirrors_y { soup.height() - 1 - y } else { y },
                if mirrors_x { soup.width() - 1 - x } else { x },
            )
        };
        let (y, x) = GROUPS[self.0].1.iter().map(image).fold((row, column), Ord::min);
        soup.get(x, y)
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
