//! Runs the library's work without the GIL, while the calling thread handles Python's signals.
//!
//! Each Python thread has a pool of its own, so no call waits behind another. The library's shared
//! threads are never started, because a forked child would wait for them for ever.
//!
//! Waking a pool takes longer than a small job. So the first thread to have one is made a pool of
//! its own, on which the library's parallel loops run in place.

use std::cell::Cell;
use std::num::NonZero;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use toruslife::{Interrupt, ThreadPool};

use crate::error::{exception, without_panic};

const FORK_PATIENCE: Duration = Duration::from_secs(1);

static THREADS: LazyLock<AtomicUsize> = LazyLock::new(|| cores().into());

/// How many forks lie between the first process and this one.
static FORKS: AtomicUsize = AtomicUsize::new(0);

/// It changes only under the GIL, which a fork holds too.
static RUNNING_CALLS: AtomicUsize = AtomicUsize::new(0);

/// Such a call may have held one of the library's locks, which nothing will release.
static WAS_FORKED_IN_A_CALL: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// With the number of threads that was asked for.
    static POOL: Cell<Option<(usize, ForkLocal<ThreadPool>)>> = const { Cell::new(None) };
    static IS_IN_A_CALL: Cell<bool> = const { Cell::new(false) };
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// A value that has threads. A forked child neither uses nor drops it.
pub struct ForkLocal<T> {
    value: Option<T>,
    forks: usize,
}

impl<T> ForkLocal<T> {
    pub fn new(value: T) -> Self {
        Self { value: Some(value), forks: forks() }
    }

    pub fn get(&self) -> Option<&T> {
        self.value.as_ref().filter(|_| self.forks == forks())
    }
}

impl<T> Drop for ForkLocal<T> {
    fn drop(&mut self) {
        if self.forks != forks() {
            std::mem::forget(self.value.take());
        }
    }
}

pub fn forks() -> usize {
    FORKS.load(Relaxed)
}

/// Holds back new calls, and gives those that are running some time to end. The threads of a
/// `multiprocessing` pool pickle results while another forks the next worker.
#[pyfunction]
pub fn before_fork(py: Python) {
    let started = Instant::now();
    *held_until() = Some(started + 2 * FORK_PATIENCE);
    while RUNNING_CALLS.load(Relaxed) > 0 && !is_in_a_call() && started.elapsed() < FORK_PATIENCE {
        pause(py);
    }
}

#[pyfunction]
pub fn after_fork_in_parent() {
    *held_until() = None;
}

#[pyfunction]
pub fn after_fork_in_child() {
    *held_until() = None;
    FORKS.fetch_add(1, Relaxed);
    WAS_FORKED_IN_A_CALL.fetch_or(RUNNING_CALLS.load(Relaxed) > 0, Relaxed);
}

/// Until when new calls wait for a fork. It is locked only under the GIL.
fn held_until() -> MutexGuard<'static, Option<Instant>> {
    static TIME: Mutex<Option<Instant>> = Mutex::new(None);
    TIME.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Lets other threads run for a moment.
pub fn pause(py: Python) {
    py.detach(|| std::thread::sleep(Duration::from_micros(500)));
}

#[pyfunction]
pub fn set_threads(count: Option<usize>) -> PyResult<()> {
    let count = count.unwrap_or_else(cores);
    POOL.set(Some((count, ForkLocal::new(ThreadPool::new(count).map_err(exception)?))));
    THREADS.store(count, Relaxed);
    Ok(())
}

/// Returns when a call may start, as long as this thread keeps the GIL.
pub fn enter(py: Python) -> PyResult<()> {
    let is_held = || held_until().is_some_and(|time| Instant::now() < time);
    while is_held() {
        pause(py);
    }
    if WAS_FORKED_IN_A_CALL.load(Relaxed) {
        return Err(PyRuntimeError::new_err(
            "this process was forked while toruslife was working, so it cannot use toruslife\n\
             start the workers first, or with multiprocessing.get_context('spawn')",
        ));
    }
    Ok(())
}

/// Whether this is a signal handler, below which a call of this thread is waiting.
pub fn is_in_a_call() -> bool {
    IS_IN_A_CALL.get()
}

/// Only one thread becomes one, because the few kilobytes that it takes are never freed.
fn is_a_pool() -> bool {
    static FIRST: Once = Once::new();
    FIRST.call_once(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        std::mem::forget(pool);
    });
    rayon::current_thread_index().is_some()
}

/// Like [`run`], for work that never uses HashLife. If it `is_brief`, it may be done in place.
pub fn run_maybe_brief<T: Send>(
    py: Python,
    is_brief: bool,
    work: impl FnOnce(&Interrupt) -> toruslife::Result<T> + Send,
) -> PyResult<T> {
    let interrupt = Interrupt::new();
    run_until(py, &interrupt, is_brief, || work(&interrupt))
}

fn detached<T: Send>(py: Python, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    RUNNING_CALLS.fetch_add(1, Relaxed);
    let outcome = py.detach(|| without_panic(work));
    RUNNING_CALLS.fetch_sub(1, Relaxed);
    outcome
}

/// For work with an interrupt of its own.
pub fn run<T: Send>(
    py: Python,
    work: impl FnOnce(&Interrupt) -> toruslife::Result<T> + Send,
) -> PyResult<T> {
    run_maybe_brief(py, false, work)
}

/// If a signal handler raises an exception, the interrupt stops the work, and that is the outcome.
pub fn run_until<T: Send>(
    py: Python,
    interrupt: &Interrupt,
    is_brief: bool,
    work: impl FnOnce() -> toruslife::Result<T> + Send,
) -> PyResult<T> {
    enter(py)?;
    if is_brief && is_a_pool() {
        return detached(py, work)?.map_err(exception);
    }
    let threads = THREADS.load(Relaxed);
    let kept = POOL.take().filter(|(count, pool)| *count == threads && pool.get().is_some());
    let start = || ThreadPool::new(threads).map(ForkLocal::new).map_err(exception);
    let owned = kept.map_or_else(start, |(_, pool)| Ok(pool))?;
    let (pool, mut raised) = (owned.get().expect("it is this process's"), None);
    let watch = || {
        if raised.is_none() {
            raised = Python::try_attach(|py| py.check_signals().err()).flatten();
            raised.iter().for_each(|_| interrupt.trigger());
        }
    };
    let was_in_a_call = IS_IN_A_CALL.replace(true);
    let outcome = detached(py, || pool.run_watched(work, watch));
    IS_IN_A_CALL.set(was_in_a_call);
    POOL.set(Some((threads, owned)));
    interrupt.reset();
    raised.map_or_else(|| outcome?.map_err(exception), Err)
}
