//! Thread pools, and [`ThreadPool`] for a program that wants to own the library's threads.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::cpu::CpuOptions;
use super::hashlife::STACK_BYTES;
use crate::error::{Error, Result};

const MAX_THREADS: usize = 4096;

const WATCH_INTERVAL: Duration = Duration::from_millis(50);

thread_local! {
    static HAS_LARGE_STACK: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is in a pool whose stacks suit HashLife, which then needs no other. Where
/// there are no pools, the one stack is large.
pub(super) fn has_large_stacks() -> bool {
    HAS_LARGE_STACK.get() || !crate::platform::thread::HAS_POOLS
}

impl CpuOptions {
    pub fn check_threads(self) -> Result<()> {
        match self.threads.filter(|count| !(1..=MAX_THREADS).contains(count)) {
            Some(count) => Err(invalid!("cannot use {count} threads; give 1 to {MAX_THREADS}")),
            None => Ok(()),
        }
    }

    pub fn start_pool(self, stack_bytes: usize) -> Result<Arc<rayon::ThreadPool>> {
        let builder = rayon::ThreadPoolBuilder::new()
            .num_threads(self.thread_count())
            .stack_size(stack_bytes)
            .start_handler(move |_| HAS_LARGE_STACK.set(stack_bytes >= STACK_BYTES));
        let refused = |error| Error::System(format!("cannot start threads: {error}"));
        builder.build().map(Arc::new).map_err(refused)
    }
}

/// Threads for the library's work.
///
/// By default, all worlds share threads that last as long as the process. Work that is run on a
/// `ThreadPool` leaves those alone. That matters to a program that forks, because the child has
/// none of its parent's threads, but can start a pool of its own.
///
/// ```
/// use std::time::{Duration, Instant};
/// use toruslife::{Error, Interrupt, ThreadPool, World};
///
/// let (interrupt, deadline) = (Interrupt::new(), Instant::now() + Duration::from_millis(100));
/// let builder = World::builder().size(99, 99).rule("Seeds".parse()?).soup(1);
/// let outcome = ThreadPool::new(2)?.run_watched(
///     || builder.interrupt(&interrupt).build()?.advance(u64::MAX),
///     || if Instant::now() > deadline { interrupt.trigger() },
/// );
/// assert!(matches!(outcome, Err(Error::Interrupted)));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Debug)]
pub struct ThreadPool(Arc<rayon::ThreadPool>);

impl ThreadPool {
    /// Starts 1 to 4096 threads, but no more than there are cores, or than 8 if that is more.
    pub fn new(threads: usize) -> Result<Self> {
        let options = CpuOptions { threads: Some(threads), ..CpuOptions::default() };
        options.check_threads()?;
        options.start_pool(STACK_BYTES).map(Self)
    }

    /// Does the work on these threads. Meanwhile, this thread calls `watch` 20 times a second.
    pub fn run_watched<T: Send>(
        &self,
        work: impl FnOnce() -> T + Send,
        mut watch: impl FnMut(),
    ) -> T {
        let (sender, receiver) = mpsc::sync_channel(1);
        let outcome = self.0.in_place_scope(|scope| {
            scope.spawn(move |_| drop(sender.send(work())));
            loop {
                match receiver.recv_timeout(WATCH_INTERVAL) {
                    Err(RecvTimeoutError::Timeout) => watch(),
                    outcome => break outcome,
                }
            }
        });
        outcome.expect("the scope passes on a panic of the work")
    }
}
