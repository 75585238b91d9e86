//! Finds the rule that a string means: a notation, a built-in name, or a rule file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use itertools::Itertools;

use super::file::{EXTENSIONS, PackedRule, RuleFile, extension_of};
use super::{Identity, Rule, names, parse, suffix};
use crate::error::{Error, Result, Setting};
use crate::geometry::Grid;
use crate::platform::fs;

const MAX_TEXT_BYTES: usize = 1 << 16;

/// How many similar names are suggested for an unknown one.
const SUGGESTIONS: usize = 3;

impl FromStr for Rule {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        find(text, &[])
    }
}

impl Rule {
    /// Like `parse`, but it also takes the path of a rule file, as [`Rule::open`] does.
    pub fn find(text: &str) -> Result<Self> {
        if names_file(text) { Self::open(text) } else { text.parse() }
    }

    /// Reads one of Golly's `.rule` files, with its `@TABLE` or `@TREE` and its `@COLORS`, `@NAMES`
    /// and `@ICONS`, or an older `.table` or `.tree` file. A file with no transitions gives the rest
    /// to the rule of its name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let folder = Path::new(".").join(path.as_ref().parent().unwrap_or("".as_ref()));
        let beside = |name: &str| Some(RuleFile::open(&own_file(name, &folder)?));
        RuleFile::open(path.as_ref())?.with_shared(beside).into_rule(coloured_by)
    }
}

/// The rule that a file of colours is for. Golly writes `_` for a `/` in its name.
pub(crate) fn coloured_by(name: &str) -> Result<Rule> {
    let reason = "its file has no @TABLE or @TREE, and no other rule has this name";
    let found = find(name, &[]).or_else(|_| find(&name.replace('_', "/"), &[]));
    found.map_err(|_| Error::of_rule(name, reason, None))
}

pub(crate) fn golly_folders() -> Vec<PathBuf> {
    crate::folders::of_golly("Rules")
}

/// The names and paths of the rule files in a folder, in order.
pub(crate) fn files_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = fs::list(folder).into_iter().flatten();
    by_name(paths.filter(|path| extension_of(path).is_some() && fs::size(path).is_some()))
}

fn by_name(paths: impl Iterator<Item = PathBuf>) -> Vec<(String, PathBuf)> {
    let mut files: Vec<(String, PathBuf)> =
        paths.filter_map(|path| Some((path.file_stem()?.to_str()?.to_owned(), path))).collect();
    let age = |path: &Path| EXTENSIONS.iter().position(|&known| Some(known) == extension_of(path));
    files.sort_by_cached_key(|(name, path)| (name.clone(), age(path)));
    files
}

/// What a user has typed: a rule or the path of its file, with or without a grid suffix.
pub(crate) fn with_grid(text: &str, folders: &[PathBuf]) -> Result<(Rule, Option<Grid>)> {
    with_grid_among(text, &[], folders)
}

/// The same, with rule files from archives that come before the folders.
pub(crate) fn with_grid_among(
    text: &str,
    packed: &[&PackedRule],
    folders: &[PathBuf],
) -> Result<(Rule, Option<Grid>)> {
    if names_file(text) {
        return Ok((Rule::open(text)?, None));
    }
    let name = suffix::strip(text);
    let rule = if names_file(name) {
        Rule::open(name)?
    } else {
        find_exactly(name, packed, folders, None)?
    };
    Ok((rule, suffix::grid(text)?))
}

pub(crate) fn names_file(text: &str) -> bool {
    extension_of(text.as_ref()).is_some()
}

pub(crate) fn find(text: &str, folders: &[PathBuf]) -> Result<Rule> {
    find_exactly(text, &[], folders, None)
}

