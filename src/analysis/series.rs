//! A time series of the population, births and deaths.

use num_traits::ToPrimitive;

use crate::error::{Error, Result};
use crate::pattern::turnover::TurnoverSeries;
use crate::world::{World, saturated};

/// With samples this close, counting inside every pass is quicker than stopping for each.
pub(crate) const MAX_COUNTED_INTERVAL: u64 = 32;

/// The counts of one generation in a [series](World::series).
///
/// ```
/// let mut world = toruslife::World::builder().pattern(&"3o!".parse()?).build()?;
/// let series = world.series(10, 5)?;
/// assert_eq!((series.len(), series[2].generation), (3, 10));
/// assert_eq!((series[2].population, series[2].births, series[2].deaths), (3, 2, 2));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SeriesSample {
    /// As [`World::generation`] gives it.
    pub generation: u64,
    /// The number of cells in any state but 0.
    pub population: u64,
    /// How many cells came alive in the last step before this generation. It is 0 in the first
    /// sample.
    pub births: u64,
    /// How many cells died in that step.
    pub deaths: u64,
}

impl World {
    /// Steps the world by `generations`, and counts its cells at the start and after every `every`
    /// generations.
    pub fn series(&mut self, generations: u64, every: u64) -> Result<Vec<SeriesSample>> {
        let count = generations.checked_div(every);
        let count = count.ok_or_else(|| invalid!("samples are at least one generation apart"))?;
        let (generation, population) = (self.generation(), self.population()?);
        let mut samples = vec![SeriesSample { generation, population, births: 0, deaths: 0 }];
        let end = self.generation_after(&(count * every).into())?;
        while *self.generation_big() < end {
            let mut most = &end - self.generation_big();
            let horizon = most.to_f64().unwrap_or(f64::MAX);
            if every > MAX_COUNTED_INTERVAL {
                self.advance((saturated(&most) - 1) % every)?;
                most = 1_u8.into();
            }
            Error::if_set(self.interrupt().flag())?;
            let (left, mut series) =
                (saturated(&(&end - self.generation_big())), TurnoverSeries::new(1));
            self.advance_some(&most, horizon, Some(&mut series))?;
            for (counts, left) in
                series.generations().zip((0..left).rev()).filter(|(_, left)| left % every == 0)
            {
                let [population, births, deaths] = counts[0];
                if population == u64::MAX {
                    bail!("a series counts fewer than 2^64 - 1 cells");
                }
                samples
                    .try_reserve(1)
                    .map_err(|_| Error::refused(2 * size_of_val(&*samples) as u64))?;
                samples.push(SeriesSample {
                    generation: saturated(&(&end - left)),
                    population,
                    births,
                    deaths,
                });
            }
        }
        self.advance(generations % every).map(|()| samples)
    }
}
