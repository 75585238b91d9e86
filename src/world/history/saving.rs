//! Which edits are in no file yet, and which file a world belongs to.

use std::path::PathBuf;

use super::{Change, ChangeRecord, History, HistoryPoint};
use crate::world::setup::StartFile;

fn is_edit((_, record): &(&HistoryPoint, &ChangeRecord)) -> bool {
    matches!(record.change, Change::Edit(_))
}

impl History<'_> {
    /// Of the present world, with those that going forward would replay.
    pub fn has_unsaved_edits(&self) -> bool {
        let last = self.records_before(self.last_reachable()).rfind(is_edit);
        last.map_or(self.is_start_unsaved && self.is_first_world(), |(_, last)| !last.is_saved)
    }

    fn is_first_world(&self) -> bool {
        self.snapshots.beginning(&self.destination()).0 == self.snapshots.first()
    }

    /// Whether steps alone have led from the present world's start to its cells.
    pub fn is_unchanged(&self) -> bool {
        self.records_before(&self.now()).next().is_none()
    }

    /// Whether nothing but steps has been done to the present world.
    pub fn is_untouched(&self) -> bool {
        self.records_before(&self.end).next().is_none() && !self.has_any_unsaved_edits()
    }

    /// Treats the first world as a drawing that is in no file.
    pub fn note_start_unsaved(&mut self) {
        self.is_start_unsaved = true;
    }

    /// Identifies the last unsaved edit, if the world has it now: by a number for the world, and
    /// one for the edit.
    pub fn unsaved_drawing(&self) -> Option<[u64; 2]> {
        let (first, now) = (self.snapshots.beginning(&self.now()).0, self.now());
        self.after_last_unsaved()
            .filter(|at| (first..=&now).contains(&at) && self.goal.is_none())?;
        let last = self.records_before(&now).rfind(is_edit);
        Some([first.changes, last.map_or(0, |(_, record)| record.revision)])
    }

    /// The point after the last unsaved edit of any world, unless undo has taken it back.
    fn after_last_unsaved(&self) -> Option<HistoryPoint> {
        let end = if self.is_reset { &self.end } else { self.last_reachable() };
        match self.records.range(..end).filter(is_edit).rfind(|(_, edit)| !edit.is_saved) {
            Some((at, _)) => Some(HistoryPoint { changes: at.changes + 1, ..at.clone() }),
            None => self.is_start_unsaved.then(|| self.snapshots.first().clone()),
        }
    }

    /// Also those that a reset or a new world has hidden.
    pub fn has_any_unsaved_edits(&self) -> bool {
        self.after_last_unsaved().is_some()
    }

    /// Starts a seek to the last of those, unless the world has it now.
    pub fn return_to_unsaved_edits(&mut self) {
        let first = self.snapshots.beginning(&self.destination()).0.clone();
        if let Some(point) =
            self.after_last_unsaved().filter(|at| !(first..=self.destination()).contains(at))
        {
            self.mark();
            (self.goal, self.is_undone, self.is_reset) = (Some(point), true, true);
        }
    }

    /// The world, as it is now, is in this file.
    pub fn note_saved(&mut self, path: PathBuf) {
        let (first, now) = (self.snapshots.beginning(&self.now()).0.clone(), self.now());
        self.is_start_unsaved &= !self.is_first_world();
        self.snapshots.start_mut(&first).files = vec![StartFile { path, is_whole: true }];
        self.records.range_mut(first..now).for_each(|(_, record)| record.is_saved = true);
    }

    pub fn dismiss_unsaved_edits(&mut self) {
        self.is_start_unsaved = false;
        self.records.values_mut().for_each(|record| record.is_saved = true);
    }
}
