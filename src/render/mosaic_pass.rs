//! Draws a mosaic, with `shaders/mosaic.wgsl`.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use wgpu::{BufferUsages, ShaderStages, TextureFormat, TextureSampleType, TextureUsages};

use super::colours::rgba;
use super::mosaic::{Mosaic, Polygon, square};
use super::passes::{render_pipeline, texture_binding};
use super::view::ScreenPass;
use crate::engine::gpu::device::{Gpu, UNIFORM, layout};
use crate::engine::gpu::shader::Shader;
use crate::rule::colour::blend;

/// They fit in the smallest buffers that adapters have.
const MAX_POLYGONS_PER_BUFFER: usize = 1 << 20;

/// Mirrors `MosaicUniform` in the shader.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
struct MosaicUniform {
    line: [f32; 4],
    target_size: [f32; 2],
    origin: [f32; 2],
    line_opacity: f32,
    padding: [f32; 3],
}

fn shader() -> Shader {
    Shader::default().file(include_str!("../../shaders/mosaic.wgsl"))
}

pub(crate) struct MosaicPass {
    gpu: Arc<Gpu>,
    layout: wgpu::BindGroupLayout,
    pipelines: FxHashMap<TextureFormat, wgpu::RenderPipeline>,
}

impl MosaicPass {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let bindings = [UNIFORM, texture_binding(TextureSampleType::Float { filterable: false })];
        Self {
            gpu: Arc::clone(gpu),
            layout: layout(&gpu.device, "mosaic", ShaderStages::VERTEX_FRAGMENT, &bindings),
            pipelines: FxHashMap::default(),
        }
    }

    pub fn draw(&mut self, pass: &mut ScreenPass, mosaic: &Mosaic) {
        let (gpu, format) = (&self.gpu, pass.format);
        let pipeline = self.pipelines.entry(format).or_insert_with(|| {
            let polygons = wgpu::VertexBufferLayout {
                array_stride: size_of::<Polygon>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Float32x4, 2 => Unorm8x4],
            };
            let module = shader().module(gpu, "mosaic");
            render_pipeline(gpu, &module, "polygons", &[&self.layout], &[Some(polygons)], &[Some(format.into())])
        });
        let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST;
        let backdrop = gpu.texture("backdrop", mosaic.size, TextureFormat::Rgba8Unorm, usage);
        gpu.upload(&backdrop, &mosaic.backdrop());
        let settings = MosaicUniform {
            line: rgba(blend(mosaic.theme.line, mosaic.theme.dead, 1, 4)),
            target_size: pass.size.map(|side| side as f32),
            line_opacity: mosaic.line_opacity,
            origin: pass.origin.map(|at| at as f32),
            padding: [0.0; 3],
        };
        let (settings, backdrop) =
            (gpu.uniform("mosaic", &settings), backdrop.create_view(&Default::default()));
        let resources =
            [settings.as_entire_binding(), wgpu::BindingResource::TextureView(&backdrop)];
        pass.keep_within(mosaic.size);
        pass.inner.set_pipeline(pipeline);
        pass.inner.set_bind_group(0, &gpu.bind("mosaic", &self.layout, &resources), &[]);

        let side = mosaic.size[0].max(mosaic.size[1]) as f32;
        let whole = [Polygon {
            corners: square([0, 0]).map(|at| at.map(|at| at as f32 * side)),
            colour: [0; 4],
        }];
        for polygons in
            [&whole[..]].into_iter().chain(mosaic.polygons.chunks(MAX_POLYGONS_PER_BUFFER))
        {
            let usage = BufferUsages::VERTEX | BufferUsages::COPY_DST;
            let buffer = gpu.buffer("polygons", size_of_val(polygons) as u64, usage);
            gpu.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(polygons));
            pass.inner.set_vertex_buffer(0, buffer.slice(..));
            pass.inner.draw(0..4, 0..polygons.len() as u32);
        }
    }
}
