//! Audits: the reference engine recomputes a random patch of the last pass, because a driver may
//! begin to give wrong results at any time.
//!
//! After a pass, the spare textures still hold the cells that it started from. So an audit needs no
//! extra pass, and can run whenever the cells are about to be saved or reported.

use std::ops::Range;
use std::time::Duration;

use super::device::Gpu;
use super::tile::GpuTile;
use super::unchecked::UncheckedEngine;
use super::{self_check, transfer};
use crate::engine::audit::{TIME_SHARE, by_blocks, live_cell_within, patch_around, random_below};
use crate::engine::cpu::{CpuEngine, CpuOptions};
use crate::engine::sleep::Sleep;
use crate::engine::{Engine, advance, aligned, reference};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid};
use crate::pattern::bitmap::Bitmap;
use crate::platform::Instant;
use crate::rule::Rule;

/// The patch is made smaller if the reference would need more than `MAX_READS` cell reads for a
/// generation.
const PATCH: [u32; 2] = [32, 8];
const MAX_READS: usize = 1 << 18;

/// A longer pass is over a whole, small world, which the CPU engine recomputes instead.
const MAX_GENERATIONS: u32 = 64;

/// When the next audit is due.
pub(super) struct AuditSchedule {
    /// The time spent stepping since the last audit, if there has been any stepping.
    unaudited: Option<Duration>,
    cost: Duration,
}

impl AuditSchedule {
    pub fn new() -> Self {
        Self { unaudited: None, cost: Duration::from_millis(2) }
    }

    /// Returns whether an audit is due.
    pub fn note_stepping(&mut self, took: Duration) -> bool {
        let total = self.unaudited.unwrap_or_default() + took;
        self.unaudited = Some(total);
        total.mul_f64(TIME_SHARE) >= self.cost
    }

    /// Does nothing if there has been no stepping since the last audit.
    pub fn run(&mut self, gpu: &Gpu, audit: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.unaudited.take().is_none() {
            return Ok(());
        }
        let started = Instant::now();
        let outcome = gpu.without_counting_waits(audit);
        self.cost = started.elapsed();
        outcome
    }
}

impl UncheckedEngine {
    pub(super) fn audit_last_pass(&self) -> Result<()> {
        match self.stepper.last_pass() {
            Some((first, generations @ ..=MAX_GENERATIONS)) => {
                self.recompute_patch(first, generations)
            }
            Some((first, generations)) => self.recompute_world(first, generations),
            // The spare textures have been overwritten, so the self-check is run instead.
            None => {
                self_check::run(&self.gpu, self.layout.grid, &self.rule, self.stepper.config(), 0)
            }
        }
    }

    fn recompute_patch(&self, first: u64, generations: u32) -> Result<()> {
        let (grid, rule) = (self.layout.grid, &self.rule);
        let stepped = self.stepper.activity().due_areas(&grid.area());
        let within = stepped.get(random_below(stepped.len().max(1) as u32) as usize);
        let middle = live_cell_within(self, within.unwrap_or(&grid.area()))?;
        let cells = (MAX_READS / reference::reads_per_cell(rule)).max(1) as u32;
        let size = [PATCH[0].min(cells), PATCH[1].min(cells.div_ceil(PATCH[0]))];
        let patch = patch_around(grid, middle, size);
        let before = by_blocks(grid, |block| {
            transfer::read(&self.gpu, &self.tiles, |tile| &tile.spare, block)
        });
        let expected = reference::predict(
            grid,
            rule,
            self.stepper.config().noise,
            first,
            generations,
            &patch,
            before,
        )?;
        let wide = aligned(&patch, grid.width);
        let found = transfer::read(&self.gpu, &self.tiles, |tile| &tile.current, &wide)?;
        let left = patch.columns.start - wide.columns.start;
        let found =
            found.cropped(&Area { columns: left..left + patch.width(), rows: 0..patch.height() });
        compare(&self.gpu, &found, &expected)
    }

    fn recompute_world(&self, first: u64, generations: u32) -> Result<()> {
        let (grid, generations) = (self.layout.grid, first..first + u64::from(generations));
        check_world(&self.gpu, &self.tiles, &grid.area(), (grid, &self.rule), generations)
    }
}

/// Has the CPU engine recompute a pass over the world that lies in this area of the tiles.
pub(super) fn check_world(
    gpu: &Gpu,
    tiles: &[GpuTile],
    area: &Area,
    (grid, rule): (Grid, &Rule),
    generations: Range<u64>,
) -> Result<()> {
    let mut oracle = CpuEngine::new(grid, rule, u64::MAX, Sleep::Never, CpuOptions::default())?;
    oracle.write(&grid.area(), &transfer::read(gpu, tiles, |tile| &tile.spare, area)?)?;
    advance(&mut oracle, generations, || {})?;
    compare(
        gpu,
        &transfer::read(gpu, tiles, |tile| &tile.current, area)?,
        &oracle.read(&grid.area())?,
    )
}

fn compare(gpu: &Gpu, found: &Bitmap, expected: &Bitmap) -> Result<()> {
    match found == expected {
        true => Ok(()),
        false => Err(Error::Gpu(format!(
            "the audit found a mismatch: {} computes wrong cells",
            gpu.info.name
        ))),
    }
}
