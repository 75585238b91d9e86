//! Replaces a file in one step, so that a failed or interrupted save leaves the old one whole.

use std::fs;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::error::{Error, Result};

/// A file under a temporary name. Dropping it without `commit` removes it.
pub(crate) struct AtomicFile {
    temporary: BufWriter<NamedTempFile>,
    destination: PathBuf,
}

impl AtomicFile {
    pub fn create(path: &Path) -> io::Result<Self> {
        // Write through a link, as opening the path would.
        let destination = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let existing = fs::metadata(&destination).ok();
        match &existing {
            Some(old) if !old.is_file() => return Err(io::Error::other("it is not a plain file")),
            Some(old) if old.permissions().readonly() => {
                return Err(io::Error::other("it is read-only"));
            }
            _ => {}
        }
        let folder = destination.parent().filter(|parent| !parent.as_os_str().is_empty());
        // Opening it ourselves gives the usual permissions, where tempfile's are private.
        let file = tempfile::Builder::new()
            .prefix(".toruslife-")
            .make_in(folder.unwrap_or(Path::new(".")), |name| fs::File::create_new(name))?;
        if let Some(old) = existing {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(Self { temporary: BufWriter::with_capacity(1 << 16, file), destination })
    }

    /// Fails now if a save to `path` is sure to fail later.
    pub fn check(path: &Path) -> Result<()> {
        Self::create(path)
            .map(drop)
            .map_err(|error| Error::Invalid(format!("cannot write {}: {error}", path.display())))
    }

    /// For another program to write to.
    pub fn temporary_path(&self) -> &Path {
        self.temporary.get_ref().path()
    }

    pub fn commit(self) -> io::Result<()> {
        let file = self.temporary.into_inner()?;
        file.as_file().sync_all()?;
        file.persist(&self.destination)?;
        Ok(())
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.temporary.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.temporary.flush()
    }
}
