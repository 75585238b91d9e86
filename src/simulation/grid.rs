//! A rule on a square grid as a [`Simulation`]: a world with its history, and in a headless run
//! with cycle detection and audits.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::json_integer;
use super::lineage;
use super::twin::Twin;
use super::{Chart, Simulation, StepRequest};
use super::{RowRequest, grid_rows};
use crate::analysis::audit::Audit;
use crate::analysis::census::{Object, ObjectClassifier};
use crate::analysis::settle::{CycleDetector, Settled};
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
use crate::format::checkpoint::{RunProgress, SeriesMark};
use crate::format::save::Format;
use crate::geometry::{Grid, Rectangle, last_generation};
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::pattern::tile_map::TileMap;
use crate::pattern::turnover::TurnoverSeries;
use crate::render::camera::Camera;
use crate::render::scene::Scene;
use crate::world::World;
use crate::world::history::HistoryPolicy;
use crate::world::setup::InitialState;
use crate::world::timeline::{NEVER_CANCELLED, RunObserver, Timeline};

const HAMMING: &str = "hamming";

pub(crate) struct GridRunOptions {
    /// The last generation, or the cap.
    pub end: BigUint,
    pub until_settled: bool,
    pub is_audited: bool,
    /// Whether a checkpoint or the cells may be saved.
    pub is_saved: bool,
}

pub(crate) struct GridSimulation {
    pub timeline: Timeline<'static>,
    detector: Option<CycleDetector>,
    /// Since when only still lifes, oscillators and ships that never collide remain, if that is
    /// known.
    ash: Option<Settled>,
    /// Whether that ends the run. On a finite grid the cells must also repeat by the cap.
    has_settled: bool,
    audit: Option<Audit>,
    soup: Option<(Soup, Symmetry)>,
    /// As it was when the run began.
    progress: RunProgress,
    pub twin: Option<Twin>,
    /// What the last step has counted: its last generation, or all.
    counted_row: Option<StringRecord>,
    counted: Option<TurnoverSeries>,
    /// The generation to save after an error. Cycle detection may have left the world at another.
    rescue_generation: BigUint,
    has_warned_of_memory: bool,
}

impl GridSimulation {
    pub fn new(timeline: Timeline<'static>) -> Self {
        Self {
            rescue_generation: timeline.generation().clone(),
            timeline,
            detector: None,
            ash: None,
            has_settled: false,
            audit: None,
            soup: None,
            progress: RunProgress::default(),
            twin: None,
            counted_row: None,
            counted: None,
            has_warned_of_memory: false,
        }
    }

    /// For a headless run. The world has just been made from `start`.
    pub fn for_run(
        world: World,
        start: &InitialState,
        GridRunOptions { end, until_settled, is_audited, is_saved }: GridRunOptions,
        observer: RunObserver<'static>,
    ) -> Result<Self> {
        let policy = if until_settled { HistoryPolicy::Search } else { HistoryPolicy::Recovery };
        let mut this = Self::new(Timeline::new(world, start.clone(), policy, observer));
        let timeline = &mut this.timeline;
        timeline.prepare(&(end - &start.generation))?;
        this.soup = start.first_soup();
        if is_saved {
            this.progress = timeline.retry_on_device_loss(|timeline| {
                lineage::progress_of(start, timeline.world(), until_settled)
            })?;
        }
        this.audit = is_audited.then(Audit::new);
        this.detector = until_settled.then(|| CycleDetector::new(timeline.world()));
        if let Some((detector, checkpoint)) =
            this.detector.as_mut().zip(lineage::settling_checkpoint(start))
        {
            detector.restore_samples(&checkpoint.head.progress.samples);
            lineage::origin_of(start)?
                .into_iter()
                .for_each(|origin| timeline.history.prepend_start(origin));
        }
        Ok(this)
    }

    pub fn world(&self) -> &World {
        self.timeline.world()
    }

    pub fn ash(&self) -> Option<&Settled> {
        self.ash.as_ref()
    }

    pub fn settled(&self) -> Option<&Settled> {
        self.ash().filter(|_| self.has_settled)
    }

