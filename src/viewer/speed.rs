//! How fast the world runs, and how many generations that makes due. Frames play no part.

use std::fmt;
use std::time::{Duration, Instant};

/// Generations a second. From 15 on they divide, or are multiples of, a common frame rate.
const RATES: [u32; 17] =
    [1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 960, 1920, 3840, 7680, 15_360, 30_720, 61_440];

/// A world that falls behind by more than this does not race to catch up.
const MAX_BACKLOG_SECONDS: f64 = 0.1;

/// For each slice. A world that only repeats could otherwise jump to the end of the count.
const FLAT_OUT_GENERATIONS: u64 = 1 << 16;

/// An index into `RATES`; one past the end is flat out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Speed(usize);

impl Speed {
    pub const DEFAULT: Self = Self(6);
    pub const FLAT_OUT: Self = Self(RATES.len());

    pub fn faster(self) -> Self {
        Self((self.0 + 1).min(Self::FLAT_OUT.0))
    }

    pub fn slower(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    pub fn rate(self) -> Option<f64> {
        RATES.get(self.0).copied().map(f64::from)
    }
}

impl fmt::Display for Speed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match RATES.get(self.0) {
            Some(&rate) => write!(f, "{} gen/s", indicatif::HumanCount(rate.into())),
            None => f.write_str("flat out"),
        }
    }
}

/// The clock of a running world.
pub(super) struct Clock {
    owed: f64,
    updated: Instant,
    /// The generations since this time, and the rate reached in the second before it.
    counted: (Instant, u64),
    pub reached_rate: Option<f64>,
}

impl Clock {
    /// The first generation is due at once, so that starting shows.
    pub fn start(now: Instant) -> Self {
        Self { owed: 1.0, updated: now, counted: (now, 0), reached_rate: None }
    }

    pub fn due(&mut self, speed: Speed, now: Instant) -> u64 {
        let Some(rate) = speed.rate() else {
            return FLAT_OUT_GENERATIONS;
        };
        let earned = rate * (now - self.updated).as_secs_f64();
        (self.owed, self.updated) =
            ((self.owed + earned).min(1.0 + rate * MAX_BACKLOG_SECONDS), now);
        self.owed as u64
    }

    pub fn next_due(&self, speed: Speed) -> Instant {
        let seconds = speed.rate().map_or(0.0, |rate| (1.0 - self.owed).max(0.0) / rate);
        self.updated + Duration::from_secs_f64(seconds)
    }

    pub fn record(&mut self, generations: u64, now: Instant) {
        self.owed = (self.owed - generations as f64).max(0.0);
        self.counted.1 += generations;
        let seconds = (now - self.counted.0).as_secs_f64();
        if generations > 0 && seconds >= 1.0 {
            self.reached_rate = Some(self.counted.1 as f64 / seconds);
            self.counted = (now, 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_is_the_same_at_any_frame_rate() {
        for (speed, rate) in [(Speed(0), 1), (Speed::DEFAULT, 60), (Speed(10), 960)] {
            for frame_milliseconds in [1, 16, 50] {
                let start = Instant::now();
                let (mut clock, mut total) = (Clock::start(start), 0);
                for frame in 0..=10_000 / frame_milliseconds {
                    let now = start + Duration::from_millis(frame * frame_milliseconds);
                    let due = clock.due(speed, now);
                    clock.record(due, now);
                    total += due;
                }
                assert!(total.abs_diff(10 * rate) <= 1, "{total} at {speed}");
            }
        }
    }

    #[test]
    fn speeds_go_from_one_a_second_to_flat_out() {
        let slowest = (0..30).fold(Speed::DEFAULT, |speed, _| speed.slower());
        let fastest = (0..30).fold(Speed::DEFAULT, |speed, _| speed.faster());
        assert_eq!([slowest, fastest].map(|speed| speed.to_string()), ["1 gen/s", "flat out"]);
    }
}
