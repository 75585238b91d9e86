//! HashLife (Gosper, 1984): a hash-consed quadtree with memoised results.
//!
//! A node of level L covers 2^L by 2^L cells and has four children of level L - 1. The tree
//! (`pattern::quadtree`) stores each distinct node once, so repeated regions share one node.
//!
//! Influence travels at most one cell per generation. A node therefore determines its central half,
//! of level L - 1, for the next 2^(L - 2) generations. That future centre is the node's *result*.
//! It is computed recursively from the results of smaller nodes (`jump.rs`) and memoised in the
//! node. A region that recurs anywhere, at any time, costs one lookup, which is why regular
//! patterns can advance by exponentially many generations. Chaotic ones gain nothing.
//!
//! To advance the world, the root is padded with empty space until nothing can leave its centre,
//! and is replaced by its result. One such step, of 2^n generations, is a *jump*. Jumps start short
//! and double, so that a run shows progress. Each leaves a multiple of its length to go, so that
//! later jumps can reuse its results.
//!
//! When its time slice ends, the recursion returns early. The next slice starts again at the root,
//! and the memoised results let it skip the finished work. When memory is full, `gc.rs` frees the
//! least valuable results. A torus is treated as a periodic plane (`torus.rs`).
//! Streams of spaceships that pass each other are memoised apart (`streams`).

mod gc;
mod jump;
mod streams;
mod table;
mod torus;

use std::sync::{Arc, OnceLock, PoisonError};
use std::time::Duration;

use num_bigint::BigUint;

use super::cpu::CpuOptions;
use super::cpu::blocks::BlockStepper;
use super::cpu::on_pool;
use super::pacer::SLICE;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::noise::Noise;
use crate::pattern::quadtree::leaf::LEAF_LEVEL;
use crate::pattern::quadtree::store::{EMPTY, Id, Store};
use crate::pattern::quadtree::{MIN_ROOT_LEVEL, Quadtree};
use crate::platform::Instant;
use crate::rule::{MAX_STATES, Rule};
use jump::{Jump, StopReason};
use streams::{RootLayers, StreamSelector, Streams};
use table::TableStepper;
use torus::TorusTiling;

/// The first jump is the longest that the smallest nodes, of 32x32 cells, allow.
const FIRST_EXPONENT: u32 = LEAF_LEVEL - 1;

/// The jump length doubles after a jump that is faster than this, or after `MAX_REPEATS` slower
/// ones.
const QUICK_JUMP: Duration = Duration::from_millis(250);
const MAX_REPEATS: u32 = 4;

/// A jump that needs this many garbage collections is probably thrashing, and is abandoned for
/// shorter ones.
const MAX_COLLECTIONS: u32 = 6;

/// The shortest jumps may collect this many times before they fail with `OutOfMemory`.
const MAX_COLLECTIONS_WHEN_SHORTEST: u32 = 200;

/// Why HashLife cannot step this world, if it cannot.
pub(crate) fn unsupported_reason(grid: Grid, rule: &Rule) -> Option<String> {
    let fits_grid = grid.topology == Topology::Infinite
        || grid.wraps() && grid.width.is_power_of_two() && grid.height.is_power_of_two();
    let reason = if !rule.fits_3x3() || rule.states() > MAX_STATES {
        format!("{rule}: it takes no Rainbow or triangular rule, and none with a range above 1")
    } else if rule.alternates() {
        format!("{rule}: with B0 and no S8, even and odd generations differ")
    } else if !rule.keeps_empty() {
        format!("{rule}: empty space comes to life under it")
    } else if !fits_grid {
        format!("a {grid}: it takes the infinite plane, or a torus whose sides are powers of two")
    } else {
        return None;
    };
    Some(format!("HashLife cannot run {reason}"))
}

/// The same, for a world that may have noise.
pub(crate) fn unsupported_with(grid: Grid, rule: &Rule, noise: Option<Noise>) -> Option<String> {
    let reason = "HashLife cannot run with synchrony or noise: it reuses the future of equal cells";
    noise.map(|_| reason.to_owned()).or_else(|| unsupported_reason(grid, rule))
}

