//! The tabs of a viewer, and all else that concerns more than one controller. The window and the
//! terminal view give it their input, and show its panes.
//!
//! A command that may take long runs on another thread, which borrows the tab's whole controller.
//! Input for that tab waits in a queue meanwhile, so keys that are typed ahead keep their order.

mod backups;
mod input;
pub(super) mod palette;
mod recording;
mod reopening;
pub(super) mod session;
mod split;
pub(super) mod tab;
mod tabs;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use super::control::Controller;
use super::control::actions::{Action, Front};
use super::control::commands::{
    Command, Editing, HostRequest, Identifying, Objects, Pasting, Source, TabId, View,
    WorkspaceCommand, WorldCopy,
};
use super::control::job::POLL_INTERVAL;
use super::control::state::Message;
use super::grid::GridController;
use super::grid::questions::Question;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::platform::Instant;
use backups::Backups;
pub(super) use input::Input;
use input::Pending;
use palette::Palette;
pub(super) use recording::Capture;
use recording::Recorder;
pub(super) use split::Pane;
use split::Split;
use tab::Tab;

pub(super) struct Workspace {
    pub front: Front,
    /// There is at least one.
    tabs: Vec<Tab>,
    active: TabId,
    /// The tab that was active before, which may have been closed.
    previous: TabId,
    next_id: TabId,
    split: Option<Split>,
    /// The size of the area that the panes share, and the pointer within it.
    pixels: [u32; 2],
    pointer: Option<[f64; 2]>,
    queue: VecDeque<Pending>,
    requests: VecDeque<HostRequest>,
    last_input: Instant,
    next_poll: Instant,
    /// Counts the inputs and the finished jobs.
    changes: u64,
    /// The tabs that have agreed to the quit that is under way.
    quitting: Vec<TabId>,
    /// Those of the active tab, as of when it was last ready.
    pub actions: Vec<Action>,
    pub palette: Option<Palette>,
    pub recent: Vec<PathBuf>,
    recorder: Option<Recorder>,
    backups: Backups,
}

impl Workspace {
    /// `folder` is where it keeps its own files. With `reopens`, it opens the tabs of last time.
    pub fn new(
        controller: Box<dyn Controller>,
        front: Front,
        folder: Option<PathBuf>,
        reopens: bool,
    ) -> Self {
        let folder = folder.filter(|_| controller.downcast::<GridController>().is_some());
        let mut workspace = Self {
            front,
            pixels: controller.view().camera.pixels(),
            tabs: vec![Tab::new(0, Some(controller))],
            active: 0,
            previous: 0,
            next_id: 1,
            split: None,
            pointer: None,
            queue: VecDeque::new(),
            requests: VecDeque::new(),
            last_input: Instant::now(),
            next_poll: Instant::now(),
            changes: 0,
            quitting: Vec::new(),
            actions: Vec::new(),
            palette: None,
            recent: Vec::new(),
            recorder: None,
            backups: Backups::new(folder),
        };
        workspace.load_recent();
        if reopens {
            workspace.reopen_tabs();
        }
        // A page asks only if it has no link to show.
        if front != Front::Browser {
            workspace.queue.push_back(Pending::step(Self::offer_recovery));
        }
        workspace.settle();
        workspace
    }

    pub fn tabs(&self) -> &[Tab] {
        &self.tabs
    }

