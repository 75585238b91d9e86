//! Ctrl-C and SIGTERM. Stepping and saving stop by themselves; anything else is given a moment and
//! then ended, unless there is a checkpoint to save.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::console;
use crate::world::timeline::Listener;

pub(super) const EXIT_CODE: u8 = 130;

const GRACE: Duration = Duration::from_millis(500);

/// A wrapper such as `timeout` may pass on a signal that we have had already.
const ECHO: Duration = Duration::from_secs(1);

pub(super) static REQUESTED: AtomicBool = AtomicBool::new(false);
static IS_HELD: AtomicBool = AtomicBool::new(false);
static IS_SILENT: AtomicBool = AtomicBool::new(false);

pub(super) const LISTENER: Listener = Listener { tell: &console::note, cancelled: &REQUESTED };

/// While it lives, only a second Ctrl-C ends the process.
pub(super) struct Hold(());

impl Hold {
    pub fn new() -> Self {
        IS_HELD.store(true, Relaxed);
        Self(())
    }

    /// For a rank on whose behalf rank 0 speaks.
    #[cfg(feature = "mpi")]
    pub fn silent() -> Self {
        IS_SILENT.store(true, Relaxed);
        Self::new()
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        IS_HELD.store(false, Relaxed);
    }
}

pub(super) fn install() {
    let mut first: Option<Instant> = None;
    // Without our handler the system's ends the process, which is as good.
    let _ = ctrlc::set_handler(move || match first {
        Some(first) if first.elapsed() > ECHO => end(),
        Some(_) => {}
        None => {
            first = Some(Instant::now());
            request();
        }
    });
    // A file that outgrows `ulimit -f` is then an error like a full disk.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(
        signal_hook::consts::SIGXFSZ,
        std::sync::Arc::new(AtomicBool::new(false)),
    );
}

/// Takes SIGTERM like Ctrl-C. Not SIGHUP, which `nohup` has set aside for a reason.
pub(super) fn install_for_sigterm() {
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        std::thread::spawn(move || signals.forever().next().into_iter().for_each(|_| request()));
    }
}

pub(super) fn request() {
    if !REQUESTED.swap(true, Relaxed) && IS_HELD.load(Relaxed) && !IS_SILENT.load(Relaxed) {
        console::note("stopping to save the checkpoint");
    }
    std::thread::spawn(|| {
        let mut was_held = true;
        while std::mem::replace(&mut was_held, IS_HELD.load(Relaxed)) || was_held {
            std::thread::sleep(GRACE);
        }
        end();
    });
}

fn end() {
    console::tell("interrupted");
    // Not `exit`, which would unload a graphics driver under its own running threads.
    signal_hook::low_level::exit(EXIT_CODE.into());
}

pub(super) fn requested() -> bool {
    REQUESTED.load(Relaxed)
}
