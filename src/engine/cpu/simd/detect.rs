//! Run-time detection of the instruction sets that this processor has.

use super::Simd;

impl Simd {
    /// The fastest comes first.
    pub fn available() -> Vec<Self> {
        let mut found = Vec::new();
        #[cfg(target_arch = "x86_64")]
        found.extend(super::x86::available());
        #[cfg(target_arch = "aarch64")]
        found.extend(super::neon::available());
        #[cfg(target_feature = "simd128")]
        found.extend([super::wasm::simd()]);
        found.extend([super::portable::simd()]);
        found
    }

    pub fn fastest() -> Self {
        Self::available()[0]
    }
}
