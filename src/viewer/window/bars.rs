//! The menu bar and the tabs.

use egui::{
    Align, Button, CornerRadius, Layout, MenuBar, Rect, RichText, ScrollArea, Ui, UiBuilder, vec2,
};

use super::layout::is_compact;
use super::toolbar;
use super::visuals::{BORDER, INSET, MUTED, PADDING, TEXT};
use crate::viewer::control::actions::{Action, FILE, grouped};
use crate::viewer::control::commands::{Command, HostRequest, WorkspaceCommand};
use crate::viewer::workspace::Workspace;

/// In points.
pub(super) const MENU_HEIGHT: f32 = 28.0;
pub(super) const TABS_HEIGHT: f32 = 30.0;

/// The room for one button at the right of the menu bar, and for both. They are in the menus too.
const BUTTON_WIDTHS: [f32; 2] = [56.0, 180.0];

/// The name of a tab and its close button form one shape.
const LEFT_CORNERS: CornerRadius = CornerRadius { nw: 4, sw: 4, ne: 0, se: 0 };
const RIGHT_CORNERS: CornerRadius = CornerRadius { nw: 0, sw: 0, ne: 4, se: 4 };

pub(super) fn open_bar(ui: &mut Ui, place: Rect, name: &str) -> Ui {
    ui.painter().hline(place.x_range(), place.bottom() - 0.5, (1.0, BORDER));
    let builder = UiBuilder::new().id_salt(name).max_rect(place.shrink2(vec2(4.0, 3.0)));
    let mut ui = ui.new_child(builder.layout(Layout::left_to_right(Align::Center)));
    ui.set_clip_rect(place);
    ui
}

pub(super) fn show_menus(
    ui: &mut Ui,
    place: Rect,
    workspace: &Workspace,
    has_panel: bool,
) -> Vec<Command> {
    let (mut commands, window) = (Vec::new(), ui.max_rect());
    let mut ui = open_bar(ui, place, "menus");
    MenuBar::new().ui(&mut ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().button_padding.x = 8.0;
        commands = show_groups(ui, window, workspace);
        let room = ui.available_width();
        if room >= BUTTON_WIDTHS[0] {
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                let panel = ui.add(Button::selectable(has_panel, "Panel")).on_hover_text("P");
                commands.extend(panel.clicked().then_some(HostRequest::Panel.into()));
                if room < BUTTON_WIDTHS[1] {
                    return;
                }
                let find =
                    ui.button(RichText::new("Find a command").weak()).on_hover_text("Ctrl+P");
                commands.extend(find.clicked().then_some(WorkspaceCommand::Palette.into()));
            });
        }
    });
    commands
}

/// A button for the menu of each group.
pub(super) fn show_groups(ui: &mut Ui, window: Rect, workspace: &Workspace) -> Vec<Command> {
    let (mut commands, height) = (Vec::new(), window.height() - toolbar::HEIGHT - PADDING);
    // A compact window is probably a phone's, which has fingers and no keys.
    let (shows_keys, row_height) = if is_compact(window) { (false, 34.0) } else { (true, 20.0) };
    ui.spacing_mut().interact_size.y = ui.spacing().interact_size.y.max(row_height);
    for (group, actions) in grouped(&workspace.actions) {
        let fill = |ui: &mut Ui| {
            let item = |ui: &mut Ui, action: &Action| item(ui, workspace, action, shows_keys);
            commands.extend(actions.into_iter().filter_map(|action| item(ui, action)));
            if group == FILE && !workspace.recent.is_empty() {
                ui.separator();
                ui.weak("  Recent files");
                commands.extend(workspace.recent_actions().filter_map(|action| item(ui, &action)));
            }
        };
        ui.menu_button(group.0, |ui| {
            (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) = (0.0, row_height);
            ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(ui, fill);
        });
    }
    commands
}

fn item(ui: &mut Ui, workspace: &Workspace, action: &Action, shows_key: bool) -> Option<Command> {
    let command = action.command.as_ref()?;
    if action.starts_a_section && ui.min_rect().height() > 0.0 {
        ui.separator();
    }
    let is_on = workspace.is_on(command) == Some(true);
    let button = Button::selectable(is_on, &*action.name);
    let key = if shows_key { format!("    {}", action.key()) } else { String::new() };
    let key = RichText::new(key).color(if is_on { TEXT } else { MUTED });
    let is_chosen = ui.add(button.right_text(key).wrap_mode(egui::TextWrapMode::Extend)).clicked();
    is_chosen.then(|| egui::Popup::close_all(ui.ctx())).map(|()| command.clone())
}

pub(super) fn show_tabs(ui: &mut Ui, place: Rect, workspace: &Workspace) -> Vec<Command> {
    let (mut commands, active) = (Vec::new(), workspace.active_tab().id);
    if workspace.tabs().len() < 2 {
        return commands;
    }
    ui.painter().rect_filled(place, 0.0, INSET);
    let mut ui = open_bar(ui, place, "tabs");
    ui.style_mut().always_scroll_the_only_direction = true;
    let hidden = egui::scroll_area::ScrollBarVisibility::AlwaysHidden;
    ScrollArea::horizontal().scroll_bar_visibility(hidden).show(&mut ui, |ui| {
        let last_active = ui.data_mut(|data| {
            std::mem::replace(data.get_temp_mut_or(egui::Id::unique("active tab"), active), active)
        });
        for (tab, number) in workspace.tabs().iter().zip(1..) {
            ui.spacing_mut().item_spacing.x = 0.0;
            let name = ui.add(
                Button::new(format!("{number}  {}", tab.name()))
                    .corner_radius(LEFT_CORNERS)
                    .selected(tab.id == active),
            );
            ui.spacing_mut().item_spacing.x = 8.0;
            let close = ui
                .add(Button::new("×").corner_radius(RIGHT_CORNERS).selected(tab.id == active))
                .on_hover_text("Close; Ctrl+W");
            if tab.id == active && last_active != active {
                name.union(close.clone()).scroll_to_me(None);
            }
            let closes = close.clicked() || name.middle_clicked();
            commands.extend(
                (name.clicked() || closes).then_some(WorkspaceCommand::ShowTab(tab.id).into()),
            );
            commands.extend(closes.then_some(Command::CloseTab));
        }
        let new = ui.button("+").on_hover_text("New tab; Ctrl+T");
        commands.extend(new.clicked().then_some(WorkspaceCommand::NewTab.into()));
    });
    commands
}
