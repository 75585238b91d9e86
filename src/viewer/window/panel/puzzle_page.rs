//! The page of the puzzle: the level's hint, what the colours mean, and all levels.

use egui::{Button, RichText, Ui};

use super::widgets::{Form, action, share_of_row, swatch, title};
use crate::models::puzzle::level::LevelCell;
use crate::models::puzzle::{Puzzle, PuzzleOutcome};
use crate::viewer::control::commands::{Editing, PuzzleCommand};
use crate::viewer::models::PuzzleController;
use crate::viewer::window::visuals::{ACCENT, opaque};

const LEGEND: [(LevelCell, &str); 3] = [
    (LevelCell::Marked, "your area"),
    (LevelCell::Goal, "goal"),
    (LevelCell::DeadZone, "dead zone"),
];

pub(super) fn show(ui: &mut Ui, form: &mut Form<PuzzleController>) {
    let (game, level) = (form.controller, &form.controller.puzzle.level);
    ui.heading(&level.name);
    ui.label("Put cells in your area and run. You win when the goal comes alive.");
    ui.label(RichText::new(&level.hint).color(ACCENT));
    ui.horizontal(|ui| {
        for (ground, name) in LEGEND {
            swatch(ui, opaque(Puzzle::colour_of(ground, game.view.style.colours())));
            ui.small(name);
        }
    });
    title(ui, game.score_line());
    let is_won = game.puzzle.verdict() == PuzzleOutcome::Won;
    let actions = [
        action("Clear", "Delete", Editing::Clear),
        action("Best move", "Z", PuzzleCommand::RecallBest)
            .enabled(game.scores.best(level).is_some()),
        action("Next level", "N", PuzzleCommand::GoToLevel(game.index + 1))
            .enabled(game.index + 1 < game.levels.len())
            .chosen(is_won),
    ];
    form.buttons(ui, actions);
    ui.separator();
    ui.spacing_mut().item_spacing.y = 2.0;
    for (index, level) in game.levels.iter().enumerate() {
        let best = game.scores.best(level).map(|best| match level.par {
            Some(par) => format!("{}, par {par}", best.len()),
            None => best.len().to_string(),
        });
        let button =
            Button::selectable(index == game.index, format!("{}  {}", index + 1, level.name));
        let button = button
            .right_text(best.or(level.topic.clone()).unwrap_or_default())
            .min_size(share_of_row(ui, 1));
        if ui.add(button.truncate()).clicked() {
            form.send(PuzzleCommand::GoToLevel(index));
        }
    }
}
