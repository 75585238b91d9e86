//! Prints the summary of a headless run, as text or JSON.

use std::io::ErrorKind;

use serde_json::{Value, json};

use super::{Outcome, console};
use crate::analysis::census::Object;
use crate::error::Error;
use crate::experiment::table::is_standard_output;

/// Whether the reader of standard output has closed the pipe.
pub(super) fn is_closed_output(error: &Error) -> bool {
    matches!(error, Error::Write { path, source } if source.kind() == ErrorKind::BrokenPipe && is_standard_output(path))
}

/// If standard output `is_taken` by rows or cells, this goes to standard error.
pub(super) fn print(
    mut report: Value,
    objects: Option<&[Object]>,
    as_json: bool,
    is_taken: bool,
) -> Outcome {
    let objects: Option<Vec<Value>> = objects.map(|objects| objects.iter().map(json_of).collect());
    if as_json {
        objects.into_iter().for_each(|objects| report["objects"] = objects.into());
        if !is_taken {
            return console::print_json(&report);
        }
        console::tell_json(&report);
        return Ok(());
    }
    let mut text = console::facts(&report);
    if let Some(objects) = objects.filter(|objects| !objects.is_empty()) {
        let keys = ["count", "name", "kind", "period", "velocity", "apgcode"];
        text = format!("{text}\n\n{}", console::records(&keys, &objects));
    }
    if is_taken {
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
