//! The window as the canvas of a web page.
//!
//! The browser's callbacks cannot be suspended, so they only queue their events. One task takes
//! them from the queue, and does all that the desktop's event loop does.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::Path;
use std::time::Duration;

use web_sys::HtmlCanvasElement;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::platform::web::{EventLoopExtWebSys, WindowAttributesExtWebSys};
use winit::window::{Window, WindowId};

use super::{Caption, FileAnswer};
use crate::engine::EngineKind;
use crate::engine::gpu::adapters;
use crate::engine::gpu::variant::{AMD, NVIDIA};
use crate::error::{Error, Result};
use crate::geometry::Topology;
use crate::platform::{Instant, page, thread};
use crate::render::settings;
use crate::render::style::Style;
use crate::viewer::control::actions::Front;
use crate::viewer::control::builder::{AppBuilder, OpenController};
use crate::viewer::control::commands::{Command, PageRequest, Prompt, Source, WorkspaceCommand};
use crate::viewer::grid::{GridController, GridOptions};
use crate::viewer::window::app::App;
use crate::viewer::window::screen::{RETRY, Screen};
use crate::viewer::workspace::Input;
use crate::world::World;

/// The browser paces the frames itself. Asking at the screen's own rate would miss every other.
pub(in crate::viewer::window) const UNKNOWN_REFRESH_MILLIHERTZ: u32 = 120_000;

const REWIND_BYTES: u64 = 128 << 20;

/// How the page starts.
pub struct PageOptions {
    /// The vendor and the architecture of its WebGPU adapter. Without one, WebGL draws.
    pub webgpu: Option<String>,
    /// The name of an engine.
    pub engine: String,
    /// Whether it is in another site's frame, and so has no panel and keeps nothing.
    pub is_embedded: bool,
    /// Whether it was reloaded, and shows its own drawings again instead of the link.
    pub restores: bool,
    /// What follows the `#` of its address.
    pub fragment: String,
}

enum Event {
    Created(Result<Window>),
    Window(WindowEvent),
    Command(Command),
}

thread_local! {
    static EVENTS: RefCell<VecDeque<Event>> = RefCell::default();
}

fn send(event: Event) {
    EVENTS.with_borrow_mut(|events| events.push_back(event));
    page::wake();
}

fn next_event() -> Option<Event> {
    EVENTS.with_borrow_mut(VecDeque::pop_front)
}

/// Opens a file that the page has added.
pub fn open_file(name: &str) {
    send(Event::Command(Command::Open(Source::File(name.into()))));
}

/// Opens the world of a link.
pub fn open_link(fragment: String) {
    send(Event::Command(Command::Open(Source::Link(fragment))));
}

struct Handler {
    canvas: Option<HtmlCanvasElement>,
    /// They wait for the end of the browser's event, because winit reports a change of the modifiers
    /// after the key that has shown it.
    keys: Vec<WindowEvent>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let canvas @ Some(_) = self.canvas.take() {
            // The page decides which keys the browser keeps.
            let attributes =
                Window::default_attributes().with_canvas(canvas).with_prevent_default(false);
            let window = event_loop.create_window(attributes.with_active(false));
            send(Event::Created(window.map_err(|error| Error::System(error.to_string()))));
        }
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::KeyboardInput { .. } => self.keys.push(event),
            event => send(Event::Window(event)),
        }
    }

    fn about_to_wait(&mut self, _: &ActiveEventLoop) {
        self.keys.drain(..).map(Event::Window).for_each(send);
    }
}

/// Runs until an error ends it.
pub async fn run_in_page(canvas: HtmlCanvasElement, options: PageOptions) -> Result<()> {
    let event_loop = EventLoop::new().map_err(|error| Error::System(error.to_string()))?;
    event_loop.spawn_app(Handler { canvas: Some(canvas), keys: Vec::new() });
    let (window, early_events) = wait_for_window().await?;
    let screen = Screen::new(window, Display::new(options.webgpu))?;
    let front = if options.is_embedded { Front::Embed } else { Front::Browser };
    let mut app = App::new(builder(options.engine.parse()?), screen, front)?;
    if options.restores {
        app.push(Input::Command(WorkspaceCommand::Recover.into()));
    } else {
        let has_link = !options.fragment.is_empty();
        app.push(Input::Command(Command::Open(Source::Link(options.fragment))));
        (!has_link).then(|| app.push(Input::Command(WorkspaceCommand::OfferRecovery.into())));
    }
    EVENTS.with_borrow_mut(|later| {
        *later = early_events.into_iter().chain(later.drain(..)).collect()
    });
    loop {
        // WebGL does not tell wgpu of this, and wgpu panics if it uses a lost context.
        while page::is_context_lost() {
            app.screen.gpu.fail("the device was lost".to_owned());
            page::note("the graphics device was lost; waiting for the browser to give a new one");
            app.serve_workspace();
            thread::idle(RETRY).await;
        }
        while let Some(event) = next_event() {
            app.with_device_recovery(|app| handle(app, event))?;
        }
        let time = match app.with_device_recovery(|app| Ok(app.work()))? {
            _ if EVENTS.with_borrow(|events| !events.is_empty()) => Duration::ZERO,
            Some(ControlFlow::Wait) => Duration::MAX,
            Some(ControlFlow::WaitUntil(time)) => time.saturating_duration_since(Instant::now()),
            Some(ControlFlow::Poll) | None => Duration::ZERO,
        };
        thread::idle(time).await;
    }
}

