//! Writes cells that come a band of rows at a time, so that a world is saved without a copy of it.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use super::gzip::Packer;
use super::{blocks, macrocell, plaintext, rle};
use crate::error::{Error, Result};
use crate::pattern::Header;
use crate::pattern::bitmap::Bitmap;
use crate::rule::Rule;

/// Some rows of the bounding box.
pub(crate) struct Band {
    pub cells: Bitmap,
    /// The column of the bitmap at which the box starts, and the row of the box at which the
    /// bitmap does.
    pub left: u32,
    pub top: u32,
}

impl Band {
    /// Visits a row up to its last live cell, as the columns in the box and the state of each run.
    #[inline(always)]
    pub(super) fn for_each_run(&self, row: u32, visit: impl FnMut(Range<u32>, u32)) {
        self.cells.for_each_run(self.left, row, visit);
    }
}

/// What is to be saved. The header's position is that of the bounding box.
pub(crate) struct Contents<'a> {
    pub header: &'a Header,
    pub rule: &'a Rule,
    pub size: [u32; 2],
    /// Starts from the top each time.
    pub bands: &'a dyn Fn() -> Box<dyn Iterator<Item = io::Result<Band>> + 'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
}

/// A format that can be written.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    syntax: Syntax,
    gzipped: bool,
}

impl Format {
    /// The format that a name asks for, if it can hold the rule's states.
    pub fn of_path(path: &Path, rule: &Rule) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let unpacked = name.strip_suffix(".gz");
        let syntax = match unpacked.unwrap_or(&name).rsplit_once('.').map(|(_, end)| end) {
            Some("rle") => Syntax::Rle,
            Some("cells" | "txt") => Syntax::Plaintext,
            Some("lif" | "life") => Syntax::Life106,
            Some("mc") => Syntax::Macrocell,
            None if unpacked.is_some() => Syntax::Rle,
            _ => {
                return Err(Error::Invalid(format!(
                    "cannot tell which format to write from the name {}; end it in .rle, .cells, \
                     .lif or .mc, with or without .gz",
                    path.display()
                )));
            }
        };
        let holds_states = match syntax {
            Syntax::Rle => true,
            Syntax::Macrocell => !rule.is_rainbow(),
            Syntax::Plaintext | Syntax::Life106 => rule.states() == 2,
        };
        if !holds_states {
            let path = path.display();
            return Err(Error::Invalid(format!(
                "{path} cannot hold the states of {rule}; end the name in .rle"
            )));
        }
        Ok(Self { syntax, gzipped: unpacked.is_some() })
    }

    /// Whether it has a place for a rule that a pattern file defined.
    pub fn holds_rules(self) -> bool {
        self.syntax == Syntax::Rle
    }

    pub fn write(self, out: &mut dyn Write, contents: &Contents) -> io::Result<()> {
        if self.gzipped {
            let mut packer = io::BufWriter::new(Packer::new(out));
            Self { gzipped: false, ..self }.write(&mut packer, contents)?;
            return packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish();
        }
        match self.syntax {
            Syntax::Rle => rle::write(out, contents),
            Syntax::Plaintext => plaintext::write(out, contents),
            Syntax::Life106 => blocks::write(out, contents),
            Syntax::Macrocell => macrocell::write(out, contents),
        }
    }
}
