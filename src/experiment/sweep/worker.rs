//! Runs the soups of a sweep on one thread: in a batch on a small grid, on the sparse engine on the
//! plane, and one by one if that does not settle them. A row is the same either way.

use std::ops::Range;
use std::sync::mpsc::SyncSender;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::rows::{SoupOutcome, SoupResult};
use super::{IndexedRow, RowMaker, SoupIndex, SweepPlan, plane};
use crate::analysis::census::ObjectClassifier;
use crate::analysis::settle::CycleDetector;
use crate::analysis::settle::batched::{BatchSettler, Cycle};
use crate::analysis::sparse::{self, SoupSettler};
use crate::engine::EngineKind;
use crate::engine::batch::BatchEngine;
use crate::engine::cpu::simd::Simd;
use crate::error::{Error, Result};
use crate::geometry::{Grid, last_generation, size_of_rectangle};
use crate::pattern::hash::Hash;
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::pattern::soup_states;
use crate::pattern::tile_map::TileMap;
use crate::pattern::turnover::TurnoverSeries;
use crate::rule::Rule;
use crate::simulation::counted_area;
use crate::world::factory::EngineFactory;
use crate::world::history::HistoryPolicy;
use crate::world::setup::InitialState;
use crate::world::timeline::{RunObserver, Timeline};
use crate::world::{World, WorldBuilder, saturated};

/// Larger soups are as fast one by one.
const MAX_BATCHED_CELLS: u64 = 1 << 16;

/// The cells in all planes of a batch on one core, and of one on a card.
const BATCH_BITS: [u64; 2] = [1 << 21, 1 << 24];

/// A larger soup on the plane would often outgrow the sparse engine.
const MAX_SPARSE_SIDE: u32 = 128;
const SPARSE_BATCH_CELLS: u64 = 1 << 18;
const SPARSE_BATCH_SOUPS: u64 = 256;

/// The sparse engine mostly needs less than this to see that a soup has settled.
const PROOF_GENERATIONS: u32 = 512;

/// A soup is given up as growing when it has more live cells than this, and than so many for each
/// of its own cells.
const LEAST_POPULATION_LIMIT: u64 = 1 << 16;
const POPULATION_LIMIT_FACTOR: u64 = 4;

impl SweepPlan {
    /// How many soups of a configuration are run together. Their cycles must be those of the cells
    /// alone, whatever the generation.
    pub(super) fn batch_length(&self, config: usize) -> u64 {
        let InitialState { grid, rule, noise, .. } = &self.configs[config];
        if self.is_sparse(config) {
            return (SPARSE_BATCH_CELLS / self.configs[config].soup_patch().cell_count())
                .min(SPARSE_BATCH_SOUPS);
        } else if !(1..=MAX_BATCHED_CELLS).contains(&grid.cell_count())
            || noise.is_some()
            || rule.alternates()
        {
            return 1;
        }
        let is_on_a_card = self.builder.options.engine == EngineKind::Gpu
            || self.builder.options.adapter.is_some();
        let bits =
            u64::from(grid.width.next_multiple_of(64) * grid.height.max(16)) * rule.planes() as u64;
        (BATCH_BITS[usize::from(is_on_a_card)] / bits).max(1)
    }

    /// Whether the soups of a configuration are tried on the sparse engine.
    fn is_sparse(&self, config: usize) -> bool {
        let (start, options) = (&self.configs[config], &self.builder.options);
        start.grid == Grid::PLANE
            && start.soup_size.iter().all(|&side| side <= MAX_SPARSE_SIDE)
            && matches!(options.engine, EngineKind::Auto | EngineKind::Cpu)
            && options.adapter.is_none()
            && self.max_population.is_none_or(|limit| limit >= sparse::MAX_POPULATION.into())
    }

    fn start_of(&self, place: SoupIndex) -> Result<InitialState> {
        let (config, soup) = (&self.configs[place.config], self.soup(place)?);
        let noise = config.noise.map(|noise| Noise { seed: soup.seed, ..noise });
        Ok(InitialState { soup: Some(soup), noise, ..config.clone() })
    }

    fn soup(&self, place: SoupIndex) -> Result<Soup> {
        Soup::new(self.density(place), self.seeds.at(place.seed))
    }
}

/// What runs the batches of one configuration.
struct BatchTools {
    config: usize,
    /// `None` if no engine packs these worlds.
    engine: Option<Box<dyn BatchEngine>>,
    classifier: Option<ObjectClassifier>,
}

pub(super) struct Worker<'a> {
    sweep: &'a SweepPlan,
    builder: WorldBuilder,
    observer: RunObserver<'a>,
    batch: Option<BatchTools>,
    /// `None` under a rule that the sparse engine cannot run.
    sparse: Option<(Rule, Option<SoupSettler>)>,
    /// The last soup's world, which the next one reuses if it has the same rule and grid.
    single: Option<(Timeline<'a>, CycleDetector)>,
}

