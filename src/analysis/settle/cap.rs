//! The last look of a watch, which makes sure that no answer up to the cap has been missed.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Settled, Watch, windows};
use crate::error::Result;
use crate::geometry::last_generation;
use crate::pattern::hash::Hash;
use crate::world::timeline::Timeline;

/// Strides are longer only after `SURE_GENERATIONS`.
const MAX_BURST: u32 = 1 << 16;

/// At the cap, a larger population gets a census only if it is the same so many generations later.
/// The first is for a finite grid, where only `ash_at` hangs on it.
const SMALL_POPULATIONS: [u32; 2] = [1 << 12, 1 << 17];
const POPULATION_CYCLE: u32 = 120;

impl Watch {
    /// The last look, at the cap. The world is left there, or at the generation at which it settled.
    pub(super) fn conclude(&mut self, timeline: &mut Timeline) -> Result<Option<Settled>> {
        let cap = timeline.generation().clone();
        let mut settled = self.keep_look(timeline)?;
        if settled.is_none() && &cap + MAX_BURST < last_generation() {
            timeline.keep()?;
            settled = self.last_burst(timeline)?;
            if settled.is_none() && self.may_be_ash(timeline, &cap)? {
                settled = self.take_census(timeline)?;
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
        let Some(length) = length.filter(|_| timeline.world().grid().is_finite()) else {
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

    /// If so, the world is left at the cap.
    fn may_be_ash(&self, timeline: &mut Timeline, cap: &BigUint) -> Result<bool> {
        let population = timeline.seek(cap)?.population_big()?;
        let small = SMALL_POPULATIONS[usize::from(!timeline.world().grid().is_finite())];
        let may_be = population <= small.into()
            || timeline.seek(&(cap + POPULATION_CYCLE))?.population_big()? == population;
        timeline.seek(cap).map(|_| may_be)
    }
}
