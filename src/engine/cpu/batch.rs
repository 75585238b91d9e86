//! Steps many small worlds together, side by side in the same vectors.
//!
//! One world of 64x64 fills an eighth of a vector. So some worlds are packed into a *strip* that
//! fits the first-level cache, and the strip is stepped by the usual kernels:
//!
//! ```text
//! | ghosts | world 0 | ghosts | ghosts | world 1 | ghosts | ...
//! ```
//!
//! On a torus, each world has a few ghost columns on both sides, which are copies of its other
//! edge. They last for as many generations as there are columns. One ghost row above and one below
//! are copied in every generation. With dead edges, the ghosts are killed instead.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::ghosts::GhostColumns;
use super::interpreter::SPARE_WORDS;
use super::kernel::{BATCH_ROWS, Rows};
use super::program::Program;
use super::scratch::aligned_pair;
use super::simd::Simd;
use super::{CpuOptions, STACK_BYTES, on_pool};
use crate::engine::batch::BatchEngine;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::geometry::Grid;
use crate::pattern::bitmap::{Bitmap, WORD_CELLS, word_mask};
use crate::pattern::hash::Hash;
use crate::platform::Instant;
use crate::rule::Rule;

/// Larger worlds are as fast on an engine each.
const MAX_SIDE: u32 = 1024;

/// Both buffers of a strip should take no more than this.
const STRIP_BYTES: usize = 28 << 10;

/// The ghost row, and one that the kernels may read from.
const ROWS_ABOVE: usize = 2;

/// Packing takes as long as a few generations, so a slice is this many times the usual time, and
/// has at least so many generations.
const SLICE_FACTOR: u32 = 8;
const LEAST_GENERATIONS: u64 = 32;

/// In cell updates under Life.
const FIRST_BUDGET: u64 = 1 << 30;

thread_local! {
    static BUFFERS: RefCell<Vec<u64>> = const { RefCell::new(Vec::new()) };
}

/// How worlds lie in a strip.
struct StripLayout {
    /// The ghost columns on each side of a world.
    ghosts: u32,
    /// The columns from one world to the next.
    pitch: u32,
    /// The words of a row.
    stride: usize,
}

impl StripLayout {
    /// For at most `count` worlds.
    fn new(grid: Grid, planes: usize, simd: Simd, count: usize) -> Self {
        // This balances the work on ghosts against that of refreshing them.
        let ghosts = if grid.wraps() { (3 * grid.width / 10).isqrt().max(1) } else { 1 };
        let pitch = grid.width + 2 * ghosts;
        let words_for = |count: usize| {
            (count * pitch as usize)
                .div_ceil(WORD_CELLS as usize)
                .next_multiple_of(simd.vector_words())
        };
        let in_cache = STRIP_BYTES / (2 * size_of::<u64>() * planes * (grid.height as usize + 2));
        let most = in_cache.max(words_for(3)).min(words_for(count));
        let layouts = (words_for(1)..=most).step_by(simd.vector_words()).map(|stride| Self {
            ghosts,
            pitch,
            stride,
        });
        let fill = |layout: &Self| {
            32 * layout.capacity().min(count) * pitch as usize
                / (layout.stride * WORD_CELLS as usize)
        };
        layouts.max_by_key(fill).expect("the first holds one world")
    }

    fn capacity(&self) -> usize {
        self.stride * WORD_CELLS as usize / self.pitch as usize
    }

    fn first_column(&self, world: usize) -> u32 {
        world as u32 * self.pitch + self.ghosts
    }

    /// A row with these columns of each world's place.
    fn mask(&self, columns: Range<u32>) -> Vec<u64> {
        let mut words = vec![0; self.stride];
        for start in
            (0..).step_by(self.pitch as usize).take(self.capacity()).filter(|_| !columns.is_empty())
        {
            let columns = start + columns.start..start + columns.end;
            for index in columns.start / WORD_CELLS..columns.end.div_ceil(WORD_CELLS) {
                words[index as usize] |= word_mask(&columns, index);
            }
        }
        words
    }
}

pub(crate) struct CpuBatch {
    grid: Grid,
    planes: usize,
    simd: Simd,
    /// For even and odd generations.
    programs: [Program; 2],
    pool: Option<Arc<rayon::ThreadPool>>,
    pacer: Pacer,
    worlds: Vec<Bitmap>,
}

impl CpuBatch {
    pub fn supports(grid: Grid, rule: &Rule) -> bool {
        !grid.is_twisted() && grid.width.max(grid.height) <= MAX_SIDE && rule.fits_3x3()
    }

    pub fn new(grid: Grid, rule: &Rule, options: CpuOptions) -> Result<Self> {
        let simd = options.simd.unwrap_or_else(Simd::fastest);
        Ok(Self {
            grid,
            planes: rule.planes(),
            simd,
            programs: Program::for_phases(rule, simd),
            pool: options.threads.map(|_| options.start_pool(STACK_BYTES)).transpose()?,
            pacer: Pacer::new(FIRST_BUDGET),
            worlds: Vec::new(),
        })
    }

