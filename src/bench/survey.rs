//! The workloads of `bench --report`, which times both engines on each, with every cell awake.
//!
//! The GPU engine first runs for a moment and the CPU engine for some seconds, which sets a number
//! of generations that both can do. The GPU engine then repeats those a few times, and must end
//! with the CPU engine's cells and counts each time.

use std::ops::ControlFlow;
use std::time::Duration;

use crate::analysis::search::gpu::GpuCounts;
use crate::analysis::search::{Haul, Search, Searcher};
use crate::analysis::series::SeriesSample;
use crate::engine::EngineKind;
use crate::engine::sleep::Sleep;
use crate::error::Result;
use crate::pattern::soup_states::default_density;
use crate::platform::Instant;
use crate::rule::{Rule, find};
use crate::world::setup::InitialState;
use crate::world::{Batch, World, WorldBuilder};

const SEED: u64 = 1;
const ROUNDS: usize = 3;

/// The generations are doubled from the first number until they have taken this long.
const FIRST_GENERATIONS: u64 = 64;
const GPU_TIME: Duration = Duration::from_millis(250);
const CPU_TIME: Duration = Duration::from_secs(4);

/// The soups that are timed and those that are compared, on a software adapter and on a card.
const SEARCHED_SOUPS: [[u64; 2]; 2] = [[400, 100], [30_000_000, 1_000_000]];

/// A rule file in which every cell keeps changing.
const TABLE: &str = "@RULE Table\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:permute
var a={0,1,2}\nvar b={a}\nvar c={a}\nvar d={a}\n0,1,a,b,c,1\n1,a,b,c,d,2\n2,a,b,c,d,0";

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Plain,
    /// So many worlds.
    Batch(usize),
    /// Every generation is counted.
    Series,
    Synchrony(f64),
}

pub(crate) struct Workload {
    pub name: &'static str,
    rule: &'static str,
    grid: &'static str,
    work: Work,
}

const fn plain(name: &'static str, rule: &'static str, grid: &'static str) -> Workload {
    Workload { name, rule, grid, work: Work::Plain }
}

pub(crate) const WORKLOADS: [Workload; 20] = [
    plain("Life, 1024x1024", "Life", "T1024"),
    plain("Life, 4096x4096", "Life", "T4096"),
    plain("Life, 65536x65536", "Life", "T65536"),
    Workload {
        work: Work::Batch(100_000),
        ..plain("Life, 100,000 worlds of 64x64", "Life", "T64")
    },
    plain("Brian's Brain, 16384x16384", "/2/3", "T16384"),
    plain("WireWorld, 16384x16384", "WireWorld", "T16384"),
    Workload {
        work: Work::Series,
        ..plain("Life, 4096x4096, counting every generation", "Life", "T4096")
    },
    Workload {
        work: Work::Synchrony(0.9),
        ..plain("Life, 4096x4096, synchrony 0.9", "Life", "T4096")
    },
    plain("Life, 4099x4093", "Life", "T4099,4093"),
    plain("Life, 4096x4096 Klein bottle", "Life", "K4096*,4096"),
    plain("Life-like B3678/S34678, 4096x4096", "B3678/S34678", "T4096"),
    plain("Isotropic B3/S2-i34q, 4096x4096", "B3/S2-i34q", "T4096"),
    plain("LifeHistory, 4096x4096", "LifeHistory", "T4096"),
    plain("LifeSuper, 4096x4096", "LifeSuper", "T4096"),
    plain("Immigration, 4096x4096", "Immigration", "T4096"),
    plain("QuadLife, 4096x4096", "QuadLife", "T4096"),
    plain("Rainbow Life, 2048x2048", "Rainbow", "T2048"),
    plain("Larger than Life Bugs, 4096x4096", "Bugs", "T4096"),
    plain("Cyclic 313, 4096x4096", "313", "T4096"),
    plain("A rule file of 3 states, 2048x2048", "Table", "T2048"),
];

pub(crate) struct Measurement {
    /// Cell updates a second.
    pub gpu_rate: f64,
    pub cpu_rate: f64,
    pub generations: u64,
    pub agrees: bool,
}

enum Subject {
    World { world: Box<World>, start: Box<InitialState>, samples: Option<Vec<SeriesSample>> },
    Batch(Box<Batch>),
}

impl Subject {
    fn restart(&mut self) -> Result<()> {
        match self {
            Self::World { world, start, samples } => {
                samples.iter_mut().for_each(Vec::clear);
                world.restart(start)
            }
            Self::Batch(batch) => batch.fill_soups(default_density(batch.rule()), SEED),
        }
    }

    /// Returns the time that it has taken.
    fn advance(&mut self, generations: u64) -> Result<Duration> {
        let started = Instant::now();
        match self {
            Self::World { world, samples: Some(samples), .. } => {
                samples.extend(&world.series(generations, 1)?[1..])
            }
            Self::World { world, .. } => world.advance(generations)?,
            Self::Batch(batch) => batch.advance(generations)?,
        }
        Ok(started.elapsed())
    }

