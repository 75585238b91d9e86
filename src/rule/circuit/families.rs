//! The circuits of any two-state rule, and of the families that are built around one.

use super::Circuit;
use super::draft::{Draft, Signal};
use super::gate::{A, B, C, GateSet, SELECT};
use super::minimise::{AllBlocks, minimise};
use super::netlist::Netlist;
use crate::rule::two_state::{Neighbourhood, TwoState};

/// The size of a decision diagram depends on the order of its variables, so this swaps them for as
/// long as that helps.
pub(super) fn any_two_state(rule: &TwoState) -> Circuit {
    let in_order = |order: [usize; 9]| {
        let (mut draft, cells) = Draft::new(9);
        let next = draft.function(&order.map(|cell| cells[cell]), 1, |case| {
            rule.next((0..9).map(|at| (case >> at & 1) << order[at]).sum()).into()
        });
        draft.finish(&next)
    };
    let mut order = [0, 1, 2, 3, 5, 6, 7, 8, 4];
    let mut best = in_order(order);
    loop {
        let before = best.gates.len();
        for (first, second) in (0..9).flat_map(|first| (0..first).map(move |other| (first, other)))
        {
            let mut swapped = order;
            swapped.swap(first, second);
            let netlist = in_order(swapped);
            if netlist.gates.len() < best.gates.len() {
                (order, best) = (swapped, netlist);
            }
        }
        if best.gates.len() == before {
            let row = Netlist { outputs: vec![0, 1, 2], ..Netlist::new(3) };
            return Circuit { row, combine: shrunk(&best) };
        }
    }
}

/// A step of the minimiser tries all triples of wires, and it gets about a tenth of a second.
fn shrunk(netlist: &Netlist) -> Netlist {
    const TRIED_TRIPLES: usize = 1 << 26;
    let cell = |cell: usize| {
        let part =
            |part: usize| (0..128).map(|at| (((128 * part + at) >> cell & 1) as u128) << at).sum();
        AllBlocks([0, 1, 2, 3].map(part))
    };
    let steps = (TRIED_TRIPLES / (9 + netlist.gates.len()).pow(3)).min(1000);
    minimise(netlist, &std::array::from_fn::<_, 9, _>(cell), GateSet::Triples, steps as u32)
}

/// What `around` hands to the rest of a rule.
struct Surroundings<'a> {
    /// The planes of the cell itself.
    own: &'a [Signal],
    /// What the two-state rule says.
    next_alive: Signal,
    /// What the rest of the rule added to the summaries of the three rows.
    rows: [&'a [Signal]; 3],
}

/// A rule in which `base` runs on the cells that are `alive`. `more` gets the planes of the west,
/// centre and east cell.
fn around(
    base: &Circuit,
    planes: usize,
    alive: impl Fn(&mut Draft, &[Signal]) -> Signal,
    more: impl Fn(&mut Draft, &[Vec<Signal>; 3]) -> Vec<Signal>,
    next: impl Fn(&mut Draft, Surroundings) -> Vec<Signal>,
) -> Circuit {
    let (mut draft, inputs) = Draft::new(3 * planes);
    let cells: [Vec<Signal>; 3] =
        [0, 1, 2].map(|side| inputs[side..].iter().step_by(3).copied().collect());
    let live = cells.each_ref().map(|cell| alive(&mut draft, cell));
    let summary =
        [draft.embed(&base.row, &live), cells[1].clone(), more(&mut draft, &cells)].concat();
    let row = draft.finish(&summary);

    let (mut draft, inputs) = Draft::new(3 * summary.len());
    let slots = base.row.outputs.len();
    let rows = [0, 1, 2].map(|row| inputs[row * summary.len()..][..summary.len()].split_at(slots));
    let next_alive = draft.embed(&base.combine, &rows.map(|row| row.0).concat())[0];
    let (own, rows) = (&rows[1].1[..planes], rows.map(|row| &row.1[planes..]));
    let next = next(&mut draft, Surroundings { own, next_alive, rows });
    Circuit { row, combine: draft.finish(&next) }
}

/// The next state where only state 1 is alive, and higher states count up to 0.
pub(super) fn decay(
    draft: &mut Draft,
    own: &[Signal],
    next_alive: Signal,
    states: u32,
) -> Vec<Signal> {
    draft.function(&[&[next_alive], own].concat(), own.len(), |case| match case as u32 >> 1 {
        0 | 1 if case & 1 == 1 => 1,
        0 => 0,
        state => (state + 1) % states,
    })
}

