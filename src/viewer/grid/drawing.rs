//! The mouse tools: they draw strokes and shapes, select and move cells, zoom, or place a paste.

use num_bigint::BigInt;

use super::GridController;
use super::preview::CellBlocks;
use crate::error::Result;
use crate::geometry::{Point, Rectangle, clamped, size_of_rectangle};
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{Tool, View};
use crate::viewer::control::state::{Button, Drag};
use crate::world::brush::MAX_LENGTH;
use crate::world::history::{Change, Edit};

/// A selection of more than 2 to this power cells is dragged as an outline.
const DRAGGED_BITS: u64 = 22;

/// What the pointer does while it is dragged.
pub(super) enum Gesture {
    Stroke {
        state: u32,
    },
    /// A line or a rectangle, which is drawn when the button goes up.
    Shape {
        tool: Tool,
        state: u32,
        ends: [Point; 2],
    },
    Select {
        anchor: Point,
        before: Option<Rectangle>,
    },
    Move {
        ends: [Point; 2],
        cells: Option<CellBlocks>,
    },
}

/// The straight strokes that a shape is made of.
pub(super) fn sides_of_shape(tool: Tool, [first, last]: &[Point; 2]) -> Vec<[Point; 2]> {
    if tool == Tool::Line {
        return vec![[first.clone(), last.clone()]];
    }
    let others = [[last[0].clone(), first[1].clone()], [first[0].clone(), last[1].clone()]];
    itertools::iproduct!([first, last], others).map(|(end, other)| [end.clone(), other]).collect()
}

pub(super) fn way_between([from, to]: &[Point; 2]) -> Point {
    [0, 1].map(|axis| &to[axis] - &from[axis])
}

fn is_too_long(ends: &[Point; 2]) -> bool {
    way_between(ends).iter().any(|cells| clamped(cells).abs() > MAX_LENGTH)
}

impl GridController {
    /// Its position and state, as of the last frame.
    pub fn cell_under_the_pointer(&self) -> Option<(&Point, u32)> {
        self.editor.cell.as_ref().map(|(position, state, _)| (position, *state))
    }

    pub(super) fn read_cell_under_the_pointer(&mut self) -> Result<()> {
        let (known, world, revision) = (self.editor.cell.take(), self.world(), self.revision());
        let position = self.view.pointer.map(|pixel| self.view.camera.position_at(pixel));
        if let Some(position) = position.and_then(|position| world.grid().locate(&position)) {
            let known = known.filter(|known| (&known.0, known.2) == (&position, revision));
            let state = known.map_or_else(|| world.state_at(&position), |known| Ok(known.1))?;
            self.editor.cell = Some((position, state, revision));
        }
        Ok(())
    }

    pub(super) fn gesture(&self) -> Option<&Gesture> {
        self.editor.gesture.as_ref().filter(|_| matches!(self.view.drag, Some((_, Drag::Edit))))
    }

    fn stroke(&self, [from, to]: [Point; 2], state: u32) -> Change {
        Change::Edit(Edit::Stroke { from, to, width: self.editor.settings.brush, state })
    }

    fn is_selected(&self, position: &Point) -> bool {
        let grid = self.world().grid();
        let holds = |selection: &Rectangle, axis: usize| {
            let (cells, side) = (&selection[axis], BigInt::from(grid.sides()[axis]));
            let mut past_start = &position[axis] - &cells.start;
            if grid.wraps() && side != BigInt::ZERO {
                past_start = num_integer::Integer::mod_floor(&past_start, &side);
            }
            cells.contains(&(&cells.start + past_start))
        };
        self.editor
            .selection
            .as_ref()
            .is_some_and(|selection| (0..2).all(|axis| holds(selection, axis)))
    }

