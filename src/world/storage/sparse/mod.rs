//! Steps a quadtree under a rule that HashLife cannot take, at a cost that follows the live regions
//! and not their bounding box.
//!
//! The plane is cut into *tiles*. A *pass* takes a tile through as many generations as its halo
//! allows, which is a quarter of a tile on every side. Nothing travels faster than the rule's
//! range, so that is exact whatever lies beyond. The tiles are stepped in batches by the CPU engine
//! (`atlas`), which is why any rule will do.
//!
//! The recursion is HashLife's with a fixed step: the *result* of a node is its middle half after
//! one pass, and is joined from the results of four overlapping nodes. Results are memoised, so ash
//! costs nothing, and a spaceship is stepped only until it has crossed a tile in every phase.

mod atlas;

use std::array::from_fn;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::engine::pacer::SLICE;
use crate::error::Result;
use crate::geometry::{Rectangle, size_of_rectangle};
use crate::pattern::quadtree::Quadtree;
use crate::pattern::quadtree::leaf::LEAF_LEVEL;
use crate::pattern::quadtree::store::{EMPTY, Id, Store};
use crate::platform::Instant;
use crate::rule::Rule;
use crate::world::factory::EngineFactory;
use atlas::{Atlases, Surroundings};

/// A smaller tile would spend more time being copied than being stepped.
const MIN_TILE_SIDE: u32 = 128;

/// Cells leave a grid if it is this many times as large as their tiles, and return at half of that.
/// Where a soup fills its grid, tiles take 3 to 4.5 times as long. A graphics card steps so much
/// faster that it keeps the cells longer.
const SPARSE_FACTOR: f64 = 4.0;
const SPARSE_FACTOR_WITH_A_CARD: f64 = 256.0;

/// Whether the cells are still sparse is reviewed after stepping each of their tiles this often,
/// which takes far longer than the review.
const PASSES_PER_REVIEW: f64 = 8.0;

/// Garbage is collected when the tree and its results take this much, and this many times what they
/// took after one pass.
const MIN_GARBAGE_BYTES: u64 = 16 << 20;
const GARBAGE_FACTOR: u64 = 3;

/// The most that a memoised result takes in its table, and with the nodes on the way to it.
const ENTRY_BYTES: u64 = 48;
const RESULT_BYTES: u64 = 512;

pub(super) fn tile_side(rule: &Rule) -> u32 {
    (4 * rule.range()).next_power_of_two().max(MIN_TILE_SIDE)
}

