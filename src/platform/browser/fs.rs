//! Files in a page. Those that the user has given it are in memory under their bare names. The
//! program's own are too, in a folder that the page keeps for later visits. Any other file that is
//! written is downloaded.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::page;

/// Whether the user has folders, in which a file can be written bit by bit and then renamed.
pub(crate) const HAS_FOLDERS: bool = false;

const OWN_FOLDER: &str = "/toruslife";

thread_local! {
    static FILES: RefCell<BTreeMap<PathBuf, Arc<[u8]>>> = RefCell::default();
}

fn normalised(path: &Path) -> PathBuf {
    path.components().filter(|part| *part != Component::CurDir).collect()
}

/// For a file that the page has read, from the user or from its store.
pub(crate) fn add(path: &Path, bytes: &[u8]) {
    FILES.with_borrow_mut(|files| files.insert(normalised(path), bytes.into()));
}

pub(crate) struct File(Cursor<Arc<[u8]>>);

impl File {
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let bytes = FILES.with_borrow(|files| files.get(&normalised(path.as_ref())).cloned());
        Ok(Self(Cursor::new(bytes.ok_or(io::ErrorKind::NotFound)?)))
    }
}

impl Read for File {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for File {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.0.seek(position)
    }
}

pub(crate) fn read(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    Ok(File::open(path)?.0.get_ref().to_vec())
}

pub(crate) fn write(path: &Path, bytes: Vec<u8>) -> io::Result<()> {
    if path.starts_with(OWN_FOLDER) {
        add(path, &bytes);
        page::store(&path.to_string_lossy(), Some(bytes));
    } else {
        page::download(&path.file_name().unwrap_or_default().to_string_lossy(), &bytes);
    }
    Ok(())
}

pub(crate) fn remove_file(path: impl AsRef<Path>) -> io::Result<()> {
    FILES.with_borrow_mut(|files| files.remove(path.as_ref())).ok_or(io::ErrorKind::NotFound)?;
    page::store(&path.as_ref().to_string_lossy(), None);
    Ok(())
}

/// A folder exists as long as it has a file.
pub(crate) fn create_dir_all(_: impl AsRef<Path>) -> io::Result<()> {
    Ok(())
}

/// `None` unless it is a file.
pub(crate) fn size(path: &Path) -> Option<u64> {
    Some(File::open(path).ok()?.0.get_ref().len() as u64)
}

/// The paths of a folder's files and folders.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let prefix = normalised(folder);
    let child = |path: &PathBuf| Some(folder.join(path.strip_prefix(&prefix).ok()?.iter().next()?));
    Ok(FILES.with_borrow(|files| files.keys().filter_map(child).dedup().collect()))
}

/// A folder that one browser tab has to itself. The page does not load those that others hold.
pub(crate) struct LockedFolder {
    pub path: PathBuf,
}

impl Drop for LockedFolder {
    fn drop(&mut self) {
        page::hold(&self.path.to_string_lossy(), false);
    }
}

impl LockedFolder {
    pub fn take(path: PathBuf) -> io::Result<Self> {
        page::hold(&path.to_string_lossy(), true);
        Ok(Self { path })
    }

    pub fn create_in(parent: &Path) -> io::Result<Self> {
        let (time, random) = (js_sys::Date::now(), (js_sys::Math::random() * 1e9) as u32);
        Self::take(parent.join(format!("{time}-{random}")))
    }

    pub fn remove(&self) -> io::Result<()> {
        list(&self.path)?.into_iter().try_for_each(remove_file)
    }
}

/// There is one folder for all kinds of the program's own files.
pub(crate) fn usual_folder(_: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    Some(OWN_FOLDER.into())
}
