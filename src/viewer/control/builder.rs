//! Everything that the window or the terminal view needs to start.

use std::sync::Arc;

use super::Controller;
use super::state::{ViewState, ZoomLimits};
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::render::style::Style;

/// Creates the controller. It gets the window's device, if there is a window.
pub(crate) type OpenController =
    Box<dyn FnOnce(ViewState, Option<Arc<Gpu>>) -> Result<Box<dyn Controller>>>;

pub(crate) struct AppBuilder {
    pub open: OpenController,
    pub style: Style,
    pub paused: bool,
    /// Whether to open the tabs that were open last time.
    pub reopens: bool,
    pub adapter: Option<String>,
    /// Prints a note that must remain after the window has closed.
    pub tell: fn(&str),
    /// Returns when a signal has asked the process to end, which then waits for the viewer to save.
    pub wait_for_signal: fn(),
}

impl AppBuilder {
    pub(in crate::viewer) fn build(
        self,
        zoom_limits: ZoomLimits,
        pixels: [u32; 2],
        gpu: Option<Arc<Gpu>>,
    ) -> Result<Box<dyn Controller>> {
        let mut controller = (self.open)(ViewState::new(self.style, zoom_limits, pixels), gpu)?;
        controller.begin(self.paused);
        Ok(controller)
    }
}
