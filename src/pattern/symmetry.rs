//! Symmetric soups. A cell takes the state of the first in reading order of its images about the
//! soup's middle. That must not change, or old seeds would give other soups.

use std::str::FromStr;

use super::bitmap::Bitmap;
use crate::error::Result;
use crate::geometry::Area;

/// A soup has up to 2 to this power bits. It is drawn cell by cell, which then takes a minute.
const SOUP_BITS: u32 = 32;

/// Whether the axes are swapped, and then whether x and y are mirrored.
type Isometry = [bool; 3];

const SAME: Isometry = [false; 3];
const MIRRORED: Isometry = [false, true, false];
const UPSIDE_DOWN: Isometry = [false, false, true];
const HALF_TURN: Isometry = [false, true, true];
const TURNS: [Isometry; 2] = [[true, true, false], [true, false, true]];
const DIAGONALS: [Isometry; 2] = [[true, false, false], [true; 3]];

/// In the order of `Symmetry`.
const GROUPS: [(&str, &[Isometry]); 6] = [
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

/// The turns and mirrors that leave a soup as it is. It is parsed from its name.
///
/// ```
/// let mut world = toruslife::World::torus(9, 9)?;
/// world.fill_symmetric_soup(0.5, 1, toruslife::Symmetry::C2)?;
/// let cells: Vec<u8> = world.read(-4, -4, 9, 9)?;
/// assert!(cells.iter().eq(cells.iter().rev()));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Symmetry {
    /// None.
    #[default]
    C1,
    /// A half turn.
    C2,
    /// A quarter turn.
    C4,
    /// Left and right are mirrored.
    D2,
    /// Top and bottom are too.
    D4,
    /// All those of a square.
    D8,
}

impl Symmetry {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        [Self::C1, Self::C2, Self::C4, Self::D2, Self::D4, Self::D8].into_iter()
    }

    /// As in `C2`, which it can be parsed from.
    pub fn name(self) -> &'static str {
        GROUPS[self as usize].0
    }

    pub(crate) fn is_none(self) -> bool {
        self == Self::default()
    }

    pub(crate) fn check(self, [width, height]: [u32; 2], planes: usize) -> Result<()> {
        let (name, isometries) = GROUPS[self as usize];
        let most_cells = (1_u64 << SOUP_BITS) / planes as u64;
        let need = if width != height && isometries.iter().any(|[swaps, ..]| *swaps) {
            "must be square".to_owned()
        } else if !self.is_none() && u64::from(width) * u64::from(height) > most_cells {
            format!("has at most {most_cells} cells under this rule")
        } else {
            return Ok(());
        };
        Err(invalid!("a soup with {name} symmetry {need}, and this one is {width}x{height}"))
    }

    /// An area of a soup that has passed `check`. `plain` gives any area of it without the
    /// symmetry.
    pub(crate) fn apply(
        self,
        [width, height]: [u32; 2],
        area: &Area,
        plain: impl Fn(&Area) -> Bitmap,
    ) -> Bitmap {
        if self.is_none() {
            return plain(area);
        }
        // As row and column, which compare in reading order.
        let image = |[swaps, mirrors_x, mirrors_y]: Isometry, column: u32, row: u32| {
            let (x, y) = if swaps { (row, column) } else { (column, row) };
            (if mirrors_y { height - 1 - y } else { y }, if mirrors_x { width - 1 - x } else { x })
        };
        let Area { columns, rows } = area;
        let source = |&isometry: &Isometry| {
            let (first, last) = (
                image(isometry, columns.start, rows.start),
                image(isometry, columns.end - 1, rows.end - 1),
            );
            let span = |a: u32, b: u32| a.min(b)..a.max(b) + 1;
            let area = Area { columns: span(first.1, last.1), rows: span(first.0, last.0) };
            (isometry, plain(&area), area)
        };
        let sources: Vec<(Isometry, Bitmap, Area)> =
            GROUPS[self as usize].1.iter().map(source).collect();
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
        Self::all().find(|symmetry| symmetry.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
            format!("the symmetries are {}", GROUPS.map(|(name, _)| name).join(", "))
        })
    }
}
