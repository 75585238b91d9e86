//! The system's dialog for choosing a file. It runs beside the window, which keeps drawing.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rfd::AsyncFileDialog;

use super::FileAnswer;
use crate::interrupt::Interrupt;
use crate::platform::Instant;
use crate::viewer::control::commands::Prompt;
use crate::viewer::control::job::{Job, POLL_INTERVAL};
use crate::viewer::window::screen::Screen;

/// With the value `builtin`, the system is never asked.
const VARIABLE: &str = "TORUSLIFE_DIALOGS";

/// rfd gives the same answer if the user cancels and if there is no dialog. Nobody cancels so soon.
const LEAST_TIME_SHOWN: Duration = Duration::from_millis(400);

/// The file, and how long the dialog was open.
type Outcome = (Option<PathBuf>, Duration);

pub(in crate::viewer::window) struct SystemDialog {
    is_available: bool,
    open: Option<(Prompt, Job<Outcome>)>,
}

impl Default for SystemDialog {
    fn default() -> Self {
        Self {
            is_available: std::env::var_os(VARIABLE).is_none_or(|value| value != "builtin"),
            open: None,
        }
    }
}

impl SystemDialog {
    /// Does nothing unless the topic is a file. `default` is the path that a save would go to.
    pub fn ask(&mut self, screen: &Screen, topic: Prompt, folder: &Path, default: &str) {
        if !self.is_available || !matches!(topic, Prompt::Open | Prompt::Save) {
            return;
        }
        let (default, started) = (folder.join(default), Instant::now());
        let dialog = AsyncFileDialog::new().set_parent(&*screen.window);
        // macOS needs the dialog to be made on this thread, but any may wait for it.
        let chosen: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match topic {
            Prompt::Open => {
                Box::pin(dialog.set_title("Open a pattern").set_directory(folder).pick_file())
            }
            _ => {
                let dialog = dialog
                    .set_title("Save the pattern")
                    .set_directory(default.parent().unwrap_or(folder));
                Box::pin(
                    dialog
                        .set_file_name(default.file_name().unwrap_or_default().to_string_lossy())
                        .save_file(),
                )
            }
        };
        let wait =
            move |_: &Interrupt| (pollster::block_on(chosen).map(PathBuf::from), started.elapsed());
        self.open = Some((topic, Job::spawn(Interrupt::new(), wait)));
    }

    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    /// Its answer will be ignored.
    pub fn dismiss(&mut self) {
        self.open = None;
    }

    pub fn poll(&mut self, context: &egui::Context) -> Option<FileAnswer> {
        let (topic, job) = self.open.as_ref()?;
        context.request_repaint_after(4 * POLL_INTERVAL);
        let ((chosen, time_shown), topic) = (job.poll()?, *topic);
        self.open = None;
        self.is_available = chosen.is_some() || time_shown >= LEAST_TIME_SHOWN;
        self.is_available
            .then(|| chosen.map_or(FileAnswer::Cancelled, |path| FileAnswer::Chosen(topic, path)))
    }
}
