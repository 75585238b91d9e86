//! Keeps the list of recent files, and the tabs from one run to the next.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Workspace;
use super::input::Pending;
use super::session::{Session, StoredTab, StoredWorld};
use super::tab::Tab;
use crate::error::{Error, Result};
use crate::viewer::control::commands::Source;
use crate::viewer::grid::GridController;

const MAX_RECENT: usize = 10;

/// A world without a file is kept if that takes well under a second.
const MAX_KEPT_CELLS: u64 = 1 << 28;
const MAX_KEPT_POPULATION: u64 = 1 << 24;

const TABS_FOLDER: &str = "tabs";

/// JSON holds only paths that are Unicode.
fn own_file(grid: &GridController) -> Option<PathBuf> {
    std::path::absolute(&grid.file()?.path).ok().filter(|path| path.to_str().is_some())
}

/// As the soup that a viewer starts with, before anyone has watched it.
pub(super) fn is_a_mere_start(grid: &GridController) -> bool {
    let (history, start) = (grid.history(), grid.history().start());
    history.is_untouched()
        && **history.span().end() == start.generation
        && start.placements.is_empty()
        && start.checkpoint.is_none()
}

fn store((tab, grid): (&Tab, &GridController), folder: &Path, name: String) -> Result<StoredTab> {
    let (world, camera) = (grid.world(), &grid.view.camera);
    let is_small = || -> Result<bool> {
        Ok(world.grid().cell_count() <= MAX_KEPT_CELLS
            && world.population_big()? <= MAX_KEPT_POPULATION.into())
    };
    let stored = match own_file(grid) {
        Some(path) => StoredWorld::File(path),
        None if is_small()? => {
            std::fs::create_dir_all(folder).map_err(Error::writing(folder))?;
            world.save(folder.join(&name))?;
            StoredWorld::Checkpoint(name.into())
        }
        None => StoredWorld::TooLarge,
    };
    Ok(StoredTab {
        is_unsaved: tab.was_unsaved && matches!(stored, StoredWorld::Checkpoint(_)),
        world: stored,
        centre: camera.centre().0.map(|at| at.to_string()),
        scale: camera.scale(),
    })
}

impl Workspace {
    pub(super) fn load_recent(&mut self) {
        match self.backups.folder.as_deref().map(Session::load) {
            Some(Ok(session)) => self.recent = session.recent,
            Some(Err(error)) => self.report(Err(error)),
            None => {}
        }
    }

    pub(super) fn note_recent_files(&mut self) {
        for tab in &mut self.tabs {
            let file =
                tab.grid().and_then(own_file).filter(|file| tab.known_file.as_ref() != Some(file));
            let Some((file, folder)) = file.zip(self.backups.folder.as_deref()) else {
                continue;
            };
            let add = |recent: &mut Vec<PathBuf>| {
                *recent = [&file]
                    .into_iter()
                    .chain(&*recent)
                    .unique()
                    .take(MAX_RECENT)
                    .cloned()
                    .collect();
            };
            // Without a place to store it, the list lasts as long as the viewer.
            match Session::update(folder, |session| add(&mut session.recent)) {
                Ok(session) => self.recent = session.recent,
                Err(_) => add(&mut self.recent),
            }
            tab.known_file = Some(file);
        }
    }

    /// A look at a soup does not replace the tabs of the last real work.
    pub(super) fn remember_tabs(&self) -> Result<()> {
        let grids = self.tabs.iter().filter_map(|tab| Some((tab, tab.grid()?))).collect_vec();
        let is_work = |(tab, grid): &(&Tab, &GridController)| {
            tab.was_unsaved || grid.file().is_some() || !grid.history().is_untouched()
        };
        let Some(folder) =
            self.backups.folder.as_deref().filter(|_| grids.len() > 1 || grids.iter().any(is_work))
        else {
            return Ok(());
        };
        Session::load(folder)?;
        let copies = folder.join(TABS_FOLDER);
        // New names leave the old set whole until the new one is, also for a viewer that has it open.
        let run = crate::pattern::soup::Soup::fresh_seed();
        let stored = grids
            .iter()
            .zip(0..)
            .map(|(&tab, place)| store(tab, &copies, format!("{run}-{place}.ckpt")));
        let (mut tabs, mut old) = (stored.collect::<Result<Vec<_>>>()?, Vec::new());
        Session::update(folder, |session| {
            old = std::mem::replace(&mut session.tabs, std::mem::take(&mut tabs))
        })?;
        for tab in old {
            if let StoredWorld::Checkpoint(name) = tab.world {
                // One that stays only takes up room.
                let _ = std::fs::remove_file(copies.join(name.file_name().unwrap_or_default()));
            }
        }
        Ok(())
    }

    pub(super) fn reopen_tabs(&mut self) {
        let folder = self.backups.folder.clone().unwrap_or_default();
        let tabs = match self.backups.folder.as_deref().map(Session::load).transpose() {
            Ok(Some(session)) if !session.tabs.is_empty() => session.tabs,
            Ok(_) => return self.report(Err(invalid!("no tabs have been kept from last time"))),
            Err(error) => return self.report(Err(error)),
        };
        let (first, count, wanted) = (self.active, self.tabs.len(), tabs.len());
        self.queue.push_front(Pending::step(move |this| {
            let missing = (count + wanted).saturating_sub(this.tabs.len());
            if missing < wanted && this.tab(first).and_then(Tab::grid).is_some_and(is_a_mere_start)
            {
                this.remove_tab(first);
            }
            if missing > 0 {
                this.report(Err(invalid!(
                    "{missing} of {wanted} tabs had lost their file, or were too large to keep"
                )));
            }
        }));
        for StoredTab { world, is_unsaved, centre, scale } in tabs.into_iter().rev() {
            let source = match world {
                StoredWorld::File(path) => Source::File(path),
                StoredWorld::Checkpoint(name) => {
                    Source::Stored(folder.join(TABS_FOLDER).join(name))
                }
                StoredWorld::TooLarge => continue,
            };
            let centre = (centre.map(|text| text.parse().unwrap_or_default()), [0.5; 2]);
            self.queue.push_front(Pending::step(move |this| {
                this.open_tab(this.active, source, move |grid| {
                    is_unsaved.then(|| grid.history_mut().note_start_unsaved());
                    grid.view.set_following(false);
                    grid.view.camera.jump_to(&centre, scale);
                });
            }));
        }
    }
}
