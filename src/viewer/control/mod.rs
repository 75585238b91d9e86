//! The layer that the window and the terminal view share. It does no drawing.
//!
//! A [`Controller`] is a simulation with the commands that edit it. The trait's defaults already
//! run, pause, step, zoom and pan any simulation, and the methods of `dyn Controller` are what a
//! front end calls. A command that fails only leaves a message.

pub(super) mod actions;
pub(super) mod builder;
pub(super) mod commands;
pub(super) mod files;
mod follower;
pub(super) mod job;
pub(super) mod keys;
pub(super) mod monitor;
pub(super) mod numbers;
mod pointer;
pub(super) mod speed;
pub(super) mod state;
pub(super) mod status;
mod stepping;
pub(super) mod viewing;

use std::any::Any;
use std::time::Duration;

use num_bigint::BigUint;

use crate::error::Result;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::render::scene::Scene;
use crate::render::settings;
use crate::simulation::{Simulation, StepRequest};
use actions::{Action, Front};
use commands::{Command, HostRequest, Overlay, WorkspaceCommand};
use keys::Keystroke;
use state::{Button, Drag, ViewState};

/// What the pointer does at a point.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum PointerAction {
    Click,
    /// The stroke continues.
    Drag,
}

pub(crate) trait Controller: Any + Send {
    fn parts(&self) -> (&ViewState, &dyn Simulation);

    fn parts_mut(&mut self) -> (&mut ViewState, &mut dyn Simulation);

    /// Its own actions, whose keys win over the common ones. Their group names the controller.
    fn own_actions(&self) -> Vec<Action>;

    /// What the mouse does, for the status bar.
    fn hint(&self) -> String;

    /// Carries out its own commands, and passes the rest to `execute_common`.
    fn execute(&mut self, command: Command) -> Result<Option<HostRequest>>;

    fn view(&self) -> &ViewState {
        self.parts().0
    }

    fn view_mut(&mut self) -> &mut ViewState {
        self.parts_mut().0
    }

    fn simulation(&self) -> &dyn Simulation {
        self.parts().1
    }

