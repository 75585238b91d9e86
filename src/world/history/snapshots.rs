//! The moments that a world can be put back to at once: when one is taken, and which are kept.
//!
//! Both go by the seconds of work between them, which is what a replay takes. Near the present they
//! are a few hundredths of a second apart, and the gaps grow with the distance from it.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::time::Instant;

use super::Moment;
use crate::error::Result;
use crate::world::World;
use crate::world::cells::saved::SavedCells;
use crate::world::setup::Start;

const LEAST_GAP_SECONDS: f64 = 0.015;

/// A gap is at least this many times as long as the last snapshot took.
const GAP_FACTOR: f64 = 10.0;

/// Until one has been timed, for a byte of a grid's two buffers.
const GUESSED_SECONDS: f64 = 3e-10;

const MAX_COUNT: usize = 256;

struct Snapshot {
    start: Start,
    cells: SavedCells,
    /// Whether a new world begins here, so that no replay leads to it.
    is_beginning: bool,
    /// Since the one before.
    gap_seconds: f64,
}

pub(super) struct Snapshots {
    kept: BTreeMap<Moment, Snapshot>,
    in_making: Option<SavedCells>,
    /// What the last one took, or this one so far.
    cost_seconds: Option<f64>,
    /// The work since the last one at or before the present.
    gap_seconds: f64,
    /// After one that did not fit, the gap at which to try again.
    retry_seconds: f64,
}

impl Snapshots {
    pub fn new(moment: Moment, start: Start) -> Self {
        let mut snapshots = Self {
            kept: BTreeMap::new(),
            in_making: None,
            cost_seconds: None,
            gap_seconds: 0.0,
            retry_seconds: 0.0,
        };
        snapshots.begin_at(moment, start);
        snapshots
    }

    pub fn begin_at(&mut self, moment: Moment, start: Start) {
        let cells = SavedCells::default();
        self.kept.insert(moment, Snapshot { start, cells, is_beginning: true, gap_seconds: 0.0 });
        (self.cost_seconds, self.gap_seconds, self.retry_seconds) = (None, 0.0, 0.0);
    }

    pub fn bytes(&self) -> u64 {
        self.kept.values().map(|snapshot| snapshot.cells.bytes()).sum()
    }

    pub fn first(&self) -> &Moment {
        self.kept.keys().next().expect("the first is never dropped")
    }

    pub fn second(&self) -> Option<&Moment> {
        self.kept.keys().nth(1)
    }

    /// The latest at or before a moment.
    pub fn latest(&self, moment: &Moment) -> &Moment {
        self.kept.range(..=moment).next_back().map_or(self.first(), |(moment, _)| moment)
    }

    /// Where and how the world of a moment began.
    pub fn beginning(&self, moment: &Moment) -> (&Moment, &Start) {
        let found = self.kept.range(..=moment).rfind(|(_, snapshot)| snapshot.is_beginning);
        found.map(|(moment, snapshot)| (moment, &snapshot.start)).expect("the first is one")
    }

    /// Puts the world back to the latest snapshot at or before `target`, and returns its moment.
    pub fn restore(&mut self, world: &mut World, target: &Moment) -> Result<Moment> {
        let moment = self.latest(target).clone();
        let Snapshot { start, cells, .. } = &self.kept[&moment];
        (self.in_making, self.gap_seconds, self.retry_seconds) = (None, 0.0, 0.0);
        world.restart(start)?;
        world.cells.restore(cells).map(|()| moment)
    }

    /// The world has changed from one moment to another, in the time since `started`.
    pub fn note_work(&mut self, from: &Moment, to: &Moment, started: Instant) {
        self.in_making = None;
        self.gap_seconds += started.elapsed().as_secs_f64();
        if self.latest(to) > from {
            self.gap_seconds = 0.0;
        }
    }

    pub fn is_due(&self, world: &World) -> bool {
        let guess =
            || world.cells.dense().map_or(0.0, |grid| grid.bytes() as f64 * GUESSED_SECONDS);
        let gap = GAP_FACTOR * self.cost_seconds.unwrap_or_else(guess);
        self.in_making.is_some()
            || self.gap_seconds > gap.max(LEAST_GAP_SECONDS).max(self.retry_seconds)
    }

    /// Works on a snapshot of the present for about a time slice.
    pub fn take_some(&mut self, world: &World, now: Moment, room_bytes: u64) -> Result<()> {
        let (started, most_bytes) = (Instant::now(), room_bytes / 2);
        let so_far = self.cost_seconds.filter(|_| self.in_making.is_some()).unwrap_or(0.0);
        let cells = self.in_making.take().map_or_else(|| world.cells.begin_saving(most_bytes), Ok);
        let cells = cells
            .and_then(|mut cells| world.cells.save_some(&mut cells, most_bytes).map(|()| cells));
        self.cost_seconds = Some(so_far + started.elapsed().as_secs_f64());
        match cells {
            Err(error) if error.is_lack_of_memory() => self.retry_seconds = 4.0 * self.gap_seconds,
            Err(error) => return Err(error),
            Ok(cells) if !cells.is_whole() => {
                self.thin_out(&now, room_bytes.saturating_sub(cells.bytes()));
                self.in_making = Some(cells);
            }
            Ok(cells) => {
                let gap_seconds = std::mem::take(&mut self.gap_seconds);
                self.widen_gap_after(&now, -gap_seconds);
                let start = world.empty_start();
                let snapshot = Snapshot { start, cells, is_beginning: false, gap_seconds };
                self.kept.entry(now.clone()).or_insert(snapshot);
                self.retry_seconds = 0.0;
                self.thin_out(&now, room_bytes);
            }
        }
        Ok(())
    }

    fn widen_gap_after(&mut self, moment: &Moment, seconds: f64) {
        if let Some((_, next)) = self.kept.range_mut((Excluded(moment), Unbounded)).next() {
            next.gap_seconds = (next.gap_seconds + seconds).max(0.0);
        }
    }

    /// Drops those that leave the smallest gaps for their distance from the present.
    pub fn thin_out(&mut self, now: &Moment, room_bytes: u64) {
        while self.bytes() > room_bytes || self.kept.len() > MAX_COUNT {
            let present: f64 = self.kept.range(..=now).map(|(_, kept)| kept.gap_seconds).sum();
            let following = self.kept.values().skip(1).map(|next| next.gap_seconds).chain([0.0]);
            let mut time = 0.0;
            let losses = self.kept.iter().zip(following).filter_map(|((moment, kept), after)| {
                time += kept.gap_seconds;
                let loss = (kept.gap_seconds + after) / (f64::abs(time - present) + 1e-9);
                (!kept.is_beginning).then_some((moment, loss, kept.gap_seconds))
            });
            let Some((moment, _, gap_seconds)) = losses.min_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let moment = moment.clone();
            self.kept.remove(&moment);
            self.widen_gap_after(&moment, gap_seconds);
        }
    }

    pub fn forget_after(&mut self, moment: &Moment) {
        self.kept.retain(|kept, _| kept <= moment);
    }

    /// The second becomes the beginning.
    pub fn forget_first(&mut self) {
        self.kept.pop_first();
        self.kept.values_mut().take(1).for_each(|first| first.is_beginning = true);
    }
}
