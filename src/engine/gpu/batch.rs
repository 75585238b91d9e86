//! Steps many small worlds on the device, each in the registers of a few invocations.
//!
//! The worlds lie in reading order in the textures of some tiles, each from the start of a texel.
//! The patch kernel takes all of them through up to thousands of generations in one pass. It is
//! checked and audited like the kernels of a single world.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;

use super::audit::{self, AuditSchedule};
use super::completion::CompletionCounter;
use super::device::Gpu;
use super::fault_injection::InjectedFault;
use super::layout::{GpuTileSize, TileLayout};
use super::patch_jobs::PatchPasses;
use super::patch_kernel::{PatchKernel, PatchWork};
use super::sliced_kernel::{DispatchCursor, SlicedKernel, TileDispatch};
use super::strips::StripLists;
use super::texture::TEXEL_CELLS;
use super::tile::GpuTile;
use super::variant::{SizeClass, Variant};
use super::{measure, self_check, transfer};
use crate::engine::audit::random_below;
use crate::engine::batch::{BatchEngine, SeparateWorlds};
use crate::engine::reference::ReferenceEngine;
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::platform::Instant;
use crate::rule::Rule;
use crate::rule::circuit::{Circuit, Method};

/// WebGPU's default limit for a side of a texture, and the most texels that a tile gets.
const MAX_SIDE: u32 = 8192;
const TILE_TEXELS: u32 = 1 << 22;

/// Loading and storing take as long as a few generations, so a pass has at least this many.
const LEAST_GENERATIONS: u64 = 16;

/// The self-check steps this many worlds, by each of these numbers of generations.
const CHECKED_WORLDS: u64 = 3;
const CHECKED_STEPS: [u64; 2] = [1, 4];

pub(crate) struct GpuBatch {
    gpu: Arc<Gpu>,
    grid: Grid,
    rule: Rule,
    circuits: [Circuit; 2],
    least_workgroup_size: u32,
    completion: Arc<CompletionCounter>,
    kernel: SlicedKernel,
    tiles: Vec<GpuTile>,
    /// The worlds in a row of a tile, and the rows of worlds in all tiles but the last.
    places: [usize; 2],
    /// The worlds that the tiles have room for, and those that are stepped.
    capacity: usize,
    count: usize,
    /// With the cost of one generation.
    lists: StripLists,
    audits: AuditSchedule,
}

fn kernel_for(
    circuits: &[Circuit; 2],
    grid: Grid,
    least_workgroup_size: u32,
) -> Option<PatchKernel<'_>> {
    PatchWork { circuits, grid, is_noisy: false, alternates: false, kinds: 0 }
        .for_batch(least_workgroup_size)
}

impl GpuBatch {
    /// `None` unless the rule has a circuit, and a world fits a workgroup.
    pub fn new(gpu: &Arc<Gpu>, grid: Grid, rule: &Rule) -> Result<Option<Self>> {
        let Variant { gates, workgroup_size, .. } = Variant::likely_best(gpu, SizeClass::Large);
        let Method::Circuits(circuits) = Method::of(rule, gates) else {
            return Ok(None);
        };
        let Some(patches) = kernel_for(&circuits, grid, workgroup_size) else {
            return Ok(None);
        };
        let shaders = [patches.shader(), measure::worlds_shader(rule.planes(), grid)];
        let completion = Arc::new(CompletionCounter::new(gpu));
        let kernel = SlicedKernel::new(patches.pipeline(gpu), patches.workgroup_size, &completion);
        let mut batch = Self {
            gpu: Arc::clone(gpu),
            grid,
            rule: rule.clone(),
            circuits,
            least_workgroup_size: workgroup_size,
            completion,
            kernel,
            tiles: Vec::new(),
            places: [1; 2],
            capacity: 0,
            count: 0,
            lists: StripLists::default(),
            audits: AuditSchedule::new(),
        };
        gpu.check_once(&shaders, || self_check::verdict(gpu, rule, || batch.first_difference()))?;
        batch.resize(0).map(|()| Some(batch))
    }

