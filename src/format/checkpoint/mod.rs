//! Checkpoints: a whole world and the progress of its run. A file is a sequence of checksummed
//! records (`records`): the `head`, and then the cells as `tiles` or as a `tree`.
//! `docs/checkpoints.md` specifies the format.

mod head;
mod migration;
mod number;
pub(crate) mod records;
mod series_mark;
mod tiles;
mod tree;
mod words;

use std::io::{self, BufReader, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::geometry::{Area, corner_of};
use crate::pattern::Pattern;
use crate::pattern::bitmap::{Bitmap, WORD_CELLS};
use crate::pattern::quadtree::Quadtree;
use crate::pattern::shape::Shape;
use crate::platform::fs::{self, File};
use crate::platform::thread;

pub(crate) use head::{CheckpointHead, RunProgress};
pub(super) use records::has_magic;
use records::{RecordReader, RecordWriter, damaged};
#[cfg(feature = "app")]
pub(crate) use series_mark::{RowDigest, SeriesMark};

pub(crate) enum CheckpointCells<'a> {
    /// Reads an area of the head's frame. It may give nothing if that is empty.
    Tiles(&'a (dyn Fn(&Area) -> Result<Option<Bitmap>> + Sync)),
    Tree(&'a Quadtree),
}

pub(crate) fn write(
    out: &mut dyn Write,
    head: &CheckpointHead,
    cells: CheckpointCells,
) -> io::Result<()> {
    let mut writer = RecordWriter::new(out, head.version())?;
    head.write(&mut writer)?;
    match cells {
        CheckpointCells::Tiles(read) => {
            tiles::write(&mut writer, head.frame.as_ref().map_or([0; 2], |frame| frame.1), read)?;
        }
        CheckpointCells::Tree(tree) => tree::write(&mut writer, tree)?,
    }
    writer.finish()
}

/// The cells of a checkpoint, without its run.
pub(super) fn read(input: &mut dyn Read, origin: &Path) -> Result<Pattern> {
    with_head(input, origin, |head, reader| {
        let Some((corner, _)) = &head.frame else {
            let tree = tree::read(reader, &head.rule)?;
            let header = head.header(tree.bounds().as_ref().map(corner_of));
            return Ok(Pattern::new(tree, header));
        };
        let (mut shape, mut row) = (Shape::default(), Vec::<(Area, Bitmap)>::new());
        tiles::read(reader, &head, &mut |area, cells| {
            if row.first().is_some_and(|(first, _)| first.rows != area.rows) {
                push_row(&mut shape, &std::mem::take(&mut row));
            }
            row.push((area, cells));
            Ok(())
        })?;
        push_row(&mut shape, &row);
        Ok(Pattern::new(shape, head.header(Some(corner.clone()))))
    })
}

fn push_row(shape: &mut Shape, tiles: &[(Area, Bitmap)]) {
    let mut digits = Vec::new();
    for row in tiles.first().map_or(0..0, |(area, _)| area.rows.clone()) {
        for (area, cells) in tiles {
            let words = &cells.words_from(0, row - area.rows.start)[..cells.pitch()];
            for (index, word) in (area.columns.start / WORD_CELLS..).zip(0..cells.row_words()) {
                digits.clear();
                digits.extend(words[word..].iter().step_by(cells.row_words()));
                shape.push_word(row, index, &digits);
            }
        }
    }
}

/// Reads a whole checkpoint, of which `read_cells` takes the cells.
fn with_head<T>(
    input: &mut dyn Read,
    origin: &Path,
    read_cells: impl FnOnce(CheckpointHead, &mut RecordReader) -> io::Result<T>,
) -> Result<T> {
    let read = || {
        let mut reader = RecordReader::new(input)?;
        let cells = read_cells(CheckpointHead::read(&mut reader)?, &mut reader)?;
        reader.finish().map(|()| cells)
    };
    read().map_err(Error::reading(origin))
}

/// Whether a file is a checkpoint of any kind, even a damaged one.
pub(crate) fn is_checkpoint(path: &Path) -> bool {
    open_if_checkpoint(path).is_some()
}

fn open_if_checkpoint(path: &Path) -> Option<File> {
    let (mut file, mut start) = (fs::size(path).and_then(|_| File::open(path).ok())?, Vec::new());
    Read::take(&mut file, 8).read_to_end(&mut start).ok()?;
    (has_magic(&start) && file.rewind().is_ok()).then_some(file)
}

trait SeekableInput: Read + Seek + Send {}

impl<T: Read + Seek + Send> SeekableInput for T {}

/// A checkpoint whose cells have not been read yet. The file stays open, so a new checkpoint may
/// replace it meanwhile.
pub(crate) struct Checkpoint {
    pub head: CheckpointHead,
    pub path: PathBuf,
    input: Mutex<Box<dyn SeekableInput>>,
}

impl Checkpoint {
    /// `None` unless the path is a regular file that starts like a checkpoint.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        open_if_checkpoint(path)
            .map(|file| Self::from_input(Box::new(BufReader::new(file)), path))
            .transpose()
    }

    fn from_input(mut input: Box<dyn SeekableInput>, path: &Path) -> Result<Self> {
        let head =
            RecordReader::new(&mut input).and_then(|mut reader| CheckpointHead::read(&mut reader));
        Ok(Self {
            head: head.map_err(Error::reading(path))?,
            path: path.into(),
            input: input.into(),
        })
    }

    /// One of the checkpoints that its `RunProgress` holds.
    pub fn embedded(&self, bytes: &Arc<[u8]>) -> Result<Self> {
        Self::of_bytes(Arc::clone(bytes), &self.path)
    }

    pub fn of_bytes(bytes: Arc<[u8]>, origin: &Path) -> Result<Self> {
        Self::from_input(Box::new(Cursor::new(bytes)), origin)
    }

    fn reread<T>(&self, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
        let mut input = thread::lock(&self.input);
        input.rewind().map_err(Error::reading(&self.path))?;
        read(&mut *input)
    }

    pub fn pattern(&self) -> Result<Pattern> {
        self.reread(|input| read(input, &self.path))
    }

    /// Visits the areas of its frame that have live cells.
    pub fn for_each_tile(&self, mut visit: impl FnMut(Area, Bitmap) -> Result<()>) -> Result<()> {
        self.reread(|input| {
            with_head(input, &self.path, |head, reader| tiles::read(reader, &head, &mut visit))
        })
    }

    pub fn damaged(&self, what: &str) -> Error {
        Error::reading(&self.path)(damaged(what))
    }
}