/// A canvas has no size until the browser has laid it out. Also returns the other events so far.
async fn wait_for_window() -> Result<(Window, Vec<Event>)> {
    let (mut window, mut others) = (None::<Window>, Vec::new());
    loop {
        match next_event() {
            Some(Event::Created(created)) => window = Some(created?),
            Some(event) => others.push(event),
            None => match window.take_if(|window| window.inner_size().width > 0) {
                Some(window) => return Ok((window, others)),
                None => thread::idle(Duration::MAX).await,
            },
        }
    }
}

fn handle(app: &mut App, event: Event) -> Result<()> {
    match event {
        Event::Window(event) => return app.handle(event),
        Event::Command(command) => app.push(Input::Command(command)),
        Event::Created(_) => {}
    }
    Ok(())
}

/// The first world is empty. The link replaces it by a command, which can be cancelled.
fn builder(engine: EngineKind) -> AppBuilder {
    let open: OpenController = Box::new(move |view, gpu| {
        let mut builder = World::builder().topology(Topology::Infinite).engine(engine);
        builder.options.change_device(gpu);
        builder.options.is_interactive = true;
        let start = builder.spec.resolve()?;
        let options = GridOptions { rewind_bytes: REWIND_BYTES, ..GridOptions::default() };
        let world = builder.build_from(&start)?;
        world
            .fallback_reason()
            .inspect(|reason| page::note(&format!("running on the CPU: {reason}")));
        Ok(Box::new(GridController::new(view, world, start, options)))
    });
    let style = settings::load().inspect_err(|error| page::note(&error.to_string()));
    AppBuilder {
        open,
        style: style.unwrap_or(Style::DEFAULT),
        paused: true,
        reopens: false,
        adapter: None,
        tell: page::note,
        wait_for_signal: || {},
    }
}

pub(in crate::viewer::window) struct Display {
    pub instance: wgpu::Instance,
    webgpu: Option<String>,
}

impl Display {
    fn new(webgpu: Option<String>) -> Self {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.backends =
            if webgpu.is_some() { wgpu::Backends::BROWSER_WEBGPU } else { wgpu::Backends::GL };
        // WebGL signals a fence only between tasks, and its reads wait for the work anyway.
        descriptor.backend_options.gl.fence_behavior = wgpu::GlFenceBehavior::AutoFinish;
        Self { instance: adapters::instance(descriptor), webgpu }
    }

    pub fn adapter(&self, surface: &wgpu::Surface) -> Result<(wgpu::Adapter, wgpu::AdapterInfo)> {
        let request = self.instance.request_adapter(&wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            compatible_surface: Some(surface),
            ..Default::default()
        });
        let none = |_| Error::System("the browser offers neither WebGPU nor WebGL 2".to_owned());
        let adapter = thread::block_on(request).map_err(none)?;
        let mut info = adapter.get_info();
        if let Some(name) = &self.webgpu {
            let vendors = [("nvidia", NVIDIA), ("amd", AMD)];
            let known = vendors.into_iter().find(|(vendor, _)| name.starts_with(vendor));
            (info.name, info.vendor) = (name.clone(), known.map_or(0, |(_, id)| id));
        }
        Ok((adapter, info))
    }
}

pub(in crate::viewer::window) fn show_caption(_: &Window, _old: &Caption, new: &Caption) {
    page::show_status(&new.title, &new.setting, &new.message, new.is_unkept);
}

/// A browser reports a notch of the wheel as about 100 points.
pub(in crate::viewer::window) fn pixels_per_notch(window: &Window) -> f64 {
    100.0 * window.scale_factor()
}

/// For a text field, which is pasted into with the browser's own keys.
pub(in crate::viewer::window) fn read_clipboard(_: &mut egui_winit::State) -> Option<String> {
    page::pasted_text()
}

/// The browser may first ask the user, so the command may be sent later instead. If it refuses, the
/// text is what was last copied here.
pub(in crate::viewer::window) fn with_clipboard(
    state: &mut egui_winit::State,
    command: fn(String) -> Command,
) -> Option<Command> {
    if let Some(text) = page::pasted_text() {
        return Some(command(text));
    }
    let (own, answer) = (state.clipboard_text(), page::read_clipboard());
    js_sys::futures::spawn_local(async move {
        let text = answer.await.ok().and_then(|text| text.as_string()).or(own);
        send(Event::Command(command(text.unwrap_or_default())));
    });
    None
}

pub(in crate::viewer::window) fn write_clipboard(state: &mut egui_winit::State, text: String) {
    page::write_clipboard(&text);
    state.set_clipboard_text(text);
}

pub(in crate::viewer::window) fn ask_for_text(old: &str) -> Option<String> {
    page::ask_for_text(old)
}

pub(in crate::viewer::window) fn serve(request: PageRequest) {
    match request {
        PageRequest::ChooseFiles => page::choose_files(),
        PageRequest::Share(fragment) => page::share(&fragment),
        PageRequest::OpenFullPage => page::open_full_page(),
    }
}

/// A page has no dialog that gives a path. See `PageRequest::ChooseFiles`.
#[derive(Default)]
pub(in crate::viewer::window) struct SystemDialog;

impl SystemDialog {
    pub fn ask(&mut self, _: &Screen, _: Prompt, _folder: &Path, _default: &str) {}

    pub fn is_open(&self) -> bool {
        false
    }

    pub fn dismiss(&mut self) {}

    pub fn poll(&mut self, _: &egui::Context) -> Option<FileAnswer> {
        None
    }
}