    pub fn audited_patches(&self) -> Option<u64> {
        self.audit.as_ref().map(|audit| audit.count)
    }

    /// Why the last check could not tell whether the world has settled.
    pub fn census_error(&self) -> Option<&str> {
        self.detector.as_ref()?.census_error.as_deref()
    }

    /// Reuses the cycle detector's classifier, which has cached most of the objects.
    pub fn census(&mut self) -> Result<Vec<Object>> {
        let cells = self.timeline.retry_on_device_loss(|timeline| TileMap::of(timeline.world()))?;
        let classifier = match self.detector.as_mut().and_then(|it| it.classifier.as_mut()) {
            Some(classifier) => classifier,
            None => &mut ObjectClassifier::new(self.timeline.world().rule())?,
        };
        let period = self.ash.as_ref().map(|ash| &ash.period);
        Ok(classifier.census(cells, period, self.timeline.observer.cancelled)?.objects())
    }

    /// Whether this checkpoint is from the same run, and not later than `generation`.
    pub fn supersedes(&self, path: &Path, generation: &BigUint) -> bool {
        lineage::is_outdated(path, &self.progress, generation)
    }

    /// Saves in the format that the name asks for. With no path, writes RLE to standard output.
    pub fn save_cells(&mut self, path: Option<&Path>, series: SeriesMark) -> Result<()> {
        let (lineage, series) = (self.progress.lineage, SeriesMark { every: None, ..series });
        let progress = RunProgress { lineage, series, ..RunProgress::default() };
        self.timeline.retry_on_device_loss(|timeline| match path {
            Some(path) => {
                timeline.world().save_unless(path, &progress, timeline.observer.cancelled)
            }
            None => {
                let mut text = BufWriter::new(io::stdout());
                let written = timeline.world().export(Format::RLE, &mut text);
                written.and_then(|()| text.flush()).map_err(Error::writing("-".as_ref()))
            }
        })
    }

    /// As [`Simulation::step`], and counts so many `kinds` of cell in each generation.
    pub fn step_counting(
        &mut self,
        request: &StepRequest,
        kinds: Option<usize>,
    ) -> Result<Option<String>> {
        let goal = self.timeline.generation() + &request.most;
        let detector = self.detector.as_ref().filter(|_| self.ash.is_none());
        let horizon = detector.map(|detector| detector.horizon(&self.timeline));
        let horizon = horizon.as_ref().unwrap_or(&request.horizon);
        let ends_in_a_row = request.rows == RowRequest::AtTheEnd;
        let is_counted = ends_in_a_row && request.most == 1_u8.into();
        let stop = if ends_in_a_row && !is_counted { &goal - 1_u8 } else { goal.clone() };
        let stops = [
            detector.map(CycleDetector::next_sample),
            self.audit.as_ref().and_then(Audit::next_stop),
        ];
        let stop = stops.into_iter().flatten().fold(&stop, Ord::min);
        (self.counted_row, self.counted) = self.timeline.retry_on_device_loss(|timeline| {
            let mut series = kinds.map(TurnoverSeries::new);
            timeline.advance_some(stop, horizon, series.as_mut())?;
            let has_arrived = is_counted && *timeline.generation() == goal;
            Ok((
                has_arrived.then(|| grid_rows::present_row(timeline.world(), true)).transpose()?,
                series,
            ))
        })?;
        self.twin.iter_mut().try_for_each(|twin| twin.follow(self.timeline.world()))?;
        self.take_rollback().map_or(Ok(()), |generation| self.roll_back(&generation))?;
        let warns = self.world().cells().is_short_of_memory()
            && !std::mem::replace(&mut self.has_warned_of_memory, true);
        let warning = "longer jumps do not fit in the memory limit, so this may take very long";
        Ok(warns.then(|| warning.to_owned()))
    }

    /// The counts of the generations that `step_counting` has just stepped.
    pub fn counted(&self) -> Option<&TurnoverSeries> {
        self.counted.as_ref()
    }

