//! Shrinks a netlist by a random walk among netlists that compute the same function.
//!
//! A step takes one gate and finds the cases in which its value reaches the output. Any other gate
//! that agrees in those cases can stand in for it, so one is drawn at random. Gates that nothing
//! needs then fall away. Letting the netlist grow a little now and then gets the walk out of dead
//! ends. The walk is seeded, so a rule always gets the same circuit.

use super::netlist::{Gate, Netlist, Operation, Wire};

/// A wire's value in each case of the inputs.
pub(super) type Cases = u128;

/// How many gates more than the best netlist the walk may hold.
const SLACK: usize = 3;
const SPARE_GATES: usize = 12;

/// `inputs` gives each input's value in all cases that can occur. An input that is never set is
/// left unused.
pub(super) fn minimise(start: &Netlist, inputs: &[Cases], steps: u32) -> Netlist {
    let mut random = Random(0x9E37_79B9_7F4A_7C15);
    let mut netlist = start.pruned();
    let mut best = netlist.clone();
    for _ in 0..steps {
        if netlist.gates.len() <= 1 {
            break;
        }
        let may_grow = netlist.gates.len() < best.gates.len() + SLACK && random.below(2) == 0;
        replace_a_gate(&mut netlist, inputs, may_grow, &mut random);
        netlist = netlist.pruned();
        if netlist.gates.len() < best.gates.len() {
            best = netlist.clone();
        }
    }
    best
}

fn replace_a_gate(netlist: &mut Netlist, inputs: &[Cases], may_grow: bool, random: &mut Random) {
    let index = random.below(netlist.gates.len());
    let target = netlist.input_count + index;
    let mut values = netlist.simulate(inputs);
    let (care, mut sources) = observe(netlist, &values, target);
    let wanted = values[target];
    let agrees = |value: Cases| (value ^ wanted) & care == 0;

    if let Some(&twin) = sources.iter().find(|&&wire| agrees(values[wire])) {
        let readers = netlist.gates.iter_mut().flat_map(|gate| &mut gate.inputs);
        readers
            .chain(&mut netlist.outputs)
            .filter(|wire| **wire == target)
            .for_each(|wire| *wire = twin);
        return;
    }
    let existing = sources.len();
    for _ in 0..if may_grow { SPARE_GATES } else { 0 } {
        let operation = Operation::ALL[random.below(Operation::ALL.len())];
        let inputs = [(); 2].map(|()| sources[random.below(existing)]);
        sources.push(netlist.add(operation, inputs));
        values.push(operation.apply(inputs.map(|wire| values[wire])));
    }
    let mut found = 0;
    for &a in &sources {
        for &b in &sources {
            for operation in Operation::ALL {
                let gate = Gate { operation, inputs: [a, b] };
                if agrees(gate.apply(&values)) {
                    found += 1;
                    if random.below(found) == 0 {
                        netlist.gates[index] = gate;
                    }
                }
            }
        }
    }
}

/// The cases in which `target` decides an output, and the wires that do not depend on it.
fn observe(netlist: &Netlist, values: &[Cases], target: Wire) -> (Cases, Vec<Wire>) {
    let mut flipped = values.to_vec();
    let mut depends = vec![false; values.len()];
    (flipped[target], depends[target]) = (!values[target], true);
    for (gate, wire) in netlist.gates.iter().zip(netlist.input_count..) {
        if gate.inputs.iter().any(|&input| depends[input]) {
            (flipped[wire], depends[wire]) = (gate.apply(&flipped), true);
        }
    }
    let care = netlist.outputs.iter().fold(0, |care, &wire| care | flipped[wire] ^ values[wire]);
    let is_unused_input = |wire: Wire| wire < netlist.input_count && values[wire] == 0;
    (care, (0..values.len()).filter(|&wire| !depends[wire] && !is_unused_input(wire)).collect())
}

/// A xorshift generator.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }
}
