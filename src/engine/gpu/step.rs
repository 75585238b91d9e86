//! Steps the tiles: picks the kernel, keeps the margins fresh and sizes the submissions.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use super::device::Gpu;
use super::drill::Fault;
use super::kernels::Recipe;
use super::layout::Layout;
use super::margins::Margins;
use super::receipts::{MAX_STAMPS, Receipts};
use super::strips::Plan;
use super::sweep::{Cursor, Kernel};
use super::tile::Tile;
use crate::engine::sleep::{Activity, Chore, Motion, Sleep};
use crate::error::Result;
use crate::geometry::Area;
use crate::rule::Rule;

/// A slice is submitted in pieces of about this many dispatches, so that the device starts while
/// the rest is still being recorded.
const DISPATCHES_PER_SUBMISSION: usize = 64;

/// Metal loses the device at 4096 unfinished command buffers, and each pass takes a few.
const MAX_PASSES_PER_SLICE: u32 = 256;

// The margins before a pass take two stamps at most.
const _: () = assert!(2 * (MAX_PASSES_PER_SLICE + DISPATCHES_PER_SUBMISSION as u32) < MAX_STAMPS);

/// A survey stalls the device until its answer is back. That is worth this many cell updates.
const SOFTWARE_SURVEY_OVERHEAD: u64 = 1 << 23;
const HARDWARE_SURVEY_OVERHEAD: u64 = 1 << 31;

/// What one sweep over the tiles does, and the phase of the rule that it starts in.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    chore: Chore,
    phase: usize,
}

pub(super) struct Stepper {
    gpu: Arc<Gpu>,
    receipts: Arc<Receipts>,
    alternates: bool,
    recipe: Recipe,
    /// Kernels compile on first use: a slow window never needs the deep one.
    kernels: HashMap<Task, Kernel>,
    margins: Margins,
    activity: Activity,
    plan: Plan,
    /// The chore and the activity's revision that the plan is for.
    plan_for: Option<(Chore, u64)>,
    /// A sweep that took more than one slice. It has not written to the current textures.
    unfinished: Option<(Task, Cursor)>,
    /// The generation that the spare textures hold, and how far behind that is.
    last_pass: Option<(u64, u32)>,
}

