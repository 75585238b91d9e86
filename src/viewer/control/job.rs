//! Work on another thread, which the viewer polls between frames.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::interrupt::Interrupt;
use crate::platform::thread;

/// How often a running job is polled.
pub(in crate::viewer) const POLL_INTERVAL: Duration = Duration::from_millis(30);

/// Dropping it triggers the interrupt.
pub(in crate::viewer) struct Job<T> {
    done: Receiver<std::thread::Result<T>>,
    pub interrupt: Interrupt,
}

impl<T: Send + 'static> Job<T> {
    pub fn spawn(
        interrupt: Interrupt,
        work: impl FnOnce(&Interrupt) -> T + Send + 'static,
    ) -> Self {
        let ((sender, done), own) = (mpsc::channel(), interrupt.clone());
        let run = move || drop(sender.send(catch_unwind(AssertUnwindSafe(|| work(&own)))));
        thread::spawn(run);
        Self { done, interrupt }
    }

    /// The result, if it comes within this time. It is given once.
    pub fn wait(&self, timeout: Duration) -> Option<T> {
        Some(thread::join(&self.done, timeout)?.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    pub fn poll(&self) -> Option<T> {
        self.wait(Duration::ZERO)
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.interrupt.trigger();
    }
}
