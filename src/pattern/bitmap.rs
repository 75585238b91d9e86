//! A dense block of cells, with a plane of bits for each binary digit of their states.
//!
//! Each row of a plane starts a new 64-bit word, and the planes of a row lie side by side. The
//! lowest bit of a word is its leftmost cell, and the bits past the end of a row are zero.

use std::ops::Range;

use rayon::prelude::*;

use crate::geometry::Area;

pub(crate) const WORD_CELLS: u32 = u64::BITS;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bitmap {
    width: u32,
    height: u32,
    planes: usize,
    words: Vec<u64>,
}

impl Bitmap {
    /// All cells start dead. All three numbers are at least 1.
    pub fn new(width: u32, height: u32, planes: usize) -> Self {
        Self { width, height, planes, words: vec![0; Self::word_count(width, height, planes)] }
    }

    /// All cells in state 1.
    pub fn full([width, height]: [u32; 2]) -> Self {
        let mut cells = Self::new(width, height, 1);
        let ones = vec![u64::MAX; cells.row_words()];
        (0..height).for_each(|row| cells.copy_in(0, row, 0, &ones));
        cells
    }

    /// Like `new`, but returns nothing if the system refuses the memory.
    pub fn try_new(width: u32, height: u32, planes: usize) -> Option<Self> {
        let words = bytemuck::allocation::try_zeroed_vec(Self::word_count(width, height, planes));
        Some(Self { width, height, planes, words: words.ok()? })
    }

    /// `None` unless the words are those of such a bitmap.
    pub fn of_words([width, height]: [u32; 2], planes: usize, words: Vec<u64>) -> Option<Self> {
        let cells = Self { width, height, planes, words };
        let ends_cleanly = |row: &[u64]| row[row.len() - 1] & !last_word_mask(width) == 0;
        let is_whole = cells.words.len() == Self::word_count(width, height, planes);
        (is_whole && cells.words.chunks(cells.row_words()).all(ends_cleanly)).then_some(cells)
    }

    #[cfg(feature = "mpi")]
    pub fn into_words(self) -> Vec<u64> {
        self.words
    }

    pub fn word_count(width: u32, height: u32, planes: usize) -> usize {
        width.div_ceil(WORD_CELLS) as usize * height as usize * planes
    }

