//! [`World`], the library's front door: an engine, a rule and a generation count.

mod builder;
mod edit;
mod export;
pub(crate) mod placement;
pub(crate) mod setup;

use std::fmt;
use std::ops::ControlFlow;

use crate::engine::{Engine, EngineKind};
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::About;
use crate::rule::Rule;
pub use builder::WorldBuilder;

/// A grid of cells that a rule steps.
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
    generation: u64,
    /// From the files that it started with.
    about: About,
    engine: Box<dyn Engine>,
    engine_kind: EngineKind,
    /// Why `auto` could not use the engine that it wanted.
    fallback_reason: Option<String>,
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

    /// Like [`World::advance`], but calls `watch` with the generation many times a second.
    /// If that breaks, the world stays at that generation and can go on later.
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
        let end = self.generation_after(generations)?;
        self.engine.tune_for(generations)?;
        while self.generation < end {
            self.advance_some(end - self.generation)?;
            if watch(self.generation).is_break() {
                break;
            }
        }
        Ok(())
    }

    /// Works for one time slice towards this many more generations.
    pub(crate) fn advance_some(&mut self, most: u64) -> Result<()> {
        if let most @ 1.. = most.min(u64::MAX - self.generation) {
            self.generation += self.engine.advance_some(self.generation, most)?;
        }
        Ok(())
    }

    fn generation_after(&self, generations: u64) -> Result<u64> {
        self.generation.checked_add(generations).ok_or_else(|| {
            Error::Invalid(format!(
                "{generations} generations after generation {} is past the limit of 2^64 - 1",
                self.generation
            ))
        })
    }

    /// Compiles what a run of this length needs, so that timing the run counts only stepping.
    pub(crate) fn prepare(&mut self, generations: u64) -> Result<()> {
        self.generation_after(generations)?;
        self.engine.tune_for(generations)?;
        self.engine.prepare(self.generation, generations)
    }

    /// How many generations the world has run, counting those of the file that it came from.
    pub fn generation(&self) -> u64 {
        self.generation
    }

    /// The number of live cells, which are those in any state but 0.
    pub fn population(&self) -> Result<u64> {
        self.engine.population()
    }

    /// A digest of the live cells, their states and their positions, the same on every engine and machine.
    /// It tells worlds apart, but is no defence against someone who sets out to forge one.
    pub fn hash(&self) -> Result<String> {
        Ok(self.engine.hash()?.to_string())
    }

    /// The number of columns.
    pub fn width(&self) -> u64 {
        self.grid.width.into()
    }

    /// The number of rows.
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

    /// The engine that really runs, so never [`EngineKind::Auto`].
    pub fn engine(&self) -> EngineKind {
        self.engine_kind
    }

    /// The name of the graphics adapter, if the GPU engine runs.
    pub fn adapter(&self) -> Option<&str> {
        self.engine.as_gpu().map(|engine| engine.gpu().info.name.as_str())
    }

    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }

    pub(crate) fn cells(&self) -> &dyn Engine {
        self.engine.as_ref()
    }

    pub(crate) fn fallback_reason(&self) -> Option<&str> {
        self.fallback_reason.as_deref()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World")
            .field("grid", &format_args!("{}", self.grid))
            .field("rule", &format_args!("{}", self.rule))
            .field("generation", &self.generation)
            .field("engine", &self.engine_kind)
            .finish_non_exhaustive()
    }
}
