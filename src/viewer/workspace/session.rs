//! `session.json`: the window's size, the recent files, and the tabs that were open last time.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
use crate::platform::fs;

const VERSION: u32 = 1;
const FILE_NAME: &str = "session.json";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(in crate::viewer) struct Session {
    version: u32,
    /// The width and the height in points.
    pub window: Option<[f64; 2]>,
    /// The newest first.
    pub recent: Vec<PathBuf>,
    pub tabs: Vec<StoredTab>,
}

#[derive(Serialize, Deserialize)]
pub(in crate::viewer) struct StoredTab {
    pub world: StoredWorld,
    /// Whether it had edits that the user chose not to save.
    #[serde(default)]
    pub is_unsaved: bool,
    /// The position in the middle of the view, as decimal integers of any size.
    pub centre: [String; 2],
    /// Pixels per cell.
    pub scale: f64,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::viewer) enum StoredWorld {
    /// The user's own file.
    File(PathBuf),
    /// The name of a checkpoint in the folder `tabs`.
    Checkpoint(PathBuf),
    TooLarge,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Session {
    /// A file of another version is an error, so that `update` leaves it alone. A damaged one holds
    /// nothing that could be used, and counts as empty.
    pub fn load(folder: &Path) -> Result<Self> {
        let path = folder.join(FILE_NAME);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            text => text.map_err(Error::reading(&path))?,
        };
        match serde_json::from_slice(&text) {
            Ok(Versioned { version }) if version != VERSION => {
                bail!(
                    "{} is of version {version}, and this toruslife reads version {VERSION}",
                    path.display()
                )
            }
            _ => Ok(serde_json::from_slice(&text).unwrap_or_default()),
        }
    }

    /// Reads the file anew, because another viewer may have changed it.
    pub fn update(folder: &Path, change: impl FnOnce(&mut Self)) -> Result<Self> {
        let mut session = Self { version: VERSION, ..Self::load(folder)? };
        change(&mut session);
        let text = serde_json::to_string_pretty(&session)
            .map_err(|error| Error::System(error.to_string()))?;
        AtomicFile::write_text(&folder.join(FILE_NAME), &text).map(|()| session)
    }
}
