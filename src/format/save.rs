//! Chooses a format by a file's name, checks its limits, and calls its writer. The cells are
//! streamed in bands of rows, so a world is saved without a copy of it.

use std::io::{self, Write};
use std::path::Path;

use num_bigint::BigUint;

use super::band::Contents;
use super::gzip::GzipWriter;
pub(crate) use super::macrocell::MacrocellSource;
use super::{annotations, blocks, macrocell, npy, picture, plaintext, rle};
use crate::error::{Error, Result};
use crate::geometry::{MAX_COORDINATE, MAX_SIDE, Rectangle, clamped, size_of_rectangle};
use crate::pattern::Header;
use crate::rule::Rule;

/// A format that writes each live cell takes at most 2 to this power of them, which already fills a
/// disk.
const CELL_BITS: u64 = 40;

const MAX_PLAINTEXT_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Syntax {
    Rle,
    Plaintext,
    Life106,
    Macrocell,
    Checkpoint,
    Npy,
    Png,
}

/// How a format lays out its cells, which decides how it is written and what it can hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CellLayout {
    /// The live rows of the bounding box.
    Rows,
    /// The position of each live cell.
    List,
    /// Every cell, dead or alive.
    Array {
        max_cells: u64,
    },
    Tree,
    Checkpoint,
}

/// The states that a format can hold.
enum StateRange {
    Two,
    /// Up to 256, which leaves out only Rainbow.
    Byte,
    All,
}

struct Capabilities {
    /// As it reads in a message.
    name: &'static str,
    layout: CellLayout,
    states: StateRange,
    /// Whether it has a place for a rule file other than its comments.
    holds_rule_file: bool,
}

impl Syntax {
    fn capabilities(self) -> Capabilities {
        use CellLayout::{Array, Checkpoint, List, Rows, Tree};
        use StateRange::{All, Byte, Two};
        let (name, layout, states, holds_rule_file) = match self {
            Self::Rle => ("RLE", Rows, All, true),
            Self::Plaintext => ("plaintext", Rows, Two, false),
            Self::Life106 => ("Life 1.06", List, Two, false),
            Self::Macrocell => ("macrocell", Tree, Byte, false),
            Self::Checkpoint => ("a checkpoint", Checkpoint, All, true),
            Self::Npy => ("an array", Array { max_cells: npy::MAX_CELLS }, All, false),
            Self::Png => ("a PNG", Array { max_cells: picture::MAX_PIXELS }, Two, false),
        };
        Capabilities { name, layout, states, holds_rule_file }
    }
}

/// A format that can be written.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    syntax: Syntax,
    gzipped: bool,
}

impl Format {
    pub const RLE: Self = Self { syntax: Syntax::Rle, gzipped: false };

    pub const MACROCELL: Self = Self { syntax: Syntax::Macrocell, gzipped: false };

    /// A pixel for each cell. No extension selects it, because by a `.png` name people mean a
    /// rendered picture.
    pub const PNG: Self = Self { syntax: Syntax::Png, gzipped: false };

