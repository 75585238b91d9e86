//! The options of a world, as Python gives them.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use toruslife::{Device, EngineKind, Error, Interrupt, Result, World, WorldBuilder};

use crate::call::ForkLocal;
use crate::pattern::Pattern;

#[pyclass(frozen, module = "toruslife._native")]
pub struct Options {
    pattern: Option<toruslife::Pattern>,
    size: Option<(u64, u64)>,
    pub rule: Option<String>,
    topology: Option<String>,
    seed: Option<u64>,
    density: Option<f64>,
    symmetry: Option<String>,
    /// The synchrony, the noise and their seed.
    updates: (f64, f64, u64),
    engine: String,
    adapter: Option<String>,
    memory: Option<u64>,
}

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (
        *, engine, adapter, memory = None, pattern = None, size = None, rule = None,
        topology = None, seed = None, density = None, symmetry = None, updates = (1.0, 0.0, 0),
    ))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        engine: String,
        adapter: Option<String>,
        memory: Option<u64>,
        pattern: Option<&Pattern>,
        size: Option<(u64, u64)>,
        rule: Option<String>,
        topology: Option<String>,
        seed: Option<u64>,
        density: Option<f64>,
        symmetry: Option<String>,
        updates: (f64, f64, u64),
    ) -> Self {
        let pattern = pattern.map(|pattern| pattern.0.clone());
        Self {
            pattern,
            size,
            rule,
            topology,
            seed,
            density,
            symmetry,
            updates,
            engine,
            adapter,
            memory,
        }
    }
}

impl Options {
    /// Naming an adapter leaves `auto` no choice.
    pub fn engine(&self) -> Result<EngineKind> {
        Ok(match self.engine.parse()? {
            EngineKind::Auto if self.adapter.is_some() => EngineKind::Gpu,
            engine => engine,
        })
    }

    /// The GPU engine gets a device that stays open, because opening one takes far longer than most
    /// calls.
    pub fn device(&self) -> Result<Option<Device>> {
        type Devices = BTreeMap<Option<String>, ForkLocal<Device>>;
        static OPEN: Mutex<Devices> = Mutex::new(BTreeMap::new());
        if self.engine()? != EngineKind::Gpu {
            return Ok(None);
        }
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if !open.contains_key(&self.adapter) {
            let device = self.adapter.as_deref().map_or_else(Device::open, Device::named)?;
            open.insert(self.adapter.clone(), ForkLocal::new(device));
        }
        open[&self.adapter].get().cloned().ok_or(Error::Forked).map(Some)
    }

    pub fn builder(&self, interrupt: &Interrupt) -> Result<WorldBuilder> {
        let (synchrony, noise, noise_seed) = self.updates;
        let mut builder = World::builder().engine(self.engine()?).interrupt(interrupt);
        builder = builder.synchrony(synchrony).noise(noise).noise_seed(noise_seed);
        builder = self.device()?.iter().fold(builder, WorldBuilder::device);
        builder = self.memory.into_iter().fold(builder, WorldBuilder::memory);
        builder = self.pattern.iter().fold(builder, WorldBuilder::pattern);
        builder = self.rule.as_deref().into_iter().try_fold(builder, WorldBuilder::rule_string)?;
        builder = self.size.into_iter().fold(builder, |it, (width, height)| it.size(width, height));
        builder = self.seed.into_iter().fold(builder, WorldBuilder::soup);
        builder = self.density.into_iter().fold(builder, WorldBuilder::density);
        if let Some(topology) = &self.topology {
            builder = builder.topology(topology.parse()?);
        }
        if let Some(symmetry) = &self.symmetry {
            builder = builder.symmetry(symmetry.parse().map_err(Error::Invalid)?);
        }
        Ok(builder)
    }
}
