//! The CPU engine: bit slicing with SIMD instructions and temporal blocking, on all cores.
//!
//! A word holds one bit of the state of 64 cells, so each logic instruction serves a whole vector
//! of cells (`kernel`). The grid is kept in tiles, in two buffers (`tiles`). In a pass, a thread
//! copies a tile with its halo (`gather`), steps it many generations inside its cache (`patch`),
//! and writes the result to the spare buffer.

pub(crate) mod batch;
pub(crate) mod blocks;
mod changes;
mod evaluator;
mod gather;
mod generations;
mod ghosts;
mod interpreter;
mod jit;
mod kernel;
mod noise;
mod patch;
mod program;
mod scratch;
pub(crate) mod simd;
pub(crate) mod single;
pub(crate) mod sparse;
mod sparse_kernel;
mod table;
mod tally;
pub(crate) mod tiles;

use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::pacer::{Pacer, SLICE};
use super::sleep::{ActivityMap, BlockMotion, Pass, Sleep};
use super::sleeping_changes::SleepingChanges;
use super::{Engine, EngineKind, allows_deep_passes, memory, record_changes};
use crate::error::Result;
use crate::geometry::{Area, Grid};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::pattern::noise::NoiseField;
use crate::pattern::soup::Soup;
use crate::pattern::turnover::{Changes, Turnover, TurnoverSeries};
use crate::platform::{Instant, thread};
use crate::rule::Rule;
use patch::{PassNoise, PatchStepper};
use program::Program;
use simd::Simd;
use tiles::{CpuTile, CpuTileSize, TiledGrid};

/// A halo of one word would allow 64 generations a pass, but two passes should fit between two
/// activity scans.
pub(super) const MAX_DEPTH: u32 = 62;

/// With noise, a halo costs so much that it pays to copy the tiles more often.
const NOISY_DEPTH: u32 = 12;

/// Work is counted in words computed. This much is a few milliseconds without vectors.
const FIRST_BUDGET_WORDS: u64 = 1 << 21;

/// Less work than this stays on one thread, which finishes before another would wake up.
const LEAST_SHARED_WORDS: u64 = 1 << 16;

/// Rust's default.
const STACK_BYTES: usize = 2 << 20;

/// The fixed cost of an activity scan, in cell updates.
const SCAN_OVERHEAD: u64 = 1 << 18;

/// This many threads may be requested, however few cores there are.
const THREADS_ALWAYS_GRANTED: usize = 8;

/// Overrides for choices that otherwise depend on the processor.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct CpuOptions {
    pub threads: Option<usize>,
    pub simd: Option<Simd>,
    pub tile_size: Option<CpuTileSize>,
}

impl CpuOptions {
    /// Capped, because idle threads try to steal work from all others, and thousands on a few cores
    /// would get nothing done.
    pub fn thread_count(self) -> usize {
        static MOST: LazyLock<usize> = LazyLock::new(|| {
            std::thread::available_parallelism().map_or(1, usize::from).max(THREADS_ALWAYS_GRANTED)
        });
        self.threads.map_or_else(rayon::current_num_threads, |asked| asked.min(*MOST))
    }
}

/// The areas of one tile that a pass visits.
struct TileJob {
    tile: usize,
    areas: Vec<Area>,
    cost: u64,
}

/// A pass that is under way. It has written only to the spare tiles.
struct PassProgress {
    pass: Pass,
    jobs_done: usize,
    motions: Vec<(usize, BlockMotion)>,
    /// For each generation and kind of cell, if they are counted.
    changes: Vec<Changes>,
}

pub(crate) struct CpuEngine {
    current: TiledGrid,
    spare: TiledGrid,
    /// Without a pool of its own, it shares rayon's.
    pool: Option<Arc<rayon::ThreadPool>>,
    simd: Simd,
    /// For even and odd generations.
    programs: [Program; 2],
    alternates: bool,
    noise: Option<NoiseField>,
    range: u32,
    depth: u32,
    activity: ActivityMap,
    sleeping_changes: SleepingChanges,
    pacer: Pacer,
    jobs: Vec<TileJob>,
    /// The pass length and the activity revision that `jobs` was made for.
    jobs_for: Option<(u32, u64)>,
    unfinished: Option<PassProgress>,
}

