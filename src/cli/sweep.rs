//! `toruslife sweep`: runs soups of many densities, seeds, sizes and rules until they settle.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;
use itertools::Itertools;
use num_bigint::BigUint;
use serde_json::json;

use super::console::{self, Progress};
use super::summary;
use super::world_args::{CommonOptions, EngineOption, WorldOptions};
use super::{Failure, Outcome, interrupt, ranges, rule_list};
use crate::amounts::{self, Progressions};
use crate::error::{Error, Result};
use crate::experiment::output::{self, Input, OutputKind};
use crate::experiment::plot::{self, MAX_LINES};
use crate::experiment::sweep::spec::{DEFAULT_CAP, MAX_CONFIGS, Sweep};
use crate::experiment::sweep::{SoupOutcome, SweepPlan, Totals};
use crate::experiment::table::is_standard_output;

/// clap would take a `Vec` for an option that may be repeated.
type List<T> = Vec<T>;

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife sweep --size 256 --density 0.05..0.9:0.05 --seed 1..20 --csv ash.csv --plot ash.svg
  toruslife sweep --size 16 --topology infinite --seed 1..1000 --census --csv soups.csv
  toruslife sweep --size 32,64 --rule B3/S23..B38/S238 --rule HighLife
  toruslife sweep --size 16 --topology infinite --rule @rules.txt --gens 1e5 --csv survey.csv")]
pub(super) struct Arguments {
    /// Sizes such as 64,100x50 or 16..128:16 [default: 1024]
    #[arg(long, value_name = "LIST", value_parser = ranges::sizes)]
    size: Option<List<(u64, u64)>>,

    /// Densities such as 0.2,0.5 or 0.1..0.9:0.05 [default: 0.5]
    #[arg(long, value_name = "LIST", value_parser = ranges::densities)]
    density: Option<List<f64>>,

    /// Seeds such as 1,5,9 or 1..10000
    #[arg(long, alias = "seeds", value_name = "LIST", default_value = "1..10", value_parser = ranges::seeds)]
    seed: Progressions,

    /// A rule, all between two Life-like ones such as B3/S23..B38/S238, or @FILE with one on each
    /// line; may be repeated [default: B3/S23]
    #[arg(long, value_parser = ranges::rules)]
    rule: Vec<List<String>>,

    /// Probabilities that a cell follows the rule, such as 0.85..0.95:0.01 [default: 1]
    #[arg(long, value_name = "LIST", value_parser = ranges::probabilities)]
    synchrony: Option<List<f64>>,

    /// Probabilities that a cell then flips, such as 0,1e-4,1e-3 [default: 0]
    #[arg(long, value_name = "LIST", value_parser = ranges::probabilities)]
    noise: Option<List<f64>>,

    /// On the infinite plane, give up on a soup as growing when it has more cells
    /// [default: 65536, or 4 times its area]
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    max_population: Option<u64>,

    /// Give up on a soup after this many generations [default: 1e6]
    #[arg(long, alias = "until", value_name = "N", value_parser = amounts::generations)]
    gens: Option<BigUint>,

    /// List the objects of each soup, and print their totals
    #[arg(long)]
    census: bool,

    /// Write the rows here and not to standard output. A partly written file is resumed
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,

    /// Plot the mean final density and lifespan, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// Print the totals as one JSON object, and no rows
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    common: CommonOptions,

    #[command(flatten)]
    engine: EngineOption,
}

impl Arguments {
    fn rule_lists(&self) -> impl Iterator<Item = &str> {
        self.rule.iter().flatten().filter_map(|text| text.strip_prefix('@'))
    }

