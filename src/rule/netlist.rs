//! Lists of Boolean gates. A wire is a number: first the inputs, then each gate's output in turn.

use std::ops::{BitAnd, BitOr, BitXor, Not};

pub(crate) type Wire = usize;

/// Many Booleans side by side.
pub(crate) trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
}

impl<T> Bits for T where
    T: Copy + BitAnd<Output = T> + BitOr<Output = T> + BitXor<Output = T> + Not<Output = T>
{
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    And,
    Or,
    Xor,
    /// The first input, unless the second.
    AndNot,
}

impl Operation {
    pub const ALL: [Self; 4] = [Self::And, Self::Or, Self::Xor, Self::AndNot];

    #[inline]
    pub fn apply<T: Bits>(self, [a, b]: [T; 2]) -> T {
        match self {
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::AndNot => a & !b,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Gate {
    pub operation: Operation,
    pub inputs: [Wire; 2],
}

impl Gate {
    pub fn apply<T: Bits>(&self, wires: &[T]) -> T {
        self.operation.apply(self.inputs.map(|wire| wires[wire]))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Netlist {
    pub input_count: usize,
    pub gates: Vec<Gate>,
    pub outputs: Vec<Wire>,
}

impl Netlist {
    pub fn new(input_count: usize) -> Self {
        Self { input_count, gates: Vec::new(), outputs: Vec::new() }
    }

    pub fn add(&mut self, operation: Operation, inputs: [Wire; 2]) -> Wire {
        self.gates.push(Gate { operation, inputs });
        self.input_count + self.gates.len() - 1
    }

    /// The value of every wire.
    pub fn simulate<T: Bits>(&self, inputs: &[T]) -> Vec<T> {
        let mut wires = inputs.to_vec();
        for gate in &self.gates {
            wires.push(gate.apply(&wires));
        }
        wires
    }

    pub fn evaluate<T: Bits>(&self, inputs: &[T]) -> Vec<T> {
        let wires = self.simulate(inputs);
        self.outputs.iter().map(|&wire| wires[wire]).collect()
    }

    /// The same function with only the gates that an output needs, each after its inputs.
    pub fn pruned(&self) -> Self {
        let mut pruned = Self::new(self.input_count);
        let mut renamed: Vec<Option<Wire>> = (0..self.input_count).map(Some).collect();
        renamed.resize(self.input_count + self.gates.len(), None);
        for &output in &self.outputs {
            let output = self.copy_cone(output, &mut pruned, &mut renamed);
            pruned.outputs.push(output);
        }
        pruned
    }

    fn copy_cone(&self, wire: Wire, copy: &mut Self, renamed: &mut [Option<Wire>]) -> Wire {
        if let Some(known) = renamed[wire] {
            return known;
        }
        let gate = self.gates[wire - self.input_count];
        let inputs = gate.inputs.map(|input| self.copy_cone(input, copy, renamed));
        *renamed[wire].insert(copy.add(gate.operation, inputs))
    }
}
