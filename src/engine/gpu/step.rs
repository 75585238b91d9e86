//! Steps the tiles: picks the kernel, keeps the margins fresh and sizes the submissions.

use std::collections::HashMap;
use std::sync::Arc;

use super::completion::{CompletionCounter, MAX_SNAPSHOTS};
use super::device::Gpu;
use super::fault_injection::InjectedFault;
use super::kernels::{Kernel, KernelConfig};
use super::layout::TileLayout;
use super::margins::Margins;
use super::patch_jobs::{MAX_JOBS, PatchJobs, PatchPasses};
use super::patch_kernel::PatchKernel;
use super::sliced_kernel::{DispatchCursor, MAX_WORKGROUPS, SlicedKernel};
use super::strips::StripLists;
use super::tile::GpuTile;
use crate::engine::sleep::{ActivityMap, BlockMotion, Pass, Sleep};
use crate::engine::sleeping_changes::SleepingChanges;
use crate::error::Result;
use crate::geometry::{Area, Grid};
use crate::pattern::noise::NoiseField;
use crate::pattern::turnover::Changes;
use crate::platform::Instant;
use crate::rule::Rule;

/// A slice is submitted in batches of about this many dispatches, so that the device starts while
/// the rest is still being recorded.
const DISPATCHES_PER_SUBMISSION: usize = 64;

/// The limit for one slice. Metal loses the device at 4096 unfinished command buffers, and each
/// compute pass takes a few.
const MAX_COMPUTE_PASSES: u32 = 256;

// Refreshing the margins before a compute pass takes two counter snapshots at most.
const _: () = assert!(2 * (MAX_COMPUTE_PASSES + DISPATCHES_PER_SUBMISSION as u32) < MAX_SNAPSHOTS);

/// An activity scan stalls the device until its result is read back. That costs as much as this
/// many cell updates.
const SOFTWARE_SCAN_OVERHEAD: u64 = 1 << 23;
const HARDWARE_SCAN_OVERHEAD: u64 = 1 << 31;

/// A pass over the tiles, and the kernel that does it.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Task {
    kernel: Kernel,
    pass: Pass,
}

const SCAN: Task = Task {
    kernel: Kernel::Strips { pass: Pass::ActivityScan, phase: 0 },
    pass: Pass::ActivityScan,
};

impl Task {
    /// The kinds of cell that it counts.
    fn kinds(self) -> usize {
        if let Kernel::Patches { kinds } = self.kernel { kinds } else { 0 }
    }
}

/// A pass that takes more than one slice. It has not written to the current textures.
struct UnfinishedPass {
    task: Task,
    cursor: DispatchCursor,
    jobs: Option<PatchJobs>,
}

/// What a slice has finished.
#[derive(Default)]
pub(super) struct Stepped {
    pub generations: u64,
    /// For each of them and each kind of cell that was counted.
    pub changes: Vec<Changes>,
}

pub(super) struct GpuStepper {
    gpu: Arc<Gpu>,
    completion: Arc<CompletionCounter>,
    grid: Grid,
    alternates: bool,
    config: KernelConfig,
    /// Kernels compile on first use: a slow window never needs the deep one.
    kernels: HashMap<Kernel, SlicedKernel>,
    margins: Margins,
    activity: ActivityMap,
    sleeping_changes: SleepingChanges,
    lists: StripLists,
    /// The task and the activity revision that `lists` was made for.
    lists_for: Option<(Task, u64)>,
    unfinished: Option<UnfinishedPass>,
    /// The generation that the spare textures hold, and how far behind that is.
    last_pass: Option<(u64, u32)>,
}

