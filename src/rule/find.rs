//! Finds the rule that a string means: a notation, a built-in name, or a `.rule` file.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::table::TableRule;
use super::{Family, Rule, names, parse, suffix};
use crate::error::{Error, Result};
use crate::geometry::Grid;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 28;
const MAX_TEXT_BYTES: usize = 1 << 16;

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find(text, &[])
    }
}

impl Rule {
    /// Reads one of Golly's `.rule` files, with its `@TABLE` or `@TREE` and its `@COLORS`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let (path, mut bytes) = (path.as_ref(), Vec::new());
        let read = |file: File| match file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? {
            length if length as u64 > MAX_FILE_BYTES => Err(io::Error::other("it is over 256 MiB")),
            _ => Ok(()),
        };
        File::open(path).and_then(read).map_err(Error::reading(path))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut rule = TableRule::parse(&text, &path.display().to_string(), 1)?;
        // A pattern finds its rule by the name of the file, whatever that says inside.
        let fits_a_header =
            |stem: &&str| !stem.contains([' ', ':', ',', '=']) && !stem.contains(char::is_control);
        let stem = path.file_stem().and_then(|stem| stem.to_str()).filter(fits_a_header);
        if let Some(stem) = stem.filter(|stem| !stem.eq_ignore_ascii_case(&rule.name)) {
            rule.name = stem.to_owned();
        }
        Ok(Family::Table(rule).into())
    }
}

pub(crate) fn golly_folders() -> Vec<PathBuf> {
    crate::folders::of_golly("Rules")
}

/// The names and paths of the `.rule` files in a folder, in order.
pub(crate) fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut files: Vec<(String, PathBuf)> = paths
        .filter(|path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("rule")))
        .filter(|path| path.is_file())
        .filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path)))
        .collect();
    files.sort();
    files
}

/// What a user has typed: a rule or the path of a `.rule` file, with or without a grid suffix.
pub(crate) fn with_grid(text: &str, folders: &[PathBuf]) -> Result<(Rule, Option<Grid>)> {
    if names_a_file(text) {
        return Ok((Rule::open(text)?, None));
    }
    let name = suffix::strip(text);
    let rule = if names_a_file(name) { Rule::open(name)? } else { find(name, folders)? };
    Ok((rule, suffix::grid(text)?))
}

pub(crate) fn names_a_file(text: &str) -> bool {
    text.to_ascii_lowercase().ends_with(".rule")
}

/// A user's file wins over what is built in, and that over Golly's file, which would run slower.
pub(crate) fn find(text: &str, folders: &[PathBuf]) -> Result<Rule> {
    let refused = |reason: String| Error::Rule { text: text.chars().take(200).collect(), reason };
    if text.len() > MAX_TEXT_BYTES {
        return Err(refused(format!("it is longer than the limit of {MAX_TEXT_BYTES} bytes")));
    }
    let name = text.trim();
    let installed = golly_folders();
    let is_own =
        |folder: &&PathBuf| folder.canonicalize().is_ok_and(|path| !installed.contains(&path));
    if let Some(path) = folders.iter().filter(is_own).find_map(|folder| file_called(name, folder)) {
        return Rule::open(path);
    }
    let fault = match parse::notation(name) {
        Ok(family) => return Ok(family.into()),
        Err(fault) => fault,
    };
    let built_in = parse::built_in(name);
    if let Some(Ok(family)) = built_in {
        return Ok(family.into());
    }
    if let Some(path) = installed.iter().find_map(|folder| file_called(name, folder)) {
        return Rule::open(path);
    }
    Err(refused(match built_in {
        Some(Err(fault)) => fault.to_string(),
        _ if fault.names_a_family() || !looks_like_a_name(name) => fault.to_string(),
        _ => unknown_name(name),
    }))
}

/// The name comes from a pattern file, so it is compared with a listing and never made a path.
fn file_called(name: &str, folder: &Path) -> Option<PathBuf> {
    if name.contains('/') {
        return None;
    }
    let files = files_in(folder);
    let exact = files.iter().find(|(known, _)| known == name);
    let found = exact.or_else(|| files.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)));
    found.map(|(_, path)| path.clone())
}

fn looks_like_a_name(text: &str) -> bool {
    let starts_with_a_word = text.chars().take(2).all(char::is_alphabetic);
    starts_with_a_word && !text.contains(['/', ',', ':']) && !text.starts_with("MAP")
}

fn unknown_name(name: &str) -> String {
    let wanted = names::simplified(name);
    let distance = |known: &str| strsim::damerau_levenshtein(&wanted, &names::simplified(known));
    let nearest = names::ENTRIES.iter().map(|entry| (distance(entry.name), entry.name)).min();
    match nearest {
        Some((..=2, known)) if wanted.len() > 3 => format!("it is not a known rule; try {known}"),
        _ => format!(
            "it is not a known rule, and no {name}.rule is beside the pattern, in --rules DIR or in \
             Golly's folders; `toruslife rules` lists the names"
        ),
    }
}

/// The rule that has this spelling and this `file_text`, which is empty if it has none.
pub(crate) fn rebuild(name: &str, file_text: &str) -> Result<Rule> {
    if file_text.is_empty() {
        return find(name, &[]);
    }
    let table = TableRule::parse(file_text, "its rule file", 1)?;
    Ok(Family::Table(TableRule { name: name.to_owned(), ..table }).into())
}
