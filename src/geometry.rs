//! Sizes, coordinates and topologies.
//!
//! x grows to the right and y downwards. There are two coordinate systems. A *position* is what
//! users see and is Golly's: the top-left cell of a W by H grid is at (-(W/2), -(H/2)). It has any
//! size. A *column* and *row* (`u32`) count from that top-left cell, and are what engines use.

use std::fmt;
use std::ops::Range;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::error::{Error, Result};

/// The longest side of a grid or a pattern, in cells. It is Golly's limit too.
pub(crate) const MAX_SIDE: u32 = 2_000_000_000;

/// The largest coordinate that is typed or listed, either way. Adding a side to it cannot overflow.
pub(crate) const MAX_COORDINATE: i64 = 1_000_000_000_000_000_000;

/// The generation count goes up to 2 to this power, and the positions of a file to 2 to the next.
/// The window can then still measure any pattern in an `f64`.
pub(crate) const GENERATION_BITS: u32 = 1000;
pub(crate) const POSITION_BITS: u32 = 1008;

pub(crate) fn last_generation() -> BigUint {
    BigUint::from(1_u8) << GENERATION_BITS
}

pub(crate) type Point = [BigInt; 2];

/// The x and y positions of some cells.
pub(crate) type Rectangle = [Range<BigInt>; 2];

pub(crate) fn point(x: i64, y: i64) -> Point {
    [x.into(), y.into()]
}

pub(crate) fn corner_of(rectangle: &Rectangle) -> Point {
    rectangle.each_ref().map(|range| range.start.clone())
}

pub(crate) fn size_of_rectangle(rectangle: &Rectangle) -> Point {
    rectangle.each_ref().map(|range| &range.end - &range.start)
}

pub(crate) fn rectangle_at(corner: &Point, size: [u32; 2]) -> Rectangle {
    [0, 1].map(|axis| corner[axis].clone()..&corner[axis] + size[axis])
}

/// The smallest rectangle that holds both.
pub(crate) fn span_of(a: Rectangle, b: Rectangle) -> Rectangle {
    let along = |a: Range<BigInt>, b: Range<BigInt>| a.start.min(b.start)..a.end.max(b.end);
    let ([a_across, a_down], [b_across, b_down]) = (a, b);
    [along(a_across, b_across), along(a_down, b_down)]
}

/// The number itself, or one that is as far outside every grid.
pub(crate) fn clamped(number: &BigInt) -> i64 {
    const FAR: i64 = 2 * MAX_COORDINATE;
    number
        .to_i64()
        .unwrap_or(if number.sign() == Sign::Minus { -FAR } else { FAR })
        .clamp(-FAR, FAR)
}

/// What lies beyond the edges of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topology {
    /// Opposite edges are joined, perhaps with a shift.
    Torus,
    /// Everything outside the grid is dead.
    Bounded,
    /// A Klein bottle: opposite edges are joined, one pair with a twist. That is the left and right
    /// pair, unless a grid suffix says otherwise.
    Klein,
    /// A cross-surface: both pairs of opposite edges are joined with a twist.
    Cross,
    /// A square whose top edge is joined to its left, and its bottom edge to its right.
    Sphere,
    /// The infinite plane, which has no edges.
    Infinite,
}

impl Topology {
    pub(crate) const ALL: [Self; 6] =
        [Self::Torus, Self::Bounded, Self::Infinite, Self::Klein, Self::Cross, Self::Sphere];
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Torus => "torus",
            Self::Bounded => "bounded",
            Self::Klein => "klein",
            Self::Cross => "cross",
            Self::Sphere => "sphere",
            Self::Infinite => "infinite",
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Axis {
    X,
    #[default]
    Y,
}

/// The pair of edges that a torus shifts, or that a Klein bottle twists and shifts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Joint {
    /// The axis that these edges run along.
    pub along: Axis,
    pub shift: i64,
}

/// As in Golly, a side of 0 is infinite. The plane has two such sides, and a *tube* has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Grid {
    pub width: u32,
    pub height: u32,
    pub topology: Topology,
    pub joint: Joint,
}

impl Grid {
    pub const PLANE: Self = Self {
        width: 0,
        height: 0,
        topology: Topology::Infinite,
        joint: Joint { along: Axis::Y, shift: 0 },
    };

