//! The file that a run's checkpoints take turns in.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;

/// The name under which a file that is displaced lives on.
pub(crate) fn former(path: &Path) -> PathBuf {
    path.with_added_extension("old")
}

#[derive(Clone)]
pub(crate) struct Slot {
    pub path: PathBuf,
    /// Whether the file has what this run would not give again, and so is to be kept.
    pub displaces: bool,
    interval: Duration,
    /// When the last save ended, and its generation.
    last: (Instant, BigUint),
}

impl Slot {
    /// For a run that is at this generation.
    pub fn new(path: PathBuf, interval: Duration, generation: BigUint, displaces: bool) -> Self {
        Self { path, displaces, interval, last: (Instant::now(), generation) }
    }

    pub fn is_due(&self, generation: &BigUint) -> bool {
        self.last.0.elapsed() >= self.interval && self.last.1 != *generation
    }

    pub fn save(
        &mut self,
        generation: &BigUint,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let save = || {
            let mut file = AtomicFile::create(&self.path)?;
            write(&mut file)?;
            if self.displaces && self.path.exists() {
                let (old, former) = (fs::canonicalize(&self.path)?, former(&self.path));
                let _ = fs::remove_file(&former);
                fs::hard_link(&old, &former).or_else(|_| fs::copy(&old, &former).map(drop))?;
            }
            file.commit()
        };
        save().map_err(Error::writing(&self.path))?;
        (self.last, self.displaces) = ((Instant::now(), generation.clone()), false);
        Ok(())
    }
}
