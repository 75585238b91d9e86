//! The mouse: it pans and zooms, and the controller decides what else it does.

use super::state::{Button, Drag, ViewState};
use super::viewing::INSTANTLY;
use super::{Controller, PointerAction};

/// A press that moves less is a click.
const CLICK_PIXELS: f64 = 4.0;

/// The spacing of a stroke's points in cells. It is never less than a pixel.
const STROKE_CELLS: f64 = 0.2;

/// The middle of a pixel, in cells from the grid's first corner.
pub(super) fn point_at(view: &ViewState, pixel: [f64; 2]) -> [f64; 2] {
    view.camera.point_at(pixel.map(|at| at.floor() + 0.5))
}

/// The points of an unbroken stroke between two pixels, without the first.
pub(super) fn points_between(view: &ViewState, from: [f64; 2], to: [f64; 2]) -> Vec<[f64; 2]> {
    let [x, y] = difference(from, to);
    let count = (x.hypot(y) / (STROKE_CELLS * view.camera.scale()).max(1.0)).ceil();
    let shares = (1..=count as u32).map(|number| f64::from(number) / count);
    shares.map(|share| point_at(view, [from[0] + share * x, from[1] + share * y])).collect()
}

fn difference(from: [f64; 2], to: [f64; 2]) -> [f64; 2] {
    [to[0] - from[0], to[1] - from[1]]
}

impl dyn Controller {
    /// `None` means that the pointer has left the world. A drag continues outside it.
    pub(in crate::viewer) fn point_at(&mut self, pixel: Option<[f64; 2]>) {
        let view = self.view_mut();
        let from = view.pointer;
        view.pointer = pixel.or(from.filter(|_| view.is_dragging()));
        let (Some(from), Some(to), Some((button, drag))) = (from, pixel, view.drag) else {
            return;
        };
        let length = |[x, y]: [f64; 2]| x.hypot(y);
        let pan_start = match drag {
            _ if from == to => return,
            Drag::Undecided(first) if length(difference(first, to)) < CLICK_PIXELS => return,
            Drag::Undecided(first) => first,
            Drag::Pan => from,
            Drag::Edit => {
                view.changes += 1;
                self.try_or_report(|this| this.continue_drag(from, to));
                return;
            }
        };
        view.drag = Some((button, Drag::Pan));
        view.set_following(false);
        view.camera.drag(difference(pan_start, to));
    }

    pub(in crate::viewer) fn press(&mut self, button: Button, shift: bool) {
        let view = self.view_mut();
        if view.pointer.is_some() && !view.is_dragging() {
            view.changes += 1;
            let drag = self.try_or_report(|this| this.begin_drag(button, shift)).flatten();
            self.view_mut().drag = drag.map(|drag| (button, drag));
        }
    }

    /// Ends the drag of this button. With none, it cancels any drag.
    pub(in crate::viewer) fn release(&mut self, button: Option<Button>) {
        let view = self.view_mut();
        let ended = view.drag.take_if(|(held, _)| button.is_none_or(|button| button == *held));
        match ended {
            Some((Button::Left, Drag::Undecided(pixel))) if button.is_some() => {
                view.changes += 1;
                let point = point_at(view, pixel);
                self.try_or_report(|this| this.touch(point, PointerAction::Click));
            }
            Some((_, Drag::Edit)) => {
                _ = self.try_or_report(|this| this.end_drag(button.is_none()));
            }
            _ => {}
        }
    }

    /// The picture follows two fingers at once.
    pub(in crate::viewer) fn pinch(&mut self, pixels: [f64; 2], factor: f64) {
        self.view_mut().camera.drag(pixels);
        self.zoom_by(factor);
        self.view_mut().camera.glide(INSTANTLY);
    }

    /// For the wheel and a touchpad.
    pub(in crate::viewer) fn zoom_by(&mut self, factor: f64) {
        let view = self.view_mut();
        view.set_following(false);
        view.camera.glide_to_scale(view.camera.target_scale() * factor, view.aim());
    }
}
