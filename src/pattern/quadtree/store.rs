//! Keeps each distinct node once, within a cap on memory.
//!
//! One *arena* of words has the inner nodes from its front and the leaves from its back, so that
//! either kind can take the room that the other leaves. An inner node is three words: its northern
//! children, its southern ones, and a memo for HashLife. Each kind has a *pool*, whose index finds
//! a node by its content (see `intern.rs`).

use std::ops::Range;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use crossbeam_utils::CachePadded;
use rayon::prelude::*;
use zerocopy::FromBytes;

use super::intern::{HashIndex, SharedStore};
use super::leaf::{LEAF_LEVEL, LEAF_SIDE, PLANE_WORDS, flip_leaf_row};
use super::padded_children;
use crate::error::{Error, Result};
use crate::pattern::bitmap::Bitmap;
use crate::platform::Instant;
use crate::platform::memory::{self, Pages};

/// A node's number, or a leaf's with `LEAF_FLAG`.
pub(crate) type Id = u32;

/// The empty node of any level.
pub(crate) const EMPTY: Id = 0;
pub(super) const LEAF_FLAG: Id = 1 << 31;

/// No node has this id, and garbage collection leaves it alone. It marks the entries that HashLife
/// keeps among the nodes for other ends.
pub(crate) const MARKER: Id = LEAF_FLAG;

pub(super) const NODE_WORDS: usize = 3;

/// The indexes take up to a third as much as the arena, and a collection a little.
const ARENA_PERCENT: u64 = 70;
const SLOTS_PER_NODE: usize = 2;

/// Slot numbers must fit in 32 bits.
const MAX_NODES: usize = (1 << 31) - 1;

const FIRST_LIMIT: usize = 1 << 10;
const GROWTH: usize = 4;

/// The arena is no larger than this until it has to be, since small worlds come in thousands.
const SMALL_ARENA_WORDS: usize = 1 << 18;

/// Growing by less than this share would not be worth a new index.
const LEAST_GROWTH: f64 = 1.125;

/// This many nodes enter a new index between two checks of the clock.
const INDEXED_AT_ONCE: u32 = 1 << 18;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Node,
    Leaf,
}

pub(super) const KINDS: [EntryKind; 2] = [EntryKind::Node, EntryKind::Leaf];

pub(super) struct Pool {
    slots: Pages,
    /// The numbers that have been handed out, and how many may be.
    pub count: CachePadded<AtomicU32>,
    pub limit: u32,
    /// What is left to do for a new index: its bytes that have no memory yet, and the numbers that
    /// are not in it.
    untouched: Range<usize>,
    unindexed: Range<u32>,
}

impl Pool {
    fn new(count: usize, limit: usize) -> Result<Self> {
        let slots = memory::zeroed_pages(4 * SLOTS_PER_NODE * limit)?;
        let (count, limit, untouched) = (count as u32, limit as u32, 0..slots.len());
        Ok(Self {
            slots,
            count: AtomicU32::new(count).into(),
            limit,
            untouched,
            unindexed: 1..count,
        })
    }
}

/// The numbers of each kind that a thread has taken and not yet used.
pub(super) type IdCache = CachePadded<Mutex<[Range<u32>; 2]>>;

pub(crate) struct Store {
    planes: usize,
    cap_bytes: u64,
    capacity_words: usize,
    /// The share of the cap that is not taken by something else for now.
    own_share: f64,
    arena: Pages,
    pub(super) pools: [Pool; 2],
    id_caches: Vec<IdCache>,
    edition: u64,
    /// The most of the arena that was in use before any collection.
    peak_words: usize,
}

