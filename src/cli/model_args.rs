//! What `penrose`, `sprout` and `play` have in common: a run without a window, and its files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use num_bigint::BigUint;
use serde_json::{Value, json};

use super::console::{self, Progress};
use super::looks::ColourOptions;
use super::{Failure, Outcome, findings, interrupt, values};
use crate::amounts;
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::experiment::model_run::{self, Easel, ModelRun, Scribe};
use crate::experiment::plot;
use crate::experiment::series::Series;
use crate::experiment::slot::Slot;
use crate::film::{FILM_GENERATIONS, Film, MAX_FRAMES, Medium};
use crate::format::atomic::AtomicFile;
use crate::models::Model;
use crate::render::camera::Camera;
use crate::render::lattice::Lattice;
use crate::render::region::Region;
use crate::world::saturated;

/// So that no count overflows.
const LAST_GENERATION: u64 = 1 << 60;

#[derive(Args)]
#[command(next_help_heading = "Without a window")]
pub(super) struct ModelArguments {
    /// Run this many generations more, such as 1000 or 1e6
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    gens: Option<u64>,

    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,

    /// A .png of the end, or a film of the run: a .gif, or with ffmpeg an .mp4 or .webm
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,

    /// Write a series of counts as the run goes; - is standard output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,

    /// Draw that series, as .svg or .png
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    /// The generations from one row or frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = values::interval)]
    every: Option<BigUint>,

    /// The size of the picture [default: the shape of the region or world, up to 1024 a side]
    #[arg(long, value_name = "N|WxH", requires = "out", value_parser = amounts::size)]
    pixels: Option<(u64, u64)>,

    /// What to show, by its top-left position and size, or `all`; 0,0 is the middle
    #[arg(long, value_name = "X,Y,W,H", requires = "out", allow_hyphen_values = true, value_parser = values::region)]
    region: Option<Region>,

    /// Frames a second
    #[arg(long, value_name = "N", default_value = "25", value_parser = clap::value_parser!(u32).range(1..=240))]
    fps: u32,

    /// For drawing and for a tiling: part of a name, or a number, from `toruslife adapters`
    #[arg(long, value_name = "NAME", help_heading = "Looks")]
    pub adapter: Option<String>,

    #[command(flatten)]
    pub colours: ColourOptions,
}

/// What a subcommand adds to the options.
pub(super) struct Extras<M> {
    /// Without `--gens`.
    pub generations: Option<u64>,
    /// If the model comes from a checkpoint: the `--every` of that.
    pub resumed: Option<Option<u64>>,
    pub checkpoint: Option<(Slot, Scribe<M>)>,
    /// A device that is open already.
    pub gpu: Option<Arc<Gpu>>,
}

impl<M> Default for Extras<M> {
    fn default() -> Self {
        Self { generations: None, resumed: None, checkpoint: None, gpu: None }
    }
}

impl ModelArguments {
    pub fn is_headless(&self) -> bool {
        self.gens.is_some() || self.json || self.files().iter().any(|(_, path)| path.is_some())
    }

