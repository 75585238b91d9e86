//! Gets cells out of a world, a band of rows at a time.

use std::collections::VecDeque;
use std::fmt::{self, Write};
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::World;
use crate::engine::aligned;
use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
use crate::format::save::{Band, Contents, Format};
use crate::geometry::Area;
use crate::pattern::shape::Shape;
use crate::pattern::{Header, Pattern};
use crate::rule::suffix;

/// A larger world is displayed as one line.
const MAX_DISPLAYED_CELLS: u64 = 1 << 24;

impl World {
    /// Writes the world as RLE (`.rle`), macrocell (`.mc`), Life 1.06 (`.lif`) or plaintext
    /// (`.cells`, `.txt`), packed with gzip if `.gz` follows.
    ///
    /// All keep the name and comments of the file that the world came from, and all but plaintext
    /// its rule, grid, position and generation. A format that cannot hold the rule's states is an
    /// error. A file that is there already is replaced in one step, or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_unless(path.as_ref(), &AtomicBool::new(false))
    }

    /// Gives up with an error as soon as `cancelled` is set.
    pub(crate) fn save_unless(&self, path: &Path, cancelled: &AtomicBool) -> Result<()> {
        let format = Format::of_path(path, &self.rule)?;
        let failed = |source: io::Error| match source.downcast::<Error>() {
            Ok(error) => error,
            Err(source) => Error::Write { path: path.to_owned(), source },
        };
        let (bounds, header) = self.describe()?;
        let bands = || -> Box<dyn Iterator<Item = io::Result<Band>>> {
            Box::new(self.bands_of(&bounds).map(|band| band.map_err(io::Error::other)))
        };
        let size = [bounds.width(), bounds.height()];
        let contents = Contents { header: &header, rule: &self.rule, size, bands: &bands };
        let mut file = AtomicFile::create(path).map_err(failed)?;
        format
            .write(&mut Cancellable { out: file.contents(), cancelled }, &contents)
            .map_err(failed)?;
        file.commit().map_err(failed)
    }

    /// The live cells, cropped to their bounding box. The pattern remembers the rule, grid, position
    /// and generation, so [`WorldBuilder::pattern`](super::WorldBuilder::pattern) makes a copy.
    pub fn to_pattern(&self) -> Result<Pattern> {
        let (bounds, header) = self.describe()?;
        let mut shape = Shape::default();
        for band in self.bands_of(&bounds) {
            let Band { cells, left, top } = band?;
            shape.push_rows(&cells, left, top);
        }
        Ok(Pattern::new(shape, header))
    }

    /// The bounding box of the live cells, if there are any.
    pub(crate) fn live_bounds(&self) -> Result<Option<Area>> {
        let mut bands: VecDeque<Area> = self.grid.area().bands(self.rule.planes()).collect();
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
            own_rule: Some(self.rule.clone()),
            about: self.about.clone(),
            position: Some((x, y)),
            generation: Some(self.generation),
            ..Header::default()
        };
        Ok((bounds, header))
    }

    fn bands_of<'a>(&'a self, bounds: &'a Area) -> impl Iterator<Item = Result<Band>> + 'a {
        aligned(bounds, self.grid.width).bands(self.rule.planes()).map(|area| {
            let (left, top) =
                (bounds.columns.start - area.columns.start, area.rows.start - bounds.rows.start);
            Ok(Band { cells: self.engine.read(&area)?, left, top })
        })
    }
}

struct Cancellable<'a> {
    out: &'a mut dyn io::Write,
    cancelled: &'a AtomicBool,
}

impl io::Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.cancelled.load(Relaxed) {
            return Err(io::Error::other("it was interrupted"));
        }
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

/// The whole grid as rows of `.` and, for any other state, `O`. A world of over 2^24 cells is described in a line.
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
                f.write_char(if cells.get(column, row) != 0 { 'O' } else { '.' })?;
            }
        }
        Ok(())
    }
}
