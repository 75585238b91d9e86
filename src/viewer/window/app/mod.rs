//! Shares one thread among input, stepping and drawing, each in short slices.

mod events;
mod rescue;

use std::time::{Duration, Instant};

use egui::Rect;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;

use super::dialogs::Dialogs;
use super::gui::Gui;
use super::panel::{self, Panel};
use super::screen::Screen;
use super::{bar, marks, sheets};
use crate::error::Result;
use crate::render::Renderer;
use crate::render::view::Pass;
use crate::viewer::Launch;
use crate::viewer::control::Controller;
use crate::viewer::control::viewing::Scales;

const SCALES: Scales = Scales { fit: 32.0, launch: 6.0, cropped: 0.5, naming: 2.0 };

/// What egui shows for the first time needs a few passes to find its size. Each is far quicker than
/// a frame.
const MAX_PASSES: u32 = 4;

/// How long to leave a surface alone that gave no texture.
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct App {
    controller: Controller,
    modifiers: ModifiersState,
    cursor: Option<[f64; 2]>,
    renderer: Renderer,
    gui: Gui,
    panel: Panel,
    dialogs: Dialogs,
    screen: Screen,
    title: String,
    is_closing: bool,
    /// The revision of the cells in the newest map, and when work on that map began.
    mapped: (Option<u64>, Instant),
    /// Changed cells get no new map before this time, so that drawing leaves time for stepping.
    next_map: Instant,
    wants_frame: bool,
    frame_requested: bool,
    next_frame: Instant,
    frame_interval: Duration,
    last_glide: Instant,
    /// When devices have failed of late.
    faults: Vec<Instant>,
    tell: fn(&str),
}

impl App {
    pub fn new(screen: Screen, mut launch: Launch) -> Result<Self> {
        launch.builder.gpu = Some(screen.gpu.clone());
        let (now, panel, tell) = (Instant::now(), Panel::new(&screen), launch.tell);
        let controller = launch.open(SCALES, viewport(&screen, &panel))?;
        Ok(Self {
            renderer: Renderer::new(&screen.gpu, controller.world().rule(), controller.looks()),
            controller,
            modifiers: ModifiersState::default(),
            cursor: None,
            gui: Gui::new(&screen),
            panel,
            dialogs: Dialogs::default(),
            title: String::new(),
            is_closing: false,
            mapped: (None, now),
            next_map: now,
            wants_frame: true,
            frame_requested: false,
            next_frame: now,
            frame_interval: screen.frame_interval(),
            last_glide: now,
            faults: Vec::new(),
            tell,
            screen,
        })
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        if !self.controller.camera().is_gliding() {
            self.last_glide = Instant::now() - self.frame_interval;
        }
        let outcome = match event {
            WindowEvent::RedrawRequested => self.draw_frame(),
            event => {
                self.wants_frame |= self.take_input(&event);
                Ok(())
            }
        };
        if self.is_closing {
            event_loop.exit();
        }
        outcome
    }

    /// Lays out all that egui shows, and obeys what was clicked.
    fn think(&mut self) {
        let Self { controller, gui, panel, dialogs, screen, .. } = self;
        let (status, mut commands) = (controller.status(), Vec::new());
        let software = if screen.gpu.is_software() { ", a software adapter" } else { "" };
        let adapter = format!("{}{software}", screen.gpu.info.name);
        gui.think(screen, |ui| {
            let size =
                controller.camera().viewport().map(|side| side as f32 / ui.pixels_per_point());
            let viewport = Rect::from_min_size(egui::Pos2::ZERO, size.into());
            marks::paint(&ui.painter_at(viewport), controller);
            commands.extend(bar::show(ui, &status, &adapter, panel.is_shown));
            commands.extend(panel.show(ui, controller));
            commands.extend(
                controller.sheet().and_then(|sheet| sheets::show(ui, viewport, controller, sheet)),
            );
            commands.extend(dialogs.show(ui, controller));
            if let Some(message) = controller.message().filter(|_| controller.question().is_none())
            {
                bar::show_message(ui, viewport, message);
            }
        });
        if self.title != status.title {
            self.screen.window.set_title(&status.title);
            self.title = status.title;
        }
        self.wants_frame |= !commands.is_empty();
        let had_question = self.controller.question().is_some();
        commands.into_iter().for_each(|command| self.obey(command));
        if had_question && self.controller.question().is_none() {
            // Its field would otherwise take the next key.
            self.think();
        }
        self.point();
    }

    fn restyle(&mut self) {
        if self.renderer.restyle(self.controller.world().rule(), self.controller.looks()) {
            self.mapped.0 = None;
        }
    }