    /// Returns the generations that it has done from the start, and their time.
    fn run_for(&mut self, limit: Duration, most: u64) -> Result<(u64, Duration)> {
        self.restart()?;
        let (mut done, mut elapsed) = (0, Duration::ZERO);
        while done < most && elapsed < limit {
            let more = done.max(FIRST_GENERATIONS);
            (done, elapsed) = (done + more, elapsed + self.advance(more)?);
        }
        Ok((done, elapsed))
    }

    fn result(&self) -> Result<(Vec<String>, Option<Vec<SeriesSample>>)> {
        Ok(match self {
            Self::World { world, samples, .. } => (vec![world.hash()?], samples.clone()),
            Self::Batch(batch) => (batch.hashes()?, None),
        })
    }
}

impl Workload {
    /// Also returns its cells.
    fn subject(&self, builder: &WorldBuilder, engine: EngineKind) -> Result<(Subject, f64)> {
        let rule: Rule =
            if self.rule == "Table" { find::rebuild(self.rule, TABLE) } else { self.rule.parse() }?;
        let mut builder = builder.clone().engine(engine).rule(rule).grid(self.grid)?;
        (builder.options.sleep, builder.spec.seed) = (Sleep::Never, None);
        if let Work::Synchrony(synchrony) = self.work {
            builder = builder.synchrony(synchrony);
        }
        let start = builder.clone().soup(SEED).spec.resolve()?;
        let cells = start.grid.cell_count() as f64;
        if let Work::Batch(count) = self.work {
            return Ok((Subject::Batch(builder.batch(count)?.into()), count as f64 * cells));
        }
        let (world, samples) =
            (builder.build_from(&start)?.into(), (self.work == Work::Series).then(Vec::new));
        Ok((Subject::World { world, start: start.into(), samples }, cells))
    }

    /// The builder has the device.
    pub fn measure(&self, builder: &WorldBuilder) -> Result<Measurement> {
        let (mut gpu, cells) = self.subject(builder, EngineKind::Gpu)?;
        // Once untimed, so that the kernels are compiled and the slices have grown.
        gpu.restart().and_then(|()| gpu.advance(FIRST_GENERATIONS))?;
        let (most, _) = gpu.run_for(GPU_TIME, u64::MAX)?;
        let (mut cpu, _) = self.subject(builder, EngineKind::Cpu)?;
        let (generations, cpu_time) = cpu.run_for(CPU_TIME, most)?;
        let expected = cpu.result()?;
        drop(cpu);
        let (mut gpu_time, mut agrees) = (Duration::MAX, true);
        for _ in 0..ROUNDS {
            gpu.restart()?;
            gpu_time = gpu_time.min(gpu.advance(generations)?);
            agrees &= gpu.result()? == expected;
            if gpu_time > CPU_TIME {
                break;
            }
        }
        let rate = |time: Duration| cells * generations as f64 / time.as_secs_f64();
        Ok(Measurement { gpu_rate: rate(gpu_time), cpu_rate: rate(cpu_time), generations, agrees })
    }
}

pub(crate) struct SearchMeasurement {
    /// Soups a second.
    pub gpu_rate: f64,
    pub cpu_rate: f64,
    pub counts: GpuCounts,
    /// How many soups both engines have searched, and whether their hauls are the same.
    pub compared: u64,
    pub agrees: bool,
}

/// Both engines search the same soups, and then the GPU engine is timed on more.
pub(crate) fn measure_search(builder: &WorldBuilder) -> Result<SearchMeasurement> {
    let on =
        |engine| Search { builder: builder.clone().engine(engine), ..Search::new("benchseed") };
    let is_software = builder.options.gpu.as_ref().is_some_and(|gpu| gpu.is_software());
    let [timed_soups, compared] = SEARCHED_SOUPS[usize::from(!is_software)];
    let run = |search: &Search, searcher: &mut Searcher, soups: u64| -> Result<(Haul, f64)> {
        let (mut haul, started) = (search.empty_haul(&(0..soups))?, Instant::now());
        searcher.extend(&mut haul, soups, |_| ControlFlow::Continue(()))?;
        Ok((haul, soups as f64 / started.elapsed().as_secs_f64()))
    };
    let (on_gpu, on_cpu) = (on(EngineKind::Gpu), on(EngineKind::Cpu));
    let (expected, cpu_rate) = run(&on_cpu, &mut on_cpu.start(compared)?, compared)?;
    // The first run also compiles the kernels.
    let mut searcher = on_gpu.start(timed_soups)?;
    let agrees = run(&on_gpu, &mut searcher, compared)?.0 == expected;
    let (_, gpu_rate) = run(&on_gpu, &mut searcher, timed_soups)?;
    Ok(SearchMeasurement {
        gpu_rate,
        cpu_rate,
        counts: searcher.gpu_counts().unwrap_or_default(),
        compared,
        agrees,
    })
}
