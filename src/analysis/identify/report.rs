//! The facts of an identification, as the command line and the viewer show them.

use serde_json::{Value, json};

use super::Identification;

impl Identification {
    /// Each key of `identify --json`, and its value.
    pub(crate) fn facts(&self) -> [(&'static str, Value); 11] {
        [
            ("kind", json!(self.kind.to_string())),
            ("period", json!(self.period)),
            ("displacement", json!(self.displacement)),
            ("speed", json!(self.speed())),
            ("mod", json!(self.modulus)),
            ("heat", json!(self.heat)),
            ("volatility", json!(self.volatility)),
            ("population", json!(self.population)),
            ("bounding_box", json!(self.bounding_box)),
            ("apgcode", json!(self.apgcode)),
            ("name", json!(self.name)),
        ]
    }

    /// The same, with each pair of numbers spelled out.
    pub(crate) fn readable_facts(&self) -> [(&'static str, Value); 11] {
        self.facts().map(|(key, value)| match (key, value.as_array().map(Vec::as_slice)) {
            ("population", Some([least, most])) if least == most => (key, least.clone()),
            ("population", Some([least, most])) => (key, format!("{least} to {most}").into()),
            ("bounding_box", Some([width, height])) => (key, format!("{width}x{height}").into()),
            (_, Some([x, y])) => (key, format!("{x}, {y}").into()),
            _ => (key, value),
        })
    }
}
