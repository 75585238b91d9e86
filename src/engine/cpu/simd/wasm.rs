//! WebAssembly's 128-bit vectors. A module is either compiled with them, or refused by the browser.

use std::arch::wasm32::*;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::Simd;
use crate::engine::cpu::kernel::Vector;

pub(super) fn simd() -> Simd {
    super::simd!("simd128", Simd128, Simd128)
}

#[derive(Clone, Copy)]
struct Simd128(v128);

macro_rules! operator {
    ($operator:ident, $method:ident, $instruction:ident) => {
        impl $operator for Simd128 {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self($instruction(self.0, other.0))
            }
        }
    };
}

operator!(BitAnd, bitand, v128_and);
operator!(BitOr, bitor, v128_or);
operator!(BitXor, bitxor, v128_xor);

impl Not for Simd128 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(v128_not(self.0))
    }
}

impl Vector for Simd128 {
    const WORDS: usize = 2;

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the slice is as long as the vector, and the instruction needs no alignment.
        Self(unsafe { v128_load(words[..Self::WORDS].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: as in `load`.
        unsafe { v128_store(words[..Self::WORDS].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn west(self, left: Self) -> Self {
        Self(u64x2_shl(self.0, 1)) | Self(u64x2_shr(left.0, 63))
    }

    #[inline(always)]
    fn east(self, right: Self) -> Self {
        Self(u64x2_shr(self.0, 1)) | Self(u64x2_shl(right.0, 63))
    }

    #[inline(always)]
    fn funnel(self, right: Self, cells: u32) -> Self {
        Self(u64x2_shr(self.0, cells)) | Self(u64x2_shl(u64x2_shl(right.0, 1), 63 - cells))
    }
}