    /// The generation since which the results of the world or its twin are in doubt, if they are.
    fn take_rollback(&mut self) -> Option<BigUint> {
        let of_twin = self.twin.as_mut().and_then(|twin| twin.timeline.take_rollback());
        self.timeline.take_rollback().into_iter().chain(of_twin).min()
    }

    /// The distance of its twin, if it has one. A resumed run may find that it had settled before that began.
    fn hamming(&mut self) -> Result<Option<u64>> {
        let mut twin =
            self.twin.as_mut().filter(|twin| twin.timeline.first() <= self.timeline.generation());
        self.timeline.retry_on_device_loss(|timeline| {
            twin.as_mut().map(|twin| twin.hamming(timeline.world())).transpose()
        })
    }

    /// After a silent fault of the device, rolls back to before the results that it may have
    /// corrupted.
    fn roll_back(&mut self, generation: &BigUint) -> Result<()> {
        self.rescue_generation.clone_from(generation);
        let world = self.timeline.seek(generation)?;
        self.detector.iter_mut().for_each(|detector| detector.reset(world));
        self.audit.iter_mut().for_each(Audit::forget_prediction);
        (self.ash, self.has_settled, self.counted_row, self.counted) = (None, false, None, None);
        Ok(())
    }

    fn analyse_once(&mut self, end: &BigUint) -> Result<()> {
        let Self { timeline, detector, audit, ash, has_settled, .. } = self;
        let now = timeline.generation().clone();
        timeline.retry_on_device_loss(|timeline| {
            audit.iter_mut().try_for_each(|audit| audit.poll(timeline.world(), end))?;
            let detector = detector.as_mut().filter(|_| ash.is_none());
            let Some(found) = detector.map_or(Ok(None), |detector| detector.poll(timeline, end))?
            else {
                return Ok(());
            };
            let is_final =
                !timeline.world().grid().is_finite() || &found.generation + &found.period <= *end;
            if is_final {
                audit.iter_mut().try_for_each(|audit| audit.check_now(timeline))?;
            } else {
                timeline.seek(&now)?;
            }
            (*ash, *has_settled) = (Some(found), is_final);
            Ok(())
        })
    }
}

impl Simulation for GridSimulation {
    fn title(&self) -> String {
        format!("{} on a {}", self.world().rule(), self.grid())
    }

    fn grid(&self) -> Grid {
        self.world().grid()
    }

    fn generation_big(&self) -> BigUint {
        self.timeline.generation().clone()
    }

    fn population(&mut self) -> Result<BigUint> {
        self.timeline.retry_on_device_loss(|timeline| timeline.world().population_big())
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        let kinds = self.world().rule().counted_kinds();
        self.step_counting(request, (request.rows == RowRequest::Throughout).then_some(kinds))
    }

    fn is_over(&self) -> bool {
        self.has_settled || *self.timeline.generation() == last_generation()
    }

