//! The cells of a pattern, however they are held.

use super::bitmap::Bitmap;
use super::quadtree::Quadtree;
use super::shape::Shape;
use crate::geometry::{Area, MAX_SIDE};

#[derive(Debug)]
pub(crate) enum Body {
    Shape(Shape),
    Tree(Quadtree),
}

impl Body {
    /// The columns and rows up to the last that has a live cell.
    pub fn size(&self) -> [u64; 2] {
        match self {
            Self::Shape(shape) => shape
                .bounds()
                .map_or([0; 2], |bounds| [bounds.columns.end, bounds.rows.end].map(u64::from)),
            Self::Tree(tree) => tree.size(),
        }
    }

    /// The smallest area that holds every live cell. A side that no grid could hold is cut to one
    /// cell more than the longest.
    pub fn bounds(&self) -> Option<Area> {
        let [columns, rows] = self.size().map(|side| 0..side.min(u64::from(MAX_SIDE) + 1) as u32);
        match self {
            Self::Shape(shape) => shape.bounds(),
            Self::Tree(_) => (!columns.is_empty()).then_some(Area { columns, rows }),
        }
    }

    pub fn population(&self) -> u128 {
        match self {
            Self::Shape(shape) => shape.population().into(),
            Self::Tree(tree) => tree.population(),
        }
    }

    pub fn population_within(&self, area: &Area) -> u64 {
        match self {
            Self::Shape(shape) => shape.population_within(area),
            Self::Tree(tree) => tree.population_within(area),
        }
    }

    /// Whether an area may have live cells.
    pub fn touches(&self, area: &Area) -> bool {
        match self {
            Self::Shape(shape) => shape.touches(area),
            Self::Tree(tree) => tree.population_within(area) > 0,
        }
    }

    pub fn highest_state(&self) -> u32 {
        match self {
            Self::Shape(shape) => shape.highest_state(),
            Self::Tree(tree) => tree.highest_state(),
        }
    }

    /// The cells of an area, from column `left` of a bitmap of this width on.
    pub fn painted(&self, area: &Area, left: u32, width: u32) -> Bitmap {
        let planes = self.highest_state().max(1).ilog2() as usize + 1;
        let mut canvas = Bitmap::new(width, area.height(), planes);
        match self {
            Self::Shape(shape) => shape.paint(area, &mut canvas, left),
            Self::Tree(tree) => tree.paint(area, &mut canvas, left),
        }
        canvas
    }

    /// The live cells in reading order.
    pub fn cells(&self) -> Box<dyn Iterator<Item = (i64, i64)> + Send + Sync + '_> {
        match self {
            Self::Shape(shape) => Box::new(shape.cells().map(|(x, y)| (x.into(), y.into()))),
            Self::Tree(tree) => Box::new(tree.cells()),
        }
    }
}

impl From<Shape> for Body {
    fn from(shape: Shape) -> Self {
        Self::Shape(shape)
    }
}
