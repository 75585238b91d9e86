//! Rules: their spellings, and the Boolean circuits that the fast engines run.

pub(crate) mod circuit;
pub(crate) mod gate;
pub(crate) mod life;
mod minimise;
pub(crate) mod netlist;
mod parse;
pub(crate) mod suffix;

use std::fmt;

/// Which of the eight surrounding cells count as neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Neighbourhood {
    /// All eight.
    Moore,
    /// North, east, south and west.
    VonNeumann,
    /// All but north-east and south-west.
    Hexagonal,
}

impl Neighbourhood {
    pub const ALL: [Self; 3] = [Self::Moore, Self::VonNeumann, Self::Hexagonal];

    pub fn size(self) -> u32 {
        match self {
            Self::Moore => 8,
            Self::VonNeumann => 4,
            Self::Hexagonal => 6,
        }
    }

    /// A bit for each possible number of live neighbours.
    fn all_counts(self) -> u16 {
        (2 << self.size()) - 1
    }
}

/// A two-state rule: the neighbour counts at which a cell is born, and at which it survives.
///
/// It is parsed from Golly's spellings, and displayed in the canonical one. A final `V` means the
/// von Neumann neighbourhood, a final `H` the hexagonal one.
///
/// ```
/// use toruslife::Rule;
///
/// let highlife: Rule = "23/36".parse()?;
/// assert_eq!(highlife.to_string(), "B36/S23");
/// assert_eq!(Rule::default().to_string(), "B3/S23");
/// # Ok::<(), toruslife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// Bit n is set if a dead cell with n live neighbours comes alive.
    birth: u16,
    /// Bit n is set if a live cell with n live neighbours stays alive.
    survival: u16,
    neighbourhood: Neighbourhood,
}

impl Rule {
    /// Takes a bit for each count. Counts that the neighbourhood cannot reach are dropped.
    pub(crate) fn from_counts(birth: u16, survival: u16, neighbourhood: Neighbourhood) -> Self {
        let possible = neighbourhood.all_counts();
        Self { birth: birth & possible, survival: survival & possible, neighbourhood }
    }

    pub(crate) fn neighbourhood(&self) -> Neighbourhood {
        self.neighbourhood
    }

    pub(crate) fn next_state(&self, alive: bool, live_neighbours: u32) -> bool {
        let counts = if alive { self.survival } else { self.birth };
        counts >> live_neighbours & 1 == 1
    }

    /// The rules to apply to the *stored* cells at even and at odd generations.
    ///
    /// A B0 rule brings the whole background to life. Like Golly, we store the complement of each
    /// generation that has a live background, so neither rule returned has B0.
    pub(crate) fn stored_phases(&self) -> [Self; 2] {
        if !self.next_state(false, 0) {
            [self.clone(), self.clone()]
        } else if self.next_state(true, self.neighbourhood.size()) {
            let always = self.reading_complement().writing_complement();
            [always.clone(), always]
        } else {
            [self.writing_complement(), self.reading_complement()]
        }
    }

    fn writing_complement(&self) -> Self {
        Self::from_counts(!self.birth, !self.survival, self.neighbourhood)
    }

    fn reading_complement(&self) -> Self {
        let mirror = |counts: u16| counts.reverse_bits() >> (15 - self.neighbourhood.size());
        Self::from_counts(mirror(self.survival), mirror(self.birth), self.neighbourhood)
    }
}

impl Default for Rule {
    /// Conway's Life, B3/S23.
    fn default() -> Self {
        Self::from_counts(1 << 3, 1 << 2 | 1 << 3, Neighbourhood::Moore)
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = |counts: u16| -> String {
            ('0'..='8').zip(0..).filter(|(_, n)| counts >> n & 1 == 1).map(|(c, _)| c).collect()
        };
        let letter = match self.neighbourhood {
            Neighbourhood::Moore => "",
            Neighbourhood::VonNeumann => "V",
            Neighbourhood::Hexagonal => "H",
        };
        write!(f, "B{}/S{}{letter}", digits(self.birth), digits(self.survival))
    }
}
