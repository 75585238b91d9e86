//! The union, intersection and differences of two quadtree nodes.

use rustc_hash::FxHashMap;

use super::Quadtree;
use super::leaf::{LEAF_LEVEL, PLANE_WORDS, live_plane};
use super::store::{EMPTY, Id, Store};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) enum Combination {
    /// Where both have a live cell, the second gives its state.
    Union,
    /// The first gives the states.
    Intersection,
    Difference,
    SymmetricDifference,
}

impl Combination {
    /// Which cells it takes from the first and from the second, given those that live in each.
    pub fn kept(self, [first, second]: [u64; 2]) -> [u64; 2] {
        match self {
            Self::Union => [!second, second],
            Self::Intersection => [second, 0],
            Self::Difference => [!second, 0],
            Self::SymmetricDifference => [!second, !first],
        }
    }
}

impl Store {
    /// `known` memoises the results for one kind of combination.
    pub fn combine(
        &mut self,
        pair: [Id; 2],
        level: u32,
        how: Combination,
        known: &mut FxHashMap<[Id; 2], Id>,
    ) -> Result<Id> {
        if pair.contains(&EMPTY) {
            return Ok(match (how, pair) {
                (Combination::Intersection, _) => EMPTY,
                (Combination::Difference, [first, _]) => first,
                (Combination::Union | Combination::SymmetricDifference, [first, second]) => {
                    if first == EMPTY { second } else { first }
                }
            });
        }
        if let Some(&id) = known.get(&pair) {
            return Ok(id);
        }
        let id = if level == LEAF_LEVEL {
            let leaves = pair.map(|id| self.leaf(id));
            let live = leaves.map(live_plane);
            let word = |at: usize| {
                let kept = how.kept(live.map(|live| live[at % PLANE_WORDS]));
                leaves[0][at] & kept[0] | leaves[1][at] & kept[1]
            };
            let words: Vec<u64> = (0..leaves[0].len()).map(word).collect();
            self.add_leaf(&words)?
        } else {
            let [mut children, others] = pair.map(|id| self.children(id));
            for (child, other) in children.iter_mut().zip(others) {
                *child = self.combine([*child, other], level - 1, how, known)?;
            }
            self.join(children)?
        };
        Ok(*known.entry(pair).or_insert(id))
    }

    /// Copies a node from another store with the same number of planes.
    fn import(
        &mut self,
        from: &Self,
        id: Id,
        level: u32,
        known: &mut FxHashMap<Id, Id>,
    ) -> Result<Id> {
        if let Some(&own) = known.get(&id).or((id == EMPTY).then_some(&EMPTY)) {
            return Ok(own);
        }
        let own = if level == LEAF_LEVEL {
            self.add_leaf(from.leaf(id))?
        } else {
            let mut children = from.children(id);
            for child in &mut children {
                *child = self.import(from, *child, level - 1, known)?;
            }
            self.join(children)?
        };
        Ok(*known.entry(id).or_insert(own))
    }
}

impl Quadtree {
    /// Expands both trees to the same level, and copies the other's root into this one's store.
    /// They must have the same centre and number of planes.
    pub fn adopt(&mut self, other: &mut Self) -> Result<Id> {
        while self.level != other.level {
            if self.level < other.level { self.expand() } else { other.expand() }?;
        }
        self.store.import(&other.store, other.root, other.level, &mut FxHashMap::default())
    }
}
