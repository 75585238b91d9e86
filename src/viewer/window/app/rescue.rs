//! Keeps the window open when its device fails.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use super::App;
use crate::error::{Error, Result};
use crate::render::Renderer;
use crate::viewer::window::gui::Gui;
use crate::viewer::window::minimap::Minimap;

/// A driver that is being reset takes some seconds to offer a device again.
const TRIES: u32 = 20;
const RETRY: Duration = Duration::from_millis(500);

/// The window gives up when so many devices have failed within this time.
const MAX_FAULTS: usize = 5;
const FAULT_MEMORY: Duration = Duration::from_secs(60);

impl App {
    /// Returns nothing if the device failed during the work, and has been replaced.
    pub fn surviving<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<Option<T>> {
        // egui's renderer panics if it gets no buffer from a device that is lost.
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        match (self.screen.gpu.check(), outcome) {
            (Err(fault), _) => self.replace_device(fault).map(|()| None),
            (Ok(()), Ok(outcome)) => outcome.map(Some),
            (Ok(()), Err(panic)) => resume_unwind(panic),
        }
    }

    fn replace_device(&mut self, fault: Error) -> Result<()> {
        self.faults.retain(|time| time.elapsed() < FAULT_MEMORY);
        self.faults.push(Instant::now());
        let mut reconnects =
            || self.screen.reconnect().inspect_err(|_| std::thread::sleep(RETRY)).is_ok();
        if self.faults.len() >= MAX_FAULTS || !(0..TRIES).any(|_| reconnects()) {
            return Err(fault);
        }
        let (gpu, controller) = (&self.screen.gpu, &mut self.controller);
        let news = format!("{fault}\ngoing on with a new device");
        (self.tell)(&news);
        controller.change_device(Some(gpu.clone()), news);
        self.renderer = Renderer::new(gpu, controller.world().rule(), controller.looks());
        (self.gui, self.panel.minimap) = (Gui::new(&self.screen), Minimap::new(gpu));
        (self.mapped.0, self.wants_frame, self.frame_requested) = (None, true, false);
        Ok(())
    }
}
