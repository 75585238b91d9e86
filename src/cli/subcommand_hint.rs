//! Explains a subcommand that was misspelt or did not come first, and so was taken for a pattern.

use std::path::Path;

use crate::error::Error;
use crate::pattern::catalogue::{self, ENTRIES};
use crate::user_patterns;

const MAX_TYPING_ERRORS: usize = 2;

/// For arguments that were refused: what to do instead, if a subcommand seems to be the cause.
pub(super) fn find(command: &clap::Command) -> Option<Error> {
    let arguments: Vec<String> =
        super::words().iter().skip(1).map(|word| word.to_string_lossy().into_owned()).collect();
    let names = || command.get_subcommands().map(clap::Command::get_name);
    let first = arguments.first().filter(|&first| names().all(|name| name != first))?;
    let is_no_pattern = |word: &str| {
        !Path::new(word).exists()
            && catalogue::find(word).is_none()
            && user_patterns::find(word).is_none()
    };
    let comes_late = |name: &&str| arguments.iter().any(|word| word == name) && is_no_pattern(name);
    if let Some(name) = names().find(comes_late) {
        let hint = format!("`{name}` must come first, as in `toruslife {name} --help`");
        return Some(Error::Invalid(hint));
    }
    // `gun` is one letter from `run`, but the names of the guns are the better hint.
    if ENTRIES.iter().any(|entry| entry.name.split('-').any(|word| word == first)) {
        return None;
    }
    let (errors, name) =
        names().map(|name| (strsim::damerau_levenshtein(first, name), name)).min()?;
    let hint = format!("no subcommand or pattern is called `{first}`; try `toruslife {name}`");
    (errors <= MAX_TYPING_ERRORS.min(name.len() / 2) && is_no_pattern(first))
        .then_some(Error::Invalid(hint))
}
