//! Saves the checkpoints of a run, and finds in one how the run began.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::series::Series;
use crate::analysis::settle::Watch;
use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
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

/// Whether a run from this start would replace the checkpoint of one that has come farther.
pub(crate) fn displaces(start: &Start, path: &Path) -> bool {
    matches!(Checkpoint::open(path), Ok(Some(old)) if old.head.generation > start.generation)
}

/// The name under which a file that is displaced lives on.
pub(crate) fn former(path: &Path) -> PathBuf {
    path.with_added_extension("old")
}

pub(super) struct Keeper {
    path: PathBuf,
    displaces: bool,
    interval: Duration,
    soup: Option<(Soup, Symmetry)>,
    origin: Arc<[u8]>,
    /// When the last save ended, and its generation.
    last: (Instant, BigUint),
}

impl Keeper {
    /// The world has just been made from `start`.
    pub fn new(
        (path, interval): (PathBuf, Duration),
        start: &Start,
        world: &World,
        is_watched: bool,
    ) -> Result<Self> {
        let is_a_soup =
            start.soup.is_some() && start.placements.is_empty() && start.generation.bits() == 0;
        let origin = match watched(start) {
            _ if !is_watched || is_a_soup => Arc::default(),
            Some(checkpoint) => Arc::clone(&checkpoint.head.progress.origin),
            None => {
                let mut bytes = Vec::new();
                world
                    .write_checkpoint(&mut bytes, None, &Progress::default())
                    .map_err(Error::writing(&path))?;
                bytes.into()
            }
        };
        Ok(Self {
            displaces: displaces(start, &path),
            path,
            interval,
            soup: start.first_soup(),
            origin,
            last: (Instant::now(), start.generation.clone()),
        })
    }

    pub fn is_due(&self, generation: &BigUint) -> bool {
        self.last.0.elapsed() >= self.interval && self.last.1 != *generation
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
        let save = || {
            let mut file = AtomicFile::create(&self.path)?;
            world.write_checkpoint(&mut file, self.soup, &progress)?;
            if self.displaces {
                let (old, former) = (fs::canonicalize(&self.path)?, former(&self.path));
                let _ = fs::remove_file(&former);
                fs::hard_link(&old, &former).or_else(|_| fs::copy(&old, &former).map(drop))?;
            }
            file.commit()
        };
        save().map_err(Error::writing(&self.path))?;
        (self.last, self.displaces) = ((Instant::now(), world.generation_big().clone()), false);
        Ok(())
    }
}
