//! Where the program keeps its own files.

use std::path::PathBuf;

pub(crate) fn cache() -> Option<PathBuf> {
    chosen_or_within("TORUSLIFE_CACHE", dirs::cache_dir)
}

pub(crate) fn settings() -> Option<PathBuf> {
    chosen_or_within("TORUSLIFE_CONFIG", dirs::config_dir)
}

fn chosen_or_within(variable: &str, usual: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| Some(usual()?.join("toruslife")))
}
