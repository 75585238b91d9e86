//! Explains a subcommand that was misspelt or did not come first, and so was taken for a pattern.

use std::path::Path;

use crate::pattern::Pattern;

const MAX_TYPING_ERRORS: usize = 2;

/// For arguments that were refused: what to do instead, if a subcommand seems to be the cause.
pub(super) fn hint(command: &clap::Command, arguments: &[String]) -> Option<String> {
    let names = || command.get_subcommands().map(clap::Command::get_name);
    let first = arguments.first().filter(|&first| names().all(|name| name != first))?;
    let is_no_pattern = |word: &str| !Path::new(word).exists() && Pattern::named(word).is_err();
    let comes_late = |name: &&str| arguments.iter().any(|word| word == name) && is_no_pattern(name);
    if let Some(name) = names().find(comes_late) {
        return Some(format!("`{name}` must come first, as in `toruslife {name} --help`"));
    }
    let (errors, name) =
        names().map(|name| (strsim::damerau_levenshtein(first, name), name)).min()?;
    (errors <= MAX_TYPING_ERRORS.min(name.len() / 2) && is_no_pattern(first))
        .then(|| format!("no subcommand or pattern is called `{first}`; try `toruslife {name}`"))
}
