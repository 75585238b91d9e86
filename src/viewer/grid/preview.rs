//! Where on the screen the selection lies, and the cells that a click would place.

use std::collections::BTreeMap;
use std::sync::Arc;

use num_traits::ToPrimitive;

use super::GridController;
use super::drawing::{Gesture, sides_of_shape, way_between};
use super::pasting::FloatingPaste;
use crate::geometry::{
    Point, Rectangle, clamped, corner_of, rectangle_at, size_of_rectangle, span_of,
};
use crate::pattern::clip::Clip;
use crate::render::camera::Camera;
use crate::rule::colour::Colour;
use crate::viewer::control::commands::Tool;
use crate::world::brush::{brush_rows, trace};

const SELECTION: Colour = [80, 160, 255];
pub(in crate::viewer) const FLOATING: Colour = [255, 176, 64];
pub(in crate::viewer) const FUTURE: Colour = [190, 100, 255];

/// More cells than this are shown in blocks.
const MAX_PREVIEW_CELLS: u64 = 20_000;

/// A small torus shows this many copies of an outline along each axis.
const MAX_COPIES: usize = 16;

/// A clip, and as much of it as is drawn while it moves.
pub(super) struct CellBlocks {
    pub clip: Arc<Clip>,
    /// The first cell and a state of each block that has live cells.
    blocks: BTreeMap<[u32; 2], u32>,
    block_side: u32,
}

impl CellBlocks {
    pub fn new(clip: Arc<Clip>) -> Self {
        let area = f64::from(clip.size()[0]) * f64::from(clip.size()[1]);
        let block_side = match clip.population() {
            ..=MAX_PREVIEW_CELLS => 1,
            _ => (area / MAX_PREVIEW_CELLS as f64).sqrt().ceil() as u32,
        };
        let mut blocks = BTreeMap::new();
        for (cell, state) in clip.cells() {
            blocks.insert(cell.map(|at| at - at % block_side), state);
        }
        Self { clip, blocks, block_side }
    }

    fn shown(&self) -> impl Iterator<Item = ([i64; 2], u32)> + Clone + '_ {
        self.blocks.iter().map(|(at, &state)| (at.map(i64::from), state))
    }
}

/// A cell, or a block of them.
pub(in crate::viewer) struct PreviewCell {
    /// In pixels.
    pub middle: [f64; 2],
    pub side: f64,
    pub state: u32,
}

/// The corners in pixels, clockwise from the top left.
pub(in crate::viewer) type Quad = [[f64; 2]; 4];

/// The outline of a rectangle, for each copy of it that the camera shows.
pub(in crate::viewer) fn outlines(camera: &Camera, rectangle: &Rectangle) -> Vec<Quad> {
    let size = size_of_rectangle(rectangle).map(|side| side.to_f64().unwrap_or(f64::MAX));
    // Distant corners are clamped, so that they fit in `f32` screen coordinates.
    let (span, scale) = (camera.span(), camera.scale());
    let near = |cells: f64, axis: usize| cells.clamp(-span[axis] / scale, 2.0 * span[axis] / scale);
    let outline = |first: [f64; 2]| {
        [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|part: [f64; 2]| {
            camera.pixel_after([0, 1].map(|at| near(first[at] + part[at] * size[at], at)))
        })
    };
    copies(camera, &corner_of(rectangle)).into_iter().map(outline).collect()
}

/// The offset in cells from the viewport's corner to each visible copy of a position, and to the
/// copy just before them.
fn copies(camera: &Camera, position: &Point) -> Vec<[f64; 2]> {
    let (cells, sides) = (camera.cells_to(position), camera.grid().sides());
    if !camera.wraps() {
        return vec![cells];
    }
    let [xs, ys] = [0, 1].map(|axis| {
        let (side, end) = (f64::from(sides[axis]), camera.span()[axis] / camera.scale());
        let first = cells[axis].rem_euclid(side) - side;
        let all = std::iter::successors(Some(first), move |at| Some(at + side));
        all.take_while(move |&at| at < end).take(MAX_COPIES)
    });
    ys.flat_map(|y| xs.clone().map(move |x| [x, y])).collect()
}

impl GridController {
    /// Where the selection is, or is being dragged to.
    fn shown_selection(&self) -> Option<Rectangle> {
        let selection = self.editor.selection.clone()?;
        let Some(Gesture::Move { ends, .. }) = self.gesture() else {
            return Some(selection);
        };
        let way = way_between(ends);
        Some([0, 1].map(|at| &selection[at].start + &way[at]..&selection[at].end + &way[at]))
    }