    pub fn files(&self) -> [(&'static str, Option<&PathBuf>); 3] {
        [("--out", self.out.as_ref()), ("--csv", self.csv.as_ref()), ("--plot", self.plot.as_ref())]
    }

    fn is_film(&self) -> Result<bool> {
        Ok(self
            .out
            .as_deref()
            .map(Medium::of_path)
            .transpose()?
            .is_some_and(|medium| medium != Medium::Png))
    }

    /// Where the camera looks, unless the model is to aim it.
    fn easel(&self, model: &impl Model, gpu: Option<Arc<Gpu>>) -> Result<Option<Easel>> {
        let Some(path) = &self.out else {
            return Ok(None);
        };
        let (medium, region) =
            (Medium::of_path(path)?, self.region.as_ref().unwrap_or(&Region::All));
        medium.check_rate(self.fps)?;
        AtomicFile::check(path)?;
        let size = medium.checked_size(
            self.pixels.unwrap_or_else(|| region.usual_pixels(model.grid(), Lattice::Square)),
        )?;
        let mut camera = Camera::new(model.grid(), Lattice::Square, size);
        if let Region::Cells(cells) = region {
            camera.show(cells);
        }
        let gpu =
            gpu.map_or_else(|| Gpu::open_if_any(self.adapter.as_deref()), |gpu| Ok(Some(gpu)))?;
        if gpu.is_none() {
            console::note("with no graphics adapter, the picture has no lines");
        }
        Ok(Some(Easel::new(gpu.as_ref(), camera, self.colours.resolve())))
    }

    fn aim(&self, model: &impl Model, easel: &mut Option<Easel>) {
        easel
            .iter_mut()
            .filter(|_| self.region.is_none())
            .for_each(|easel| model.aim(&mut easel.camera));
    }

    /// Runs the model and writes its files. `conclude` may add to the report, which is then printed.
    pub fn run<M: Model>(
        &self,
        model: &mut M,
        extras: Extras<M>,
        conclude: impl FnOnce(&M, &mut Value) -> Result<()>,
    ) -> Outcome {
        let (first, is_film) = (model.generation(), self.is_film()?);
        let generations = self.gens.or(extras.generations).unwrap_or(if is_film {
            FILM_GENERATIONS.into()
        } else {
            0
        });
        let every = self.every.as_ref().map(saturated).or(extras.resumed.flatten()).unwrap_or(1);
        let end = first.checked_add(generations).filter(|&end| end <= LAST_GENERATION);
        let end = end.ok_or_else(|| {
            Error::Invalid("the run would pass the limit of 2^60 generations".to_owned())
        })?;
        if is_film && generations / every >= MAX_FRAMES {
            return Err(Error::Invalid(format!(
                "the film would pass the limit of {MAX_FRAMES} frames; give a larger --every"
            ))
            .into());
        }
        findings::check_apart(&self.files())?;
        self.plot.iter().try_for_each(|path| plot::check(path))?;
        let mut easel = self.easel(model, extras.gpu)?;
        let mut film = None;
        if is_film {
            self.aim(model, &mut easel);
            if let Some((path, easel)) = self.out.as_ref().zip(easel.as_mut()) {
                easel.following = self.region.is_none().then(|| Duration::from_secs(1) / self.fps);
                film =
                    Some((Film::create(path, easel.camera.pixels(), self.fps, MAX_FRAMES)?, easel));
            }
        }
        let (checkpoint, new_csv) =
            (extras.checkpoint, self.csv.as_deref().filter(|_| extras.resumed.is_none()));
        checkpoint
            .iter()
            .try_for_each(|(slot, _)| findings::spare_an_earlier_run(slot, new_csv))?;
        let series = (self.csv.is_some() || self.plot.is_some()).then(|| {
            Series::open(
                model_run::header::<M>(),
                every.into(),
                self.csv.as_deref(),
                self.plot.is_some(),
            )
        });
        let hold = checkpoint.as_ref().map(|_| interrupt::Hold::new());
        let mut run = ModelRun {
            model,
            end,
            every,
            series: series.transpose()?,
            film,
            checkpoint,
            listener: interrupt::LISTENER,
        };
        let mut progress = Progress::new(generations, "generations");
        let stepped = run.finish(extras.resumed.is_some(), |done| progress.set(done));
        drop((progress, hold));
        let plotted = run
            .plot()
            .zip(self.plot.as_ref())
            .filter(|_| stepped.is_ok())
            .map_or(Ok(()), |(plot, path)| plot.save(path));
        drop(run);

        let finish = || {
            let (stepping, mut report) = (stepped?, model.report());
            report["seconds"] = json!(stepping.as_secs_f64());
            conclude(model, &mut report)?;
            self.aim(model, &mut easel);
            let still = self.out.as_ref().zip(easel).filter(|_| !is_film);
            let drawn = still
                .map_or(Ok(()), |(path, mut easel)| easel.save(model, path, interrupt::LISTENER));
            // The figures of a long run are worth having even if a file could not be written.
            let printed = findings::print(report, None, self.json, self.csv.as_deref());
            plotted.and(drawn).map_err(Failure::Error).and(printed)
        };
        match finish() {
            Err(Failure::Error(error)) if error.is_interruption() => {
                Err(Failure::Interrupted(format!("at generation {}", model.generation())))
            }
            outcome => outcome,
        }
    }
}
