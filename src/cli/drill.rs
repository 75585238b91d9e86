//! Reads `TORUSLIFE_DRILL`, which makes sound devices fail.

use crate::engine::gpu::drill::{Fault, PLAN, Plan};
use crate::error::{Error, Result};

const VARIABLE: &str = "TORUSLIFE_DRILL";

pub(super) fn arm() -> Result<()> {
    let Some(text) = std::env::var(VARIABLE).ok().filter(|text| !text.is_empty()) else {
        return Ok(());
    };
    let (name, waits) = text.split_once(':').unwrap_or((&text, "0"));
    let (fault, waits) = match (name, waits.parse()) {
        ("lost-once" | "lost", Ok(waits)) => (Fault::Lost, waits),
        ("stuck", Ok(waits)) => (Fault::Stuck, waits),
        ("wrong", Ok(waits)) => (Fault::Wrong, waits),
        ("full", Ok(waits)) => (Fault::Full, waits),
        _ => {
            return Err(Error::Invalid(format!(
                "{VARIABLE} is `{text}`; give lost, lost-once, stuck, wrong or full, with or without :N"
            )));
        }
    };
    PLAN.get_or_init(|| Plan { fault, waits, is_for_the_first_only: name == "lost-once" });
    Ok(())
}
