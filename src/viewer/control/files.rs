//! The names of the files that a viewer writes.

use std::path::{Path, PathBuf};

use crate::experiment::output::first_free;
use crate::platform::fs::HAS_FOLDERS;

pub(in crate::viewer) fn saved(path: &Path) -> String {
    if !HAS_FOLDERS {
        return format!("saved {}", path.file_name().unwrap_or_default().display());
    }
    format!("saved {}", std::path::absolute(path).as_deref().unwrap_or(path).display())
}

/// The first numbered name that is unused in the current folder.
pub(in crate::viewer) fn free_name(extension: &str) -> PathBuf {
    first_free((1..=u32::MAX).map(|number| format!("toruslife-{number:04}.{extension}").into()))
}
