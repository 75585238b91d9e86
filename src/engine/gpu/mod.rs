//! The GPU engine: bit slicing and temporal blocking in compute shaders (`shaders/step`).
//!
//! A texel of an `rgba32uint` texture holds one bit of the state of 128 cells in a row. The grid is
//! cut into tiles (`layout`), and each tile has two textures, which the step kernel reads and
//! writes in turn (`step`).
//!
//! Drivers can fail silently, so the engine verifies their work. Textures and downloads carry a
//! canary value (`readback`), kernels are checked before their first use (`self_check`), each
//! workgroup increments a completion counter, and the reference engine recomputes samples of the
//! cells (`audit`).

pub(crate) mod adapters;
mod audit;
pub(crate) mod batch;
pub(crate) mod calibration;
mod check_cache;
pub(crate) mod completion;
pub(crate) mod device;
pub(crate) mod fault_injection;
mod fill;
mod formula;
mod gl_barriers;
pub(crate) mod kernels;
pub(crate) mod layout;
mod margins;
mod measure;
mod patch_jobs;
pub(crate) mod patch_kernel;
mod readback;
mod self_check;
pub(crate) mod shader;
mod sliced_kernel;
pub(crate) mod soup_search;
mod step;
mod strips;
mod tally_kernel;
pub(crate) mod texture;
pub(crate) mod tile;
mod transfer;
pub(crate) mod tuning_cache;
mod twist;
mod unchecked;
pub(crate) mod variant;

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::sleep::Sleep;
use super::{Engine, EngineKind, memory};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::pattern::noise::NoiseField;
use crate::pattern::soup::Soup;
use crate::pattern::turnover::{Turnover, TurnoverSeries};
use crate::platform::Instant;
use crate::rule::Rule;
use device::Gpu;
use kernels::KernelConfig;
use layout::{GpuTileSize, TileLayout};
use tile::GpuTile;
use unchecked::{UncheckedEngine, layout_of};
use variant::{HaloExchange, SizeClass, Variant};

/// Overrides for choices that otherwise depend on the device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GpuOptions {
    pub variant: Option<Variant>,
    pub tile_size: Option<GpuTileSize>,
}

/// Why an engine's cells are not to be trusted.
pub(crate) struct GpuFailure {
    pub reason: String,
    /// Whether an audit found it, so that results since the audit before may have been wrong.
    pub is_from_audit: bool,
}

/// Adds the self-check, audits and autotuning to an [`UncheckedEngine`], and keeps its first
/// failure.
pub(crate) struct GpuEngine {
    inner: UncheckedEngine,
    /// Whether the variant was given, won a calibration, or makes no difference.
    is_tuned: bool,
    /// The kinds of cell for which the counting kernel has passed its check.
    checked_kinds: Option<usize>,
    audits: Mutex<audit::AuditSchedule>,
    fault: OnceLock<GpuFailure>,
}

impl dyn Engine {
    /// The GPU engine, whose textures the renderer reads in place.
    pub fn as_gpu(&self) -> Option<&GpuEngine> {
        (self as &dyn Any).downcast_ref()
    }
}

fn checked_config(
    gpu: &Arc<Gpu>,
    layout: &TileLayout,
    rule: &Rule,
    variant: Variant,
) -> Result<KernelConfig> {
    let config = gpu.without_counting_waits(|| KernelConfig::new(gpu, layout, rule, variant))?;
    self_check::once(gpu, layout, rule, &config, 0).map(|()| config)
}

impl GpuEngine {
    pub fn new(
        gpu: Arc<Gpu>,
        grid: Grid,
        rule: &Rule,
        available_bytes: u64,
        sleep: Sleep,
        options: GpuOptions,
    ) -> Result<Self> {
        let bytes_for = |grid: Grid| layout_of(&gpu, grid, rule, options.tile_size).bytes();
        memory::check(EngineKind::Gpu, grid, available_bytes, bytes_for)?;
        let too_large = |granted: u64| memory::too_large(EngineKind::Gpu, grid, granted, bytes_for);

        let layout = layout_of(&gpu, grid, rule, options.tile_size);
        let size = SizeClass::on(&gpu, grid);
        let tuned = options.variant.or_else(|| tuning_cache::load(&gpu, size));
        let variant = tuned.unwrap_or_else(|| Variant::likely_best(&gpu, size));
        let config = checked_config(&gpu, &layout, rule, variant).or_else(|error| match error {
            Error::TooLarge { .. } => Err(too_large(0)),
            // A driver may fill subgroups in part, or compile their shuffles or the patch kernel
            // wrongly.
            Error::Gpu(_)
                if options.variant.is_none() && (variant.shuffles() || variant.prefers_patches) =>
            {
                checked_config(
                    &gpu,
                    &layout,
                    rule,
                    Variant { halo: HaloExchange::Workgroup, prefers_patches: false, ..variant },
                )
            }
            error => Err(error),
        })?;
        let is_tuned = tuned.is_some() || !config.uses_circuits();
        let inner = UncheckedEngine::new(&gpu, layout, rule, config, sleep, too_large)?;
        Ok(Self {
            inner,
            is_tuned,
            checked_kinds: None,
            audits: audit::AuditSchedule::new().into(),
            fault: OnceLock::new(),
        })
    }

