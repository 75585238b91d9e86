//! The record of how a run began, which each of its checkpoints inherits.

use std::path::Path;
use std::sync::Arc;

use num_bigint::BigUint;

use crate::error::Result;
use crate::format::checkpoint::{Checkpoint, RunProgress};
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::world::World;
use crate::world::setup::InitialState;

/// The checkpoint that a run starts from, if it was saved under `--until-settled`.
pub(super) fn settling_checkpoint(start: &InitialState) -> Option<&Checkpoint> {
    start.checkpoint.as_deref().filter(|checkpoint| !checkpoint.head.progress.samples.is_empty())
}

/// The world when cycle detection began. It may have settled before the checkpoint was saved.
pub(super) fn origin_of(start: &InitialState) -> Result<Option<InitialState>> {
    let Some(checkpoint) = settling_checkpoint(start) else {
        return Ok(None);
    };
    let of_soup = |(soup, symmetry): (Soup, Symmetry)| InitialState {
        generation: BigUint::ZERO,
        soup: Some(soup),
        symmetry,
        checkpoint: None,
        ..start.clone()
    };
    let origin = Some(&checkpoint.head.progress.origin).filter(|bytes| !bytes.is_empty());
    let origin = origin.map(|bytes| checkpoint.embedded(bytes)).transpose()?;
    Ok(origin.map(InitialState::of_checkpoint).or(checkpoint.head.soup.map(of_soup)))
}

/// What a run inherits from its checkpoint, or records about its new world. Only a run that
/// continues until it settles needs its first generation.
pub(super) fn progress_of(
    start: &InitialState,
    world: &World,
    until_settled: bool,
) -> Result<RunProgress> {
    let earlier = start.checkpoint.as_ref().map(|checkpoint| &checkpoint.head.progress);
    let is_a_soup =
        start.soup.is_some() && start.placements.is_empty() && start.generation.bits() == 0;
    let origin = match settling_checkpoint(start) {
        _ if !until_settled || is_a_soup => Arc::default(),
        Some(checkpoint) => Arc::clone(&checkpoint.head.progress.origin),
        None => world.to_checkpoint()?.into(),
    };
    let lineage =
        earlier.and_then(|earlier| earlier.lineage).map_or_else(|| world.fingerprint(), Ok)?;
    Ok(RunProgress { lineage: Some(lineage), origin, ..RunProgress::default() })
}

/// Whether a checkpoint is from the run that has this `progress`, and not later than `generation`.
pub(super) fn is_outdated(path: &Path, progress: &RunProgress, generation: &BigUint) -> bool {
    Checkpoint::open(path).ok().flatten().is_some_and(|Checkpoint { head, .. }| {
        head.progress.lineage == progress.lineage && head.generation <= *generation
    })
}
