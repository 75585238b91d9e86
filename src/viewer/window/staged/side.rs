//! The panel beside a model: what all have, and then the exhibit's own page.

use egui::{ScrollArea, Ui};

use crate::models::Model;
use crate::viewer::control::commands::{Command, Sheet, Time, View};
use crate::viewer::stage::{Cue, Exhibit, Stage};
use crate::viewer::window::panel::widgets::{action, buttons, title};
use crate::viewer::window::panel::{looks_tab, run_tab};

/// An exhibit with a page in the panel.
pub(in crate::viewer::window) trait Page: Exhibit + Sized {
    const NAME: &str;

    fn show(stage: &Stage<Self>, ui: &mut Ui, cues: &mut Vec<Cue<Self::Order>>);
}

pub(super) fn show<E: Page>(
    ui: &mut Ui,
    stage: &Stage<E>,
    shows_looks: &mut bool,
    cues: &mut Vec<Cue<E::Order>>,
) {
    let can_go_on = !stage.exhibit.model().is_over();
    let transport = [
        action("Reset", "R", Time::Reset),
        action(if stage.is_running() { "Pause" } else { "Run" }, "Enter", Time::RunOrPause)
            .chosen(true)
            .enabled(can_go_on),
        action("Step", "Space: one generation", Time::Step).enabled(can_go_on),
        action("Help", "H", Command::Show(Sheet::Help)),
    ];
    cues.extend(buttons(ui, transport));
    cues.extend(run_tab::speed_row(ui, stage.speed).map(Cue::from));
    ui.separator();
    ui.horizontal(|ui| {
        ui.selectable_value(shows_looks, false, E::NAME);
        ui.selectable_value(shows_looks, true, "Looks");
    });
    ui.separator();
    ScrollArea::vertical().id_salt(*shows_looks).auto_shrink(false).show(ui, |ui| {
        if !*shows_looks {
            return E::show(stage, ui, cues);
        }
        cues.extend(looks_tab::colours(ui, stage.looks).map(Cue::from));
        let lines = action("Lines", "L", View::GridLines).chosen(stage.looks.grid_lines);
        cues.extend(buttons(ui, [lines, action("Whole world", "W", View::FitWorld)]));
    });
}

/// The model's measures over the run so far.
pub(super) fn charts<E: Exhibit>(ui: &mut Ui, stage: &Stage<E>, height: f32) {
    for &measure in E::Model::CHARTED {
        let name = E::Model::MEASURES[measure];
        let last = stage.chart.back().map_or(0.0, |row| row[1 + measure]);
        title(
            ui,
            format!(
                "{}{}: {}",
                name[..1].to_uppercase(),
                name[1..].replace('_', " "),
                (last * 10.0).round() / 10.0
            ),
        );
        run_tab::chart(
            ui,
            name,
            stage.chart.iter().map(|row| [row[0], row[1 + measure]]).collect(),
            height,
        );
    }
}
