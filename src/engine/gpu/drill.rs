//! Makes a sound device fail, so that what follows a fault can be tried on any machine.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use crate::error::{Error, Result};

const VARIABLE: &str = "TORUSLIFE_DRILL";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Lost,
    /// It takes generations for done, and has not computed them.
    Stuck,
    /// It has no memory for cells.
    Full,
}

pub(super) struct Drill {
    fault: Fault,
    waits_left: AtomicU64,
}

impl Drill {
    /// For a device that has just been opened.
    pub fn of_environment() -> Result<Option<Self>> {
        static HAS_HAD_ONE: AtomicBool = AtomicBool::new(false);
        let Some(text) = std::env::var(VARIABLE).ok().filter(|text| !text.is_empty()) else {
            return Ok(None);
        };
        let (name, waits) = text.split_once(':').unwrap_or((&text, "0"));
        let (fault, waits) = match (name, waits.parse()) {
            ("lost-once", Ok(_)) if HAS_HAD_ONE.swap(true, Relaxed) => return Ok(None),
            ("lost-once" | "lost", Ok(waits)) => (Fault::Lost, waits),
            ("stuck", Ok(waits)) => (Fault::Stuck, waits),
            ("full", Ok(waits)) => (Fault::Full, waits),
            _ => {
                return Err(Error::Invalid(format!(
                    "{VARIABLE} is `{text}`; give lost, lost-once, stuck or full, with or without :N"
                )));
            }
        };
        Ok(Some(Self { fault, waits_left: AtomicU64::new(waits) }))
    }

    pub fn count_a_wait(&self) {
        self.waits_left.store(self.waits_left.load(Relaxed).saturating_sub(1), Relaxed);
    }

    pub fn has_come_to(&self, fault: Fault) -> bool {
        self.fault == fault && self.waits_left.load(Relaxed) == 0
    }
}
