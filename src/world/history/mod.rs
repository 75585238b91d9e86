//! A world with its past: undo, redo, and any earlier generation, from snapshots and replay.
//!
//! A [`HistoryPoint`] is a number of changes and a generation. Each change is recorded under the
//! point at which it was made, so any point can be replayed from an earlier snapshot. There is an
//! *undo point* before each edit and each run.
//!
//! Stepping back keeps the later history, and its edits are replayed on the way forward. What was
//! undone is forgotten as soon as the world steps either way.

mod edit;
mod headless;
mod policy;
#[cfg(feature = "window")]
mod saving;
mod snapshots;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use itertools::Either;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::World;
use super::setup::InitialState;
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::pattern::noise::Noise;
use crate::pattern::turnover::TurnoverSeries;
use crate::platform::Instant;
use crate::rule::Rule;
pub(crate) use edit::Edit;
use edit::UndoPatch;
pub(crate) use policy::HistoryPolicy;
use snapshots::Snapshots;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct HistoryPoint {
    changes: u64,
    generation: BigUint,
}

#[derive(Clone)]
pub(crate) enum Change {
    Edit(Edit),
    /// The same cells, as far as this rule and grid can hold them.
    Convert(Rule, Grid),
    /// The same cells, with other synchrony and noise.
    SetNoise(Option<Noise>),
    /// A new world.
    Begin(Box<InitialState>),
}

struct ChangeRecord {
    change: Change,
    patch: UndoPatch,
    /// Whether it is in a file, or the user has given it up.
    is_saved: bool,
    /// The revision that it made, which no other record has.
    revision: u64,
}

impl Change {
    /// Returns what the user should be told.
    fn apply(&self, world: &mut World, patch: &mut UndoPatch) -> Result<Vec<String>> {
        let start = match self {
            Self::Edit(edit) => return edit.apply(world, patch).map(|()| Vec::new()),
            Self::Convert(rule, grid) => &world.converted(rule, *grid)?,
            Self::SetNoise(noise) => {
                &InitialState { noise: *noise, ..world.converted(world.rule(), world.grid())? }
            }
            Self::Begin(start) => start,
        };
        Error::if_set(world.interrupt().flag())?;
        patch.discard();
        world.restart(start).map(|()| start.notes.clone())
    }
}

impl ChangeRecord {
    fn bytes(&self) -> u64 {
        let own = match &self.change {
            Change::Edit(edit) => edit.bytes(),
            Change::Convert(..) | Change::SetNoise(_) => 0,
            Change::Begin(start) => start.placements.iter().map(|placed| placed.body.bytes()).sum(),
        };
        own + self.patch.bytes() + 2 * size_of::<(HistoryPoint, Self)>() as u64
    }
}

/// A history owns its world, or borrows it for one call such as `World::settle`.
pub(crate) type WorldHandle<'a> = Either<Box<World>, &'a mut World>;

impl From<World> for WorldHandle<'_> {
    fn from(world: World) -> Self {
        Self::Left(Box::new(world))
    }
}

impl<'a> From<&'a mut World> for WorldHandle<'a> {
    fn from(world: &'a mut World) -> Self {
        Self::Right(world)
    }
}

pub(crate) struct History<'a> {
    world: WorldHandle<'a>,
    /// How many changes have been applied.
    changes: u64,
    records: BTreeMap<HistoryPoint, ChangeRecord>,
    record_bytes: u64,
    undo_points: BTreeSet<HistoryPoint>,
    snapshots: Snapshots,
    /// The farthest that the world has been.
    end: HistoryPoint,
    /// Where `seek_some` is taking it.
    goal: Option<HistoryPoint>,
    /// Whether the changes that lie ahead were undone.
    is_undone: bool,
    /// Whether a reset did that, which may not have been meant for them.
    is_reset: bool,
    /// Whether the cells match no point, as after an edit that ran out of memory.
    needs_restore: bool,
    /// Whether the first world is a drawing that is in no file.
    is_start_unsaved: bool,
    revision: u64,
    cap_bytes: u64,
}

