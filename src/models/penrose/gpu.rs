//! Steps the tiles with `shaders/penrose.wgsl`, back and forth between two storage textures.
//!
//! The states go up at the start of a slice and come back at its end. At a byte a tile that costs
//! less than one generation, and no failure of the device can lose them.

use std::sync::Arc;
use std::time::Instant;

use wgpu::{BindingResource, ShaderStages, StorageTextureAccess, TextureFormat, TextureUsages};

use super::rule::TileRule;
use super::tiling::Tiling;
use crate::engine::gpu::device::{Gpu, layout, storage_texture};
use crate::engine::gpu::shader::Shader;
use crate::engine::gpu::transfer::rows_of;
use crate::engine::pacer::Pacer;
use crate::error::{Error, Result};

const WORKGROUP_WORDS: u32 = 64;

/// With this, the textures of the largest patch have sides that every adapter takes.
const ROW_WORDS: u32 = 1024;
const ROW_TILES: usize = 4 * ROW_WORDS as usize;
const STEP_TEXELS_A_WORD: u32 = 6;

/// Of one slice, so that its commands take little memory.
const MAX_GENERATIONS: u64 = 1024;

fn shader(rule: TileRule) -> Shader {
    let (birth, survival) = match rule {
        TileRule::Goucher => (0, 0),
        TileRule::Counting { birth, survival, .. } => (birth, survival),
    };
    Shader::default()
        .flag("GOUCHER", rule == TileRule::Goucher)
        .number("BIRTH", birth)
        .number("SURVIVAL", survival)
        .number("STATES", rule.states())
        .number("ROW_WORDS", ROW_WORDS)
        .number("WORKGROUP_WORDS", WORKGROUP_WORDS)
        .file(include_str!("../../../shaders/penrose.wgsl"))
}

pub(super) struct Stepper {
    pub gpu: Arc<Gpu>,
    pipeline: wgpu::ComputePipeline,
    states: [wgpu::Texture; 2],
    /// To step from each of those to the other.
    bound: [wgpu::BindGroup; 2],
    pacer: Pacer,
}

/// Fills a texture that has a row for each `ROW_TILES` entries. Zeros follow the last.
fn upload<T: bytemuck::Pod>(gpu: &Gpu, texture: &wgpu::Texture, tiles: &[T]) {
    let mut padded = tiles.to_vec();
    padded.resize(tiles.len().next_multiple_of(ROW_TILES), T::zeroed());
    let rows = rows_of((ROW_TILES * size_of::<T>()) as u32);
    gpu.queue.write_texture(
        texture.as_image_copy(),
        bytemuck::cast_slice(&padded),
        rows,
        texture.size(),
    );
}

impl Stepper {
    pub fn new(gpu: &Arc<Gpu>, tiling: &Tiling, rule: TileRule) -> Result<Self> {
        use StorageTextureAccess::{ReadOnly, WriteOnly};
        use TextureFormat::{R32Uint, Rgba32Uint};
        let usage =
            TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let texture = |texels_a_word: u32, format: TextureFormat| {
            gpu.texture(
                "tiles",
                [texels_a_word * ROW_WORDS, tiling.len().div_ceil(ROW_TILES) as u32],
                format,
                usage,
            )
        };
        let textures = gpu.allocate(|| {
            (texture(STEP_TEXELS_A_WORD, Rgba32Uint), [(); 2].map(|()| texture(1, R32Uint)))
        });
        let (steps, states) = textures.ok_or_else(|| {
            Error::Gpu(format!("{} has no memory for {} tiles", gpu.info.name, tiling.len()))
        })?;
        upload(gpu, &steps, &tiling.steps);
        let bindings = [(ReadOnly, Rgba32Uint), (ReadOnly, R32Uint), (WriteOnly, R32Uint)];
        let layout = layout(
            &gpu.device,
            "tiles",
            ShaderStages::COMPUTE,
            &bindings.map(|(access, format)| storage_texture(access, format)),
        );
        let bound = [0, 1].map(|from| {
            let views = [&steps, &states[from], &states[1 - from]]
                .map(|texture| texture.create_view(&Default::default()));
            gpu.bind("tiles", &layout, &views.each_ref().map(BindingResource::TextureView))
        });
        let pipeline = shader(rule).compute_pipeline(gpu, "step_tiles", &[&layout]);
        gpu.check().map(|()| Self {
            gpu: Arc::clone(gpu),
            pipeline,
            states,
            bound,
            pacer: Pacer::new(1),
        })
    }

    /// Returns how many generations it did. After an error, the states are as they were.
    pub fn advance_some(&self, states: &mut [u8], most: u64) -> Result<u64> {
        let (gpu, started, size) = (&self.gpu, Instant::now(), self.states[0].size());
        let generations = most.min(self.pacer.budget()).min(MAX_GENERATIONS) as usize;
        upload(gpu, &self.states[0], states);
        let stepped: Vec<u8> =
            gpu.download(ROW_TILES as u64 * u64::from(size.height), |encoder, buffer| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&self.pipeline);
                for generation in 0..generations {
                    pass.set_bind_group(0, &self.bound[generation % 2], &[]);
                    pass.dispatch_workgroups(ROW_WORDS / WORKGROUP_WORDS, size.height, 1);
                }
                drop(pass);
                let to = wgpu::TexelCopyBufferInfo { buffer, layout: rows_of(ROW_TILES as u32) };
                encoder.copy_texture_to_buffer(
                    self.states[generations % 2].as_image_copy(),
                    to,
                    size,
                );
            })?;
        states.copy_from_slice(&stepped[..states.len()]);
        self.pacer.record(generations as u64, started.elapsed());
        Ok(generations as u64)
    }
}
