//! Engines hold the cells of a grid and step them. They all give the same cells, bit for bit.
//!
//! `reference`, `cpu`, `gpu` and `cluster` implement [`Engine`] for finite grids, and `hashlife`
//! steps a quadtree. Cells pass in and out as bitmaps with one *plane* of bits for each binary
//! digit of the states.

pub(crate) mod audit;
pub(crate) mod batch;
#[cfg(feature = "mpi")]
pub(crate) mod cluster;
pub(crate) mod cpu;
pub(crate) mod gpu;
pub(crate) mod hashlife;
pub(crate) mod memory;
pub(crate) mod pacer;
pub(crate) mod pool;
pub(crate) mod reference;
pub(crate) mod sleep;
mod sleeping_changes;

use std::any::Any;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::error::Result;
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::Hash;
use crate::pattern::noise::NoiseField;
use crate::pattern::soup::Soup;
use crate::pattern::soup_states;
use crate::pattern::turnover::{Changes, Turnover, TurnoverSeries};
use crate::rule::Rule;

/// Which engine steps a world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EngineKind {
    /// The fastest engine that can hold the cells. It moves them to and from HashLife as a run
    /// continues, if that is quicker.
    #[default]
    Auto,
    /// Compute shaders on a graphics adapter.
    Gpu,
    /// Packed cells on all processor cores.
    Cpu,
    /// A byte per cell and plain loops. It is slow, and the other engines are tested against it.
    Reference,
    /// Memoises the future of each quadtree node, and so jumps far ahead in repetitive patterns.
    /// For rules of range 1, on the infinite plane or a torus whose sides are powers of two.
    HashLife,
}

impl EngineKind {
    pub(crate) const ALL: [Self; 5] =
        [Self::Auto, Self::Gpu, Self::Cpu, Self::HashLife, Self::Reference];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Reference => "reference",
            Self::HashLife => "hashlife",
        }
    }
}

impl FromStr for EngineKind {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        crate::text::choice(text, &Self::ALL, Self::name)
            .map_err(|choices| invalid!("`{text}` is no engine; {choices}"))
    }
}

impl fmt::Display for EngineKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Areas that are read or written start at a multiple of this many columns, and end at one or at
/// the grid's right edge. So no engine has to shift or merge words.
pub(crate) const ALIGNMENT_CELLS: u32 = 128;

/// The smallest aligned area that holds `area`, in a grid of this width.
pub(crate) fn aligned(area: &Area, grid_width: u32) -> Area {
    let start = area.columns.start - area.columns.start % ALIGNMENT_CELLS;
    let end = area.columns.end.next_multiple_of(ALIGNMENT_CELLS).min(grid_width);
    Area { columns: start..end, rows: area.rows.clone() }
}

/// Whether temporal blocking is valid: the halo beyond the edges can be stepped along with the grid
/// instead of being copied again for each generation. It is not if an edge mirrors or turns the
/// grid, because the copy would have to follow the mirrored rule. Likewise, a copy of a triangle
/// must point the same way.
fn allows_deep_passes(grid: Grid, rule: &Rule) -> bool {
    let has_even_sides = grid.sides().iter().all(|side| side.is_multiple_of(2));
    match rule.is_triangular() {
        true => grid.topology == Topology::Bounded || grid.wraps() && has_even_sides,
        false => !grid.turns_patterns() || rule.is_isotropic(),
    }
}

/// A finite grid of cells under one rule. All cells start dead.
pub(crate) trait Engine: Any + Send + Sync {
    /// Autotunes the engine, which may take some seconds, if a run of this length is worth it.
    fn tune_for(&mut self, _generations: u64) -> Result<()> {
        Ok(())
    }

    /// Does one-off work for a run of this length, so that timing the run does not count it.
    fn prepare(&mut self, _generation: u64, _generations: u64) -> Result<()> {
        Ok(())
    }

    /// Works for about one time slice towards `most` more generations (at least 1), and returns
    /// how many it finished. On a huge grid that may be none yet. Between calls the cells are
    /// always those of a whole generation. B0 rules and noise need to know which `generation` that
    /// is.
    fn advance_some(&mut self, generation: u64, most: u64) -> Result<u64>;

    /// Like `advance_some`, and adds the counts of each generation to the series.
    fn advance_counting(
        &mut self,
        generation: u64,
        _most: u64,
        series: &mut TurnoverSeries,
    ) -> Result<u64> {
        count_one_generation(self, generation, series)
    }

    /// From now on the cells make these draws. The rule has two states and range 1.
    fn set_noise(&mut self, noise: NoiseField) -> Result<()>;

    /// The bitmaps that are read and written have the rule's planes.
    fn read(&self, aligned: &Area) -> Result<Bitmap>;

    fn write(&mut self, aligned: &Area, cells: &Bitmap) -> Result<()>;

    /// The live cells get state 1. Column 0 and row 0 take the soup's cell at `corner`.
    fn fill(&mut self, soup: Soup, corner: [i64; 2]) -> Result<()>;

    /// After `fill`, gives the live cells of the whole `area` the states that a soup has under this
    /// rule.
    fn assign_soup_states(
        &mut self,
        soup: Soup,
        [left, top]: [i64; 2],
        area: &Area,
        rule: &Rule,
    ) -> Result<()> {
        area.bands(rule.planes()).try_for_each(|band| {
            let corner = [left, top + i64::from(band.rows.start)];
            self.write(
                &band,
                &soup_states::with_random_states(soup, rule, corner, &self.read(&band)?),
            )
        })
    }

    fn population(&self) -> Result<u64>;

    fn hash(&self) -> Result<Hash>;

    /// Counts births and deaths. The last call of `advance_some` must have finished exactly one
    /// generation.
    fn turnover(&self, kinds: usize) -> Result<Turnover>;

    /// Checks that the hardware still computes correctly, before cells are saved or reported.
    fn audit(&self) -> Result<()> {
        Ok(())
    }

    /// The fraction of the cells that are stepped. If it is 0, the world has period 1 or 2.
    fn awake_share(&self) -> f64 {
        1.0
    }
}

/// Steps an engine through all of these generations.
pub(crate) fn advance(
    engine: &mut dyn Engine,
    generations: Range<u64>,
    mut between_slices: impl FnMut(),
) -> Result<()> {
    let mut generation = generations.start;
    while generation < generations.end {
        between_slices();
        generation += engine.advance_some(generation, generations.end - generation)?;
    }
    Ok(())
}

/// [`Engine::advance_counting`] for an engine that cannot count while it steps.
fn count_one_generation(
    engine: &mut (impl Engine + ?Sized),
    generation: u64,
    series: &mut TurnoverSeries,
) -> Result<u64> {
    let done = engine.advance_some(generation, 1)?;
    if done == 1 {
        series.push(&engine.turnover(series.kinds)?);
    }
    Ok(done)
}

/// Adds the generations that the engine has just stepped to a series, and returns their number.
fn record_changes(
    engine: &dyn Engine,
    changes: &[Changes],
    series: &mut TurnoverSeries,
) -> Result<u64> {
    if !changes.is_empty() {
        let populations = match series.kinds {
            1 => vec![engine.population()?],
            kinds => engine.turnover(kinds)?.0.iter().map(|[population, ..]| *population).collect(),
        };
        series.extend(changes, populations);
    }
    Ok((changes.len() / series.kinds) as u64)
}