impl<'a> Worker<'a> {
    pub fn new(sweep: &'a SweepPlan, builder: &WorldBuilder, observer: RunObserver<'a>) -> Self {
        Self { sweep, builder: builder.clone(), observer, batch: None, sparse: None, single: None }
    }

    /// Each share is of one configuration. It ends at the first error.
    pub fn work<R>(
        &mut self,
        shares: impl Iterator<Item = Range<u64>>,
        make_row: RowMaker<R>,
        reports: &SyncSender<IndexedRow<R>>,
    ) {
        for share in shares {
            let mut results = self.run_batch(share.clone()).into_iter();
            for index in share {
                let place = self.sweep.place(index);
                let result = results.next().flatten().map_or_else(|| self.run_soup(place), Ok);
                let row = result.map(|result| make_row(self.sweep, place, result));
                let has_failed = row.is_err();
                if reports.send((index, row)).is_err() || has_failed {
                    return;
                }
            }
        }
    }

    /// After an error it gives no results. The soups then run one by one, which recovers from the
    /// loss of a device, and reports anything else.
    fn run_batch(&mut self, share: Range<u64>) -> Vec<Option<SoupResult>> {
        let place = self.sweep.place(share.start);
        let results = match share.end - share.start {
            _ if self.sweep.is_sparse(place.config) => self.run_sparse(share),
            1 => Ok(Vec::new()),
            _ => self.find_cycles(share).and_then(|cycles| {
                cycles
                    .into_iter()
                    .map(|cycle| cycle.map(|cycle| self.result_of(place, cycle)).transpose())
                    .collect()
            }),
        };
        results.unwrap_or_else(|_| {
            (self.batch, self.builder.options.gpu) = (None, None);
            Vec::new()
        })
    }

    fn run_sparse(&mut self, share: Range<u64>) -> Result<Vec<Option<SoupResult>>> {
        let (sweep, config) = (self.sweep, self.sweep.place(share.start).config);
        let start = &sweep.configs[config];
        self.sparse.take_if(|(rule, _)| *rule != start.rule);
        let simd = self.builder.options.cpu_options.simd.unwrap_or_else(Simd::fastest);
        let new = || (start.rule.clone(), SoupSettler::new(&start.rule, simd, true));
        let (_, Some(settler)) = self.sparse.get_or_insert_with(new) else {
            return Ok(Vec::new());
        };
        settler.last_generation =
            saturated(&(&sweep.cap + PROOF_GENERATIONS)).min(sparse::MAX_GENERATION.into()) as u32;
        let soups: Vec<Soup> =
            share.map(|index| sweep.soup(sweep.place(index))).collect::<Result<_>>()?;
        let mut results: Vec<_> = soups.iter().map(|_| None).collect();
        let starts = (0..).zip(soups).map(|(index, soup)| (index, plane::cells_of(start, soup)));
        settler.run(starts, self.observer.cancelled, |index, settled| {
            results[index as usize] = settled.and_then(|settled| plane::result_of(sweep, settled));
        })?;
        Ok(results)
    }

    fn find_cycles(&mut self, share: Range<u64>) -> Result<Vec<Option<Cycle>>> {
        let (sweep, config) = (self.sweep, self.sweep.place(share.start).config);
        let InitialState { grid, ref rule, symmetry, .. } = sweep.configs[config];
        let tools = match self.batch.take().filter(|tools| tools.config == config) {
            Some(tools) => self.batch.insert(tools),
            None => {
                let mut factory = EngineFactory::new(self.builder.options.clone(), grid, rule);
                let engine = factory.start_packed()?;
                let classifier =
                    sweep.columns.has_objects.then(|| ObjectClassifier::new(rule)).transpose()?;
                self.builder.options.gpu = factory.options.gpu;
                self.batch.insert(BatchTools { config, engine, classifier })
            }
        };
        let Some(engine) = &mut tools.engine else {
            return Ok(Vec::new());
        };
        let start = |index: u64| {
            Ok(soup_states::area_of(
                sweep.soup(sweep.place(index))?,
                symmetry,
                rule,
                grid,
                &grid.area(),
            ))
        };
        let starts = share.map(start).collect::<Result<_>>()?;
        BatchSettler { engine: &mut **engine, cancelled: self.observer.cancelled }
            .cycles(starts, saturated(&sweep.cap))
    }

