//! Runs `shaders/baseline.wgsl`, the textbook shader that the GPU engine is compared with.

use wgpu::BindingResource;

use super::workload::{Bench, BenchResult, Timing};
use crate::engine::EngineKind;
use crate::engine::gpu::device::{Gpu, PING_PONG_USAGE};
use crate::engine::gpu::shader::Shader;
use crate::engine::pacer::Pacer;
use crate::error::Result;
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::platform::Instant;
use crate::rule::Rule;

const WORKGROUP_SIDE: u32 = 16;
const MAX_SIDE: u32 = 8192;
const CELL_BYTES: u32 = 4;

pub(super) fn run(bench: &Bench) -> Result<BenchResult> {
    let grid = bench.start.grid;
    let Some(gpu) = &bench.builder.options.gpu else {
        return Ok(BenchResult::Skipped("it needs a graphics adapter".to_owned()));
    };
    let max_side = MAX_SIDE.min(gpu.device.limits().max_texture_dimension_2d);
    let is_life_on_a_torus =
        bench.start.rule == Rule::default() && grid.wraps() && bench.start.noise.is_none();
    if !is_life_on_a_torus || grid.width.max(grid.height) > max_side {
        return Ok(BenchResult::Skipped(format!(
            "it runs B3/S23 on a torus of up to {max_side} a side"
        )));
    }
    let size = [grid.width, grid.height];

    let textures = [(); 2]
        .map(|()| gpu.texture("baseline", size, wgpu::TextureFormat::R32Uint, PING_PONG_USAGE));
    let start = bench.world(EngineKind::Cpu)?.cells().read(&grid.corner_point(), size)?;
    let texels = itertools::iproduct!(0..grid.height, 0..grid.width).map(|(y, x)| start.get(x, y));
    gpu.upload(&textures[0], &texels.collect::<Vec<u32>>());
    let pipeline = pipeline(gpu);
    let views = textures.each_ref().map(|texture| texture.create_view(&Default::default()));
    let groups = [[0, 1], [1, 0]].map(|sides| {
        let resources = sides.map(|side| BindingResource::TextureView(&views[side]));
        gpu.bind("baseline", &pipeline.get_bind_group_layout(0), &resources)
    });
    let step = |generations: std::ops::Range<u64>| {
        let mut encoder = gpu.encoder("baseline");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        for generation in generations {
            pass.set_bind_group(0, &groups[(generation % 2) as usize], &[]);
            let [across, down] = size.map(|side| side.div_ceil(WORKGROUP_SIDE));
            pass.dispatch_workgroups(across, down, 1);
        }
        drop(pass);
        gpu.submit(encoder);
        gpu.wait()
    };

    // Once untimed, so that the shader is compiled. It leaves the first texture as it is.
    step(0..1)?;
    let (started, pacer, mut done) = (Instant::now(), Pacer::new(1), 0);
    while done < bench.generations && (done == 0 || started.elapsed() < bench.time_limit) {
        let (slice_started, count) = (Instant::now(), pacer.budget().min(bench.generations - done));
        step(done..done + count)?;
        pacer.record(count, slice_started.elapsed());
        done += count;
    }
    let seconds = started.elapsed().as_secs_f64();

    let last = &textures[(done % 2) as usize];
    let (texels, pitch) = gpu.download_texels(last.as_image_copy(), last.size())?;
    let cells =
        Bitmap::from_fn(grid.width, grid.height, 1, |x, y| texels[y as usize * pitch + x as usize]);
    let hash = Hash::of(&cells).moved(grid.left(), grid.top()).to_string();
    let device_bytes = Some(2 * u64::from(CELL_BYTES) * grid.cell_count());
    Ok(BenchResult::Timed(Timing { generations: done, seconds, hash, device_bytes, slept: false }))
}

fn pipeline(gpu: &Gpu) -> wgpu::ComputePipeline {
    let module = Shader::default()
        .number("WORKGROUP_SIDE", WORKGROUP_SIDE)
        .file(include_str!("../../shaders/baseline.wgsl"))
        .module(gpu, "baseline");
    gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some("baseline"),
        layout: None,
        module: &module,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    })
}
