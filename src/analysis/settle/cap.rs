//! The last look of a watch, which makes sure that no answer up to the cap has been missed.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{MAX_BURST, Settled, Watch, windows};
use crate::analysis::census::Effort;
use crate::error::Result;
use crate::geometry::last_generation;
use crate::pattern::hash::Hash;
use crate::world::timeline::Timeline;

/// With an infinite side, a burst is only for cycles that are past the limits of a census. It is left
/// out above this population, where HashLife may take longer for it than for the whole run.
const MAX_BURST_POPULATION: u32 = 1 << 20;

/// The common periods divide it.
const POPULATION_CYCLE: u32 = 120;

/// If the population differs a cycle later, a grid with more than one live cell in so many gets only
/// a short census. A long period on so full a grid is found when it has come round.
const FULL_GRID_PARTS: u32 = 24;

/// With an infinite side, a larger population gets no census if it grows in so many such cycles.
const LARGE_POPULATION: u32 = 1 << 22;
const GROWING_CYCLES: u32 = 12;

impl Watch {
    /// The last look, at the cap. The world is left there, or at the generation at which it settled.
    pub(super) fn conclude(&mut self, timeline: &mut Timeline) -> Result<Option<Settled>> {
        let cap = timeline.generation().clone();
        let mut settled = self.keep_look(timeline)?;
        if settled.is_none() && &cap + MAX_BURST < last_generation() {
            timeline.keep()?;
            let is_finite = timeline.world().grid().is_finite();
            if is_finite {
                settled = self.last_burst(timeline)?;
            }
            if settled.is_none() {
                settled = self.take_a_full_census(timeline, &cap)?;
            }
            if settled.is_none()
                && !is_finite
                && !self.pulse.is_growing()
                && timeline.world().population_big()? <= MAX_BURST_POPULATION.into()
            {
                settled = self.last_burst(timeline)?;
            }
        }
        let settled = settled.filter(|settled| settled.generation <= cap);
        timeline.seek(settled.as_ref().map_or(&cap, |settled| &settled.generation))?;
        Ok(settled)
    }

    /// If any generation has come again by now, one of the next stride is like one that was looked at.
    fn last_burst(&mut self, timeline: &mut Timeline) -> Result<Option<Settled>> {
        let gaps = self.looks.windows(2).map(|pair| &pair[1].generation - &pair[0].generation);
        let length = gaps.max().and_then(|gap| gap.to_u32()).filter(|&gap| gap <= MAX_BURST);
        let Some(length) = length else {
            return Ok(None);
        };
        let known: Vec<&[Hash]> = self.looks.iter().map(|look| &look.windows[..]).collect();
        if windows::rule_out(timeline.world(), length, &known)? {
            return Ok(None);
        }
        for _ in 0..length {
            timeline.seek(&(timeline.generation() + 1_u8))?;
            if let (_, Some(settled)) = self.compare(timeline)? {
                return Ok(Some(settled));
            }
        }
        Ok(None)
    }

    /// The world is left at this generation, or at the one at which it settled.
    pub(super) fn take_a_full_census(
        &mut self,
        timeline: &mut Timeline,
        generation: &BigUint,
    ) -> Result<Option<Settled>> {
        if self.examiner.is_none() {
            return Ok(None);
        }
        let grid = timeline.world().grid();
        let mut population_after = |cycles: u32| {
            timeline.seek(&(generation + cycles * POPULATION_CYCLE))?.population_big()
        };
        let (population, mut later) = (population_after(0)?, population_after(1)?);
        let mut is_growing =
            !grid.is_finite() && population > LARGE_POPULATION.into() && later > population;
        let effort = match later == population {
            true => Effort::FULL,
            false
                if grid.is_finite() && population * FULL_GRID_PARTS > grid.cell_count().into() =>
            {
                Effort::GLANCE
            }
            false => Effort::short_of_chaos(grid),
        };
        for cycles in 2..=GROWING_CYCLES {
            if is_growing {
                is_growing = std::mem::replace(&mut later, population_after(cycles)?) < later;
            }
        }
        timeline.seek(generation)?;
        if is_growing { Ok(None) } else { self.take_census(timeline, effort) }
    }
}
