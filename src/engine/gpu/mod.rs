//! The GPU engine: cells as bits in pairs of integer textures, stepped by `shaders/step`.
//!
//! It takes nothing on trust, because drivers fail silently. Textures and downloads carry a mark
//! (`readback`), kernels are checked before their first use (`self_check`), each slice leaves proof
//! that it ran (`receipts`), and the reference repeats samples of the work (`audit`).

pub(crate) mod adapters;
mod audit;
pub(crate) mod calibration;
mod certificates;
pub(crate) mod device;
pub(crate) mod drill;
mod fill;
mod formula;
mod gl_barriers;
pub(crate) mod kernels;
pub(crate) mod layout;
mod margins;
mod measure;
mod readback;
pub(crate) mod receipts;
mod self_check;
pub(crate) mod shader;
mod step;
mod strips;
mod sweep;
pub(crate) mod tile;
pub(crate) mod transfer;
mod twist;
pub(crate) mod variant;
pub(crate) mod winners;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use super::sleep::Sleep;
use super::{Engine, EngineKind, memory};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::pattern::soup::Soup;
use crate::pattern::turnover::Turnover;
use crate::rule::Rule;
use device::Gpu;
use kernels::Recipe;
use layout::{Layout, TileSize};
use measure::Meters;
use receipts::Receipts;
use step::Stepper;
use tile::Tile;
use variant::{Halo, Variant};

/// wgpu cannot tell how much memory a card has. No card has more than this, and below it the
/// driver's refusal of a texture shows the real amount.
const MAX_CARD_BYTES: u64 = 512 << 30;

/// Choices that are otherwise made to suit the device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GpuOptions {
    pub variant: Option<Variant>,
    pub tile_size: Option<TileSize>,
}

/// Why an engine's cells are not to be trusted.
pub(crate) struct Fault {
    pub reason: String,
    /// Whether an audit found it, so that results since the audit before may have been wrong.
    pub is_belated: bool,
}

pub(crate) struct GpuEngine {
    gpu: Arc<Gpu>,
    rule: Rule,
    layout: Layout,
    tiles: Vec<Tile>,
    receipts: Arc<Receipts>,
    stepper: Stepper,
    /// Whether the variant was given, won a calibration, or makes no difference.
    is_tuned: bool,
    /// Locked, because a sweep writes to the tiles' uniforms.
    meters: Mutex<Meters>,
    /// Nothing in an engine that only serves to judge kernels.
    audits: Option<Mutex<audit::Schedule>>,
    fault: OnceLock<Fault>,
}

fn layout_of(gpu: &Gpu, grid: Grid, rule: &Rule, tile_size: Option<TileSize>) -> Layout {
    let max_side = gpu.device.limits().max_texture_dimension_2d;
    Layout::new(grid, rule, tile_size.unwrap_or_else(|| TileSize::largest(grid, rule, max_side)))
}

fn checked_recipe(
    gpu: &Arc<Gpu>,
    layout: &Layout,
    rule: &Rule,
    variant: Variant,
) -> Result<Recipe> {
    let recipe = gpu.uncounted(|| Recipe::new(gpu, layout, rule, variant))?;
    self_check::once(gpu, layout, rule, &recipe).map(|()| recipe)
}

