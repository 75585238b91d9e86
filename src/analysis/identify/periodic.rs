//! Recognises and measures still lifes, oscillators and ships.

use std::borrow::Cow;

use itertools::{Itertools, iproduct};

use super::{Identification, PatternKind, step_cost};
use crate::analysis::census::{ObjectClassifier, Species};
use crate::analysis::figure::{Cell, Figure, MAX_AREA, difference, span_of, sum};
use crate::analysis::orbit::{Cycle, MAX_PERIOD, Orbit};
use crate::analysis::space::Space;
use crate::error::{Error, Result};
use crate::geometry::{Grid, size_of_rectangle};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::tile_map::TileMap;
use crate::world::World;

/// The limit on the search for a period, in cell updates of Life. It takes a few seconds.
const MAX_CELL_UPDATES: u64 = 1 << 34;

/// On a large torus, this many cells may be one small object that lies across the seam.
const MAX_CELLS_ACROSS_A_SEAM: u32 = 1 << 16;

/// The phases of the world's cells, and their apgcode, if they repeat.
///
/// On a grid with edges, they are stepped on the plane first, so that a glider on a torus is a
/// ship. If they reach an edge, they are stepped on the grid itself.
pub(super) fn find(
    world: &World,
    classifier: &ObjectClassifier,
) -> Result<Option<(Orbit, Species)>> {
    let (grid, plane) = (world.grid(), Space::plane(&classifier.stepper));
    let Some(cells) = live_cells(world, classifier)? else {
        return Ok(None);
    };
    if let Some(orbit) = orbit_of(world, &joined_at_the_seams(grid, cells.clone()), &plane)?
        && keeps_off_the_edges(grid, &orbit)
    {
        let species = Species::of(&orbit);
        return Ok(Some((orbit, species)));
    }
    if !grid.is_finite() || grid.cell_count() > MAX_AREA {
        return Ok(None);
    }
    Ok(orbit_of(world, &cells, &Space { room: Some(grid), ..plane })?.map(|orbit| {
        let species = Species::confined(&orbit);
        (orbit, species)
    }))
}

/// By column and row, which along an infinite side count from the first live cell. `None` if they
/// lie too far apart.
fn live_cells(world: &World, classifier: &ObjectClassifier) -> Result<Option<Vec<Cell>>> {
    let [width, height] = size_of_rectangle(&world.bounds()?.unwrap_or_default());
    if width * height > MAX_AREA.into()
        && (!world.grid().wraps() || world.population_big()? > MAX_CELLS_ACROSS_A_SEAM.into())
    {
        return Ok(None);
    }
    let map = classifier.stepper.objects_in(TileMap::of(world)?);
    let origin = map.pos_of(&world.extent()?.0)?;
    let cell = |pos: [i128; 2]| {
        let [x, y] = [0, 1].map(|axis| i32::try_from(pos[axis] - origin[axis]).ok());
        Some(([x?, y?], map.state(pos)))
    };
    Ok(map.live().positions().map(cell).collect())
}

/// Cuts a plain torus open along the widest gaps between the cells.
fn joined_at_the_seams(grid: Grid, mut cells: Vec<Cell>) -> Vec<Cell> {
    for axis in (0..2).filter(|&axis| grid.wraps() && grid.sides()[axis] != 0) {
        let side = grid.sides()[axis] as i32;
        let lines = cells.iter().map(|cell| cell.0[axis]).sorted_unstable().dedup().collect_vec();
        let gaps = lines.into_iter().circular_tuple_windows();
        if let Some((_, first)) =
            gaps.max_by_key(|&(last, first)| (first - last - 1).rem_euclid(side))
        {
            cells.iter_mut().for_each(|(at, _)| at[axis] = (at[axis] - first).rem_euclid(side));
        }
    }
    cells
}

fn orbit_of(world: &World, cells: &[Cell], space: &Space) -> Result<Option<Orbit>> {
    let Some(figure) = Figure::of(cells, world.rule().planes()) else {
        return Ok(None);
    };
    let holds_together = Cycle::holds_together(space, &figure, MAX_PERIOD);
    let (interrupt, mut updates) = (world.interrupt().flag(), 0);
    let cycle = Cycle::find(space, &figure, MAX_PERIOD, |later| {
        let [width, height] = space.room.map_or(later.cells.size(), Grid::sides).map(u64::from);
        updates += width.next_multiple_of(64) * height * step_cost(world.rule());
        updates <= MAX_CELL_UPDATES && holds_together(later) && Error::if_set(interrupt).is_ok()
    });
    Error::if_set(interrupt)?;
    Ok(cycle.map(|cycle| Orbit::new(space, &figure, cycle)))
}

