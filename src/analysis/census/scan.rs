//! Examines each cluster as it is now, and those of one velocity together if they ever come near.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::classifier::{Classification, ObjectClassifier};
use super::group::PlacedGroup;
use super::isolate::cells_of;
use crate::analysis::clusters::{CellCluster, ClusterFinder};
use crate::analysis::collisions::{CollisionChecker, PeriodicBody};
use crate::analysis::figure::{Cell, offsets_of};
use crate::analysis::orbit::MAX_PERIOD;
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::pattern::tile_map::{CellPos, CellSet, TileMap, locate, moved};

/// A longer period is left to the evolution search, since chaos would take that long to refute.
pub(super) const SHORT_PERIOD: u32 = 32;

/// Ships count as uncertain after this many checks of a pair, plus this many for each object.
const CHECKS: u64 = 1 << 22;
const CHECKS_PER_BODY: u64 = 1 << 5;

#[derive(Clone)]
pub(super) struct ClusterScan {
    pub grid: Grid,
    pub groups: Vec<PlacedGroup>,
    /// The cells of the clusters that have not been found to repeat.
    pub aperiodic: CellSet,
    /// How many they are, if each shape counts once. A cluster that is too large counts as the
    /// most.
    pub chaos: u64,
    shapes: FxHashSet<u64>,
}

impl ClusterScan {
    /// Returns `None` if the chaos exceeds `max_chaos`.
    pub fn new(
        classifier: &mut ObjectClassifier,
        map: &TileMap,
        max_chaos: u64,
        cancelled: &AtomicBool,
    ) -> Result<Option<Self>> {
        let (grid, aperiodic, shapes) = (map.grid, CellSet::default(), FxHashSet::default());
        let mut scan = Self { grid, groups: Vec::new(), aperiodic, chaos: 0, shapes };
        scan.add_clusters(classifier, map, map.live(), max_chaos, cancelled)?;
        Ok((scan.chaos <= max_chaos).then_some(scan))
    }

    fn add_clusters(
        &mut self,
        classifier: &mut ObjectClassifier,
        map: &TileMap,
        positions: CellSet,
        max_chaos: u64,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let mut clusters = ClusterFinder::new(positions, self.grid, classifier.stepper.reach());
        (clusters.stops_when_too_large, clusters.cancelled) = (max_chaos < u64::MAX, cancelled);
        while let Some(cluster) = clusters.next().filter(|_| self.chaos <= max_chaos) {
            Error::if_set(cancelled)?;
            let cells = cells_of(map, &cluster);
            Error::if_set(cancelled)?;
            let outcome = classifier.classify(self.grid, &cluster, &cells, SHORT_PERIOD);
            Error::if_set(cancelled)?;
            self.add(outcome, &cluster, &cells);
        }
        Ok(())
    }

    /// The same with these objects in place of their cells, and with neighbours joined.
    pub fn with(
        &self,
        classifier: &mut ObjectClassifier,
        map: &TileMap,
        objects: Vec<PlacedGroup>,
        cancelled: &AtomicBool,
    ) -> Result<Self> {
        let (grid, mut scan) = (self.grid, self.clone());
        if !objects.is_empty() {
            let (mut taken, mut loose) = (CellSet::default(), std::mem::take(&mut scan.aperiodic));
            taken.extend(objects.iter().flat_map(|placed| placed.positions(grid)));
            scan.groups.retain(|placed| {
                let is_touched = placed.positions(grid).any(|pos| taken.has(pos));
                loose.extend(placed.positions(grid).take_while(|_| is_touched));
                !is_touched && !placed.group.is_aperiodic()
            });
            taken.positions().for_each(|pos| loose.remove(pos));
            scan.add_clusters(classifier, map, loose, u64::MAX, cancelled)?;
        }
        let first_object = scan.groups.len();
        scan.groups.extend(objects);
        let mut classes: BTreeMap<[i32; 3], Vec<usize>> = BTreeMap::new();
        for (index, body) in scan.bodies() {
            classes.entry(body.orbit.cycle.velocity()).or_default().push(index);
        }
        let mut replaced = CellSet::default();
        let count = scan.groups.len();
        for (&velocity, members) in &classes {
            scan.join_neighbours(
                classifier,
                velocity,
                members,
                first_object,
                &mut replaced,
                cancelled,
            )?;
        }
        let wholes = scan.groups.split_off(count);
        scan.groups
            .retain(|placed| !placed.positions(grid).next().is_some_and(|pos| replaced.has(pos)));
        scan.groups.extend(wholes);
        Ok(scan)
    }

    fn bodies(&self) -> impl Iterator<Item = (usize, PeriodicBody<'_>)> {
        self.groups.iter().enumerate().filter_map(|(index, placed)| Some((index, placed.body()?)))
    }

