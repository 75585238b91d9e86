//! Sweeps and searches, and all results that are dictionaries. The keys are the command line's.

use std::collections::BTreeMap;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use toruslife::{Identification, Object, Rule, Search, Sweep, SweepRow};

use crate::call;
use crate::integer::Int;
use crate::options::Options;

macro_rules! dictionary {
    ($py:expr, { $($key:literal: $value:expr),* $(,)? }) => {{
        let dictionary = PyDict::new($py);
        $(dictionary.set_item(pyo3::intern!($py, $key), $value)?;)*
        PyResult::Ok(dictionary)
    }};
}

pub fn identification<'py>(py: Python<'py>, it: &Identification) -> PyResult<Bound<'py, PyDict>> {
    dictionary!(py, {
        "kind": it.kind.to_string(),
        "period": it.period,
        "displacement": it.displacement.map(<(_, _)>::from),
        "speed": it.speed(),
        "mod": it.modulus,
        "heat": it.heat,
        "volatility": it.volatility,
        "population": it.population.map(<(_, _)>::from),
        "bounding_box": it.bounding_box.map(<(_, _)>::from),
        "apgcode": &it.apgcode,
        "name": it.name,
    })
}

pub fn object<'py>(py: Python<'py>, object: &Object) -> PyResult<Bound<'py, PyDict>> {
    dictionary!(py, {
        "apgcode": &object.apgcode,
        "name": object.name,
        "kind": object.kind.to_string(),
        "period": object.period,
        "velocity": object.velocity(),
        "count": object.count,
    })
}

/// The rules, the sizes, the densities, the seeds, the synchronies and the noises.
type Lists = (Vec<String>, Vec<(u64, u64)>, Vec<f64>, Vec<u64>, Vec<f64>, Vec<f64>);

#[pyfunction]
pub fn sweep<'py>(
    py: Python<'py>,
    lists: Lists,
    cap: Int,
    max_population: Option<u64>,
    census: bool,
    options: &Options,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let (cap, (rules, sizes, densities, seeds, synchronies, noises)) = (cap.unsigned()?, lists);
    let rows = call::run(py, |interrupt| {
        let sweep = Sweep::new(options.builder(interrupt)?).cap(cap.clone()).census(census);
        let sweep = sweep.rules(rules).sizes(sizes).densities(densities).seeds(seeds);
        let sweep = sweep.synchronies(synchronies).noises(noises);
        max_population.into_iter().fold(sweep, Sweep::max_population).run()
    })?;
    let convert = |row: SweepRow| {
        py.check_signals()?;
        let [box_width, box_height] = row.bounding_box.map(Int::from);
        let dictionary = dictionary!(py, {
            "rule": row.rule,
            "topology": row.topology.to_string(),
            "width": row.size[0],
            "height": row.size[1],
            "symmetry": row.symmetry.name(),
            "density": row.density,
            "seed": row.seed,
            "cap": Int::from(cap.clone()),
            "lifespan": row.period.as_ref().map(|_| Int::from(row.generation.clone())),
            "period": row.period.map(Int::from),
            "population": Int::from(row.population),
            "final_density": row.final_density,
            "hash": row.hash,
            "outcome": row.outcome.name(),
            "generation": Int::from(row.generation),
            "activity": row.activity,
            "box_width": box_width,
            "box_height": box_height,
            "synchrony": row.synchrony,
            "noise": row.noise,
        })?;
        if census {
            // Ships of one code are listed apart if the rule tells their directions apart.
            let mut counts = BTreeMap::<_, u64>::new();
            row.objects.iter().for_each(|it| *counts.entry(&it.apgcode).or_default() += it.count);
            dictionary.set_item("objects", counts)?;
        }
        Ok(dictionary)
    };
    rows.into_iter().map(convert).collect()
}

#[pyfunction]
pub fn search<'py>(
    py: Python<'py>,
    root: Option<String>,
    numbers: (u64, u64),
    symmetry: &str,
    options: &Options,
) -> PyResult<Vec<Bound<'py, PyDict>>> {
    let root = root.unwrap_or_else(Search::fresh_root);
    let finds = call::run(py, |interrupt| {
        let rule = options.rule.as_deref().map(Rule::find).transpose()?.unwrap_or_default();
        let search = Search::new(&root).rule(rule).symmetry(symmetry.parse()?);
        let search = search.engine(options.engine()?).interrupt(interrupt);
        Ok(options.device()?.iter().fold(search, Search::device).run(numbers.0..numbers.1)?.finds())
    })?;
    let convert = |find: toruslife::Find| {
        dictionary!(py, {
            "apgcode": find.apgcode,
            "name": find.name,
            "count": find.count,
            "samples": find.samples,
            "root": &root,
        })
    };
    finds.into_iter().map(convert).collect()
}