    /// The outlines of the selection and of what is about to be placed, each with its colour.
    pub fn marks(&self) -> Vec<(Quad, Colour)> {
        let paste =
            self.floating().map(|(floating, corner)| rectangle_at(&corner, floating.clip().size()));
        let shape = match self.gesture() {
            Some(Gesture::Shape { ends, .. }) if !self.is_short(ends) => {
                let [first, last] = ends.each_ref().map(|end| rectangle_at(end, [1, 1]));
                Some(span_of(first, last))
            }
            _ => None,
        };
        let all = [(self.shown_selection(), SELECTION), (paste, FLOATING), (shape, FLOATING)];
        let mark = |(cells, colour): (Option<Rectangle>, Colour)| {
            let outlines = cells.into_iter().flat_map(|cells| outlines(&self.view.camera, &cells));
            outlines.map(move |outline| (outline, colour))
        };
        all.into_iter().flat_map(mark).collect()
    }

    /// Whether a shape has few enough cells to show them all.
    fn is_short(&self, ends: &[Point; 2]) -> bool {
        let length: u64 = way_between(ends).iter().map(|cells| clamped(cells).unsigned_abs()).sum();
        length <= MAX_PREVIEW_CELLS / u64::from(self.editor.settings.brush)
    }

    /// The cells of the floating paste, of a drag that is not over, or else of the brush.
    pub(in crate::viewer) fn preview(&self) -> Vec<PreviewCell> {
        let (settings, state) = (self.editor.settings, self.editor.state);
        let draws = matches!(settings.tool, Tool::Draw | Tool::Line | Tool::Rectangle);
        match (self.floating(), self.gesture(), self.shown_selection()) {
            (Some((FloatingPaste { cells, .. }, corner)), ..) => {
                self.on_screen(&corner, cells.shown(), cells.block_side)
            }
            (_, Some(Gesture::Move { cells: Some(cells), .. }), Some(selection)) => {
                self.on_screen(&corner_of(&selection), cells.shown(), cells.block_side)
            }
            (_, Some(Gesture::Shape { tool, state, ends }), _) if self.is_short(ends) => {
                let side = |[from, to]: [Point; 2]| {
                    let (mask, corner) = trace(&from, &to, settings.brush);
                    let cells: Vec<_> =
                        mask.cells().map(|(at, _)| (at.map(i64::from), *state)).collect();
                    self.on_screen(&corner, cells.into_iter(), 1)
                };
                sides_of_shape(*tool, ends).into_iter().flat_map(side).collect()
            }
            _ if draws && self.view.pointer.is_some() && !self.view.is_dragging() => {
                let rows = brush_rows(settings.brush).zip(0..);
                let cells = rows
                    .flat_map(|((first, count), y)| (first..first + count).map(move |x| [x, y]));
                let centred = |at: u32| i64::from(at) - i64::from(settings.brush / 2);
                let cells: Vec<_> = cells.map(|cell| (cell.map(centred), state)).collect();
                self.on_screen(&self.view.camera.position_at(self.view.aim()), cells.into_iter(), 1)
            }
            _ => Vec::new(),
        }
    }

    /// Blocks of this side, which are counted in cells from a corner.
    pub(super) fn on_screen(
        &self,
        corner: &Point,
        cells: impl Iterator<Item = ([i64; 2], u32)> + Clone,
        side: u32,
    ) -> Vec<PreviewCell> {
        let grid = self.view.camera.grid();
        // If the grid is not drawn repeated, cells that cross its edge are folded back onto it.
        let joined = grid.cut_to([u32::MAX; 2]);
        let first = [0, 1].map(|axis| match grid.sides()[axis] {
            0 => i64::from(u32::MAX / 2),
            _ => clamped(&corner[axis]) - grid.corner()[axis],
        });
        let folded = |[x, y]: [i64; 2]| {
            let seen =
                joined.wrap_cell(first[0] + x, first[1] + y).filter(|_| !self.view.camera.wraps());
            seen.map_or([x, y], |(x, y)| [i64::from(x) - first[0], i64::from(y) - first[1]])
        };
        let (side, viewport) = (f64::from(side), self.view.camera.viewport());
        let pixels = side * self.view.camera.scale();
        let preview_cell = |copy: [f64; 2], (cell, state): ([i64; 2], u32)| {
            let cells = [0, 1].map(|axis| copy[axis] + folded(cell)[axis] as f64 + side / 2.0);
            let middle = self.view.camera.pixel_after(cells);
            let shows =
                (0..2).all(|axis| (-pixels..viewport[axis] + pixels).contains(&middle[axis]));
            shows.then_some(PreviewCell { middle, side: pixels, state })
        };
        let copies = copies(&self.view.camera, corner).into_iter();
        let all =
            copies.flat_map(|copy| cells.clone().filter_map(move |cell| preview_cell(copy, cell)));
        all.take(4 * MAX_PREVIEW_CELLS as usize).collect()
    }
}
