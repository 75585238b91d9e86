//! Saving files, and rescuing unsaved drawings.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::GridController;
use super::questions::Question;
use crate::error::Result;
use crate::format::atomic::AtomicFile;
use crate::format::save::Format;
use crate::user_patterns;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::HostRequest;
use crate::viewer::control::commands::Prompt;
use crate::viewer::control::files::{free_name, saved};
use crate::world::setup::StartFile;

impl GridController {
    /// The file that the world was opened from, or last saved to.
    pub fn file(&self) -> Option<&StartFile> {
        self.history()
            .start()
            .files
            .iter()
            .exactly_one()
            .ok()
            .filter(|file| !file.path.starts_with("/dev"))
    }

    pub fn file_name(&self) -> Option<String> {
        let own = self.file().and_then(|file| file.path.file_name());
        own.map(|name| name.to_string_lossy().into_owned()).or(self.recovered_name.clone())
    }

    /// The same file, if saving to it would lose nothing. A checkpoint holds more than the cells.
    fn own_path(&self) -> Option<&Path> {
        let file = self.file().filter(|file| file.is_whole)?;
        Format::of_path(&file.path, self.world().rule())
            .ok()
            .filter(|format| !format.is_checkpoint())
            .map(|_| &*file.path)
    }

    pub(super) fn default_file(&self) -> &Path {
        let recovered = self.recovered_name.as_deref().map(Path::new);
        self.own_path().or(recovered).unwrap_or("pattern.rle".as_ref())
    }

    /// Asks for a name if the world has no file, or if that cannot be written.
    pub(super) fn save_to_own_file(&mut self) -> Result<Option<HostRequest>> {
        self.ask(Prompt::Save);
        self.own_path().map(Path::to_owned).map_or(Ok(None), |path| self.save(path))
    }

    /// Saves unsaved drawings when the viewer ends without asking, as on a signal. Returns messages
    /// for the user.
    pub(super) fn rescue_drawings(&mut self) -> Vec<String> {
        let mut message = Vec::new();
        while self.has_unsaved_work() {
            <dyn Controller>::fall_back_to_cpu(self);
            let saved = self.return_to_unsaved_edits().and_then(|()| {
                let save = |path: PathBuf| self.world().save(&path).map(|()| path);
                save(free_name("rle")).or_else(|_| save(free_name("ckpt")))
            });
            match saved {
                Ok(path) => {
                    message.push(format!(
                        "your drawing was not saved, and is now in {}",
                        path.display()
                    ));
                    self.history_mut().note_saved(path);
                }
                Err(error) => {
                    message.push(format!("your drawing could not be saved: {error}"));
                    break;
                }
            }
        }
        message
    }

    /// Blocks until the world has reached them, so that it can be saved.
    pub(super) fn return_to_unsaved_edits(&mut self) -> Result<()> {
        self.pause();
        self.history_mut().return_to_unsaved_edits();
        self.simulation.timeline.finish_seek().map(drop)
    }

    /// Saves the selection, or else the whole pattern, among the user's own patterns.
    pub(super) fn add_to_catalogue(&mut self, name: &str) -> Result<()> {
        let clip = self.world().copy(&self.live_part(&self.selected_or_all()?)?)?;
        AtomicFile::write_text(&user_patterns::path_for(name)?, &self.rle_of(&clip)?)?;
        self.view.tell(format!("added {name} to the catalogue"));
        Ok(())
    }

    pub(super) fn save_unless_taken(&mut self, mut path: PathBuf) -> Result<Option<HostRequest>> {
        if path.extension().is_none() {
            path.set_extension("rle");
        }
        Format::of_path(&path, self.world().rule())?;
        let is_ours = |own: &Path| own.canonicalize().ok() == path.canonicalize().ok();
        if path.exists() && !self.own_path().is_some_and(is_ours) {
            self.question = Some(Question::Replace(path));
            return Ok(None);
        }
        self.save(path)
    }

    pub(super) fn save(&mut self, path: PathBuf) -> Result<Option<HostRequest>> {
        self.world().save(&path)?;
        self.view.tell(saved(&path));
        self.question = None;
        self.history_mut().note_saved(path);
        Ok(self.pending.take().and_then(|pending| self.confirm_then(pending)))
    }
}
