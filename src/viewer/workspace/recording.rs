//! Screenshots, and films of the view. Another thread encodes a film. If it falls behind, pictures
//! are left out and those before them last longer, so the film keeps real time.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use super::Workspace;
use crate::error::{Error, Result};
use crate::film::{Film, MAX_FRAMES, Medium, write_png};
use crate::interrupt::Interrupt;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::render::style::Style;
use crate::rule::colour::Colour;
use crate::viewer::control::commands::TabId;
use crate::viewer::control::files::{free_name, saved};
use crate::viewer::control::job::Job;

const FRAMES_PER_SECOND: u32 = 25;
const FRAME_TIME: Duration = Duration::from_millis(1000 / FRAMES_PER_SECOND as u64);

/// A longer pause is cut to this.
const MAX_STILL: Duration = Duration::from_secs(1);

const MAX_WAITING_PICTURES: u32 = 4;

/// What a front end has drawn of the panes.
pub(in crate::viewer) struct Capture {
    pub size: [u32; 2],
    /// In reading order.
    pub pixels: Vec<Colour>,
}

impl Capture {
    /// They have the same height.
    pub fn side_by_side(parts: &[Self]) -> Self {
        let (width, height) =
            (parts.iter().map(|it| it.size[0]).sum(), parts.first().map_or(0, |it| it.size[1]));
        let rows = (0..height).flat_map(|y| parts.iter().map(move |part| part.row(y)));
        Self { size: [width, height], pixels: rows.flatten().copied().collect() }
    }

    fn row(&self, y: u32) -> &[Colour] {
        let width = self.size[0] as usize;
        self.pixels.get(y as usize * width..(y as usize + 1) * width).unwrap_or_default()
    }

    /// Cropped or padded around its middle, for a window that is resized during a film.
    fn fitted(self, size @ [width, height]: [u32; 2]) -> Vec<Colour> {
        if self.size == size {
            return self.pixels;
        }
        let [left, top] =
            [0, 1].map(|axis| (i64::from(self.size[axis]) - i64::from(size[axis])) / 2);
        let pixel = |(y, x): (u32, u32)| {
            let row = self.row(u32::try_from(i64::from(y) + top).ok()?);
            row.get(usize::try_from(i64::from(x) + left).ok()?).copied()
        };
        itertools::iproduct!(0..height, 0..width).map(|at| pixel(at).unwrap_or_default()).collect()
    }
}

/// What a picture depends on, for each pane.
type Sight = Vec<(TabId, u64, Camera, Style)>;

pub(super) struct Recorder {
    /// `None` once it has been stopped.
    pictures: Option<Sender<(Instant, Capture)>>,
    waiting: Arc<AtomicU32>,
    /// Gives the file.
    job: Job<Result<PathBuf>>,
    captured: Sight,
    next_capture: Instant,
}

fn encode(path: &Path, pictures: &Receiver<(Instant, Capture)>, waiting: &AtomicU32) -> Result<()> {
    let Ok((mut time, first)) = pictures.recv() else {
        bail!("the recording was stopped before its first picture");
    };
    let size = Medium::of_path(path)?.checked_size(first.size.map(u64::from).into())?;
    let (mut film, mut pixels) =
        (Film::create(path, size, FRAMES_PER_SECOND, MAX_FRAMES)?, first.pixels);
    let mut owed = Duration::ZERO;
    for (next_time, next) in pictures {
        owed += (next_time - time).min(MAX_STILL);
        let frames = (owed.div_duration_f64(FRAME_TIME) as u32).max(1);
        film.hold(&pixels, frames)?;
        (owed, time, pixels) =
            (owed.saturating_sub(frames * FRAME_TIME), next_time, next.fitted(size));
        waiting.fetch_sub(1, Relaxed);
    }
    film.hold(&pixels, 1).and_then(|()| film.finish())
}

impl Workspace {
    pub fn save_screenshot(&mut self, capture: Result<Capture>) {
        let path = free_name("png");
        let written =
            capture.and_then(|it| write_png(&path, it.size, &mut [Ok(it.pixels)].into_iter()));
        self.report(written.map(|()| saved(&path)));
    }

    /// For the status bar.
    pub fn recording(&self) -> Option<&'static str> {
        self.recorder.as_ref().map(|it| {
            if it.pictures.is_some() { "recording; Shift+F12 stops" } else { "finishing" }
        })
    }

    pub(super) fn toggle_recording(&mut self, extension: &'static str) {
        if let Some(recorder) = &mut self.recorder {
            recorder.pictures = None;
            return;
        }
        let ((sender, pictures), waiting) = (mpsc::channel(), Arc::<AtomicU32>::default());
        let own_count = Arc::clone(&waiting);
        let job = Job::spawn(Interrupt::new(), move |_| {
            // It gets its name at the end, because another viewer may be recording here too.
            let unnamed =
                PathBuf::from(format!("toruslife-recording-{}.{extension}", std::process::id()));
            encode(&unnamed, &pictures, &own_count)?;
            let path = free_name(extension);
            std::fs::rename(unnamed, &path).map_err(Error::writing(&path)).map(|()| path.clone())
        });
        let (captured, next_capture) = (Sight::new(), Instant::now());
        self.recorder =
            Some(Recorder { pictures: Some(sender), waiting, job, captured, next_capture });
    }

    fn sight(&self) -> Option<Sight> {
        let of_pane = self.shown().map(|(pane, tab)| {
            let controller = tab.controller()?;
            Some((
                pane.tab,
                controller.revision(),
                controller.view().camera.clone(),
                controller.view().style,
            ))
        });
        of_pane.collect()
    }

    /// When the film next needs a picture.
    pub fn next_capture(&self) -> Option<Instant> {
        let recorder = self.recorder.as_ref().filter(|recorder| recorder.pictures.is_some())?;
        (self.sight()? != recorder.captured).then_some(recorder.next_capture)
    }

    /// Calls `capture` if the film needs a picture now. That gets at most half of the time.
    pub fn record(&mut self, capture: impl FnOnce(&Self) -> Result<Capture>) -> Result<()> {
        let started = Instant::now();
        let (Some(recorder), Some(sight)) = (&self.recorder, self.sight()) else {
            return Ok(());
        };
        if self.next_capture().is_none_or(|time| time > started) {
            return Ok(());
        }
        let has_room = recorder.waiting.load(Relaxed) < MAX_WAITING_PICTURES;
        let picture = has_room.then(|| capture(self)).transpose()?;
        if let Some(recorder) = &mut self.recorder {
            recorder.next_capture = started + FRAME_TIME.max(2 * started.elapsed());
            if let Some((sender, picture)) = recorder.pictures.as_ref().zip(picture) {
                recorder.waiting.fetch_add(1, Relaxed);
                recorder.captured = sight;
                // If the encoder has failed, `poll_recorder` says why.
                let _ = sender.send((started, picture));
            }
        }
        Ok(())
    }

    pub(super) fn poll_recorder(&mut self) {
        if let Some(outcome) = self.recorder.as_ref().and_then(|recorder| recorder.job.poll()) {
            self.recorder = None;
            self.report(outcome.map(|path| saved(&path)));
        }
    }

    /// Blocks until the film is whole. Returns what the user should be told.
    pub(super) fn finish_recording(&mut self) -> Option<String> {
        let Recorder { pictures, job, .. } = self.recorder.take()?;
        drop(pictures);
        Some(job.wait(Duration::MAX)?.map_or_else(|error| error.to_string(), |path| saved(&path)))
    }
}
