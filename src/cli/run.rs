//! `toruslife run`: steps a world without a window.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{ArgGroup, Args};
use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::console::{self, Progress};
use super::findings::{self, USUAL_CAP, word};
use super::world_args::{WorldArguments, note_fallback};
use super::{Failure, Outcome, interrupt, values};
use crate::amounts::{self, json_integer};
use crate::analysis::census::{Examiner, Object};
use crate::analysis::field::Field;
use crate::analysis::settle::Settled;
use crate::error::{Error, Result};
use crate::experiment::run::{Plan, Run};
use crate::experiment::series::Series;
use crate::experiment::slot::Slot;
use crate::experiment::table::is_standard_output;
use crate::experiment::{keeper, plot, tallies};
use crate::format::atomic::AtomicFile;
use crate::format::checkpoint::Checkpoint;
use crate::format::save::Format;
use crate::world::setup::Start;
use crate::world::workshop::Ranks;
use crate::world::{World, saturated};

#[derive(Args)]
#[command(
    group = ArgGroup::new("length").required(true).multiple(true),
    group = ArgGroup::new("series").multiple(true),
    after_help = "\
Examples:
  toruslife run --size 16384 --seed 1 --gens 1e4 --json
  toruslife run acorn --until-settled --census --out ash.rle
  toruslife run --seed 1 --gens 5000 --csv life.csv --every 10 --plot life.svg
  toruslife run --size 65536 --seed 1 --until 1e6 --checkpoint world.ckpt --audit
  toruslife run world.ckpt --until 1e6 --checkpoint world.ckpt    goes on after a stop
  toruslife run gosper-gun --gens 2^100 --out stream.mc
  mpirun -n 4 toruslife run --size 262144 --gens 1e4             if built with the feature mpi")]
pub(super) struct Arguments {
    /// Run this many generations more, such as 1000, 1e6 or 2^40
    #[arg(long, value_name = "N", group = "length", conflicts_with = "until", value_parser = amounts::generations)]
    gens: Option<BigUint>,

    /// Run until the generation count is this
    #[arg(long, value_name = "N", group = "length", value_parser = amounts::generations)]
    until: Option<BigUint>,

    /// Stop at the generation at which the world has settled. --gens or --until is the cap [default: 1e6]
    #[arg(long, group = "length")]
    until_settled: bool,

    /// Count the still lifes, oscillators and ships at the end
    #[arg(long)]
    census: bool,

    /// Save the result as .rle, .mc (macrocell), .lif (Life 1.06) or .cells, with or without .gz, or as .ckpt
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write the population, density, births and deaths as the run goes; - is standard output
    #[arg(long, value_name = "FILE", group = "series")]
    csv: Option<PathBuf>,

    /// Draw that series, as .svg or .png
    #[arg(long, value_name = "FILE", group = "series")]
    plot: Option<PathBuf>,

    /// The generations from one row to the next [default: 1, or the checkpoint's]
    #[arg(long, value_name = "N", requires = "series", value_parser = values::interval)]
    every: Option<BigUint>,

    /// Save all that is needed to go on: now and then, at the end, and on Ctrl-C or SIGTERM
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// The seconds from the end of one checkpoint to the next
    #[arg(long, value_name = "S", default_value = "60", requires = "checkpoint", value_parser = values::seconds)]
    checkpoint_secs: Duration,

    /// Recompute samples of the world with the reference engine, and stop if they differ
    #[arg(long)]
    audit: bool,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    world: WorldArguments,
}

impl Arguments {
    fn files(&self) -> [(&str, Option<&PathBuf>); 4] {
        let Self { out, csv, plot, checkpoint, .. } = self;
        let options =
            [("--out", out), ("--csv", csv), ("--plot", plot), ("--checkpoint", checkpoint)];
        options.map(|(option, path)| (option, path.as_ref()))
    }

    /// Refuses what would otherwise fail after the run.
    fn check_files(&self, start: &Start) -> Result<()> {
        let Self { out, csv, plot, checkpoint, .. } = self;
        findings::check_apart(&self.files())?;
        for pattern in self.world.files() {
            let checkpoint =
                checkpoint.as_ref().filter(|_| !matches!(Checkpoint::open(&pattern), Ok(Some(_))));
            findings::check_apart(&[
                ("a pattern", Some(&pattern)),
                ("--csv", csv.as_ref()),
                ("--checkpoint", checkpoint),
            ])?;
        }
        if checkpoint.as_deref().is_some_and(is_standard_output) {
            return Err(Error::Invalid("--checkpoint needs a file, which it replaces".to_owned()));
        }
        if let Some(path) = out
            && !Format::of_path(path, &start.rule)?.holds_rules()
            && start.about.rule_text.is_some()
        {
            let rule = &start.rule;
            console::note(&format!(
                "only RLE keeps the table of {rule}; this file will just name it"
            ));
        }
        out.iter().chain(checkpoint).try_for_each(|path| AtomicFile::check(path))?;
        plot.iter().try_for_each(|path| plot::check(path))
    }

