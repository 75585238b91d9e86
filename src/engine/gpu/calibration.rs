//! Autotuning: checks the kernel variants against the CPU engine, times them, and picks the
//! fastest.

use std::sync::Arc;
use std::time::Duration;

use wgpu::DeviceType;

use super::device::Gpu;
use super::kernels::KernelConfig;
use super::tuning_cache;
use super::unchecked::{UncheckedEngine, layout_of};
use super::variant::{SizeClass, Variant};
use crate::engine::cpu::{CpuEngine, CpuOptions};
use crate::engine::sleep::{ActivityMap, Sleep};
use crate::engine::{Engine, EngineKind, advance, memory};
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::soup::Soup;
use crate::platform::Instant;
use crate::rule::Rule;

pub(crate) const TIME_LIMIT: Duration = Duration::from_secs(3);

/// Wider than any lane group and higher than a strip. The generations are a multiple of every
/// depth.
const CHECK_SIZE: (u64, u64) = (8320, 67);
const CHECK_GENERATIONS: u64 = 64;

const TIMING_RUNS: usize = 3;
const TIMING_RUN: Duration = Duration::from_millis(40);

/// A later candidate must be this much faster, so that noise does not choose.
const LEAST_SPEEDUP: f64 = 1.03;

pub(crate) struct Trial {
    pub variant: Variant,
    /// Cell updates a second, or `None` if it did not compile or gave wrong cells.
    pub rate: Option<f64>,
}

pub(crate) struct Calibration {
    pub trials: Vec<Trial>,
    pub fastest: Variant,
}

/// Whether a run takes some seconds and keeps the device busy. Calibration would only delay any
/// other.
pub(super) fn is_worthwhile(gpu: &Gpu, activity: &ActivityMap, generations: u64) -> bool {
    let long_run = match gpu.info.device_type {
        DeviceType::Cpu => 5e11,
        DeviceType::DiscreteGpu => 3e13,
        _ => 5e12,
    };
    let awake_cells = activity.awake_cells();
    awake_cells >= 1e6 && awake_cells * generations as f64 >= long_run
}

/// Starts no trial that would end after `limit`, unless no variant has worked yet. The fastest
/// variant is cached for later runs.
pub(crate) fn calibrate(
    gpu: &Arc<Gpu>,
    size: SizeClass,
    candidates: &[Variant],
    limit: Duration,
) -> Result<Calibration> {
    let started = Instant::now();
    let mut grids = TrialGrids::new(gpu, size)?;
    let (mut trials, mut longest) = (Vec::new(), Duration::ZERO);
    for &variant in candidates {
        let before = started.elapsed();
        // A deeper kernel takes longer to compile than any before it.
        if before + 2 * longest > limit && fastest(&trials).is_some() {
            break;
        }
        trials.push(grids.trial(variant));
        gpu.check()?;
        longest = longest.max(started.elapsed() - before);
    }
    let fastest = fastest(&trials).ok_or_else(|| {
        Error::Gpu(format!("no kernel gives the right cells on {}", gpu.info.name))
    })?;
    // The result of a single trial is not cached. The next run has time for more, because the
    // driver will have cached that kernel.
    if trials.len() >= candidates.len().min(2) {
        tuning_cache::store(gpu, size, fastest);
    }
    Ok(Calibration { trials, fastest })
}

/// The side of the grid that a size is timed on. A large one outgrows the device's caches.
pub(crate) fn timed_side(gpu: &Gpu, size: SizeClass) -> u32 {
    match (size, gpu.info.device_type) {
        (SizeClass::Small, _) => 1024,
        (SizeClass::Medium, _) => 4096,
        (SizeClass::Large, DeviceType::Cpu) => 2048,
        (SizeClass::Large, DeviceType::DiscreteGpu) => 32_768,
        (SizeClass::Large, _) => 16_384,
    }
}

fn fastest(trials: &[Trial]) -> Option<Variant> {
    let timed = trials.iter().filter_map(|trial| Some((trial.variant, trial.rate?)));
    let best = timed.reduce(|best, next| if next.1 > LEAST_SPEEDUP * best.1 { next } else { best });
    best.map(|(variant, _)| variant)
}

