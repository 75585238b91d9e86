//! HashLife (Gosper, 1984): the future of a square is computed once, and remembered with it.
//!
//! A run is a series of jumps, each a power of two. They start short and double, so that a run
//! shows progress, and each leaves a multiple of its length to go, so that results come again. A jump
//! may take many slices. Each starts from the root anew, and finds in the memos what is done.

mod jump;
mod torus;

use std::sync::{Arc, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::cpu::blocks::BlockStepper;
use super::cpu::simd::Simd;
use super::cpu::{CpuOptions, on_pool};
use super::pacer::SLICE;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::quadtree::Quadtree;
use crate::pattern::quadtree::store::{EMPTY, Id, LEAF_LEVEL};
use crate::rule::{Family, Rule};
use jump::{Jump, Stop};
use torus::Torus;

/// The smallest nodes go this far in one piece.
const FIRST_EXPONENT: u32 = LEAF_LEVEL - 1;

/// Jumps double while they take less than this, and in any case after so many of one length.
const QUICK_JUMP: Duration = Duration::from_millis(250);
const MAX_REPEATS: u32 = 4;

/// A collection that keeps more than this share of the cap forgets results too. If that is not
/// enough to come under the second share, the jump is too long.
const ROOMY_SHARE: f64 = 0.5;
const TIGHT_SHARE: f64 = 0.8;

/// Why HashLife cannot step this world, if it cannot.
pub(crate) fn objection(grid: Grid, rule: &Rule) -> Option<String> {
    let fits_grid = grid.topology == Topology::Infinite
        || grid.wraps() && grid.width.is_power_of_two() && grid.height.is_power_of_two();
    let reason = match rule.family() {
        Family::Ranged(_) | Family::Cyclic(_) | Family::Rainbow => {
            format!("{rule}: it takes no Larger than Life, cyclic or Rainbow rule")
        }
        Family::TwoState(two) if two.stored_phases()[0] != two.stored_phases()[1] => {
            format!("{rule}: with B0 and no S8, even and odd generations differ")
        }
        _ if !rule.keeps_empty() => format!("{rule}: empty space comes to life under it"),
        _ if !fits_grid => {
            format!(
                "a {grid}: it takes the infinite plane, or a torus whose sides are powers of two"
            )
        }
        _ => return None,
    };
    Some(format!("HashLife cannot run {reason}\n--engine auto chooses an engine that can"))
}

/// The jump that is under way.
struct Attempt {
    /// The cells that it starts from.
    root: Id,
    exponent: u32,
    took: Duration,
}

/// What has been learnt of the pattern, for the next jump.
#[derive(Clone, Default)]
struct Gait {
    doublings: u32,
    repeats: u32,
    /// Longer jumps did not fit in memory.
    ceiling: Option<u32>,
    /// Of the last jump that was as long as it could be.
    seconds_per_generation: Option<f64>,
}

pub(crate) struct HashLife {
    torus: Option<Torus>,
    stepper: BlockStepper,
    pool: Option<Arc<rayon::ThreadPool>>,
    gait: Gait,
    attempt: Option<Attempt>,
    slices: u32,
}

impl HashLife {
    /// There is no `objection`.
    pub fn new(grid: Grid, rule: &Rule, options: CpuOptions) -> Result<Self> {
        Ok(Self {
            torus: grid.is_finite().then(|| Torus::of(grid)),
            stepper: BlockStepper::new(rule, options.simd.unwrap_or_else(Simd::fastest)),
            pool: options.pool()?,
            gait: Gait::default(),
            attempt: None,
            slices: 0,
        })
    }

    /// The tree has other cells, of which nothing is known.
    pub fn start_over(&mut self) {
        (self.gait, self.attempt) = (Gait::default(), None);
    }

    pub fn weight(&self) -> u32 {
        self.stepper.weight()
    }

    /// What a generation costs of late. A jump that is overdue counts with what it has taken.
    pub fn seconds_per_generation(&self) -> Option<f64> {
        let so_far =
            self.attempt.as_ref().map(|attempt| per_generation(attempt.took, attempt.exponent));
        self.gait.seconds_per_generation.into_iter().chain(so_far).reduce(f64::max)
    }

    /// Works for about one time slice towards `most` more generations, and returns how many it
    /// finished. After an error the tree is as it was.
    pub fn advance_some(&mut self, tree: &mut Quadtree, most: &BigUint) -> Result<BigUint> {
        let (deadline, pool) = (Instant::now() + SLICE, self.pool.clone());
        let mut done = BigUint::ZERO;
        let outcome = on_pool(pool.as_deref(), || {
            while done < *most && Instant::now() < deadline {
                if tree.root == EMPTY {
                    done = most.clone();
                } else {
                    done += self.work_on_jump(tree, &(most - &done), deadline)?;
                }
            }
            Ok(())
        });
        // An error comes again in the next call, when the generations have been counted.
        if done == BigUint::ZERO { outcome.map(|()| done) } else { Ok(done) }
    }

    fn longest_exponent(&self) -> u32 {
        (FIRST_EXPONENT + self.gait.doublings).min(self.gait.ceiling.unwrap_or(u32::MAX))
    }

    fn work_on_jump(
        &mut self,
        tree: &mut Quadtree,
        most: &BigUint,
        deadline: Instant,
    ) -> Result<BigUint> {
        let started = Instant::now();
        let fitting = most.bits() as u32 - 1;
        let mut attempt = self
            .attempt
            .take()
            .filter(|old| old.root == tree.root && old.exponent <= fitting)
            .unwrap_or_else(|| {
                let aligned = most.trailing_zeros().unwrap_or(0) as u32;
                let exponent = self.longest_exponent().min(aligned);
                Attempt { root: tree.root, exponent, took: Duration::ZERO }
            });
        let exponent = attempt.exponent;
        let is_done = match self.jump(tree, exponent, deadline) {
            Err(Error::OutOfMemory { .. }) if exponent > 0 => {
                self.gait.ceiling = Some(exponent / 2);
                return Ok(BigUint::ZERO);
            }
            outcome => outcome?,
        };
        attempt.took += started.elapsed();
        if !is_done {
            self.attempt = Some(Attempt { root: tree.root, ..attempt });
            return Ok(BigUint::ZERO);
        }
        let (generations, is_longest) =
            (BigUint::from(1_u8) << exponent, exponent == self.longest_exponent());
        let gait = &mut self.gait;
        if is_longest || exponent == fitting {
            gait.seconds_per_generation = Some(per_generation(attempt.took, exponent));
        }
        gait.repeats += u32::from(is_longest);
        if is_longest && (attempt.took < QUICK_JUMP || gait.repeats >= MAX_REPEATS) {
            (gait.doublings, gait.repeats) = (exponent.max(FIRST_EXPONENT) - FIRST_EXPONENT + 1, 0);
        }
        Ok(generations)
    }

    /// Returns whether the jump is done.
    fn jump(&mut self, tree: &mut Quadtree, exponent: u32, deadline: Instant) -> Result<bool> {
        let (start, level) = tree.with_room(|tree| match self.torus {
            Some(torus) => torus.unroll(tree, exponent),
            None => {
                // Nothing may leave the result, which is the root's middle.
                while tree.level < exponent.max(LEAF_LEVEL) + 3 || !tree.is_within_middle(2) {
                    tree.expand()?;
                }
                Ok((tree.root, tree.level))
            }
        })?;
        let threads = rayon::current_num_threads();
        self.slices = (self.slices + 1) % (1 << 31);
        let jump = Jump {
            store: tree.store.shared(threads),
            stepper: &self.stepper,
            exponent,
            slice: self.slices,
            deadline,
            is_parallel: threads > 1,
            stop: OnceLock::new(),
            in_hand: Default::default(),
        };
        let (result, stop) = (jump.result(start, level), jump.stop.into_inner());
        let mut in_hand = jump.in_hand.into_inner().unwrap_or_else(PoisonError::into_inner);
        let room = match (result, stop, self.torus) {
            (Ok(result), _, None) => {
                (tree.root, tree.level) = (result, level - 1);
                return Ok(true);
            }
            (Ok(result), _, Some(torus)) => {
                in_hand.push(start);
                torus.roll_up(tree, result, level - 1).map(|()| true)
            }
            (_, Some(Stop::Full(kind)), _) => tree.store.grow(kind).map(|()| false),
            _ => Ok(false),
        };
        match room {
            Err(Error::OutOfMemory { .. }) => collect(tree, in_hand).map(|()| false),
            outcome => outcome,
        }
    }
}

/// Frees as little as leaves room to go on.
fn collect(tree: &mut Quadtree, mut needed: Vec<Id>) -> Result<()> {
    let store = &mut tree.store;
    needed.extend(needed.iter().map(|&id| store.memo_square(id)).collect::<Vec<Id>>());
    needed.push(tree.root);
    let mut marks = store.mark(&needed, true);
    if store.share_marked(&marks) > ROOMY_SHARE {
        marks = store.mark(&needed, false);
    }
    let fits = store.share_marked(&marks) <= TIGHT_SHARE;
    if !fits {
        marks = store.mark(&[tree.root], false);
    }
    store.sweep(&marks, std::slice::from_mut(&mut tree.root));
    if fits { Ok(()) } else { Err(Error::OutOfMemory { cap_bytes: store.cap_bytes() }) }
}

fn per_generation(took: Duration, exponent: u32) -> f64 {
    took.as_secs_f64() / f64::from(exponent).exp2()
}
