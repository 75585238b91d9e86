//! The speed setting, and the clock that says how many generations are due. Neither depends on the
//! frame rate.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use num_bigint::BigUint;
use num_traits::FromPrimitive;

use super::numbers::{readable, rounded};
use crate::geometry::GENERATION_BITS;
use crate::platform::Instant;

/// Generations per second. From 15 up they divide common frame rates. Each higher level doubles the
/// rate.
const RATES: [u32; 7] = [1, 2, 4, 8, 15, 30, 60];
const LAST_LISTED: u32 = RATES.len() as u32 - 1;

/// A world that falls behind by more than this does not race to catch up.
const MAX_BACKLOG_SECONDS: f64 = 0.1;

/// Full speed is capped at 2 to this power generations per slice. HashLife could otherwise take a
/// periodic world straight to the last generation.
const FULL_SPEED_EXPONENT: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Speed {
    /// From 0 for the slowest.
    level: u32,
    /// Whether each step follows the last at once.
    is_full_speed: bool,
}

impl Speed {
    pub const DEFAULT: Self = Self::at(LAST_LISTED);
    pub const FULL_SPEED: Self =
        Self { is_full_speed: true, ..Self::at(LAST_LISTED + FULL_SPEED_EXPONENT) };

    pub const fn at(level: u32) -> Self {
        Self { level, is_full_speed: false }
    }

    pub fn level(self) -> u32 {
        self.level
    }

    pub fn faster(self) -> Self {
        Self::at((self.level + 1).min(LAST_LISTED + GENERATION_BITS))
    }

    pub fn slower(self) -> Self {
        Self::at(self.level.saturating_sub(1))
    }

    /// Generations come due in powers of two, which HashLife does in one jump.
    pub fn step(self) -> f64 {
        f64::from(self.level.saturating_sub(LAST_LISTED)).exp2()
    }

    pub fn rate(self) -> Option<f64> {
        (!self.is_full_speed)
            .then(|| f64::from(RATES[self.level.min(LAST_LISTED) as usize]) * self.step())
    }
}

/// For the status bar. A world that is paused has no clock.
pub(in crate::viewer) fn describe(speed: Speed, clock: Option<&Clock>) -> String {
    match clock.map(|clock| clock.shortfall_rate(speed)) {
        None => format!("paused, {speed}"),
        Some(Some(reached)) if reached < 10.0 => format!("{speed} (reaching {reached:.1})"),
        Some(Some(reached)) => format!("{speed} (reaching {})", rounded(reached)),
        Some(None) => speed.to_string(),
    }
}

/// `full`, or generations per second. It takes the first level that is at least as fast.
impl FromStr for Speed {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wanted = text.parse().ok().filter(|rate: &f64| *rate > 0.0);
        let level =
            |rate: f64| (0..GENERATION_BITS).map(Self::at).find(|it| it.rate() >= Some(rate));
        let full = (text == "full").then_some(Self::FULL_SPEED);
        full.or(wanted.and_then(level)).ok_or("give the generations per second, or `full`")
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.rate().and_then(BigUint::from_f64) {
            Some(rate) => write!(f, "{} gen/s", readable(&rate)),
            None => f.write_str("full speed"),
        }
    }
}

/// Exists while the world runs.
pub(crate) struct Clock {
    backlog: f64,
    updated: Instant,
    /// The generations since this time, and the rate reached in the second before it.
    counted: (Instant, f64),
    reached_rate: Option<f64>,
}

impl Clock {
    /// The first step is due at once, so that the user sees the world start.
    pub fn start(speed: Speed, now: Instant) -> Self {
        Self { backlog: speed.step(), updated: now, counted: (now, 0.0), reached_rate: None }
    }

    pub fn due(&mut self, speed: Speed, now: Instant) -> f64 {
        let Some(rate) = speed.rate() else {
            return speed.step();
        };
        let earned = rate * (now - self.updated).as_secs_f64();
        (self.backlog, self.updated) =
            ((self.backlog + earned).min(speed.step() + rate * MAX_BACKLOG_SECONDS), now);
        (self.backlog / speed.step()).floor() * speed.step()
    }

    pub fn next_due(&self, speed: Speed) -> Instant {
        let seconds =
            speed.rate().map_or(0.0, |rate| (speed.step() - self.backlog).max(0.0) / rate);
        self.updated + Duration::from_secs_f64(seconds)
    }

    /// The rate that is reached, if it falls short of the chosen speed.
    pub fn shortfall_rate(&self, speed: Speed) -> Option<f64> {
        self.reached_rate.filter(|reached| speed.rate().is_none_or(|rate| *reached < 0.8 * rate))
    }

    pub fn record(&mut self, generations: f64, now: Instant) {
        self.backlog = (self.backlog - generations).max(0.0);
        self.counted.1 += generations;
        let seconds = (now - self.counted.0).as_secs_f64();
        if generations > 0.0 && seconds >= 1.0 {
            self.reached_rate = Some(self.counted.1 / seconds);
            self.counted = (now, 0.0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_is_the_same_at_any_frame_rate() {
        for (speed, rate) in [(Speed::at(0), 1.0), (Speed::DEFAULT, 60.0), (Speed::at(10), 960.0)] {
            for frame_milliseconds in [1, 16, 50] {
                let start = Instant::now();
                let (mut clock, mut total) = (Clock::start(speed, start), 0.0);
                for frame in 0..=10_000 / frame_milliseconds {
                    let now = start + Duration::from_millis(frame * frame_milliseconds);
                    let due = clock.due(speed, now);
                    clock.record(due, now);
                    total += due;
                }
                assert!((total - 10.0 * rate).abs() <= speed.step(), "{total} at {speed}");
            }
        }
    }

    #[test]
    fn speeds_go_from_one_a_second_to_the_end_of_the_count() {
        let slowest = (0..30).fold(Speed::DEFAULT, |speed, _| speed.slower());
        let fast = (0..100).fold(Speed::DEFAULT, |speed, _| speed.faster());
        assert_eq!([slowest, fast].map(|speed| speed.to_string()), ["1 gen/s", "7.605e31 gen/s"]);
        assert_eq!(Speed::FULL_SPEED.to_string(), "full speed");
        assert!((0..2000).fold(fast, |speed, _| speed.faster()).rate().unwrap().is_finite());
    }
}