    fn patches(&self) -> PatchKernel<'_> {
        kernel_for(&self.circuits, self.grid, self.least_workgroup_size)
            .expect("`new` has found it")
    }

    fn first_difference(&mut self) -> Result<Option<&'static str>> {
        let (grid, rule) = (self.grid, self.rule.clone());
        let start = (0..CHECKED_WORLDS)
            .map(|seed| self_check::varied_cells(grid, &rule, seed))
            .collect_vec();
        let make =
            Box::new(move || Ok(Box::new(ReferenceEngine::new(grid, &rule, u64::MAX)?) as _));
        let results = |batch: &mut dyn BatchEngine| -> Result<_> {
            batch.resize(start.len())?;
            batch.write(0, start.clone())?;
            let mut generation = 0;
            for step in CHECKED_STEPS {
                let end = generation + step;
                while generation < end {
                    generation += batch.advance_some(generation, end - generation)?;
                }
            }
            Ok((batch.read(0..start.len())?, batch.populations()?, batch.hashes()?))
        };
        Ok((results(self)? != results(&mut SeparateWorlds::new(grid, false, make))?)
            .then_some("batches"))
    }

    /// The columns from one world to the next.
    fn pitch(&self) -> u32 {
        self.grid.width.next_multiple_of(TEXEL_CELLS)
    }

    fn allocate(&mut self, count: usize) -> Result<()> {
        let (texels, height) =
            (self.pitch() / TEXEL_CELLS * self.rule.planes() as u32, self.grid.height);
        let side = MAX_SIDE.min(self.gpu.device.limits().max_texture_dimension_2d);
        let across = count.min((side / texels) as usize) as u32;
        let down = (TILE_TEXELS / (across * texels)).min(side).div_euclid(height).max(1);
        (self.places, self.capacity, self.tiles) =
            ([across, down].map(|places| places as usize), 0, Vec::new());
        let bytes = 2 * count as u64 * u64::from(texels * height * TEXEL_CELLS / 8);
        if bytes > self.gpu.available_bytes() {
            return Err(Error::refused(bytes));
        }
        while self.capacity < count {
            let rows = (count - self.capacity).div_ceil(across as usize).min(down as usize);
            let all = Grid::new(
                (across * self.pitch()).into(),
                rows as u64 * u64::from(height),
                Topology::Torus,
            )?;
            let layout = TileLayout::new(
                all,
                &self.rule,
                GpuTileSize { columns: all.width, rows: all.height },
            );
            for placement in layout.placements() {
                let tile = GpuTile::new(&self.gpu, all, placement, &self.completion)?;
                self.tiles.push(tile.ok_or(Error::refused(bytes))?);
            }
            self.capacity += rows * across as usize;
        }
        Ok(())
    }

    /// The tile of some worlds in one row of it, and their cells there.
    fn place_of(&self, worlds: &Range<usize>) -> (&[GpuTile], Area) {
        let [across, down] = self.places;
        let (left, top) = (
            (worlds.start % across) as u32 * self.pitch(),
            (worlds.start / across % down) as u32 * self.grid.height,
        );
        let columns = left..left + (worlds.len() as u32 - 1) * self.pitch() + self.grid.width;
        (
            &self.tiles[worlds.start / (across * down)..][..1],
            Area { columns, rows: top..top + self.grid.height },
        )
    }

    /// Cuts worlds into runs that lie in one row of a tile.
    fn runs(&self, worlds: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let (across, end) = (self.places[0], worlds.end);
        let from = move |start: usize| {
            (start < end).then(|| start..end.min((start / across + 1) * across))
        };
        std::iter::successors(from(worlds.start), move |run| from(run.end))
    }

    fn measures(&self) -> Result<impl Iterator<Item = (u64, Hash)>> {
        let of_tile =
            |tile: &GpuTile| measure::of_worlds(&self.gpu, &self.completion, tile, self.grid);
        let all: Vec<_> = self.tiles.iter().map(of_tile).try_collect()?;
        Ok(all.into_iter().flatten().take(self.count))
    }
}