impl Stepper {
    pub fn new(
        gpu: &Arc<Gpu>,
        receipts: &Arc<Receipts>,
        layout: &Layout,
        rule: &Rule,
        recipe: Recipe,
        sleep: Sleep,
    ) -> Result<Self> {
        let overhead =
            if gpu.is_software() { SOFTWARE_SURVEY_OVERHEAD } else { HARDWARE_SURVEY_OVERHEAD };
        let sleep = if recipe.streams() { sleep } else { Sleep::Never };
        Ok(Self {
            gpu: Arc::clone(gpu),
            receipts: Arc::clone(receipts),
            alternates: rule.alternates(),
            recipe,
            kernels: HashMap::new(),
            margins: Margins::new(gpu, layout, rule, receipts)?,
            activity: Activity::new(layout.grid, rule, sleep, overhead),
            plan: Plan::default(),
            plan_for: None,
            unfinished: None,
            last_pass: None,
        })
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    pub fn last_pass(&self) -> Option<(u64, u32)> {
        self.last_pass
    }

    pub fn set_recipe(&mut self, recipe: Recipe) {
        self.recipe = recipe;
        (self.plan_for, self.unfinished) = (None, None);
        self.kernels.clear();
    }

    pub fn cells_written(&mut self, area: &Area) {
        self.activity.wake(area);
        self.start_afresh();
    }

    pub fn cells_filled(&mut self, empty: bool) {
        self.activity.refill(empty);
        self.start_afresh();
    }

    fn start_afresh(&mut self) {
        self.margins.expire();
        (self.unfinished, self.last_pass) = (None, None);
    }

    fn phase(&self, generation: u64) -> usize {
        usize::from(self.alternates && generation % 2 == 1)
    }

    /// The deep kernel starts in the even phase, and single generations make up the rest.
    fn next_step(&self, generation: u64, most: u64) -> Task {
        let (phase, depth) = (self.phase(generation), self.recipe.depth());
        let generations = if phase == 0 && most >= depth.into() { depth } else { 1 };
        Task { chore: Chore::Step(generations), phase }
    }

    fn compile(&mut self, task: Task) {
        self.kernels.entry(task).or_insert_with(|| {
            let pipeline = self.recipe.pipeline(&self.gpu, task.chore, task.phase);
            Kernel::new(pipeline, self.recipe.cut(task.chore).workgroup_size, &self.receipts)
        });
    }

    fn bind(&self, pass: &mut wgpu::ComputePass, plan: &Plan, share: usize, tiles: &[Tile]) {
        plan.bind(pass, share, tiles);
        if let Some(table) = &self.recipe.table {
            pass.set_bind_group(3, table, &[]);
        }
    }

    /// Compiles the kernels that this run needs.
    pub fn prepare(&mut self, tiles: &[Tile], generation: u64, generations: u64) -> Result<()> {
        let (mut tasks, mut done) = (Vec::new(), 0);
        while done < generations {
            let (left, depth) = (generations - done, u64::from(self.recipe.depth()));
            let task = self.next_step(generation + done, left);
            done += match task.chore {
                Chore::Step(1) if depth > 1 || done == 0 => 1,
                _ => left - left % depth,
            };
            tasks.push(task);
        }
        if self.activity.surveys_within(generations) {
            tasks.push(Task { chore: Chore::Survey, phase: 0 });
        }
        tasks.dedup();
        tasks.iter().for_each(|&task| self.compile(task));
        let gpu = &*self.gpu;
        let mut encoder = gpu.encoder("warm up");
        if generations > 0 {
            (self.unfinished, self.last_pass) = (None, None);
            self.margins.refresh(gpu, &mut encoder, tiles);
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for task in tasks {
            // Software adapters compile at the first dispatch. An idle one leaves no receipt.
            pass.set_pipeline(&self.kernels[&task].pipeline);
            let plan = Plan::idle(gpu, &self.receipts, task.chore, &self.recipe.cut(task.chore));
            self.bind(&mut pass, &plan, 0, tiles);
            pass.dispatch_workgroups(1, 1, 1);
        }
        tiles[0].set_first_invocation(gpu, 0);
        drop(pass);
        self.receipts.submit_and_verify(gpu, encoder)
    }

    pub fn advance_some(&mut self, tiles: &mut [Tile], generation: u64, most: u64) -> Result<u64> {
        if let Some((task, cursor)) = self.unfinished.take()
            && task.chore.fits(most)
        {
            return self.sweep_in_part(tiles, generation, task, cursor);
        }
        if let free @ 1.. = self.activity.free_generations(most) {
            return Ok(free);
        }
        let step = self.next_step(generation, most);
        let task = Task { chore: self.activity.next_chore(step.chore.generations()), ..step };
        let depth = task.chore.generations();
        let allowed = self.begin(tiles, task);
        let wanted = match task.chore {
            Chore::Survey => 0,
            Chore::Step(1) if self.alternates => 1,
            Chore::Step(_) => allowed.min(most / u64::from(depth)),
        };
        let sweep_cost = self.plan.shares.iter().map(|share| share.cost).sum::<u64>().max(1);
        match wanted.min(self.kernels[&task].pacer.budget() / sweep_cost) {
            0 => {
                self.refresh_margins_for(tiles, depth);
                self.sweep_in_part(tiles, generation, task, Cursor::default())
            }
            sweeps => {
                let started = Instant::now();
                let done = self.run_sweeps(tiles, task, sweeps)?;
                self.kernels[&task].pacer.record(done * sweep_cost, started.elapsed());
                Ok(self.finish_passes(tiles, generation, done, depth))
            }
        }
    }

    /// How each block that is awake moves, in an even generation.
    pub fn survey(&mut self, tiles: &mut [Tile]) -> Result<Vec<Motion>> {
        let (task, mut cursor) = (Task { chore: Chore::Survey, phase: 0 }, Cursor::default());
        self.begin(tiles, task);
        self.refresh_margins_for(tiles, task.chore.generations());
        while !self.sweep_some(tiles, task, &mut cursor)? {}
        self.plan.findings(&self.gpu)
    }

    /// Gets the kernel and the plan, and returns for how many sweeps that plan holds.
    fn begin(&mut self, tiles: &[Tile], task @ Task { chore, .. }: Task) -> u64 {
        let allowed = self.activity.begin(chore);
        self.compile(task);
        let (key, cut) = (Some((chore, self.activity.revision())), self.recipe.cut(chore));
        let is_stale = std::mem::replace(&mut self.plan_for, key) != key;
        let (gpu, activity) = (&*self.gpu, &self.activity);
        match chore {
            // A survey needs fresh findings.
            Chore::Survey => {
                self.plan = Plan::for_survey(gpu, &self.receipts, tiles, activity, &cut)
            }
            _ if is_stale => self.plan = Plan::for_step(gpu, tiles, activity, &cut),
            _ => {}
        }
        allowed
    }

    fn refresh_margins_for(&mut self, tiles: &[Tile], generations: u32) {
        if !self.margins.hold_for(generations) {
            let mut encoder = self.gpu.encoder("margins");
            self.margins.refresh(&self.gpu, &mut encoder, tiles);
            self.gpu.submit(encoder);
            self.last_pass = None;
        }
    }

    fn sweep_some(&self, tiles: &[Tile], task: Task, cursor: &mut Cursor) -> Result<bool> {
        let bind =
            |pass: &mut wgpu::ComputePass, share: usize| self.bind(pass, &self.plan, share, tiles);
        self.kernels[&task].sweep_some(&self.gpu, tiles, &self.plan.shares, cursor, bind)
    }

    fn sweep_in_part(
        &mut self,
        tiles: &mut [Tile],
        generation: u64,
        task: Task,
        mut cursor: Cursor,
    ) -> Result<u64> {
        self.last_pass.take_if(|_| task.chore != Chore::Survey);
        if !self.sweep_some(tiles, task, &mut cursor)? {
            self.unfinished = Some((task, cursor));
            return Ok(0);
        }
        let Chore::Step(depth) = task.chore else {
            self.activity.finish_survey(self.plan.findings(&self.gpu)?.into_iter().enumerate());
            return Ok(0);
        };
        tiles.iter_mut().for_each(Tile::swap_sides);
        self.margins.age(depth);
        Ok(self.finish_passes(tiles, generation, 1, depth))
    }

    /// So many passes from this generation are proved. Returns the generations that they took.
    fn finish_passes(
        &mut self,
        tiles: &mut [Tile],
        generation: u64,
        passes: u64,
        depth: u32,
    ) -> u64 {
        let generations = passes * u64::from(depth);
        self.activity.finish_steps(generations);
        self.last_pass = Some((generation + generations - u64::from(depth), depth));
        if self.gpu.is_drilled_in(Fault::Wrong) {
            tiles.iter_mut().for_each(Tile::swap_sides);
        }
        generations
    }

    /// Returns how many of the sweeps it did.
    fn run_sweeps(&mut self, tiles: &mut [Tile], task: Task, sweeps: u64) -> Result<u64> {
        let (gpu, kernel, depth) = (&*self.gpu, &self.kernels[&task], task.chore.generations());
        tiles.iter().for_each(|tile| tile.set_first_invocation(gpu, 0));
        let (mut done, mut passes) = (0, 0);
        loop {
            let mut encoder = gpu.encoder("steps");
            let end = sweeps.min(done + DISPATCHES_PER_SUBMISSION.div_ceil(tiles.len()) as u64);
            while done < end {
                if !self.margins.hold_for(depth) {
                    self.margins.refresh(gpu, &mut encoder, tiles);
                }
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(&kernel.pipeline);
                while done < end && self.margins.hold_for(depth) {
                    for (index, share) in self.plan.shares.iter().enumerate() {
                        self.bind(&mut pass, &self.plan, index, tiles);
                        let (all, size) = (0..share.workgroups, kernel.workgroup_size);
                        self.receipts.dispatch(gpu, &mut pass, all, size, [1, 1]);
                    }
                    tiles.iter_mut().for_each(Tile::swap_sides);
                    self.margins.age(depth);
                    done += 1;
                }
                passes += 1;
            }
            if done == sweeps || passes >= MAX_PASSES_PER_SLICE {
                return self.receipts.submit_and_verify(gpu, encoder).map(|()| done);
            }
            gpu.submit(encoder);
        }
    }
}
