//! The selection: making it, and copying, moving, turning and stepping its cells.

use std::sync::Arc;

use num_bigint::BigInt;

use super::GridController;
use crate::error::Result;
use crate::geometry::{Point, Rectangle, corner_of, rectangle_at};
use crate::pattern::clip::{Clip, PasteMode, Transform};
use crate::pattern::soup::Soup;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{HostRequest, Selecting};
use crate::world::history::{Change, Edit};

/// The RLE of this many cells is about 100 MB.
const MAX_COPIED_CELLS: u64 = 1 << 26;

/// The cells that were just moved, and those that they cover. With these, a selection can be
/// nudged over other cells without picking them up.
pub(super) struct CarriedCells {
    clips: [Arc<Clip>; 2],
    /// They count only until the world or the selection changes.
    revision: u64,
    selection: Option<Rectangle>,
}

impl GridController {
    pub(super) fn execute_selecting(&mut self, command: Selecting) -> Result<Option<HostRequest>> {
        match command {
            Selecting::All => self.editor.selection = Some(self.all_cells()?),
            Selecting::None => self.editor.selection = None,
            Selecting::Shrink => self.editor.selection = Some(self.live_part(&self.selected()?)?),
            Selecting::ShrinkAndFit => {
                self.execute_selecting(Selecting::Shrink)?;
                self.fit_selection()?;
            }
            Selecting::Copy => return self.copy(),
            Selecting::Cut => {
                let request = self.copy()?;
                return self.fill_selection(Soup::EMPTY).map(|()| request);
            }
            Selecting::ClearOutside => {
                let (kept, world) = (self.selected()?, self.world());
                let (clip, lifted) = (Arc::new(world.copy(&kept)?), world.bounds()?);
                self.change(paste_over(clip, corner_of(&kept), lifted))?;
            }
            Selecting::AdvanceOutside => {
                self.change(Change::Edit(Edit::AdvanceOutside(self.selected()?)))?
            }
        }
        Ok(None)
    }

    /// Selects the rectangle with these corners. It wraps around a torus at most once, and stops at
    /// any other edge.
    pub(super) fn select_between(&mut self, anchor: &Point, other: &Point) {
        let grid = self.world().grid();
        let selection: Rectangle = std::array::from_fn(|axis| {
            let (anchor, other) = (&anchor[axis], &other[axis]);
            let (start, end) = (anchor.min(other).clone(), anchor.max(other) + 1);
            let (side, edge) = (grid.sides()[axis], BigInt::from(grid.corner()[axis]));
            match side {
                0 => start..end,
                _ if grid.wraps() => start.max(anchor + 1 - side)..BigInt::min(end, anchor + side),
                _ => start.max(edge.clone())..BigInt::min(end, edge + side),
            }
        });
        self.editor.selection = Some(selection).filter(|all| all.iter().all(|at| !at.is_empty()));
    }

    fn select_clip(&mut self, corner: &Point, size: [u32; 2]) {
        self.select_between(corner, &rectangle_at(corner, size).map(|range| range.end - 1));
    }

    pub(super) fn selected(&self) -> Result<Rectangle> {
        let none = || {
            invalid!(
                "nothing is selected\npress F4 and drag to select cells, or press A to select everything"
            )
        };
        self.editor.selection.clone().ok_or_else(none)
    }

    fn all_cells(&self) -> Result<Rectangle> {
        self.world().bounds()?.ok_or_else(|| invalid!("the world has no live cells"))
    }

    pub(super) fn selected_or_all(&self) -> Result<Rectangle> {
        self.selected().or_else(|_| self.all_cells())
    }

    /// The smallest rectangle around the live cells of another.
    pub(super) fn live_part(&self, cells: &Rectangle) -> Result<Rectangle> {
        let all = self.all_cells()?;
        // This needs no copy, and so works at any size.
        if (0..2).all(|at| cells[at].start <= all[at].start && all[at].end <= cells[at].end) {
            return Ok(all);
        }
        let live = self.world().copy(cells)?.live_area();
        let live = live.ok_or_else(|| invalid!("the selection has no live cells"))?;
        Ok(rectangle_at(&live.corner_from(&corner_of(cells)), live.size()))
    }

