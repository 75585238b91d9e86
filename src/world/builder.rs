//! The options of a new [`World`].

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Batch;
use super::factory::EngineOptions;
use super::setup::{InitialState, WorldSpec};
use super::source::PatternSource;
use super::{Device, World};
use crate::engine::EngineKind;
use crate::error::Result;
use crate::format::checkpoint::Checkpoint;
use crate::geometry::{Grid, Topology};
use crate::interrupt::Interrupt;
use crate::pattern::Pattern;
use crate::pattern::symmetry::Symmetry;
use crate::rule::{Rule, find, suffix};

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
    pub(crate) spec: WorldSpec,
    pub(crate) options: EngineOptions,
}

impl WorldBuilder {
    /// Each side is 1 to 2,000,000,000 cells. Without a size, a pattern runs on its own grid or on
    /// the infinite plane, and an empty world is 1024x1024. On the infinite plane, this is the size
    /// of a soup. As in Golly, a side grows to twice the range of a Larger than Life rule.
    pub fn size(mut self, width: u64, height: u64) -> Self {
        self.spec.size = Some((width, height));
        self
    }

    /// A size alone means a torus. A finite topology with no size gets room around the pattern.
    pub fn topology(mut self, topology: Topology) -> Self {
        self.spec.topology = Some(topology);
        self
    }

