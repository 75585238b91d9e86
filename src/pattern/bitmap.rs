//! A dense block of cells, a bit each.
//!
//! Each row starts a new 64-bit word. The lowest bit of a word is its leftmost cell, and the bits
//! past the end of a row are zero.

use std::ops::Range;

use super::shape::Run;
use crate::geometry::Area;

pub(crate) const WORD_CELLS: u32 = u64::BITS;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bitmap {
    width: u32,
    height: u32,
    words: Vec<u64>,
}

impl Bitmap {
    /// All cells start dead. Both sides are at least 1.
    pub fn new(width: u32, height: u32) -> Self {
        let words = vec![0; width.div_ceil(WORD_CELLS) as usize * height as usize];
        Self { width, height, words }
    }

    pub fn from_fn(width: u32, height: u32, mut alive: impl FnMut(u32, u32) -> bool) -> Self {
        let mut bitmap = Self::new(width, height);
        for row in 0..height {
            for column in 0..width {
                bitmap.set(column, row, alive(column, row));
            }
        }
        bitmap
    }

    pub fn width(&self) -> u32 {
        self.width
    }

    pub fn height(&self) -> u32 {
        self.height
    }

    fn row_range(&self, row: u32) -> Range<usize> {
        let row_words = self.width.div_ceil(WORD_CELLS) as usize;
        row as usize * row_words..(row as usize + 1) * row_words
    }

    pub fn row(&self, row: u32) -> &[u64] {
        &self.words[self.row_range(row)]
    }

    fn row_mut(&mut self, row: u32) -> &mut [u64] {
        let range = self.row_range(row);
        &mut self.words[range]
    }

    /// Copies `words` into a row from word `first_word` on. What lies past the row is dropped.
    pub fn copy_in(&mut self, row: u32, first_word: usize, words: &[u64]) {
        let last_word_mask = last_word_mask(self.width);
        let row = self.row_mut(row);
        let count = words.len().min(row.len() - first_word);
        row[first_word..][..count].copy_from_slice(&words[..count]);
        row[row.len() - 1] &= last_word_mask;
    }

    pub fn get(&self, column: u32, row: u32) -> bool {
        self.row(row)[(column / WORD_CELLS) as usize] >> (column % WORD_CELLS) & 1 == 1
    }

    pub fn set(&mut self, column: u32, row: u32, alive: bool) {
        let word = &mut self.row_mut(row)[(column / WORD_CELLS) as usize];
        let bit = column % WORD_CELLS;
        *word = *word & !(1 << bit) | u64::from(alive) << bit;
    }

    pub fn set_alive(&mut self, columns: Range<u32>, row: u32) {
        let words = self.row_mut(row);
        for (index, bits) in word_masks(columns) {
            words[index as usize] |= bits;
        }
    }

    /// The smallest area that holds every live cell.
    pub fn live_bounds(&self) -> Option<Area> {
        let row_bounds = |row: u32| {
            let words = self.row(row);
            let first = words.iter().position(|&word| word != 0)?;
            let last = words.iter().rposition(|&word| word != 0)?;
            let start = first as u32 * WORD_CELLS + words[first].trailing_zeros();
            let end = (last as u32 + 1) * WORD_CELLS - words[last].leading_zeros();
            Some(Area { columns: start..end, rows: row..row + 1 })
        };
        (0..self.height).filter_map(row_bounds).reduce(|a, b| a.union(&b))
    }

    /// The live cells in reading order. A run ends at the end of its word.
    pub fn runs(&self) -> impl Iterator<Item = Run> + '_ {
        (0..self.height).flat_map(|row| runs_in_words(self.row(row), 0, row))
    }
}

/// The bits of a row's last word that hold cells.
pub(crate) fn last_word_mask(width: u32) -> u64 {
    u64::MAX >> (width.wrapping_neg() % WORD_CELLS)
}

/// For each word that the columns touch, its index and their bits in it.
pub(crate) fn word_masks(columns: Range<u32>) -> impl Iterator<Item = (u32, u64)> {
    let words = columns.start / WORD_CELLS..columns.end.div_ceil(WORD_CELLS);
    let empty = columns.is_empty();
    words.filter(move |_| !empty).map(move |index| {
        let below = columns.start.saturating_sub(index * WORD_CELLS);
        let above = ((index + 1) * WORD_CELLS).saturating_sub(columns.end);
        (index, u64::MAX << below & u64::MAX >> above)
    })
}

pub(crate) fn runs_in_words(
    words: &[u64],
    first_word: u32,
    row: u32,
) -> impl Iterator<Item = Run> + '_ {
    words.iter().zip(first_word..).flat_map(move |(&word, index)| {
        let mut rest = word;
        std::iter::from_fn(move || {
            (rest != 0).then(|| {
                let start = rest.trailing_zeros();
                let length = (rest >> start).trailing_ones();
                // The carry of this addition clears the lowest run of ones.
                rest &= rest.wrapping_add(1 << start);
                Run { column: index * WORD_CELLS + start, row, length }
            })
        })
    })
}
