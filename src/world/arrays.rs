//! Reads and writes a rectangle of states in bulk.

use num_bigint::BigInt;

use super::World;
use crate::error::{Error, Result};
use crate::geometry::{Area, check_position, point};
use crate::pattern::array;

impl World {
    /// The states of the rectangle whose top-left cell is at (`x`, `y`), in row-major order.
    ///
    /// It wraps on a plain torus. Outside any other grid, the states are 0. A `u8` holds the states
    /// of every rule but Rainbow Life, which needs a `u32`.
    ///
    /// ```
    /// let mut world = toruslife::World::torus(8, 8)?;
    /// world.write(-1, 0, 3, &[1, 1, 1])?;
    /// world.advance(1)?;
    /// assert_eq!(world.read::<u8>(-1, -1, 3, 3)?, [0, 1, 0, 0, 1, 0, 0, 1, 0]);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn read<T: Copy + Default + TryFrom<u32>>(
        &self,
        x: i64,
        y: i64,
        width: usize,
        height: usize,
    ) -> Result<Vec<T>> {
        self.read_big(&point(x, y), width, height)
    }

    /// Like [`World::read`], at any position.
    pub fn read_big<T: Copy + Default + TryFrom<u32>>(
        &self,
        corner: &[BigInt; 2],
        width: usize,
        height: usize,
    ) -> Result<Vec<T>> {
        let size = array::sides(width, height)?;
        let mut states = array::empty(width as u64 * height as u64)?;
        for band in Area::of_size(size).bands(self.rule.planes()).filter(|_| width > 0) {
            Error::if_set(self.interrupt().flag())?;
            let cells = self.bitmap_at(&band.corner_from(corner), band.size())?;
            array::unpack(&cells, &mut states[band.rows.start as usize * width..])?;
        }
        Ok(states)
    }

    /// Replaces all cells of the rectangle whose top-left cell is at (`x`, `y`) by rows of `width`
    /// states. These are integers of any type, or `bool`.
    ///
    /// It is an error if the rule lacks one of the states, or if the rectangle is larger than the
    /// grid. It may cross an edge only on a plain torus, where it wraps. After such an error the
    /// world is unchanged.
    pub fn write<T: Copy + TryInto<u32>>(
        &mut self,
        x: i64,
        y: i64,
        width: usize,
        states: &[T],
    ) -> Result<()> {
        self.write_big(&point(x, y), width, states)
    }

    /// Like [`World::write`], at a position of up to 2^1000 either way.
    pub fn write_big<T: Copy + TryInto<u32>>(
        &mut self,
        corner @ [x, y]: &[BigInt; 2],
        width: usize,
        states: &[T],
    ) -> Result<()> {
        check_position(corner)?;
        let size @ [width, height] = array::size_of(states.len(), width)?;
        array::check(states, width as usize, Some(&self.rule))?;
        if states.is_empty() {
            return Ok(());
        }
        let grid = self.grid;
        let is_too_large = (0..2).any(|axis| (1..size[axis]).contains(&grid.sides()[axis]));
        if is_too_large
            || !grid.wraps() && grid.parts(corner, size).all(|(part, _)| part.size() != size)
        {
            bail!("{width}x{height} cells at {x},{y} do not fit on a {grid}");
        }
        // All bands are packed before any is written, so that an interrupt changes nothing.
        let pack = |band: Area| {
            Error::if_set(self.interrupt().flag())?;
            let rows = &states[band.rows.start as usize * width as usize..];
            let rows = &rows[..band.height() as usize * width as usize];
            Ok((band.corner_from(corner), array::pack(rows, band.size(), self.rule.planes())))
        };
        let bands = Area::of_size(size).bands(self.rule.planes()).map(pack);
        for (corner, cells) in bands.collect::<Result<Vec<_>>>()? {
            for (part, position) in grid.parts(&corner, cells.size()) {
                self.cells.write(&position, &cells.cropped(&part))?;
            }
        }
        Ok(())
    }
}
