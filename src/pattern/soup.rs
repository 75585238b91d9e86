//! Seeded random cells.
//!
//! A cell is a pure function of seed, density and position, so every engine can fill any part of
//! a world by itself. Each cell has a 32-bit number, and is alive if that is below
//! `round(density * 2^32)`. Bit `31 - p` of the number at (x, y) is bit `x mod 64` of
//! Threefry-2x32-20 with the seed as key and `(floor(x / 64) mod 2^26 + p * 2^26, y mod 2^32)` as
//! counter. The comparison runs from the top bit down on 64 cells at once, and stops when all are
//! decided. `shaders/soup.wgsl` does the same on the GPU. None of this may change, or old seeds
//! would give other soups.

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Soup {
    pub seed: u64,
    /// From 0 (all dead) to 2^32 (all alive).
    pub threshold: u64,
}

impl Soup {
    pub const DEFAULT_DENSITY: f64 = 0.5;
    pub const EMPTY: Self = Self { seed: 0, threshold: 0 };
    const FULL_THRESHOLD: u64 = 1 << 32;

    pub fn new(density: f64, seed: u64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            bail!("a density of {density} is not a share of the cells; give 0 to 1, such as 0.35");
        }
        Ok(Self { seed, threshold: (density * Self::FULL_THRESHOLD as f64).round() as u64 })
    }

    /// A seed nobody chose. It is short, so that it is easy to type and exact in any JSON reader.
    pub fn fresh_seed() -> u64 {
        use std::hash::{BuildHasher, RandomState};
        RandomState::new().hash_one(crate::platform::SystemTime::now()) % 1_000_000_000
    }

    pub fn density(self) -> f64 {
        self.threshold as f64 / Self::FULL_THRESHOLD as f64
    }

    pub fn is_empty(self) -> bool {
        self.threshold == 0
    }

    pub fn is_full(self) -> bool {
        self.threshold == Self::FULL_THRESHOLD
    }

    /// Bit `31 - plane` of the numbers of the 64 cells from (64 * `block`, `y`).
    pub fn random_bits(self, block: i64, y: i64, plane: u32) -> u64 {
        let counter = [block as u32 & ((1 << 26) - 1) | plane << 26, y as u32];
        let [low, high] = threefry([self.seed as u32, (self.seed >> 32) as u32], counter);
        u64::from(high) << 32 | u64::from(low)
    }

    /// The 64 cells from (64 * `block`, `y`), leftmost in the lowest bit.
    fn block(self, block: i64, y: i64) -> u64 {
        let (mut alive, mut undecided) = (if self.is_full() { u64::MAX } else { 0 }, u64::MAX);
        let (mut threshold, mut plane) = (self.threshold as u32, 0);
        while threshold != 0 && undecided != 0 {
            let random = self.random_bits(block, y, plane);
            if threshold >> 31 == 1 {
                alive |= undecided & !random;
                undecided &= random;
            } else {
                undecided &= !random;
            }
            threshold <<= 1;
            plane += 1;
        }
        alive
    }

    /// Fills `words` with the cells from position (`x`, `y`) rightwards.
    pub fn fill_row(self, x: i64, y: i64, words: &mut [u64]) {
        let mut left = self.block(x >> 6, y);
        for (word, block) in words.iter_mut().zip((x >> 6) + 1..) {
            let right = self.block(block, y);
            *word = ((u128::from(right) << 64 | u128::from(left)) >> (x & 63)) as u64;
            left = right;
        }
    }
}

/// The counter-based generator of Salmon, Moraes, Dror and Shaw (2011). It needs no multiplication.
pub(super) fn threefry(key: [u32; 2], counter: [u32; 2]) -> [u32; 2] {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let keys = [key[0], key[1], key[0] ^ key[1] ^ 0x1BD1_1BDA];
    let [mut a, mut b] = [counter[0].wrapping_add(keys[0]), counter[1].wrapping_add(keys[1])];
    for group in 0..5 {
        for rotation in ROTATIONS[group % 2] {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
        a = a.wrapping_add(keys[(group + 1) % 3]);
        b = b.wrapping_add(keys[(group + 2) % 3]).wrapping_add(group as u32 + 1);
    }
    [a, b]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threefry_gives_the_known_answers_of_random123() {
        assert_eq!(threefry([0, 0], [0, 0]), [0x6b20_0159, 0x99ba_4efe]);
        assert_eq!(threefry([!0, !0], [!0, !0]), [0x1cb9_96fc, 0xbb00_2be7]);
        assert_eq!(
            threefry([0x1319_8a2e, 0x0370_7344], [0x243f_6a88, 0x85a3_08d3]),
            [0xc492_3a9c, 0x483d_f7a0]
        );
    }
}
