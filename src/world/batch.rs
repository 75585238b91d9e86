//! [`Batch`], many independent worlds that are stepped together.

use std::fmt;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use rayon::prelude::*;

use super::World;
use super::factory::{EngineFactory, EngineOptions};
use super::gpu_search::WORTHWHILE_SECONDS;
use super::setup::InitialState;
use crate::engine::batch::{BatchEngine, SeparateWorlds};
use crate::engine::cpu::batch::CpuBatch;
use crate::engine::gpu::batch::GpuBatch;

use crate::engine::{EngineKind, memory};
use crate::error::{Error, Result, Setting};
use crate::geometry::Grid;
use crate::pattern::bitmap::Bitmap;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::pattern::{array, soup_states};
use crate::rule::Rule;

/// Worlds go in and out in groups of about this many cells, which bounds the memory for copies.
/// A tiny world counts as 32x32, which takes as long.
const GROUP_CELLS: u64 = 1 << 26;

/// What a world takes besides its cells: packed with others, and on an engine of its own.
const OVERHEAD_BYTES: [u64; 2] = [64, 2048];

/// A batch of up to this size takes less time to step than the system to tell its free memory.
const SMALL_BYTES: u64 = 1 << 20;

/// Many independent worlds of one size, rule and topology, which are stepped together.
///
/// Worlds of up to about 256x256 cells share the lanes of the CPU's vectors or the workgroups of a
/// card, and so run many times as fast as they would one by one. An array of several worlds has
/// one after the other, each in row-major order. [`WorldBuilder::batch`](super::WorldBuilder::batch)
/// makes a batch with any rule, grid or engine.
///
/// ```
/// let mut batch = toruslife::Batch::tori(1000, 16, 16)?;
/// batch.fill_soups(0.5, 1)?;
/// let mut blinker = [0_u8; 256];
/// blinker[16..19].fill(1);
/// batch.write(7, &blinker)?;
///
/// batch.advance(101)?;
/// assert_eq!(batch.populations()?[7], 3);
/// let cells: Vec<u8> = batch.read(7..8)?;
/// assert_eq!([cells[1], cells[17], cells[33]], [1; 3]);
/// # Ok::<(), toruslife::Error>(())
/// ```
pub struct Batch {
    factory: EngineFactory,
    engine: Box<dyn BatchEngine>,
    count: usize,
    generation: u64,
    /// The engine that stepped last, or will step first.
    kind: EngineKind,
}

impl EngineFactory {
    /// An engine that packs worlds of this grid together, if they are small enough and the rule
    /// allows it. Under `auto` it is the CPU's.
    pub(crate) fn start_packed(&mut self) -> Result<Option<Box<dyn BatchEngine>>> {
        let (grid, rule, options) = (self.grid, &self.rule.clone(), self.options.cpu_options);
        Ok(match self.options.engine {
            EngineKind::Gpu => {
                GpuBatch::new(&self.open_gpu()?, grid, rule)?.map(|batch| Box::new(batch) as _)
            }
            EngineKind::Auto | EngineKind::Cpu if CpuBatch::supports(grid, rule) => {
                Some(Box::new(CpuBatch::new(grid, rule, options)?))
            }
            EngineKind::Auto | EngineKind::Cpu | EngineKind::Reference | EngineKind::HashLife => {
                None
            }
        })
    }
}

impl Batch {
    /// `count` empty tori under B3/S23.
    pub fn tori(count: usize, width: u64, height: u64) -> Result<Self> {
        World::builder().size(width, height).batch(count)
    }

    pub(super) fn of(start: &InitialState, options: &EngineOptions, count: usize) -> Result<Self> {
        let (grid, rule) = (start.grid, &start.rule);
        if !grid.is_finite() {
            return Err(Error::needs(Setting::Size, "a batch needs a finite grid".to_owned()));
        } else if options.engine == EngineKind::HashLife {
            return Err(Error::needs(Setting::Engine, "HashLife cannot run a batch".to_owned()));
        } else if !start.placements.is_empty() || start.soup.is_some() || start.noise.is_some() {
            bail!("a batch starts empty, and has no synchrony or noise");
        }
        let mut factory = EngineFactory::new(options.clone(), grid, rule);
        let kind = Some(factory.options.engine)
            .filter(|&kind| kind != EngineKind::Auto)
            .unwrap_or(EngineKind::Cpu);
        let packed = factory.start_packed()?;
        let cell_bytes =
            size_of::<u64>() * Bitmap::word_count(grid.width, grid.height, rule.planes());
        let world_bytes = 2 * cell_bytes as u64 + OVERHEAD_BYTES[usize::from(packed.is_none())];
        let bytes = world_bytes.saturating_mul(count as u64);
        let free_bytes = if bytes > SMALL_BYTES { memory::host_bytes() } else { u64::MAX };
        let cap_bytes = free_bytes.min(options.memory_bytes.unwrap_or(u64::MAX));
        if bytes > cap_bytes {
            return Err(Error::OutOfMemory { cap_bytes });
        }
        let mut engine = packed.unwrap_or_else(|| {
            let mut each = factory.clone();
            // The worlds share the threads, and need no pool each.
            (each.options.engine, each.options.cpu_options.threads) = (kind, None);
            let make = move || each.clone().start(grid, 0).map(|(_, engine)| engine);
            let are_parallel = kind != EngineKind::Gpu && options.cpu_options.threads != Some(1);
            Box::new(SeparateWorlds::new(grid, are_parallel, Box::new(make)))
        });
        engine.resize(count)?;
        let mut batch = Self { factory, engine, count, generation: 0, kind };
        if kind == EngineKind::Gpu {
            let empty = Bitmap::new(grid.width, grid.height, rule.planes());
            batch.replace(0..count, |_| empty.clone())?;
        }
        Ok(batch)
    }

