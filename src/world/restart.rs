//! Gives a world the cells of a start, and describes other starts in terms of a world.

use super::World;
use super::cells::Cells;
use super::factory::{EngineFactory, EngineOptions};
use super::setup::{InitialState, WorldSpec};
use super::source::PatternSource;
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::rule::Rule;

impl EngineOptions {
    pub fn build_from(&self, start: &InitialState) -> Result<World> {
        let mut factory = EngineFactory::new(self.clone(), start.grid, &start.rule);
        factory.noise = start.noise.unwrap_or_default().checked(start.grid, &start.rule)?;
        match World::new(factory.clone(), start) {
            Err(fault @ Error::Gpu(_)) if factory.options.may_fall_back_to_cpu() => {
                factory.options.change_device(None);
                factory.fallback_reason = fault.headline();
                World::new(factory, start)
            }
            outcome => outcome,
        }
    }
}

impl World {
    fn new(factory: EngineFactory, start: &InitialState) -> Result<Self> {
        let InitialState { grid, ref rule, ref metadata, soup_size, .. } = *start;
        let cells = Cells::new(factory, start.soup.is_some())?;
        let (rule, metadata) = (rule.clone(), metadata.clone());
        let mut world = Self { grid, rule, generation: 0_u8.into(), metadata, soup_size, cells };
        world.load(start).map(|()| world)
    }

    /// Adds the start's cells to a world that is empty, or that gets a soup.
    fn load(&mut self, start: &InitialState) -> Result<()> {
        start.soup.into_iter().try_for_each(|soup| self.fill(soup, start.symmetry))?;
        self.generation = start.generation.clone();
        start.placements.iter().try_for_each(|placement| self.add_placement(placement))?;
        start.checkpoint.iter().try_for_each(|checkpoint| self.read_checkpoint(checkpoint))?;
        self.cells.make_ready_to_step()
    }

    /// Keeps the engine if the start has this world's grid, rule and noise.
    pub(crate) fn restart(&mut self, start: &InitialState) -> Result<()> {
        if (self.grid, &self.rule, self.soup_size, self.randomness())
            != (start.grid, &start.rule, start.soup_size, start.noise)
        {
            return self.cells.options().build_from(start).map(|world| *self = world);
        }
        if start.soup.is_none() {
            self.clear()?;
        }
        self.load(start).map(|()| self.metadata = start.metadata.clone())
    }

    /// An independent copy, with the same options. It shares the device and the interrupt.
    pub fn try_clone(&self) -> Result<Self> {
        self.cells.options().build_from(&self.converted(&self.rule, self.grid)?)
    }

    /// For looking ahead under the plain rule. It shares the interrupt.
    pub(crate) fn copy_without_gpu(&self, engine: EngineKind) -> Result<Self> {
        Self::builder()
            .interrupt(self.interrupt())
            .engine(engine)
            .without_gpu_search()
            .build_from(&InitialState { noise: None, ..self.converted(&self.rule, self.grid)? })
    }

    /// This world without its cells.
    pub(crate) fn empty_start(&self) -> InitialState {
        let empty = InitialState::empty(self.grid, self.rule.clone(), self.soup_size);
        InitialState {
            noise: self.randomness(),
            generation: self.generation.clone(),
            metadata: self.metadata.clone(),
            ..empty
        }
    }

    /// This world under another rule or on another grid, without the cells that lie outside it.
    pub(crate) fn converted(&self, rule: &Rule, grid: Grid) -> Result<InitialState> {
        let InitialState { grid, rule, mut notes, .. } = WorldSpec::on(grid, rule).resolve()?;
        let label = "the world".to_owned();
        let source = PatternSource {
            pattern: self.to_pattern()?.converted_for(&rule, &label)?,
            label,
            at: None,
        };
        let whole = source.on_plane();
        whole.check_extent(grid, &source.label)?;
        let placement = match grid {
            Grid::PLANE => whole,
            _ => source.cut_to(grid, &mut notes),
        };
        Ok(InitialState { grid, rule, placements: vec![placement], notes, ..self.empty_start() })
    }
}
