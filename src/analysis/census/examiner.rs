//! Finds out what a cluster is, and remembers it for the next of that shape.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::species::Species;
use super::{Group, Part, Placed, parts};
use crate::analysis::clusters::{Cluster, Offset};
use crate::analysis::field::{Field, Spot, locate, moved};
use crate::analysis::figure::{Cell, Figure, Orbit, Space, span_of, sum};
use crate::engine::cpu::single::SingleStepper;
use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::rule::Rule;
use crate::world::timeline::NEVER;

/// A cell near a seam takes a look at each within twice the range.
const MAX_RANGE: u32 = 20;

/// Of an object, in cells.
const MAX_SIDE: u32 = 512;

/// What needs the edges is stepped with so many times the range around it, on at most so many cells.
const CONFINED_MARGIN: i128 = 16;
const MAX_CONFINED_CELLS: u64 = 1 << 22;

/// What is remembered is forgotten at about this size.
const MAX_KNOWN_BYTES: u64 = 16 << 20;

pub(crate) struct Examiner {
    rule: Rule,
    is_isotropic: bool,
    stepper: SingleStepper,
    known: FxHashMap<Bitmap, Arc<Group>>,
    known_bytes: u64,
}

impl Examiner {
    pub fn check(rule: &Rule) -> Result<()> {
        let reason = match rule.range() {
            _ if rule.alternates() || !rule.keeps_empty() => {
                "empty space comes to life, so nothing stands alone".to_owned()
            }
            ..=MAX_RANGE => return Ok(()),
            _ => format!("its range is past the limit of {MAX_RANGE}"),
        };
        Err(Error::Invalid(format!("there is no census under {rule}: {reason}")))
    }

