//! What the headless runs have in common: their files, and how they tell what they found.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{Outcome, console};
use crate::analysis::census::Object;
use crate::error::{Error, Result};
use crate::experiment::slot::{Slot, former};
use crate::experiment::table::is_standard_output;

/// With `--until-settled` and no other cap.
pub(super) const USUAL_CAP: u32 = 1_000_000;

/// Whether the reader of the rows on standard output has had enough.
pub(super) fn is_closed_output(error: &Error) -> bool {
    matches!(error, Error::Write { path, source } if source.kind() == ErrorKind::BrokenPipe && is_standard_output(path))
}

/// Refuses a file that two options name. Each is an option's name and its value.
pub(super) fn check_apart(options: &[(&str, Option<&PathBuf>)]) -> Result<()> {
    let in_full = |path: &Path| {
        let by_folder = || {
            Some(
                std::path::absolute(path)
                    .ok()?
                    .parent()?
                    .canonicalize()
                    .ok()?
                    .join(path.file_name()?),
            )
        };
        path.canonicalize().ok().or_else(by_folder).unwrap_or_else(|| path.to_owned())
    };
    let given = options.iter().filter_map(|&(option, path)| Some((option, path?)));
    match given.array_combinations().find(|[a, b]| in_full(a.1) == in_full(b.1)) {
        Some([(first, path), (second, _)]) => Err(Error::Invalid(format!(
            "{first} and {second} both name {}; give each a file of its own",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// The first command of a long run is easily given again in place of the one that goes on. `new_csv`
/// is a series that this run would start anew.
pub(super) fn spare_an_earlier_run(slot: &Slot, new_csv: Option<&Path>) -> Result<()> {
    if !slot.displaces {
        return Ok(());
    }
    console::note(&format!(
        "{} is farther on than this run, or of another, and will be kept as {}; to go on from a checkpoint, give it as the first argument",
        slot.path.display(),
        former(&slot.path).display()
    ));
    let keep = |csv: &Path| {
        std::fs::copy(csv, former(csv)).map(drop).map_err(Error::unwritable(&former(csv)))
    };
    new_csv.filter(|csv| csv.is_file() && !is_standard_output(csv)).map_or(Ok(()), keep)
}

/// A path as a shell takes it.
pub(super) fn word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain = text.chars().all(|sign| sign.is_alphanumeric() || "._-/".contains(sign));
    if is_plain { text } else { format!("'{}'", text.replace('\'', "'\\''")) }
}

/// Standard output is for one thing, so if it has the rows, this goes to standard error.
pub(super) fn print(
    mut report: Value,
    objects: Option<&[Object]>,
    as_json: bool,
    csv: Option<&Path>,
) -> Outcome {
    let text = match objects {
        Some(objects) if as_json => {
            report["objects"] = objects.iter().map(json_of).collect();
            report.to_string()
        }
        None if as_json => report.to_string(),
        Some(objects @ [_, ..]) => format!("{}\n\n{}", console::facts(&report), table_of(objects)),
        _ => console::facts(&report),
    };
    if csv.is_some_and(is_standard_output) {
        console::tell(&text);
        return Ok(());
    }
    console::print(&text)
}

fn json_of(object: &Object) -> Value {
    json!({
        "apgcode": object.apgcode,
        "name": object.name,
        "count": object.count,
        "kind": object.kind.to_string(),
        "period": object.period,
        "velocity": object.velocity(),
    })
}

fn table_of(objects: &[Object]) -> String {
    let row = |object: &Object| {
        vec![
            object.count.to_string(),
            object.name.unwrap_or_default().to_owned(),
            object.kind.to_string(),
            object.period.map(|period| period.to_string()).unwrap_or_default(),
            object.velocity().unwrap_or_default(),
            object.apgcode.clone(),
        ]
    };
    let titles = ["count", "name", "kind", "period", "velocity", "apgcode"].map(str::to_owned);
    console::table(&[titles.into()].into_iter().chain(objects.iter().map(row)).collect_vec())
}
