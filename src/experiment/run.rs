//! One run to its end, with all that stops it on the way: rows, looks, audits and checkpoints.

use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::keeper::{self, Keeper};
use super::series::Series;
use super::slot::Slot;
use super::tallies;
use crate::analysis::audit::Audit;
use crate::analysis::settle::{Settled, Watch};
use crate::error::{Error, Result};
use crate::world::World;
use crate::world::history::Purpose;
use crate::world::setup::Start;
use crate::world::timeline::{Listener, NEVER, Timeline};

pub(crate) struct Plan {
    /// The last generation, or the cap.
    pub end: BigUint,
    pub until_settled: bool,
    pub is_audited: bool,
    pub series: Option<Series>,
    pub checkpoint: Option<Slot>,
}

/// All of a run but its world.
struct Errands {
    end: BigUint,
    watch: Option<Watch>,
    audit: Option<Audit>,
    series: Option<Series>,
    keeper: Option<Keeper>,
    ash: Option<Settled>,
}

pub(crate) struct Run<'a> {
    pub timeline: Timeline<'a>,
    errands: Errands,
    /// Without the time for checkpoints.
    pub stepping: Duration,
    /// Whether the checkpoint has the generation at which the run stopped.
    pub is_saved: bool,
}

impl<'a> Run<'a> {
    /// The world has just been made from `start`.
    pub fn new(world: World, start: Start, plan: Plan, listener: Listener<'a>) -> Result<Self> {
        let Plan { end, until_settled, is_audited, mut series, checkpoint } = plan;
        let purpose = if until_settled { Purpose::Search } else { Purpose::Rescue };
        let mut timeline = Timeline::new(world, start.clone(), purpose, listener);
        timeline.prepare(&(&end - &start.generation))?;
        let keeper = checkpoint.map(|slot| {
            timeline.persist(|timeline| {
                Keeper::new(slot.clone(), &start, timeline.world(), until_settled)
            })
        });
        let keeper = keeper.transpose()?;
        series.iter_mut().try_for_each(|series| {
            timeline.persist(|timeline| match start.checkpoint {
                Some(_) => {
                    series.resume(&start.generation, &timeline.world().population_big()?, listener)
                }
                None => series.begin(&tallies::row(timeline.world(), false)?),
            })
        })?;
        let mut watch = until_settled.then(|| Watch::new(timeline.world()));
        if let Some((watch, checkpoint)) = watch.as_mut().zip(keeper::watched(&start)) {
            watch.recall(&checkpoint.head.progress.looks);
            keeper::origin_of(&start)?
                .into_iter()
                .for_each(|origin| timeline.begin_earlier(origin));
        }
        let errands =
            Errands { end, watch, audit: is_audited.then(Audit::new), series, keeper, ash: None };
        Ok(Self { timeline, errands, stepping: Duration::ZERO, is_saved: false })
    }

    /// Since when only still lifes, oscillators and ships that never collide remain, if that is known.
    pub fn ash(&self) -> Option<&Settled> {
        self.errands.ash.as_ref()
    }

    /// The same, but on a finite grid only if the cells come again by the cap.
    pub fn settled(&self) -> Option<&Settled> {
        self.ash().filter(|ash| self.errands.ends_with(ash, self.timeline.world()))
    }

    pub fn audited_patches(&self) -> Option<u64> {
        self.errands.audit.as_ref().map(|audit| audit.count)
    }

    /// Why the last look could not tell whether the world has settled.
    pub fn obstacle(&self) -> Option<&str> {
        self.errands.watch.as_ref()?.obstacle()
    }

    pub fn series(&self) -> Option<&Series> {
        self.errands.series.as_ref()
    }

    /// Calls `on_slice` many times a second. After an error that leaves the cells sound, the
    /// checkpoint is saved too.
    pub fn finish(&mut self, mut on_slice: impl FnMut(&World)) -> Result<()> {
        loop {
            let (started, generation) = (Instant::now(), self.timeline.generation().clone());
            let turn = self.timeline.persist(|timeline| self.errands.take_turn(timeline));
            let turn = turn.and_then(|is_over| {
                let doubt =
                    if is_over { self.timeline.audit()? } else { self.timeline.take_doubt() };
                Ok(!self.take_back(doubt)? && is_over)
            });
            self.stepping += started.elapsed();
            match turn {
                Ok(true) => break,
                Ok(false) => on_slice(self.timeline.world()),
                Err(error) => return self.give_up(error, &generation),
            }
            if self
                .errands
                .keeper
                .as_ref()
                .is_some_and(|keeper| keeper.slot.is_due(self.timeline.generation()))
            {
                self.save()?;
            }
        }
        self.is_saved = self.save()?;
        let Errands { series, ash, .. } = &mut self.errands;
        // Watching has gone on for a while before it knew.
        let overshot = series.as_mut().filter(|_| ash.is_some());
        overshot.map_or(Ok(()), |series| {
            self.timeline
                .persist(|timeline| {
                    series.cut_after(timeline.generation(), &timeline.world().population_big()?)
                })
                .map(drop)
        })
    }

