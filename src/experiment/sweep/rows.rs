//! The row of one soup, and the totals over rows.

use std::collections::BTreeMap;

use csv::StringRecord;
use itertools::Itertools;
use num_bigint::BigUint;

use super::{SoupIndex, SweepPlan};
use crate::analysis::census::{Object, ObjectCounts, Species};
use crate::experiment::table::as_text;
use crate::geometry::{EdgeJoin, Point};
use crate::rule::{Identity, Rule, suffix};
use crate::world::setup::InitialState;

const PARAMETERS: [&str; 8] =
    ["rule", "topology", "width", "height", "symmetry", "density", "seed", "cap"];
const RESULTS: [&str; 5] = ["lifespan", "period", "population", "final_density", "hash"];
const OUTCOME: [&str; 5] = ["outcome", "generation", "activity", "box_width", "box_height"];
const NOISE: [&str; 2] = ["synchrony", "noise"];

/// Which groups of columns follow the parameters and the results, in this order.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Columns {
    pub has_objects: bool,
    /// That of the rule's file.
    pub has_checksum: bool,
    pub has_outcome: bool,
    pub has_noise: bool,
}

impl Columns {
    pub(super) fn header(self) -> StringRecord {
        let groups: [(bool, &[&str]); 4] = [
            (self.has_objects, &["objects"]),
            (self.has_checksum, &["rule_checksum"]),
            (self.has_outcome, &OUTCOME),
            (self.has_noise, &NOISE),
        ];
        let others =
            groups.into_iter().filter(|(is_there, _)| *is_there).flat_map(|(_, names)| names);
        PARAMETERS.iter().chain(&RESULTS).chain(others).collect()
    }

    /// What earlier releases wrote for the same sweep.
    pub(super) fn of_older_tables(self) -> impl Iterator<Item = Self> {
        let older = move |has_checksum: bool| Self { has_checksum, has_outcome: false, ..self };
        [self.has_checksum, false].into_iter().map(older).filter(move |_| !self.has_noise)
    }

    pub(super) fn checksum_index(self) -> usize {
        PARAMETERS.len() + RESULTS.len() + usize::from(self.has_objects)
    }

    fn outcome_index(self) -> usize {
        self.checksum_index() + usize::from(self.has_checksum)
    }
}

/// Why a [`Sweep`](crate::Sweep) has left a soup.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SoupOutcome {
    /// Only still lifes, oscillators and ships that never collide remain.
    Settled,
    /// It has settled with no live cell.
    Died,
    /// Along an infinite side, it has passed the population limit or was still growing at the cap.
    Growing,
    /// It has reached the cap on generations.
    Capped,
}

impl SoupOutcome {
    const ALL: [Self; 4] = [Self::Settled, Self::Died, Self::Growing, Self::Capped];

    /// As in the `outcome` column.
    pub fn name(self) -> &'static str {
        match self {
            Self::Settled => "settled",
            Self::Died => "died",
            Self::Growing => "growing",
            Self::Capped => "capped",
        }
    }
}

/// A soup at the generation at which it was left.
pub(super) struct SoupResult {
    pub outcome: SoupOutcome,
    pub generation: BigUint,
    /// Present if it has settled.
    pub period: Option<BigUint>,
    pub population: BigUint,
    pub density: f64,
    /// The fraction of the cells that the next generation changes, if there was memory for that.
    pub activity: Option<f64>,
    pub bounding_box: Point,
    pub hash: String,
    pub objects: Vec<Object>,
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

impl SweepPlan {
    /// It is written in decimal, which no spreadsheet takes for anything else.
    pub(super) fn checksum_of(&self, rule: &Rule) -> Option<String> {
        self.columns.has_checksum.then(|| match rule.identity() {
            Identity::File(checksum) => checksum.to_string(),
            Identity::BuiltIn => String::new(),
        })
    }

    pub(super) fn rule_text(&self, place: SoupIndex) -> String {
        let InitialState { rule, grid, .. } = &self.configs[place.config];
        // A plain grid is described by the other columns, and needs no suffix.
        let is_plain =
            grid.edge_join == EdgeJoin::default() && (grid.width == 0) == (grid.height == 0);
        format!("{rule}{}", if is_plain { String::new() } else { suffix::of(*grid) })
    }

    pub(super) fn parameters(&self, place: SoupIndex) -> StringRecord {
        let start @ InitialState { grid, symmetry, .. } = &self.configs[place.config];
        let [width, height] = start.soup_patch().sides();
        let (rule, topology, symmetry) =
            (as_text(self.rule_text(place)), grid.topology, symmetry.name());
        let fields: [&dyn ToString; PARAMETERS.len()] = [
            &rule,
            &topology,
            &width,
            &height,
            &symmetry,
            &self.density(place),
            &self.seeds.at(place.seed),
            &self.cap,
        ];
        fields.into_iter().map(ToString::to_string).collect()
    }