    pub(super) fn use_tool(&mut self, button: Button, shift: bool) -> Result<Option<Drag>> {
        self.view.message = None;
        let position = self.view.camera.position_at(self.view.aim());
        let (floats, ends) = (self.is_pasting(), [position.clone(), position.clone()]);
        let gesture = match (button, self.editor.settings.tool) {
            (Button::Left, _) if floats => return self.place_paste(shift).map(|()| None),
            (Button::Left, Tool::Draw) | (Button::Right, Tool::Pan) if !floats => {
                let erases = shift || self.world().state_at(&position)? == self.editor.state;
                let state = if erases { 0 } else { self.editor.state };
                self.change(self.stroke(ends, state))?;
                Gesture::Stroke { state }
            }
            (Button::Left, tool @ (Tool::Line | Tool::Rectangle)) => {
                Gesture::Shape { tool, state: if shift { 0 } else { self.editor.state }, ends }
            }
            (Button::Left, Tool::Select) if self.is_selected(&position) => {
                let [width, height] = size_of_rectangle(&self.selected()?);
                let cells = ((width * height).bits() <= DRAGGED_BITS).then(|| self.cells_to_move());
                Gesture::Move {
                    ends,
                    cells: cells.transpose()?.map(|[cells, _]| CellBlocks::new(cells)),
                }
            }
            (Button::Left, Tool::Select) => {
                Gesture::Select { anchor: position, before: self.editor.selection.take() }
            }
            (Button::Left, Tool::Pick) => {
                self.editor.state = self.world().state_at(&position)?;
                return Ok(None);
            }
            (Button::Left, tool @ (Tool::ZoomIn | Tool::ZoomOut)) => {
                self.view.apply(View::Zoom(if tool == Tool::ZoomIn { 2.0 } else { 0.5 }));
                return Ok(None);
            }
            _ => return Ok(Some(Drag::Pan)),
        };
        self.editor.gesture = Some(gesture);
        Ok(Some(Drag::Edit))
    }

    pub(super) fn drag_tool(&mut self, way: [Point; 2]) -> Result<()> {
        match &mut self.editor.gesture {
            Some(Gesture::Stroke { state }) if way[0] != way[1] => {
                if is_too_long(&way) {
                    let text = format!(
                        "one move draws at most {MAX_LENGTH} cells; zoom in for a whole line"
                    );
                    self.view.tell(text);
                }
                // It joins the undo step that the start of the stroke began.
                let state = *state;
                let stroke = self.stroke(way, state);
                self.history_mut().change(stroke)?;
            }
            Some(Gesture::Shape { ends, .. } | Gesture::Move { ends, .. }) => {
                ends[1].clone_from(&way[1])
            }
            Some(Gesture::Select { anchor, .. }) => {
                let anchor = anchor.clone();
                self.select_between(&anchor, &way[1]);
            }
            Some(Gesture::Stroke { .. }) | None => {}
        }
        Ok(())
    }

    pub(super) fn drop_gesture(&mut self) {
        if let Some(Gesture::Select { before, .. }) = self.editor.gesture.take() {
            self.editor.selection = before;
        }
    }

    pub(super) fn finish_gesture(&mut self) -> Result<()> {
        match self.editor.gesture.take() {
            Some(Gesture::Shape { ends, .. }) if is_too_long(&ends) => {
                bail!("a line has at most {MAX_LENGTH} cells; zoom in to draw it in parts")
            }
            Some(Gesture::Shape { tool, state, ends }) => {
                self.begin_edit();
                for side in sides_of_shape(tool, &ends) {
                    let stroke = self.stroke(side, state);
                    self.history_mut().change(stroke)?;
                }
                Ok(())
            }
            Some(Gesture::Select { before, .. }) => {
                let after = std::mem::replace(&mut self.editor.selection, before);
                self.record_selection(after)
            }
            // As in Golly, a click removes the selection.
            Some(Gesture::Move { ends, .. }) if ends[0] == ends[1] => self.record_selection(None),
            Some(Gesture::Move { ends, .. }) => {
                self.recording_selection(|this| this.move_selection(way_between(&ends)))
            }
            Some(Gesture::Stroke { .. }) | None => Ok(()),
        }
    }

    fn record_selection(&mut self, selection: Option<Rectangle>) -> Result<()> {
        self.recording_selection(|this| {
            this.editor.selection = selection;
            Ok(())
        })
    }
}