impl CpuEngine {
    pub fn new(
        grid: Grid,
        rule: &Rule,
        available_bytes: u64,
        sleep: Sleep,
        options: CpuOptions,
    ) -> Result<Self> {
        let (planes, range) = (rule.planes(), rule.range());
        let bytes_for = |grid: Grid| TiledGrid::bytes(grid, planes).saturating_mul(2);
        memory::check(EngineKind::Cpu, grid, available_bytes, bytes_for)?;
        let threads = options.thread_count();
        let size =
            options.tile_size.unwrap_or_else(|| CpuTileSize::for_threads(grid, rule, threads));
        let activity = ActivityMap::new(grid, rule, sleep, SCAN_OVERHEAD);
        let simd = options.simd.unwrap_or_else(Simd::fastest);
        let programs = Program::for_phases(rule, simd);
        // The halo should add no more than a quarter to a tile's rows. Where stepping costs far
        // more than copying, a few generations are enough.
        let depth = (size.rows / 8 * 2).clamp(4, MAX_DEPTH).min(activity.scan_lifetime());
        let depth = depth.min((2 * MAX_DEPTH / programs[0].weight()).max(2)) & !1;
        let is_deep = allows_deep_passes(grid, rule) && range * depth <= MAX_DEPTH;
        Ok(Self {
            current: TiledGrid::new(grid, planes, size)?,
            spare: TiledGrid::new(grid, planes, size)?,
            pool: options.threads.map(|_| options.start_pool(STACK_BYTES)).transpose()?,
            simd,
            programs,
            alternates: rule.alternates(),
            noise: None,
            range,
            depth: if is_deep { depth } else { 1 },
            activity,
            sleeping_changes: SleepingChanges::default(),
            pacer: Pacer::new(FIRST_BUDGET_WORDS),
            jobs: Vec::new(),
            jobs_for: None,
            unfinished: None,
        })
    }

    fn stepper(&self, generation: u64, pass: Pass) -> PatchStepper {
        let mut programs = self.programs.clone();
        programs.rotate_left((generation % 2) as usize);
        PatchStepper {
            simd: self.simd,
            programs,
            generations: pass.generations(),
            range: self.range,
            noise: self.noise.map(|field| PassNoise {
                field,
                generation,
                alternates: self.alternates,
            }),
        }
    }

    /// Resumes the unfinished pass, unless it would go past `most` generations or counts other
    /// `kinds` of cell. Otherwise it begins the next pass.
    fn next_progress(&mut self, generation: u64, most: u64, kinds: usize) -> PassProgress {
        let pass = self.activity.next_pass(most.min(self.depth.into()) as u32);
        let counts =
            |pass: Pass| if let Pass::Step(depth) = pass { depth as usize * kinds } else { 0 };
        let suits =
            |old: &PassProgress| old.pass.fits(most) && old.changes.len() == counts(old.pass);
        self.unfinished.take().filter(suits).unwrap_or_else(|| {
            self.activity.begin(pass);
            self.plan_jobs(self.stepper(generation, pass));
            PassProgress {
                pass,
                jobs_done: 0,
                motions: Vec::new(),
                changes: vec![[0; 2]; counts(pass)],
            }
        })
    }

    fn plan_jobs(&mut self, stepper: PatchStepper) {
        let key = Some((stepper.generations, self.activity.revision()));
        if std::mem::replace(&mut self.jobs_for, key) == key {
            return;
        }
        let job = |(index, tile): (usize, &CpuTile)| {
            let areas = self.activity.due_areas(&tile.area);
            let around = areas.iter().cloned().reduce(|a, b| a.union(&b))?;
            let cost = areas.iter().map(|area| stepper.cost(area)).sum();
            Some(if cost < stepper.cost(&around) {
                TileJob { tile: index, areas, cost }
            } else {
                TileJob { tile: index, cost: stepper.cost(&around), areas: vec![around] }
            })
        };
        self.jobs = self.current.all.iter().enumerate().filter_map(job).collect();
    }

