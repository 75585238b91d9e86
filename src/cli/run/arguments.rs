//! The options of `toruslife run`, their checks, and the plan that they make.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgGroup, Args};
use num_bigint::BigUint;

use crate::amounts;
use crate::cli::headless::Outputs;
use crate::cli::world_args::WorldArguments;
use crate::cli::{interrupt, values};
use crate::error::Result;
use crate::experiment::output::{Input, OutputKind};
use crate::experiment::run::Run;
use crate::experiment::sweep::spec::DEFAULT_CAP;
use crate::experiment::table::is_standard_output;
use crate::format::checkpoint;
use crate::format::save::Format;
use crate::row_schedule::RowSchedule;
use crate::simulation::{GridRunOptions, GridSimulation};
use crate::world::setup::InitialState;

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
  toruslife run world.ckpt --until 1e6 --checkpoint world.ckpt    resumes a stopped run
  toruslife run gosper-gun --gens 2^100 --out stream.mc
  mpirun -n 4 toruslife run --size 262144 --gens 1e4             if built with the feature mpi")]
pub(in crate::cli) struct Arguments {
    /// Run this many more generations, such as 1000, 1e6 or 2^40
    #[arg(long, value_name = "N", group = "length", conflicts_with = "until", value_parser = amounts::generations)]
    gens: Option<BigUint>,

    /// Run until the generation count is this
    #[arg(long, value_name = "N", group = "length", value_parser = amounts::generations)]
    until: Option<BigUint>,

    /// Stop at the generation at which the world has settled. --gens or --until is the cap
    /// [default: 1e6]
    #[arg(long, group = "length")]
    pub(super) until_settled: bool,

    /// Count the still lifes, oscillators and ships at the end
    #[arg(long)]
    pub(super) census: bool,

    /// Save the result as .rle, .mc (macrocell), .lif (Life 1.06) or .cells, with or without .gz,
    /// or as .npy or .ckpt; - is RLE on standard output
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write a time series of the population, density, births and deaths; - is standard output
    #[arg(long, value_name = "FILE", group = "series")]
    csv: Option<PathBuf>,

    /// Plot that series, as .svg or .png
    #[arg(long, value_name = "FILE", group = "series")]
    plot: Option<PathBuf>,

    /// The generations from one row to the next, or log:N for N rows in each decade [default: 1, or
    /// the checkpoint's]
    #[arg(long, value_name = "N|log:N", requires = "series", value_parser = values::schedule)]
    every: Option<RowSchedule>,

    /// Also run a copy with this cell flipped, and count the cells that differ as `hamming`
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = values::position)]
    pub(super) twin: Option<[i64; 2]>,

    /// Save a checkpoint to resume from: periodically, at the end, and on Ctrl-C, SIGTERM or SIGHUP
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
    pub(super) json: bool,

    #[command(flatten)]
    pub(super) world: WorldArguments,
}

impl Arguments {
    /// Refuses what would otherwise fail after the run.
    pub(super) fn claim_outputs(&self, start: &InitialState) -> Result<Outputs> {
        let file = self.out.as_ref().filter(|path| !is_standard_output(path));
        let format = file.map(|path| Format::of_path(path, &start.rule)).transpose()?;
        let is_checkpoint = format.is_some_and(Format::is_checkpoint);
        let kind = if is_checkpoint { OutputKind::Checkpoint } else { OutputKind::Pattern };
        let paths = [&self.out, &self.csv, &self.plot, &self.checkpoint];
        Outputs::claim(&Input::all_of(start), kind, paths)
    }

    pub(super) fn writes_to_standard_output(&self) -> bool {
        self.out.iter().chain(&self.csv).any(|path| is_standard_output(path))
    }

    /// Refuses what would bring all the cells to one rank.
    pub(super) fn check_for_ranks(&self) -> Result<()> {
        let needs_all = [("--until-settled", self.until_settled), ("--census", self.census)];
        needs_all.into_iter().find(|(_, is_asked)| *is_asked).map_or(Ok(()), |(what, _)| {
            Err(invalid!("{what} needs the whole world in one process\nsave a --checkpoint, and resume from it without mpirun"))
        })
    }

    pub(super) fn end(&self, loaded: &BigUint) -> Result<BigUint> {
        match &self.until {
            Some(until) if until < loaded => {
                Err(invalid!("cannot run until {until}: the pattern is at generation {loaded}"))
            }
            Some(until) => Ok(until.clone()),
            None => Ok(loaded + self.gens.clone().unwrap_or(DEFAULT_CAP.into())),
        }
    }

    pub(super) fn options(&self, end: &BigUint) -> GridRunOptions {
        GridRunOptions {
            end: end.clone(),
            until_settled: self.until_settled,
            is_audited: self.audit,
            is_saved: self.out.is_some() || self.checkpoint.is_some(),
        }
    }

    /// Takes the checkpoint out of the outputs.
    pub(super) fn plan(
        &self,
        start: &InitialState,
        end: BigUint,
        simulation: &GridSimulation,
        outputs: &mut Outputs,
    ) -> Result<Run> {
        let (resumed, mut run) = (start.checkpoint.as_deref(), Run::new(end, interrupt::OBSERVER));
        run.resumed = resumed.map(|resumed| resumed.head.progress.series.clone());
        let every = self.every.clone().or_else(|| run.resumed.as_ref()?.every.clone());
        run.series = outputs.open_series(simulation, every.unwrap_or_default())?;

        let (resumed, first) = (resumed.map(|resumed| &*resumed.path), &start.generation);
        let is_outdated = |path: &Path| simulation.supersedes(path, first);
        run.checkpoint =
            outputs.take_checkpointer(self.checkpoint_secs, resumed, first.clone(), is_outdated);
        let last = if self.until_settled { &start.generation } else { &run.end };
        if let Some(out) = &mut outputs.out {
            out.back_up_checkpoint_unless(|path| {
                !checkpoint::is_checkpoint(path) || simulation.supersedes(path, last)
            });
        }
        Ok(run)
    }
}
