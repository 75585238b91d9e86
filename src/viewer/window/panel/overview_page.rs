//! Speed, the population plot and the minimap.

use egui::Ui;

use super::widgets::{Form, action, entry, named};
use super::{charts, transport};
use crate::viewer::control::commands::{Command, Prompt, View};
use crate::viewer::window::minimap::Minimap;

#[derive(Default)]
pub(super) struct OverviewPage {
    generation: String,
}

impl OverviewPage {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form, minimap: &mut Minimap) {
        let controller = form.controller;
        transport::speed_row(ui, form);
        if named(ui, "Generation", |ui| {
            entry(ui, &mut self.generation, "1000, 2^40, +50 or -50", "Go")
        }) {
            form.send(Command::Answer(Prompt::Generation, self.generation.clone()));
        }

        charts::show(ui, controller);
        form.commands.extend(minimap.show(ui, controller));
        form.buttons(
            ui,
            [
                action("Fit pattern", "F", View::FitPattern),
                action("Fit world", "W", View::FitWorld)
                    .enabled(controller.world().grid().is_finite()),
                action("Auto-fit", "T", View::AutoFit).chosen(controller.view.follower.is_on),
            ],
        );
    }
}