/// The stack of a thread that runs HashLife. The recursion can be a thousand levels deep, and work
/// stealing can nest it. Only the pages that are touched take memory.
pub(crate) const STACK_BYTES: usize = 32 << 20;

fn large_stack_pool(options: CpuOptions) -> Result<Arc<rayon::ThreadPool>> {
    static SHARED: OnceLock<Arc<rayon::ThreadPool>> = OnceLock::new();
    match (options.threads, SHARED.get()) {
        (None, Some(pool)) => Ok(Arc::clone(pool)),
        (None, None) => {
            options.start_pool(STACK_BYTES).map(|pool| SHARED.get_or_init(|| pool).clone())
        }
        (Some(_), _) => options.start_pool(STACK_BYTES),
    }
}

/// The jump that is under way.
struct PendingJump {
    /// The root that it starts from.
    root: Id,
    exponent: u32,
    elapsed: Duration,
    collections: u32,
}

impl PendingJump {
    fn seconds_per_generation(&self) -> f64 {
        self.elapsed.as_secs_f64() / f64::from(self.exponent).exp2()
    }
}

/// Chooses the length of the next jump from the time and memory that earlier ones took.
struct StepController {
    /// The longest jump to try is 2^exponent generations.
    exponent: u32,
    repeats: u32,
    /// Whether a jump has been abandoned for lack of memory.
    is_memory_limited: bool,
    /// Measured on the last jump that had the greatest possible length.
    seconds_per_generation: Option<f64>,
}

impl Default for StepController {
    fn default() -> Self {
        Self {
            exponent: FIRST_EXPONENT,
            repeats: 0,
            is_memory_limited: false,
            seconds_per_generation: None,
        }
    }
}

impl StepController {
    fn shorten_to(&mut self, exponent: u32) {
        *self = Self { exponent, repeats: 0, is_memory_limited: true, ..*self };
    }

    fn record(&mut self, done: &PendingJump, was_longest_allowed: bool) {
        let is_longest = done.exponent == self.exponent;
        if is_longest || was_longest_allowed {
            self.seconds_per_generation = Some(done.seconds_per_generation());
        }
        self.repeats += u32::from(is_longest && done.collections <= MAX_COLLECTIONS / 2);
        let is_quick = done.elapsed < QUICK_JUMP && !self.is_memory_limited;
        if is_longest && self.repeats >= if is_quick { 1 } else { MAX_REPEATS } {
            (self.exponent, self.repeats) = (self.exponent + 1, 0);
        }
    }
}

pub(crate) struct HashLife {
    torus: Option<TorusTiling>,
    stepper: BlockStepper,
    /// It takes the place of `stepper` under a rule that is a lookup.
    table: Option<TableStepper>,
    options: CpuOptions,
    /// Started by the first step.
    pool: Option<Arc<rayon::ThreadPool>>,
    controller: StepController,
    /// Streams are recognised under Life alone.
    stream_selector: Option<StreamSelector>,
    layers: Option<RootLayers>,
    pending: Option<PendingJump>,
    slices: u32,
    /// The root and its level before the last jump. They are valid until the next garbage
    /// collection.
    pub last_start: (Id, u32),
    /// Whether garbage collection should be quick rather than keep many results, as a window needs.
    has_quick_gc: bool,
}

impl HashLife {
    /// The caller has checked that there is no `unsupported_reason`.
    pub fn new(grid: Grid, rule: &Rule, options: CpuOptions, has_quick_gc: bool) -> Self {
        let stepper = BlockStepper::new(rule, options);
        let table = stepper
            .lookup()
            .map(|lookup| TableStepper::new(Arc::clone(lookup), options.thread_count()));
        Self {
            torus: grid.is_finite().then(|| TorusTiling::of(grid)),
            stepper,
            table,
            options,
            pool: None,
            controller: StepController::default(),
            stream_selector: (*rule == Rule::default()).then(StreamSelector::new),
            layers: None,
            pending: None,
            slices: 0,
            last_start: (EMPTY, MIN_ROOT_LEVEL),
            has_quick_gc,
        }
    }

