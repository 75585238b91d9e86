//! What a part of a world would be some generations after a paste.
//!
//! Only the cells within the light cone of that part are copied, so the cost does not depend on the
//! size of the world, and the copy can be stepped on another thread.

use std::sync::Arc;

use num_bigint::BigInt;
use num_integer::Integer;

use super::World;
use super::history::Edit;
use super::region::sides_of;
use super::setup::InitialState;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::geometry::{Grid, Point, Rectangle, Topology};
use crate::geometry::{corner_of, rectangle_at, size_of_rectangle, span_of};
use crate::interrupt::Interrupt;
use crate::pattern::bitmap::Bitmap;
use crate::pattern::clip::{Clip, PasteMode};

/// The most cells that are copied, in all bit planes together.
const MAX_COPIED_BITS: u64 = 1 << 25;

pub(crate) struct LookAhead {
    start: InitialState,
    /// The copied cells, and their position in the copy.
    cells: (Point, Bitmap),
    paste: Edit,
    /// The part that is asked for, in the copy.
    shown: (Point, [u32; 2]),
    generations: u32,
}

impl World {
    /// Returns `None` if too much of the world could influence the cells that are `shown`.
    pub(crate) fn look_ahead(
        &self,
        (clip, corner, mode): (&Arc<Clip>, &Point, PasteMode),
        shown: &Rectangle,
        generations: u32,
    ) -> Result<Option<LookAhead>> {
        let reach = u64::from(generations) * u64::from(self.rule.range());
        let cone = shown.clone().map(|range| range.start - reach..range.end + reach);
        let needed = span_of(cone, rectangle_at(corner, clip.size()));
        let Some((grid, copied)) = self.grid_to_hold(needed) else {
            return Ok(None);
        };
        let (first, Ok(size)) = (corner_of(&copied), sides_of(size_of_rectangle(&copied))) else {
            return Ok(None);
        };
        if !self.can_copy(size) {
            return Ok(None);
        }
        let moved = |position: &Point| {
            [0, 1].map(|axis| match grid.sides()[axis] {
                0 => position[axis].clone(),
                _ => &position[axis] - &first[axis] + grid.corner()[axis],
            })
        };
        let (clip, corner) = (Arc::clone(clip), moved(corner));
        Ok(Some(LookAhead {
            start: InitialState { grid, ..self.empty_start() },
            cells: (moved(&first), self.bitmap_at(&first, size)?),
            paste: Edit::Paste { clip, corner, mode, lifted: None },
            shown: (moved(&corner_of(shown)), sides_of(size_of_rectangle(shown))?),
            generations,
        }))
    }

    fn can_copy(&self, [width, height]: [u32; 2]) -> bool {
        u64::from(width) * u64::from(height) <= MAX_COPIED_BITS / self.rule.planes() as u64
    }

    /// A grid on which these cells behave as they do here, and the cells to copy to it.
    fn grid_to_hold(&self, needed: Rectangle) -> Option<(Grid, Rectangle)> {
        let (grid, mut copied) = (self.grid, needed);
        let whole = rectangle_at(&grid.corner_point(), grid.sides());
        let is_inside = |axis: usize| {
            let (part, all) = (&copied[axis], &whole[axis]);
            all.is_empty() || all.start <= part.start && part.end <= all.end
        };
        // Noise depends on the position, and a twisted edge brings in cells from far away.
        if self.randomness().is_some() || grid.is_twisted() && !(0..2).all(is_inside) {
            return (grid.is_finite() && self.can_copy(grid.sides())).then_some((grid, whole));
        }
        let mut sides = [0; 2];
        for axis in (0..2).filter(|&axis| grid.sides()[axis] != 0) {
            let (part, all) = (&mut copied[axis], &whole[axis]);
            // Even offsets keep the direction of triangles.
            part.start -= (&part.start - &all.start).mod_floor(&2.into());
            part.end += (&part.end - &all.start).mod_floor(&2.into());
            if !grid.wraps() {
                *part = BigInt::max(part.start.clone(), all.start.clone())
                    ..BigInt::min(part.end.clone(), all.end.clone());
            } else if &part.end - &part.start >= grid.sides()[axis].into() {
                *part = all.clone();
            }
            sides[axis] = u32::try_from(&part.end - &part.start).ok().filter(|&side| side > 0)?;
        }
        let topology = if grid.is_twisted() { Topology::Bounded } else { grid.topology };
        Some((Grid { topology, ..Grid::bounded(sides) }, copied))
    }
}

impl LookAhead {
    /// The cells that are shown, after the paste and the generations.
    pub fn run(self, interrupt: &Interrupt) -> Result<Bitmap> {
        let builder = World::builder().engine(EngineKind::Cpu).interrupt(interrupt);
        let (mut world, (corner, cells)) = (builder.build_from(&self.start)?, &self.cells);
        world.cells.write(corner, cells)?;
        world.apply(&self.paste)?;
        world.advance(self.generations.into())?;
        world.bitmap_at(&self.shown.0, self.shown.1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;
    use crate::geometry::point;

    #[test]
    fn it_gives_what_the_whole_world_does() {
        let triangles = "R1,C2,S3-5,B4,NL";
        let worlds = [
            ("Life", "T150,100", 0.0),
            ("Life", "T150,20", 0.0),
            ("Life", "P150,100", 0.0),
            ("Life", "K150*,100", 0.0),
            ("Life", "T150+7,100", 0.0),
            ("Life", "T0,100", 0.0),
            ("Life", "T0,0", 0.0),
            ("Life", "T150,100", 0.01),
            ("B017/S1", "T150,100", 0.0),
            (triangles, "T150,100", 0.0),
            (triangles, "P150,100", 0.0),
        ];
        for ((rule, grid, noise), [x, y]) in itertools::iproduct!(worlds, [[1, 0], [-73, -9]]) {
            let builder = World::builder().rule(rule.parse().unwrap()).grid(grid).unwrap();
            let mut world = builder.noise(noise).engine(EngineKind::Reference).build().unwrap();
            world.soup_size = [170; 2];
            world.fill_soup(0.3, 1).unwrap();
            world.advance(1).unwrap();
            let clip = Arc::new(world.clip_of(&Pattern::named("acorn").unwrap()).unwrap());
            let (corner, mode, shown) = (point(x, y), PasteMode::Copy, point(x - 8, y - 6));
            let ahead =
                world.look_ahead((&clip, &corner, mode), &rectangle_at(&shown, [20, 15]), 9);
            let found = ahead.unwrap().unwrap().run(&Interrupt::new()).unwrap();
            world.apply(&Edit::Paste { clip, corner, mode, lifted: None }).unwrap();
            world.advance(9).unwrap();
            assert!(!found.is_empty(), "{rule} {grid} {x}");
            assert!(found == world.bitmap_at(&shown, [20, 15]).unwrap(), "{rule} {grid} {x}");
        }
    }
}
