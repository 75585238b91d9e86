//! Draws a picture of any size into main memory, a tile at a time.

use std::sync::Arc;

use wgpu::TextureUsages;

use super::Renderer;
use super::camera::Camera;
use super::looks::{Colouring, Looks};
use super::plain::Sketcher;
use super::view::Pass;
use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::transfer::rows_of;
use crate::error::Result;
use crate::rule::Rule;
use crate::rule::colour::Colour;
use crate::world::World;

/// A map of such a tile fits in the smallest textures that adapters have.
pub(crate) const TILE: [u32; 2] = [1280, 512];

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
        in_bands(camera, self.tile, |part| self.tile(world, part))
    }

    fn tile(&mut self, world: &World, camera: &Camera) -> Result<Vec<Colour>> {
        self.watch(world, camera)?;
        match &mut self.means {
            Means::Adapter(renderer) => renderer.photograph(camera),
            Means::Plain(sketcher) => sketcher.draw(world, camera),
        }
    }
}

/// Draws the camera's viewport in tiles of at most this size, and gives bands of whole rows.
pub(crate) fn in_bands<'a>(
    camera: &'a Camera,
    most: [u32; 2],
    mut draw: impl FnMut(&Camera) -> Result<Vec<Colour>> + 'a,
) -> impl Iterator<Item = Result<Vec<Colour>>> + 'a {
    let [width, height] = camera.pixels();
    (0..height).step_by(most[1] as usize).map(move |top| {
        let rows = most[1].min(height - top);
        let mut band = vec![Colour::default(); width as usize * rows as usize];
        for left in (0..width).step_by(most[0] as usize) {
            let columns = most[0].min(width - left);
            let tile = draw(&camera.part([left, top], [columns, rows]))?;
            for (row, pixels) in band.chunks_mut(width as usize).zip(tile.chunks(columns as usize))
            {
                row[left as usize..][..pixels.len()].copy_from_slice(pixels);
            }
        }
        Ok(band)
    })
}

/// What `draw` puts on a picture of this size, in reading order.
pub(super) fn take(gpu: &Gpu, size: [u32; 2], draw: impl FnOnce(&mut Pass)) -> Result<Vec<Colour>> {
    let [width, height] = size;
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let target = gpu.texture("picture", size, wgpu::TextureFormat::Rgba8Unorm, usage);
    let pitch = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let pixels: Vec<[u8; 4]> = gpu.download(u64::from(pitch * height), |encoder, buffer| {
        draw(&mut Pass::onto(&target, encoder));
        let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(pitch) };
        encoder.copy_texture_to_buffer(target.as_image_copy(), to, target.size());
    })?;
    let rows = pixels.chunks(pitch as usize / 4).flat_map(|row| &row[..width as usize]);
    Ok(rows.map(|&[red, green, blue, _]| [red, green, blue]).collect())
}
