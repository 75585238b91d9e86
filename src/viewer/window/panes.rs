//! What lies over each pane: marks, captions, messages and the progress of a task.

use egui::{
    Align2, Area, FontId, Frame, Id, Order, Painter, ProgressBar, Rect, Stroke, StrokeKind, Ui,
    vec2,
};

use super::layout::Layout;
use super::visuals::{ACCENT, BORDER, PADDING, PANEL, TEXT};
use super::{marks, status_bar};
use crate::viewer::control::commands::Command;
use crate::viewer::workspace::Workspace;
use crate::viewer::workspace::tab::Task;

const PROGRESS_WIDTH: f32 = 260.0;

pub(super) fn show(ui: &Ui, layout: &Layout, workspace: &Workspace) -> Option<Command> {
    let (is_split, mut command) = (workspace.panes().len() > 1, None);
    for (pane, tab) in workspace.shown() {
        let (place, is_active) = (layout.pane(pane), tab.id == workspace.active_tab().id);
        let painter = ui.painter_at(place);
        if let Some(grid) = tab.grid() {
            marks::paint(&painter, place.min, grid);
            // It keeps away from the cells that the user is working on.
            let is_low = grid.view.pointer.is_some_and(|[_, y]| y > 0.8 * f64::from(pane.size[1]));
            let corner = if is_low && !is_split { Align2::RIGHT_TOP } else { Align2::LEFT_BOTTOM };
            grid.caption().into_iter().for_each(|text| caption(&painter, corner, text));
        }
        if is_split {
            let status = tab.status();
            let text = format!(
                "{}\ngeneration {}, population {}",
                tab.name(),
                status.generation,
                status.population
            );
            caption(&painter, Align2::RIGHT_TOP, format!("{text}\n{}", workspace.describe_links()));
            let colour = if is_active { ACCENT.gamma_multiply(0.7) } else { BORDER };
            painter.rect_stroke(place, 0.0, Stroke::new(1.0, colour), StrokeKind::Inside);
        }
        let controller = tab.controller().filter(|controller| controller.question().is_none());
        if let Some(message) = controller.and_then(|controller| controller.view().message.as_ref())
        {
            let below_the_name = if is_split { 6.0 * PADDING } else { 0.0 };
            status_bar::show_message(ui, place.with_min_y(place.top() + below_the_name), message);
        }
        if tab.task.as_ref().is_some_and(|task| show_progress(ui, place, task, is_active)) {
            command = Some(Command::Escape);
        }
    }
    command
}

/// In a corner of the painter's area.
fn caption(painter: &Painter, corner: Align2, text: String) {
    let (room, margin) = (painter.clip_rect().shrink(PADDING / 2.0), vec2(6.0, 4.0));
    let text =
        painter.layout(text, FontId::proportional(13.0), TEXT, room.width() - 2.0 * margin.x);
    let place = corner.align_size_within_rect(text.size() + 2.0 * margin, room);
    painter.rect(place, 4.0, PANEL, Stroke::new(1.0, BORDER), StrokeKind::Inside);
    painter.galley(place.min + margin, text, TEXT);
}

/// Returns whether Cancel was clicked.
fn show_progress(ui: &Ui, pane: Rect, task: &Task, can_cancel: bool) -> bool {
    let area = Area::new(Id::unique(("progress", can_cancel))).order(Order::Middle).fade_in(false);
    let contents = |ui: &mut Ui| {
        ui.set_width(PROGRESS_WIDTH.min(pane.width() - 4.0 * PADDING).max(PADDING));
        let activity = if task.is_cancelled() { "Cancelling" } else { task.activity };
        ui.label(format!("{activity}… {} s", task.started.elapsed().as_secs()));
        task.progress()
            .map(|done| ui.add(ProgressBar::new(done).show_percentage().corner_radius(4)));
        can_cancel && ui.add(egui::Button::new("Cancel").shortcut_text("Esc")).clicked()
    };
    let area = area.pivot(Align2::CENTER_CENTER).fixed_pos(pane.center());
    area.show(ui.ctx(), |ui| {
        Frame::popup(ui.style()).inner_margin(1.5 * PADDING).show(ui, contents).inner
    })
    .inner
}
