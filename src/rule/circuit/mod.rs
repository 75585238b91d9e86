//! Rules as Boolean circuits, for bit-sliced stepping: each gate works on all bits of a word at
//! once.
//!
//! Cells are stored as bit *planes*, one for each binary digit of their states. A circuit has two
//! parts. `row` reduces a cell and its west and east neighbours to a few signals, the row's
//! *summary*, such as their sum. `combine` computes the next state from the summaries of three
//! rows. A kernel that moves down the grid computes each summary once and uses it three times.

mod accumulator;
pub(crate) mod builder;
mod counting;
pub(crate) mod families;
pub(crate) mod filter;
pub(crate) mod fixed;
pub(crate) mod gate;
mod investigator;
pub(crate) mod life;
mod minimise;
pub(crate) mod netlist;
mod pairs;
mod super_rules;
pub(crate) mod tally;
pub(crate) mod taps;

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use super::table::Lookup;
use super::two_state::TwoState;
use super::{Family, Rule};
use builder::NetlistBuilder;
use gate::GateSet;
use netlist::Netlist;
use tally::Tally;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Circuit {
    /// Its inputs are the west, centre and east cell of each plane in turn. Its outputs are the
    /// summary.
    pub row: Netlist,
    /// Its inputs are the summaries of the upper, middle and lower row. Its outputs are the next
    /// planes.
    pub combine: Netlist,
}

/// How the fast engines compute a rule.
#[derive(Clone)]
#[cfg_attr(
    target_pointer_width = "64",
    expect(clippy::large_enum_variant, reason = "an engine has just one")
)]
pub(crate) enum Method {
    /// For the stored cells at even and at odd generations. Both have the same `row`.
    Circuits([Circuit; 2]),
    /// A count over a larger range, for even and for odd generations. The two differ only in
    /// `decide`.
    Tally([Arc<Tally>; 2]),
    Table(Arc<Lookup>),
}

impl Method {
    /// Only the Life-like part of a circuit keeps to the gate set, and with `Pairs` any two-state
    /// part. Other gates may have any truth table.
    pub fn of(rule: &Rule, set: GateSet) -> Self {
        let stored = |base: &TwoState| Circuit::of(&base.stored_phases()[0], set);
        let circuit = match rule.family() {
            Family::TwoState(rule) => {
                return Self::Circuits(rule.stored_phases().map(|phase| Circuit::of(&phase, set)));
            }
            Family::Ranged(ranged) => {
                let [even, odd] = ranged.stored_phases();
                let tally = |phase| Arc::new(Tally::ranged(phase, rule.planes()));
                let first = tally(&even);
                return Self::counting(
                    rule,
                    [first.clone(), if odd == even { first } else { tally(&odd) }],
                );
            }
            Family::Cyclic(cyclic) => {
                let tally = Arc::new(Tally::cyclic(cyclic, rule.planes()));
                return Self::counting(rule, [tally.clone(), tally]);
            }
            Family::Table(table) => return Self::Table(Arc::clone(&table.lookup)),
            Family::Jvn(rule) => return Self::Table(rule.lookup()),
            Family::Generations(base, states) => {
                families::generations(&Circuit::of(base, set), *states, rule.planes())
            }
            Family::History(base) => families::history(&stored(base), base.neighbourhood),
            Family::Super(base) => super_rules::circuit(&stored(base), base.neighbourhood),
            Family::Investigator(base) => investigator::circuit(&stored(base), base.neighbourhood),
            Family::Rainbow => families::rainbow(&Circuit::of(&TwoState::life(), set)),
            Family::WireWorld => fixed::circuit::<fixed::WireWorld, _, _>(),
            Family::Immigration => fixed::circuit::<fixed::Immigration, _, _>(),
            Family::QuadLife => fixed::circuit::<fixed::QuadLife, _, _>(),
        };
        Self::Circuits([circuit.clone(), circuit])
    }

    fn counting(rule: &Rule, phases: [Arc<Tally>; 2]) -> Self {
        if rule.fits_3x3() {
            Self::Circuits(phases.map(|tally| tally.circuit()))
        } else {
            Self::Tally(phases)
        }
    }
}

