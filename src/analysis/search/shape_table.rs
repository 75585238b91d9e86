//! The objects that the GPU recognises: the common ones at first, and then whatever the CPU finds.

use std::borrow::Cow;
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rustc_hash::FxHashSet;

use super::tally::{SAMPLES, Tally};
use crate::analysis::census::group::Group;
use crate::analysis::census::names::NAMES;
use crate::analysis::figure::{Figure, Offset, difference, offsets_of, span_of, sum};
use crate::analysis::orbit::{Cycle, Orbit};
use crate::analysis::space::ObjectStepper;
use crate::engine::gpu::soup_search::{DEPTH, MAX_SPECIES, SHAPE_SLOTS, Shape};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::rule::symmetry::LatticeMap;

/// A shape fits in a box with this side.
const SIDE: i32 = 8;

const MAX_SHIP_PERIOD: u32 = 64;
const BLINKER: &str = "xp2_7";

pub(super) struct ShapeTable {
    stepper: Arc<ObjectStepper>,
    /// A hash table that is at most half full.
    shapes: Vec<Shape>,
    used: usize,
    /// The apgcode of each species.
    pub species: Vec<String>,
    tried: FxHashSet<String>,
}

/// `None` if they do not fit.
fn packed(cells: impl Iterator<Item = Offset>, corner: Offset) -> Option<[u32; 2]> {
    let bit = |[x, y]: Offset| (x < SIDE && y < SIDE).then(|| 1_u64 << (y * SIDE + x));
    let bits: u64 = cells.map(|cell| bit(difference(cell, corner))).sum::<Option<_>>()?;
    Some([bits as u32, (bits >> 32) as u32])
}

/// For the first phase of an orbit.
fn shape_of(orbit: &Orbit) -> Option<Shape> {
    let (live, moves) = (orbit.first().offsets().collect_vec(), orbit.cycle.moves());
    let envelope = if moves {
        live.clone()
    } else {
        orbit.envelope.iter().copied().flat_map(offsets_of).collect()
    };
    let [corner, _] = span_of(envelope.iter().copied())?;
    let ([a, b], [c, d]) =
        (packed(live.into_iter(), corner)?, packed(envelope.into_iter(), corner)?);
    Some(Shape {
        key: [a, b, c, d],

        period: if moves { orbit.cycle.period as i32 } else { 0 },
        shift: orbit.cycle.shift,
        span: orbit.span.map(|at| difference(at, corner)),
        ..Shape::default()
    })
}

impl ShapeTable {
    pub fn new(rule: &Rule) -> Self {
        let (stepper, shapes) =
            (Arc::new(ObjectStepper::new(rule)), vec![Shape::default(); SHAPE_SLOTS]);
        let mut table =
            Self { stepper, shapes, used: 0, species: Vec::new(), tried: FxHashSet::default() };
        NAMES.iter().for_each(|(apgcode, _)| table.learn(apgcode));
        table
    }

    /// Adds an object, if the device can be sure of it.
    pub fn learn(&mut self, apgcode: &str) {
        if self.tried.len() == MAX_SPECIES || !self.tried.insert(apgcode.to_owned()) {
            return;
        }
        let Some(shapes) =
            self.shapes_of(apgcode).filter(|shapes| 2 * (self.used + shapes.len()) <= SHAPE_SLOTS)
        else {
            return;
        };
        self.used += shapes.len();
        self.species.push(apgcode.to_owned());
        for shape in shapes {
            let mut places = (shape.home()..).map(|index| index % SHAPE_SLOTS);
            let free =
                places.find(|&index| self.shapes[index].key == [0; 4]).expect("half are free");
            self.shapes[free] = shape;
        }
    }

    fn shapes_of(&self, apgcode: &str) -> Option<Vec<Shape>> {
        let pattern = apgcode
            .parse::<Pattern>()
            .ok()
            .filter(|it| it.width().max(it.height()) <= SIDE as u64)?;
        let cells = pattern.cells().map(|(x, y)| [x as i32, y as i32]).collect_vec();
        let group = self.made_of(&cells, apgcode, 1)?;
        let Cycle { period, shift } = group.orbit().cycle;
        (shift != [0; 2] || DEPTH.is_multiple_of(period)).then_some(())?;
        // Beside other objects, one of several islands might be split in another way.
        let must_be_alone = u32::from(!group.is_one_island());
        let mut shapes = self.images(&group, 1);
        // The envelopes of two blinkers may touch.
        for (phase, x, y) in iproduct!(group.orbit().phases().collect_vec(), -3..=3, 0..=3)
            .filter(|_| apgcode == BLINKER)
        {
            let both = cells
                .iter()
                .copied()
                .chain(phase.offsets().map(|cell| sum(cell, [x, y])))
                .collect_vec();
            let pair = self
                .made_of(&both, apgcode, 2)
                .filter(|pair| pair.orbit().envelope_cells == 2 * group.orbit().envelope_cells);
            shapes.extend(pair.iter().flat_map(|pair| self.images(pair, 2)));
        }
        Some(
            shapes
                .into_iter()
                .unique_by(|shape| shape.key)
                .map(|shape| Shape { must_be_alone, ..shape })
                .collect(),
        )
    }

    /// `None` unless the cells are so many copies of one object.
    fn made_of(&self, cells: &[Offset], apgcode: &str, copies: usize) -> Option<Group> {
        let group = Group::on_plane(
            &self.stepper,
            &cells.iter().map(|&cell| (cell, 1)).collect_vec(),
            MAX_SHIP_PERIOD,
        )?;
        let is_right = group
            .species()
            .map(|species| &species.apgcode)
            .eq(std::iter::repeat_n(apgcode, copies));
        is_right.then_some(group)
    }

    /// In every phase and orientation, as the next species.
    fn images(&self, group: &Group, copies: u32) -> Vec<Shape> {
        let image = |(phase, map): (Cow<Figure>, &LatticeMap)| {
            let cells = phase.offsets().map(|cell| (map.apply(cell), 1)).collect_vec();
            let shape = shape_of(&Orbit::on_plane(&self.stepper, &cells, MAX_SHIP_PERIOD)?)?;
            Some(Shape { species: self.species.len() as u32, copies, ..shape })
        };
        iproduct!(group.orbit().phases(), &self.stepper.symmetries).filter_map(image).collect()
    }

    /// The table for soups from `first` on, given the samples so far.
    pub fn for_soups(&self, first: u64, known: &Tally) -> Vec<Shape> {
        let lacks_samples = |apgcode: &String| {
            known
                .objects
                .get(apgcode)
                .and_then(|seen| seen.samples.get(SAMPLES - 1))
                .is_none_or(|&last| last >= first)
        };
        let lacking = self.species.iter().map(lacks_samples).collect_vec();
        let flagged = |shape: &Shape| Shape {
            needs_samples: (lacking.get(shape.species as usize) == Some(&true)).into(),
            ..*shape
        };
        self.shapes.iter().map(flagged).collect()
    }
}
