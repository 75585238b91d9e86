//! The HashLife recursion: one time slice of a jump of 2^n generations.
//!
//! The result of a node of level L is its centre, of level L - 1, after 2^min(n, L - 2)
//! generations. It takes two rounds. The first finds the results of the node's nine overlapping
//! subnodes of level L - 1. These are joined into four nodes, and the second round finds their
//! results, which are the children of the answer. If the jump is shorter than the node allows, the
//! first round takes the centres of the nine without advancing them. Nodes of 32x32 cells are
//! simulated directly.
//!
//! Nodes are processed in batches. That lets the store prefetch, fills the SIMD vectors with the
//! smallest nodes, and lets another thread take half a batch.
//!
//! A node's 64-bit *memo* has its result in the low half and a *tag* in the high half. The tag
//! gives the result's number of generations, so results of different jump lengths are never
//! confused. A thread that starts on a node writes a *claim* there. Other threads defer that node,
//! and compute it themselves only if it is still unfinished when they need it. No thread ever
//! waits, and duplicated work gives the same result.

use std::cell::RefCell;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Mutex, OnceLock, PoisonError};

use super::streams::{Streams, layers_in};
use super::table::TableStepper;
use crate::engine::cpu::blocks::BlockStepper;
use crate::pattern::quadtree::intern::{PoolFull, ProbeBuffer, SharedStore};
use crate::pattern::quadtree::leaf::{LEAF_LEVEL, PLANE_WORDS};
use crate::pattern::quadtree::store::{EMPTY, EntryKind, Id, pack};
use crate::pattern::quadtree::{inner_children, nine_subnodes, overlapping_fours};
use crate::platform::Instant;

/// A longer batch is split in two.
const MAX_BATCH: usize = 32;

/// The clock is read after each batch that is long, or of this level or above.
const TIMED_LEVEL: u32 = LEAF_LEVEL + 4;

const CLAIM: u64 = 1 << 63;

/// The high half of a memo whose result spans 2^exponent generations.
pub(super) fn tag_of(exponent: u32) -> u64 {
    u64::from(exponent + 1)
}

/// The base-2 logarithm of the generations that a memo's result spans, if it has a result.
pub(super) fn exponent_of(memo: u64) -> Option<u32> {
    ((memo >> 32) as u32).checked_sub(1).filter(|_| memo & CLAIM == 0)
}

/// Why a slice ended before the jump did.
#[derive(Clone, Copy)]
pub(super) enum StopReason {
    Deadline,
    PoolFull(EntryKind),
}

/// The reason is in `Jump::stop`.
pub(super) struct Stopped;

/// Scratch space for one batch.
#[derive(Default)]
pub(super) struct BatchBuffers {
    pub keys: Vec<[u64; 2]>,
    pub ids: Vec<Id>,
    pub subnodes: Vec<Id>,
    words: Vec<u64>,
    /// The nodes without a result that this thread has claimed, and those that another has.
    claimed: Vec<Id>,
    deferred: Vec<Id>,
    pub probes: ProbeBuffer,
}

thread_local! {
    #[expect(clippy::vec_box, reason = "they are moved in and out for every batch")]
    static BUFFER_POOL: RefCell<Vec<Box<BatchBuffers>>> = const { RefCell::new(Vec::new()) };
}

/// If this were inlined, it would enlarge every stack frame of the recursion.
#[inline(never)]
fn new_buffers() -> Box<BatchBuffers> {
    Box::default()
}

pub(super) struct Jump<'a> {
    pub store: SharedStore<'a>,
    pub stepper: &'a BlockStepper,
    pub table: Option<&'a TableStepper>,
    /// It is there if the jump starts from a pair of layers.
    pub streams: Option<&'a Streams>,
    pub exponent: u32,
    /// The number of this slice. Claims from earlier slices are ignored.
    pub slice: u32,
    pub deadline: Instant,
    pub is_parallel: bool,
    pub stop: OnceLock<StopReason>,
    /// After a stop, the nodes that were being worked on. The next slice needs their results.
    pub in_progress: Mutex<Vec<Id>>,
}

