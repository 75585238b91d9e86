//! The census, rarest first, with a jump to each object.

use egui::{Button, RichText, Ui, vec2};

use super::widgets::{Form, action, remark, swatch};
use crate::analysis::census::ObjectKind;
use crate::viewer::control::commands::Objects;
use crate::viewer::control::numbers::readable;
use crate::viewer::grid::objects::{SpeciesEntry, colour_of, describe};
use crate::viewer::window::visuals::{MUTED, opaque};

/// A soup of some rules leaves thousands of species.
const MAX_ROWS: usize = 300;
const COUNT_WIDTH: f32 = 64.0;

pub(super) fn show(ui: &mut Ui, form: &mut Form) {
    let controller = form.controller;
    let colour = |kind: ObjectKind| colour_of(kind).map_or(MUTED, opaque);
    form.buttons(
        ui,
        [
            action("Mark objects", "Shift+C", Objects::Highlight).chosen(controller.highlights()),
            action("Next species", "J", Objects::JumpToNext)
                .enabled(controller.listing().is_some()),
        ],
    );
    ui.horizontal(|ui| {
        for kind in [ObjectKind::StillLife, ObjectKind::Oscillator, ObjectKind::Ship] {
            swatch(ui, colour(kind));
            ui.label(kind.to_string());
        }
    });
    let Some(listing) = controller.listing() else {
        let idle = "Mark the objects to take a census and list them here.";
        return remark(ui, if controller.highlights() { "Counting…" } else { idle });
    };
    let generation = readable(&listing.generation);
    remark(ui, format!("Generation {generation}. Click a row to jump to such an object."));
    ui.spacing_mut().item_spacing.y = 2.0;
    for SpeciesEntry { object, .. } in listing.entries.iter().take(MAX_ROWS) {
        ui.horizontal(|ui| {
            swatch(ui, colour(object.kind));
            let size = vec2(ui.available_width() - COUNT_WIDTH, ui.spacing().interact_size.y);
            let name =
                Button::new(object.name.unwrap_or(&object.apgcode)).right_text("").truncate();
            if ui.add_sized(size, name).on_hover_text(describe(object)).clicked() {
                form.send(Objects::JumpTo(object.apgcode.clone()));
            }
            ui.label(RichText::new(readable(&object.count.into())).monospace());
        });
    }
    if let more @ 1.. = listing.entries.len().saturating_sub(MAX_ROWS) {
        remark(ui, format!("and {more} more common species"));
    }
}