    /// A finite grid.
    pub fn new(width: u64, height: u64, topology: Topology) -> Result<Self> {
        let side = |cells: u64| u32::try_from(cells).ok().filter(|n| (1..=MAX_SIDE).contains(n));
        match (side(width), side(height)) {
            (Some(_), Some(_)) if topology == Topology::Sphere && width != height => Err(
                Error::Invalid(format!("a sphere cannot be {width}x{height}: it must be square")),
            ),
            (Some(width), Some(height)) => {
                Ok(Self { width, height, topology, joint: Joint::default() })
            }
            _ => Err(Error::Invalid(format!(
                "a grid cannot be {width}x{height}: each side is 1 to {MAX_SIDE} cells"
            ))),
        }
    }

    pub fn sides(self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub fn is_finite(self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// As in Golly, a Klein bottle shifts by 1 at most, and only along an even side.
    pub fn joined(self, Joint { along, shift }: Joint) -> Self {
        let side = i64::from(if along == Axis::X { self.width } else { self.height });
        let joint = match (self.topology, shift % side) {
            (Topology::Klein, shift) => {
                Joint { along, shift: (shift != 0 && side % 2 == 0).into() }
            }
            (Topology::Torus, shift) if shift != 0 => Joint { along, shift },
            _ => Joint::default(),
        };
        Self { joint, ..self }
    }

    /// Whether it is a torus without a shift, on which positions simply repeat.
    pub fn wraps(self) -> bool {
        self.topology == Topology::Torus && self.joint.shift == 0
    }

    /// Whether its edges are joined in any other way.
    pub fn is_twisted(self) -> bool {
        !self.wraps() && self.topology != Topology::Bounded
    }

    /// Whether a pattern that crosses an edge may come back mirrored or turned.
    pub fn turns_patterns(self) -> bool {
        !matches!(self.topology, Topology::Torus | Topology::Bounded)
    }

    /// The cell that is seen at any column and row, however far outside. Copies of the grid,
    /// shifted, mirrored or turned, cover the plane. `shaders/twist.wgsl` does the same.
    pub fn seen_at(self, x: i64, y: i64) -> Option<(u32, u32)> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let (across, down, shift) = (x.div_euclid(width), y.div_euclid(height), self.joint.shift);
        let mirrored = |at: i64, times: i64| if times % 2 == 0 { at } else { -1 - at - shift };
        let (x, y) = match (self.topology, self.joint.along) {
            (Topology::Infinite, _) => return None,
            (Topology::Bounded, _) if (across, down) != (0, 0) => return None,
            (Topology::Torus | Topology::Bounded, Axis::X) => (x + down * shift, y),
            (Topology::Torus | Topology::Bounded, Axis::Y) => (x, y + across * shift),
            (Topology::Klein, Axis::X) => (mirrored(x, down), y),
            (Topology::Klein, Axis::Y) => (x, mirrored(y, across)),
            (Topology::Cross, _) => (mirrored(x, down), mirrored(y, across)),
            (Topology::Sphere, _) if (across + down) % 2 == 0 => {
                (mirrored(x, across), mirrored(y, down))
            }
            (Topology::Sphere, _) => (mirrored(y, down), mirrored(x, across)),
        };
        Some((x.rem_euclid(width) as u32, y.rem_euclid(height) as u32))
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
        Area::of_size(self.sides())
    }

    /// The position of column 0 and row 0. Along an infinite side it is 0.
    pub fn corner(self) -> [i64; 2] {
        [self.left(), self.top()]
    }

    pub fn corner_point(self) -> Point {
        self.corner().map(BigInt::from)
    }

    /// The same grid, with these lengths for its infinite sides.
    pub fn cut_to(self, size: [u32; 2]) -> Self {
        let [width, height] = [0, 1].map(|axis| match self.sides()[axis] {
            0 => size[axis],
            side => side,
        });
        Self { width, height, ..self }
    }

    /// Where a position lies in the grid. A plain torus wraps it; outside any other there is none.
    pub fn locate(self, position: &Point) -> Option<Point> {
        let along = |axis: usize| {
            let (side, first) = (self.sides()[axis], self.corner()[axis]);
            if side == 0 {
                return Some(position[axis].clone());
            }
            let wrapped = (&position[axis] - first).mod_floor(&side.into()) + first;
            (self.wraps() || wrapped == position[axis]).then_some(wrapped)
        };
        Some([along(0)?, along(1)?])
    }

    /// The parts of a rectangle that `locate` finds in one piece, each with its position.
    pub fn parts(
        self,
        corner: &Point,
        size: [u32; 2],
    ) -> impl Iterator<Item = (Area, Point)> + use<> {
        let [across, down] = [0, 1].map(|axis| self.stretches(axis, &corner[axis], size[axis]));
        down.into_iter().flat_map(move |(rows, y)| {
            let part = move |(columns, x): (Range<u32>, BigInt)| {
                (Area { columns, rows: rows.clone() }, [x, y.clone()])
            };
            across.clone().into_iter().map(part)
        })
    }

    fn stretches(self, axis: usize, first: &BigInt, length: u32) -> Vec<(Range<u32>, BigInt)> {
        let (side, edge) = (i64::from(self.sides()[axis]), self.corner()[axis]);
        if side == 0 {
            return vec![(0..length, first.clone())];
        }
        let past_edge: BigInt = first - edge;
        let past_edge = if self.wraps() { past_edge.mod_floor(&side.into()) } else { past_edge };
        let copies = (-clamped(&past_edge)..length.into()).step_by(side as usize);
        let stretch = |start: i64| {
            let cells = overlap(&(start..start + side), &(0..length.into()))?;
            Some((cells.start as u32..cells.end as u32, (edge + cells.start - start).into()))
        };
        copies.take(if self.wraps() { usize::MAX } else { 1 }).filter_map(stretch).collect()
    }
}

/// It reads well after "a".
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.topology {
            Topology::Infinite => return f.write_str("plane without edges"),
            Topology::Torus if !self.is_finite() => "tube",
            Topology::Torus => "torus",
            Topology::Bounded if !self.is_finite() => "strip with dead edges",
            Topology::Bounded => "bounded grid",
            Topology::Klein if self.joint.along == Axis::X => "Klein bottle twisted at the top",
            Topology::Klein => "Klein bottle",
            Topology::Cross => "cross-surface",
            Topology::Sphere => "sphere",
        };
        match self.sides() {
            [0, height] => write!(f, "{height}-row {noun}"),
            [width, 0] => write!(f, "{width}-column {noun}"),
            [width, height] => write!(f, "{width}x{height} {noun}"),
        }?;
        match self.joint {
            Joint { shift: 0, .. } => Ok(()),
            Joint { along: Axis::X, shift } => write!(f, " shifted {shift} across"),
            Joint { along: Axis::Y, shift } => write!(f, " shifted {shift} down"),
        }
    }
}

