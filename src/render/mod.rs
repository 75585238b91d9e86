//! Draws a world, in two render passes.
//!
//! The first turns the cells under the camera into a *map*, with about one sample to a pixel. It
//! reads the GPU engine's textures or HashLife's tree in place. The second draws the map on the
//! screen. The map is kept until the cells change or the camera leaves it, so a frame that only pans
//! costs the same on any world. On a huge world a new map takes several slices, and the old one is
//! shown.

pub(crate) mod camera;
mod colours;
mod frame;
mod from_host;
mod from_tiles;
mod from_tree;
mod map;
mod palette;
pub(crate) mod photo;
mod plain;
mod plan;
pub(crate) mod region;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
mod view;

use std::sync::Arc;
use std::time::Instant;

use wgpu::TextureUsages;

use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::shader::pipeline_layout;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::rule::Rule;
use crate::world::World;
use camera::Camera;
use colours::Colours;
use from_tiles::TileReader;
use from_tree::TreeReader;
use map::{Map, Source, sample_on_host};
use plan::Plan;
use theme::Theme;
use view::ViewPass;

/// The work on a map is counted in words of cells and in samples. This much is a first slice.
const FIRST_BUDGET: u64 = 1 << 22;

pub(crate) struct Renderer {
    gpu: Arc<Gpu>,
    colours: Colours,
    tile_reader: TileReader,
    tree_reader: TreeReader,
    view_pass: ViewPass,
    pacer: Pacer,
    shown: Option<Map>,
    in_making: Option<Map>,
    spare: Option<wgpu::Texture>,
}

impl Renderer {
    /// For worlds under this rule. If they run on the GPU engine, they must do so on this device.
    pub fn new(
        gpu: &Arc<Gpu>,
        target_format: wgpu::TextureFormat,
        rule: &Rule,
        theme: Theme,
    ) -> Self {
        let colours = Colours::of(rule, theme);
        Self {
            gpu: Arc::clone(gpu),
            tile_reader: TileReader::new(gpu, &colours),
            tree_reader: TreeReader::default(),
            view_pass: ViewPass::new(gpu, target_format, &colours),
            colours,
            pacer: Pacer::new(FIRST_BUDGET),
            shown: None,
            in_making: None,
            spare: None,
        }
    }

    /// Whether a map is half made. Stepping now would put two generations in one picture.
    pub fn is_busy(&self) -> bool {
        self.in_making.is_some()
    }

    /// Whether one more slice should finish the new map.
    pub fn is_nearly_done(&self) -> bool {
        let cost_left = |map: &Map| u64::from(map.plan.size()[1] - map.rows_done) * map.row_cost();
        self.in_making.as_ref().is_some_and(|map| cost_left(map) <= self.pacer.budget())
    }

    pub fn covers(&self, camera: &Camera) -> bool {
        self.shown.as_ref().is_some_and(|map| map.covers(camera))
    }

    /// Starts a new map of what the camera sees.
    pub fn begin_map(&mut self, camera: &Camera, world: &World) -> Result<()> {
        const SIDE_STEP: u32 = 256;
        let (source, frame) = Source::choose(world.cells(), camera)?;
        let max_side = self.gpu.device.limits().max_texture_dimension_2d;
        let plan = Plan::new(&frame.sight(camera), max_side, self.colours.planes);
        let [width, height] = plan.size();
        let fits = |texture: &wgpu::Texture| texture.width() >= width && texture.height() >= height;
        let texture = self.spare.take().filter(fits).unwrap_or_else(|| {
            let size = plan.size().map(|side| side.next_multiple_of(SIDE_STEP).min(max_side));
            let usage = TextureUsages::RENDER_ATTACHMENT
                | TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_DST;
            self.gpu.texture("map", size, self.colours.map_format(), usage)
        });
        let view = texture.create_view(&Default::default());
        self.in_making = Some(Map { source, frame, plan, texture, view, rows_done: 0 });
        Ok(())
    }

    /// Works on the new map for about one time slice, and shows it from now on if it is done.
    pub fn continue_map(&mut self, world: &World) -> Result<()> {
        let Some(map) = &mut self.in_making else {
            return Ok(());
        };
        let started = Instant::now();
        let (row_cost, row_count) = (map.row_cost(), map.plan.size()[1]);
        let affordable = (self.pacer.budget() / row_cost).clamp(1, row_count.into()) as u32;
        let rows = map.rows_done..row_count.min(map.rows_done + affordable);
        if !map.can_be_made_from(world.cells()) {
            // An edit has moved the cells, and asks for a new map.
            self.in_making = None;
            return Ok(());
        }
        let (gpu, colours, cells, tree_reader) =
            (&self.gpu, &self.colours, world.cells(), &mut self.tree_reader);
        match (&map.source, cells.dense().and_then(|dense| dense.engine.as_gpu())) {
            (Source::Dense, Some(engine)) => {
                self.tile_reader.sample(gpu, engine.tiles(), map, &rows)
            }
            (source, _) => {
                let texels = sample_on_host(
                    cells,
                    source,
                    &map.frame,
                    &map.plan,
                    colours,
                    tree_reader,
                    &rows,
                )?;
                map.upload(gpu, &rows, &texels);
            }
        }
        self.gpu.wait()?;
        self.pacer.record(rows.len() as u64 * row_cost, started.elapsed());
        map.rows_done = rows.end;
        if map.rows_done == row_count {
            let old = std::mem::replace(&mut self.shown, self.in_making.take());
            self.spare = old.map(|map| map.texture);
        }
        Ok(())
    }

    /// Draws nothing before the first map is done.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, camera: &Camera, grid_lines: bool) {
        if let Some(map) = &self.shown {
            self.view_pass.draw(&self.gpu, pass, map, camera, grid_lines);
        }
    }
}

/// A pipeline that runs a fragment shader on the whole target.
fn screen_pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    entry_point: &str,
    groups: &[&wgpu::BindGroupLayout],
    target: wgpu::ColorTargetState,
) -> wgpu::RenderPipeline {
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some(entry_point),
        layout: Some(&pipeline_layout(gpu, entry_point, groups)),
        vertex: wgpu::VertexState {
            module,
            entry_point: Some("vertex"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(entry_point),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

/// A pass onto `target`, which is first cleared if a colour is given.
pub(crate) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    label: &str,
    target: &wgpu::TextureView,
    clear: Option<wgpu::Color>,
) -> wgpu::RenderPass<'a> {
    let load = clear.map_or(wgpu::LoadOp::Load, wgpu::LoadOp::Clear);
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        label: Some(label),
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view: target,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { load, store: wgpu::StoreOp::Store },
        })],
        ..Default::default()
    })
}