impl GpuEngine {
    /// The memory that cells may take on this device, as far as can be known in advance.
    pub fn available_bytes(gpu: &Gpu) -> u64 {
        if gpu.shares_host_memory() { memory::host_bytes() } else { MAX_CARD_BYTES }
    }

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
        let tuned = options.variant.or_else(|| winners::recall(&gpu));
        let variant = tuned.unwrap_or_else(|| Variant::likely_best(&gpu));
        let recipe = checked_recipe(&gpu, &layout, rule, variant).or_else(|error| match error {
            Error::TooLarge { .. } => Err(too_large(0)),
            // A driver may fill subgroups in part, or compile their shuffles wrongly.
            Error::Gpu(_) if options.variant.is_none() && variant.shuffles() => {
                checked_recipe(&gpu, &layout, rule, Variant { halo: Halo::Workgroup, ..variant })
            }
            error => Err(error),
        })?;
        let is_tuned = tuned.is_some() || !recipe.streams();
        let engine = Self::with_recipe(&gpu, layout, rule, recipe, sleep, too_large)?;
        Ok(Self { is_tuned, audits: Some(audit::Schedule::new().into()), ..engine })
    }

    /// An engine that never sleeps, to judge kernels on.
    fn unchecked(gpu: &Arc<Gpu>, grid: Grid, rule: &Rule, recipe: Recipe) -> Result<Self> {
        let bytes_for = |grid: Grid| layout_of(gpu, grid, rule, None).bytes();
        let too_large = |granted: u64| memory::too_large(EngineKind::Gpu, grid, granted, bytes_for);
        Self::with_recipe(
            gpu,
            layout_of(gpu, grid, rule, None),
            rule,
            recipe,
            Sleep::Never,
            too_large,
        )
    }

    fn with_recipe(
        gpu: &Arc<Gpu>,
        layout: Layout,
        rule: &Rule,
        recipe: Recipe,
        sleep: Sleep,
        too_large: impl FnOnce(u64) -> Error,
    ) -> Result<Self> {
        let (receipts, mut tiles) = (Arc::new(Receipts::new(gpu)), Vec::<Tile>::new());
        for place in layout.places() {
            let Some(tile) = Tile::new(gpu, layout.grid, place, &receipts)? else {
                let granted = tiles.drain(..).map(|tile| tile.place.bytes()).sum();
                // Only then does the driver get its memory back, which another engine may need.
                gpu.submit(gpu.encoder("release"));
                return gpu.wait().and(Err(too_large(granted)));
            };
            tiles.push(tile);
        }
        let stepper = Stepper::new(gpu, &receipts, &layout, rule, recipe, sleep)?;
        receipts.cover_uploads(gpu);
        receipts.submit_and_verify(gpu, gpu.encoder("new tiles"))?;
        Ok(Self {
            gpu: Arc::clone(gpu),
            rule: rule.clone(),
            layout,
            tiles,
            stepper,
            is_tuned: true,
            meters: Meters::new(&receipts).into(),
            receipts,
            audits: None,
            fault: OnceLock::new(),
        })
    }

    pub fn tiles(&self) -> &[Tile] {
        &self.tiles
    }

    pub fn has_slept(&self) -> bool {
        self.stepper.activity().has_rested
    }

    pub fn texture_bytes(&self) -> u64 {
        self.layout.bytes()
    }

    pub fn fault(&self) -> Option<&Fault> {
        self.fault.get()
    }

    /// After a fault, every call fails.
    fn check(&self) -> Result<()> {
        self.fault().map_or(Ok(()), |fault| Err(Error::Gpu(fault.reason.clone())))
    }

    fn note<T>(&self, outcome: Result<T>, is_belated: bool) -> Result<T> {
        if let Err(Error::Gpu(reason)) = &outcome {
            self.fault.get_or_init(|| Fault { reason: reason.clone(), is_belated });
        }
        outcome
    }

    fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.note(self.check().and_then(|()| work()), false)
    }

    fn guarded_mut<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let outcome = self.check().and_then(|()| work(self));
        self.note(outcome, false)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Engine for GpuEngine {
    fn tune_for(&mut self, generations: u64) -> Result<()> {
        if self.is_tuned
            || !calibration::is_worthwhile(&self.gpu, self.stepper.activity(), generations)
        {
            return Ok(());
        }
        self.is_tuned = true;
        let (gpu, candidates) = (&self.gpu, Variant::candidates(&self.gpu));
        let tuned = calibration::calibrate(gpu, &candidates, calibration::TIME_LIMIT)
            .and_then(|found| checked_recipe(gpu, &self.layout, &self.rule, found.winner));
        // There may be no room for the calibration, or its winner be wrong under this rule.
        tuned.into_iter().for_each(|recipe| self.stepper.set_recipe(recipe));
        self.gpu.check()
    }

    fn prepare(&mut self, generation: u64, generations: u64) -> Result<()> {
        self.guarded_mut(|this| this.stepper.prepare(&this.tiles, generation, generations))
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        let started = Instant::now();
        let done =
            self.guarded_mut(|this| this.stepper.advance_some(&mut this.tiles, generation, most))?;
        let is_due = |audits| locked::<audit::Schedule>(audits).note_stepping(started.elapsed());
        if self.audits.as_ref().is_some_and(is_due) && done > 0 {
            self.audit()?;
        }
        Ok(done)
    }

    fn audit(&self) -> Result<()> {
        self.check()?;
        let audit = |audits| self.audit_last_pass(&mut locked(audits));
        let outcome = self.audits.as_ref().map_or(Ok(()), audit);
        self.note(outcome, self.gpu.check().is_ok())
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        self.guarded(|| transfer::read(&self.gpu, &self.tiles, |tile| &tile.current, area))
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.stepper.cells_written(area);
        self.guarded(|| transfer::write(&self.gpu, &self.receipts, &self.tiles, area, cells))
    }

    fn fill(&mut self, soup: Soup, corner: [i64; 2]) -> Result<()> {
        self.stepper.cells_filled(soup.is_empty());
        self.guarded(|| fill::fill(&self.gpu, &self.receipts, &self.tiles, soup, corner))
    }

    fn population(&self) -> Result<u64> {
        self.guarded(|| locked(&self.meters).population(&self.gpu, &self.tiles))
    }

    fn hash(&self) -> Result<Hash> {
        self.guarded(|| locked(&self.meters).hash(&self.gpu, &self.tiles, self.layout.grid))
    }

    fn turnover(&self, kinds: usize) -> Result<Turnover> {
        self.guarded(|| locked(&self.meters).turnover(&self.gpu, &self.tiles, kinds))
    }

    fn awake_share(&self) -> f64 {
        self.stepper.activity().awake_share()
    }

    fn as_gpu(&self) -> Option<&GpuEngine> {
        Some(self)
    }
}
