//! A rule as a Boolean circuit, which steps as many cells at once as a word has bits.
//!
//! The circuit has two parts. `row` turns a cell and its west and east neighbours into a summary of
//! three signals. `combine` turns the summaries of three rows into the next state. A kernel that
//! walks down the grid so summarises each row once, and uses that three times.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

use super::minimise::{Cases, minimise};
use super::netlist::Operation::{And, AndNot, Or, Xor};
use super::netlist::{Gate, Netlist, Operation, Wire};
use super::{Neighbourhood, Rule};

const SUMMARY_SIGNALS: usize = 3;
const WALK_STEPS: u32 = 10_000;

/// The inputs of `combine` for the Moore neighbourhood, whose summary is the sum of three cells
/// in two bits, and the centre cell. The centre counts only in the middle row.
const ABOVE_SUM: [Wire; 2] = [0, 1];
const MIDDLE_SUM: [Wire; 2] = [3, 4];
const BELOW_SUM: [Wire; 2] = [6, 7];
const MOORE_CELL: Wire = 5;

/// The other neighbourhoods treat the three rows differently, so their summary is the three cells.
const VON_NEUMANN_NEIGHBOURS: [Wire; 4] = [1, 3, 5, 7];
const HEXAGONAL_NEIGHBOURS: [Wire; 6] = [0, 1, 3, 5, 7, 8];
const PLAIN_CELL: Wire = 4;

