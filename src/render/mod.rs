//! Draws a world, in two render passes.
//!
//! The first turns the cells under the camera into a *map*, with about one sample to a pixel. It
//! reads the GPU engine's textures or HashLife's tree in place. The second draws the map on the
//! screen. The map is kept until the cells change or the camera leaves it, so a frame that only
//! pans costs the same on any world. On a huge world a new map takes several slices, and the old
//! one is shown.

pub(crate) mod camera;
pub(crate) mod colours;
mod frame;
mod from_host;
mod from_tiles;
mod from_tree;
pub(crate) mod icons;
pub(crate) mod lattice;
mod map;
pub(crate) mod mosaic;
mod mosaic_pass;
pub(crate) mod offscreen;
pub(crate) mod palette;
mod passes;
pub(crate) mod picture;
mod plan;
pub(crate) mod region;
pub(crate) mod scene;
#[cfg(feature = "app")]
pub(crate) mod settings;
pub(crate) mod software;
pub(crate) mod style;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
pub(crate) mod trail_pass;
pub(crate) mod view;

use std::sync::Arc;

use wgpu::TextureUsages;

use crate::engine::gpu::device::Gpu;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::platform::Instant;
use crate::rule::Rule;
use crate::world::World;
use camera::Camera;
use colours::Colours;
use from_tiles::TileReader;
use from_tree::TreeReader;
use map::{MapSource, SampleMap, sample_on_host};
use plan::SamplePlan;
use style::Style;
use trail_pass::TrailPass;
use view::{MapView, ScreenPass, ViewPass};

/// The work on a map is counted in words of cells and in samples. This much is a first slice.
const FIRST_BUDGET: u64 = 1 << 22;

pub(crate) struct Renderer {
    gpu: Arc<Gpu>,
    style: Style,
    colours: Colours,
    trail_pass: Option<TrailPass>,
    /// Made for the first world on the GPU engine.
    tile_reader: Option<TileReader>,
    tree_reader: TreeReader,
    view_pass: ViewPass,
    pacer: Pacer,
    shown: Option<SampleMap>,
    in_progress: Option<SampleMap>,
    spare: Option<wgpu::Texture>,
}

impl Renderer {
    /// For worlds under this rule. If they run on the GPU engine, they must do so on this device.
    pub fn new(gpu: &Arc<Gpu>, rule: &Rule, style: Style) -> Self {
        let colours = Colours::of(rule, style.colours());
        Self {
            gpu: Arc::clone(gpu),
            style,
            trail_pass: TrailPass::new(gpu, &colours, style.colouring),
            tile_reader: None,
            tree_reader: TreeReader::default(),
            view_pass: ViewPass::new(gpu),
            colours,
            pacer: Pacer::new(FIRST_BUDGET),
            shown: None,
            in_progress: None,
            spare: None,
        }
    }

    /// Switches to this rule and style. Returns whether that needs a new map.
    pub fn restyle(&mut self, rule: &Rule, style: Style) -> bool {
        let (old, colours) = (self.style, Colours::of(rule, style.colours()));
        self.style = style;
        if colours.planes != self.colours.planes {
            *self = Self::new(&self.gpu, rule, style);
            return true;
        }
        if colours == self.colours && style.colouring == old.colouring {
            return style.icons != old.icons;
        }
        if style.colouring != old.colouring {
            self.trail_pass = TrailPass::new(&self.gpu, &colours, style.colouring);
        }
        (self.colours, self.tree_reader, self.in_progress) = (colours, TreeReader::default(), None);
        true
    }

    /// Whether a map is in progress. Stepping now would put two generations in one picture.
    pub fn is_busy(&self) -> bool {
        self.in_progress.is_some()
    }

    /// Whether one more slice should finish the new map.
    pub fn is_nearly_done(&self) -> bool {
        let cost_left =
            |map: &SampleMap| u64::from(map.plan.size()[1] - map.rows_done) * map.row_cost();
        self.in_progress.as_ref().is_some_and(|map| cost_left(map) <= self.pacer.budget())
    }

    pub fn covers(&self, camera: &Camera) -> bool {
        let needs_states = self.style.shows_icons(&self.colours, camera);
        self.shown
            .as_ref()
            .is_some_and(|map| map.covers(camera) && map.holds_states == needs_states)
    }

    /// Starts a new map of what the camera sees.
    pub fn begin_map(&mut self, camera: &Camera, world: &World) -> Result<()> {
        const SIDE_STEP: u32 = 256;
        let (source, frame) = MapSource::choose(world.cells(), camera)?;
        let max_side = self.gpu.device.limits().max_texture_dimension_2d;
        let plan = SamplePlan::new(&frame.view(camera), max_side, self.colours.planes);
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
        let holds_states = self.style.shows_icons(&self.colours, camera);
        self.in_progress =
            Some(SampleMap { source, frame, plan, holds_states, texture, view, rows_done: 0 });
        Ok(())
    }

    /// Works on the new map for about one time slice, and shows it from now on if it is done.
    pub fn continue_map(&mut self, world: &World) -> Result<()> {
        // After an error there is none.
        let Some(mut map) = self.in_progress.take() else {
            return Ok(());
        };
        let started = Instant::now();
        let (row_cost, row_count) = (map.row_cost(), map.plan.size()[1]);
        let affordable = (self.pacer.budget() / row_cost).clamp(1, row_count.into()) as u32;
        let rows = map.rows_done..row_count.min(map.rows_done + affordable);
        if !map.can_be_made_from(world.cells()) {
            // An edit has moved the cells, and asks for a new map.
            return Ok(());
        }
        let colours = &self.colours.for_map(map.holds_states);
        let (gpu, cells, tree_reader) = (&self.gpu, world.cells(), &mut self.tree_reader);
        match (&map.source, cells.gpu_engine()) {
            (MapSource::Dense, Some(engine)) => {
                let reader =
                    self.tile_reader.get_or_insert_with(|| TileReader::new(gpu, &self.colours));
                reader.set_colours(gpu, colours);
                reader.sample(gpu, engine.tiles(), &map, &rows)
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
        self.pacer.record(rows.len() as u64 * row_cost, self.gpu.work_time(started));
        map.rows_done = rows.end;
        if map.rows_done < row_count {
            self.in_progress = Some(map);
            return Ok(());
        }
        if let Some(trail_pass) = &mut self.trail_pass {
            let maps = (self.shown.as_ref().filter(|old| !old.holds_states), &map);
            trail_pass.paint(&self.gpu, &self.colours, maps, world.generation_big());
        }
        self.spare = self.shown.replace(map).map(|old| old.texture);
        Ok(())
    }

    /// Draws nothing before the first map is done.
    pub fn draw(&mut self, pass: &mut ScreenPass, camera: &Camera) {
        if let Some(map) = &self.shown {
            let painted = self.trail_pass.as_ref().and_then(TrailPass::painted);
            let (colours, grid_lines) = (&self.colours, self.style.grid_lines);
            self.view_pass.draw(
                &self.gpu,
                pass,
                &MapView { map, painted, colours, grid_lines },
                camera,
            );
        }
    }
}
