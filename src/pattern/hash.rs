//! The hash of a set of cells: the sum of `2^x * ROW_BASE^y` over its positions, modulo a prime.
//!
//! A sum can be taken in any order and by parts, and moving a part multiplies its hash by a
//! constant. So tiles and threads hash their own cells, and the result depends on no layout.
//! With more than two states, each binary digit p that is set in a cell adds that times
//! `PLANE_BASE^p`. Hashes are a promise: the constants may not change.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, Mul};

use num_integer::Integer;

use super::bitmap::Bitmap;
use crate::geometry::Point;

/// `MULTIPLIER * 2^32` is 1 modulo the prime, so dividing by 2^32 takes one multiplication.
pub(crate) const MULTIPLIER: u32 = 0x6A09_EAA1;

/// A safe prime, which makes the orders of 2 and of `ROW_BASE` about 2^62.
pub(crate) const PRIME: u64 = ((MULTIPLIER as u64) << 32) - 1;

pub(crate) const ROW_BASE: u64 = 0x243F_6A88_85A3_08D3;
pub(crate) const PLANE_BASE: u64 = 0x1319_8A2E_0370_7344;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, std::hash::Hash)]
pub(crate) struct Hash(pub u64);

impl Hash {
    pub fn reduce(value: u128) -> Self {
        Self((value % u128::from(PRIME)) as u64)
    }

    /// With the first cell at (0, 0).
    pub fn of(cells: &Bitmap) -> Self {
        (0..cells.planes()).rev().fold(Self(0), |higher, plane| {
            let rows = (0..cells.height()).map(|row| cells.row(plane, row));
            Self(multiply(higher.0, PLANE_BASE)) + Self::of_rows(rows)
        })
    }

    /// Of 16 rows of up to 16 cells, given by plane and row.
    pub fn of_narrow(planes: usize, cells: impl Fn(usize, u32) -> u64) -> Self {
        const ROW_FACTORS: [u64; 16] = {
            let (mut factors, mut row) = ([1; 16], 1);
            while row < 16 {
                factors[row] = (factors[row - 1] as u128 * ROW_BASE as u128 % PRIME as u128) as u64;
                row += 1;
            }
            factors
        };
        (0..planes).rev().fold(Self(0), |higher, plane| {
            let term =
                |(factor, row): (u64, u32)| u128::from(factor) * u128::from(cells(plane, row));
            let rows: u128 = ROW_FACTORS.into_iter().zip(0..).map(term).sum();
            Self::reduce(rows + u128::from(higher.0) * u128::from(PLANE_BASE))
        })
    }

    fn of_rows<'a>(rows: impl DoubleEndedIterator<Item = &'a [u64]>) -> Self {
        let (mut total, mut row_cells) = (Self(0), 0);
        for row in rows.rev() {
            let divided = row.iter().fold(0, |sum, &word| {
                divide_by_word(divide_by_word(sum + (word & 0xFFFF_FFFF)) + (word >> 32))
            });
            total = Self::reduce(u128::from(total.0) * u128::from(ROW_BASE) + u128::from(divided));
            row_cells = 64 * row.len() as i64;
        }
        total.moved(row_cells, 0)
    }

    /// The hash of the same cells, `x` further right and `y` further down.
    pub fn moved(self, x: i64, y: i64) -> Self {
        Self(multiply(self.0, multiply(power(2, x), power(ROW_BASE, y))))
    }

    /// The same, by any distance.
    pub fn moved_far(self, by: &Point) -> Self {
        let reduced = |at| i64::try_from(Integer::mod_floor(at, &(PRIME - 1).into()));
        let [x, y] = by.each_ref().map(|at| reduced(at).expect("the prime has 63 bits"));
        self.moved(x, y)
    }
}

impl Mul for Hash {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(multiply(self.0, other.0))
    }
}

impl fmt::Display for Hash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

impl Add for Hash {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % PRIME)
    }
}

impl Sum for Hash {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self(0), Add::add)
    }
}

/// Congruent to `value / 2^32`, and small enough to take 32 more bits.
fn divide_by_word(value: u64) -> u64 {
    (value >> 32) + (value & 0xFFFF_FFFF) * u64::from(MULTIPLIER)
}

fn multiply(a: u64, b: u64) -> u64 {
    Hash::reduce(u128::from(a) * u128::from(b)).0
}

fn power(mut base: u64, exponent: i64) -> u64 {
    // By Fermat's little theorem, exponents count modulo PRIME - 1.
    let mut exponent = exponent.rem_euclid(PRIME as i64 - 1);
    let mut result = 1;
    while exponent != 0 {
        if exponent & 1 == 1 {
            result = multiply(result, base);
        }
        base = multiply(base, base);
        exponent >>= 1;
    }
    result
}
