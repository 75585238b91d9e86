//! The cells of a grid in main memory, as tiles that threads can write one each.
//!
//! A tile is packed like a [`Bitmap`], and holds only its own cells.

use std::ops::Range;

use crate::engine::memory;
use crate::error::Result;
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::{Bitmap, WORD_CELLS};

/// With a word of halo on each side, a row is 9 vectors of 512 bits.
const TILE_COLUMNS: u32 = 70 * WORD_CELLS;

/// Short tiles are mostly halo; tall ones outgrow the second-level cache.
const TILE_ROWS: Range<u32> = 128..1024;

#[derive(Clone, Copy, Debug)]
pub(crate) struct TileSize {
    /// A multiple of `ALIGNMENT_CELLS`.
    pub columns: u32,
    pub rows: u32,
}

impl TileSize {
    /// For tests of the seams between tiles.
    pub const SMALL: Self = Self { columns: crate::engine::ALIGNMENT_CELLS, rows: 27 };

    /// Gives each thread the same number of tiles, if the grid has enough rows.
    pub fn for_threads(grid: Grid, threads: usize) -> Self {
        let threads = threads as u32;
        let across = grid.width.div_ceil(TILE_COLUMNS);
        let down = grid.height.div_ceil(TILE_ROWS.end).next_multiple_of(threads.div_ceil(across));
        let down = down.min(grid.height / TILE_ROWS.start).max(1);
        Self { columns: TILE_COLUMNS, rows: grid.height.div_ceil(down) }
    }
}

pub(super) struct Tile {
    pub area: Area,
    pub words: Vec<u64>,
}

impl Tile {
    pub fn row_words(&self) -> usize {
        self.area.width().div_ceil(WORD_CELLS) as usize
    }

    /// Where the words under these columns of the grid are, in this row of the grid.
    fn span(&self, columns: &Range<u32>, row: u32) -> Range<usize> {
        let left = self.area.columns.start;
        let start = (row - self.area.rows.start) as usize * self.row_words();
        start + ((columns.start - left) / WORD_CELLS) as usize
            ..start + (columns.end - left).div_ceil(WORD_CELLS) as usize
    }

    pub fn row(&self, columns: &Range<u32>, row: u32) -> &[u64] {
        &self.words[self.span(columns, row)]
    }

    pub fn row_mut(&mut self, columns: &Range<u32>, row: u32) -> &mut [u64] {
        let span = self.span(columns, row);
        &mut self.words[span]
    }
}

pub(super) struct Tiles {
    pub grid: Grid,
    size: TileSize,
    /// In reading order.
    pub all: Vec<Tile>,
}

impl Tiles {
    pub fn bytes(grid: Grid) -> u64 {
        size_of::<u64>() as u64
            * u64::from(grid.width.div_ceil(WORD_CELLS))
            * u64::from(grid.height)
    }

    pub fn new(grid: Grid, size: TileSize) -> Result<Self> {
        let cuts = |side: u32, step: u32| {
            (0..side).step_by(step as usize).map(move |start| start..side.min(start + step))
        };
        let mut all = Vec::new();
        for rows in cuts(grid.height, size.rows) {
            for columns in cuts(grid.width, size.columns) {
                let words =
                    memory::zeroed(columns.len().div_ceil(WORD_CELLS as usize) * rows.len())?;
                all.push(Tile { area: Area { columns, rows: rows.clone() }, words });
            }
        }
        Ok(Self { grid, size, all })
    }

    fn index_at(&self, column: u32, row: u32) -> usize {
        let across = self.grid.width.div_ceil(self.size.columns) as usize;
        (row / self.size.rows) as usize * across + (column / self.size.columns) as usize
    }

    /// Each tile that the area touches, with their common cells.
    fn shares(&self, area: &Area) -> Vec<(usize, Area)> {
        let TileSize { columns, rows } = self.size;
        let starts = |cells: &Range<u32>, step: u32| {
            (cells.start - cells.start % step..cells.end).step_by(step as usize)
        };
        starts(&area.rows, rows)
            .flat_map(|row| starts(&area.columns, columns).map(move |column| (column, row)))
            .map(|(column, row)| self.index_at(column, row))
            .filter_map(|index| Some((index, self.all[index].area.intersection(area)?)))
            .collect()
    }

    pub fn read(&self, area: &Area) -> Bitmap {
        let mut cells = Bitmap::new(area.width(), area.height());
        for (index, Area { columns, rows }) in self.shares(area) {
            let first_word = ((columns.start - area.columns.start) / WORD_CELLS) as usize;
            for row in rows {
                cells.copy_in(
                    row - area.rows.start,
                    first_word,
                    self.all[index].row(&columns, row),
                );
            }
        }
        cells
    }

    pub fn write(&mut self, area: &Area, cells: &Bitmap) {
        for (index, Area { columns, rows }) in self.shares(area) {
            let first_word = ((columns.start - area.columns.start) / WORD_CELLS) as usize;
            for row in rows {
                let words = self.all[index].row_mut(&columns, row);
                words.copy_from_slice(
                    &cells.row(row - area.rows.start)[first_word..][..words.len()],
                );
            }
        }
    }