    pub fn tiles(&self) -> &[GpuTile] {
        &self.inner.tiles
    }

    pub fn has_slept(&self) -> bool {
        self.inner.stepper.activity().has_slept
    }

    pub fn texture_bytes(&self) -> u64 {
        self.inner.layout.bytes()
    }

    pub fn fault(&self) -> Option<&GpuFailure> {
        self.fault.get()
    }

    /// After a fault, every call fails.
    fn check(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |fault| Err(Error::Gpu(fault.reason.clone())))
    }

    fn note<T>(&self, outcome: Result<T>, is_from_audit: bool) -> Result<T> {
        if let Err(Error::Gpu(reason)) = &outcome {
            self.fault.get_or_init(|| GpuFailure { reason: reason.clone(), is_from_audit });
        }
        outcome
    }

    fn guarded<T>(&self, work: impl FnOnce(&UncheckedEngine) -> Result<T>) -> Result<T> {
        self.note(self.check().and_then(|()| work(&self.inner)), false)
    }

    fn guarded_mut<T>(
        &mut self,
        work: impl FnOnce(&mut UncheckedEngine) -> Result<T>,
    ) -> Result<T> {
        let outcome = self.check().and_then(|()| work(&mut self.inner));
        self.note(outcome, false)
    }

    fn audits(&self) -> MutexGuard<'_, audit::AuditSchedule> {
        self.audits.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn check_kernels(&self, kinds: usize) -> Result<()> {
        self.guarded(|UncheckedEngine { gpu, layout, rule, stepper, .. }| {
            self_check::once(gpu, layout, rule, stepper.config(), kinds)
        })
    }

    /// Runs a slice of stepping, and then an audit if one is due.
    fn audited(&mut self, step: impl FnOnce(&mut UncheckedEngine) -> Result<u64>) -> Result<u64> {
        let started = Instant::now();
        let done = self.guarded_mut(step)?;
        let is_due = self.audits().note_stepping(started.elapsed());
        if is_due && done > 0 {
            self.audit()?;
        }
        Ok(done)
    }
}

impl Engine for GpuEngine {
    fn tune_for(&mut self, generations: u64) -> Result<()> {
        let UncheckedEngine { gpu, layout, rule, stepper, .. } = &mut self.inner;
        if self.is_tuned || !calibration::is_worthwhile(gpu, stepper.activity(), generations) {
            return Ok(());
        }
        (self.is_tuned, self.checked_kinds) = (true, None);
        let size = SizeClass::on(gpu, layout.grid);
        let tuned = calibration::calibrate(
            gpu,
            size,
            &Variant::candidates(gpu, size),
            calibration::TIME_LIMIT,
        )
        .and_then(|found| checked_config(gpu, layout, rule, found.fastest));
        // The calibration may not fit in memory, and its result may fail the self-check under this
        // rule. The present kernel then stays.
        tuned.into_iter().for_each(|config| stepper.set_config(config));
        gpu.check()
    }

    fn prepare(&mut self, generation: u64, generations: u64) -> Result<()> {
        self.guarded_mut(|engine| engine.prepare(generation, generations))
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        self.audited(|engine| engine.advance_some(generation, most))
    }

    fn advance_counting(
        &mut self,
        generation: u64,
        most: u64,
        series: &mut TurnoverSeries,
    ) -> Result<u64> {
        if self.checked_kinds.replace(series.kinds) != Some(series.kinds)
            && self.inner.stepper.config().patch_kernel(series.kinds).is_some()
        {
            self.check_kernels(series.kinds)?;
        }
        self.audited(|engine| engine.advance_counting(generation, most, series))
    }

    fn set_noise(&mut self, noise: NoiseField) -> Result<()> {
        let had_noise = self.inner.stepper.config().noise.is_some();
        self.guarded_mut(|engine| engine.set_noise(noise))?;
        if had_noise {
            return Ok(());
        }
        // Noise has a kernel of its own, which is not calibrated.
        (self.is_tuned, self.checked_kinds) = (true, None);
        self.check_kernels(0)
    }

    fn audit(&self) -> Result<()> {
        self.check()?;
        let outcome = self.audits().run(&self.inner.gpu, || self.inner.audit_last_pass());
        self.note(outcome, self.inner.gpu.check().is_ok())
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        self.guarded(|engine| engine.read(area))
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.guarded_mut(|engine| engine.write(area, cells))
    }

    fn fill(&mut self, soup: Soup, corner: [i64; 2]) -> Result<()> {
        self.guarded_mut(|engine| engine.fill(soup, corner))
    }

    fn population(&self) -> Result<u64> {
        self.guarded(Engine::population)
    }

    fn hash(&self) -> Result<Hash> {
        self.guarded(Engine::hash)
    }

    fn turnover(&self, kinds: usize) -> Result<Turnover> {
        self.guarded(|engine| engine.turnover(kinds))
    }

    fn awake_share(&self) -> f64 {
        self.inner.stepper.activity().awake_share()
    }
}