    pub fn new(rule: &Rule) -> Result<Self> {
        Self::check(rule)?;
        Ok(Self {
            rule: rule.clone(),
            is_isotropic: rule.is_isotropic(),
            stepper: SingleStepper::new(rule),
            known: FxHashMap::default(),
            known_bytes: 0,
        })
    }

    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    pub(in crate::analysis) fn plane(&self) -> Space<'_> {
        Space { rule: &self.rule, stepper: &self.stepper, grid: None }
    }

    /// Cells that are farther apart than this have no neighbour in common.
    pub(in crate::analysis) fn reach(&self) -> i32 {
        2 * self.rule.range() as i32
    }

    /// Also gives its live cells, from the group's origin, if they can lie on the plane.
    /// Nothing if it has only links.
    pub(super) fn examine(
        &mut self,
        field: &Field,
        cluster: &Cluster,
    ) -> Option<(Placed, Option<Figure>)> {
        let (grid, seed) = (field.grid, cluster.seed);
        let cell = |&offset: &Offset| {
            Some((offset, field.state(locate(grid, moved(seed, offset))?)))
                .filter(|cell| cell.1 != 0)
        };
        let cells: Vec<Cell> = cluster.offsets.iter().filter_map(cell).collect();
        (cells.is_empty() == cluster.offsets.is_empty()).then_some(())?;
        let unsettled = |is_too_large: bool| Placed {
            origin: seed,
            group: Group::unsettled(is_too_large, [[0; 2]; 2]).into(),
        };
        // A mirrored copy of the grid follows the mirrored rule.
        let is_turned = cluster.crosses_a_seam && grid.turns_patterns() && !self.is_isotropic;
        if is_turned || cluster.is_a_ring(grid, self.reach()) {
            return Some((
                self.confined(grid, seed, &cells).unwrap_or_else(|| unsettled(false)),
                None,
            ));
        }
        let Some(figure) = Figure::of(&cells, field.planes(), MAX_SIDE) else {
            return Some((unsettled(true), None));
        };
        let origin = moved(seed, figure.corner);
        let figure = Figure { corner: [0; 2], ..figure };
        let placed = Placed { origin, group: self.on_the_plane(&figure) };
        let is_inside = |offset: Offset| locate(grid, moved(origin, offset)).is_some();
        let margin = CONFINED_MARGIN as i32 * self.rule.range() as i32;
        let placed = match &placed.group.orbit {
            _ if grid.topology != Topology::Bounded => placed,
            Some(orbit) if orbit.moves() || orbit.envelope.iter().all(|&at| is_inside(at)) => {
                placed
            }
            Some(_) => self.confined(grid, seed, &cells).unwrap_or_else(|| unsettled(false)),
            None if is_inside([-margin; 2]) && is_inside(sum(figure.span()[1], [margin; 2])) => {
                placed
            }
            None => self.confined(grid, seed, &cells).unwrap_or(placed),
        };
        let corner = [0, 1].map(|axis| (origin[axis] - placed.origin[axis]) as i32);
        Some((placed, Some(Figure { corner, ..figure })))
    }

    fn on_the_plane(&mut self, figure: &Figure) -> Arc<Group> {
        if let Some(group) = self.known.get(&figure.cells) {
            return Arc::clone(group);
        }
        let (space, orbit) = (self.plane(), self.plane().orbit(figure));
        let part =
            |orbit: &Orbit| Part::of(orbit, Species::of(orbit, &self.rule, self.is_isotropic));
        let apart = match &orbit {
            Some(orbit) => parts::split(space, orbit),
            None => parts::passers(space, figure),
        };
        let group = Arc::new(match (apart, &orbit) {
            (Some(apart), _) => Group { parts: apart.iter().map(part).collect(), orbit },
            (None, Some(whole)) => Group { parts: vec![part(whole)], orbit },
            (None, None) => Group::unsettled(false, figure.span()),
        });
        let phases = group.orbit.as_ref().map_or(1, |orbit| orbit.phases.len() as u64 + 1);
        self.known_bytes += phases * (figure.cells.bytes() + size_of::<Group>() as u64);
        if self.known_bytes > MAX_KNOWN_BYTES {
            (self.known, self.known_bytes) = Default::default();
        }
        self.known.insert(figure.cells.clone(), Arc::clone(&group));
        group
    }

    /// Steps cells that lean on a dead edge, or go round the grid, on as much of it as they need.
    fn confined(&mut self, grid: Grid, seed: Spot, cells: &[Cell]) -> Option<Placed> {
        let range = self.rule.range();
        let (span, margin) =
            (span_of(cells.iter().map(|cell| cell.0))?, CONFINED_MARGIN * i128::from(range));
        let [first, last] = span.map(|offset| moved(seed, offset));
        let [columns, rows] = [0, 1].map(|axis| match i128::from(grid.sides()[axis]) {
            0 => first[axis] - margin..last[axis] + margin,
            side if grid.topology != Topology::Bounded => 0..side,
            side => (first[axis] - margin).max(0)..(last[axis] + margin).min(side),
        });
        let (origin, [width, height]) = (
            [columns.start, rows.start],
            [columns, rows].map(|cells| (cells.end - cells.start) as u32),
        );
        let room = Some(Grid { width, height, ..grid })
            .filter(|room| room.cell_count() <= MAX_CONFINED_CELLS)?;
        let in_room = |&(offset, state): &Cell| {
            let spot = locate(grid, moved(seed, offset))?;
            Some(([0, 1].map(|axis| (spot[axis] - origin[axis]) as i32), state))
        };
        let cells: Vec<Cell> = cells.iter().filter_map(in_room).collect();
        let (space, planes) = (Space { grid: Some(room), ..self.plane() }, self.rule.planes());
        let orbit = space.orbit(&Figure::of(&cells, planes, u32::MAX)?)?;
        let sees_no_false_edge = |offset: Offset| {
            let spot = |offset: Offset| locate(grid, moved(origin, offset));
            spot(offset) == locate(room, offset.map(Into::into)).map(|at| moved(origin, at))
        };
        let [first, last] = span_of(orbit.envelope.iter().copied())?;
        let ends = [0, 1].map(|axis| [(axis, first, -(range as i32)), (axis, last, range as i32)]);
        let mut beyond = ends.into_iter().flatten().map(|(axis, mut offset, by)| {
            offset[axis] += by;
            offset
        });
        beyond.all(sees_no_false_edge).then_some(())?;
        let parts = match parts::split(space, &orbit) {
            None => vec![Part::of(&orbit, Species::confined(&orbit))],
            Some(apart) => apart.iter().flat_map(|part| self.alone(grid, origin, part)).collect(),
        };
        Some(Placed { origin, group: Group { orbit: Some(orbit), parts }.into() })
    }

    /// One object of a confined group may well live on the plane.
    fn alone(&mut self, grid: Grid, origin: Spot, orbit: &Orbit) -> Vec<Part> {
        let mut field = Field::new(grid, self.rule.planes());
        orbit.phases[0].cells().for_each(|(offset, state)| field.set(moved(origin, offset), state));
        let groups = self.census(&field, &NEVER).map(|census| census.groups).unwrap_or_default();
        let from_origin = |placed: &Placed, part: &Part| {
            let by = [0, 1].map(|axis| (placed.origin[axis] - origin[axis]) as i32);
            Part { species: Arc::clone(&part.species), span: part.span.map(|at| sum(at, by)) }
        };
        let parts = groups
            .iter()
            .flat_map(|placed| placed.group.parts.iter().map(|part| from_origin(placed, part)));
        parts.collect()
    }
}
