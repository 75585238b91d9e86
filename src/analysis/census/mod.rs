//! Splits a world into objects, and counts them.
//!
//! Cells that share a neighbour are a cluster, and each cluster is stepped by itself. One that comes
//! again *links* all cells that it ever has, which may join it to others. One that does not is tried
//! together with what it would run into. When the links stop growing, each cluster is a *group* that
//! nothing near it can disturb, and is split into the smallest parts that do without each other.

mod examiner;
mod names;
mod parts;
mod species;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use itertools::iproduct;
use rustc_hash::{FxHashMap, FxHashSet};

use super::clusters::{Clusters, Offset};
use super::field::{Field, Layer, Spot, locate, moved};
use super::figure::{Orbit, span_of};
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::world::World;
use crate::world::timeline::NEVER;
pub(crate) use examiner::Examiner;
pub(crate) use species::Species;
pub use species::{Object, ObjectKind};

/// Restless clusters are followed for 4 generations, and for twice as many in each further round.
const MAX_ROUNDS: usize = 16;

/// Chaos only grows from round to round. So after the first two, which the common oscillators need,
/// they end when the different shapes that have been followed cover so many cells.
const SURE_ROUNDS: usize = 2;
const MAX_SHAPE_CELLS: u64 = 1 << 19;

/// No trail leads to the sparks behind a ship, so later rounds also take in what merely lies near.
const TIGHT_ROUNDS: usize = 5;
const SLACK_STEP: i32 = 4;
const MAX_SLACK: i32 = 16;

/// One object.
pub(super) struct Part {
    species: Arc<Species>,
    /// Its first and last column and row, from the group's origin.
    span: [Offset; 2],
}

impl Part {
    fn of(orbit: &Orbit, species: Species) -> Self {
        let envelope = span_of(orbit.envelope.iter().copied()).filter(|_| !orbit.moves());
        Self { species: species.into(), span: envelope.unwrap_or(orbit.phases[0].span()) }
    }
}

pub(super) struct Group {
    /// Present if the group comes again as a whole.
    pub orbit: Option<Orbit>,
    parts: Vec<Part>,
}

impl Group {
    fn unsettled(is_too_large: bool, span: [Offset; 2]) -> Self {
        let species = Species::unsettled(is_too_large).into();
        Self { orbit: None, parts: vec![Part { species, span }] }
    }
}

pub(super) struct Placed {
    pub origin: Spot,
    pub group: Arc<Group>,
}

pub(crate) struct Census {
    pub(super) grid: Grid,
    pub(super) groups: Vec<Placed>,
}

/// An object, with the spots at two corners of its bounding box.
pub(crate) type Sighting<'a> = (&'a Arc<Species>, [Spot; 2]);

#[derive(Default)]
pub(crate) struct Tally(pub BTreeMap<Species, u64>);

impl Tally {
    /// The commonest first.
    pub fn objects(&self) -> Vec<Object> {
        let mut all: Vec<Object> =
            self.0.iter().map(|(species, &count)| species.counted(count)).collect();
        all.sort_by_key(|object| std::cmp::Reverse(object.count));
        all
    }
}

impl Census {
    /// Across a seam, a box goes on outside the grid.
    pub fn sightings(&self) -> impl Iterator<Item = Sighting<'_>> {
        self.groups.iter().flat_map(|Placed { origin, group }| {
            group.parts.iter().map(|part| (&part.species, part.span.map(|at| moved(*origin, at))))
        })
    }

    pub fn tally(&self) -> Tally {
        let mut counts: FxHashMap<&Species, u64> = FxHashMap::default();
        self.sightings().for_each(|(species, _)| *counts.entry(species).or_default() += 1);
        Tally(counts.into_iter().map(|(species, count)| (species.clone(), count)).collect())
    }
}

/// Returns whether any link is new.
fn link(
    links: &mut Layer,
    grid: Grid,
    origin: Spot,
    offsets: impl Iterator<Item = Offset>,
) -> bool {
    let spots = offsets.filter_map(|offset| locate(grid, moved(origin, offset)));
    spots.fold(false, |is_new, spot| links.add(spot, 1) | is_new)
}