    /// Resets the jump length, for a tree whose cells have been replaced.
    pub fn reset(&mut self) {
        (self.controller, self.pending) = (StepController::default(), None);
    }

    /// Whether jumps have been shortened for lack of memory.
    pub fn is_short_of_memory(&self) -> bool {
        self.controller.is_memory_limited
    }

    pub fn weight(&self) -> u32 {
        self.stepper.weight()
    }

    /// The recent cost of a generation. An unfinished jump counts with the time that it has taken
    /// so far.
    pub fn seconds_per_generation(&self) -> Option<f64> {
        let so_far = self.pending.as_ref().map(PendingJump::seconds_per_generation);
        self.controller.seconds_per_generation.into_iter().chain(so_far).reduce(f64::max)
    }

    /// Works for about one time slice towards `most` more generations, and returns how many it
    /// finished. After an error the tree is as it was.
    pub fn advance_some(&mut self, tree: &mut Quadtree, most: &BigUint) -> Result<BigUint> {
        let stays_here = self.options.threads.is_none() && super::pool::has_large_stacks();
        if self.pool.is_none() && !stays_here {
            self.pool = Some(large_stack_pool(self.options)?);
        }
        let pool = self.pool.clone().filter(|_| !stays_here);
        let deadline = Instant::now() + SLICE;
        let mut done = BigUint::ZERO;
        let outcome = on_pool(pool.as_deref(), || {
            while done < *most {
                if tree.root == EMPTY {
                    (done, self.last_start) = (most.clone(), (EMPTY, tree.level));
                } else {
                    done += self.work_on_jump(tree, &(most - &done), deadline)?;
                }
                // The clock is read after the work, so that every slice makes progress.
                if Instant::now() > deadline {
                    break;
                }
            }
            Ok(())
        });
        // Finished generations are reported first. The next call meets the error again.
        if done == BigUint::ZERO { outcome.map(|()| done) } else { Ok(done) }
    }

    fn work_on_jump(
        &mut self,
        tree: &mut Quadtree,
        most: &BigUint,
        deadline: Instant,
    ) -> Result<BigUint> {
        let started = Instant::now();
        let max_exponent = most.bits() as u32 - 1;
        let is_current = |old: &PendingJump| old.root == tree.root && old.exponent <= max_exponent;
        let mut pending = self.pending.take().filter(is_current).unwrap_or_else(|| {
            let exponent = self.controller.exponent.min(most.trailing_zeros().unwrap_or(0) as u32);
            PendingJump { root: tree.root, exponent, elapsed: Duration::ZERO, collections: 0 }
        });
        let outcome = self.jump(tree, &mut pending, deadline);
        let elapsed = started.elapsed();
        pending.elapsed += elapsed;
        if let Some(selector) = &mut self.stream_selector {
            selector.record_slice(elapsed);
        }
        match (outcome, pending.exponent) {
            (Ok(true), exponent) => {
                self.controller.record(&pending, exponent == max_exponent);
                return Ok(BigUint::from(1_u8) << exponent);
            }
            (Ok(false), exponent @ FIRST_EXPONENT..) if pending.collections >= MAX_COLLECTIONS => {
                self.controller.shorten_to(exponent - 2);
            }
            (Ok(false), _) => self.pending = Some(PendingJump { root: tree.root, ..pending }),
            (Err(Error::OutOfMemory { .. }), exponent @ 1..) => {
                self.controller.shorten_to(exponent / 2)
            }
            (Err(error), _) => return Err(error),
        }
        Ok(BigUint::ZERO)
    }

    fn slice<'a>(&'a self, store: &'a mut Store, exponent: u32, deadline: Instant) -> Jump<'a> {
        let threads = rayon::current_num_threads();
        Jump {
            store: store.shared(threads),
            stepper: &self.stepper,
            table: self.table.as_ref(),
            streams: self.streams_for(exponent),
            exponent,
            slice: self.slices,
            deadline,
            is_parallel: threads > 1,
            stop: OnceLock::new(),
            in_progress: Default::default(),
        }
    }

