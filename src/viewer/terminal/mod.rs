//! Any simulation in a terminal, with the window's keys. It needs no display and no adapter.

mod events;
mod input;
mod picture;
mod puzzle;
mod text;
mod tty;

use std::io::{self, IsTerminal, Stdout};
use std::time::{Duration, Instant};

use ratatui::Terminal;
use ratatui::backend::CrosstermBackend;
use ratatui::crossterm::event::{Event, KeyModifiers, MouseEvent, MouseEventKind};
use ratatui::crossterm::terminal;
use ratatui::layout::Rect;
use ratatui::style::Color;
use rustc_hash::FxHashMap;

use super::control::actions::Front;
use super::control::builder::AppBuilder;
use super::control::commands::{Command, HostRequest, Overlay, Pasting, Source, TabId, View};
use super::control::keys::{Key, Keystroke};
use super::control::state::{Button, ZoomLimits};
use super::control::viewing::INSTANTLY;
use super::grid::questions::Question;
use super::models::PuzzleController;
use super::workspace::{Capture, Input, Workspace};
use crate::error::{Error, Result};
use crate::folders;
use crate::rule::colour::Colour;
use events::Events;
use picture::{DotBuffer, GlyphMode};
use tty::RawModeGuard;

const ZOOM_LIMITS: ZoomLimits =
    ZoomLimits { fit: 4.0, launch: 2.0, cropped: [0.0, 1.0], hover: f64::INFINITY };

/// Each frame may have to go through a slow connection, so frames are few and the camera is not
/// animated.
const FRAME_INTERVAL: Duration = Duration::from_millis(40);

const STILL_SIZE: [u32; 2] = [78, 24];

/// The lines that PageUp and PageDown scroll the help by.
const PAGE_LINES: i16 = 15;

/// A dot of a screenshot is this many pixels wide.
const DOT_PIXELS: usize = 4;

