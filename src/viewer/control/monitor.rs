//! Counts the population for the status bar and the charts, using at most a tenth of the time.

use itertools::Itertools;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::error::Result;
use crate::platform::Instant;
use crate::simulation::Simulation;

const MAX_ROWS: usize = 1000;

/// Of more generations in one step, only the lowest and the highest population are kept.
const MAX_ROWS_PER_STEP: usize = 32;

/// When to repeat background work that has just ended, so that it takes a tenth of the thread's
/// time.
pub(in crate::viewer) fn throttled(started: Instant) -> Instant {
    started + started.elapsed() * 10
}

pub(crate) struct PopulationCounter {
    population: Option<BigUint>,
    /// The revision that was last counted.
    revision: Option<u64>,
    next_count: Instant,
    /// The generation, the population and the other measures.
    pub rows: Vec<Vec<f64>>,
    /// The minimum gap between rows, in generations, if they are thinned out to span the whole run.
    /// With `None`, only the latest rows are kept.
    stride: Option<f64>,
}

impl PopulationCounter {
    pub fn new() -> Self {
        let (next_count, stride) = (Instant::now(), Some(1.0));
        Self { population: None, revision: None, next_count, rows: Vec::new(), stride }
    }

    pub fn keep_latest_only(&mut self) {
        self.stride = None;
    }

    pub fn clear(&mut self) {
        self.rows.clear();
        self.stride = self.stride.map(|_| 1.0);
    }

    /// The last count, and whether it is of this revision.
    pub fn population(&self, revision: u64) -> Option<(&BigUint, bool)> {
        self.population.as_ref().map(|count| (count, self.revision == Some(revision)))
    }

    /// When `count` next has something to do.
    pub fn next_count(&self, revision: u64) -> Option<Instant> {
        (self.revision != Some(revision)).then_some(self.next_count)
    }

    pub fn count(&mut self, simulation: &mut dyn Simulation, revision: u64) -> Result<()> {
        let started = Instant::now();
        if self.next_count(revision).is_none_or(|time| time > started) {
            return Ok(());
        }
        let is_first = self.population.take().is_none();
        self.revision = Some(revision);
        let population = simulation.population()?;
        let counts = [&simulation.generation_big(), &population]
            .map(|number| number.to_f64().unwrap_or(f64::MAX).min(f64::MAX));
        let others = simulation.measures().into_iter().map(|(_, value)| value);
        self.add(counts.into_iter().chain(others).collect());
        self.population = Some(population);
        // The first count also compiles its shader.
        self.next_count = if is_first { started } else { throttled(started) };
        Ok(())
    }

    /// Adds the populations of some consecutive generations, which end with this one.
    pub fn add_populations(&mut self, last_generation: f64, populations: &[u64]) {
        let first = last_generation - populations.len() as f64 + 1.0;
        let mut indexes = (0..populations.len()).collect_vec();
        if indexes.len() > MAX_ROWS_PER_STEP {
            let extremes = populations.iter().position_minmax().into_option();
            indexes = extremes
                .into_iter()
                .flat_map(|(low, high)| [low.min(high), low.max(high)])
                .collect();
        }
        indexes
            .into_iter()
            .for_each(|index| self.add(vec![first + index as f64, populations[index] as f64]));
    }

    fn add(&mut self, row: Vec<f64>) {
        self.rows.retain(|earlier| earlier[0] < row[0]);
        if self.rows.last().is_none_or(|last| last[0] + self.stride.unwrap_or(0.0) <= row[0]) {
            self.rows.push(row);
        }
        match &mut self.stride {
            _ if self.rows.len() <= MAX_ROWS => {}
            Some(stride) => {
                *stride = (self.rows[MAX_ROWS][0] - self.rows[0][0]) / (MAX_ROWS / 2) as f64;
                self.rows = std::mem::take(&mut self.rows).into_iter().step_by(2).collect();
            }
            None => drop(self.rows.remove(0)),
        }
    }
}
