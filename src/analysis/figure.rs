//! A few cells by themselves, and what becomes of them.

use itertools::Itertools;

use super::clusters::Offset;
use crate::engine::cpu::single::SingleStepper;
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::{Bitmap, WORD_CELLS, set_bits};
use crate::rule::Rule;

pub(super) const MAX_PERIOD: usize = 1024;

/// What grows by this many times the rule's range is taken to have fallen apart.
const MAX_GROWTH: u32 = 64;

pub(super) type Cell = (Offset, u32);

/// Live cells, cropped to their bounding box.
#[derive(Clone, PartialEq)]
pub(super) struct Figure {
    pub corner: Offset,
    pub cells: Bitmap,
}

/// The first and the last column and row of some offsets.
pub(super) fn span_of(offsets: impl Iterator<Item = Offset>) -> Option<[Offset; 2]> {
    offsets.map(|offset| [offset; 2]).reduce(|[first, last], [new, _]| {
        [[0, 1].map(|at| first[at].min(new[at])), [0, 1].map(|at| last[at].max(new[at]))]
    })
}

pub(super) fn sum([x, y]: Offset, [dx, dy]: Offset) -> Offset {
    [x + dx, y + dy]
}

impl Figure {
    /// Nothing if there are no cells, or they are more than `most` across.
    pub fn of(cells: &[Cell], planes: usize, most: u32) -> Option<Self> {
        let [corner, last] = span_of(cells.iter().map(|cell| cell.0))?;
        let [width, height] = [0, 1].map(|axis| last[axis].abs_diff(corner[axis]) + 1);
        let mut bitmap = (width.max(height) <= most).then(|| Bitmap::new(width, height, planes))?;
        for &([x, y], state) in cells {
            bitmap.set(x.abs_diff(corner[0]), y.abs_diff(corner[1]), state);
        }
        Some(Self { corner, cells: bitmap })
    }

    /// In reading order.
    pub fn offsets(&self) -> impl Iterator<Item = Offset> + '_ {
        let words = (0..self.cells.height()).cartesian_product(0..self.cells.row_words());
        words.flat_map(|(row, word)| {
            let columns = set_bits(self.cells.live_word(word, row))
                .map(move |bit| word as u32 * WORD_CELLS + bit);
            columns.map(move |column| [column as i32, row as i32]).map(|at| sum(self.corner, at))
        })
    }

    pub fn cells(&self) -> impl Iterator<Item = Cell> + '_ {
        self.offsets().map(|offset| (offset, self.state(offset)))
    }

    /// Of a cell within its span.
    pub fn state(&self, [x, y]: Offset) -> u32 {
        self.cells.get(x.abs_diff(self.corner[0]), y.abs_diff(self.corner[1]))
    }

    /// Whether it has just these cells, each once.
    pub fn is_made_of(&self, cells: impl Iterator<Item = Cell>) -> bool {
        cells.sorted_unstable_by_key(|&([x, y], _)| [y, x]).eq(self.cells())
    }

    /// Its first and its last column and row.
    pub fn span(&self) -> [Offset; 2] {
        [self.corner, sum(self.corner, self.cells.size().map(|side| side as i32 - 1))]
    }
}

/// All phases of a figure that comes again, moved by `shift`.
pub(super) struct Orbit {
    pub phases: Vec<Figure>,
    pub shift: Offset,
    /// The cells that live in any phase.
    pub envelope: Vec<Offset>,
}

impl Orbit {
    pub fn moves(&self) -> bool {
        self.shift != [0; 2]
    }
}

/// Where figures live: on the plane, or alone on a grid whose first cell is at offset 0.
#[derive(Clone, Copy)]
pub(super) struct Space<'a> {
    pub rule: &'a Rule,
    pub stepper: &'a SingleStepper,
    pub grid: Option<Grid>,
}

impl Space<'_> {
    /// Nothing if all cells die.
    pub fn step(self, figure: &Figure) -> Option<Figure> {
        let range = self.rule.range();
        let [width, height] = figure.cells.size().map(|side| side + 2 * range);
        let around = Grid { width, height, topology: Topology::Bounded, ..Grid::PLANE };
        let (grid, inset) = match self.grid {
            Some(grid) => (grid, figure.corner),
            None => (around, [range as i32; 2]),
        };
        let mut canvas = Bitmap::new(grid.width, grid.height, figure.cells.planes());
        canvas.replace(inset[0] as u32, inset[1] as u32, &figure.cells);
        let next = self.stepper.step(grid, canvas);
        let live @ Area { columns, rows } = &next.live_bounds()?;
        let by = [columns.start as i32 - inset[0], rows.start as i32 - inset[1]];
        Some(Figure { corner: sum(figure.corner, by), cells: next.cropped(live) })
    }

    /// The figure and those after it, until it dies, falls apart or has had the longest period.
    pub fn future(self, figure: &Figure) -> impl Iterator<Item = Figure> {
        let most = figure.cells.size().map(|side| side + MAX_GROWTH * self.rule.range());
        let all = std::iter::successors(Some(figure.clone()), move |figure| self.step(figure));
        all.take_while(move |next| next.cells.width() <= most[0] && next.cells.height() <= most[1])
            .take(MAX_PERIOD + 1)
    }

    /// Nothing if the figure does not come again.
    pub fn orbit(self, figure: &Figure) -> Option<Orbit> {
        let is_like = |a: &Figure, b: &Figure| {
            a.cells == b.cells && (self.grid.is_none() || a.corner == b.corner)
        };
        // By Brent's method, this shows a cycle that the figure itself is no part of.
        let mut landmark = figure.clone();
        for (period, next) in self.future(figure).enumerate().skip(1) {
            if is_like(&next, figure) {
                let phases: Vec<Figure> = self.future(figure).take(period).collect();
                let envelope = phases.iter().flat_map(Figure::offsets).unique().collect();
                let shift = sum(next.corner, figure.corner.map(|at| -at));
                return Some(Orbit { phases, shift, envelope });
            } else if is_like(&next, &landmark) {
                return None;
            } else if period.is_power_of_two() {
                landmark = next;
            }
        }
        None
    }
}