impl GpuStepper {
    pub fn new(
        gpu: &Arc<Gpu>,
        completion: &Arc<CompletionCounter>,
        layout: &TileLayout,
        rule: &Rule,
        config: KernelConfig,
        sleep: Sleep,
    ) -> Result<Self> {
        let overhead =
            if gpu.is_software() { SOFTWARE_SCAN_OVERHEAD } else { HARDWARE_SCAN_OVERHEAD };
        let sleep =
            if config.uses_circuits() && config.noise.is_none() { sleep } else { Sleep::Never };
        Ok(Self {
            gpu: Arc::clone(gpu),
            completion: Arc::clone(completion),
            grid: layout.grid,
            alternates: rule.alternates(),
            config,
            kernels: HashMap::new(),
            margins: Margins::new(gpu, layout, rule, completion)?,
            activity: ActivityMap::new(layout.grid, rule, sleep, overhead),
            sleeping_changes: SleepingChanges::default(),
            lists: StripLists::default(),
            lists_for: None,
            unfinished: None,
            last_pass: None,
        })
    }

    pub fn activity(&self) -> &ActivityMap {
        &self.activity
    }

    pub fn config(&self) -> &KernelConfig {
        &self.config
    }

    pub fn last_pass(&self) -> Option<(u64, u32)> {
        self.last_pass
    }

    pub fn set_config(&mut self, config: KernelConfig) {
        self.config = config;
        (self.lists_for, self.unfinished) = (None, None);
        self.kernels.clear();
    }

    pub fn set_noise(&mut self, noise: NoiseField) {
        if self.config.noise.replace(noise).is_none() {
            self.kernels.clear();
            self.activity.keep_awake();
        }
        self.invalidate();
    }

    pub fn cells_written(&mut self, area: &Area) {
        self.activity.wake(area);
        self.invalidate();
    }

    pub fn cells_filled(&mut self, empty: bool) {
        self.activity.refill(empty);
        self.invalidate();
    }

    fn invalidate(&mut self) {
        self.margins.expire();
        (self.unfinished, self.last_pass) = (None, None);
    }

    /// The patch kernel takes any number of generations. The streaming kernel takes its depth, and
    /// only from the even phase of a rule, so single generations make up the rest.
    fn next_step(&self, generation: u64, most: u64, kinds: usize) -> Task {
        if let Some(patches) = self.config.patch_kernel(kinds) {
            let reach = if patches.is_whole { u32::MAX } else { self.margins.reach() };
            let depth = u64::from(self.config.patch_depth(&patches).min(reach));
            // After an odd pass, blocks that blink in their sleep would have to catch up.
            let longest = (depth.min(self.activity.longest_pass()) & !1).max(1);
            return Task {
                kernel: Kernel::Patches { kinds },
                pass: Pass::Step(most.min(longest) as u32),
            };
        }
        let (phase, depth) =
            (usize::from(self.alternates && generation % 2 == 1), self.config.depth());
        let pass = Pass::Step(if phase == 0 && most >= depth.into() { depth } else { 1 });
        Task { kernel: Kernel::Strips { pass, phase }, pass }
    }

    /// For how many generations a task needs the margins to be valid, and how many it uses up.
    fn margin_use(&self, task: Task) -> [u32; 2] {
        let generations = task.pass.generations();
        match self.patch_kernel(task) {
            Some(patches) if patches.is_whole => [0, u32::MAX],
            Some(patches) if self.config.spoils_margins(&patches) => [generations, u32::MAX],
            _ => [generations; 2],
        }
    }

