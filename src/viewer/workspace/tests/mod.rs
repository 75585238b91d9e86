//! The commands, given by keys and mouse with no screen.

mod building;
mod editing;
mod links;
mod tabs;

use std::path::Path;

use super::*;
use crate::geometry::{Grid, point};
use crate::render::style::Style;
use crate::simulation::StepRequest;
use crate::viewer::control::commands::{
    GridChoice, NewWorld, PageRequest, Prompt, Selecting, SoupOptions, Tool,
};
use crate::viewer::control::keys::{Key, Keystroke};
use crate::viewer::control::state::{Button, ViewState, ZoomLimits};
use crate::viewer::control::viewing::INSTANTLY;
use crate::viewer::grid::GridOptions;
use crate::{EngineKind, Pattern, Topology, World, WorldBuilder};

/// A 40x20 torus fills them at 10 pixels a cell.
const PIXELS: [u32; 2] = [400, 200];

struct User {
    workspace: Workspace,
    clipboard: String,
    has_left: bool,
}

fn pasted(text: String) -> Command {
    Pasting::Begin(Source::Clipboard(text)).into()
}

/// The live cells of a pattern after some generations of the reference engine.
fn evolved(pattern: &Pattern, generations: u64) -> Pattern {
    let mut world =
        World::builder().pattern(pattern).engine(EngineKind::Reference).build().unwrap();
    world.advance(generations).unwrap();
    world.to_pattern().unwrap()
}

fn named_at(name: &str, x: i64, y: i64) -> Pattern {
    Pattern::named(name).unwrap().shifted(x, y)
}

impl User {
    fn of(rule: &str) -> Self {
        Self::with(World::builder().size(40, 20).rule(rule.parse().unwrap()), None)
    }

    /// `folder` is where the workspace keeps its files.
    fn with(builder: WorldBuilder, folder: Option<&Path>) -> Self {
        let builder = builder.engine(EngineKind::Cpu);
        let start = builder.spec.resolve().unwrap();
        let chosen_grid = builder.spec.names_a_grid().then_some(start.grid);
        let options = GridOptions { rewind_bytes: 1 << 26, chosen_grid, ..GridOptions::default() };
        let zoom_limits = ZoomLimits { fit: 32.0, launch: 6.0, cropped: [0.5, 1.0], hover: 2.0 };
        let view = ViewState::new(Style::DEFAULT, zoom_limits, PIXELS);
        let mut controller: Box<dyn Controller> =
            Box::new(GridController::new(view, builder.build().unwrap(), start, options));
        controller.begin(true);
        let workspace =
            Workspace::new(controller, Front::Window, folder.map(Path::to_owned), false);
        let mut user = Self { workspace, clipboard: String::new(), has_left: false };
        user.wait();
        user
    }

    fn grid(&self) -> &GridController {
        self.workspace.grid().unwrap()
    }

    fn common(&mut self) -> &mut dyn Controller {
        self.workspace.controller_mut(self.workspace.active).unwrap()
    }

    /// Until every task, seek and backup is over.
    fn wait(&mut self) {
        loop {
            match self.workspace.next_request() {
                Some(HostRequest::SetClipboard(text)) => self.clipboard = text,
                Some(HostRequest::WithClipboard(command)) => {
                    self.workspace.reply(command(self.clipboard.clone()))
                }
                Some(HostRequest::Page(PageRequest::Share(fragment))) => {
                    self.clipboard = format!("https://example.org/#{fragment}")
                }
                Some(HostRequest::Close) => self.has_left = true,
                Some(_) => {}
                None if self.workspace.shown().any(|(_, tab)| {
                    tab.controller().is_some_and(|it| it.seek_target().is_some())
                }) =>
                {
                    self.workspace.step_if_due(false);
                }
                None if self.workspace.next_work().is_some() => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                None => return,
            }
        }
    }

    fn wait_for_frames(&mut self) {
        self.workspace.prepare_frame(INSTANTLY);
        while let Some(time) = self.workspace.next_redraw() {
            std::thread::sleep(time.saturating_duration_since(Instant::now()));
            self.workspace.prepare_frame(INSTANTLY);
        }
    }

    fn gives(&mut self, input: Input) {
        self.workspace.push(input);
        self.wait();
    }

    fn send(&mut self, command: impl Into<Command>) {
        self.gives(Input::Command(command.into()));
    }

    /// `^` is Ctrl, `⌥` Alt, `⇧` Shift, a line end Enter, `\x1b` Escape and `\x7f` Delete.
    fn types(&mut self, keys: &str) {
        let mut modifier = ' ';
        for typed in keys.chars() {
            let key = match typed {
                '\n' => Key::Enter,
                '\x1b' => Key::Escape,
                '\x7f' => Key::Delete,
                '←' => Key::Left,
                '→' => Key::Right,
                '↑' => Key::Up,
                '↓' => Key::Down,
                other => Key::Character(other),
            };
            let [control, alt, shift] = ['^', '⌥', '⇧'].map(|sign| sign == modifier);
            if !"^⌥⇧".contains(typed) {
                self.gives(Input::Key(
                    Keystroke { key, control, alt, shift: shift || typed.is_uppercase() },
                    false,
                ));
            }
            modifier = typed;
        }
    }

    /// At the cell, or at its copy beyond the seam.
    fn point(&mut self, [x, y]: [i32; 2]) {
        let camera = &self.grid().view.camera;
        let pixel = camera
            .pixel_after(camera.cells_to(&point(x.into(), y.into())).map(|cells| cells + 0.5));
        self.gives(Input::Point(Some(pixel)));
    }

    fn drags(&mut self, button: Button, cells: &[[i32; 2]]) {
        self.point(cells[0]);
        self.gives(Input::Press(button, false));
        cells.iter().for_each(|&cell| self.point(cell));
        self.gives(Input::Release(Some(button)));
    }

    fn places(&mut self, name: &'static str, at: [i32; 2]) {
        self.send(Pasting::Begin(Source::Named(name)));
        self.drags(Button::Left, &[at]);
    }

    fn selects(&mut self, corners: [[i32; 2]; 2]) {
        self.send(Editing::Use(Tool::Select));
        self.drags(Button::Left, &corners);
    }

    fn cells(&self) -> Vec<[i64; 2]> {
        let all = (-10..10).flat_map(|y| (-20..20).map(move |x| [x, y]));
        all.filter(|&[x, y]| self.grid().world().cell(x, y).unwrap()).collect()
    }

    fn pattern(&self) -> Pattern {
        self.grid().world().to_pattern().unwrap()
    }

    fn error(&self) -> &str {
        let message = self.grid().view.message.as_ref();
        message.filter(|message| message.is_error).map_or("", |message| &message.text)
    }

    fn tab_names(&self) -> Vec<String> {
        self.workspace.tabs().iter().map(Tab::name).collect()
    }
}
