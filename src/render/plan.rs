//! Which samples of the world a map holds.
//!
//! At a pixel a cell or closer, a sample is a cell. Farther out, samples lie `spacing` cells apart,
//! from the grid's first edge up to or just past its last. Each is the share of live cells under a
//! tent that reaches to the next sample on every side. A box in place of the tent would let fine,
//! regular patterns beat with the spacing and show as moire.

use std::array::from_fn;
use std::ops::Range;

use super::camera::Camera;
use crate::geometry::overlap;

/// Samples beyond the screen: what its filters read, and what lets it pan without a new map.
const BORDER_SAMPLES: u32 = 4;
const SLACK_SAMPLES: u32 = 32;

/// The longest side has at least this many samples, which bounds the work for any one of them.
const LEAST_SAMPLES: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Detail {
    Cells,
    /// The spacing is a power of two.
    Density {
        spacing: u32,
    },
}

impl Detail {
    fn suiting(camera: &Camera) -> Self {
        if camera.scale() >= 1.0 {
            return Self::Cells;
        }
        let longest_side = camera.grid().width.max(camera.grid().height);
        let widest = (longest_side / LEAST_SAMPLES).max(1).ilog2();
        Self::Density { spacing: 1 << (-camera.scale().log2().round() as u32).min(widest) }
    }

    pub fn spacing(self) -> u32 {
        match self {
            Self::Cells => 1,
            Self::Density { spacing } => spacing,
        }
    }

    /// How many cells before and after its position a sample looks.
    fn reach(self) -> [u32; 2] {
        match self {
            Self::Cells => [0, 1],
            Self::Density { spacing } => [spacing, spacing],
        }
    }
}

/// The samples along one axis: `count` from `first` on, and round the end if need be.
#[derive(Clone, Copy, Debug)]
pub(super) struct Window {
    pub side: u32,
    pub total: u32,
    pub first: u32,
    pub count: u32,
    detail: Detail,
}

impl Window {
    fn seen_by(camera: &Camera, axis: usize, detail: Detail, extra: u32) -> Self {
        let (side, spacing) = (camera.sides()[axis], detail.spacing());
        let total = (side as u32).div_ceil(spacing) + u32::from(detail != Detail::Cells);
        let corner = camera.corner()[axis];
        let start = if camera.grid().wraps() { corner.rem_euclid(side) } else { corner.max(0.0) };
        let seen = camera.viewport()[axis] / camera.scale() / f64::from(spacing);
        let count = (seen as u32).saturating_add(2 * extra).min(total);
        let first = i64::from(start as u32 / spacing) - i64::from(extra / 2);
        let first = if count == total { 0 } else { first.rem_euclid(total.into()) as u32 };
        Self { side: side as u32, total, first, count, detail }
    }

    fn covers(&self, other: &Self) -> bool {
        let offset = (other.first + self.total - self.first) % self.total;
        self.count == self.total || offset + other.count <= self.count
    }

    pub fn sample(&self, index: u32) -> u32 {
        (self.first + index) % self.total
    }

    /// The stretches of consecutive samples, each with its index in the map.
    pub fn stretches(&self) -> impl Iterator<Item = (u32, Range<u32>)> + use<> {
        let before_end = self.count.min(self.total - self.first);
        [(0, self.first..self.first + before_end), (before_end, 0..self.count - before_end)]
            .into_iter()
            .filter(|(_, samples)| !samples.is_empty())
    }

    /// The cells that these samples look at.
    pub fn cells_under(&self, samples: &Range<u32>) -> Range<u32> {
        let ([before, after], spacing) = (self.detail.reach(), self.detail.spacing());
        (samples.start * spacing).saturating_sub(before)
            ..self.side.min((samples.end - 1) * spacing + after)
    }

    /// The indices in the map of the samples that look at these cells.
    pub fn indices_over(&self, cells: &Range<u32>) -> impl Iterator<Item = Range<u32>> + use<> {
        let ([before, _], spacing) = (self.detail.reach(), self.detail.spacing());
        let looking = cells.start / spacing..(cells.end - 1 + before) / spacing + 1;
        self.stretches().filter_map(move |(index, samples)| {
            let shared = overlap(&samples, &looking)?;
            Some(index + shared.start - samples.start..index + shared.end - samples.start)
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Plan {
    pub detail: Detail,
    pub windows: [Window; 2],
    planes: usize,
}

impl Plan {
    pub fn new(camera: &Camera, max_side: u32, planes: usize) -> Self {
        let detail = Detail::suiting(camera);
        let windows = from_fn(|axis| {
            let window = Window::seen_by(camera, axis, detail, 2 * BORDER_SAMPLES + SLACK_SAMPLES);
            Window { count: window.count.min(max_side), ..window }
        });
        Self { detail, windows, planes }
    }

    /// Whether a new map would show no more than this one.
    pub fn covers(&self, camera: &Camera) -> bool {
        let covers = |(axis, window): (usize, &Window)| {
            let needed = Window::seen_by(camera, axis, self.detail, BORDER_SAMPLES);
            window.covers(&needed)
        };
        self.detail == Detail::suiting(camera) && self.windows.iter().enumerate().all(covers)
    }

    pub fn size(&self) -> [u32; 2] {
        self.windows.map(|window| window.count)
    }

    /// The cells between four samples, along each axis.
    fn bin(&self) -> [u64; 2] {
        self.windows.map(|window| window.side.min(self.detail.spacing()).into())
    }

    /// A map holds shares times this, which keeps both one cell and all cells in range of an f16.
    pub fn gain(&self) -> f32 {
        (self.bin().iter().product::<u64>() as f32).sqrt()
    }

    /// In reads of a word.
    pub fn row_cost(&self) -> u64 {
        let [columns, rows] = self.bin();
        let overlap = if self.detail == Detail::Cells { 1 } else { 4 };
        u64::from(self.size()[0]) * (1 + overlap * columns.div_ceil(32) * rows) * self.planes as u64
    }
}
