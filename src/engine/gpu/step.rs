//! Steps the tiles: picks the kernel, keeps the margins fresh and sizes the submissions.

use std::sync::OnceLock;
use std::time::Instant;

use super::device::Gpu;
use super::layout::Layout;
use super::margins::Margins;
use super::shader::Shader;
use super::sweep::{Cursor, Kernel};
use super::tile::Tile;
use super::variant::Variant;
use crate::error::Result;
use crate::geometry::Topology;
use crate::rule::Rule;
use crate::rule::circuit::Circuit;

/// A slice is submitted in pieces of about this many dispatches, so that the device starts while
/// the rest is still being recorded.
const DISPATCHES_PER_SUBMISSION: usize = 64;

/// Metal loses the device at 4096 unfinished command buffers, and each pass takes a few.
const MAX_PASSES_PER_SLICE: u32 = 256;

/// What one sweep over the tiles does.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stride {
    /// The variant's depth, from the even phase.
    Deep,
    /// One generation, in this phase of the rule.
    Single { phase: usize },
}

pub(super) struct Stepper {
    variant: Variant,
    dead_edges: bool,
    circuits: [Circuit; 2],
    /// Kernels compile on first use: a slow window never needs the deep one.
    deep: OnceLock<Kernel>,
    single: [OnceLock<Kernel>; 2],
    margins: Margins,
    /// A sweep that took more than one slice. It has written only to spare textures.
    unfinished: Option<(Stride, Cursor)>,
}

impl Stepper {
    pub fn new(layout: &Layout, rule: &Rule, variant: Variant) -> Self {
        Self {
            variant,
            dead_edges: layout.grid.topology == Topology::Bounded,
            circuits: Circuit::for_phases(rule, crate::rule::gate::GateSet::Pairs),
            deep: OnceLock::new(),
            single: Default::default(),
            margins: Margins::new(layout),
            unfinished: None,
        }
    }

    pub fn cells_changed(&mut self) {
        self.margins.expire();
        self.unfinished = None;
    }

    fn alternates(&self) -> bool {
        self.circuits[0] != self.circuits[1]
    }

    fn stride(&self, generation: u64, most: u64) -> Stride {
        match usize::from(self.alternates() && generation % 2 == 1) {
            0 if most >= self.variant.depth.into() => Stride::Deep,
            phase => Stride::Single { phase },
        }
    }

    fn depth(&self, stride: Stride) -> u32 {
        if stride == Stride::Deep { self.variant.depth } else { 1 }
    }

    fn kernel(&self, gpu: &Gpu, stride: Stride) -> &Kernel {
        let (slot, phase) = match stride {
            Stride::Deep => (&self.deep, 0),
            Stride::Single { phase } => (&self.single[phase], phase),
        };
        slot.get_or_init(|| {
            let Variant { texels, unroll, workgroup_size, .. } = self.variant;
            let shader = Shader::for_tiles()
                .number("DEPTH", self.depth(stride))
                .number("TEXELS", texels)
                .number("UNROLL", unroll)
                .number("WORKGROUP_SIZE", workgroup_size)
                .flag("DEAD_EDGES", self.dead_edges)
                .circuits(&self.circuits[phase], &self.circuits[1 - phase])
                .file(include_str!("../../../shaders/step.wgsl"));
            // SAFETY: the one loop counts up to the strip's height. Indices are constants below
            // `MAX_DEPTH`, texel coordinates are taken modulo the texture's size, and the divisors
            // are sides of a texture.
            let shader = unsafe { shader.trusted() };
            let groups = [&gpu.read_layout, &gpu.write_layout];
            let pipeline = shader.compute_pipeline(gpu, "step_strips", &groups);
            Kernel::new(pipeline, workgroup_size, texels, None)
        })
    }

