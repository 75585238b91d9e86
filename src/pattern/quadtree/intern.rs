//! Finds nodes by their content, and adds those that are new, from any number of threads.
//!
//! An index is an open-addressed table of 32-bit slots, at most half full. A slot has a node's
//! number in its low bits and some of its hash in the rest, so a probe seldom reads the wrong
//! node. Nearly every probe would wait for main memory, so keys come in batches, and each pass
//! over a batch prefetches what the next one reads.

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{MutexGuard, PoisonError};

use rayon::prelude::*;

use super::leaf::PLANE_WORDS;
use super::store::{EMPTY, EntryKind, Id, IdCache, LEAF_FLAG, NODE_WORDS, place, unpack};
use crate::platform::memory::PAGE_BYTES;

/// The most keys in a batch. A place in one fits in a byte.
const BATCH: usize = 256;

/// A thread takes up to this many numbers at once.
const CACHED_IDS: u32 = 256;

/// Fewer nodes are entered before another thread would have woken.
const MIN_PARALLEL_NODES: usize = 1 << 14;

/// A time slice seldom fills more.
const PAGES_AHEAD: usize = 2;

/// The pool of this kind has to grow.
#[derive(Clone, Copy)]
pub(crate) struct PoolFull(pub EntryKind);

pub(super) struct HashIndex<'a> {
    slots: &'a [AtomicU32],
    count: &'a AtomicU32,
    limit: u32,
    number_mask: u32,
}

impl<'a> HashIndex<'a> {
    pub fn new(slots: &'a [AtomicU32], count: &'a AtomicU32, limit: u32) -> Self {
        Self { slots, count, limit, number_mask: u32::MAX >> (limit - 1).leading_zeros() }
    }

    #[inline(always)]
    fn first_slot(&self, hash: u64) -> usize {
        (((hash >> 32) * self.slots.len() as u64) >> 32) as usize
    }

    #[inline(always)]
    fn tag(&self, hash: u64) -> u32 {
        hash as u32 & !self.number_mask
    }

    #[inline(always)]
    fn after(&self, slot: usize) -> usize {
        if slot + 1 == self.slots.len() { 0 } else { slot + 1 }
    }

    #[cold]
    fn take_numbers(&self) -> Option<Range<u32>> {
        let end = |start: u32| self.limit.min(start + (self.limit >> 8).clamp(1, CACHED_IDS));
        let taken =
            self.count.fetch_update(Relaxed, Relaxed, |at| (at < self.limit).then(|| end(at)));
        taken.ok().map(|start| start..end(start))
    }
}

/// Room for one batch, kept between calls.
pub(crate) struct ProbeBuffer {
    hashes: [u64; BATCH],
    /// The places of the keys that are not yet found.
    open: [u8; BATCH],
}

impl Default for ProbeBuffer {
    fn default() -> Self {
        Self { hashes: [0; BATCH], open: [0; BATCH] }
    }
}

pub(crate) struct SharedStore<'a> {
    pub(super) arena: &'a [AtomicU64],
    pub(super) indexes: [HashIndex<'a>; 2],
    pub(super) id_caches: &'a [IdCache],
    pub(super) planes: usize,
    /// As `Store::edition` and `Store::cap_bytes`.
    pub edition: u64,
    pub cap_bytes: u64,
}

impl<'a> SharedStore<'a> {
    pub fn leaf_words(&self) -> usize {
        self.planes * PLANE_WORDS
    }