impl Examiner {
    pub fn census(&mut self, field: &Field, cancelled: &AtomicBool) -> Result<Census> {
        let (grid, mut links) = (field.grid, field.live());
        loop {
            let (mut groups, mut restless, mut has_grown) = (Vec::new(), Vec::new(), false);
            for cluster in Clusters::new(links.clone(), grid, self.reach()) {
                Error::if_set(cancelled)?;
                let Some((placed, _)) = self.examine(field, &cluster) else {
                    continue;
                };
                match &placed.group.orbit {
                    Some(orbit) if orbit.phases.len() == 1 || orbit.moves() => {}
                    Some(orbit) => {
                        has_grown |=
                            link(&mut links, grid, placed.origin, orbit.envelope.iter().copied());
                    }
                    None => restless.extend((!cluster.offsets.is_empty()).then_some(cluster.seed)),
                }
                groups.push(placed);
            }
            if !has_grown && !self.link_restless(field, &mut links, restless, cancelled)? {
                return Ok(Census { grid, groups });
            }
        }
    }

    /// Of the smallest object whose box holds a spot, if there are live cells near that.
    pub fn species_near(&mut self, field: &Field, spot: Spot) -> Result<Option<Species>> {
        const NEAR: i32 = 3;
        let around = iproduct!(-NEAR..=NEAR, -NEAR..=NEAR)
            .filter_map(|(x, y)| locate(field.grid, moved(spot, [x, y])));
        if around.into_iter().all(|near| field.state(near) == 0) {
            return Ok(None);
        }
        let census = self.census(field, &NEVER)?;
        let holds = |(_, [first, last]): &Sighting| {
            let mut spots = iproduct!(first[0]..=last[0], first[1]..=last[1]);
            spots.any(|(x, y)| locate(field.grid, [x, y]) == Some(spot))
        };
        let size = |(_, [first, last]): &Sighting| last[0] - first[0] + last[1] - first[1];
        Ok(census
            .sightings()
            .filter(holds)
            .min_by_key(size)
            .map(|(species, _)| (**species).clone()))
    }

    /// Links the clusters at these seeds to those with which they come again, as a shuttle does with
    /// its blocks. Returns whether any link is new.
    fn link_restless(
        &mut self,
        field: &Field,
        links: &mut Layer,
        mut seeds: Vec<Spot>,
        cancelled: &AtomicBool,
    ) -> Result<bool> {
        if seeds.is_empty() {
            return Ok(false);
        }
        let (grid, mut trails, mut has_grown) = (field.grid, links.clone(), false);
        let (mut shapes, mut shape_cells) = (FxHashSet::default(), 0);
        for round in 1..=MAX_ROUNDS {
            let slack = (SLACK_STEP * round.saturating_sub(TIGHT_ROUNDS) as i32).min(MAX_SLACK);
            let is_the_last = round >= SURE_ROUNDS && shape_cells > MAX_SHAPE_CELLS;
            let mut clusters = Clusters::new(trails.clone(), grid, self.reach() + slack);
            for cluster in
                std::mem::take(&mut seeds).into_iter().filter_map(|seed| clusters.around(seed))
            {
                Error::if_set(cancelled)?;
                let Some((Placed { origin, group }, figure)) = self.examine(field, &cluster) else {
                    continue;
                };
                if let Some(orbit) = &group.orbit {
                    // What a ship has left behind is joined to it by the period before.
                    for origin in [origin, moved(origin, orbit.shift.map(|cells| -cells))] {
                        has_grown |= link(links, grid, origin, orbit.envelope.iter().copied());
                    }
                } else if let Some(figure) = figure.filter(|_| !is_the_last) {
                    if shapes.insert(figure.cells.clone()) {
                        shape_cells += u64::from(figure.cells.width() * figure.cells.height());
                    }
                    let (mut is_longer, mut future) = (false, self.plane().future(&figure));
                    for later in future.by_ref().take(2 << round) {
                        is_longer |= link(&mut trails, grid, origin, later.offsets());
                    }
                    seeds.extend((is_longer || future.next().is_some()).then_some(cluster.seed));
                }
            }
            if seeds.is_empty() || is_the_last {
                break;
            }
        }
        Ok(has_grown)
    }
}

impl World {
    /// The objects of the world, the commonest first. Those that merely stand close are counted apart.
    ///
    /// An object has a period of at most 1024 and is at most 512 cells across; all else is
    /// [`ObjectKind::Unsettled`]. It is an error if the rule brings empty space to life.
    ///
    /// ```
    /// use toruslife::{Pattern, World};
    ///
    /// let mut world = World::infinite()?;
    /// world.place(&Pattern::named("r-pentomino")?, 0, 0)?;
    /// world.advance(1103)?;
    /// let objects = world.census()?;
    /// assert_eq!((objects[0].name, objects[0].count), (Some("block"), 8));
    /// assert_eq!((objects[1].apgcode.as_str(), objects[1].count), ("xq4_153", 6));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn census(&self) -> Result<Vec<Object>> {
        Ok(Examiner::new(self.rule())?.census(&Field::of(self)?, &NEVER)?.tally().objects())
    }
}
