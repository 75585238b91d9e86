//! Follows the population from look to look, and tells when a census is worth its time.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::error::Result;
use crate::world::World;

/// So many populations are remembered.
const POPULATIONS: usize = 8;

/// Censuses get a share of the whole time, and one of the time for which the population has been
/// steady, which they may be about to end.
const RUN_SHARE: f64 = 0.02;
const STEADY_SHARE: f64 = 0.15;
const SECONDS_PER_CELL: f64 = 3e-7;

/// Looks that have each had a population that is remembered.
struct Spell {
    looks: usize,
    started: Instant,
    census_time: Duration,
}

pub(super) struct Pulse {
    /// The newest first.
    populations: Vec<BigUint>,
    started: Instant,
    census_time: Duration,
    spell: Option<Spell>,
    is_in_doubt: bool,
}

impl Pulse {
    pub fn new() -> Self {
        let (populations, started) = (Vec::new(), Instant::now());
        Self { populations, started, census_time: Duration::ZERO, spell: None, is_in_doubt: false }
    }

    /// Whether the last two looks have the same population, which may be chance. The next should
    /// then be soon.
    pub fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// How many of the last looks have had a population that they share.
    pub fn steady_looks(&self) -> usize {
        self.spell.as_ref().map_or(0, |spell| spell.looks + 1)
    }

    pub fn note_a_census(&mut self, took: Duration) {
        self.census_time += took;
        self.spell.iter_mut().for_each(|spell| spell.census_time += took);
    }

    pub fn asks_for_a_census(&mut self, world: &World, last_look: Instant) -> Result<bool> {
        // Elsewhere ships die at an edge, or are not followed.
        if world.grid().is_finite() && !world.grid().wraps() {
            return Ok(false);
        }
        let population = world.population_big()?;
        let seconds = SECONDS_PER_CELL * population.to_f64().unwrap_or(f64::MAX);
        let back = self.populations.iter().position(|known| *known == population);
        self.populations.insert(0, population);
        self.populations.truncate(POPULATIONS);
        self.is_in_doubt = back == Some(0) && self.spell.is_none();
        let fresh = Spell { looks: 0, started: last_look, census_time: Duration::ZERO };
        self.spell = back.map(|_| self.spell.take().unwrap_or(fresh));
        let Some(spell) = &mut self.spell else {
            return Ok(false);
        };
        spell.looks += 1;
        let credit = |share: f64, started: Instant, spent: Duration| {
            started.elapsed().mul_f64(share).saturating_sub(spent).as_secs_f64()
        };
        let credit = credit(RUN_SHARE, self.started, self.census_time)
            + credit(STEADY_SHARE, spell.started, spell.census_time);
        Ok(spell.looks > 1 && seconds < credit)
    }
}
