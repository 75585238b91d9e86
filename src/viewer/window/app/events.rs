//! Sends each event to egui or to the workspace, and does what the workspace asks of a window.

use winit::event::{KeyEvent, Touch, TouchPhase, WindowEvent};

use super::{App, capture};
use crate::viewer::control::commands::{Command, HostRequest, Source};
use crate::viewer::control::keys::{Key, Keystroke};
use crate::viewer::control::state::Button;
use crate::viewer::grid::questions::Question;
use crate::viewer::window::panel::Page;
use crate::viewer::window::touch::Gesture;
use crate::viewer::window::{host, input};
use crate::viewer::workspace::Input;

impl App {
    /// Returns whether the event may need a redraw.
    pub(super) fn handle_input(&mut self, event: &WindowEvent) -> bool {
        use WindowEvent::{CursorMoved, KeyboardInput, MouseInput, MouseWheel};
        if matches!(
            event,
            CursorMoved { .. }
                | KeyboardInput { .. }
                | MouseInput { .. }
                | MouseWheel { .. }
                | WindowEvent::Touch(_)
        ) {
            self.workspace.notice_the_user();
        }
        if !matches!(event, KeyboardInput { .. } | WindowEvent::DroppedFile(_)) {
            self.gui.take(&self.screen, event);
        }
        let is_pointing = self.pointer.is_some() && self.workspace.palette.is_none();
        match *event {
            WindowEvent::CloseRequested => self.push(Input::Command(Command::Quit)),
            WindowEvent::Destroyed => self.is_closing = true,
            WindowEvent::DroppedFile(ref path) => {
                self.push(Input::Command(Command::Open(Source::File(path.clone()))))
            }
            WindowEvent::Resized(_)
            | WindowEvent::ScaleFactorChanged { .. }
            | WindowEvent::Moved(_) => {
                self.frame_interval = self.screen.frame_interval();
                self.workspace.resize(self.layout().world_size);
            }
            WindowEvent::Occluded(occluded) => self.screen.occluded = occluded,
            WindowEvent::Focused(false) => self.push(Input::Release(None)),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            KeyboardInput { event: ref key, is_synthetic: false, .. } => {
                self.handle_key(event, key)
            }
            CursorMoved { position, .. } => {
                self.cursor = Some(position.into());
                self.point();
            }
            WindowEvent::CursorLeft { .. } => {
                self.cursor = None;
                self.point();
            }
            MouseInput { state, button, .. } => {
                match input::button(button) {
                    Some(button) if !state.is_pressed() => self.push(Input::Release(Some(button))),
                    Some(button) if is_pointing => {
                        self.push(Input::Press(button, self.modifiers.shift_key()))
                    }
                    _ => {}
                }
                // The next key must know whether this click has focused a text field.
                self.run_gui();
            }
            MouseWheel { delta, .. } if is_pointing => {
                let pixels_per_notch = host::pixels_per_notch(&self.screen.window);
                self.push(Input::Zoom(input::zoom_factor(delta, pixels_per_notch)))
            }
            WindowEvent::PinchGesture { delta, .. } if is_pointing => {
                self.push(Input::Zoom(delta.exp()))
            }
            WindowEvent::Touch(touch) => self.handle_touch(touch),
            MouseWheel { .. } | WindowEvent::Ime(_) | WindowEvent::Focused(true) => {}
            _ => return false,
        }
        true
    }

    fn handle_touch(&mut self, Touch { id, phase, location, .. }: Touch) {
        let (at, is_first) =
            (location.into(), phase == TouchPhase::Started && !self.touches.is_active());
        if is_first {
            self.cursor = Some(at);
            self.point();
        }
        if !is_first || self.pointer.is_some() && self.workspace.palette.is_none() {
            for gesture in self.touches.take(id, phase, at, self.screen.window.scale_factor()) {
                match gesture {
                    Gesture::Point(at) => {
                        self.cursor = Some(at);
                        self.point();
                    }
                    Gesture::Press => self.push(Input::Press(Button::Left, false)),
                    Gesture::Release => self.push(Input::Release(Some(Button::Left))),
                    Gesture::Cancel => self.push(Input::Release(None)),
                    Gesture::Pinch(pixels, factor) => self.push(Input::Pinch(pixels, factor)),
                }
            }
        }
        let had_palette = self.workspace.palette.is_some();
        if phase != TouchPhase::Moved {
            self.run_gui();
        }
        if !had_palette && self.workspace.palette.is_some() {
            for typed in host::ask_for_text("").unwrap_or_default().chars() {
                let key = Key::Character(typed);
                self.push(Input::Key(
                    Keystroke { key, control: false, alt: false, shift: false },
                    false,
                ));
            }
        } else if phase == TouchPhase::Ended {
            self.gui.offer_typing(at);
        }
    }

