//! The status text of a grid and its editor.

use super::GridController;
use crate::geometry::{Grid, size_of_rectangle};
use crate::viewer::control::Controller;
use crate::viewer::control::commands::Tool;
use crate::viewer::control::numbers::{readable, rounded, signed};

impl GridController {
    /// The rule, grid, zoom, engine and seed.
    pub(super) fn describe_setting(&self) -> String {
        let world = self.world();
        let zoom = match self.view.camera.scale() {
            scale if scale >= 1.0 => format!("{} px/cell", (scale * 10.0).round() / 10.0),
            scale if scale < 1e-3 => format!("{} cells/px", rounded(1.0 / scale)),
            scale => format!("{} cells/px", (10.0 / scale).round() / 10.0),
        };
        let zoom = match self.view.follower.is_on {
            _ if self.is_locked_on_a_ship() => format!("{zoom}, locked on a ship"),
            true => format!("{zoom}, auto-fit"),
            false => zoom,
        };
        let seed = self.seed().map(|seed| format!("   seed {seed}")).unwrap_or_default();
        let (rule, grid, engine) = (world.rule(), world.grid(), world.engine());
        let grid = if grid == Grid::PLANE { "infinite plane".to_owned() } else { grid.to_string() };
        let unless = |usual: f64, name: &str, value: f64| {
            if value == usual { String::new() } else { format!(", {name} {value}") }
        };
        let synchrony = unless(1.0, "synchrony", world.synchrony());
        let noise = unless(0.0, "noise", world.noise());
        format!("{rule}{synchrony}{noise}   {grid}   {zoom}   {engine} engine{seed}")
    }

    pub(super) fn file_and_rule(&self) -> String {
        let unsaved = if self.history().has_unsaved_edits() { " (unsaved)" } else { "" };
        let name = self.file().and_then(|file| file.path.file_name());
        let name = name.map(|name| format!("{}, ", name.display())).unwrap_or_default();
        format!("{name}{}{unsaved}", self.world().rule())
    }

    /// For the tab.
    pub fn short_name(&self) -> String {
        let start = self.history().start();
        let name = self.file_name().or(start.metadata.name.clone());
        let name = name
            .unwrap_or_else(|| if start.soup.is_some() { "soup" } else { "untitled" }.to_owned());
        let unsaved = if self.has_unsaved_work() { "*" } else { "" };
        format!("{unsaved}{name:.24}, {:.20}", self.world().rule().to_string())
            .replace(char::is_control, "?")
    }

    pub(super) fn tool_hint(&self) -> String {
        let hint = match self.editor.settings.tool {
            _ if self.is_pasting() => "click pastes, arrows nudge, Esc cancels",
            Tool::Pan => "drag pans, right drag draws, H for help",
            Tool::Draw => "drag draws, right drag pans, H for help",
            Tool::Line => "drag draws a line, H for help",
            Tool::Rectangle => "drag draws a rectangle, H for help",
            Tool::Select => "drag selects or moves, H for help",
            Tool::Pick => "click picks the state to draw, H for help",
            Tool::ZoomIn => "click zooms in, H for help",
            Tool::ZoomOut => "click zooms out, H for help",
        };
        hint.to_owned()
    }

    pub fn seed(&self) -> Option<u64> {
        self.history().start().soup.map(|soup| soup.seed)
    }

    pub fn state_name(&self, state: u32) -> String {
        let rule = self.world().rule();
        match rule.state_name(state) {
            Some(name) if rule.states() == 2 || rule.is_rainbow() => name.to_owned(),
            Some(name) => format!("{name} (state {state})"),
            None if rule.is_rainbow() => format!("#{:06x}", state & 0xFF_FFFF),
            None => format!("state {state}"),
        }
    }

    /// The cell under the pointer and the size of the selection, if there are any.
    pub fn describe_pointer(&self) -> Vec<String> {
        let cell = self.cell_under_the_pointer().map(|([x, y], state)| {
            format!("{}, {}: {}", signed(x), signed(y), self.state_name(state))
        });
        let selection =
            self.editor.selection.as_ref().map(size_of_rectangle).map(|[width, height]| {
                format!(
                    "{} x {} selected",
                    readable(width.magnitude()),
                    readable(height.magnitude())
                )
            });
        cell.into_iter().chain(selection).collect()
    }

    /// The name, author and comments of the file that the world came from.
    pub fn comments(&self) -> Vec<&str> {
        let about = &self.history().start().metadata;
        let lines = about.name.iter().chain(&about.author).chain(&about.comments);
        let lines: Vec<&str> = lines.map(String::as_str).collect();
        if lines.is_empty() { vec!["This pattern has no name or comments."] } else { lines }
    }
}
