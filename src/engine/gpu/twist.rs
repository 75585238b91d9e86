//! Fills the margins outside a twisted grid, with `shaders/twist.wgsl`.

use super::device::Gpu;
use super::layout::Layout;
use super::shader::Shader;
use super::tile::{TEXEL_BYTES, TEXEL_CELLS, Tile};
use crate::error::{Error, Result};
use crate::geometry::{Axis, Topology};

const WORKGROUP_SIZE: u32 = 32;

/// The shader multiplies a shift by the copies of the grid that a margin spans, in 32 bits.
const MAX_SIDE: u32 = 1 << 21;

const ENTRY_POINTS: [&str; 4] = ["copy_rows", "copy_columns", "rebuild_rows", "rebuild_columns"];

pub(super) struct Twist {
    pipelines: [wgpu::ComputePipeline; 4],
    rim: wgpu::BindGroup,
    /// The rows and texel columns of the rim, at both ends together.
    rim_size: [u32; 2],
}

impl Twist {
    /// For margins that must be right up to `reach` cells outside the grid.
    pub fn new(gpu: &Gpu, layout: &Layout, reach: u32) -> Result<Self> {
        let (grid, rim_texels) = (layout.grid, reach / TEXEL_CELLS + 2);
        let texels = u64::from(reach) * u64::from(grid.width.div_ceil(TEXEL_CELLS))
            + u64::from(rim_texels) * u64::from(grid.height);
        let bytes = 2 * texels * u64::from(TEXEL_BYTES) * layout.planes as u64;
        if grid.width.max(grid.height) > MAX_SIDE
            || bytes > gpu.device.limits().max_storage_buffer_binding_size
        {
            return Err(Error::Invalid(format!(
                "the edges of a {grid} are too long for the GPU engine; try --engine cpu"
            )));
        }
        let along = |value: i64| match grid.joint.along {
            Axis::X => [value, 0],
            Axis::Y => [0, value],
        };
        let mirrors = match grid.topology {
            Topology::Klein => along(1),
            Topology::Cross => [1, 1],
            _ => [0, 0],
        };
        let pair = |name: &str, [x, y]: [i64; 2]| format!("const {name} = vec2({x}i, {y}i);\n");
        let groups = [&gpu.read_layout, &gpu.write_layout, &gpu.buffer_layout];
        let pipelines = ENTRY_POINTS.map(|entry_point| {
            Shader::for_tiles(layout.planes)
                .number("WORKGROUP_SIZE", WORKGROUP_SIZE)
                .number("WIDTH", grid.width)
                .number("HEIGHT", grid.height)
                .number("REACH", reach)
                .number("RIM_TEXELS", rim_texels)
                .flag("IS_SPHERE", grid.topology == Topology::Sphere)
                .file(&pair("SHIFT", along(grid.joint.shift)))
                .file(&pair("MIRRORS", mirrors))
                .file(include_str!("../../../shaders/twist.wgsl"))
                .compute_pipeline(gpu, entry_point, &groups)
        });
        let rim = gpu.buffer("rim", bytes, wgpu::BufferUsages::STORAGE);
        let rim = gpu.bind("rim", &gpu.buffer_layout, &[rim.as_entire_binding()]);
        Ok(Self { pipelines, rim, rim_size: [2 * reach, 2 * rim_texels] })
    }

    /// Overwrites the margins of the spare textures.
    pub fn refresh(&self, encoder: &mut wgpu::CommandEncoder, tiles: &[Tile]) {
        let margin_corner =
            |tile: &Tile| [tile.place.across.cells / TEXEL_CELLS, tile.place.down.cells];
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_bind_group(2, &self.rim, &[]);
        for (index, pipeline) in self.pipelines.iter().enumerate() {
            pass.set_pipeline(pipeline);
            for tile in tiles {
                let ([columns, rows], [left, top]) = (tile.place.texels(), margin_corner(tile));
                let [along, lines] = [
                    [columns, self.rim_size[0]],
                    [rows, self.rim_size[1]],
                    [columns, rows - top],
                    [rows, columns - left],
                ][index];
                pass.set_bind_group(0, &tile.current.read, &[]);
                pass.set_bind_group(1, &tile.spare.write, &[]);
                pass.dispatch_workgroups(along.div_ceil(WORKGROUP_SIZE), lines, tile.place.planes);
            }
        }
        drop(pass);
        for tile in tiles {
            let ([columns, rows], [left, top]) = (tile.place.texels(), margin_corner(tile));
            tile.copy_from_spare(encoder, [0, top], [columns, rows - top]);
            tile.copy_from_spare(encoder, [left, 0], [columns - left, top]);
        }
    }
}