impl BatchEngine for GpuBatch {
    fn resize(&mut self, count: usize) -> Result<()> {
        (self.count, self.lists) = (0, StripLists::default());
        if count > self.capacity {
            self.allocate(count)?;
        }
        let (shape, mut lists) = (self.patches().strip_shape(1), StripLists::default());
        let per_tile = self.places[0] * self.places[1];
        for (index, first) in (0..count).step_by(per_tile).enumerate() {
            let texels = |world: usize| {
                self.tiles[index].placement.texels_over(&self.place_of(&(world..world + 1)).1)
            };
            lists.add_worlds(
                &self.gpu,
                index,
                (first..count.min(first + per_tile)).map(texels),
                &shape,
            );
        }
        (self.count, self.lists) = (count, lists);
        self.completion.track_uploads(&self.gpu);
        self.completion.submit_and_verify(&self.gpu, self.gpu.encoder("new worlds"))
    }

    fn write(&mut self, first: usize, worlds: Vec<Bitmap>) -> Result<()> {
        self.runs(first..first + worlds.len()).try_for_each(|run| {
            let (tile, area) = self.place_of(&run);
            let mut cells = Bitmap::new(area.width(), area.height(), self.rule.planes());
            for (world, place) in worlds[run.start - first..run.end - first].iter().zip(0..) {
                cells.replace(place * self.pitch(), 0, world);
            }
            transfer::write(&self.gpu, &self.completion, tile, &area, &cells)
        })
    }

    fn read(&self, worlds: Range<usize>) -> Result<Vec<Bitmap>> {
        let mut all = Vec::new();
        for run in self.runs(worlds) {
            let (tile, area) = self.place_of(&run);
            let cells = transfer::read(&self.gpu, tile, |tile| &tile.current, &area)?;
            let lefts = (0..).step_by(self.pitch() as usize).take(run.len());
            all.extend(lefts.map(|left| {
                cells.cropped(&Area {
                    columns: left..left + self.grid.width,
                    rows: 0..self.grid.height,
                })
            }));
        }
        Ok(all)
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        if self.count == 0 {
            return Ok(most);
        }
        let (started, patches, gpu) = (Instant::now(), self.patches(), &*self.gpu);
        let cost: u64 = self.lists.dispatches.iter().map(|dispatch| dispatch.cost).sum();
        let count = (self.kernel.pacer.budget() / cost)
            .clamp(LEAST_GENERATIONS, patches.depth().into())
            .min(most);
        let longer = |one: &TileDispatch| TileDispatch { cost: one.cost * count, ..*one };
        let dispatches = self.lists.dispatches.iter().map(longer).collect_vec();
        let (grid, lanes, depth) = (self.grid, patches.lanes, count as u32);
        let jobs =
            PatchPasses { grid, lanes, noise: None, kinds: 0, stores: true, generation, depth }
                .jobs(gpu, 1);
        let bind = |compute_pass: &mut wgpu::ComputePass, dispatch: usize| {
            self.lists.bind(compute_pass, dispatch, &self.tiles);
            jobs.bind(compute_pass, 0);
        };
        let mut cursor = DispatchCursor::default();
        while !self.kernel.run_slice(gpu, &self.tiles, &dispatches, &mut cursor, bind)? {}
        if !gpu.is_injecting(InjectedFault::Wrong) {
            self.tiles.iter_mut().for_each(GpuTile::swap_textures);
        }
        if self.audits.note_stepping(started.elapsed()) || count == most {
            let world = random_below(self.count as u32) as usize;
            let mut audits = std::mem::replace(&mut self.audits, AuditSchedule::new());
            let ((tile, area), generations) =
                (self.place_of(&(world..world + 1)), generation..generation + count);
            audits.run(gpu, || {
                audit::check_world(gpu, tile, &area, (grid, &self.rule), generations)
            })?;
            self.audits = audits;
        }
        Ok(count)
    }

    fn populations(&self) -> Result<Vec<u64>> {
        Ok(self.measures()?.map(|(population, _)| population).collect())
    }

    fn hashes(&self) -> Result<Vec<Hash>> {
        Ok(self.measures()?.map(|(_, hash)| hash).collect())
    }
}
