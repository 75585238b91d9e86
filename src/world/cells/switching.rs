//! Steps the cells, and moves them to the other storage when an edit, memory or `auto` asks for it.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{ActiveStorage, Cells};
use crate::engine::EngineKind;
use crate::engine::hashlife::HashLife;
use crate::error::{Error, Result};
use crate::pattern::quadtree::Quadtree;
use crate::pattern::turnover::TurnoverSeries;
use crate::platform::Instant;
use crate::world::selector::GridProfile;
use crate::world::storage::dense::Dense;
use crate::world::storage::tree::TreeStorage;

/// While a dense engine runs, the tree is kept if it takes at most the memory cap divided by this.
const SPARE_TREE_DIVISOR: u64 = 4;

impl Cells {
    fn take_spare_tree(&mut self) -> Option<Box<TreeStorage>> {
        self.auto.as_mut()?.spare_tree.take()
    }

    pub(super) fn empty_tree(&mut self) -> Result<Box<TreeStorage>> {
        let spare = self.take_spare_tree();
        let new = || TreeStorage::new(&self.factory, self.engine()).map(Box::new);
        let mut storage = spare.map_or_else(new, Ok)?;
        storage.clear();
        Ok(storage)
    }

    /// The edit may be anywhere, so `auto` chooses again from scratch.
    pub(in crate::world) fn tree_to_edit(&mut self) -> Result<&mut Quadtree> {
        if self.tree().is_none() {
            self.move_to_tree()?;
            self.auto.iter_mut().for_each(|auto| auto.selector.reset());
        }
        match &mut self.active {
            ActiveStorage::Tree(storage) => Ok(&mut storage.tree),
            ActiveStorage::Dense(_) => unreachable!("the cells have just moved"),
        }
    }

    fn move_to_tree(&mut self) -> Result<()> {
        self.audit()?;
        let mut storage = self.empty_tree()?;
        if let ActiveStorage::Dense(dense) = &self.active {
            storage.tree.store.leave_room(self.buffer_bytes());
            dense.copy_to(&mut storage.tree)?;
            storage.tree.store.leave_room(0);
            self.active = ActiveStorage::Tree(storage);
        }
        Ok(())
    }

    fn move_to_dense(&mut self) -> Result<()> {
        let ActiveStorage::Tree(storage) = &mut self.active else {
            return Ok(());
        };
        let tree = &mut storage.tree;
        let (bytes, cap_bytes) = (tree.store.bytes(), tree.store.cap_bytes());
        let dense = Dense::of_tree(&mut self.factory, tree).or_else(|error| {
            if !error.is_lack_of_memory() {
                return Err(error);
            }
            // HashLife's memoised results may be taking the memory.
            tree.collect_garbage();
            if tree.store.is_mostly_freed() {
                *tree = tree.copy(tree.centre, cap_bytes)?;
            }
            Dense::of_tree(&mut self.factory, tree)
        })?;
        let old = std::mem::replace(&mut self.active, ActiveStorage::Dense(dense));
        if let (ActiveStorage::Tree(storage), Some(auto)) = (old, &mut self.auto) {
            let is_kept = bytes <= cap_bytes / SPARE_TREE_DIVISOR
                && !auto.selector.exceeds_trial_memory(bytes);
            auto.spare_tree = is_kept.then_some(storage);
        }
        Ok(())
    }

    /// Puts the cells in the storage that the next step needs.
    pub(in crate::world) fn make_ready_to_step(&mut self) -> Result<()> {
        if let ActiveStorage::Tree(storage) = &mut self.active
            && storage.wants_a_grid(&self.factory)
        {
            let may_stay = storage.has_sparse_tiles();
            return match self.move_to_dense() {
                // The grid would be too large or too wide.
                Err(error) if may_stay && !matches!(error, Error::Gpu(_)) => Ok(()),
                moved => moved,
            };
        }
        if let Some((auto, tree)) = self.auto.as_ref().zip(self.tree())
            && auto.selector.starts_dense(tree)
        {
            // HashLife can still run them if this fails.
            let _ = self.move_to_dense();
        }
        Ok(())
    }

