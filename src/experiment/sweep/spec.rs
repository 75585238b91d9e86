//! [`Sweep`], the lists of values to combine.

use itertools::{Itertools, iproduct};
use num_bigint::BigUint;

use super::rows::{SoupOutcome, SoupResult};
use super::{Columns, SoupIndex, SweepPlan};
use crate::amounts::Progressions;
use crate::analysis::census::{Object, ObjectClassifier};
use crate::engine::{EngineKind, hashlife};
use crate::error::{Error, Result, Setting};
use crate::geometry::{Topology, last_generation};
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::world::WorldBuilder;
use crate::world::timeline::RunObserver;

/// The limit on rules times sizes, synchronies and noises. It is the number of Life-like rules.
pub(crate) const MAX_CONFIGS: usize = 1 << 18;
const MAX_SOUPS: u64 = 1 << 48;

/// The most rows that [`Sweep::run`] keeps in memory.
const MAX_ROWS: u64 = 10_000_000;

/// How long a soup, or a run until it has settled, may take if no other cap is given.
pub(crate) const DEFAULT_CAP: u32 = 1_000_000;

/// Runs a soup for each combination of some rules, sizes, densities and seeds until it settles, as
/// `toruslife sweep` does. It needs the feature `cli`.
///
/// ```
/// use toruslife::{Sweep, World};
///
/// let sweep = Sweep::new(World::builder().size(32, 32)).densities([0.2, 0.5]).seeds(1..=3);
/// let rows = sweep.run()?;
/// assert_eq!((rows.len(), rows[5].density, rows[5].seed), (6, 0.5, 3));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Sweep {
    pub(crate) builder: WorldBuilder,
    pub(crate) rules: Vec<String>,
    pub(crate) sizes: Vec<(u64, u64)>,
    pub(crate) densities: Vec<f64>,
    pub(crate) seeds: Progressions,
    pub(crate) synchronies: Vec<f64>,
    pub(crate) noises: Vec<f64>,
    pub(crate) cap: BigUint,
    pub(crate) max_population: Option<u64>,
    pub(crate) has_census: bool,
}

/// One soup of a [`Sweep`], at the generation at which it was left.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SweepRow {
    /// With a grid suffix if the topology and the size do not describe the grid.
    pub rule: String,
    /// What lies beyond the edges.
    pub topology: Topology,
    /// The width and the height of the soup.
    pub size: [u32; 2],
    /// That of the soup.
    pub symmetry: Symmetry,
    /// The share of live cells at the start.
    pub density: f64,
    /// That of the soup, and of any random updates.
    pub seed: u64,
    /// See [`WorldBuilder::synchrony`].
    pub synchrony: f64,
    /// See [`WorldBuilder::noise`].
    pub noise: f64,
    /// Why it was left.
    pub outcome: SoupOutcome,
    /// Where it was left. If it has a period, this is its lifespan.
    pub generation: BigUint,
    /// Present if it has settled.
    pub period: Option<BigUint>,
    /// The number of live cells.
    pub population: BigUint,
    /// The population as a share of the soup's cells.
    pub final_density: f64,
    /// The share of the cells that the next generation changes, if there was memory for that.
    pub activity: Option<f64>,
    /// The width and the height of the live cells.
    pub bounding_box: [BigUint; 2],
    /// As [`World::hash`](crate::World::hash) gives it.
    pub hash: String,
    /// Empty unless the sweep takes a [census](Sweep::census).
    pub objects: Vec<Object>,
}

impl Sweep {
    /// The builder gives the engine, the topology, the symmetry, and each value that gets no list.
    /// The seeds are 1 to 10, and a soup is given up after a million generations.
    pub fn new(builder: WorldBuilder) -> Self {
        Self {
            rules: Vec::new(),
            sizes: Vec::new(),
            densities: Vec::from_iter(builder.spec.density),
            seeds: (1..=10).collect(),
            synchronies: Vec::new(),
            noises: Vec::new(),
            cap: DEFAULT_CAP.into(),
            max_population: None,
            has_census: false,
            builder,
        }
    }

    /// Each is as [`WorldBuilder::rule_string`] takes it.
    pub fn rules(self, rules: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { rules: rules.into_iter().map(Into::into).collect(), ..self }
    }

    /// Widths and heights.
    pub fn sizes(self, sizes: impl IntoIterator<Item = (u64, u64)>) -> Self {
        Self { sizes: Vec::from_iter(sizes), ..self }
    }

    /// See [`WorldBuilder::density`].
    pub fn densities(self, densities: impl IntoIterator<Item = f64>) -> Self {
        Self { densities: Vec::from_iter(densities), ..self }
    }

    /// See [`WorldBuilder::soup`].
    pub fn seeds(self, seeds: impl IntoIterator<Item = u64>) -> Self {
        Self { seeds: seeds.into_iter().take(MAX_ROWS as usize + 1).collect(), ..self }
    }

    /// See [`WorldBuilder::synchrony`].
    pub fn synchronies(self, synchronies: impl IntoIterator<Item = f64>) -> Self {
        Self { synchronies: Vec::from_iter(synchronies), ..self }
    }

