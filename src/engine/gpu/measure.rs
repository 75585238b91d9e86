//! Counts and hashes the cells on the device. Only the answer is read back.

use super::device::Gpu;
use super::shader::Shader;
use super::sweep::Kernel;
use super::tile::{TEXEL_CELLS, Tile};
use crate::error::Result;
use crate::geometry::Grid;
use crate::pattern::hash::{Hash, MULTIPLIER, PLANE_BASE};

const WORKGROUP_SIZE: u32 = 32;
const BLOCK_TEXELS: u32 = 4;
const BLOCK_ROWS: u32 = 64;

/// The entry points of `shaders/measure.wgsl`.
#[derive(Clone, Copy)]
enum Quantity {
    Population,
    Hash,
}

/// Kernels compile on first use.
#[derive(Default)]
pub(super) struct Meters {
    kernels: [Option<Kernel>; 2],
}

impl Meters {
    pub fn population(&mut self, gpu: &Gpu, tiles: &[Tile]) -> Result<u64> {
        Ok(self.total(gpu, tiles, Quantity::Population)? as u64)
    }

    pub fn hash(&mut self, gpu: &Gpu, tiles: &[Tile], grid: Grid) -> Result<Hash> {
        let sum = Hash::reduce(self.total(gpu, tiles, Quantity::Hash)?);
        Ok(sum.moved(grid.left() + i64::from(BLOCK_TEXELS * TEXEL_CELLS), grid.top()))
    }

    fn total(&mut self, gpu: &Gpu, tiles: &[Tile], quantity: Quantity) -> Result<u128> {
        let planes = tiles[0].place.planes as usize;
        let kernel =
            self.kernels[quantity as usize].get_or_insert_with(|| compile(gpu, quantity, planes));
        let size = size_of::<u128>() as u64;
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        let total = gpu.buffer("total", size, usage);
        let total_group = gpu.bind("total", &gpu.buffer_layout, &[total.as_entire_binding()]);
        kernel.sweep_blocks(gpu, tiles, [BLOCK_TEXELS, BLOCK_ROWS], |pass, tile| {
            pass.set_bind_group(0, &tile.current.read, &[]);
            pass.set_bind_group(1, &total_group, &[]);
        })?;
        Ok(gpu.download_buffer::<u128>(&total)?[0])
    }
}

fn compile(gpu: &Gpu, quantity: Quantity, planes: usize) -> Kernel {
    let name = match quantity {
        Quantity::Population => "population",
        Quantity::Hash => "hash",
    };
    // The shader's multiplication also divides by 2^64.
    let factor = |x: u32, y: i64| Hash(1).moved(i64::from(x) + 64, y).0;
    let shader = Shader::for_tiles(planes)
        .number("WORKGROUP_SIZE", WORKGROUP_SIZE)
        .number("BLOCK_TEXELS", BLOCK_TEXELS)
        .number("BLOCK_ROWS", BLOCK_ROWS)
        .number("MULTIPLIER", MULTIPLIER)
        .wide_number("TEXEL_FACTOR", factor(TEXEL_CELLS, 0))
        .wide_number("ROW_FACTOR", factor(0, 1))
        .wide_number("PLANE_FACTOR", Hash(PLANE_BASE).moved(64, 0).0)
        .file(include_str!("../../../shaders/wide.wgsl"))
        .file(include_str!("../../../shaders/measure.wgsl"));
    let groups = [&gpu.read_layout, &gpu.buffer_layout];
    Kernel::new(shader.compute_pipeline(gpu, name, &groups), WORKGROUP_SIZE)
}
