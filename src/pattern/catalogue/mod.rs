//! Well-known patterns of B3/S23, by name.

mod entries;

use super::shape::Shape;
use super::{Header, Pattern, wechsler};
use crate::error::{Error, Result};
pub(crate) use entries::ENTRIES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    StillLife,
    Eater,
    Reflector,
    Oscillator,
    Spaceship,
    Gun,
    Puffer,
    Methuselah,
}

impl Category {
    /// In the order in which they are shown.
    pub const ALL: [Self; 8] = [
        Self::StillLife,
        Self::Eater,
        Self::Reflector,
        Self::Oscillator,
        Self::Spaceship,
        Self::Gun,
        Self::Puffer,
        Self::Methuselah,
    ];

    /// As a heading.
    pub fn name(self) -> &'static str {
        match self {
            Self::StillLife => "Still lifes",
            Self::Eater => "Eaters",
            Self::Reflector => "Reflectors",
            Self::Oscillator => "Oscillators",
            Self::Spaceship => "Spaceships",
            Self::Gun => "Guns",
            Self::Puffer => "Puffers",
            Self::Methuselah => "Methuselahs",
        }
    }
}

enum Cells {
    /// The canonical code, so that it also serves to recognise the object.
    Apgcode(&'static str),
    /// For a pattern that is not periodic, and so has no apgcode with cells.
    Wechsler(&'static str),
    /// Rows of `.` and `O`, with a blank between rows.
    Picture(&'static str),
}

pub(crate) struct CatalogueEntry {
    pub name: &'static str,
    pub aliases: &'static [&'static str],
    pub category: Category,
    pub description: &'static str,
    /// As LifeWiki writes it. Objects that soups often leave are named by the census's own table.
    common_name: Option<&'static str>,
    cells: Cells,
}

const fn entry(
    category: Category,
    name: &'static str,
    description: &'static str,
    cells: Cells,
) -> CatalogueEntry {
    CatalogueEntry { name, aliases: &[], category, description, common_name: None, cells }
}

impl CatalogueEntry {
    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn called(self, common_name: &'static str) -> Self {
        Self { common_name: Some(common_name), ..self }
    }

    pub fn pattern(&self) -> Pattern {
        let mut cells = Vec::new();
        match self.cells {
            Cells::Apgcode(code) | Cells::Wechsler(code) => {
                let strips = code.split_once('_').map_or(code, |(_, strips)| strips);
                wechsler::decode(strips, |[column, row]| cells.push((column, row, 1)))
                    .expect("every entry is tested");
            }
            Cells::Picture(picture) => {
                for (text, row) in picture.split(' ').zip(0..) {
                    cells.extend(text.match_indices('O').map(|(at, _)| (at as u32, row, 1)));
                }
            }
        }
        cells.sort_unstable_by_key(|&(column, row, _)| (row, column));
        Pattern::new(Shape::of_cells(cells), Header { format: "catalogue", ..Header::default() })
    }
}

/// Two names of patterns are the same if this makes them equal.
pub(crate) fn simplified(name: &str) -> String {
    name.to_lowercase().replace(['_', ' '], "-").replace('\'', "")
}

pub(crate) fn find(name: &str) -> Option<&'static CatalogueEntry> {
    let wanted = simplified(name);
    ENTRIES.iter().find(|entry| entry.name == wanted || entry.aliases.contains(&&*wanted))
}

pub(crate) fn unknown(name: &str) -> Error {
    let wanted = simplified(name);
    let likeness = |known: &str| {
        strsim::jaro_winkler(&wanted, known) + f64::from(u8::from(known.contains(&wanted)))
    };
    let mut known: Vec<&'static str> = ENTRIES.iter().map(|entry| entry.name).collect();
    known.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
    Error::UnknownPattern { name: name.to_owned(), known }
}

pub(crate) fn common_name(apgcode: &str) -> Option<&'static str> {
    let has_code =
        |entry: &&CatalogueEntry| matches!(entry.cells, Cells::Apgcode(code) if code == apgcode);
    ENTRIES.iter().find(has_code)?.common_name
}

impl Pattern {
    /// A pattern from the built-in catalogue, which `toruslife patterns` lists. Letter case and
    /// apostrophes are ignored, and a space or an underscore stands for a hyphen.
    pub fn named(name: &str) -> Result<Self> {
        find(name).map(CatalogueEntry::pattern).ok_or_else(|| unknown(name))
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn entries_are_sorted_by_category() {
        assert!(ENTRIES.iter().map(|entry| entry.category).dedup().eq(Category::ALL));
    }

    #[test]
    fn every_name_finds_its_own_entry() {
        for entry in ENTRIES {
            for name in entry.aliases.iter().chain([&entry.name]) {
                assert_eq!(find(name).map(|found| found.name), Some(entry.name));
            }
        }
        assert!(ENTRIES.iter().map(|entry| entry.name).all_unique());
    }
}
