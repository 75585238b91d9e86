//! `toruslife patterns`: lists the catalogue, and then the user's own patterns.

use std::path::PathBuf;

use clap::Args;
use serde_json::{Value, json};

use super::{Outcome, console};
use crate::pattern::Pattern;
use crate::pattern::catalogue::{self, CatalogueEntry, ENTRIES};
use crate::user_patterns::{self, UserPattern};

const OWN_CATEGORY: &str = "Yours";

/// A file's first comment may be a whole paragraph.
const MAX_DESCRIPTION_CHARACTERS: usize = 60;

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife patterns
  toruslife pulsar glider,20,0               shows two of them")]
pub(super) struct Arguments {
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let own = user_patterns::list().into_iter().filter_map(Listing::of_own);
    let listings = ENTRIES.iter().map(Listing::of_entry).chain(own);
    if arguments.json {
        let patterns: Vec<Value> = listings.map(Listing::into_json).collect();
        return console::print_json(&json!({ "patterns": patterns }));
    }
    let heading = ["name", "category", "size", "cells", "what it is"].map(String::from).to_vec();
    let rows: Vec<Vec<String>> =
        [heading].into_iter().chain(listings.map(Listing::into_row)).collect();
    console::print(&console::table(&rows))
}

struct Listing {
    name: String,
    aliases: &'static [&'static str],
    category: &'static str,
    description: String,
    path: Option<PathBuf>,
    pattern: Pattern,
}

impl Listing {
    fn of_entry(entry: &CatalogueEntry) -> Self {
        Self {
            name: entry.name.to_owned(),
            aliases: entry.aliases,
            category: entry.category.name(),
            description: entry.description.to_owned(),
            path: None,
            pattern: entry.pattern(),
        }
    }

    /// `None`, after a note, if the file cannot be read or its name opens something else.
    fn of_own(UserPattern { name, path }: UserPattern) -> Option<Self> {
        let is_hidden = catalogue::find(&name).is_some()
            || user_patterns::find(&name).is_some_and(|found| found.path != path);
        if is_hidden {
            let file = path.display();
            console::note(&format!("another pattern is called `{name}`; rename {file} to list it"));
            return None;
        }
        let pattern = Pattern::open(&path)
            .inspect_err(|error| console::note(&format!("`{name}` is left out: {error}")))
            .ok()?;
        let comment = pattern.header.metadata.comments.first().map_or("", String::as_str);
        let description = comment.chars().take(MAX_DESCRIPTION_CHARACTERS).collect();
        Some(Self {
            name,
            aliases: &[],
            category: OWN_CATEGORY,
            description,
            path: Some(path),
            pattern,
        })
    }

    fn into_json(self) -> Value {
        json!({
            "name": self.name,
            "aliases": self.aliases,
            "width": self.pattern.width(),
            "height": self.pattern.height(),
            "population": self.pattern.population(),
            "description": self.description,
            "category": self.category,
            "path": self.path.map(|path| path.display().to_string()),
        })
    }

    fn into_row(self) -> Vec<String> {
        let aliases = match self.aliases {
            [] => String::new(),
            aliases => format!(" (also {})", aliases.join(", ")),
        };
        vec![
            // The console lets line breaks through, and one in a file's name would start a row.
            self.name.replace('\n', "\\n"),
            self.category.to_owned(),
            format!("{}x{}", self.pattern.width(), self.pattern.height()),
            self.pattern.population().to_string(),
            format!("{}{aliases}", self.description),
        ]
    }
}
