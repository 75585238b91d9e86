//! Makes a sound device fail, so that what follows a fault can be tried on any machine.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fault {
    Lost,
    /// It drops its dispatches, and reports them as finished.
    Stuck,
    /// It runs them, and leaves wrong cells.
    Wrong,
    /// It has no memory for cells.
    Full,
}

/// What the devices of this process are to suffer.
pub(crate) struct Plan {
    pub fault: Fault,
    /// It begins when a device has been waited for so many times.
    pub waits: u64,
    pub is_for_the_first_only: bool,
}

/// Only the binary sets it.
pub(crate) static PLAN: OnceLock<Plan> = OnceLock::new();

pub(super) struct Drill {
    fault: Fault,
    waits_left: AtomicU64,
}

impl Drill {
    /// For a device that has just been opened.
    pub fn of_the_plan() -> Option<Self> {
        static HAS_HAD_ONE: AtomicBool = AtomicBool::new(false);
        let plan = PLAN.get()?;
        let is_spared = plan.is_for_the_first_only && HAS_HAD_ONE.swap(true, Relaxed);
        (!is_spared).then(|| Self { fault: plan.fault, waits_left: plan.waits.into() })
    }

    pub fn count_a_wait(&self) {
        self.waits_left.store(self.waits_left.load(Relaxed).saturating_sub(1), Relaxed);
    }

    pub fn uncounted<T>(&self, work: impl FnOnce() -> T) -> T {
        let left = self.waits_left.load(Relaxed);
        self.waits_left.store(if left == 0 { 0 } else { u64::MAX }, Relaxed);
        let outcome = work();
        self.waits_left.store(left, Relaxed);
        outcome
    }

    pub fn has_come_to(&self, fault: Fault) -> bool {
        self.fault == fault && self.waits_left.load(Relaxed) == 0
    }
}
