//! A CSV file that grows a row at a time, and can be taken up again after its writer was killed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use csv::StringRecord;

use crate::error::{Error, Result};

/// No row of ours is longer.
const MAX_ROW_BYTES: u64 = 1 << 22;

pub(crate) struct Table {
    path: PathBuf,
    header: StringRecord,
    writer: csv::Writer<Box<dyn Write>>,
    /// Present for a plain file. A pipe or a terminal cannot be read again.
    file: Option<File>,
    has_header: bool,
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    path == Path::new("-") || path == Path::new("/dev/stdout")
}

/// A spreadsheet would take a text that starts like a formula for one.
pub(super) fn as_text(text: String) -> String {
    if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { format!("'{text}") } else { text }
}

/// The bytes up to the last line break. The file is left at its start.
fn whole_lines(mut file: &File) -> io::Result<u64> {
    let (start, mut tail) = (file.metadata()?.len().saturating_sub(MAX_ROW_BYTES), Vec::new());
    file.seek(SeekFrom::Start(start))?;
    file.read_to_end(&mut tail)?;
    file.rewind()?;
    Ok(tail.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| start + last as u64 + 1))
}

impl Table {
    /// Changes nothing in a file that is there.
    pub fn open(path: &Path, header: StringRecord) -> Result<Self> {
        let open = || -> io::Result<(Box<dyn Write>, Option<File>)> {
            if is_standard_output(path) {
                return Ok((Box::new(io::stdout()), None));
            }
            let is_plain = fs::metadata(path).map_or(true, |old| old.is_file());
            let file = OpenOptions::new().read(is_plain).append(true).create(true).open(path)?;
            // On Windows, a lock would keep out our own second handle, and all readers.
            if cfg!(unix)
                && is_plain
                && matches!(file.try_lock(), Err(fs::TryLockError::WouldBlock))
            {
                return Err(io::Error::other("another run is writing it"));
            }
            Ok((Box::new(file.try_clone()?), is_plain.then_some(file)))
        };
        let (out, file) = open().map_err(Error::unwritable(path))?;
        let writer = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(out);
        Ok(Self { path: path.to_owned(), header, writer, file, has_header: false })
    }

    pub fn is_a_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn clear(&mut self) -> Result<()> {
        self.cut_to(0)
    }

    /// Keeps the whole rows that `wants`, up to the first that it does not. If it gives a reason
    /// against one, nothing is changed.
    pub fn keep_while(
        &mut self,
        mut wants: impl FnMut(&StringRecord) -> Result<bool, String>,
    ) -> Result<()> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        let (failed, path) = (Error::reading(&self.path), self.path.display());
        let foreign = |reason: String| {
            Error::Invalid(format!(
                "cannot go on with {path}: {reason}\ngive another name, or remove it"
            ))
        };
        let whole_lines = whole_lines(file).map_err(failed)?;
        let length = file.metadata().map_err(failed)?.len();
        let mut reader = csv::ReaderBuilder::new();
        let mut reader = reader
            .has_headers(false)
            .terminator(csv::Terminator::Any(b'\n'))
            .trim(csv::Trim::All)
            .from_reader(file.take(whole_lines));
        let (mut kept, mut row) = (0, StringRecord::new());
        while reader.read_record(&mut row).map_err(|error| foreign(error.to_string()))? {
            if kept == 0 && row != self.header || kept > 0 && !wants(&row).map_err(foreign)? {
                break;
            }
            kept = reader.position().byte();
        }
        if kept == 0 && length > 0 {
            return Err(foreign("it has other columns than this command writes".to_owned()));
        }
        self.cut_to(kept)
    }

    fn cut_to(&mut self, bytes: u64) -> Result<()> {
        self.has_header = bytes > 0;
        // On Windows, a file that is open for appending cannot be cut.
        let cut = |_| OpenOptions::new().write(true).open(&self.path)?.set_len(bytes);
        self.file.iter().try_for_each(cut).map_err(Error::writing(&self.path))?;
        self.start()
    }

    fn start(&mut self) -> Result<()> {
        match std::mem::replace(&mut self.has_header, true) {
            true => Ok(()),
            false => self.write(&self.header.clone()),
        }
    }

    /// The row is with the system when this returns.
    pub fn write(&mut self, row: &StringRecord) -> Result<()> {
        self.start()?;
        let written = self.writer.write_record(row).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error,
            other => io::Error::other(format!("{other:?}")),
        });
        written.and_then(|()| self.writer.flush()).map_err(Error::writing(&self.path))
    }

    /// The rows are on the disk when this returns.
    pub fn sync(&self) -> Result<()> {
        self.file.iter().try_for_each(File::sync_data).map_err(Error::writing(&self.path))
    }
}
