//! Shares one thread among input, stepping and drawing, each in short slices.

use std::time::{Duration, Instant};

use winit::event::{ElementState, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;
use winit::window::Fullscreen;

use super::commands::Command;
use super::follower::Follower;
use super::hud::{BAR_HEIGHT, Hud, Status};
use super::pointer::Pointer;
use super::screen::Screen;
use super::screenshot;
use super::session::Session;
use super::speed::Speed;
use crate::error::Result;
use crate::pattern::soup::Soup;
use crate::render::camera::Camera;
use crate::render::photo::Photographer;
use crate::render::theme::Theme;
use crate::render::{Renderer, begin_pass};

/// A pattern that is fitted gets no larger cells than this, and at launch room to grow.
const FIT_SCALE: f64 = 32.0;
const LAUNCH_SCALE: f64 = 6.0;

/// An arrow key pans by this share of the window's shorter side.
const PAN_SHARE: f64 = 0.125;
const NOTCHES_PER_DOUBLING: f64 = 3.0;
const PIXELS_PER_NOTCH: f64 = 40.0;

/// How long to leave a surface alone that gave no texture.
const RETRY: Duration = Duration::from_millis(100);

pub(super) struct App {
    session: Session,
    camera: Camera,
    follower: Follower,
    pointer: Pointer,
    modifiers: ModifiersState,
    grid_lines: bool,
    theme: Theme,
    /// Shown in the bar until the next key.
    message: Option<String>,
    renderer: Renderer,
    hud: Hud,
    screen: Screen,
    title: String,
    /// The revision of the cells in the newest map, and when work on that map began.
    mapped: (u64, Instant),
    /// Changed cells get no new map before this time, so that drawing leaves time for stepping.
    next_map: Instant,
    wants_frame: bool,
    frame_requested: bool,
    next_frame: Instant,
    frame_interval: Duration,
    last_glide: Instant,
}

impl App {
    pub fn new(screen: Screen, session: Session, theme: Theme) -> Result<Self> {
        let now = Instant::now();
        let mut app = Self {
            camera: Camera::new(session.world().grid(), viewport(&screen)),
            follower: Follower::new(!session.world().grid().is_finite()),
            renderer: Renderer::new(&screen.gpu, screen.format(), session.world().rule(), theme),
            session,
            pointer: Pointer::default(),
            modifiers: ModifiersState::default(),
            grid_lines: true,
            theme,
            message: None,
            hud: Hud::new(&screen.gpu, screen.format()),
            title: String::new(),
            mapped: (0, now),
            next_map: now,
            wants_frame: true,
            frame_requested: false,
            next_frame: now,
            frame_interval: screen.frame_interval(),
            last_glide: now,
            screen,
        };
        let is_far_out = app.session.seed().is_none() && app.camera.scale() < LAUNCH_SCALE / 2.0;
        if is_far_out || app.follower.is_on() {
            app.fit_pattern(LAUNCH_SCALE)?;
        } else if (0.5..1.0).contains(&app.camera.scale()) {
            // Sharp cells are worth more than the last rows of a world that almost fits.
            app.camera.look_at_middle(1.0);
        }
        Ok(app)
    }

    pub fn handle(&mut self, event_loop: &ActiveEventLoop, event: WindowEvent) -> Result<()> {
        if !self.camera.is_gliding() {
            self.last_glide = Instant::now() - self.frame_interval;
        }
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => return self.draw_frame(),
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Moved(_) => {
                self.frame_interval = self.screen.frame_interval();
            }
            WindowEvent::Occluded(occluded) => self.screen.occluded = occluded,
            WindowEvent::Focused(false) => self.pointer.release(None, &mut self.session)?,
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. }
                if event.state.is_pressed() =>
            {
                let command = Command::for_key(&event.logical_key, self.modifiers);
                if let Some(command) = command.filter(|command| command.repeats() || !event.repeat)
                {
                    self.obey(event_loop, command)?;
                }
            }
            WindowEvent::CursorMoved { position, .. } => {
                if self.pointer.move_to(position.into(), &mut self.camera) {
                    self.follower.set(false, &mut self.camera);
                    self.wants_frame = true;
                }
                return Ok(());
            }
            WindowEvent::CursorLeft { .. } => self.pointer.leave(),
            WindowEvent::MouseInput { state: ElementState::Pressed, button, .. } => {
                self.pointer.press(
                    button,
                    self.modifiers.shift_key(),
                    &self.camera,
                    &self.session,
                )?;
            }
            WindowEvent::MouseInput { button, .. } => {
                self.pointer.release(Some(button), &mut self.session)?
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / PIXELS_PER_NOTCH,
                };
                self.zoom_by((notches / NOTCHES_PER_DOUBLING).exp2());
            }
            WindowEvent::PinchGesture { delta, .. } => self.zoom_by(delta.exp()),
            _ => return Ok(()),
        }
        self.wants_frame = true;
        Ok(())
    }

    fn obey(&mut self, event_loop: &ActiveEventLoop, command: Command) -> Result<()> {
        self.message = None;
        if command.moves_the_view() {
            self.follower.set(false, &mut self.camera);
        }
        let session = &mut self.session;
        match command {
            Command::RunOrPause => session.set_running(!session.is_running()),
            Command::Step => session.step(),
            Command::Faster => session.set_speed(session.speed().faster()),
            Command::Slower => session.set_speed(session.speed().slower()),
            Command::FlatOut => session.set_speed(Speed::FLAT_OUT),
            Command::Reset => session.reset()?,
            Command::NewSoup => session.new_soup(Soup::fresh_seed())?,
            Command::Clear => session.clear()?,
            // Keys keep to powers of two, where cells are sharp.
            Command::Zoom(factor) => {
                self.zoom_to(self.camera.target_scale().log2().round().exp2() * factor)
            }
            Command::Scale(scale) => self.zoom_to(scale),
            Command::Pan(way) => {
                let [width, height] = self.camera.viewport();
                self.camera
                    .glide_by(way.map(|sign| -sign * (PAN_SHARE * width.min(height)).ceil()));
            }
            Command::FitPattern => self.fit_pattern(FIT_SCALE)?,
            Command::FitWorld if self.camera.grid().is_finite() => self.camera.fit_world(),
            Command::FitWorld => self.fit_pattern(FIT_SCALE)?,
            Command::AutoFit => self.follower.set(!self.follower.is_on(), &mut self.camera),
            Command::Middle => self.camera.look_at_middle(self.camera.scale()),
            Command::GridLines => self.grid_lines = !self.grid_lines,
            Command::Use(tool) => self.pointer.tool = tool,
            Command::Screenshot => {
                let (gpu, world) = (Some(&self.screen.gpu), session.world());
                let mut photographer =
                    Photographer::new(gpu, world.rule(), self.theme, self.grid_lines);
                self.message = Some(screenshot::save(&mut photographer, world, &self.camera));
            }
            Command::FullScreen => {
                let window = &self.screen.window;
                window.set_fullscreen(
                    window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
                );
            }
            Command::Help => self.hud.shows_help = !self.hud.shows_help,
            Command::Escape if self.hud.shows_help => self.hud.shows_help = false,
            Command::Escape => session.set_running(false),
            Command::Quit => event_loop.exit(),
        }
        Ok(())
    }

    fn zoom_by(&mut self, factor: f64) {
        self.follower.set(false, &mut self.camera);
        self.zoom_to(self.camera.target_scale() * factor);
    }

    fn zoom_to(&mut self, scale: f64) {
        self.camera
            .glide_to_scale(scale, self.pointer.pixel().unwrap_or(self.camera.middle_pixel()));
    }

    fn fit_pattern(&mut self, max_scale: f64) -> Result<()> {
        match self.session.world().bounds()? {
            Some(bounds) => self.camera.fit(&bounds, max_scale),
            None if self.camera.grid().is_finite() => self.camera.fit_world(),
            None => self.camera.look_at_middle(LAUNCH_SCALE),
        }
        Ok(())
    }

    /// Does one slice of work between events, and says when to come back.
    pub fn work(&mut self) -> Result<ControlFlow> {
        self.pointer.flush(&mut self.session)?;
        let is_due = |time: Option<Instant>| time.is_some_and(|time| time <= Instant::now());
        if self.frame_time().is_some_and(|time| time <= Instant::now()) {
            self.screen.window.request_redraw();
            self.frame_requested = true;
        } else if self.renderer.is_busy() {
            self.continue_map()?;
            self.wants_frame |= !self.renderer.is_busy();
        } else if is_due(self.session.next_step()) {
            let was_running = self.session.is_running();
            self.session.step_some()?;
            self.wants_frame |=
                self.session.notice().is_some() || was_running != self.session.is_running();
        }
        let busy = self.renderer.is_busy().then(Instant::now);
        let wake = [self.frame_time(), self.session.next_step(), busy].into_iter().flatten().min();
        Ok(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil))
    }

    /// When to ask for the next frame. Wayland may never grant it, and stepping goes on regardless.
    fn frame_time(&self) -> Option<Instant> {
        let now = (self.wants_frame || self.camera.is_gliding()).then_some(self.next_frame);
        let for_cells = self.map_time().filter(|_| !self.renderer.is_busy());
        let for_count = self.session.next_count().filter(|_| !self.session.is_running());
        let for_bounds = self
            .follower
            .next_look(&self.session)
            .filter(|_| !self.session.is_running() && !self.pointer.is_dragging());
        let time = [now, for_cells, for_count, for_bounds]
            .into_iter()
            .flatten()
            .min()?
            .max(self.next_frame);
        (!self.frame_requested && self.screen.is_visible()).then_some(time)
    }

    /// When the cells are to get a new map, if they have changed.
    fn map_time(&self) -> Option<Instant> {
        let is_behind = self.session.next_step().is_some_and(|time| time <= Instant::now());
        (self.mapped.0 != self.session.revision()).then_some(if is_behind {
            self.next_map
        } else {
            self.mapped.1
        })
    }

    fn continue_map(&mut self) -> Result<()> {
        self.renderer.continue_map(self.session.world())?;
        self.next_map = Instant::now() + self.mapped.1.elapsed();
        Ok(())
    }

    fn draw_frame(&mut self) -> Result<()> {
        let started = Instant::now();
        self.frame_requested = false;
        let Some(frame) = self.screen.acquire()? else {
            (self.wants_frame, self.next_frame) = (true, started + RETRY);
            return Ok(());
        };
        self.wants_frame = false;
        self.camera.resize(viewport(&self.screen));
        // The view must not move under the pen.
        if !self.pointer.is_dragging() {
            self.follower.look(&self.session, &mut self.camera, LAUNCH_SCALE)?;
        }
        self.camera.glide(started - std::mem::replace(&mut self.last_glide, started));
        let cells_are_due = self.map_time().is_some_and(|time| time <= started);
        if !self.renderer.is_busy() && (cells_are_due || !self.renderer.covers(&self.camera)) {
            self.renderer.begin_map(&self.camera, self.session.world())?;
            self.mapped = (self.session.revision(), started);
            // A map of several slices misses this frame anyway, and would only hold it up.
            if self.renderer.is_nearly_done() {
                self.continue_map()?;
            }
        }
        self.session.count()?;

        let gpu = &self.screen.gpu;
        let mut status =
            Status::new(&self.session, &self.camera, self.follower.is_on(), self.pointer.tool, gpu);
        status.progress = self.message.clone().unwrap_or(status.progress);
        let (mut uploads, mut encoder) = (gpu.encoder("hud"), gpu.encoder("frame"));
        let target = frame.texture.create_view(&Default::default());
        let mut pass =
            begin_pass(&mut encoder, "frame", &target, Some(wgpu::Color::BLACK)).forget_lifetime();
        self.renderer.draw(&mut pass, &self.camera, self.grid_lines);
        let screen = egui_wgpu::ScreenDescriptor {
            size_in_pixels: [frame.texture.width(), frame.texture.height()],
            pixels_per_point: self.screen.window.scale_factor() as f32,
        };
        self.hud.draw(gpu, &mut uploads, &mut pass, &screen, &status);
        drop(pass);
        gpu.queue.submit([uploads.finish(), encoder.finish()]);
        self.screen.present(frame);
        // Otherwise this frame's time would be taken for that of the next slice of stepping.
        gpu.wait()?;
        if self.title != status.title {
            self.screen.window.set_title(&status.title);
            self.title = status.title;
        }
        // A slow frame leaves a moment for stepping, so that dragging does not stop the world.
        self.next_frame =
            (started + self.frame_interval).max(Instant::now() + self.frame_interval / 8);
        Ok(())
    }
}

/// The part of the window above the status bar.
fn viewport(screen: &Screen) -> [u32; 2] {
    let [width, height] = screen.size();
    [width, height.saturating_sub((f64::from(BAR_HEIGHT) * screen.window.scale_factor()) as u32)]
}