    /// Fills rows of `stride` words with `words` words of cells each, from a column that is a
    /// multiple of a word and a row. These may lie outside the grid.
    pub fn gather(&self, (left, top): (i64, i64), words: usize, stride: usize, into: &mut [u64]) {
        if self.grid.topology == Topology::Torus && self.grid.width < WORD_CELLS {
            return self.gather_repeating((left, top), words, stride, into);
        }
        let pieces = self.pieces(left, words);
        let (mut row, mut rest) = (top, into);
        while !rest.is_empty() {
            let (source, count) = self.stretch(row, self.grid.height, self.size.rows);
            let (band, below) = rest.split_at_mut(rest.len().min(count as usize * stride));
            for piece in &pieces {
                let source = piece.column.zip(source).map(|(column, row)| {
                    let tile = &self.all[self.index_at(column, row)];
                    (&tile.words[tile.span(&(column..column + 1), row).start..], tile.row_words())
                });
                piece.copy(source, band, stride);
            }
            (row, rest) = (row + i64::from(count), below);
        }
    }

    /// For a torus narrower than a word, whose rows would come in a piece for each time round.
    fn gather_repeating(
        &self,
        (left, top): (i64, i64),
        words: usize,
        stride: usize,
        into: &mut [u64],
    ) {
        let Grid { width, height, .. } = self.grid;
        let shift = |word: i64| (left + word * i64::from(WORD_CELLS)).rem_euclid(width.into());
        let shifts: Vec<i64> = (0..words as i64).map(shift).collect();
        let copies: u128 = (0..u128::BITS).step_by(width as usize).map(|bit| 1 << bit).sum();
        for (gathered, row) in into.chunks_mut(stride).zip(top..) {
            let row = row.rem_euclid(height.into()) as u32;
            let cells = self.all[self.index_at(0, row)].row(&(0..width), row)[0];
            let repeated = copies.wrapping_mul(cells.into());
            gathered
                .iter_mut()
                .zip(&shifts)
                .for_each(|(word, shift)| *word = (repeated >> shift) as u64);
        }
    }

    /// Where in the grid a column or row is, if anywhere, and for how many more that goes on in one
    /// tile.
    fn stretch(&self, start: i64, side: u32, tile_cells: u32) -> (Option<u32>, u32) {
        let wrapped = start.rem_euclid(side.into()) as u32;
        if self.grid.topology == Topology::Torus || i64::from(wrapped) == start {
            (Some(wrapped), (tile_cells - wrapped % tile_cells).min(side - wrapped))
        } else {
            (None, if start < 0 { start.unsigned_abs() as u32 } else { u32::from(u16::MAX) })
        }
    }

    fn pieces(&self, left: i64, words: usize) -> Vec<Piece> {
        let (mut pieces, mut done, cells) = (Vec::new(), 0, words as u32 * WORD_CELLS);
        while done < cells {
            let (column, count) =
                self.stretch(left + i64::from(done), self.grid.width, self.size.columns);
            let count = count.min(cells - done);
            let is_aligned = (done | column.unwrap_or(0)).is_multiple_of(WORD_CELLS);
            let length = if is_aligned && count >= WORD_CELLS {
                count - count % WORD_CELLS
            } else {
                let room = |cell: u32| WORD_CELLS - cell % WORD_CELLS;
                count.min(room(done)).min(room(column.unwrap_or(0)))
            };
            pieces.push(Piece { column, offset: done, length });
            done += length;
        }
        pieces
    }
}

/// Cells of a gathered row that come from one tile, or from outside the grid: either whole words,
/// or a part of one word in both places.
struct Piece {
    column: Option<u32>,
    offset: u32,
    length: u32,
}

impl Piece {
    /// `source` starts at the piece's first word, and has rows of that many words.
    fn copy(&self, source: Option<(&[u64], usize)>, rows: &mut [u64], stride: usize) {
        let first = (self.offset / WORD_CELLS) as usize;
        let words = first..first + self.length.div_ceil(WORD_CELLS) as usize;
        let rows = rows.chunks_mut(stride).map(|row| &mut row[words.clone()]);
        let shift = self.offset % WORD_CELLS;
        // The pieces of a word come from left to right, so each keeps only what is before it.
        let kept = !(u64::MAX << shift);
        match (source, self.column) {
            (Some((cells, row_words)), _) if self.length > WORD_CELLS => {
                for (row, cells) in rows.zip(cells.chunks(row_words)) {
                    row.copy_from_slice(&cells[..row.len()]);
                }
            }
            (Some((cells, row_words)), Some(column)) => {
                for (row, cells) in rows.zip(cells.iter().step_by(row_words)) {
                    row[0] = row[0] & kept | cells >> (column % WORD_CELLS) << shift;
                }
            }
            _ => rows.flatten().for_each(|word| *word &= kept),
        }
    }
}
