//! Copies the cells of a rectangle, which may lie across the seam, to and from clips and text.

use std::sync::Arc;

use super::World;
use super::placement::Placement;
use super::setup::InitialState;
use super::storage::tree::listed_bands;
use crate::engine::{EngineKind, memory};
use crate::error::{Error, Result};
use crate::format::band::Contents;
use crate::format::save::Format;
use crate::geometry::{Area, Grid, MAX_SIDE, Point, Rectangle, corner_of, size_of_rectangle};
use crate::geometry::{clamped, point, rectangle_at, span_of};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::clip::{Clip, too_large};
use crate::pattern::quadtree::{GOLLY_CENTRE, Quadtree};
use crate::pattern::{Header, Pattern};

/// The size of a rectangle that a grid could hold.
pub(crate) fn sides_of(size: Point) -> Result<[u32; 2]> {
    let [width, height] = size.map(|side| u32::try_from(side).ok().filter(|&n| n <= MAX_SIDE));
    width.zip(height).map(Into::into).ok_or_else(too_large)
}

impl World {
    /// Whether an area of the rectangle at `corner` may have live cells.
    pub(super) fn touches(&self, corner: &Point, area: &Area) -> bool {
        let mut parts = self.grid.parts(&area.corner_from(corner), area.size());
        parts.any(|(part, position)| self.cells.touches(&position, part.size()))
    }

    pub(crate) fn bitmap_at(&self, corner: &Point, [width, height]: [u32; 2]) -> Result<Bitmap> {
        let mut cells = Bitmap::new(width, height, self.rule.planes());
        for (part, position) in self.grid.parts(corner, [width, height]) {
            let found = self.cells.read(&position, part.size())?;
            cells.replace(part.columns.start, part.rows.start, &found);
        }
        Ok(cells)
    }

    /// A world with dead edges, of just these cells. Without noise, it keeps step with this one as
    /// far in as nothing from outside can have come.
    pub(crate) fn excerpt(
        &self,
        corner: &Point,
        size: [u32; 2],
        engine: EngineKind,
    ) -> Result<Self> {
        let grid = Grid::bounded(size);
        let start = InitialState { grid, noise: None, ..self.empty_start() };
        let mut excerpt = Self::builder().engine(engine).build_from(&start)?;
        excerpt.cells.write(&grid.corner_point(), &self.bitmap_at(corner, size)?)?;
        Ok(excerpt)
    }

    pub(crate) fn copy(&self, rectangle: &Rectangle) -> Result<Clip> {
        let (corner, planes) = (corner_of(rectangle), self.rule.planes());
        let read = |area: &Area| self.bitmap_at(&area.corner_from(&corner), area.size());
        let size = sides_of(size_of_rectangle(rectangle))?;
        Clip::gather(size, planes, |area| self.touches(&corner, area), read, self.interrupt())
    }

    /// The pattern in the states of this world's rule.
    pub(crate) fn clip_of(&self, pattern: &Pattern) -> Result<Clip> {
        let pattern = &pattern.converted_for(&self.rule, "the pattern")?;
        let placement = Placement::new(Arc::clone(&pattern.body), Point::default());
        placement.check_states(&self.rule, "the pattern")?;
        let [live_width, live_height] = sides_of(pattern.body.size())?;
        // A copy's dead border comes along, as in Golly.
        let (width, height) = pattern.header.declared_size.unwrap_or_default();
        let size = [(live_width, width), (live_height, height)]
            .map(|(live, declared)| live.max(declared.min(MAX_SIDE.into()) as u32));
        let read = |area: &Area| Ok(placement.painted(&self.rule, area, 0, area.width()));
        let touches = |area: &Area| pattern.body.touches(area);
        Clip::gather(size, self.rule.planes(), touches, read, self.interrupt())
    }

    /// The clip alone on the infinite plane, under this world's rule, as if it lay at `corner`
    /// here. Also returns where its corner lies there.
    pub(crate) fn isolate(&self, clip: &Clip, corner: &Point) -> Result<(Self, Point)> {
        if !self.rule.keeps_empty() {
            bail!("{} brings empty space to life, so no cells can be taken alone", self.rule);
        }
        let start = InitialState { grid: Grid::PLANE, noise: None, ..self.empty_start() };
        let builder = Self::builder().interrupt(self.interrupt()).without_gpu_search();
        let mut alone = builder.build_from(&start)?;
        // Triangles keep their direction.
        let corner = point(self.grid.points_up(corner).into(), 0);
        for (area, cells) in clip.blocks() {
            alone.cells.write(&area.corner_from(&corner), &cells)?;
        }
        Ok((alone, corner))
    }

    /// What the clip at `corner` becomes by itself in one generation, and how far its corner moves.
    /// It grows as far as it must to hold its cells.
    pub(crate) fn advance_clip(&self, clip: &Clip, corner: &Point) -> Result<(Clip, [i64; 2])> {
        self.check_partial_step()?;
        let (mut alone, corner) = self.isolate(clip, corner)?;
        alone.advance(1)?;
        let all = alone.bounds()?.into_iter().fold(rectangle_at(&corner, clip.size()), span_of);
        Ok((alone.copy(&all)?, [0, 1].map(|axis| clamped(&(&all[axis].start - &corner[axis])))))
    }

    /// Whether some cells can take a step while the others wait.
    pub(super) fn check_partial_step(&self) -> Result<()> {
        if self.rule.alternates() {
            bail!(
                "{} inverts empty space in each generation, so no part can step alone",
                self.rule
            );
        }
        Ok(())
    }

    /// With this world's rule, and no grid or position.
    pub(crate) fn rle_of(&self, clip: &Clip) -> Result<String> {
        let mut tree = Quadtree::new(self.rule.planes(), memory::host_bytes(), GOLLY_CENTRE)?;
        let corner = Point::default();
        for (area, cells) in clip.blocks() {
            tree.write(&area.corner_from(&corner), &cells)?;
        }
        let contents = Contents {
            header: &Header::default(),
            rule: &self.rule,
            size: clip.size(),
            bands: &|| Box::new(listed_bands(&tree, &corner, clip.size()).map(Ok)),
        };
        let mut text = Vec::new();
        Format::RLE
            .write(&mut text, &contents)
            .map_err(|error| Error::System(error.to_string()))?;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }
}
