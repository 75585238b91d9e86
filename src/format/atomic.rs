//! Atomic file replacement: writes to a temporary file and renames it, so that a failed or
//! interrupted save leaves the old file intact.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::memory_file::MemoryFile;
use crate::error::{Error, Result};
use crate::platform;

/// A file under a temporary name. Dropping it without `commit` removes it.
pub(crate) struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    destination: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it names a folder"));
        }
        let destination = destination_of(path);
        let existing = match fs::metadata(&destination) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            found => found.ok(),
        };
        match &existing {
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        // Opening it ourselves gives the usual permissions, where tempfile's are private.
        let file = tempfile::Builder::new()
            .prefix(&prefix_for(&destination))
            .make_in(folder_of(&destination), |name| fs::File::create_new(name))?;
        // The lock only tells `check` that the writer is alive. On Windows it would keep ffmpeg
        // out.
        if cfg!(unix) {
            let _ = file.as_file().try_lock();
        }
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { temporary: BufWriter::with_capacity(1 << 16, file), destination })
    }

    /// Replaces the file by what `fill` writes.
    pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let written = match platform::fs::HAS_FOLDERS {
            true => {
                Self::create(path).and_then(|mut file| fill(&mut file).and_then(|()| file.commit()))
            }
            false => platform::fs::write(path, MemoryFile::collect(|file| fill(file))?),
        };
        written.map_err(Error::writing(path))
    }

    /// Like `write`, for a file in one of our own folders, which may not exist yet.
    pub fn write_text(path: &Path, text: &str) -> Result<()> {
        platform::fs::create_dir_all(folder_of(path)).map_err(Error::writing(path))?;
        Self::write(path, |file| file.write_all(text.as_bytes()))
    }

    /// Fails now if a save to `path` is sure to fail later. Also removes what killed saves to it
    /// have left behind.
    pub fn check(path: &Path) -> Result<()> {
        let file = Self::create(path).map_err(Error::unwritable(path))?;
        let prefix = prefix_for(&file.destination);
        let is_abandoned = |entry: &fs::DirEntry| {
            entry.file_name().to_string_lossy().starts_with(&prefix)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && fs::File::open(entry.path())
                    .is_ok_and(|old| cfg!(unix) && old.try_lock().is_ok())
        };
        for entry in fs::read_dir(folder_of(&file.destination)).into_iter().flatten().flatten() {
            if is_abandoned(&entry) {
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(())
    }

    /// For another program to write to.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.get_ref().path()
    }

    pub fn commit(self) -> io::Result<()> {
        let mut file = self.temporary.into_inner()?;
        file.as_file().sync_all()?;
        // On Windows, `persist` cannot replace a file that is open, such as the checkpoint that a
        // run was resumed from.
        fs::rename(file.path(), &self.destination)?;
        file.disable_cleanup(true);
        // Makes the rename survive a power cut, on systems that can sync a folder.
        let _ = fs::File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all());
        Ok(())
    }
}

/// The file that writing to `path` would create, after following symbolic links, even dangling
/// ones.
pub(crate) fn destination_of(path: &Path) -> PathBuf {
    /// Linux's limit. Past it, opening the path reports a loop.
    const MAX_LINKS: usize = 40;
    let follow = |path: &PathBuf| Some(folder_of(path).join(fs::read_link(path).ok()?));
    let last = std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS + 1).last();
    let last = last.unwrap_or_default();
    let in_full = || Some(folder_of(&last).canonicalize().ok()?.join(last.file_name()?));
    in_full().unwrap_or(last)
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn prefix_for(destination: &Path) -> String {
    let name = destination.file_name().unwrap_or_default();
    format!(".toruslife-{:08x}-", crc32fast::hash(name.as_encoded_bytes()))
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush()
    }
}
