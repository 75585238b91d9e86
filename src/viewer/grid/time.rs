//! Steps, jumps, undo and reset, all of which move a world through its history.

use std::time::Duration;

use num_bigint::BigUint;
use num_traits::FromPrimitive;

use super::GridController;
use crate::error::Result;
use crate::geometry::last_generation;
use crate::viewer::control::commands::{HostRequest, Time};
use crate::viewer::control::execute_common;
use crate::world::history::History;

/// A seek this short finishes before the next frame, which would otherwise flicker.
const MAX_BLOCKING_SEEK: Duration = Duration::from_millis(100);

impl GridController {
    /// The generation that it is at, or seeking to.
    pub fn target_generation(&self) -> &BigUint {
        self.history().goal().unwrap_or(self.world().generation_big())
    }

    pub(super) fn execute_time_command(&mut self, command: Time) -> Result<Option<HostRequest>> {
        let (now, is_paused) = (self.target_generation().clone(), self.view.clock.is_none());
        match command {
            Time::RunOrPause if !self.is_running() => {
                self.history_mut().mark();
                self.view.start_clock();
            }
            Time::Step if is_paused => self.travel(|history| run_until(history, now + 1_u8))?,
            Time::LongStep if is_paused => {
                let step = BigUint::from_f64(self.view.speed.step()).unwrap_or_default();
                self.travel(|history| run_until(history, now + step))?;
            }
            Time::StepBack => {
                self.travel(|history| history.go_to(&(now.max(1_u8.into()) - 1_u8)))?
            }
            Time::GoTo(generation) if generation > **self.history().span().end() => {
                self.travel(|history| run_until(history, generation))?;
            }
            Time::GoTo(generation) => self.travel(|history| history.go_to(&generation))?,
            Time::Reset => self.travel(History::reset)?,
            Time::Undo => self.undo()?,
            Time::Redo => self.redo()?,
            command => return execute_common(self, command.into()),
        }
        Ok(None)
    }

    /// Starts a seek to this generation, or to the first that the world has had.
    pub fn keep_up_with(&mut self, generation: &BigUint) {
        let generation = generation.max(*self.history().span().start()).clone();
        if generation != *self.target_generation() {
            self.history_mut().follow_to(&generation);
        }
    }

    pub(super) fn travel(&mut self, choose_goal: impl FnOnce(&mut History<'static>)) -> Result<()> {
        self.view.clock = None;
        self.history_mut().travel(choose_goal, MAX_BLOCKING_SEEK)
    }
}

/// Seeks to a later generation, as one undo step.
fn run_until(history: &mut History, generation: BigUint) {
    history.mark();
    history.go_to(&generation.min(last_generation()));
}
