//! One slice of work on a jump of 2^n generations.
//!
//! The *result* of a node of level L is its middle, of level L - 1, after 2^min(n, L - 2)
//! generations. It comes from two rounds: the results of the nine overlapping squares of level
//! L - 1 in the node, and then those of the four squares that these make up. If the jump is shorter
//! than the node allows, the first round only takes the middles.
//!
//! Nodes go through this a batch at a time. So the store can prefetch, the smallest nodes fill the
//! vectors, and half a batch can go to another thread.
//!
//! A node's memo has its result in the low half and the exponent of that result's generations in the
//! high half, so no result is ever taken for that of another step. A thread that starts on a node
//! leaves a *claim* there. Others put that node off, and do it themselves only if it is still not
//! done when they need it. No thread ever waits, and both would get the same result.

use std::cell::RefCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::Instant;

use crate::engine::cpu::blocks::BlockStepper;
use crate::pattern::quadtree::intern::{Full, Probes, Shared};
use crate::pattern::quadtree::leaf::{LEAF_LEVEL, PLANE_WORDS};
use crate::pattern::quadtree::store::{EMPTY, Id, Kind, pack};

/// A longer batch is split in two.
const MAX_BATCH: usize = 32;

/// The clock is read after each batch that is long, or of this level or above.
const TIMED_LEVEL: u32 = LEAF_LEVEL + 4;

const CLAIM: u64 = 1 << 63;

/// The exponent of the generations of a memo's result, if it has one.
pub(super) fn exponent_of(memo: u64) -> Option<u32> {
    ((memo >> 32) as u32).checked_sub(1).filter(|_| memo & CLAIM == 0)
}

/// Why a slice ended before the jump did.
#[derive(Clone, Copy)]
pub(super) enum Stop {
    Late,
    Full(Kind),
}

/// The reason is in `Jump::stop`.
pub(super) struct Stopped;

/// The lists of one batch.
#[derive(Default)]
struct Lists {
    keys: Vec<[u64; 2]>,
    ids: Vec<Id>,
    squares: Vec<Id>,
    words: Vec<u64>,
    /// The squares whose results are missing.
    claimed: Vec<Id>,
    put_off: Vec<Id>,
    probes: Probes,
}

thread_local! {
    #[expect(clippy::vec_box, reason = "they are moved in and out for every batch")]
    static SPARE_LISTS: RefCell<Vec<Box<Lists>>> = const { RefCell::new(Vec::new()) };
}

/// Inlined, it would take its room in every frame of the recursion.
#[inline(never)]
fn new_lists() -> Box<Lists> {
    Box::default()
}

pub(super) struct Jump<'a> {
    pub store: Shared<'a>,
    pub stepper: &'a BlockStepper,
    pub exponent: u32,
    /// Claims from earlier slices are void.
    pub slice: u32,
    pub deadline: Instant,
    pub is_parallel: bool,
    pub stop: OnceLock<Stop>,
    /// After a stop, the squares that were being worked on, whose results the next slice needs.
    pub in_hand: Mutex<Vec<Id>>,
}

