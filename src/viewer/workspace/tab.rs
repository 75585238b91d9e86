//! A tab holds a controller, or the task that has it on another thread.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::PathBuf;
use std::time::Duration;

use super::backups::TabBackups;
use super::input::Pending;
use crate::error::{Error, Result};
use crate::interrupt::Interrupt;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{HostRequest, TabId};
use crate::viewer::control::job::Job;
use crate::viewer::control::status::Status;
use crate::viewer::grid::GridController;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Command,
    /// Of this drawing. Any input cancels it.
    Backup([u64; 2]),
    /// It makes the controller. If that fails, this other tab tells the user.
    NewTab(TabId),
}

/// The controller comes back even after a panic, which a lost device can cause.
type Outcome = Result<(Box<dyn Controller>, std::thread::Result<Option<HostRequest>>)>;

pub(in crate::viewer) struct Task {
    job: Job<Outcome>,
    pub(super) purpose: Purpose,
    pub activity: &'static str,
    pub started: Instant,
    /// What the tab showed when the task began. A new tab has no camera.
    pub camera: Option<Camera>,
    status: Status,
    name: String,
}

impl Task {
    pub fn progress(&self) -> Option<f32> {
        self.job.interrupt.progress()
    }

    pub fn is_cancelled(&self) -> bool {
        self.job.interrupt.is_triggered()
    }

    pub(super) fn cancel(&self) {
        self.job.interrupt.trigger();
    }
}

pub(super) struct FinishedTask {
    pub purpose: Purpose,
    pub duration: Duration,
    pub was_cancelled: bool,
    /// It is an error only if a new tab could not be made.
    pub request: Result<Option<HostRequest>>,
}

pub(in crate::viewer) struct Tab {
    pub id: TabId,
    /// It has either this or a task.
    pub(super) controller: Option<Box<dyn Controller>>,
    pub task: Option<Task>,
    /// Its file, once that is among the recent ones.
    pub(super) known_file: Option<PathBuf>,
    pub(super) backups: TabBackups,
    /// Whether the user has quit without saving its edits.
    pub(super) was_unsaved: bool,
    /// The input that was waiting for its task when the user went to another tab.
    pub(super) typed_ahead: Vec<Pending>,
}

impl Tab {
    pub(super) fn new(id: TabId, controller: Option<Box<dyn Controller>>) -> Self {
        Self {
            id,
            controller,
            task: None,
            known_file: None,
            backups: TabBackups::default(),
            typed_ahead: Vec::new(),
            was_unsaved: false,
        }
    }

    /// A tab whose controller is still being made.
    pub(super) fn opening(
        id: TabId,
        origin: TabId,
        open: impl FnOnce(&Interrupt) -> Result<GridController> + Send + 'static,
    ) -> Self {
        let job = Job::spawn(Interrupt::new(), |interrupt| {
            let opened = catch_unwind(AssertUnwindSafe(|| open(interrupt)));
            let grid =
                opened.map_err(|_| Error::System("the world could not be made".to_owned()))??;
            Ok((Box::new(grid) as Box<dyn Controller>, Ok(None)))
        });
        let task = Task {
            job,
            purpose: Purpose::NewTab(origin),
            activity: "Opening",
            started: Instant::now(),
            camera: None,
            status: Status::default(),
            name: "opening…".to_owned(),
        };
        Self { task: Some(task), ..Self::new(id, None) }
    }

    /// The tab that it comes from, while it is still opening.
    pub(super) fn origin(&self) -> Option<TabId> {
        match self.task.as_ref()?.purpose {
            Purpose::NewTab(origin) => Some(origin),
            Purpose::Command | Purpose::Backup(_) => None,
        }
    }

    pub fn controller(&self) -> Option<&dyn Controller> {
        self.controller.as_deref()
    }

    pub fn grid(&self) -> Option<&GridController> {
        self.controller()?.downcast()
    }

    pub fn camera(&self) -> Option<&Camera> {
        self.controller()
            .map(|own| &own.view().camera)
            .or_else(|| self.task.as_ref()?.camera.as_ref())
    }

    pub fn name(&self) -> String {
        let of_task = || self.task.as_ref().map(|task| task.name.clone());
        self.grid().map(GridController::short_name).or_else(of_task).unwrap_or_default()
    }

    pub fn status(&self) -> Status {
        let of_task = |task: &Task| {
            let pace = format!("{}…", task.activity.to_lowercase());
            let (title, hint) = (format!("toruslife: {pace}"), "Esc cancels".to_owned());
            Status { pace, title, hint, ..task.status.clone() }
        };
        let own = self.controller().map(<dyn Controller>::status);
        own.or_else(|| self.task.as_ref().map(of_task)).unwrap_or_default()
    }

    /// Hands the controller of a grid to another thread. The world's interrupt cancels the work.
    pub(super) fn start(
        &mut self,
        activity: &'static str,
        purpose: Purpose,
        work: impl FnOnce(&mut dyn Controller) -> Option<HostRequest> + Send + 'static,
    ) {
        let (status, name, camera) = (self.status(), self.name(), self.camera().cloned());
        let interrupt =
            self.grid().map(|grid| grid.world().interrupt().clone()).unwrap_or_default();
        let Some(mut controller) = self.controller.take() else {
            return;
        };
        interrupt.reset();
        let job = Job::spawn(interrupt, |_| {
            let request = catch_unwind(AssertUnwindSafe(|| work(&mut *controller)));
            Ok((controller, request))
        });
        self.task =
            Some(Task { job, purpose, activity, started: Instant::now(), camera, status, name });
    }

    /// Takes the controller back, if the task ends within this time.
    pub(super) fn finish(&mut self, timeout: Duration) -> Option<FinishedTask> {
        let outcome = self.task.as_ref()?.job.wait(timeout)?;
        let Task { job, purpose, started, .. } = self.task.take()?;
        let (interrupt, was_cancelled) = (job.interrupt.clone(), job.interrupt.is_triggered());
        drop(job);
        interrupt.reset();
        let request = outcome.map(|(controller, request)| {
            self.controller = Some(controller);
            request.unwrap_or_else(|panic| resume_unwind(panic))
        });
        let grid = self
            .controller
            .as_deref_mut()
            .and_then(<dyn Controller>::downcast_mut::<GridController>);
        if let Some(grid) = grid.filter(|_| was_cancelled) {
            grid.history_mut().seek_if_invalid();
            if purpose == Purpose::Command
                && grid.view.message.as_ref().is_some_and(|it| it.is_error)
            {
                grid.view.tell("cancelled");
                grid.question = None;
            }
        }
        Some(FinishedTask { purpose, duration: started.elapsed(), was_cancelled, request })
    }
}
