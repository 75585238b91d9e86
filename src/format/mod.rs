//! Pattern files: bytes to patterns and back. Reading goes by content, writing by extension.

pub(crate) mod atomic;
mod plaintext;
mod rle;
mod scanner;

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::geometry::Area;
use crate::pattern::shape::Run;
use crate::pattern::{Header, Pattern};
use scanner::Scanner;

impl Pattern {
    /// Reads an RLE or plaintext file. The content tells which it is, not the name.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut file =
            File::open(path).map_err(|source| Error::Read { path: path.to_owned(), source })?;
        read(&mut file, path)
    }
}

impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        read(&mut text.as_bytes(), Path::new("the pattern text"))
    }
}

/// Reads a pattern of any supported format. `origin` names the input in errors.
pub(crate) fn read(input: &mut dyn Read, origin: &Path) -> Result<Pattern> {
    let mut scanner = Scanner::new(input, origin);
    scanner.skip_prefix(b"\xEF\xBB\xBF")?;
    scanner.skip_blank_lines()?;
    let unsupported = match scanner.upcoming()? {
        [] => return Err(scanner.fault("there is no pattern: the input is empty")),
        [0x1F, 0x8B, ..] => "gzip",
        [b'P', b'K', 3, 4, ..] => "a zip archive",
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => "UTF-16",
        [0x89, b'P', b'N', b'G', ..] => "PNG",
        [b'[', b'M', ..] => "macrocell",
        [b'#', b'M', b'C', b'e', b'l', b'l', ..] => "MCell",
        [b'#', b'L', b'i', ..] | [b'#', b'P', b' ', ..] => "Life 1.05, Life 1.06 or XLife",
        [b'!' | b'.' | b'O' | b'*', ..] => return plaintext::read(&mut scanner),
        _ => return rle::read(&mut scanner),
    };
    Err(scanner.fault(format!("this is {unsupported}; only RLE and plaintext in UTF-8 are read")))
}

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    Rle,
    Plaintext,
}

impl Format {
    pub fn of_path(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("rle") => Ok(Self::Rle),
            Some("cells" | "txt") => Ok(Self::Plaintext),
            _ => Err(Error::Invalid(format!(
                "cannot tell which format to write from the name {}; end it in .rle or .cells",
                path.display()
            ))),
        }
    }

    /// Starts a file for cells whose bounding box is `bounds`. The header's position is that box's.
    pub fn writer<'a>(
        self,
        out: &'a mut dyn Write,
        header: &Header,
        bounds: Area,
    ) -> io::Result<Box<dyn RunWriter + 'a>> {
        Ok(match self {
            Self::Rle => Box::new(rle::Writer::new(out, header, bounds)?),
            Self::Plaintext => Box::new(plaintext::Writer::new(out, header, bounds)?),
        })
    }
}

/// Takes live cells in reading order, so that a world is saved without a second copy of it.
pub(crate) trait RunWriter {
    fn push(&mut self, run: Run) -> io::Result<()>;
    fn finish(&mut self) -> io::Result<()>;
}