    fn add(&mut self, outcome: Classification, cluster: &CellCluster, cells: &[Cell]) {
        match outcome {
            Classification::Periodic(_) => {}
            Classification::TooLarge => self.chaos = u64::MAX,
            Classification::Aperiodic => {
                let is_new = self.shapes.insert(FxBuildHasher.hash_one(cells));
                self.chaos = self.chaos.saturating_add(if is_new { cells.len() as u64 } else { 0 });
                cells
                    .iter()
                    .for_each(|cell| self.aperiodic.place(self.grid, cluster.seed, (cell.0, 1)));
            }
        }
        self.groups.push(outcome.into_group(cluster, cells));
    }

    /// Joins groups of one velocity whose envelopes touch, and adds their anchors to `replaced`.
    fn join_neighbours(
        &mut self,
        classifier: &mut ObjectClassifier,
        velocity: [i32; 3],
        members: &[usize],
        first_object: usize,
        replaced: &mut CellSet,
        cancelled: &AtomicBool,
    ) -> Result<()> {
        let (grid, moves) = (self.grid, velocity[..2] != [0; 2]);
        let mut map = TileMap::new(grid, classifier.rule().planes());
        let [mut envelopes, mut anchors, mut seeds, mut crowded]: [CellSet; 4] = Default::default();
        let mut periods: BTreeMap<u32, CellSet> = BTreeMap::new();
        for (index, placed) in members.iter().map(|&index| (index, &self.groups[index])) {
            let (Some(PeriodicBody { origin, orbit, .. }), Some(anchor)) =
                (placed.body(), placed.positions(grid).next())
            else {
                continue;
            };
            map.place(origin, orbit.first());
            orbit.envelope.iter().for_each(|&word| envelopes.place(grid, origin, word));
            anchors.add(anchor, 1);
            // Clusters that never change are known to lie apart.
            if orbit.cycle.period > 1 || moves || index >= first_object {
                seeds.add(anchor, 1);
                periods.entry(orbit.cycle.period).or_default().add(anchor, 1);
            }
        }
        let mut clusters = ClusterFinder::new(envelopes.clone(), grid, classifier.stepper.reach());
        for cluster in seeds.positions().filter_map(|seed| clusters.around(seed)) {
            Error::if_set(cancelled)?;
            let positions =
                cluster.offsets.iter().filter_map(|&at| locate(grid, moved(cluster.seed, at)));
            let joined: Vec<CellPos> = match cluster.offsets.is_empty() {
                true => anchors.positions().collect(),
                false => positions.filter(|&pos| anchors.has(pos)).collect(),
            };
            // One that stays may touch itself across the grid.
            if joined.len() == 1 && (moves || !cluster.crosses_seam) {
                continue;
            }
            let mut present =
                periods.iter().filter(|(_, anchors)| joined.iter().any(|&pos| anchors.has(pos)));
            let period = present.try_fold(1, |all: u32, (period, _)| {
                Some(all.lcm(period)).filter(|&all| all <= MAX_PERIOD)
            });
            let cells = cells_of(&map, &cluster);
            let outcome = period.map_or(Classification::TooLarge, |most| {
                classifier.classify(grid, &cluster, &cells, most)
            });
            // A joined group that behaves differently may touch others. The evolution search
            // retries it.
            let keeps_its_place = |PeriodicBody { origin, orbit, .. }: PeriodicBody| {
                let offsets = orbit.envelope.iter().flat_map(|&word| offsets_of(word));
                let mut positions = offsets.map(|at| locate(grid, moved(origin, at)));
                orbit.cycle.velocity() == velocity
                    && positions.all(|pos| pos.is_some_and(|pos| envelopes.has(pos)))
            };
            let outcome = match outcome {
                Classification::Periodic(whole) if whole.body().is_some_and(keeps_its_place) => {
                    Classification::Periodic(whole)
                }
                Classification::Periodic(_) | Classification::Aperiodic if !moves => {
                    Classification::Aperiodic
                }
                _ => {
                    crowded.extend(joined);
                    continue;
                }
            };
            replaced.extend(joined);
            self.add(outcome, &cluster, &cells);
        }
        for &index in members.iter().take_while(|_| !crowded.0.is_empty()) {
            let placed = &mut self.groups[index];
            let anchor = placed.positions(grid).next();
            placed.is_crowded = anchor.is_some_and(|anchor| crowded.has(anchor));
        }
        Ok(())
    }

    /// The groups that may be disturbed within the longest period, and so be parts of something
    /// larger.
    pub fn uncertain(&self) -> Vec<&PlacedGroup> {
        let (indexes, bodies): (Vec<usize>, Vec<PeriodicBody>) = self.bodies().unzip();
        let mut checker = CollisionChecker::new(
            self.grid,
            &bodies,
            CHECKS + CHECKS_PER_BODY * bodies.len() as u64,
        );
        let is_uncertain = |checker: &mut CollisionChecker, ship: usize| {
            !matches!(checker.find_interaction(ship, &(0..=MAX_PERIOD.into())), Ok(None))
        };
        let ships = checker.ships().filter(|&ship| is_uncertain(&mut checker, ship));
        ships.map(|ship| &self.groups[indexes[ship]]).collect_vec()
    }
}