impl Jump<'_> {
    pub fn result(&self, id: Id, level: u32) -> Result<Id, Stopped> {
        let mut buffers = BatchBuffers { subnodes: vec![id], ..BatchBuffers::default() };
        self.replace_by_results(level, &mut buffers)?;
        Ok(buffers.subnodes[0])
    }

    pub fn exponent_at(&self, level: u32) -> u32 {
        self.exponent.min(level - 2)
    }

    /// The high half of a memo that holds a result for this level.
    fn tag(&self, level: u32) -> u64 {
        tag_of(self.exponent_at(level))
    }

    fn stopped(&self, stop: StopReason) -> Stopped {
        self.stop.get_or_init(|| stop);
        Stopped
    }

    pub fn check_stop(&self) -> Result<(), Stopped> {
        self.stop.get().map_or(Ok(()), |_| Err(Stopped))
    }

    /// It is called after some work, so that every slice makes progress.
    pub fn check_clock(&self) {
        if Instant::now() > self.deadline {
            self.stopped(StopReason::Deadline);
        }
    }

    pub fn stop_if_full<T>(&self, interned: Result<T, PoolFull>) -> Result<T, Stopped> {
        interned.map_err(|PoolFull(kind)| self.stopped(StopReason::PoolFull(kind)))
    }

    /// Replaces each of `buffers.subnodes` by its result.
    pub fn replace_by_results(
        &self,
        level: u32,
        buffers: &mut BatchBuffers,
    ) -> Result<(), Stopped> {
        let BatchBuffers { subnodes, claimed, deferred, .. } = buffers;
        let (tag, claim) = (self.tag(level), CLAIM | u64::from(self.slice) << 32);
        let is_missing = |id: Id| (id != EMPTY) & (self.store.memo(id).load(Acquire) >> 32 != tag);
        let mut missing = 0;
        claimed.resize(subnodes.len(), EMPTY);
        for &id in subnodes.iter() {
            claimed[missing] = id;
            missing += usize::from(is_missing(id));
        }
        if missing > 0 {
            claimed.truncate(missing);
            deferred.clear();
            claimed.retain(|&id| {
                let (memo, old) = (self.store.memo(id), self.store.memo(id).load(Relaxed));
                let is_free = old != claim && old >> 32 != tag;
                let is_ours =
                    is_free && memo.compare_exchange(old, claim, Relaxed, Relaxed).is_ok();
                deferred.extend((!is_ours).then_some(id));
                is_ours
            });
            let outcome = self.compute(level, claimed).and_then(|()| {
                deferred.retain(|&id| is_missing(id));
                deferred.sort_unstable();
                deferred.dedup();
                self.compute(level, deferred)
            });
            if outcome.is_err() {
                self.in_progress.lock().unwrap_or_else(PoisonError::into_inner).extend(&*subnodes);
                return outcome;
            }
        }
        subnodes.iter_mut().for_each(|id| *id = self.store.memo(*id).load(Acquire) as Id);
        Ok(())
    }

    /// Puts the result of each node in its memo.
    fn compute(&self, level: u32, nodes: &[Id]) -> Result<(), Stopped> {
        if nodes.is_empty() {
            return Ok(());
        }
        self.check_stop()?;
        if nodes.len() > MAX_BATCH && level > LEAF_LEVEL + 1 {
            let (first, second) = nodes.split_at(nodes.len() / 2);
            if !self.is_parallel {
                return self.compute(level, first).and_then(|()| self.compute(level, second));
            }
            let both = rayon::join(|| self.compute(level, first), || self.compute(level, second));
            return both.0.and(both.1);
        }
        let mut buffers = BUFFER_POOL.with_borrow_mut(Vec::pop).unwrap_or_else(new_buffers);
        let outcome = match self.streams {
            _ if level == LEAF_LEVEL + 1 => self.step_blocks(nodes, &mut buffers),
            Some(streams) if layers_in(self.store.children(nodes[0])).is_some() => {
                self.step_pairs(streams, level, nodes, &mut buffers)
            }
            _ => self.step_nodes(level, nodes, &mut buffers, Self::replace_by_results),
        };
        if outcome.is_ok() {
            let tag = self.tag(level) << 32;
            for (&id, &result) in nodes.iter().zip(&buffers.ids) {
                self.store.memo(id).store(tag | u64::from(result), Release);
            }
        }
        BUFFER_POOL.with_borrow_mut(|spare| spare.push(buffers));
        if level >= TIMED_LEVEL || nodes.len() > MAX_BATCH / 2 {
            self.check_clock();
        }
        outcome
    }

    /// The base case: simulates nodes of 32x32 cells, and leaves the results in `ids`.
    fn step_blocks(&self, nodes: &[Id], buffers: &mut BatchBuffers) -> Result<(), Stopped> {
        let BatchBuffers { ids, words, probes, .. } = buffers;
        let exponent = self.exponent_at(LEAF_LEVEL + 1);
        ids.resize(nodes.len(), EMPTY);
        if let Some(table) = self.table {
            return self.stop_if_full(table.step(&self.store, nodes, exponent, ids));
        }
        self.prefetch_children(EntryKind::Leaf, nodes);
        words.resize(nodes.len() * self.store.leaf_words(), 0);
        self.stepper.step(
            nodes,
            #[inline(always)]
            |&id, plane| {
                let ([nw, ne, sw, se], store) = (self.store.children(id), &self.store);
                [
                    store.plane(nw, plane),
                    store.plane(ne, plane),
                    store.plane(sw, plane),
                    store.plane(se, plane),
                ]
            },
            1 << exponent,
            words,
        );
        self.stop_if_full(self.store.intern_leaves(words, ids, probes))
    }

    /// The recursive case. `advance` replaces the `subnodes` of a level by their results. Leaves
    /// the results in `ids`.
    pub fn step_nodes(
        &self,
        level: u32,
        nodes: &[Id],
        buffers: &mut BatchBuffers,
        advance: impl Fn(&Self, u32, &mut BatchBuffers) -> Result<(), Stopped>,
    ) -> Result<(), Stopped> {
        self.prefetch_children(EntryKind::Node, nodes);
        if self.exponent_at(level) == level - 2 {
            self.find_subnodes(nodes, buffers)?;
            advance(self, level - 1, buffers)?;
        } else {
            self.find_subnode_centres(level, nodes, buffers)?;
        }
        let BatchBuffers { keys, subnodes, probes, .. } = buffers;
        keys.resize(4 * nodes.len(), [0; 2]);
        for (four, &nine) in keys.as_chunks_mut().0.iter_mut().zip(subnodes.as_chunks().0) {
            *four = overlapping_fours(nine).map(pack);
        }
        subnodes.truncate(keys.len());
        self.stop_if_full(self.store.intern_nodes(keys, subnodes, probes))?;
        advance(self, level - 1, buffers)?;

        let BatchBuffers { keys, ids, subnodes, probes, .. } = buffers;
        keys.clear();
        keys.extend(subnodes.as_chunks().0.iter().map(|&four| pack(four)));
        ids.resize(nodes.len(), EMPTY);
        self.stop_if_full(self.store.intern_nodes(keys, ids, probes))
    }

    #[inline(always)]
    fn prefetch_children(&self, kind: EntryKind, nodes: &[Id]) {
        for &id in nodes {
            for child in self.store.children(id) {
                self.store.prefetch(kind, child);
            }
        }
    }

    /// Puts the nine subnodes of each node in `subnodes`. Four of them are its children.
    fn find_subnodes(&self, nodes: &[Id], buffers: &mut BatchBuffers) -> Result<(), Stopped> {
        let BatchBuffers { keys, ids, subnodes, probes, .. } = buffers;
        keys.resize(5 * nodes.len(), [0; 2]);
        for (five, &id) in keys.as_chunks_mut().0.iter_mut().zip(nodes) {
            let [_, north, _, west, centre, east, _, south, _] =
                nine_subnodes(self.store.grandchildren(id));
            *five = [pack(north), pack(west), pack(centre), pack(east), pack(south)];
        }
        ids.resize(keys.len(), EMPTY);
        self.stop_if_full(self.store.intern_nodes(keys, ids, probes))?;
        subnodes.resize(9 * nodes.len(), EMPTY);
        let nines = subnodes.as_chunks_mut().0.iter_mut();
        for ((nine, &id), &[north, west, centre, east, south]) in
            nines.zip(nodes).zip(ids.as_chunks().0)
        {
            let [nw, ne, sw, se] = self.store.children(id);
            *nine = [nw, north, ne, west, centre, east, sw, south, se];
        }
        Ok(())
    }

    /// Puts the centres of the nine subnodes of each node in `subnodes`.
    fn find_subnode_centres(
        &self,
        level: u32,
        nodes: &[Id],
        buffers: &mut BatchBuffers,
    ) -> Result<(), Stopped> {
        let BatchBuffers { keys, subnodes, words, probes, .. } = buffers;
        let all = nodes.iter().flat_map(|&id| nine_subnodes(self.store.grandchildren(id)));
        subnodes.resize(9 * nodes.len(), EMPTY);
        if level == LEAF_LEVEL + 2 {
            let planes = 0..self.store.leaf_words() / PLANE_WORDS;
            words.clear();
            for four in all {
                for plane in planes.clone() {
                    words.extend(centre_of_leaves(four.map(|id| self.store.plane(id, plane))));
                }
            }
            return self.stop_if_full(self.store.intern_leaves(words, subnodes, probes));
        }
        let inner = |four: [Id; 4]| inner_children(four.map(|id| self.store.children(id)));
        keys.clear();
        keys.extend(all.map(|four| pack(inner(four))));
        self.stop_if_full(self.store.intern_nodes(keys, subnodes, probes))
    }
}

fn centre_of_leaves([nw, ne, sw, se]: [[u64; PLANE_WORDS]; 4]) -> [u64; PLANE_WORDS] {
    const WEST_HALVES: u64 = 0x00FF_00FF_00FF_00FF;
    let across = |west: u64, east: u64| west >> 8 & WEST_HALVES | (east & WEST_HALVES) << 8;
    [across(nw[2], ne[2]), across(nw[3], ne[3]), across(sw[0], se[0]), across(sw[1], se[1])]
}
