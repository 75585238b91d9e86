//! The circuit of Golly's Super rules. `docs/rules.md` describes the 26 states.
//!
//! Odd states are alive, and follow the two-state base rule. All else depends on the cell's own
//! state and on which states occur among its neighbours, however often. So a row's summary has a
//! flag for each state that matters.

use super::Circuit;
use super::builder::{NetlistBuilder, Signal};
use super::families::{AnyNeighbour, CellSignals, extend_base, is_one_of};
use super::gate::{A, AND, AND_OR, B, C, OR};
use crate::rule::two_state::Neighbourhood;

const PLANES: usize = 5;

/// The live states that a newborn can inherit: two that leave trails, and seven that leave none.
const HERITABLE: [usize; 9] = [9, 11, 13, 15, 17, 19, 21, 23, 25];

/// The other states that a neighbour can notice.
const NOTICED: [usize; 9] = [1, 3, 5, 7, 6, 14, 18, 20, 22];

/// In place of a next state: the cell takes the one that its parents give.
const NEWBORN: u32 = 1 << PLANES;

pub(super) fn circuit(base: &Circuit, neighbourhood: Neighbourhood) -> Circuit {
    let any_neighbour = AnyNeighbour::new(neighbourhood);
    let states = [HERITABLE, NOTICED].concat();
    let flags = |builder: &mut NetlistBuilder, cells: &[Vec<Signal>; 3]| {
        let in_row = |&state: &usize| {
            let flags = cells.each_ref().map(|cell| has_state(builder, cell, state));
            any_neighbour.in_row(builder, flags)
        };
        states.iter().flat_map(in_row).collect()
    };
    let next = |builder: &mut NetlistBuilder, cell: CellSignals| {
        let mut near = [Signal::constant(false); 1 << PLANES];
        for (&state, flag) in states.iter().zip(any_neighbour.in_rows(builder, cell.rows)) {
            near[state] = flag;
        }
        let is_triggered = label_is_triggered(builder, cell.own, &near);
        let inputs = [&[cell.next_alive, near[6], is_triggered], cell.own].concat();
        let next = builder.function(&inputs, PLANES + 1, |case| {
            next_state(case as u32 >> 3, [1, 2, 4].map(|bit| case & bit != 0))
        });
        let newborn = newborn(builder, &near).into_iter().zip(&next);
        newborn.map(|(born, &other)| builder.add(AND_OR, [next[PLANES], born, other])).collect()
    };
    extend_base(base, PLANES, |_, cell| cell[0], flags, next)
}

fn next_state(own: u32, [next_alive, touches_wall, is_triggered]: [bool; 3]) -> u32 {
    let survives = next_alive && !touches_wall;
    match own {
        6 => 6,
        7 | 8 | 13.. if touches_wall => 0,
        _ if own % 2 == 1 && survives => own,
        5 => 4,
        1 | 3 | 7 | 9 | 11 => own + 1,
        _ if own % 2 == 1 => 0,
        4 | 8 if next_alive => own - 1,
        _ if next_alive => NEWBORN,
        14 => 0,
        16 | 20 | 22 if is_triggered => own - 2,
        18 if is_triggered => 22,
        24 if is_triggered => 18,
        _ => own,
    }
}

/// Whether the cell is a label, and has a neighbour that changes that label.
fn label_is_triggered(builder: &mut NetlistBuilder, own: &[Signal], near: &[Signal]) -> Signal {
    let live_or_14 = any_of(builder, near, HERITABLE.into_iter().chain([1, 3, 5, 7, 14]));
    let reveals = builder.add(OR, [live_or_14, near[18], near[18]]);
    let triggers =
        [(16, live_or_14), (18, near[22]), (20, near[18]), (22, near[20]), (24, reveals)];
    triggers.into_iter().fold(Signal::constant(false), |any, (label, trigger)| {
        let is_label = has_state(builder, own, label);
        builder.add(AND_OR, [is_label, trigger, any])
    })
}

/// The planes of a newborn. It inherits its parents' heritable state if they have just one, and is
/// otherwise 1, which leaves a trail, or 13, which does not. A parent in state 3 does not count
/// beside states without trails, nor one in state 7 beside states with them.
fn newborn(builder: &mut NetlistBuilder, near: &[Signal]) -> Vec<Signal> {
    let (mut some, mut several) = (Signal::constant(false), Signal::constant(false));
    for state in HERITABLE {
        several = builder.add(AND_OR, [some, near[state], several]);
        some = builder.add(OR, [some, near[state], near[state]]);
    }
    let [plain, trail, no_trail] = [&[1, 5], &HERITABLE[..2], &HERITABLE[2..]]
        .map(|states| any_of(builder, near, states.iter().copied()));
    let choice =
        builder.function(&[plain, near[3], near[7], trail, no_trail, several], 2, |case| {
            let [plain, three, seven, trail, no_trail, several] =
                std::array::from_fn(|bit| case >> bit & 1 == 1);
            let inherits = !plain && !several && (trail && !three || no_trail && !seven);
            let is_13 = !inherits && (seven || no_trail) && !(plain || three || trail);
            u32::from(inherits) | u32::from(is_13) << 1
        });
    let higher_planes = (1..PLANES).map(|plane| {
        let has_bit = |state: &usize| state >> plane & 1 == 1;
        let inherited = any_of(builder, near, HERITABLE.into_iter().filter(has_bit));
        builder.add(if has_bit(&13) { AND_OR } else { AND }, [choice[0], inherited, choice[1]])
    });
    [Signal::constant(true)].into_iter().chain(higher_planes).collect()
}

/// Decodes the high three planes first, since four states share that gate.
fn has_state(builder: &mut NetlistBuilder, cell: &[Signal], state: usize) -> Signal {
    let high = is_one_of(builder, &cell[2..], &[state >> 2]);
    is_one_of(builder, &[cell[0], cell[1], high], &[state & 3 | 4])
}

fn any_of(
    builder: &mut NetlistBuilder,
    near: &[Signal],
    states: impl Iterator<Item = usize>,
) -> Signal {
    let flags: Vec<Signal> = states.map(|state| near[state]).collect();
    flags.chunks(2).fold(Signal::constant(false), |any, pair| {
        builder.add(A | B | C, [any, pair[0], pair[pair.len() - 1]])
    })
}
