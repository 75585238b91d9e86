//! Grids, and how their edges are joined.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Area, MAX_SIDE, Point, clamped, overlap};
use crate::error::Result;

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

impl FromStr for Topology {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::text::choice(text, &Self::ALL, |topology| topology.to_string())
            .map_err(|choices| invalid!("`{text}` is no topology; {choices}"))
    }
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
pub(crate) struct EdgeJoin {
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
    pub edge_join: EdgeJoin,
}

impl Grid {
    pub const PLANE: Self = Self {
        width: 0,
        height: 0,
        topology: Topology::Infinite,
        edge_join: EdgeJoin { along: Axis::Y, shift: 0 },
    };

    pub fn bounded([width, height]: [u32; 2]) -> Self {
        Self { width, height, topology: Topology::Bounded, ..Self::PLANE }
    }

    /// A finite grid.
    pub fn new(width: u64, height: u64, topology: Topology) -> Result<Self> {
        let side = |cells: u64| u32::try_from(cells).ok().filter(|n| (1..=MAX_SIDE).contains(n));
        match (side(width), side(height)) {
            (Some(_), Some(_)) if topology == Topology::Sphere && width != height => {
                Err(invalid!("a sphere cannot be {width}x{height}: it must be square"))
            }
            (Some(width), Some(height)) => {
                Ok(Self { width, height, topology, edge_join: EdgeJoin::default() })
            }
            _ => Err(invalid!(
                "a grid cannot be {width}x{height}: each side is 1 to {MAX_SIDE} cells"
            )),
        }
    }

    pub fn sides(self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub fn is_finite(self) -> bool {
        self.width != 0 && self.height != 0
    }

    /// As in Golly, a Klein bottle shifts by 1 at most, and only along an even side.
    pub fn joined(self, EdgeJoin { along, shift }: EdgeJoin) -> Self {
        let side = i64::from(if along == Axis::X { self.width } else { self.height });
        let edge_join = match (self.topology, shift % side) {
            (Topology::Klein, shift) => {
                EdgeJoin { along, shift: (shift != 0 && side % 2 == 0).into() }
            }
            (Topology::Torus, shift) if shift != 0 => EdgeJoin { along, shift },
            _ => EdgeJoin::default(),
        };
        Self { edge_join, ..self }
    }

    /// Whether it is a torus without a shift, on which positions simply repeat.
    pub fn wraps(self) -> bool {
        self.topology == Topology::Torus && self.edge_join.shift == 0
    }

    /// Whether its edges are joined with a shift, a mirror or a turn.
    pub fn is_twisted(self) -> bool {
        !self.wraps() && self.topology != Topology::Bounded
    }

    /// Whether a pattern that crosses an edge may come back mirrored or turned.
    pub fn turns_patterns(self) -> bool {
        !matches!(self.topology, Topology::Torus | Topology::Bounded)
    }

    /// The cell that is seen at any column and row, however far outside. Copies of the grid,
    /// shifted, mirrored or turned, cover the plane. `shaders/twist.wgsl` does the same.
    pub fn wrap_cell(self, x: i64, y: i64) -> Option<(u32, u32)> {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let (across, down, shift) =
            (x.div_euclid(width), y.div_euclid(height), self.edge_join.shift);
        let mirrored = |at: i64, times: i64| if times % 2 == 0 { at } else { -1 - at - shift };
        let (x, y) = match (self.topology, self.edge_join.along) {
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

    /// Whether the triangle at a position points up. See [`crate::rule::Rule::is_triangular`].
    pub(crate) fn points_up(self, [x, y]: &Point) -> bool {
        (x + y - self.left() - self.top()).bit(0)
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

    /// Splits a rectangle into the parts that are contiguous in the grid, each with its position.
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

impl Default for Grid {
    fn default() -> Self {
        Self::PLANE
    }
}

/// A noun phrase that can follow "a".
impl fmt::Display for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let noun = match self.topology {
            Topology::Infinite => return f.write_str("plane without edges"),
            Topology::Torus if !self.is_finite() => "tube",
            Topology::Torus => "torus",
            Topology::Bounded if !self.is_finite() => "strip with dead edges",
            Topology::Bounded => "bounded grid",
            Topology::Klein if self.edge_join.along == Axis::X => "Klein bottle twisted at the top",
            Topology::Klein => "Klein bottle",
            Topology::Cross => "cross-surface",
            Topology::Sphere => "sphere",
        };
        match self.sides() {
            [0, height] => write!(f, "{height}-row {noun}"),
            [width, 0] => write!(f, "{width}-column {noun}"),
            [width, height] => write!(f, "{width}x{height} {noun}"),
        }?;
        match self.edge_join {
            EdgeJoin { shift: 0, .. } => Ok(()),
            EdgeJoin { along: Axis::X, shift } => write!(f, " shifted {shift} across"),
            EdgeJoin { along: Axis::Y, shift } => write!(f, " shifted {shift} down"),
        }
    }
}