    pub fn from_fn(
        width: u32,
        height: u32,
        planes: usize,
        state: impl Fn(u32, u32) -> u32,
    ) -> Self {
        let mut bitmap = Self::new(width, height, planes);
        for row in 0..height {
            for column in 0..width {
                bitmap.set(column, row, state(column, row));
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

    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    pub fn bytes(&self) -> u64 {
        size_of_val(&self.words[..]) as u64
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn row_words(&self) -> usize {
        self.width.div_ceil(WORD_CELLS) as usize
    }

    /// The words from one row of a plane to the next.
    pub fn pitch(&self) -> usize {
        self.planes * self.row_words()
    }

    fn row_start(&self, plane: usize, row: u32) -> usize {
        row as usize * self.pitch() + plane * self.row_words()
    }

    /// All words from the start of a row on.
    pub fn words_from(&self, plane: usize, row: u32) -> &[u64] {
        &self.words[self.row_start(plane, row)..]
    }

    #[inline]
    pub fn row(&self, plane: usize, row: u32) -> &[u64] {
        &self.words_from(plane, row)[..self.row_words()]
    }

    /// Copies `words` into a row from word `first_word` on. What lies past the row is dropped.
    pub fn copy_in(&mut self, plane: usize, row: u32, first_word: usize, words: &[u64]) {
        let (start, room) =
            (self.row_start(plane, row) + first_word, self.row_words() - first_word);
        let count = words.len().min(room);
        self.words[start..][..count].copy_from_slice(&words[..count]);
        if count == room {
            self.words[start + count - 1] = words[count - 1] & last_word_mask(self.width);
        }
    }

    /// Replaces every word by what `word` gives for its plane, row and index in the row.
    #[inline(always)]
    pub fn fill_words(&mut self, word: impl Fn(usize, usize, usize) -> u64) {
        let (row_words, pitch, mask) = (self.row_words(), self.pitch(), last_word_mask(self.width));
        for (plane, index) in itertools::iproduct!(0..self.planes, 0..row_words) {
            let mask = if index + 1 == row_words { mask } else { u64::MAX };
            for (row, words) in self.words.chunks_exact_mut(pitch).enumerate() {
                words[plane * row_words + index] = word(plane, row, index) & mask;
            }
        }
    }

    /// Sets the bits of a word whose first cell is at `column`. Those that are set lie in the row.
    pub fn set_bits(&mut self, plane: usize, column: i64, row: u32, bits: u64) {
        let both = u128::from(bits) << column.rem_euclid(WORD_CELLS.into());
        let first = self.row_start(plane, row) as i64 + column.div_euclid(WORD_CELLS.into());
        for (index, bits) in [(first, both as u64), (first + 1, (both >> WORD_CELLS) as u64)] {
            if bits != 0 {
                self.words[index as usize] |= bits;
            }
        }
    }

    /// The cells from `column` on. Past the row they are dead.
    pub fn bits_from(&self, plane: usize, column: u32, row: u32) -> u64 {
        let word =
            |index: u32| self.row(plane, row).get(index as usize).map_or(0, |&w| u128::from(w));
        let first = column / WORD_CELLS;
        ((word(first + 1) << WORD_CELLS | word(first)) >> (column % WORD_CELLS)) as u64
    }

    #[inline]
    pub fn get(&self, column: u32, row: u32) -> u32 {
        let first = self.row_start(0, row) + (column / WORD_CELLS) as usize;
        let digit = |plane: usize| {
            self.words[first + plane * self.row_words()] >> (column % WORD_CELLS) & 1
        };
        (0..self.planes).map(|plane| (digit(plane) as u32) << plane).sum()
    }

    pub fn set(&mut self, column: u32, row: u32, state: u32) {
        let bit = column % WORD_CELLS;
        for plane in 0..self.planes {
            let index = self.row_start(plane, row) + (column / WORD_CELLS) as usize;
            self.words[index] =
                self.words[index] & !(1 << bit) | u64::from(state >> plane & 1) << bit;
        }
    }

    /// The cells of one word of a row that are not in state 0.
    pub fn live_word(&self, index: usize, row: u32) -> u64 {
        let first = self.row_start(0, row) + index;
        (0..self.planes).fold(0, |all, plane| all | self.words[first + plane * self.row_words()])
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn population(&self) -> u64 {
        let count = |word: u64| u64::from(word.count_ones());
        if self.planes == 1 {
            return self.words.iter().copied().map(count).sum();
        }
        let words = |row: u32| (0..self.row_words()).map(move |index| self.live_word(index, row));
        (0..self.height).flat_map(words).map(count).sum()
    }

    /// The number of cells whose states differ in a bitmap of the same size and planes.
    pub fn distance(&self, other: &Self) -> u64 {
        let words = self.words.iter().zip(&other.words).map(|(a, b)| a ^ b).collect();
        Self { words, ..*self }.population()
    }

    /// The smallest area that holds every live cell.
    pub fn live_bounds(&self) -> Option<Area> {
        let row_bounds = |(words, index): (&[u64], usize)| {
            let first = words.iter().position(|&word| word != 0)?;
            let last = words.iter().rposition(|&word| word != 0)?;
            let start = first as u32 * WORD_CELLS + words[first].trailing_zeros();
            let end = (last as u32 + 1) * WORD_CELLS - words[last].leading_zeros();
            let row = (index / self.planes) as u32;
            Some(Area { columns: start..end, rows: row..row + 1 })
        };
        self.words
            .chunks(self.row_words())
            .zip(0..)
            .filter_map(row_bounds)
            .reduce(|a, b| a.union(&b))
    }

    /// Rows of blocks that hold all live cells, with no block that has none. The blocks' side is a
    /// multiple of a word.
    pub fn live_parts(&self, side: u32) -> Vec<Area> {
        let mut parts = Vec::new();
        for rows in
            (0..self.height).step_by(side as usize).map(|top| top..self.height.min(top + side))
        {
            let mut live = vec![0; self.row_words()];
            for words in self
                .words_from(0, rows.start)
                .chunks(self.row_words())
                .take(rows.len() * self.planes)
            {
                live.iter_mut().zip(words).for_each(|(all, word)| *all |= word);
            }
            let blocks = live.chunks((side / WORD_CELLS) as usize);
            let are_live: Vec<bool> =
                blocks.map(|words| words.iter().any(|&word| word != 0)).collect();
            let mut end = 0;
            for run in are_live.chunk_by(|a, b| a == b) {
                let columns = end..self.width.min(end + run.len() as u32 * side);
                end = columns.end;
                parts.extend(run[0].then(|| Area { columns, rows: rows.clone() }));
            }
        }
        parts
    }

    pub fn cropped(&self, area: &Area) -> Self {
        let mut part = Self::new(area.width(), area.height(), self.planes);
        let (first, mut shifted) = ((area.columns.start / WORD_CELLS) as usize, Vec::new());
        for (row, line) in area.rows.clone().zip(0..) {
            for plane in 0..self.planes {
                let (mut words, shift) =
                    (&self.row(plane, row)[first..], area.columns.start % WORD_CELLS);
                if shift != 0 {
                    let next = |index: usize| {
                        words.get(index + 1).map_or(0, |next| next << (WORD_CELLS - shift))
                    };
                    shifted.clear();
                    shifted.extend(
                        words
                            .iter()
                            .take(part.row_words())
                            .enumerate()
                            .map(|(index, word)| word >> shift | next(index)),
                    );
                    words = &shifted;
                }
                part.copy_in(plane, line, 0, words);
            }
        }
        part
    }

    /// Takes all cells of a bitmap that fits from this column and row on. Planes that it lacks are
    /// left alone.
    pub fn replace(&mut self, left: u32, top: u32, cells: &Self) {
        let (columns, shift) = (left..left + cells.width, left % WORD_CELLS);
        let ends = [columns.start, columns.end - 1].map(|column| column / WORD_CELLS);
        let (masks, [first, last]) =
            (ends.map(|index| word_mask(&columns, index)), ends.map(|index| index as usize));
        for (plane, row) in (0..cells.planes).flat_map(|p| (0..cells.height).map(move |y| (p, y))) {
            let start = self.row_start(plane, top + row);
            let (into, from) = (&mut self.words[start..][first..=last], cells.row(plane, row));
            let kept = [into[0] & !masks[0], into[last - first] & !masks[1]];
            let mut carry = 0;
            for (index, word) in into.iter_mut().enumerate() {
                let bits = from.get(index).copied().unwrap_or(0);
                (*word, carry) = (bits << shift | carry, bits.unbounded_shr(WORD_CELLS - shift));
            }
            into[0] |= kept[0];
            into[last - first] |= kept[1];
        }
    }

    /// Kills the cells that live in a bitmap of the same size.
    pub fn erase(&mut self, mask: &Self) {
        let (row_words, pitch) = (self.row_words(), self.pitch());
        for (words, above) in self.words.chunks_mut(pitch).zip(mask.words.chunks(mask.pitch())) {
            for plane in words.chunks_mut(row_words) {
                for digits in above.chunks(row_words) {
                    plane.iter_mut().zip(digits).for_each(|(word, digits)| *word &= !digits);
                }
            }
        }
    }

    /// Takes the live cells of a bitmap of the same size. Planes that it lacks count as zero.
    pub fn overlay(&mut self, top: &Self) {
        self.erase(top);
        let pitch = self.pitch();
        for (words, above) in self.words.chunks_mut(pitch).zip(top.words.chunks(top.pitch())) {
            words.iter_mut().zip(above).for_each(|(word, digits)| *word |= digits);
        }
    }

    /// Keeps only the cells that have the same state in a bitmap of the same size and planes.
    pub fn keep_equal(&mut self, other: &Self) {
        let mut differences = self.clone();
        differences.words.iter_mut().zip(&other.words).for_each(|(word, other)| *word ^= other);
        self.erase(&differences);
    }

    /// A copy with this many planes, in which `state` says from its column and row what each live
    /// cell becomes.
    pub fn recoloured(&self, planes: usize, state: impl Fn(u32, u32) -> u32 + Sync) -> Self {
        let (mut copy, row_words) = (Self::new(self.width, self.height, planes), self.row_words());
        copy.words.par_chunks_mut(planes * row_words).zip(0..self.height).for_each(
            |(words, row)| {
                for index in 0..row_words {
                    for bit in set_bits(self.live_word(index, row)) {
                        let state = state(index as u32 * WORD_CELLS + bit, row);
                        for plane in 0..planes {
                            words[plane * row_words + index] |=
                                u64::from(state >> plane & 1) << bit;
                        }
                    }
                }
            },
        );
        copy
    }

    /// Visits a row from column `left` to its last live cell, as the columns and state of each run.
    /// These count from `left`.
    #[inline(always)]
    pub fn for_each_run(&self, left: u32, row: u32, mut visit: impl FnMut(Range<u32>, u32)) {
        let (mut start, mut state) = (0, self.get(left, row));
        let mut digits = [0; u32::BITS as usize];
        let digits = &mut digits[..self.planes];
        // One word past the end, where the last run stops at the latest.
        for first in (0..=self.width - left).step_by(WORD_CELLS as usize) {
            let mut changes = 0;
            for (plane, word) in digits.iter_mut().enumerate() {
                *word = self.bits_from(plane, left + first, row);
                changes |= *word ^ (*word << 1 | u64::from(state >> plane & 1));
            }
            for bit in set_bits(changes) {
                visit(start..first + bit, state);
                start = first + bit;
                state = match *digits {
                    [_] => state ^ 1,
                    [low, high] => (low >> bit & 1 | (high >> bit & 1) << 1) as u32,
                    _ => digits
                        .iter()
                        .rev()
                        .fold(0, |state, word| state << 1 | (word >> bit & 1) as u32),
                };
            }
        }
    }
}

/// The bits of a row's last word that hold cells.
pub(crate) fn last_word_mask(width: u32) -> u64 {
    u64::MAX >> (width.wrapping_neg() % WORD_CELLS)
}

/// The bits of the word with this index that lie in the columns, which touch it.
pub(crate) fn word_mask(columns: &Range<u32>, index: u32) -> u64 {
    let below = columns.start.saturating_sub(index * WORD_CELLS);
    let above = ((index + 1) * WORD_CELLS).saturating_sub(columns.end);
    u64::MAX << below & u64::MAX >> above
}

/// Among the cells of one word, given for each binary digit.
#[inline]
pub(crate) fn highest_state<'a>(digits: impl DoubleEndedIterator<Item = &'a u64>) -> u32 {
    let (mut highest, mut holders) = (0, u64::MAX);
    for &digit in digits.rev() {
        highest <<= 1;
        if holders & digit != 0 {
            (highest, holders) = (highest | 1, holders & digit);
        }
    }
    highest
}

/// Their numbers, the lowest first.
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros())?;
        word &= word - 1;
        Some(bit)
    })
}

/// One binary digit of eight states that are a byte each.
#[inline]
pub(crate) fn pack_digit(states: [u8; 8], plane: usize) -> u8 {
    let digits = u64::from_le_bytes(states) >> plane & 0x0101_0101_0101_0101;
    (digits.wrapping_mul(0x0102_0408_1020_4080) >> 56) as u8
}
