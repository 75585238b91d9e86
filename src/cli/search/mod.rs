//! `toruslife search`: a soup search with apgsearch's soups and census.

mod progress;
pub(super) mod ranks;

use std::fmt::Display;
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use clap::Args;
use serde_json::{Value, json};

use super::{Failure, Outcome, console, interrupt};
use crate::amounts;
use crate::analysis::search::gpu::MISMATCH;
use crate::analysis::search::{Find, Haul, Search, Searcher};
use crate::engine::EngineKind;
use crate::error::Result;
use crate::experiment::output::{self, Output, OutputKind};
use crate::experiment::search::{checkpoint, gallery, soup_arguments};
use crate::format::atomic::AtomicFile;
use crate::geometry::Grid;
use crate::pattern::hash_soup::SoupSymmetry;
use crate::rule::{Rule, find};
use crate::world::factory::Ranks;
use progress::SearchProgress;

/// Checkpoints are this part of the running time apart, within these limits.
const CHECKPOINT_DIVISOR: u32 = 20;
const CHECKPOINT_INTERVALS: [Duration; 2] = [Duration::from_millis(500), Duration::from_secs(60)];

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife search --soups 1e7
  toruslife search --root benchseed --soups 200000 --json
  toruslife search --rule B36/S23 --symmetry D8_1 --soups 1e6 --checkpoint s.ckpt --haul haul.txt
  toruslife soup:benchseed1234               watch the soup behind a find

Nothing is uploaded.")]
pub(super) struct Arguments {
    /// How many soups, such as 1e7
    #[arg(long, short = 'n', value_name = "N", value_parser = amounts::count)]
    soups: u64,

    /// The name of each soup is this text and its number [default: a fresh one]
    #[arg(long, short = 's', value_name = "TEXT")]
    root: Option<String>,

    /// The number of the first soup [default: 0]
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    first: Option<u64>,

    /// One of Catagolue's, such as C1, C2_4, D4_+2, D8_1 or 8x32 [default: C1]
    #[arg(long, value_name = "NAME")]
    symmetry: Option<SoupSymmetry>,

    /// A Life-like or isotropic rule, such as B36/S23, b2n3s23-q or HighLife [default: B3/S23]
    #[arg(long)]
    rule: Option<String>,

    /// auto, gpu or cpu; hashlife and reference are for checking them
    #[arg(long, default_value = "auto")]
    engine: EngineKind,

    /// Part of a name, or a number, from `toruslife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// How many threads [default: one for each core]
    #[arg(long, short = 'p', value_name = "N")]
    threads: Option<usize>,

    /// Write the census in the format of apgsearch's hauls
    #[arg(long, value_name = "FILE")]
    haul: Option<PathBuf>,

    /// Write a page with a picture of each find, the rarest first
    #[arg(long, value_name = "FILE.html")]
    gallery: Option<PathBuf>,

