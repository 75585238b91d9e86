//! The window and the terminal view. Both turn input into the commands of `control` and give them
//! to the `workspace`. Each of its tabs has a `Controller`: that of `grid`, or one of `models`. None
//! of them holds simulation logic.

mod control;
mod grid;
pub(crate) mod models;
#[cfg(feature = "viewer")]
mod terminal;
mod window;
mod workspace;

#[cfg(target_family = "wasm")]
pub use window::host::{PageOptions, open_file, open_link, run_in_page};
#[cfg(feature = "viewer")]
pub(crate) use {
    control::Controller,
    control::builder::{AppBuilder, OpenController},
    control::state::ViewState,
    grid::member_choice::MemberChoice,
    grid::{GridController, GridOptions},
    terminal::{is_available as has_terminal, run as run_in_terminal, still_frame},
    window::host::{WindowOutcome, run as run_in_window},
};
