//! A world that someone is watching: run, pause, step, reset and draw. It knows no window.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::{FromPrimitive, ToPrimitive};

use super::speed::{Clock, Speed};
use crate::error::{Error, Result};
use crate::geometry::{POSITION_BITS, Point, last_generation};
use crate::pattern::soup::Soup;
use crate::pattern::soup_states::usual_density;
use crate::world::World;
use crate::world::setup::Start;

/// The population is counted again only after this many times as long as counting took.
const COUNT_REST: u32 = 10;

/// A world that cannot keep up may change engines if that pays within so many seconds.
const HORIZON_SECONDS: f64 = 20.0;

pub(super) struct Session {
    world: World,
    start: Start,
    /// What was drawn before the first step. As in Golly, a reset keeps it.
    drawn_at_start: Vec<(Vec<Point>, bool)>,
    speed: Speed,
    /// Present while the world runs.
    clock: Option<Clock>,
    steps_asked: u64,
    /// Grows whenever the cells change.
    revision: u64,
    /// The population, and the revision that it is of.
    count: Option<(BigUint, u64)>,
    next_count: Instant,
    /// Why the world has stopped by itself.
    notice: Option<String>,
}

impl Session {
    pub fn new(world: World, start: Start, running: bool) -> Self {
        let now = Instant::now();
        Self {
            world,
            start,
            drawn_at_start: Vec::new(),
            speed: Speed::DEFAULT,
            clock: running.then(|| Clock::start(Speed::DEFAULT, now)),
            notice: None,
            steps_asked: 0,
            revision: 0,
            count: None,
            next_count: now,
        }
    }

    pub fn world(&self) -> &World {
        &self.world
    }

