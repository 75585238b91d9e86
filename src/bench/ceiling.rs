//! Measures the *ceiling*, the compute-bound limit of the step kernel: the rate of its gates with
//! no memory traffic and no halo (`shaders/step/ceiling.wgsl`).

use std::time::Duration;

use crate::engine::gpu::device::Gpu;
use crate::engine::gpu::kernels;
use crate::engine::gpu::shader::Shader;
use crate::engine::gpu::texture::TEXEL_CELLS;
use crate::engine::gpu::variant::Variant;
use crate::engine::pacer::Pacer;
use crate::engine::reference::ReferenceEngine;
use crate::engine::{Engine, advance};
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::platform::Instant;
use crate::rule::Rule;
use crate::rule::circuit::{Circuit, Method};

const ROWS: u32 = 1024;
const SEEDS: u32 = 4;
const INCREMENT: u32 = 0x9E37_79B9;
const SPREAD: u32 = 0x85EB_CA6B;

const DURATION: Duration = Duration::from_millis(400);

/// Cell updates a second, in the better of two shapes: the variant's own, and one that is shallow
/// enough for any adapter's registers. Only a Life-like rule has a ceiling.
pub(super) fn measure(gpu: &Gpu, variant: Variant, rule: &Rule) -> Result<Option<f64>> {
    let Some(Method::Circuits(circuits)) =
        rule.is_life_like().then(|| Method::of(rule, variant.gates))
    else {
        return Ok(None);
    };
    let own = Variant { texels: 1, ..variant };
    let shallow = time(gpu, &Variant { depth: 2, batch: 16, ..own }, rule, circuits.each_ref())?;
    Ok(Some(time(gpu, &own, rule, circuits.each_ref())?.max(shallow)))
}

fn time(gpu: &Gpu, variant: &Variant, rule: &Rule, circuits: [&Circuit; 2]) -> Result<f64> {
    let shader = kernels::stages(Shader::for_planes(1), variant, circuits)
        .number("ROWS", ROWS)
        .number("SEEDS", SEEDS)
        .number("INCREMENT", INCREMENT)
        .number("SPREAD", SPREAD)
        .each("make_row", variant.batch)
        .each("add_row", variant.batch)
        .file(include_str!("../../shaders/step/ceiling.wgsl"));
    // SAFETY: the one loop counts to `ROWS`. Indices are constants in range, or modulo `SEEDS`.
    let shader = unsafe { shader.trusted() };
    let pipeline = shader.compute_pipeline(gpu, "run_gates", &[&gpu.buffer_layout]);
    let size = u64::from(SEEDS * TEXEL_CELLS / 8);
    let sums = gpu.canary_buffer("sums", size);
    let group = gpu.bind("sums", &gpu.buffer_layout, &[sums.as_entire_binding()]);
    let run = |workgroups: u64| {
        let started = Instant::now();
        let mut encoder = gpu.encoder("ceiling");
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(workgroups as u32, 1, 1);
        drop(pass);
        gpu.submit(encoder);
        gpu.wait().map(|()| started.elapsed())
    };

    // Once untimed, so that the shader is compiled.
    run(1)?;
    let (started, pacer, mut best) = (Instant::now(), Pacer::new(1), 0.0_f64);
    while started.elapsed() < DURATION {
        let workgroups = pacer.budget().min(u16::MAX.into());
        let elapsed = run(workgroups)?;
        pacer.record(workgroups, elapsed);
        best = best.max(workgroups as f64 / elapsed.as_secs_f64());
    }

    for (sum, seed) in gpu.download_buffer::<[u32; 4]>(&sums)?.into_iter().zip(0..) {
        if sum != expected_sum(seed, variant.depth, rule)? {
            return Err(Error::Gpu("the ceiling kernel gave wrong cells".to_owned()));
        }
    }
    Ok(best * f64::from(variant.workgroup_size * TEXEL_CELLS * ROWS * variant.depth))
}

/// The stages start empty, as if dead rows lay above the first. The last `depth` rows are never
/// output.
fn expected_sum(seed: u32, depth: u32, rule: &Rule) -> Result<[u32; 4]> {
    let grid = Grid::new(TEXEL_CELLS.into(), (ROWS + 2 * depth).into(), Topology::Torus)?;
    let made = |x: u32, y: u32| {
        let word = (4 * seed + x / 32).wrapping_mul(SPREAD);
        let word = word.wrapping_add(INCREMENT.wrapping_mul((y + 1).wrapping_sub(depth)));
        u32::from((depth..depth + ROWS).contains(&y)) & word >> (x % 32)
    };
    let mut reference = ReferenceEngine::new(grid, rule, u64::MAX)?;
    reference.write(&grid.area(), &Bitmap::from_fn(grid.width, grid.height, 1, made))?;
    advance(&mut reference, 0..depth.into(), || {})?;
    let (cells, mut sum) = (reference.read(&grid.area())?, [0_u32; 4]);
    for (x, y) in (0..ROWS).flat_map(|y| (0..TEXEL_CELLS).map(move |x| (x, y))) {
        let word = &mut sum[x as usize / 32];
        *word = word.wrapping_add(cells.get(x, y) << (x % 32));
    }
    Ok(sum)
}
