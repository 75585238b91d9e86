//! Converts patterns to and from lists and arrays, and compares them.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use itertools::Itertools;
use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::shape::Shape;
use super::{Header, Pattern, array};
use crate::error::Result;
use crate::geometry::{Area, MAX_SIDE, point};
use crate::rule::{MAX_STATES, RAINBOW_ALIVE};

/// Patterns of up to this many cells are compared and hashed cell by cell. Larger ones are compared
/// as quadtrees, and hashed by their bounding box and population.
const LISTED_CELLS: u64 = 1 << 16;

/// Checks that one rule can have all the states: they are below 256, or all colours of Rainbow
/// Life.
fn highest_state(states: impl Iterator<Item = u32>) -> Result<u32> {
    let (least, most) = states.filter(|&state| state != 0).minmax().into_option().unwrap_or((0, 0));
    if most < MAX_STATES || least >= RAINBOW_ALIVE && most < 2 * RAINBOW_ALIVE {
        return Ok(most);
    }
    Err(invalid!("{most} is no state: states are 0 to 255, unless all are colours of Rainbow Life"))
}

impl Pattern {
    /// A pattern with cells in state 1 at these (x, y) positions, in any order. They may span up to
    /// 2,000,000,000 columns and rows.
    ///
    /// ```
    /// let blinker = toruslife::Pattern::from_cells([(-1, 0), (0, 0), (1, 0)])?;
    /// assert_eq!(blinker.advanced(1)?, blinker.rotated(1));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn from_cells(cells: impl IntoIterator<Item = (i64, i64)>) -> Result<Self> {
        Self::from_states(cells.into_iter().map(|(x, y)| (x, y, 1)))
    }

    /// Like [`Pattern::from_cells`], with a state after each position. If a position comes twice,
    /// the later state wins. States above 1 need a [rule](Self::with_rule) before the pattern can
    /// run.
    pub fn from_states(cells: impl IntoIterator<Item = (i64, i64, u32)>) -> Result<Self> {
        let cells = cells.into_iter().collect_vec();
        highest_state(cells.iter().map(|cell| cell.2))?;
        let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
        let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
        let offset = |at: i64, first: i64| {
            u32::try_from(at.abs_diff(first)).ok().filter(|&at| at < MAX_SIDE)
        };
        let placed =
            cells.into_iter().map(|(x, y, state)| Some((offset(x, left)?, offset(y, top)?, state)));
        let too_far = || invalid!("the cells are more than {MAX_SIDE} apart");
        let shape = Shape::of_unordered_cells(placed.collect::<Option<_>>().ok_or_else(too_far)?);
        Ok(Self::new(shape, Header { position: Some(point(left, top)), ..Header::default() }))
    }

    /// The (x, y) positions of the live cells in reading order, as [`Pattern::from_cells`] takes
    /// them. It is an error if they do not fit in memory or in an `i64`.
    ///
    /// ```
    /// let pair = "2o!".parse::<toruslife::Pattern>()?.shifted(10, -3);
    /// assert_eq!(pair.to_cells()?, [(10, -3), (11, -3)]);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn to_cells(&self) -> Result<Vec<(i64, i64)>> {
        self.to_list(|x, y, _| (x, y))
    }

    /// Like [`Pattern::to_cells`], with the state after each position.
    pub fn to_states(&self) -> Result<Vec<(i64, i64, u32)>> {
        self.to_list(|x, y, state| (x, y, state))
    }

    fn to_list<T>(&self, entry: impl Fn(i64, i64, u32) -> T) -> Result<Vec<T>> {
        let too_far = || invalid!("the cells lie too far out for a list");
        let (mut list, position) = (array::reserve(self.population())?, self.position());
        let [left, top] = position.each_ref().map(ToPrimitive::to_i64);
        for (x, y, state) in self.states() {
            let along = |first: Option<i64>, at| first?.checked_add(at);
            let (x, y) = along(left, x).zip(along(top, y)).ok_or_else(too_far)?;
            list.push(entry(x, y, state));
        }
        // `states` leaves out the cells that lie 2^60 or more from the first.
        if list.len() as u64 == self.population() { Ok(list) } else { Err(too_far()) }
    }

    /// A pattern from rows of `width` states, which are integers of any type or `bool`. Its first
    /// cell is at (0, 0) on the plane, and on a finite grid the array is centred.
    ///
    /// ```
    /// let glider = toruslife::Pattern::from_array(3, &[0, 1, 0, 0, 0, 1, 1, 1, 1])?;
    /// assert_eq!(glider, toruslife::Pattern::named("glider")?);
    /// assert_eq!(glider.to_array::<u8>()?, [0, 1, 0, 0, 0, 1, 1, 1, 1]);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn from_array<T: Copy + TryInto<u32>>(width: usize, states: &[T]) -> Result<Self> {
        let (size, mut shape) = (array::size_of(states.len(), width)?, Shape::default());
        array::check(states, width, None)?;
        if let highest @ 1.. = highest_state(states.iter().copied().map(array::state_of))? {
            shape.push_rows(&array::pack(states, size, highest.ilog2() as usize + 1), 0, 0);
        }
        Ok(Self::new(
            shape,
            Header { declared_size: Some(size.map(u64::from).into()), ..Header::default() },
        ))
    }

    /// The states as [`height`](Self::height) rows of [`width`](Self::width) cells. It is an error
    /// if they do not fit in memory, or if a state does not fit in a `T`.
    pub fn to_array<T: Copy + Default + TryFrom<u32>>(&self) -> Result<Vec<T>> {
        let [width, height] =
            [self.width(), self.height()].map(|side| side.try_into().unwrap_or(usize::MAX));
        let size = array::sides(width, height)?;
        let mut states = array::empty(u64::from(size[0]) * u64::from(size[1]))?;
        for band in Area::of_size(size).bands(self.body.planes()) {
            array::unpack(
                &self.body.painted(&band, 0, size[0]),
                &mut states[band.rows.start as usize * width..],
            )?;
        }
        Ok(states)
    }

    /// Like [`Pattern::cells`], with the state after each cell.
    pub fn states(&self) -> impl Iterator<Item = (i64, i64, u32)> + '_ {
        self.body.states()
    }

    /// The position of its top-left cell, from which [`cells`](Self::cells) and
    /// [`states`](Self::states) count. It is (0, 0) unless the pattern was given another.
    pub fn position(&self) -> [BigInt; 2] {
        self.header.position.clone().unwrap_or_default()
    }

    /// The x and the y positions of the smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self) -> Option<[Range<BigInt>; 2]> {
        let (area, [x, y], [width, height]) =
            (self.body.bounds()?, self.position(), self.body.size());
        Some([&x + area.columns.start..x + width, &y + area.rows.start..y + height])
    }

    /// The live cells, counted from the corner of their box. `None` if they are many or far apart.
    fn listed(&self) -> Option<impl Iterator<Item = (i64, i64, u32)>> {
        let area = self.body.bounds().filter(|_| {
            self.population() <= LISTED_CELLS && self.width().max(self.height()) <= MAX_SIDE.into()
        })?;
        let [left, top] = [area.columns.start, area.rows.start].map(i64::from);
        Some(self.states().map(move |(x, y, state)| (x - left, y - top, state)))
    }
}

impl Default for Pattern {
    /// The empty pattern.
    fn default() -> Self {
        Self::new(Shape::default(), Header::default())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        let (bounds, population) = (self.bounds(), self.body.population());
        (&bounds, population) == (&other.bounds(), other.body.population())
            && match self.listed().zip(other.listed()) {
                Some((own, others)) => own.eq(others),
                None => bounds.is_none() || self.has_the_same_tree(other),
            }
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.bounds(), self.body.population()).hash(state);
        self.listed().into_iter().flatten().for_each(|cell| cell.hash(state));
    }
}
