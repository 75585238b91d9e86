//! Runs many soups until they settle. Small ones take a core each, and large ones the whole
//! machine. The smallest are stepped in batches.

mod plane;
mod plot;
mod rows;
pub(crate) mod spec;
mod worker;

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use num_bigint::BigUint;

use super::output::Output;
use super::table::CsvFile;
use crate::amounts::Progressions;
use crate::engine::cpu::CpuOptions;
use crate::engine::{EngineKind, hashlife};
use crate::error::{Error, Result};
use crate::pattern::soup_states::default_density;
use crate::world::WorldBuilder;
use crate::world::setup::InitialState;
use crate::world::timeline::RunObserver;
pub use rows::SoupOutcome;
use rows::SoupResult;
pub(crate) use rows::{Columns, Totals};
use worker::Worker;

/// A soup of up to this many cells is small.
const SMALL_CELLS: u64 = 1 << 21;

/// Workers wait when this many rows are still to be written.
const QUEUED_ROWS: usize = 1024;

/// Batches are kept so short that each worker has this many, and none waits long for the others.
const SHARES_PER_WORKER: u64 = 4;

/// How often a sweep checks for interruption while it waits for a row.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

pub(crate) struct SweepPlan {
    pub builder: WorldBuilder,
    /// One configuration for each rule, size, noise and synchrony, of which the last varies fastest.
    pub configs: Vec<InitialState>,
    pub sizes: usize,
    pub noises: usize,
    pub synchronies: usize,
    pub seeds: Progressions,
    /// If it is empty, each rule has its default density.
    pub densities: Vec<f64>,
    pub cap: BigUint,
    /// Along an infinite side, a soup with more cells is given up as growing. The default depends on
    /// its size.
    pub max_population: Option<u64>,
    pub columns: Columns,
}

/// The indices of a soup's configuration, seed and density. Rows go in that order, so a sweep of
/// one configuration covers all densities evenly whenever it stops, and can be given more seeds.
#[derive(Clone, Copy)]
struct SoupIndex {
    config: usize,
    seed: u64,
    density: usize,
}

type IndexedRow<R> = (u64, Result<R>);

/// It runs on the workers.
type RowMaker<R> = fn(&SweepPlan, SoupIndex, SoupResult) -> R;

impl SweepPlan {
    fn soups_per_config(&self) -> u64 {
        self.seeds.len().saturating_mul(self.densities.len().max(1) as u64)
    }

    pub fn len(&self) -> u64 {
        self.soups_per_config().saturating_mul(self.configs.len() as u64)
    }

    fn place(&self, index: u64) -> SoupIndex {
        let (config, within) = (index / self.soups_per_config(), index % self.soups_per_config());
        let densities = self.densities.len().max(1) as u64;
        SoupIndex {
            config: config as usize,
            seed: within / densities,
            density: (within % densities) as usize,
        }
    }

    fn density(&self, place: SoupIndex) -> f64 {
        let default = || default_density(&self.configs[place.config].rule);
        self.densities.get(place.density).copied().unwrap_or_else(default)
    }

    /// Opens the file, and counts its rows as done.
    pub fn resume(
        &mut self,
        output: &Output,
        is_plotted: bool,
        totals: &mut Totals,
    ) -> Result<CsvFile> {
        let mut table = CsvFile::open(output, self.columns.header(), is_plotted)?;
        if let Some(older) =
            self.columns.of_older_tables().find(|older| table.adopt_header(older.header()))
        {
            if self.columns.has_checksum && !older.has_checksum {
                (output.tell)(
                    "the table has no checksums, so its rows are assumed to match the current rule files",
                );
            }
            if !older.has_outcome {
                (output.tell)(
                    "the table has no `outcome` column, so its new rows have none either",
                );
            }
            self.columns = older;
        }
        let mut kept = 0;
        let header_bytes = table.scan(|row, bytes| {
            let line = totals.all.soups + 2;
            if totals.all.soups == self.len() {
                return Err(format!("it has more rows than the {} of this sweep", self.len()));
            }
            let rule = &self.configs[self.place(totals.all.soups).config].rule;
            totals.add(self, row).ok_or_else(|| format!("line {line} is from another sweep"))?;
            if self
                .checksum_of(rule)
                .is_some_and(|checksum| row.get(self.columns.checksum_index()) != Some(&checksum))
            {
                return Err(format!("the rule {rule} has changed since line {line} was written"));
            }
            kept = bytes;
            Ok(true)
        })?;
        table.cut_to(kept.max(header_bytes))?;
        totals.resumed = totals.all.soups;
        Ok(table)
    }

