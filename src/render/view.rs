//! Draws a map on the screen, with `shaders/view.wgsl`.

use wgpu::{BindingResource, BindingType};

use super::camera::Camera;
use super::colours::{Colours, rgba};
use super::frame::{Beyond, Sight};
use super::plan::{Detail, Plan};
use super::{Map, screen_pipeline};
use crate::engine::gpu::device::{Gpu, UNIFORM, layout};
use crate::engine::gpu::shader::Shader;

/// Grid lines fade in between these scales.
const GRID_SCALES: [f64; 2] = [4.0, 8.0];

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
    padding: [f32; 2],
    colours: [[f32; 4]; 4],
}

impl ViewUniform {
    fn new(plan: &Plan, sight: &Sight, grid_lines: bool, colours: [[f32; 4]; 4]) -> Self {
        let (scale, spacing) = (sight.scale, f64::from(plan.detail.spacing()));
        let wraps = sight.beyond == [Beyond::Repeats; 2];
        let mut view = Self::default();
        for (axis, window) in plan.windows.iter().enumerate() {
            let (side, total) = (f64::from(window.side), f64::from(window.total));
            let in_map = |cell: f64| {
                let half_sample = if plan.detail == Detail::Cells { 0.0 } else { 0.5 };
                if sight.beyond[axis] == Beyond::Space {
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
                Beyond::Space => [FAR_PIXELS, -FAR_PIXELS, FAR_PIXELS],
                Beyond::Repeats => [if corner == 0.0 { 0.0 } else { end }, -FAR_PIXELS, FAR_PIXELS],
                // A grid thinner than a pixel still gets one.
                Beyond::Nothing => {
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
        }
        let grid_opacity = (scale - GRID_SCALES[0]) / (GRID_SCALES[1] - GRID_SCALES[0]);
        let marks_seam =
            wraps && sight.sides.iter().all(|&side| f64::from(side) * scale >= SEAM_PIXELS);
        Self {
            samples_per_pixel: (1.0 / (scale * spacing)) as f32,
            gain: plan.gain(),
            grid_opacity: if grid_lines { grid_opacity.clamp(0.0, 1.0) as f32 } else { 0.0 },
            edge_opacity: marks_seam.into(),
            colours,
            ..view
        }
    }
}

pub(super) struct ViewPass {
    cells: wgpu::RenderPipeline,
    density: wgpu::RenderPipeline,
    layout: wgpu::BindGroupLayout,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    colours: [[f32; 4]; 4],
}

impl ViewPass {
    pub fn new(gpu: &Gpu, target_format: wgpu::TextureFormat, colours: &Colours) -> Self {
        let module = Shader::default()
            .flag("MIXED", colours.are_mixed())
            .file(include_str!("../../shaders/screen.wgsl"))
            .file(include_str!("../../shaders/view.wgsl"))
            .module(gpu, "view");
        let map = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let bindings = [UNIFORM, map, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let layout = layout(&gpu.device, "view", wgpu::ShaderStages::FRAGMENT, &bindings);
        let [cells, density] = ["cells", "density"].map(|entry_point| {
            screen_pipeline(gpu, &module, entry_point, &[&layout], target_format.into())
        });
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some("map"),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self {
            cells,
            density,
            layout,
            uniform: gpu.uniform("view", &ViewUniform::default()),
            sampler,
            colours: [
                colours.rgba(1),
                colours.rgba(0),
                rgba(colours.theme.outside),
                rgba(colours.theme.line),
            ],
        }
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        pass: &mut wgpu::RenderPass,
        map: &Map,
        camera: &Camera,
        grid_lines: bool,
    ) {
        let uniform =
            ViewUniform::new(&map.plan, &map.frame.sight(camera), grid_lines, self.colours);
        gpu.queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
        let resources = [
            self.uniform.as_entire_binding(),
            BindingResource::TextureView(&map.view),
            BindingResource::Sampler(&self.sampler),
        ];
        pass.set_pipeline(if map.plan.detail == Detail::Cells {
            &self.cells
        } else {
            &self.density
        });
        pass.set_bind_group(0, &gpu.bind("view", &self.layout, &resources), &[]);
        pass.draw(0..3, 0..1);
    }
}
