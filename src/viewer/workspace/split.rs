//! The panes: one tab alone, or two side by side, whose cameras and generations can be linked.
//!
//! With linked generations the active tab leads. The other seeks to its generation, and the leader
//! takes no further step until the other has arrived.

use std::time::Duration;

use itertools::Itertools;

use super::Workspace;
use super::input::Pending;
use super::tab::Tab;
use crate::platform::Instant;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{Command, TabId};

/// The least number of pixels between the panes.
const GAP: u32 = 2;

pub(super) struct Split {
    /// From left to right. One of them is the active tab.
    pub tabs: [TabId; 2],
    pub links_cameras: bool,
    pub links_generations: bool,
}

impl Split {
    pub fn other(&self, id: TabId) -> TabId {
        self.tabs[usize::from(self.tabs[0] == id)]
    }
}

#[derive(Clone, Copy)]
pub(in crate::viewer) struct Pane {
    pub tab: TabId,
    /// In pixels from the left of the area that the panes share.
    pub left: u32,
    pub size: [u32; 2],
}

impl Workspace {
    pub fn panes(&self) -> Vec<Pane> {
        let (Some(split), [width, height]) = (&self.split, self.pixels) else {
            return vec![Pane { tab: self.active, left: 0, size: self.pixels }];
        };
        // A character of the terminal is up to two pixels wide.
        let half = width.saturating_sub(GAP) / 4 * 2;
        let pane = |(tab, left)| Pane { tab, left, size: [half, height] };
        split.tabs.into_iter().zip([0, width - half]).map(pane).collect()
    }

    /// Each pane, with its tab.
    pub fn shown(&self) -> impl Iterator<Item = (Pane, &Tab)> {
        self.panes().into_iter().filter_map(|pane| Some((pane, self.tab(pane.tab)?)))
    }

    fn shown_controllers(&self) -> impl Iterator<Item = &dyn Controller> {
        self.shown().filter_map(|(_, tab)| tab.controller())
    }

    pub fn resize(&mut self, pixels: [u32; 2]) {
        self.pixels = pixels;
        self.lay_out();
    }

