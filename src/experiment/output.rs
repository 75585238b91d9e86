//! The one check of a command's output files, made before its run starts.
//!
//! An output is refused if it cannot be written, if another output or a running job uses it, or if
//! the command reads it. Only a pattern or a checkpoint that was read whole may be updated in
//! place. Any other work at the path is backed up under an unused name.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::lock::{self, Lock};
use super::table::is_standard_output;
use crate::error::{Error, Result};
use crate::film;
use crate::format::atomic::{AtomicFile, destination_of};
use crate::format::{self, checkpoint};
use crate::world::setup::InitialState;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum OutputKind {
    Pattern,
    Checkpoint,
    /// It is written in place, so `CsvFile` makes the backup itself.
    Table,
    Picture,
    /// A haul or a gallery.
    Report,
    SearchCheckpoint,
    /// Pictures that are numbered after the path.
    Frames,
}

/// A file that the command reads.
pub(crate) struct Input {
    pub label: &'static str,
    pub path: PathBuf,
    /// If the world comes from this file, whether all of it was loaded.
    pub is_whole: Option<bool>,
}

impl Input {
    pub fn new(label: &'static str, path: impl Into<PathBuf>, is_whole: Option<bool>) -> Self {
        Self { label, path: path.into(), is_whole }
    }

    pub fn all_of(start: &InitialState) -> Vec<Self> {
        let patterns =
            start.files.iter().map(|file| Self::new("a pattern", &file.path, Some(file.is_whole)));
        let rules = start.rule.origin().paths.iter().map(|path| Self::new("the rule", path, None));
        patterns.chain(rules).collect()
    }
}

/// An output's option name, its path if the option was given, and its kind.
pub(crate) type OutputRequest<'a> = (&'static str, Option<&'a Path>, OutputKind);

/// A path that has passed the check.
pub(crate) struct Output {
    pub path: PathBuf,
    pub tell: fn(&str),
    is_an_input: bool,
    /// Whether the existing file must be backed up before it is replaced.
    needs_backup: bool,
    _lock: Option<Lock>,
}

pub(crate) fn claim<const N: usize>(
    inputs: &[Input],
    requests: [OutputRequest; N],
    tell: fn(&str),
) -> Result<[Option<Output>; N]> {
    let given = requests.iter().filter_map(|&(label, path, _)| Some((label, path?)));
    if let Some([(first, path), (second, _)]) =
        given.array_combinations().find(|[a, b]| is_same(a.1, b.1))
    {
        return Err(both_name(first, second, path));
    }
    let mut outputs = [const { None }; N];
    for (output, (label, path, kind)) in outputs.iter_mut().zip(requests) {
        *output = path.map(|path| Output::check(inputs, label, path, kind, tell)).transpose()?;
    }
    for (output, (.., kind)) in outputs.iter_mut().zip(requests) {
        if let Some(output) =
            output.as_mut().filter(|output| holds_another_kind(&output.path, kind))
        {
            output.plan_backup("is a file of another kind");
        }
    }
    Ok(outputs)
}

fn both_name(first: &str, second: &str, path: &Path) -> Error {
    invalid!("{first} and {second} both name {}; give each a file of its own", path.display())
}

fn is_same(a: &Path, b: &Path) -> bool {
    // Opening a pipe would wait for its other end.
    let are_files = a.is_file() && b.is_file();
    destination_of(a) == destination_of(b)
        || are_files && same_file::is_same_file(a, b).unwrap_or(false)
}

/// Judged by the first bytes of the file.
fn kind_at(path: &Path) -> Option<OutputKind> {
    let mut start = Vec::new();
    File::open(path).ok()?.take(16).read_to_end(&mut start).ok()?;
    if checkpoint::is_checkpoint(path) {
        Some(OutputKind::Checkpoint)
    } else if super::search::checkpoint::is_at(path) {
        Some(OutputKind::SearchCheckpoint)
    } else if start.starts_with(b"generation,") || start.starts_with(b"rule,") {
        Some(OutputKind::Table)
    } else {
        format::is_pattern(path).then_some(OutputKind::Pattern)
    }
}

fn holds_another_kind(path: &Path, kind: OutputKind) -> bool {
    has_contents(path)
        && match kind {
            OutputKind::Pattern | OutputKind::Checkpoint | OutputKind::SearchCheckpoint => {
                kind_at(path) != Some(kind)
            }
            OutputKind::Picture | OutputKind::Report => kind_at(path).is_some(),
            OutputKind::Table | OutputKind::Frames => false,
        }
}

fn has_contents(path: &Path) -> bool {
    !is_standard_output(path) && path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0)
}

/// `first`, and then the paths that `numbered` makes from 2, 3 and so on.
fn numbered_paths(
    first: PathBuf,
    numbered: impl Fn(u64) -> PathBuf,
) -> impl Iterator<Item = PathBuf> {
    [first].into_iter().chain((2..=u64::MAX).map(numbered))
}

pub(crate) fn first_free(mut paths: impl Iterator<Item = PathBuf>) -> PathBuf {
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// The path if it is unused, or else the first unused one of `STEM-2.EXT`, `STEM-3.EXT` and so on.
pub(crate) fn free_name_like(path: &Path) -> PathBuf {
    first_free(numbered_paths(path.to_owned(), |number| with_suffix(path, &format!("-{number}"))))
}

/// Adds a suffix to the file's stem.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut stem = path.file_stem().unwrap_or_default().to_owned();
    stem.push(suffix);
    path.with_file_name(stem).with_added_extension(path.extension().unwrap_or_default())
}

