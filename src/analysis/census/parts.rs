//! Tells objects that merely stand close from those that need each other.

use itertools::Itertools;

use crate::analysis::clusters::Clusters;
use crate::analysis::field::Layer;
use crate::analysis::figure::{Cell, Figure, Orbit, Space, sum};
use crate::geometry::Grid;

/// The search for a way to split a figure ends when it has tried so many cells in all.
const MAX_TRIED_CELLS: u64 = 1 << 20;

/// The parts of a figure whose cells are neighbours.
fn islands(space: Space, figure: &Figure) -> Vec<Figure> {
    let mut layer = Layer::default();
    figure.offsets().for_each(|offset| _ = layer.add(offset.map(Into::into), 1));
    let clusters = Clusters::new(layer, Grid::PLANE, space.rule.range() as i32);
    let cells = clusters.map(|cluster| {
        let offsets =
            cluster.offsets.into_iter().map(|at| sum(cluster.seed.map(|at| at as i32), at));
        offsets.map(|offset| (offset, figure.state(offset))).collect::<Vec<Cell>>()
    });
    cells.filter_map(|cells| Figure::of(&cells, figure.cells.planes(), u32::MAX)).collect()
}

fn joined<'a>(space: Space, figures: impl Iterator<Item = &'a Figure>) -> Option<Figure> {
    let cells: Vec<Cell> = figures.flat_map(Figure::cells).collect();
    Figure::of(&cells, space.rule.planes(), u32::MAX)
}

/// The orbits of the parts, if each has one and for so many generations does in the whole what it
/// would do alone.
fn apart(space: Space, whole: &Figure, parts: &[Figure], generations: usize) -> Option<Vec<Orbit>> {
    let (mut whole, mut later) = (whole.clone(), parts.to_vec());
    for _ in 0..generations {
        later = later.iter().map(|part| space.step(part)).collect::<Option<_>>()?;
        whole = space
            .step(&whole)
            .filter(|whole| whole.is_made_of(later.iter().flat_map(Figure::cells)))?;
    }
    parts.iter().map(|part| space.orbit(part)).collect()
}

/// The objects of a figure that does not come again as a whole, as when a ship passes a still life.
pub(super) fn passers(space: Space, figure: &Figure) -> Option<Vec<Orbit>> {
    /// A glider is then a cell farther on.
    const UNDISTURBED_GENERATIONS: usize = 4;
    let islands = Some(islands(space, figure)).filter(|islands| islands.len() > 1)?;
    apart(space, figure, &islands, UNDISTURBED_GENERATIONS)
}

/// The smallest objects that make up an orbit. Nothing if it is one.
pub(super) fn split(space: Space, orbit: &Orbit) -> Option<Vec<Orbit>> {
    let (mut rest, period) = (orbit.phases[0].clone(), orbit.phases.len());
    let mut islands = Some(islands(space, &rest)).filter(|islands| islands.len() > 1)?;
    let split = |whole: &Figure, parts: &[Figure]| {
        let keeps_step = |part: &Orbit| period.is_multiple_of(part.phases.len());
        apart(space, whole, parts, period).filter(|orbits| orbits.iter().all(keeps_step))
    };
    if let Some(orbits) = split(&rest, &islands) {
        return Some(orbits);
    }
    let mut tries = 0..MAX_TRIED_CELLS / rest.cells.population();
    let (mut found, mut count) = (Vec::new(), 1);
    while 2 * count <= islands.len() && !tries.is_empty() {
        let choices = (0..islands.len()).combinations(count).zip(&mut tries);
        let peeled = choices.map(|(chosen, _)| chosen).find_map(|chosen| {
            let [part, others] = [true, false].map(|is_chosen| {
                let indexes =
                    (0..islands.len()).filter(|index| chosen.contains(index) == is_chosen);
                joined(space, indexes.map(|index| &islands[index]))
            });
            Some((split(&rest, &[part?, others?])?, chosen))
        });
        let Some((orbits, chosen)) = peeled else {
            count += 1;
            continue;
        };
        // The last of them is split further.
        found.pop();
        rest = orbits[1].phases[0].clone();
        found.extend(orbits);
        chosen.into_iter().rev().for_each(|index| _ = islands.remove(index));
    }
    Some(found).filter(|found| !found.is_empty())
}
