//! Sizes, coordinates and topologies.
//!
//! x grows to the right and y downwards. There are two coordinate systems. A *position* is what
//! users see, and is the same as in Golly: the top-left cell of a W by H grid is at (-(W/2),
//! -(H/2)). Positions are big integers. A *column* and *row* (`u32`) count from that top-left cell,
//! and are what engines use.

mod area;
mod grid;

use std::ops::Range;

use num_bigint::{BigInt, BigUint, Sign};
use num_traits::ToPrimitive;

pub(crate) use area::Area;
pub use grid::Topology;
pub(crate) use grid::{Axis, EdgeJoin, Grid};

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

/// No cell can travel farther from a position that passes than the quadtree's levels allow.
pub(crate) fn check_position(position: &Point) -> crate::Result<()> {
    if position.iter().any(|at| *at.magnitude() > last_generation()) {
        bail!("a coordinate is at most 2^{GENERATION_BITS} either way");
    }
    Ok(())
}

/// Saturates a position to an `i64`. A clamped value is still outside every grid.
pub(crate) fn clamped(number: &BigInt) -> i64 {
    const FAR: i64 = 2 * MAX_COORDINATE;
    number
        .to_i64()
        .unwrap_or(if number.sign() == Sign::Minus { -FAR } else { FAR })
        .clamp(-FAR, FAR)
}

/// The numbers in both ranges, if there are any.
pub(crate) fn overlap<T: Ord + Copy>(a: &Range<T>, b: &Range<T>) -> Option<Range<T>> {
    let shared = a.start.max(b.start)..a.end.min(b.end);
    (!shared.is_empty()).then_some(shared)
}
