//! Saves the checkpoints of a run, and finds in one how the run began.

use std::path::Path;
use std::sync::Arc;

use num_bigint::BigUint;

use super::series::Series;
use super::slot::Slot;
use crate::analysis::settle::Watch;
use crate::error::{Error, Result};
use crate::format::checkpoint::{Checkpoint, Progress};
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::world::World;
use crate::world::setup::Start;

/// The checkpoint that a run starts from, if that was being watched until it settles.
pub(super) fn watched(start: &Start) -> Option<&Checkpoint> {
    start.checkpoint.as_deref().filter(|checkpoint| !checkpoint.head.progress.looks.is_empty())
}

/// The world when watching began. It may have settled before the checkpoint was saved.
pub(super) fn origin_of(start: &Start) -> Result<Option<Start>> {
    let Some(checkpoint) = watched(start) else {
        return Ok(None);
    };
    let of_soup = |(soup, symmetry): (Soup, Symmetry)| Start {
        generation: BigUint::ZERO,
        soup: Some(soup),
        symmetry,
        checkpoint: None,
        ..start.clone()
    };
    Ok(checkpoint.origin()?.map(Start::of_checkpoint).or(checkpoint.head.soup.map(of_soup)))
}

/// Whether a run from this start would replace the checkpoint of one that has come farther, or one
/// that it cannot read.
pub(crate) fn displaces(start: &Start, path: &Path) -> bool {
    Checkpoint::open(path)
        .map_or(true, |old| old.is_some_and(|old| old.head.generation > start.generation))
}

pub(super) struct Keeper {
    pub slot: Slot,
    soup: Option<(Soup, Symmetry)>,
    origin: Arc<[u8]>,
}

impl Keeper {
    /// The world has just been made from `start`.
    pub fn new(slot: Slot, start: &Start, world: &World, is_watched: bool) -> Result<Self> {
        let is_a_soup =
            start.soup.is_some() && start.placements.is_empty() && start.generation.bits() == 0;
        let origin = match watched(start) {
            _ if !is_watched || is_a_soup => Arc::default(),
            Some(checkpoint) => Arc::clone(&checkpoint.head.progress.origin),
            None => {
                let mut bytes = Vec::new();
                world
                    .write_checkpoint(&mut bytes, None, &Progress::default())
                    .map_err(Error::writing(&slot.path))?;
                bytes.into()
            }
        };
        Ok(Self { slot, soup: start.first_soup(), origin })
    }

    pub fn save(
        &mut self,
        world: &World,
        watch: Option<&Watch>,
        series: Option<&Series>,
    ) -> Result<()> {
        // A checkpoint must never be ahead of its rows.
        series.map_or(Ok(()), Series::sync)?;
        let looks = watch.into_iter().flat_map(Watch::hashes);
        let progress = Progress {
            every: series.map(|series| series.every.clone()),
            looks: looks.filter(|(generation, _)| generation <= world.generation_big()).collect(),
            origin: Arc::clone(&self.origin),
        };
        self.slot
            .save(world.generation_big(), |file| world.write_checkpoint(file, self.soup, &progress))
    }
}
