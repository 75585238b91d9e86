//! Threads, and the ways to wait for them.

use std::sync::mpsc::Receiver;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) use pollster::block_on;
pub(crate) use std::process::id as process_id;
#[cfg(feature = "window")]
pub(crate) use std::thread::sleep;

/// Whether a thread pool can be started.
pub(crate) const HAS_POOLS: bool = true;

/// As the main thread has. HashLife recurses through up to 1000 levels.
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn spawn(work: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work).expect("a thread starts");
}

/// What a spawned thread sends as it ends, if it does so within this time.
pub(crate) fn join<T>(done: &Receiver<T>, timeout: Duration) -> Option<T> {
    done.recv_timeout(timeout).ok()
}

/// Long loops call this. The system preempts threads by itself.
#[inline]
pub(crate) fn yield_if_due() {}

/// Ends the wait of the window's event loop in a page. A desktop finds out by itself.
pub(crate) fn wake() {}

/// For a lock that may be held while a thread waits.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
