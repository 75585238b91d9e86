//! Keeps a checkpoint of each unsaved drawing, to offer it again after a crash.
//!
//! Each viewer has its own folder in `recovery/1`, where 1 is the version of this layout. It holds a
//! lock on it, so a folder whose lock is free holds drawings that nobody was asked about.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Workspace;
use super::input::Pending;
use super::reopening::is_a_mere_start;
use super::tab::{Purpose, Tab};
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::platform::fs::{self, LockedFolder};
use crate::viewer::control::Controller;
use crate::viewer::control::actions::Front;
use crate::viewer::control::commands::{Source, TabId};
use crate::viewer::grid::GridController;
use crate::viewer::grid::questions::Question;

const RECOVERY_FOLDER: &str = "recovery/1";

/// The user does not notice a backup that takes less.
pub(super) const QUICK: Duration = Duration::from_millis(80);

/// A world whose backup is not quick waits until there has been no input for this time.
const IDLE_TIME: Duration = Duration::from_secs(3);

/// Until it has been timed, the backup of a finite grid counts as quick up to this size.
const QUICK_CELLS: u64 = 1 << 24;

/// It is removed with its last drawing.
struct BackupFolder(LockedFolder);

impl BackupFolder {
    fn drawings(&self) -> io::Result<Vec<PathBuf>> {
        let mut paths = fs::list(&self.0.path)?;
        paths.retain(|path| path.extension().is_some_and(|end| end == "ckpt"));
        paths.sort();
        Ok(paths)
    }
}

impl Drop for BackupFolder {
    fn drop(&mut self) {
        if self.drawings().is_ok_and(|drawings| drawings.is_empty()) {
            // If it stays, the next viewer tries again.
            let _ = self.0.remove();
        }
    }
}

pub(super) struct Backups {
    /// Where the viewer keeps all its files.
    pub folder: Option<PathBuf>,
    /// Made for the first backup.
    own: Option<BackupFolder>,
    abandoned: Vec<BackupFolder>,
}

impl Backups {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, own: None, abandoned: Vec::new() }
    }

    fn take_abandoned(&mut self) {
        let paths = self.folder.iter().flat_map(|it| fs::list(&it.join(RECOVERY_FOLDER))).flatten();
        let is_taken =
            |path: &PathBuf| self.own.iter().chain(&self.abandoned).any(|it| it.0.path == *path);
        let free: Vec<_> =
            paths.filter(|path| !is_taken(path)).flat_map(LockedFolder::take).collect();
        self.abandoned.extend(free.into_iter().map(BackupFolder));
    }

    fn own_folder(&mut self, folder: &Path) -> Result<&Path> {
        let make = || LockedFolder::create_in(&folder.join(RECOVERY_FOLDER)).map(BackupFolder);
        let own = self.own.take().map_or_else(make, Ok).map_err(Error::writing(folder))?;
        Ok(&self.own.insert(own).0.path)
    }
}

#[derive(Default)]
pub(super) struct TabBackups {
    /// By the number of the world. A drawing that a new world has hidden keeps its file.
    files: BTreeMap<u64, PathBuf>,
    /// The drawing that was last kept.
    drawing: Option<[u64; 2]>,
    was_quick: Option<bool>,
    is_behind: bool,
}

impl TabBackups {
    pub fn remove_files(&mut self) {
        self.drawing = None;
        // One that stays is offered once too often, which loses nothing.
        std::mem::take(&mut self.files).into_values().for_each(|path| drop(fs::remove_file(path)));
    }
}

impl Workspace {
    /// The drawing that needs a backup, and when.
    fn backup_due(&self, tab: &Tab) -> Option<([u64; 2], Instant)> {
        let grid = tab.grid().filter(|grid| !grid.view.is_dragging() && grid.question.is_none())?;
        self.backups.folder.as_ref()?;
        let drawing =
            grid.history().unsaved_drawing().filter(|it| tab.backups.drawing != Some(*it))?;
        let is_quick =
            tab.backups.was_quick.unwrap_or(grid.world().grid().cell_count() <= QUICK_CELLS);
        Some((drawing, self.last_input + if is_quick { Duration::ZERO } else { IDLE_TIME }))
    }

    pub(super) fn next_backup(&self) -> Option<Instant> {
        self.tabs.iter().filter_map(|tab| Some(self.backup_due(tab)?.1)).min()
    }

    /// Whether a drawing has changed since its last backup. A tab that is busy, or on its way to
    /// another generation, keeps its last answer.
    pub fn awaits_backup(&mut self) -> bool {
        for tab in &mut self.tabs {
            let is_behind = tab.grid().and_then(|grid| match grid.history().unsaved_drawing() {
                Some(drawing) => Some(tab.backups.drawing != Some(drawing)),
                None => (!grid.has_unsaved_work()).then_some(false),
            });
            tab.backups.is_behind = is_behind.unwrap_or(tab.backups.is_behind);
        }
        self.backups.folder.is_some() && self.tabs.iter().any(|tab| tab.backups.is_behind)
    }

