//! Tells what a whole pattern is, in LifeWiki's terms.

mod growth;
#[cfg(feature = "window")]
pub(crate) mod period_map;
mod periodic;
#[cfg(feature = "app")]
mod report;

use std::fmt;

use num_integer::Integer;
use num_traits::ToPrimitive;

use super::census::ObjectClassifier;
use super::orbit::Orbit;
use crate::error::Result;
use crate::geometry::size_of_rectangle;
use crate::interrupt::Interrupt;
use crate::pattern::Pattern;
use crate::rule::{Geometry, Rule};
use crate::world::World;

/// What a pattern does as a whole. It is displayed in lower case, as in `still life`.
///
/// ```
/// use toruslife::{Pattern, PatternKind};
///
/// assert_eq!(Pattern::named("diehard")?.identify()?.kind, PatternKind::Dies);
/// assert_eq!(Pattern::named("block")?.identify()?.kind.to_string(), "still life");
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PatternKind {
    /// It never changes.
    StillLife,
    /// It repeats in the same place.
    Oscillator,
    /// It repeats in another place.
    Ship,
    /// It stays in place and emits ships for ever, or it evolves into such a pattern.
    Gun,
    /// It moves and leaves debris behind, or it evolves into such a pattern. Rakes and
    /// wickstretchers count as puffers.
    Puffer,
    /// All its cells die.
    Dies,
    /// It is none of those within the [limits](World::identify). A pattern that only evolves into a
    /// still life, an oscillator or a ship is unknown too.
    #[default]
    Unknown,
}

impl fmt::Display for PatternKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Ship => "ship",
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Dies => "dies",
            Self::Unknown => "unknown",
        })
    }
}

/// What [`Pattern::identify`] finds. A field that does not apply to the kind is `None`.
///
/// ```
/// use toruslife::{Pattern, PatternKind};
///
/// let glider = Pattern::named("glider")?.identify()?;
/// assert_eq!((glider.kind, glider.period, glider.modulus), (PatternKind::Ship, Some(4), Some(2)));
/// assert_eq!(glider.speed().unwrap(), "c/4 diagonal");
///
/// let gun = Pattern::named("gosper-gun")?.identify()?;
/// assert_eq!((gun.kind, gun.period), (PatternKind::Gun, Some(30)));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Identification {
    /// What it does.
    pub kind: PatternKind,
    /// The least number of generations after which it repeats, apart from the output of a gun or
    /// puffer.
    pub period: Option<u32>,
    /// How many cells a ship or a puffer moves right and down in one period.
    pub displacement: Option<[i32; 2]>,
    /// The *mod*: the least number of generations after which it repeats, possibly rotated or
    /// reflected.
    pub modulus: Option<u32>,
    /// The mean number of cells that change in a generation.
    pub heat: Option<f64>,
    /// Of the cells of an oscillator that are ever alive, the share that change.
    pub volatility: Option<f64>,
    /// The lowest and the highest population among its phases.
    pub population: Option<[u64; 2]>,
    /// The width and the height. For an oscillator, the box holds all phases together. For a ship,
    /// it is the greatest width and height of any one phase. Otherwise it holds the pattern as it
    /// was given.
    pub bounding_box: Option<[u64; 2]>,
    /// The apgcode of a still life, an oscillator or a ship, as the [census](World::census) gives
    /// it.
    pub apgcode: Option<String>,
    /// Its common name, if the [census](World::census) knows one.
    pub name: Option<&'static str>,
}

impl Identification {
    /// The speed of a ship or a puffer, in lowest terms: `c/7 orthogonal`, `c/4 diagonal` or
    /// `(2,1)c/6 oblique`.
    pub fn speed(&self) -> Option<String> {
        let ([x, y], period) = (self.displacement?.map(i32::unsigned_abs), self.period?);
        let common = x.gcd(&y).gcd(&period);
        let [far, near, period] = [x.max(y), x.min(y), period].map(|number| number / common);
        let direction = match near {
            0 => "orthogonal",
            _ if near == far => "diagonal",
            _ => return Some(format!("({far},{near})c/{period} oblique")),
        };
        let cells = if far == 1 { String::new() } else { far.to_string() };
        let generations = if period == 1 { String::new() } else { format!("/{period}") };
        Some(format!("{cells}c{generations} {direction}"))
    }
}

/// Roughly how many times as long as Life a rule takes to step. It is the same on every machine,
/// since it decides where a search ends.
fn step_cost(rule: &Rule) -> u64 {
    const RULE_FILE_FACTOR: u64 = 32;
    let is_looked_up = matches!(rule.family().geometry(), Geometry::Table(_) | Geometry::FourSides);
    let factor = if is_looked_up { RULE_FILE_FACTOR } else { rule.range().into() };
    rule.planes() as u64 * factor
}

impl World {
    /// Tells what the live cells are as a whole. The world itself is not stepped.
    ///
    /// It finds still lifes, oscillators and ships with a period of up to 12,288 and a bounding box
    /// of up to 2^23 cells. It looks 16,384 generations ahead for a death and, on the infinite
    /// plane, for guns and puffers with a period of up to 2048. For a large pattern, both searches
    /// end sooner, after a fixed amount of work. It is an error if the rule has no
    /// [census](World::census).
    pub fn identify(&self) -> Result<Identification> {
        self.identify_with_orbit().map(|(found, _)| found)
    }

    /// Also gives the phases of a still life, an oscillator or a ship.
    fn identify_with_orbit(&self) -> Result<(Identification, Option<Orbit>)> {
        let mut classifier = ObjectClassifier::new(self.rule())?;
        let Some(bounds) = self.bounds()? else {
            return Ok((Identification { kind: PatternKind::Dies, ..Default::default() }, None));
        };
        if let Some((orbit, species)) = periodic::find(self, &classifier)? {
            return Ok((periodic::measure(&orbit, &species), Some(orbit)));
        }
        let [width, height] = size_of_rectangle(&bounds).map(|side| side.to_u64());
        let bounding_box = width.zip(height).map(Into::into);
        let found = growth::identify(self, &bounds, &mut classifier)?;
        Ok((Identification { bounding_box, ..found }, None))
    }

    /// See [`Pattern::apgcode`].
    pub fn apgcode(&self) -> Result<Option<String>> {
        let found = periodic::find(self, &ObjectClassifier::new(self.rule())?)?;
        Ok(found.map(|(_, species)| species.apgcode).filter(|code| code.starts_with('x')))
    }
}

impl Pattern {
    /// Like [`World::identify`], on the pattern's own grid or else on the infinite plane.
    pub fn identify(&self) -> Result<Identification> {
        self.to_world(&Interrupt::new())?.identify()
    }

    /// The code under which Catagolue lists it, which can be parsed as a pattern again. Only a
    /// still life, an oscillator or a ship has one, and only if it fits in about 200x200 cells.
    ///
    /// ```
    /// assert_eq!(toruslife::Pattern::named("glider")?.apgcode()?.unwrap(), "xq4_153");
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn apgcode(&self) -> Result<Option<String>> {
        self.to_world(&Interrupt::new())?.apgcode()
    }
}
