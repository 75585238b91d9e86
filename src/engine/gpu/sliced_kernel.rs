//! Runs a compute kernel over every tile, in submissions that each take about one time slice.

use std::sync::Arc;

use super::completion::CompletionCounter;
use super::device::Gpu;
use super::tile::GpuTile;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::platform::Instant;

/// Work is counted in texels. This many are a few milliseconds on a software adapter.
const FIRST_BUDGET_TEXELS: u64 = 1 << 16;

/// Recording and starting a dispatch takes as long as this many texels at least.
const DISPATCH_TEXELS: u64 = 1 << 8;

/// WebGPU's limit along one axis of a dispatch.
pub(super) const MAX_WORKGROUPS: u32 = 65_535;

/// The workgroups that a kernel runs on one tile.
pub(super) struct TileDispatch {
    pub tile: usize,
    pub workgroups: u32,
    pub cost: u64,
}

impl TileDispatch {
    pub fn new(tile: usize, workgroups: u32, texels: u64) -> Self {
        Self { tile, workgroups, cost: texels + DISPATCH_TEXELS }
    }
}

pub(super) struct SlicedKernel {
    pub pipeline: wgpu::ComputePipeline,
    pub pacer: Pacer,
    pub workgroup_size: u32,
    completion: Arc<CompletionCounter>,
}

/// The next workgroup to dispatch.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct DispatchCursor {
    dispatch: usize,
    workgroup: u32,
}

impl SlicedKernel {
    pub fn new(
        pipeline: wgpu::ComputePipeline,
        workgroup_size: u32,
        completion: &Arc<CompletionCounter>,
    ) -> Self {
        let (pacer, completion) = (Pacer::new(FIRST_BUDGET_TEXELS), Arc::clone(completion));
        Self { pipeline, pacer, workgroup_size, completion }
    }

    /// Works for one slice from `cursor` on, and returns whether all dispatches are done.
    pub fn run_slice(
        &self,
        gpu: &Gpu,
        tiles: &[GpuTile],
        dispatches: &[TileDispatch],
        cursor: &mut DispatchCursor,
        bind: impl Fn(&mut wgpu::ComputePass, usize),
    ) -> Result<bool> {
        let started = Instant::now();
        let (budget, mut spent) = (self.pacer.budget(), 0);
        let mut encoder = gpu.encoder("slice");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        while let Some(&TileDispatch { tile, workgroups, cost }) = dispatches.get(cursor.dispatch) {
            let workgroup_cost = cost.div_ceil(workgroups.into());
            let affordable = (budget - spent).div_ceil(workgroup_cost).max(Self::least_part(gpu));
            let count =
                u64::from(workgroups - cursor.workgroup).min(affordable).min(MAX_WORKGROUPS.into());
            tiles[tile].set_first_invocation(gpu, cursor.workgroup * self.workgroup_size);
            bind(&mut pass, cursor.dispatch);
            let part = cursor.workgroup..cursor.workgroup + count as u32;
            self.completion.dispatch(gpu, &mut pass, part, self.workgroup_size, [1, 1]);
            spent += count * workgroup_cost;
            cursor.workgroup += count as u32;
            if cursor.workgroup == workgroups {
                *cursor = DispatchCursor { dispatch: cursor.dispatch + 1, workgroup: 0 };
            }
            // The next part of the same tile needs another `first_invocation`.
            if spent >= budget || cursor.workgroup != 0 {
                break;
            }
        }
        drop(pass);
        self.completion.submit_and_verify(gpu, encoder)?;
        self.pacer.record(spent, gpu.work_time(started));
        Ok(cursor.dispatch == dispatches.len())
    }

    /// Fewer workgroups than this leave most of the device idle, and would not be done sooner.
    fn least_part(gpu: &Gpu) -> u64 {
        if gpu.is_software() { 4 } else { 32 }
    }

    /// Runs an invocation for each block of this many texels across and down, in reading order.
    pub fn run_on_blocks(
        &self,
        gpu: &Gpu,
        tiles: &[GpuTile],
        [block_columns, block_rows]: [u32; 2],
        bind: impl Fn(&mut wgpu::ComputePass, &GpuTile),
    ) -> Result<()> {
        let dispatch = |(index, tile): (usize, &GpuTile)| {
            let [columns, rows] = tile.placement.texels();
            let blocks = columns.div_ceil(block_columns) * rows.div_ceil(block_rows);
            TileDispatch::new(
                index,
                blocks.div_ceil(self.workgroup_size),
                (columns * rows * tile.placement.planes).into(),
            )
        };
        let dispatches: Vec<TileDispatch> = tiles.iter().enumerate().map(dispatch).collect();
        let bind = |pass: &mut wgpu::ComputePass, dispatch: usize| bind(pass, &tiles[dispatch]);
        let mut cursor = DispatchCursor::default();
        while !self.run_slice(gpu, tiles, &dispatches, &mut cursor, bind)? {}
        Ok(())
    }
}
