//! What there is to draw, and one renderer for either kind of it.

use std::sync::Arc;

use wgpu::TextureUsages;

use super::Renderer;
use super::camera::Camera;
use super::lattice::Lattice;
use super::mosaic::Mosaic;
use super::mosaic_pass::MosaicPass;
use super::style::Style;
use super::view::ScreenPass;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::rule::colour::Colour;
use crate::world::World;

pub(crate) enum Scene<'a> {
    /// If they are on the GPU engine, they must be on the renderer's device.
    Cells(&'a World),
    /// Adds the polygons that are in view.
    Mosaic(Box<dyn Fn(&mut Mosaic) + 'a>),
}

impl<'a> Scene<'a> {
    pub fn world(&self) -> Option<&'a World> {
        match self {
            Self::Cells(world) => Some(world),
            Self::Mosaic(_) => None,
        }
    }

    pub fn lattice(&self, style: Style) -> Lattice {
        self.world().map_or(Lattice::Square, |world| style.lattice(world.rule()))
    }
}

/// Cells are sampled into a map in time slices, as `Renderer` explains. A mosaic is built anew for
/// each frame, so it is never busy.
pub(crate) struct SceneRenderer {
    pub gpu: Arc<Gpu>,
    pub style: Style,
    cells: Option<Renderer>,
    mosaic: Option<MosaicPass>,
}

impl SceneRenderer {
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene, style: Style) -> Self {
        let cells = scene.world().map(|world| Renderer::new(gpu, world.rule(), style));
        Self { gpu: Arc::clone(gpu), style, cells, mosaic: None }
    }

    /// Returns whether that needs a new map.
    pub fn restyle(&mut self, scene: &Scene, style: Style) -> bool {
        self.style = style;
        self.with(scene).is_some_and(|(cells, world)| cells.restyle(world.rule(), style))
    }

    fn with<'a>(&mut self, scene: &Scene<'a>) -> Option<(&mut Renderer, &'a World)> {
        self.cells.as_mut().zip(scene.world())
    }

    pub fn is_busy(&self) -> bool {
        self.cells.as_ref().is_some_and(Renderer::is_busy)
    }

    pub fn is_nearly_done(&self) -> bool {
        self.cells.as_ref().is_none_or(Renderer::is_nearly_done)
    }

    pub fn covers(&self, camera: &Camera) -> bool {
        self.cells.as_ref().is_none_or(|cells| cells.covers(camera))
    }

    pub fn begin_map(&mut self, scene: &Scene, camera: &Camera) -> Result<()> {
        self.with(scene).map_or(Ok(()), |(cells, world)| cells.begin_map(camera, world))
    }

    pub fn continue_map(&mut self, scene: &Scene) -> Result<()> {
        self.with(scene).map_or(Ok(()), |(cells, world)| cells.continue_map(world))
    }

    /// A new map, however long it takes.
    pub fn make_map(&mut self, scene: &Scene, camera: &Camera) -> Result<()> {
        self.begin_map(scene, camera)?;
        while self.is_busy() {
            self.continue_map(scene)?;
        }
        Ok(())
    }

    /// Draws the last map of the cells, for which it needs no world.
    pub fn draw_map(&mut self, pass: &mut ScreenPass, camera: &Camera) {
        self.cells.iter_mut().for_each(|cells| cells.draw(pass, camera));
    }

    pub fn draw(&mut self, pass: &mut ScreenPass, scene: &Scene, camera: &Camera) {
        match scene {
            Scene::Cells(_) => self.draw_map(pass, camera),
            Scene::Mosaic(fill) => {
                let mosaic = Mosaic::new(camera, self.style, fill);
                self.mosaic.get_or_insert_with(|| MosaicPass::new(&self.gpu)).draw(pass, &mosaic);
            }
        }
    }

    /// What `draw` gives, in reading order.
    pub fn capture(&mut self, scene: &Scene, camera: &Camera) -> Result<Vec<Colour>> {
        let (gpu, size @ [width, _]) = (Arc::clone(&self.gpu), camera.pixels());
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        let target = gpu.texture("picture", size, wgpu::TextureFormat::Rgba8Unorm, usage);
        let mut encoder = gpu.encoder("picture");
        self.draw(&mut ScreenPass::onto(&target, &mut encoder, [0; 3]), scene, camera);
        gpu.submit(encoder);
        let (pixels, pitch) =
            gpu.download_texels::<[u8; 4]>(target.as_image_copy(), target.size())?;
        let rows = pixels.chunks(pitch).flat_map(|row| &row[..width as usize]);
        Ok(rows.map(|&[red, green, blue, _]| [red, green, blue]).collect())
    }
}
