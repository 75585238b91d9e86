//! Stops long calls from another thread or a signal handler.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

use crate::error::{Error, Result};

/// Stops the long calls of the worlds that were built with it: stepping, series, settling, the
/// census, identifying, bulk reads and writes, pictures and saving.
///
/// From [`trigger`](Self::trigger) until [`reset`](Self::reset), they return
/// [`Error::Interrupted`](crate::Error::Interrupted). The world stays usable, at the generation
/// that it has reached. Clones refer to the same interrupt.
///
/// ```
/// use toruslife::{Error, Interrupt, World};
///
/// let interrupt = Interrupt::new();
/// let mut world = World::builder().size(99,
/// 99).rule("Seeds".parse()?).interrupt(&interrupt).build()?; world.fill_soup(0.5, 1)?;
///
/// let remote = interrupt.clone();
/// std::thread::spawn(move || remote.trigger());
/// assert!(matches!(world.advance(u64::MAX), Err(Error::Interrupted)));
///
/// interrupt.reset();
/// world.advance(1)?;
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Interrupt(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    is_triggered: AtomicBool,
    /// Of the running call, or 0 if it has reported none.
    thousandths_done: AtomicU32,
}

impl Interrupt {
    /// An interrupt that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the calls that are running, and those that follow.
    pub fn trigger(&self) {
        self.flag().store(true, Relaxed);
    }

    /// Lets calls run again.
    pub fn reset(&self) {
        self.flag().store(false, Relaxed);
        self.0.thousandths_done.store(0, Relaxed);
    }

    /// Whether it has been triggered since the last reset.
    pub fn is_triggered(&self) -> bool {
        self.flag().load(Relaxed)
    }

    pub(crate) fn flag(&self) -> &AtomicBool {
        &self.0.is_triggered
    }

    /// Called from a long loop. It records the progress, and fails if the loop is to stop.
    pub(crate) fn report(&self, done: u64, total: u64) -> Result<()> {
        let thousandths = 1000.0 * done as f64 / total.max(1) as f64;
        self.0.thousandths_done.store(thousandths.clamp(1.0, 1000.0) as u32, Relaxed);
        Error::if_set(self.flag())
    }

    /// From 0 to 1, as last reported.
    #[cfg(feature = "window")]
    pub(crate) fn progress(&self) -> Option<f32> {
        let thousandths = self.0.thousandths_done.load(Relaxed);
        (thousandths > 0).then_some(thousandths as f32 / 1000.0)
    }
}
