//! Puts the kernels in `shaders/step` together for one variant and rule.

use super::device::Gpu;
use super::shader::Shader;
use super::variant::{Halo, Variant};
use crate::rule::Rule;
use crate::rule::circuit::Circuit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    Step,
    Survey,
}

impl Job {
    pub(super) fn pipeline(self, gpu: &Gpu, shader: Shader) -> wgpu::ComputePipeline {
        let (entry_point, output) = match self {
            Self::Step => ("step_strips", &gpu.write_layout),
            Self::Survey => ("survey_strips", &gpu.buffer_layout),
        };
        shader.compute_pipeline(gpu, entry_point, &[&gpu.read_layout, &gpu.list_layout, output])
    }
}

/// Adds `stages.wgsl`, whose first stage takes this phase of the rule.
pub(crate) fn stages(shader: Shader, variant: &Variant, rule: &Rule, phase: usize) -> Shader {
    let circuits = Circuit::for_phases(rule, variant.gates);
    shader
        .number("DEPTH", variant.depth)
        .number("TEXELS", variant.texels)
        .number("BATCH", variant.batch)
        .number("WORKGROUP_SIZE", variant.workgroup_size)
        .circuits(&circuits[phase], &circuits[1 - phase])
        .each("advance_row", variant.depth * variant.batch)
        .file(if variant.woven {
            include_str!("../../../shaders/step/words_woven.wgsl")
        } else {
            include_str!("../../../shaders/step/words_plain.wgsl")
        })
        .file(include_str!("../../../shaders/step/stages.wgsl"))
}

pub(crate) fn shader(
    job: Job,
    variant: &Variant,
    rule: &Rule,
    phase: usize,
    dead_edges: bool,
) -> Shader {
    let shader = stages(Shader::for_tiles(), variant, rule, phase)
        .flag("DEAD_EDGES", dead_edges)
        .file(include_str!("../../../shaders/step/stream.wgsl"))
        .file(match variant.halo {
            Halo::Overlap => include_str!("../../../shaders/step/halo_overlap.wgsl"),
            Halo::Shuffle { .. } => include_str!("../../../shaders/step/halo_shuffle.wgsl"),
            Halo::Workgroup => include_str!("../../../shaders/step/halo_workgroup.wgsl"),
        });
    let shader = match job {
        Job::Step => shader
            .each("load_row", variant.batch)
            .each("store_row", variant.batch)
            .file(include_str!("../../../shaders/step/step.wgsl")),
        Job::Survey => shader.file(include_str!("../../../shaders/step/survey.wgsl")),
    };
    // SAFETY: the one loop counts up to a strip's height. A list has an entry for each invocation,
    // `edges` one for each and two more, `findings` one for each block, and other indices are
    // constants in range. Texel coordinates are taken modulo the texture's size, and the divisors
    // are sides of a texture.
    unsafe { shader.trusted() }
}
