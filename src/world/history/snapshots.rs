//! Decides when a snapshot is taken, and which are kept.
//!
//! Both depend on the seconds of work between them, which is what a replay takes. Near the present
//! they are about a time slice apart, and the gaps grow with the distance from it. A tree is slow
//! to copy, so between two copies its snapshots are only bookmarks.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};

use super::HistoryPoint;
use super::policy::{HistoryPolicy, LEAST_GAP_SECONDS};
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::world::World;
use crate::world::setup::InitialState;
use crate::world::storage::{Bookmark, SavedCells};

/// Until one has been timed, for a byte of a grid's two buffers.
const GUESSED_SECONDS: f64 = 3e-10;

const MAX_COUNT: usize = 256;

/// For work that another process did. It makes the snapshot after it the last to be dropped.
const UNKNOWN_GAP_SECONDS: f64 = 1e6;

struct Snapshot {
    start: InitialState,
    cells: Option<SavedCells>,
    bookmark: Option<Bookmark>,
    /// Whether a new world begins here, so that no replay leads to it.
    is_beginning: bool,
    /// Since the one before.
    gap_seconds: f64,
}

#[derive(Default)]
pub(super) struct Snapshots {
    pub policy: HistoryPolicy,
    kept: BTreeMap<HistoryPoint, Snapshot>,
    in_progress: Option<SavedCells>,
    /// What the last copy took, or this one so far.
    cost_seconds: Option<f64>,
    /// What the copy before it took. One that the system has held up says little about the next.
    earlier_cost_seconds: Option<f64>,
    /// Whether the storage offered bookmarks when the cells last changed.
    had_bookmarks: bool,
    /// The work since the last snapshot at or before the present, and since the last copy.
    gap_seconds: f64,
    uncopied_seconds: f64,
    /// After a copy that did not fit, the work at which to try again.
    retry_seconds: f64,
}

impl Snapshots {
    pub fn new(point: HistoryPoint, start: InitialState, policy: HistoryPolicy) -> Self {
        let mut snapshots = Self { policy, ..Self::default() };
        snapshots.begin_at(point, start);
        snapshots
    }

    pub fn begin_at(&mut self, point: HistoryPoint, start: InitialState) {
        let cells = Some(SavedCells::default());
        let snapshot =
            Snapshot { start, cells, bookmark: None, is_beginning: true, gap_seconds: 0.0 };
        self.kept.insert(point, snapshot);
        self.cost_seconds = None;
        self.reset_gap();
    }

    /// The first snapshot lies on the way from this start.
    pub fn prepend_start(&mut self, point: HistoryPoint, start: InitialState) {
        if let Some(mut first) = self.kept.first_entry().filter(|first| *first.key() > point) {
            (first.get_mut().is_beginning, first.get_mut().gap_seconds) =
                (false, UNKNOWN_GAP_SECONDS);
            self.begin_at(point, start);
        }
    }

    fn reset_gap(&mut self) {
        (self.gap_seconds, self.uncopied_seconds, self.retry_seconds) = (0.0, 0.0, 0.0);
    }

    pub fn bytes(&self) -> u64 {
        self.kept.values().flat_map(|snapshot| &snapshot.cells).map(SavedCells::bytes).sum()
    }

    pub fn first(&self) -> &HistoryPoint {
        self.kept.keys().next().expect("the first is never dropped")
    }

    /// The latest at or before a point.
    pub fn latest(&self, point: &HistoryPoint) -> &HistoryPoint {
        self.kept.range(..=point).next_back().map_or(self.first(), |(point, _)| point)
    }

    /// Where and how the world of a point began.
    pub fn beginning(&self, point: &HistoryPoint) -> (&HistoryPoint, &InitialState) {
        let found = self.kept.range(..=point).rfind(|(_, snapshot)| snapshot.is_beginning);
        found.map(|(point, snapshot)| (point, &snapshot.start)).expect("the first is one")
    }