fn is_state(draft: &mut Draft, planes: &[Signal], state: usize) -> Signal {
    draft.function(planes, 1, |case| (case == state).into())[0]
}

/// The parts of a Generations rule that are not its two-state rule: from a cell's planes to whether
/// it is alive, and from those and what the two-state rule says to its next planes.
pub(crate) fn generations_parts(states: u32, planes: usize) -> [Netlist; 2] {
    let (mut alive, own) = Draft::new(planes);
    let is_alive = is_state(&mut alive, &own, 1);
    let (mut next, inputs) = Draft::new(planes + 1);
    let digits = decay(&mut next, &inputs[..planes], inputs[planes], states);
    [alive.finish(&[is_alive]), next.finish(&digits)]
}

pub(super) fn generations(base: &Circuit, states: u32, planes: usize) -> Circuit {
    around(
        base,
        planes,
        |draft, cell| is_state(draft, cell, 1),
        |_, _| Vec::new(),
        |draft, cell| decay(draft, cell.own, cell.next_alive, states),
    )
}

/// Odd states are alive. 2 was alive, 3 and 4 are marked, 5 is alive from the start, 6 is a wall.
pub(super) fn history(base: &Circuit, neighbourhood: Neighbourhood) -> Circuit {
    let walls = |draft: &mut Draft, cells: &[Vec<Signal>; 3]| {
        let [west, centre, east] =
            cells.each_ref().map(|cell| draft.add(A & B, [cell[1], cell[2], cell[2]]));
        // A wall in the middle may count as its own neighbour, because it never changes.
        let in_row = |row: usize| {
            let counted = (neighbourhood.mask() | 1 << 4) >> (3 * row);
            let table = [A, B, C].into_iter().zip(0..).filter(|(_, side)| counted >> side & 1 == 1);
            draft.add(table.fold(0, |all, (side, _)| all | side), [west, centre, east])
        };
        (0..3).map(in_row).collect()
    };
    let next = |draft: &mut Draft, cell: Surroundings| {
        let by_a_wall = draft.add(A | B | C, [0, 1, 2].map(|row| cell.rows[row][row]));
        let alive = draft.add(A & !(B & C), [cell.next_alive, cell.own[0], by_a_wall]);
        draft.function(&[&[alive], cell.own].concat(), 3, |case| {
            [[0, 1], [2, 1], [2, 1], [4, 3], [4, 3], [4, 5], [6, 6], [6, 6]][case >> 1][case & 1]
        })
    };
    around(base, 3, |_, cell| cell[0], walls, next)
}

/// Dead cells are all zeros, so where a cell is born the sum of all nine is that of its parents.
pub(super) fn rainbow(life: &Circuit) -> Circuit {
    const DIGITS: usize = 8;
    const SUM_DIGITS: usize = 10;
    let row_sums = |draft: &mut Draft, cells: &[Vec<Signal>; 3]| {
        let sum = |channel: usize| {
            draft.sum(&cells.each_ref().map(|cell| &cell[channel * DIGITS..][..DIGITS]), SUM_DIGITS)
        };
        (0..3).flat_map(sum).collect()
    };
    let next = |draft: &mut Draft, cell: Surroundings| {
        let (alive, mut planes) = (cell.own[3 * DIGITS], Vec::new());
        for channel in 0..3 {
            let [a, b, c] = cell.rows.map(|row| &row[channel * SUM_DIGITS..][..SUM_DIGITS]);
            // Adding 1 before dividing by 3 rounds to the nearest, which is as often up as down.
            let sum = draft.sum(&[a, b, c, &[Signal::constant(true)]], SUM_DIGITS);
            let (mut mean, mut rest) = (Vec::new(), [sum[DIGITS], sum[DIGITS + 1]]);
            for &digit in sum[..DIGITS].iter().rev() {
                let step =
                    draft.function(&[digit, rest[0], rest[1]], 3, |n| (n % 3 + n / 3 * 4) as u32);
                rest = [step[0], step[1]];
                mean.insert(0, step[2]);
            }
            for (&own, mean) in cell.own[channel * DIGITS..].iter().zip(mean) {
                let digit = draft.add(SELECT, [alive, own, mean]);
                planes.push(draft.add(A & B, [cell.next_alive, digit, digit]));
            }
        }
        [planes, vec![cell.next_alive]].concat()
    };
    around(life, 3 * DIGITS + 1, |_, cell| cell[3 * DIGITS], row_sums, next)
}
