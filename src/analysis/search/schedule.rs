//! Hands out blocks of soups to threads, devices or ranks, and merges their tallies in order. So at
//! any moment, the result is that of a whole range.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::haul::Haul;
use super::tally::Tally;
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::platform::Instant;

/// How often the caller hears of the progress if no block ends.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// Blocks start with one soup, since under some rules that takes seconds.
const MAX_GROWTH: f64 = 8.0;

pub(crate) trait BlockRunner: Send {
    fn run(&mut self, soups: Range<u64>) -> Result<Tally>;

    /// How long a block should take. The end of a block leaves a runner partly idle.
    fn block_time(&self) -> Duration {
        Duration::from_millis(100)
    }

    /// Its blocks are not cut below this length at the end of the range.
    fn least_last_block(&self) -> u64 {
        1
    }
}

/// Without its block, the haul would never advance again.
struct HaltOnPanic<'a>(&'a Interrupt);

impl Drop for HaltOnPanic<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.trigger();
        }
    }
}

/// Extends the haul up to soup `end`, or until `watch` breaks. `halt` stops the runners.
pub(super) fn run_blocks(
    runners: &mut [Box<dyn BlockRunner>],
    haul: &mut Haul,
    end: u64,
    halt: &Interrupt,
    mut watch: impl FnMut(&Haul) -> ControlFlow<()>,
) -> Result<()> {
    let (next, shares) = (AtomicU64::new(haul.soups.end), 2 * runners.len() as u64);
    // Blocks shrink towards the end, so that all runners finish together.
    let take_block = |wanted: u64, least: u64| {
        let after = |first: u64| end.min(first + wanted.min(least.max((end - first) / shares)));
        let first =
            next.fetch_update(Relaxed, Relaxed, |first| (first < end).then(|| after(first)));
        first.ok().filter(|_| !halt.is_triggered()).map(|first| first..after(first))
    };
    halt.reset();
    std::thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for runner in runners {
            let sender = sender.clone();
            scope.spawn(move || {
                let (mut length, _guard) = (1, HaltOnPanic(halt));
                while let Some(block) = take_block(length, runner.least_last_block()) {
                    let (started, tally) = (Instant::now(), runner.run(block.clone()));
                    let growth = runner.block_time().div_duration_f64(started.elapsed());
                    length =
                        ((block.end - block.start) as f64 * growth.min(MAX_GROWTH)).ceil() as u64;
                    let _ = sender.send((block, tally));
                }
            });
        }
        drop(sender);
        let mut early = BTreeMap::new();
        let mut gather = || {
            loop {
                match results.recv_timeout(POLL_INTERVAL) {
                    Ok((block, tally)) => drop(early.insert(block.start, (block.end, tally?))),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return Ok(()),
                }
                while let Some((end, tally)) = early.remove(&haul.soups.end) {
                    haul.tally.merge(tally);
                    haul.soups.end = end;
                }
                if watch(haul).is_break() {
                    return Ok(());
                }
            }
        };
        let outcome = gather();
        halt.trigger();
        outcome
    })
}
