//! A rectangle of cells that is copied, turned or pasted. It keeps only the tiles that have any, so
//! it may be as large as a grid.

use std::collections::BTreeMap;

use super::bitmap::{Bitmap, WORD_CELLS, set_bits};
use crate::error::{Error, Result};
use crate::geometry::Area;

const TILE: u32 = 256;

/// A clip takes at most 256 MiB, and is looked for in at most 2^34 cells.
const MAX_BYTES: u64 = 1 << 28;
const MAX_TILES: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Turn {
    LeftToRight,
    TopToBottom,
    Clockwise,
    Anticlockwise,
}

#[derive(Debug)]
pub(crate) struct Clip {
    size: [u32; 2],
    planes: usize,
    /// By the column and row of their first cell.
    tiles: BTreeMap<[u32; 2], Bitmap>,
}

pub(crate) fn too_large() -> Error {
    Error::Invalid("that is too many cells to edit at once; take a smaller part".to_owned())
}

/// The tiles of a rectangle for which `touches` is true, as it is for every area around them.
pub(crate) fn tiles_of(size: [u32; 2], touches: impl Fn(&Area) -> bool) -> Result<Vec<Area>> {
    let (mut pending, mut tiles) = (vec![Area::of_size(size)], Vec::new());
    while let Some(area) = pending.pop() {
        if area.size().contains(&0) || !touches(&area) {
            continue;
        }
        let half = (area.width().max(area.height()) / 2).next_multiple_of(TILE);
        let (mut first, mut second) = (area.clone(), area.clone());
        if area.width().max(area.height()) <= TILE {
            tiles.push(area);
        } else if area.width() > area.height() {
            (first.columns.end, second.columns.start) = [area.columns.start + half; 2].into();
            pending.extend([second, first]);
        } else {
            (first.rows.end, second.rows.start) = [area.rows.start + half; 2].into();
            pending.extend([second, first]);
        }
        if tiles.len() > MAX_TILES {
            return Err(too_large());
        }
    }
    Ok(tiles)
}

impl Clip {
    pub fn new(size: [u32; 2], planes: usize) -> Self {
        Self { size, planes, tiles: BTreeMap::new() }
    }

    /// `read` is asked for the areas that may have cells, as `touches` tells.
    pub fn gather(
        size: [u32; 2],
        planes: usize,
        touches: impl Fn(&Area) -> bool,
        read: impl Fn(&Area) -> Result<Bitmap>,
    ) -> Result<Self> {
        let mut clip = Self::new(size, planes);
        for area in tiles_of(size, touches)? {
            let cells = read(&area)?;
            if cells.live_bounds().is_some() {
                clip.tile_at(area.columns.start, area.rows.start).replace(0, 0, &cells);
            }
            if clip.bytes() > MAX_BYTES {
                return Err(too_large());
            }
        }
        Ok(clip)
    }

    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    pub fn bytes(&self) -> u64 {
        (8 * self.tiles.len() * Bitmap::word_count(TILE, TILE, self.planes)) as u64
    }

    pub fn population(&self) -> u64 {
        self.tiles.values().map(Bitmap::population).sum()
    }

    fn tile_at(&mut self, column: u32, row: u32) -> &mut Bitmap {
        let first = [column, row].map(|at| at - at % TILE);
        self.tiles.entry(first).or_insert_with(|| Bitmap::new(TILE, TILE, self.planes))
    }

    /// Sets up to a word of cells from `column` on to state 1.
    pub fn add_run(&mut self, column: u32, row: u32, length: u32) {
        let here = length.min(TILE - column % TILE);
        let bits = u64::MAX >> (WORD_CELLS - here);
        self.tile_at(column, row).set_bits(0, (column % TILE).into(), row % TILE, bits);
        if here < length {
            self.add_run(column + here, row, length - here);
        }
    }

    /// The bounds of the live cells in each tile and in the clip, with the tile.
    fn live_tiles(&self) -> impl Iterator<Item = ([Area; 2], &Bitmap)> {
        self.tiles.iter().filter_map(|(&[left, top], cells)| {
            let live = cells.live_bounds()?;
            let in_clip = live.inside(&Area { columns: left..left + TILE, rows: top..top + TILE });
            Some(([live, in_clip], cells))
        })
    }

    /// Blocks that hold all live cells, each cropped to its own.
    pub fn blocks(&self) -> impl Iterator<Item = (Area, Bitmap)> + '_ {
        self.live_tiles().map(|([live, in_clip], cells)| (in_clip, cells.cropped(&live)))
    }

    /// The smallest area that holds every live cell.
    pub fn live_area(&self) -> Option<Area> {
        self.live_tiles().map(|([_, in_clip], _)| in_clip).reduce(|a, b| a.union(&b))
    }

    /// The column, row and state of each live cell, a tile at a time.
    pub fn cells(&self) -> impl Iterator<Item = ([u32; 2], u32)> + '_ {
        self.tiles.iter().flat_map(|(&[left, top], cells)| {
            let words = (0..TILE).flat_map(|y| (0..TILE / WORD_CELLS).map(move |word| (word, y)));
            words.flat_map(move |(word, y)| {
                let xs = set_bits(cells.live_word(word as usize, y));
                xs.map(move |bit| word * WORD_CELLS + bit)
                    .map(move |x| ([left + x, top + y], cells.get(x, y)))
            })
        })
    }

    /// A clip of this size, with each cell where `place` says.
    pub fn rearranged(&self, size: [u32; 2], place: impl Fn([u32; 2]) -> [u32; 2]) -> Self {
        let mut clip = Self::new(size, self.planes);
        for (cell, state) in self.cells() {
            let [column, row] = place(cell);
            clip.tile_at(column, row).set(column % TILE, row % TILE, state);
        }
        clip
    }

    pub fn turned(&self, turn: Turn) -> Self {
        let size @ [width, height] = self.size;
        match turn {
            Turn::LeftToRight => self.rearranged(size, |[x, y]| [width - 1 - x, y]),
            Turn::TopToBottom => self.rearranged(size, |[x, y]| [x, height - 1 - y]),
            Turn::Clockwise => self.rearranged([height, width], |[x, y]| [height - 1 - y, x]),
            Turn::Anticlockwise => self.rearranged([height, width], |[x, y]| [y, width - 1 - x]),
        }
    }
}