    pub fn tab(&self, id: TabId) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.id == id)
    }

    fn tab_mut(&mut self, id: TabId) -> Option<&mut Tab> {
        self.tabs.iter_mut().find(|tab| tab.id == id)
    }

    pub fn active_tab(&self) -> &Tab {
        self.tab(self.active).expect("the active tab exists")
    }

    /// That of the active tab, unless it is busy.
    pub fn controller(&self) -> Option<&dyn Controller> {
        self.active_tab().controller()
    }

    pub fn controller_mut(&mut self, id: TabId) -> Option<&mut dyn Controller> {
        self.tab_mut(id)?.controller.as_deref_mut()
    }

    pub fn grid(&self) -> Option<&GridController> {
        self.controller()?.downcast()
    }

    fn grid_mut(&mut self, id: TabId) -> Option<&mut GridController> {
        self.controller_mut(id)?.downcast_mut()
    }

    pub fn question(&self) -> Option<&Question> {
        self.controller()?.question()
    }

    /// Increases whenever anything but the cells may need to be redrawn.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Shows the text or the error in the active tab, once that is ready.
    pub fn report(&mut self, outcome: Result<String>) {
        let is_error = outcome.is_err();
        let message = Message { text: outcome.unwrap_or_else(|error| error.to_string()), is_error };
        self.queue.push_front(Pending::step(|this| {
            this.controller_mut(this.active).into_iter().zip([message]).for_each(
                |(controller, message)| {
                    controller.view_mut().message = Some(message);
                },
            );
        }));
    }

    /// Does the work that is waiting, up to the next thing that only the front end can do.
    pub fn next_request(&mut self) -> Option<HostRequest> {
        if self.next_poll <= Instant::now() {
            self.next_poll = Instant::now() + POLL_INTERVAL;
            self.poll_recorder();
        }
        for id in
            self.tabs.iter().filter(|tab| tab.task.is_some()).map(|tab| tab.id).collect::<Vec<_>>()
        {
            self.collect(id, Duration::ZERO);
        }
        while self.requests.is_empty()
            && self.controller().is_some()
            && let Some(pending) = self.queue.pop_front()
        {
            self.process(pending);
            self.settle();
        }
        if self.requests.is_empty() && self.queue.is_empty() {
            self.tend_backups();
        }
        self.requests.pop_front()
    }

    /// When `next_request` next has something to do without new input.
    pub fn next_work(&self) -> Option<Instant> {
        let is_waiting = self.tabs.iter().any(|tab| tab.task.is_some()) || self.recorder.is_some();
        let queued = (!self.queue.is_empty() && self.controller().is_some()).then(Instant::now);
        [is_waiting.then_some(self.next_poll), queued, self.next_backup()]
            .into_iter()
            .flatten()
            .min()
    }

    /// Brings the tabs into line with each other after anything has happened to one.
    fn settle(&mut self) {
        self.changes += 1;
        self.lay_out();
        self.share_settings();
        self.apply_links();
        self.note_recent_files();
        if let Some(controller) = self.controller() {
            self.actions = controller.actions(self.front);
        }
    }

    fn execute(&mut self, from: TabId, command: WorkspaceCommand) {
        match command {
            WorkspaceCommand::OpenInNewTab(source) => drop(self.open_tab(from, source, |_| {})),
            WorkspaceCommand::OpenCopy(copy) => {
                let WorldCopy { start, generation, is_unsaved } = *copy;
                self.open_tab(from, Source::Start(start.into()), move |grid| {
                    grid.catch_up_with_original(&generation, is_unsaved)
                });
            }
            WorkspaceCommand::NewTab => self.open_empty_tab(),
            WorkspaceCommand::ShowTab(id) => self.activate(id),
            WorkspaceCommand::NextTab(places) => self.activate_next(places),
            WorkspaceCommand::Split => self.toggle_split(),
            WorkspaceCommand::LinkCameras => self.toggle_link(|split| &mut split.links_cameras),
            WorkspaceCommand::LinkGenerations => {
                self.toggle_link(|split| &mut split.links_generations)
            }
            WorkspaceCommand::Palette => self.open_palette(),
            WorkspaceCommand::Choose(index) => self.choose(index),
            WorkspaceCommand::Record(extension) => self.toggle_recording(extension),
            WorkspaceCommand::ReopenTabs => self.reopen_tabs(),
            WorkspaceCommand::OfferRecovery => self.offer_recovery(),
            WorkspaceCommand::Recover => self.recover(),
            WorkspaceCommand::DiscardRecovered => self.discard_recovered(),
            WorkspaceCommand::MayClose => self.close_tab(from),
            WorkspaceCommand::MayQuit => self.continue_quit(from),
        }
    }

    /// For a command that switches something on, whether it is on now.
    pub fn is_on(&self, command: &Command) -> Option<bool> {
        let (view, grid) = (self.controller()?.view(), self.grid());
        let (settings, split) = (grid.map(|grid| grid.editor.settings), self.split.as_ref());
        Some(match command {
            Command::View(View::AutoFit) => view.follower.is_on,
            Command::View(View::GridLines) => view.style.grid_lines,
            Command::Edit(Editing::Use(tool)) => settings?.tool == *tool,
            Command::Paste(Pasting::SetMode(mode)) => settings?.paste.mode == *mode,
            Command::Paste(Pasting::SetAnchor(anchor)) => settings?.paste.anchor == *anchor,
            Command::Paste(Pasting::Stamping) => settings?.paste.is_stamping,
            Command::Objects(Objects::Highlight) => grid?.highlights(),
            Command::Identify(Identifying::LockCamera) => grid?.is_locked_on_a_ship(),
            Command::Workspace(WorkspaceCommand::Split) => split.is_some(),
            Command::Workspace(WorkspaceCommand::LinkCameras) => split?.links_cameras,
            Command::Workspace(WorkspaceCommand::LinkGenerations) => split?.links_generations,
            _ => return None,
        })
    }

    /// Whether `close` has something to save or to finish.
    pub fn has_unsaved_work(&self) -> bool {
        let is_unsaved = |tab: &Tab| tab.controller().is_none_or(Controller::has_unsaved_work);
        self.tabs.iter().any(is_unsaved) || self.recorder.is_some()
    }

    /// Every tab continues with a new device, or none.
    pub fn change_device(&mut self, gpu: Option<&Arc<Gpu>>, message: &str) {
        self.end_tasks();
        for controller in self.tabs.iter_mut().filter_map(|tab| tab.controller.as_deref_mut()) {
            controller.change_device(gpu.cloned(), message.to_owned());
        }
    }

    /// See `Controller::fall_back_to_cpu`.
    pub fn fall_back_to_cpu(&mut self) -> Option<String> {
        self.tabs.iter_mut().find_map(|tab| tab.controller.as_deref_mut()?.fall_back_to_cpu())
    }

    /// The viewer is about to end. Returns messages for the user.
    pub fn close(&mut self) -> Result<Vec<String>> {
        self.end_tasks();
        let mut messages = Vec::from_iter(self.finish_recording());
        for controller in self.tabs.iter_mut().filter_map(|tab| tab.controller.as_deref_mut()) {
            messages.extend(controller.close()?);
        }
        self.remove_needless_backups();
        messages.extend(self.remember_tabs().err().map(|error| error.to_string()));
        Ok(messages)
    }
}
