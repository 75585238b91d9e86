//! Shifts, rotates, flips and combines patterns. Small ones are lists of cells. Others are
//! quadtrees, which also suit a macrocell pattern with more cells than could be listed.

use std::collections::BTreeMap;
use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, BitXor, BitXorAssign, Sub, SubAssign};

use num_bigint::BigInt;

use super::body::PatternCells;
use super::quadtree::combine::Combination;
use super::quadtree::store::Id;
use super::quadtree::{GOLLY_CENTRE, Quadtree};
use super::shape::Shape;
use super::{Header, Metadata, Pattern};
use crate::error::{Error, Result};
use crate::geometry::{Point, check_position, corner_of};

/// Up to this many cells are listed in less time than a quadtree takes to map its memory.
const FEW_CELLS: u64 = 1024;

/// A tree needs a cap on its memory, so the work is retried with a larger cap until it fits.
/// Operators cannot return an error, so like a `Vec` this panics if the system has no more memory.
fn with_enough_memory<T>(patterns: &[&Pattern], work: impl Fn(Quadtree) -> Result<T>) -> T {
    let planes = patterns.iter().map(|pattern| pattern.body.planes()).max().unwrap_or(1);
    let mut cap_bytes =
        (1 << 24) + 8 * patterns.iter().map(|pattern| pattern.body.bytes()).sum::<u64>();
    loop {
        match Quadtree::new(planes, cap_bytes, GOLLY_CENTRE).and_then(&work) {
            Err(Error::OutOfMemory { .. }) => cap_bytes *= 4,
            outcome => return outcome.expect("the system has memory for the pattern"),
        }
    }
}

impl Pattern {
    /// The same cells, `dx` farther right and `dy` farther down.
    #[must_use]
    pub fn shifted(&self, dx: i64, dy: i64) -> Self {
        let [x, y] = self.position();
        self.at([x + dx, y + dy])
    }

    /// Like [`Pattern::shifted`], to a position of up to 2^1000 either way.
    pub fn shifted_big(&self, [dx, dy]: &[BigInt; 2]) -> Result<Self> {
        let [x, y] = self.position();
        let position = [x + dx, y + dy];
        check_position(&position).map(|()| self.at(position))
    }

    fn at(&self, position: Point) -> Self {
        let header = Header { position: Some(position), ..self.header.clone() };
        Self { body: self.body.clone(), header }
    }

    /// The pattern rotated clockwise about the cell at (0, 0). As in Golly, the grid counts as
    /// square even under a hexagonal rule.
    ///
    /// ```
    /// use toruslife::Pattern;
    ///
    /// let east = Pattern::from_cells([(2, 0)])?;
    /// assert_eq!(east.rotated(1), Pattern::from_cells([(0, 2)])?);
    /// assert_eq!(east.rotated(2), east.flipped_left_right());
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    #[must_use]
    pub fn rotated(&self, quarter_turns: i32) -> Self {
        let turns = quarter_turns.rem_euclid(4);
        self.reflected(turns % 2 == 1, [turns == 1 || turns == 2, turns >= 2])
    }

    /// The mirror image, with each x replaced by -x.
    #[must_use]
    pub fn flipped_left_right(&self) -> Self {
        self.reflected(false, [true, false])
    }

    /// The mirror image, with each y replaced by -y.
    #[must_use]
    pub fn flipped_top_bottom(&self) -> Self {
        self.reflected(false, [false, true])
    }

    fn reflected(&self, swaps_axes: bool, negates: [bool; 2]) -> Self {
        let reflect = |(x, y, state): (i64, i64, u32)| {
            let at = if swaps_axes { [y, x] } else { [x, y] };
            let [x, y] =
                [0, 1].map(|axis| at[axis].checked_mul(if negates[axis] { -1 } else { 1 }));
            Some((x?, y?, state))
        };
        let listed = self.few_cells().and_then(|cells| cells.into_iter().map(reflect).collect());
        if let Some(small) = listed.and_then(|it| self.with_list(it, self.header.metadata.clone()))
        {
            return small;
        }
        with_enough_memory(&[self], |mut tree| {
            self.add_to(&mut tree)?;
            tree.reflect(swaps_axes, negates)?;
            Ok(self.with_cells(tree, self.header.metadata.clone()))
        })
    }

    fn few_cells(&self) -> Option<Vec<(i64, i64, u32)>> {
        (self.population() <= FEW_CELLS).then(|| self.to_states().ok())?
    }

    /// As `with_cells`. `None` if they lie too far apart for a list.
    fn with_list(&self, cells: Vec<(i64, i64, u32)>, metadata: Metadata) -> Option<Self> {
        let Self { body, header } = Self::from_states(cells).ok()?;
        let position = body.bounds().and(header.position);
        let header = Header { position, declared_size: None, metadata, ..self.header.clone() };
        Some(Self { body, header })
    }

