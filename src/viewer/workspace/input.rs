//! The queue of input, and how each input reaches a controller.

use std::time::Duration;

use super::tab::{FinishedTask, Purpose};
use super::{Workspace, backups};
use crate::platform::Instant;
use crate::viewer::control::Controller;
use crate::viewer::control::actions::{self, Front};
use crate::viewer::control::commands::{Command, HostRequest, TabId, WorkspaceCommand};
use crate::viewer::control::keys::Keystroke;
use crate::viewer::control::state::{Button, Drag};
use crate::viewer::control::viewing::INSTANTLY;

/// A task that ends within this time is never shown as one.
pub(super) const QUICK: Duration = Duration::from_millis(150);

/// More input than this for a busy tab was not typed ahead on purpose.
const MAX_QUEUED: usize = 1024;

pub(in crate::viewer) enum Input {
    /// With whether it is a repeat of a key that is held down.
    Key(Keystroke, bool),
    Command(Command),
    /// In pixels of the area that the panes share. `None` if the pointer is not over it.
    Point(Option<[f64; 2]>),
    /// With whether Shift is held.
    Press(Button, bool),
    /// With no button, it cancels any drag.
    Release(Option<Button>),
    Zoom(f64),
    /// Moves the picture by so many pixels, and zooms it by this factor.
    Pinch([f64; 2], f64),
}

pub(super) enum Pending {
    Input(Input),
    /// A later part of something that the workspace has begun.
    Step(Box<dyn FnOnce(&mut Workspace)>),
}

impl Pending {
    pub fn step(work: impl FnOnce(&mut Workspace) + 'static) -> Self {
        Self::Step(Box::new(work))
    }
}

impl Workspace {
    /// `next_request` carries it out. While the active tab is busy, the only commands that do not
    /// wait are those that cancel its task or leave it.
    pub fn push(&mut self, input: Input) {
        self.notice_the_user();
        let Some(task) = &self.active_tab().task else {
            return self.queue.push_back(Pending::Input(input));
        };
        let command = match &input {
            Input::Key(stroke, _) => actions::command_for(&self.actions, *stroke),
            Input::Command(command) => Some(command.clone()),
            _ => None,
        };
        match (task.purpose, command) {
            (Purpose::Backup(_), _) => {}
            (_, Some(Command::Escape)) => {
                self.take_typed_ahead();
                return self.cancel_task(self.active);
            }
            (
                _,
                Some(Command::Workspace(
                    leave @ (WorkspaceCommand::ShowTab(_) | WorkspaceCommand::NextTab(_)),
                )),
            ) => {
                let waiting = self.take_typed_ahead();
                if let Some(tab) = self.tab_mut(self.active) {
                    tab.typed_ahead = waiting;
                }
                self.execute(self.active, leave);
                return self.settle();
            }
            _ => {}
        }
        let is_a_move = |input: &Input| matches!(input, Input::Point(_));
        self.queue.pop_back_if(
            |last| matches!(last, Pending::Input(last) if is_a_move(last) && is_a_move(&input)),
        );
        if self.queue.len() < MAX_QUEUED {
            self.queue.push_back(Pending::Input(input));
        }
    }

    /// Any input puts off a slow backup, and cancels one that is running.
    pub fn notice_the_user(&mut self) {
        self.last_input = Instant::now();
        let task = self.active_tab().task.as_ref();
        if let Some(task) = task.filter(|task| matches!(task.purpose, Purpose::Backup(_))) {
            task.cancel();
            self.collect(self.active, backups::QUICK);
        }
    }

    /// Answers a request. It goes before any input that has waited for it.
    pub fn reply(&mut self, command: Command) {
        self.queue.push_front(Pending::Input(Input::Command(command)));
    }

    /// The pointer's moves and releases stay, or a drag would never end.
    fn take_typed_ahead(&mut self) -> Vec<Pending> {
        use Input::{Point, Release};
        let stays =
            |it: &Pending| matches!(it, Pending::Step(_) | Pending::Input(Point(_) | Release(_)));
        let (kept, taken): (Vec<_>, Vec<_>) = self.queue.drain(..).partition(stays);
        self.queue = kept.into();
        // A click belongs to the place that the pointer has left since.
        taken
            .into_iter()
            .filter(|it| matches!(it, Pending::Input(Input::Key(..) | Input::Command(_))))
            .collect()
    }

