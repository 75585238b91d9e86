//! A row every so many generations, in a file and for a plot. Each starts with the generation and the
//! population.

use std::path::Path;

use csv::StringRecord;
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::plot::Line;
use super::table::Table;
use crate::error::Result;
use crate::world::timeline::Listener;

/// No plot shows more.
const MAX_COLUMNS: usize = 32;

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
        let shown = row.iter().take(MAX_COLUMNS);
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
        header: StringRecord,
        every: BigUint,
        csv: Option<&Path>,
        is_plotted: bool,
    ) -> Result<Self> {
        let table = csv.map(|path| Table::open(path, header.clone())).transpose()?;
        Ok(Self {
            every,
            next: BigUint::ZERO,
            header,
            table,
            sample: is_plotted.then(Sample::default),
        })
    }

    /// A new run starts the file anew, with a row for its first generation.
    pub(super) fn begin(&mut self, row: &StringRecord) -> Result<()> {
        self.table.iter_mut().try_for_each(Table::clear)?;
        self.add_row(row)
    }

    /// A resumed one keeps the rows up to its first generation.
    pub(super) fn resume(
        &mut self,
        generation: &BigUint,
        population: &BigUint,
        listener: Listener,
    ) -> Result<()> {
        let (last, due) =
            (self.cut_after(generation, population)?, generation.prev_multiple_of(&self.every));
        if let Some(last) = last.filter(|last| *last < due) {
            (listener.tell)(&format!(
                "the series lacks the rows between generations {last} and {generation}"
            ));
        }
        self.next = due + &self.every;
        Ok(())
    }

    /// Drops the rows after a generation that has this population. Returns the generation of the
    /// file's last row.
    pub(super) fn cut_after(
        &mut self,
        generation: &BigUint,
        population: &BigUint,
    ) -> Result<Option<BigUint>> {
        let population = population.to_string();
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

    pub(super) fn goes_to_a_pipe(&self) -> bool {
        self.table.as_ref().is_some_and(|table| !table.is_a_file())
    }

    pub(super) fn next_row(&self) -> &BigUint {
        &self.next
    }

    pub(super) fn add_row(&mut self, row: &StringRecord) -> Result<()> {
        self.table.iter_mut().try_for_each(|table| table.write(row))?;
        self.sample.iter_mut().for_each(|sample| sample.add(row));
        let generation = generation_of(row).expect("a row starts with its generation");
        self.next = generation.prev_multiple_of(&self.every) + &self.every;
        Ok(())
    }

    pub(super) fn sync(&self) -> Result<()> {
        self.table.iter().try_for_each(Table::sync)
    }

    pub(super) fn column_count(&self) -> usize {
        self.header.len()
    }

    /// A column over the generations, without so many of the first rows.
    pub(super) fn line(&self, name: String, column: usize, skipped: usize) -> Line {
        let rows = self.sample.iter().flat_map(|sample| &sample.rows).skip(skipped);
        Line { name, points: rows.map(|row| (row[0], row[column])).collect() }
    }
}
