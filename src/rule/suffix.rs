//! Golly's grid suffix on a rule string, as in `B3/S23:T30,20`.

use crate::error::{Error, Result};
use crate::geometry::{Grid, Topology};

/// The rule string without its suffix.
pub(crate) fn strip(text: &str) -> &str {
    text.split_once(':').map_or(text, |(rule, _)| rule)
}

/// The grid that a rule string names, if it names one.
pub(crate) fn grid(text: &str) -> Result<Option<Grid>> {
    let Some((_, suffix)) = text.trim().split_once(':') else {
        return Ok(None);
    };
    parse(suffix).map_err(|reason| Error::Rule { text: text.to_owned(), reason })
}

pub(crate) fn of(grid: Grid) -> String {
    let letter = match grid.topology {
        Topology::Torus => 'T',
        Topology::Bounded => 'P',
    };
    format!(":{letter}{},{}", grid.width, grid.height)
}

fn parse(suffix: &str) -> Result<Option<Grid>, String> {
    const EXPECTED: &str = "a grid is written :T30,20 (torus) or :P30,20 (dead edges)";
    let unsupported = |what: &str| Err(format!("{what} is not supported; {EXPECTED}"));
    let mut characters = suffix.chars();
    let topology = match characters.next().map(|c| c.to_ascii_uppercase()) {
        Some('T') if suffix.contains(['+', '-']) => return unsupported("a shifted torus"),
        Some('T') => Topology::Torus,
        Some('P') => Topology::Bounded,
        Some('K') => return unsupported("a Klein bottle"),
        Some('C') => return unsupported("a cross-surface"),
        Some('S') => return unsupported("a sphere"),
        _ => return Err(EXPECTED.to_owned()),
    };
    let sides = characters.as_str();
    let (width, height) = sides.split_once(',').unwrap_or((sides, sides));
    match (width.parse::<u64>(), height.parse::<u64>()) {
        (Ok(0), Ok(0)) => Ok(None),
        (Ok(0), Ok(_)) | (Ok(_), Ok(0)) => unsupported("a grid with an infinite side"),
        (Ok(width), Ok(height)) => {
            Grid::new(width, height, topology).map(Some).map_err(|error| error.to_string())
        }
        _ => Err(EXPECTED.to_owned()),
    }
}
