//! Identifies the selection or the whole pattern, on another thread.

use num_bigint::BigUint;
use serde_json::Value;

use super::GridController;
use crate::analysis::census::ObjectClassifier;
use crate::analysis::identify::Identification;
use crate::analysis::identify::period_map::PeriodMap;
use crate::error::Result;
use crate::geometry::{Grid, Rectangle, corner_of};
use crate::interrupt::Interrupt;
use crate::platform::Instant;
use crate::viewer::control::commands::{HostRequest, Identifying};
use crate::viewer::control::job::{Job, POLL_INTERVAL};
use crate::viewer::control::numbers::readable;
use crate::world::World;
use crate::world::setup::InitialState;

/// More cells than this do not fit in the box that `identify` searches for a period.
const MAX_CELLS: u64 = 1 << 23;

/// What was identified.
#[derive(Clone)]
pub(in crate::viewer) struct Subject {
    is_a_selection: bool,
    revision: u64,
    pub(super) generation: BigUint,
    /// Of its live cells.
    pub(super) bounds: Rectangle,
}

pub(in crate::viewer) struct Identity {
    pub subject: Subject,
    pub found: Identification,
    pub map: Option<PeriodMap>,
    rle: String,
    /// Tells it from every other.
    pub time: Instant,
}

#[derive(Default)]
pub(in crate::viewer) struct Identifier {
    pub identity: Option<Identity>,
    job: Option<Job<Result<Identity>>>,
    pub(super) next_poll: Option<Instant>,
    /// Whether the camera is to be locked on what the job finds.
    locks_camera: bool,
}

impl Identifier {
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }
}

impl Identity {
    pub fn heading(&self) -> String {
        let what = if self.subject.is_a_selection { "The selection" } else { "The whole pattern" };
        format!("{what}, at generation {}", readable(&self.subject.generation))
    }

    /// Whether the world has been stepped or edited since.
    pub fn is_outdated(&self, grid: &GridController) -> bool {
        self.subject.revision != grid.history().revision()
    }

    /// The name and the text of each fact that applies.
    pub fn facts(&self) -> Vec<(String, String)> {
        let fact = |(key, value): (&str, Value)| {
            let text = match value {
                Value::Null => return None,
                Value::String(text) => text,
                Value::Number(number) if number.is_f64() => format!("{:.2}", number.as_f64()?),
                other => other.to_string(),
            };
            Some((key.replace('_', " "), text))
        };
        self.found.readable_facts().into_iter().filter_map(fact).collect()
    }
}

impl GridController {
    pub(super) fn execute_identifying(
        &mut self,
        command: Identifying,
    ) -> Result<Option<HostRequest>> {
        let identity = self.identifier.identity.as_ref();
        let identity =
            identity.ok_or_else(|| invalid!("nothing has been identified; press Shift+I"));
        let (what, text) = match command {
            Identifying::Identify => {
                return self.identify(false).map(|()| Some(HostRequest::ShowIdentity));
            }
            Identifying::LockCamera if self.ship_lock.take().is_some() => return Ok(None),
            Identifying::LockCamera => return self.identify(true).map(|()| None),
            Identifying::CopyApgcode => {
                let none = || invalid!("only a still life, an oscillator or a ship has an apgcode");
                ("apgcode", identity?.found.apgcode.clone().ok_or_else(none)?)
            }
            Identifying::CopyRle => ("RLE", identity?.rle.clone()),
        };
        self.view.tell(format!("copied the {what}"));
        Ok(Some(HostRequest::SetClipboard(text)))
    }

    fn identify(&mut self, locks_camera: bool) -> Result<()> {
        let (world, is_a_selection) = (self.world(), self.editor.selection.is_some());
        ObjectClassifier::check(world.rule())?;
        let too_many = || invalid!("that is more than 2^23 live cells; select a part to identify");
        if !is_a_selection && world.population_big()? > MAX_CELLS.into() {
            return Err(too_many());
        }
        let bounds = self.live_part(&self.selected_or_all()?)?;
        let clip = world.copy(&bounds)?;
        if clip.population() > MAX_CELLS {
            return Err(too_many());
        }
        // A selection is taken alone on the plane. The whole pattern may depend on its grid.
        let start = match is_a_selection {
            true => {
                world.isolate(&clip, &corner_of(&bounds))?.0.converted(world.rule(), Grid::PLANE)?
            }
            false => InitialState { noise: None, ..world.converted(world.rule(), world.grid())? },
        };
        let subject = Subject {
            is_a_selection,
            revision: self.history().revision(),
            generation: world.generation_big().clone(),
            bounds,
        };
        let rle = self.rle_of(&clip)?;
        let job = Job::spawn(Interrupt::new(), move |interrupt| {
            let copy =
                World::builder().interrupt(interrupt).without_gpu_search().build_from(&start)?;
            let (found, map) = copy.identify_with_map()?;
            Ok(Identity { subject, found, map, rle, time: Instant::now() })
        });
        self.identifier = Identifier {
            identity: None,
            job: Some(job),
            next_poll: Some(Instant::now()),
            locks_camera,
        };
        if locks_camera {
            self.view.tell("looking for a ship…");
        }
        Ok(())
    }

    pub(super) fn poll_identification(&mut self) -> Result<()> {
        let Some(done) = self.identifier.job.as_ref().and_then(Job::poll) else {
            self.identifier.next_poll =
                self.identifier.is_busy().then(|| Instant::now() + POLL_INTERVAL);
            return Ok(());
        };
        (self.identifier.job, self.identifier.next_poll) = (None, None);
        self.identifier.identity = Some(done?);
        if self.identifier.locks_camera { self.lock_on_identified_ship() } else { Ok(()) }
    }
}
