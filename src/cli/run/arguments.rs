//! The options of `toruslife run`, their checks, and the plan that they make.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use itertools::Itertools;
use num_bigint::BigUint;

use crate::amounts;
use crate::cli::findings::{self, USUAL_CAP, word};
use crate::cli::world_args::WorldArguments;
use crate::cli::{console, values};
use crate::error::{Error, Result};
use crate::experiment::run::Plan;
use crate::experiment::series::Series;
use crate::experiment::slot::Slot;
use crate::experiment::table::is_standard_output;
use crate::experiment::{keeper, plot, tallies};
use crate::format::atomic::AtomicFile;
use crate::format::checkpoint::Checkpoint;
use crate::format::save::Format;
use crate::world::setup::Start;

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
pub(in crate::cli) struct Arguments {
    /// Run this many generations more, such as 1000, 1e6 or 2^40
    #[arg(long, value_name = "N", group = "length", conflicts_with = "until", value_parser = amounts::generations)]
    gens: Option<BigUint>,

    /// Run until the generation count is this
    #[arg(long, value_name = "N", group = "length", value_parser = amounts::generations)]
    until: Option<BigUint>,

    /// Stop at the generation at which the world has settled. --gens or --until is the cap [default: 1e6]
    #[arg(long, group = "length")]
    pub(super) until_settled: bool,

    /// Count the still lifes, oscillators and ships at the end
    #[arg(long)]
    pub(super) census: bool,

    /// Save the result as .rle, .mc (macrocell), .lif (Life 1.06) or .cells, with or without .gz, or as .ckpt
    #[arg(long, value_name = "FILE")]
    pub(super) out: Option<PathBuf>,

    /// Write the population, density, births and deaths as the run goes; - is standard output
    #[arg(long, value_name = "FILE", group = "series")]
    pub(super) csv: Option<PathBuf>,

    /// Draw that series, as .svg or .png
    #[arg(long, value_name = "FILE", group = "series")]
    pub(super) plot: Option<PathBuf>,

    /// The generations from one row to the next [default: 1, or the checkpoint's]
    #[arg(long, value_name = "N", requires = "series", value_parser = values::interval)]
    every: Option<BigUint>,

    /// Save all that is needed to go on: now and then, at the end, and on Ctrl-C or SIGTERM
    #[arg(long, value_name = "FILE")]
    pub(super) checkpoint: Option<PathBuf>,

    /// The seconds from the end of one checkpoint to the next
    #[arg(long, value_name = "S", default_value = "60", requires = "checkpoint", value_parser = values::seconds)]
    checkpoint_secs: Duration,

    /// Recompute samples of the world with the reference engine, and stop if they differ
    #[arg(long)]
    audit: bool,

    /// Print the result as one JSON object
    #[arg(long)]
    pub(super) json: bool,

    #[command(flatten)]
    pub(super) world: WorldArguments,
}

impl Arguments {
    fn files(&self) -> [(&str, Option<&PathBuf>); 4] {
        let Self { out, csv, plot, checkpoint, .. } = self;
        let options =
            [("--out", out), ("--csv", csv), ("--plot", plot), ("--checkpoint", checkpoint)];
        options.map(|(option, path)| (option, path.as_ref()))
    }

    /// Refuses what would otherwise fail after the run.
    pub(super) fn check_files(&self, start: &Start) -> Result<()> {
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
    pub(super) fn check_for_ranks(&self, start: &Start) -> Result<()> {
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
    pub(super) fn sequel(&self, checkpoint: &Path, end: &BigUint) -> String {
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

    pub(super) fn end(&self, loaded: &BigUint) -> Result<BigUint> {
        match &self.until {
            Some(until) if until < loaded => Err(Error::Invalid(format!(
                "cannot run until {until}: the pattern is at generation {loaded}"
            ))),
            Some(until) => Ok(until.clone()),
            None => Ok(loaded + self.gens.clone().unwrap_or(USUAL_CAP.into())),
        }
    }

    pub(super) fn plan(&self, start: &Start, end: BigUint) -> Result<Plan> {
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
