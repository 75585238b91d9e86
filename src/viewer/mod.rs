//! The window. It turns input into commands and schedules work; it holds no simulation logic.

mod app;
mod commands;
mod follower;
mod hud;
mod numbers;
mod pointer;
mod screen;
mod screenshot;
mod session;
mod speed;

use std::panic;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::WindowId;

use crate::error::{Error, Result};
use crate::render::theme::Theme;
use crate::world::setup::Start;
use crate::world::{World, WorldBuilder};
use app::App;
use screen::Screen;
use session::Session;

/// Returns when the window is closed. `on_open` sees the world before the first frame.
pub(crate) fn run(
    builder: WorldBuilder,
    start: Start,
    paused: bool,
    theme: Theme,
    on_open: fn(&World),
) -> Result<()> {
    let mut handler = Handler {
        launch: Some(Launch { builder, start, paused, theme, on_open }),
        app: None,
        error: None,
    };
    let outcome = event_loop()?.run_app(&mut handler);
    outcome.map_err(|error| Error::System(format!("the window failed: {error}")))?;
    handler.error.map_or(Ok(()), Err)
}

fn no_window(reason: &str) -> Error {
    Error::System(format!(
        "cannot open a window: {reason}\nwithout one, `toruslife run --gens 1000` steps a world and prints the result"
    ))
}

fn event_loop() -> Result<EventLoop<()>> {
    // winit panics if libxkbcommon is missing, and the message is a better error than a backtrace.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(EventLoop::new);
    panic::set_hook(hook);
    match built {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(error)) => {
            // winit puts its own source file and line before the reason.
            let text = error.to_string();
            let reason = text.split_once(": ").map_or(text.as_str(), |(_, reason)| reason);
            Err(no_window(&format!(
                "there is no usable display ({})",
                reason.trim_end_matches('.')
            )))
        }
        Err(payload) => Err(no_window(
            payload.downcast_ref::<String>().map_or("a library is missing", String::as_str),
        )),
    }
}

struct Launch {
    builder: WorldBuilder,
    start: Start,
    paused: bool,
    theme: Theme,
    on_open: fn(&World),
}

impl Launch {
    fn open(mut self, event_loop: &ActiveEventLoop) -> Result<App> {
        let screen = Screen::open(event_loop, self.builder.adapter.as_deref())?;
        (self.builder.gpu, self.builder.is_watched) = (Some(screen.gpu.clone()), true);
        let world = self.builder.build_from(&self.start)?;
        (self.on_open)(&world);
        App::new(screen, Session::new(world, self.start, !self.paused), self.theme)
    }
}

struct Handler {
    /// Until the event loop lets us open the window.
    launch: Option<Launch>,
    app: Option<App>,
    error: Option<Error>,
}

impl Handler {
    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Option<Result<()>>) {
        if let Some(Err(error)) = result {
            self.error.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let opened = self.launch.take().map(|launch| launch.open(event_loop));
        let result = opened.map(|app| app.map(|app| self.app = Some(app)));
        self.exit_on_error(event_loop, result);
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self.app.as_mut().map(|app| app.handle(event_loop, event));
        self.exit_on_error(event_loop, result);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let result =
            self.app.as_mut().map(|app| app.work().map(|flow| event_loop.set_control_flow(flow)));
        self.exit_on_error(event_loop, result);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        self.app = None;
    }
}