    fn noise_fields(&self, place: SoupIndex) -> impl Iterator<Item = String> {
        let noise = self.configs[place.config].noise.unwrap_or_default();
        [noise.synchrony, noise.flips]
            .into_iter()
            .filter(|_| self.columns.has_noise)
            .map(|value| value.to_string())
    }

    pub(super) fn row(&self, place: SoupIndex, result: SoupResult) -> StringRecord {
        let SoupResult {
            outcome,
            generation,
            period,
            population,
            density,
            activity,
            bounding_box: [width, height],
            hash,
            objects,
        } = result;
        let mut row = self.parameters(place);
        let lifespan = or_empty(period.as_ref().map(|_| &generation));
        row.extend([lifespan, or_empty(period), population.to_string(), density.to_string(), hash]);
        let mut entries = objects.into_iter().map(|object| match object.displacement {
            [0, 0] => format!("{}:{}", object.apgcode, object.count),
            [x, y] => format!("{}:{}:{x}:{y}", object.apgcode, object.count),
        });
        row.extend(self.columns.has_objects.then(|| entries.join(" ")));
        row.extend(self.checksum_of(&self.configs[place.config].rule));
        if self.columns.has_outcome {
            row.extend([
                outcome.name().to_owned(),
                generation.to_string(),
                or_empty(activity),
                width.to_string(),
                height.to_string(),
            ]);
        }
        row.extend(self.noise_fields(place));
        row
    }
}

#[derive(Default)]
pub(crate) struct Sums {
    pub soups: u64,
    outcomes: [u64; SoupOutcome::ALL.len()],
    lifespans: f64,
    final_densities: f64,
    activities: f64,
    pub(super) x: f64,
}

impl Sums {
    pub fn final_density(&self) -> Option<f64> {
        (self.soups > 0).then(|| self.final_densities / self.soups as f64)
    }

    pub fn count(&self, outcome: SoupOutcome) -> u64 {
        self.outcomes[outcome as usize]
    }

    /// With those that have died.
    pub fn settled(&self) -> u64 {
        self.count(SoupOutcome::Settled) + self.count(SoupOutcome::Died)
    }

    /// The mean over the soups that have settled.
    pub fn lifespan(&self) -> Option<f64> {
        (self.settled() > 0).then(|| self.lifespans / self.settled() as f64)
    }

    pub(super) fn activity(&self) -> Option<f64> {
        (self.soups > 0).then(|| self.activities / self.soups as f64)
    }
}

#[derive(Default)]
pub(crate) struct Totals {
    pub all: Sums,
    pub tally: ObjectCounts,
    /// The soups whose rows were in the file already.
    pub resumed: u64,
    pub(super) points: BTreeMap<(usize, u64), Sums>,
}

impl Totals {
    /// Adds the row of the next soup. Returns `None` if the row is not that soup's.
    pub(super) fn add(&mut self, sweep: &SweepPlan, row: &StringRecord) -> Option<()> {
        let place = (self.all.soups < sweep.len()).then(|| sweep.place(self.all.soups))?;
        row.iter().take(PARAMETERS.len()).eq(&sweep.parameters(place)).then_some(())?;
        let (columns, number) = (sweep.columns, |text: &str| {
            Some(text).filter(|text| !text.is_empty()).map(str::parse::<f64>).transpose().ok()
        });
        row.iter()
            .skip(columns.outcome_index() + OUTCOME.len())
            .eq(sweep.noise_fields(place))
            .then_some(())?;
        let [lifespan, _, population, final_density, _] =
            row.iter().skip(PARAMETERS.len()).next_array()?;
        let lifespan = number(lifespan)?;
        let (outcome, activity) =
            match (row.iter().skip(columns.outcome_index()).next_array(), lifespan) {
                (Some([name, _, activity]), _) => (
                    SoupOutcome::ALL.into_iter().find(|known| known.name() == name)?,
                    number(activity)?,
                ),
                (None, Some(_)) => {
                    (if population == "0" { SoupOutcome::Died } else { SoupOutcome::Settled }, None)
                }
                (None, None) => (SoupOutcome::Capped, None),
            };
        let (final_density, (line, point, x)) =
            (final_density.parse::<f64>().ok()?, sweep.point_of(place));
        let objects = row.get(PARAMETERS.len() + RESULTS.len()).filter(|_| columns.has_objects);
        for entry in objects.unwrap_or_default().split_whitespace() {
            let [apgcode, count, x, y] = entry.split(':').chain(["0"; 2]).next_array()?;
            let species = Species {
                apgcode: apgcode.to_owned(),
                displacement: [x.parse().ok()?, y.parse().ok()?],
            };
            let total = self.tally.0.entry(species).or_default();
            *total = total.checked_add(count.parse().ok()?)?;
        }
        for sums in [&mut self.all, self.points.entry((line, point)).or_default()] {
            sums.soups += 1;
            sums.outcomes[outcome as usize] += 1;
            sums.activities += activity.unwrap_or_default();
            sums.lifespans += lifespan.unwrap_or_default();
            sums.final_densities += final_density;
            sums.x += x;
        }
        Some(())
    }
}
