//! Memory in a page. A browser does not say how much there is, and ends a tab that takes too much,
//! so the limits are fixed.

use std::ops::{Deref, DerefMut};

use crate::error::{Error, Result};

/// For one world, and for all of them together.
const HOST_BYTES: u64 = 1 << 30;
const USABLE_BYTES: u64 = 7 << 29;

const WASM_PAGE_BYTES: u64 = 1 << 16;

/// The most that a world may ask of a graphics card.
pub(crate) const MAX_CARD_BYTES: u64 = 2 << 30;

/// Whether zeroed pages take no memory until they are written.
pub(crate) const HAS_LAZY_PAGES: bool = false;

pub(crate) const PAGE_BYTES: usize = 2 << 20;

/// All main memory, and what is free of it.
pub(crate) fn total_and_free() -> [u64; 2] {
    // The module's memory never shrinks, so this counts what has been freed too.
    let taken = std::arch::wasm32::memory_size(0) as u64 * WASM_PAGE_BYTES;
    [HOST_BYTES, HOST_BYTES.min(USABLE_BYTES.saturating_sub(taken))]
}

/// Zeroed bytes that start at a whole word.
pub(crate) struct Pages {
    words: Vec<u64>,
    bytes: usize,
}

pub(crate) fn zeroed_pages(bytes: usize) -> Result<Pages> {
    let words = bytemuck::allocation::try_zeroed_vec(bytes.div_ceil(size_of::<u64>()));
    Ok(Pages { words: words.map_err(|()| Error::refused(bytes as u64))?, bytes })
}

impl Deref for Pages {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.bytes]
    }
}

impl DerefMut for Pages {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut bytemuck::cast_slice_mut(&mut self.words)[..self.bytes]
    }
}