    fn streams_for(&self, exponent: u32) -> Option<&Streams> {
        self.stream_selector.as_ref()?.streams_for(exponent)
    }

    fn look_for_streams(&mut self, store: &mut Store, exponent: u32) {
        let (started, samples) = (Instant::now(), streams::samples(store));
        let found = self.slice(store, exponent, started + SLICE).find_streams(&samples);
        if let Some(selector) = &mut self.stream_selector {
            selector.record_samples(&found, started.elapsed());
        }
    }

    /// The node or the pair that a jump starts from, and its level.
    fn start_of_jump(&mut self, tree: &mut Quadtree, exponent: u32) -> Result<(Id, u32)> {
        let mut layers = self.layers.as_ref().and_then(|layers| layers.of(tree));
        let (cells, level) = match self.torus {
            Some(torus) => torus.tile_plane(tree, exponent)?,
            None => {
                // Pad the root until no cell can leave its centre during the jump.
                while tree.level < exponent.max(LEAF_LEVEL) + 3 || !tree.is_within_middle(2) {
                    tree.expand()?;
                    for layer in layers.iter_mut().flatten() {
                        *layer = tree.store.padded(*layer)?;
                    }
                }
                (tree.root, tree.level)
            }
        };
        if self.streams_for(exponent).is_none() {
            return Ok((cells, level));
        }
        let pair = tree.store.join(streams::pair_of(layers.unwrap_or([cells, EMPTY])))?;
        self.keep_layers(tree, pair);
        Ok((pair, level))
    }

    /// Makes the result of a jump, of this level, the tree's cells.
    fn finish_jump(&mut self, tree: &mut Quadtree, result: Id, level: u32) -> Result<()> {
        let cells = streams::merged(&mut tree.store, result, level)?;
        match self.torus {
            Some(torus) => torus.store_first_copy(tree, cells, level)?,
            None => (tree.root, tree.level) = (cells, level),
        }
        self.keep_layers(tree, result);
        Ok(())
    }

    /// On the plane, a jump starts from the root and ends in the next one. So if it has a pair for
    /// either, the next slice can use those layers.
    fn keep_layers(&mut self, tree: &Quadtree, id: Id) {
        self.layers = RootLayers::new(tree, id).filter(|_| self.torus.is_none());
    }

    /// Returns whether the jump is done.
    fn jump(
        &mut self,
        tree: &mut Quadtree,
        pending: &mut PendingJump,
        deadline: Instant,
    ) -> Result<bool> {
        if !tree.store.fill_indexes(Some(deadline)) {
            return Ok(false);
        }
        let exponent = pending.exponent;
        if self.stream_selector.as_ref().is_some_and(|selector| selector.wants_samples(exponent)) {
            self.look_for_streams(&mut tree.store, exponent);
        }
        let (mut start, level) = tree.retry_after_gc(|tree| self.start_of_jump(tree, exponent))?;
        self.slices = (self.slices + 1) % (1 << 31);
        let jump = self.slice(&mut tree.store, exponent, deadline);
        let result = match pending.elapsed > SLICE && jump.is_parallel {
            // A long jump often has work for one thread only, which another can spare page faults.
            true => rayon::join(|| jump.result(start, level), || jump.store.touch_next_pages()).0,
            false => jump.result(start, level),
        };
        let stop = jump.stop.into_inner();
        let mut in_progress = jump.in_progress.into_inner().unwrap_or_else(PoisonError::into_inner);
        self.last_start = (tree.root, tree.level);
        let outcome = match (result, stop) {
            (Ok(result), _) => self.finish_jump(tree, result, level - 1).map(|()| true),
            (_, Some(StopReason::PoolFull(kind))) => tree.store.grow(kind).map(|()| false),
            _ => Ok(false),
        };
        match outcome {
            Err(Error::OutOfMemory { .. })
                if pending.collections < MAX_COLLECTIONS_WHEN_SHORTEST =>
            {
                pending.collections += 1;
                in_progress.push(start);
                gc::collect(tree, &mut start, &in_progress, self.has_quick_gc)?;
                self.keep_layers(tree, start);
                Ok(false)
            }
            outcome => outcome,
        }
    }
}
