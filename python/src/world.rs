//! The library's `World`, for `toruslife.World` to wrap.

use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, TryLockError};

use numpy::PyArray1;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use toruslife::{Error, Interrupt, PictureOptions, Result, SeriesSample};

use crate::arrays::{FlatArray, States, array, bytes, needs_words, with_slice};
use crate::call;
use crate::error::exception;
use crate::experiments::{identification, object};
use crate::integer::{BoundingBox, Int, bounding_box};
use crate::options::Options;
use crate::pattern::Pattern;

#[pyclass(frozen, module = "toruslife._native")]
pub struct World(Mutex<Slot>);

struct Slot {
    /// `None` after a panic, which may have left it in any state.
    world: Option<toruslife::World>,
    interrupt: Interrupt,
    /// In which process it was last used.
    forks: usize,
}

impl Slot {
    fn has_a_parents_device(&self) -> bool {
        self.forks != call::forks() && self.world.as_ref().is_some_and(|it| it.device().is_some())
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // The driver would wait for threads that this process lacks.
        if self.has_a_parents_device() {
            std::mem::forget(self.world.take());
        }
    }
}

/// The longest side in pixels, the theme, and the region if there is one.
type View = (u32, String, Option<(i64, i64, u32, u32)>);

fn picture_options((pixels, theme, region): View) -> PictureOptions {
    let options = PictureOptions::default().within(pixels).theme(&theme);
    region.into_iter().fold(options, |it, (x, y, width, height)| it.region(x, y, width, height))
}

impl World {
    pub fn start(
        py: Python,
        build: impl FnOnce(&Interrupt) -> Result<toruslife::World> + Send,
    ) -> PyResult<Self> {
        call::run(py, |interrupt| Ok(Self::of(build(interrupt)?, interrupt)))
    }

    fn of(world: toruslife::World, interrupt: &Interrupt) -> Self {
        let slot = Slot { world: Some(world), interrupt: interrupt.clone(), forks: call::forks() };
        Self(Mutex::new(slot))
    }

    /// Waits for any other thread that is using it.
    fn lock(&self, py: Python) -> PyResult<MutexGuard<'_, Slot>> {
        let mut slot = loop {
            call::enter(py)?;
            match self.0.try_lock() {
                Ok(slot) => break slot,
                Err(TryLockError::Poisoned(poisoned)) => break poisoned.into_inner(),
                Err(TryLockError::WouldBlock) if call::is_in_a_call() => {
                    return Err(PyRuntimeError::new_err(
                        "a signal handler cannot use a world that is at work; raise an exception \
                         there, and use the world where you catch it",
                    ));
                }
                Err(TryLockError::WouldBlock) => call::pause(py),
            }
            py.check_signals()?;
        };
        if slot.has_a_parents_device() {
            return Err(exception(Error::Forked));
        } else if slot.world.is_none() {
            return Err(PyRuntimeError::new_err("this world was lost to an earlier error"));
        }
        slot.forks = call::forks();
        Ok(slot)
    }

    /// For what the world knows without any work.
    fn get<T>(&self, py: Python, read: impl FnOnce(&toruslife::World) -> T) -> PyResult<T> {
        Ok(read(self.lock(py)?.world.as_ref().expect("the lock has checked it")))
    }

    fn run<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut toruslife::World) -> Result<T> + Send,
    ) -> PyResult<T> {
        let Slot { world: place, interrupt, .. } = &mut *self.lock(py)?;
        call::run_until(py, interrupt, false, || {
            let mut world = place.take().expect("the lock has checked it");
            let outcome = work(&mut world);
            *place = Some(world);
            outcome
        })
    }
}

#[pymethods]
impl World {
    /// Also returns what the user should be told.
    #[staticmethod]
    fn build(py: Python, options: &Options) -> PyResult<(Self, Vec<String>)> {
        call::run(py, |interrupt| {
            let builder = options.builder(interrupt)?;
            Ok((Self::of(builder.build()?, interrupt), builder.notes()?))
        })
    }

    #[staticmethod]
    fn resume(py: Python, path: PathBuf, options: &Options) -> PyResult<Option<Self>> {
        call::run(py, |interrupt| {
            Ok(options.builder(interrupt)?.resume(path)?.map(|world| Self::of(world, interrupt)))
        })
    }

    #[staticmethod]
    fn from_checkpoint(py: Python, data: &[u8], options: &Options) -> PyResult<Self> {
        Self::start(py, |interrupt| options.builder(interrupt)?.resume_from_bytes(data))
    }

