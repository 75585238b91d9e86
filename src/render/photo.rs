//! Draws a picture of any size into main memory, a tile at a time.

use std::sync::Arc;

use wgpu::TextureUsages;

use super::camera::Camera;
use super::colours::Colours;
use super::from_tree::TreeReader;
use super::theme::Theme;
use super::{Renderer, begin_pass, plain};
use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::transfer::rows_of;
use crate::error::Result;
use crate::rule::Rule;
use crate::rule::colour::Colour;
use crate::world::World;

/// A map of such a tile fits in the smallest textures that adapters have.
const TILE: [u32; 2] = [1280, 512];

/// The rows of a texture are copied in multiples of this many pixels.
const ROW_PIXELS: u32 = wgpu::COPY_BYTES_PER_ROW_ALIGNMENT / 4;

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

enum Means {
    Adapter(Box<Renderer>),
    Plain(Colours, TreeReader),
}

pub(crate) struct Photographer {
    means: Means,
    grid_lines: bool,
}

impl Photographer {
    /// If the world runs on the GPU engine, it must do so on this device.
    pub fn new(gpu: Option<&Arc<Gpu>>, rule: &Rule, theme: Theme, grid_lines: bool) -> Self {
        let means = match gpu {
            Some(gpu) => Means::Adapter(Renderer::new(gpu, FORMAT, rule, theme).into()),
            None => Means::Plain(Colours::of(rule, theme), TreeReader::default()),
        };
        Self { means, grid_lines }
    }

    /// The camera's viewport, as bands of whole rows from the top.
    pub fn bands<'a>(
        &'a mut self,
        world: &'a World,
        camera: &'a Camera,
    ) -> impl Iterator<Item = Result<Vec<Colour>>> + 'a {
        let [width, height] = camera.viewport().map(|side| side as u32);
        (0..height).step_by(TILE[1] as usize).map(move |top| {
            let rows = TILE[1].min(height - top);
            let mut band = vec![Colour::default(); width as usize * rows as usize];
            for left in (0..width).step_by(TILE[0] as usize) {
                let columns = TILE[0].min(width - left);
                let pitch = columns.next_multiple_of(ROW_PIXELS);
                let tile = self.tile(world, &camera.part([left, top], [pitch, rows]))?;
                for (row, pixels) in
                    band.chunks_mut(width as usize).zip(tile.chunks(pitch as usize))
                {
                    row[left as usize..][..columns as usize]
                        .copy_from_slice(&pixels[..columns as usize]);
                }
            }
            Ok(band)
        })
    }

    fn tile(&mut self, world: &World, camera: &Camera) -> Result<Vec<Colour>> {
        let renderer = match &mut self.means {
            Means::Adapter(renderer) => renderer,
            Means::Plain(colours, reader) => return plain::draw(world, camera, colours, reader),
        };
        renderer.begin_map(camera, world)?;
        while renderer.is_busy() {
            renderer.continue_map(world)?;
        }
        let (gpu, size) = (&renderer.gpu, camera.viewport().map(|side| side as u32));
        let target = gpu.texture(
            "picture",
            size,
            FORMAT,
            TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
        );
        let pixels: Vec<[u8; 4]> =
            gpu.download(u64::from(4 * size[0] * size[1]), |encoder, buffer| {
                let view = target.create_view(&Default::default());
                renderer.draw(
                    &mut begin_pass(encoder, "picture", &view, None),
                    camera,
                    self.grid_lines,
                );
                let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(4 * size[0]) };
                encoder.copy_texture_to_buffer(target.as_image_copy(), to, target.size());
            })?;
        Ok(pixels.into_iter().map(|[red, green, blue, _]| [red, green, blue]).collect())
    }
}
