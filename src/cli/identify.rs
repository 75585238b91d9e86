//! `toruslife identify`: reports the kind, period and speed of patterns.

use std::ffi::OsString;

use clap::Args;
use serde_json::json;

use super::world_args::{self, RuleOptions};
use super::{Outcome, console, for_each_pattern};

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife identify lws gosper-gun
  toruslife identify patterns/*.rle --json    one JSON object on each line")]
pub(super) struct Arguments {
    /// Files, - for standard input, apgcodes, or names from `toruslife patterns`
    #[arg(value_name = "PATTERN", required = true)]
    patterns: Vec<OsString>,

    #[command(flatten)]
    rule: RuleOptions,

    /// Print one JSON object for each pattern
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let mut gap = "";
    for_each_pattern(&arguments.patterns, |pattern| {
        let found = arguments.rule.world_of(pattern)?.0.identify()?;
        let mut report = json!({ "pattern": world_args::label(pattern) });
        let facts = if arguments.json { found.facts() } else { found.readable_facts() };
        facts.into_iter().for_each(|(key, value)| report[key] = value);
        if arguments.json {
            return console::print_json(&report);
        }
        console::print(&format!("{}{}", std::mem::replace(&mut gap, "\n"), console::facts(&report)))
    })
}