    fn step_strip(
        &self,
        layout: &StripLayout,
        masks: &[Vec<u64>; 3],
        worlds: &mut [Bitmap],
        generations: Range<u64>,
    ) {
        let (Grid { width, height, .. }, stride, planes) = (self.grid, layout.stride, self.planes);
        let (start, own_words) = (ROWS_ABOVE * stride, height as usize * stride);
        let stepped_words = (height as usize).next_multiple_of(BATCH_ROWS) * stride;
        let plane_words = (2 * start + stepped_words + SPARE_WORDS).next_multiple_of(8);
        let used_words = (worlds.len() * layout.pitch as usize).div_ceil(WORD_CELLS as usize);
        let first_word = |plane: usize, world: usize| {
            let column = layout.first_column(world);
            (plane * plane_words + start + (column / WORD_CELLS) as usize, column % WORD_CELLS)
        };
        BUFFERS.with_borrow_mut(|buffers| {
            let (mut cells, mut next) = aligned_pair(buffers, planes * plane_words);
            cells.fill(0);
            for ((index, world), plane) in
                itertools::iproduct!(worlds.iter().enumerate(), 0..planes)
            {
                let (first, shift) = first_word(plane, index);
                for word in 0..world.row_words() {
                    let column = world.words_from(plane, 0)[word..].iter().step_by(world.pitch());
                    for (&bits, at) in column.zip((first + word..).step_by(stride)) {
                        cells[at] |= bits << shift;
                        cells[at + 1] |= bits.unbounded_shr(WORD_CELLS - shift);
                    }
                }
            }
            for (generation, done) in generations.zip((0..layout.ghosts).cycle()) {
                if done == 0 {
                    let rows = Rows {
                        cells,
                        next,
                        start,
                        words: own_words,
                        stride,
                        used_words,
                        planes,
                        plane_words,
                    };
                    self.simd.refresh_ghosts(GhostColumns { rows, width, masks });
                    std::mem::swap(&mut cells, &mut next);
                }
                for plane in cells.chunks_exact_mut(plane_words) {
                    let end = start + own_words;
                    for (from, ghost_row) in [(end - stride, start - stride), (start, end)] {
                        match self.grid.wraps() {
                            true => plane.copy_within(from..from + stride, ghost_row),
                            false => plane[ghost_row..][..stride].fill(0),
                        }
                    }
                }
                let rows = Rows {
                    cells,
                    next,
                    start,
                    words: stepped_words,
                    stride,
                    used_words,
                    planes,
                    plane_words,
                };
                self.programs[(generation % 2) as usize].step(self.simd, rows);
                std::mem::swap(&mut cells, &mut next);
            }
            for (index, world) in worlds.iter_mut().enumerate() {
                world.fill_words(|plane, row, word| {
                    let (first, shift) = first_word(plane, index);
                    let at = first + row * stride + word;
                    ((u128::from(cells[at + 1]) << WORD_CELLS | u128::from(cells[at])) >> shift)
                        as u64
                });
            }
        });
    }

    fn map_worlds<T: Send>(&self, measure: impl Fn(&Bitmap) -> T + Send + Sync) -> Vec<T> {
        on_pool(self.pool.as_deref(), || self.worlds.par_iter().map(measure).collect())
    }
}

impl BatchEngine for CpuBatch {
    fn resize(&mut self, count: usize) -> Result<()> {
        self.worlds.resize(count, Bitmap::new(self.grid.width, self.grid.height, self.planes));
        Ok(())
    }

    fn write(&mut self, first: usize, worlds: Vec<Bitmap>) -> Result<()> {
        self.worlds[first..].iter_mut().zip(worlds).for_each(|(old, new)| *old = new);
        Ok(())
    }

    fn read(&self, worlds: Range<usize>) -> Result<Vec<Bitmap>> {
        Ok(self.worlds[worlds].to_vec())
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        let (started, mut worlds) = (Instant::now(), std::mem::take(&mut self.worlds));
        let weight = self.programs[0].weight();
        let cost = worlds.len().max(1) as u64 * self.grid.cell_count() * u64::from(weight);
        let least = LEAST_GENERATIONS.div_ceil(weight.into());
        let count = most.min((self.pacer.budget() / cost).max(least));
        on_pool(self.pool.as_deref(), || {
            let share = worlds.len().div_ceil(rayon::current_num_threads()).max(1);
            let layout = StripLayout::new(self.grid, self.planes, self.simd, share);
            let (ghosts, end) = (layout.ghosts, layout.ghosts + self.grid.width);
            let copied = if self.grid.wraps() { ghosts } else { 0 };
            let masks =
                [ghosts..end, 0..copied, end..end + copied].map(|columns| layout.mask(columns));
            let step = |strip: &mut [Bitmap]| {
                self.step_strip(&layout, &masks, strip, generation..generation + count)
            };
            worlds.par_chunks_mut(layout.capacity()).for_each(step);
        });
        self.worlds = worlds;
        self.pacer.record(count.saturating_mul(cost), started.elapsed() / SLICE_FACTOR);
        Ok(count)
    }

    fn populations(&self) -> Result<Vec<u64>> {
        Ok(self.map_worlds(Bitmap::population))
    }

    fn hashes(&self) -> Result<Vec<Hash>> {
        let offset = Hash(1).moved(self.grid.left(), self.grid.top());
        Ok(self.map_worlds(|cells| Hash::of(cells) * offset))
    }
}