/// A small grid to check each candidate on, and a large one to time it on.
struct TrialGrids {
    small: UncheckedEngine,
    start: Bitmap,
    expected: Bitmap,
    large: UncheckedEngine,
}

impl TrialGrids {
    fn new(gpu: &Arc<Gpu>, size: SizeClass) -> Result<Self> {
        let (rule, soup) = (Rule::default(), Soup::new(Soup::DEFAULT_DENSITY, 1)?);
        let engine = |grid: Grid| {
            let layout = layout_of(gpu, grid, &rule, None);
            memory::check(EngineKind::Gpu, grid, gpu.available_bytes(), |_| layout.bytes())?;
            UncheckedEngine::for_trials(
                gpu,
                grid,
                &rule,
                KernelConfig::new(gpu, &layout, &rule, Variant::HARDWARE)?,
            )
        };
        let grid = Grid::new(CHECK_SIZE.0, CHECK_SIZE.1, Topology::Torus)?;
        // The reference would take a third of the time limit. It checks the winner before its first
        // use.
        let mut oracle =
            CpuEngine::new(grid, &rule, u64::MAX, Sleep::Never, CpuOptions::default())?;
        oracle.fill(soup, grid.corner())?;
        let start = oracle.read(&grid.area())?;
        advance(&mut oracle, 0..CHECK_GENERATIONS, || {})?;

        let side = timed_side(gpu, size).into();
        let mut large = engine(Grid::new(side, side, Topology::Torus)?)?;
        large.fill(soup, [0; 2])?;
        Ok(Self { small: engine(grid)?, start, expected: oracle.read(&grid.area())?, large })
    }

    fn trial(&mut self, variant: Variant) -> Trial {
        let gpu = Arc::clone(&self.small.gpu);
        Trial { variant, rate: gpu.attempt(|| self.run(variant)).and_then(Result::ok).flatten() }
    }

    fn run(&mut self, variant: Variant) -> Result<Option<f64>> {
        let area = self.small.layout.grid.area();
        begin_trial(&mut self.small, variant)?;
        self.small.write(&area, &self.start)?;
        advance(&mut self.small, 0..CHECK_GENERATIONS, || {})?;
        if self.small.read(&area)? != self.expected {
            return Ok(None);
        }
        begin_trial(&mut self.large, variant)?;
        let mut best: f64 = 0.0;
        for _ in 0..TIMING_RUNS {
            let (started, mut generations) = (Instant::now(), 0);
            while generations == 0 || started.elapsed() < TIMING_RUN {
                generations += self.large.advance_some(0, u64::MAX >> 1)?;
            }
            best = best.max(generations as f64 / started.elapsed().as_secs_f64());
        }
        Ok(Some(best * self.large.layout.grid.cell_count() as f64))
    }
}

fn begin_trial(engine: &mut UncheckedEngine, variant: Variant) -> Result<()> {
    let config = KernelConfig::new(&engine.gpu, &engine.layout, &engine.rule, variant)?;
    engine.stepper.set_config(config);
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::gpu::variant::HaloExchange;

    #[test]
    fn variants_that_fail_or_give_wrong_cells_lose_and_leave_the_device_usable() {
        let gpu = Gpu::open_headless(None).unwrap();
        let too_wide = Variant { workgroup_size: 1 << 14, ..Variant::HARDWARE };
        let beyond_subgroups = Variant {
            halo: HaloExchange::Shuffle { lane_group: 256 },
            workgroup_size: 256,
            ..Variant::HARDWARE
        };
        let mut grids = TrialGrids::new(&gpu, SizeClass::Large).unwrap();
        let trials =
            [too_wide, beyond_subgroups, Variant::HARDWARE].map(|variant| grids.trial(variant));
        assert_eq!(trials.each_ref().map(|trial| trial.rate.is_some()), [false, false, true]);
        assert_eq!((fastest(&trials), fastest(&trials[..2])), (Some(Variant::HARDWARE), None));
        gpu.check().unwrap();
    }
}