    /// Does about one slice of a pass's jobs.
    fn work_on(&mut self, progress: &mut PassProgress, stepper: PatchStepper) {
        let started = Instant::now();
        let left = &self.jobs[progress.jobs_done..];
        let threads = if left.len() > 1 { rayon::current_num_threads() } else { 1 };
        let mut cost = 0;
        let within_budget = |&(count, job): &(usize, &TileJob)| {
            let takes = cost < self.pacer.budget() || count % threads != 0;
            cost += if takes { job.cost } else { 0 };
            takes
        };
        let jobs = &left[..left.iter().enumerate().take_while(within_budget).count()];
        let (mut spares, mut next_tile) = (self.spare.all.iter_mut(), 0);
        let spare_of =
            |job: &TileJob| spares.nth(job.tile - std::mem::replace(&mut next_tile, job.tile + 1));
        let work: Vec<(&TileJob, &mut CpuTile)> =
            jobs.iter().zip(jobs.iter().filter_map(spare_of)).collect();

        let (current, activity, pass) = (&self.current, &self.activity, progress.pass);
        let counts = progress.changes.len();
        let run = |(job, spare): (&TileJob, &mut CpuTile)| {
            let (mut motions, mut changes) = (Vec::new(), vec![[0; 2]; counts]);
            for area in &job.areas {
                stepper.run(current, area, &mut changes, |patch| match pass {
                    Pass::Step(_) => patch.copy_to(spare, area),
                    Pass::ActivityScan => {
                        motions.extend(activity.blocks_in(area).map(|(block, cells)| {
                            (block, patch.motion(&current.all[job.tile], &cells))
                        }))
                    }
                });
            }
            (motions, changes)
        };
        let results: Vec<_> = match cost < LEAST_SHARED_WORDS || jobs.len() == 1 {
            true => work.into_iter().map(run).collect(),
            false => work.into_par_iter().with_max_len(1).map(run).collect(),
        };
        for (motions, changes) in results {
            progress.motions.extend(motions);
            add_changes(&mut progress.changes, &changes);
        }
        progress.jobs_done += jobs.len();
        self.pacer.record(cost, started.elapsed());
    }

    /// The births and deaths of the next generation.
    fn count_moving(&self, generation: u64, kinds: usize) -> Vec<Changes> {
        let stepper = self.stepper(generation, Pass::Step(1));
        let count = |_, tile: &CpuTile| {
            let mut changes = vec![[0; 2]; kinds];
            for area in self.activity.moving_areas(&tile.area) {
                stepper.run(&self.current, &area, &mut changes, |_| {});
            }
            changes
        };
        let mut total = vec![[0; 2]; kinds];
        self.map_tiles(count).iter().for_each(|part| add_changes(&mut total, part));
        total
    }

    /// Returns the generations that it has finished, and their changes for so many `kinds` of cell.
    fn advance_for_a_slice(
        &mut self,
        generation: u64,
        most: u64,
        kinds: usize,
    ) -> Result<(u64, Vec<Changes>)> {
        let (started, mut done, mut has_worked) = (Instant::now(), 0, false);
        let mut changes = Vec::new();
        loop {
            done += if kinds == 0 { self.activity.free_generations(most - done) } else { 0 };
            // Only after some work, so that every slice gets further whatever the clock says.
            if done == most || has_worked && started.elapsed() > SLICE / 2 {
                return Ok((done, changes));
            }
            has_worked = true;
            let now = generation + done;
            let mut progress = self.next_progress(now, most - done, kinds);
            let stepper = self.stepper(now, progress.pass);
            self.work_on(&mut progress, stepper);
            match progress.pass {
                _ if progress.jobs_done < self.jobs.len() => self.unfinished = Some(progress),
                Pass::ActivityScan => self.activity.finish_scan(progress.motions),
                Pass::Step(depth) => {
                    if kinds > 0 {
                        let (mut sleeping, pass) = (
                            std::mem::take(&mut self.sleeping_changes),
                            (now, depth as usize, kinds),
                        );
                        sleeping.add_to(&mut progress.changes, pass, &self.activity, || {
                            Ok(self.count_moving(now, kinds))
                        })?;
                        self.sleeping_changes = sleeping;
                        changes.extend(progress.changes);
                    }
                    std::mem::swap(&mut self.current, &mut self.spare);
                    self.activity.finish_steps(depth.into());
                    done += u64::from(depth);
                }
            }
        }
    }

    /// Inside the pool, its threads stay awake from one pass to the next. A single tile needs none.
    fn advance_on_pool(
        &mut self,
        generation: u64,
        most: u64,
        kinds: usize,
    ) -> Result<(u64, Vec<Changes>)> {
        if self.current.all.len() == 1 {
            return self.advance_for_a_slice(generation, most, kinds);
        }
        let pool = self.pool.clone();
        on_pool(pool.as_deref(), || self.advance_for_a_slice(generation, most, kinds))
    }

