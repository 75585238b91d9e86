//! A Penrose tiling that the user can edit.

use crate::error::Result;
use crate::models::penrose::rule::TileRule;
use crate::models::penrose::{Penrose, PenroseSnapshot};
use crate::pattern::soup::Soup;
use crate::simulation::{Simulation, StepRequest};
use crate::viewer::control::actions::{Action, Group};
use crate::viewer::control::commands::{
    Command, Editing, HostRequest, NewWorld, TileBrush, Time, View,
};
use crate::viewer::control::speed::Speed;
use crate::viewer::control::state::ViewState;
use crate::viewer::control::{Controller, PointerAction, execute_common};

pub(crate) struct TilingController {
    pub view: ViewState,
    pub penrose: Penrose,
    density: f64,
    pub brush: TileBrush,
    /// The state that the stroke draws.
    stroke_state: u8,
    /// Where the run began, after the last edit. `None` until the first step from there.
    start: Option<PenroseSnapshot>,
}

impl TilingController {
    /// `density` is that of new soups.
    pub fn new(mut view: ViewState, penrose: Penrose, density: f64) -> Self {
        view.speed = Speed::at(3);
        let brush =
            if penrose.rule == TileRule::Goucher { TileBrush::Glider } else { TileBrush::State(1) };
        Self { view, penrose, density, brush, stroke_state: 0, start: None }
    }

    fn clear(&mut self) {
        self.start = None;
        self.penrose.clear();
        self.view.end_run();
    }
}

impl Controller for TilingController {
    fn parts(&self) -> (&ViewState, &dyn Simulation) {
        (&self.view, &self.penrose)
    }

    fn parts_mut(&mut self) -> (&mut ViewState, &mut dyn Simulation) {
        (&mut self.view, &mut self.penrose)
    }

    fn own_actions(&self) -> Vec<Action> {
        let group = Group("Tiles");
        vec![
            group.explanation("Place or erase", &["Click"]),
            group.explanation("Draw", &["Right drag"]),
            group.action("New soup", &["N"], NewWorld::NewSoup),
            group.action("Clear", &["Delete", "Ctrl+N"], Editing::Clear),
            group.action("Trail", &["O"], View::NextColouring),
        ]
    }

    fn hint(&self) -> String {
        "click edits, drag pans, H for help".to_owned()
    }

    fn execute(&mut self, command: Command) -> Result<Option<HostRequest>> {
        match command {
            Command::Time(Time::Reset) => {
                self.start.take().into_iter().for_each(|start| self.penrose.restore(start));
                self.view.end_run();
            }
            Command::Edit(Editing::Clear) => self.clear(),
            Command::World(NewWorld::NewSoup) => {
                self.clear();
                self.penrose.fill(Soup::new(self.density, Soup::fresh_seed())?);
            }
            Command::View(View::NextColouring) => {
                self.penrose.keep_trail(!self.penrose.has_trail())
            }
            Command::SetTileBrush(brush) => self.brush = brush,
            command => return execute_common(self, command),
        }
        Ok(None)
    }

    fn setting(&self) -> String {
        let seed = self.penrose.seed().map(|seed| format!("   seed {seed}")).unwrap_or_default();
        format!("{}{seed}   {} engine", self.penrose.title(), self.penrose.engine())
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        self.start.get_or_insert_with(|| self.penrose.snapshot());
        self.penrose.step(request)
    }

    fn touch(&mut self, point: [f64; 2], touch: PointerAction) -> Result<()> {
        let point = point.map(|at| at - f64::from(self.penrose.tiling.reach));
        self.view.message = None;
        let Some(tile) = self.penrose.tiling.tile_at(point) else {
            return Ok(());
        };
        self.start = None;
        match (self.brush, touch, self.penrose.state(tile)) {
            (_, PointerAction::Drag, _)
                if self.brush == TileBrush::Glider && self.stroke_state != 0 =>
            {
                return Ok(());
            }
            (_, PointerAction::Drag, _) => {}
            (TileBrush::Glider, PointerAction::Click, 0) => {
                self.stroke_state = 1;
                return self.penrose.place_glider(point);
            }
            (TileBrush::State(state), PointerAction::Click, old) if old != state => {
                self.stroke_state = state
            }
            (_, PointerAction::Click, _) => self.stroke_state = 0,
        }
        self.penrose.set_state(tile, self.stroke_state);
        Ok(())
    }
}
