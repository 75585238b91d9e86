//! `--audit`: steps sample patches of the world on the reference engine, and compares them.

use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use crate::engine::EngineKind;
use crate::engine::audit::{TIME_SHARE, by_blocks, patch_around};
use crate::engine::reference;
use crate::error::{Error, Result};
use crate::geometry::clamped;
use crate::geometry::{Area, Point, Topology, last_generation};
use crate::pattern::bitmap::Bitmap;
use crate::platform::Instant;
use crate::world::timeline::Timeline;
use crate::world::{World, saturated};

const LAST_PATCHES: u32 = 2;
const PATCH: [u32; 2] = [48, 16];

/// The cells around a patch that the reference steps too. At range 1 that is enough generations for
/// a pass of any GPU kernel.
const MARGIN_CELLS: u32 = 16;

/// The expected cells of a patch.
struct Prediction {
    generation: BigUint,
    corner: Point,
    cells: Bitmap,
}

pub(crate) struct Audit {
    pending: Option<Prediction>,
    started: Instant,
    spent: Duration,
    /// The patches that have matched.
    pub count: u64,
}

impl Audit {
    pub fn new() -> Self {
        Self { pending: None, started: Instant::now(), spent: Duration::ZERO, count: 0 }
    }

    /// The generation at which `poll` must be called.
    pub fn next_stop(&self) -> Option<&BigUint> {
        self.pending.as_ref().map(|prediction| &prediction.generation)
    }

    pub fn forget_prediction(&mut self) {
        self.pending = None;
    }

    /// Checks a few patches now. A device that has stopped looks like a settled world.
    pub fn check_now(&mut self, timeline: &mut Timeline) -> Result<()> {
        let now = timeline.generation().clone();
        let most = saturated(&(last_generation() - &now));
        let predict = |_| Prediction::of(timeline.world(), most).transpose();
        let predictions: Vec<Prediction> =
            (0..LAST_PATCHES).filter_map(predict).collect::<Result<_>>()?;
        for prediction in predictions {
            prediction.compare(timeline.seek(&prediction.generation)?)?;
            self.count += 1;
        }
        timeline.seek(&now).map(drop)
    }

    /// Compares a patch or chooses one, if either is due, in a run that ends at `end`.
    pub fn poll(&mut self, world: &World, end: &BigUint) -> Result<()> {
        let started = Instant::now();
        match &self.pending {
            Some(prediction) if prediction.generation == *world.generation_big() => {
                prediction.compare(world)?;
                (self.pending, self.count) = (None, self.count + 1);
            }
            None if self.spent <= self.started.elapsed().mul_f64(TIME_SHARE) => {
                self.pending = Prediction::of(world, saturated(&(end - world.generation_big())))?;
            }
            _ => return Ok(()),
        }
        self.spent += started.elapsed();
        Ok(())
    }
}

impl Prediction {
    /// `None` if no generation is left, or no cell of a twisted grid is clear of its edges.
    fn of(world: &World, most: u64) -> Result<Option<Self>> {
        if world.randomness().is_some() {
            return (most > 0).then(|| Self::with_noise(world, most)).transpose();
        }
        let (grid, range) = (world.grid(), world.rule().range());
        // An excerpt of triangles starts at an even column and row, and crosses no seam.
        let is_triangular = world.rule().is_triangular();
        let wraps = grid.wraps() && !is_triangular;
        let has_seams = grid.topology != Topology::Bounded && !wraps;
        let finite_sides = grid.sides().into_iter().filter(|&side| side != 0 && has_seams);
        let room = finite_sides.map(|side| (side - 1) / 2).min().unwrap_or(u32::MAX);
        let generations = u64::from(MARGIN_CELLS.max(range).min(room) / range).min(most);
        if generations == 0 {
            return Ok(None);
        }
        let margin = generations as u32 * range;
        let middle = world.cells().random_live_position()?;
        // The excerpt, and how many cells at each end are invalid.
        let [across, down] = [0, 1].map(|axis| {
            let (side, edge) = (grid.sides()[axis], BigInt::from(grid.corner()[axis]));
            let length = PATCH[axis] + 2 * margin;
            let first: BigInt = &middle[axis] - length / 2;
            let even = |first: BigInt| {
                if is_triangular {
                    (first - &edge).prev_multiple_of(&2.into()) + &edge
                } else {
                    first
                }
            };
            if side == 0 || wraps {
                return (even(first), length, [margin; 2]);
            }
            let last_first = &edge + side - length.min(side);
            let first = even(first.clamp(edge.clone(), last_first.clone()));
            let is_true_edge = |at: BigInt| grid.topology == Topology::Bounded && at == first;
            let invalid =
                [edge.clone(), last_first].map(|at| if is_true_edge(at) { 0 } else { margin });
            (first, length.min(side), invalid)
        });
        let [columns, rows] =
            [&across, &down].map(|(_, length, [start, end])| *start..length - end);
        let (area, outer) = (Area { columns, rows }, [across.0, down.0]);
        let mut excerpt = world.excerpt(&outer, [across.1, down.1], EngineKind::Reference)?;
        excerpt.advance(generations)?;
        let cells =
            excerpt.bitmap_at(&area.corner_from(&excerpt.grid().corner_point()), area.size())?;
        Ok(Some(Self {
            generation: excerpt.generation_big().clone(),
            corner: area.corner_from(&outer),
            cells,
        }))
    }

    /// The draws depend on where the cells are, so an excerpt would not make the same.
    fn with_noise(world: &World, most: u64) -> Result<Self> {
        let (grid, first) = (world.grid(), world.grid().corner_point());
        let generations = if grid.is_twisted() { 1 } else { most.min(MARGIN_CELLS.into()) as u32 };
        let middle = world.cells().random_live_position()?;
        let patch = patch_around(
            grid,
            [0, 1].map(|axis| clamped(&(&middle[axis] - &first[axis])) as u32),
            PATCH,
        );
        let stored =
            by_blocks(grid, |block| world.cells().read(&block.corner_from(&first), block.size()));
        let noise = world.randomness().map(|noise| noise.field(grid));
        let cells = reference::predict(
            grid,
            world.rule(),
            noise,
            world.low_generation(),
            generations,
            &patch,
            stored,
        )?;
        Ok(Self {
            generation: world.generation_big() + generations,
            corner: patch.corner_from(&first),
            cells,
        })
    }

    fn compare(&self, world: &World) -> Result<()> {
        let found = world.bitmap_at(&self.corner, self.cells.size())?;
        let mut cells = itertools::iproduct!(0..found.height(), 0..found.width());
        let Some((row, column)) = cells.find(|&(y, x)| found.get(x, y) != self.cells.get(x, y))
        else {
            return Ok(());
        };
        let position = [&self.corner[0] + column, &self.corner[1] + row];
        let [x, y] = world.grid().locate(&position).unwrap_or(position);
        Err(Error::System(format!(
            "the audit found a mismatch: at generation {} the {} engine has state {} at {x},{y}, and the \
             reference has {}\ntrust no result or checkpoint of this run; `toruslife verify` tests the machine",
            self.generation,
            world.engine(),
            found.get(column, row),
            self.cells.get(column, row),
        )))
    }
}