    fn to_checkpoint<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &self.run(py, |world| world.to_checkpoint())?)
    }

    fn advance(&self, py: Python, generations: Int) -> PyResult<()> {
        let generations = generations.unsigned()?;
        self.run(py, |world| world.advance_big(&generations))
    }

    /// The first generation in full, and four numbers for one sample after the other.
    fn series<'py>(
        &self,
        py: Python<'py>,
        generations: u64,
        every: u64,
    ) -> PyResult<(Int, Bound<'py, PyArray1<u64>>)> {
        let (first, counts) = self.run(py, |world| {
            let (first, samples) =
                (world.generation_big().clone(), world.series(generations, every)?);
            // Rows of the same size are made in place.
            let row = |it: SeriesSample| [it.generation, it.population, it.births, it.deaths];
            Ok((first, samples.into_iter().map(row).collect::<Vec<_>>().into_flattened()))
        })?;
        Ok((first.into(), array(py, counts)?))
    }

    fn settle(&self, py: Python, most: u64) -> PyResult<Option<(Int, Int)>> {
        let settled = self.run(py, |world| world.settle(most))?;
        Ok(settled.map(|it| (it.generation.into(), it.period.into())))
    }

    fn census<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.run(py, |world| world.census())?.iter().map(|it| object(py, it)).collect()
    }

    fn identify<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        identification(py, &self.run(py, |world| world.identify())?)
    }

    fn apgcode(&self, py: Python) -> PyResult<Option<String>> {
        self.run(py, |world| world.apgcode())
    }

    fn read<'py>(
        &self,
        py: Python<'py>,
        corner: (Int, Int),
        width: usize,
        height: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let corner = &[corner.0.0, corner.1.0];
        let states = self.run(py, |world| match needs_words(world.rule()) {
            false => world.read_big(corner, width, height).map(FlatArray::Bytes),
            true => world.read_big(corner, width, height).map(FlatArray::Words),
        });
        states?.into_numpy(py)
    }

    fn write(&self, py: Python, corner: (Int, Int), width: usize, states: States) -> PyResult<()> {
        let corner = &[corner.0.0, corner.1.0];
        with_slice!(&states, |states| self.run(py, |world| world.write_big(corner, width, states)))
    }

    /// At its own position.
    fn place(&self, py: Python, pattern: &Pattern) -> PyResult<()> {
        self.run(py, |world| world.place_big(&pattern.0, &pattern.0.position()))
    }

    fn fill_soup(&self, py: Python, density: f64, seed: u64, symmetry: &str) -> PyResult<()> {
        self.run(py, |world| {
            world.fill_symmetric_soup(density, seed, symmetry.parse().map_err(Error::Invalid)?)
        })
    }

    fn clear(&self, py: Python) -> PyResult<()> {
        self.run(py, toruslife::World::clear)
    }

    fn set_rule(&self, py: Python, rule: &str) -> PyResult<()> {
        self.run(py, |world| world.set_rule(toruslife::Rule::find(rule)?))
    }

    fn to_pattern(&self, py: Python) -> PyResult<Pattern> {
        self.run(py, |world| world.to_pattern().map(Pattern))
    }

    fn to_rle<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, self.run(py, |world| world.to_rle())?.as_bytes())
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.run(py, |world| world.save(path))
    }

    /// Flat RGBA, and its width.
    fn picture<'py>(
        &self,
        py: Python<'py>,
        view: View,
    ) -> PyResult<(Bound<'py, PyArray1<u8>>, u32)> {
        let picture = self.run(py, |world| world.picture(&picture_options(view)))?;
        Ok((array(py, picture.rgba)?, picture.width))
    }

    fn png<'py>(&self, py: Python<'py>, view: View) -> PyResult<Bound<'py, PyBytes>> {
        let png = self.run(py, |world| world.picture(&picture_options(view))?.to_png())?;
        bytes(py, &png)
    }

    fn gif<'py>(
        &self,
        py: Python<'py>,
        frames: u64,
        every: Int,
        fps: u32,
        view: View,
    ) -> PyResult<Bound<'py, PyBytes>> {
        let (every, options) = (every.unsigned()?, picture_options(view));
        bytes(py, &self.run(py, |world| world.animation(frames, &every, fps, &options))?)
    }

    fn population(&self, py: Python) -> PyResult<Int> {
        self.run(py, |world| world.population_big().map(Int::from))
    }

    fn bounding_box(&self, py: Python) -> PyResult<Option<BoundingBox>> {
        self.run(py, |world| Ok(world.bounds()?.map(bounding_box)))
    }

    fn hash(&self, py: Python) -> PyResult<String> {
        self.run(py, |world| world.hash())
    }

    fn generation(&self, py: Python) -> PyResult<Int> {
        self.get(py, |world| world.generation_big().clone().into())
    }

    fn size(&self, py: Python) -> PyResult<(u64, u64)> {
        self.get(py, |world| (world.width(), world.height()))
    }

    fn topology(&self, py: Python) -> PyResult<String> {
        self.get(py, |world| world.topology().to_string())
    }

    fn rule(&self, py: Python) -> PyResult<String> {
        self.get(py, |world| world.rule().to_string())
    }

    fn engine(&self, py: Python) -> PyResult<String> {
        self.get(py, |world| world.engine().to_string())
    }

    fn adapter(&self, py: Python) -> PyResult<Option<String>> {
        self.get(py, |world| world.adapter().map(str::to_owned))
    }

    /// The synchrony, the noise and their seed.
    fn updates(&self, py: Python) -> PyResult<(f64, f64, Option<u64>)> {
        self.get(py, |world| (world.synchrony(), world.noise(), world.noise_seed()))
    }
}
