//! Draws a map on the screen, with `shaders/view.wgsl`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use wgpu::{BindingResource, BindingType, TextureFormat, TextureUsages};

use super::camera::Camera;
use super::colours::{Colours, rgba};
use super::frame::FrameEdge;
use super::icons::{IconSheet, STATES_IN_A_ROW};
use super::lattice::Lattice;
use super::map::SampleMap;
use super::passes::{begin_pass, render_pipeline, texture_binding};
use super::plan::Detail;
use crate::engine::gpu::device::{Gpu, UNIFORM, layout};
use crate::engine::gpu::shader::Shader;

/// The brightness of a pixel with very few live cells, as in `shaders/view.wgsl`.
pub(super) const FAINTEST: f32 = 0.45;

/// Grid lines fade in between these scales.
const GRID_SCALES: [f64; 2] = [4.0, 8.0];

/// A bolder line lies before each row and column whose position is a multiple of this.
const BOLD_LINE_CELLS: u32 = 10;

pub(super) fn line_opacity(scale: f64) -> f32 {
    ((scale - GRID_SCALES[0]) / (GRID_SCALES[1] - GRID_SCALES[0])).clamp(0.0, 1.0) as f32
}

/// The seam of a torus is marked if the world is at least this many pixels both ways.
const SEAM_PIXELS: f64 = 16.0;

/// Farther than any screen, and still exact in an f32.
const FAR_PIXELS: f64 = 1e6;

/// The shader shows nothing this far beyond a map.
const OFF_MAP_SAMPLES: f64 = 8.0;

/// Mirrors `View` in `shaders/view.wgsl`, which explains the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
struct ViewUniform {
    screen_corner: [f32; 2],
    world_corner: [f32; 2],
    seam: [f32; 2],
    period: [f32; 2],
    inside_start: [f32; 2],
    inside_end: [f32; 2],
    samples: [f32; 2],
    samples_per_pixel: f32,
    gain: f32,
    grid_opacity: f32,
    edge_opacity: f32,
    row_step: [f32; 2],
    triangle_corner: [f32; 2],
    origin: [f32; 2],
    screen_decade: [f32; 2],
    world_decade: [f32; 2],
    colours: [[f32; 4]; 4],
}

impl ViewUniform {
    fn new(map: &SampleMap, camera: &Camera, grid_lines: bool, colours: &Colours) -> Self {
        let (plan, sight) = (&map.plan, map.frame.view(camera));
        let (scale, spacing) = (sight.scale, f64::from(plan.detail.spacing()));
        let wraps = sight.beyond == [FrameEdge::Repeats; 2];
        let mut view = Self::default();
        for (axis, window) in plan.windows.iter().enumerate() {
            let (side, total) = (f64::from(window.side), f64::from(window.total));
            let in_map = |cell: f64| {
                let half_sample = if plan.detail == Detail::Cells { 0.0 } else { 0.5 };
                if sight.beyond[axis] == FrameEdge::Space {
                    // Far from the map, only the fraction matters, for the grid lines.
                    let at = cell / spacing - f64::from(window.first) + half_sample;
                    let seen = (sight.viewport[axis] / scale / spacing).ceil() + OFF_MAP_SAMPLES;
                    let whole = at.floor().clamp(-seen, f64::from(window.count) + OFF_MAP_SAMPLES);
                    return whole + (at - at.floor());
                }
                // What the map lacks is split between its two ends.
                let lead = (total - f64::from(window.count)) / 2.0;
                (cell / spacing - f64::from(window.first) + lead).rem_euclid(total) - lead
                    + half_sample
            };
            let corner = sight.corner[axis];
            let corner = if wraps { corner.rem_euclid(side) } else { corner };
            let (start, end) = (-corner * scale, (side - corner) * scale);
            let [seam, inside_start, inside_end] = match sight.beyond[axis] {
                FrameEdge::Space => [FAR_PIXELS, -FAR_PIXELS, FAR_PIXELS],
                FrameEdge::Repeats => {
                    [if corner == 0.0 { 0.0 } else { end }, -FAR_PIXELS, FAR_PIXELS]
                }
                // A grid thinner than a pixel still gets one.
                FrameEdge::Nothing => {
                    [if corner <= 0.0 { start } else { FAR_PIXELS }, start, end.max(start + 1.0)]
                }
            };
            let pixels = |value: f64| value.clamp(-FAR_PIXELS, FAR_PIXELS) as f32;
            view.screen_corner[axis] = in_map(corner) as f32;
            view.world_corner[axis] = in_map(0.0) as f32;
            view.seam[axis] = pixels(seam);
            view.period[axis] = pixels(side * scale);
            view.inside_start[axis] = pixels(inside_start);
            view.inside_end[axis] = pixels(inside_end);
            view.samples[axis] = window.count as f32;
            let decade = |position: &BigInt, cells: f64| {
                let first = position.mod_floor(&BOLD_LINE_CELLS.into()).to_f64().unwrap_or(0.0);
                (first + cells).rem_euclid(BOLD_LINE_CELLS.into()) as f32
            };
            view.screen_decade[axis] = decade(&map.frame.origin[axis], corner);
            view.world_decade[axis] = decade(&map.frame.origin[axis], 0.0);
        }
        let marks_seam =
            wraps && sight.sides.iter().all(|&side| f64::from(side) * scale >= SEAM_PIXELS);
        let [left, top] = camera.corner().map(|at| at.rem_euclid(2.0));
        Self {
            samples_per_pixel: (1.0 / (scale * spacing)) as f32,
            gain: plan.gain(),
            grid_opacity: if grid_lines { line_opacity(scale) } else { 0.0 },
            edge_opacity: marks_seam.into(),
            row_step: camera.lattice().row_step().map(|step| step as f32),
            triangle_corner: [left + f64::from(camera.grid().points_up(camera.origin())), top]
                .map(|at| at as f32),
            colours: [
                colours.of_state(1),
                colours.of_state(0),
                colours.theme.outside,
                colours.theme.line,
            ]
            .map(rgba),
            ..view
        }
    }
}

