//! Headless runs, sweeps and searches, and the tables, plots, animations and checkpoints that they write.

pub(crate) mod checkpointer;
mod lock;
pub(crate) mod output;
#[cfg(feature = "cli")]
pub(crate) mod plot;
#[cfg(feature = "cli")]
pub(crate) mod recorder;
#[cfg(feature = "cli")]
pub(crate) mod run;
pub(crate) mod search;
#[cfg(feature = "cli")]
pub(crate) mod series;
#[cfg(feature = "cli")]
pub(crate) mod sweep;
pub(crate) mod table;
