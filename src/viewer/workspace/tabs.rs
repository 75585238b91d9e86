//! Opening, closing and switching tabs, and quitting.

use super::Workspace;
use super::input::{Pending, QUICK};
use super::tab::Tab;
use crate::error::Result;
use crate::viewer::control::actions::Front;
use crate::viewer::control::commands::{Command, HostRequest, Source, TabId};
use crate::viewer::control::viewing::cycle;
use crate::viewer::grid::GridController;

/// Each keeps its world and its history in memory.
const MAX_TABS: usize = 32;

impl Workspace {
    /// The new tab follows its origin, and becomes the active one. `prepare` gets its controller
    /// before anyone else.
    pub(super) fn open_tab(
        &mut self,
        origin: TabId,
        source: Source,
        prepare: impl FnOnce(&mut GridController) + Send + 'static,
    ) -> Option<TabId> {
        if self.tabs.len() == MAX_TABS {
            self.report(Err(invalid!("there are at most {MAX_TABS} tabs; close one first")));
            return None;
        }
        let (id, template) = (self.next_id, self.tab(origin)?.grid()?.template());
        self.next_id += 1;
        let place = self.tabs.iter().position(|tab| tab.id == origin).map_or(0, |place| place + 1);
        self.tabs.insert(
            place,
            Tab::opening(id, origin, |interrupt| {
                let mut grid = template.open(source, interrupt)?;
                prepare(&mut grid);
                Ok(grid)
            }),
        );
        self.activate(id);
        self.collect(id, QUICK);
        Some(id)
    }

    pub(super) fn open_empty_tab(&mut self) {
        if let Some(source) = self.grid().map(GridController::source_of_new_tab) {
            self.open_tab(self.active, source, |_| {});
        }
    }

    /// After an error, the question that named the file is still open.
    pub(super) fn finish_opening(&mut self, id: TabId, origin: TabId, outcome: Result<()>) {
        let Err(error) = outcome else {
            self.grid_mut(origin).into_iter().for_each(|grid| grid.question = None);
            return;
        };
        if self.active == id {
            self.activate(origin);
        }
        self.remove_tab(id);
        self.queue.push_front(Pending::step(|this| {
            if let Some(Err(error)) =
                this.grid_mut(this.active).map(|grid| grid.fail_to_open(error))
            {
                this.report(Err(error));
            }
        }));
    }

    pub(super) fn activate(&mut self, id: TabId) {
        if id != self.active && self.tab(id).is_some() {
            self.controller_mut(self.active).into_iter().for_each(|it| it.release(None));
            self.show_in_split(id);
            (self.previous, self.active) = (self.active, id);
            let waiting = self.tab_mut(id).map(|tab| std::mem::take(&mut tab.typed_ahead));
            waiting.into_iter().flatten().rev().for_each(|pending| self.queue.push_front(pending));
        }
    }

    pub(super) fn activate_next(&mut self, places: i32) {
        let ids: Vec<TabId> = self.tabs.iter().map(|tab| tab.id).collect();
        self.activate(cycle(&ids, self.active, places));
    }

    /// A tab that is still opening may yet fail, and so cannot be left as the only one.
    pub(super) fn close_tab(&mut self, id: TabId) {
        match self.tabs.iter().filter(|tab| tab.origin().is_none()).count() {
            _ if self.tabs.len() == 1 && self.front == Front::Browser => {
                self.report(Err(invalid!("this is the only tab")))
            }
            _ if self.tabs.len() == 1 => self.continue_quit(id),
            1 => self
                .report(Err(invalid!("another tab is still opening; close this one afterwards"))),
            _ => self.remove_tab(id),
        }
    }

    /// It must not be the only one.
    pub(super) fn remove_tab(&mut self, id: TabId) {
        let origin = self.tab(id).and_then(Tab::origin);
        let partner =
            self.split.take_if(|split| split.tabs.contains(&id)).map(|split| split.other(id));
        if self.active == id {
            partner.or(origin).into_iter().for_each(|next| self.activate(next));
        }
        if self.active == id {
            self.activate_next(if self.tabs[0].id == id { 1 } else { -1 });
        }
        // A tab that never opened keeps the backup that it was to be recovered from.
        let removed = self.tabs.extract_if(.., |tab| tab.id == id);
        removed
            .filter(|tab| tab.controller.is_some())
            .for_each(|mut tab| tab.backups.remove_files());
    }

    /// The style and the tools are those of the active tab.
    pub(super) fn share_settings(&mut self) {
        let Some((style, settings)) = self.grid().map(|it| (it.view.style, it.editor.settings))
        else {
            return;
        };
        let controllers = self.tabs.iter_mut().filter_map(|tab| tab.controller.as_deref_mut());
        for grid in controllers.filter_map(|it| it.downcast_mut::<GridController>()) {
            (grid.view.style, grid.editor.settings) = (style, settings);
        }
    }

    /// This tab has agreed. Each other one with unsaved work is asked in turn.
    pub(super) fn continue_quit(&mut self, agreed: TabId) {
        self.quitting.push(agreed);
        let must_be_asked = |tab: &&Tab| {
            !self.quitting.contains(&tab.id)
                && tab.controller().is_none_or(|it| it.has_unsaved_work())
        };
        if let Some(id) = self.tabs.iter().find(must_be_asked).map(|tab| tab.id) {
            self.activate(id);
            return self
                .queue
                .push_front(Pending::step(|this| this.run(None, |it| it.send(Command::Quit))));
        }
        for tab in &mut self.tabs {
            if let Some(grid) =
                tab.controller.as_deref_mut().and_then(|it| it.downcast_mut::<GridController>())
            {
                tab.was_unsaved = grid.history().has_unsaved_edits();
                grid.history_mut().dismiss_unsaved_edits();
            }
        }
        self.requests.push_back(HostRequest::Close);
    }
}