/// Skips rules of that name that do not have the `wanted` identity.
pub(crate) fn find_exactly(
    text: &str,
    packed: &[&PackedRule],
    folders: &[PathBuf],
    wanted: Option<Identity>,
) -> Result<Rule> {
    let refused = |reason: String, setting| Error::of_rule(text, reason, setting);
    if text.len() > MAX_TEXT_BYTES {
        return Err(refused(
            format!("it is longer than the limit of {MAX_TEXT_BYTES} bytes"),
            None,
        ));
    }
    let (name, installed) = (text.trim(), golly_folders());
    let is_own =
        |folder: &&PathBuf| !folder.canonicalize().is_ok_and(|path| installed.contains(&path));
    let own: Vec<&PathBuf> = folders.iter().filter(is_own).collect();
    let mut search = RuleSearch { packed, own, installed, wanted, other: None };
    // Catagolue puts an `x` before the name of a rule file.
    for name in [Some(name), name.strip_prefix('x')].into_iter().flatten() {
        if let Some(rule) = search.run(name)? {
            return Ok(rule);
        }
    }
    let needs_a_file = Some(Setting::RulesFolder);
    Err(match (&search.other, parse::built_in(name), parse::notation(name)) {
        (Some(other), ..) => refused(
            format!("the pattern was saved under another rule of this name than {other}"),
            needs_a_file,
        ),
        (_, Some(Err(error)), _) => refused(error.to_string(), None),
        (.., Err(error)) if error.is_unsupported() || !looks_like_a_name(name) => {
            refused(error.to_string(), None)
        }
        _ => refused(search.unknown_name(name), needs_a_file),
    })
}

struct RuleSearch<'a> {
    packed: &'a [&'a PackedRule],
    own: Vec<&'a PathBuf>,
    installed: Vec<PathBuf>,
    wanted: Option<Identity>,
    /// The first rule that had the name, but not the identity.
    other: Option<String>,
}

