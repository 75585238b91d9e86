//! The picture of one tab, and when it gets a new map.

use std::sync::Arc;

use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::platform::Instant;
use crate::render::scene::SceneRenderer;
use crate::render::view::ScreenPass;
use crate::viewer::control::Controller;
use crate::viewer::grid::GridController;
use crate::viewer::workspace::Capture;
use crate::viewer::workspace::tab::Tab;

pub(super) struct Canvas {
    renderer: SceneRenderer,
    /// The revision of the cells in the newest map, and when work on that map began.
    mapped: (Option<u64>, Instant),
    /// Changed cells get no new map before this time, so that drawing leaves time for stepping.
    next_map: Instant,
}

impl Canvas {
    pub fn new(gpu: &Arc<Gpu>, controller: &dyn Controller) -> Self {
        let renderer = SceneRenderer::new(gpu, &controller.scene(), controller.view().style);
        Self { renderer, mapped: (None, Instant::now()), next_map: Instant::now() }
    }

    /// Whether a map is in progress.
    pub fn is_busy(&self) -> bool {
        self.renderer.is_busy()
    }

    pub fn is_stale(&self, controller: &dyn Controller) -> bool {
        self.mapped.0 != Some(controller.revision())
    }

    /// When the cells are to get a new map, if they have changed. `is_behind` says whether a step is
    /// waiting too.
    pub fn map_time(&self, controller: &dyn Controller, is_behind: bool) -> Option<Instant> {
        let time = if is_behind { self.next_map } else { self.mapped.1 };
        (self.is_stale(controller) && !self.is_busy()).then_some(time)
    }

    fn restyle(&mut self, controller: &dyn Controller) {
        if self.renderer.restyle(&controller.scene(), controller.view().style) {
            self.mapped.0 = None;
        }
    }

    pub fn continue_map(&mut self, controller: &mut dyn Controller) {
        self.restyle(controller);
        let worked = self.renderer.continue_map(&controller.scene());
        worked.unwrap_or_else(|error| controller.view_mut().show_error(&error));
        self.next_map = Instant::now() + self.mapped.1.elapsed();
    }

    /// Starts a new map if the frame that began at this time needs one.
    pub fn prepare(&mut self, controller: &mut dyn Controller, started: Instant, is_behind: bool) {
        self.restyle(controller);
        // A camera that moves with a ship would make it shake on an old map.
        let is_locked = controller.downcast().is_some_and(GridController::is_locked_on_a_ship);
        let are_due =
            self.map_time(controller, is_behind).is_some_and(|time| time <= started || is_locked);
        let camera = &controller.view().camera;
        if !self.is_busy() && (are_due || !self.renderer.covers(camera)) {
            let begun = self.renderer.begin_map(&controller.scene(), camera);
            begun.unwrap_or_else(|error| controller.view_mut().show_error(&error));
            self.mapped = (Some(controller.revision()), started);
            // A map of several slices misses this frame anyway, and would only hold it up.
            if self.renderer.is_nearly_done() {
                self.continue_map(controller);
            }
        }
    }

    /// A busy tab shows its last map.
    pub fn draw(&mut self, pass: &mut ScreenPass, tab: &Tab) {
        match (tab.controller(), tab.camera()) {
            (Some(controller), Some(camera)) => {
                self.renderer.draw(pass, &controller.scene(), camera)
            }
            (None, Some(camera)) => self.renderer.draw_map(pass, camera),
            (_, None) => {}
        }
    }

    /// With `is_exact`, it first makes a map of the present cells, however long that takes.
    pub fn capture(&mut self, controller: &dyn Controller, is_exact: bool) -> Result<Capture> {
        let (camera, scene) = (&controller.view().camera, controller.scene());
        if is_exact {
            self.restyle(controller);
            self.renderer.make_map(&scene, camera)?;
        }
        Ok(Capture { size: camera.pixels(), pixels: self.renderer.capture(&scene, camera)? })
    }
}
