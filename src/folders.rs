//! Where the program keeps its own files, and where Golly keeps its.

use std::path::PathBuf;

use crate::platform::fs;

pub(crate) fn cache() -> Option<PathBuf> {
    chosen_or_within("TORUSLIFE_CACHE", dirs::cache_dir)
}

pub(crate) fn settings() -> Option<PathBuf> {
    chosen_or_within("TORUSLIFE_CONFIG", dirs::config_dir)
}

pub(crate) fn data() -> Option<PathBuf> {
    chosen_or_within("TORUSLIFE_CONFIG", dirs::data_local_dir)
}

/// The folders of this name that an installed Golly has, the user's own first.
pub(crate) fn of_golly(name: &str) -> Vec<PathBuf> {
    let home = dirs::home_dir().map(|home| home.join(".golly"));
    let data = dirs::data_dir().map(|data| data.join("Golly"));
    let shared = ["/usr/local/share/golly", "/usr/share/golly"].map(PathBuf::from);
    let folders = home.into_iter().chain(data).chain(shared).map(|folder| folder.join(name));
    folders.filter_map(|folder| folder.canonicalize().ok()).collect()
}

fn chosen_or_within(variable: &str, usual: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|folder| !folder.is_empty());
    chosen.map(PathBuf::from).or_else(|| fs::usual_folder(usual))
}