    /// Measures each tile. A single one needs no threads, which take longer to start than a small
    /// world runs.
    fn map_tiles<T: Send>(&self, measure: impl Fn(usize, &CpuTile) -> T + Sync) -> Vec<T> {
        if let [tile] = &self.current.all[..] {
            return vec![measure(0, tile)];
        }
        let tiles = self.current.all.par_iter().enumerate();
        on_pool(self.pool.as_deref(), || tiles.map(|(index, tile)| measure(index, tile)).collect())
    }
}

fn add_changes(sums: &mut [Changes], part: &[Changes]) {
    sums.as_flattened_mut()
        .iter_mut()
        .zip(part.as_flattened())
        .for_each(|(sum, count)| *sum += count);
}

pub(super) fn on_pool<T: Send>(
    pool: Option<&rayon::ThreadPool>,
    work: impl FnOnce() -> T + Send,
) -> T {
    match pool {
        Some(pool) => pool.install(work),
        None => rayon::scope(|_| work()),
    }
}

impl Engine for CpuEngine {
    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        self.advance_on_pool(generation, most, 0).map(|(done, _)| done)
    }

    fn advance_counting(
        &mut self,
        generation: u64,
        most: u64,
        series: &mut TurnoverSeries,
    ) -> Result<u64> {
        let (_, changes) = self.advance_on_pool(generation, most, series.kinds)?;
        record_changes(self, &changes, series)
    }

    fn set_noise(&mut self, noise: NoiseField) -> Result<()> {
        let is_deep = crate::pattern::noise::allows_deep_passes(self.current.grid);
        self.depth = self.depth.min(if is_deep { NOISY_DEPTH } else { 1 });
        (self.noise, self.unfinished, self.jobs_for) = (Some(noise), None, None);
        self.activity.keep_awake();
        Ok(())
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        Ok(self.current.read(area))
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.unfinished = None;
        self.activity.wake(area);
        self.current.write(area, cells);
        Ok(())
    }

    fn fill(&mut self, soup: Soup, [left, top]: [i64; 2]) -> Result<()> {
        self.unfinished = None;
        self.activity.refill(soup.is_empty());
        let fill = |tile: &mut CpuTile| {
            let (Area { columns, rows }, mut words) =
                (tile.area.clone(), vec![0; tile.cells.row_words()]);
            let dead = words.clone();
            for row in rows {
                thread::yield_if_due();
                soup.fill_row(left + i64::from(columns.start), top + i64::from(row), &mut words);
                for plane in 0..tile.cells.planes() {
                    tile.copy_in(
                        plane,
                        columns.start,
                        row,
                        if plane == 0 { &words } else { &dead },
                    );
                }
            }
        };
        match &mut self.current.all[..] {
            tiles if tiles.len() == 1 || !thread::HAS_POOLS => tiles.iter_mut().for_each(fill),
            tiles => on_pool(self.pool.as_deref(), || tiles.par_iter_mut().for_each(fill)),
        }
        Ok(())
    }

    fn awake_share(&self) -> f64 {
        self.activity.awake_share()
    }

    fn population(&self) -> Result<u64> {
        Ok(self.map_tiles(|_, tile| tile.cells.population()).into_iter().sum())
    }

    fn turnover(&self, kinds: usize) -> Result<Turnover> {
        let count = |index: usize, now: &CpuTile| {
            let (before, now, mut counts) =
                (&self.spare.all[index].cells, &now.cells, Turnover::new(kinds));
            for row in 0..now.height() {
                let [old, new] = [before, now].map(|cells| cells.words_from(0, row));
                for word in 0..now.row_words() {
                    let at = |plane: usize| plane * now.row_words() + word;
                    counts.add_word(now.planes(), |plane| old[at(plane)], |plane| new[at(plane)]);
                }
            }
            counts
        };
        let mut total = Turnover::new(kinds);
        self.map_tiles(count).iter().for_each(|part| total.add(part));
        Ok(total)
    }

    fn hash(&self) -> Result<Hash> {
        let grid = self.current.grid;
        let hash = |_, tile: &CpuTile| {
            let (column, row) = (tile.area.columns.start, tile.area.rows.start);
            Hash::of(&tile.cells)
                .moved(grid.left() + i64::from(column), grid.top() + i64::from(row))
        };
        Ok(self.map_tiles(hash).into_iter().sum())
    }
}