    /// Save the progress here, and resume from it if it exists
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

fn rule_of(text: &str) -> Result<Rule> {
    match find::with_grid(text, &[])? {
        (rule, None | Some(Grid::PLANE)) => Ok(rule),
        _ => {
            Err(invalid!("a search runs on the infinite plane; leave out the grid after the rule"))
        }
    }
}

/// What the options leave open comes from the checkpoint.
fn agreed<T: PartialEq + Display>(
    option: &str,
    given: Option<T>,
    stored: Option<T>,
) -> Result<Option<T>> {
    match (given, stored) {
        (Some(given), Some(stored)) if given != stored => Err(invalid!(
            "the checkpoint is of a search with {option} {stored}, not {given}; leave that out to resume, or give another --checkpoint"
        )),
        (given, stored) => Ok(given.or(stored)),
    }
}

impl Arguments {
    fn search(&self, stored: Option<&Haul>) -> Result<(Search, Range<u64>)> {
        let rule = self.rule.as_deref().map(rule_of).transpose()?;
        let root = agreed("--root", self.root.clone(), stored.map(|haul| haul.root.clone()))?;
        let mut search = Search::new(root.unwrap_or_else(Search::fresh_root))
            .rule(agreed("--rule", rule, stored.map(|haul| haul.rule.clone()))?.unwrap_or_default())
            .symmetry(
                agreed("--symmetry", self.symmetry, stored.map(|haul| haul.symmetry))?
                    .unwrap_or_default(),
            )
            .engine(self.engine);
        search.builder.options.adapter.clone_from(&self.adapter);
        search.builder.options.cpu_options.threads = self.threads;
        let first =
            agreed("--first", self.first, stored.map(|haul| haul.soups.start))?.unwrap_or(0);
        match stored.map_or(0, |haul| haul.soups.end.saturating_sub(first)) {
            _ if self.soups == 0 => Err(invalid!("--soups is at least 1")),
            done if done > self.soups => Err(invalid!(
                "the checkpoint has {done} soups already; give at least that many, or another --checkpoint"
            )),
            _ => Ok((search, first..first.saturating_add(self.soups))),
        }
    }
}

fn unless_interrupted() -> ControlFlow<()> {
    if interrupt::requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

pub(super) fn run(arguments: &Arguments, ranks: Option<Arc<dyn Ranks>>) -> Outcome {
    let stored_at = arguments.checkpoint.as_deref().filter(|path| checkpoint::is_at(path));
    let (stored, earlier_seconds) = stored_at.map(checkpoint::open).transpose()?.unzip();
    let (search, soups) = arguments.search(stored.as_ref())?;
    let mut haul = search.empty_haul(&soups).map(|empty| stored.unwrap_or(empty))?;
    let requests = [
        ("--haul", arguments.haul.as_deref(), OutputKind::Report),
        ("--gallery", arguments.gallery.as_deref(), OutputKind::Report),
        ("--checkpoint", arguments.checkpoint.as_deref(), OutputKind::SearchCheckpoint),
    ];
    let [mut haul_file, mut page, mut saved] = output::claim(&[], requests, console::note)?;
    if stored_at.is_some() {
        console::note(&format!(
            "{} of the {} soups are in the checkpoint already",
            haul.soups.end - soups.start,
            arguments.soups
        ));
    } else if arguments.root.is_none() {
        console::note(&format!("to repeat this search, use --root {}", search.root));
    }

    let (started, share) = (
        Instant::now(),
        (soups.end - haul.soups.end) / ranks.as_ref().map_or(1, |ranks| ranks.count().into()),
    );
    let mut searcher = search.start(share)?;
    if let Some(ranks) = &ranks {
        searcher.runners.extend(ranks::runners(ranks, &search, share));
        console::note(&format!("{} ranks share the soups", ranks.count()));
    }
    let seconds = || earlier_seconds.unwrap_or(0.0) + started.elapsed().as_secs_f64();
    let mut save = |haul: &Haul| {
        saved
            .iter_mut()
            .try_for_each(|file| file.replace(|path| checkpoint::save(path, haul, seconds())))
    };
    save(&haul)?;
    let (trusted, _guard) = (haul.clone(), interrupt::SignalGuard::silent());
    let (mut progress, mut last_save, mut failed_save) =
        (SearchProgress::new(&haul, arguments.soups), Instant::now(), None);
    let searched = searcher.extend(&mut haul, soups.end, |haul| {
        progress.show(haul);
        let [shortest, longest] = CHECKPOINT_INTERVALS;
        if last_save.elapsed() >= (started.elapsed() / CHECKPOINT_DIVISOR).clamp(shortest, longest)
        {
            (failed_save, last_save) = (save(haul).err(), Instant::now());
        }
        if failed_save.is_some() { ControlFlow::Break(()) } else { unless_interrupted() }
    });
    drop(progress);
    if searched.is_ok() {
        note_fallback(&searcher);
    }
    if searched.as_ref().is_err_and(|error| error.to_string().contains(MISMATCH)) {
        // A search that resumes must not build on what the device has counted.
        return Ok(save(&trusted).and(searched)?);
    } else if haul.soups.is_empty() && interrupt::requested() {
        return Err(Failure::Interrupted("before the first soup had ended".to_owned()));
    } else if haul.soups.is_empty() && searched.is_err() {
        return Ok(searched?);
    }

    // Whatever has gone wrong, every output gets the soups so far.
    let written = [
        save(&haul),
        haul_file.iter_mut().try_for_each(|file| write_haul(file, &haul)),
        page.iter_mut().try_for_each(|file| {
            file.replace(|path| AtomicFile::write_text(path, &gallery::page(&haul)))
        }),
    ];
    let printed = print(&haul, &searcher, seconds(), arguments.json);
    written.into_iter().chain(failed_save.map(Err)).collect::<Result<()>>()?;
    if haul.soups != soups && interrupt::requested() {
        let advice =
            if arguments.checkpoint.is_some() { "; run the same command to resume" } else { "" };
        return Err(Failure::Interrupted(format!(
            "after {} of {} soups{advice}",
            haul.soups.end - soups.start,
            arguments.soups
        )));
    }
    searched?;
    printed
}

fn note_fallback(searcher: &Searcher) {
    if let Some(reason) = searcher.fallback_reason() {
        console::note(&format!("the CPU took over: {reason}"));
    }
}

fn write_haul(file: &mut Output, haul: &Haul) -> Result<()> {
    let is_outdated =
        |path: &Path| std::fs::read_to_string(path).is_ok_and(|old| haul.includes(&old));
    file.back_up_unless("is not a haul of these soups", is_outdated);
    file.replace(|path| AtomicFile::write_text(path, &haul.to_string()))
}

fn print(haul: &Haul, searcher: &Searcher, seconds: f64, as_json: bool) -> Outcome {
    let (finds, soups) = (haul.finds(), haul.soups.end - haul.soups.start);
    let mut report = json!({
        "root": haul.root,
        "rule": haul.rule.to_string(),
        "symmetry": haul.symmetry.to_string(),
        "first": haul.soups.start,
        "soups": soups,
        "engine": searcher.engine.name(),
        "adapter": searcher.adapter,
        "soups_on_cpu": searcher.gpu_counts().map(|counts| counts.soups_on_cpu),
        "word_updates": searcher.gpu_counts().map(|counts| counts.word_updates),
        "seconds": seconds,
        "soups_per_second": (soups as f64 / seconds) as u64,
        "object_count": haul.object_count(),
    });
    if as_json {
        let object = |Find { apgcode, name, count, samples }| json!({ "apgcode": apgcode, "name": name, "count": count, "samples": samples });
        report["objects"] = finds.into_iter().map(object).collect();
        return console::print_json(&report);
    }
    let mut text = console::facts(&report);
    if let Some(&soup) = finds.last().and_then(|rarest| rarest.samples.first()) {
        let row = |find: &Find| json!({ "count": find.count, "first soup": find.samples.first(), "name": find.name, "apgcode": find.apgcode });
        let table = console::records(
            &["count", "first soup", "name", "apgcode"],
            &finds.iter().map(row).collect::<Vec<Value>>(),
        );
        text = format!(
            "{table}\n\n{text}\n\nto watch the soup of the last object: toruslife {}",
            soup_arguments(haul, soup)
        );
    }
    console::print(&text)
}
