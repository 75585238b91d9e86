//! The kernel compiled for each set of vector instructions, and which of them this processor has.

#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::kernel::{Program, Rows};

/// Instructions that this processor has. Only `available` makes one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd {
    name: &'static str,
    vector_words: usize,
    step: unsafe fn(Program, Rows),
}

impl Simd {
    /// The fastest comes first.
    pub fn available() -> Vec<Self> {
        let mut found = Vec::new();
        #[cfg(target_arch = "x86_64")]
        found.extend(x86::available());
        #[cfg(target_arch = "aarch64")]
        found.extend(neon::available());
        found.extend([portable::SIMD]);
        found
    }

    pub fn fastest() -> Self {
        Self::available()[0]
    }

    pub fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn vector_words(self) -> usize {
        self.vector_words
    }

    pub(super) fn step(self, program: Program, rows: Rows) {
        // SAFETY: the function needs nothing but its instructions, which `available` found.
        unsafe { (self.step)(program, rows) }
    }
}

/// Gives a wrapper its bitwise operators. The wrapper must be private to a module that uses it only
/// where the processor has these instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! operators {
    ($vector:ident: $and:ident, $or:ident, $xor:ident, $splat:ident) => {
        super::operators!($vector, BitAnd, bitand, $and);
        super::operators!($vector, BitOr, bitor, $or);
        super::operators!($vector, BitXor, bitxor, $xor);

        impl std::ops::Not for $vector {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                // SAFETY: the processor has the wrapper's instructions.
                self ^ Self(unsafe { $splat(!0) })
            }
        }
    };
    ($vector:ident, $operator:ident, $method:ident, $instruction:ident) => {
        impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the processor has the wrapper's instructions.
                Self(unsafe { $instruction(self.0, other.0) })
            }
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use operators;
