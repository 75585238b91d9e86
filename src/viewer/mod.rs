//! The window and the terminal view. Both turn input into the commands of `control` and give them
//! to the `workspace`. Each of its tabs has a `Controller`: that of `grid`, or one of `models`. None
//! of them holds simulation logic.

mod control;
mod grid;
pub(crate) mod models;
mod terminal;
mod window;
mod workspace;

pub(crate) use control::Controller;
pub(crate) use control::builder::{AppBuilder, OpenController};
pub(crate) use control::state::ViewState;
pub(crate) use grid::member_choice::MemberChoice;
pub(crate) use grid::{GridController, GridOptions};
pub(crate) use terminal::{is_available as has_terminal, run as run_in_terminal, still_frame};
pub(crate) use window::{WindowOutcome, run as run_in_window};