impl Jump<'_> {
    pub fn result(&self, id: Id, level: u32) -> Result<Id, Stopped> {
        let mut lists = Lists { squares: vec![id], ..Lists::default() };
        self.replace_by_results(level, &mut lists)?;
        Ok(lists.squares[0])
    }

    fn exponent_at(&self, level: u32) -> u32 {
        self.exponent.min(level - 2)
    }

    /// The high half of a memo that holds a result for this level.
    fn stamp(&self, level: u32) -> u64 {
        u64::from(self.exponent_at(level) + 1)
    }

    fn stopped(&self, stop: Stop) -> Stopped {
        self.stop.get_or_init(|| stop);
        Stopped
    }

    fn room(&self, interned: Result<(), Full>) -> Result<(), Stopped> {
        interned.map_err(|Full(kind)| self.stopped(Stop::Full(kind)))
    }

    /// Replaces each of the `squares` by its result.
    fn replace_by_results(&self, level: u32, lists: &mut Lists) -> Result<(), Stopped> {
        let Lists { squares, claimed, put_off, .. } = lists;
        let (stamp, claim) = (self.stamp(level), CLAIM | u64::from(self.slice) << 32);
        let is_missing =
            |id: Id| (id != EMPTY) & (self.store.memo(id).load(Acquire) >> 32 != stamp);
        let mut missing = 0;
        claimed.resize(squares.len(), EMPTY);
        for &id in squares.iter() {
            claimed[missing] = id;
            missing += usize::from(is_missing(id));
        }
        if missing > 0 {
            claimed.truncate(missing);
            put_off.clear();
            claimed.retain(|&id| {
                let (memo, old) = (self.store.memo(id), self.store.memo(id).load(Relaxed));
                let is_free = old != claim && old >> 32 != stamp;
                let is_ours =
                    is_free && memo.compare_exchange(old, claim, Relaxed, Relaxed).is_ok();
                put_off.extend((!is_ours).then_some(id));
                is_ours
            });
            let outcome = self.compute(level, claimed).and_then(|()| {
                put_off.retain(|&id| is_missing(id));
                put_off.sort_unstable();
                put_off.dedup();
                self.compute(level, put_off)
            });
            if outcome.is_err() {
                self.in_hand.lock().unwrap_or_else(PoisonError::into_inner).extend(&*squares);
                return outcome;
            }
        }
        squares.iter_mut().for_each(|id| *id = self.store.memo(*id).load(Acquire) as Id);
        Ok(())
    }

    /// Puts the result of each node in its memo.
    fn compute(&self, level: u32, nodes: &[Id]) -> Result<(), Stopped> {
        if nodes.is_empty() {
            return Ok(());
        }
        if self.stop.get().is_some() {
            return Err(Stopped);
        }
        if nodes.len() > MAX_BATCH && level > LEAF_LEVEL + 1 {
            let (first, second) = nodes.split_at(nodes.len() / 2);
            if !self.is_parallel {
                return self.compute(level, first).and_then(|()| self.compute(level, second));
            }
            let both = rayon::join(|| self.compute(level, first), || self.compute(level, second));
            return both.0.and(both.1);
        }
        let mut lists = SPARE_LISTS.with_borrow_mut(Vec::pop).unwrap_or_else(new_lists);
        let outcome = match level == LEAF_LEVEL + 1 {
            true => self.step_blocks(nodes, &mut lists),
            false => self.step_nodes(level, nodes, &mut lists),
        };
        if outcome.is_ok() {
            let stamp = self.stamp(level) << 32;
            for (&id, &result) in nodes.iter().zip(&lists.ids) {
                self.store.memo(id).store(stamp | u64::from(result), Release);
            }
        }
        SPARE_LISTS.with_borrow_mut(|spare| spare.push(lists));
        // Only after some work, so that every slice gets further.
        let is_timed = level >= TIMED_LEVEL || nodes.len() > MAX_BATCH / 2;
        if is_timed && Instant::now() > self.deadline {
            self.stopped(Stop::Late);
        }
        outcome
    }

    /// Leaves the results in `ids`.
    fn step_blocks(&self, nodes: &[Id], lists: &mut Lists) -> Result<(), Stopped> {
        let Lists { ids, words, probes, .. } = lists;
        self.prefetch_quarters(Kind::Leaf, nodes);
        words.resize(nodes.len() * self.store.leaf_words(), 0);
        self.stepper.step(
            nodes,
            #[inline(always)]
            |&id, plane| {
                let ([nw, ne, sw, se], store) = (self.store.quarters(id), &self.store);
                [
                    store.plane(nw, plane),
                    store.plane(ne, plane),
                    store.plane(sw, plane),
                    store.plane(se, plane),
                ]
            },
            1 << self.exponent_at(LEAF_LEVEL + 1),
            words,
        );
        ids.resize(nodes.len(), EMPTY);
        self.room(self.store.intern_leaves(words, ids, probes))
    }

    /// Leaves the results in `ids`.
    fn step_nodes(&self, level: u32, nodes: &[Id], lists: &mut Lists) -> Result<(), Stopped> {
        self.prefetch_quarters(Kind::Node, nodes);
        if self.exponent_at(level) == level - 2 {
            self.find_nine(nodes, lists)?;
            self.replace_by_results(level - 1, lists)?;
        } else {
            self.find_nine_middles(level, nodes, lists)?;
        }
        let Lists { keys, squares, probes, .. } = lists;
        keys.resize(4 * nodes.len(), [0; 2]);
        for (four, &[a, b, c, d, e, f, g, h, i]) in
            keys.as_chunks_mut().0.iter_mut().zip(squares.as_chunks().0)
        {
            *four =
                [pack([a, b, d, e]), pack([b, c, e, f]), pack([d, e, g, h]), pack([e, f, h, i])];
        }
        squares.truncate(keys.len());
        self.room(self.store.intern_nodes(keys, squares, probes))?;
        self.replace_by_results(level - 1, lists)?;

        let Lists { keys, ids, squares, probes, .. } = lists;
        keys.clear();
        keys.extend(squares.as_chunks().0.iter().map(|&four| pack(four)));
        ids.resize(nodes.len(), EMPTY);
        self.room(self.store.intern_nodes(keys, ids, probes))
    }

    #[inline(always)]
    fn prefetch_quarters(&self, kind: Kind, nodes: &[Id]) {
        for &id in nodes {
            for quarter in self.store.quarters(id) {
                self.store.prefetch(kind, quarter);
            }
        }
    }

    /// The quarters of each of the nine squares in a node, in reading order.
    #[inline(always)]
    fn nine_in(&self, id: Id) -> [[Id; 4]; 9] {
        let ([nw, ne, sw, se], store) = (self.store.quarters(id), &self.store);
        let [a, b, c, d] =
            [store.quarters(nw), store.quarters(ne), store.quarters(sw), store.quarters(se)];
        let across = |west: [Id; 4], east: [Id; 4]| [west[1], east[0], west[3], east[2]];
        let down = |north: [Id; 4], south: [Id; 4]| [north[2], north[3], south[0], south[1]];
        [a, across(a, b), b, down(a, c), [a[3], b[2], c[1], d[0]], down(b, d), c, across(c, d), d]
    }

    /// Puts the nine squares of each node in `squares`. Four of them are its quarters.
    fn find_nine(&self, nodes: &[Id], lists: &mut Lists) -> Result<(), Stopped> {
        let Lists { keys, ids, squares, probes, .. } = lists;
        keys.resize(5 * nodes.len(), [0; 2]);
        for (five, &id) in keys.as_chunks_mut().0.iter_mut().zip(nodes) {
            let [_, north, _, west, middle, east, _, south, _] = self.nine_in(id);
            *five = [pack(north), pack(west), pack(middle), pack(east), pack(south)];
        }
        ids.resize(keys.len(), EMPTY);
        self.room(self.store.intern_nodes(keys, ids, probes))?;
        squares.resize(9 * nodes.len(), EMPTY);
        let nines = squares.as_chunks_mut().0.iter_mut();
        for ((nine, &id), &[north, west, middle, east, south]) in
            nines.zip(nodes).zip(ids.as_chunks().0)
        {
            let [nw, ne, sw, se] = self.store.quarters(id);
            *nine = [nw, north, ne, west, middle, east, sw, south, se];
        }
        Ok(())
    }

    /// Puts the middles of the nine squares of each node in `squares`.
    fn find_nine_middles(
        &self,
        level: u32,
        nodes: &[Id],
        lists: &mut Lists,
    ) -> Result<(), Stopped> {
        let Lists { keys, squares, words, probes, .. } = lists;
        let all = nodes.iter().flat_map(|&id| self.nine_in(id));
        squares.resize(9 * nodes.len(), EMPTY);
        if level == LEAF_LEVEL + 2 {
            let planes = 0..self.store.leaf_words() / PLANE_WORDS;
            words.clear();
            for four in all {
                for plane in planes.clone() {
                    words.extend(middle_of_leaves(four.map(|id| self.store.plane(id, plane))));
                }
            }
            return self.room(self.store.intern_leaves(words, squares, probes));
        }
        let inner = |four: [Id; 4]| std::array::from_fn(|at| self.store.quarters(four[at])[3 - at]);
        keys.clear();
        keys.extend(all.map(|four| pack(inner(four))));
        self.room(self.store.intern_nodes(keys, squares, probes))
    }
}

fn middle_of_leaves([nw, ne, sw, se]: [[u64; PLANE_WORDS]; 4]) -> [u64; PLANE_WORDS] {
    const WEST_HALVES: u64 = 0x00FF_00FF_00FF_00FF;
    let across = |west: u64, east: u64| west >> 8 & WEST_HALVES | (east & WEST_HALVES) << 8;
    [across(nw[2], ne[2]), across(nw[3], ne[3]), across(sw[0], se[0]), across(sw[1], se[1])]
}