    pub(super) fn process(&mut self, pending: Pending) {
        match pending {
            Pending::Step(work) => work(self),
            Pending::Input(Input::Key(stroke, _)) if self.palette.is_some() => {
                self.type_in_palette(stroke)
            }
            Pending::Input(Input::Key(stroke, is_repeat)) => {
                let front = self.front;
                let command =
                    self.controller_mut(self.active).and_then(|it| it.command_for(stroke, front));
                command
                    .into_iter()
                    .filter(|it| it.repeats() || !is_repeat)
                    .for_each(|it| self.send(it));
            }
            Pending::Input(Input::Command(command)) => self.send(command),
            Pending::Input(Input::Point(pixel)) => self.pointer = pixel,
            Pending::Input(Input::Press(button, shift)) => {
                self.activate_pointed_pane();
                self.run(Some("Editing"), move |controller| {
                    controller.press(button, shift);
                    None
                });
            }
            Pending::Input(Input::Release(button)) => {
                let is_editing = self
                    .controller()
                    .is_some_and(|it| matches!(it.view().drag, Some((_, Drag::Edit))));
                self.run(is_editing.then_some("Editing"), move |controller| {
                    controller.release(button);
                    None
                });
            }
            Pending::Input(Input::Zoom(factor)) => {
                self.activate_pointed_pane();
                self.controller_mut(self.active).into_iter().for_each(|it| it.zoom_by(factor));
            }
            Pending::Input(Input::Pinch(pixels, factor)) => {
                self.activate_pointed_pane();
                self.controller_mut(self.active)
                    .into_iter()
                    .for_each(|it| it.pinch(pixels, factor));
            }
        }
        // The terminal has no animations, and the next input must see where the camera ends up.
        if let (Front::Terminal, Some(controller)) = (self.front, self.controller_mut(self.active))
        {
            controller.view_mut().camera.glide(INSTANTLY);
        }
    }

    pub(super) fn send(&mut self, command: Command) {
        match command {
            Command::Escape if self.palette.take().is_some() => return,
            Command::Quit | Command::CloseTab => self.quitting.clear(),
            _ => {}
        }
        self.run(command.activity(), |controller| controller.send(command));
    }

    /// Work that has an activity to show goes to another thread, if the active tab is a grid.
    pub(super) fn run(
        &mut self,
        activity: Option<&'static str>,
        work: impl FnOnce(&mut dyn Controller) -> Option<HostRequest> + Send + 'static,
    ) {
        let (id, activity) = (self.active, activity.filter(|_| self.grid().is_some()));
        if let Some((tab, activity)) = self.tab_mut(id).zip(activity) {
            tab.start(activity, Purpose::Command, work);
            self.collect(id, QUICK);
        } else if let Some(request) = self.controller_mut(id).and_then(work) {
            self.handle_request(id, request);
        }
    }

    fn handle_request(&mut self, from: TabId, request: HostRequest) {
        match request {
            HostRequest::Workspace(command) => self.execute(from, command),
            request => self.requests.push_back(request),
        }
    }

    /// Deals with the result of a tab's task, if that ends within this time.
    pub(super) fn collect(&mut self, id: TabId, timeout: Duration) {
        let Some(task) = self.tab_mut(id).and_then(|tab| tab.finish(timeout)) else {
            return;
        };
        let FinishedTask { purpose, duration, was_cancelled, request } = task;
        match purpose {
            Purpose::NewTab(origin) => self.finish_opening(id, origin, request.map(drop)),
            Purpose::Backup(drawing) => {
                self.finish_backup(id, (!was_cancelled).then_some(drawing), duration)
            }
            Purpose::Command => {
                request.into_iter().flatten().for_each(|it| self.handle_request(id, it))
            }
        }
        self.settle();
    }

    /// A new tab holds nothing of the user's, so it goes at once.
    fn cancel_task(&mut self, id: TabId) {
        match self.tab(id).and_then(|tab| tab.task.as_ref()) {
            Some(task) if matches!(task.purpose, Purpose::NewTab(_)) => {
                self.remove_tab(id);
                self.settle();
            }
            Some(task) => task.cancel(),
            None => {}
        }
    }

    /// Blocks until every controller is back. Only a save is left to finish.
    pub(super) fn end_tasks(&mut self) {
        while let Some((id, task)) =
            self.tabs.iter().find_map(|tab| Some((tab.id, tab.task.as_ref()?)))
        {
            if task.activity != "Saving" {
                self.cancel_task(id);
            }
            self.collect(id, Duration::MAX);
        }
    }
}