impl Circuit {
    /// The rule must not have B0.
    fn of(rule: &TwoState, set: GateSet) -> Self {
        // Cached, because minimising is slow and a sweep makes many worlds under one rule.
        static KNOWN: LazyLock<Mutex<HashMap<(TwoState, GateSet), Circuit>>> =
            LazyLock::new(Mutex::default);
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let make = || match rule.counts() {
            Some(counts) => counting::circuit(counts, set),
            None => families::any_two_state(rule, set),
        };
        known.entry((rule.clone(), set)).or_insert_with(make).clone()
    }

    /// The circuit of a History rule, and a smaller one for cells without walls.
    pub fn of_history(base: &TwoState, set: GateSet) -> [Self; 2] {
        let stored = Self::of(&base.stored_phases()[0], set);
        [families::history(&stored, base.neighbourhood), families::history_without_walls(&stored)]
    }

    pub fn gate_count(&self) -> usize {
        self.row.gates.len() + self.combine.gates.len()
    }

    /// Both parts as one netlist, for so many rows. Its inputs are those of `row` for two rows more,
    /// the top one first, and its outputs are the next planes of each row in turn.
    pub fn flattened(&self, rows: usize) -> Netlist {
        let (mut builder, cells) = NetlistBuilder::new((rows + 2) * self.row.input_count);
        let (mut summaries, mut next) = (Vec::new(), Vec::new());
        for row in cells.chunks(self.row.input_count) {
            summaries.extend(builder.embed(&self.row, row));
            if let Some(first) = summaries.len().checked_sub(self.combine.input_count) {
                next.extend(builder.embed(&self.combine, &summaries[first..]));
            }
        }
        builder.finish_in_order(&next)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::rule::two_state::{CONFIGS, Counts, Neighbourhood, Notation};

    const SETS: [GateSet; 4] =
        [GateSet::Pairs, GateSet::Triples, GateSet::Selects, GateSet::Radeon];

    fn seeded(cases: u32) -> ProptestConfig {
        let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
        ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
    }

    fn assert_right_on_all_512_inputs(rule: &TwoState, set: GateSet) {
        for phase in rule.stored_phases() {
            let circuit = Circuit::of(&phase, set);
            let mut gates = circuit.row.gates.iter().chain(&circuit.combine.gates);
            let keeps_to_set = gates.all(|gate| set.tables().contains(&gate.table));
            assert!(keeps_to_set || rule.counts().is_none(), "{}, {set:?}", rule.rule_string(2));
            let whole = circuit.flattened(1);
            for config in 0..CONFIGS {
                let cells: Vec<bool> = (0..9).map(|cell| config >> cell & 1 == 1).collect();
                let what = format!("{}, {set:?}, cells {config:09b}", rule.neighbourhood.size());
                assert_eq!(whole.evaluate(&cells), [phase.next(config)], "{what}");
            }
        }
    }

    #[test]
    fn life_takes_19_two_input_gates_or_8_three_input_ones() {
        for (set, count) in SETS.into_iter().zip([19, 8, 12, 13]) {
            assert_right_on_all_512_inputs(&TwoState::life(), set);
            assert_eq!(Circuit::of(&TwoState::life(), set).gate_count(), count);
        }
    }

    #[test]
    fn rules_that_ignore_their_neighbours_have_circuits_too() {
        for (birth, survival) in [(0, 0), (0, !0), (!0, 0), (!0, !0)] {
            for (set, neighbourhood) in SETS.into_iter().zip(Neighbourhood::ALL.into_iter().cycle())
            {
                let counts = Counts { birth, survival, neighbourhood };
                assert_right_on_all_512_inputs(&counts.into(), set);
            }
        }
    }

    proptest! {
        #![proptest_config(seeded(100))]

        #[test]
        fn any_circuit_counts_as_its_rule_says(birth: u16, survival: u16, kind in 0..3_usize, set in 0..SETS.len()) {
            let counts = Counts { birth, survival, neighbourhood: Neighbourhood::ALL[kind] };
            assert_right_on_all_512_inputs(&counts.into(), SETS[set]);
        }
    }

    proptest! {
        #![proptest_config(seeded(6))]

        #[test]
        fn any_table_has_a_circuit(table: [u16; 32], kind in 0..3_usize) {
            let next = |config: usize| table[config / 16] >> (config % 16) & 1 == 1;
            let rule = TwoState::new(Neighbourhood::ALL[kind], Notation::Map, next);
            assert_right_on_all_512_inputs(&rule, SETS[usize::from(table[0] % 2)]);
        }
    }
}
