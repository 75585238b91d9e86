//! The status bar, and the message above the world.

use egui::{Align2, Color32, FontId, Frame, Id, Order, Rect, RichText, Ui, pos2, vec2};

use super::visuals::{ACCENT, BORDER, ERROR, MUTED, PADDING, TEXT};
use crate::viewer::control::state::Message;
use crate::viewer::control::status::Status;

const LINE_HEIGHT: f32 = 20.0;
pub(super) const HEIGHT: f32 = 2.0 * LINE_HEIGHT + PADDING;

const MAX_MESSAGE_CHARACTERS: usize = 600;

/// What separates the items of a line.
const GAP: &str = "   ";

/// In a narrow window, items are left out from the end, and the text keeps its size.
pub(super) fn show(ui: &Ui, bar: Rect, status: &Status, recording: Option<&str>) {
    let painter = ui.painter_at(bar);
    painter.hline(bar.x_range(), bar.top() + 0.5, (1.0, BORDER));
    let [first, second] = [-0.5, 0.5].map(|line| bar.center().y + line * LINE_HEIGHT);
    let (left, right) = (bar.left() + PADDING, bar.right() - PADDING);
    let put = |items: &[&str],
               [x, y]: [f32; 2],
               align: Align2,
               room: f32,
               points: f32,
               colour: Color32| {
        let lay_out = |count: usize| {
            painter.layout_no_wrap(items[..count].join(GAP), FontId::monospace(points), colour)
        };
        let text = (0..=items.len()).rev().map(lay_out).find(|text| text.size().x <= room);
        text.map_or(0.0, |text| {
            let place = align.anchor_size(pos2(x, y), text.size());
            painter.galley(place.min, text, colour);
            place.width() + 2.0 * PADDING
        })
    };
    let (from_left, from_right, width) = (Align2::LEFT_CENTER, Align2::RIGHT_CENTER, right - left);
    let Status { generation, population, pace, setting, hint, pointer, .. } = status;
    // Where there is room, the numbers have fixed places, so that they do not jump as they grow.
    let [first_digits, second_digits] = if width > 920.0 { [9, 11] } else { [0, 0] };
    let counts = [
        format!("generation {generation:<first_digits$}"),
        format!("population {population:<second_digits$}"),
    ];
    let counts = counts.iter().filter(|_| !generation.is_empty()).map(String::as_str);
    let taken = put(
        &counts.chain([&**pace]).collect::<Vec<_>>(),
        [left, first],
        from_left,
        width,
        13.0,
        TEXT,
    );
    let (note, colour) = recording.map_or((&**hint, ACCENT), |state| (state, ERROR));
    put(&[note], [right, first], from_right, width - taken, 12.0, colour);
    let pointer: Vec<&str> = pointer.iter().map(String::as_str).collect();
    let taken = put(&pointer, [right, second], from_right, width, 12.0, TEXT);
    // A rule string may be far longer than the bar.
    let setting: Vec<String> = setting.split(GAP).map(|item| format!("{item:.64}")).collect();
    put(
        &setting.iter().map(String::as_str).collect::<Vec<_>>(),
        [left, second],
        from_left,
        width - taken,
        12.0,
        MUTED,
    );
}

/// An error may quote a text of any length.
pub(super) fn message_text(message: &Message) -> RichText {
    let text: String = message.text.chars().take(MAX_MESSAGE_CHARACTERS).collect();
    RichText::new(text).color(if message.is_error { ERROR } else { TEXT })
}

pub(super) fn show_message(ui: &Ui, viewport: Rect, message: &Message) {
    let area = egui::Area::new(Id::unique(("message", viewport.left() as u32)))
        .order(Order::Middle)
        .interactable(false);
    area.fixed_pos(viewport.min + vec2(PADDING, PADDING)).fade_in(false).show(ui.ctx(), |ui| {
        ui.set_max_width((viewport.width() - 4.0 * PADDING).max(PADDING));
        Frame::popup(ui.style())
            .inner_margin(PADDING)
            .show(ui, |ui| ui.label(message_text(message)));
    });
}
