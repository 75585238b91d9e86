//! The CPU engine: the rule's circuit on packed rows, shared among all cores.

mod rows;

use std::time::Instant;

use rayon::prelude::*;

use super::pacer::Pacer;
use super::{Engine, EngineKind, memory};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid};
use crate::pattern::bitmap::{Bitmap, WORD_CELLS, last_word_mask};
use crate::pattern::hash::Hash;
use crate::pattern::soup::Soup;
use crate::rule::Rule;
use crate::rule::circuit::Circuit;

/// Threads take rows in bands of about this many words.
const BAND_WORDS: usize = 1 << 12;

pub(crate) struct CpuEngine {
    grid: Grid,
    circuits: [Circuit; 2],
    pool: rayon::ThreadPool,
    pacer: Pacer,
    /// Packed as in a [`Bitmap`].
    cells: Vec<u64>,
    next: Vec<u64>,
    /// How many words of `next` are computed.
    next_done: usize,
}

fn row_words(grid: Grid) -> usize {
    grid.width.div_ceil(WORD_CELLS) as usize
}

impl CpuEngine {
    /// With no thread count, it takes one for each core.
    pub fn new(
        grid: Grid,
        rule: &Rule,
        available_bytes: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        let bytes_for = |grid: Grid| 16 * row_words(grid) as u64 * u64::from(grid.height);
        memory::check(EngineKind::Cpu, grid, available_bytes, bytes_for)?;
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .build()
            .map_err(|error| Error::System(format!("cannot start threads: {error}")))?;
        let words = row_words(grid) * grid.height as usize;
        Ok(Self {
            grid,
            circuits: Circuit::for_phases(rule),
            pool,
            pacer: Pacer::new(BAND_WORDS as u64),
            cells: memory::zeroed(words)?,
            next: memory::zeroed(words)?,
            next_done: 0,
        })
    }

    fn band_rows(&self) -> usize {
        BAND_WORDS.div_ceil(row_words(self.grid))
    }

    fn first_word(&self, area: &Area, row: u32) -> usize {
        (area.rows.start + row) as usize * row_words(self.grid)
            + (area.columns.start / WORD_CELLS) as usize
    }
}

impl Engine for CpuEngine {
    fn advance_some(&mut self, generation: u64, _most: u64) -> Result<u64> {
        let started = Instant::now();
        let (row_words, band_rows) = (row_words(self.grid), self.band_rows());
        let slice_words = (self.pacer.budget() as usize).next_multiple_of(row_words);
        let words = self.next_done..self.next.len().min(self.next_done + slice_words);
        let circuit = &self.circuits[(generation % 2) as usize];
        let bands = self.next[words.clone()].par_chunks_mut(band_rows * row_words).enumerate();
        self.pool.install(|| {
            bands.for_each(|(band, next)| {
                let top = words.start / row_words + band * band_rows;
                rows::step(self.grid, circuit, &self.cells, top as i64, next);
            });
        });
        self.pacer.record(words.len() as u64, started.elapsed());
        self.next_done = words.end % self.next.len();
        if self.next_done != 0 {
            return Ok(0);
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(1)
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        let mut cells = Bitmap::new(area.width(), area.height());
        for row in 0..area.height() {
            cells.copy_in(row, 0, &self.cells[self.first_word(area, row)..]);
        }
        Ok(cells)
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.next_done = 0;
        for row in 0..area.height() {
            let (first, words) = (self.first_word(area, row), cells.row(row));
            self.cells[first..][..words.len()].copy_from_slice(words);
        }
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.next_done = 0;
        let grid = self.grid;
        let rows = self.cells.par_chunks_mut(row_words(grid)).enumerate();
        self.pool.install(|| {
            rows.for_each(|(row, words)| {
                soup.fill_row(grid.left(), grid.top() + row as i64, words);
                words[words.len() - 1] &= last_word_mask(grid.width);
            });
        });
        Ok(())
    }

    fn population(&self) -> Result<u64> {
        let count =
            |words: &[u64]| words.iter().map(|word| u64::from(word.count_ones())).sum::<u64>();
        Ok(self.pool.install(|| self.cells.par_chunks(BAND_WORDS).map(count).sum()))
    }

    fn hash(&self) -> Result<Hash> {
        let (row_words, band_rows) = (row_words(self.grid), self.band_rows());
        let bands = self.cells.par_chunks(band_rows * row_words).enumerate();
        let hash = |(band, words): (usize, &[u64])| {
            let top = self.grid.top() + (band * band_rows) as i64;
            Hash::of_rows(words.chunks(row_words)).moved(self.grid.left(), top)
        };
        Ok(self.pool.install(|| bands.map(hash).sum()))
    }
}
