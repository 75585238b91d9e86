//! The help, the comments of a pattern's file, and the facts about the program.

use egui::{Align2, Frame, Grid, Id, Label, Order, Rect, RichText, ScrollArea, Ui};

use super::visuals::{ACCENT, PADDING};
use crate::viewer::control::actions::{Action, help_columns};
use crate::viewer::control::commands::{Command, Overlay};
use crate::viewer::workspace::Workspace;

const COLUMN_WIDTH: f32 = 330.0;
const KEY_WIDTH: f32 = 112.0;

pub(super) fn show(ui: &Ui, room: Rect, workspace: &Workspace, adapter: &str) -> Option<Command> {
    let overlay = workspace.controller()?.view().overlay?;
    let text = match overlay {
        Overlay::Help => {
            return show_popup(ui, room, overlay, |ui, width| help(ui, &workspace.actions, width));
        }
        Overlay::Comments => RichText::new(workspace.grid()?.comments().join("\n")).monospace(),
        Overlay::About => {
            let (version, purpose) = (env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"));
            RichText::new(format!("toruslife {version}\n{purpose}\n\nDrawn by {adapter}"))
        }
        Overlay::Identity => return None,
    };
    show_popup(ui, room, overlay, |ui, _| drop(ui.add(Label::new(text).extend())))
}

/// `fill` gets the available width.
fn show_popup(
    ui: &Ui,
    viewport: Rect,
    overlay: Overlay,
    fill: impl FnOnce(&mut Ui, f32),
) -> Option<Command> {
    let room = (viewport.size() - egui::Vec2::splat(6.0 * PADDING)).max(egui::Vec2::splat(PADDING));
    let area =
        egui::Area::new(Id::unique(("sheet", overlay as u8))).order(Order::Middle).fade_in(false);
    let area = area.pivot(Align2::CENTER_CENTER).fixed_pos(viewport.center());
    let contents = |ui: &mut Ui| {
        ui.set_max_size(room);
        let height = (room.y - 3.0 * PADDING).max(PADDING);
        let scroll = ScrollArea::both().max_height(height);
        scroll.show(ui, |ui| fill(ui, room.x));
        ui.button("Close").clicked()
    };
    let shown = area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(1.5 * PADDING).show(ui, contents)
    });
    shown.inner.inner.then_some(Command::Show(overlay))
}

fn help(ui: &mut Ui, actions: &[Action], width: f32) {
    let columns = help_columns(actions, ((width / COLUMN_WIDTH) as usize).clamp(1, 4));
    ui.horizontal_top(|ui| {
        for (groups, column) in columns.into_iter().zip(0..) {
            let grid = Grid::new(column).spacing([8.0, 0.0]).min_row_height(18.0);
            grid.min_col_width(KEY_WIDTH).show(ui, |ui| {
                for (group, actions) in groups {
                    ui.add(
                        Label::new(RichText::new(group.0).heading().line_height(Some(28.0)))
                            .extend(),
                    );
                    ui.end_row();
                    for action in actions {
                        ui.label(RichText::new(action.key()).color(ACCENT));
                        ui.add(Label::new(&*action.name).extend());
                        ui.end_row();
                    }
                }
            });
            ui.add_space(PADDING);
        }
    });
}
