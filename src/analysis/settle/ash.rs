//! A world of still lifes, oscillators and ships that never collide, at any time before or after.

use std::ops::RangeInclusive;

use itertools::Itertools;
use num_integer::Integer;

use super::search::primes_of;
use crate::analysis::census::{Census, Examiner};
use crate::analysis::clusters::Offset;
use crate::analysis::field::{Field, Spot, moved};
use crate::analysis::figure::{Cell, Figure, Orbit, span_of, sum};
use crate::geometry::Grid;

/// The proof is given up after so many looks at a pair of objects, or at a generation of a pass.
const MAX_LOOKS: u64 = 1 << 26;
const LOOKS_PER_GENERATION: u64 = 1 << 7;

/// Up to this, no product of a distance, a speed and a time overflows.
const MAX_DISTANCE: i128 = 1 << 72;

/// In generations from the census.
type Time = i128;

/// A group that comes again as a whole.
struct Body<'a> {
    origin: Spot,
    orbit: &'a Orbit,
    /// Of its envelope.
    span: [Offset; 2],
}

impl Body<'_> {
    fn period(&self) -> Time {
        self.orbit.phases.len() as Time
    }

    fn at(&self, time: Time) -> (Spot, &Figure) {
        let (laps, phase) = time.div_mod_floor(&self.period());
        let origin = moved(self.origin, self.orbit.shift.map(|cells| laps * i128::from(cells)));
        (origin, &self.orbit.phases[phase as usize])
    }
}

/// How a ship moves past another body along one axis. They are near while `speed * time` is in
/// `near`, or on a torus a multiple of `lap` from it.
struct Approach {
    speed: i128,
    near: [i128; 2],
    lap: i128,
}

impl Approach {
    fn of(ship: &Body, other: &Body, axis: usize, side: u32, reach: i32) -> Self {
        let [own, its] = [ship, other].map(|body| i128::from(body.orbit.shift[axis]));
        let (unit, slack) =
            (ship.period() * other.period(), i128::from(reach) + own.abs() + its.abs());
        let gap = |end: usize| {
            other.origin[axis] - ship.origin[axis]
                + i128::from(other.span[end][axis] - ship.span[1 - end][axis])
        };
        Self {
            speed: own * other.period() - its * ship.period(),
            near: [(gap(0) - slack) * unit, (gap(1) + slack) * unit],
            lap: i128::from(side) * unit,
        }
    }

    /// The laps in which they are near at some of these times.
    fn laps(&self, times: &RangeInclusive<Time>) -> RangeInclusive<i128> {
        let [a, b] = [times.start(), times.end()].map(|time| self.speed * time);
        let [behind, ahead] = [a.min(b) - self.near[1], a.max(b) - self.near[0]];
        match self.lap {
            0 => 0..=-i128::from(behind > 0 || ahead < 0),
            lap => Integer::div_ceil(&behind, &lap)..=Integer::div_floor(&ahead, &lap),
        }
    }

    /// The speed is not 0.
    fn times(&self, lap: i128) -> RangeInclusive<Time> {
        let [a, b] = self.near.map(|gap| Integer::div_floor(&(gap + lap * self.lap), &self.speed));
        a.min(b)..=a.max(b) + 1
    }
}

/// When a body may be near a ship, unless it goes along with it.
type Pass<'a> = (Option<RangeInclusive<Time>>, &'a Body<'a>);

pub(super) struct Ash<'a> {
    grid: Grid,
    examiner: &'a Examiner,
    bodies: Vec<Body<'a>>,
    /// After this every body is in the same phase, and on a torus in the same place.
    cycle: Time,
}

impl<'a> Ash<'a> {
    /// Nothing unless all groups come again, with ships only on the plane or a plain torus.
    pub fn of(census: &'a Census, examiner: &'a Examiner) -> Option<Self> {
        let (grid, mut bodies, mut cycle) = (census.grid, Vec::new(), 1);
        for placed in &census.groups {
            let orbit = placed.group.orbit.as_ref()?;
            let body = Body {
                origin: placed.origin,
                orbit,
                span: span_of(orbit.envelope.iter().copied())?,
            };
            let has_room = grid == Grid::PLANE || grid.wraps() && grid.is_finite();
            (!orbit.moves() || has_room).then_some(())?;
            for (side, cells) in grid.sides().into_iter().zip(orbit.shift) {
                let (side, cells) = (i128::from(side.max(1)), i128::from(cells));
                cycle = cycle.lcm(&(body.period() * side / side.gcd(&cells)));
                (cycle < MAX_DISTANCE).then_some(())?;
            }
            body.origin.iter().all(|at| at.abs() < MAX_DISTANCE).then_some(())?;
            bodies.push(body);
        }
        Some(Self { grid, examiner, bodies, cycle })
    }

    pub fn field_at(&self, time: Time) -> Field {
        let mut field = Field::new(self.grid, self.examiner.rule().planes());
        for (origin, phase) in self.bodies.iter().map(|body| body.at(time)) {
            phase.cells().for_each(|(offset, state)| field.set(moved(origin, offset), state));
        }
        field
    }