    /// `key_words` is passed along so that it is a constant where it can be.
    #[inline(always)]
    fn entry(&self, kind: EntryKind, number: u32, key_words: usize) -> &'a [AtomicU64] {
        let words = if kind == EntryKind::Node { NODE_WORDS } else { key_words };
        &self.arena[place(kind, number, words, self.arena.len())]
    }

    #[inline(always)]
    pub fn children(&self, id: Id) -> [Id; 4] {
        let words = self.entry(EntryKind::Node, id, 2);
        unpack([words[0].load(Relaxed), words[1].load(Relaxed)])
    }

    #[inline(always)]
    pub fn grandchildren(&self, id: Id) -> [[Id; 4]; 4] {
        let [nw, ne, sw, se] = self.children(id);
        [self.children(nw), self.children(ne), self.children(sw), self.children(se)]
    }

    #[inline(always)]
    pub fn memo(&self, id: Id) -> &'a AtomicU64 {
        &self.entry(EntryKind::Node, id, 2)[2]
    }

    #[inline(always)]
    pub fn plane(&self, id: Id, plane: usize) -> [u64; PLANE_WORDS] {
        let words = self.entry(EntryKind::Leaf, id & !LEAF_FLAG, self.leaf_words());
        let words = &words[plane * PLANE_WORDS..][..PLANE_WORDS];
        std::array::from_fn(|at| words[at].load(Relaxed))
    }

    #[inline(always)]
    pub fn prefetch(&self, kind: EntryKind, id: Id) {
        self.prefetch_entry(kind, id & !LEAF_FLAG, self.leaf_words());
    }

    #[inline(always)]
    fn prefetch_entry(&self, kind: EntryKind, number: u32, key_words: usize) {
        let words = if kind == EntryKind::Node { NODE_WORDS } else { key_words };
        let place = place(kind, number, words, self.arena.len());
        prefetch(self.arena, place.start);
        if kind == EntryKind::Node {
            // A quarter of the nodes lie in two cache lines.
            prefetch(self.arena, place.end - 1);
        }
    }

    /// Makes the system give memory to the next nodes before a thread has to wait for it.
    pub fn touch_next_pages(&self) {
        let index = &self.indexes[EntryKind::Node as usize];
        let [used, limit] =
            [index.count.load(Relaxed), index.limit].map(|nodes| nodes as usize * NODE_WORDS);
        for word in self.arena[used..limit].iter().step_by(PAGE_BYTES / 8).skip(1).take(PAGES_AHEAD)
        {
            // It changes nothing even if the word has come into use, and unlike a load, it counts
            // as a write.
            let _ = word.compare_exchange(0, 0, Relaxed, Relaxed);
        }
    }

    /// Puts the id of each key in `ids`.
    pub fn intern_nodes(
        &self,
        keys: &[[u64; 2]],
        ids: &mut [Id],
        probes: &mut ProbeBuffer,
    ) -> Result<(), PoolFull> {
        self.intern_all(EntryKind::Node, 2, keys.as_flattened(), ids, probes)
    }

    pub fn intern_leaves(
        &self,
        keys: &[u64],
        ids: &mut [Id],
        probes: &mut ProbeBuffer,
    ) -> Result<(), PoolFull> {
        match self.planes {
            1 => self.intern_all(EntryKind::Leaf, PLANE_WORDS, keys, ids, probes),
            _ => self.intern_all(EntryKind::Leaf, self.leaf_words(), keys, ids, probes),
        }
    }

    /// The first three passes have no branch that depends on a key.
    #[inline(always)]
    fn intern_all(
        &self,
        kind: EntryKind,
        words: usize,
        keys: &[u64],
        ids: &mut [Id],
        ProbeBuffer { hashes, open }: &mut ProbeBuffer,
    ) -> Result<(), PoolFull> {
        let (index, flag) = (&self.indexes[kind as usize], flag(kind));
        for (keys, ids) in keys.chunks(BATCH * words).zip(ids.chunks_mut(BATCH)) {
            let key_at = |at: u8| &keys[usize::from(at) * words..][..words];
            let mut count = 0;
            for (at, key) in keys.chunks_exact(words).enumerate() {
                let hash = hash(key.iter().copied());
                prefetch(index.slots, index.first_slot(hash));
                (hashes[at % BATCH], open[count % BATCH]) = (hash, at as u8);
                count += usize::from(key.iter().fold(0, |all, word| all | word) != 0);
            }
            ids.fill(EMPTY);
            for &at in &open[..count] {
                let hash = hashes[usize::from(at)];
                let untagged = index.slots[index.first_slot(hash)].load(Acquire) ^ index.tag(hash);
                let number =
                    std::hint::select_unpredictable(untagged <= index.number_mask, untagged, 0);
                self.prefetch_entry(kind, number, words);
                ids[usize::from(at)] = number | flag;
            }
            for place in 0..std::mem::take(&mut count) {
                let at = open[place % BATCH];
                open[count % BATCH] = at;
                count += usize::from(!self.holds(kind, ids[usize::from(at)] ^ flag, key_at(at)));
            }
            if count > 0 {
                let numbers = &mut self.own_id_cache()[kind as usize];
                for &at in &open[..count] {
                    let id = self.find_or_add(kind, key_at(at), hashes[usize::from(at)], numbers);
                    ids[usize::from(at)] = id.ok_or(PoolFull(kind))?;
                }
            }
        }
        Ok(())
    }

    /// The id of one key, for work that does not come in batches.
    #[inline(always)]
    pub fn intern(&self, kind: EntryKind, key: &[u64]) -> Result<Id, PoolFull> {
        if key.iter().all(|&word| word == 0) {
            return Ok(EMPTY);
        }
        let numbers = &mut self.own_id_cache()[kind as usize];
        self.find_or_add(kind, key, hash(key.iter().copied()), numbers).ok_or(PoolFull(kind))
    }

    #[inline(always)]
    fn own_id_cache(&self) -> MutexGuard<'a, [Range<u32>; 2]> {
        let thread = rayon::current_thread_index().unwrap_or(0) % self.id_caches.len();
        self.id_caches[thread].lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[inline(always)]
    fn holds(&self, kind: EntryKind, number: u32, key: &[u64]) -> bool {
        let words = self.entry(kind, number, key.len()).iter().zip(key);
        words.fold(0, |differences, (word, key)| differences | word.load(Relaxed) ^ key) == 0
    }

    #[inline(always)]
    fn find_or_add(
        &self,
        kind: EntryKind,
        key: &[u64],
        hash: u64,
        numbers: &mut Range<u32>,
    ) -> Option<Id> {
        let index = &self.indexes[kind as usize];
        let (mut slot, tag) = (index.first_slot(hash), index.tag(hash));
        loop {
            let mut found = index.slots[slot].load(Acquire);
            if found == 0 {
                if numbers.start == numbers.end {
                    *numbers = index.take_numbers()?;
                }
                let entry = self.entry(kind, numbers.start, key.len());
                entry.iter().zip(key).for_each(|(word, &key)| word.store(key, Relaxed));
                if kind == EntryKind::Node {
                    entry[2].store(0, Relaxed);
                }
                match index.slots[slot].compare_exchange(0, tag | numbers.start, AcqRel, Acquire) {
                    Ok(_) => return numbers.next().map(|number| number | flag(kind)),
                    Err(winner) => found = winner,
                }
            }
            if found ^ tag <= index.number_mask && self.holds(kind, found ^ tag, key) {
                return Some(found ^ tag | flag(kind));
            }
            slot = index.after(slot);
        }
    }

    /// Enters nodes in an index that lacks them.
    pub(super) fn add_to_index(&self, kind: EntryKind, numbers: Range<u32>) {
        let index = &self.indexes[kind as usize];
        let (count, words) = (numbers.end, [2, self.leaf_words()][kind as usize]);
        let add_to_index = |first: u32| {
            let (mut nodes, mut filled) = ([(0, 0); BATCH], 0);
            for number in first..count.min(first + BATCH as u32) {
                let key =
                    self.entry(kind, number, words)[..words].iter().map(|word| word.load(Relaxed));
                let hash = hash(key.clone());
                prefetch(index.slots, index.first_slot(hash));
                nodes[filled] = (number, hash);
                filled += usize::from(key.fold(0, |all, word| all | word) != 0);
            }
            for &(number, hash) in &nodes[..filled] {
                let (mut slot, entry) = (index.first_slot(hash), index.tag(hash) | number);
                while index.slots[slot].compare_exchange(0, entry, Relaxed, Relaxed).is_err() {
                    slot = index.after(slot);
                }
            }
        };
        if numbers.len() < MIN_PARALLEL_NODES {
            numbers.step_by(BATCH).for_each(add_to_index);
        } else {
            numbers.into_par_iter().step_by(BATCH).for_each(add_to_index);
        }
    }
}

#[inline(always)]
fn flag(kind: EntryKind) -> Id {
    if kind == EntryKind::Leaf { LEAF_FLAG } else { 0 }
}

/// Multiplies the words in pairs, and folds each product's halves together.
#[inline(always)]
fn hash(mut words: impl Iterator<Item = u64>) -> u64 {
    const SALTS: [u64; 3] = [0x243F_6A88_85A3_08D3, 0x1319_8A2E_0370_7344, 0x9E37_79B9_7F4A_7C15];
    let mut hash = SALTS[0];
    while let (Some(first), Some(second)) = (words.next(), words.next()) {
        let product = u128::from(first ^ hash) * u128::from(second ^ SALTS[1]);
        hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(SALTS[2]);
    }
    hash
}

#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T], at: usize) {
    let address = items.as_ptr().wrapping_add(at);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has this vector instruction, and it takes any address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}
