//! Keeps a census of the world while its objects are marked and listed.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use super::GridController;
use super::preview::{Quad, outlines};
use crate::analysis::census::{Census, Object, ObjectClassifier, ObjectKind, Species};
use crate::error::Result;
use crate::geometry::{Grid, Rectangle};
use crate::interrupt::Interrupt;
use crate::pattern::tile_map::{CellPos, TileMap};
use crate::platform::Instant;
use crate::rule::colour::Colour;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{HostRequest, Objects, View};
use crate::viewer::control::job::{Job, POLL_INTERVAL};
use crate::viewer::control::monitor::throttled;

/// The most objects to mark, rarest first: below one pixel per cell, where more would hide the
/// world, and above it.
const MAX_MARKS: [usize; 2] = [1500, 40_000];

/// The lowest zoom after a jump to an object.
const JUMP_SCALE: f64 = 8.0;

/// From the palette of Okabe and Ito, which is safe for colour-blind users.
pub(in crate::viewer) fn colour_of(kind: ObjectKind) -> Option<Colour> {
    match kind {
        ObjectKind::StillLife => Some([86, 180, 233]),
        ObjectKind::Oscillator => Some([240, 228, 66]),
        ObjectKind::Ship => Some([255, 96, 24]),
        ObjectKind::Unsettled => None,
    }
}

/// All objects of one species, each as two corners of its bounding box.
pub(in crate::viewer) struct SpeciesEntry {
    pub object: Object,
    boxes: Vec<[CellPos; 2]>,
}

pub(in crate::viewer) struct CensusListing {
    pub generation: BigUint,
    /// The rarest first.
    pub entries: Vec<SpeciesEntry>,
    grid: Grid,
}

fn entries_of(census: &Census) -> Vec<SpeciesEntry> {
    let mut boxes: BTreeMap<&Species, Vec<[CellPos; 2]>> = BTreeMap::new();
    census
        .located_objects()
        .for_each(|(species, corners)| boxes.entry(species).or_default().push(corners));
    let entry = |(species, boxes): (&Species, Vec<[CellPos; 2]>)| SpeciesEntry {
        object: species.to_object(boxes.len() as u64),
        boxes,
    };
    let mut entries: Vec<SpeciesEntry> = boxes.into_iter().map(entry).collect();
    entries.sort_by_key(|entry| (entry.object.kind == ObjectKind::Unsettled, entry.object.count));
    entries
}

fn rectangle_of([first, last]: [CellPos; 2], grid: Grid) -> Rectangle {
    let position = |pos: CellPos, axis: usize| pos[axis] + i128::from(grid.corner()[axis]);
    [0, 1].map(|axis| position(first, axis).into()..(position(last, axis) + 1).into())
}

/// The census that is shown.
#[derive(Default)]
pub(super) struct Highlight {
    pub(super) listing: Option<CensusListing>,
    job: Option<Job<Result<CensusListing>>>,
    /// The revision of the newest census, and when the next may begin.
    revision: Option<u64>,
    next: Option<Instant>,
    /// The object that was jumped to last, by its apgcode and number.
    visited: Option<(String, usize)>,
}

impl GridController {
    pub fn highlights(&self) -> bool {
        self.highlight.is_some()
    }

    pub(in crate::viewer) fn listing(&self) -> Option<&CensusListing> {
        self.highlight
            .as_ref()?
            .listing
            .as_ref()
            .filter(|listing| listing.grid == self.world().grid())
    }

    pub(super) fn execute_objects(&mut self, command: Objects) -> Result<Option<HostRequest>> {
        match command {
            Objects::Highlight if self.highlight.take().is_some() => {}
            Objects::Highlight => {
                ObjectClassifier::check(self.world().rule())?;
                // The marks of a running world lag behind it.
                self.pause();
                self.highlight = Some(Highlight::default());
                return Ok(Some(HostRequest::ListObjects));
            }
            Objects::JumpTo(apgcode) => self.jump(Some(apgcode)),
            Objects::JumpToNext => self.jump(None),
        }
        Ok(None)
    }