/// The best that long runs of the minimiser's walk found for B3/S23: 19 gates with the row's 5.
const LIFE_GATES: [(Operation, [Wire; 2]); 14] = [
    (Xor, [1, 7]),
    (Or, [1, 9]),
    (Xor, [0, 6]),
    (AndNot, [0, 11]),
    (AndNot, [9, 12]),
    (Xor, [10, 13]),
    (Xor, [3, 11]),
    (Or, [5, 15]),
    (Xor, [10, 12]),
    (Or, [3, 15]),
    (Xor, [18, 4]),
    (Xor, [17, 19]),
    (AndNot, [16, 20]),
    (AndNot, [21, 14]),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Circuit {
    /// From west, centre and east to a summary. It depends only on the neighbourhood.
    pub row: Netlist,
    /// From the summaries above, in the middle and below to the next state.
    pub combine: Netlist,
}

impl Circuit {
    /// The circuits that step the stored cells at even and at odd generations.
    pub fn for_phases(rule: &Rule) -> [Self; 2] {
        // Minimising takes tens of milliseconds, and experiments make many worlds under one rule.
        static KNOWN: LazyLock<Mutex<HashMap<Rule, Circuit>>> = LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        rule.stored_phases().map(|phase| known.entry(phase).or_insert_with_key(Self::new).clone())
    }

    /// The rule must not have B0, which gates without a plain NOT cannot express.
    fn new(rule: &Rule) -> Self {
        let row = row_netlist(rule.neighbourhood());
        let mut combine = Netlist::new(3 * SUMMARY_SIGNALS);
        if *rule == Rule::default() {
            combine.gates = LIFE_GATES.map(|(operation, inputs)| Gate { operation, inputs }).into();
            combine.outputs = vec![combine.input_count + LIFE_GATES.len() - 1];
            return Self { row, combine };
        }
        let used = count_and_decide(&mut combine, rule);
        let combine = minimise(&combine, &possible_inputs(&row, &used), WALK_STEPS);
        Self { row, combine }
    }
}

fn row_netlist(neighbourhood: Neighbourhood) -> Netlist {
    let mut row = Netlist::new(3);
    row.outputs = if neighbourhood == Neighbourhood::Moore {
        let [low, high] = add_three(&mut row, [0, 2, 1]);
        vec![low, high, 1]
    } else {
        vec![0, 1, 2]
    };
    row
}

/// The sum and the carry.
fn add_three(netlist: &mut Netlist, [a, b, c]: [Wire; 3]) -> [Wire; 2] {
    let [partial, first_carry] = add_two(netlist, [a, b]);
    let [sum, second_carry] = add_two(netlist, [partial, c]);
    [sum, netlist.add(Or, [first_carry, second_carry])]
}

fn add_two(netlist: &mut Netlist, inputs: [Wire; 2]) -> [Wire; 2] {
    [netlist.add(Xor, inputs), netlist.add(And, inputs)]
}

/// Adds up wires of weight 1 and of weight 2, and returns the binary digits, lowest first.
fn binary_sum(netlist: &mut Netlist, mut column: Vec<Wire>, mut carries: Vec<Wire>) -> Vec<Wire> {
    let mut digits = Vec::new();
    while let Some(first) = column.pop() {
        let [sum, carry] = match (column.pop(), column.pop()) {
            (Some(second), Some(third)) => add_three(netlist, [first, second, third]),
            (Some(second), None) => add_two(netlist, [first, second]),
            _ => {
                digits.push(first);
                column = std::mem::take(&mut carries);
                continue;
            }
        };
        column.push(sum);
        carries.insert(0, carry);
    }
    digits
}

/// Builds the rule in the plain way, and returns the inputs that it may use.
fn count_and_decide(netlist: &mut Netlist, rule: &Rule) -> Vec<Wire> {
    let sums = [ABOVE_SUM, MIDDLE_SUM, BELOW_SUM];
    let (ones, twos, cell): (Vec<Wire>, Vec<Wire>, Wire) = match rule.neighbourhood() {
        Neighbourhood::Moore => {
            (sums.map(|sum| sum[0]).into(), sums.map(|sum| sum[1]).into(), MOORE_CELL)
        }
        Neighbourhood::VonNeumann => (VON_NEUMANN_NEIGHBOURS.into(), Vec::new(), PLAIN_CELL),
        Neighbourhood::Hexagonal => (HEXAGONAL_NEIGHBOURS.into(), Vec::new(), PLAIN_CELL),
    };
    let used = [&ones[..], &twos, &[cell]].concat();
    let counts_itself = rule.neighbourhood() == Neighbourhood::Moore;
    let mut variables = binary_sum(netlist, ones, twos);
    variables.insert(0, cell);
    let table: Vec<Option<bool>> = (0..1_u32 << variables.len())
        .map(|case| {
            let alive = case & 1 == 1;
            let neighbours = (case >> 1).checked_sub(u32::from(alive && counts_itself))?;
            (neighbours <= rule.neighbourhood().size()).then(|| rule.next_state(alive, neighbours))
        })
        .collect();
    let zero = netlist.add(Xor, [cell, cell]);
    let (output, inverted) = decide(netlist, &variables, &table, zero);
    assert!(!inverted, "a stored phase has no B0");
    netlist.outputs = vec![output];
    used
}

/// A wire that follows the truth table, and whether it is to be read inverted. `None` is a case
/// that cannot occur. The last variable is the highest bit of an index.
fn decide(
    netlist: &mut Netlist,
    variables: &[Wire],
    table: &[Option<bool>],
    zero: Wire,
) -> (Wire, bool) {
    let Some((&top, rest)) = variables.split_last() else {
        return (zero, table[0] == Some(true));
    };
    // f = f0 ^ (top & (f0 ^ f1)), with the impossible cases of f1 chosen to equal f0.
    let (low, high) = table.split_at(table.len() / 2);
    let low: Vec<Option<bool>> = low.iter().zip(high).map(|(a, b)| a.or(*b)).collect();
    let change: Vec<Option<bool>> =
        low.iter().zip(high).map(|(a, b)| Some((*a)? ^ (*b)?)).collect();
    let (base, inverted) = decide(netlist, rest, &low, zero);
    let flip = match decide(netlist, rest, &change, zero) {
        (wire, false) if wire == zero => return (base, inverted),
        (wire, true) if wire == zero => top,
        (wire, false) => netlist.add(And, [top, wire]),
        (wire, true) => netlist.add(AndNot, [top, wire]),
    };
    (if base == zero { flip } else { netlist.add(Xor, [base, flip]) }, inverted)
}

/// The values of the used inputs of `combine`, over all the cases that can occur.
fn possible_inputs(row: &Netlist, used: &[Wire]) -> Vec<Cases> {
    let mut cases: Vec<Vec<bool>> = (0..512).map(|cells| summaries(row, cells)).collect();
    for case in &mut cases {
        case.iter_mut().zip(0..).for_each(|(value, wire)| *value &= used.contains(&wire));
    }
    cases.sort();
    cases.dedup();
    assert!(cases.len() <= Cases::BITS as usize);
    let values =
        |wire: Wire| cases.iter().rev().fold(0, |all, case| all << 1 | Cases::from(case[wire]));
    (0..3 * SUMMARY_SIGNALS).map(values).collect()
}

/// The inputs of `combine` for nine cells in reading order, the first in the lowest bit.
fn summaries(row: &Netlist, cells: u32) -> Vec<bool> {
    let summary = |first: u32| row.evaluate(&[0, 1, 2].map(|bit| cells >> (first + bit) & 1 == 1));
    [0, 3, 6].into_iter().flat_map(summary).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn assert_right_on_all_512_inputs(rule: &Rule) {
        let neighbours: u32 = match rule.neighbourhood() {
            Neighbourhood::Moore => 0b111_101_111,
            Neighbourhood::VonNeumann => 0b010_101_010,
            Neighbourhood::Hexagonal => 0b110_101_011,
        };
        for (circuit, phase) in Circuit::for_phases(rule).iter().zip(rule.stored_phases()) {
            for cells in 0..512_u32 {
                let expected =
                    phase.next_state(cells >> 4 & 1 == 1, (cells & neighbours).count_ones());
                let actual = circuit.combine.evaluate(&summaries(&circuit.row, cells));
                assert_eq!(actual, [expected], "{rule}, cells {cells:09b}");
            }
        }
    }

    #[test]
    fn life_takes_19_gates() {
        assert_right_on_all_512_inputs(&Rule::default());
        let life = Circuit::new(&Rule::default());
        assert_eq!(life.row.gates.len() + life.combine.gates.len(), 19);
    }

    #[test]
    fn rules_that_ignore_their_neighbours_have_circuits_too() {
        for text in ["B/S", "B/S012345678", "B012345678/S", "B012345678/S012345678", "B/S01234V"] {
            assert_right_on_all_512_inputs(&text.parse().unwrap());
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 100,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_circuit_computes_its_rule(birth: u16, survival: u16, kind in 0..3_usize) {
            assert_right_on_all_512_inputs(&Rule::from_counts(birth, survival, Neighbourhood::ALL[kind]));
        }
    }
}
