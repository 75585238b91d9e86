//! Examines each cluster as it is now, and those of one velocity together if they ever come near.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::examiner::{Examiner, Verdict};
use super::group::Placed;
use super::specimen::cells_of;
use crate::analysis::clusters::{Cluster, Clusters};
use crate::analysis::field::{Field, Layer, locate, moved};
use crate::analysis::figure::{Cell, offsets_of};
use crate::analysis::orbit::MAX_PERIOD;
use crate::analysis::traffic::{Body, Traffic};
use crate::error::{Error, Result};
use crate::geometry::Grid;

/// A longer period is left to the pursuit, since chaos would take that long to refute.
pub(super) const SHORT_PERIOD: u32 = 32;

/// Ships are in doubt after so many looks at a pair of objects, and so many more for each object.
const LOOKS: u64 = 1 << 22;
const LOOKS_PER_BODY: u64 = 1 << 5;

pub(super) struct Survey {
    pub grid: Grid,
    pub groups: Vec<Placed>,
    /// The cells of the clusters that have not been found to come again.
    pub restless: Layer,
    /// How many they are, if each shape counts once.
    pub disorder: u64,
    shapes: FxHashSet<u64>,
}

impl Survey {
    /// Of a field, and of objects that have been taken out of it. Nothing if it has more disorder
    /// than this, which a cluster that is too large has unless there is no bound.
    pub fn new(
        examiner: &mut Examiner,
        field: &Field,
        taken: Vec<Placed>,
        most_disorder: u64,
        cancelled: &AtomicBool,
    ) -> Result<Option<Self>> {
        let (grid, restless, shapes) = (field.grid, Layer::default(), FxHashSet::default());
        let mut survey = Self { grid, groups: Vec::new(), restless, disorder: 0, shapes };
        let mut clusters = Clusters::new(field.live(), grid, examiner.stepper.reach());
        clusters.stops_when_too_large = most_disorder < u64::MAX;
        for cluster in clusters {
            Error::if_set(cancelled)?;
            let cells = cells_of(field, &cluster);
            survey.add(examiner.examine(grid, &cluster, &cells, SHORT_PERIOD), &cluster, &cells);
            if survey.disorder > most_disorder {
                return Ok(None);
            }
        }
        let first_taken = survey.groups.len();
        survey.groups.extend(taken);
        let mut classes: BTreeMap<[i32; 3], Vec<usize>> = BTreeMap::new();
        for (index, body) in survey.bodies() {
            classes.entry(body.orbit.cycle.velocity()).or_default().push(index);
        }
        let mut replaced = FxHashSet::default();
        for members in classes.values() {
            survey.join_neighbours(examiner, members, first_taken, &mut replaced, cancelled)?;
        }
        let mut indexes = 0..;
        survey.groups.retain(|_| indexes.next().is_some_and(|index| !replaced.contains(&index)));
        Ok(Some(survey))
    }

    fn bodies(&self) -> impl Iterator<Item = (usize, Body<'_>)> {
        self.groups.iter().enumerate().filter_map(|(index, placed)| Some((index, placed.body()?)))
    }

    fn add(&mut self, verdict: Verdict, cluster: &Cluster, cells: &[Cell]) {
        match verdict {
            Verdict::Periodic(_) => {}
            Verdict::TooLarge => self.disorder = u64::MAX,
            Verdict::Restless => {
                let is_new = self.shapes.insert(FxBuildHasher.hash_one(cells));
                self.disorder =
                    self.disorder.saturating_add(if is_new { cells.len() as u64 } else { 0 });
                cells
                    .iter()
                    .for_each(|cell| self.restless.place(self.grid, cluster.seed, (cell.0, 1)));
            }
        }
        self.groups.push(verdict.into_group(cluster, cells));
    }

