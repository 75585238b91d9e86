//! Zip archives: a pattern, and the rule files that come with it.
//!
//! The archive is kept in memory, and a member is unpacked only while it is read. Nothing is
//! written to disk, so a member's name is only ever a label. Scripts are never run.

mod members;

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;
use zip::ZipArchive;
use zip::result::ZipError;

use super::unpack::{self, Limited};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::platform::fs::{self, File};
use crate::rule::file::PackedRule;
use members::{Member, MemberKind};

const MAX_BYTES: u64 = 1 << 30;

/// A member whose name does not tell what it is, is judged by this much of its start. After this
/// many, the others are not looked at.
const SAMPLE_BYTES: u64 = 1 << 16;
const MAX_SAMPLES: usize = 256;

/// An archive starts with its first member, or if it has none, with its closing record.
pub(super) fn has_magic(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// The two parts of `ARCHIVE:MEMBER`. A file of that whole name wins.
pub(crate) fn split(path: &Path) -> Option<(&Path, &str)> {
    let text = path.to_str().filter(|_| !path.exists())?;
    let is_archive = |path: &Path| {
        let mut start = [0; 4];
        fs::size(path).is_some()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && has_magic(&start)
    };
    let mut splits =
        text.match_indices(':').map(|(at, _)| (Path::new(&text[..at]), &text[at + 1..]));
    splits.find(|(archive, _)| is_archive(archive))
}

/// Reads the member of this name, or else the only pattern.
pub(super) fn read(input: impl Read, origin: &Path, name: Option<&str>) -> Result<Pattern> {
    let archive = Archive::new(input, origin).map_err(Error::reading(origin))?;
    let member = match name {
        Some(name) => archive.member_called(name)?,
        None => archive.only_pattern()?,
    };
    let mut pattern = archive.pattern(member)?;
    pattern.header.packed_rules = archive.rules_near(member);
    // Saving over the archive would lose its other members.
    pattern.header.is_partial = true;
    if archive.of_kind(MemberKind::Script).next().is_some() {
        pattern.header.warnings.push("comes with a script, which was not run");
    }
    Ok(pattern)
}

/// Clones share the bytes.
type Zip = ZipArchive<Cursor<Arc<[u8]>>>;

struct Archive {
    zip: Zip,
    path: PathBuf,
    members: Vec<Member>,
}

impl Archive {
    fn new(input: impl Read, path: &Path) -> io::Result<Self> {
        let mut bytes = Vec::new();
        let length = input.take(MAX_BYTES + 1).read_to_end(&mut bytes)? as u64;
        if length > MAX_BYTES {
            return Err(io::Error::other("the zip archive is over 1 GiB; unpack it first"));
        }
        let mut zip = ZipArchive::new(Cursor::new(bytes.into())).map_err(explained)?;
        let members = members::list(&mut zip, length).map_err(explained)?;
        Ok(Self { zip, path: path.to_owned(), members })
    }

    fn of_kind(&self, kind: MemberKind) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.kind == kind)
    }

    /// Texts and pictures count only if there is nothing else, as they mostly describe a pattern.
    fn patterns(&self) -> Vec<&Member> {
        let mut samples = 0..MAX_SAMPLES;
        let mut among = |kinds: [MemberKind; 2]| {
            let is_pattern = |member: &&Member| {
                member.kind == kinds[0]
                    || member.kind == kinds[1]
                        && (samples.next().is_none() || self.may_be_pattern(member))
            };
            self.members.iter().filter(is_pattern).collect_vec()
        };
        let patterns = among([MemberKind::Pattern, MemberKind::Unknown]);
        if patterns.is_empty() { among([MemberKind::Picture, MemberKind::Text]) } else { patterns }
    }

    /// One that cannot be unpacked may be, and says why when it is opened.
    fn may_be_pattern(&self, member: &Member) -> bool {
        let sample = |file| super::starts_like_a_pattern(&mut Read::take(file, SAMPLE_BYTES));
        self.zip.clone().by_index(member.index).map_or(true, sample)
    }

    fn only_pattern(&self) -> Result<&Member> {
        match self.patterns()[..] {
            [member] => Ok(member),
            [] => Err(self.lacks_patterns()),
            ref several => Err(self.choice("holds several patterns".to_owned(), several)),
        }
    }

    /// Letter case and folders matter only where they tell two members apart.
    fn member_called(&self, typed: &str) -> Result<&Member> {
        let name = members::normalised(typed);
        let lower = name.to_lowercase();
        let tests: [&dyn Fn(&str) -> bool; 3] =
            [&|known| known == name, &|known| known.to_lowercase() == lower, &|known| {
                known.to_lowercase().strip_suffix(&lower).is_some_and(|rest| rest.ends_with('/'))
            }];
        let passing = |test: &dyn Fn(&str) -> bool| {
            self.members.iter().filter(|member| test(&member.name)).collect_vec()
        };
        let found = tests.into_iter().map(passing).find(|found| !found.is_empty());
        let refusal =
            |member, reason| Error::reading(&self.label(member))(io::Error::other(reason));
        match found.unwrap_or_default()[..] {
            [member] if member.kind == MemberKind::Script => {
                Err(refusal(member, "it is a script, and scripts are never run"))
            }
            [member] if member.kind == MemberKind::Rule => {
                Err(refusal(member, "it is a rule file, which the patterns beside it find by name"))
            }
            [member] => Ok(member),
            [] => Err(match &self.patterns()[..] {
                [] => self.lacks_patterns(),
                patterns => self.choice(format!("has no member called `{name}`"), patterns),
            }),
            ref several => {
                Err(self.choice(format!("has several members called `{name}`"), several))
            }
        }
    }

    fn choice(&self, reason: String, members: &[&Member]) -> Error {
        let members = members.iter().map(|member| member.name.clone()).collect();
        Error::ChooseMember { archive: self.path.clone(), reason, members }
    }

    fn lacks_patterns(&self) -> Error {
        const SHOWN: usize = 5;
        let names = self.members.iter().take(SHOWN).map(|member| &member.name).join(", ");
        let more = if self.members.len() > SHOWN { " and more" } else { "" };
        let has = |kind| self.of_kind(kind).next().is_some();
        let advice = match () {
            () if has(MemberKind::Script) => "; scripts are never run",
            () if has(MemberKind::Rule) => "; to use a rule file by itself, unpack it",
            () => "",
        };
        Error::reading(&self.path)(io::Error::other(match self.members.is_empty() {
            true => "the zip archive is empty".to_owned(),
            false => format!("the zip archive holds no pattern, only {names}{more}{advice}"),
        }))
    }

    fn label(&self, member: &Member) -> PathBuf {
        format!("{}:{}", self.path.display(), member.name).into()
    }

    fn pattern(&self, member: &Member) -> Result<Pattern> {
        let (label, mut zip) = (self.label(member), self.zip.clone());
        let failed = Error::reading(&label);
        let mut file = unpacked(&mut zip, member).map_err(failed)?;
        let content = unpack::open_within(&mut file, member.limit_bytes).map_err(failed)?;
        let pattern = super::read_content(content, &label);
        // The checksum is tested at the end, and damage would explain any other error.
        io::copy(&mut file, &mut io::sink()).map_err(failed).and(pattern)
    }

    /// Of two files with the same name, the one that is fewer folders away comes first.
    fn rules_near(&self, pattern: &Member) -> Arc<[PackedRule]> {
        let distance = |rule: &&Member| {
            let shared = rule.folders().zip(pattern.folders()).take_while(|(a, b)| a == b).count();
            rule.folders().count() + pattern.folders().count() - 2 * shared
        };
        let packed = |member: &Member| {
            let (path, zip, member) =
                (self.path.join(&member.name), self.zip.clone(), member.clone());
            let read = move |take: &mut dyn FnMut(&mut dyn Read) -> io::Result<()>| {
                take(&mut unpacked(&mut zip.clone(), &member)?)
            };
            PackedRule { path, unpack: Box::new(read) }
        };
        self.of_kind(MemberKind::Rule).sorted_by_cached_key(distance).map(packed).collect()
    }
}

fn unpacked<'a>(zip: &'a mut Zip, member: &Member) -> io::Result<impl Read + use<'a>> {
    let file = zip.by_index(member.index).map_err(explained)?;
    // The stated size may be a lie, but an honest one is refused without any work.
    if file.size() > member.limit_bytes {
        return Err(unpack::past_the_limit());
    }
    Ok(Limited::new(Explained(file), member.limit_bytes))
}

/// A member whose errors say that the archive is at fault.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).map_err(|error| explained(error.into()))
    }
}

fn explained(error: ZipError) -> io::Error {
    io::Error::other(match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            "it needs a password; unpack it first".to_owned()
        }
        ZipError::CompressionMethodNotSupported(method) => format!(
            "it is packed with method {method}, and only Deflate is supported; unpack it first"
        ),
        ZipError::UnsupportedArchive(reason) => format!("{reason}; unpack it first"),
        other => format!("the zip archive is damaged or cut short: {other}"),
    })
}