    /// On a torus, ships may take each other's places before any is back in its own.
    pub fn least_period(&self) -> u128 {
        let mut period = self.cycle;
        if self.grid.is_finite() && self.bodies.iter().any(|body| body.orbit.moves()) {
            let periods = self.bodies.iter().map(|body| body.period() as u32);
            let (now, factors) = (self.field_at(0), periods.chain(self.grid.sides()).unique());
            for prime in factors.flat_map(|factor| primes_of(factor.into())).unique() {
                let prime = Time::from(prime);
                while period % prime == 0 && self.field_at(period / prime) == now {
                    period /= prime;
                }
            }
        }
        period as u128
    }

    /// For how many generations, up to `past`, the bodies can have gone their ways undisturbed.
    /// Nothing unless they are sure to do so for ever.
    pub fn peace(&self, past: u64) -> Option<u64> {
        // On a torus the past is the future.
        let mut times = match self.grid.is_finite() {
            true => 0..=self.cycle,
            false => -Time::from(past)..=MAX_DISTANCE << 22,
        };
        let mut looks_left = MAX_LOOKS;
        for ship in self.bodies.iter().filter(|body| body.orbit.moves()) {
            let passes = self.passes(ship, &times, &mut looks_left)?;
            let companions = passes.iter().filter(|(near, _)| near.is_none());
            let together = companions.fold(ship.period(), |all, (_, body)| all.lcm(&body.period()));
            let spells =
                passes.iter().map(|(near, _)| near.clone().unwrap_or(0..=together)).dedup();
            for spell in spells.sorted_by_key(|spell| -spell.end()) {
                for time in (*spell.start().max(times.start())..=*spell.end()).rev() {
                    looks_left = looks_left.checked_sub(LOOKS_PER_GENERATION)?;
                    let is_near =
                        |(near, _): &&Pass| near.as_ref().is_none_or(|near| near.contains(&time));
                    if !self.is_undisturbed(
                        ship,
                        passes.iter().filter(is_near).map(|pass| pass.1),
                        time,
                    ) {
                        times = (time < 0).then_some(time + 1)?..=*times.end();
                        break;
                    }
                }
            }
        }
        Some(if self.grid.is_finite() { past } else { -times.start() as u64 })
    }

    fn passes(
        &self,
        ship: &Body,
        times: &RangeInclusive<Time>,
        looks_left: &mut u64,
    ) -> Option<Vec<Pass<'_>>> {
        let mut passes = Vec::new();
        for other in &self.bodies {
            *looks_left = looks_left.checked_sub(1)?;
            let mut axes = [0, 1].map(|axis| {
                Approach::of(ship, other, axis, self.grid.sides()[axis], self.examiner.reach())
            });
            // On so small a torus, a body may be near two copies of another.
            axes.iter()
                .all(|axis| axis.lap == 0 || axis.near[1] - axis.near[0] < axis.lap)
                .then_some(())?;
            axes.sort_by_key(|axis| -axis.speed.abs());
            let [lead, across] = axes;
            for lap in lead.laps(times).filter(|_| !std::ptr::eq(ship, other)) {
                *looks_left = looks_left.checked_sub(1)?;
                let near = (lead.speed != 0).then(|| lead.times(lap));
                let laps = across.laps(near.as_ref().unwrap_or(times));
                passes.extend((!laps.is_empty()).then_some((near, other)));
            }
        }
        Some(passes)
    }

    /// Whether the rule takes these bodies, together, to where each would go alone.
    fn is_undisturbed<'b>(
        &self,
        ship: &'b Body,
        near: impl Iterator<Item = &'b Body<'b>>,
        time: Time,
    ) -> bool {
        let (origin, mut cells) = (ship.at(time).0, [Vec::<Cell>::new(), Vec::new()]);
        for body in near.chain([ship]).unique_by(|&body| std::ptr::from_ref(body)) {
            let laps = [0, 1].map(|axis| {
                let middles =
                    body.span.iter().zip(ship.span).map(|(its, own)| its[axis] - own[axis]);
                let gap =
                    body.at(time).0[axis] - origin[axis] + i128::from(middles.sum::<i32>() / 2);
                let side = i128::from(self.grid.sides()[axis]);
                (gap + side / 2).checked_div_euclid(side).unwrap_or(0) * side
            });
            for (cells, (spot, phase)) in
                cells.iter_mut().zip([time, time + 1].map(|time| body.at(time)))
            {
                let by = [0, 1].map(|axis| (spot[axis] - origin[axis] - laps[axis]) as i32);
                cells.extend(phase.cells().map(|(offset, state)| (sum(offset, by), state)));
            }
        }
        let [now, next] = cells;
        let figure = Figure::of(&now, self.examiner.rule().planes(), u32::MAX);
        let figure = figure.filter(|figure| figure.is_made_of(now.into_iter()));
        let stepped = figure.and_then(|figure| self.examiner.plane().step(&figure));
        stepped.is_some_and(|stepped| stepped.is_made_of(next.into_iter()))
    }
}
