//! [`BatchEngine`], the interface for stepping many independent worlds of one grid and rule.
//!
//! `cpu::batch` and `gpu::batch` pack small worlds together. [`SeparateWorlds`] takes all others.

use std::ops::Range;

use rayon::prelude::*;

use super::pacer::Pacer;
use super::{Engine, advance};
use crate::error::Result;
use crate::geometry::Grid;
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;

/// It starts with no worlds. A bitmap has all cells of one world.
pub(crate) trait BatchEngine: Send + Sync {
    /// On a card, the worlds that it keeps or gains have any cells until they are written.
    /// Elsewhere, new ones are empty.
    fn resize(&mut self, count: usize) -> Result<()>;

    fn write(&mut self, first: usize, worlds: Vec<Bitmap>) -> Result<()>;

    fn read(&self, worlds: Range<usize>) -> Result<Vec<Bitmap>>;

    /// Steps all worlds by at least 1 and at most `most` generations, and returns how many.
    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64>;

    fn populations(&self) -> Result<Vec<u64>>;

    fn hashes(&self) -> Result<Vec<Hash>>;
}

pub(crate) type EngineMaker = Box<dyn Fn() -> Result<Box<dyn Engine>> + Send + Sync>;

/// An engine for each world.
pub(crate) struct SeparateWorlds {
    grid: Grid,
    make: EngineMaker,
    /// Whether the engines may work at the same time. Those on one device wait for each other.
    are_parallel: bool,
    engines: Vec<Box<dyn Engine>>,
    /// Counts in generations.
    pacer: Pacer,
}

impl SeparateWorlds {
    pub fn new(grid: Grid, are_parallel: bool, make: EngineMaker) -> Self {
        Self { grid, make, are_parallel, engines: Vec::new(), pacer: Pacer::new(1) }
    }
}

impl BatchEngine for SeparateWorlds {
    fn resize(&mut self, count: usize) -> Result<()> {
        self.engines.truncate(count);
        while self.engines.len() < count {
            self.engines.push((self.make)()?);
        }
        Ok(())
    }

    fn write(&mut self, first: usize, worlds: Vec<Bitmap>) -> Result<()> {
        let mut pairs = self.engines[first..].iter_mut().zip(worlds);
        pairs.try_for_each(|(engine, cells)| engine.write(&self.grid.area(), &cells))
    }

    fn read(&self, worlds: Range<usize>) -> Result<Vec<Bitmap>> {
        self.engines[worlds].iter().map(|engine| engine.read(&self.grid.area())).collect()
    }

    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64> {
        /// A slice is longer than usual, so that each engine has time for deep passes.
        const SLICE_FACTOR: u32 = 16;
        let (started, count) = (std::time::Instant::now(), most.min(self.pacer.budget()));
        let step = |engine: &mut Box<dyn Engine>| {
            advance(&mut **engine, generation..generation + count, || {})
        };
        match self.are_parallel {
            true => self.engines.par_iter_mut().try_for_each(step),
            false => self.engines.iter_mut().try_for_each(step),
        }?;
        self.pacer.record(count, started.elapsed() / SLICE_FACTOR);
        Ok(count)
    }

    fn populations(&self) -> Result<Vec<u64>> {
        self.engines.iter().map(|engine| engine.population()).collect()
    }

    fn hashes(&self) -> Result<Vec<Hash>> {
        self.engines.iter().map(|engine| engine.hash()).collect()
    }
}
