//! The window: its event loop, and why there may be none.

mod app;
mod bars;
mod dialogs;
mod file_chooser;
mod gui;
mod input;
mod layout;
mod marks;
mod minimap;
mod overlays;
mod palette;
mod panel;
mod panes;
mod screen;
mod status_bar;
mod system_dialog;
mod visuals;

use std::panic;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::control::builder::AppBuilder;
use crate::error::{Error, Result};
use app::App;
use screen::Screen;

pub(crate) enum WindowOutcome {
    Closed,
    /// There is no display, or no adapter that can draw on it.
    NeverOpened {
        app: Box<AppBuilder>,
        reason: String,
    },
}

pub(crate) fn run(builder: AppBuilder) -> Result<WindowOutcome> {
    let mut handler = Handler { builder: Some(builder), app: None, error: None, proxy: None };
    match event_loop() {
        Ok(event_loop) => {
            handler.proxy = Some(event_loop.create_proxy());
            let outcome = event_loop.run_app(&mut handler);
            outcome.map_err(|error| Error::System(format!("the window failed: {error}")))?;
        }
        Err(error) => handler.error = Some(error),
    }
    match (handler.error, handler.builder) {
        (None, _) => Ok(WindowOutcome::Closed),
        (Some(error @ (Error::NoAdapter | Error::System(_))), Some(builder)) => {
            Ok(WindowOutcome::NeverOpened { app: builder.into(), reason: error.to_string() })
        }
        (Some(error), _) => Err(error),
    }
}

fn event_loop() -> Result<EventLoop<()>> {
    // winit panics if libxkbcommon is missing, and the message is a better error than a backtrace.
    let hook = panic::take_hook();
    panic::set_hook(Box::new(|_| {}));
    let built = panic::catch_unwind(|| {
        let builder = &mut EventLoop::builder();
        // The menu's Cmd+Q would end the program without a question. Without the menu, it arrives
        // as a key.
        #[cfg(target_os = "macos")]
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
        builder.build()
    });
    panic::set_hook(hook);
    match built {
        Ok(Ok(event_loop)) => Ok(event_loop),
        Ok(Err(error)) => {
            // winit puts its own source file and line before the reason.
            let text = error.to_string();
            let reason = text.split_once(": ").map_or(text.as_str(), |(_, reason)| reason);
            Err(Error::System(format!(
                "there is no usable display ({})",
                reason.trim_end_matches('.')
            )))
        }
        Err(payload) => Err(Error::System(
            payload
                .downcast_ref::<String>()
                .map_or("a library is missing", String::as_str)
                .to_owned(),
        )),
    }
}

struct Handler {
    /// Until there is a window.
    builder: Option<AppBuilder>,
    app: Option<App>,
    error: Option<Error>,
    /// Its one event closes the window.
    proxy: Option<EventLoopProxy<()>>,
}

impl Handler {
    fn open(&mut self, event_loop: &ActiveEventLoop) -> Option<Result<()>> {
        let screen = match Screen::open(event_loop, self.builder.as_ref()?.adapter.as_deref()) {
            Ok(screen) => screen,
            Err(error) => return Some(Err(error)),
        };
        let (builder, proxy) = (self.builder.take()?, self.proxy.take()?);
        let wait_for_signal = builder.wait_for_signal;
        let opened = App::new(builder, screen).map(|app| self.app = Some(app));
        std::thread::spawn(move || {
            wait_for_signal();
            proxy.send_event(())
        });
        Some(opened)
    }

    fn exit_on_error(&mut self, event_loop: &ActiveEventLoop, result: Option<Result<()>>) {
        if let Some(Err(error)) = result {
            self.error.get_or_insert(error);
            event_loop.exit();
        }
    }
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let result = self.open(event_loop);
        self.exit_on_error(event_loop, result);
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, (): ()) {
        event_loop.exit();
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let result = self
            .app
            .as_mut()
            .map(|app| app.with_device_recovery(|app| app.handle(event)).map(drop));
        self.exit_on_error(event_loop, result);
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let worked = self.app.as_mut().map(|app| app.with_device_recovery(|app| Ok(app.work())));
        if self.app.as_ref().is_some_and(App::is_closing) {
            event_loop.exit();
        }
        let go_on = |flow: Option<ControlFlow>| {
            event_loop.set_control_flow(flow.unwrap_or(ControlFlow::Poll))
        };
        let result = worked.map(|worked| worked.map(go_on));
        self.exit_on_error(event_loop, result);
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go before the connection to the display does.
        if let Some(Err(error)) = self.app.take().map(App::close) {
            self.error.get_or_insert(error);
        }
    }
}