    fn scene(&self) -> Scene<'_> {
        Scene::Cells(self.world())
    }

    fn report(&mut self) -> Result<Value> {
        let seed = self.soup.map(|(soup, _)| soup.seed);
        let mut report = self.timeline.retry_on_device_loss(|timeline| {
            let world = timeline.world();
            Ok(json!({
                "generation": json_integer(world.generation_big()),
                "population": json_integer(&world.population_big()?),
                "rule": world.rule().to_string(),
                "topology": world.topology().to_string(),
                "width": Some(world.width()).filter(|&cells| cells != 0),
                "height": Some(world.height()).filter(|&cells| cells != 0),
                "seed": seed,
                "engine": world.engine().to_string(),
                "adapter": world.adapter(),
                "hash": world.hash()?, }))
        })?;
        if let Some(Noise { synchrony, flips, seed }) = self.world().randomness() {
            (report["synchrony"], report["noise"], report["noise_seed"]) =
                (json!(synchrony), json!(flips), json!(seed));
        }
        self.hamming()?.into_iter().for_each(|cells| report["hamming"] = json!(cells));
        Ok(report)
    }

    fn columns(&self) -> Vec<String> {
        grid_rows::columns(self.world())
            .chain(self.twin.as_ref().map(|_| HAMMING.to_owned()))
            .collect()
    }

    /// The density along an infinite side and the distance of a twin need the cells themselves.
    fn has_rows_without_stops(&self) -> bool {
        self.grid().is_finite() && self.twin.is_none()
    }

    fn row(&mut self, generation: &BigUint) -> Result<StringRecord> {
        let counted = self
            .counted
            .as_ref()
            .and_then(|series| grid_rows::counted_row(self.world(), series, generation));
        let mut row = match counted.or_else(|| self.counted_row.take()) {
            Some(row) => row,
            None => self
                .timeline
                .retry_on_device_loss(|timeline| grid_rows::present_row(timeline.world(), false))?,
        };
        if self.twin.is_some() {
            row.extend(self.hamming()?.map(|cells| cells.to_string()));
        }
        Ok(row)
    }

    fn charts(&self) -> Vec<Chart> {
        let states = (1..self.world().rule().counted_kinds())
            .map(|state| (format!("state {state}"), format!("population_{state}")));
        let all = ("all".to_owned(), "population".to_owned());
        let changes = ["births", "deaths"].map(|name| (name.to_owned(), name.to_owned()));
        let mut charts = vec![
            Chart {
                y_name: "population",
                lines: [all].into_iter().chain(states).collect(),
                skips_first_row: false,
            },
            // The first row of a run has had no step.
            Chart { y_name: "cells per generation", lines: changes.into(), skips_first_row: true },
        ];
        let lines = vec![(String::new(), HAMMING.to_owned())];
        charts.extend(self.twin.as_ref().map(|_| Chart {
            y_name: "cells that differ",
            lines,
            skips_first_row: false,
        }));
        charts
    }

    fn aim(&self, camera: &mut Camera, max_scale: f64) -> Result<()> {
        if self.is_followed() {
            self.follow_target()?.inspect(|bounds| camera.fit(bounds, max_scale));
        }
        Ok(())
    }

    fn is_followed(&self) -> bool {
        !self.grid().is_finite()
    }

    fn follow_target(&self) -> Result<Option<Rectangle>> {
        self.world().bounds()
    }

    fn save_checkpoint(&mut self, path: &Path, series: &SeriesMark) -> Result<()> {
        let now = self.generation_big();
        let hashes = self.detector.iter().flat_map(CycleDetector::hashes);
        let samples = hashes.filter(|(generation, _)| *generation <= now).collect();
        let twin = self.twin.as_mut().map(|twin| twin.saved(self.timeline.world())).transpose()?;
        let progress =
            RunProgress { series: series.clone(), samples, twin, ..self.progress.clone() };
        self.timeline.retry_on_device_loss(|timeline| {
            AtomicFile::write(path, |file| {
                timeline.world().write_checkpoint(file, self.soup, &progress)
            })
        })
    }

    fn analyse(&mut self, end: &BigUint) -> Result<()> {
        self.rescue_generation = self.generation_big();
        self.analyse_once(end)?;
        while let Some(generation) = self.timeline.take_rollback() {
            self.roll_back(&generation)?;
            self.analyse_once(end)?;
        }
        self.rescue_generation = self.generation_big();
        Ok(())
    }

    fn verify(&mut self) -> Result<bool> {
        let of_twin = self.twin.as_mut().map_or(Ok(None), |twin| twin.timeline.audit())?;
        let doubted = self.timeline.audit()?.into_iter().chain(of_twin).min();
        doubted.map_or(Ok(false), |generation| self.roll_back(&generation).map(|()| true))
    }

    fn prepare_rescue(&mut self) -> Result<()> {
        self.timeline.observer.cancelled = &NEVER_CANCELLED;
        self.timeline
            .retry_on_device_loss(|timeline| timeline.seek(&self.rescue_generation).map(drop))
    }

    fn device_fault(&self) -> Option<String> {
        self.world().device_fault().map(|fault| fault.to_string())
    }

    fn change_device(&mut self, gpu: Option<Arc<Gpu>>) -> Result<Option<String>> {
        self.timeline.change_device(gpu).map(|()| None)
    }
}