    /// Tells the workspace whether the cursor is over the world.
    pub(super) fn point(&mut self) {
        let layout = self.layout();
        let pointer = self.cursor.and_then(|cursor @ [x, y]| {
            let pixel = [x, y - f64::from(layout.world_top)];
            let is_inside =
                (0..2).all(|axis| (0.0..layout.world_size[axis].into()).contains(&pixel[axis]));
            let is_free = self.workspace.question().is_none() && !self.gui.covers(cursor);
            (self.workspace.is_dragging() || is_inside && is_free).then_some(pixel)
        });
        if std::mem::replace(&mut self.pointer, pointer) != pointer {
            self.push(Input::Point(pointer));
        }
    }

    /// egui gets keys only when it asks, or Tab and Space would also operate its buttons.
    fn handle_key(&mut self, event: &WindowEvent, key: &KeyEvent) {
        let stroke = input::keystroke(key, self.modifiers);
        let is_for_egui = match self.workspace.question() {
            _ if self.workspace.palette.is_some() || self.workspace.controller().is_none() => false,
            Some(Question::Text { .. }) => stroke.is_none_or(|stroke| stroke.key != Key::Escape),
            Some(_) => false,
            None => self.gui.wants_keys(),
        };
        if !key.state.is_pressed() {
            self.gui.take(&self.screen, event);
        } else if is_for_egui {
            match stroke.is_some_and(|it| it.control && it.key == Key::Character('v')) {
                true => self.gui.paste(),
                false => self.gui.take(&self.screen, event),
            }
            self.run_gui();
        } else if let Some(stroke) = stroke {
            let had_question = self.workspace.question().is_some();
            self.push(Input::Key(stroke, key.repeat));
            if had_question {
                self.run_gui();
            }
        }
    }

    pub fn push(&mut self, input: Input) {
        self.workspace.push(input);
        self.serve_workspace();
    }

    /// Lets the workspace work, and keeps up with what has changed in it.
    pub fn serve_workspace(&mut self) {
        while let Some(request) = self.workspace.next_request() {
            self.handle_request(request);
        }
        let now @ (_, active) = (self.workspace.changes(), self.workspace.active_tab().id);
        let before = std::mem::replace(&mut self.seen, now);
        if before.1 != active {
            self.panel.minimap.forget(&mut self.gui.renderer);
        }
        if before != now {
            self.workspace.resize(self.layout().world_size);
            self.wants_frame = true;
        }
    }

    fn handle_request(&mut self, request: HostRequest) {
        match request {
            HostRequest::Workspace(_) | HostRequest::Dots => {}
            HostRequest::Close => self.is_closing = true,
            HostRequest::Panel => self.panel.is_shown ^= true,
            HostRequest::ListObjects => self.panel.turn_to(Page::Objects),
            HostRequest::ShowIdentity => self.panel.turn_to(Page::Identify),
            HostRequest::FullScreen => self.screen.toggle_full_screen(),
            HostRequest::Screenshot => {
                let picture = capture(&self.workspace, &mut self.canvases, &self.screen.gpu, true);
                self.workspace.save_screenshot(picture);
            }
            HostRequest::SetClipboard(text) => host::write_clipboard(&mut self.gui.state, text),
            HostRequest::Page(request) => host::serve(request),
            HostRequest::WithClipboard(command) => {
                if let Some(command) = host::with_clipboard(&mut self.gui.state, command) {
                    self.workspace.reply(command);
                }
            }
        }
    }
}
