//! A rectangle of cells that is copied, turned or pasted. It is sparse, so it may be as large as a
//! grid.

use std::collections::BTreeSet;

use itertools::iproduct;

use super::bitmap::{Bitmap, WORD_CELLS, set_bits};
use super::tile_map::{CellPos, TILE_LEVEL, TileMap};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid};
use crate::interrupt::Interrupt;

/// Each read or write of a GPU's cells waits for the device, so edits work in blocks of this side.
const BLOCK: u32 = 256;

/// A clip takes at most 256 MiB, and is gathered from at most 2^34 cells.
const MAX_BYTES: u64 = 1 << 28;
const MAX_BLOCKS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Transform {
    LeftToRight,
    TopToBottom,
    Clockwise,
    Anticlockwise,
}

/// How pasted cells combine with those under them. The names are Golly's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum PasteMode {
    /// The live cells go over the others.
    #[default]
    Or,
    /// So do the dead ones.
    Copy,
    /// As `Or`, but a cell that lands on its own state clears it.
    Xor,
    /// Only the cells that are the same in both stay.
    And,
}

impl PasteMode {
    pub const ALL: [Self; 4] = [Self::Or, Self::Copy, Self::Xor, Self::And];
}

#[derive(Debug)]
pub(crate) struct Clip(TileMap);

pub(crate) fn too_large() -> Error {
    invalid!("that is too many cells to edit at once; take a smaller part")
}

/// The blocks of a rectangle for which `touches` is true, as it is for every area around them.
pub(crate) fn blocks_of(size: [u32; 2], touches: impl Fn(&Area) -> bool) -> Result<Vec<Area>> {
    let (mut pending, mut blocks) = (vec![Area::of_size(size)], Vec::new());
    while let Some(area) = pending.pop() {
        if area.size().contains(&0) || !touches(&area) {
            continue;
        }
        let half = (area.width().max(area.height()) / 2).next_multiple_of(BLOCK);
        let (mut first, mut second) = (area.clone(), area.clone());
        if area.width().max(area.height()) <= BLOCK {
            blocks.push(area);
        } else if area.width() > area.height() {
            (first.columns.end, second.columns.start) = [area.columns.start + half; 2].into();
            pending.extend([second, first]);
        } else {
            (first.rows.end, second.rows.start) = [area.rows.start + half; 2].into();
            pending.extend([second, first]);
        }
        if blocks.len() > MAX_BLOCKS {
            return Err(too_large());
        }
    }
    Ok(blocks)
}

impl Clip {
    pub fn new(size: [u32; 2], planes: usize) -> Self {
        Self(TileMap::new(Grid::bounded(size), planes))
    }

    /// Calls `read` for the areas that may have live cells, according to `touches`.
    pub fn gather(
        size: [u32; 2],
        planes: usize,
        touches: impl Fn(&Area) -> bool,
        read: impl Fn(&Area) -> Result<Bitmap>,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let (mut clip, blocks) = (Self::new(size, planes), blocks_of(size, touches)?);
        for (area, done) in blocks.iter().zip(0..) {
            interrupt.report(done, blocks.len() as u64)?;
            clip.0.add_bitmap([area.columns.start, area.rows.start].map(Into::into), &read(area)?);
            if clip.bytes() > MAX_BYTES {
                return Err(too_large());
            }
        }
        Ok(clip)
    }

    pub fn size(&self) -> [u32; 2] {
        self.0.grid.sides()
    }

    pub fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    pub fn population(&self) -> u64 {
        self.blocks().map(|(_, cells)| cells.population()).sum()
    }

    /// Sets up to a word of cells from `column` on to state 1.
    pub fn add_run(&mut self, column: u32, row: u32, length: u32) {
        self.0.planes[0].add([column, row].map(Into::into), u64::MAX >> (WORD_CELLS - length));
    }

    pub fn read(&self, area: &Area) -> Bitmap {
        // A map is read from the first column of a tile.
        let [columns, rows] =
            [&area.columns, &area.rows].map(|cells| cells.start / BLOCK * BLOCK..cells.end);
        let [left, top] = [columns.start, rows.start];
        let cells = self.0.read([left, top].map(Into::into), Area { columns, rows }.size());
        let Area { columns, rows } = area;
        cells.cropped(&Area {
            columns: columns.start - left..columns.end - left,
            rows: rows.start - top..rows.end - top,
        })
    }

    /// At least as many as `blocks` gives.
    pub fn block_count(&self) -> usize {
        self.block_corners().len()
    }

    fn block_corners(&self) -> BTreeSet<[u32; 2]> {
        let corner = |tile: &CellPos| tile.map(|at| (at << TILE_LEVEL) as u32 / BLOCK * BLOCK);
        self.0.tiles().map(corner).collect()
    }

    /// Blocks that hold all live cells, each cropped to its own.
    pub fn blocks(&self) -> impl Iterator<Item = (Area, Bitmap)> + '_ {
        self.block_corners().into_iter().filter_map(|[left, top]| {
            let cells = self.0.read([left, top].map(Into::into), [BLOCK; 2]);
            let live = cells.live_bounds()?;
            let block = Area { columns: left..left + BLOCK, rows: top..top + BLOCK };
            Some((live.inside(&block), cells.cropped(&live)))
        })
    }

    /// The smallest area that holds every live cell.
    pub fn live_area(&self) -> Option<Area> {
        self.blocks().map(|(area, _)| area).reduce(|a, b| a.union(&b))
    }

    /// The column, row and state of each live cell, a block at a time.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], u32)> + '_ {
        self.blocks().flat_map(|(Area { columns, rows }, cells)| {
            let mut live = Vec::new();
            for (y, index) in iproduct!(0..cells.height(), 0..cells.row_words()) {
                let xs =
                    set_bits(cells.live_word(index, y)).map(|bit| index as u32 * WORD_CELLS + bit);
                live.extend(xs.map(|x| ([columns.start + x, rows.start + y], cells.get(x, y))));
            }
            live
        })
    }

    /// A clip of this size, with each cell where `place` says.
    pub fn rearranged(&self, size: [u32; 2], place: impl Fn([u32; 2]) -> [u32; 2]) -> Self {
        let mut clip = Self::new(size, self.0.planes.len());
        for (cell, state) in self.cells() {
            let pos = place(cell).map(Into::into);
            set_bits(state.into()).for_each(|plane| clip.0.planes[plane as usize].add(pos, 1));
        }
        clip
    }

    pub fn transformed(&self, turn: Transform) -> Self {
        let size @ [width, height] = self.size();
        match turn {
            Transform::LeftToRight => self.rearranged(size, |[x, y]| [width - 1 - x, y]),
            Transform::TopToBottom => self.rearranged(size, |[x, y]| [x, height - 1 - y]),
            Transform::Clockwise => self.rearranged([height, width], |[x, y]| [height - 1 - y, x]),
            Transform::Anticlockwise => {
                self.rearranged([height, width], |[x, y]| [y, width - 1 - x])
            }
        }
    }
}