    /// Refuses what would bring all the cells to one rank.
    fn check_for_ranks(&self, start: &Start) -> Result<()> {
        let format =
            self.out.as_ref().map(|path| Format::of_path(path, &start.rule)).transpose()?;
        let needs_all = [
            ("--until-settled", self.until_settled),
            ("--census", self.census),
            ("a macrocell file", format.is_some_and(Format::takes_a_tree)),
        ];
        needs_all.into_iter().find(|(_, is_asked)| *is_asked).map_or(Ok(()), |(what, _)| {
            Err(Error::Invalid(format!(
                "{what} needs the whole world in one process\nsave a --checkpoint, and go on from it without mpirun"
            )))
        })
    }

    /// The command that goes on from the checkpoint.
    fn sequel(&self, checkpoint: &Path, end: &BigUint) -> String {
        let flags = [
            ("--until-settled", self.until_settled),
            ("--census", self.census),
            ("--audit", self.audit),
            ("--json", self.json),
        ];
        let flags =
            flags.into_iter().filter(|(_, is_given)| *is_given).map(|(flag, _)| flag.to_owned());
        let files = self
            .files()
            .into_iter()
            .filter_map(|(option, path)| Some(format!("{option} {}", word(path?))));
        format!("toruslife run {} --until {end} {}", word(checkpoint), flags.chain(files).join(" "))
    }

    fn end(&self, loaded: &BigUint) -> Result<BigUint> {
        match &self.until {
            Some(until) if until < loaded => Err(Error::Invalid(format!(
                "cannot run until {until}: the pattern is at generation {loaded}"
            ))),
            Some(until) => Ok(until.clone()),
            None => Ok(loaded + self.gens.clone().unwrap_or(USUAL_CAP.into())),
        }
    }

    fn plan(&self, start: &Start, end: BigUint) -> Result<Plan> {
        let slot = |path: &PathBuf| {
            Slot::new(
                path.clone(),
                self.checkpoint_secs,
                start.generation.clone(),
                keeper::displaces(start, path),
            )
        };
        let checkpoint = self.checkpoint.as_ref().map(slot);
        let new_csv = self.csv.as_deref().filter(|_| start.checkpoint.is_none());
        checkpoint.iter().try_for_each(|slot| findings::spare_an_earlier_run(slot, new_csv))?;
        let every =
            self.every.clone().or_else(|| start.checkpoint.as_ref()?.head.progress.every.clone());
        let series = (self.csv.is_some() || self.plot.is_some()).then(|| {
            Series::open(
                tallies::header(&start.rule),
                every.unwrap_or(1_u8.into()),
                self.csv.as_deref(),
                self.plot.is_some(),
            )
        });
        Ok(Plan {
            end,
            until_settled: self.until_settled,
            is_audited: self.audit,
            series: series.transpose()?,
            checkpoint,
        })
    }
}