/// A rectangle of columns and rows.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Area {
    pub columns: Range<u32>,
    pub rows: Range<u32>,
}

impl Area {
    pub fn of_size([width, height]: [u32; 2]) -> Self {
        Self { columns: 0..width, rows: 0..height }
    }

    pub fn width(&self) -> u32 {
        self.columns.end - self.columns.start
    }

    pub fn height(&self) -> u32 {
        self.rows.end - self.rows.start
    }

    pub fn size(&self) -> [u32; 2] {
        [self.width(), self.height()]
    }

    /// The position of its first cell, if column 0 and row 0 are at `origin`.
    pub fn corner_from(&self, origin: &Point) -> Point {
        [&origin[0] + self.columns.start, &origin[1] + self.rows.start]
    }

    /// Where it lies if its columns and rows count from the corner of another.
    pub fn inside(&self, outer: &Self) -> Self {
        let moved =
            |cells: &Range<u32>, by: &Range<u32>| by.start + cells.start..by.start + cells.end;
        Self { columns: moved(&self.columns, &outer.columns), rows: moved(&self.rows, &outer.rows) }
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

    /// Cuts the area into bands of whole rows, each small enough to hold in memory with this many
    /// bits a cell.
    pub fn bands(&self, planes: usize) -> impl Iterator<Item = Self> + use<> {
        const BAND_BITS: u32 = 1 << 26;
        const MAX_BAND_ROWS: u32 = 1 << 14;
        let band_rows = (BAND_BITS / planes as u32 / self.width().max(1)).clamp(1, MAX_BAND_ROWS);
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