    fn result_of(
        &mut self,
        place: SoupIndex,
        Cycle { generation, period, cells, changes }: Cycle,
    ) -> Result<SoupResult> {
        let (grid, period, population) =
            (self.sweep.configs[place.config].grid, BigUint::from(period), cells.population());
        let census =
            self.batch.as_mut().and_then(|tools| tools.classifier.as_mut()).map(|classifier| {
                let mut map = TileMap::new(grid, cells.planes());
                map.add_bitmap([0; 2], &cells);
                classifier.census(map, Some(&period), self.observer.cancelled)
            });
        let area = grid.cell_count() as f64;
        Ok(SoupResult {
            outcome: if population == 0 { SoupOutcome::Died } else { SoupOutcome::Settled },
            generation: generation.into(),
            objects: census.transpose()?.map(|census| census.objects()).unwrap_or_default(),
            period: Some(period),
            population: population.into(),
            density: population as f64 / area,
            activity: Some(changes as f64 / area),
            bounding_box: cells.live_bounds().map_or([0; 2], |area| area.size()).map(Into::into),
            hash: Hash::of(&cells).moved(grid.left(), grid.top()).to_string(),
        })
    }

    /// Runs one soup until it settles, grows past the limit or reaches the cap.
    fn run_soup(&mut self, place: SoupIndex) -> Result<SoupResult> {
        let (sweep, start) = (self.sweep, self.sweep.start_of(place)?);
        let default_limit = LEAST_POPULATION_LIMIT
            .max(start.soup_patch().cell_count().saturating_mul(POPULATION_LIMIT_FACTOR));
        let limit =
            (!start.grid.is_finite()).then(|| sweep.max_population.unwrap_or(default_limit));
        let fits = |old: &World| *old.rule() == start.rule && old.grid() == start.grid;
        let (timeline, detector) = match self.single.take().filter(|(old, _)| fits(old.world())) {
            Some((mut timeline, mut detector)) => {
                timeline
                    .retry_on_device_loss(|timeline| timeline.history.restart(start.clone()))?;
                detector.reset(timeline.world());
                self.single.insert((timeline, detector))
            }
            None => {
                self.builder.options.gpu.take_if(|gpu| gpu.check().is_err());
                let world = self.builder.build_from(&start)?;
                let detector = CycleDetector::new(&world);
                self.single.insert((
                    Timeline::new(world, start, HistoryPolicy::Search, self.observer),
                    detector,
                ))
            }
        };
        let is_too_large = |world: &World| match limit {
            Some(limit) => Ok(world.population_big()? > limit.into()),
            None => Ok(false),
        };
        let (settled, is_given_up) = match detector.run(timeline, &sweep.cap, is_too_large) {
            Ok(settled) => (settled, *timeline.generation() < sweep.cap),
            Err(error) if error.is_lack_of_memory() && limit.is_some() => (None, true),
            Err(error) => return Err(error),
        };
        let cancelled = self.observer.cancelled;
        let result = timeline.retry_on_device_loss(|timeline| {
            let (world, period) = (timeline.world(), settled.as_ref().map(|at| at.period.clone()));
            let population = world.population_big()?;
            let outcome = match settled {
                Some(_) if population == BigUint::ZERO => SoupOutcome::Died,
                Some(_) => SoupOutcome::Settled,
                None if is_given_up || limit.is_some() && detector.is_growing() => {
                    SoupOutcome::Growing
                }
                None => SoupOutcome::Capped,
            };
            let has_census = sweep.columns.has_objects && (settled.is_some() || !is_given_up);
            let census = detector.classifier.as_mut().filter(|_| has_census).map(|classifier| {
                classifier.census(TileMap::of(world)?, period.as_ref(), cancelled)
            });
            let area = counted_area(world)?;
            let mut result = SoupResult {
                outcome,
                generation: world.generation_big().clone(),
                objects: census.transpose()?.map(|census| census.objects()).unwrap_or_default(),
                period,
                density: population.to_f64().unwrap_or(f64::MAX) / area,
                population,
                activity: None,
                bounding_box: size_of_rectangle(&world.bounds()?.unwrap_or_default()),
                hash: world.hash()?,
            };
            result.activity = next_changes(timeline)?.map(|changes| changes as f64 / area);
            Ok(result)
        });
        // The memory of a soup that has grown so far is given back.
        self.single.take_if(|_| is_given_up && settled.is_none());
        result
    }
}

/// Steps one generation, and returns how many cells that has changed, if it can be done.
fn next_changes(timeline: &mut Timeline) -> Result<Option<u64>> {
    let (next, mut series) = (
        timeline.generation() + 1_u8,
        TurnoverSeries::new(timeline.world().rule().counted_kinds()),
    );
    while series.len() == 0 && next <= last_generation() {
        match timeline.advance_some(&next, &BigUint::ZERO, Some(&mut series)) {
            Err(Error::OutOfMemory { .. } | Error::TooLarge { .. }) => break,
            outcome => outcome?,
        }
    }
    // With more states, a cell that changes enters one of them or dies.
    Ok(series.generations().next().map(|counts| match counts {
        [[_, births, deaths]] => births.saturating_add(*deaths),
        _ => counts[1..]
            .iter()
            .fold(counts[0][2], |sum, [_, entered, _]| sum.saturating_add(*entered)),
    }))
}
