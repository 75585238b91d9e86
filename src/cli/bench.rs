//! `toruslife bench`: times the engines on a soup, and prints ratios.

use std::time::Duration;

use clap::Args;
use serde_json::{Value, json};

use super::world_args::WorldOptions;
use super::{Failure, Outcome, console, values};
use crate::bench::{self, Bench, Contender, Timing};
use crate::engine::cpu::simd::Simd;
use crate::engine::gpu::adapters::kind_name;
use crate::engine::gpu::device::Gpu;
use crate::engine::sleep::Sleep;
use crate::error::Error;

const DEFAULT_SIDE: u64 = 4096;
const DEFAULT_SEED: u64 = 1;
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Args)]
#[command(after_help = "The soup is 4096x4096 with seed 1, unless the options say otherwise.")]
pub(super) struct Arguments {
    /// The generations to run
    #[arg(long, value_name = "N", default_value = "1000", value_parser = values::count)]
    gens: u64,

    /// Time only these: gpu, cpu, reference, baseline, bgolly
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = contender)]
    only: Vec<Contender>,

    /// Let the baseline and the reference run all generations, not just for three seconds
    #[arg(long)]
    full: bool,

    /// Step every cell, also in regions that are empty, still or of period 2
    #[arg(long)]
    no_sleep: bool,

    /// The CPU engine's instructions, such as avx2 or portable [default: the fastest]
    #[arg(long, value_name = "NAME", value_parser = simd)]
    simd: Option<Simd>,

    /// Print the results as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    world: WorldOptions,
}

fn contender(text: &str) -> Result<Contender, String> {
    let found = Contender::ALL.into_iter().find(|contender| contender.name() == text);
    found.ok_or_else(|| format!("expected {}", Contender::ALL.map(Contender::name).join(", ")))
}

fn simd(text: &str) -> Result<Simd, String> {
    let available = Simd::available();
    let names: Vec<&str> = available.iter().map(|simd| simd.name()).collect();
    let found = available.into_iter().find(|simd| simd.name().eq_ignore_ascii_case(text));
    found.ok_or_else(|| format!("this processor runs {}", names.join(", ")))
}

struct Row {
    contender: Contender,
    timing: Timing,
    /// Cell updates a second.
    rate: f64,
    agrees: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let bench = set_up(arguments)?;
    let mut timings: Vec<(Contender, Timing)> = Vec::new();
    for contender in Contender::ALL {
        if arguments.only.is_empty() || arguments.only.contains(&contender) {
            console::tell(&format!("timing {}", contender.name()));
            match bench.run(contender)? {
                bench::Outcome::Timed(timing) => timings.push((contender, timing)),
                bench::Outcome::Absent(why) => {
                    console::note(&format!("{} is left out: {why}", contender.name()));
                }
            }
        }
    }
    let verdicts = bench.check(&timings)?;
    let cells = bench.start.grid.cell_count() as f64;
    let rows: Vec<Row> = timings
        .into_iter()
        .zip(verdicts)
        .map(|((contender, timing), agrees)| {
            let rate = cells * timing.generations as f64 / timing.seconds;
            Row { contender, timing, rate, agrees }
        })
        .collect();
    console::print(&if arguments.json { as_json(&bench, &rows) } else { as_text(&bench, &rows) })?;
    match rows.iter().find(|row| !row.agrees) {
        Some(row) => {
            Err(Failure::Wrong(format!("{} disagrees with another engine", row.contender.name())))
        }
        None => Ok(()),
    }
}

fn set_up(arguments: &Arguments) -> Result<Bench, Error> {
    if arguments.gens == 0 {
        return Err(Error::Invalid("a benchmark needs at least 1 generation".to_owned()));
    }
    let mut options = arguments.world.clone();
    options.seed.get_or_insert(DEFAULT_SEED);
    let mut builder = options.builder(Vec::new())?;
    builder.request.size.get_or_insert((DEFAULT_SIDE, DEFAULT_SIDE));
    builder.cpu_options.simd = arguments.simd;
    if arguments.no_sleep {
        builder.sleep = Sleep::Never;
    }
    let start = builder.request.resolve()?;
    builder.gpu = match Gpu::open_headless(builder.adapter.as_deref()) {
        Err(Error::NoAdapter) => None,
        gpu => Some(gpu?),
    };
    let patience = if arguments.full { Duration::MAX } else { PATIENCE };
    Ok(Bench { builder, start, generations: arguments.gens, patience })
}

/// How many times faster `row` is than another contender.
fn ratio(rows: &[Row], row: &Row, to: Contender) -> Option<f64> {
    rows.iter().find(|other| other.contender == to).map(|other| row.rate / other.rate)
}

fn device_bits_per_cell(bench: &Bench, row: &Row) -> Option<f64> {
    Some(8.0 * row.timing.device_bytes? as f64 / bench.start.grid.cell_count() as f64)
}

fn as_json(bench: &Bench, rows: &[Row]) -> String {
    let result = |row: &Row| {
        json!({
            "name": row.contender.name(),
            "generations": row.timing.generations,
            "seconds": row.timing.seconds,
            "updates_per_second": row.rate,
            "times_baseline": ratio(rows, row, Contender::Baseline),
            "times_bgolly": ratio(rows, row, Contender::Golly),
            "device_bits_per_cell": device_bits_per_cell(bench, row),
            "hash": row.timing.hash,
            "agrees": row.agrees,
        })
    };
    let start = &bench.start;
    let report = json!({
        "rule": start.rule.to_string(),
        "topology": start.grid.topology.to_string(),
        "width": start.grid.width,
        "height": start.grid.height,
        "seed": start.soup.map(|soup| soup.seed),
        "adapter": bench.builder.gpu.as_ref().map(|gpu| &gpu.info.name),
        "results": rows.iter().map(result).collect::<Vec<Value>>(),
    });
    report.to_string()
}

fn as_text(bench: &Bench, rows: &[Row]) -> String {
    let figure = |value: Option<f64>| match value {
        None => "-".to_owned(),
        Some(value) if value >= 100.0 => format!("{value:.0}"),
        Some(value) if value >= 10.0 => format!("{value:.1}"),
        Some(value) if value >= 1.0 => format!("{value:.2}"),
        Some(value) => format!("{value:.3}"),
    };
    let line = |row: &Row| {
        vec![
            row.contender.name().to_owned(),
            row.timing.generations.to_string(),
            figure(Some(row.timing.seconds)),
            figure(Some(row.rate / 1e9)),
            figure(ratio(rows, row, Contender::Baseline)),
            figure(ratio(rows, row, Contender::Golly)),
            figure(device_bits_per_cell(bench, row)),
            if row.agrees { "agrees" } else { "WRONG" }.to_owned(),
        ]
    };
    let heading =
        ["", "generations", "seconds", "G/s", "x baseline", "x bgolly", "bits/cell", "result"];
    let heading = heading.map(String::from).to_vec();
    let table: Vec<Vec<String>> = [heading].into_iter().chain(rows.iter().map(line)).collect();
    let adapter = match &bench.builder.gpu {
        Some(gpu) => format!("{} ({})", gpu.info.name, kind_name(&gpu.info)),
        None => "none".to_owned(),
    };
    format!(
        "a soup on a {} under {}\nadapter: {adapter}\n\n{}\n\n\
         G/s is 10^9 cell updates a second; bits/cell is device memory.",
        bench.start.grid,
        bench.start.rule,
        console::table(&table)
    )
}