impl Store {
    pub fn new(planes: usize, cap_bytes: u64) -> Result<Self> {
        let capacity_words =
            usize::try_from(cap_bytes / 100 * ARENA_PERCENT / 8).unwrap_or(!0 >> 4);
        let capacity_words = capacity_words - capacity_words % PLANE_WORDS;
        let limit = FIRST_LIMIT.min(capacity_words / (NODE_WORDS + planes * PLANE_WORDS));
        if limit < 2 {
            return Err(Error::OutOfMemory { cap_bytes });
        }
        Ok(Self {
            planes,
            cap_bytes,
            capacity_words,
            own_share: 1.0,
            arena: memory::zeroed_pages(8 * capacity_words.min(SMALL_ARENA_WORDS))?,
            pools: [Pool::new(1, limit)?, Pool::new(1, limit)?],
            peak_words: 0,
            id_caches: Vec::new(),
            edition: fresh_edition(),
        })
    }

    pub fn planes(&self) -> usize {
        self.planes
    }

    pub fn cap_bytes(&self) -> u64 {
        self.cap_bytes
    }

    /// From now on, this much of the cap is not to be grown into.
    pub fn leave_room(&mut self, bytes: u64) {
        self.own_share = (1.0 - bytes as f64 / self.cap_bytes as f64).max(f64::EPSILON);
    }

    /// As long as this is the same, an id stands for the same node.
    pub fn edition(&self) -> u64 {
        self.edition
    }

    pub(super) fn count(&self, kind: EntryKind) -> usize {
        self.pools[kind as usize].count.load(Relaxed) as usize
    }

    pub(super) fn entry_words(&self, kind: EntryKind) -> usize {
        [NODE_WORDS, self.planes * PLANE_WORDS][kind as usize]
    }

    pub(super) fn words_for(&self, counts: [usize; 2]) -> usize {
        KINDS.map(|kind| counts[kind as usize] * self.entry_words(kind)).iter().sum()
    }

    /// The share of the cap that this many nodes of each kind take.
    pub(super) fn share_for(&self, counts: [usize; 2]) -> f64 {
        let of_numbers = counts[0].max(counts[1]) as f64 / MAX_NODES as f64;
        of_numbers.max(self.words_for(counts) as f64 / self.capacity_words as f64 / self.own_share)
    }

    /// The memory that it holds. That of freed nodes is kept for new ones.
    pub fn bytes(&self) -> u64 {
        let slots: usize = self.pools.iter().map(|pool| pool.slots.len()).sum();
        (8 * self.peak_words.max(self.used_words()) + slots) as u64
    }

    fn used_words(&self) -> usize {
        self.words_for(KINDS.map(|kind| self.count(kind)))
    }

    /// Whether a copy would take a small part of the memory.
    pub fn is_mostly_freed(&self) -> bool {
        self.used_words() < self.peak_words / 8
    }

