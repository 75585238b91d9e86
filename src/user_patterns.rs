//! The user's own patterns: ordinary pattern files in one folder, each known by its file's name.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::pattern::catalogue::{self, simplified};
use crate::platform::fs;
use crate::{folders, format, rule, text};

/// At 4 bytes each, a file name stays well within the usual limit of 255 bytes.
const MAX_NAME_CHARACTERS: usize = 48;

/// What some file system forbids. The same names are refused everywhere, so a folder can be copied.
const UNSAFE_CHARACTERS: &str = "/\\:*?\"<>|";

pub(crate) struct UserPattern {
    pub name: String,
    pub path: PathBuf,
}

fn folder() -> Option<PathBuf> {
    Some(folders::data()?.join("patterns"))
}

/// Sorted by name. The files are not read, so some may hold no pattern.
pub(crate) fn list() -> Vec<UserPattern> {
    folder().map(|folder| list_in(&folder)).unwrap_or_default()
}

fn list_in(folder: &Path) -> Vec<UserPattern> {
    let paths = fs::list(folder).into_iter().flatten();
    let mut patterns: Vec<UserPattern> = paths
        .filter(|path| fs::size(path).is_some())
        .filter_map(|path| Some(UserPattern { name: name_of(&path)?, path }))
        .collect();
    patterns.sort_by_cached_key(|pattern| (simplified(&pattern.name), pattern.path.clone()));
    patterns
}

/// `None` for a hidden file, and for a rule file, which may lie beside the pattern that needs it.
fn name_of(path: &Path) -> Option<String> {
    let file_name = path.file_name()?.to_string_lossy();
    if file_name.starts_with('.') || rule::find::names_file(&file_name) {
        return None;
    }
    let is_gzipped = path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz"));
    let unpacked = if is_gzipped { Path::new(path.file_stem()?) } else { path };
    Some(unpacked.file_stem()?.to_string_lossy().into_owned())
}

/// Names are compared as in the catalogue, but the exact spelling wins.
pub(crate) fn find(name: &str) -> Option<UserPattern> {
    let wanted = simplified(name);
    let matching = list().into_iter().filter(|pattern| simplified(&pattern.name) == wanted);
    matching.min_by_key(|pattern| pattern.name != name)
}

/// Where to save a new pattern of this name. Creates the folder.
#[cfg(feature = "window")]
pub(crate) fn path_for(name: &str) -> Result<PathBuf> {
    let missing = || Error::System("there is no home folder to keep your patterns in".to_owned());
    path_in(&folder().ok_or_else(missing)?, name)
}

fn path_in(folder: &Path, name: &str) -> Result<PathBuf> {
    let name = name.trim();
    check_spelling(name)?;
    if catalogue::find(name).is_some() {
        bail!("a built-in pattern is called `{name}`; choose another name");
    }
    let path = folder.join(format!("{name}.rle"));
    let is_namesake = |own: &UserPattern| simplified(&own.name) == simplified(name);
    if list_in(folder).iter().any(is_namesake) || path.symlink_metadata().is_ok() {
        bail!("you already have a pattern called `{name}`; choose another name");
    }
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    Ok(path)
}

/// A name must work both as a file name and as a pattern argument, where a comma starts a position.
fn check_spelling(name: &str) -> Result<()> {
    let length = name.chars().count();
    if !(1..=MAX_NAME_CHARACTERS).contains(&length) {
        bail!("a name needs 1 to {MAX_NAME_CHARACTERS} characters, and this one has {length}");
    }
    if name.contains(|sign: char| sign.is_control() || text::is_zero_width(sign)) {
        bail!("a name cannot contain invisible characters; type it again");
    }
    if let Some(sign) = name.chars().find(|&sign| sign == ',' || UNSAFE_CHARACTERS.contains(sign)) {
        bail!("a name cannot contain `{sign}`; use letters, digits, spaces and hyphens");
    }
    if name.starts_with(['.', '-']) {
        bail!("a name cannot start with `{}`; start it with a letter or a digit", &name[..1]);
    }
    if format::is_apgcode(name.as_bytes()) {
        bail!("`{name}` would be taken for an apgcode; choose another name");
    }
    if is_windows_device(name) {
        bail!("Windows keeps the name `{name}` for a device; choose another name");
    }
    Ok(())
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name).trim_end().to_lowercase();
    matches!(
        stem.as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    )
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_saved_pattern_is_listed_by_the_name_that_was_typed() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("data/patterns");
        let names = ["Ärger", "My gun", "mark 1.5", "a.gz", &"🚀".repeat(MAX_NAME_CHARACTERS)];
        for name in names {
            let path = path_in(&folder, &format!(" {name} ")).unwrap();
            assert_eq!(path, folder.join(format!("{name}.rle")));
            fs::write(path, "").unwrap();
        }
        let listed = list_in(&folder).into_iter().map(|own| own.name);
        assert!(listed.eq([3, 2, 1, 0, 4].map(|index| names[index])));
    }

    #[test]
    fn names_that_could_not_be_saved_or_opened_are_refused() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("My gun.cells.gz"), "").unwrap();
        fs::create_dir(folder.path().join("old.rle")).unwrap();
        for (name, reason) in [
            (" ", "has 0"),
            (&"a".repeat(49), "has 49"),
            ("../up", "contain `/`"),
            ("a\\b", "contain `\\`"),
            ("soup:1", "contain `:`"),
            ("a,1,2", "contain `,`"),
            ("a\x1b[2J", "invisible"),
            ("a\u{202E}b", "invisible"),
            (".hidden", "start with `.`"),
            ("-x", "start with `-`"),
            ("xq4_153", "apgcode"),
            ("Nul.1", "device"),
            ("COM1", "device"),
            ("Gosper Gun", "built-in"),
            ("fishhook", "built-in"),
            ("my_GUN", "already"),
            ("old", "already"),
        ] {
            let message = path_in(folder.path(), name).unwrap_err().to_string();
            assert!(message.contains(reason), "{name:?}: {message}");
        }
    }
}
