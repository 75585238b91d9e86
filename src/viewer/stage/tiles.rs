//! A Penrose tiling that the user can edit.

use std::sync::Arc;

use super::{Effect, Exhibit, Touch};
use crate::engine::EngineKind;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::models::Model;
use crate::models::penrose::rule::TileRule;
use crate::models::penrose::{Moment, Penrose};
use crate::pattern::soup::Soup;
use crate::viewer::control::commands::{Command, Editing, Making, View};
use crate::viewer::control::keys::{HelpGroup, Keystroke};
use crate::viewer::control::speed::Speed;

/// What a click puts down.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::viewer) enum Pen {
    Glider,
    State(u8),
}

#[derive(Clone)]
pub(in crate::viewer) enum Order {
    Reset,
    Clear,
    NewSoup,
    Trail,
    Take(Pen),
    /// At a point that is counted from the middle.
    Draw([f64; 2], Touch),
}

pub(crate) struct Tiles {
    penrose: Penrose,
    engine: EngineKind,
    density: f64,
    pub(in crate::viewer) pen: Pen,
    /// What the stroke draws.
    ink: u8,
    /// Where the run began, after the last edit. Nothing until the first step from there.
    start: Option<Moment>,
}

impl Tiles {
    /// `density` is that of new soups.
    pub fn new(penrose: Penrose, engine: EngineKind, density: f64) -> Self {
        let pen = if penrose.rule == TileRule::Goucher { Pen::Glider } else { Pen::State(1) };
        Self { penrose, engine, density, pen, ink: 0, start: None }
    }

    fn draw(&mut self, point: [f64; 2], touch: Touch) -> Result<()> {
        let Some(tile) = self.penrose.tiling.tile_at(point) else {
            return Ok(());
        };
        self.start = None;
        match (self.pen, touch, self.penrose.state(tile)) {
            (_, Touch::Drag, _) if self.pen == Pen::Glider && self.ink != 0 => return Ok(()),
            (_, Touch::Drag, _) => {}
            (Pen::Glider, Touch::Click, 0) => {
                self.ink = 1;
                return self.penrose.place_glider(point);
            }
            (Pen::State(state), Touch::Click, old) if old != state => self.ink = state,
            (_, Touch::Click, _) => self.ink = 0,
        }
        self.penrose.set_state(tile, self.ink);
        Ok(())
    }
}

impl Exhibit for Tiles {
    type Model = Penrose;
    type Order = Order;

    const SPEED: Speed = Speed::at(3);
    const RESET: Order = Order::Reset;
    const HELP: HelpGroup = (
        "Tiles",
        &[
            ("Click", "put down a glider or a state, or erase"),
            ("Right drag", "draw"),
            ("N  Delete", "new soup, clear"),
            ("O  T", "trail, follow the glider"),
        ],
    );

    fn model(&self) -> &Penrose {
        &self.penrose
    }

    fn advance_some(&mut self, most: u64) -> Result<Option<String>> {
        self.start.get_or_insert_with(|| self.penrose.moment());
        self.penrose.advance_some(most)
    }

    fn order_for(&self, stroke: Keystroke) -> Option<Order> {
        match stroke.command()? {
            Command::Edit(Editing::Clear) | Command::World(Making::Empty) => Some(Order::Clear),
            Command::World(Making::NewSoup) => Some(Order::NewSoup),
            Command::View(View::NextColouring) => Some(Order::Trail),
            _ => None,
        }
    }

    fn order_at(&self, point: [f64; 2], _: f64, touch: Touch) -> Option<Order> {
        Some(Order::Draw(point.map(|at| at - f64::from(self.penrose.tiling.reach)), touch))
    }

    fn carry_out(&mut self, order: Order) -> Result<Effect> {
        let starts_anew = matches!(order, Order::Reset | Order::Clear | Order::NewSoup);
        match order {
            Order::Reset => {
                self.start.take().into_iter().for_each(|start| self.penrose.go_back_to(start))
            }
            Order::Clear | Order::NewSoup => {
                self.start = None;
                self.penrose.clear();
                if matches!(order, Order::NewSoup) {
                    self.penrose.fill(Soup::new(self.density, Soup::fresh_seed())?);
                }
            }
            Order::Trail => self.penrose.keep_trail(!self.penrose.has_trail()),
            Order::Take(pen) => self.pen = pen,
            Order::Draw(point, touch) => self.draw(point, touch)?,
        }
        Ok(Effect { starts_anew, ..Effect::default() })
    }

    fn setting(&self) -> String {
        let seed = self.penrose.seed().map(|seed| format!("   seed {seed}")).unwrap_or_default();
        format!("{}{seed}   {} engine", self.penrose.title(), self.penrose.engine())
    }

    fn hint(&self) -> &'static str {
        "click edits, drag pans, H for help"
    }

    fn take_device(&mut self, gpu: &Arc<Gpu>) -> Result<Option<String>> {
        self.penrose.choose_engine(self.engine, gpu)
    }
}