/// How many times as large as needed a grid would be, for live cells in so many tiles. Above 1,
/// they should leave it.
pub(super) fn sparseness(factory: &EngineFactory, bounds: &Rectangle, tiles: f64) -> f64 {
    let side = f64::from(tile_side(&factory.rule));
    let spans =
        size_of_rectangle(bounds).map(|cells| cells.to_f64().unwrap_or(f64::MAX) / side + 1.0);
    let factor = if factory.has_hardware_gpu() { SPARSE_FACTOR_WITH_A_CARD } else { SPARSE_FACTOR };
    spans[0] * spans[1] / tiles.max(1.0) / factor
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pass {
    generations: u32,
    /// Whether it starts at an odd generation of a rule that alternates.
    is_odd: bool,
}

type Results = FxHashMap<(Id, Pass), Id>;

pub(super) struct SparseStepper {
    /// That of the nodes whose results are tiles.
    base_level: u32,
    /// The most generations in a pass.
    depth: u32,
    alternates: bool,
    atlases: Atlases,
    /// For the nodes of the base level, and for those above it.
    tiles: Results,
    joined: Results,
    /// The edition of the store that the ids belong to.
    edition: u64,
    /// The root and its level before the last pass.
    last_start: Option<(Id, u32)>,
    /// Unknown until a pass has shown what the cells need.
    garbage_limit_bytes: Option<u64>,
    /// Whether memory has run out, and no pass has been finished since.
    is_out_of_memory: bool,
    tiles_until_review: f64,
}

/// What one descent from the root has found to be missing.
#[derive(Default)]
struct Missing {
    tiles: Vec<(Id, Surroundings)>,
    /// The nodes that wait for them. A node can occur any number of times in a tree.
    waiting: FxHashSet<Id>,
}

impl SparseStepper {
    pub fn new(rule: &Rule, cap_bytes: u64) -> Self {
        let side = tile_side(rule);
        let depth = side / 4 / rule.range();
        Self {
            base_level: side.ilog2() + 1,
            // After an even number, blinkers are as they were.
            depth: (depth & !1).max(1),
            alternates: rule.alternates(),
            atlases: Atlases::new(side, rule.planes(), cap_bytes),
            tiles: Results::default(),
            joined: Results::default(),
            edition: 0,
            last_start: None,
            garbage_limit_bytes: None,
            is_out_of_memory: false,
            tiles_until_review: 0.0,
        }
    }

    /// The cells have been replaced.
    pub fn reset(&mut self) {
        (self.last_start, self.tiles_until_review) = (None, 0.0);
    }

    pub fn last_start(&self, tree: &Quadtree) -> Option<(Id, u32)> {
        self.last_start.filter(|_| self.edition == tree.store.edition())
    }

    /// Whether a grid would do better. It says no without a look unless a review is due.
    pub fn prefers_a_grid(&mut self, factory: &EngineFactory, tree: &Quadtree) -> bool {
        if self.tiles_until_review > 0.0 {
            return false;
        }
        let tiles = tree.occupied_nodes(self.base_level - 1);
        self.tiles_until_review = PASSES_PER_REVIEW * tiles;
        tree.bounds().is_none_or(|bounds| sparseness(factory, &bounds, tiles) < 0.5)
    }

    /// As [`Storage::advance_some`](super::Storage::advance_some).
    pub fn advance_some(
        &mut self,
        factory: &mut EngineFactory,
        tree: &mut Quadtree,
        generation: u64,
        most: &BigUint,
    ) -> Result<BigUint> {
        let (started, mut done) = (Instant::now(), 0_u64);
        let limit = most.to_u64().unwrap_or(u64::MAX);
        // Brent's cycle detection: each root is compared with one from ever further back.
        let mut mark = None;
        loop {
            let generations = (limit - done).min(self.depth.into()) as u32;
            let pass =
                Pass { generations, is_odd: self.alternates && (generation + done) % 2 == 1 };
            match self.work_on(factory, tree, pass) {
                Ok(false) => {}
                Ok(true) => {
                    done += u64::from(generations);
                    let now = (tree.store.edition(), tree.root, self.alternates && done % 2 == 1);
                    match mark {
                        Some((cells, then)) if cells == now => {
                            return Ok(most - (most - done) % (done - then));
                        }
                        Some((_, then)) if done < 2 * then => {}
                        _ => mark = Some((now, done)),
                    }
                }
                // Finished generations are reported first. The next call meets the error again.
                Err(_) if done > 0 => return Ok(done.into()),
                Err(error) => {
                    self.is_out_of_memory = error.is_lack_of_memory() && !self.is_out_of_memory;
                    if !self.is_out_of_memory {
                        return Err(error);
                    }
                    self.atlases.shrink();
                    tree.collect_garbage();
                }
            }
            if done == limit || started.elapsed() > SLICE / 2 {
                return Ok(done.into());
            }
        }
    }

    /// Finishes the pass and returns true, or else steps one batch of the tiles that it lacks.
    fn work_on(
        &mut self,
        factory: &mut EngineFactory,
        tree: &mut Quadtree,
        pass: Pass,
    ) -> Result<bool> {
        if self.garbage_limit_bytes.is_some_and(|limit| self.bytes(tree) > limit) {
            self.collect_garbage(tree);
        }
        if std::mem::replace(&mut self.edition, tree.store.edition()) != self.edition {
            (self.tiles, self.joined) = Default::default();
            (self.last_start, self.garbage_limit_bytes) = (None, None);
        }
        tree.store.leave_room(self.own_bytes());
        // The result is the middle half, and must hold all that the cells can grow into.
        while tree.level <= self.base_level || !tree.is_within_middle(2) {
            tree.expand()?;
        }
        let mut missing = Missing::default();
        let Some(result) =
            self.result(&mut tree.store, tree.root, tree.level, pass, &mut missing)?
        else {
            let (nodes, tiles): (Vec<Id>, Vec<Surroundings>) = missing.tiles.into_iter().unzip();
            let generations =
                u64::from(pass.is_odd)..u64::from(pass.is_odd) + u64::from(pass.generations);
            let results = self.atlases.step(factory, &mut tree.store, &tiles, generations)?;
            self.tiles.extend(nodes.into_iter().map(|id| (id, pass)).zip(results));
            self.tiles_until_review -= tiles.len() as f64;
            return Ok(false);
        };
        self.last_start = Some((tree.root, tree.level));
        (tree.root, tree.level, self.is_out_of_memory) = (result, tree.level - 1, false);
        // Without the memory for this, the tree only keeps an empty border.
        let _ = tree.shrink();
        let limit_bytes = MIN_GARBAGE_BYTES.max(GARBAGE_FACTOR * self.bytes(tree));
        self.garbage_limit_bytes.get_or_insert(limit_bytes);
        Ok(true)
    }

    /// `None` if it needs tiles that have not been stepped yet.
    fn result(
        &mut self,
        store: &mut Store,
        id: Id,
        level: u32,
        pass: Pass,
        missing: &mut Missing,
    ) -> Result<Option<Id>> {
        let known = if level == self.base_level { &self.tiles } else { &self.joined };
        if let Some(&result) = known.get(&(id, pass)) {
            return Ok(Some(result));
        }
        let parts = surroundings(store, id);
        if parts == [[EMPTY; 6]; 6] {
            return Ok(Some(EMPTY));
        }
        if missing.tiles.len() == self.atlases.capacity() || missing.waiting.contains(&id) {
            return Ok(None);
        }
        if level == self.base_level {
            missing.tiles.push((id, parts));
            missing.waiting.insert(id);
            return Ok(None);
        }
        let mut pairs = [[EMPTY; 3]; 3];
        for (x, y) in itertools::iproduct!(0..3, 0..3) {
            pairs[y][x] = store.join(four_at(&parts, 2 * x, 2 * y))?;
        }
        let mut results = [None; 4];
        for (corner, result) in results.iter_mut().enumerate() {
            let around = store.join(four_at(&pairs, corner % 2, corner / 2))?;
            *result = self.result(store, around, level - 1, pass, missing)?;
        }
        let [Some(a), Some(b), Some(c), Some(d)] = results else {
            missing.waiting.insert(id);
            return Ok(None);
        };
        let result = store.join([a, b, c, d])?;
        self.joined.insert((id, pass), result);
        Ok(Some(result))
    }

    fn own_bytes(&self) -> u64 {
        self.atlases.bytes() + ENTRY_BYTES * (self.tiles.len() + self.joined.len()) as u64
    }

    fn bytes(&self, tree: &Quadtree) -> u64 {
        tree.store.bytes() + self.own_bytes() - self.atlases.bytes()
    }

    /// Moves the cells to a new store, which gives the memory of the old one back. Spaceships leave
    /// little but garbage above the tiles, and then the tiles' results come along.
    fn collect_garbage(&mut self, tree: &mut Quadtree) {
        let leaf_bytes = (tree.store.planes() << (2 * LEAF_LEVEL)) / 8;
        let tile_bytes =
            (tree.leaf_count() * leaf_bytes) as u64 + RESULT_BYTES * self.tiles.len() as u64;
        let (bytes, cap_bytes) = (self.bytes(tree), tree.store.cap_bytes());
        let kept = (tile_bytes < bytes / 2).then_some(&self.tiles).into_iter().flatten();
        let copy = || -> Result<(Store, Id, Results)> {
            let mut to = Store::new(tree.store.planes(), cap_bytes)?;
            to.leave_room(bytes);
            let mut copier = Copier { from: &tree.store, to, copies: FxHashMap::default() };
            let (root, mut tiles) = (copier.copy(tree.root, tree.level)?, Results::default());
            for (&(id, pass), &result) in kept {
                let key = (copier.copy(id, self.base_level)?, pass);
                tiles.insert(key, copier.copy(result, self.base_level - 1)?);
            }
            Ok((copier.to, root, tiles))
        };
        match copy() {
            Ok(copied) => {
                (tree.store, tree.root, self.tiles) = copied;
                (self.joined, self.edition) = (Results::default(), tree.store.edition());
                (self.last_start, self.garbage_limit_bytes) = (None, None);
            }
            Err(_) => tree.collect_garbage(),
        }
    }
}

/// Of the 8x8 nodes three levels down, all but the outermost: the middle half and its halo.
fn surroundings(store: &Store, id: Id) -> Surroundings {
    let sixteen = store.children(id).map(|id| store.children(id).map(|id| store.children(id)));
    let at = |x: usize, y: usize| {
        let corner = |bit: usize| (x >> bit & 1) + 2 * (y >> bit & 1);
        sixteen[corner(2)][corner(1)][corner(0)]
    };
    from_fn(|y| from_fn(|x| at(x + 1, y + 1)))
}

fn four_at<const N: usize>(rows: &[[Id; N]; N], x: usize, y: usize) -> [Id; 4] {
    [rows[y][x], rows[y][x + 1], rows[y + 1][x], rows[y + 1][x + 1]]
}

struct Copier<'a> {
    from: &'a Store,
    to: Store,
    copies: FxHashMap<Id, Id>,
}

impl Copier<'_> {
    fn copy(&mut self, id: Id, level: u32) -> Result<Id> {
        if let Some(copy) = self.copies.get(&id).copied().or((id == EMPTY).then_some(EMPTY)) {
            return Ok(copy);
        }
        let copy = if level == LEAF_LEVEL {
            self.to.add_leaf(self.from.leaf(id))?
        } else {
            let mut children = self.from.children(id);
            for child in &mut children {
                *child = self.copy(*child, level - 1)?;
            }
            self.to.join(children)?
        };
        self.copies.insert(id, copy);
        Ok(copy)
    }
}