    fn sweep(&self) -> Result<SweepPlan> {
        let plain =
            WorldOptions { seed: Some(0), common: self.common.clone(), ..WorldOptions::default() };
        let check = |rule: &str| {
            WorldOptions { rule: Some(rule.to_owned()), ..plain.clone() }
                .builder(Vec::new())
                .map(drop)
        };
        let expanded = self.rule.iter().flatten().map(|text| match text.strip_prefix('@') {
            Some(path) => rule_list::read(path.as_ref(), MAX_CONFIGS, check),
            None => Ok(vec![text.clone()]),
        });
        let sweep = Sweep {
            rules: expanded.flatten_ok().try_collect()?,
            sizes: self.size.clone().unwrap_or_default(),
            densities: self.density.clone().unwrap_or_default(),
            seeds: self.seed.clone(),
            synchronies: self.synchrony.clone().unwrap_or_default(),
            noises: self.noise.clone().unwrap_or_default(),
            cap: self.gens.clone().unwrap_or(DEFAULT_CAP.into()),
            max_population: self.max_population,
            has_census: self.census,
            builder: plain.builder(Vec::new())?.engine(self.engine.engine),
        };
        let plan = sweep.plan()?;
        let notes = plan.configs.iter().flat_map(|start| &start.notes);
        notes.unique().for_each(|note| console::note(note));
        if self.plot.is_some() && plan.line_count() > MAX_LINES {
            bail!(
                "this plot would have {} lines, and has room for {MAX_LINES}; give fewer rules or sizes",
                plan.line_count()
            );
        }
        Ok(plan)
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut sweep = arguments.sweep()?;
    arguments.plot.iter().try_for_each(|path| plot::check_name(path))?;
    let csv = arguments.csv.as_deref().or((!arguments.json).then_some(Path::new("-")));
    let lists = arguments.rule_lists().map(|path| Input::new("the list of rules", path, None));
    let inputs = sweep.configs.iter().flat_map(Input::all_of).chain(lists).collect_vec();
    let requests = [
        ("--csv", csv, OutputKind::Table),
        ("--plot", arguments.plot.as_deref(), OutputKind::Picture),
    ];
    let [rows, mut plot] = output::claim(&inputs, requests, console::note)?;
    let mut totals = Totals::default();
    let table = rows.map(|rows| sweep.resume(&rows, plot.is_some(), &mut totals)).transpose()?;
    if totals.resumed > 0 {
        console::note(&format!(
            "{} of the {} soups are in the file already",
            totals.resumed,
            sweep.len()
        ));
    }

    let (started, is_on_screen) = (Instant::now(), csv.is_some_and(is_standard_output));
    let mut progress = (!is_on_screen).then(|| Progress::new(sweep.len(), "soups"));
    let finished = sweep.finish(&mut totals, table, interrupt::OBSERVER, |done| {
        progress.iter_mut().for_each(|progress| progress.set(done));
    });
    drop(progress);
    if finished.as_ref().is_err_and(|error| matches!(error, Error::Interrupted)) {
        let advice =
            if csv.is_some() && !is_on_screen { "; run the same command to resume" } else { "" };
        return Err(Failure::Interrupted(format!(
            "after {} of {} soups{advice}",
            totals.all.soups,
            sweep.len()
        )));
    }
    finished?;

    let Totals { all, resumed, tally, .. } = &totals;
    if let (count @ 1.., cap, false) =
        (all.count(SoupOutcome::Capped), &sweep.cap, sweep.columns.has_noise)
    {
        console::note(&format!(
            "{count} of the soups have not settled by generation {cap}; --gens sets another cap"
        ));
    }
    let report = json!({
        "soups": all.soups,
        "resumed": resumed,
        "settled": all.settled(), "died": all.count(SoupOutcome::Died), "growing": all.count(SoupOutcome::Growing), "capped": all.count(SoupOutcome::Capped),
        "mean_lifespan": all.lifespan(),
        "mean_final_density": all.final_density(),
        "seconds": started.elapsed().as_secs_f64(),
    });
    let drawn =
        plot.iter_mut().try_for_each(|plot| plot.replace(|path| sweep.plot(&totals).save(path)));
    let printed = summary::print(
        report,
        arguments.census.then(|| tally.objects()).as_deref(),
        arguments.json,
        is_on_screen,
    );
    drawn?;
    printed
}