    /// The point is a beginning.
    #[cfg(feature = "window")]
    pub fn start_mut(&mut self, point: &HistoryPoint) -> &mut InitialState {
        &mut self.kept.get_mut(point).expect("a beginning is kept").start
    }

    /// Drops the bookmarks that the world no longer holds.
    pub fn check_bookmarks(&mut self, world: &World) {
        let mut lost_seconds = 0.0;
        self.kept.retain(|_, kept| {
            kept.bookmark.take_if(|bookmark| !bookmark.is_valid_in(&*world.cells));
            kept.gap_seconds += std::mem::take(&mut lost_seconds);
            let stays = kept.bookmark.is_some() || kept.cells.is_some();
            lost_seconds = if stays { 0.0 } else { kept.gap_seconds };
            stays
        });
    }

    /// Puts the world back to the `latest` for a point. The bookmarks have been checked.
    pub fn restore(&mut self, world: &mut World, target: &HistoryPoint) -> Result<()> {
        (self.in_progress, self.gap_seconds) = (None, 0.0);
        let Snapshot { start, cells, bookmark, .. } = &self.kept[self.latest(target)];
        if let Some(bookmark) = *bookmark {
            (world.generation, world.metadata) = (start.generation.clone(), start.metadata.clone());
            world.cells.storage_mut().return_to(bookmark);
            return Ok(());
        }
        world.restart(start)?;
        cells.iter().try_for_each(|cells| world.cells.restore(cells))?;
        self.reset_gap();
        Ok(())
    }

    /// The world has come to its present from another point, in the time since `started`.
    pub fn note_work(&mut self, world: &World, [from, now]: [&HistoryPoint; 2], started: Instant) {
        let (seconds, has_bookmarks) =
            (started.elapsed().as_secs_f64(), world.cells.bookmark().is_some());
        if std::mem::replace(&mut self.had_bookmarks, has_bookmarks) && !has_bookmarks {
            // The bookmarks are gone, and a grid is far quicker to copy.
            (self.cost_seconds, self.retry_seconds) = (None, 0.0);
        }
        self.in_progress = None;
        self.gap_seconds += seconds;
        self.uncopied_seconds += seconds;
        match self.kept.range(..=now).next_back() {
            Some((passed, Snapshot { cells: Some(_), .. })) if passed > from => self.reset_gap(),
            Some((passed, _)) if passed > from => self.gap_seconds = 0.0,
            _ if self.gap_seconds > LEAST_GAP_SECONDS && has_bookmarks => {
                self.keep(world, now, None);
                self.thin_out(now, u64::MAX);
            }
            _ => {}
        }
    }

    fn keep(&mut self, world: &World, now: &HistoryPoint, cells: Option<SavedCells>) {
        let gap_seconds = std::mem::take(&mut self.gap_seconds);
        self.widen_gap_after(now, -gap_seconds);
        let new = || {
            let start = world.empty_start();
            Snapshot { start, cells: None, bookmark: None, is_beginning: false, gap_seconds }
        };
        let kept = self.kept.entry(now.clone()).or_insert_with(new);
        (kept.cells, kept.bookmark) = (kept.cells.take().or(cells), world.cells.bookmark());
    }

    pub fn is_copy_due(&self, world: &World, is_replay: bool) -> bool {
        let guess = || world.cells.buffer_bytes() as f64 * GUESSED_SECONDS;
        let lesser = |last: f64| self.earlier_cost_seconds.map_or(last, |before| before.min(last));
        let cost = self.cost_seconds.map_or_else(guess, lesser);
        let gap = self.policy.gap_seconds(world, cost, is_replay);
        self.in_progress.is_some() || self.uncopied_seconds > gap.max(self.retry_seconds)
    }

