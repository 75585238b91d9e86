//! The circuit of Golly's Investigator rules. `docs/rules.md` describes the 21 states.
//!
//! States 0 and 1 follow the base rule, and the others are fixed devices that act on them. Some
//! devices are alive only for births or only for survival, so the base circuit runs twice.

use super::Circuit;
use super::builder::{NetlistBuilder, Signal};
use super::families::{AnyNeighbour, CellSignals, extend_base, is_one_of};
use crate::rule::two_state::Neighbourhood;

const PLANES: usize = 5;

const ALIVE_FOR_BIRTH: [usize; 11] = [1, 2, 4, 6, 8, 10, 12, 15, 16, 17, 19];
const ALIVE_FOR_SURVIVAL: [usize; 11] = [1, 2, 4, 6, 8, 10, 12, 15, 16, 18, 20];

/// Killers, eggs, catalysts and plain live cells.
const NOTICED: [&[usize]; 4] = [&[2, 3, 6, 7, 14, 16], &[8, 9, 12, 13, 14], &[15, 16], &[1]];

pub(super) fn circuit(base: &Circuit, neighbourhood: Neighbourhood) -> Circuit {
    let (any_neighbour, slots) = (AnyNeighbour::new(neighbourhood), base.row.outputs.len());
    let extra = |builder: &mut NetlistBuilder, cells: &[Vec<Signal>; 3]| {
        let alive = cells.each_ref().map(|cell| is_one_of(builder, cell, &ALIVE_FOR_SURVIVAL));
        let mut summary = builder.embed(&base.row, &alive);
        for states in NOTICED {
            let flags = cells.each_ref().map(|cell| is_one_of(builder, cell, states));
            summary.extend(any_neighbour.in_row(builder, flags));
        }
        summary
    };
    let next = |builder: &mut NetlistBuilder, cell: CellSignals| {
        let survives =
            builder.embed(&base.combine, &cell.rows.map(|row| &row[..slots]).concat())[0];
        let near = any_neighbour.in_rows(builder, cell.rows.map(|row| &row[slots..]));
        let inputs = [cell.next_alive, near[1], near[2], near[3], survives, near[0], cell.own[0]];
        let lives = builder.function(&inputs, 1, |case| {
            let [born, egg, catalyst, plain, survives, killer, is_alive] =
                std::array::from_fn(|bit| case >> bit & 1 == 1);
            u32::from(if is_alive {
                survives && !killer
            } else {
                egg || born && (plain || !catalyst)
            })
        });
        builder.function(&[&lives, cell.own].concat(), PLANES, |case| match case as u32 >> 1 {
            0 | 1 => case as u32 & 1,
            state @ (6 | 7 | 10..=13) => state ^ 1,
            19 => 20,
            20 => 19,
            state => state,
        })
    };
    extend_base(
        base,
        PLANES,
        |builder, cell| is_one_of(builder, cell, &ALIVE_FOR_BIRTH),
        extra,
        next,
    )
}
