//! Cells as values: packed blocks, sparse shapes, quadtrees, the catalogue, soups and the hash.

mod algebra;
pub(crate) mod array;
pub(crate) mod bitmap;
pub(crate) mod body;
pub(crate) mod catalogue;
pub(crate) mod clip;
pub(crate) mod hash;
pub(crate) mod hash_soup;
pub(crate) mod lifelib;
pub(crate) mod noise;
pub(crate) mod quadtree;
pub(crate) mod shape;
pub(crate) mod shape_builder;
pub(crate) mod soup;
pub(crate) mod soup_states;
mod states;
pub(crate) mod symmetry;
pub(crate) mod tile_map;
pub(crate) mod turnover;
mod value;
pub(crate) mod wechsler;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use num_bigint::BigUint;

use crate::geometry::{Grid, Point};
use crate::rule::file::PackedRule;
use crate::rule::{Identity, Rule, suffix};
use body::PatternCells;

/// Live cells that can be placed in a [`World`](crate::World), with what their file said of them.
///
/// A pattern comes from the catalogue, a file, text such as RLE or an apgcode, a list of cells or
/// an array. It is a value: every change gives a new one, and clones are cheap. Two are equal if
/// they have the same states at the same positions, whatever their rules and names. `|`, `&`, `-`
/// and `^` combine their live cells.
///
/// ```
/// use toruslife::Pattern;
///
/// let glider: Pattern = "#N Glider\nx = 3, y = 3\nbo$2bo$3o!".parse()?;
/// assert_eq!((glider.width(), glider.height(), glider.population()), (3, 3, 5));
/// assert_eq!(glider.name(), Some("Glider"));
/// assert!(glider.cells().eq(Pattern::named("glider")?.cells()));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) body: Arc<PatternCells>,
    pub(crate) header: Header,
}

/// What a file says about its cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// As written, grid suffix included. It is parsed only if no other rule overrides it.
    pub rule: Option<String>,
    /// The rule of that name, where the pattern brings it along.
    pub own_rule: Option<Rule>,
    /// Which rule of that name it was saved under, if it says.
    pub rule_identity: Option<Identity>,
    /// The rule files of the archive that it came from, the nearest first.
    pub packed_rules: Arc<[PackedRule]>,
    pub path: Option<PathBuf>,
    /// Whether the file has cells or members that were not read.
    pub is_partial: bool,
    pub format: &'static str,
    pub metadata: Metadata,
    /// The position of the first cell.
    pub position: Option<Point>,
    pub generation: Option<BigUint>,
    /// The size that the file declares. It may be wrong, and matters only for centring.
    pub declared_size: Option<(u64, u64)>,
    /// See [`lifelib`].
    pub has_lifelib_states: bool,
    /// What the user should know, to follow the file's name.
    pub warnings: Vec<&'static str>,
}

impl Header {
    /// Where the file lies, and so perhaps its `.rule` file.
    pub fn folder(&self) -> Option<PathBuf> {
        Some(Path::new(".").join(self.path.as_ref()?.parent()?))
    }

    pub fn of_world(rule: &Rule, grid: Grid, generation: &BigUint, metadata: &Metadata) -> Self {
        Self {
            rule: Some(format!("{rule}{}", suffix::of(grid))),
            own_rule: Some(rule.clone()),
            metadata: metadata.clone(),
            generation: Some(generation.clone()),
            ..Self::default()
        }
    }
}

/// What people wrote about a pattern. No text has a line break.
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    pub name: Option<String>,
    pub author: Option<String>,
    pub comments: Vec<String>,
}

impl Pattern {
    pub(crate) fn new(body: impl Into<PatternCells>, header: Header) -> Self {
        Self { body: Arc::new(body.into()), header }
    }

    /// The number of columns up to the last one that has a live cell, or `u64::MAX` if there are
    /// more.
    pub fn width(&self) -> u64 {
        u64::try_from(&self.body.size()[0]).unwrap_or(u64::MAX)
    }

    /// The number of rows up to the last one that has a live cell, or `u64::MAX` if there are more.
    pub fn height(&self) -> u64 {
        u64::try_from(&self.body.size()[1]).unwrap_or(u64::MAX)
    }

    /// The number of cells that are not in state 0, or `u64::MAX` if there are more.
    pub fn population(&self) -> u64 {
        self.body.population().try_into().unwrap_or(u64::MAX)
    }

    /// Like [`Pattern::population`], however many there are.
    pub fn population_big(&self) -> BigUint {
        self.body.population()
    }

    /// The live cells in reading order, as (x, y) from the pattern's top-left cell. Those of a
    /// macrocell that lie 2^60 cells or more from it are left out.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64)> + '_ {
        self.body.cells()
    }

    /// The name that its file gives it.
    pub fn name(&self) -> Option<&str> {
        self.header.metadata.name.as_deref()
    }

    /// The generation that its file or its world was at.
    pub fn generation(&self) -> BigUint {
        self.header.generation.clone().unwrap_or_default()
    }

    /// What was odd about its file. Each is a sentence without its subject.
    pub fn warnings(&self) -> &[&str] {
        &self.header.warnings
    }

    /// The same cells and rule, without the finite grid that it may have come from.
    #[must_use]
    pub fn on_plane(&self) -> Self {
        let rule = self.header.rule.as_deref().map(|rule| suffix::strip(rule).to_owned());
        Self { body: self.body.clone(), header: Header { rule, ..self.header.clone() } }
    }

    /// The comments of its file, a line each.
    pub fn comments(&self) -> &[String] {
        &self.header.metadata.comments
    }
}