    /// Replaces groups of one velocity by their whole wherever their envelopes touch.
    fn join_neighbours(
        &mut self,
        examiner: &mut Examiner,
        members: &[usize],
        first_taken: usize,
        replaced: &mut FxHashSet<usize>,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let grid = self.grid;
        let (mut field, mut envelopes) =
            (Field::new(grid, examiner.rule().planes()), Layer::default());
        let (mut owners, mut seeds, mut moves) = (FxHashMap::default(), Vec::new(), false);
        for (index, placed) in members.iter().map(|&index| (index, &self.groups[index])) {
            let (Some(Body { origin, orbit, .. }), Some(spot)) =
                (placed.body(), placed.spots(grid).next())
            else {
                continue;
            };
            field.place(origin, orbit.first());
            orbit.envelope.iter().for_each(|&word| envelopes.place(grid, origin, word));
            owners.insert(spot, (index, orbit.cycle.period));
            moves = orbit.cycle.moves();
            // Clusters that never change are known to lie apart.
            seeds.extend((orbit.cycle.period > 1 || index >= first_taken).then_some(spot));
        }
        let mut clusters = Clusters::new(envelopes.clone(), grid, examiner.stepper.reach());
        for cluster in seeds.into_iter().filter_map(|seed| clusters.around(seed)) {
            Error::if_set(cancelled)?;
            let spots =
                cluster.offsets.iter().filter_map(|&at| locate(grid, moved(cluster.seed, at)));
            let joined: Vec<(usize, u32)> = match cluster.offsets.is_empty() {
                true => owners.values().copied().collect(),
                false => spots.filter_map(|spot| owners.get(&spot).copied()).collect(),
            };
            // One that stays may touch itself across the grid.
            if joined.len() == 1 && (moves || !cluster.crosses_a_seam) {
                continue;
            }
            let mut periods = joined.iter().map(|member| member.1);
            let period = periods.try_fold(1, |all: u32, period| {
                Some(all.lcm(&period)).filter(|&all| all <= MAX_PERIOD)
            });
            let cells = cells_of(&field, &cluster);
            let verdict = period
                .map_or(Verdict::TooLarge, |most| examiner.examine(grid, &cluster, &cells, most));
            // A whole that does something new might touch yet others. The pursuit brings it here again.
            let keeps_its_place = |Body { origin, orbit, .. }: Body| {
                let offsets = orbit.envelope.iter().flat_map(|&word| offsets_of(word));
                let own = self.groups[joined[0].0].body().map(|body| body.orbit.cycle.velocity());
                own == Some(orbit.cycle.velocity())
                    && offsets
                        .map(|at| locate(grid, moved(origin, at)))
                        .all(|spot| spot.is_some_and(|spot| envelopes.has(spot)))
            };
            let verdict = match verdict {
                Verdict::Periodic(whole) if whole.body().is_some_and(keeps_its_place) => {
                    Verdict::Periodic(whole)
                }
                Verdict::Periodic(_) | Verdict::Restless if !moves => Verdict::Restless,
                _ => {
                    joined.iter().for_each(|member| self.groups[member.0].is_crowded = true);
                    continue;
                }
            };
            replaced.extend(joined.iter().map(|member| member.0));
            self.add(verdict, &cluster, &cells);
        }
        Ok(())
    }

    /// The groups that may be disturbed within the longest period, and so be parts of something larger.
    pub fn doubtful(&self) -> Vec<&Placed> {
        let (indexes, bodies): (Vec<usize>, Vec<Body>) = self.bodies().unzip();
        let mut traffic =
            Traffic::new(self.grid, &bodies, LOOKS + LOOKS_PER_BODY * bodies.len() as u64);
        let is_doubtful = |traffic: &mut Traffic, ship: usize| {
            !matches!(traffic.disturbance(ship, &(0..=MAX_PERIOD.into())), Ok(None))
        };
        let ships = traffic.ships().filter(|&ship| is_doubtful(&mut traffic, ship));
        ships.map(|ship| &self.groups[indexes[ship]]).collect_vec()
    }
}