impl RuleSearch<'_> {
    /// The order is: the user's `.rule` files, built-in rules, the user's `.table` and `.tree`
    /// files, and Golly's files, which would run slower than a built-in rule.
    fn run(&mut self, name: &str) -> Result<Option<Rule>> {
        let (newer, older): (Vec<PathBuf>, Vec<PathBuf>) =
            self.own_files(name).partition(|path| extension_of(path) == Some("rule"));
        let mut colours = None;
        let mut found = self.first_of(newer, &mut colours)?;
        let built_in = || parse::notation(name).ok().or_else(|| parse::built_in(name)?.ok());
        found = found.or_else(|| self.accept(built_in()?.into()));
        if found.is_none() {
            found = self.first_of(older, &mut colours)?;
        }
        if found.is_none() {
            let installed = self.installed_files(name).collect();
            found = self.first_of(installed, &mut None)?.map(|rule| rule.installed(true));
        }
        match (found, colours) {
            (Some(rule), Some(file)) => file.into_rule(|_| Ok(rule)).map(Some),
            (Some(rule), None) => self.recoloured_by_spelling(rule).map(Some),
            (None, Some(file)) if self.other.is_none() => file.into_rule(coloured_by).map(Some),
            (None, _) => Ok(None),
        }
    }

    fn packed_files(&self) -> Vec<(String, PathBuf)> {
        by_name(self.packed.iter().map(|packed| packed.path.clone()))
    }

    fn own_files(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        let in_folders = self.own.iter().flat_map(move |folder| files_called(name, folder));
        best_matches(name, &self.packed_files()).into_iter().chain(in_folders)
    }

    fn installed_files(&self, name: &str) -> impl Iterator<Item = PathBuf> {
        self.installed.iter().flat_map(move |folder| files_called(name, folder))
    }

    fn open(&self, path: &Path) -> Result<RuleFile> {
        let packed = self.packed.iter().find(|packed| packed.path == path);
        packed.map_or_else(|| RuleFile::open(path), |packed| RuleFile::unpack(packed))
    }

    /// The first acceptable rule in these files. The first file that has only colours goes into
    /// `colours`.
    fn first_of(
        &mut self,
        paths: Vec<PathBuf>,
        colours: &mut Option<RuleFile>,
    ) -> Result<Option<Rule>> {
        for path in paths {
            let file = self.open(&path)?.with_shared(|name| {
                Some(self.open(&self.own_files(name).chain(self.installed_files(name)).next()?))
            });
            if file.table.is_none() {
                colours.get_or_insert(file);
            } else if let Some(rule) = self.accept(file.into_rule(coloured_by)?) {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }

    fn accept(&mut self, rule: Rule) -> Option<Rule> {
        if self.wanted.is_none_or(|wanted| wanted == rule.identity()) {
            return Some(rule);
        }
        let path = rule.origin().paths.first().map(|path| path.display().to_string());
        self.other.get_or_insert(path.unwrap_or_else(|| "the built-in one".to_owned()));
        None
    }

    /// As in Golly, `B36_S23.rule` has the colours of B36/S23.
    fn recoloured_by_spelling(&self, rule: Rule) -> Result<Rule> {
        let spelling = Some(rule.to_string()).filter(|spelling| spelling.contains('/'));
        let name = spelling.map(|spelling| spelling.replace('/', "_"));
        let mut paths = name.iter().flat_map(|name| self.own_files(name));
        let path = paths.find(|path| extension_of(path) == Some("rule"));
        match path.map(|path| self.open(&path)).transpose()? {
            Some(file) if file.table.is_none() => file.into_rule(|_| Ok(rule)),
            _ => Ok(rule),
        }
    }

    fn unknown_name(&self, name: &str) -> String {
        let folders = self.own.iter().copied().chain(&self.installed);
        let of_files = folders.flat_map(|folder| files_in(folder)).chain(self.packed_files());
        let of_files = of_files.map(|(name, _)| name);
        let known = names::all().map(|entry| entry.name.to_owned()).chain(of_files);
        let wanted: String = names::simplified(name).chars().take(64).collect();
        let distance = |known: &String| {
            let known = names::simplified(known);
            let edits = strsim::damerau_levenshtein(&wanted, &known);
            if known.contains(&wanted) { edits.min(2) } else { edits }
        };
        let nearest =
            known.unique_by(|known| names::simplified(known)).sorted_by_cached_key(distance);
        format!(
            "it is not a known rule, and no {name}.rule is beside the pattern, in a folder of rules or in \
             Golly's folders\nthe nearest names are {}",
            nearest.take(SUGGESTIONS).join(", ")
        )
    }
}

pub(crate) fn own_file(name: &str, folder: &Path) -> Option<PathBuf> {
    files_called(name, folder).into_iter().next()
}

/// The files whose names match best. The name comes from a pattern file, so it is compared with a
/// listing of the folder and never used as a path.
fn files_called(name: &str, folder: &Path) -> Vec<PathBuf> {
    if name.contains('/') { Vec::new() } else { best_matches(name, &files_in(folder)) }
}

fn best_matches(name: &str, files: &[(String, PathBuf)]) -> Vec<PathBuf> {
    let tests: [&dyn Fn(&str) -> bool; 3] =
        [&|known| known == name, &|known| known.eq_ignore_ascii_case(name), &|known| {
            looks_like_a_name(name) && names::simplified(known) == names::simplified(name)
        }];
    let passing = |test: &dyn Fn(&str) -> bool| {
        files.iter().filter(|(known, _)| test(known)).map(|(_, path)| path.clone()).collect_vec()
    };
    tests.into_iter().map(passing).find(|paths| !paths.is_empty()).unwrap_or_default()
}

fn looks_like_a_name(text: &str) -> bool {
    let starts_with_a_word = text.chars().take(2).all(char::is_alphabetic);
    starts_with_a_word && !text.contains(['/', ',', ':']) && !text.starts_with("MAP")
}

/// The rule that has this spelling and this `file_text`, which is empty if it has none.
pub(crate) fn rebuild(name: &str, file_text: &str) -> Result<Rule> {
    if file_text.is_empty() {
        return find(name, &[]);
    }
    RuleFile::parse(file_text, "its rule file", 1)?.named(name).into_rule(coloured_by)
}
