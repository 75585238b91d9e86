//! Themes, colours, and what the colours show.

use egui::{Align2, FontId, Rect, Sense, StrokeKind, Ui, Vec2, vec2};

use super::widgets::{Form, action, border, named, remark, share_of_row, title};
use crate::render::lattice::Lattice;
use crate::render::style::{Colouring, Style};
use crate::render::theme::{THEMES, Theme};
use crate::rule::Rule;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{Command, View};
use crate::viewer::window::visuals::opaque;

const CARD_HEIGHT: f32 = 46.0;
const CARDS_IN_A_ROW: usize = 4;

pub(super) fn show(ui: &mut Ui, form: &mut Form<dyn Controller>) {
    let before = form.controller.view().style;
    let mut style = before;
    for themes in THEMES.chunks(CARDS_IN_A_ROW) {
        ui.horizontal(|ui| {
            let size = vec2(share_of_row(ui, CARDS_IN_A_ROW).x, CARD_HEIGHT);
            for &theme in themes {
                if card(ui, size, theme, theme == before.theme) {
                    style = style.with_theme(theme);
                }
            }
        });
    }
    remark(ui, "The clear theme is safe for colour-blind users.");
    let Theme { alive, dead, .. } = before.colours();
    for (name, mut colour, own) in
        [("Alive", alive, &mut style.alive), ("Dead", dead, &mut style.dead)]
    {
        if named(ui, name, |ui| ui.color_edit_button_srgb(&mut colour).changed()) {
            *own = Some(colour);
        }
    }
    let keep = action("Keep as default", "Writes the colours to settings.toml", Command::SaveStyle);
    form.buttons(ui, [action("Invert", "B", View::Invert), keep]);
    match form.controller.scene().world() {
        Some(world) => show_for_grid(ui, form, world.rule(), &mut style),
        None => {
            let lines = action("Lines", "L", View::GridLines).chosen(style.grid_lines);
            form.buttons(ui, [lines, action("Whole world", "W", View::FitWorld)]);
        }
    }
    if style != before {
        form.send(View::SetStyle(style));
    }
}

fn show_for_grid(ui: &mut Ui, form: &mut Form<dyn Controller>, rule: &Rule, style: &mut Style) {
    let before = *style;
    title(ui, "Colour by");
    let choice = |colouring: Colouring| {
        action(format!("{colouring:?}"), "O", View::SetStyle(Style { colouring, ..before }))
            .chosen(before.colouring == colouring)
    };
    form.buttons(ui, Colouring::ALL.map(choice));
    remark(
        ui,
        match before.colouring {
            Colouring::State => "Each state has its colour.",
            Colouring::Age => "Cells cool as they stay the same, for 100 generations.",
            Colouring::Trails => "Cells that die fade away.",
            Colouring::Heat => "The more often a cell changes, the hotter it is.",
        },
    );
    ui.checkbox(&mut style.grid_lines, "Grid lines when zoomed in").on_hover_text("L");
    ui.add_enabled(
        rule.icons().is_some(),
        egui::Checkbox::new(&mut style.icons, "The rule's icons when zoomed in"),
    );
    ui.add_enabled(
        Lattice::of(rule) != Lattice::Square,
        egui::Checkbox::new(&mut style.square_cells, "Squares for hexagons and triangles"),
    );
}

/// Returns whether it was clicked.
fn card(ui: &mut Ui, size: Vec2, theme: Theme, is_chosen: bool) -> bool {
    let (place, response) = ui.allocate_exact_size(size, Sense::click());
    let edge = border(is_chosen || response.hovered());
    ui.painter().rect(place, 4.0, opaque(theme.dead), edge, StrokeKind::Inside);
    for (colour, index) in [theme.alive].into_iter().chain(theme.ramp).zip(0_u8..) {
        let middle = place.center() + vec2(11.0 * (f32::from(index) - 1.5), -9.0);
        ui.painter().rect_filled(
            Rect::from_center_size(middle, Vec2::splat(9.0)),
            1.0,
            opaque(colour),
        );
    }
    let (middle, font) = (place.center() + vec2(0.0, 9.0), FontId::proportional(12.5));
    ui.painter().text(middle, Align2::CENTER_CENTER, theme.name, font, opaque(theme.alive));
    response.on_hover_text("E: the next theme").clicked()
}