    pub fn seed(&self) -> Option<u64> {
        self.start.soup.map(|soup| soup.seed)
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn speed(&self) -> Speed {
        self.speed
    }

    /// The generations a second that are reached, if more are wanted.
    pub fn falls_short(&self) -> Option<f64> {
        let is_short = |reached: &f64| self.speed.rate().is_none_or(|rate| *reached < 0.8 * rate);
        self.clock.as_ref()?.reached_rate.filter(is_short)
    }

    pub fn is_running(&self) -> bool {
        self.clock.is_some()
    }

    /// The last count, and whether the cells are still the same.
    pub fn population(&self) -> Option<(&BigUint, bool)> {
        self.count.as_ref().map(|(population, revision)| (population, *revision == self.revision))
    }

    pub fn notice(&self) -> Option<&str> {
        self.notice.as_deref()
    }

    pub fn set_running(&mut self, running: bool) {
        self.clock = running.then(|| Clock::start(self.speed, Instant::now()));
        (self.steps_asked, self.notice) = (0, None);
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        self.clock = self.clock.take().map(|_| Clock::start(speed, Instant::now()));
    }

    /// As in Golly, this stops a running world and steps a stopped one.
    pub fn step(&mut self) {
        if self.clock.take().is_none() {
            self.steps_asked += 1;
        }
    }

    pub fn reset(&mut self) -> Result<()> {
        self.set_running(false);
        self.restart()
    }

    pub fn new_soup(&mut self, seed: u64) -> Result<()> {
        let soup = self.start.soup.map_or(Soup::new(usual_density(&self.start.rule), seed), Ok)?;
        self.start_over(Some(Soup { seed, ..soup }))
    }

    pub fn clear(&mut self) -> Result<()> {
        self.set_running(false);
        self.start_over(None)
    }

    fn start_over(&mut self, soup: Option<Soup>) -> Result<()> {
        (self.start.soup, self.start.generation) = (soup, BigUint::ZERO);
        self.start.placements.clear();
        self.drawn_at_start.clear();
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        self.revision += 1;
        let Self { world, start, drawn_at_start, .. } = self;
        let outcome = world.restart(start).and_then(|()| {
            drawn_at_start.iter().try_for_each(|(positions, alive)| {
                world.set_cells(positions.iter().cloned(), world.plain_state(*alive))
            })
        });
        self.stop_if_refused(outcome)
    }

    pub fn draw(&mut self, mut positions: Vec<Point>, alive: bool) -> Result<()> {
        self.revision += 1;
        // No file could hold these.
        positions.retain(|position| position.iter().all(|at| at.bits() < POSITION_BITS.into()));
        let drawn = self.world.set_cells(positions.iter().cloned(), self.world.plain_state(alive));
        self.stop_if_refused(drawn)?;
        if *self.world.generation_big() == self.start.generation {
            self.drawn_at_start.push((positions, alive));
        }
        Ok(())
    }

    /// When `step_some` next has something to do.
    pub fn next_step(&self) -> Option<Instant> {
        match &self.clock {
            Some(clock) => Some(clock.next_due(self.speed)),
            None => (self.steps_asked > 0).then(Instant::now),
        }
    }

    /// Steps towards what is due, for one time slice at most.
    pub fn step_some(&mut self) -> Result<()> {
        let before = self.world.generation_big().clone();
        let due = match &mut self.clock {
            Some(clock) => clock.due(self.speed, Instant::now()),
            None => self.steps_asked as f64,
        };
        if before == last_generation() {
            self.set_running(false);
        }
        let horizon = self.falls_short().map_or(0.0, |reached| reached * HORIZON_SECONDS);
        let stepped = self.world.advance_some(&BigUint::from_f64(due).unwrap_or_default(), horizon);
        let done = (self.world.generation_big() - before).to_f64().unwrap_or(f64::MAX);
        self.revision += u64::from(done > 0.0);
        self.steps_asked = self.steps_asked.saturating_sub(done as u64);
        if let Some(clock) = &mut self.clock {
            clock.record(done, Instant::now());
        }
        self.stop_if_refused(stepped)
    }

    /// A world that has outgrown its memory or its engine is still whole, so the window stays open.
    fn stop_if_refused(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(error) if error.is_lack_of_memory() || matches!(error, Error::Invalid(_)) => {
                self.set_running(false);
                self.notice = error.headline();
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// When `count` next has something to do.
    pub fn next_count(&self) -> Option<Instant> {
        (!matches!(self.population(), Some((_, true)))).then_some(self.next_count)
    }

    pub fn count(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.next_count().is_some_and(|time| time <= started) {
            let is_first =
                self.count.replace((self.world.population_big()?, self.revision)).is_none();
            // The first count also compiles its shader.
            self.next_count = started + started.elapsed() * if is_first { 0 } else { COUNT_REST };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::point;
    use crate::{EngineKind, Pattern};

    fn blinker_session() -> Session {
        let blinker = Pattern::named("blinker").unwrap();
        let builder = World::builder().size(20, 20).pattern(&blinker).engine(EngineKind::Cpu);
        Session::new(builder.build().unwrap(), builder.request.resolve().unwrap(), false)
    }

    fn state(session: &Session) -> (u64, u64) {
        (session.world.generation(), session.world.population().unwrap())
    }

    #[test]
    fn a_reset_keeps_only_what_was_drawn_before_the_first_step() {
        let mut session = blinker_session();
        session.draw(vec![point(5, 5), point(6, 5), point(5, 6), point(6, 6)], true).unwrap();
        session.step();
        session.step_some().unwrap();
        session.draw(vec![point(-7, -7)], true).unwrap();
        assert_eq!(state(&session), (1, 8));
        session.reset().unwrap();
        assert_eq!(state(&session), (0, 7));
        session.clear().unwrap();
        session.reset().unwrap();
        assert_eq!(state(&session), (0, 0));
    }

    #[test]
    fn a_paused_session_asks_for_no_work() {
        let mut session = blinker_session();
        session.count().unwrap();
        assert_eq!((session.next_step(), session.next_count()), (None, None));
        session.set_running(true);
        assert!(session.next_step().is_some());
        session.step();
        assert_eq!((session.is_running(), session.next_step()), (false, None));
    }
}
