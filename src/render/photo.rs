//! Draws a picture of any size into main memory, a tile at a time.

use std::sync::Arc;

use super::Renderer;
use super::camera::Camera;
use super::looks::{Colouring, Looks};
use super::plain::Sketcher;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::rule::Rule;
use crate::rule::colour::Colour;
use crate::world::World;

/// A map of such a tile fits in the smallest textures that adapters have.
const TILE: [u32; 2] = [1280, 512];

/// A picture that shows the past is one tile, of at most this side.
pub(crate) const MAX_REMEMBERING_SIDE: u32 = 4096;

enum Means {
    Adapter(Box<Renderer>),
    Plain(Sketcher),
}

pub(crate) struct Photographer {
    means: Means,
    tile: [u32; 2],
}

impl Photographer {
    /// If the world runs on the GPU engine, it must do so on this device.
    pub fn new(gpu: Option<&Arc<Gpu>>, rule: &Rule, looks: Looks) -> Self {
        let means = match gpu {
            Some(gpu) => Means::Adapter(Renderer::new(gpu, rule, looks).into()),
            None => Means::Plain(Sketcher::new(rule, looks.colours())),
        };
        let is_plain = looks.colouring == Colouring::State || gpu.is_none();
        Self { means, tile: if is_plain { TILE } else { [MAX_REMEMBERING_SIDE; 2] } }
    }

    /// Whether its pictures show the generations that it was made to `watch`.
    pub fn remembers(&self) -> bool {
        self.tile != TILE
    }

    pub fn watch(&mut self, world: &World, camera: &Camera) -> Result<()> {
        match &mut self.means {
            Means::Adapter(renderer) => renderer.make_map(camera, world),
            Means::Plain(_) => Ok(()),
        }
    }

    /// The camera's viewport, as bands of whole rows from the top.
    pub fn bands<'a>(
        &'a mut self,
        world: &'a World,
        camera: &'a Camera,
    ) -> impl Iterator<Item = Result<Vec<Colour>>> + 'a {
        let ([width, height], most) = (camera.pixels(), self.tile);
        (0..height).step_by(most[1] as usize).map(move |top| {
            let rows = most[1].min(height - top);
            let mut band = vec![Colour::default(); width as usize * rows as usize];
            for left in (0..width).step_by(most[0] as usize) {
                let columns = most[0].min(width - left);
                let tile = self.tile(world, &camera.part([left, top], [columns, rows]))?;
                for (row, pixels) in
                    band.chunks_mut(width as usize).zip(tile.chunks(columns as usize))
                {
                    row[left as usize..][..pixels.len()].copy_from_slice(pixels);
                }
            }
            Ok(band)
        })
    }

    fn tile(&mut self, world: &World, camera: &Camera) -> Result<Vec<Colour>> {
        self.watch(world, camera)?;
        match &mut self.means {
            Means::Adapter(renderer) => renderer.photograph(camera),
            Means::Plain(sketcher) => sketcher.draw(world, camera),
        }
    }
}
