//! Rows of large buttons: in place of the menu bar in a compact window, and under an embedded page.

use egui::{Align, Button, Label, Layout, Rect, RichText, Ui, vec2};

use super::bars::{open_bar, show_groups};
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{Command, Editing, HostRequest, PageRequest, Time, Tool};
use crate::viewer::control::status::Status;
use crate::viewer::workspace::Workspace;

/// In points. It suits a finger.
pub(super) const HEIGHT: f32 = 42.0;
const BUTTON: egui::Vec2 = vec2(56.0, HEIGHT - 8.0);

fn button(ui: &mut Ui, name: &str, is_on: bool, command: impl Into<Command>) -> Option<Command> {
    ui.add(Button::new(name).selected(is_on).min_size(BUTTON)).clicked().then(|| command.into())
}

fn transport(ui: &mut Ui, workspace: &Workspace) -> [Option<Command>; 2] {
    let is_running = workspace.controller().is_some_and(<dyn Controller>::is_running);
    [
        button(ui, if is_running { "Pause" } else { "Run" }, false, Time::RunOrPause),
        button(ui, "Step", false, Time::Step),
    ]
}

pub(super) fn show_compact(
    ui: &mut Ui,
    place: Rect,
    workspace: &Workspace,
    has_panel: bool,
) -> Vec<Command> {
    let (window, mut commands) = (ui.max_rect(), Vec::new());
    let ui = &mut open_bar(ui, place, "toolbar");
    egui::containers::menu::MenuButton::from_button(Button::new("Menu").min_size(BUTTON))
        .ui(ui, |ui| commands = show_groups(ui, window, workspace));
    commands.extend(transport(ui, workspace).into_iter().flatten());
    if let Some(draws) = workspace.is_on(&Editing::Use(Tool::Draw).into()) {
        let tool = if draws { Tool::Pan } else { Tool::Draw };
        commands.extend(button(ui, "Draw", draws, Editing::Use(tool)));
        commands.extend(button(ui, "Undo", false, Time::Undo));
    }
    commands.extend(button(ui, "Panel", has_panel, HostRequest::Panel));
    commands
}

pub(super) fn show_embedded(
    ui: &mut Ui,
    place: Rect,
    workspace: &Workspace,
    status: &Status,
) -> Vec<Command> {
    let ui = &mut open_bar(ui, place, "toolbar");
    let mut commands = Vec::from_iter(button(ui, "Reset", false, Time::Reset));
    commands.extend(transport(ui, workspace).into_iter().flatten());
    ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
        commands.extend(button(ui, "Open", false, HostRequest::Page(PageRequest::OpenFullPage)));
        let Status { generation, population, .. } = status;
        let counts = RichText::new(format!("gen {generation}\npop {population}"));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.shrink_clip_rect(ui.max_rect());
            ui.add(Label::new(counts.monospace().size(11.0)).extend());
        });
    });
    commands
}