    /// Compiles the kernels that this run needs.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        tiles: &[Tile],
        generation: u64,
        generations: u64,
    ) -> Result<()> {
        if generations == 0 {
            return Ok(());
        }
        let mut encoder = gpu.encoder("warm up");
        self.margins.refresh(gpu, &mut encoder, tiles);
        self.unfinished = None;
        let mut pass = encoder.begin_compute_pass(&Default::default());
        let (mut generation, mut left) = (generation, generations);
        while left > 0 {
            // Software adapters compile at the first dispatch. This one only touches a spare.
            let stride = self.stride(generation, left);
            pass.set_pipeline(&self.kernel(gpu, stride).pipeline);
            bind(&mut pass, &tiles[0]);
            pass.dispatch_workgroups(1, 1, 1);
            let taken = if stride == Stride::Deep {
                left - left % u64::from(self.variant.depth)
            } else {
                1
            };
            (generation, left) = (generation + taken, left - taken);
        }
        drop(pass);
        gpu.submit(encoder);
        gpu.wait()
    }

    pub fn advance_some(
        &mut self,
        gpu: &Gpu,
        tiles: &mut [Tile],
        generation: u64,
        most: u64,
    ) -> Result<u64> {
        if let Some((stride, cursor)) = self.unfinished.take()
            && u64::from(self.depth(stride)) <= most
        {
            return self.sweep_in_part(gpu, tiles, stride, cursor);
        }
        let stride = self.stride(generation, most);
        let wanted = match stride {
            Stride::Single { .. } if self.alternates() => 1,
            _ => most / u64::from(self.depth(stride)),
        };
        let sweep_cost: u64 = tiles.iter().map(Kernel::cost).sum();
        match wanted.min(self.kernel(gpu, stride).pacer.budget() / sweep_cost) {
            0 => {
                if !self.margins.hold_for(self.depth(stride)) {
                    let mut encoder = gpu.encoder("margins");
                    self.margins.refresh(gpu, &mut encoder, tiles);
                    gpu.submit(encoder);
                }
                self.sweep_in_part(gpu, tiles, stride, Cursor::default())
            }
            sweeps => {
                let started = Instant::now();
                let done = self.submit_sweeps(gpu, tiles, stride, sweeps);
                gpu.wait()?;
                self.kernel(gpu, stride).pacer.record(done * sweep_cost, started.elapsed());
                Ok(done * u64::from(self.depth(stride)))
            }
        }
    }

    fn sweep_in_part(
        &mut self,
        gpu: &Gpu,
        tiles: &mut [Tile],
        stride: Stride,
        mut cursor: Cursor,
    ) -> Result<u64> {
        if !self.kernel(gpu, stride).sweep_some(gpu, tiles, &mut cursor, bind)? {
            self.unfinished = Some((stride, cursor));
            return Ok(0);
        }
        tiles.iter_mut().for_each(Tile::swap_sides);
        self.margins.age(self.depth(stride));
        Ok(self.depth(stride).into())
    }

    /// Returns how many of the sweeps it submitted.
    fn submit_sweeps(&mut self, gpu: &Gpu, tiles: &mut [Tile], stride: Stride, sweeps: u64) -> u64 {
        let depth = self.depth(stride);
        tiles.iter().for_each(|tile| tile.set_first_invocation(gpu, 0));
        let (mut done, mut passes) = (0, 0);
        while done < sweeps && passes < MAX_PASSES_PER_SLICE {
            let mut encoder = gpu.encoder("steps");
            let end = sweeps.min(done + DISPATCHES_PER_SUBMISSION.div_ceil(tiles.len()) as u64);
            while done < end {
                if !self.margins.hold_for(depth) {
                    self.margins.refresh(gpu, &mut encoder, tiles);
                }
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&self.kernel(gpu, stride).pipeline);
                while done < end && self.margins.hold_for(depth) {
                    for tile in &mut *tiles {
                        bind(&mut pass, tile);
                        pass.dispatch_workgroups(self.kernel(gpu, stride).workgroups(tile), 1, 1);
                        tile.swap_sides();
                    }
                    self.margins.age(depth);
                    done += 1;
                }
                passes += 1;
            }
            gpu.submit(encoder);
        }
        done
    }
}

fn bind(pass: &mut wgpu::ComputePass, tile: &Tile) {
    pass.set_bind_group(0, &tile.current.read, &[]);
    pass.set_bind_group(1, &tile.spare.write, &[]);
}
