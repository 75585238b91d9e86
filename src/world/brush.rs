//! The cells under a round brush that is drawn along a line.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;

use crate::geometry::{Point, clamped};
use crate::pattern::clip::Clip;

pub(crate) const MAX_BRUSH: u32 = 64;

/// Zoomed far out, one jerk of the mouse would cover billions of cells.
pub(crate) const MAX_LENGTH: i64 = 1 << 18;

/// For each row of the brush, its first column and its length.
pub(crate) fn brush_rows(width: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..width).map(move |row| {
        let twice_off = |at: u32| (2 * at + 1).abs_diff(width).pow(2);
        let first = (0..width).take_while(|&x| twice_off(x) + twice_off(row) > width * width);
        let first = first.count() as u32;
        (first, width - 2 * first)
    })
}

/// The cells in state 1, and the position of the clip's corner.
pub(crate) fn trace(from: &Point, to: &Point, width: u32) -> (Clip, Point) {
    let cells = line(from, to);
    let last = cells[cells.len() - 1];
    let mut clip = Clip::new(last.map(|at| at.unsigned_abs() as u32 + width), 1);
    let rows: Vec<(u32, u32)> = brush_rows(width).collect();
    for cell in cells {
        let [left, top] = [0, 1].map(|axis| (cell[axis] - last[axis].min(0)) as u32);
        for (&(first, length), row) in rows.iter().zip(top..) {
            clip.add_run(left + first, row, length);
        }
    }
    (clip, [0, 1].map(|axis| &from[axis] + last[axis].min(0) - width / 2))
}

/// The cells on the way, counted from `from`, each touching the one before.
fn line(from: &Point, to: &Point) -> Vec<[i64; 2]> {
    let way: Point = [0, 1].map(|axis| &to[axis] - &from[axis]);
    let steps: BigInt = way[0].abs().max(way[1].abs());
    let after = |step: i64| {
        way.each_ref().map(|all| clamped(&(all * (2 * step) + &steps).div_floor(&(&steps << 1))))
    };
    [[0; 2]].into_iter().chain((1..=clamped(&steps).min(MAX_LENGTH)).map(after)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::point;

    #[test]
    fn a_line_has_no_gaps_in_any_direction() {
        for to in (-9..=9).flat_map(|x| (-9..=9).map(move |y| [x * 3, y])) {
            let cells = line(&point(0, 0), &point(to[0], to[1]));
            assert_eq!(cells.last(), Some(&to));
            let distance = |a: [i64; 2], b: [i64; 2]| (a[0] - b[0]).abs().max((a[1] - b[1]).abs());
            assert!(cells.windows(2).all(|pair| distance(pair[0], pair[1]) == 1));
        }
    }
}
