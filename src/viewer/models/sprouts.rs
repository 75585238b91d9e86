//! A world of sprouts that the user can inspect and save.

use crate::error::Result;
use crate::experiment::checkpointer::Checkpointer;
use crate::experiment::output::Output;
use crate::format::checkpoint::SeriesMark;
use crate::models::sprout::organism::Organism;
use crate::models::sprout::{Sprout, SproutSettings};
use crate::pattern::soup::Soup;
use crate::render::mosaic::square;
use crate::render::scene::Scene;
use crate::rule::colour::blend;
use crate::simulation::{Simulation, StepRequest};
use crate::viewer::control::actions::{Action, Group};
use crate::viewer::control::commands::{Command, HostRequest, NewWorld, SproutCommand, Time};
use crate::viewer::control::files::{free_name, saved};
use crate::viewer::control::speed::Speed;
use crate::viewer::control::state::ViewState;
use crate::viewer::control::{Controller, PointerAction, execute_common};

/// A click finds an organism within this many pixels, and at least one cell.
const REACH_PIXELS: f64 = 12.0;
const MAX_REACH_CELLS: f64 = 64.0;

pub(crate) struct SproutController {
    view: ViewState,
    pub world: Sprout,
    start: Sprout,
    /// Saves the world periodically and on closing.
    checkpointer: Option<Checkpointer>,
    /// The series position from the checkpoint that it was resumed from.
    series: SeriesMark,
    /// As it was last seen.
    pub selected: Option<Organism>,
}

impl SproutController {
    pub fn new(
        mut view: ViewState,
        world: Sprout,
        checkpointer: Option<Checkpointer>,
        series: SeriesMark,
    ) -> Result<Self> {
        view.speed = Speed::at(7);
        Ok(Self { view, start: world.try_clone()?, world, checkpointer, series, selected: None })
    }

    fn save(&mut self) -> Result<String> {
        let mut once =
            Checkpointer::new(Output::unchecked(free_name("ckpt"), |_| {}), None, 0_u8.into());
        let checkpointer = self.checkpointer.as_mut().unwrap_or(&mut once);
        checkpointer.save(&mut self.world, &self.series)?;
        Ok(saved(&checkpointer.output.path))
    }

    /// The current world is saved first, and its checkpoint is kept as a backup.
    fn restart(&mut self) -> Result<()> {
        let (has_run, world) =
            (self.world.generation() > self.start.generation(), self.start.try_clone()?);
        if has_run && self.checkpointer.is_some() {
            self.save()?;
            self.checkpointer
                .iter_mut()
                .for_each(|checkpointer| checkpointer.output.back_up_next());
        }
        (self.world, self.selected) = (world, None);
        self.view.end_run();
        Ok(())
    }
}

impl Controller for SproutController {
    fn parts(&self) -> (&ViewState, &dyn Simulation) {
        (&self.view, &self.world)
    }

    fn parts_mut(&mut self) -> (&mut ViewState, &mut dyn Simulation) {
        (&mut self.view, &mut self.world)
    }

    fn own_actions(&self) -> Vec<Action> {
        let group = Group("Sprouts");
        vec![
            group.explanation("Select an organism", &["Click"]),
            group.action("New world", &["N", "Ctrl+N"], NewWorld::NewSoup),
            group.action("Save the world", &["Ctrl+S"], Command::SaveToOwnFile),
        ]
    }

    fn hint(&self) -> String {
        "click an organism, drag pans, H for help".to_owned()
    }

    fn execute(&mut self, command: Command) -> Result<Option<HostRequest>> {
        let settings = &mut self.world.settings;
        match command {
            Command::Time(Time::Reset) => self.restart()?,
            Command::World(NewWorld::NewSoup) => {
                self.start = Sprout::new(SproutSettings { seed: Soup::fresh_seed(), ..*settings })?;
                self.restart()?;
            }
            Command::SaveToOwnFile => self.save().map(|message| self.view.tell(message))?,
            Command::Sprouts(SproutCommand::Deselect) => self.selected = None,
            Command::Sprouts(SproutCommand::SetCollisions(how)) => settings.collisions = how,
            Command::Sprouts(SproutCommand::SetMutation(rate)) => settings.mutation = rate,
            command => return execute_common(self, command),
        }
        Ok(None)
    }

    fn scene(&self) -> Scene<'_> {
        Scene::Mosaic(Box::new(|mosaic| {
            self.world.draw(mosaic);
            let contrast = blend(mosaic.theme.dead.map(|part| !part), mosaic.theme.alive, 1, 8);
            let living =
                self.selected.iter().filter_map(|selected| self.world.organism(selected.id));
            for place in living.flat_map(Organism::cells) {
                mosaic.add(square(place.map(|at| at as u32)), contrast);
            }
        }))
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        self.world.step(request)?;
        if let Some(now) = self.selected.as_ref().and_then(|old| self.world.organism(old.id)) {
            self.selected = Some(now.clone());
        }
        if self
            .checkpointer
            .as_ref()
            .is_some_and(|checkpointer| checkpointer.is_due(&self.world.generation_big()))
        {
            self.save()?;
        }
        Ok(None)
    }

    fn touch(&mut self, point: [f64; 2], _: PointerAction) -> Result<()> {
        let reach = (REACH_PIXELS / self.view.camera.scale()).clamp(1.0, MAX_REACH_CELLS) as i32;
        self.selected = self.world.organism_near(point.map(|at| at.floor() as i32), reach).cloned();
        self.view.message = None;
        Ok(())
    }

    fn has_unsaved_work(&self) -> bool {
        self.checkpointer.is_some()
    }

    fn close(&mut self) -> Result<Vec<String>> {
        self.has_unsaved_work().then(|| self.save()).into_iter().collect()
    }
}
