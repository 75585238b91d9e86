//! Chooses an engine and makes a [`World`] on it.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::World;
use super::setup::{Request, Source, Start};
use crate::engine::cpu::{CpuEngine, CpuOptions};
use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::{GpuEngine, GpuOptions};
use crate::engine::reference::ReferenceEngine;
use crate::engine::sleep::Sleep;
use crate::engine::{Engine, EngineKind, memory};
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::Pattern;
use crate::rule::{Rule, suffix};

const MAX_THREADS: usize = 4096;

/// The options of a new [`World`]. What is set here wins over what a pattern's file says.
///
/// ```
/// use toruslife::{EngineKind, Pattern, World};
///
/// let file: Pattern = "#CXRLE Gen=7\nx = 3, y = 1, rule = B3/S23:P9,5\n3o!".parse()?;
/// let world = World::builder()
///     .pattern(&file)
///     .rule("B36/S23".parse()?)
///     .engine(EngineKind::Cpu)
///     .build()?;
/// assert_eq!((world.width(), world.height(), world.generation()), (9, 5, 7));
/// assert_eq!(world.rule().to_string(), "B36/S23");
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct WorldBuilder {
    pub(crate) request: Request,
    pub(crate) engine: EngineKind,
    pub(crate) adapter: Option<String>,
    pub(crate) sleep: Sleep,
    pub(crate) memory_bytes: Option<u64>,
    /// A device that is open already, such as the window's.
    pub(crate) gpu: Option<Arc<Gpu>>,
    pub(crate) gpu_options: GpuOptions,
    pub(crate) cpu_options: CpuOptions,
}

impl WorldBuilder {
    /// Each side is 1 to 2,000,000,000 cells. The default is the pattern's own grid, or else a
    /// grid with room around the pattern, or else 1024x1024. As in Golly, a side grows to twice the
    /// range of a Larger than Life rule.
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.request.size = Some((width, height));
        self
    }

    /// The default is the pattern's own, or else a torus.
    pub fn topology(mut self, topology: Topology) -> Self {
        if self.request.topology.replace(topology).is_some_and(|earlier| earlier != topology) {
            self.request.joint = None;
        }
        self
    }

    /// Sets the size and the topology from one of Golly's grid suffixes. Only this can give a
    /// shift, or choose the twisted edges of a Klein bottle.
    ///
    /// ```
    /// let world = toruslife::World::builder().grid("K40*,20")?.build()?;
    /// assert_eq!((world.width(), world.topology()), (40, toruslife::Topology::Klein));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn grid(self, suffix: &str) -> Result<Self> {
        let grid = suffix::grid(&format!(":{}", suffix.trim_start_matches(':')))?;
        Ok(self.on(grid.ok_or_else(|| Error::Invalid(format!("`{suffix}` is no finite grid")))?))
    }

    pub(crate) fn on(mut self, grid: Grid) -> Self {
        (self.request.topology, self.request.joint) = (Some(grid.topology), Some(grid.joint));
        self.size(grid.width.into(), grid.height.into())
    }

    /// Looks in this folder for the `.rule` file that a pattern names, if none is beside it.
    pub fn rules_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.request.rule_folders.push(folder.into());
        self
    }

    /// The default is the pattern's own, or else B3/S23.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.request.rule = Some(rule);
        self
    }

    /// Loads a pattern as Golly would: with its rule, grid, position and generation.
    pub fn pattern(mut self, pattern: &Pattern) -> Self {
        let label = "the pattern".to_owned();
        self.request.sources.push(Source { label, pattern: pattern.clone(), at: None });
        self
    }

    /// An engine other than [`EngineKind::Auto`] runs the world or fails; it never hands over.
    pub fn engine(mut self, engine: EngineKind) -> Self {
        self.engine = engine;
        self
    }

    /// Runs on the graphics adapter with this in its name, or with this number in the list of
    /// `toruslife adapters`.
    pub fn adapter(mut self, name: &str) -> Self {
        self.adapter = Some(name.to_owned());
        self
    }

    /// The threads of the CPU engine. The default is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.cpu_options.threads = Some(count);
        self
    }

    /// Refuses a grid whose cells would take more memory than this.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.memory_bytes = Some(bytes);
        self
    }

    /// Makes the world.
    pub fn build(&self) -> Result<World> {
        self.build_from(&self.request.resolve()?)
    }

    pub(crate) fn build_from(&self, start: &Start) -> Result<World> {
        if let Some(count) =
            self.cpu_options.threads.filter(|count| !(1..=MAX_THREADS).contains(count))
        {
            return Err(Error::Invalid(format!(
                "cannot use {count} threads; give 1 to {MAX_THREADS}"
            )));
        }
        let mut fallback_reason = None;
        let (engine_kind, engine) = match self.engine {
            EngineKind::Auto if self.adapter.is_some() => {
                self.start_engine(EngineKind::Gpu, start)?
            }
            EngineKind::Auto => match self.open_gpu() {
                // It would use the same cores as the CPU engine, and use them worse.
                Ok(gpu) if gpu.is_software() => self.start_engine(EngineKind::Cpu, start)?,
                gpu => gpu
                    .and_then(|gpu| {
                        Self { gpu: Some(gpu), ..self.clone() }.start_engine(EngineKind::Gpu, start)
                    })
                    .or_else(|error| {
                        fallback_reason = error.to_string().lines().next().map(str::to_owned);
                        self.start_engine(EngineKind::Cpu, start)
                            .map_err(|second| roomier(error, second))
                    })?,
            },
            forced => self.start_engine(forced, start)?,
        };
        let (grid, rule, about) = (start.grid, start.rule.clone(), start.about.clone());
        let mut world =
            World { grid, rule, generation: 0, about, engine, engine_kind, fallback_reason };
        world.load(start)?;
        Ok(world)
    }

    fn open_gpu(&self) -> Result<Arc<Gpu>> {
        self.gpu.clone().map_or_else(|| Gpu::open_headless(self.adapter.as_deref()), Ok)
    }

    fn start_engine(
        &self,
        kind: EngineKind,
        start: &Start,
    ) -> Result<(EngineKind, Box<dyn Engine>)> {
        let Start { grid, ref rule, .. } = *start;
        let capped = |bytes: u64| bytes.min(self.memory_bytes.unwrap_or(u64::MAX));
        let engine: Box<dyn Engine> = match kind {
            EngineKind::Auto | EngineKind::Gpu => {
                let gpu = self.open_gpu()?;
                let bytes = capped(GpuEngine::available_bytes(&gpu));
                Box::new(GpuEngine::new(gpu, grid, rule, bytes, self.sleep, self.gpu_options)?)
            }
            EngineKind::Cpu => Box::new(CpuEngine::new(
                grid,
                rule,
                capped(memory::host_bytes()),
                self.sleep,
                self.cpu_options,
            )?),
            EngineKind::Reference => {
                Box::new(ReferenceEngine::new(grid, rule, capped(memory::host_bytes()))?)
            }
        };
        Ok((kind, engine))
    }
}

/// Of two refusals, the one that offers the larger grid.
fn roomier(first: Error, second: Error) -> Error {
    match (&first, &second) {
        (Error::TooLarge { largest_side: a, .. }, Error::TooLarge { largest_side: b, .. })
            if a > b =>
        {
            first
        }
        _ => second,
    }
}

impl fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldBuilder")
            .field("size", &self.request.size)
            .field("rule", &self.request.rule)
            .field("engine", &self.engine)
            .finish_non_exhaustive()
    }
}
