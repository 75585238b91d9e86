//! `toruslife bench`: times the engines on a soup, and prints ratios.

mod report;
mod survey;
mod tune;

use std::time::Duration;

use clap::Args;

use super::world_args::WorldOptions;
use super::{Failure, Outcome, console};
use crate::amounts;
use crate::bench::{Bench, BenchResult, BenchTarget, Timing};
use crate::engine::EngineKind;
use crate::engine::cpu::simd::Simd;
use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::variant::{SizeClass, Variant};
use crate::engine::gpu::{calibration, tuning_cache};
use crate::engine::sleep::Sleep;
use crate::error::Error;
use report::{BenchReport, ReportRow};

const DEFAULT_SIDE: u64 = 4096;
const DEFAULT_SEED: u64 = 1;
const TIME_LIMIT: Duration = Duration::from_secs(3);

#[derive(Args)]
#[command(after_help = "\
The soup is 4096x4096 with seed 1, unless the options say otherwise.

Examples:
  toruslife bench
  toruslife bench --size 16384 --rule B36/S23 --only gpu,cpu --json
  toruslife bench --tune
  toruslife bench --report > my-card.md")]
pub(super) struct Arguments {
    /// The generations to run
    #[arg(long, value_name = "N", default_value = "1000", value_parser = amounts::count)]
    gens: u64,

    /// Time only these: gpu, cpu, reference, baseline, bgolly
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = target)]
    only: Vec<BenchTarget>,

    /// Let the baseline and the reference run all generations, not just for three seconds
    #[arg(long)]
    full: bool,

    /// Step every cell, also in regions that are empty, still or of period 2
    #[arg(long)]
    no_sleep: bool,

    /// The CPU engine's instructions, such as avx2 or portable [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = simd)]
    simd: Option<Simd>,

    /// Check and time every GPU kernel instead, and use the fastest from now on
    #[arg(long, conflicts_with_all = [
        "gens", "only", "full", "no_sleep", "simd", "size", "topology", "rule", "density", "seed", "synchrony", "noise"
    ])]
    tune: bool,

    /// Verify, tune and time the adapter on every kind of work instead, and print Markdown tables
    #[arg(long, conflicts_with_all = [
        "gens", "only", "full", "no_sleep", "simd", "size", "topology", "rule", "density", "seed", "synchrony", "noise",
        "symmetry", "tune", "json"
    ])]
    report: bool,

    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    world: WorldOptions,
}

impl Arguments {
    fn times(&self, target: BenchTarget) -> bool {
        self.only.is_empty() || self.only.contains(&target)
    }
}

fn target(text: &str) -> Result<BenchTarget, String> {
    crate::text::choice(text, &BenchTarget::ALL, BenchTarget::name)
}

fn simd(text: &str) -> Result<Simd, String> {
    crate::text::choice(text, &Simd::available(), Simd::name)
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    if arguments.tune {
        return tune::run(arguments.world.common.adapter.as_deref(), arguments.json);
    }
    if arguments.report {
        return survey::run(arguments.world.builder(Vec::new())?);
    }
    let bench = set_up(arguments)?;
    let mut timings: Vec<(BenchTarget, Timing)> = Vec::new();
    for target in BenchTarget::ALL {
        if arguments.times(target) {
            console::tell(&format!("timing {}", target.name()));
            match bench.run(target)? {
                BenchResult::Timed(timing) => timings.push((target, timing)),
                BenchResult::Skipped(why) => {
                    console::note(&format!("{} is skipped: {why}", target.name()));
                }
            }
        }
    }
    if timings.is_empty() {
        return Err(invalid!("nothing that was asked for can run this benchmark").into());
    }
    let verdicts = bench.check(&timings)?;
    let cells = bench.start.grid.cell_count() as f64;
    let rows: Vec<ReportRow> = timings
        .into_iter()
        .zip(verdicts)
        .map(|((target, timing), agrees)| {
            let rate = cells * timing.generations as f64 / timing.seconds;
            ReportRow { target, timing, rate, agrees }
        })
        .collect();
    let report = BenchReport { bench: &bench, rows, ceiling: bench.ceiling()? };
    if arguments.json {
        console::print_json(&report.as_json())
    } else {
        console::print(&report.as_text())
    }?;
    match report.rows.iter().find(|row| !row.agrees) {
        Some(row) => {
            Err(Failure::Wrong(format!("{} disagrees with another engine", row.target.name())))
        }
        None => Ok(()),
    }
}

fn set_up(arguments: &Arguments) -> Result<Bench, Error> {
    if arguments.gens == 0 {
        bail!("a benchmark needs at least 1 generation");
    }
    let mut options = arguments.world.clone();
    options.seed.get_or_insert(DEFAULT_SEED);
    let mut builder = options.builder(Vec::new())?;
    if builder.spec.grid.is_none() {
        builder.spec.size.get_or_insert((DEFAULT_SIDE, DEFAULT_SIDE));
    }
    builder.options.cpu_options.simd = arguments.simd;
    if arguments.no_sleep {
        builder.options.sleep = Sleep::Never;
    }
    let start = builder.spec.resolve()?;
    if !start.grid.is_finite() {
        bail!("a rate of cell updates needs a finite grid; time `run` instead");
    }
    builder.options.gpu = match Gpu::open_headless(builder.options.adapter.as_deref()) {
        Err(Error::NoAdapter) => None,
        gpu => Some(gpu?),
    };
    if let Some(gpu) = &builder.options.gpu
        && arguments.times(BenchTarget::Engine(EngineKind::Gpu))
    {
        let size = SizeClass::on(gpu, start.grid);
        let calibrate = || {
            console::tell("calibrating");
            calibration::calibrate(
                gpu,
                size,
                &Variant::candidates(gpu, size),
                calibration::TIME_LIMIT,
            )
        };
        let variant = tuning_cache::load(gpu, size)
            .map_or_else(|| calibrate().map(|found| found.fastest), Ok);
        builder.options.gpu_options.variant = Some(variant?);
    }
    let time_limit = if arguments.full { Duration::MAX } else { TIME_LIMIT };
    Ok(Bench { builder, start, generations: arguments.gens, time_limit })
}
