//! Runs a compute kernel over every tile, in submissions that each take about one time slice.

use std::time::Instant;

use super::device::Gpu;
use super::tile::Tile;
use crate::engine::pacer::Pacer;
use crate::error::Result;

/// Work is counted in texels. This many are a few milliseconds on a software adapter.
const FIRST_BUDGET_TEXELS: u64 = 1 << 16;

/// Recording and starting a dispatch takes as long as this many texels at least.
const DISPATCH_TEXELS: u64 = 1 << 8;

/// A pipeline whose invocations each take one block of a tile, in reading order.
pub(super) struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub pacer: Pacer,
    workgroup_size: u32,
    block_texels: u32,
    /// The height of a block; without one, it is the tile's strip height.
    block_rows: Option<u32>,
}

/// How far a sweep has come.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cursor {
    tile: usize,
    workgroup: u32,
}

impl Kernel {
    pub fn new(
        pipeline: wgpu::ComputePipeline,
        workgroup_size: u32,
        block_texels: u32,
        block_rows: Option<u32>,
    ) -> Self {
        let pacer = Pacer::new(FIRST_BUDGET_TEXELS);
        Self { pipeline, pacer, workgroup_size, block_texels, block_rows }
    }

    pub fn workgroups(&self, tile: &Tile) -> u32 {
        let [columns, rows] = tile.place.texels();
        let blocks_down = rows.div_ceil(self.block_rows.unwrap_or(tile.strip_rows));
        (columns.div_ceil(self.block_texels) * blocks_down).div_ceil(self.workgroup_size)
    }

    pub fn cost(tile: &Tile) -> u64 {
        let [columns, rows] = tile.place.texels();
        u64::from(columns) * u64::from(rows) + DISPATCH_TEXELS
    }

    /// Works for one slice from `cursor` on, and returns whether that ended the sweep.
    pub fn sweep_some(
        &self,
        gpu: &Gpu,
        tiles: &[Tile],
        cursor: &mut Cursor,
        bind: impl Fn(&mut wgpu::ComputePass, &Tile),
    ) -> Result<bool> {
        let started = Instant::now();
        let (budget, mut spent) = (self.pacer.budget(), 0);
        let mut encoder = gpu.encoder("part of a sweep");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        while let Some(tile) = tiles.get(cursor.tile) {
            let workgroups = self.workgroups(tile);
            let workgroup_cost = Self::cost(tile).div_ceil(workgroups.into());
            let affordable = (budget - spent).div_ceil(workgroup_cost).max(Self::least_part(gpu));
            let count = u64::from(workgroups - cursor.workgroup).min(affordable);
            tile.set_first_invocation(gpu, cursor.workgroup * self.workgroup_size);
            bind(&mut pass, tile);
            pass.dispatch_workgroups(count as u32, 1, 1);
            spent += count * workgroup_cost;
            cursor.workgroup += count as u32;
            if cursor.workgroup == workgroups {
                *cursor = Cursor { tile: cursor.tile + 1, workgroup: 0 };
            }
            if spent >= budget {
                break;
            }
        }
        drop(pass);
        gpu.submit(encoder);
        gpu.wait()?;
        self.pacer.record(spent, started.elapsed());
        Ok(cursor.tile == tiles.len())
    }

    /// Fewer workgroups than this leave most of the device idle, and would not be done sooner.
    fn least_part(gpu: &Gpu) -> u64 {
        if gpu.is_software() { 4 } else { 32 }
    }

    pub fn sweep(
        &self,
        gpu: &Gpu,
        tiles: &[Tile],
        bind: impl Fn(&mut wgpu::ComputePass, &Tile),
    ) -> Result<()> {
        let mut cursor = Cursor::default();
        while !self.sweep_some(gpu, tiles, &mut cursor, &bind)? {}
        Ok(())
    }
}
