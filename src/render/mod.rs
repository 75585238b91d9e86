//! Draws a world, in two render passes.
//!
//! The first turns the cells under the camera into a *map*, with about one sample to a pixel. It
//! reads the GPU engine's textures or HashLife's tree in place. The second draws the map on the screen. The
//! map is kept until the cells change or the camera leaves it, so a frame that only pans costs the
//! same on any world. On a huge world a new map takes several slices, and the old one is shown.

pub(crate) mod camera;
mod colours;
mod frame;
mod from_host;
mod from_tiles;
mod from_tree;
pub(crate) mod palette;
mod plan;
#[cfg(test)]
mod tests;
pub(crate) mod view;

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use half::f16;
use wgpu::TextureUsages;

use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::shader::pipeline_layout;
use crate::engine::gpu::tile::extent;
use crate::engine::gpu::transfer::rows_of;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::quadtree::Quadtree;
use crate::rule::Rule;
use crate::world::World;
use crate::world::cells::Home;
use camera::Camera;
use colours::Colours;
use frame::Frame;
use from_tiles::TileReader;
use from_tree::TreeReader;
use plan::Plan;
use view::ViewPass;

/// The work on a map is counted in words of cells and in samples. This much is a first slice.
const FIRST_BUDGET: u64 = 1 << 22;

/// A sample from a tree's squares is as much work as this many words.
const SQUARE_COST: u64 = 8;

/// A growing grid of fewer pixels is drawn from a tree, whose samples can lie any way apart.
const LEAST_GRID_PIXELS: f64 = 128.0;

/// What a map is made from.
enum Source {
    Dense,
    Tree,
    Copy(Box<Quadtree>),
}

impl Map {
    fn row_cost(&self) -> u64 {
        match self.source {
            Source::Tree | Source::Copy(_) if TreeReader::takes(&self.plan) => {
                SQUARE_COST * u64::from(self.plan.size()[0])
            }
            _ => self.plan.row_cost(),
        }
    }

    fn covers(&self, camera: &Camera) -> bool {
        let sight = self.frame.sight(camera);
        let is_fit = match self.source {
            Source::Dense => camera.grid().is_finite() || !is_tiny(&sight),
            Source::Tree | Source::Copy(_) => {
                Frame::coarseness_for(camera) == self.frame.coarseness
            }
        };
        is_fit && self.plan.covers(&sight)
    }

    fn upload(&self, gpu: &Gpu, rows: &Range<u32>, texels: &[f16]) {
        let origin = wgpu::Origin3d { x: 0, y: rows.start, z: 0 };
        let to = wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() };
        let layout = rows_of((size_of_val(texels) / rows.len()) as u32);
        let size = extent([self.plan.size()[0], rows.len() as u32]);
        gpu.queue.write_texture(to, bytemuck::cast_slice(texels), layout, size);
        gpu.queue.submit([]);
    }
}

struct Map {
    source: Source,
    frame: Frame,
    plan: Plan,
    texture: wgpu::Texture,
    view: wgpu::TextureView,
    rows_done: u32,
}

fn is_tiny(sight: &frame::Sight) -> bool {
    f64::from(sight.sides[0].max(sight.sides[1])) * sight.scale < LEAST_GRID_PIXELS
}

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
    pub fn new(gpu: &Arc<Gpu>, target_format: wgpu::TextureFormat, rule: &Rule) -> Self {
        let colours = Colours::of(rule);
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
        let (source, frame) = match world.cells().home() {
            Home::Tree(tree) => (Source::Tree, Frame::of_tree(tree, camera)),
            Home::Dense(dense) => match Frame::of_dense(dense) {
                frame if camera.grid().is_finite() || !is_tiny(&frame.sight(camera)) => {
                    (Source::Dense, frame)
                }
                _ => {
                    let tree = world.cells().copy_as_tree(world.cells().tree_centre())?;
                    let frame = Frame::of_tree(&tree, camera);
                    (Source::Copy(tree.into()), frame)
                }
            },
        };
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
        let tree = match (&map.source, world.cells().home()) {
            (Source::Dense, Home::Dense(dense)) if Frame::of_dense(dense) == map.frame => None,
            (Source::Tree, Home::Tree(tree)) | (Source::Copy(tree), _) => Some(tree),
            // An edit has moved the cells, and asks for a new map.
            _ => {
                self.in_making = None;
                return Ok(());
            }
        };
        let (gpu, colours) = (&self.gpu, &self.colours);
        match (tree, world.cells().dense().and_then(|dense| dense.engine.as_gpu())) {
            (None, Some(engine)) => self.tile_reader.sample(gpu, engine.tiles(), map, &rows),
            (Some(tree), _) if TreeReader::takes(&map.plan) => {
                map.upload(gpu, &rows, &self.tree_reader.sample(tree, colours, map, &rows));
            }
            _ => {
                let read = |area: &Area| {
                    let (corner, size) = (area.corner_from(&map.frame.origin), area.size());
                    tree.map_or_else(
                        || world.cells().read(&corner, size),
                        |tree| Ok(tree.read(&corner, size)),
                    )
                };
                map.upload(gpu, &rows, &from_host::sample(read, colours, &map.plan, &rows)?);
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