    fn grid(&self) -> Grid {
        self.factory.grid
    }

    fn groups(&self, worlds: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let (length, end) =
            (GROUP_CELLS.div_ceil(self.grid().cell_count().max(1 << 10)) as usize, worlds.end);
        worlds.step_by(length).map(move |start| start..end.min(start + length))
    }

    fn replace(
        &mut self,
        worlds: Range<usize>,
        cells_of: impl Fn(usize) -> Bitmap + Sync,
    ) -> Result<()> {
        self.groups(worlds).try_for_each(|group| {
            Error::if_set(self.factory.options.interrupt.flag())?;
            self.engine.write(group.start, group.into_par_iter().map(&cells_of).collect())
        })
    }

    /// Replaces the cells of the worlds from number `first` on, for as many worlds as there are
    /// `states`. These are integers of any type, or `bool`.
    ///
    /// It is an error if they are not a whole number of worlds, go past the last world, or include
    /// a state that the rule lacks. The batch is then unchanged.
    pub fn write<T: Copy + TryInto<u32> + Sync>(
        &mut self,
        first: usize,
        states: &[T],
    ) -> Result<()> {
        let (grid, rule) = (self.grid(), self.factory.rule.clone());
        let cells = grid.cell_count() as usize;
        let worlds = self.worlds_of(first, states.len())?;
        // Each world is checked and packed while it is in the cache, and all before any is written.
        let pack = |(world, states): (usize, &[T])| {
            Error::if_set(self.factory.options.interrupt.flag())?;
            array::check(states, grid.width as usize, Some(&rule)).map_err(|error| {
                if self.count == 1 {
                    error
                } else {
                    invalid!("in world {}, {error}", first + world)
                }
            })?;
            Ok(array::pack(states, grid.sides(), rule.planes()))
        };
        let packed: Vec<Result<Bitmap>> = states.par_chunks(cells).enumerate().map(pack).collect();
        let mut packed = packed.into_iter().collect::<Result<Vec<_>>>()?.into_iter();
        self.groups(worlds).try_for_each(|group| {
            self.engine.write(group.start, packed.by_ref().take(group.len()).collect())
        })
    }

    /// Replaces the cells of world `i` by the soup that [`World::fill_soup`] makes from the seed
    /// `first_seed + i`.
    pub fn fill_soups(&mut self, density: f64, first_seed: u64) -> Result<()> {
        let (soup, grid, rule) =
            (Soup::new(density, first_seed)?, self.grid(), self.factory.rule.clone());
        self.replace(0..self.count, |world| {
            let soup = Soup { seed: first_seed.wrapping_add(world as u64), ..soup };
            soup_states::area_of(soup, Symmetry::default(), &rule, grid, &grid.area())
        })
    }

    /// The states of a range of worlds, such as `..` for all. A `u8` holds the states of every rule
    /// but Rainbow Life, which needs a `u32`.
    pub fn read<T: Copy + Default + TryFrom<u32> + Send>(
        &self,
        worlds: impl RangeBounds<usize>,
    ) -> Result<Vec<T>> {
        let (worlds, cells) = (self.checked(worlds)?, self.grid().cell_count() as usize);
        let mut states = array::empty(worlds.len() as u64 * cells as u64)?;
        self.read_into(worlds.start, &mut states).map(|()| states)
    }

    /// Like [`Batch::read`], into an array for a whole number of worlds from number `first` on.
    pub fn read_into<T: Copy + Default + TryFrom<u32> + Send>(
        &self,
        first: usize,
        states: &mut [T],
    ) -> Result<()> {
        let cells = self.grid().cell_count() as usize;
        for group in self.groups(self.worlds_of(first, states.len())?) {
            Error::if_set(self.factory.options.interrupt.flag())?;
            let arrays = states[(group.start - first) * cells..].par_chunks_mut(cells);
            let bitmaps = self.engine.read(group)?;
            bitmaps
                .par_iter()
                .zip(arrays)
                .try_for_each(|(it, states)| array::unpack(it, states))?;
        }
        Ok(())
    }