/// `FILE.old`, `FILE.old.2` and so on.
fn backup_name(path: &Path) -> PathBuf {
    let old = path.with_added_extension("old");
    first_free(numbered_paths(old.clone(), |number| old.with_added_extension(number.to_string())))
}

/// Returns the name of the copy.
pub(super) fn copy_to_backup(path: &Path) -> io::Result<PathBuf> {
    let backup = backup_name(path);
    let (mut old, mut copy) = (File::open(path)?, File::create_new(&backup)?);
    let mut fill = || {
        copy.set_permissions(old.metadata()?.permissions())?;
        io::copy(&mut old, &mut copy).and_then(|_| copy.sync_all())
    };
    fill().inspect_err(|_| _ = fs::remove_file(&backup)).map(|()| backup)
}

impl Output {
    fn check(
        inputs: &[Input],
        label: &str,
        path: &Path,
        kind: OutputKind,
        tell: fn(&str),
    ) -> Result<Self> {
        let mut output = Self { needs_backup: false, ..Self::unchecked(path.to_owned(), tell) };
        if is_standard_output(path) {
            return match kind {
                OutputKind::Table | OutputKind::Pattern => Ok(output),
                _ => Err(invalid!("{label} needs a file, which it replaces")),
            };
        }
        let is_replaced = |input: &&Input| match kind {
            OutputKind::Frames => {
                film::is_frame_of(&destination_of(path), &destination_of(&input.path))
            }
            _ => is_same(&input.path, path),
        };
        for input in inputs.iter().filter(|input| input.path.is_file()).filter(is_replaced) {
            match input.is_whole.filter(|_| kind_at(path) == Some(kind)) {
                None => return Err(both_name(input.label, label, &input.path)),
                Some(false) => {
                    bail!(
                        "{label} would replace {}, not all of which was loaded; give another name",
                        path.display()
                    );
                }
                Some(true) => output.is_an_input = true,
            }
        }
        if kind != OutputKind::Table {
            AtomicFile::check(path)?;
        }
        let locked = match kind {
            _ if lock::is_held(path) => Err(lock::taken()),
            OutputKind::Checkpoint | OutputKind::SearchCheckpoint => Lock::take(path).map(Some),
            _ => Ok(None),
        };
        Ok(Self { _lock: locked.map_err(Error::unwritable(path))?, ..output })
    }

    /// For a file that the program has named itself. Any file found there later is backed up.
    pub fn unchecked(path: PathBuf, tell: fn(&str)) -> Self {
        Self { path, tell, is_an_input: false, needs_backup: true, _lock: None }
    }

    /// Where a run leaves its checkpoint if it cannot write this output: the rescue checkpoint that
    /// it resumed from, if any, or else a new file.
    pub fn rescue_checkpoint(&self, resumed: Option<&Path>) -> Self {
        let stem = if is_standard_output(&self.path) { Path::new("toruslife") } else { &self.path };
        let numbered = |number: u64| stem.with_added_extension(format!("{number}.ckpt"));
        let paths = || numbered_paths(stem.with_added_extension("ckpt"), numbered);
        let mut taken = paths().take_while(|path| path.exists());
        match resumed.and_then(|resumed| taken.find(|path| is_same(path, resumed))) {
            Some(path) => Self { needs_backup: false, ..Self::unchecked(path, self.tell) },
            None => Self::unchecked(first_free(paths()), self.tell),
        }
    }

    fn plan_backup(&mut self, why: &str) {
        self.needs_backup = true;
        let (path, backup) = (self.path.display(), backup_name(&self.path));
        (self.tell)(&format!("{path} {why}, and will be kept as {}", backup.display()));
    }

    /// Backs up the file at the path, unless the run updates it or will reproduce it. Returns
    /// whether it does.
    pub fn back_up_unless(&mut self, why: &str, is_outdated: impl FnOnce(&Path) -> bool) -> bool {
        let is_needed = !self.is_an_input
            && !self.needs_backup
            && has_contents(&self.path)
            && !is_outdated(&self.path);
        if is_needed {
            self.plan_backup(why);
        }
        is_needed
    }

    pub fn back_up_checkpoint_unless(&mut self, is_outdated: impl FnOnce(&Path) -> bool) {
        if self.back_up_unless("is from another world, or is ahead of this run", is_outdated) {
            (self.tell)("to resume from a checkpoint, give it as the first argument");
        }
    }

    /// Call this when the next file will hold a different world.
    #[cfg(feature = "window")]
    pub fn back_up_next(&mut self) {
        self.needs_backup = true;
    }

    /// `write` must replace the file atomically.
    pub fn replace(&mut self, write: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
        let back_up = || {
            let backup = backup_name(&self.path);
            let linked = fs::hard_link(destination_of(&self.path), &backup);
            linked.map(|()| backup).or_else(|_| copy_to_backup(&self.path))
        };
        let backup = (self.needs_backup && has_contents(&self.path)).then(back_up).transpose();
        let backup = backup.map_err(Error::writing(&self.path))?;
        write(&self.path).inspect_err(|_| _ = backup.map(fs::remove_file))?;
        self.needs_backup = false;
        Ok(())
    }
}
