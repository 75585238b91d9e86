//! The circuits of any two-state rule, and of the families that are built around one.

use itertools::Itertools;

use super::Circuit;
use super::builder::{NetlistBuilder, Signal};
use super::gate::{A, B, C, GateSet, SELECT};
use super::minimise::{Bits512, minimise};
use super::netlist::Netlist;
use crate::rule::two_state::{CENTRE, Neighbourhood, TwoState};

/// A binary decision diagram. Its size depends on the order of the variables, so pairs of them are
/// swapped for as long as that helps.
pub(super) fn any_two_state(rule: &TwoState, set: GateSet) -> Circuit {
    let in_order = |order: [usize; 9]| {
        let (mut builder, cells) = NetlistBuilder::new(9);
        let next = builder.function(&order.map(|cell| cells[cell]), 1, |case| {
            rule.next((0..9).map(|at| (case >> at & 1) << order[at]).sum()).into()
        });
        builder.finish(&next)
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
            let mut combine = minimised(&best, GateSet::Triples);
            if set == GateSet::Pairs {
                // The builder leaves no gate that maps zeros to one, so no NOT is needed.
                let (mut builder, cells) = NetlistBuilder::new(9);
                let next = builder.embed(&combine, &cells);
                combine = minimised(&builder.finish(&next).in_pairs(), set);
            }
            return Circuit { row, combine };
        }
    }
}

/// Minimises for about a tenth of a second. Each step tries all pairs or triples of wires.
fn minimised(netlist: &Netlist, set: GateSet) -> Netlist {
    let cell = |cell: usize| {
        let part =
            |part: usize| (0..128).map(|at| (((128 * part + at) >> cell & 1) as u128) << at).sum();
        Bits512([0, 1, 2, 3].map(part))
    };
    let wires = 9 + netlist.gates.len();
    let steps =
        if set == GateSet::Pairs { (1 << 24) / wires.pow(2) } else { (1 << 26) / wires.pow(3) };
    minimise(
        netlist,
        &std::array::from_fn::<_, 9, _>(cell),
        set,
        steps.min(if set == GateSet::Pairs { 4000 } else { 1000 }) as u32,
    )
}

/// What `extend_base` gives a family for computing the next state of a cell.
pub(super) struct CellSignals<'a> {
    /// The planes of the cell itself.
    pub own: &'a [Signal],
    /// Whether the base rule makes the cell alive.
    pub next_alive: Signal,
    /// The family's extra signals in the summaries of the three rows.
    pub rows: [&'a [Signal]; 3],
}

/// The circuit of a family that runs the two-state circuit `base` on the cells that are `alive`.
/// `extra` adds signals to a row's summary, given the planes of the west, centre and east cell.
pub(super) fn extend_base(
    base: &Circuit,
    planes: usize,
    alive: impl Fn(&mut NetlistBuilder, &[Signal]) -> Signal,
    extra: impl Fn(&mut NetlistBuilder, &[Vec<Signal>; 3]) -> Vec<Signal>,
    next: impl Fn(&mut NetlistBuilder, CellSignals) -> Vec<Signal>,
) -> Circuit {
    let (mut builder, inputs) = NetlistBuilder::new(3 * planes);
    let cells: [Vec<Signal>; 3] =
        [0, 1, 2].map(|side| inputs[side..].iter().step_by(3).copied().collect());
    let live = cells.each_ref().map(|cell| alive(&mut builder, cell));
    let summary =
        [builder.embed(&base.row, &live), cells[1].clone(), extra(&mut builder, &cells)].concat();
    let row = builder.finish(&summary);

    let (mut builder, inputs) = NetlistBuilder::new(3 * summary.len());
    let slots = base.row.outputs.len();
    let rows = [0, 1, 2].map(|row| inputs[row * summary.len()..][..summary.len()].split_at(slots));
    let next_alive = builder.embed(&base.combine, &rows.map(|row| row.0).concat())[0];
    let (own, rows) = (&rows[1].1[..planes], rows.map(|row| &row.1[planes..]));
    let next = next(&mut builder, CellSignals { own, next_alive, rows });
    Circuit { row, combine: builder.finish(&next) }
}

/// Tells whether any cell of a neighbourhood has a flag. The centre is included, so a cell must not
/// depend on a flag that it sets itself.
pub(super) struct AnyNeighbour {
    /// The different sets of west, centre and east that the rows contribute, as bits.
    masks: Vec<usize>,
    /// Which of these each row uses.
    of_row: [usize; 3],
}

impl AnyNeighbour {
    pub fn new(neighbourhood: Neighbourhood) -> Self {
        let rows = [0, 3, 6].map(|first| (neighbourhood.mask() | CENTRE) >> first & 7);
        let masks = rows.into_iter().unique().collect_vec();
        let of_row = rows.map(|row| masks.iter().take_while(|&&mask| mask != row).count());
        Self { masks, of_row }
    }

    /// What one flag of the west, centre and east cell adds to a row's summary.
    pub fn in_row(&self, builder: &mut NetlistBuilder, flags: [Signal; 3]) -> Vec<Signal> {
        let any = |mask: &usize| {
            let inputs = [A, B, C].into_iter().zip(0..).filter(|(_, side)| mask >> side & 1 == 1);
            builder.add(inputs.fold(0, |table, (input, _)| table | input), flags)
        };
        self.masks.iter().map(any).collect()
    }

    /// The answer for each flag in the summaries of three rows.
    pub fn in_rows(&self, builder: &mut NetlistBuilder, rows: [&[Signal]; 3]) -> Vec<Signal> {
        let any = |first: usize| {
            builder.add(A | B | C, [0, 1, 2].map(|row| rows[row][first + self.of_row[row]]))
        };
        (0..rows[0].len()).step_by(self.masks.len()).map(any).collect()
    }
}