    /// A page cannot open a download again, so there a saved drawing keeps its backup.
    pub(super) fn remove_needless_backups(&mut self) {
        let is_needless = |grid: &GridController| {
            let is_a_drawing =
                !grid.history().is_unchanged() || grid.history().start().checkpoint.is_some();
            let is_downloaded =
                self.front == Front::Browser && grid.file().is_some() && is_a_drawing;
            !grid.has_unsaved_work() && !is_downloaded
        };
        for tab in self.tabs.iter_mut().filter(|tab| !tab.backups.files.is_empty()) {
            if tab.grid().is_some_and(is_needless) {
                tab.backups.remove_files();
            }
        }
    }

    pub(super) fn tend_backups(&mut self) {
        self.remove_needless_backups();
        let due = |tab: &Tab| {
            Some((tab.id, self.backup_due(tab).filter(|(_, time)| *time <= Instant::now())?.0))
        };
        let Some(((id, drawing @ [world, _]), folder)) =
            self.tabs.iter().find_map(due).zip(self.backups.folder.clone())
        else {
            return;
        };
        // The name of its file goes with it.
        let file = self.tab(id).and_then(|tab| tab.grid()?.file_name());
        let name = file.unwrap_or_default();
        let path = self
            .backups
            .own_folder(&folder)
            .map(|own| own.join(format!("{id}-{world}-{name:.40}.ckpt")));
        let Some(tab) = self.tab_mut(id) else {
            return;
        };
        let path = path.map(|path| tab.backups.files.entry(world).or_insert(path).clone());
        tab.start("Backing up the drawing", Purpose::Backup(drawing), |controller| {
            let grid = controller.downcast_mut::<GridController>()?;
            match path.and_then(|path| grid.world().save(path)) {
                Ok(()) | Err(Error::Interrupted) => {}
                Err(error) => grid.view.show_error(&invalid!("the drawing has no backup: {error}")),
            }
            None
        });
        self.collect(id, QUICK);
    }

    /// There is no drawing if the backup was cancelled.
    pub(super) fn finish_backup(
        &mut self,
        id: TabId,
        drawing: Option<[u64; 2]>,
        duration: Duration,
    ) {
        if let Some(Tab { backups, .. }) = self.tab_mut(id) {
            (backups.drawing, backups.was_quick) = (drawing, Some(duration < QUICK));
        }
    }

    /// Those that no tab has taken over.
    fn abandoned_drawings(&mut self) -> Vec<PathBuf> {
        self.backups.take_abandoned();
        let is_open = |path: &PathBuf| {
            self.tabs.iter().any(|tab| tab.backups.files.values().any(|own| own == path))
        };
        let all =
            self.backups.abandoned.iter().flat_map(|folder| folder.drawings().unwrap_or_default());
        all.filter(|path| !is_open(path)).collect()
    }

    pub(super) fn offer_recovery(&mut self) {
        let count = self.abandoned_drawings().len();
        // Until the user answers, another viewer may have them.
        self.backups.abandoned.clear();
        if let Some(grid) = self.grid_mut(self.active).filter(|_| count > 0) {
            grid.question.get_or_insert(Question::Recover(count));
        }
    }

    pub(super) fn discard_recovered(&mut self) {
        let remove = |path: PathBuf| fs::remove_file(&path).map_err(Error::writing(&path));
        let removed = self.abandoned_drawings().into_iter().try_for_each(remove);
        self.report(removed.map(|()| "the drawings were discarded".to_owned()));
    }

    /// A recovered tab keeps its backup in the same file, so a second crash loses nothing.
    pub(super) fn recover(&mut self) {
        let drawings = self.abandoned_drawings();
        if drawings.is_empty() {
            self.report(Ok("there are no drawings to recover".to_owned()));
        }
        // After a reload, the page is to look as it did.
        let first = self.active;
        self.queue.push_front(Pending::step(move |this| {
            let is_needless = this.tab(first).and_then(Tab::grid).is_some_and(is_a_mere_start);
            if is_needless && this.front == Front::Browser && this.tabs.len() > 1 {
                this.remove_tab(first);
            }
        }));
        for path in drawings.into_iter().rev() {
            self.queue.push_front(Pending::step(|this| {
                let (source, stem) = (
                    Source::Stored(path.clone()),
                    path.file_stem().unwrap_or_default().to_string_lossy(),
                );
                let name =
                    stem.splitn(3, '-').nth(2).filter(|name| !name.is_empty()).map(str::to_owned);
                let id = this.open_tab(this.active, source, |grid| {
                    grid.history_mut().note_start_unsaved();
                    grid.recovered_name = name;
                });
                id.and_then(|id| this.tab_mut(id)).map(|tab| tab.backups.files.insert(0, path));
            }));
        }
    }
}
