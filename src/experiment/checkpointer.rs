//! Decides when a run saves a checkpoint, and saves it.

use std::time::Duration;

use num_bigint::BigUint;

use super::output::Output;
use crate::error::Result;
use crate::format::checkpoint::SeriesMark;
use crate::platform::Instant;
use crate::simulation::Simulation;

/// A shorter run is quicker to repeat than its rescue checkpoint is to clean up.
pub(crate) const MIN_WORK_TO_RESCUE: Duration = Duration::from_secs(5);

pub(crate) struct Checkpointer {
    pub output: Output,
    /// With `None`, it saves only to rescue a run that cannot write its result.
    interval: Option<Duration>,
    /// When the last save ended, and its generation.
    last: (Instant, BigUint),
}

impl Checkpointer {
    /// For a run that is at this generation.
    pub fn new(output: Output, interval: Option<Duration>, generation: BigUint) -> Self {
        Self { output, interval, last: (Instant::now(), generation) }
    }

    pub fn is_a_rescue(&self) -> bool {
        self.interval.is_none()
    }

    /// The time from now after which a failure of the run saves a checkpoint.
    pub fn rescue_delay(&self) -> Duration {
        if self.is_a_rescue() {
            MIN_WORK_TO_RESCUE.saturating_sub(self.last.0.elapsed())
        } else {
            Duration::ZERO
        }
    }

    pub fn is_due(&self, generation: &BigUint) -> bool {
        self.interval.is_some_and(|interval| self.last.0.elapsed() >= interval)
            && self.last.1 != *generation
    }

    pub fn save(&mut self, simulation: &mut dyn Simulation, series: &SeriesMark) -> Result<()> {
        self.output.replace(|path| simulation.save_checkpoint(path, series))?;
        self.last = (Instant::now(), simulation.generation_big());
        Ok(())
    }
}