    /// See [`WorldBuilder::noise`].
    pub fn noises(self, noises: impl IntoIterator<Item = f64>) -> Self {
        Self { noises: Vec::from_iter(noises), ..self }
    }

    /// Gives up on a soup after this many generations.
    pub fn cap(self, generations: BigUint) -> Self {
        Self { cap: generations, ..self }
    }

    /// Along an infinite side, gives up on a soup as growing when it has more cells. The default is
    /// 65,536, or four times its area if that is more.
    pub fn max_population(self, cells: u64) -> Self {
        Self { max_population: Some(cells), ..self }
    }

    /// Whether to list the objects of each soup.
    pub fn census(self, has_census: bool) -> Self {
        Self { has_census, ..self }
    }

    /// Runs up to ten million soups. The rows are ordered by rule, size, noise, synchrony, seed and
    /// density.
    pub fn run(&self) -> Result<Vec<SweepRow>> {
        let (plan, mut rows) = (self.plan()?, Vec::new());
        if plan.len() > MAX_ROWS {
            bail!("a sweep in memory has at most {MAX_ROWS} soups; `toruslife sweep` takes more");
        }
        let cancelled = self.builder.options.interrupt.flag();
        plan.run_from(0, RunObserver { cancelled, ..RunObserver::SILENT }, typed_row, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    pub(crate) fn plan(&self) -> Result<SweepPlan> {
        let (rules, sizes) = (or_default(&self.rules), or_default(&self.sizes));
        let (noises, synchronies) = (or_default(&self.noises), or_default(&self.synchronies));
        let counts = [sizes.len(), noises.len(), synchronies.len()];
        if counts.into_iter().fold(rules.len(), usize::saturating_mul) > MAX_CONFIGS {
            bail!(
                "a sweep has at most {MAX_CONFIGS} combinations of rule, size, synchrony and noise"
            );
        } else if self.cap > last_generation() {
            bail!("the cap of a sweep is past the last generation");
        } else if !self.builder.spec.sources.is_empty() {
            bail!("a sweep runs soups, and takes no pattern");
        }
        self.builder.check_threads()?;
        self.densities.iter().try_for_each(|&density| Soup::new(density, 0).map(drop))?;
        let configs: Vec<_> = iproduct!(rules, sizes, noises, synchronies)
            .map(|(rule, size, noise, synchrony)| {
                let builder = self.builder.clone().soup(0);
                let mut spec = match rule {
                    Some(text) => builder.rule_string(text)?.spec,
                    None => builder.spec,
                };
                spec.size = size.copied().or(spec.size);
                spec.noise.flips = *noise.unwrap_or(&spec.noise.flips);
                spec.noise.synchrony = *synchrony.unwrap_or(&spec.noise.synchrony);
                let start = spec.resolve()?;
                start.symmetry.check(start.soup_patch().sides(), start.rule.planes())?;
                let refusal = hashlife::unsupported_with(start.grid, &start.rule, start.noise);
                match refusal.filter(|_| self.builder.options.engine == EngineKind::HashLife) {
                    Some(reason) => Err(Error::needs(Setting::Engine, reason)),
                    None if self.has_census => ObjectClassifier::check(&start.rule).map(|_| start),
                    None => Ok(start),
                }
            })
            .try_collect()?;
        let [sizes, noises, synchronies] = counts;
        let plan = SweepPlan {
            builder: self.builder.clone(),
            columns: Columns {
                has_objects: self.has_census,
                has_checksum: configs.iter().any(|start| start.rule.file_text().is_some()),
                has_outcome: true,
                has_noise: !self.synchronies.is_empty() || !self.noises.is_empty(),
            },
            configs,
            sizes,
            noises,
            synchronies,
            seeds: self.seeds.clone(),
            densities: self.densities.clone(),
            cap: self.cap.clone(),
            max_population: self.max_population,
        };
        if plan.len() >= MAX_SOUPS {
            bail!("a sweep has fewer than 2^48 soups");
        }
        Ok(plan)
    }
}

/// The values of a list, or a single `None` for the default.
fn or_default<T>(list: &[T]) -> Vec<Option<&T>> {
    list.iter().map(Some).pad_using(1, |_| None).collect()
}

fn typed_row(plan: &SweepPlan, place: SoupIndex, result: SoupResult) -> SweepRow {
    let start = &plan.configs[place.config];
    let noise = start.noise.unwrap_or_default();
    SweepRow {
        rule: plan.rule_text(place),
        topology: start.grid.topology,
        size: start.soup_patch().sides(),
        symmetry: start.symmetry,
        density: plan.density(place),
        seed: plan.seeds.at(place.seed),
        synchrony: noise.synchrony,
        noise: noise.flips,
        outcome: result.outcome,
        generation: result.generation,
        period: result.period,
        population: result.population,
        final_density: result.density,
        activity: result.activity,
        bounding_box: result.bounding_box.map(|side| side.into_parts().1),
        hash: result.hash,
        objects: result.objects,
    }
}
