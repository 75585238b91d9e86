//! The population, density, births and deaths of a run, every so many generations.

use std::path::Path;

use csv::StringRecord;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::density;
use super::plot::{Line, MAX_LINES, Panel, Plot};
use super::table::Table;
use crate::error::Result;
use crate::world::World;
use crate::world::setup::Start;
use crate::world::timeline::Listener;

const COLUMNS: [&str; 5] = ["generation", "population", "density", "births", "deaths"];
const STATE_COLUMNS: [&str; 3] = ["population", "births", "deaths"];

/// With so many points, a plot takes only every other row from then on.
const MAX_POINTS: usize = 4096;

pub(crate) struct Series {
    pub every: BigUint,
    /// The generation of the next row.
    next: BigUint,
    header: StringRecord,
    table: Option<Table>,
    /// For a plot.
    sample: Option<Sample>,
}

/// The rows whose numbers are multiples of a power of two, and the last.
#[derive(Default)]
struct Sample {
    rows: Vec<Vec<f64>>,
    count: u64,
    halvings: u32,
}

impl Sample {
    fn add(&mut self, row: &StringRecord) {
        if self.count > 0 && (self.count - 1).trailing_zeros() < self.halvings {
            self.rows.pop();
        }
        if self.rows.len() == MAX_POINTS {
            self.rows = std::mem::take(&mut self.rows).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
        let shown = row.iter().take(COLUMNS.len() + STATE_COLUMNS.len() * MAX_LINES);
        self.rows.push(shown.map(|text| text.parse().unwrap_or_default()).collect());
        self.count += 1;
    }
}

fn generation_of(row: &StringRecord) -> Result<BigUint, String> {
    row[0].parse().map_err(|_| format!("`{}` is no generation", &row[0]))
}

impl Series {
    /// Changes nothing in the file yet.
    pub fn open(
        start: &Start,
        every: BigUint,
        csv: Option<&Path>,
        is_plotted: bool,
    ) -> Result<Self> {
        let mut header = StringRecord::from(&COLUMNS[..]);
        for state in 1..start.rule.counted_kinds() {
            header.extend(STATE_COLUMNS.map(|name| format!("{name}_{state}")));
        }
        let table = csv.map(|path| Table::open(path, header.clone())).transpose()?;
        Ok(Self {
            every,
            next: start.generation.clone(),
            header,
            table,
            sample: is_plotted.then(Sample::default),
        })
    }

    /// A new run starts the file anew, with a row for its first generation.
    pub(super) fn begin(&mut self, world: &World) -> Result<()> {
        self.table.iter_mut().try_for_each(Table::clear)?;
        self.add_row(world, false)
    }

    /// A resumed one keeps the rows up to its first generation.
    pub(super) fn resume(&mut self, world: &World, listener: Listener) -> Result<()> {
        let generation = world.generation_big();
        let (last, due) = (self.cut_after(world)?, generation.prev_multiple_of(&self.every));
        if let Some(last) = last.filter(|last| *last < due) {
            (listener.tell)(&format!(
                "the series lacks the rows between generations {last} and {generation}"
            ));
        }
        self.next = due + &self.every;
        Ok(())
    }

    /// Drops the rows after the world's generation. Returns the generation of the file's last row.
    pub(super) fn cut_after(&mut self, world: &World) -> Result<Option<BigUint>> {
        let (generation, population) =
            (world.generation_big(), world.population_big()?.to_string());
        let (mut last, mut of_file) = (None, self.sample.as_ref().map(|_| Sample::default()));
        let mut wants = |row: &StringRecord| {
            let Some(at) = Some(generation_of(row)?).filter(|at| at <= generation) else {
                return Ok(false);
            };
            if at == *generation && row[1] != population {
                return Err(format!(
                    "it is of another run, with {} cells at generation {at}",
                    &row[1]
                ));
            }
            last = Some(at);
            of_file.iter_mut().for_each(|sample| sample.add(row));
            Ok(true)
        };
        self.table.iter_mut().try_for_each(|table| table.keep_while(&mut wants))?;
        match (&mut self.sample, &last) {
            (Some(sample), None) => sample.rows.retain(|row| Some(row[0]) <= generation.to_f64()),
            (sample, _) => *sample = of_file,
        }
        Ok(last)
    }

    pub(super) fn next_row(&self) -> &BigUint {
        &self.next
    }

    /// Births and deaths are known only if the world `has_stepped` by one generation just now.
    pub(super) fn add_row(&mut self, world: &World, has_stepped: bool) -> Result<()> {
        let mut counts = world.cells().turnover()?.0;
        counts
            .iter_mut()
            .filter(|_| !has_stepped)
            .for_each(|counts| counts[1..].fill(BigUint::ZERO));
        let (generation, [population, ..]) = (world.generation_big(), &counts[0]);
        let first = [
            generation.to_string(),
            population.to_string(),
            density(world, population)?.to_string(),
        ];
        let row: StringRecord = first
            .into_iter()
            .chain(counts.as_flattened()[1..].iter().map(BigUint::to_string))
            .collect();
        self.table.iter_mut().try_for_each(|table| table.write(&row))?;
        self.sample.iter_mut().for_each(|sample| sample.add(&row));
        self.next = generation.prev_multiple_of(&self.every) + &self.every;
        Ok(())
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.table.iter().try_for_each(Table::sync)
    }

    pub fn plot(&self, title: String) -> Plot {
        let rows = self.sample.as_ref().map_or(&[][..], |sample| &sample.rows);
        let line = |column: usize, name: String, rows: &[Vec<f64>]| Line {
            name,
            points: rows.iter().map(|row| (row[0], row[column])).collect(),
        };
        let states =
            (COLUMNS.len()..self.header.len()).step_by(STATE_COLUMNS.len()).zip(1..MAX_LINES);
        let of_states = states.map(|(column, state)| line(column, format!("state {state}"), rows));
        let populations = [line(1, "all".to_owned(), rows)].into_iter().chain(of_states).collect();
        // The first row of a run has had no step.
        let changes = [3, 4].map(|column| {
            line(column, COLUMNS[column].to_owned(), rows.get(1..).unwrap_or_default())
        });
        Plot {
            title,
            x_name: COLUMNS[0],
            panels: [
                Panel { y_name: COLUMNS[1], lines: populations },
                Panel { y_name: "cells a generation", lines: changes.into() },
            ],
        }
    }
}
