//! Rules: their families and spellings, and the Boolean circuits that the fast engines run.

pub(crate) mod circuit;
pub(crate) mod colour;
mod family;
pub(crate) mod file;
pub(crate) mod find;
pub(crate) mod footprint;
mod hensel;
pub(crate) mod icons;
pub(crate) mod jvn;
pub(crate) mod names;
mod parse;
pub(crate) mod ranged;
mod state_names;
pub(crate) mod suffix;
pub(crate) mod symmetry;
pub(crate) mod table;
pub(crate) mod two_state;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock, OnceLock};

use family::Background;
pub(crate) use family::{Family, Geometry, GollyAlgorithm, RAINBOW_ALIVE, StateKind};
use file::RuleOrigin;
use table::TableRule;
use two_state::TwoState;

/// The most states of any rule but Rainbow Life, as in Golly.
pub(crate) const MAX_STATES: u32 = 256;

/// What gives a cell its next state: any of Golly's rules, or a colour automaton.
///
/// It is parsed from a rule string or a name, and displayed in the canonical spelling. A name that
/// is not built in is looked for among the `.rule` files of an installed Golly.
///
/// ```
/// use toruslife::Rule;
///
/// let highlife: Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!(Rule::default().to_string(), "B3/S23");
///
/// let star_wars: Rule = "starwars".parse()?;
/// assert_eq!((star_wars.to_string().as_str(), star_wars.states()), ("345/2/4", 4));
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone)]
pub struct Rule {
    family: Arc<Family>,
    origin: Arc<RuleOrigin>,
    /// Spelling a rule takes longer than stepping a small pattern.
    spelling: Arc<OnceLock<String>>,
}

/// Distinguishes different rules that have the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Identity {
    BuiltIn,
    /// With the checksum of its table.
    File(u32),
}

impl Rule {
    /// How many states a cell can have, 0 included. They are numbered from 0, except in Rainbow
    /// Life, where a live cell is `0x01RRGGBB`.
    pub fn states(&self) -> u32 {
        self.family.states().0
    }

    pub(crate) fn state_kind(&self) -> StateKind {
        self.family.states().1
    }

    /// The two-state rule that it is, or is built on.
    pub(crate) fn base(&self) -> Option<&TwoState> {
        match self.family.geometry() {
            Geometry::Base(base) => Some(base),
            Geometry::Footprint(_) | Geometry::Table(_) | Geometry::Moore | Geometry::FourSides => {
                None
            }
        }
    }

    /// Its transitions, if they come from a rule file.
    pub(crate) fn table(&self) -> Option<&TableRule> {
        match self.family.geometry() {
            Geometry::Table(table) => Some(table),
            Geometry::Base(_) | Geometry::Footprint(_) | Geometry::Moore | Geometry::FourSides => {
                None
            }
        }
    }

    pub(crate) fn file_text(&self) -> Option<&Arc<str>> {
        self.table().map(|table| &table.text)
    }

    pub(crate) fn family(&self) -> &Family {
        &self.family
    }

    pub(crate) fn origin(&self) -> &RuleOrigin {
        &self.origin
    }

    pub(crate) fn identity(&self) -> Identity {
        self.table().map_or(Identity::BuiltIn, |table| Identity::File(table.checksum))
    }

    pub(crate) fn is_rainbow(&self) -> bool {
        self.state_kind() == StateKind::Rgb
    }

    /// Whether it has two states, and goes by the number of live neighbours alone.
    pub(crate) fn is_life_like(&self) -> bool {
        self.states() == 2 && self.base().and_then(TwoState::counts).is_some()
    }

    pub(crate) fn has_state(&self, state: u32) -> bool {
        if self.is_rainbow() { state == 0 || state >> 24 == 1 } else { state < self.states() }
    }

    /// The states to offer for drawing: all, or for Rainbow Life twelve hues.
    pub(crate) fn drawing_states(&self) -> impl Iterator<Item = u32> + use<> {
        let is_rainbow = self.is_rainbow();
        (0..if is_rainbow { 13 } else { self.states() }).map(move |index| match index {
            1.. if is_rainbow => colour::rainbow_state((index - 1) * colour::HUES / 12),
            state => state,
        })
    }

    /// How many bit planes a state needs.
    pub(crate) fn planes(&self) -> usize {
        (self.states() - 1).ilog2() as usize + 1
    }

    /// How many separate counts a `Turnover` has: one for each state, or just a total for two
    /// states and for Rainbow Life.
    pub(crate) fn counted_kinds(&self) -> usize {
        if (3..=MAX_STATES).contains(&self.states()) { self.states() as usize } else { 1 }
    }

    /// Whether the stored cells follow one rule at even generations and another at odd ones.
    pub(crate) fn alternates(&self) -> bool {
        self.family.background() == Background::Alternating
    }

    /// Whether a grid of stored zeros stays so.
    pub(crate) fn keeps_empty(&self) -> bool {
        self.family.background() != Background::ComesToLife
    }
}

impl From<Family> for Rule {
    fn from(family: Family) -> Self {
        Self { family: Arc::new(family), origin: Arc::default(), spelling: Arc::default() }
    }
}

/// Rules that differ only in their colours are equal.
impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.family == other.family
    }
}

impl Eq for Rule {}

impl Hash for Rule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.family.hash(state);
    }
}

impl Default for Rule {
    /// Conway's Life, B3/S23.
    fn default() -> Self {
        static LIFE: LazyLock<Rule> = LazyLock::new(|| Family::TwoState(TwoState::life()).into());
        LIFE.clone()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spelling.get_or_init(|| self.family.to_string()))
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}