    /// Sets the size and the topology from one of Golly's grid suffixes. Only this can give a
    /// shift, choose the twisted edges of a Klein bottle, or make one side infinite with a 0.
    ///
    /// ```
    /// let world = toruslife::World::builder().grid("K40*,20")?.build()?;
    /// assert_eq!((world.width(), world.topology()), (40, toruslife::Topology::Klein));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn grid(self, suffix: &str) -> Result<Self> {
        let grid = suffix::grid(&format!(":{}", suffix.trim_start_matches(':')))?;
        Ok(self.on(grid.ok_or_else(|| invalid!("`{suffix}` is no grid"))?))
    }

    pub(crate) fn on(mut self, grid: Grid) -> Self {
        (self.spec.grid, self.spec.size, self.spec.topology) = (Some(grid), None, None);
        self
    }

    /// Looks in this folder for the `.rule` file that a pattern names, if none is beside it.
    pub fn rules_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.spec.rule_folders.push(folder.into());
        self
    }

    /// The default is the pattern's own, or else B3/S23.
    pub fn rule(mut self, rule: Rule) -> Self {
        self.spec.rule = Some(rule);
        self
    }

    /// Takes a rule as `--rule` does: a notation, a name or the path of a rule file, perhaps with a
    /// grid suffix. A [`size`](Self::size) or a [`topology`](Self::topology) replaces that part of
    /// the suffix.
    ///
    /// ```
    /// let world = toruslife::World::builder().rule_string("HighLife:P30,20")?.build()?;
    /// assert_eq!((world.rule().to_string(), world.width()), ("B36/S23".to_owned(), 30));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn rule_string(mut self, text: &str) -> Result<Self> {
        let headers = || self.spec.sources.iter().map(|source| &source.pattern.header);
        let beside = headers().filter_map(|header| header.folder());
        let folders = Vec::from_iter(beside.chain(self.spec.rule_folders.clone()));
        let packed = Vec::from_iter(headers().flat_map(|header| &*header.packed_rules));
        let (rule, grid) = find::with_grid_among(text, &packed, &folders)?;
        (self.spec.rule, self.spec.grid) = (Some(rule), grid.or(self.spec.grid));
        Ok(self)
    }

    /// Starts with the soup that `--seed` gives, under any patterns.
    pub fn soup(mut self, seed: u64) -> Self {
        self.spec.seed = Some(seed);
        self
    }

    /// The share of live cells in the [`soup`](Self::soup). The default is 0.5, but under cyclic
    /// rules all states are equally likely.
    pub fn density(mut self, density: f64) -> Self {
        self.spec.density = Some(density);
        self
    }

    /// The symmetry of the [`soup`](Self::soup).
    pub fn symmetry(mut self, symmetry: Symmetry) -> Self {
        self.spec.symmetry = symmetry;
        self
    }

    /// Makes updating asynchronous: in each generation, a cell takes its rule's next state with this
    /// probability, and otherwise keeps its own. The default is 1. A lower value needs a finite grid
    /// and a two-state rule in B/S, MAP or Wolfram notation.
    ///
    /// ```
    /// let builder = toruslife::World::builder().size(64, 64).synchrony(0.5).noise_seed(7);
    /// let [mut whole, mut halves] = [builder.build()?, builder.build()?];
    /// whole.fill_soup(0.5, 1)?;
    /// halves.fill_soup(0.5, 1)?;
    /// whole.advance(100)?;
    /// halves.advance(50)?;
    /// halves.advance(50)?;
    /// assert_eq!(whole.hash()?, halves.hash()?);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn synchrony(mut self, probability: f64) -> Self {
        self.spec.noise.synchrony = probability;
        self
    }

    /// After its update in each generation, a cell flips with this probability. The default is 0. It
    /// has the same needs as [`synchrony`](Self::synchrony).
    pub fn noise(mut self, probability: f64) -> Self {
        self.spec.noise.flips = probability;
        self
    }

    /// Each draw of synchrony and noise is a pure function of this seed, the generation and the
    /// position, on any engine. The default is 0.
    pub fn noise_seed(mut self, seed: u64) -> Self {
        self.spec.noise.seed = seed;
        self
    }

    /// Loads a pattern as Golly would: with its rule, grid, position and generation.
    pub fn pattern(mut self, pattern: &Pattern) -> Self {
        let label = "the pattern".to_owned();
        self.spec.sources.push(PatternSource { label, pattern: pattern.clone(), at: None });
        self
    }

    /// An engine other than [`EngineKind::Auto`] runs the world or fails; it never hands over.
    pub fn engine(mut self, engine: EngineKind) -> Self {
        self.options.engine = engine;
        self
    }

    /// Runs on the graphics adapter with this in its name, or with this number in the list of
    /// `toruslife adapters`.
    pub fn adapter(mut self, name: &str) -> Self {
        self.options.adapter = Some(name.to_owned());
        self
    }

    /// Uses this device wherever the world needs one.
    pub fn device(mut self, device: &Device) -> Self {
        self.options.gpu = Some(Arc::clone(&device.0));
        self
    }

    /// For a world that is done before an adapter would have opened.
    pub(crate) fn without_gpu_search(mut self) -> Self {
        self.options.skips_gpu_search = true;
        self
    }

    /// Lets this stop the world's long calls.
    pub fn interrupt(mut self, interrupt: &Interrupt) -> Self {
        self.options.interrupt = interrupt.clone();
        self
    }

    /// The threads of the CPU engine and of HashLife. The default is one for each core.
    pub fn threads(mut self, count: usize) -> Self {
        self.options.cpu_options.threads = Some(count);
        self
    }

    /// The most memory that the cells, and HashLife's results, may take. HashLife forgets results
    /// to stay within it, and whatever still does not fit is an error. The default is half of all
    /// memory, or for a finite grid nearly all that is free.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.options.memory_bytes = Some(bytes);
        self
    }

    /// Makes the world.
    pub fn build(&self) -> Result<World> {
        self.build_from(&self.spec.resolve()?)
    }

    /// What a user should be told about the world that this builds, a line each: that a file ends
    /// too soon, that cells outside its own grid are dropped, or that the grid is not as asked.
    pub fn notes(&self) -> Result<Vec<String>> {
        Ok(self.spec.resolve()?.notes)
    }

    /// Continues a checkpoint with its own cells, rule, grid and noise. Of this builder, only the
    /// choice of the engine and its resources counts. `None` if the file is no checkpoint.
    pub fn resume(&self, path: impl AsRef<Path>) -> Result<Option<World>> {
        let resume = |checkpoint| self.build_from(&InitialState::of_checkpoint(checkpoint));
        Checkpoint::open(path.as_ref())?.map(resume).transpose()
    }

    /// Like [`resume`](Self::resume), for what [`World::to_checkpoint`] gives.
    ///
    /// ```
    /// let world = toruslife::World::builder().size(64, 64).soup(1).noise(0.01).build()?;
    /// let copy = toruslife::World::builder().resume_from_bytes(&world.to_checkpoint()?)?;
    /// assert_eq!((copy.hash()?, copy.noise()), (world.hash()?, 0.01));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn resume_from_bytes(&self, bytes: &[u8]) -> Result<World> {
        let checkpoint = Checkpoint::of_bytes(bytes.into(), "the checkpoint".as_ref())?;
        self.build_from(&InitialState::of_checkpoint(checkpoint))
    }

    /// Makes `count` empty worlds of this grid and rule, which are stepped together. The grid must be
    /// finite. A batch takes no pattern, soup, synchrony or noise, and does not run on HashLife.
    pub fn batch(&self, count: usize) -> Result<Batch> {
        self.check_threads()?;
        Batch::of(&self.spec.resolve()?, &self.options, count)
    }

    pub(crate) fn check_threads(&self) -> Result<()> {
        self.options.cpu_options.check_threads()
    }

    pub(crate) fn build_from(&self, start: &InitialState) -> Result<World> {
        self.check_threads()?;
        self.options.build_from(start)
    }
}

impl fmt::Debug for WorldBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WorldBuilder")
            .field("size", &self.spec.size)
            .field("rule", &self.spec.rule)
            .field("engine", &self.options.engine)
            .finish_non_exhaustive()
    }
}