    fn give_up(&mut self, error: Error, generation: &BigUint) -> Result<()> {
        let is_cancelled = self.timeline.listener.cancelled.load(Relaxed);
        let is_sound =
            error.is_interruption() || !matches!(error, Error::Gpu(_) | Error::System(_));
        if is_sound && self.errands.keeper.is_some() {
            self.timeline.listener.cancelled = &NEVER;
            let saved = self
                .timeline
                .persist(|timeline| timeline.seek(generation).map(drop))
                .and_then(|()| self.save());
            self.is_saved = saved.is_ok();
            if is_cancelled {
                saved?;
            }
        }
        Err(error)
    }

    /// Goes back to a generation after which rows and looks may be wrong. Returns whether there is one.
    fn take_back(&mut self, doubted_after: Option<BigUint>) -> Result<bool> {
        let Some(generation) = doubted_after else {
            return Ok(false);
        };
        let (Errands { watch, audit, series, ash, .. }, listener) =
            (&mut self.errands, self.timeline.listener);
        if series.as_ref().is_some_and(Series::goes_to_a_pipe) {
            return Err(Error::System(format!(
                "the rows after generation {generation} may be wrong, and a pipe cannot take them back"
            )));
        }
        let world = self.timeline.seek(&generation)?;
        series.iter_mut().try_for_each(|series| {
            series.resume(&generation, &world.population_big()?, listener)
        })?;
        watch.iter_mut().for_each(|watch| watch.start_over(world));
        audit.iter_mut().for_each(Audit::forget_prediction);
        *ash = None;
        Ok(true)
    }

    /// Returns whether there is a checkpoint to save.
    fn save(&mut self) -> Result<bool> {
        if self.errands.keeper.is_some() {
            let doubt = self.timeline.audit()?;
            self.take_back(doubt)?;
        }
        let Errands { keeper: Some(keeper), watch, series, .. } = &mut self.errands else {
            return Ok(false);
        };
        let save = |timeline: &mut Timeline| {
            keeper.save(timeline.world(), watch.as_ref(), series.as_ref())
        };
        self.timeline.persist(save).map(|()| true)
    }
}

impl Errands {
    fn ends_with(&self, ash: &Settled, world: &World) -> bool {
        !world.grid().is_finite() || &ash.generation + &ash.period <= self.end
    }

    /// Does what is due at this generation, and steps for a slice. Returns whether the run is over.
    fn take_turn(&mut self, timeline: &mut Timeline) -> Result<bool> {
        let now = timeline.generation().clone();
        self.audit.iter_mut().try_for_each(|audit| audit.tend(timeline.world(), &self.end))?;
        if let Some(watch) = self.watch.as_mut().filter(|_| self.ash.is_none()) {
            let found = watch.tend(timeline, &self.end)?;
            let is_over = found.as_ref().is_some_and(|ash| self.ends_with(ash, timeline.world()));
            if is_over {
                self.audit.iter_mut().try_for_each(|audit| audit.insist(timeline))?;
                self.ash = found;
                return Ok(true);
            } else if found.is_some() {
                timeline.seek(&now)?;
                self.ash = found;
            }
        }
        if now == self.end {
            return Ok(true);
        }
        let watch = self.watch.as_ref().filter(|_| self.ash.is_none());
        let horizon = watch.map_or(&self.end - &now, |watch| watch.horizon(timeline));
        let before_row = self.series.as_ref().map(|series| series.next_row() - 1_u8);
        if let Some(series) = self.series.as_mut().filter(|_| before_row.as_ref() == Some(&now)) {
            timeline.advance_some(series.next_row(), &horizon)?;
            if timeline.generation() == series.next_row() {
                series.add_row(&tallies::row(timeline.world(), true)?)?;
            }
            return Ok(false);
        }
        let look = watch.map(Watch::next_look);
        let stops = [before_row.as_ref(), look, self.audit.as_ref().and_then(Audit::next_stop)];
        timeline.advance_some(stops.into_iter().flatten().fold(&self.end, Ord::min), &horizon)?;
        Ok(false)
    }
}
