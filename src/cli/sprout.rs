//! `toruslife sprout`: organisms that evolve.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;

use super::headless::Outputs;
use super::model_args::{ModelArguments, ModelRunOptions};
use super::{Outcome, console, interrupt, values};
use crate::amounts;
use crate::error::{Error, Result};
use crate::experiment::checkpointer::Checkpointer;
use crate::experiment::output::Input;
use crate::format::checkpoint::SeriesMark;
use crate::models::sprout::contest::Contest;
use crate::models::sprout::{Collisions, MAX_MUTATION, Sprout, SproutSettings};
use crate::pattern::soup::Soup;
use crate::simulation::{Simulation, StepRequest};
#[cfg(feature = "viewer")]
use crate::viewer::models::SproutController;

const DEFAULT_SIZE: (u64, u64) = (320, 240);
const DEFAULT_MUTATION: u32 = 5;

/// Few founders have descendants, so the viewer skips ahead until some do, up to this tick.
const WARM_UP_TICKS: u64 = 10_000;

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife sprout                             watch organisms evolve; click one for its genes
  toruslife sprout --seed 1 --gens 20000 --contest 2000 --plot evolution.svg --out world.png
  toruslife sprout --size 512 --seed 1 --gens 1e6 --checkpoint world.ckpt --csv world.csv --every 100
  toruslife sprout world.ckpt                  resumes in a window")]
pub(super) struct Arguments {
    /// A checkpoint to resume from
    #[arg(value_name = "CHECKPOINT", conflicts_with_all = ["size", "seed"])]
    saved: Option<PathBuf>,

    /// In cells, with dead edges [default: 320x240]
    #[arg(long, value_name = "N|WxH", value_parser = amounts::size)]
    size: Option<(u64, u64)>,

    /// The same seed gives the same history on every machine
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    seed: Option<u64>,

    /// What happens where organisms meet: simple, friendly or competitive [default: competitive]
    #[arg(long, value_name = "HOW", value_parser = collisions)]
    collisions: Option<Collisions>,

    /// The chance in 10,000 that a live cell mutates its organism in a tick; 0 is off [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=i64::from(MAX_MUTATION)))]
    mutation: Option<u32>,

    /// Save a checkpoint to resume from: periodically, at the end, and on Ctrl-C, SIGTERM or SIGHUP
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// The seconds from the end of one checkpoint to the next
    #[arg(long, value_name = "S", default_value = "60", requires = "checkpoint", value_parser = values::seconds)]
    checkpoint_secs: Duration,

    /// Start the window paused, at tick 0. Otherwise it opens once organisms are reproducing
    #[arg(long)]
    paused: bool,

    /// Run until this tick
    #[arg(long, value_name = "N", conflicts_with_all = ["gens", "terminal"], value_parser = amounts::count, help_heading = "Without a window")]
    until: Option<u64>,

    /// At the end, let the organisms compete with their founders in a new world, for this many
    /// ticks
    #[arg(long, value_name = "N", conflicts_with = "terminal", value_parser = amounts::count, help_heading = "Without a window")]
    contest: Option<u64>,

    #[command(flatten)]
    model: ModelArguments,
}

fn collisions(text: &str) -> Result<Collisions, String> {
    crate::text::choice(text, &Collisions::ALL, Collisions::name)
}

impl Arguments {
    /// A resumed world comes with the position of its series.
    fn world(&self) -> Result<(Sprout, Option<SeriesMark>)> {
        let (mut world, resumed) = match &self.saved {
            Some(path) => Sprout::open(path).map(|(world, mark)| (world, Some(mark)))?,
            None => {
                let (size, seed) =
                    (self.size.unwrap_or(DEFAULT_SIZE), self.seed.unwrap_or_else(Soup::fresh_seed));
                let world = Sprout::new(SproutSettings {
                    size,
                    seed,
                    collisions: Collisions::Competitive,
                    mutation: DEFAULT_MUTATION,
                })?;
                if self.seed.is_none() {
                    console::note(&format!("to repeat this world, use --seed {seed}"));
                }
                (world, None)
            }
        };
        let settings = &mut world.settings;
        settings.collisions = self.collisions.unwrap_or(settings.collisions);
        settings.mutation = self.mutation.unwrap_or(settings.mutation);
        Ok((world, resumed))
    }

    fn checkpointer(&self, world: &Sprout, outputs: &mut Outputs) -> Option<Checkpointer> {
        let is_outdated = |path: &Path| {
            Sprout::open(path).is_ok_and(|(old, _)| {
                old.settings == world.settings && old.generation() <= world.generation()
            })
        };
        let (resumed, generation) = (self.saved.as_deref(), world.generation().into());
        outputs.take_checkpointer(self.checkpoint_secs, resumed, generation, is_outdated)
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let (mut world, resumed) = arguments.world()?;
    let inputs = Vec::from_iter(
        arguments.saved.iter().map(|path| Input::new("the saved world", path, Some(true))),
    );
    let mut outputs = arguments.model.claim_outputs(&inputs, &arguments.checkpoint)?;
    let (checkpointer, first) = (arguments.checkpointer(&world, &mut outputs), world.generation());
    if !arguments.model.is_headless() && arguments.until.is_none() && arguments.contest.is_none() {
        while !arguments.paused
            && !world.thrives()
            && world.generation() < WARM_UP_TICKS
            && resumed.is_none()
        {
            world.step(&StepRequest::of(1_u8))?;
        }
        #[cfg(feature = "viewer")]
        return arguments.model.view(arguments.paused, move |view, _| {
            let series = resumed.unwrap_or_default();
            SproutController::new(view, world, checkpointer, series)
        });
        #[cfg(not(feature = "viewer"))]
        return super::no_viewer("give --gens N or --json");
    }
    let behind = |until: u64| invalid!("cannot run until {until}: the world is at tick {first}");
    let generations = arguments
        .until
        .map(|until| until.checked_sub(first).ok_or_else(|| behind(until)))
        .transpose()?;
    let options = ModelRunOptions { generations, resumed, checkpoint: checkpointer, gpu: None };
    arguments.model.run(&mut world, outputs, options, |world, report| {
        if let Some(ticks) = arguments.contest {
            let contest = Contest::hold(world, ticks, || Error::if_set(&interrupt::REQUESTED))?;
            report["contest"] = serde_json::json!(contest);
        }
        Ok(())
    })
}