    /// Runs the soups that the totals lack. `on_row` gets the number that are done.
    pub fn finish(
        &self,
        totals: &mut Totals,
        mut table: Option<CsvFile>,
        observer: RunObserver,
        mut on_row: impl FnMut(u64),
    ) -> Result<()> {
        self.run_from(totals.all.soups, observer, Self::row, |row| {
            table.iter_mut().try_for_each(|table| table.write(&row))?;
            totals.add(self, &row).expect("rows come in order, and read as they were written");
            on_row(totals.all.soups);
            Ok(())
        })?;
        table.iter().try_for_each(CsvFile::sync)
    }

    /// `take` gets the rows in order, from that of soup number `first` on.
    fn run_from<R: Send>(
        &self,
        first: u64,
        observer: RunObserver,
        make_row: RowMaker<R>,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let is_on_the_cpu = self.builder.options.engine != EngineKind::Gpu
            && self.builder.options.adapter.is_none();
        let is_small =
            |start: &InitialState| is_on_the_cpu && start.soup_patch().cell_count() <= SMALL_CELLS;
        let mut end = 0;
        for configs in self.configs.chunk_by(|a, b| is_small(a) == is_small(b)) {
            let start = end.max(first);
            end += configs.len() as u64 * self.soups_per_config();
            self.distribute(start..end, is_small(&configs[0]), observer, make_row, &mut take)?;
        }
        Ok(())
    }

    fn distribute<R: Send>(
        &self,
        soups: Range<u64>,
        are_small: bool,
        observer: RunObserver,
        make_row: RowMaker<R>,
        mut take: impl FnMut(R) -> Result<()>,
    ) -> Result<()> {
        let (mut builder, options) = (self.builder.clone(), self.builder.options.cpu_options);
        let (workers, threads) =
            if are_small { (options.thread_count(), Some(1)) } else { (1, options.threads) };
        builder.options.cpu_options.threads = None;
        builder.options.skips_gpu_search |= are_small;
        let (next, halted) = (Mutex::new(soups.start), AtomicBool::new(false));
        let most =
            ((soups.end.saturating_sub(soups.start)) / (SHARES_PER_WORKER * workers as u64)).max(1);
        let next_share = || {
            let mut next = next.lock().unwrap_or_else(PoisonError::into_inner);
            let first = Some(*next).filter(|&first| first < soups.end)?;
            let config_end = (first / self.soups_per_config() + 1) * self.soups_per_config();
            *next = config_end.min(first + self.batch_length(self.place(first).config).min(most));
            Some(first..*next)
        };
        let pools = (0..soups.clone().take(workers).count())
            .map(|_| CpuOptions { threads, ..options }.start_pool(hashlife::STACK_BYTES))
            .collect::<Result<Vec<_>>>()?;
        std::thread::scope(|scope| {
            let (sender, reports) = mpsc::sync_channel(QUEUED_ROWS);
            for pool in &pools {
                let (sender, builder, observer) =
                    (sender.clone(), &builder, RunObserver { cancelled: &halted, ..observer });
                scope.spawn(move || {
                    pool.install(|| {
                        Worker::new(self, builder, observer).work(
                            std::iter::from_fn(next_share),
                            make_row,
                            &sender,
                        )
                    })
                });
            }
            drop(sender);
            let mut gather = || {
                let (mut early, mut due) = (BTreeMap::new(), soups.start);
                loop {
                    Error::if_set(observer.cancelled)?;
                    match reports.recv_timeout(POLL_INTERVAL) {
                        Ok((index, row)) => early.insert(index, row),
                        Err(RecvTimeoutError::Timeout) => continue,
                        Err(RecvTimeoutError::Disconnected) => return Ok(()),
                    };
                    while let Some(row) = early.remove(&due) {
                        take(row?)?;
                        due += 1;
                    }
                }
            };
            let outcome = gather();
            halted.store(true, Relaxed);
            outcome
        })
    }
}
