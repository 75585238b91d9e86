//! The window, on a desktop or as the canvas of a web page.

mod app;
mod bars;
mod dialogs;
mod file_chooser;
mod gui;
pub(super) mod host;
mod input;
mod layout;
mod marks;
mod minimap;
mod overlays;
mod palette;
mod panel;
mod panes;
mod screen;
mod status_bar;
mod toolbar;
mod touch;
mod visuals;
