//! The GPU engine: cells as bits in pairs of integer textures, stepped by `shaders/step`.

pub(crate) mod adapters;
pub(crate) mod calibration;
pub(crate) mod device;
mod drill;
mod fill;
mod formula;
pub(crate) mod kernels;
pub(crate) mod layout;
mod margins;
mod measure;
pub(crate) mod shader;
mod step;
mod strips;
mod sweep;
pub(crate) mod tile;
pub(crate) mod transfer;
mod twist;
pub(crate) mod variant;
pub(crate) mod winners;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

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
use drill::Fault;
use layout::{Layout, TileSize};
use measure::Meters;
use step::Stepper;
use tile::Tile;
use variant::Variant;

/// wgpu cannot tell how much memory a card has. No card has more than this, and below it the
/// driver's refusal of a texture shows the real amount.
const MAX_CARD_BYTES: u64 = 512 << 30;

/// Choices that are otherwise made to suit the device.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GpuOptions {
    pub variant: Option<Variant>,
    pub tile_size: Option<TileSize>,
}

pub(crate) struct GpuEngine {
    gpu: Arc<Gpu>,
    layout: Layout,
    tiles: Vec<Tile>,
    stepper: Stepper,
    /// Whether the variant was given, won a calibration, or makes no difference.
    is_tuned: bool,
    /// Locked, because a sweep writes to the tiles' uniforms.
    meters: Mutex<Meters>,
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
        let max_side = gpu.device.limits().max_texture_dimension_2d;
        let layout_of = |grid: Grid| {
            Layout::new(
                grid,
                rule,
                options.tile_size.unwrap_or_else(|| TileSize::largest(grid, rule, max_side)),
            )
        };
        let bytes_for = |grid: Grid| layout_of(grid).bytes();
        memory::check(EngineKind::Gpu, grid, available_bytes, bytes_for)?;

        let layout = layout_of(grid);
        let mut tiles: Vec<Tile> = Vec::new();
        for place in layout.places() {
            let Some(tile) = Tile::new(&gpu, grid, place) else {
                let granted = tiles.iter().map(|tile| tile.place.bytes()).sum();
                return Err(memory::too_large(EngineKind::Gpu, grid, granted, bytes_for));
            };
            tiles.push(tile);
        }
        // wgpu would zero all textures in the first submission that uses them, however long that is.
        for tile in &tiles {
            tile.zero(&gpu)?;
        }
        let tuned = options.variant.or_else(|| winners::recall(&gpu));
        let variant = tuned.unwrap_or_else(|| Variant::likely_best(&gpu));
        let stepper = Stepper::new(&gpu, &layout, rule, variant, sleep)?;
        Ok(Self {
            is_tuned: tuned.is_some() || !stepper.has_variants(),
            gpu,
            layout,
            tiles,
            stepper,
            meters: Mutex::default(),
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

    fn set_variant(&mut self, variant: Variant) {
        self.stepper.set_variant(&self.gpu, &self.layout, variant);
    }

    fn meters(&self) -> MutexGuard<'_, Meters> {
        self.meters.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Engine for GpuEngine {
    fn tune_for(&mut self, generations: u64) -> Result<()> {
        if self.is_tuned
            || !calibration::is_worthwhile(&self.gpu, self.stepper.activity(), generations)
        {
            return Ok(());
        }
        self.is_tuned = true;
        let candidates = Variant::candidates(&self.gpu);
        match calibration::calibrate(&self.gpu, &candidates, calibration::TIME_LIMIT) {
            Ok(calibration) => self.set_variant(calibration.winner),
            // This world has left no room for the calibration's.
            Err(Error::TooLarge { .. }) => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn prepare(&mut self, generation: u64, generations: u64) -> Result<()> {
        self.stepper.prepare(&self.gpu, &self.tiles, generation, generations)
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        if self.gpu.is_drilled_in(Fault::Stuck) {
            return Ok(1);
        }
        self.stepper.advance_some(&self.gpu, &mut self.tiles, generation, most)
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        transfer::read(&self.gpu, &self.tiles, area)
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.stepper.cells_written(area);
        transfer::write(&self.gpu, &self.tiles, area, cells)
    }

    fn fill(&mut self, soup: Soup, corner: [i64; 2]) -> Result<()> {
        self.stepper.cells_filled(soup.is_empty());
        fill::fill(&self.gpu, &self.tiles, soup, corner)
    }

    fn population(&self) -> Result<u64> {
        self.meters().population(&self.gpu, &self.tiles)
    }

    fn hash(&self) -> Result<Hash> {
        self.meters().hash(&self.gpu, &self.tiles, self.layout.grid)
    }

    fn turnover(&self, kinds: usize) -> Result<Turnover> {
        self.meters().turnover(&self.gpu, &self.tiles, kinds)
    }

    fn awake_share(&self) -> f64 {
        self.stepper.activity().awake_share()
    }

    fn as_gpu(&self) -> Option<&GpuEngine> {
        Some(self)
    }
}
