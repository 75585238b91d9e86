//! The widgets that the panel's pages share.

use egui::{Button, Key, Response, RichText, Stroke, TextEdit, Ui, WidgetText, vec2};

use crate::viewer::control::Controller;
use crate::viewer::control::commands::Command;
use crate::viewer::grid::GridController;
use crate::viewer::window::visuals::{BORDER, TEXT};

/// The width of the label before a field, in points.
const NAME_WIDTH: f32 = 68.0;

/// What a page reads, and the commands that its widgets have given.
pub(super) struct Form<'a, C: ?Sized = GridController> {
    pub controller: &'a C,
    pub commands: &'a mut Vec<Command>,
}

/// A button, with the key that does the same.
pub(super) struct Action {
    text: String,
    key: &'static str,
    command: Command,
    is_enabled: bool,
    is_chosen: bool,
}

pub(super) fn action(
    text: impl Into<String>,
    key: &'static str,
    command: impl Into<Command>,
) -> Action {
    Action { text: text.into(), key, command: command.into(), is_enabled: true, is_chosen: false }
}

impl Action {
    pub fn enabled(self, is_enabled: bool) -> Self {
        Self { is_enabled, ..self }
    }

    pub fn chosen(self, is_chosen: bool) -> Self {
        Self { is_chosen, ..self }
    }
}

impl<C: ?Sized> Form<'_, C> {
    pub fn send(&mut self, command: impl Into<Command>) {
        self.commands.push(command.into());
    }

    /// Buttons of one width that fill a row.
    pub fn buttons<const N: usize>(&mut self, ui: &mut Ui, actions: [Action; N]) {
        ui.horizontal(|ui| {
            let size = share_of_row(ui, N);
            for Action { text, key, command, is_enabled, is_chosen } in actions {
                let button = Button::new(text).selected(is_chosen).truncate();
                let button = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, button)).inner;
                let button = if key.is_empty() { button } else { button.on_hover_text(key) };
                self.commands.extend(button.clicked().then_some(command));
            }
        });
    }
}

impl Form<'_, dyn Controller> {
    /// The same form for one kind of controller, if it is of that kind.
    pub fn of<C: Controller>(&mut self) -> Option<Form<'_, C>> {
        Some(Form { controller: self.controller.downcast()?, commands: self.commands })
    }
}

/// The size of each of `count` widgets that fill the rest of a row.
pub(super) fn share_of_row(ui: &Ui, count: usize) -> egui::Vec2 {
    let gap = ui.spacing().item_spacing.x;
    vec2(((ui.available_width() + gap) / count as f32 - gap).floor(), ui.spacing().interact_size.y)
}

pub(super) fn title(ui: &mut Ui, text: impl Into<String>) {
    ui.add_space(4.0);
    ui.label(RichText::new(text).strong());
}

pub(super) fn remark(ui: &mut Ui, text: impl Into<String>) {
    ui.label(RichText::new(text).small().weak());
}

/// A row that starts with a name. Sliders and lists in it leave room for a number.
pub(super) fn named<T>(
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

/// A text field that leaves `room` points of its row free.
pub(super) fn field(ui: &mut Ui, text: &mut String, hint: &str, room: f32) -> Response {
    let size = vec2(ui.available_width() - room, ui.spacing().interact_size.y);
    ui.add_sized(size, TextEdit::singleline(text).hint_text(hint).align(egui::Align2::LEFT_CENTER))
}

pub(super) fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(Key::Enter))
}

/// A text field with a button. Returns whether it was submitted.
pub(super) fn entry(ui: &mut Ui, text: &mut String, hint: &str, button: &str) -> bool {
    let typed = is_entered(&field(ui, text, hint, 50.0));
    ui.add_sized(share_of_row(ui, 1), Button::new(button)).clicked() || typed
}

/// A small square of colour, as in a legend.
pub(super) fn swatch(ui: &mut Ui, colour: egui::Color32) {
    let (rect, _) = ui.allocate_exact_size(vec2(10.0, 10.0), egui::Sense::hover());
    ui.painter().rect_filled(rect, 2.0, colour);
}

/// The border of something that can be chosen.
pub(super) fn border(is_chosen: bool) -> Stroke {
    if is_chosen { Stroke::new(2.0, TEXT) } else { Stroke::new(1.0, BORDER) }
}

/// A row with a name and a slider. Returns whether the value has changed.
pub(super) fn slider_row(ui: &mut Ui, name: &str, slider: egui::Slider) -> bool {
    named(ui, name, |ui| ui.add(slider).changed())
}
