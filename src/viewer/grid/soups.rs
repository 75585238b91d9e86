//! The commands that make a new world, or give this one another grid.

use num_bigint::BigUint;

use super::GridController;
use crate::amounts;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::pattern::soup_states::default_density;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{GridChoice, NewWorld};
use crate::viewer::control::speed::Speed;
use crate::world::World;
use crate::world::history::Change;
use crate::world::setup::{InitialState, WorldSpec};

impl GridChoice {
    pub fn of(world: &World) -> Self {
        let patch = world.soup_patch();
        Self { size: format!("{}x{}", patch.width, patch.height), topology: world.topology() }
    }

    /// Returns the grid and the size of a soup. An unchanged choice keeps the world's shift, twist
    /// or infinite side.
    fn resolve(&self, world: &World) -> Result<(Grid, [u32; 2])> {
        if *self == Self::of(world) {
            return Ok((world.grid(), world.soup_patch().sides()));
        }
        let (width, height) =
            amounts::size(self.size.trim()).map_err(invalid("size", &self.size))?;
        let grid = Grid::new(width, height, self.topology)?;
        Ok((if self.topology == Topology::Infinite { Grid::PLANE } else { grid }, grid.sides()))
    }
}

pub(super) fn invalid(what: &str, text: &str) -> impl FnOnce(String) -> Error {
    move |reason: String| invalid!("`{text}` is not a valid {what}: {reason}")
}

impl GridController {
    pub fn density(&self) -> f64 {
        self.soup_options.density.unwrap_or_else(|| default_density(self.world().rule()))
    }

    pub(super) fn soup(&self, seed: u64) -> Result<Soup> {
        Soup::new(self.density(), seed)
    }

    pub(super) fn make_world(&mut self, command: NewWorld) -> Result<()> {
        match command {
            NewWorld::Empty => self.begin_empty(false)?,
            NewWorld::NewSoup => self.begin_soup(None, "")?,
            NewWorld::Soup(choice, seed) => {
                let is_chosen = choice != GridChoice::of(self.world());
                self.begin_soup(Some(choice), seed.trim())?;
                is_chosen.then(|| self.note_chosen_grid());
            }
            NewWorld::SetSoupOptions(soup_options) => self.soup_options = soup_options,
            NewWorld::Reshape(choice) => {
                let (grid, _) = choice.resolve(self.world())?;
                self.change(Change::Convert(self.world().rule().clone(), grid))?;
                self.note_chosen_grid();
            }
            NewWorld::SetNoise(typed) => self.set_noise(&typed)?,
        }
        Ok(())
    }

    /// An empty text stands for none of that randomness.
    fn set_noise(&mut self, [synchrony, flips]: &[String; 2]) -> Result<()> {
        let number = |text: &str, default: f64| match text.trim() {
            "" => Ok(default),
            text => text
                .parse()
                .map_err(|_| invalid("probability", text)("give 0 to 1, such as 0.9".to_owned())),
        };
        let (world, plain) = (self.world(), Noise::default());
        let seed = world
            .randomness()
            .map(|noise| noise.seed)
            .or(self.seed())
            .unwrap_or_else(Soup::fresh_seed);
        let noise = Noise {
            synchrony: number(synchrony, plain.synchrony)?,
            flips: number(flips, plain.flips)?,
            seed,
        };
        self.change(Change::SetNoise(noise.checked(world.grid(), world.rule())?))
    }

    /// This world's rule and grid at generation 0, with no cells, name or comments.
    fn blank(&self) -> InitialState {
        let mut start = InitialState { generation: BigUint::ZERO, ..self.world().empty_start() };
        (start.metadata.name, start.metadata.author, start.metadata.comments) = Default::default();
        start
    }

    pub(super) fn note_chosen_grid(&mut self) {
        self.options.chosen_grid = Some(self.world().grid());
    }

    /// It is the infinite plane, unless the user chose this grid or the world needs a finite one.
    pub(super) fn new_empty_world(&self) -> InitialState {
        let start = self.blank();
        let keeps_grid = self.options.chosen_grid == Some(start.grid)
            || start.noise.is_some()
            || !start.rule.keeps_empty();
        InitialState { grid: if keeps_grid { start.grid } else { Grid::PLANE }, ..start }
    }

    pub(super) fn begin_empty(&mut self, keeps_grid: bool) -> Result<()> {
        self.pause();
        let start = if keeps_grid { self.blank() } else { self.new_empty_world() };
        self.change(Change::Begin(start.into()))?;
        self.view.speed = Speed::DEFAULT;
        // The last pattern may have left the view at any distance and zoom.
        if keeps_grid { Ok(()) } else { self.reset_camera() }
    }

    pub(super) fn begin_soup(&mut self, choice: Option<GridChoice>, seed: &str) -> Result<()> {
        let seed = match seed {
            "" => Soup::fresh_seed(),
            typed => amounts::count(typed).map_err(invalid("seed", typed))?,
        };
        let world = self.world();
        let (grid, soup_size) = choice.unwrap_or_else(|| GridChoice::of(world)).resolve(world)?;
        let InitialState { grid, notes, .. } = WorldSpec::on(grid, world.rule()).resolve()?;
        let (soup, symmetry) = (Some(self.soup(seed)?), self.soup_options.symmetry);
        let noise = world.randomness().map(|noise| Noise { seed, ..noise });
        let start = InitialState { grid, noise, soup, soup_size, symmetry, notes, ..self.blank() };
        self.change(Change::Begin(start.into()))
    }
}
