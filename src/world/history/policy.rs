//! What a world's past is kept for. That decides how often its cells are copied.

use crate::engine::EngineKind;
use crate::world::World;

/// The work between two copies is this many times what the last one took. The first factor is for
/// worlds in which that keeps a step back from being noticed.
const REWIND_FACTORS: [f64; 2] = [5.0, 12.0];
const QUICK_COPY_SECONDS: f64 = 0.01;
const SEARCH_FACTOR: f64 = 50.0;
const RECOVERY_FACTOR: f64 = 100.0;

pub(super) const LEAST_GAP_SECONDS: f64 = 0.007;

/// A short replay has someone waiting for it, and has a copy close by already.
const LEAST_REPLAY_GAP_SECONDS: f64 = 0.04;
const LEAST_SEARCH_GAP_SECONDS: f64 = 1e-4;
const LEAST_RECOVERY_GAP_SECONDS: f64 = 1.0;

#[derive(Clone, Copy, Default)]
pub(crate) enum HistoryPolicy {
    /// Someone may step back at any time.
    Rewind,
    /// The run ends with a search among its last generations.
    Search,
    /// Only a device that fails needs it.
    #[default]
    Recovery,
}

impl HistoryPolicy {
    /// The seconds of work between two copies that take this long.
    pub(super) fn gap_seconds(self, world: &World, cost: f64, is_replay: bool) -> f64 {
        let (factor, least) = match self {
            Self::Rewind => (
                REWIND_FACTORS[usize::from(cost > QUICK_COPY_SECONDS)],
                if is_replay { LEAST_REPLAY_GAP_SECONDS } else { LEAST_GAP_SECONDS },
            ),
            Self::Search => (SEARCH_FACTOR, LEAST_SEARCH_GAP_SECONDS),
            // No rank has room for all the cells.
            Self::Recovery
                if world.engine() == EngineKind::Gpu && world.cells.options().ranks.is_none() =>
            {
                (RECOVERY_FACTOR, LEAST_RECOVERY_GAP_SECONDS)
            }
            Self::Recovery => return f64::INFINITY,
        };
        (factor * cost).max(least)
    }

    /// The start counts as one.
    pub(super) fn max_copies(self) -> usize {
        match self {
            Self::Rewind => 128,
            Self::Search => 6,
            Self::Recovery => 2,
        }
    }
}