    /// Jumps to the next object with this apgcode, or with `None` to the next species in the list.
    fn jump(&mut self, apgcode: Option<String>) {
        let Some(Highlight { listing: Some(listing), visited, .. }) = &mut self.highlight else {
            return;
        };
        let place = |apgcode: &String| {
            listing.entries.iter().position(|entry| entry.object.apgcode == *apgcode)
        };
        let last = visited.as_ref().and_then(|(apgcode, number)| Some((place(apgcode)?, *number)));
        let (index, number) = match (apgcode.as_ref().and_then(place), last) {
            (Some(index), Some((last, number))) if index == last => (index, number + 1),
            (Some(index), _) => (index, 0),
            (None, last) => {
                (last.map_or(0, |(last, _)| last + 1) % listing.entries.len().max(1), 0)
            }
        };
        let Some(SpeciesEntry { object, boxes }) = listing.entries.get(index) else {
            return;
        };
        let number = number % boxes.len();
        *visited = Some((object.apgcode.clone(), number));
        let middle =
            rectangle_of(boxes[number], listing.grid).map(|cells| (cells.start + cells.end) >> 1);
        let text = format!("{}, {} of {}", describe(object), number + 1, boxes.len());
        self.view.camera.look_at_middle(self.view.camera.scale().max(JUMP_SCALE));
        self.view.apply(View::CentreOn(middle));
        self.view.tell(text);
    }

    /// The objects in view, the commonest first.
    pub fn object_marks(&self) -> Vec<(Quad, Colour)> {
        let Some(listing) = self.listing() else {
            return Vec::new();
        };
        let (grid, seen) = (listing.grid, self.view.camera.seen());
        let seen = [0, 1].map(|axis| {
            [&seen[axis].start, &seen[axis].end]
                .map(|at| i128::try_from(at - grid.corner()[axis]).unwrap_or(i128::MAX / 2))
        });
        let is_seen = |&&[first, last]: &&[CellPos; 2]| {
            (0..2).all(|axis| {
                let ([start, end], side) = (seen[axis], i128::from(grid.sides()[axis]));
                let ahead = last[axis] - start;
                let ahead =
                    ahead.checked_rem_euclid(side).filter(|_| grid.wraps()).unwrap_or(ahead);
                (0..end - start + last[axis] - first[axis]).contains(&ahead)
            })
        };
        let marks = listing.entries.iter().flat_map(|SpeciesEntry { object, boxes }| {
            let boxes =
                boxes.iter().filter(is_seen).zip(colour_of(object.kind).into_iter().cycle());
            boxes.flat_map(|(&corners, colour)| {
                outlines(&self.view.camera, &rectangle_of(corners, grid))
                    .into_iter()
                    .map(move |outline| (outline, colour))
            })
        });
        let mut marks: Vec<(Quad, Colour)> =
            marks.take(MAX_MARKS[usize::from(self.view.camera.scale() >= 1.0)]).collect();
        marks.reverse();
        marks
    }

    /// When `update_census` next has something to do.
    pub(super) fn next_census(&self) -> Option<Instant> {
        let is_stale =
            |shown: &&Highlight| shown.job.is_some() || shown.revision != Some(self.revision());
        self.highlight
            .as_ref()
            .filter(is_stale)
            .map(|shown| shown.next.unwrap_or_else(Instant::now))
    }

    pub(super) fn update_census(&mut self) -> Result<()> {
        let (world, revision, started) =
            (self.simulation.world(), Some(self.revision()), Instant::now());
        let Some(shown) = &mut self.highlight else {
            return Ok(());
        };
        if let Some(done) = shown.job.as_ref().and_then(Job::poll) {
            (shown.listing, shown.job) = (Some(done?), None);
        }
        if shown.job.is_none() && shown.revision != revision && Some(started) >= shown.next {
            let (field, mut classifier) =
                (TileMap::of(world)?, ObjectClassifier::new(world.rule())?);
            let (generation, grid) = (world.generation_big().clone(), world.grid());
            let job = Job::spawn(Interrupt::new(), move |interrupt| {
                let entries = entries_of(&classifier.census(field, None, interrupt.flag())?);
                Ok(CensusListing { generation, entries, grid })
            });
            (shown.job, shown.revision) = (Some(job), revision);
            shown.next = Some(throttled(started));
        }
        if shown.job.is_some() {
            shown.next = shown.next.max(Some(started + POLL_INTERVAL));
        }
        Ok(())
    }
}

/// As in `glider, (1,1)c/4 ship, xq4_153`.
pub(in crate::viewer) fn describe(object: &Object) -> String {
    let Object { apgcode, kind, .. } = object;
    let motion = match (kind, object.period, object.velocity()) {
        (ObjectKind::Unsettled, ..) => return object.name.unwrap_or(apgcode).to_owned(),
        (_, _, Some(velocity)) => format!("{velocity} ship"),
        (ObjectKind::Oscillator, Some(period), _) => format!("period {period} oscillator"),
        _ => kind.to_string(),
    };
    let code: String =
        apgcode.chars().take(48).chain((apgcode.len() > 48).then_some('…')).collect();
    object.name.into_iter().chain([&*motion, &code]).collect::<Vec<&str>>().join(", ")
}
