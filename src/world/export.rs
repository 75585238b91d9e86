//! Gets cells out of a world, a band of rows at a time.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::World;
use crate::engine::aligned;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::format::atomic::AtomicFile;
use crate::geometry::Area;
use crate::pattern::shape::{Run, Shape};
use crate::pattern::{Header, Pattern};
use crate::rule::suffix;

/// A larger world is displayed as one line.
const MAX_DISPLAYED_CELLS: u64 = 1 << 24;

impl World {
    /// Writes the world as RLE (`.rle`) or plaintext (`.cells`, `.txt`).
    ///
    /// RLE keeps the rule, grid, position and generation; plaintext keeps only the cells. A file
    /// that is there already is replaced in one step, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_unless(path.as_ref(), &AtomicBool::new(false))
    }

    /// Gives up with an error as soon as `cancelled` is set.
    pub(crate) fn save_unless(&self, path: &Path, cancelled: &AtomicBool) -> Result<()> {
        let format = Format::of_path(path)?;
        let failed = |source: io::Error| Error::Write { path: path.to_owned(), source };
        let (bounds, header) = self.describe()?;
        let mut file = AtomicFile::create(path).map_err(failed)?;
        let mut writer = format.writer(file.contents(), &header, bounds.clone()).map_err(failed)?;
        for band in bounds.bands() {
            self.for_each_run(&band, |run| {
                if cancelled.load(Relaxed) {
                    return Err(failed(io::ErrorKind::Interrupted.into()));
                }
                writer.push(run).map_err(failed)
            })?;
        }
        writer.finish().map_err(failed)?;
        drop(writer);
        file.commit().map_err(failed)
    }

    /// The live cells, cropped to their bounding box. The pattern remembers the rule, grid, position
    /// and generation, so [`WorldBuilder::pattern`](super::WorldBuilder::pattern) makes a copy.
    pub fn to_pattern(&self) -> Result<Pattern> {
        let (bounds, header) = self.describe()?;
        let mut shape = Shape::default();
        for band in bounds.bands() {
            self.for_each_run(&band, |run| {
                let (column, row) =
                    (run.column - bounds.columns.start, run.row - bounds.rows.start);
                shape.push(Run { column, row, ..run });
                Ok(())
            })?;
        }
        Ok(Pattern::new(shape, header))
    }

    /// The bounding box of the live cells, if there are any.
    pub(crate) fn live_bounds(&self) -> Result<Option<Area>> {
        let mut bands: VecDeque<Area> = self.grid.area().bands().collect();
        let mut all: Option<Area> = None;
        // From the bottom up to the first cell, then from the top: a soup is settled in two bands.
        while let Some(band) = if all.is_none() { bands.pop_back() } else { bands.pop_front() } {
            if let Some(Area { columns, rows }) = self.engine.read(&band)?.live_bounds() {
                let rows = band.rows.start + rows.start..band.rows.start + rows.end;
                let area = Area { columns, rows };
                let has_bottom = all.is_some();
                let both = all.map_or(area.clone(), |all| all.union(&area));
                if both.width() == self.grid.width && has_bottom {
                    return Ok(Some(both));
                }
                all = Some(both);
            }
        }
        Ok(all)
    }

    /// The bounding box, which is empty at (0, 0) if no cell lives, and the header that goes with it.
    fn describe(&self) -> Result<(Area, Header)> {
        let (column, row) = (self.grid.width / 2, self.grid.height / 2);
        let bounds =
            self.live_bounds()?.unwrap_or(Area { columns: column..column, rows: row..row });
        let x = self.grid.left() + i64::from(bounds.columns.start);
        let y = self.grid.top() + i64::from(bounds.rows.start);
        let header = Header {
            rule: Some(format!("{}{}", self.rule, suffix::of(self.grid))),
            position: Some((x, y)),
            generation: Some(self.generation),
            ..Header::default()
        };
        Ok((bounds, header))
    }

    /// Visits the live cells of the aligned area around `band`.
    fn for_each_run(&self, band: &Area, mut visit: impl FnMut(Run) -> Result<()>) -> Result<()> {
        let area = aligned(band, self.grid.width);
        self.engine.read(&area)?.runs().try_for_each(|run| {
            visit(Run {
                column: area.columns.start + run.column,
                row: area.rows.start + run.row,
                ..run
            })
        })
    }
}

/// The whole grid as rows of `.` and `O`. A world of over 2^24 cells is described in a line.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { grid, rule, generation, .. } = self;
        if grid.cell_count() > MAX_DISPLAYED_CELLS {
            return write!(f, "a {grid} under {rule} at generation {generation}");
        }
        // Returning an error would make `println!` panic.
        let cells = match self.engine.read(&grid.area()) {
            Ok(cells) => cells,
            Err(error) => return write!(f, "a {grid} that cannot be read: {error}"),
        };
        for row in 0..cells.height() {
            if row > 0 {
                f.write_char('\n')?;
            }
            for column in 0..cells.width() {
                f.write_char(if cells.get(column, row) { 'O' } else { '.' })?;
            }
        }
        Ok(())
    }
}
