//! Times the engines beside a textbook shader and `bgolly`, and checks that all agree.

mod baseline;
mod ceiling;
mod golly;
pub(crate) mod survey;
mod workload;

use std::ops::ControlFlow;
use std::time::Duration;

use crate::engine::EngineKind;
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::world::World;
pub(crate) use workload::{Bench, BenchResult, Timing};

/// Something that the benchmark times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BenchTarget {
    Engine(EngineKind),
    /// A shader with one cell to a texel.
    Baseline,
    Golly,
}

impl BenchTarget {
    pub const ALL: [Self; 5] = [
        Self::Engine(EngineKind::Gpu),
        Self::Engine(EngineKind::Cpu),
        Self::Engine(EngineKind::Reference),
        Self::Baseline,
        Self::Golly,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Engine(kind) => kind.name(),
            Self::Baseline => "baseline",
            Self::Golly => "bgolly",
        }
    }
}

impl Bench {
    pub fn run(&self, target: BenchTarget) -> Result<BenchResult> {
        match target {
            BenchTarget::Engine(kind) => self.run_engine(kind),
            BenchTarget::Baseline => baseline::run(self),
            BenchTarget::Golly => golly::run(self),
        }
    }

    /// The cell updates a second that the GPU engine's gates would allow, if it has an adapter.
    pub fn ceiling(&self) -> Result<Option<f64>> {
        let kernel =
            self.builder.options.gpu.as_ref().zip(self.builder.options.gpu_options.variant);
        kernel
            .filter(|_| self.start.noise.is_none())
            .map_or(Ok(None), |(gpu, variant)| ceiling::measure(gpu, variant, &self.start.rule))
    }

    fn run_engine(&self, kind: EngineKind) -> Result<BenchResult> {
        let mut world = match self.world(kind) {
            Ok(world) => world,
            Err(error @ (Error::NoAdapter | Error::TooLarge { .. })) => {
                return Ok(BenchResult::Skipped(error.to_string()));
            }
            Err(error) => return Err(error),
        };
        world.prepare(&self.generations.into())?;
        let started = Instant::now();
        let mut reached = (0, Duration::ZERO);
        world.advance_watched(self.generations, |generation| {
            if generation > reached.0 {
                reached = (generation, started.elapsed());
            }
            let gives_up = kind == EngineKind::Reference && started.elapsed() > self.time_limit;
            if gives_up { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if reached.0 == 0 {
            return Ok(BenchResult::Skipped("it finished no generation in time".to_owned()));
        }
        let gpu_engine = world.cells().gpu_engine();
        Ok(BenchResult::Timed(Timing {
            generations: reached.0,
            seconds: reached.1.as_secs_f64(),
            hash: world.hash()?,
            device_bytes: gpu_engine.map(|engine| engine.texture_bytes()),
            slept: gpu_engine.is_some_and(|engine| engine.has_slept()),
        }))
    }

    /// For each timing, whether its hash agrees with another engine's at the same generation.
    pub fn check(&self, timings: &[(BenchTarget, Timing)]) -> Result<Vec<bool>> {
        let check = |(target, timing): &(BenchTarget, Timing)| {
            let mut peers = timings
                .iter()
                .filter(|(other, theirs)| {
                    other != target && theirs.generations == timing.generations
                })
                .peekable();
            if peers.peek().is_some() {
                return Ok(peers.all(|(_, theirs)| theirs.hash == timing.hash));
            }
            let mut oracle = self.oracle_for(*target)?;
            oracle.advance(timing.generations)?;
            Ok(oracle.hash()? == timing.hash)
        };
        timings.iter().map(check).collect()
    }

    /// The starting world on the fastest engine other than the target.
    fn oracle_for(&self, target: BenchTarget) -> Result<World> {
        self.world(match target {
            BenchTarget::Engine(EngineKind::Cpu) if self.builder.options.gpu.is_some() => {
                EngineKind::Gpu
            }
            BenchTarget::Engine(EngineKind::Cpu) => EngineKind::Reference,
            _ => EngineKind::Cpu,
        })
    }
}
