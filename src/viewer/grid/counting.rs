//! Steps a world so that the population plot has exact counts, and does not alias.
//!
//! While the world keeps up with its speed, every generation is counted inside the engine's passes.
//! At a higher speed, a dense engine counts a burst of generations now and then, which shows the
//! range of any common period. HashLife is only sampled there, because it would have to give up its
//! jumps.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::GridController;
use crate::error::Result;
use crate::platform::Instant;
use crate::simulation::StepRequest;
use crate::viewer::control::monitor::throttled;
use crate::world::saturated;

/// All generations are counted in steps up to this long. On HashLife, their number times the
/// population is limited too.
const MAX_COUNTED_STEP: u64 = 1024;
const MAX_TREE_WORK: f64 = 65_536.0;

const BURST_GENERATIONS: u64 = 64;

pub(super) struct CountingPolicy {
    /// The lowest level of speed at which the world has fallen behind.
    too_fast: u32,
    next_burst: Instant,
}

impl CountingPolicy {
    pub fn new() -> Self {
        Self { too_fast: u32::MAX, next_burst: Instant::now() }
    }
}

impl GridController {
    pub(super) fn step_for_the_plot(&mut self, request: &StepRequest) -> Result<Option<String>> {
        let (most, level, started) =
            (saturated(&request.most), self.view.speed.level(), Instant::now());
        if request.horizon != BigUint::ZERO {
            self.counting.too_fast = self.counting.too_fast.min(level);
        }
        let is_a_tree = self.world().cells().tree().is_some();
        let population = self.view.monitor.rows.last().map_or(f64::MAX, |row| row[1]);
        let is_affordable =
            most <= MAX_COUNTED_STEP && (!is_a_tree || most as f64 * population <= MAX_TREE_WORK);
        // A tree has no bursts to fall back on, and what it can afford takes little time.
        if is_affordable && (is_a_tree || level < self.counting.too_fast) {
            return self.step_and_count(request);
        } else if is_a_tree || most == 1 || started < self.counting.next_burst {
            return self.simulation.step_counting(request, None);
        }
        let goal = self.world().generation_big() + &request.most;
        let burst = StepRequest {
            horizon: request.horizon.clone(),
            ..StepRequest::of(most.min(BURST_GENERATIONS))
        };
        let message = self.step_and_count(&burst)?;
        // A burst on a huge grid takes several slices, and is not given up halfway.
        if self.simulation.counted().is_some_and(|series| series.len() == 0) {
            return Ok(message);
        }
        self.counting.next_burst = throttled(started);
        let rest = StepRequest { most: &goal - self.world().generation_big().min(&goal), ..burst };
        Ok(self.simulation.step_counting(&rest, None)?.or(message))
    }

    fn step_and_count(&mut self, request: &StepRequest) -> Result<Option<String>> {
        let message = self.simulation.step_counting(request, Some(1))?;
        let generations =
            self.simulation.counted().into_iter().flat_map(|series| series.generations());
        let populations: Vec<u64> = generations.map(|counts| counts[0][0]).collect();
        self.view.monitor.add_populations(
            self.world().generation_big().to_f64().unwrap_or(f64::MAX),
            &populations,
        );
        Ok(message)
    }
}