    /// The cells at their positions, about Golly's centre.
    pub(crate) fn to_tree(&self) -> Quadtree {
        with_enough_memory(&[self], |mut tree| self.add_to(&mut tree).map(|()| tree))
    }

    fn add_to(&self, tree: &mut Quadtree) -> Result<()> {
        let position = self.position();
        match &*self.body {
            PatternCells::Tree(cropped) => {
                let by = [0, 1].map(|axis| &position[axis] - &cropped.corner[axis]);
                tree.graft(&cropped.tree, &by, &|cells| cells)
            }
            shape @ PatternCells::Shape(_) => shape
                .bounds()
                .map_or(Ok(()), |area| tree.overlay((shape, &|cells| cells), &area, &position)),
        }
    }

    /// A pattern with these cells, and the rule and generation of this one.
    fn with_cells(&self, tree: Quadtree, metadata: Metadata) -> Self {
        let position = tree.bounds().as_ref().map(corner_of);
        let header = Header { position, declared_size: None, metadata, ..self.header.clone() };
        Self::new(
            Shape::of_tree(&tree).map_or_else(|| PatternCells::from(tree), PatternCells::from),
            header,
        )
    }

    /// Makes this pattern the root of the tree, and returns the other as a node of the same level.
    fn add_both_to(&self, other: &Self, tree: &mut Quadtree) -> Result<Id> {
        let mut second = Quadtree::new(tree.store.planes(), tree.store.cap_bytes(), tree.centre)?;
        other.add_to(&mut second)?;
        self.add_to(tree)?;
        tree.adopt(&mut second)
    }

    pub(super) fn has_the_same_tree(&self, other: &Self) -> bool {
        with_enough_memory(&[self, other], |mut tree| {
            Ok(self.add_both_to(other, &mut tree)? == tree.root)
        })
    }

    fn combined(&self, other: &Self, how: Combination) -> Self {
        let ruled = if self.header.rule.is_some() { self } else { other };
        let listed =
            self.few_cells().zip(other.few_cells()).map(|lists| combine_lists(lists.into(), how));
        if let Some(small) = listed.and_then(|it| ruled.with_list(it, Metadata::default())) {
            return small;
        }
        with_enough_memory(&[self, other], |mut tree| {
            let second = self.add_both_to(other, &mut tree)?;
            tree.root = tree.store.combine(
                [tree.root, second],
                tree.level,
                how,
                &mut Default::default(),
            )?;
            Ok(ruled.with_cells(tree, Metadata::default()))
        })
    }
}

fn combine_lists(lists: [Vec<(i64, i64, u32)>; 2], how: Combination) -> Vec<(i64, i64, u32)> {
    let mut states = BTreeMap::<_, [u32; 2]>::new();
    for (index, cells) in lists.into_iter().enumerate() {
        cells
            .into_iter()
            .for_each(|(x, y, state)| states.entry((y, x)).or_default()[index] = state);
    }
    let kept = |((y, x), states): ((i64, i64), [u32; 2])| {
        let is_kept = how.kept(states.map(|state| u64::from(state != 0)));
        Some((x, y, states[is_kept.iter().position(|bits| bits & 1 == 1)?]))
    };
    states.into_iter().filter_map(kept).filter(|&(.., state)| state != 0).collect()
}

macro_rules! operator {
    ($name:ident::$method:ident, $assign:ident::$assign_method:ident, $how:ident, $doc:literal) => {
        impl $name for &Pattern {
            type Output = Pattern;

            #[doc = $doc]
            fn $method(self, other: Self) -> Pattern {
                self.combined(other, Combination::$how)
            }
        }

        impl $name for Pattern {
            type Output = Self;

            #[doc = $doc]
            fn $method(self, other: Self) -> Self {
                self.combined(&other, Combination::$how)
            }
        }

        impl $assign<&Self> for Pattern {
            fn $assign_method(&mut self, other: &Self) {
                *self = self.combined(other, Combination::$how);
            }
        }
    };
}

operator!(
    BitOr::bitor,
    BitOrAssign::bitor_assign,
    Union,
    "The cells that are alive in either pattern. Where both are, the right one gives the state."
);
operator!(
    BitAnd::bitand,
    BitAndAssign::bitand_assign,
    Intersection,
    "The cells of the left pattern that are alive in the right one too."
);
operator!(
    Sub::sub,
    SubAssign::sub_assign,
    Difference,
    "The cells of the left pattern that are dead in the right one."
);
operator!(
    BitXor::bitxor,
    BitXorAssign::bitxor_assign,
    SymmetricDifference,
    "The cells that are alive in exactly one of the patterns."
);
