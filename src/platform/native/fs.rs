//! The file system.

pub(crate) use std::fs::{File, create_dir_all, write};
#[cfg(feature = "window")]
pub(crate) use std::fs::{read, remove_file};
use std::io;
use std::path::{Path, PathBuf};

/// Whether the user has folders, in which a file can be written bit by bit and then renamed.
pub(crate) const HAS_FOLDERS: bool = true;

/// `None` unless it is a regular file.
pub(crate) fn size(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|found| found.is_file()).map(|found| found.len())
}

/// The paths of a folder's files and folders.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    folder.read_dir()?.map(|entry| Ok(entry?.path())).collect()
}

/// A folder that one process has to itself. The system releases the lock however the process ends.
pub(crate) struct LockedFolder {
    pub path: PathBuf,
    _lock: File,
}

impl LockedFolder {
    pub fn take(path: PathBuf) -> io::Result<Self> {
        let lock = File::create(path.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { path, _lock: lock })
    }

    pub fn create_in(parent: &Path) -> io::Result<Self> {
        create_dir_all(parent)?;
        Self::take(tempfile::Builder::new().prefix("").tempdir_in(parent)?.keep())
    }

    pub fn remove(&self) -> io::Result<()> {
        std::fs::remove_dir_all(&self.path)
    }
}

/// The usual folder of this kind for a program's own files.
pub(crate) fn usual_folder(kind: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    Some(kind()?.join("toruslife"))
}
