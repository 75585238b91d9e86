//! What a desktop or a web page does for the window: the event loop, the adapter, the clipboard and
//! the dialog for files. Both modules have the same items.

// rustfmt would not find these modules inside `cfg_select!`.
#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod desktop;
#[cfg(not(target_family = "wasm"))]
mod system_dialog;

#[cfg(target_family = "wasm")]
pub use browser::*;
#[cfg(not(target_family = "wasm"))]
pub(crate) use desktop::*;
#[cfg(not(target_family = "wasm"))]
pub(super) use system_dialog::SystemDialog;

use std::path::PathBuf;

use crate::viewer::control::commands::Prompt;

/// From the system's dialog.
pub(super) enum FileAnswer {
    Chosen(Prompt, PathBuf),
    Cancelled,
}

/// What is shown outside the window's own pixels.
#[derive(Default, PartialEq, Eq)]
pub(super) struct Caption {
    pub title: String,
    /// These two are for screen readers.
    pub setting: String,
    pub message: String,
    /// Whether a drawing has no backup yet.
    pub is_unkept: bool,
}
