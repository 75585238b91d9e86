//! Opens and saves.

use std::path::{Path, PathBuf};

use super::Controller;
use super::commands::Request;
use super::questions::{Farewell, Question};
use crate::error::Result;
use crate::film::write_png;
use crate::format::save::Format;
use crate::pattern::Pattern;
use crate::render::looks::Looks;
use crate::render::settings;
use crate::rule::colour::Colour;
use crate::rule::find;
use crate::world::setup;
use crate::world::source::Source;

impl Controller {
    pub fn has_unsaved_drawing(&self) -> bool {
        self.session.history().last_edition()
            > self.saved.as_ref().and_then(|(_, edition)| *edition)
    }

    pub(super) fn usual_file(&self) -> &Path {
        self.saved.as_ref().map_or("pattern.rle".as_ref(), |(path, _)| path)
    }

    /// A `.rule` file gives the cells that are there its rule.
    pub(super) fn open_file(&mut self, path: &Path) -> Result<()> {
        let label = path.display().to_string();
        if find::names_a_file(&label) {
            return self.change_rule(&label).map(|()| self.question = None);
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let named = Pattern::named(&name).ok().filter(|_| !path.exists());
        self.open(&name, named.map_or_else(|| Pattern::open(path), Ok)?)
    }

    /// With its own rule and grid, as on the command line.
    pub(super) fn open(&mut self, label: &str, pattern: Pattern) -> Result<()> {
        let sources = vec![Source { label: label.to_owned(), pattern, at: None }];
        let rule_folders = self.rule_folders.clone();
        let start = setup::Request { sources, rule_folders, ..Default::default() }.resolve()?;
        self.leave(Farewell::Open(start.into())).map(drop)
    }

    pub(super) fn save_unless_taken(&mut self, mut path: PathBuf) -> Result<Option<Request>> {
        if path.extension().is_none() {
            path.set_extension("rle");
        }
        Format::of_path(&path, self.world().rule())?;
        let is_ours =
            |(saved, _): &(PathBuf, _)| saved.canonicalize().ok() == path.canonicalize().ok();
        if path.exists() && !self.saved.as_ref().is_some_and(is_ours) {
            self.question = Some(Question::Replace(path));
            return Ok(None);
        }
        self.save(path)
    }

    pub(super) fn save(&mut self, path: PathBuf) -> Result<Option<Request>> {
        self.world().save(&path)?;
        self.tell(saved(&path));
        (self.question, self.saved) = (None, Some((path, self.session.history().edition())));
        self.go_on_leaving()
    }

    pub fn save_screenshot(&mut self, size: [u32; 2], pixels: Result<Vec<Colour>>) {
        self.attempt(|this| save_screenshot(size, pixels).map(|news| this.tell(news)));
    }
}

pub(in crate::viewer) fn saved(path: &Path) -> String {
    format!("saved {}", std::path::absolute(path).as_deref().unwrap_or(path).display())
}

/// The next in the current folder.
pub(in crate::viewer) fn free_name(extension: &str) -> PathBuf {
    let mut names =
        (1..=u32::MAX).map(|number| PathBuf::from(format!("toruslife-{number:04}.{extension}")));
    names.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}

/// Returns what to tell the user.
pub(in crate::viewer) fn save_screenshot(
    size: [u32; 2],
    pixels: Result<Vec<Colour>>,
) -> Result<String> {
    let path = free_name("png");
    write_png(&path, size, &mut [pixels].into_iter()).map(|()| saved(&path))
}

/// Returns what to tell the user.
pub(in crate::viewer) fn keep_looks(looks: &Looks) -> Result<String> {
    Ok(format!("the colours are kept in {}", settings::save(looks)?.display()))
}
