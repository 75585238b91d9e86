//! Ctrl-C. Stepping and saving stop by themselves; anything else is given a moment and then ended.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::console;

pub(super) const EXIT_CODE: u8 = 130;

const GRACE: Duration = Duration::from_millis(500);

pub(super) static REQUESTED: AtomicBool = AtomicBool::new(false);

pub(super) fn install() {
    // Without our handler the system's ends the process, which is as good.
    let _ = ctrlc::set_handler(|| {
        REQUESTED.store(true, Relaxed);
        std::thread::sleep(GRACE);
        console::tell("interrupted");
        // Not `exit`, which would unload a graphics driver under its own running threads.
        signal_hook::low_level::exit(EXIT_CODE.into());
    });
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Relaxed)
}

/// Whether stepping goes on.
pub(super) fn flow() -> ControlFlow<()> {
    if requested() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
