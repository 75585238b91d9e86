//! Golly's `.rule` files: sections that start with `@`. The older `.table` and `.tree` files are
//! one such section without its title.

use std::fmt;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::colour::{self, Colour};
use super::icons::{self, IconShape, Icons};
use super::state_names::{self, StateNames};
use super::table::TableRule;
use super::{Family, Rule};
use crate::error::{Error, Result};
use crate::platform::fs::File;
use crate::text;

pub(crate) const MAX_FILE_BYTES: u64 = 1 << 28;

/// In the order in which they are looked for.
pub(super) const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];

/// What a rule has from files, besides its transitions.
#[derive(Clone, Default)]
pub(crate) struct RuleOrigin {
    /// The files that were read.
    pub paths: Vec<PathBuf>,
    /// Whether its table is from Golly's folders, and so need not be saved with a pattern.
    pub is_installed: bool,
    /// The colour that a file gives each state. Empty if no file was read.
    pub colours: Vec<Option<Colour>>,
    pub names: StateNames,
    pub icons: Option<Icons>,
    /// What the user should know. As in Golly, a rule runs even if its icons are faulty.
    pub warnings: Vec<String>,
}

/// Passes the bytes of a file to its argument.
type Unpack =
    dyn Fn(&mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> io::Result<()> + Send + Sync;

/// A rule file in an archive. It is unpacked only if its name is asked for.
pub(crate) struct PackedRule {
    /// As if the archive were a folder.
    pub path: PathBuf,
    pub unpack: Box<Unpack>,
}

impl fmt::Debug for PackedRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(f)
    }
}

pub(crate) struct RuleFile {
    pub name: String,
    /// Without one, the file only colours the rule of its name.
    pub table: Option<TableRule>,
    /// The numbers on each line of `@COLORS`.
    colours: Vec<Vec<u8>>,
    names: StateNames,
    icons: Result<Option<Icons>>,
    path: Option<PathBuf>,
}

/// A line without its comment and outer blanks.
#[derive(Clone, Copy)]
pub(super) struct RuleFileLine<'a> {
    origin: &'a str,
    number: u64,
    pub whole: &'a str,
    pub text: &'a str,
}

impl<'a> RuleFileLine<'a> {
    /// An error about `part`, which is a slice of the line.
    pub fn error(&self, part: &str, reason: impl Into<String>) -> Error {
        let column = (part.as_ptr().addr() - self.whole.as_ptr().addr()) as u64 + 1;
        let (origin, line) = (self.origin.to_owned(), self.number.max(1));
        Error::Format { origin, line, column, reason: reason.into() }
    }

    pub fn is_title(&self, key: &str) -> bool {
        self.text.split_whitespace().take(1).all(|word| word.eq_ignore_ascii_case(key))
    }

    /// The value of `key:value` or `key=value`.
    pub fn setting(&self, key: &str) -> Option<&'a str> {
        let (found, value) = self.text.split_once([':', '='])?;
        found.trim_end().eq_ignore_ascii_case(key).then_some(value.trim_start())
    }

    pub fn number(&self, part: &str, what: &str, least: u32, most: u32) -> Result<u32> {
        let number = part.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| {
            self.error(part, format!("`{part}` is not {what} from {least} to {most}"))
        })
    }
}

pub(super) fn extension_of(path: &Path) -> Option<&'static str> {
    EXTENSIONS
        .into_iter()
        .find(|known| path.extension().is_some_and(|end| end.eq_ignore_ascii_case(known)))
}

impl RuleFile {
    pub fn open(path: &Path) -> Result<Self> {
        Self::read(path, |take| take(&mut File::open(path)?))
    }

    pub fn unpack(packed: &PackedRule) -> Result<Self> {
        Self::read(&packed.path, &packed.unpack)
    }

    fn read(
        path: &Path,
        open: impl Fn(&mut dyn FnMut(&mut dyn Read) -> io::Result<()>) -> io::Result<()>,
    ) -> Result<Self> {
        let mut text = String::new();
        let mut take = |file: &mut dyn Read| match text::decoded(file)?
            .take(MAX_FILE_BYTES + 1)
            .read_to_string(&mut text)? as u64
        {
            ..=MAX_FILE_BYTES => Ok(()),
            _ => Err(io::Error::other("it is over 256 MiB")),
        };
        open(&mut take).map_err(Error::reading(path))?;
        // Patterns refer to a rule by its file name, so that overrides the name inside the file.
        let fits_a_header = |stem: &&str| {
            !stem.contains([' ', ':', ',', '=', '#']) && !stem.contains(char::is_control)
        };
        let stem = path.file_stem().and_then(|stem| stem.to_str()).filter(fits_a_header);
        let origin = path.display().to_string();
        let mut file = match extension_of(path) {
            Some(section @ ("table" | "tree")) => {
                let (name, section) = (stem.unwrap_or("Unnamed"), section.to_uppercase());
                Self::parse(&format!("@RULE {name}\n@{section}\n{text}"), &origin, -1)?
            }
            _ => Self::parse(&text, &origin, 1)?,
        };
        if let Some(stem) = stem.filter(|stem| !stem.eq_ignore_ascii_case(&file.name)) {
            file = file.named(stem);
        }
        Ok(Self { path: Some(path.to_owned()), ..file })
    }

