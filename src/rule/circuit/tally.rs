//! How the fast engines count neighbours beyond the nearest eight.
//!
//! A count is a binary number with a plane for each digit. A *tap* is the cell at some offset, for
//! as many cells at once as a word has bits. For Larger than Life the count is a running sum down
//! the grid: each row adds the taps that enter the footprint and takes off those that leave it, so
//! the work follows the footprint's width and not its area. In a cyclic rule each cell counts
//! another state, and every row is counted afresh.

use std::ops::RangeInclusive;

use super::draft::{Draft, Signal};
use super::families::decay;
use super::gate::{A, B, C, Logic, SELECT, add_three, gate};
use super::netlist::Netlist;
use crate::rule::ranged::{Cyclic, Footprint, Outline, Ranged};

/// Taps are added this many at a time.
pub(crate) const GROUP_TAPS: usize = 8;

pub(crate) struct Tally {
    pub range: u32,
    /// Whole groups. In a running sum, the first half of each enters and the second leaves. The
    /// offset (0, 0) fills up a group, and comes to nothing.
    pub taps: Vec<[i32; 2]>,
    /// The running sum goes down this many rows at a time. Nothing if there is none.
    pub row_step: Option<u32>,
    pub digits: usize,
    /// From the planes of a cell to those of the state that it counts.
    pub wanted: Netlist,
    /// From the digits of the count and then the planes of a cell to its next planes.
    pub decide: Netlist,
}

impl Tally {
    pub(super) fn ranged(rule: &Ranged, planes: usize) -> Self {
        let Ranged { footprint, states, .. } = *rule;
        // Every second row of a checkerboard is alike.
        let step = match footprint.outline {
            Outline::Checkerboard | Outline::AlignedCheckerboard => 2,
            _ => 1,
        };
        let edge =
            |down: i32| footprint.offsets().filter(move |&[x, y]| !footprint.holds(x, y + down));
        let mut pairs: Vec<[[i32; 2]; 2]> =
            edge(step).zip(edge(-step)).map(|(enters, [x, y])| [enters, [x, y - step]]).collect();
        pairs.resize(pairs.len().next_multiple_of(GROUP_TAPS / 2), [[0, 0]; 2]);
        let halves = pairs.chunks(GROUP_TAPS / 2).flat_map(|group| [(group, 0), (group, 1)]);
        let taps =
            halves.flat_map(|(group, half)| group.iter().map(move |pair| pair[half])).collect();

        let digits = digits_for(footprint);
        let (mut draft, inputs) = Draft::new(digits + planes);
        let (count, own) = inputs.split_at(digits);
        let [born, survives] = [false, true].map(|alive| {
            let itself = u32::from(alive && footprint.holds(0, 0));
            let lives =
                |count: usize| rule.next_alive(alive, (count as u32).saturating_sub(itself));
            draft.function(count, 1, |count| lives(count).into())[0]
        });
        let next_alive = draft.add(SELECT, [own[0], survives, born]);
        let next = decay(&mut draft, own, next_alive, states);
        let (wanted, decide) = (function_of_state(planes, |_| 1), draft.finish(&next));
        Self { range: footprint.range, taps, row_step: Some(step as u32), digits, wanted, decide }
    }

    pub(super) fn cyclic(rule: &Cyclic, planes: usize) -> Self {
        let Cyclic { footprint, threshold, states, excitable } = *rule;
        if excitable {
            let birth: Vec<RangeInclusive<u32>> = vec![threshold..=u32::MAX];
            let (survival, counts_centre, is_plain) = (Vec::new(), false, false);
            let rule = Ranged { footprint, states, counts_centre, birth, survival, is_plain };
            return Self::ranged(&rule, planes);
        }
        let mut taps: Vec<[i32; 2]> = footprint.offsets().filter(|&tap| tap != [0, 0]).collect();
        taps.resize(taps.len().next_multiple_of(GROUP_TAPS), [0, 0]);
        let wanted = function_of_state(planes, |state| (state + 1) % states);

        let digits = digits_for(footprint);
        let (mut draft, inputs) = Draft::new(digits + planes);
        let (count, own) = inputs.split_at(digits);
        let advances = draft.function(count, 1, |count| (count as u32 >= threshold).into())[0];
        let successor = draft.embed(&wanted, own).into_iter().zip(own);
        let next: Vec<Signal> =
            successor.map(|(next, &own)| draft.add(SELECT, [advances, next, own])).collect();
        let decide = draft.finish(&next);
        Self { range: footprint.range, taps, row_step: None, digits, wanted, decide }
    }

    /// How many rows above the first a running sum starts, from nothing.
    pub fn lead_rows(&self) -> u32 {
        self.row_step.map_or(0, |_| 2 * self.range)
    }

    /// What a count starts from before it takes in this many groups. See [`add_group`].
    pub fn start(&self, groups: usize) -> u32 {
        if self.row_step.is_some() { 0 } else { (groups * GROUP_TAPS / 2) as u32 }
    }

    /// From the digits of a count and then a group of taps to the new digits.
    pub fn group_netlist(&self) -> Netlist {
        let (mut draft, mut inputs) = Draft::new(self.digits + GROUP_TAPS);
        let (count, taps) = inputs.split_at_mut(self.digits);
        let leaves = Signal::constant(self.row_step.is_some());
        add_group(&mut draft, count, std::array::from_fn(|tap| taps[tap]), leaves);
        draft.finish(count)
    }

    /// From the digits of two counts to those of their sum.
    pub fn sum_netlist(&self) -> Netlist {
        let (mut draft, inputs) = Draft::new(2 * self.digits);
        let sum = draft.sum(&[&inputs[..self.digits], &inputs[self.digits..]], self.digits);
        draft.finish(&sum)
    }
}

fn digits_for(footprint: Footprint) -> usize {
    (footprint.offsets().count().ilog2() as usize + 1).max(3)
}

fn function_of_state(planes: usize, value: impl Fn(u32) -> u32) -> Netlist {
    let (mut draft, own) = Draft::new(planes);
    let digits = draft.function(&own, planes, |state| value(state as u32));
    draft.finish(&digits)
}

/// Adds eight taps and takes off 4. Where `leaves` is set, the last four are inverted first, so
/// that they count against the others.
#[inline(always)]
pub(crate) fn add_group<L: Logic>(
    logic: &mut L,
    count: &mut [L::Bit],
    mut taps: [L::Bit; GROUP_TAPS],
    leaves: L::Bit,
) {
    for tap in &mut taps[GROUP_TAPS / 2..] {
        *tap = gate!(logic, A ^ B, *tap, leaves);
    }
    let (mut ones, mut twos, mut carries) = (count[0], count[1], [leaves; 4]);
    for pair in 0..4 {
        [ones, carries[pair]] = add_three(logic, [ones, taps[2 * pair], taps[2 * pair + 1]]);
    }
    for pair in 0..2 {
        [twos, carries[pair]] = add_three(logic, [twos, carries[2 * pair], carries[2 * pair + 1]]);
    }
    (count[0], count[1]) = (ones, twos);
    // Two carries of 4, less 4, count the higher digits up by one, down by one, or not at all.
    let (up, mut flips) = (carries[0], gate!(logic, !(A ^ B), carries[0], carries[1]));
    for digit in &mut count[2..] {
        let before = *digit;
        *digit = gate!(logic, A ^ B, before, flips);
        flips = gate!(logic, A & !(B ^ C), flips, before, up);
    }
}
