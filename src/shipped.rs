//! The hardware kernels as text, for `examples/radeon`. No part of the library's API.

use crate::engine::gpu::kernels;
use crate::engine::gpu::variant::Variant;
use crate::engine::sleep::Chore;
use crate::rule::Rule;
use crate::rule::circuit::Method;

/// A step kernel for a torus.
pub struct Kernel {
    /// As `bench --tune` lists it.
    pub name: String,
    /// The shader, whose only entry point is the kernel.
    pub wgsl: String,
    /// The words of 32 cells that one turn of its loop steps by one generation, less the share
    /// that is halo in a long row of full strips.
    pub useful_words: f64,
}

/// The candidates for an AMD card, the default first. A rule without a circuit has none.
pub fn radeon_kernels(rule: &Rule) -> Vec<Kernel> {
    let kernel = |variant: Variant| {
        let Variant { depth, texels, batch, max_strip_rows: rows, .. } = variant;
        let across = variant.team().map_or(1.0, |team| f64::from(team - 2) / f64::from(team));
        let down = f64::from(rows) / f64::from(rows + 2 * depth);
        let Method::Circuits(circuits) = Method::of(rule, variant.gates) else { return None };
        Some(Kernel {
            name: variant.to_string(),
            wgsl: kernels::streaming(Chore::Step(depth), &variant, circuits.each_ref(), false)
                .into_text(),
            useful_words: f64::from(4 * texels * batch * depth) * across * down,
        })
    };
    Variant::for_radeon().into_iter().filter_map(kernel).collect()
}