    fn patch_kernel(&self, task: Task) -> Option<PatchKernel<'_>> {
        let Kernel::Patches { kinds } = task.kernel else {
            return None;
        };
        self.config.patch_kernel(kinds)
    }

    /// `None` unless it is a task of the patch kernel.
    fn patch_passes(&self, task: Task, generation: u64) -> Option<PatchPasses> {
        let (lanes, depth) = (self.patch_kernel(task)?.lanes, task.pass.generations());
        let (grid, noise, kinds) = (self.grid, self.config.noise, task.kinds());
        Some(PatchPasses { grid, lanes, noise, kinds, stores: true, generation, depth })
    }

    fn compile(&mut self, kernel: Kernel) {
        self.kernels.entry(kernel).or_insert_with(|| {
            let pipeline = self.config.pipeline(&self.gpu, kernel);
            SlicedKernel::new(pipeline, self.config.workgroup_size(kernel), &self.completion)
        });
    }

    /// Binds what all dispatches of a pass share. With jobs, it is the pass of that number.
    fn bind_shared(
        &self,
        compute_pass: &mut wgpu::ComputePass,
        jobs: Option<&PatchJobs>,
        pass: u64,
    ) {
        match (jobs, &self.config.table) {
            (Some(jobs), _) => jobs.bind(compute_pass, pass),
            (None, Some(table)) => compute_pass.set_bind_group(3, table, &[]),
            (None, None) => {}
        }
    }

    /// Compiles the kernels that this run needs.
    pub fn prepare(&mut self, tiles: &[GpuTile], generation: u64, generations: u64) -> Result<()> {
        let (mut tasks, mut done) = (Vec::new(), 0);
        while done < generations {
            let (left, depth) = (generations - done, u64::from(self.config.depth()));
            let task = self.next_step(generation + done, left, 0);
            done += match (task.kernel, task.pass) {
                (Kernel::Patches { .. }, _) => left,
                (_, Pass::Step(1)) if depth > 1 || done == 0 => 1,
                _ => left - left % depth,
            };
            tasks.push(task);
        }
        if self.activity.scans_within(generations) {
            tasks.push(SCAN);
        }
        tasks.dedup();
        tasks.iter().for_each(|task| self.compile(task.kernel));
        let gpu = &*self.gpu;
        let mut encoder = gpu.encoder("warm up");
        if generations > 0 {
            (self.unfinished, self.last_pass) = (None, None);
            self.margins.refresh(gpu, &mut encoder, tiles);
        }
        let mut compute_pass = encoder.begin_compute_pass(&Default::default());
        for task in tasks {
            // Software adapters compile at the first dispatch. An idle one does not add to the
            // completion counter.
            compute_pass.set_pipeline(&self.kernels[&task.kernel].pipeline);
            let shape = self.config.strip_shape(task.kernel, task.pass);
            StripLists::idle(gpu, &self.completion, task.pass, &shape).bind(
                &mut compute_pass,
                0,
                tiles,
            );
            let jobs = self.patch_passes(task, 0).map(|passes| passes.jobs(gpu, 1));
            self.bind_shared(&mut compute_pass, jobs.as_ref(), 0);
            compute_pass.dispatch_workgroups(1, 1, 1);
        }
        tiles[0].set_first_invocation(gpu, 0);
        drop(compute_pass);
        self.completion.submit_and_verify(gpu, encoder)
    }

    /// If it is to count any `kinds` of cell, the config must have a patch kernel for them.
    pub fn advance_some(
        &mut self,
        tiles: &mut [GpuTile],
        generation: u64,
        most: u64,
        kinds: usize,
    ) -> Result<Stepped> {
        let suits = |old: &UnfinishedPass| {
            old.task == SCAN || old.task.pass.fits(most) && old.task.kinds() == kinds
        };
        if let Some(unfinished) = self.unfinished.take().filter(suits) {
            return self.continue_pass(tiles, generation, unfinished);
        }
        if let (0, generations @ 1..) = (kinds, self.activity.free_generations(most)) {
            return Ok(Stepped { generations, changes: Vec::new() });
        }
        let step = self.next_step(generation, most, kinds);
        let task =
            if self.activity.next_pass(step.pass.generations()) == SCAN.pass { SCAN } else { step };
        let (allowed, patch_passes) =
            (self.begin(tiles, task), self.patch_passes(task, generation));
        let dispatches = &self.lists.dispatches;
        let limit = match (task.pass, patch_passes) {
            (Pass::ActivityScan, _) => 0,
            _ if dispatches.iter().any(|dispatch| dispatch.workgroups > MAX_WORKGROUPS) => 0,
            (Pass::Step(1), None) if self.alternates => 1,
            (_, Some(passes)) if !passes.are_alike() => MAX_JOBS,
            _ => u64::MAX,
        };
        let pass_cost = dispatches.iter().map(|dispatch| dispatch.cost).sum::<u64>().max(1);
        let affordable = self.kernels[&task.kernel].pacer.budget() / pass_cost;
        let passes =
            allowed.min(most / u64::from(task.pass.generations())).min(limit).min(affordable);
        let jobs = patch_passes.map(|all| all.jobs(&self.gpu, passes.max(1)));
        if passes == 0 {
            self.refresh_margins_for(tiles, task);
            let first = UnfinishedPass { task, cursor: DispatchCursor::default(), jobs };
            return self.continue_pass(tiles, generation, first);
        }
        let started = Instant::now();
        let done = self.run_passes(tiles, task, jobs.as_ref(), passes)?;
        self.kernels[&task.kernel].pacer.record(done * pass_cost, self.gpu.work_time(started));
        self.finish_passes(tiles, generation, task, jobs, done)
    }

    /// Runs a whole activity scan, in an even generation.
    pub fn scan_activity(&mut self, tiles: &mut [GpuTile]) -> Result<Vec<BlockMotion>> {
        let mut scan = UnfinishedPass { task: SCAN, cursor: DispatchCursor::default(), jobs: None };
        self.begin(tiles, SCAN);
        self.refresh_margins_for(tiles, SCAN);
        while !self.run_slice(tiles, &self.lists, &mut scan)? {}
        self.lists.motions(&self.gpu)
    }

    /// Prepares the kernel and the strip lists, and returns for how many passes the lists are
    /// valid.
    fn begin(&mut self, tiles: &[GpuTile], task: Task) -> u64 {
        let allowed = self.activity.begin(task.pass);
        self.compile(task.kernel);
        let (key, shape) = (
            Some((task, self.activity.revision())),
            self.config.strip_shape(task.kernel, task.pass),
        );
        let is_stale = std::mem::replace(&mut self.lists_for, key) != key;
        let (gpu, activity) = (&*self.gpu, &self.activity);
        match task.pass {
            // Each scan needs a new, zeroed buffer for its results.
            Pass::ActivityScan => {
                self.lists = StripLists::for_scan(gpu, &self.completion, tiles, activity, &shape)
            }
            _ if is_stale => {
                self.lists =
                    StripLists::for_step(gpu, tiles, |area| activity.due_areas(area), &shape)
            }
            _ => {}
        }
        allowed
    }

    fn refresh_margins_for(&mut self, tiles: &[GpuTile], task: Task) {
        if !self.margins.are_valid_for(self.margin_use(task)[0]) {
            let mut encoder = self.gpu.encoder("margins");
            self.margins.refresh(&self.gpu, &mut encoder, tiles);
            self.gpu.submit(encoder);
            self.last_pass = None;
        }
    }

    fn run_slice(
        &self,
        tiles: &[GpuTile],
        lists: &StripLists,
        pass: &mut UnfinishedPass,
    ) -> Result<bool> {
        let UnfinishedPass { task, cursor, jobs } = pass;
        let bind = |compute_pass: &mut wgpu::ComputePass, dispatch: usize| {
            lists.bind(compute_pass, dispatch, tiles);
            self.bind_shared(compute_pass, jobs.as_ref(), 0);
        };
        self.kernels[&task.kernel].run_slice(&self.gpu, tiles, &lists.dispatches, cursor, bind)
    }

    fn continue_pass(
        &mut self,
        tiles: &mut [GpuTile],
        generation: u64,
        mut pass: UnfinishedPass,
    ) -> Result<Stepped> {
        self.last_pass.take_if(|_| pass.task != SCAN);
        if !self.run_slice(tiles, &self.lists, &mut pass)? {
            self.unfinished = Some(pass);
            return Ok(Stepped::default());
        }
        if pass.task == SCAN {
            self.activity.finish_scan(self.lists.motions(&self.gpu)?.into_iter().enumerate());
            return Ok(Stepped::default());
        }
        tiles.iter_mut().for_each(GpuTile::swap_textures);
        self.margins.age(self.margin_use(pass.task)[1]);
        self.finish_passes(tiles, generation, pass.task, pass.jobs, 1)
    }

    /// Records that these passes from `generation` on are done and verified.
    fn finish_passes(
        &mut self,
        tiles: &mut [GpuTile],
        generation: u64,
        task: Task,
        jobs: Option<PatchJobs>,
        passes: u64,
    ) -> Result<Stepped> {
        let (depth, kinds) = (task.pass.generations(), task.kinds());
        let (generations, mut changes) = (passes * u64::from(depth), Vec::new());
        let last_start = generation + generations - u64::from(depth);
        if let Some(jobs) = jobs.filter(|_| kinds > 0) {
            changes = jobs.changes(&self.gpu)?;
            changes.truncate(generations as usize * kinds);
            let (mut sleeping, counted) =
                (std::mem::take(&mut self.sleeping_changes), (generation, depth as usize, kinds));
            sleeping.add_to(&mut changes, counted, &self.activity, || {
                self.count_moving(tiles, last_start, task)
            })?;
            self.sleeping_changes = sleeping;
        }
        self.activity.finish_steps(generations);
        self.last_pass = Some((last_start, depth));
        if self.gpu.is_injecting(InjectedFault::Wrong) {
            tiles.iter_mut().for_each(GpuTile::swap_textures);
        }
        Ok(Stepped { generations, changes })
    }

    /// The births and deaths of the generation that the spare textures hold.
    fn count_moving(
        &self,
        tiles: &mut [GpuTile],
        generation: u64,
        task: Task,
    ) -> Result<Vec<Changes>> {
        let task = Task { pass: Pass::Step(1), ..task };
        let shape = self.config.strip_shape(task.kernel, task.pass);
        let lists =
            StripLists::for_step(&self.gpu, tiles, |area| self.activity.moving_areas(area), &shape);
        let jobs = self
            .patch_passes(task, generation)
            .map(|one| PatchPasses { stores: false, ..one }.jobs(&self.gpu, 1));
        let mut pass = UnfinishedPass { task, cursor: DispatchCursor::default(), jobs };
        tiles.iter_mut().for_each(GpuTile::swap_textures);
        while !self.run_slice(tiles, &lists, &mut pass)? {}
        tiles.iter_mut().for_each(GpuTile::swap_textures);
        pass.jobs.map_or(Ok(Vec::new()), |jobs| jobs.changes(&self.gpu))
    }

    /// Runs whole passes back to back, and returns how many it did.
    fn run_passes(
        &mut self,
        tiles: &mut [GpuTile],
        task: Task,
        jobs: Option<&PatchJobs>,
        passes: u64,
    ) -> Result<u64> {
        let (gpu, kernel, [needed, used]) =
            (&*self.gpu, &self.kernels[&task.kernel], self.margin_use(task));
        tiles.iter().for_each(|tile| tile.set_first_invocation(gpu, 0));
        let (mut done, mut compute_passes) = (0, 0);
        loop {
            let mut encoder = gpu.encoder("steps");
            let end = passes.min(done + DISPATCHES_PER_SUBMISSION.div_ceil(tiles.len()) as u64);
            while done < end {
                if !self.margins.are_valid_for(needed) {
                    self.margins.refresh(gpu, &mut encoder, tiles);
                }
                let mut compute_pass = encoder.begin_compute_pass(&Default::default());
                compute_pass.set_pipeline(&kernel.pipeline);
                while done < end && self.margins.are_valid_for(needed) {
                    self.bind_shared(&mut compute_pass, jobs, done);
                    for (index, dispatch) in self.lists.dispatches.iter().enumerate() {
                        self.lists.bind(&mut compute_pass, index, tiles);
                        let (all, size) = (0..dispatch.workgroups, kernel.workgroup_size);
                        self.completion.dispatch(gpu, &mut compute_pass, all, size, [1, 1]);
                    }
                    tiles.iter_mut().for_each(GpuTile::swap_textures);
                    self.margins.age(used);
                    done += 1;
                }
                compute_passes += 1;
            }
            if done == passes || compute_passes >= MAX_COMPUTE_PASSES {
                return self.completion.submit_and_verify(gpu, encoder).map(|()| done);
            }
            gpu.submit(encoder);
        }
    }
}