impl<'a> History<'a> {
    /// The world has just been made from `start`.
    pub fn new(
        world: WorldHandle<'a>,
        start: InitialState,
        cap_bytes: u64,
        policy: HistoryPolicy,
    ) -> Self {
        let end = HistoryPoint { changes: 0, generation: start.generation.clone() };
        Self {
            world,
            changes: 0,
            records: BTreeMap::new(),
            record_bytes: 0,
            undo_points: BTreeSet::new(),
            snapshots: Snapshots::new(end.clone(), start, policy),
            end,
            goal: None,
            is_undone: false,
            is_reset: false,
            needs_restore: false,
            is_start_unsaved: false,
            revision: 0,
            cap_bytes,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    /// Grows whenever the cells change.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    fn now(&self) -> HistoryPoint {
        HistoryPoint { changes: self.changes, generation: self.world.generation.clone() }
    }

    /// Where the world is, or will be.
    pub fn destination(&self) -> HistoryPoint {
        self.goal.clone().unwrap_or_else(|| self.now())
    }

    /// The generation that `seek_some` is still to reach.
    pub fn goal(&self) -> Option<&BigUint> {
        self.goal.as_ref().map(|goal| &goal.generation)
    }

    /// How the present world began.
    pub fn start(&self) -> &InitialState {
        self.snapshots.beginning(&self.destination()).1
    }

    /// The last point that going forward would replay.
    fn last_reachable(&self) -> &HistoryPoint {
        let undone = self.records.range(self.destination()..).next().filter(|_| self.is_undone);
        undone.map_or(&self.end, |(point, _)| point)
    }

    /// The generations that the present world has had.
    pub fn span(&self) -> RangeInclusive<&BigUint> {
        &self.snapshots.beginning(&self.destination()).0.generation
            ..=&self.last_reachable().generation
    }

    /// The records of the present world, up to a point.
    fn records_before(
        &self,
        last: &HistoryPoint,
    ) -> impl DoubleEndedIterator<Item = (&HistoryPoint, &ChangeRecord)> {
        let first = self.snapshots.beginning(&self.destination()).0;
        self.records.range(first..first.max(last))
    }

    /// A generation of the present world, after those of its changes that were made before `last`.
    fn point_at(&self, generation: &BigUint, last: &HistoryPoint) -> HistoryPoint {
        let first = self.snapshots.beginning(&self.destination()).0;
        let generation = generation.max(&first.generation).clone();
        let made = self.records_before(last).rfind(|(at, _)| at.generation <= generation);
        HistoryPoint { changes: made.map_or(first.changes, |(at, _)| at.changes + 1), generation }
    }

    /// Makes the present an undo point.
    pub fn mark(&mut self) {
        // A goal beyond the end may never be reached.
        self.undo_points.insert(self.destination().min(self.end.clone()));
    }

    /// Makes a change, and forgets what lay ahead. Returns what the user should be told. After an
    /// error the world is as it was, or on its way back there.
    pub fn change(&mut self, change: Change) -> Result<Vec<String>> {
        self.seek_if_invalid();
        if let Some(generation) = self.goal() {
            bail!("the world is still on its way to generation {generation}");
        }
        let (before, started, mut patch) =
            (self.now(), Instant::now(), UndoPatch::new(self.cap_bytes / 4));
        self.revision += 1;
        let notes = change.apply(&mut self.world, &mut patch).inspect_err(|error| {
            let is_half_done = match error {
                Error::Interrupted if patch.is_complete() => patch.revert(&mut self.world).is_err(),
                error => matches!(error, Error::Interrupted | Error::OutOfMemory { .. }),
            };
            if is_half_done {
                (self.needs_restore, self.goal) = (true, Some(before.clone()));
            }
        })?;
        if patch.is_empty() {
            // The cells may have moved to a tree all the same.
            self.snapshots.note_work(&self.world, [&before; 2], started);
            return Ok(notes);
        }
        self.forget_after(before.clone());
        self.changes += 1;
        self.end = self.now();
        self.snapshots.note_work(&self.world, [&before, &self.end], started);
        if let Change::Begin(start) = &change {
            self.snapshots.begin_at(self.end.clone(), (**start).clone());
        }
        let record = ChangeRecord { change, patch, is_saved: false, revision: self.revision };
        self.record_bytes += record.bytes();
        self.records.insert(before, record);
        self.enforce_cap();
        Ok(notes)
    }

    fn forget_after(&mut self, point: HistoryPoint) {
        self.record_bytes -=
            self.records.split_off(&point).values().map(ChangeRecord::bytes).sum::<u64>();
        if point < self.end {
            self.undo_points.retain(|undo_point| *undo_point <= point);
            self.snapshots.forget_after(&point);
        }
        (self.end, self.is_undone) = (point, false);
    }

    fn forget_undone(&mut self) {
        let horizon = self.last_reachable().clone();
        self.needs_restore |= self.now() > horizon;
        self.forget_after(horizon);
    }

    /// Records may take half the cap. Their patches only save time, so those go first.
    fn enforce_cap(&mut self) {
        if self.record_bytes > self.cap_bytes / 2 {
            for record in self.records.values_mut() {
                if self.record_bytes > self.cap_bytes / 4 {
                    self.record_bytes -= record.patch.bytes();
                    record.patch.discard();
                }
            }
        }
        while self.record_bytes > self.cap_bytes / 2
            && let Some(first) = self.snapshots.forget_first()
        {
            self.records = self.records.split_off(&first);
            self.undo_points = self.undo_points.split_off(&first);
            self.record_bytes = self.records.values().map(ChangeRecord::bytes).sum();
        }
        self.snapshots.thin_out(&self.end, self.cap_bytes.saturating_sub(self.record_bytes));
    }

    fn undo_target(&self) -> Option<&HistoryPoint> {
        let (destination, first) = (self.destination(), self.snapshots.first());
        self.undo_points
            .range(..&destination)
            .next_back()
            .or((*first < destination).then_some(first))
    }

    fn redo_target(&self) -> Option<&HistoryPoint> {
        let destination = self.destination();
        let next = self.undo_points.range((Excluded(&destination), Unbounded)).next();
        next.or((destination < self.end).then_some(&self.end))
    }

    pub fn undo(&mut self) {
        if let Some(undo_point) = self.undo_target() {
            (self.goal, self.is_undone, self.is_reset) = (Some(undo_point.clone()), true, false);
        }
    }

    /// Starts a seek back to an earlier point, and forgets what came after it.
    pub fn take_back(&mut self, point: HistoryPoint) {
        self.needs_restore |= self.now() != point;
        self.forget_after(point.clone());
        self.goal = Some(point);
    }

    pub fn redo(&mut self) {
        if let Some(undo_point) = self.redo_target() {
            (self.goal, self.is_undone) = (Some(undo_point.clone()), true);
        }
    }

    /// Undoes all since the present world's first step.
    pub fn reset(&mut self) {
        self.mark();
        self.goal = Some(self.point_at(&BigUint::ZERO, &self.destination()));
        (self.is_undone, self.is_reset) = (true, true);
    }

    /// Starts a seek to a generation of the present world, before or after this one.
    pub fn go_to(&mut self, generation: &BigUint) {
        self.forget_undone();
        self.goal = Some(self.point_at(generation, &self.end));
    }

    /// As `go_to`, for a seek that the user did not ask for. Edits that a reset has hidden are
    /// replayed, and not forgotten.
    pub fn follow_to(&mut self, generation: &BigUint) {
        self.is_undone &= !self.is_reset;
        self.go_to(generation);
    }

    /// Switches to another device, or to none. The next seek restores cells that were on the old
    /// one.
    pub fn change_device(&mut self, gpu: Option<Arc<Gpu>>) -> Result<()> {
        self.revision += 1;
        // A change of device that failed may have dropped the cells already.
        if self.world.cells.change_device(gpu)? || self.needs_restore {
            (self.needs_restore, self.goal) = (true, Some(self.destination()));
            *self.world = self.world.cells.options().build_from(&self.world.empty_start())?;
        }
        Ok(())
    }

    /// Starts a seek to where it should be, if an error has left the cells at no point.
    pub fn seek_if_invalid(&mut self) {
        if self.needs_restore {
            self.goal = Some(self.destination());
        }
    }

    pub fn prepare(&mut self, generations: &BigUint) -> Result<()> {
        self.world.prepare(generations)
    }

    /// Ends the seek here, unless the cells must be restored first.
    pub fn cancel_seek(&mut self) {
        // Short of an undo point, the edits ahead were not all undone.
        self.is_undone &= self.goal.take_if(|_| !self.needs_restore).is_none();
    }

    /// Works for about one time slice towards the goal. After an error there is none.
    pub fn seek_some(&mut self) -> Result<()> {
        self.seek_for_a_slice().inspect_err(|_| self.is_undone = false)
    }

    /// Starts a seek, and works on it for about this time. If that is interrupted, it starts a seek
    /// back.
    pub fn travel(&mut self, choose_goal: impl FnOnce(&mut Self), time: Duration) -> Result<()> {
        let (started, departure) =
            (Instant::now(), (Some(self.destination()), self.is_undone, self.is_reset));
        choose_goal(self);
        while self.goal.is_some() && started.elapsed() < time {
            let sought =
                self.seek_some().and_then(|()| Error::if_set(self.world.interrupt().flag()));
            if matches!(sought, Err(Error::Interrupted)) {
                (self.goal, self.is_undone, self.is_reset) = departure;
                return sought;
            }
            sought?;
        }
        Ok(())
    }

    fn seek_for_a_slice(&mut self) -> Result<()> {
        let Some(goal) = self.goal.take() else {
            return Ok(());
        };
        let now = self.now();
        self.snapshots.check_bookmarks(&self.world);
        let shortcut = self.snapshots.latest(&goal);
        let is_far_ahead = *shortcut > now && shortcut.generation != now.generation;
        if let Some((_, record)) = self.records.range(..&now).next_back().filter(|(at, record)| {
            let is_before_goal = goal <= **at && at.generation == goal.generation;
            is_before_goal && at.generation == now.generation && record.patch.is_complete()
        }) && !self.needs_restore
        {
            (self.revision, self.needs_restore) = (self.revision + 1, true);
            record.patch.revert(&mut self.world)?;
            (self.changes, self.needs_restore) = (self.changes - 1, false);
            self.snapshots.note_work(&self.world, [&now, &self.now()], Instant::now());
        } else if self.needs_restore || goal < now || is_far_ahead {
            self.restore(&goal)?;
        } else {
            let left = goal.generation.clone().max(now.generation.clone()) - now.generation;
            self.replay_some(&goal, left.to_f64().unwrap_or(f64::MAX), None)?;
        }
        self.goal = (self.now() != goal).then_some(goal);
        Ok(())
    }

    fn restore(&mut self, target: &HistoryPoint) -> Result<()> {
        (self.revision, self.needs_restore) = (self.revision + 1, true);
        let restored = self.snapshots.restore(&mut self.world, target);
        // Even after an error, the world must have the counters of some point.
        let point = self.snapshots.latest(target);
        (self.changes, self.world.generation) = (point.changes, point.generation.clone());
        restored.map(|()| self.needs_restore = false)
    }

    /// As `World::advance_some`, through the changes that lie on the way. A seek that is under way
    /// is not counted.
    pub fn advance_some(
        &mut self,
        most: &BigUint,
        horizon: f64,
        series: Option<&mut TurnoverSeries>,
    ) -> Result<()> {
        self.forget_undone();
        self.seek_if_invalid();
        if self.goal.is_some() {
            return self.seek_some();
        }
        self.replay_some(
            &self.point_at(&(&self.world.generation + most), &self.end),
            horizon,
            series,
        )
    }

    fn replay_some(
        &mut self,
        goal: &HistoryPoint,
        horizon: f64,
        series: Option<&mut TurnoverSeries>,
    ) -> Result<()> {
        let (before, started) = (self.now(), Instant::now());
        let is_replay = *goal < self.end;
        if self.snapshots.is_copy_due(&self.world, is_replay) {
            let room_bytes = self.cap_bytes.saturating_sub(self.record_bytes);
            return self.snapshots.copy_some(&self.world, &before, room_bytes);
        }
        let mut due = self.records.range(&before..).take_while(|(at, _)| at.changes < goal.changes);
        let until = due.clone().next().map_or(goal, |(at, _)| at);
        let mut most = &until.generation - &before.generation;
        if is_replay && self.world.cells.bookmark().is_some() && most.bits() > 1 {
            // With the longest jumps first, the next step back finds a bookmark close by.
            most = BigUint::from(1_u8) << (most.bits() - 1);
        }
        self.world.advance_some(&most, horizon, series)?;
        while let Some((_, record)) = due.next().filter(|(at, _)| **at == self.now()) {
            (self.revision, self.needs_restore) = (self.revision + 1, true);
            record.change.apply(&mut self.world, &mut UndoPatch::new(0))?;
            (self.changes, self.needs_restore) = (self.changes + 1, false);
        }
        let now = self.now();
        self.revision += u64::from(now != before);
        self.snapshots.note_work(&self.world, [&before, &now], started);
        self.end = now.max(self.end.clone());
        Ok(())
    }
}