    /// As `World::advance_some`. Returns how many generations it finished.
    pub(in crate::world) fn advance_some(
        &mut self,
        generation: u64,
        most: &BigUint,
        horizon: f64,
        series: Option<&mut TurnoverSeries>,
    ) -> Result<BigUint> {
        self.make_ready_to_step()?;
        let (grid, is_counted) = (self.factory.grid, series.is_some());
        if self.auto.as_ref().is_some_and(|auto| auto.selector.starts_on_hashlife(grid, most))
            && !is_counted
            && self.engine() == EngineKind::Cpu
        {
            // The grid can still run them if this fails.
            let _ = self.move_to_tree();
        }
        self.move_to_sparse_tiles_if_due()?;
        self.move_to_gpu_if_due(horizon)?;
        self.review_engine(horizon)?;
        let spare_tree = self.auto.as_ref().and_then(|auto| auto.spare_tree.as_ref());
        let spare_bytes = spare_tree.map_or(0, |storage| storage.tree.store.bytes());
        let started = Instant::now();
        let done = self.active.get_mut().advance_some(
            &mut self.factory,
            spare_bytes,
            generation,
            most,
            series,
        );
        let seconds = started.elapsed().as_secs_f64();
        let generations = done.as_ref().map_or(0.0, |done| done.to_f64().unwrap_or(f64::MAX));
        let is_on_a_grid = self.tree().is_none();
        if is_on_a_grid {
            self.factory.dense_work.record(seconds, generations);
        }
        match (done, &mut self.auto) {
            (Ok(done), Some(auto)) => {
                auto.selector.record(seconds, generations);
                Ok(done)
            }
            (Err(error), Some(_)) if error.is_lack_of_memory() => {
                self.make_room(error).map(|()| BigUint::ZERO)
            }
            (Err(error), None)
                if error.is_lack_of_memory()
                    && is_on_a_grid
                    && self.factory.allows_sparse_tiles() =>
            {
                self.move_to_tree().map(|()| BigUint::ZERO).map_err(|_| error)
            }
            (done, _) => done,
        }
    }

    /// One engine has run out of memory, so `auto` tries the other, but not back and forth.
    fn make_room(&mut self, error: Error) -> Result<()> {
        if self.take_spare_tree().is_some() {
            return Ok(());
        }
        if self.auto.as_mut().is_some_and(|auto| auto.selector.record_out_of_memory()) {
            return Err(error);
        }
        self.switch_storage().map_err(|_| error)
    }

    fn switch_storage(&mut self) -> Result<()> {
        match self.active {
            ActiveStorage::Dense(_) => self.move_to_tree(),
            ActiveStorage::Tree(_) => self.move_to_dense(),
        }
    }

    fn move_to_sparse_tiles_if_due(&mut self) -> Result<()> {
        if let ActiveStorage::Dense(dense) = &mut self.active
            && self.factory.allows_sparse_tiles()
            && dense.has_become_sparse(&self.factory)?
            // After any other failure the cells are still on the grid.
            && let Err(error @ Error::Gpu(_)) = self.move_to_tree()
        {
            return Err(error);
        }
        Ok(())
    }

    /// If the card fails or has no room, the cells are still where they were.
    fn move_to_gpu_if_due(&mut self, horizon: f64) -> Result<()> {
        if let ActiveStorage::Dense(dense) = &mut self.active
            && self.factory.wants_gpu(horizon)
            && self.factory.find_hardware_gpu()
        {
            self.auto.iter_mut().for_each(|auto| auto.spare_tree = None);
            match dense.regrow(&mut self.factory, 0) {
                Ok(()) => return dense.engine.tune_for(horizon as u64),
                Err(error @ Error::Gpu(_)) => {
                    self.factory.options.change_device(None);
                    self.factory.fallback_reason = error.headline();
                }
                Err(error) if error.is_lack_of_memory() => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Lets `auto` change engines.
    fn review_engine(&mut self, horizon: f64) -> Result<()> {
        let tree_bytes = self.tree().map_or(0, |tree| tree.store.bytes());
        let Some(auto) = self.auto.as_mut().filter(|auto| auto.selector.is_due(tree_bytes)) else {
            return Ok(());
        };
        let cap_bytes = self.factory.cap_bytes();
        let switches = match &self.active {
            ActiveStorage::Dense(dense) => {
                let profile = GridProfile::of_dense(dense, self.factory.rule.planes(), cap_bytes)?;
                auto.selector.leaves_dense(profile, horizon)
            }
            ActiveStorage::Tree(storage) => {
                let cost = storage.hashlife().and_then(HashLife::seconds_per_generation);
                let profile = || GridProfile::of_tree(&storage.tree, self.factory.grid, cap_bytes);
                auto.selector.leaves_hashlife(cost, profile, horizon)
            }
        };
        match switches.then(|| self.switch_storage()) {
            Some(Err(error @ Error::Gpu(_))) => Err(error),
            // After any other failure the cells are still where they were.
            _ => Ok(()),
        }
    }
}
