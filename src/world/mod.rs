//! [`World`], the library's main type: an engine, a rule and a generation count.

mod arrays;
pub(crate) mod batch;
pub(crate) mod brush;
mod builder;
pub(crate) mod cells;
mod checkpoint;
mod device;
mod edit;
mod export;
pub(crate) mod factory;
mod gpu_search;
pub(crate) mod history;
#[cfg(feature = "window")]
pub(crate) mod look_ahead;
mod of_pattern;
pub(crate) mod placement;
#[cfg(feature = "mpi")]
pub(crate) mod ranks;
pub(crate) mod region;
mod restart;
mod selector;
pub(crate) mod setup;
mod small_pattern;
pub(crate) mod source;
pub(crate) mod storage;
pub(crate) mod timeline;

use std::fmt;
use std::ops::{ControlFlow, Range};

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::engine::EngineKind;
use crate::engine::gpu::GpuFailure;
use crate::error::{Error, Result};
use crate::geometry::{GENERATION_BITS, Grid, Topology, last_generation};
use crate::interrupt::Interrupt;
use crate::pattern::Metadata;
use crate::pattern::noise::{self, Noise};
use crate::pattern::turnover::TurnoverSeries;
use crate::rule::Rule;
pub use batch::Batch;
pub use builder::WorldBuilder;
use cells::Cells;
pub use device::Device;

/// A grid of cells, or the infinite plane, that a rule steps.
///
/// Coordinates are Golly's: x grows to the right, y downwards, and (0, 0) is the middle of the
/// grid, whose top-left cell is at (-(width / 2), -(height / 2)). On a torus, any coordinate wraps.
///
/// ```
/// use toruslife::{Pattern, World};
///
/// let mut world = World::torus(60, 30)?;
/// world.place(&Pattern::named("glider")?, 10, 10)?;
/// world.advance(100)?;
/// println!("{world}");
///
/// // The glider has moved 25 cells each way, across both seams.
/// assert_eq!(world.population()?, 5);
/// assert!(world.cell(11 + 25 - 60, 10 + 25 - 30)?);
/// # Ok::<(), toruslife::Error>(())
/// ```
pub struct World {
    grid: Grid,
    rule: Rule,
    generation: BigUint,
    /// From the files that it started with.
    metadata: Metadata,
    /// The sides that a soup has where the grid's are infinite.
    soup_size: [u32; 2],
    cells: Cells,
}

impl World {
    /// An empty torus under B3/S23, on the fastest engine that can hold it.
    pub fn torus(width: u64, height: u64) -> Result<Self> {
        Self::builder().size(width, height).build()
    }

    /// Like [`World::torus`], but with dead edges.
    pub fn bounded(width: u64, height: u64) -> Result<Self> {
        Self::builder().size(width, height).topology(Topology::Bounded).build()
    }