    fn scene(&self) -> Scene<'_> {
        self.simulation().scene()
    }

    /// Increases whenever the scene may have changed.
    fn revision(&self) -> u64 {
        self.view().changes
    }

    /// For the title of the window.
    fn name(&self) -> String {
        self.simulation().title()
    }

    /// For the second line of the status bar.
    fn setting(&self) -> String {
        self.simulation().title()
    }

    /// What a key does while the controller is waiting for an answer.
    fn answer_with(&mut self, _stroke: Keystroke) -> Option<Command> {
        None
    }

    /// What Escape does before it pauses. Returns whether there was something to cancel.
    fn cancel(&mut self) -> bool {
        self.view_mut().overlay.take().is_some()
    }

    /// Updates its own state after anything that may have changed the simulation.
    fn refresh(&mut self) -> Result<()> {
        Ok(())
    }

    /// Returns a message for the user, if there is one.
    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        self.parts_mut().1.step(request)
    }

    /// The generation that it is seeking to at full speed, after an undo or a jump.
    fn seek_target(&self) -> Option<&BigUint> {
        None
    }

    fn pause(&mut self) {
        self.view_mut().clock = None;
    }

    /// The highest zoom, in pixels per cell, while the camera follows.
    fn follow_scale(&self) -> f64 {
        self.simulation().close_scale().min(self.view().zoom_limits.fit)
    }

    /// Sets the initial view of a new simulation.
    fn reset_camera(&mut self) -> Result<()> {
        let (scale, (view, simulation)) = (self.follow_scale(), self.parts_mut());
        let lattice = simulation.scene().lattice(view.style);
        view.camera = Camera::new(simulation.grid(), lattice, view.camera.pixels());
        view.set_following(simulation.is_followed());
        simulation.aim(&mut view.camera, scale)
    }

    fn fit_pattern(&mut self) -> Result<()> {
        let follows = self.view().follower.is_on;
        self.reset_camera().map(|()| self.view_mut().set_following(follows))
    }

    /// A button goes down over the world. Returns what moving the pointer then does.
    fn begin_drag(&mut self, button: Button, _shift: bool) -> Result<Option<Drag>> {
        let pixel = self.view().aim();
        self.view_mut().camera.stop_following();
        if button != self.drawing_button() {
            return Ok(Some(Drag::Undecided(pixel)));
        }
        self.touch(pointer::point_at(self.view(), pixel), PointerAction::Click)
            .map(|()| Some(Drag::Edit))
    }

    fn drawing_button(&self) -> Button {
        Button::Right
    }

    /// The pointer moves between two pixels during a `Drag::Edit`.
    fn continue_drag(&mut self, from: [f64; 2], to: [f64; 2]) -> Result<()> {
        let points = pointer::points_between(self.view(), from, to);
        points.into_iter().try_for_each(|point| self.touch(point, PointerAction::Drag))
    }

    /// A `Drag::Edit` ends, as when its button goes up.
    fn end_drag(&mut self, _is_cancelled: bool) -> Result<()> {
        Ok(())
    }

    /// The point is in cells from the grid's first corner.
    fn touch(&mut self, _point: [f64; 2], _touch: PointerAction) -> Result<()> {
        Ok(())
    }

    /// Background work before a frame.
    fn update(&mut self) -> Result<()> {
        Ok(())
    }

    /// When `update` next has something to do.
    fn next_update(&self) -> Option<Instant> {
        None
    }

    /// Whether `close` would save something.
    fn has_unsaved_work(&self) -> bool {
        false
    }

    /// The viewer is about to end. Returns messages for the user.
    fn close(&mut self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

/// The commands that mean the same for every simulation. Others are ignored.
pub(super) fn execute_common(
    controller: &mut dyn Controller,
    command: Command,
) -> Result<Option<HostRequest>> {
    let is_a_grid = controller.scene().world().is_some();
    let view = controller.view_mut();
    match command {
        Command::Time(command) => controller.execute_time(command)?,
        Command::View(command) => controller.change_view(command)?,
        Command::SaveStyle => view.tell(files::saved(&settings::save(&view.style)?)),
        Command::Show(Overlay::Comments) if !is_a_grid => {}
        Command::Show(overlay) => {
            view.overlay = Some(overlay).filter(|_| view.overlay != Some(overlay))
        }
        Command::Quit => return Ok(Some(HostRequest::Workspace(WorkspaceCommand::MayQuit))),
        Command::Workspace(command) => return Ok(Some(HostRequest::Workspace(command))),
        Command::HostRequest(request) => return Ok(Some(request)),
        _ => {}
    }
    Ok(None)
}

impl dyn Controller {
    /// For the parts of a front end that only one kind of controller has.
    pub(super) fn downcast<C: Controller>(&self) -> Option<&C> {
        (self as &dyn Any).downcast_ref()
    }

    pub(super) fn downcast_mut<C: Controller>(&mut self) -> Option<&mut C> {
        (self as &mut dyn Any).downcast_mut()
    }

    pub(super) fn begin(&mut self, paused: bool) {
        self.try_or_report(Self::reset_camera);
        if !paused {
            self.view_mut().start_clock();
        }
    }

    /// Shows the error if there is one, and refreshes the controller.
    pub(super) fn try_or_report<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Option<T> {
        let outcome = work(self).inspect_err(|error| self.view_mut().show_error(error)).ok();
        self.refresh().unwrap_or_else(|error| self.view_mut().show_error(&error));
        outcome
    }

    /// All that it can do, in the order of the menus.
    pub(super) fn actions(&self, front: Front) -> Vec<Action> {
        let (is_a_grid, own) = (self.scene().world().is_some(), self.own_actions());
        let common = actions::COMMON.iter().map(|action| action.yielding_keys_to(&own));
        let mut all: Vec<Action> = common.collect();
        // A model's own menu comes after File.
        let after_files = all.partition_point(|action| is_a_grid || action.group == actions::FILE);
        all.splice(after_files..after_files, own);
        all.retain(|action| action.suits(is_a_grid, front));
        if matches!(front, Front::Browser | Front::Embed) {
            all.iter_mut().for_each(Action::drop_browser_keys);
        }
        all
    }

    pub(super) fn command_for(&mut self, stroke: Keystroke, front: Front) -> Option<Command> {
        if self.question().is_some() {
            return self.answer_with(stroke);
        }
        let command = actions::command_for(&self.actions(front), stroke);
        if command.is_none()
            && front == Front::Terminal
            && actions::command_for(&self.actions(Front::Window), stroke).is_some()
        {
            self.view_mut().tell("that key needs the window");
        }
        command
    }

    pub(super) fn send(&mut self, command: Command) -> Option<HostRequest> {
        let had_message = self.view_mut().message.take().is_some();
        self.view_mut().changes += 1;
        self.try_or_report(|this| {
            if !matches!(command, Command::Escape) {
                return this.execute(command);
            }
            if !this.cancel() && !had_message {
                this.pause();
            }
            Ok(None)
        })?
    }

    /// When background work next needs a frame, even if the cells do not change.
    pub(super) fn next_redraw(&self) -> Option<Instant> {
        let (view, simulation) = self.parts();
        let bounds = view.follower.next_update(simulation).filter(|_| !view.is_dragging());
        let times = [view.monitor.next_count(self.revision()), bounds, self.next_update()];
        times.into_iter().flatten().min().filter(|_| !self.is_running())
    }

    /// Animates the camera by the time since the last frame, and counts the cells.
    pub(super) fn prepare_frame(&mut self, elapsed: Duration) {
        self.try_or_report(|this| {
            let (scale, revision) = (this.follow_scale(), this.revision());
            let (view, simulation) = this.parts_mut();
            // The view must not move during a stroke.
            if !view.is_dragging() {
                view.follower.update(simulation, &mut view.camera, scale)?;
            }
            view.camera.glide(elapsed);
            view.monitor.count(simulation, revision)?;
            this.update()
        });
    }
}
