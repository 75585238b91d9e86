//! The preview of what the world will be some generations after the floating paste is placed.

use std::sync::Arc;

use super::GridController;
use super::preview::PreviewCell;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rectangle, corner_of};
use crate::interrupt::Interrupt;
use crate::pattern::bitmap::Bitmap;
use crate::pattern::clip::Clip;
use crate::platform::Instant;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::PasteOptions;
use crate::viewer::control::job::{Job, POLL_INTERVAL};
use crate::viewer::control::monitor::throttled;

/// The numbers of generations that the keys go through.
pub(in crate::viewer) const PREVIEW_STEPS: [u32; 12] =
    [0, 1, 2, 4, 8, 15, 30, 60, 120, 240, 480, 960];

/// The preview reaches this many cells from the middle of the paste, as far as they are in view.
const RADIUS: u32 = 256;

/// If it has more live cells, it shows those nearest to the paste.
const MAX_CELLS: usize = 30_000;

/// Each with its offset from a corner, and its state.
type Cells = Vec<([i64; 2], u32)>;

struct Request {
    clip: Arc<Clip>,
    corner: Point,
    options: PasteOptions,
    shown: Rectangle,
    revision: u64,
}

impl PartialEq for Request {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.clip, &other.clip)
            && (&self.corner, self.options, &self.shown, self.revision)
                == (&other.corner, other.options, &other.shown, other.revision)
    }
}

/// The last result stays until the next is ready, so that it does not flicker.
#[derive(Default)]
pub(super) struct PastePreview {
    cells: Option<(Point, Cells)>,
    pub is_too_large: bool,
    newest: Option<Request>,
    job: Option<Job<Result<(Point, Cells)>>>,
    next: Option<Instant>,
}

/// Under a History rule, only the odd states are alive.
fn nearest_cells(cells: &Bitmap, middle: [i64; 2], has_history: bool) -> Cells {
    let mut live = Cells::new();
    for y in 0..cells.height() {
        cells.for_each_run(0, y, |columns, state| {
            live.extend(
                columns
                    .filter(|_| if has_history { state % 2 == 1 } else { state != 0 })
                    .map(|x| ([x.into(), y.into()], state)),
            );
        });
    }
    if live.len() > MAX_CELLS {
        let distance =
            |([x, y], _): &([i64; 2], u32)| (x - middle[0]).abs().max((y - middle[1]).abs());
        live.select_nth_unstable_by_key(MAX_CELLS, distance);
        live.truncate(MAX_CELLS);
    }
    live
}

impl GridController {
    pub(in crate::viewer) fn future_cells(&self) -> Vec<PreviewCell> {
        let shown = self.paste_preview.cells.iter().filter(|_| self.is_pasting());
        shown.flat_map(|(corner, cells)| self.on_screen(corner, cells.iter().copied(), 1)).collect()
    }

    fn preview_request(&self) -> Option<Request> {
        let options = self.editor.settings.paste;
        let (floating, corner) = self.floating().filter(|_| options.preview_generations > 0)?;
        let (clip, seen, grid) =
            (Arc::clone(floating.clip()), self.view.camera.seen(), self.world().grid());
        let shown: Rectangle = std::array::from_fn(|axis| {
            let (middle, side) = (&corner[axis] + clip.size()[axis] / 2, grid.sides()[axis]);
            let start = (&middle - RADIUS).max(seen[axis].start.clone());
            let end = (&middle + RADIUS).min(seen[axis].end.clone());
            match side {
                0 => start..end,
                // Each cell of a small torus is drawn in all its copies.
                _ if grid.wraps() => start.clone()..end.min(start + side),
                _ => {
                    start.max(grid.corner()[axis].into())
                        ..end.min((grid.corner()[axis] + i64::from(side)).into())
                }
            }
        });
        let is_seen = shown.iter().all(|range| !range.is_empty());
        is_seen.then(|| Request { clip, corner, options, shown, revision: self.revision() })
    }

    /// When `update_paste_preview` next has something to do.
    pub(super) fn next_paste_preview(&self) -> Option<Instant> {
        let preview = &self.paste_preview;
        let has_work = preview.job.is_some() || preview.newest != self.preview_request();
        has_work.then(|| preview.next.unwrap_or_else(Instant::now))
    }

    pub(super) fn update_paste_preview(&mut self) -> Result<()> {
        let (started, Some(request)) = (Instant::now(), self.preview_request()) else {
            self.paste_preview = PastePreview::default();
            return Ok(());
        };
        let has_history = self.has_history_rule();
        let (preview, world) = (&mut self.paste_preview, self.simulation.world());
        if let Some(done) = preview.job.as_ref().and_then(Job::poll) {
            preview.job = None;
            // A paste that cannot be placed there has no future.
            preview.is_too_large = done.as_ref().is_err_and(Error::is_lack_of_memory);
            preview.cells = done.ok();
        }
        if preview.job.is_none()
            && preview.newest.as_ref() != Some(&request)
            && Some(started) >= preview.next
        {
            let Request { clip, corner, options, shown, .. } = preview.newest.insert(request);
            let ahead = world.look_ahead(
                (clip, corner, options.mode),
                shown,
                options.preview_generations,
            )?;
            let first = corner_of(shown);
            let middle = [0, 1].map(|axis| {
                crate::geometry::clamped(&(&corner[axis] - &first[axis]))
                    + i64::from(clip.size()[axis] / 2)
            });
            preview.is_too_large = ahead.is_none();
            preview.cells.take_if(|_| ahead.is_none());
            preview.job = ahead.map(|ahead| {
                Job::spawn(Interrupt::new(), move |interrupt| {
                    Ok((first, nearest_cells(&ahead.run(interrupt)?, middle, has_history)))
                })
            });
            preview.next = Some(throttled(started));
        }
        if preview.job.is_some() {
            preview.next = preview.next.max(Some(started + POLL_INTERVAL));
        }
        Ok(())
    }
}
