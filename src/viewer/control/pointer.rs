//! The mouse: it pans, draws an unbroken stroke, selects, or puts down what floats.

use super::Controller;
use super::commands::View;
use crate::error::Result;
use crate::geometry::{Point, clamped};
use crate::world::brush::MAX_LENGTH;
use crate::world::history::{Change, Edit};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::viewer) enum Tool {
    #[default]
    Move,
    Draw,
    Pick,
    Select,
    ZoomIn,
    ZoomOut,
}

impl Tool {
    pub const ALL: [Self; 6] =
        [Self::Move, Self::Draw, Self::Pick, Self::Select, Self::ZoomIn, Self::ZoomOut];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone)]
enum Drag {
    Pan,
    Stroke { state: u32 },
    Select { anchor: Point },
}

#[derive(Default)]
pub(super) struct Pointer {
    /// What the left button does. The others pan, but that the right one draws if the left one pans.
    pub tool: Tool,
    /// Nothing while the pointer is not over the world.
    pixel: Option<[f64; 2]>,
    drag: Option<(Button, Drag)>,
    /// The cell under it, its state, and the revision at which that was read.
    cell: Option<(Point, u32, u64)>,
}

impl Pointer {
    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}

impl Controller {
    pub fn tool(&self) -> Tool {
        self.pointer.tool
    }

    pub fn is_dragging(&self) -> bool {
        self.pointer.is_dragging()
    }

    pub fn is_pointing(&self) -> bool {
        self.pointer.pixel.is_some()
    }

    /// The pixel under the pointer, or else the middle one.
    pub fn aim(&self) -> [f64; 2] {
        self.pointer.pixel.unwrap_or(self.camera.middle_pixel())
    }

    /// Its position and state, as of the last frame.
    pub fn cell_under_the_pointer(&self) -> Option<(&Point, u32)> {
        self.pointer.cell.as_ref().map(|(position, state, _)| (position, *state))
    }

    pub(super) fn look_under_the_pointer(&mut self) -> Result<()> {
        let (world, revision) = (self.session.world(), self.session.revision());
        let known = self.pointer.cell.take();
        let position = self.pointer.pixel.map(|pixel| self.camera.position_at(pixel));
        if let Some(position) = position.and_then(|position| world.grid().locate(&position)) {
            let known = known.filter(|known| (&known.0, known.2) == (&position, revision));
            let state = known.map_or_else(|| world.state_at(&position), |known| Ok(known.1))?;
            self.pointer.cell = Some((position, state, revision));
        }
        Ok(())
    }

    /// Nothing if the pointer has left the world. A drag goes on wherever it is.
    pub fn point_at(&mut self, pixel: Option<[f64; 2]>) {
        let from = self.pointer.pixel;
        self.pointer.pixel = pixel.or(from.filter(|_| self.is_dragging()));
        let (Some(from), Some(to), Some((_, drag))) = (from, pixel, self.pointer.drag.clone())
        else {
            return;
        };
        let [start, end] = [from, to].map(|pixel| self.camera.position_at(pixel));
        match drag {
            _ if from == to => {}
            Drag::Pan => {
                self.follower.set(false, &mut self.camera);
                self.camera.drag([to[0] - from[0], to[1] - from[1]]);
            }
            Drag::Stroke { .. } if start == end => {}
            Drag::Stroke { state } => {
                if (0..2).any(|axis| clamped(&(&end[axis] - &start[axis])).abs() > MAX_LENGTH) {
                    self.tell(format!(
                        "one move draws at most {MAX_LENGTH} cells; zoom in for a whole line"
                    ));
                }
                let stroke = self.stroke(start, end, state);
                self.attempt(|this| this.session.change_further(stroke));
            }
            Drag::Select { anchor } => self.select_between(&anchor, &end),
        }
    }

    fn stroke(&self, from: Point, to: Point, state: u32) -> Change {
        Change::Edit(Edit::Stroke { from, to, width: self.editor.brush, state })
    }

    pub fn press(&mut self, button: Button, shift: bool) {
        if self.is_pointing() && !self.is_dragging() && self.question.is_none() {
            self.message = None;
            let drag = self.attempt(|this| this.begin_drag(button, shift)).flatten();
            self.pointer.drag = drag.map(|drag| (button, drag));
        }
    }

    fn begin_drag(&mut self, button: Button, shift: bool) -> Result<Option<Drag>> {
        let position = self.camera.position_at(self.aim());
        let floats = self.editor.floating.is_some();
        match (button, self.pointer.tool) {
            (Button::Left, _) if floats => self.put_down()?,
            (Button::Left, Tool::Draw) | (Button::Right, Tool::Move) if !floats => {
                let erases = shift || self.world().state_at(&position)? == self.editor.state;
                let state = if erases { 0 } else { self.editor.state };
                self.change(self.stroke(position.clone(), position, state))?;
                return Ok(Some(Drag::Stroke { state }));
            }
            (Button::Left, Tool::Pick) => self.editor.state = self.world().state_at(&position)?,
            (Button::Left, Tool::Select) => {
                self.editor.selection = None;
                return Ok(Some(Drag::Select { anchor: position }));
            }
            (Button::Left, Tool::ZoomIn) => self.change_view(View::Zoom(2.0))?,
            (Button::Left, Tool::ZoomOut) => self.change_view(View::Zoom(0.5))?,
            _ => return Ok(Some(Drag::Pan)),
        }
        Ok(None)
    }

    /// Ends the drag of this button, or of any.
    pub fn release(&mut self, button: Option<Button>) {
        self.pointer.drag.take_if(|(held, _)| button.is_none_or(|button| button == *held));
    }
}
