//! Runs Golly's command-line program with the algorithm that is fastest for a soup of the rule.

use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Stdio};

use super::workload::{Bench, BenchResult, Timing};
use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::geometry::clamped;
use crate::pattern::Pattern;
use crate::platform::Instant;
use crate::rule::{GollyAlgorithm, find};

/// A larger soup would take bgolly hours.
const MAX_CELLS: u64 = 1 << 28;

pub(super) fn run(bench: &Bench) -> Result<BenchResult> {
    if bench.start.grid.cell_count() > MAX_CELLS {
        return Ok(BenchResult::Skipped("the grid is too large to wait for it".to_owned()));
    }
    let Some(algorithm) =
        bench.start.rule.family().golly_algorithm().filter(|_| bench.start.noise.is_none())
    else {
        return Ok(BenchResult::Skipped("it does not support this rule".to_owned()));
    };
    let failed = |error: io::Error| Error::System(format!("cannot run bgolly: {error}"));
    let folder = tempfile::tempdir().map_err(failed)?;
    let mut world = bench.world(EngineKind::Cpu)?;
    world.save(folder.path().join("start.rle"))?;
    let time = |generations: u64| time(folder.path(), algorithm.name(), generations);
    // The time to start, load and save is subtracted.
    let overhead = match time(0) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(BenchResult::Skipped("it is not installed (Debian: golly)".to_owned()));
        }
        Err(error) => return Ok(BenchResult::Skipped(format!("it failed: {error}"))),
        Ok(seconds) => seconds,
    };
    // Its hashing algorithms take most of a second for each generation of a large soup.
    let is_slow = !matches!(algorithm, GollyAlgorithm::QuickLife | GollyAlgorithm::LargerThanLife);
    let mut generations = if is_slow { bench.generations.min(2) } else { bench.generations };
    let mut total = time(generations).map_err(failed)?;
    while generations < bench.generations && total - overhead < bench.time_limit.as_secs_f64() {
        generations = bench.generations.min(3 * generations);
        total = time(generations).map_err(failed)?;
    }

    // Its RLE has no position, so the cells are put where ours have their bounding box.
    let cells = Pattern::open(folder.path().join("end.rle"))?;
    world.advance(generations)?;
    let [x, y] = world.bounds()?.unwrap_or_default().map(|range| clamped(&range.start));
    world.clear()?;
    world.place(&cells, x, y)?;
    let seconds = if total > overhead { total - overhead } else { total };
    let hash = world.hash()?;
    Ok(BenchResult::Timed(Timing { generations, seconds, hash, device_bytes: None, slept: false }))
}

fn time(folder: &Path, algorithm: &str, generations: u64) -> io::Result<f64> {
    let mut command = Command::new("bgolly");
    command.args(["-a", algorithm, "-q", "-q", "-m", &generations.to_string()]);
    if let Some(rules) = find::golly_folders().pop() {
        command.arg("-s").arg(rules.join(""));
    }
    command.args(["-o", "end.rle", "start.rle"]).current_dir(folder).stdin(Stdio::null());
    let started = Instant::now();
    let output = command.output()?;
    if !output.status.success() {
        let said = String::from_utf8_lossy(&output.stdout);
        return Err(io::Error::other(said.lines().last().unwrap_or("it failed").to_owned()));
    }
    Ok(started.elapsed().as_secs_f64())
}