/// What is drawn: a map, or the colours that were painted for it.
pub(super) struct MapView<'a> {
    pub map: &'a SampleMap,
    pub painted: Option<&'a wgpu::TextureView>,
    pub colours: &'a Colours,
    pub grid_lines: bool,
}

pub(super) struct ViewPass {
    /// Made when first needed: by entry point, whether colours are mixed, and the target's format.
    pipelines: FxHashMap<(&'static str, bool, TextureFormat), wgpu::RenderPipeline>,
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    icons: Option<(IconSheet, wgpu::TextureView)>,
}

impl ViewPass {
    pub fn new(gpu: &Gpu) -> Self {
        let map = texture_binding(wgpu::TextureSampleType::Float { filterable: true });
        let bindings =
            [UNIFORM, map, BindingType::Sampler(wgpu::SamplerBindingType::Filtering), map];
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("map"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            pipelines: FxHashMap::default(),
            layout: layout(&gpu.device, "view", wgpu::ShaderStages::FRAGMENT, &bindings),
            uniform: gpu.uniform("view", &ViewUniform::default()),
            sampler,
            icons: None,
        }
    }

    fn update_icons(&mut self, gpu: &Gpu, colours: &Colours, scale: f64) {
        self.icons.take_if(|(sheet, _)| !sheet.suits(colours, scale));
        self.icons.get_or_insert_with(|| {
            let sheet = IconSheet::new(colours, scale);
            let usage = TextureUsages::COPY_DST | TextureUsages::TEXTURE_BINDING;
            let texture = gpu.texture("icons", sheet.size, TextureFormat::Rgba8Unorm, usage);
            let texels = sheet.pixels.iter().map(|&[red, green, blue]| [red, green, blue, u8::MAX]);
            gpu.upload(&texture, &texels.collect::<Vec<_>>());
            (sheet, texture.create_view(&Default::default()))
        });
    }

    pub fn draw(&mut self, gpu: &Gpu, pass: &mut ScreenPass, scene: &MapView, camera: &Camera) {
        let MapView { map, painted, colours, grid_lines } = *scene;
        let origin = pass.origin.map(|at| at as f32);
        let uniform = ViewUniform { origin, ..ViewUniform::new(map, camera, grid_lines, colours) };
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        if map.holds_states {
            self.update_icons(gpu, colours, camera.scale());
        }
        let entry_point = match (map.plan.detail, camera.lattice()) {
            _ if map.holds_states => "icons",
            (Detail::Cells, Lattice::Square) => "cells",
            (Detail::Cells, Lattice::Hexagonal) => "hexagons",
            (Detail::Cells, Lattice::Triangular) => "triangles",
            (Detail::Density { .. }, _) => "density",
        };
        let (is_mixed, format) = (colours.are_mixed() || painted.is_some(), pass.format);
        let pipeline = self.pipelines.entry((entry_point, is_mixed, format)).or_insert_with(|| {
            let module = Shader::default()
                .flag("MIXED", is_mixed)
                .number("BOLD_LINE_CELLS", BOLD_LINE_CELLS)
                .number("STATES_IN_A_ROW", STATES_IN_A_ROW)
                .file(include_str!("../../shaders/screen.wgsl"))
                .file(include_str!("../../shaders/view.wgsl"))
                .module(gpu, "view");
            render_pipeline(gpu, &module, entry_point, &[&self.layout], &[], &[Some(format.into())])
        });
        let resources = [
            self.uniform.as_entire_binding(),
            BindingResource::TextureView(painted.unwrap_or(&map.view)),
            BindingResource::Sampler(&self.sampler),
            // Without icons it is not read, and any texture will do.
            BindingResource::TextureView(self.icons.as_ref().map_or(&map.view, |(_, view)| view)),
        ];
        pass.keep_within(camera.pixels());
        pass.inner.set_pipeline(pipeline);
        pass.inner.set_bind_group(0, &gpu.bind("view", &self.layout, &resources), &[]);
        pass.inner.draw(0..3, 0..1);
    }
}

/// A render pass onto a texture that starts black.
pub(crate) struct ScreenPass {
    pub inner: wgpu::RenderPass<'static>,
    pub(super) format: TextureFormat,
    pub size: [u32; 2],
    /// The pixel at which a camera's viewport begins.
    pub origin: [u32; 2],
}

impl ScreenPass {
    pub(super) fn keep_within(&mut self, [width, height]: [u32; 2]) {
        let [left, top] = [0, 1].map(|axis| self.origin[axis].min(self.size[axis]));
        let [width, height] = [width.min(self.size[0] - left), height.min(self.size[1] - top)];
        self.inner.set_scissor_rect(left, top, width, height);
    }

    pub fn onto(
        target: &wgpu::Texture,
        encoder: &mut wgpu::CommandEncoder,
        ground: [u8; 3],
    ) -> Self {
        let [r, g, b] = ground.map(|part| f64::from(part) / 255.0);
        let view = target.create_view(&Default::default());
        Self {
            inner: begin_pass(encoder, "view", &[&view], Some(wgpu::Color { r, g, b, a: 1.0 }))
                .forget_lifetime(),
            format: target.format(),
            size: [target.width(), target.height()],
            origin: [0; 2],
        }
    }
}
