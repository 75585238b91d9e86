//! The input of the writers: the bounding box of the cells, streamed as bands of rows.

use std::io;
use std::ops::Range;

use crate::pattern::Header;
use crate::pattern::bitmap::Bitmap;
use crate::rule::Rule;

/// What is to be saved. The header's position is that of the bounding box.
pub(crate) struct Contents<'a> {
    pub header: &'a Header,
    pub rule: &'a Rule,
    pub size: [u32; 2],
    /// Each call iterates over the bands from the top.
    pub bands: &'a dyn Fn() -> Box<dyn Iterator<Item = io::Result<RowBand>> + 'a>,
}

impl Contents<'_> {
    /// Gives `write` every row in full, from the top.
    pub(super) fn for_each_full_row<T: Copy>(
        &self,
        of_state: impl Fn(u32) -> T,
        mut write: impl FnMut(&[T]) -> io::Result<()>,
    ) -> io::Result<()> {
        let (empty, mut next_row) = (vec![of_state(0); self.size[0] as usize], 0);
        for band in (self.bands)() {
            let band = band?;
            for row in band.live_rows() {
                (next_row..row.y).try_for_each(|_| write(&empty))?;
                let mut cells = empty.clone();
                band.paint_row(row, &mut cells, &of_state);
                write(&cells)?;
                next_row = row.y + 1;
            }
        }
        (next_row..self.size[1]).try_for_each(|_| write(&empty))
    }
}

pub(crate) enum RowBand {
    /// The box starts at column `left` of the bitmap, and the bitmap at row `top` of the box.
    Packed { cells: Bitmap, left: u32, top: u32 },
    /// For cells that may lie billions of columns apart.
    Listed(Runs),
}

/// Runs of live cells in reading order.
#[derive(Default)]
pub(crate) struct Runs {
    runs: Vec<(Range<u32>, u32)>,
    /// Each live row, and its first run.
    rows: Vec<(u32, usize)>,
}

#[derive(Clone, Copy)]
pub(super) struct LiveRow {
    /// The row in the bounding box.
    pub y: u32,
    index: usize,
}

impl Runs {
    pub fn len(&self) -> usize {
        self.runs.len()
    }

    pub fn push(&mut self, columns: Range<u32>, y: u32, state: u32) {
        if self.rows.last().is_none_or(|&(last, _)| last != y) {
            self.rows.push((y, self.runs.len()));
        } else if let Some(last) =
            self.runs.last_mut().filter(|last| (last.0.end, last.1) == (columns.start, state))
        {
            last.0.end = columns.end;
            return;
        }
        self.runs.push((columns, state));
    }

    fn of_row(&self, index: usize) -> &[(Range<u32>, u32)] {
        &self.runs[self.rows[index].1..self.rows.get(index + 1).map_or(self.len(), |next| next.1)]
    }
}

impl RowBand {
    /// Its first row in the bounding box.
    pub fn top(&self) -> u32 {
        match self {
            Self::Packed { top, .. } => *top,
            Self::Listed(runs) => runs.rows.first().map_or(0, |(row, _)| *row),
        }
    }

    pub(super) fn live_rows(&self) -> Vec<LiveRow> {
        match self {
            Self::Packed { cells, top, .. } => {
                let is_live =
                    |&row: &u32| (0..cells.row_words()).any(|at| cells.live_word(at, row) != 0);
                (0..cells.height())
                    .filter(is_live)
                    .map(|row| LiveRow { y: top + row, index: row as usize })
                    .collect()
            }
            Self::Listed(runs) => {
                runs.rows.iter().zip(0..).map(|(&(y, _), index)| LiveRow { y, index }).collect()
            }
        }
    }

    /// The cost of writing a row, as the width of a row of soup that costs as much.
    pub(super) fn row_cost(&self) -> u32 {
        match self {
            Self::Packed { cells, .. } => cells.width(),
            Self::Listed(runs) => (4 * runs.len() / runs.rows.len().max(1)).max(1) as u32,
        }
    }

    pub(super) fn in_two_states(self) -> Self {
        match self {
            Self::Packed { cells, left, top } => {
                Self::Packed { cells: cells.recoloured(1, |_, _| 1), left, top }
            }
            Self::Listed(runs) => {
                let mut plain = Runs::default();
                for (&(y, _), index) in runs.rows.iter().zip(0..) {
                    runs.of_row(index)
                        .iter()
                        .for_each(|(columns, _)| plain.push(columns.clone(), y, 1));
                }
                Self::Listed(plain)
            }
        }
    }

    /// Sets the live cells of a row, which has room for the box's width.
    pub(super) fn paint_row<T: Copy>(
        &self,
        row: LiveRow,
        cells: &mut [T],
        of_state: impl Fn(u32) -> T,
    ) {
        self.for_each_run(row, |columns, state| {
            cells[columns.start as usize..columns.end as usize].fill(of_state(state));
        });
    }

    /// Visits a row up to its last live cell, as the columns in the box and the state of each run.
    #[inline(always)]
    pub(super) fn for_each_run(&self, row: LiveRow, mut visit: impl FnMut(Range<u32>, u32)) {
        match self {
            Self::Packed { cells, left, .. } => cells.for_each_run(*left, row.index as u32, visit),
            Self::Listed(runs) => {
                let mut end = 0;
                for (columns, state) in runs.of_row(row.index) {
                    if end < columns.start {
                        visit(end..columns.start, 0);
                    }
                    visit(columns.clone(), *state);
                    end = columns.end;
                }
            }
        }
    }
}
