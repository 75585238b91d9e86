//! A world that someone is watching: run, pause, step, reset and draw. It knows no window.

use std::time::Instant;

use super::speed::{Clock, Speed};
use crate::error::Result;
use crate::pattern::soup::Soup;
use crate::pattern::soup_states::usual_density;
use crate::world::World;
use crate::world::setup::Start;

/// The population is counted again only after this many times as long as counting took.
const COUNT_REST: u32 = 10;

pub(super) type Position = (i64, i64);

pub(super) struct Session {
    world: World,
    start: Start,
    /// What was drawn before the first step. As in Golly, a reset keeps it.
    drawn_at_start: Vec<(Vec<Position>, bool)>,
    speed: Speed,
    /// Present while the world runs.
    clock: Option<Clock>,
    steps_asked: u64,
    /// Grows whenever the cells change.
    revision: u64,
    /// The population, and the revision that it is of.
    count: Option<(u64, u64)>,
    next_count: Instant,
}

impl Session {
    pub fn new(world: World, start: Start, running: bool) -> Self {
        let now = Instant::now();
        Self {
            world,
            start,
            drawn_at_start: Vec::new(),
            speed: Speed::DEFAULT,
            clock: running.then(|| Clock::start(now)),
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

    pub fn reached_rate(&self) -> Option<f64> {
        self.clock.as_ref()?.reached_rate
    }

    pub fn is_running(&self) -> bool {
        self.clock.is_some()
    }

    /// The last count, and whether the cells are still the same.
    pub fn population(&self) -> Option<(u64, bool)> {
        self.count.map(|(population, revision)| (population, revision == self.revision))
    }

    pub fn set_running(&mut self, running: bool) {
        self.clock = running.then(|| Clock::start(Instant::now()));
        self.steps_asked = 0;
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        self.clock = self.clock.take().map(|_| Clock::start(Instant::now()));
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
        (self.start.soup, self.start.generation) = (soup, 0);
        self.start.placements.clear();
        self.drawn_at_start.clear();
        self.restart()
    }

    fn restart(&mut self) -> Result<()> {
        self.revision += 1;
        self.world.restart(&self.start)?;
        for (positions, alive) in &self.drawn_at_start {
            self.world.set_cells(positions.iter().copied(), self.world.plain_state(*alive))?;
        }
        Ok(())
    }

    pub fn draw(&mut self, positions: Vec<Position>, alive: bool) -> Result<()> {
        self.revision += 1;
        self.world.set_cells(positions.iter().copied(), self.world.plain_state(alive))?;
        if self.world.generation() == self.start.generation {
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
        let before = self.world.generation();
        let due = match &mut self.clock {
            Some(clock) => clock.due(self.speed, Instant::now()),
            None => self.steps_asked,
        };
        if before == u64::MAX {
            self.set_running(false);
        }
        self.world.advance_some(due)?;
        let done = self.world.generation() - before;
        self.revision += u64::from(done > 0);
        self.steps_asked = self.steps_asked.saturating_sub(done);
        if let Some(clock) = &mut self.clock {
            clock.record(done, Instant::now());
        }
        Ok(())
    }

    /// When `count` next has something to do.
    pub fn next_count(&self) -> Option<Instant> {
        (!matches!(self.population(), Some((_, true)))).then_some(self.next_count)
    }

    pub fn count(&mut self) -> Result<()> {
        let started = Instant::now();
        if self.next_count().is_some_and(|time| time <= started) {
            let is_first = self.count.replace((self.world.population()?, self.revision)).is_none();
            // The first count also compiles its shader.
            self.next_count = started + started.elapsed() * if is_first { 0 } else { COUNT_REST };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
        session.draw(vec![(5, 5), (6, 5), (5, 6), (6, 6)], true).unwrap();
        session.step();
        session.step_some().unwrap();
        session.draw(vec![(-7, -7)], true).unwrap();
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