    /// The infinite plane under B3/S23.
    ///
    /// ```
    /// use toruslife::{BigInt, BigUint, Pattern, World};
    ///
    /// let mut world = World::infinite()?;
    /// world.place(&Pattern::named("glider")?, 0, 0)?;
    /// world.advance_big(&BigUint::from(2_u8).pow(100))?;
    ///
    /// // A glider moves a cell in four generations.
    /// let [columns, _] = world.bounds()?.unwrap();
    /// assert_eq!(columns.start, BigInt::from(2).pow(98));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn infinite() -> Result<Self> {
        Self::builder().topology(Topology::Infinite).build()
    }

    /// Starts a world with a chosen rule, engine or pattern file.
    pub fn builder() -> WorldBuilder {
        WorldBuilder::default()
    }

    /// Steps the world, and returns when the last cell is computed.
    ///
    /// The first long run on a graphics adapter starts with about 3 seconds of finding its fastest
    /// kernel. The answer is kept in the user's cache folder.
    pub fn advance(&mut self, generations: u64) -> Result<()> {
        self.advance_watched(generations, |_| ControlFlow::Continue(()))
    }

    /// Like [`World::advance`], for any number of generations. The count goes up to 2^1000.
    pub fn advance_big(&mut self, generations: &BigUint) -> Result<()> {
        self.advance_by(generations, |_| ControlFlow::Continue(()))
    }

    /// Like [`World::advance`], but calls `watch` with the generation many times a second.
    /// If that breaks, the world stays at that generation and can continue later.
    ///
    /// ```
    /// use std::ops::ControlFlow;
    ///
    /// let mut world = toruslife::World::torus(256, 256)?;
    /// world.place(&toruslife::Pattern::named("glider")?, 0, 0)?;
    /// world.advance_watched(1 << 60, |generation| match generation {
    ///     0..100 => ControlFlow::Continue(()),
    ///     _ => ControlFlow::Break(()),
    /// })?;
    /// assert!((100..1 << 60).contains(&world.generation()));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn advance_watched(
        &mut self,
        generations: u64,
        mut watch: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<()> {
        self.advance_by(&generations.into(), |world| watch(world.generation()))
    }

    pub(crate) fn advance_by(
        &mut self,
        generations: &BigUint,
        mut watch: impl FnMut(&Self) -> ControlFlow<()>,
    ) -> Result<()> {
        let end = self.generation_after(generations)?;
        self.tune_for(generations)?;
        while self.generation < end {
            Error::if_set(self.interrupt().flag())?;
            let left = &end - &self.generation;
            self.advance_some(&left, left.to_f64().unwrap_or(f64::MAX), None)?;
            if watch(self).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Works for one time slice towards `most` more generations. `auto` changes engines only if
    /// that should pay within the `horizon` of generations that are still to come. A `series` gets
    /// the counts of each generation.
    pub(crate) fn advance_some(
        &mut self,
        most: &BigUint,
        horizon: f64,
        series: Option<&mut TurnoverSeries>,
    ) -> Result<()> {
        let most = (last_generation() - &self.generation).min(most.clone());
        if most != BigUint::ZERO {
            self.generation +=
                self.cells.advance_some(self.low_generation(), &most, horizon, series)?;
        }
        Ok(())
    }

    /// All that an engine needs of the generation: its parity, and which draws it makes.
    pub(crate) fn low_generation(&self) -> u64 {
        self.generation.iter_u64_digits().next().unwrap_or(0) % (1 << noise::PERIOD_BITS)
    }

    pub(crate) fn generation_after(&self, generations: &BigUint) -> Result<BigUint> {
        Some(&self.generation + generations).filter(|end| *end <= last_generation()).ok_or_else(|| {
            invalid!("{generations} generations after generation {} is past the limit of 2^{GENERATION_BITS}",
                self.generation)
        })
    }

    /// Compiles what a run of this length needs, so that timing the run counts only stepping.
    pub(crate) fn prepare(&mut self, generations: &BigUint) -> Result<()> {
        self.generation_after(generations)?;
        self.tune_for(generations)?;
        let generation = self.low_generation();
        self.cells.storage_mut().prepare(generation, saturated(generations))
    }

    fn tune_for(&mut self, generations: &BigUint) -> Result<()> {
        self.cells.make_ready_to_step()?;
        self.cells.storage_mut().tune_for(saturated(generations))
    }

    /// How many generations the world has run, counting those of the file that it came from, or
    /// `u64::MAX` if there are more.
    pub fn generation(&self) -> u64 {
        saturated(&self.generation)
    }

    /// Like [`World::generation`], however many there are.
    pub fn generation_big(&self) -> &BigUint {
        &self.generation
    }

    /// The number of live cells, which are those in any state but 0. It is an error if there are
    /// more than `u64::MAX`.
    pub fn population(&self) -> Result<u64> {
        let count = self.population_big()?;
        count
            .to_u64()
            .ok_or_else(|| invalid!("a population of {count} needs `World::population_big`"))
    }

    /// Like [`World::population`], however many there are.
    pub fn population_big(&self) -> Result<BigUint> {
        self.cells.population()
    }

    /// The x and the y positions of the smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Result<Option<[Range<BigInt>; 2]>> {
        self.cells.bounds()
    }

    /// A digest of the live cells, their states and their positions, the same on every engine and
    /// machine. It tells worlds apart, but is no defence against someone who sets out to forge one.
    pub fn hash(&self) -> Result<String> {
        Ok(self.cells.hash()?.to_string())
    }

    /// The number of columns, or as in Golly 0 if there is no end to them.
    pub fn width(&self) -> u64 {
        self.grid.width.into()
    }

    /// The number of rows, or 0 if there is no end to them.
    pub fn height(&self) -> u64 {
        self.grid.height.into()
    }

    /// What lies beyond the edges.
    pub fn topology(&self) -> Topology {
        self.grid.topology
    }

    /// The rule that steps the cells.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The probability that a cell follows the rule in a generation. See
    /// [`WorldBuilder::synchrony`].
    pub fn synchrony(&self) -> f64 {
        self.randomness().unwrap_or_default().synchrony
    }

    /// The probability that a cell flips in a generation. See [`WorldBuilder::noise`].
    pub fn noise(&self) -> f64 {
        self.randomness().unwrap_or_default().flips
    }

    /// The seed of the random updates, if there are any. See [`WorldBuilder::noise_seed`].
    pub fn noise_seed(&self) -> Option<u64> {
        self.randomness().map(|noise| noise.seed)
    }

    pub(crate) fn randomness(&self) -> Option<Noise> {
        self.cells.factory().noise
    }

    /// Switches to another rule, with the same cells, grid and generation. Nothing that HashLife
    /// has remembered is kept. From a History rule to one of two states, the odd states stay alive.
    /// After an error, such as for a state that the rule lacks, the world is as it was.
    ///
    /// ```
    /// let mut world = toruslife::World::infinite()?;
    /// world.place(&toruslife::Pattern::named("block")?, 0, 0)?;
    /// world.advance(8)?;
    /// world.set_rule("B3/S".parse()?)?;
    /// world.advance(8)?;
    /// assert_eq!(world.population()?, 0);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn set_rule(&mut self, rule: Rule) -> Result<()> {
        let start = self.converted(&rule, self.grid)?;
        for placement in &start.placements {
            placement.check_states(&rule, "the pattern")?;
        }
        *self = self.cells.options().build_from(&start)?;
        Ok(())
    }

    /// The engine that really runs now, so never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.cells.engine()
    }

    /// The name of the graphics adapter, if the GPU engine runs.
    pub fn adapter(&self) -> Option<&str> {
        let gpu = self.cells.options().gpu.as_ref().filter(|_| self.engine() == EngineKind::Gpu)?;
        Some(&gpu.info.name)
    }

    /// The device that the world was given or has opened, whichever engine runs now.
    pub fn device(&self) -> Option<Device> {
        self.cells.options().gpu.clone().map(Device)
    }

    pub(crate) fn interrupt(&self) -> &Interrupt {
        &self.cells.options().interrupt
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    pub(crate) fn cells(&self) -> &Cells {
        &self.cells
    }

    /// Whether it has a device that has reported an error.
    pub(crate) fn is_device_lost(&self) -> bool {
        self.cells.options().gpu.as_ref().is_some_and(|gpu| gpu.check().is_err())
    }

    pub(crate) fn engine_fault(&self) -> Option<&GpuFailure> {
        self.cells.gpu_engine()?.fault()
    }

    pub(crate) fn device_fault(&self) -> Option<Error> {
        let reported = self.cells.options().gpu.as_ref()?.check().err();
        reported.or_else(|| Some(Error::Gpu(self.engine_fault()?.reason.clone())))
    }

    pub(crate) fn fallback_reason(&self) -> Option<&str> {
        self.cells.factory().fallback_reason.as_deref()
    }
}

pub(crate) fn saturated(count: &BigUint) -> u64 {
    count.to_u64().unwrap_or(u64::MAX)
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("grid", &format_args!("{}", self.grid))
            .field("rule", &format_args!("{}", self.rule))
            .field("generation", &self.generation)
            .field("engine", &self.engine())
            .finish_non_exhaustive()
    }
}