    /// For the caption of a pane.
    pub fn describe_links(&self) -> &'static str {
        match self.split.as_ref().map(|split| [split.links_cameras, split.links_generations]) {
            Some([true, true]) => "camera and generation linked",
            Some([true, false]) => "camera linked",
            Some([false, true]) => "generation linked",
            _ => "not linked",
        }
    }

    pub fn is_dragging(&self) -> bool {
        self.controller().is_some_and(|it| it.view().is_dragging())
    }

    fn pointed_pane(&self) -> Option<TabId> {
        let x = self.pointer?[0];
        let holds =
            |pane: &Pane| (0.0..f64::from(pane.size[0])).contains(&(x - f64::from(pane.left)));
        let below = self.panes().into_iter().find(holds).map(|pane| pane.tab);
        if self.is_dragging() { Some(self.active) } else { below }
    }

    /// Gives each controller the size of its pane, and the pointer if it is there.
    pub(super) fn lay_out(&mut self) {
        let (panes, pointed, pointer) = (self.panes(), self.pointed_pane(), self.pointer);
        for tab in &mut self.tabs {
            let (Some(controller), pane) =
                (tab.controller.as_deref_mut(), panes.iter().find(|pane| pane.tab == tab.id))
            else {
                continue;
            };
            pane.inspect(|pane| controller.resize(pane.size));
            let own = pointer.zip(pane).filter(|_| pointed == Some(tab.id));
            controller.point_at(own.map(|([x, y], pane)| [x - f64::from(pane.left), y]));
        }
    }

    pub(super) fn activate_pointed_pane(&mut self) {
        self.pointed_pane().into_iter().for_each(|id| self.activate(id));
    }

    /// The other pane gets the tab that was active last, or a linked copy if there is only one.
    pub(super) fn toggle_split(&mut self) {
        if self.split.take().is_some() {
            return;
        }
        let (first, is_alone) = (self.active, self.tabs.len() == 1);
        let split = move |this: &mut Self| {
            let (active, others) = (this.active, this.tabs.iter().map(|tab| tab.id));
            let other =
                others.clone().filter(|&id| id != active).max_by_key(|&id| id == this.previous);
            let pair = others.filter(|&id| id == active || Some(id) == other).collect_array();
            this.split = pair.map(|tabs| Split {
                tabs,
                links_cameras: is_alone,
                links_generations: is_alone,
            });
            if is_alone {
                this.take_over_view(first, this.active);
                this.take_over_clock(first, this.active);
            }
        };
        self.queue.push_front(Pending::step(split));
        if is_alone {
            self.send(Command::DuplicateTab);
        }
    }

    pub(super) fn toggle_link(&mut self, link: impl FnOnce(&mut Split) -> &mut bool) {
        match &mut self.split {
            Some(split) => *link(split) ^= true,
            None => self.report(Err(invalid!("links need the split view; press \\ to open it"))),
        }
    }

    /// Another tab takes the place of the active one, and is not linked unasked.
    pub(super) fn show_in_split(&mut self, id: TabId) {
        let active = self.active;
        match &mut self.split {
            Some(split) if !split.tabs.contains(&id) => {
                let tabs = split.tabs.map(|shown| if shown == active { id } else { shown });
                *split = Split { tabs, links_cameras: false, links_generations: false };
            }
            Some(Split { links_generations: true, .. }) => self.take_over_clock(active, id),
            _ => {}
        }
    }

    fn take_over_clock(&mut self, from: TabId, to: TabId) {
        let view = self.controller_mut(from).map(Controller::view_mut);
        let taken = view.map(|view| (view.speed, view.clock.take()));
        if let Some((taken, controller)) = taken.zip(self.controller_mut(to)) {
            let view = controller.view_mut();
            (view.speed, view.clock) = taken;
        }
    }

    fn take_over_view(&mut self, from: TabId, to: TabId) {
        let camera = self.tab(from).and_then(Tab::camera).map(|it| (it.centre(), it.scale()));
        if let Some(((centre, scale), controller)) = camera.zip(self.controller_mut(to)) {
            controller.view_mut().camera.jump_to(&centre, scale);
        }
    }

    fn follower(&self) -> Option<TabId> {
        self.split.as_ref().filter(|split| split.links_generations).map(|it| it.other(self.active))
    }

    pub(super) fn apply_links(&mut self) {
        if let Some(other) =
            self.split.as_ref().filter(|it| it.links_cameras).map(|it| it.other(self.active))
        {
            self.controller_mut(other)
                .into_iter()
                .for_each(|it| it.view_mut().set_following(false));
            self.take_over_view(self.active, other);
        }
        let generation = self.grid().map(|leader| leader.target_generation().clone());
        if let Some((follower, generation)) =
            self.follower().and_then(|id| self.grid_mut(id)).zip(generation)
        {
            follower.view.clock = None;
            follower.keep_up_with(&generation);
        }
    }

    /// The tabs that may step now. Hidden ones wait.
    fn stepping_tabs(&self) -> Vec<TabId> {
        let follower = self.follower().and_then(|id| self.tab(id));
        let is_behind = follower
            .is_some_and(|tab| tab.controller().is_none_or(|it| it.seek_target().is_some()));
        let is_seeking = self.controller().is_some_and(|it| it.seek_target().is_some());
        let may_step = |id: &TabId| *id != self.active || !is_behind || is_seeking;
        self.panes().into_iter().map(|pane| pane.tab).filter(may_step).collect()
    }

    /// When `step_if_due` next has something to do.
    pub fn next_step(&self) -> Option<Instant> {
        self.stepping_tabs()
            .into_iter()
            .filter_map(|id| self.tab(id)?.controller()?.next_step())
            .min()
    }

    /// One slice may have to rebuild a world or replay a large edit, so it runs as a task.
    fn seek_for_a_slice(&mut self) {
        self.run(Some("Replaying"), |controller| {
            controller.step_if_due(false);
            if controller.scene().world().is_some_and(|world| world.interrupt().is_triggered()) {
                controller.pause();
            }
            None
        });
    }

    /// As `Controller::step_if_due`, for each pane.
    pub fn step_if_due(&mut self, show_each: bool) -> bool {
        let (follower, mut needs_redraw) = (self.follower(), false);
        for id in self.stepping_tabs().into_iter().filter(|&id| Some(id) != follower) {
            let is_seeking = self.controller().is_some_and(|it| it.seek_target().is_some());
            if id == self.active && is_seeking {
                self.seek_for_a_slice();
            } else {
                needs_redraw |= self.controller_mut(id).is_some_and(|it| it.step_if_due(show_each));
            }
        }
        self.apply_links();
        let Some(controller) = follower.and_then(|id| self.controller_mut(id)) else {
            return needs_redraw;
        };
        let earlier = controller.view_mut().message.take();
        controller.step_if_due(show_each);
        let message = &mut controller.view_mut().message;
        let has_failed = message.as_ref().is_some_and(|message| message.is_error);
        *message = message.take().or(earlier);
        self.split.iter_mut().for_each(|split| split.links_generations &= !has_failed);
        needs_redraw || has_failed
    }

    /// As `Controller::prepare_frame`, for each pane.
    pub fn prepare_frame(&mut self, elapsed: Duration) {
        for pane in self.panes() {
            self.controller_mut(pane.tab).into_iter().for_each(|it| it.prepare_frame(elapsed));
        }
        self.apply_links();
    }

    /// When something next needs a frame, even if the cells do not change.
    pub fn next_redraw(&self) -> Option<Instant> {
        let is_busy = self.shown().any(|(_, tab)| tab.task.is_some());
        let own = self.shown_controllers().filter_map(<dyn Controller>::next_redraw);
        own.chain(is_busy.then_some(self.next_poll)).chain(self.next_capture()).min()
    }

    pub fn is_gliding(&self) -> bool {
        self.shown_controllers().any(|it| it.view().camera.is_gliding())
    }
}