    /// Does one slice of work between events, and says when to come back.
    pub fn work(&mut self) -> ControlFlow {
        let is_due = |time: Option<Instant>| time.is_some_and(|time| time <= Instant::now());
        if is_due(self.frame_time()) {
            self.screen.window.request_redraw();
            self.frame_requested = true;
        } else if self.renderer.is_busy() {
            self.continue_map();
            self.wants_frame |= !self.renderer.is_busy();
        } else if is_due(self.minimap_time()) {
            let worked = self.panel.minimap.work(&self.controller, &mut self.gui.renderer);
            self.wants_frame |=
                worked.inspect_err(|error| self.controller.complain(error)).unwrap_or(true);
        } else if is_due(self.step_time()) {
            self.wants_frame |= self.controller.step_some(self.shows_each_step());
        }
        let busy = self.renderer.is_busy().then(Instant::now);
        let times = [self.frame_time(), self.step_time(), self.minimap_time(), busy];
        times.into_iter().flatten().min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    fn minimap_time(&self) -> Option<Instant> {
        self.panel.minimap.next_work().filter(|_| self.screen.is_visible())
    }

    /// Age, trails and heat come from the pictures, so then each step waits for its own.
    fn shows_each_step(&self) -> bool {
        self.controller.shows_each_step() && self.screen.is_visible()
    }

    fn step_time(&self) -> Option<Instant> {
        let waits = self.shows_each_step() && self.has_stale_map();
        self.controller.session().next_step().filter(|_| !waits)
    }

    /// When to ask for the next frame. Wayland may never grant it, and stepping goes on regardless.
    fn frame_time(&self) -> Option<Instant> {
        let now =
            (self.wants_frame || self.controller.camera().is_gliding()).then_some(self.next_frame);
        let for_cells = self.map_time().filter(|_| !self.renderer.is_busy());
        let times = [now, for_cells, self.controller.next_news(), self.gui.next_change];
        let time = times.into_iter().flatten().min()?.max(self.next_frame);
        (!self.frame_requested && self.screen.is_visible()).then_some(time)
    }

    fn has_stale_map(&self) -> bool {
        self.mapped.0 != Some(self.controller.session().revision())
    }

    /// When the cells are to get a new map, if they have changed.
    fn map_time(&self) -> Option<Instant> {
        let is_behind = self.step_time().is_some_and(|time| time <= Instant::now());
        self.has_stale_map().then_some(if is_behind { self.next_map } else { self.mapped.1 })
    }

    fn continue_map(&mut self) {
        self.restyle();
        let worked = self.renderer.continue_map(self.controller.world());
        worked.unwrap_or_else(|error| self.controller.complain(&error));
        self.next_map = Instant::now() + self.mapped.1.elapsed();
    }

    fn draw_frame(&mut self) -> Result<()> {
        let started = Instant::now();
        self.frame_requested = false;
        let Some(frame) = self.screen.acquire()? else {
            (self.wants_frame, self.next_frame) = (true, started + RETRY);
            return Ok(());
        };
        self.wants_frame = false;
        let elapsed = started - std::mem::replace(&mut self.last_glide, started);
        self.controller.prepare_frame(elapsed);
        for _ in 0..MAX_PASSES {
            self.think();
            if self.gui.next_change.is_none_or(|time| time > Instant::now()) {
                break;
            }
        }
        self.restyle();
        let cells_are_due = self.map_time().is_some_and(|time| time <= started);
        let camera = self.controller.camera();
        if !self.renderer.is_busy() && (cells_are_due || !self.renderer.covers(camera)) {
            let begun = self.renderer.begin_map(camera, self.controller.world());
            begun.unwrap_or_else(|error| self.controller.complain(&error));
            self.mapped = (Some(self.controller.session().revision()), started);
            // A map of several slices misses this frame anyway, and would only hold it up.
            if self.renderer.is_nearly_done() {
                self.continue_map();
            }
        }

        let gpu = &self.screen.gpu;
        gpu.check()?;
        let (mut uploads, mut encoder) = (gpu.encoder("panel"), gpu.encoder("frame"));
        let mut pass = Pass::onto(&frame.texture, &mut encoder);
        self.renderer.draw(&mut pass, self.controller.camera());
        self.gui.draw(gpu, &mut uploads, &mut pass);
        drop(pass);
        gpu.queue.submit([uploads.finish(), encoder.finish()]);
        self.screen.present(frame);
        // Otherwise this frame's time would be taken for that of the next slice of stepping.
        gpu.wait()?;
        // A slow frame leaves a moment for stepping, so that dragging does not stop the world.
        self.next_frame =
            (started + self.frame_interval).max(Instant::now() + self.frame_interval / 8);
        Ok(())
    }
}

/// The part of the window beside the panel and above the status bar.
fn viewport(screen: &Screen, panel: &Panel) -> [u32; 2] {
    let taken = [if panel.is_shown { panel::WIDTH } else { 0.0 }, bar::HEIGHT];
    let pixels = taken.map(|points| (f64::from(points) * screen.window.scale_factor()) as u32);
    [0, 1].map(|axis| screen.size()[axis].saturating_sub(pixels[axis]))
}
