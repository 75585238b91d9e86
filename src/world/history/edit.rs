//! An edit by hand, as a value that can be replayed and undone.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::geometry::{Area, POSITION_BITS, Point, Rectangle};
use crate::geometry::{clamped, corner_of, rectangle_at, size_of_rectangle};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::clip::{Clip, PasteMode, blocks_of};
use crate::pattern::soup::Soup;
use crate::pattern::soup_states;
use crate::world::region::sides_of;
use crate::world::{World, brush};

/// Before more than 2 to this power cells are cleared, it pays to see whether they are all there
/// are.
const LARGE_BITS: u64 = 26;

/// A random fill of 2 to this power cells takes about a second, and again each time it is replayed.
const FILL_BITS: u32 = 28;

#[derive(Clone)]
pub(crate) enum Edit {
    Stroke {
        from: Point,
        to: Point,
        width: u32,
        state: u32,
    },
    /// An empty soup clears the rectangle.
    Fill(Rectangle, Soup),
    /// The clip is combined with the world, after the cells of `lifted` are cleared.
    Paste {
        clip: Arc<Clip>,
        corner: Point,
        mode: PasteMode,
        lifted: Option<Rectangle>,
    },
    /// Clears the cells of the rectangle that are in this state.
    ClearState(Rectangle, u32),
    /// As in Golly, the other cells take a step as if the rectangle were empty. The generation count
    /// stays.
    AdvanceOutside(Rectangle),
}

/// The cells that an edit has replaced.
pub(super) struct UndoPatch {
    /// `None` if they took more than the limit.
    blocks: Option<Vec<(Point, Bitmap)>>,
    bytes: u64,
    limit_bytes: u64,
}

impl UndoPatch {
    pub fn new(limit_bytes: u64) -> Self {
        Self { blocks: Some(Vec::new()), bytes: 0, limit_bytes }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    pub fn is_complete(&self) -> bool {
        self.blocks.is_some()
    }

    /// Whether the edit is known to have changed nothing.
    pub fn is_empty(&self) -> bool {
        self.blocks.as_ref().is_some_and(Vec::is_empty)
    }

    pub fn discard(&mut self) {
        (self.blocks, self.bytes) = (None, 0);
    }

    fn keep(&mut self, position: Point, cells: Bitmap) {
        if let Some(blocks) = &mut self.blocks {
            self.bytes += cells.bytes() + size_of::<(Point, Bitmap)>() as u64;
            blocks.push((position, cells));
        }
        if self.bytes > self.limit_bytes {
            self.discard();
        }
    }

    pub fn revert(&self, world: &mut World) -> Result<()> {
        let mut blocks = self.blocks.iter().flatten().rev();
        blocks.try_for_each(|(position, cells)| world.cells.write(position, cells))
    }
}

impl Edit {
    pub(super) fn bytes(&self) -> u64 {
        if let Self::Paste { clip, .. } = self { clip.bytes() } else { 0 }
    }

    /// Unless memory runs out or it is interrupted, an error leaves the cells as they were.
    pub(super) fn apply(&self, world: &mut World, patch: &mut UndoPatch) -> Result<()> {
        let mut editor = Editor { world, patch };
        match self {
            Self::Stroke { from, to, width, state } => {
                let (mask, corner) = brush::trace(from, to, *width);
                check_position(&corner)?;
                editor.combine_with(&mask, &corner, |cells, mask| match state {
                    0 => cells.erase(mask),
                    _ => cells.overlay(&mask.recoloured(cells.planes(), |_, _| *state)),
                })
            }
            Self::Fill(rectangle, soup) => editor.fill(rectangle, *soup),
            Self::Paste { clip, corner, mode, lifted } => {
                editor.paste(clip, corner, *mode, lifted.as_ref())
            }
            Self::ClearState(rectangle, state) => editor.rewrite_live(rectangle, |cells, _| {
                let mut cleared = cells.recoloured(cells.planes(), |_, _| *state);
                cleared.keep_equal(cells);
                cells.erase(&cleared);
            }),
            Self::AdvanceOutside(rectangle) => editor.advance_outside(rectangle),
        }
    }
}

fn check_position(position: &Point) -> Result<()> {
    if position.iter().all(|at| at.bits() < POSITION_BITS.into()) {
        return Ok(());
    }
    Err(invalid!("no file could hold a cell that is 2^{POSITION_BITS} from 0,0"))
}

struct Editor<'a> {
    world: &'a mut World,
    patch: &'a mut UndoPatch,
}