pub(super) fn run(arguments: &Arguments, ranks: Option<Arc<dyn Ranks>>) -> Outcome {
    let (mut builder, start) = arguments.world.resolve()?;
    arguments.check_files(&start)?;
    ranks.iter().try_for_each(|_| arguments.check_for_ranks(&start))?;
    builder.ranks = ranks;
    let (end, seed) =
        (arguments.end(&start.generation)?, start.first_soup().map(|(soup, _)| soup.seed));
    let examiner = arguments.census.then(|| Examiner::new(&start.rule)).transpose()?;
    let world = builder.build_from(&start)?;
    let plan = arguments.plan(&start, end.clone())?;
    if builder.adapter.is_some() && world.adapter().is_none() {
        console::note(&format!("the {} engine has no use for --adapter", world.engine()));
    }
    note_fallback(&world);

    let mut run = Run::new(world, start, plan, interrupt::LISTENER)?;
    step(arguments, &mut run, &end)?;
    if arguments.until_settled && run.settled().is_none() {
        console::note(&unsettled(&end, run.ash()));
    }
    if run
        .ash()
        .is_some_and(|ash| ash.generation.bits() > 0 && ash.generation == *run.timeline.first())
    {
        console::note("the world had settled when watching began, and may have done so earlier");
    }
    let saved = arguments.out.iter().try_for_each(|path| {
        run.timeline.persist(|timeline| timeline.world().save_unless(path, &interrupt::REQUESTED))
    });
    let world = run.timeline.world();
    let title = format!("{} on a {}", world.rule(), world.grid());
    let drawn = run
        .series()
        .zip(arguments.plot.as_ref())
        .map(|(series, path)| tallies::plot(series, title).save(path));
    let objects = examiner.map(|examiner| census(examiner, &mut run)).transpose();
    if [saved.as_ref().err(), objects.as_ref().err()]
        .into_iter()
        .flatten()
        .any(Error::is_interruption)
    {
        return Err(Failure::Interrupted(whereabouts(arguments, &run, &end)));
    }

    let mut report = run.timeline.persist(|timeline| facts(timeline.world(), seed))?;
    report["seconds"] = json!(run.stepping.as_secs_f64());
    if arguments.until_settled {
        for (keys, found) in
            [(["settled_at", "period"], run.settled()), (["ash_at", "ash_period"], run.ash())]
        {
            // People are not told the same twice.
            if arguments.json || keys[0] == "settled_at" || run.settled().is_none() {
                report[keys[0]] = json!(found.map(|found| json_integer(&found.generation)));
                report[keys[1]] = json!(found.map(|found| json_integer(&found.period)));
            }
        }
    }
    if let Some(count) = run.audited_patches() {
        report["audited_patches"] = json!(count);
    }
    // The figures of a long run are worth having even if a file could not be written.
    let found = objects.as_ref().ok().and_then(Option::as_deref);
    let printed = findings::print(report, found, arguments.json, arguments.csv.as_deref());
    saved.and(drawn.transpose()).and(objects)?;
    printed
}

fn step(arguments: &Arguments, run: &mut Run, end: &BigUint) -> Outcome {
    let first = run.timeline.generation().clone();
    // A bar counts in 64 bits, so past that it counts the doublings.
    let is_huge = (end - &first).bits() > 64;
    let measured = |generation: &BigUint| {
        let count = generation - &first;
        if is_huge { count.bits() } else { saturated(&count) }
    };
    let mut progress =
        Progress::new(measured(end), if is_huge { "doublings" } else { "generations" });
    let (hold, mut has_warned) =
        (arguments.checkpoint.as_ref().map(|_| interrupt::Hold::new()), false);
    let stepped = run.finish(|world| {
        progress.set(measured(world.generation_big()));
        if world.cells().is_cramped() && !std::mem::replace(&mut has_warned, true) {
            console::note("longer jumps do not fit in memory, so this may take very long; --memory allows more");
        }
    });
    drop((progress, hold));
    match stepped {
        Err(error) if error.is_interruption() => {
            Err(Failure::Interrupted(whereabouts(arguments, run, end)))
        }
        Ok(()) if interrupt::requested() => {
            Err(Failure::Interrupted(whereabouts(arguments, run, end)))
        }
        Err(error) if !findings::is_closed_output(&error) || run.is_saved => {
            console::note(&format!("stopped {}", whereabouts(arguments, run, end)));
            Err(error.into())
        }
        stepped => Ok(stepped?),
    }
}

fn whereabouts(arguments: &Arguments, run: &Run, end: &BigUint) -> String {
    let place = format!("at generation {}", run.timeline.generation());
    match arguments.checkpoint.as_ref().filter(|_| run.is_saved) {
        Some(path) => format!("{place}; to go on:\n{}", arguments.sequel(path, end)),
        None => place,
    }
}

fn unsettled(cap: &BigUint, ash: Option<&Settled>) -> String {
    let plain = format!("the world has not settled by generation {cap}, the cap");
    match ash {
        None => format!("{plain}; --gens or --until sets another"),
        Some(Settled { generation, period }) => format!(
            "{plain}: since generation {generation} only still lifes, oscillators and ships that never \
             collide remain, but its period of {period} does not fit before the cap"
        ),
    }
}

fn census(mut examiner: Examiner, run: &mut Run) -> Result<Vec<Object>> {
    let field = run.timeline.persist(|timeline| Field::of(timeline.world()))?;
    Ok(examiner.census(&field, &interrupt::REQUESTED)?.tally().objects())
}

fn facts(world: &World, seed: Option<u64>) -> Result<Value> {
    Ok(json!({
        "generation": json_integer(world.generation_big()),
        "population": json_integer(&world.population_big()?),
        "rule": world.rule().to_string(),
        "topology": world.topology().to_string(),
        "width": Some(world.width()).filter(|&cells| cells != 0),
        "height": Some(world.height()).filter(|&cells| cells != 0),
        "seed": seed,
        "engine": world.engine().to_string(),
        "adapter": world.adapter(),
        "hash": world.hash()?,
    }))
}