pub(crate) fn is_available() -> bool {
    io::stdout().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// The middle of the world, or its pattern, as lines of `.` and `O` above the status.
pub(crate) fn still_frame(app: AppBuilder) -> Result<String> {
    let mut controller = app.build(ZoomLimits { launch: 1.0, ..ZOOM_LIMITS }, STILL_SIZE, None)?;
    controller.prepare_frame(INSTANTLY);
    let (mut picture, outside) = (DotBuffer::new(), controller.view().style.colours().outside);
    picture.update(&*controller)?;
    let mut frame = String::new();
    for row in picture.dots().chunks(STILL_SIZE[0] as usize) {
        let row = row.iter().filter(|dot| dot.ground != outside);
        let row: String = row.map(|dot| if dot.cell.is_some() { 'O' } else { '.' }).collect();
        frame.extend((!row.is_empty()).then(|| row + "\n"));
    }
    let status = controller.status();
    Ok(format!(
        "{frame}generation {}   population {}\n{}",
        status.generation, status.population, status.setting
    ))
}

fn failed(error: io::Error) -> Error {
    Error::System(format!("the terminal failed: {error}"))
}

/// Returns when the user quits.
pub(crate) fn run(app: AppBuilder) -> Result<()> {
    let AppBuilder { tell, wait_for_signal, reopens, .. } = app;
    let (columns, rows) = terminal::size().map_err(failed)?;
    let (area, paused) = (world_area(Rect::new(0, 0, columns, rows)), app.paused);
    let mut controller = app.build(ZOOM_LIMITS, GlyphMode::Braille.pixels_in(area), None)?;
    let glyphs = match controller.scene().world() {
        Some(world) if world.rule().states() == 2 => GlyphMode::Braille,
        _ if controller.downcast::<PuzzleController>().is_some() => GlyphMode::Board,
        _ => GlyphMode::HalfBlocks,
    };
    if glyphs != GlyphMode::Braille {
        controller.resize(glyphs.pixels_in(area));
        controller.begin(paused);
    }
    let guard = RawModeGuard::begin().map_err(failed)?;
    let mut app = TerminalApp {
        workspace: Workspace::new(controller, Front::Terminal, folders::data(), reopens),
        terminal: Terminal::new(CrosstermBackend::new(io::stdout())).map_err(failed)?,
        pictures: FxHashMap::default(),
        glyphs,
        to_color: picture::color_mapping(),
        clipboard: String::new(),
        held_button: None,
        scroll: 0,
        shown: None,
        next_frame: Instant::now(),
        is_closing: false,
    };
    let outcome = app.run(wait_for_signal);
    drop(guard);
    let closed =
        app.workspace.close().map(|message| message.iter().for_each(|message| tell(message)));
    // Dropping it would panic if the terminal has hung up, as ratatui then fails to show the
    // cursor.
    std::mem::forget(app.terminal);
    closed.and(outcome.map_err(failed))
}

fn world_area(screen: Rect) -> Rect {
    Rect { height: screen.height.saturating_sub(text::STATUS_ROWS), ..screen }
}

type Pictures = FxHashMap<TabId, DotBuffer>;

fn capture(workspace: &Workspace, pictures: &mut Pictures) -> Result<Capture> {
    let of_pane = workspace.shown().filter_map(|(pane, tab)| {
        let (controller, picture) =
            (tab.controller()?, pictures.entry(pane.tab).or_insert_with(DotBuffer::new));
        let size = controller.view().camera.pixels();
        Some(picture.update(controller).map(|()| {
            let rows = picture.dots().chunks(size[0] as usize).flat_map(|row| [row; DOT_PIXELS]);
            let pixels = rows.flatten().flat_map(|dot| [dot.colour(); DOT_PIXELS]).collect();
            Capture { size: size.map(|side| side * DOT_PIXELS as u32), pixels }
        }))
    });
    Ok(Capture::side_by_side(&of_pane.collect::<Result<Vec<_>>>()?))
}

struct TerminalApp {
    workspace: Workspace,
    terminal: Terminal<CrosstermBackend<Stdout>>,
    pictures: Pictures,
    glyphs: GlyphMode,
    to_color: fn(Colour) -> Color,
    /// What was last copied or pasted. A program cannot read the system's clipboard from here.
    clipboard: String,
    /// Not every terminal says which button goes up.
    held_button: Option<Button>,
    /// The first line of the help that is shown.
    scroll: u16,
    /// What the last frame was made from. `None` if anything else has changed since.
    shown: Option<Vec<u64>>,
    next_frame: Instant,
    is_closing: bool,
}

impl TerminalApp {
    fn run(&mut self, wait_for_signal: fn()) -> io::Result<()> {
        let mut events = Events::start(wait_for_signal)?;
        loop {
            while let Some(request) = self.workspace.next_request() {
                self.handle_request(request)?;
            }
            if self.is_closing {
                return Ok(());
            }
            let has_unsaved_work = self.workspace.has_unsaved_work();
            tty::defer_signals(has_unsaved_work);
            self.workspace.fall_back_to_cpu();
            let is_stale = self.shown != Some(self.revisions());
            let frame_time = is_stale.then_some(self.next_frame).or(self.workspace.next_redraw());
            let times = [frame_time, self.workspace.next_step(), self.workspace.next_work()];
            let timeout = times
                .into_iter()
                .flatten()
                .min()
                .map(|time| time.saturating_duration_since(Instant::now()));
            let event = match events.next(timeout) {
                // With nothing to save, `tty` is about to end the process.
                Err(error) if error.kind() == io::ErrorKind::Interrupted && !has_unsaved_work => {
                    None
                }
                event => event?,
            };
            if let Some(event) = event {
                self.take(event);
                self.shown = None;
            } else if frame_time.is_some_and(|time| time <= Instant::now()) {
                self.draw()?;
            } else if self.workspace.step_if_due(false) {
                self.shown = None;
            }
        }
    }

    fn revisions(&self) -> Vec<u64> {
        let of_panes =
            self.workspace.shown().filter_map(|(_, tab)| Some(tab.controller()?.revision()));
        of_panes.chain([self.workspace.changes()]).collect()
    }

    fn draw(&mut self) -> io::Result<()> {
        let started = Instant::now();
        let Self { workspace, pictures, glyphs, to_color, scroll, .. } = self;
        pictures.retain(|id, _| workspace.tab(*id).is_some());
        self.terminal.draw(|frame| {
            let area = world_area(frame.area());
            workspace.resize(glyphs.pixels_in(area));
            workspace.prepare_frame(INSTANTLY);
            for pane in workspace.panes() {
                let Some(controller) = workspace.controller_mut(pane.tab) else {
                    continue;
                };
                if *glyphs == GlyphMode::Board {
                    puzzle::draw(frame, area, controller, *to_color);
                    continue;
                }
                let picture = pictures.entry(pane.tab).or_insert_with(DotBuffer::new);
                picture
                    .update(controller)
                    .unwrap_or_else(|error| controller.view_mut().show_error(&error));
                let place = Rect {
                    x: glyphs.columns_of(pane.left),
                    width: glyphs.columns_of(pane.size[0]),
                    ..area
                };
                picture.draw(controller, *glyphs, *to_color, place, frame.buffer_mut());
            }
            text::draw(frame, area, workspace, scroll);
        })?;
        if let Err(error) = workspace.record(|workspace| capture(workspace, pictures)) {
            workspace.report(Err(error));
        }
        self.shown = Some(self.revisions());
        // Drawing a huge world gets half the time at most.
        self.next_frame = started + FRAME_INTERVAL.max(2 * started.elapsed());
        Ok(())
    }

    fn take(&mut self, event: Event) {
        match event {
            Event::Key(key) => input::keystroke(key).into_iter().for_each(|it| self.press_key(it)),
            Event::Mouse(mouse) => self.handle_mouse(mouse),
            Event::Paste(text) if self.workspace.question().is_some() => {
                self.send(Command::Type(text))
            }
            Event::Paste(text) => {
                self.clipboard.clone_from(&text);
                self.send(Pasting::Begin(Source::Clipboard(text)).into());
            }
            _ => {}
        }
    }

    fn send(&mut self, command: Command) {
        self.workspace.push(Input::Command(command));
    }

    fn press_key(&mut self, stroke: Keystroke) {
        let (workspace, controller) = (&self.workspace, self.workspace.controller());
        let is_typing = matches!(workspace.question(), Some(Question::Text { .. }));
        let stroke = if is_typing && !stroke.control { stroke } else { input::in_latin(stroke) };
        let is_asking = workspace.question().is_some() || workspace.palette.is_some();
        let has_overlay = !is_asking && controller.is_some_and(|it| it.view().overlay.is_some());
        let mut scroll_by = |lines: i16| self.scroll = self.scroll.saturating_add_signed(lines);
        match (stroke.key, stroke.control) {
            // As in any program in a terminal, Ctrl+C gets the user out, unless it can copy.
            (Key::Character('c'), true) if is_asking || controller.is_none() => {
                self.send(Command::Escape)
            }
            (Key::Character('c'), true)
                if workspace.grid().is_none_or(|it| it.editor.selection.is_none()) =>
            {
                self.send(Command::Quit);
            }
            (Key::Up, _) if has_overlay => scroll_by(-1),
            (Key::Down, _) if has_overlay => scroll_by(1),
            (Key::PageUp, _) if has_overlay => scroll_by(-PAGE_LINES),
            (Key::PageDown, _) if has_overlay => scroll_by(PAGE_LINES),
            _ => self.workspace.push(Input::Key(stroke, false)),
        }
    }

    fn handle_mouse(&mut self, mouse: MouseEvent) {
        let pixel = self.glyphs.pixel_at(mouse.column, mouse.row);
        let height = self.workspace.panes()[0].size[1];
        let is_over_world = pixel[1] < f64::from(height) || self.held_button.is_some();
        self.workspace.push(Input::Point(is_over_world.then_some(pixel)));
        let shift = mouse.modifiers.contains(KeyModifiers::SHIFT);
        self.workspace.push(match mouse.kind {
            MouseEventKind::Down(button) => {
                Input::Press(*self.held_button.get_or_insert(input::button(button)), shift)
            }
            MouseEventKind::Up(_) => Input::Release(self.held_button.take()),
            MouseEventKind::ScrollUp => Input::Command(View::Zoom(2.0).into()),
            MouseEventKind::ScrollDown => Input::Command(View::Zoom(0.5).into()),
            _ => return,
        });
    }

    fn handle_request(&mut self, request: HostRequest) -> io::Result<()> {
        match request {
            HostRequest::Close => self.is_closing = true,
            HostRequest::ShowIdentity => {
                let controller = self.workspace.controller_mut(self.workspace.active_tab().id);
                controller
                    .into_iter()
                    .for_each(|it| it.view_mut().overlay = Some(Overlay::Identity));
            }
            HostRequest::Dots => {
                self.glyphs = match self.glyphs {
                    GlyphMode::Braille => GlyphMode::HalfBlocks,
                    GlyphMode::HalfBlocks => GlyphMode::Braille,
                    GlyphMode::Board => GlyphMode::Board,
                };
                self.workspace.push(Input::Point(None));
            }
            HostRequest::Screenshot => {
                self.workspace.save_screenshot(capture(&self.workspace, &mut self.pictures))
            }
            HostRequest::SetClipboard(text) => {
                tty::set_clipboard(&text)?;
                self.clipboard = text;
            }
            HostRequest::WithClipboard(_) if self.clipboard.is_empty() => {
                let text = "nothing has been copied here; your terminal's own paste brings in RLE";
                self.workspace.report(Ok(text.to_owned()));
            }
            HostRequest::WithClipboard(command) => {
                self.workspace.reply(command(self.clipboard.clone()))
            }
            HostRequest::Workspace(_)
            | HostRequest::Page(_)
            | HostRequest::Panel
            | HostRequest::ListObjects
            | HostRequest::FullScreen => {}
        }
        Ok(())
    }
}
