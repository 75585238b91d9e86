//! Gets cells out of a world, a band of rows at a time.

use std::fmt::{self, Write};
use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use super::World;
use crate::error::{Error, Result};
use crate::format::atomic::AtomicFile;
use crate::format::band::{Contents, RowBand};
use crate::format::checkpoint::RunProgress;
use crate::format::memory_file::MemoryFile;
use crate::format::save::{Format, MacrocellSource};
use crate::geometry::{Area, Point, Rectangle, clamped, corner_of, size_of_rectangle};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::quadtree::GOLLY_CENTRE;
use crate::pattern::{Header, Pattern};

/// A tree with another centre than a macrocell's is copied if it spans more cells than 2 to this
/// power. Otherwise it is read in blocks, which takes no memory.
const BLOCKWISE_BITS: u64 = 32;

/// A larger world is displayed as one line.
const MAX_DISPLAYED_CELLS: u64 = 1 << 24;

impl World {
    /// Writes the world as RLE (`.rle`), macrocell (`.mc`), Life 1.06 (`.lif`) or plaintext
    /// (`.cells`, `.txt`) or a NumPy array (`.npy`), packed with gzip if `.gz` follows; or as a
    /// checkpoint (`.ckpt`), which is far quicker and has checksums.
    ///
    /// An array keeps only the states. All others keep the rule, and the name and comments of the
    /// file that the world came from. All but plaintext keep its grid, position and generation. A
    /// format that cannot hold the rule's states is an error, and only macrocell and checkpoints
    /// hold cells of any extent. A file that is there already is replaced in one step, or not at
    /// all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.save_unless(path.as_ref(), &RunProgress::default(), self.interrupt().flag())
    }

    /// Gives up with an error as soon as `cancelled` is set. Only a checkpoint keeps the
    /// `progress`.
    pub(crate) fn save_unless(
        &self,
        path: &Path,
        progress: &RunProgress,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let format = Format::of_path(path, &self.rule)?;
        AtomicFile::write(path, |file| {
            let out = &mut Cancellable { out: file, cancelled };
            if format.is_checkpoint() {
                self.write_checkpoint(out, None, progress)
            } else {
                self.export(format, out)
            }
        })
    }

    /// The world as RLE, with its rule, grid, position, generation and comments.
    pub fn to_rle(&self) -> Result<String> {
        let text = MemoryFile::collect(|out| self.export(Format::RLE, out))?;
        String::from_utf8(text).map_err(|error| invalid!("the RLE is no text: {error}"))
    }

    /// In any format but a checkpoint.
    pub(crate) fn export(&self, format: Format, out: &mut dyn io::Write) -> io::Result<()> {
        self.cells.audit()?;
        let (mut bounds, mut header) = self.describe()?;
        header.metadata.comments.extend(format.comments_on(&self.rule));
        if format.is_quadtree() {
            let [width, height] = size_of_rectangle(&bounds);
            let read = |corner: &Point, size| self.read_if_touched(corner, size);
            let squares = match self.cells.tree() {
                Some(tree) if tree.centre == GOLLY_CENTRE => MacrocellSource::Tree(tree),
                Some(_) if (width * height).bits() > BLOCKWISE_BITS => {
                    MacrocellSource::Tree(&self.cells.copy_as_tree(GOLLY_CENTRE)?)
                }
                _ => MacrocellSource::Blocks(&bounds, &read),
            };
            return format.write_tree(out, &header, &self.rule, squares);
        }
        if format.is_array() {
            let (corner, size) = self.extent()?;
            bounds = [0, 1].map(|axis| corner[axis].clone()..&corner[axis] + &size[axis]);
        }
        // Such a file opens at 0,0, where a triangle points down.
        if self.rule.is_triangular()
            && !format.keeps_position()
            && self.grid().points_up(&corner_of(&bounds))
        {
            bounds[0].start -= 1;
        }
        let size = format.size_within_limits(&self.rule, &bounds, || self.population_big())?;
        let bands = || -> Box<dyn Iterator<Item = io::Result<RowBand>>> {
            match format.is_array() {
                true => Box::new(Area::of_size(size).bands(self.rule.planes()).map(|band| {
                    let cells =
                        self.cells.read(&band.corner_from(&corner_of(&bounds)), band.size())?;
                    Ok(RowBand::Packed { cells, left: 0, top: band.rows.start })
                })),
                false => Box::new(self.cells.bands(&corner_of(&bounds), size).map(|band| {
                    let band = band?;
                    self.interrupt().report(band.top().into(), size[1].into())?;
                    Ok(band)
                })),
            }
        };
        format.write(out, &Contents { header: &header, rule: &self.rule, size, bands: &bands })
    }

    /// `None` if the rectangle is known to be empty.
    pub(super) fn read_if_touched(&self, corner: &Point, size: [u32; 2]) -> Result<Option<Bitmap>> {
        self.cells.touches(corner, size).then(|| self.cells.read(corner, size)).transpose()
    }

    /// The live cells, cropped to their bounding box. The pattern remembers the rule, grid,
    /// position and generation, so [`WorldBuilder::pattern`](super::WorldBuilder::pattern) makes a
    /// copy.
    pub fn to_pattern(&self) -> Result<Pattern> {
        let (bounds, header) = self.describe()?;
        Ok(Pattern::new(self.cells.to_body(&bounds)?, header))
    }

    /// The bounding box, which is empty at (0, 0) if no cell lives, and the header that goes with
    /// it.
    fn describe(&self) -> Result<(Rectangle, Header)> {
        let bounds = self.bounds()?.unwrap_or_default();
        let header = Header::of_world(&self.rule, self.grid, &self.generation, &self.metadata);
        let position = Some(corner_of(&bounds));
        Ok((bounds, Header { position, ..header }))
    }
}

pub(super) struct Cancellable<'a> {
    pub out: &'a mut dyn io::Write,
    pub cancelled: &'a AtomicBool,
}

impl io::Write for Cancellable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Error::if_set(self.cancelled)?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}

impl World {
    /// The position and size of the whole grid, or along an infinite side of its live cells. No
    /// side is 0.
    pub(crate) fn extent(&self) -> Result<(Point, Point)> {
        let bounds = if self.grid.is_finite() { None } else { self.bounds()? }.unwrap_or_default();
        let (mut corner, mut size) = (corner_of(&bounds), size_of_rectangle(&bounds));
        for axis in (0..2).filter(|&axis| self.grid.sides()[axis] != 0) {
            (corner[axis], size[axis]) =
                (self.grid.corner()[axis].into(), self.grid.sides()[axis].into());
        }
        Ok((corner, size.map(|side| side.max(1.into()))))
    }

    /// What is displayed, unless that is too much.
    fn displayed_cells(&self) -> Result<Option<Bitmap>> {
        let (corner, size) = self.extent()?;
        let size = size.each_ref().map(|side| clamped(side).min(u32::MAX.into()) as u32);
        let fits = u64::from(size[0]) * u64::from(size[1]) <= MAX_DISPLAYED_CELLS;
        fits.then(|| self.cells.read(&corner, size)).transpose()
    }
}

/// The whole grid as rows of `.` and, for any other state, `O`. Along an infinite side, only as far
/// as there are live cells. A world of over 2^24 cells is described in a line.
impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { grid, rule, generation, .. } = self;
        // Returning an error would make `println!` panic.
        let cells = match self.displayed_cells() {
            Ok(Some(cells)) => cells,
            Ok(None) => return write!(f, "a {grid} under {rule} at generation {generation}"),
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
