//! Shows the command palette. The workspace handles its keys.

use egui::{Align2, Button, Color32, Frame, Id, Modal, RichText, ScrollArea, Ui, vec2};

use super::file_chooser::{list_frame, list_height};
use super::visuals::{ACCENT, PADDING};
use crate::viewer::control::commands::{Command, WorkspaceCommand};
use crate::viewer::workspace::palette::Palette;

const WIDTH: f32 = 480.0;

pub(super) fn id() -> Id {
    Id::unique("palette")
}

pub(super) fn show(ui: &Ui, palette: &Palette) -> Option<Command> {
    let (room, matches) = (ui.max_rect().size(), palette.matches());
    let area = Modal::default_area(id()).anchor(Align2::CENTER_TOP, vec2(0.0, 5.0 * PADDING));
    let modal =
        Modal::new(id()).area(area.fade_in(false)).backdrop_color(Color32::from_black_alpha(60));
    let shown = modal.frame(Frame::popup(ui.style()).inner_margin(PADDING)).show(ui.ctx(), |ui| {
        ui.set_width(WIDTH.min(room.x - 4.0 * PADDING).max(PADDING));
        list_frame().inner_margin(7).show(ui, |ui| {
            ui.horizontal(|ui| {
                ui.spacing_mut().item_spacing.x = 0.0;
                ui.label(&palette.query);
                ui.colored_label(ACCENT, "|");
                ui.weak(if palette.query.is_empty() {
                    "Type a command, a pattern or a recent file"
                } else {
                    ""
                });
                ui.add_space(ui.available_width());
            });
        });
        let (height, row_height) = (list_height(room.y), ui.spacing().interact_size.y);
        let mut list = ScrollArea::vertical()
            .max_height(height)
            .min_scrolled_height(height)
            .auto_shrink(false);
        // It scrolls to the selection only when a key has changed that, so the wheel works too.
        let state = (palette.query.clone(), palette.selected);
        let before = ui
            .data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(id()), state.clone()));
        if state != before {
            list = list.vertical_scroll_offset(
                ((palette.selected as f32 + 0.5) * row_height - height / 2.0).max(0.0),
            );
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        let clicked = list.show_rows(ui, row_height, matches.len(), |ui, rows| {
            if matches.is_empty() {
                ui.weak("Nothing found");
            }
            let is_clicked = |&index: &usize| {
                let action = matches[index];
                let text = (RichText::new(format!("{}:", action.group.0)).weak(), &*action.name);
                let row = Button::selectable(index == palette.selected, text).truncate();
                let row = row.right_text(RichText::new(action.key()).color(ACCENT));
                ui.add(row.min_size(vec2(ui.available_width(), row_height))).clicked()
            };
            rows.filter(is_clicked).max()
        });
        clicked.inner
    });
    let chosen = shown.inner.map(|index| WorkspaceCommand::Choose(index).into());
    chosen.or(shown.backdrop_response.clicked().then_some(Command::Escape))
}