    /// `origin` names the text in errors, and it starts at `first_line` there.
    pub fn parse(text: &str, origin: &str, first_line: i64) -> Result<Self> {
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let lines: Vec<RuleFileLine> = (text.split('\n').zip(first_line..))
            .map(|(whole, number)| {
                let text = whole.split_once('#').map_or(whole, |(text, _)| text);
                let text = text.trim_matches(text::is_blank);
                RuleFileLine { origin, number: number.max(0) as u64, whole, text }
            })
            .filter(|line| !line.text.is_empty())
            .collect();
        let section = |titles: &[&str]| {
            let mut sections = lines.chunk_by(|_, next| !next.text.starts_with('@'));
            sections.find(|section| titles.iter().any(|title| section[0].is_title(title)))
        };
        let lacks = |what: &str| Error::Format {
            origin: origin.to_owned(),
            line: first_line.max(1) as u64,
            column: 1,
            reason: format!("a rule file needs {what}"),
        };
        let name = section(&["@RULE"]).and_then(|lines| lines[0].text.split_whitespace().nth(1));
        let name = name.ok_or_else(|| lacks("a first line such as `@RULE MyRule`"))?;
        let body = section(&["@TABLE", "@TREE"]);
        if body.or_else(|| section(&["@COLORS", "@ICONS", "@NAMES"])).is_none() {
            return Err(lacks("a @TABLE or a @TREE, or @COLORS for another rule"));
        }
        let numbers = |line: &RuleFileLine| {
            line.text.split_whitespace().map_while(|word| word.parse::<u8>().ok()).collect()
        };
        Ok(Self {
            name: name.to_owned(),
            table: body.map(|body| TableRule::parse(name, body, &text)).transpose()?,
            colours: section(&["@COLORS"]).unwrap_or_default().iter().map(numbers).collect(),
            names: state_names::parse(section(&["@NAMES"]).unwrap_or_default()),
            icons: icons::parse(section(&["@ICONS"]).unwrap_or_default()),
            path: None,
        })
    }

    pub fn named(mut self, name: &str) -> Self {
        self.table.iter_mut().for_each(|table| name.clone_into(&mut table.name));
        Self { name: name.to_owned(), ..self }
    }

    /// As in Golly, `Foo-bar` takes the colours, names and icons that it lacks from `Foo-shared`,
    /// which `find` opens by its name.
    pub fn with_shared(mut self, find: impl FnOnce(&str) -> Option<Result<Self>>) -> Self {
        let family = self.name.rsplit_once('-').filter(|&(_, last)| last != "shared");
        let Some(shared) = family.and_then(|(family, _)| find(&format!("{family}-shared"))) else {
            return self;
        };
        let icons = shared.and_then(|shared| {
            if self.colours.is_empty() {
                self.colours = shared.colours;
            }
            if self.names.is_empty() {
                self.names = shared.names;
            }
            shared.icons
        });
        if matches!(self.icons, Ok(None)) {
            self.icons = icons;
        }
        self
    }

    /// The file's own rule, or else the one that `other` finds by name, with the file's colours,
    /// names and icons.
    pub fn into_rule(mut self, other: impl FnOnce(&str) -> Result<Rule>) -> Result<Rule> {
        let rule = match self.table.take() {
            Some(table) => Family::Table(table).into(),
            None => other(&self.name)?,
        };
        let mut origin = rule.origin().clone();
        origin.paths.extend(self.path);
        if !rule.is_rainbow() {
            origin.colours.resize(rule.states() as usize, None);
            self.colours.iter().for_each(|numbers| paint(&mut origin.colours, numbers));
            origin.names.extend(self.names);
            match self.icons {
                Ok(Some(Icons::Shape(IconShape::Triangles))) if rule.states() != 4 => {
                    origin.warnings.push(format!(
                        "the icons of {rule} are not shown: `triangles` needs 4 states"
                    ));
                }
                Ok(icons) => origin.icons = icons.or(origin.icons),
                Err(error) => {
                    origin.warnings.push(format!("the icons of {rule} are not shown: {error}"))
                }
            }
        }
        Ok(Rule { origin: Arc::new(origin), ..rule })
    }
}

/// Applies one line of `@COLORS`. As in Golly, an invalid line is ignored.
fn paint(colours: &mut [Option<Colour>], numbers: &[u8]) {
    match *numbers {
        [r, g, b, last_r, last_g, last_b, ..] => {
            let live = colours.len() as u32 - 1;
            let gradient = colour::gradient([r, g, b], [last_r, last_g, last_b], live);
            colours[1..].iter_mut().zip(gradient).for_each(|(slot, own)| *slot = Some(own));
        }
        [state, r, g, b, ..] if usize::from(state) < colours.len() => {
            colours[usize::from(state)] = Some([r, g, b]);
        }
        _ => {}
    }
}

impl Rule {
    pub(crate) fn installed(self, is_installed: bool) -> Self {
        Self { origin: Arc::new(RuleOrigin { is_installed, ..self.origin().clone() }), ..self }
    }

    /// The rule file to save with a pattern, under the rule's current name. Golly's own files need
    /// none.
    pub(crate) fn text_to_embed(&self) -> Option<String> {
        let text = self.file_text().filter(|_| !self.origin().is_installed)?;
        let is_title = |line: &&str| {
            line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("@RULE"))
        };
        let rest = text.lines().filter(|line| !is_title(line));
        Some(rest.fold(format!("@RULE {self}\n"), |all, line| all + line + "\n"))
    }
}