/// The next state where only state 1 is alive, and higher states count up to 0.
pub(super) fn decay(
    builder: &mut NetlistBuilder,
    own: &[Signal],
    next_alive: Signal,
    states: u32,
) -> Vec<Signal> {
    builder.function(&[&[next_alive], own].concat(), own.len(), |case| match case as u32 >> 1 {
        0 | 1 if case & 1 == 1 => 1,
        0 => 0,
        state => (state + 1) % states,
    })
}

pub(super) fn is_one_of(
    builder: &mut NetlistBuilder,
    planes: &[Signal],
    states: &[usize],
) -> Signal {
    builder.function(planes, 1, |state| states.contains(&state).into())[0]
}

/// The two netlists that turn a two-state rule into a Generations rule. The first tells from a
/// cell's planes whether it is alive. The second takes the planes and the two-state result, and
/// gives the next planes.
pub(crate) fn generations_parts(states: u32, planes: usize) -> [Netlist; 2] {
    let (mut alive, own) = NetlistBuilder::new(planes);
    let is_alive = is_one_of(&mut alive, &own, &[1]);
    let (mut next, inputs) = NetlistBuilder::new(planes + 1);
    let digits = decay(&mut next, &inputs[..planes], inputs[planes], states);
    [alive.finish(&[is_alive]), next.finish(&digits)]
}

pub(super) fn generations(base: &Circuit, states: u32, planes: usize) -> Circuit {
    extend_base(
        base,
        planes,
        |builder, cell| is_one_of(builder, cell, &[1]),
        |_, _| Vec::new(),
        |builder, cell| decay(builder, cell.own, cell.next_alive, states),
    )
}

/// Odd states are alive. 2 was alive, 3 and 4 are marked, 5 is alive from the start, 6 is a wall.
pub(super) fn history(base: &Circuit, neighbourhood: Neighbourhood) -> Circuit {
    let any_neighbour = AnyNeighbour::new(neighbourhood);
    let walls = |builder: &mut NetlistBuilder, cells: &[Vec<Signal>; 3]| {
        let flags = cells.each_ref().map(|cell| builder.add(A & B, [cell[1], cell[2], cell[2]]));
        any_neighbour.in_row(builder, flags)
    };
    let next = |builder: &mut NetlistBuilder, cell: CellSignals| {
        let touches_wall = any_neighbour.in_rows(builder, cell.rows)[0];
        let alive = builder.add(A & !(B & C), [cell.next_alive, cell.own[0], touches_wall]);
        builder.function(&[&[alive], cell.own].concat(), 3, |case| {
            [[0, 1], [2, 1], [2, 1], [4, 3], [4, 3], [4, 5], [6, 6], [6, 6]][case >> 1][case & 1]
        })
    };
    extend_base(base, 3, |_, cell| cell[0], walls, next)
}

pub(super) fn history_without_walls(base: &Circuit) -> Circuit {
    let next = |builder: &mut NetlistBuilder, CellSignals { own, next_alive, .. }: CellSignals| {
        let planes = [own[0], own[1], own[2]];
        let (is_1_or_2, is_3_or_4) =
            (builder.add((A ^ B) & !C, planes), builder.add(SELECT, planes));
        let twos = builder.add(SELECT, [next_alive, is_3_or_4, is_1_or_2]);
        vec![next_alive, twos, builder.add(A & !B | !A & C, [is_3_or_4, next_alive, own[2]])]
    };
    extend_base(base, 3, |_, cell| cell[0], |_, _| Vec::new(), next)
}

/// Dead cells are all zeros, so where a cell is born the sum of all nine is that of its parents.
pub(super) fn rainbow(life: &Circuit) -> Circuit {
    const DIGITS: usize = 8;
    const SUM_DIGITS: usize = 10;
    let row_sums = |builder: &mut NetlistBuilder, cells: &[Vec<Signal>; 3]| {
        let sum = |channel: usize| {
            builder
                .sum(&cells.each_ref().map(|cell| &cell[channel * DIGITS..][..DIGITS]), SUM_DIGITS)
        };
        (0..3).flat_map(sum).collect()
    };
    let next = |builder: &mut NetlistBuilder, cell: CellSignals| {
        let (alive, mut planes) = (cell.own[3 * DIGITS], Vec::new());
        for channel in 0..3 {
            let [a, b, c] = cell.rows.map(|row| &row[channel * SUM_DIGITS..][..SUM_DIGITS]);
            // Adding 1 before dividing by 3 rounds to the nearest, which is as often up as down.
            let sum = builder.sum(&[a, b, c, &[Signal::constant(true)]], SUM_DIGITS);
            let (mut mean, mut rest) = (Vec::new(), [sum[DIGITS], sum[DIGITS + 1]]);
            for &digit in sum[..DIGITS].iter().rev() {
                let step =
                    builder.function(&[digit, rest[0], rest[1]], 3, |n| (n % 3 + n / 3 * 4) as u32);
                rest = [step[0], step[1]];
                mean.insert(0, step[2]);
            }
            for (&own, mean) in cell.own[channel * DIGITS..].iter().zip(mean) {
                let digit = builder.add(SELECT, [alive, own, mean]);
                planes.push(builder.add(A & B, [cell.next_alive, digit, digit]));
            }
        }
        [planes, vec![cell.next_alive]].concat()
    };
    extend_base(life, 3 * DIGITS + 1, |_, cell| cell[3 * DIGITS], row_sums, next)
}
