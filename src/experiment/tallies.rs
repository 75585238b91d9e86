//! The series of a world: its population, density, births and deaths.

use csv::StringRecord;
use num_bigint::BigUint;

use super::density;
use super::plot::{MAX_LINES, Panel, Plot};
use super::series::Series;
use crate::error::Result;
use crate::rule::Rule;
use crate::world::World;

const COLUMNS: [&str; 5] = ["generation", "population", "density", "births", "deaths"];
const STATE_COLUMNS: [&str; 3] = ["population", "births", "deaths"];

pub(crate) fn header(rule: &Rule) -> StringRecord {
    let mut header = StringRecord::from(&COLUMNS[..]);
    for state in 1..rule.counted_kinds() {
        header.extend(STATE_COLUMNS.map(|name| format!("{name}_{state}")));
    }
    header
}

/// Births and deaths are known only if the world `has_stepped` by one generation just now.
pub(super) fn row(world: &World, has_stepped: bool) -> Result<StringRecord> {
    let mut counts = world.cells().turnover()?.0;
    counts.iter_mut().filter(|_| !has_stepped).for_each(|counts| counts[1..].fill(BigUint::ZERO));
    let (generation, [population, ..]) = (world.generation_big(), &counts[0]);
    let first =
        [generation.to_string(), population.to_string(), density(world, population)?.to_string()];
    Ok(first.into_iter().chain(counts.as_flattened()[1..].iter().map(BigUint::to_string)).collect())
}

pub(crate) fn plot(series: &Series, title: String) -> Plot {
    let states =
        (COLUMNS.len()..series.column_count()).step_by(STATE_COLUMNS.len()).zip(1..MAX_LINES);
    let of_states = states.map(|(column, state)| series.line(format!("state {state}"), column, 0));
    let populations = [series.line("all".to_owned(), 1, 0)].into_iter().chain(of_states).collect();
    // The first row of a run has had no step.
    let changes = [3, 4].map(|column| series.line(COLUMNS[column].to_owned(), column, 1));
    Plot {
        title,
        x_name: COLUMNS[0],
        panels: vec![
            Panel { y_name: COLUMNS[1], lines: populations },
            Panel { y_name: "cells a generation", lines: changes.into() },
        ],
    }
}