    /// The worlds that an array of this length covers.
    fn worlds_of(&self, first: usize, length: usize) -> Result<Range<usize>> {
        let (Grid { width, height, .. }, cells) = (self.grid(), self.grid().cell_count() as usize);
        if !length.is_multiple_of(cells) {
            bail!("{length} states do not divide into worlds of {width}x{height}");
        }
        self.checked(first..first.saturating_add(length / cells))
    }

    fn checked(&self, worlds: impl RangeBounds<usize>) -> Result<Range<usize>> {
        let start = match worlds.start_bound() {
            Bound::Included(&first) => first,
            Bound::Excluded(&before) => before.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match worlds.end_bound() {
            Bound::Included(&last) => last.saturating_add(1),
            Bound::Excluded(&end) => end,
            Bound::Unbounded => self.count,
        };
        match start <= end && end <= self.count {
            true => Ok(start..end),
            false => Err(invalid!("a batch of {} has no worlds {start}..{end}", self.count)),
        }
    }

    /// Steps all worlds. After an [`Interrupt`](crate::Interrupt) they are all at one generation,
    /// and can continue.
    ///
    /// Under [`EngineKind::Auto`], a call that would take the CPU more than a second runs on a
    /// graphics card if there is one.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        let end = self.generation.checked_add(generations).filter(|&end| end < 1 << 63);
        let end = end.ok_or_else(|| invalid!("a batch runs for fewer than 2^63 generations"))?;
        let (first, started, mut may_move) = (
            self.generation,
            std::time::Instant::now(),
            self.factory.options.engine == EngineKind::Auto,
        );
        while self.generation < end {
            Error::if_set(self.factory.options.interrupt.flag())?;
            self.generation += self.engine.advance_some(self.generation, end - self.generation)?;
            self.kind = if self.factory.options.engine == EngineKind::Auto {
                EngineKind::Cpu
            } else {
                self.kind
            };
            let ahead = (end - self.generation) as f64 / (self.generation - first) as f64;
            if started.elapsed().as_secs_f64() * ahead > WORTHWHILE_SECONDS
                && std::mem::take(&mut may_move)
            {
                self.advance_on_a_card(end)?;
            }
        }
        Ok(())
    }

    /// Steps a copy, so that the CPU can take over if there is no card or it fails.
    fn advance_on_a_card(&mut self, end: u64) -> Result<()> {
        self.factory.find_hardware_gpu();
        let Some(gpu) =
            self.factory.options.gpu.as_ref().filter(|gpu| !gpu.is_software()).map(Arc::clone)
        else {
            return Ok(());
        };
        let step_copy = || -> Result<Option<(u64, Vec<Bitmap>)>> {
            let Some(mut card) = GpuBatch::new(&gpu, self.grid(), &self.factory.rule)? else {
                return Ok(None);
            };
            card.resize(self.count)?;
            self.groups(0..self.count)
                .try_for_each(|group| card.write(group.start, self.engine.read(group)?))?;
            let mut generation = self.generation;
            while generation < end && Error::if_set(self.factory.options.interrupt.flag()).is_ok() {
                generation += card.advance_some(generation, end - generation)?;
            }
            Ok(Some((generation, card.read(0..self.count)?)))
        };
        match step_copy() {
            Ok(Some((generation, worlds))) => {
                (self.generation, self.kind) = (generation, EngineKind::Gpu);
                return self.engine.write(0, worlds);
            }
            Ok(None) => {}
            Err(_) => self.factory.options.change_device(None),
        }
        Ok(())
    }

    /// The live cells of each world.
    pub fn populations(&self) -> Result<Vec<u64>> {
        self.engine.populations()
    }

    /// For each world, what [`World::hash`] gives for its cells.
    pub fn hashes(&self) -> Result<Vec<String>> {
        Ok(self.engine.hashes()?.iter().map(ToString::to_string).collect())
    }

    /// The number of worlds.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no worlds.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number of columns of each world.
    pub fn width(&self) -> u64 {
        self.grid().width.into()
    }

    /// The number of rows of each world.
    pub fn height(&self) -> u64 {
        self.grid().height.into()
    }

    /// The rule that steps the worlds.
    pub fn rule(&self) -> &Rule {
        &self.factory.rule
    }

    /// How many generations the batch has run.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The engine that stepped last, or will step first. It is never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.kind
    }
}

impl fmt::Debug for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Batch")
            .field("len", &self.count)
            .field("grid", &format_args!("{}", self.grid()))
            .field("rule", &format_args!("{}", self.rule()))
            .field("generation", &self.generation)
            .finish_non_exhaustive()
    }
}
