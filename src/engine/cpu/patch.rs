//! Steps a rectangle of the grid by many generations while it stays in the cache.
//!
//! The rectangle is copied with a halo: a word on the left and right, and a row for each generation
//! above and below. Each generation spoils the outermost cells, and the last leaves just the
//! rectangle. A *band* of rows goes through all generations before the next band is touched, one
//! row higher each time, so the work stays in the first-level cache.

use std::cell::RefCell;
use std::ops::Range;

use super::kernel::{BATCH_ROWS, Program, Rows};
use super::simd::Simd;
use super::tiles::{Tile, Tiles};
use crate::engine::sleep::Motion;
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::{WORD_CELLS, last_word_mask};

/// One band of both buffers takes about this much.
const BAND_BYTES: usize = 28 << 10;

/// Whole batches may reach this many rows past the halo.
const SLACK_ROWS: usize = BATCH_ROWS + 1;

const CACHE_LINE_BYTES: usize = 64;

thread_local! {
    static BUFFERS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// What all patches of a pass have in common.
#[derive(Clone, Copy)]
pub(super) struct Pass {
    pub simd: Simd,
    /// For the first generation and the second, and so on in turn.
    pub programs: [Program; 2],
    /// At most the cells of a word.
    pub generations: u32,
}

impl Pass {
    /// The words to compute for an area.
    pub fn cost(&self, area: &Area) -> u64 {
        let rows = u64::from(area.height() + self.generations);
        // Copying in and out takes as long as a few generations.
        self.stride(area) as u64 * rows * u64::from(self.generations + 4)
    }

    fn stride(&self, area: &Area) -> usize {
        (area.width().div_ceil(WORD_CELLS) as usize + 2).next_multiple_of(self.simd.vector_words())
    }

    /// Steps an area that starts at a multiple of a word, and shows the outcome to `finish`.
    pub fn run(&self, cells: &Tiles, area: &Area, finish: impl FnOnce(&Patch)) {
        let (stride, halo_rows) = (self.stride(area), self.generations as usize);
        let rows = area.height() as usize + 2 * halo_rows;
        let length = (rows + 2 * SLACK_ROWS) * stride;
        BUFFERS.with_borrow_mut(|buffers| {
            buffers.resize(buffers.len().max(2 * length + CACHE_LINE_BYTES), 0);
            let aligned = buffers.as_ptr().align_offset(CACHE_LINE_BYTES).min(CACHE_LINE_BYTES);
            let (newest, previous) = buffers[aligned..][..2 * length].split_at_mut(length);
            let left = i64::from(area.columns.start) - i64::from(WORD_CELLS);
            let top = i64::from(area.rows.start) - (halo_rows + SLACK_ROWS) as i64;
            let mut patch = Patch { grid: cells.grid, left, top, stride, newest, previous };
            let words = area.width().div_ceil(WORD_CELLS) as usize + 2;
            let into = &mut patch.newest[SLACK_ROWS * stride..][..rows * stride];
            cells.gather((left, top + SLACK_ROWS as i64), words, stride, into);
            self.step(&mut patch, rows);
            finish(&patch);
        });
    }

    fn step(&self, patch: &mut Patch, rows: usize) {
        let (stride, generations) = (patch.stride, self.generations as usize);
        let band_rows = (BAND_BYTES / (2 * size_of::<u64>() * stride)).next_multiple_of(BATCH_ROWS);
        let end = rows.next_multiple_of(BATCH_ROWS);
        for band in (0..end).step_by(band_rows) {
            let band_end = end.min(band + band_rows);
            for generation in 1..=generations {
                let start = band.max(2 * generation / BATCH_ROWS * BATCH_ROWS);
                if start < band_end {
                    let rows = SLACK_ROWS + start - generation..SLACK_ROWS + band_end - generation;
                    let cells = &patch.newest[(rows.start - 1) * stride - 1..];
                    let next = &mut patch.previous[rows.start * stride..rows.end * stride];
                    self.simd
                        .step(self.programs[(generation - 1) % 2], Rows { cells, next, stride });
                    if patch.grid.topology == Topology::Bounded {
                        patch.kill_outside(rows);
                    }
                }
                patch.swap();
            }
            if generations % 2 == 1 && band_end < end {
                patch.swap();
            }
        }
    }
}

/// Two generations of a rectangle and its halo.
pub(super) struct Patch<'a> {
    grid: Grid,
    /// The column and row of the buffers' first cell.
    left: i64,
    top: i64,
    stride: usize,
    newest: &'a mut [u64],
    previous: &'a mut [u64],
}

impl Patch<'_> {
    fn swap(&mut self) {
        std::mem::swap(&mut self.newest, &mut self.previous);
    }

    /// Kills what was just born beyond a dead edge. That can only be right next to it.
    fn kill_outside(&mut self, rows: Range<usize>) {
        let stride = self.stride;
        for edge in [-1, self.grid.height.into()] {
            if let Some(row) =
                usize::try_from(edge - self.top).ok().filter(|row| rows.contains(row))
            {
                self.previous[row * stride..][..stride].fill(0);
            }
        }
        let width = self.grid.width;
        for (edge, kept) in [(-1, 0), (width.into(), !(u64::MAX << (width % WORD_CELLS)))] {
            let word = (edge - self.left).div_euclid(WORD_CELLS.into());
            if (0..stride as i64).contains(&word) {
                let words =
                    &mut self.previous[rows.start * stride + word as usize..rows.end * stride];
                words.iter_mut().step_by(stride).for_each(|word| *word &= kept);
            }
        }
    }

    fn span(&self, columns: &Range<u32>, row: u32) -> Range<usize> {
        let first_word = (i64::from(columns.start) - self.left) as usize / WORD_CELLS as usize;
        let start = (i64::from(row) - self.top) as usize * self.stride + first_word;
        start..start + columns.len().div_ceil(WORD_CELLS as usize)
    }

    pub fn copy_to(&self, tile: &mut Tile, area: &Area) {
        let mask = last_word_mask(area.width());
        for row in area.rows.clone() {
            let (cells, words) =
                (&self.newest[self.span(&area.columns, row)], tile.row_mut(&area.columns, row));
            words.copy_from_slice(cells);
            words[cells.len() - 1] = cells[cells.len() - 1] & mask;
        }
    }

    /// How an area moves, after a pass of two generations from the cells of `tile`.
    pub fn motion(&self, tile: &Tile, area: &Area) -> Motion {
        let mask = last_word_mask(area.width());
        let differ = |a: &[u64], b: &[u64]| {
            let last = a.len() - 1;
            let before = a[..last].iter().zip(b).fold(0, |all, (a, b)| all | a ^ b);
            before | (a[last] ^ b[last]) & mask != 0
        };
        let mut motion = Motion::Still;
        for row in area.rows.clone() {
            let (span, now) = (self.span(&area.columns, row), tile.row(&area.columns, row));
            if differ(now, &self.newest[span.clone()]) {
                return Motion::Changing;
            }
            if differ(now, &self.previous[span]) {
                motion = Motion::Blinking;
            }
        }
        motion
    }
}
