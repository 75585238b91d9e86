//! The pieces that the panel's pages are made of.

use egui::{Button, Key, Response, RichText, TextEdit, Ui, WidgetText, vec2};

use crate::viewer::control::Controller;
use crate::viewer::control::commands::Command;

/// Of the names before fields, in points.
const NAME_WIDTH: f32 = 68.0;

/// What a page reads, and what it has been told to do.
pub(super) struct Form<'a> {
    pub controller: &'a Controller,
    pub commands: Vec<Command>,
}

/// A button, with the key that does the same.
pub(in crate::viewer::window) struct Action<C = Command> {
    text: String,
    key: &'static str,
    command: C,
    is_enabled: bool,
    is_chosen: bool,
}

pub(in crate::viewer::window) fn action<C>(
    text: impl Into<String>,
    key: &'static str,
    command: impl Into<C>,
) -> Action<C> {
    Action { text: text.into(), key, command: command.into(), is_enabled: true, is_chosen: false }
}

impl<C> Action<C> {
    pub fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn chosen(self, is_chosen: bool) -> Self {
        Self { is_chosen, ..self }
    }
}

impl Form<'_> {
    pub fn give(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    pub fn buttons<const N: usize>(&mut self, ui: &mut Ui, actions: [Action; N]) {
        self.commands.extend(buttons(ui, actions));
    }
}

/// Buttons of one width that fill a row. Returns the command of the one that was clicked.
pub(in crate::viewer::window) fn buttons<C, const N: usize>(
    ui: &mut Ui,
    actions: [Action<C>; N],
) -> Option<C> {
    let row = ui.horizontal(|ui| {
        let size = share_of_row(ui, N);
        actions.map(|Action { text, key, command, is_enabled, is_chosen }| {
            let button = Button::new(text).selected(is_chosen).truncate();
            let button = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, button)).inner;
            if key.is_empty() { button } else { button.on_hover_text(key) }
                .clicked()
                .then_some(command)
        })
    });
    row.inner.into_iter().flatten().next()
}

/// The size of each of so many widgets that fill the rest of a row.
pub(in crate::viewer::window) fn share_of_row(ui: &Ui, count: usize) -> egui::Vec2 {
    let gap = ui.spacing().item_spacing.x;
    vec2(((ui.available_width() + gap) / count as f32 - gap).floor(), ui.spacing().interact_size.y)
}

pub(in crate::viewer::window) fn title(ui: &mut Ui, text: impl Into<String>) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).strong());
}

pub(in crate::viewer::window) fn remark(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

/// A row that starts with a name. Sliders and lists in it leave room for a number.
pub(in crate::viewer::window) fn named<T>(
    ui: &mut Ui,
    name: impl Into<WidgetText>,
    rest: impl FnOnce(&mut Ui) -> T,
) -> T {
    let row = ui.horizontal(|ui| {
        let width = ui.label(name).rect.width();
        ui.add_space((NAME_WIDTH - width).max(0.0));
        ui.spacing_mut().combo_width = ui.available_width();
        ui.spacing_mut().slider_width = ui.available_width() - 56.0;
        rest(ui)
    });
    row.inner
}

/// A line of text that leaves so many points of its row.
pub(in crate::viewer::window) fn field(
    ui: &mut Ui,
    text: &mut String,
    hint: &str,
    room: f32,
) -> Response {
    let size = vec2(ui.available_width() - room, ui.spacing().interact_size.y);
    ui.add_sized(size, TextEdit::singleline(text).hint_text(hint).align(egui::Align2::LEFT_CENTER))
}

pub(in crate::viewer::window) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// A line of text with a button. Returns whether it is to be used.
pub(in crate::viewer::window) fn entry(
    ui: &mut Ui,
    text: &mut String,
    hint: &str,
    button: &str,
) -> bool {
    let typed = is_entered(&field(ui, text, hint, 50.0));
    ui.add_sized(share_of_row(ui, 1), Button::new(button)).clicked() || typed
}
