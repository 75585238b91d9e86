//! The mouse on a stage: it pans, clicks or draws an unbroken stroke.

use super::{Cue, Exhibit, Stage, Touch};
use crate::viewer::control::pointer::Button;

/// A press that moves less is a click.
const CLICK_PIXELS: f64 = 4.0;

/// A stroke touches the world every so many cells, and at most each pixel.
const STROKE_CELLS: f64 = 0.2;

#[derive(Clone, Copy)]
enum Drag {
    /// Pressed at this pixel.
    Undecided([f64; 2]),
    Pan,
    Stroke,
}

#[derive(Default)]
pub(super) struct Pointer {
    /// Nothing while the pointer is not over the world.
    pixel: Option<[f64; 2]>,
    drag: Option<(Button, Drag)>,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

impl<E: Exhibit> Stage<E> {
    pub fn is_dragging(&self) -> bool {
        self.pointer.is_dragging()
    }

    /// The pixel under the pointer, or else the middle one.
    pub(super) fn aim(&self) -> [f64; 2] {
        self.pointer.pixel.unwrap_or(self.camera.middle_pixel())
    }

    fn touch(&mut self, pixel: [f64; 2], touch: Touch) {
        let point = self.camera.point_at(pixel.map(|at| at.floor() + 0.5));
        if let Some(order) = self.exhibit.order_at(point, self.camera.scale(), touch) {
            self.obey(Cue::Own(order));
        }
    }

    fn stop_following(&mut self) {
        self.follows = false;
        self.camera.stop_following();
    }

    /// Nothing if the pointer has left the world.
    pub fn point_at(&mut self, pixel: Option<[f64; 2]>) {
        let from = std::mem::replace(&mut self.pointer.pixel, pixel);
        let (Some(from), Some(to), Some((button, drag))) = (from, pixel, self.pointer.drag) else {
            return;
        };
        let way = |from: [f64; 2]| [to[0] - from[0], to[1] - from[1]];
        let length = |[x, y]: [f64; 2]| x.hypot(y);
        match drag {
            Drag::Undecided(first) if length(way(first)) < CLICK_PIXELS => {}
            Drag::Undecided(first) => {
                self.pointer.drag = Some((button, Drag::Pan));
                self.stop_following();
                self.camera.drag(way(first));
            }
            Drag::Pan => self.camera.drag(way(from)),
            Drag::Stroke => {
                let touches =
                    (length(way(from)) / (STROKE_CELLS * self.camera.scale()).max(1.0)).ceil();
                for share in (1..=touches as u32).map(|touch| f64::from(touch) / touches) {
                    self.touch(
                        [0, 1].map(|axis| from[axis] + share * way(from)[axis]),
                        Touch::Drag,
                    );
                }
            }
        }
    }

    pub fn press(&mut self, button: Button) {
        let Some(pixel) = self.pointer.pixel.filter(|_| !self.is_dragging()) else {
            return;
        };
        let draws = button == if E::DRAWS_WITH_THE_LEFT { Button::Left } else { Button::Right };
        self.pointer.drag =
            Some((button, if draws { Drag::Stroke } else { Drag::Undecided(pixel) }));
        if draws {
            self.camera.stop_following();
            self.touch(pixel, Touch::Click);
        }
    }

    /// Ends the drag of this button, or of any.
    pub fn release(&mut self, button: Option<Button>) {
        let ended =
            self.pointer.drag.take_if(|(held, _)| button.is_none_or(|button| button == *held));
        if let (Some((Button::Left, Drag::Undecided(pixel))), Some(_)) = (ended, button) {
            self.touch(pixel, Touch::Click);
        }
    }

    /// For the wheel, and a pinch.
    pub fn zoom_by(&mut self, factor: f64) {
        if let Some(pixel) = self.pointer.pixel {
            self.stop_following();
            self.camera.glide_to_scale(self.camera.target_scale() * factor, pixel);
        }
    }
}
