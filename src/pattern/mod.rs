//! Cells as values: packed blocks, sparse shapes, the catalogue, soups and the hash.

pub(crate) mod bitmap;
pub(crate) mod catalogue;
pub(crate) mod hash;
pub(crate) mod shape;
pub(crate) mod soup;

use std::sync::Arc;

use shape::Shape;

/// Live cells that can be placed in a [`World`](crate::World), with what their file said of them.
///
/// A pattern comes from the catalogue, a file, or text in RLE or plaintext. Clones are cheap.
///
/// ```
/// use toruslife::Pattern;
///
/// let glider: Pattern = "x = 3, y = 3\nbo$2bo$3o!".parse()?;
/// assert_eq!((glider.width(), glider.height(), glider.population()), (3, 3, 5));
/// assert!(glider.cells().eq(Pattern::named("glider")?.cells()));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Pattern {
    pub(crate) shape: Arc<Shape>,
    pub(crate) header: Header,
}

/// What a file says about its cells.
#[derive(Clone, Debug, Default)]
pub(crate) struct Header {
    /// As written, grid suffix included. It is parsed only if no other rule overrides it.
    pub rule: Option<String>,
    /// The position of the first cell.
    pub position: Option<(i64, i64)>,
    pub generation: Option<u64>,
    /// The size that the file declares. It may be wrong, and matters only for centring.
    pub declared_size: Option<(u64, u64)>,
    /// The file lacks its end mark, so it may have been cut short.
    pub unterminated: bool,
}

impl Pattern {
    pub(crate) fn new(shape: Shape, header: Header) -> Self {
        Self { shape: Arc::new(shape), header }
    }

    /// The number of columns up to the last one that has a live cell.
    pub fn width(&self) -> u64 {
        self.shape.bounds().map_or(0, |bounds| bounds.columns.end.into())
    }

    /// The number of rows up to the last one that has a live cell.
    pub fn height(&self) -> u64 {
        self.shape.bounds().map_or(0, |bounds| bounds.rows.end.into())
    }

    /// The number of live cells.
    pub fn population(&self) -> u64 {
        self.shape.population()
    }

    /// The live cells in reading order, as (x, y) from the pattern's top-left cell.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64)> + '_ {
        self.shape.runs().flat_map(|run| run.columns().map(move |x| (x.into(), run.row.into())))
    }
}
