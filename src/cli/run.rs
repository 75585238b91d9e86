//! `toruslife run`: steps a world without a window.

use std::path::PathBuf;
use std::time::Instant;

use clap::{ArgGroup, Args};
use num_bigint::BigUint;
use num_traits::CheckedSub;
use serde_json::json;

use super::console::{self, Progress};
use super::world_args::{WorldArguments, note_fallback};
use super::{Failure, Outcome, interrupt};
use crate::amounts;
use crate::error::Error;
use crate::format::atomic::AtomicFile;
use crate::format::save::Format;
use crate::world::saturated;

#[derive(Args)]
#[command(group = ArgGroup::new("length").required(true), after_help = "\
Examples:
  toruslife run --size 16384 --seed 1 --gens 1e4 --json
  toruslife run acorn --size 4096 --gens 5206 --out ash.rle
  toruslife run gosper-gun --gens 2^100 --out stream.mc")]
pub(super) struct Arguments {
    /// Run this many generations more, such as 1000, 1e6 or 2^40
    #[arg(long, value_name = "N", group = "length", value_parser = amounts::generations)]
    gens: Option<BigUint>,

    /// Run until the generation count is this
    #[arg(long, value_name = "N", group = "length", value_parser = amounts::generations)]
    until: Option<BigUint>,

    /// Save the result as .rle, .mc (macrocell), .lif (Life 1.06) or .cells, with or without .gz
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    world: WorldArguments,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let (builder, start) = arguments.world.resolve()?;
    if let Some(path) = &arguments.out {
        if !Format::of_path(path, &start.rule)?.holds_rules() && start.about.rule_text.is_some() {
            console::note(&format!(
                "only RLE keeps the table of {}; this file will just name it",
                start.rule
            ));
        }
        AtomicFile::check(path)?;
    }
    let generations = match &arguments.until {
        None => arguments.gens.clone().unwrap_or_default(),
        Some(until) => until.checked_sub(&start.generation).ok_or_else(|| {
            let loaded = &start.generation;
            Error::Invalid(format!(
                "cannot run until {until}: the pattern is at generation {loaded}"
            ))
        })?,
    };
    let mut world = builder.build_from(&start)?;
    let (first_generation, seed) = (start.generation.clone(), start.soup.map(|soup| soup.seed));
    if builder.adapter.is_some() && world.adapter().is_none() {
        console::note(&format!("the {} engine has no use for --adapter", world.engine()));
    }
    // The patterns may be as large as the world.
    drop((builder, start));
    note_fallback(&world);

    world.prepare(&generations)?;
    // A bar counts in 64 bits, so past that it counts the doublings.
    let is_huge = generations.bits() > 64;
    let measured = |count: &BigUint| if is_huge { count.bits() } else { saturated(count) };
    let mut progress =
        Progress::new(measured(&generations), if is_huge { "doublings" } else { "generations" });
    let (started, mut has_warned) = (Instant::now(), false);
    let stepped = world.advance_by(&generations, |world| {
        progress.set(measured(&(world.generation_big() - &first_generation)));
        if world.cells().is_cramped() && !std::mem::replace(&mut has_warned, true) {
            console::note("longer jumps do not fit in memory, so this may take very long; --memory allows more");
        }
        interrupt::flow()
    });
    let seconds = started.elapsed().as_secs_f64();
    drop(progress);
    stepped.inspect_err(|_| {
        console::note(&format!("stopped at generation {}", world.generation_big()))
    })?;

    let saved = match &arguments.out {
        Some(path) if !interrupt::requested() => {
            world.save_unless(path, &interrupt::REQUESTED).map(|()| true)
        }
        _ => Ok(false),
    };
    if interrupt::requested() && !matches!(saved, Ok(true)) {
        let state = format!("at generation {}; nothing was written", world.generation_big());
        return Err(Failure::Interrupted(state));
    }
    let report = json!({
        "generation": console::integer(world.generation_big()),
        "population": console::integer(&world.population_big()?),
        "rule": world.rule().to_string(),
        "topology": world.topology().to_string(),
        "width": Some(world.width()).filter(|&cells| cells != 0),
        "height": Some(world.height()).filter(|&cells| cells != 0),
        "seed": seed,
        "engine": world.engine().to_string(),
        "adapter": world.adapter(),
        "hash": world.hash()?,
        "seconds": seconds,
    });
    // The figures of a long run are worth having even if its file could not be written.
    let printed =
        console::print(&if arguments.json { report.to_string() } else { console::facts(&report) });
    saved?;
    printed
}
