//! Runs Golly's command-line program with its QuickLife algorithm, the fastest for a soup.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use super::{Bench, Outcome, Timing};
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// A larger soup would take bgolly hours.
const MAX_CELLS: u64 = 1 << 28;

pub(super) fn run(bench: &Bench) -> Result<Outcome> {
    if bench.start.grid.cell_count() > MAX_CELLS {
        return Ok(Outcome::Absent("the grid is too large to wait for it".to_owned()));
    }
    let failed = |error: io::Error| Error::System(format!("cannot run bgolly: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let mut world = bench.world(EngineKind::Cpu)?;
    world.save(folder.path().join("start.rle"))?;
    // What it takes to start, load and save is not stepping, and is taken off.
    let overhead = match time(folder.path(), 0) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(Outcome::Absent("it is not installed (Debian: golly)".to_owned()));
        }
        seconds => seconds.map_err(failed)?,
    };
    let total = time(folder.path(), bench.generations).map_err(failed)?;

    // Its RLE has no position, so the cells are put where ours have their bounding box.
    let cells = Pattern::open(folder.path().join("end.rle"))?;
    world.advance(bench.generations)?;
    let (x, y) = world.to_pattern()?.header.position.unwrap_or_default();
    world.clear()?;
    world.place(&cells, x, y)?;
    let seconds = if total > overhead { total - overhead } else { total };
    let generations = bench.generations;
    Ok(Outcome::Timed(Timing {
        generations,
        seconds,
        hash: world.hash()?,
        device_bytes: None,
        slept: false,
    }))
}

fn time(folder: &Path, generations: u64) -> io::Result<f64> {
    let mut command = Command::new("bgolly");
    command.args(["-a", "QuickLife", "-q", "-q", "-m", &generations.to_string()]);
    command.args(["-o", "end.rle", "start.rle"]).current_dir(folder).stdin(Stdio::null());
    let started = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stdout);
        return Err(io::Error::other(said.lines().last().unwrap_or("it failed").to_owned()));
    }
    Ok(started.elapsed().as_secs_f64())
}
