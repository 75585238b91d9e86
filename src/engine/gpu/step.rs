//! Steps the tiles: picks the kernel, keeps the margins fresh and sizes the submissions.

use std::collections::HashMap;
use std::time::Instant;

use super::device::Gpu;
use super::kernels::Recipe;
use super::layout::Layout;
use super::margins::Margins;
use super::strips::Plan;
use super::sweep::{Cursor, Kernel};
use super::tile::Tile;
use super::variant::Variant;
use crate::engine::sleep::{Activity, Chore, Sleep};
use crate::error::Result;
use crate::geometry::Area;
use crate::rule::Rule;

/// A slice is submitted in pieces of about this many dispatches, so that the device starts while
/// the rest is still being recorded.
const DISPATCHES_PER_SUBMISSION: usize = 64;

/// Metal loses the device at 4096 unfinished command buffers, and each pass takes a few.
const MAX_PASSES_PER_SLICE: u32 = 256;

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
    rule: Rule,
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
}

impl Stepper {
    pub fn new(
        gpu: &Gpu,
        layout: &Layout,
        rule: &Rule,
        variant: Variant,
        sleep: Sleep,
    ) -> Result<Self> {
        let overhead =
            if gpu.is_software() { SOFTWARE_SURVEY_OVERHEAD } else { HARDWARE_SURVEY_OVERHEAD };
        let recipe = Recipe::new(gpu, layout, rule, variant);
        let sleep = if recipe.streams() { sleep } else { Sleep::Never };
        Ok(Self {
            rule: rule.clone(),
            alternates: rule.alternates(),
            recipe,
            kernels: HashMap::new(),
            margins: Margins::new(gpu, layout, rule)?,
            activity: Activity::new(layout.grid, rule, sleep, overhead),
            plan: Plan::default(),
            plan_for: None,
            unfinished: None,
        })
    }

    pub fn activity(&self) -> &Activity {
        &self.activity
    }

    pub fn has_variants(&self) -> bool {
        self.recipe.streams()
    }

    pub fn set_variant(&mut self, gpu: &Gpu, layout: &Layout, variant: Variant) {
        self.recipe = Recipe::new(gpu, layout, &self.rule, variant);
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
        self.unfinished = None;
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

    fn compile(&mut self, gpu: &Gpu, task: Task) {
        self.kernels.entry(task).or_insert_with(|| {
            let pipeline = self.recipe.pipeline(gpu, task.chore, task.phase);
            Kernel::new(pipeline, self.recipe.cut(task.chore).workgroup_size)
        });
    }

    fn bind(&self, pass: &mut wgpu::ComputePass, plan: &Plan, share: usize, tiles: &[Tile]) {
        plan.bind(pass, share, tiles);
        if let Some(table) = &self.recipe.table {
            pass.set_bind_group(3, table, &[]);
        }
    }

    /// Compiles the kernels that this run needs.
    pub fn prepare(
        &mut self,
        gpu: &Gpu,
        tiles: &[Tile],
        generation: u64,
        generations: u64,
    ) -> Result<()> {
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
        let mut encoder = gpu.encoder("warm up");
        if generations > 0 {
            self.unfinished = None;
            self.margins.refresh(gpu, &mut encoder, tiles);
        }
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for task in tasks {
            // Software adapters compile at the first dispatch.
            self.compile(gpu, task);
            pass.set_pipeline(&self.kernels[&task].pipeline);
            self.bind(
                &mut pass,
                &Plan::idle(gpu, task.chore, &self.recipe.cut(task.chore)),
                0,
                tiles,
            );
            pass.dispatch_workgroups(1, 1, 1);
        }
        tiles[0].set_first_invocation(gpu, 0);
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
        if let Some((task, cursor)) = self.unfinished.take()
            && task.chore.fits(most)
        {
            return self.sweep_in_part(gpu, tiles, task, cursor);
        }
        if let free @ 1.. = self.activity.free_generations(most) {
            return Ok(free);
        }
        let step = self.next_step(generation, most);
        let task = Task { chore: self.activity.next_chore(step.chore.generations()), ..step };
        let depth = task.chore.generations();
        let allowed = self.activity.begin(task.chore);
        self.compile(gpu, task);
        self.make_plan(gpu, tiles, task.chore);
        let wanted = match task.chore {
            Chore::Survey => 0,
            Chore::Step(1) if self.alternates => 1,
            Chore::Step(_) => allowed.min(most / u64::from(depth)),
        };
        let sweep_cost = self.plan.shares.iter().map(|share| share.cost).sum::<u64>().max(1);
        match wanted.min(self.kernels[&task].pacer.budget() / sweep_cost) {
            0 => {
                if !self.margins.hold_for(depth) {
                    let mut encoder = gpu.encoder("margins");
                    self.margins.refresh(gpu, &mut encoder, tiles);
                    gpu.submit(encoder);
                }
                self.sweep_in_part(gpu, tiles, task, Cursor::default())
            }
            sweeps => {
                let started = Instant::now();
                let done = self.submit_sweeps(gpu, tiles, task, sweeps);
                gpu.wait()?;
                self.kernels[&task].pacer.record(done * sweep_cost, started.elapsed());
                self.activity.finish_steps(done * u64::from(depth));
                Ok(done * u64::from(depth))
            }
        }
    }

    fn make_plan(&mut self, gpu: &Gpu, tiles: &[Tile], chore: Chore) {
        let (key, cut) = (Some((chore, self.activity.revision())), self.recipe.cut(chore));
        let is_stale = std::mem::replace(&mut self.plan_for, key) != key;
        match chore {
            // A survey needs fresh findings.
            Chore::Survey => self.plan = Plan::for_survey(gpu, tiles, &self.activity, &cut),
            _ if is_stale => self.plan = Plan::for_step(gpu, tiles, &self.activity, &cut),
            _ => {}
        }
    }

    fn sweep_in_part(
        &mut self,
        gpu: &Gpu,
        tiles: &mut [Tile],
        task: Task,
        mut cursor: Cursor,
    ) -> Result<u64> {
        let bind =
            |pass: &mut wgpu::ComputePass, share: usize| self.bind(pass, &self.plan, share, tiles);
        if !self.kernels[&task].sweep_some(gpu, tiles, &self.plan.shares, &mut cursor, bind)? {
            self.unfinished = Some((task, cursor));
            return Ok(0);
        }
        let Chore::Step(depth) = task.chore else {
            self.activity.finish_survey(self.plan.findings(gpu)?.into_iter().enumerate());
            return Ok(0);
        };
        tiles.iter_mut().for_each(Tile::swap_sides);
        self.margins.age(depth);
        self.activity.finish_steps(depth.into());
        Ok(depth.into())
    }

    /// Returns how many of the sweeps it submitted.
    fn submit_sweeps(&mut self, gpu: &Gpu, tiles: &mut [Tile], task: Task, sweeps: u64) -> u64 {
        let depth = task.chore.generations();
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
                pass.set_pipeline(&self.kernels[&task].pipeline);
                while done < end && self.margins.hold_for(depth) {
                    for (index, share) in self.plan.shares.iter().enumerate() {
                        self.bind(&mut pass, &self.plan, index, tiles);
                        pass.dispatch_workgroups(share.workgroups, 1, 1);
                    }
                    tiles.iter_mut().for_each(Tile::swap_sides);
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
