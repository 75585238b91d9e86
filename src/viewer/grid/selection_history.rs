//! Undo and redo. As in Golly, a change of the selection is a step too.
//!
//! The world's history knows nothing of selections. Each change of one is recorded here with the
//! point of that history at which it was made, and is undone when the world is at that point.

use super::GridController;
use crate::error::Result;
use crate::geometry::Rectangle;
use crate::world::history::{History, HistoryPoint};

const MAX_STEPS: usize = 10_000;

struct Step {
    /// Where the world was afterwards.
    point: HistoryPoint,
    before: Option<Rectangle>,
    after: Option<Rectangle>,
    /// Whether the same command changed the world.
    is_with_edit: bool,
}

#[derive(Default)]
pub(super) struct SelectionHistory {
    done: Vec<Step>,
    undone: Vec<Step>,
}

impl GridController {
    /// Does some work as one undo step.
    pub(super) fn recording_selection<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (start, before) = (self.history().destination(), self.editor.selection.clone());
        let outcome = work(self);
        let (point, after) = (self.history().destination(), self.editor.selection.clone());
        let (SelectionHistory { done, undone }, is_with_edit) =
            (&mut self.selection_history, point != start);
        if before != after || is_with_edit {
            undone.clear();
        }
        if before != after {
            done.retain(|step| step.point <= start);
            done.drain(..done.len().saturating_sub(MAX_STEPS));
            done.push(Step { point, before, after, is_with_edit });
        }
        outcome
    }

    pub(super) fn undo(&mut self) -> Result<()> {
        let (now, SelectionHistory { done, undone }) =
            (self.history().destination(), &mut self.selection_history);
        // The world has gone back past these.
        undone.extend(std::iter::from_fn(|| done.pop_if(|step| step.point > now)));
        let Some(step) = done.pop_if(|step| step.point == now) else {
            return self.travel(History::undo);
        };
        if step.is_with_edit
            && let Err(error) = self.travel(History::undo)
        {
            self.selection_history.done.push(step);
            return Err(error);
        }
        self.editor.selection.clone_from(&step.before);
        self.selection_history.undone.push(step);
        Ok(())
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        let is_next = |this: &Self, is_with_edit: bool| {
            let next = this.selection_history.undone.last();
            next.is_some_and(|step| {
                step.is_with_edit == is_with_edit && step.point == this.history().destination()
            })
        };
        if !is_next(self, false) {
            self.travel(History::redo)?;
            let (now, SelectionHistory { done, undone }) =
                (self.history().destination(), &mut self.selection_history);
            done.extend(std::iter::from_fn(|| undone.pop_if(|step| step.point < now)));
            if !is_next(self, true) {
                return Ok(());
            }
        }
        if let Some(step) = self.selection_history.undone.pop() {
            self.editor.selection.clone_from(&step.after);
            self.selection_history.done.push(step);
        }
        Ok(())
    }
}