    pub(super) fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.arena)
    }

    pub(super) fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.arena)
    }

    /// Where in the arena the node of this number lies.
    pub(super) fn place(&self, kind: EntryKind, number: u32) -> Range<usize> {
        place(kind, number, self.entry_words(kind), self.arena.len() / 8)
    }

    /// In reading order.
    pub fn children(&self, id: Id) -> [Id; 4] {
        let words = &self.words()[self.place(EntryKind::Node, id)];
        unpack([words[0], words[1]])
    }

    /// The empty node has no level of its own.
    pub fn level_of(&self, id: Id) -> Option<u32> {
        if id & LEAF_FLAG != 0 {
            return Some(LEAF_LEVEL);
        }
        Some(self.level_of(self.children(id).into_iter().find(|&child| child != EMPTY)?)? + 1)
    }

    pub fn leaf(&self, id: Id) -> &[u64] {
        &self.words()[self.place(EntryKind::Leaf, id & !LEAF_FLAG)]
    }

    pub fn join(&mut self, children: [Id; 4]) -> Result<Id> {
        self.intern(EntryKind::Node, &pack(children))
    }

    /// The node of the next level that has this one in its centre.
    pub fn padded(&mut self, id: Id) -> Result<Id> {
        let [nw, ne, sw, se] = padded_children(self.children(id)).map(|child| self.join(child));
        self.join([nw?, ne?, sw?, se?])
    }

    pub fn add_leaf(&mut self, words: &[u64]) -> Result<Id> {
        self.intern(EntryKind::Leaf, words)
    }

    /// The bitmap has a leaf's size. Planes that it lacks count as zero.
    pub fn add_bitmap(&mut self, cells: &Bitmap) -> Result<Id> {
        let mut words = vec![0; self.planes * PLANE_WORDS];
        for plane in 0..cells.planes().min(self.planes) {
            (0..LEAF_SIDE)
                .for_each(|row| flip_leaf_row(&mut words, plane, row, cells.row(plane, row)[0]));
        }
        self.add_leaf(&words)
    }

    fn intern(&mut self, kind: EntryKind, key: &[u64]) -> Result<Id> {
        if key.iter().all(|&word| word == 0) {
            return Ok(EMPTY);
        }
        loop {
            match self.shared(1).intern(kind, key) {
                Ok(id) => return Ok(id),
                Err(_) => self.grow(kind)?,
            }
        }
    }

    /// Lets this many threads add nodes at once, until a pool is full.
    pub fn shared(&mut self, threads: usize) -> SharedStore<'_> {
        self.fill_indexes(None);
        self.share(threads)
    }

    /// A new index takes seconds to fill in a large store, so that can be done in slices. Returns
    /// whether all are filled.
    pub fn fill_indexes(&mut self, deadline: Option<Instant>) -> bool {
        for kind in KINDS {
            while let Pool { slots, untouched, unindexed, .. } = &mut self.pools[kind as usize]
                && unindexed.start < unindexed.end
            {
                if untouched.start < untouched.end {
                    // The first few nodes would otherwise wait for all the pages.
                    untouched.start += touch_first_pages(&mut slots[untouched.clone()]);
                } else {
                    let numbers =
                        unindexed.start..unindexed.end.min(unindexed.start + INDEXED_AT_ONCE);
                    unindexed.start = numbers.end;
                    self.share(1).add_to_index(kind, numbers);
                }
                if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                    return false;
                }
            }
        }
        true
    }

    fn share(&mut self, threads: usize) -> SharedStore<'_> {
        self.id_caches.resize_with(self.id_caches.len().max(threads), IdCache::default);
        let indexes = self.pools.each_mut().map(|Pool { slots, count, limit, .. }| {
            HashIndex::new(atomic::<AtomicU32>(slots), count, *limit)
        });
        let arena = atomic::<AtomicU64>(&mut self.arena);
        let Self { ref id_caches, planes, edition, cap_bytes, .. } = *self;
        SharedStore { arena, indexes, id_caches, planes, edition, cap_bytes }
    }

    /// Makes room on a pool. Ids stay as they are.
    pub fn grow(&mut self, kind: EntryKind) -> Result<()> {
        let mut limits = self.pools.each_ref().map(|pool| pool.limit as usize);
        limits[kind as usize] *= GROWTH;
        if self.share_for(limits) > 1.0 {
            // The kinds share the cap as they have used it so far.
            let counts = KINDS.map(|kind| self.count(kind));
            let scale = 1.0 / self.share_for(counts);
            let scaled = counts.map(|count| (count as f64 * scale) as usize);
            if scale < LEAST_GROWTH || scaled[kind as usize] <= counts[kind as usize] {
                return Err(Error::OutOfMemory { cap_bytes: self.cap_bytes });
            }
            limits = scaled;
        }
        self.flush_id_caches();
        if self.words_for(limits) > self.words().len() {
            self.widen_arena(self.words_for(limits))?;
        }
        let changed = |kind: EntryKind| {
            let limit = limits[kind as usize];
            (limit != self.pools[kind as usize].limit as usize)
                .then(|| Pool::new(self.count(kind), limit))
                .transpose()
        };
        // Both or neither, since together they must fit in the arena.
        for (new, pool) in
            [changed(EntryKind::Node)?, changed(EntryKind::Leaf)?].into_iter().zip(&mut self.pools)
        {
            new.into_iter().for_each(|new| *pool = new);
        }
        Ok(())
    }

    /// Asks for all the cap's address space, which takes memory only where it is written. Where
    /// that is not so, it asks for no more than is needed.
    fn widen_arena(&mut self, least_words: usize) -> Result<()> {
        let most_words = MAX_NODES.saturating_mul(self.words_for([1, 1]));
        let mut words = self.capacity_words.min(most_words).next_multiple_of(PLANE_WORDS);
        let mut arena = loop {
            let needed = least_words.next_multiple_of(PLANE_WORDS);
            match memory::zeroed_pages(8 * if memory::HAS_LAZY_PAGES { words } else { needed }) {
                // As under `ulimit -v`.
                Err(_) if words / 2 >= least_words => {
                    words = (words / 2).next_multiple_of(PLANE_WORDS)
                }
                arena => break arena?,
            }
        };
        let [front, back] = KINDS.map(|kind| 8 * self.count(kind) * self.entry_words(kind));
        arena[..front].copy_from_slice(&self.arena[..front]);
        let end = arena.len();
        arena[end - back..].copy_from_slice(&self.arena[self.arena.len() - back..]);
        (self.arena, self.capacity_words) = (arena, words);
        Ok(())
    }

    /// Blanks the nodes whose numbers were taken and not used.
    pub(super) fn flush_id_caches(&mut self) {
        let taken = |id_cache: &mut IdCache| {
            std::mem::take(id_cache.get_mut().unwrap_or_else(PoisonError::into_inner))
        };
        let id_caches: Vec<[Range<u32>; 2]> = self.id_caches.iter_mut().map(taken).collect();
        for (kind, numbers) in
            id_caches.into_iter().flat_map(|id_cache| KINDS.into_iter().zip(id_cache))
        {
            for number in numbers {
                let place = self.place(kind, number);
                self.words_mut()[place].fill(0);
            }
        }
    }

    /// The nodes have new numbers, and there are this many of each kind.
    pub(super) fn renumbered(&mut self, counts: [usize; 2]) {
        (self.edition, self.peak_words) = (fresh_edition(), self.peak_words.max(self.used_words()));
        for (pool, count) in self.pools.iter_mut().zip(counts) {
            let limit = (pool.limit as usize).min(FIRST_LIMIT.max(GROWTH * count));
            match Pool::new(count, limit) {
                Ok(new) => *pool = new,
                Err(_) => {
                    pool.slots.fill(0);
                    pool.count.store(count as u32, Relaxed);
                    pool.unindexed = 1..count as u32;
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn place(
    kind: EntryKind,
    number: u32,
    entry_words: usize,
    arena_words: usize,
) -> Range<usize> {
    let start = match kind {
        EntryKind::Node => number as usize * entry_words,
        EntryKind::Leaf => arena_words - (number as usize + 1) * entry_words,
    };
    start..start + entry_words
}

#[inline(always)]
pub(crate) fn pack([nw, ne, sw, se]: [Id; 4]) -> [u64; 2] {
    [u64::from(nw) | u64::from(ne) << 32, u64::from(sw) | u64::from(se) << 32]
}

#[inline(always)]
pub(crate) fn unpack([north, south]: [u64; 2]) -> [Id; 4] {
    [north as Id, (north >> 32) as Id, south as Id, (south >> 32) as Id]
}

/// Makes the system give memory to the first few pages of zeros, and returns their size.
fn touch_first_pages(zeros: &mut [u8]) -> usize {
    if zeros.len() <= memory::PAGE_BYTES {
        zeros[0] = 0;
        return zeros.len();
    }
    let bytes = zeros.len().min(rayon::current_num_threads() * memory::PAGE_BYTES);
    zeros[..bytes].par_chunks_mut(memory::PAGE_BYTES).for_each(|page| page[0] = 0);
    bytes
}

fn fresh_edition() -> u64 {
    static EDITIONS: AtomicU64 = AtomicU64::new(0);
    EDITIONS.fetch_add(1, Relaxed)
}

fn atomic<T: FromBytes + zerocopy::IntoBytes>(map: &mut Pages) -> &[T] {
    <[T]>::mut_from_bytes(map).expect("a map starts at a page and holds whole words")
}