    pub(super) fn fit_selection(&mut self) -> Result<()> {
        let selection = self.selected()?;
        self.view.set_following(false);
        self.view.camera.fit(&selection, self.view.zoom_limits.fit);
        Ok(())
    }

    pub(super) fn fill_selection(&mut self, soup: Soup) -> Result<()> {
        self.change(Change::Edit(Edit::Fill(self.selected()?, soup)))
    }

    pub(super) fn rle_of(&self, clip: &Clip) -> Result<String> {
        if clip.population() > MAX_COPIED_CELLS {
            bail!("more than 2^26 live cells cannot be copied; save them in a file instead");
        }
        self.world().rle_of(clip)
    }

    fn copy(&mut self) -> Result<Option<HostRequest>> {
        let clip = self.world().copy(&self.selected()?)?;
        Ok(Some(HostRequest::SetClipboard(self.rle_of(&clip)?)))
    }

    /// The cells that go with the selection, and those that stay behind in it.
    pub(super) fn cells_to_move(&self) -> Result<[Arc<Clip>; 2]> {
        let is_current = |carried: &&CarriedCells| {
            (carried.revision, &carried.selection) == (self.revision(), &self.editor.selection)
        };
        if let Some(carried) = self.editor.carried.as_ref().filter(is_current) {
            return Ok(carried.clips.clone());
        }
        let cells = self.world().copy(&self.selected()?)?;
        let none = Clip::new(cells.size(), self.world().rule().planes());
        Ok([cells.into(), none.into()])
    }

    /// Replaces the selected cells by a clip at another place, and selects that.
    fn carry(&mut self, [cells, behind]: [Arc<Clip>; 2], corner: Point) -> Result<()> {
        let (lifted, size) = (self.selected()?, cells.size());
        if self.world().fit_paste(&cells, &corner)?.is_some() {
            bail!("a selection stops at a twisted or shifted edge; cut and paste it instead");
        }
        let start = self.history().destination();
        self.change(paste_over(behind, corner_of(&lifted), Some(lifted)))?;
        let covered = self.world().copy(&rectangle_at(&corner, size)).and_then(|covered| {
            self.history_mut().change(paste_over(Arc::clone(&cells), corner.clone(), None))?;
            Ok(covered)
        });
        // If the second half fails or is cancelled, the cells must not stay lifted.
        let covered = covered.inspect_err(|_| self.history_mut().take_back(start))?;
        self.select_clip(&corner, size);
        // Where an edge has cut the selection, the clips no longer lie at its corner.
        let selection = Some(rectangle_at(&corner, size));
        let (clips, revision) = ([cells, covered.into()], self.revision());
        self.editor.carried = Some(CarriedCells { clips, revision, selection });
        Ok(())
    }

    pub(super) fn move_selection(&mut self, [right, down]: Point) -> Result<()> {
        let [x, y] = corner_of(&self.selected()?);
        self.carry(self.cells_to_move()?, [x + right, y + down])
    }

    pub(super) fn turn_selection(&mut self, turn: Transform) -> Result<()> {
        let ([before, behind], mut corner) = (self.cells_to_move()?, corner_of(&self.selected()?));
        let turned = before.transformed(turn);
        for (axis, at) in corner.iter_mut().enumerate() {
            // Rounding towards zero brings it back to its place after four turns.
            *at += (i64::from(before.size()[axis]) - i64::from(turned.size()[axis])) / 2;
        }
        self.carry([turned.into(), behind], corner)
    }

    /// Golly drops the cells that are born outside the selection. Here it grows to hold them, so
    /// that a ship that is selected tightly survives.
    pub(super) fn advance_selection(&mut self) -> Result<()> {
        let ([cells, behind], corner) = (self.cells_to_move()?, corner_of(&self.selected()?));
        let ((later, [right, down]), [x, y]) =
            (self.world().advance_clip(&cells, &corner)?, corner);
        self.carry([later.into(), behind], [x + right, y + down])
    }
}

fn paste_over(clip: Arc<Clip>, corner: Point, lifted: Option<Rectangle>) -> Change {
    Change::Edit(Edit::Paste { clip, corner, mode: PasteMode::Or, lifted })
}
