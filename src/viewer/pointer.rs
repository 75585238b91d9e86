//! Dragging: it pans, or draws an unbroken stroke.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;
use winit::event::MouseButton;

use super::session::Session;
use crate::error::Result;
use crate::geometry::{Point, clamped};
use crate::render::camera::Camera;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tool {
    #[default]
    Move,
    Draw,
}

enum Drag {
    Pan,
    Stroke { alive: bool },
}

#[derive(Default)]
pub(super) struct Pointer {
    /// What the left button does. The right one does the other, and the middle one pans.
    pub tool: Tool,
    /// Nothing while the pointer is outside the window.
    pixel: Option<[f64; 2]>,
    drag: Option<(MouseButton, Drag)>,
    /// Cells of the stroke that are not yet in the world. Mice report faster than edits are made.
    pending: Vec<Point>,
}

impl Pointer {
    pub fn pixel(&self) -> Option<[f64; 2]> {
        self.pixel
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }

    pub fn leave(&mut self) {
        self.pixel = self.pixel.filter(|_| self.drag.is_some());
    }

    pub fn press(
        &mut self,
        button: MouseButton,
        erase: bool,
        camera: &Camera,
        session: &Session,
    ) -> Result<()> {
        let over_world = self.pixel.filter(|pixel| pixel[1] < camera.viewport()[1]);
        let Some(pixel) = over_world.filter(|_| self.drag.is_none()) else {
            return Ok(());
        };
        let drag = match (button, self.tool) {
            (MouseButton::Left, Tool::Draw) | (MouseButton::Right, Tool::Move) => {
                let position = camera.position_at(pixel);
                let alive = !erase && session.world().state_at(&position)? == 0;
                self.pending.push(position);
                Drag::Stroke { alive }
            }
            (MouseButton::Left | MouseButton::Middle | MouseButton::Right, _) => Drag::Pan,
            _ => return Ok(()),
        };
        self.drag = Some((button, drag));
        Ok(())
    }

    /// Ends the drag of this button, or of any.
    pub fn release(&mut self, button: Option<MouseButton>, session: &mut Session) -> Result<()> {
        self.flush(session)?;
        self.drag.take_if(|(held, _)| button.is_none_or(|button| button == *held));
        Ok(())
    }

    /// Returns whether that dragged the view.
    pub fn move_to(&mut self, pixel: [f64; 2], camera: &mut Camera) -> bool {
        let from = self.pixel.replace(pixel).unwrap_or(pixel);
        match self.drag {
            Some((_, Drag::Pan)) => camera.drag([pixel[0] - from[0], pixel[1] - from[1]]),
            Some((_, Drag::Stroke { .. })) => {
                self.pending.extend(line(camera.position_at(from), camera.position_at(pixel)));
            }
            None => {}
        }
        pixel != from && matches!(self.drag, Some((_, Drag::Pan)))
    }

    pub fn flush(&mut self, session: &mut Session) -> Result<()> {
        match self.drag {
            Some((_, Drag::Stroke { alive })) if !self.pending.is_empty() => {
                session.draw(std::mem::take(&mut self.pending), alive)
            }
            _ => Ok(()),
        }
    }
}

/// The cells after `from` up to `to`, each touching the one before.
fn line(from: Point, to: Point) -> impl Iterator<Item = Point> {
    /// Zoomed far out, one jerk of the mouse would cover billions of cells.
    const MAX_CELLS: i64 = 1 << 18;
    let way: Point = std::array::from_fn(|axis| &to[axis] - &from[axis]);
    let steps: BigInt = way[0].abs().max(way[1].abs());
    (1..=clamped(&steps).min(MAX_CELLS)).map(move |step| {
        let along = |distance: &BigInt| (distance * (2 * step) + &steps).div_floor(&(&steps << 1));
        std::array::from_fn(|axis| &from[axis] + along(&way[axis]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::point;

    #[test]
    fn a_line_has_no_gaps_in_any_direction() {
        for to in (-9..=9).flat_map(|x| (-9..=9).map(move |y| (x * 3, y))) {
            let drawn =
                line(point(0, 0), point(to.0, to.1)).map(|[x, y]| (clamped(&x), clamped(&y)));
            let cells: Vec<(i64, i64)> = [(0, 0)].into_iter().chain(drawn).collect();
            assert_eq!(cells.last(), Some(&to));
            let distance = |a: (i64, i64), b: (i64, i64)| (a.0 - b.0).abs().max((a.1 - b.1).abs());
            assert!(cells.windows(2).all(|pair| distance(pair[0], pair[1]) == 1));
        }
    }
}