    /// Takes a snapshot of the present, whether one is due or not.
    pub fn keep_now(&mut self, world: &World, now: &HistoryPoint, room_bytes: u64) -> Result<()> {
        if world.cells.bookmark().is_some() {
            self.keep(world, now, None);
            self.thin_out(now, room_bytes);
        } else if self.kept.get(now).is_none_or(|kept| kept.cells.is_none()) {
            self.copy_some(world, now, room_bytes)?;
            while self.in_progress.is_some() {
                self.copy_some(world, now, room_bytes)?;
            }
        }
        Ok(())
    }

    /// Works on a copy of the present for about a time slice.
    pub fn copy_some(&mut self, world: &World, now: &HistoryPoint, room_bytes: u64) -> Result<()> {
        let (started, most_bytes) = (Instant::now(), room_bytes / 2);
        if self.in_progress.is_none() {
            self.earlier_cost_seconds = self.cost_seconds;
        }
        let so_far = self.cost_seconds.filter(|_| self.in_progress.is_some()).unwrap_or(0.0);
        let cells = self.in_progress.take().map_or_else(|| world.cells.begin_copy(most_bytes), Ok);
        let cells = cells.and_then(|mut cells| {
            world.cells.continue_copy(&mut cells)?;
            let fits = cells.bytes() <= most_bytes;
            fits.then_some(cells).ok_or(Error::OutOfMemory { cap_bytes: most_bytes })
        });
        self.cost_seconds = Some(so_far + started.elapsed().as_secs_f64());
        match cells {
            Err(error) if error.is_lack_of_memory() => {
                self.retry_seconds = 4.0 * self.uncopied_seconds;
            }
            Err(error) => return Err(error),
            Ok(cells) if !cells.is_complete() => {
                self.thin_out(now, room_bytes - cells.bytes());
                self.in_progress = Some(cells);
            }
            Ok(cells) => {
                self.keep(world, now, Some(cells));
                self.reset_gap();
                self.thin_out(now, room_bytes);
            }
        }
        Ok(())
    }

    fn widen_gap_after(&mut self, point: &HistoryPoint, seconds: f64) {
        if let Some((_, next)) = self.kept.range_mut((Excluded(point), Unbounded)).next() {
            next.gap_seconds = (next.gap_seconds + seconds).max(0.0);
        }
    }

    /// Drops those that leave the smallest gaps for their distance from the present. Bookmarks may
    /// all be lost at once, so they never push out a copy.
    pub fn thin_out(&mut self, now: &HistoryPoint, room_bytes: u64) {
        loop {
            let copies = self.kept.values().filter(|kept| kept.cells.is_some()).count();
            let drops_a_copy = self.bytes() > room_bytes || copies > self.policy.max_copies();
            if !drops_a_copy && self.kept.len() <= MAX_COUNT {
                return;
            }
            let present: f64 = self.kept.range(..=now).map(|(_, kept)| kept.gap_seconds).sum();
            let following = self.kept.values().skip(1).map(|next| next.gap_seconds).chain([0.0]);
            let mut time = 0.0;
            let losses = self.kept.iter().zip(following).filter_map(|((point, kept), after)| {
                time += kept.gap_seconds;
                let loss = (kept.gap_seconds + after) / (f64::abs(time - present) + 1e-9);
                (!kept.is_beginning && kept.cells.is_some() == drops_a_copy).then_some((
                    point,
                    loss,
                    kept.gap_seconds,
                ))
            });
            let Some((point, _, gap_seconds)) = losses.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let point = point.clone();
            self.kept.remove(&point);
            self.widen_gap_after(&point, gap_seconds);
        }
    }

    pub fn forget_after(&mut self, point: &HistoryPoint) {
        self.kept.retain(|kept, _| kept <= point);
    }

    /// Makes the second copy the beginning, and returns its point.
    pub fn forget_first(&mut self) -> Option<HistoryPoint> {
        let (second, kept) = self.kept.iter_mut().skip(1).find(|(_, kept)| kept.cells.is_some())?;
        let second = second.clone();
        kept.is_beginning = true;
        self.kept = self.kept.split_off(&second);
        Some(second)
    }
}
