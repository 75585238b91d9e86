//! Runs a circuit over packed rows, one gate at a time along the whole row.

use super::row_words;
use crate::geometry::{Grid, Topology};
use crate::pattern::bitmap::{WORD_CELLS, last_word_mask};
use crate::rule::circuit::Circuit;
use crate::rule::netlist::Netlist;

/// Computes the rows of `next`, which start at row `top` of the grid.
pub(super) fn step(grid: Grid, circuit: &Circuit, cells: &[u64], top: i64, next: &mut [u64]) {
    let summary = |row: i64| run(&circuit.row, shifted_rows(grid, cells, row));
    let (mut above, mut middle) = (summary(top - 1), summary(top));
    for (words, row) in next.chunks_mut(row_words(grid)).zip(top..) {
        let below = summary(row + 1);
        words.copy_from_slice(&run(&circuit.combine, [&above[..], &middle, &below].concat())[0]);
        words[words.len() - 1] &= last_word_mask(grid.width);
        (above, middle) = (middle, below);
    }
}

/// The west neighbours, the cells and the east neighbours of a row, which may lie outside the grid.
fn shifted_rows(grid: Grid, cells: &[u64], row: i64) -> Vec<Vec<u64>> {
    let (count, wraps) = (row_words(grid), grid.topology == Topology::Torus);
    let wrapped = row.rem_euclid(grid.height.into());
    if wrapped != row && !wraps {
        return vec![vec![0; count]; 3];
    }
    let centre = &cells[wrapped as usize * count..][..count];
    let mut west: Vec<u64> = centre.iter().map(|word| word << 1).collect();
    let mut east: Vec<u64> = centre.iter().map(|word| word >> 1).collect();
    for index in 1..count {
        west[index] |= centre[index - 1] >> 63;
        east[index - 1] |= centre[index] << 63;
    }
    if wraps {
        let last_bit = (grid.width - 1) % WORD_CELLS;
        west[0] |= centre[count - 1] >> last_bit;
        east[count - 1] |= (centre[0] & 1) << last_bit;
    }
    vec![west, centre.to_vec(), east]
}

fn run(netlist: &Netlist, mut wires: Vec<Vec<u64>>) -> Vec<Vec<u64>> {
    for gate in &netlist.gates {
        let [a, b] = gate.inputs.map(|wire| &wires[wire]);
        wires.push(a.iter().zip(b).map(|(&a, &b)| gate.operation.apply([a, b])).collect());
    }
    netlist.outputs.iter().map(|&wire| std::mem::take(&mut wires[wire])).collect()
}