impl Editor<'_> {
    /// `edit` gets each part of an area that lies in the world, and where in the area that is.
    fn rewrite(
        &mut self,
        corner: &Point,
        area: &Area,
        edit: impl Fn(&mut Bitmap, &Area),
    ) -> Result<()> {
        for (part, position) in self.world.grid.parts(&area.corner_from(corner), area.size()) {
            let before = self.world.cells.read(&position, part.size())?;
            let mut after = before.clone();
            edit(&mut after, &part);
            if after != before {
                self.world.cells.write(&position, &after)?;
                self.patch.keep(position, before);
            }
        }
        Ok(())
    }

    fn combine_with(
        &mut self,
        clip: &Clip,
        corner: &Point,
        combine: impl Fn(&mut Bitmap, &Bitmap),
    ) -> Result<()> {
        let total = clip.block_count() as u64;
        clip.blocks().zip(0..).try_for_each(|((area, block), done)| {
            self.world.interrupt().report(done, total)?;
            self.rewrite(corner, &area, |cells, part| combine(cells, &block.cropped(part)))
        })
    }

    /// `edit` gets each part of these blocks, and where in their rectangle that is.
    fn rewrite_blocks(
        &mut self,
        corner: &Point,
        blocks: &[Area],
        edit: impl Fn(&mut Bitmap, &Area),
    ) -> Result<()> {
        blocks.iter().zip(0..).try_for_each(|(area, done)| {
            self.world.interrupt().report(done, blocks.len() as u64)?;
            self.rewrite(corner, area, |cells, part| edit(cells, &part.inside(area)))
        })
    }

    /// For an edit that leaves empty space as it is.
    fn rewrite_live(
        &mut self,
        rectangle: &Rectangle,
        edit: impl Fn(&mut Bitmap, &Area),
    ) -> Result<()> {
        let (corner, size) = (corner_of(rectangle), sides_of(size_of_rectangle(rectangle))?);
        let blocks = blocks_of(size, |area| self.world.touches(&corner, area))?;
        self.rewrite_blocks(&corner, &blocks, edit)
    }

    fn paste(
        &mut self,
        clip: &Clip,
        corner: &Point,
        mode: PasteMode,
        lifted: Option<&Rectangle>,
    ) -> Result<()> {
        let (folded, grid) = (self.world.fit_paste(clip, corner)?, self.world.grid);
        if folded.is_some() && matches!(mode, PasteMode::Copy | PasteMode::And) {
            bail!("only the paste modes Or and Xor continue across a twisted or shifted edge");
        }
        lifted.iter().try_for_each(|rectangle| self.fill(rectangle, Soup::EMPTY))?;
        // A dead border that goes round a torus must not cover the live cells.
        let sides = [0, 1].map(|axis| match grid.sides()[axis] {
            side @ 1.. if grid.wraps() => clip.size()[axis].min(side),
            _ => clip.size()[axis],
        });
        let covered = rectangle_at(corner, sides);
        let (clip, corner) = match &folded {
            Some(folded) => (folded, &grid.corner_point()),
            None => (clip, corner),
        };
        match mode {
            PasteMode::Or => self.combine_with(clip, corner, Bitmap::overlay),
            PasteMode::Copy => {
                self.fill(&covered, Soup::EMPTY)?;
                self.combine_with(clip, corner, Bitmap::overlay)
            }
            PasteMode::Xor => self.combine_with(clip, corner, |cells, pasted| {
                let mut equal = cells.clone();
                equal.keep_equal(pasted);
                cells.overlay(pasted);
                cells.erase(&equal);
            }),
            PasteMode::And => {
                self.rewrite_live(&covered, |cells, part| cells.keep_equal(&clip.read(part)))
            }
        }
    }

    fn advance_outside(&mut self, rectangle: &Rectangle) -> Result<()> {
        self.world.check_partial_step()?;
        let (inside, generation) = (self.world.copy(rectangle)?, self.world.generation.clone());
        self.world.generation_after(&1_u8.into())?;
        self.patch.discard();
        self.fill(rectangle, Soup::EMPTY)?;
        while self.world.generation == generation {
            Error::if_set(self.world.interrupt().flag())?;
            self.world.advance_some(&1_u8.into(), 1.0, None)?;
        }
        self.world.generation = generation;
        self.paste(&inside, &corner_of(rectangle), PasteMode::Or, Some(rectangle))
    }

    fn fill(&mut self, rectangle: &Rectangle, soup: Soup) -> Result<()> {
        let (corner, size) = (corner_of(rectangle), size_of_rectangle(rectangle));
        let holds = |live: Rectangle| {
            (0..2).all(|at| live[at].start >= corner[at] && live[at].end <= rectangle[at].end)
        };
        if soup.is_empty()
            && (&size[0] * &size[1]).bits() > LARGE_BITS
            && self.world.bounds()?.is_none_or(holds)
        {
            self.patch.discard();
            return self.world.clear();
        }
        if !soup.is_empty() && &size[0] * &size[1] > (1_u64 << FILL_BITS).into() {
            bail!("a random fill has at most 2^{FILL_BITS} cells; a new soup may be larger");
        }
        check_position(&corner)?;
        let rule = self.world.rule.clone();
        let changes = |area: &Area| !soup.is_empty() || self.world.touches(&corner, area);
        let blocks = blocks_of(sides_of(size)?, changes)?;
        self.rewrite_blocks(&corner, &blocks, |cells, part| {
            let first = [part.columns.start, part.rows.start].map(i64::from);
            *cells = soup_states::block(soup, &rule, first, part.size());
        })
    }
}

impl World {
    /// Edits a world that has no history.
    #[cfg(feature = "window")]
    pub(crate) fn apply(&mut self, edit: &Edit) -> Result<()> {
        edit.apply(self, &mut UndoPatch::new(0))
    }

    /// Refuses a clip that would lose cells. One that crosses a twisted or shifted edge is returned
    /// as it lies on the whole grid.
    pub(crate) fn fit_paste(&self, clip: &Clip, corner: &Point) -> Result<Option<Clip>> {
        check_position(corner)?;
        let (grid, Some(live)) = (self.grid, clip.live_area()) else {
            return Ok(None);
        };
        let [width, height] = live.size();
        if (0..2).any(|axis| (1..live.size()[axis]).contains(&grid.sides()[axis])) {
            bail!("{width}x{height} cells do not fit on a {grid}");
        }
        let mut parts = grid.parts(&live.corner_from(corner), live.size());
        if grid.wraps() || parts.any(|(part, _)| part.size() == live.size()) {
            return Ok(None);
        }
        if !grid.is_twisted() {
            bail!("the cells would stick out of the {grid} there");
        }
        let [left, top] = [0, 1].map(|axis| clamped(&corner[axis]) - grid.corner()[axis]);
        Ok(Some(clip.rearranged(grid.sides(), |[x, y]| {
            grid.wrap_cell(left + i64::from(x), top + i64::from(y)).unwrap_or_default().into()
        })))
    }
}
