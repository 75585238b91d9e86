//! The text of the status bar and the window title.

use super::numbers::readable;
use super::{Controller, speed};
use crate::viewer::grid::GridController;

#[derive(Clone, Default)]
pub(in crate::viewer) struct Status {
    pub generation: String,
    pub population: String,
    pub pace: String,
    pub setting: String,
    pub hint: String,
    /// The cell under the pointer, and the size of the selection.
    pub pointer: Vec<String>,
    pub title: String,
}

impl dyn Controller {
    pub(in crate::viewer) fn status(&self) -> Status {
        let (view, simulation) = self.parts();
        let generation = readable(&simulation.generation_big());
        let population = match view.monitor.population(self.revision()) {
            Some((count, true)) => readable(count),
            Some((count, false)) => format!("~{}", readable(count)),
            None => "~".to_owned(),
        };
        let pace = match self.seek_target() {
            Some(goal) => format!("going to {}", readable(goal)),
            None => speed::describe(view.speed, view.clock.as_ref()),
        };
        // Setting the title is slow, so it shows no counts while the world runs.
        let state = match self.is_running() {
            true => "running".to_owned(),
            false => format!("paused at generation {generation}, population {population}"),
        };
        let title = format!("toruslife: {}, {state}", self.name()).replace(char::is_control, "?");
        let pointer = self.downcast().map(GridController::describe_pointer).unwrap_or_default();
        let (setting, hint) = (self.setting(), self.hint());
        Status { generation, population, pace, setting, hint, pointer, title }
    }
}
