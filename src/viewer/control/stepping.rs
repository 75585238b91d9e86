//! Runs, pauses and steps a simulation at the chosen speed, and replaces its device.

use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};

use super::Controller;
use super::commands::Time;
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::simulation::StepRequest;

/// A world that cannot keep up may change engines if the change pays for itself within this time.
const HORIZON_SECONDS: f64 = 20.0;

impl dyn Controller {
    /// Whether it runs, or seeks to another generation.
    pub(in crate::viewer) fn is_running(&self) -> bool {
        self.view().clock.is_some() || self.seek_target().is_some()
    }

    pub(super) fn execute_time(&mut self, command: Time) -> Result<()> {
        let (is_running, view) = (self.is_running(), self.view_mut());
        match command {
            // As in Golly, the keys that step a stopped world stop a running one.
            Time::RunOrPause | Time::Step | Time::LongStep if is_running => self.pause(),
            Time::RunOrPause => view.start_clock(),
            Time::Step | Time::LongStep => self.advance(&StepRequest::of(1_u8))?,
            Time::Faster => view.set_speed(view.speed.faster()),
            Time::Slower => view.set_speed(view.speed.slower()),
            Time::SetSpeed(speed) => view.set_speed(speed),
            Time::StepBack | Time::GoTo(_) | Time::Reset | Time::Undo | Time::Redo => {
                view.tell("this simulation cannot go back; press R to start again");
            }
        }
        Ok(())
    }

    /// When `step_if_due` next has something to do.
    pub(in crate::viewer) fn next_step(&self) -> Option<Instant> {
        let view = self.view();
        let due = view.clock.as_ref().map(|clock| clock.next_due(view.speed));
        self.seek_target().map(|_| Instant::now()).or(due)
    }

    /// Steps for one time slice at most. With `show_each`, it takes one step and does not catch up.
    /// Returns whether anything besides the cells needs redrawing.
    pub(in crate::viewer) fn step_if_due(&mut self, show_each: bool) -> bool {
        if self.next_step().is_none_or(|time| time > Instant::now()) {
            return false;
        }
        let (is_seeking, view) = (self.seek_target().is_some(), self.view_mut());
        let (speed, had_message) = (view.speed, view.message.is_some());
        let mut request = StepRequest::of(0_u8);
        if let Some(clock) = view.clock.as_mut().filter(|_| !is_seeking) {
            let due = clock.due(speed, Instant::now());
            let horizon = clock.shortfall_rate(speed).unwrap_or(0.0) * HORIZON_SECONDS;
            [request.most, request.horizon] =
                [if show_each { due.min(speed.step()) } else { due }, horizon]
                    .map(|count| BigUint::from_f64(count).unwrap_or_default());
        }
        if request.most == BigUint::ZERO && !is_seeking {
            return false;
        }
        let has_failed = self.try_or_report(|this| this.advance(&request)).is_none();
        has_failed || !self.is_running() || self.view().message.is_some() != had_message
    }

    /// An error pauses the run, except a GPU error, which a new device will fix.
    fn advance(&mut self, request: &StepRequest) -> Result<()> {
        let (before, is_seeking) =
            (self.simulation().generation_big(), self.seek_target().is_some());
        let can_step = is_seeking || !self.simulation().is_over();
        let stepped = if can_step { self.step(request) } else { Ok(None) };
        let (view, simulation) = self.parts_mut();
        view.changes += 1;
        if let Some(clock) = view.clock.as_mut().filter(|_| !is_seeking) {
            let done = simulation.generation_big().max(before.clone()) - before;
            clock.record(done.to_f64().unwrap_or(f64::MAX), Instant::now());
        }
        let has_failed = stepped.as_ref().is_err_and(|error| !matches!(error, Error::Gpu(_)));
        view.clock.take_if(|_| has_failed || simulation.is_over());
        stepped.map(|message| message.into_iter().for_each(|message| view.tell(message)))
    }

    /// Continues with a new device, or none, after a failure, and shows the message.
    pub(in crate::viewer) fn change_device(&mut self, gpu: Option<Arc<Gpu>>, message: String) {
        if let Some(more) = self.try_or_report(|this| this.parts_mut().1.change_device(gpu)) {
            self.view_mut().tell(more.unwrap_or(message));
        }
    }

    /// Continues on the CPU if the device has failed, even silently. Returns what the user was
    /// told.
    pub(in crate::viewer) fn fall_back_to_cpu(&mut self) -> Option<String> {
        let message = format!("{}; continuing on the CPU", self.simulation().device_fault()?);
        self.change_device(None, message.clone());
        Some(message)
    }
}
