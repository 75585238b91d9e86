//! Pattern files: bytes to patterns and back.
//!
//! Reading goes by content. `unpack` recognises gzip and the binary formats by their magic numbers,
//! and `preamble` tells the text formats apart. Writing goes by the file's extension (`save`).

mod annotations;
mod apgcode;
pub(crate) mod archive;
pub(crate) mod atomic;
pub(crate) mod band;
mod blocks;
pub(crate) mod checkpoint;
mod comments;
mod gzip;
mod macrocell;
mod matrix;
mod mcell;
pub(crate) mod memory_file;
mod npy;
mod picture;
mod plaintext;
mod preamble;
mod rle;
pub(crate) mod save;
pub(crate) mod scanner;
pub(crate) mod unpack;

use std::io::{self, Read};
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::interrupt::Interrupt;
use crate::pattern::Pattern;
use crate::platform::fs::{self, File};
pub(crate) use apgcode::encode_apgcode;
#[cfg(feature = "app")]
pub(crate) use apgcode::is_apgcode;
use preamble::TextFormat;
use scanner::Scanner;
use unpack::Content;

impl Pattern {
    /// Reads RLE, plaintext, Life 1.05 or 1.06, XLife, macrocell, MCell, an apgcode, a PNG, a NumPy
    /// array or a checkpoint, any of them packed with gzip or not. The content tells which it is,
    /// not the name.
    ///
    /// A zip archive gives its only pattern, which finds its rule among the archive's rule files.
    /// If there are several, [`Error::ChooseMember`] lists them, and a path such as
    /// `archive.zip:member.rle` opens one.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_unless(path.as_ref(), &Interrupt::new())
    }

    /// Like [`Pattern::open`], but gives up when it is interrupted.
    pub fn open_unless(path: &Path, interrupt: &Interrupt) -> Result<Self> {
        if let Some((archive, member)) = archive::split(path) {
            return Self::open_member(archive, member);
        }
        let file = File::open(path).map_err(Error::reading(path))?;
        let total_bytes = fs::size(path).unwrap_or(0);
        Ok(read(&mut WatchedFile { file, read_bytes: 0, total_bytes, interrupt }, path)?
            .found_at(path))
    }

    /// Like [`Pattern::open`], for one member of a zip archive.
    pub fn open_member(archive: impl AsRef<Path>, member: &str) -> Result<Self> {
        let path = archive.as_ref();
        let file = File::open(path).map_err(Error::reading(path))?;
        Ok(archive::read(file, path, Some(member))?.found_at(path))
    }

    fn found_at(mut self, path: &Path) -> Self {
        self.header.path = Some(path.to_owned());
        self
    }

    /// A name from the catalogue, or else text in any format.
    ///
    /// ```
    /// use toruslife::Pattern;
    ///
    /// assert_eq!(Pattern::from_name_or_text("block")?, Pattern::from_name_or_text("xs4_33")?);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn from_name_or_text(text: &str) -> Result<Self> {
        const MAX_NAME_BYTES: usize = 200;
        let name = text.trim();
        let is_text = name.len() > MAX_NAME_BYTES || name.contains(['!', '$', '\n', '=']);
        if is_text || apgcode::is_apgcode(name.as_bytes()) {
            // In a file, a line such as `AB!` could be prose. Here it can only be RLE.
            let as_runs = |error| {
                let mut pattern: Self =
                    format!("x = 0, y = 0\n{name}").parse().map_err(|_| error)?;
                pattern.header.declared_size = None;
                Ok(pattern)
            };
            let is_one_line = name.ends_with('!') && !name.contains(char::is_whitespace);
            return text
                .parse()
                .or_else(|error| if is_one_line { as_runs(error) } else { Err(error) });
        }
        Self::named(name).or_else(|unknown| text.parse().map_err(|_| unknown))
    }

    /// Like [`Pattern::open`], for the bytes of a file.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self> {
        read(&mut bytes, Path::new("the pattern"))
    }
}

struct WatchedFile<'a> {
    file: File,
    read_bytes: u64,
    total_bytes: u64,
    interrupt: &'a Interrupt,
}

impl Read for WatchedFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.interrupt.report(self.read_bytes, self.total_bytes)?;
        self.file.read(buffer).inspect(|&count| self.read_bytes += count as u64)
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
    read_content(unpack::open(input).map_err(Error::reading(origin))?, origin)
}

fn read_content(content: Content, origin: &Path) -> Result<Pattern> {
    let failed = Error::reading(origin);
    let mut text = match content {
        Content::Archive(input) => return archive::read(input, origin, None),
        Content::Png(input) => return picture::read(input).map_err(failed),
        Content::Array(input) => return npy::read(input).map_err(failed),
        Content::Checkpoint(mut input) => return checkpoint::read(&mut input, origin),
        Content::Text(text) => text,
    };
    let scanner = &mut Scanner::new(&mut text, origin);
    let (kind, lines) = preamble::read(scanner)?;
    let mut pattern = match kind {
        TextFormat::Rle => rle::read(scanner, lines),
        TextFormat::Plaintext { empty_rows } => plaintext::read(scanner, lines, empty_rows),
        TextFormat::Matrix => matrix::read(scanner, lines),
        TextFormat::Blocks => blocks::read(scanner, lines),
        TextFormat::Macrocell => macrocell::read(scanner, lines),
        TextFormat::MCell => mcell::read(scanner, lines),
        TextFormat::Apgcode => apgcode::read(scanner, lines),
    }?;
    annotations::read(&mut pattern.header, &scanner.origin())?;
    Ok(pattern)
}

/// Whether a file starts like a pattern, and is not a picture, checkpoint or archive.
pub(crate) fn is_pattern(path: &Path) -> bool {
    File::open(path).is_ok_and(|mut file| starts_like_a_pattern(&mut file))
}

fn starts_like_a_pattern(input: &mut dyn Read) -> bool {
    match unpack::open(input) {
        Ok(Content::Text(mut text)) => {
            preamble::read(&mut Scanner::new(&mut text, Path::new(""))).is_ok()
        }
        Ok(Content::Array(_)) => true,
        Ok(Content::Png(_) | Content::Checkpoint(_) | Content::Archive(_)) | Err(_) => false,
    }
}
