//! The window on a desktop: its event loop, and why there may be none.

use std::panic;

use winit::application::ApplicationHandler;
use winit::dpi::LogicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Window, WindowId};

use super::Caption;
use crate::engine::gpu::adapters;
use crate::error::{Error, Result};
use crate::folders;
use crate::viewer::control::actions::Front;
use crate::viewer::control::builder::AppBuilder;
use crate::viewer::control::commands::{Command, PageRequest};
use crate::viewer::window::app::App;
use crate::viewer::window::screen::Screen;
use crate::viewer::workspace::session::Session;

pub(in crate::viewer::window) const UNKNOWN_REFRESH_MILLIHERTZ: u32 = 60_000;

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

/// A window that was closed smaller than this opens at this size.
const LEAST_SIZE: [f64; 2] = [400.0, 300.0];

/// For a monitor that does not tell its size.
const MAX_SIDE: f64 = 4096.0;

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
        let screen = match open_screen(event_loop, self.builder.as_ref()?.adapter.clone()) {
            Ok(screen) => screen,
            Err(error) => return Some(Err(error)),
        };
        let (builder, proxy) = (self.builder.take()?, self.proxy.take()?);
        let wait_for_signal = builder.wait_for_signal;
        let opened = App::new(builder, screen, Front::Window).map(|app| self.app = Some(app));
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
        if let Some(Err(error)) = self.app.take().map(close) {
            self.error.get_or_insert(error);
        }
    }
}

fn open_screen(event_loop: &ActiveEventLoop, adapter_name: Option<String>) -> Result<Screen> {
    let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
    let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
    let room = room.filter(|room| room.width > 0.0).map_or([MAX_SIDE; 2], Into::into);
    let last = folders::data().and_then(|folder| Session::load(&folder).ok()?.window);
    let [width, height] = [0, 1].map(|axis| match last {
        Some(last) => last[axis].max(LEAST_SIZE[axis]).min(room[axis]),
        None => <[f64; 2]>::from(DEFAULT_SIZE)[axis].min(0.9 * room[axis]),
    });
    let size = LogicalSize::new(width, height);
    let attributes = Window::default_attributes().with_title("toruslife").with_inner_size(size);
    let window =
        event_loop.create_window(attributes).map_err(|error| Error::System(error.to_string()))?;
    let handle = Box::new(event_loop.owned_display_handle());
    let instance = adapters::instance(wgpu::InstanceDescriptor::new_with_display_handle(handle));
    Screen::new(window, Display { instance, adapter_name })
}

/// Keeps the size for the next window. A full screen is not a size that the user chose.
fn close(mut app: App) -> Result<()> {
    app.close()?;
    let window = &app.screen.window;
    let size = window.inner_size().to_logical::<f64>(window.scale_factor());
    if let Some(folder) = folders::data().filter(|_| window.fullscreen().is_none()) {
        // Without it, the next window has the default size.
        let _ = Session::update(&folder, |session| session.window = Some(size.into()));
    }
    Ok(())
}

pub(in crate::viewer::window) struct Display {
    pub instance: wgpu::Instance,
    adapter_name: Option<String>,
}

impl Display {
    pub fn adapter(&self, surface: &wgpu::Surface) -> Result<(wgpu::Adapter, wgpu::AdapterInfo)> {
        let suits = |found: &wgpu::Adapter| found.is_surface_supported(surface);
        let adapter = adapters::choose(&self.instance, self.adapter_name.as_deref(), suits)?;
        let info = adapter.get_info();
        Ok((adapter, info))
    }
}

pub(in crate::viewer::window) fn show_caption(window: &Window, old: &Caption, new: &Caption) {
    if old.title != new.title {
        window.set_title(&new.title);
    }
}

/// Of a touchpad's scrolling.
pub(in crate::viewer::window) fn pixels_per_notch(_: &Window) -> f64 {
    40.0
}

pub(in crate::viewer::window) fn read_clipboard(state: &mut egui_winit::State) -> Option<String> {
    state.clipboard_text()
}

pub(in crate::viewer::window) fn with_clipboard(
    state: &mut egui_winit::State,
    command: fn(String) -> Command,
) -> Option<Command> {
    Some(command(state.clipboard_text().unwrap_or_default()))
}

pub(in crate::viewer::window) fn write_clipboard(state: &mut egui_winit::State, text: String) {
    state.set_clipboard_text(text);
}

/// The system shows its own keyboard for a touch.
pub(in crate::viewer::window) fn ask_for_text(_old: &str) -> Option<String> {
    None
}

/// No action of a desktop makes such a request.
pub(in crate::viewer::window) fn serve(_: PageRequest) {}