/// Whether an orbit on the plane is the same on the grid, until a ship has moved to an edge.
fn keeps_off_the_edges(grid: Grid, orbit: &Orbit) -> bool {
    let (range, reach) = (orbit.space.stepper.range(), orbit.space.stepper.reach());
    (0..2).filter(|&axis| grid.sides()[axis] != 0).all(|axis| {
        let ([first, last], side) = (orbit.span.map(|at| at[axis]), grid.sides()[axis] as i32);
        match grid.wraps() {
            true => last - first + reach < side,
            false if grid.is_twisted() => first >= range && last + range < side,
            false => first >= 0 && last < side,
        }
    })
}

pub(super) fn measure(orbit: &Orbit, species: &Species) -> Identification {
    let Cycle { period, shift } = orbit.cycle;
    let kind = match period {
        _ if orbit.cycle.moves() => PatternKind::Ship,
        1 => PatternKind::StillLife,
        _ => PatternKind::Oscillator,
    };
    let (mut least, mut most, mut largest) = (u64::MAX, 0, [0; 2]);
    for phase in orbit.phases() {
        let (population, size) = (phase.cells.population(), phase.cells.size());
        (least, most) = (least.min(population), most.max(population));
        largest = [0, 1].map(|axis| largest[axis].max(size[axis]));
    }
    let size = if kind == PatternKind::Ship { largest } else { size_of_span(orbit.span) };
    Identification {
        kind,
        period: Some(period),
        displacement: orbit.cycle.moves().then_some(shift),
        modulus: Some(modulus(orbit)),
        heat: Some(heat(orbit)),
        volatility: (kind == PatternKind::Oscillator).then(|| volatility(orbit)),
        population: Some([least, most]),
        bounding_box: Some(size.map(u64::from)),
        apgcode: Some(species.apgcode.clone()),
        // In place of a name, the census says why other codes hold no cells.
        name: species.to_object(1).name.filter(|_| species.apgcode.starts_with('x')),
    }
}

/// A span is the first and the last column and row of a box.
pub(super) fn size_of_span([first, last]: [[i32; 2]; 2]) -> [u32; 2] {
    difference(last, first).map(|cells| cells as u32 + 1)
}

/// The figure in a box that holds it.
pub(super) fn drawn_in(span: [[i32; 2]; 2], figure: &Figure) -> Bitmap {
    let ([width, height], [left, top]) = (size_of_span(span), difference(figure.corner, span[0]));
    let mut canvas = Bitmap::new(width, height, figure.cells.planes());
    canvas.replace(left as u32, top as u32, &figure.cells);
    canvas
}

/// The cells whose states differ in two bitmaps of one size, as words in reading order.
pub(super) fn differences<'a>(a: &'a Bitmap, b: &'a Bitmap) -> impl Iterator<Item = u64> + 'a {
    iproduct!(0..a.height(), 0..a.row_words()).map(|(row, index)| {
        (0..a.planes())
            .fold(0, |all, plane| all | (a.row(plane, row)[index] ^ b.row(plane, row)[index]))
    })
}

fn count_cells(words: impl Iterator<Item = u64>) -> u64 {
    words.map(|word| u64::from(word.count_ones())).sum()
}

fn heat(orbit: &Orbit) -> f64 {
    let Figure { corner, cells } = orbit.first().clone();
    let again = Cow::Owned(Figure { corner: sum(corner, orbit.cycle.shift), cells });
    let changes = orbit.phases().chain([again]).tuple_windows().map(|(now, next)| {
        let span = span_of(now.span().into_iter().chain(next.span())).unwrap_or_default();
        count_cells(differences(&drawn_in(span, &now), &drawn_in(span, &next)))
    });
    changes.sum::<u64>() as f64 / f64::from(orbit.cycle.period)
}

/// The *rotor* is the cells that change, and the *stator* those that are always alive in one state.
fn volatility(orbit: &Orbit) -> f64 {
    let first = drawn_in(orbit.span, orbit.first());
    let mut rotor = vec![0; first.height() as usize * first.row_words()];
    for phase in orbit.phases().map(|phase| drawn_in(orbit.span, &phase)) {
        rotor.iter_mut().zip(differences(&first, &phase)).for_each(|(all, word)| *all |= word);
    }
    let live = iproduct!(0..first.height(), 0..first.row_words());
    let both = live.zip(&rotor).map(|((row, index), rotor)| first.live_word(index, row) | rotor);
    count_cells(rotor.iter().copied()) as f64 / count_cells(both) as f64
}

fn modulus(orbit: &Orbit) -> u32 {
    let first = orbit.first();
    let images = orbit.space.stepper.symmetries.iter().filter_map(|symmetry| {
        let cells = first.cells().map(|(at, state)| (symmetry.apply(at), state)).collect_vec();
        Figure::of(&cells, first.cells.planes())
    });
    let images = images.collect_vec();
    let is_image = |phase: &Figure| images.iter().any(|image| image.cells == phase.cells);
    let found = orbit.phases().zip(0..).skip(1).find(|(phase, _)| is_image(phase));
    found.map_or(orbit.cycle.period, |(_, generation)| generation)
}
