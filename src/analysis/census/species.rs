//! The kinds of object: their canonical apgcodes, and all that follows from those.

use std::fmt;

use itertools::{Itertools, iproduct};

use super::names::NAMES;
use crate::analysis::figure::{Figure, Orbit};
use crate::format::spell_apgcode;
use crate::rule::Rule;

const UNSETTLED: &str = "zz_UNSETTLED";
const TOO_LARGE: &str = "zz_LARGE";

/// How an [`Object`] behaves by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ObjectKind {
    /// It never changes.
    StillLife,
    /// It comes again in the same place.
    Oscillator,
    /// It comes again in another place.
    Ship,
    /// A patch of cells that has not been found to come again.
    Unsettled,
}

impl fmt::Display for ObjectKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Ship => "ship",
            Self::Unsettled => "unsettled",
        })
    }
}

/// One line of a [census](crate::World::census).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Such as `xq4_153`: the same in every phase, and under an isotropic rule in every orientation.
    pub apgcode: String,
    /// Its common name, if it is well known.
    pub name: Option<&'static str>,
    /// How it behaves.
    pub kind: ObjectKind,
    /// In generations.
    pub period: Option<u32>,
    /// The cells that a ship moves in a period. Under an isotropic rule, the longer way comes first
    /// and there is no sign.
    pub displacement: [i32; 2],
    /// How many the world has.
    pub count: u64,
}

impl Object {
    /// As in `(1,1)c/4`, for a ship.
    pub fn velocity(&self) -> Option<String> {
        let ([x, y], period) = (self.displacement, self.period?);
        (self.kind == ObjectKind::Ship).then(|| format!("({x},{y})c/{period}"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Species {
    pub apgcode: String,
    pub displacement: [i32; 2],
}

impl Species {
    pub(super) fn unsettled(is_too_large: bool) -> Self {
        let apgcode = if is_too_large { TOO_LARGE } else { UNSETTLED }.to_owned();
        Self { apgcode, displacement: [0; 2] }
    }

    /// For what would not live on the plane. As on Catagolue, a code with `ov_` holds no cells.
    pub(super) fn confined(orbit: &Orbit) -> Self {
        Self { apgcode: format!("ov_{}", kind_and_number(orbit)), displacement: [0; 2] }
    }

    pub(super) fn of(orbit: &Orbit, rule: &Rule, is_isotropic: bool) -> Self {
        let motions = iproduct!([false, true], [false, true], [false, true]);
        let motions = motions.take(if is_isotropic { 8 } else { 1 });
        let spell = |(phase, (swaps, flips_x, flips_y)): (&Figure, (bool, bool, bool))| {
            let [first, last] = phase.span();
            let of_plane = |plane: usize| {
                let cells = phase.cells().filter(|(_, state)| state >> plane & 1 == 1);
                spell_apgcode(cells.map(|(at, _)| {
                    let x = at[0].abs_diff(if flips_x { last[0] } else { first[0] });
                    let y = at[1].abs_diff(if flips_y { last[1] } else { first[1] });
                    if swaps { [y, x] } else { [x, y] }
                }))
            };
            (0..rule.planes()).map(of_plane).join("_")
        };
        let codes = orbit.phases.iter().cartesian_product(motions).map(spell);
        let code = codes.min_by(|a, b| (a.len(), a).cmp(&(b.len(), b))).unwrap_or_default();
        let [x, y] = orbit.shift.map(i32::abs);
        Self {
            apgcode: format!("x{}_{code}", kind_and_number(orbit)),
            displacement: if is_isotropic { [x.max(y), x.min(y)] } else { orbit.shift },
        }
    }

    pub fn counted(&self, count: u64) -> Object {
        let code = self.apgcode.as_str();
        let prefix = code.strip_prefix("ov_").or(code.strip_prefix('x')).unwrap_or_default();
        let number = prefix.split('_').next().and_then(|prefix| prefix.get(1..)?.parse().ok());
        let (kind, period) = match prefix.chars().next() {
            Some('s') => (ObjectKind::StillLife, Some(1)),
            Some('p') => (ObjectKind::Oscillator, number),
            Some('q') => (ObjectKind::Ship, number),
            _ => (ObjectKind::Unsettled, None),
        };
        let name = match code {
            UNSETTLED => Some("not yet periodic"),
            TOO_LARGE => Some("not yet periodic, or too large to tell"),
            _ if code.starts_with("ov_") => Some("held by the grid's edges"),
            _ => NAMES.iter().find(|(known, _)| *known == code).map(|(_, name)| *name),
        };
        Object {
            apgcode: code.to_owned(),
            name,
            kind,
            period,
            displacement: self.displacement,
            count,
        }
    }
}

fn kind_and_number(orbit: &Orbit) -> String {
    match orbit.phases.len() {
        period if orbit.moves() => format!("q{period}"),
        1 => format!("s{}", orbit.envelope.len()),
        period => format!("p{period}"),
    }
}