    /// The format that a name asks for, if it can hold the rule's states.
    pub fn of_path(path: &Path, rule: &Rule) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
        let unpacked = name.strip_suffix(".gz");
        let syntax = match unpacked.unwrap_or(&name).rsplit_once('.').map(|(_, end)| end) {
            Some("rle") => Syntax::Rle,
            Some("cells" | "txt") => Syntax::Plaintext,
            Some("lif" | "life") => Syntax::Life106,
            Some("mc") => Syntax::Macrocell,
            Some("npy") => Syntax::Npy,
            Some("ckpt") if unpacked.is_none() => Syntax::Checkpoint,
            None if unpacked.is_some() => Syntax::Rle,
            _ => {
                bail!(
                    "cannot tell which format to write from the name {}; end it in .rle, .cells, \
                     .lif or .mc, with or without .gz, or in .npy or .ckpt",
                    path.display()
                );
            }
        };
        Self { syntax, gzipped: unpacked.is_some() }.holding(rule, path)
    }

    /// Fails unless the format can hold the rule's states. `path` is for the message.
    pub fn holding(self, rule: &Rule, path: &Path) -> Result<Self> {
        let holds_states = match self.syntax.capabilities().states {
            StateRange::Two => rule.states() == 2,
            StateRange::Byte => !rule.is_rainbow(),
            StateRange::All => true,
        };
        let refusal = || {
            invalid!("{} cannot hold the states of {rule}; end the name in .rle", path.display())
        };
        holds_states.then_some(self).ok_or_else(refusal)
    }

    /// The comments with which a file of this format opens under the rule.
    pub fn comments_on(self, rule: &Rule) -> Vec<String> {
        annotations::on_rule(rule, self.syntax.capabilities().holds_rule_file)
    }

    fn layout(self) -> CellLayout {
        self.syntax.capabilities().layout
    }

    /// Whether it stores dead cells too, and so holds the whole of a finite grid.
    pub fn is_array(self) -> bool {
        matches!(self.layout(), CellLayout::Array { .. })
    }

    pub fn keeps_position(self) -> bool {
        !self.is_array() && self.syntax != Syntax::Plaintext
    }

    pub fn is_checkpoint(self) -> bool {
        self.layout() == CellLayout::Checkpoint
    }

    /// Whether it is written by `write_tree`, and so holds cells of any number and extent.
    pub fn is_quadtree(self) -> bool {
        self.layout() == CellLayout::Tree
    }

    /// The size of the bounding box, if a format that goes by rows can hold these cells.
    pub fn size_within_limits(
        self,
        rule: &Rule,
        bounds: &Rectangle,
        population: impl Fn() -> Result<BigUint>,
    ) -> Result<[u32; 2]> {
        let [width, height] = size_of_rectangle(bounds);
        let size = [&width, &height].map(|side| u32::try_from(side).unwrap_or(u32::MAX));
        // Counting reads every cell, and a small box cannot hold too many.
        let has_more_than = |most: u64| -> Result<bool> {
            Ok(&width * &height > most.into() && population()? > most.into())
        };
        let mut edges = bounds.iter().flat_map(|range| [&range.start, &range.end]);
        let (is_listed, tree) =
            (self.layout() == CellLayout::List, if rule.is_rainbow() { "ckpt" } else { "mc" });
        Err(if size[0].max(size[1]) > MAX_SIDE {
            self.unfit(format!("they are {width}x{height}, and its sides end at {MAX_SIDE}"), tree)
        } else if let CellLayout::Array { max_cells } = self.layout()
            && &width * &height > max_cells.into()
        {
            self.unfit(format!("{width}x{height} is too large for an array of cells"), "rle")
        } else if has_more_than(1 << CELL_BITS)? {
            self.unfit(format!("it would have to list more than 2^{CELL_BITS} of them"), tree)
        } else if is_listed && edges.any(|at| clamped(at).abs() > MAX_COORDINATE) {
            self.unfit("they lie more than 10^18 from 0,0".to_owned(), "rle")
        } else if is_listed && has_more_than(blocks::MAX_CELLS as u64)? {
            self.unfit("they are more than 2^28".to_owned(), "rle")
        } else {
            return Ok(size);
        })
    }

    fn unfit(self, reason: String, instead: &'static str) -> Error {
        Error::Unfit { format: self.syntax.capabilities().name, reason, instead }
    }

    pub fn write(self, out: &mut dyn Write, contents: &Contents) -> io::Result<()> {
        let [width, height] = contents.size.map(u64::from);
        if self.syntax == Syntax::Plaintext
            && (width + 1) * height > MAX_PLAINTEXT_BYTES
            && plaintext::is_longer_than(contents, MAX_PLAINTEXT_BYTES)?
        {
            let reason = format!("a picture of {width}x{height} would pass its limit of 1 GiB");
            return Err(io::Error::other(self.unfit(reason, "rle")));
        }
        self.packed(out, |out| match self.syntax {
            Syntax::Plaintext => plaintext::write(out, contents),
            Syntax::Life106 => blocks::write(out, contents),
            Syntax::Rle => rle::write(out, contents),
            Syntax::Npy => npy::write(out, contents),
            Syntax::Png => picture::write(out, contents),
            Syntax::Macrocell | Syntax::Checkpoint => unreachable!("these do not go by rows"),
        })
    }

    pub fn write_tree(
        self,
        out: &mut dyn Write,
        header: &Header,
        rule: &Rule,
        source: MacrocellSource,
    ) -> io::Result<()> {
        self.packed(out, |out| match self.syntax {
            Syntax::Macrocell => macrocell::write(out, header, rule, source),
            Syntax::Rle
            | Syntax::Plaintext
            | Syntax::Life106
            | Syntax::Checkpoint
            | Syntax::Npy
            | Syntax::Png => unreachable!("these hold no tree"),
        })
    }

    fn packed(
        self,
        out: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        if !self.gzipped {
            return write(out);
        }
        let mut packer = io::BufWriter::new(GzipWriter::new(out));
        write(&mut packer)?;
        packer.into_inner().map_err(io::IntoInnerError::into_error)?.finish()
    }
}
