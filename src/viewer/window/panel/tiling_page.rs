//! The page of a tiling: what a click places.

use egui::{Slider, Ui};

use super::widgets::{Form, action, remark, slider_row, title};
use crate::models::penrose::rule::{HEAD, TAIL, TileRule, WING};
use crate::viewer::control::commands::View;
use crate::viewer::control::commands::{Editing, NewWorld, TileBrush};
use crate::viewer::models::TilingController;

pub(super) fn show(ui: &mut Ui, form: &mut Form<TilingController>) {
    let (penrose, brush) = (&form.controller.penrose, form.controller.brush);
    title(ui, "A click places");
    match (penrose.rule, brush) {
        (TileRule::Goucher, _) => {
            let brushes = [
                ("Glider", TileBrush::Glider),
                ("Head", TileBrush::State(HEAD)),
                ("Tail", TileBrush::State(TAIL)),
                ("Wing", TileBrush::State(WING)),
            ];
            form.buttons(
                ui,
                brushes.map(|(name, choice)| action(name, "", choice).chosen(brush == choice)),
            );
            remark(
                ui,
                "A glider flies away from the edge that is nearest to the click. A click on a live tile erases it.",
            );
        }
        (rule, TileBrush::State(mut state)) if rule.states() > 2 => {
            if slider_row(ui, "State", Slider::new(&mut state, 1..=(rule.states() - 1) as u8)) {
                form.send(TileBrush::State(state));
            }
        }
        _ => remark(ui, "A live tile. A click on one erases it."),
    }
    let actions = [
        action("Clear", "Delete", Editing::Clear),
        action("Soup", "N", NewWorld::NewSoup),
        action("Trail", "O", View::NextColouring).chosen(penrose.has_trail()),
        action("Auto-fit", "T", View::AutoFit)
            .chosen(form.controller.view.follower.is_on)
            .enabled(penrose.seed().is_none()),
    ];
    form.buttons(ui, actions);
}
