//! Runs any netlist on vectors. Each gate does a whole chunk of words in the first-level cache,
//! which spreads the cost of jumping to its table.

use std::cell::RefCell;

use super::kernel::Vector;
use crate::rule::circuit::gate::Table;
use crate::rule::circuit::netlist::Netlist;

/// A source must go on for this many words and one more past those that are asked for.
pub(super) const CHUNK_WORDS: usize = 64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Chunk([u64; CHUNK_WORDS]);

thread_local! {
    pub(super) static SLOTS: RefCell<Vec<Chunk>> = const { RefCell::new(Vec::new()) };
}

/// The cells of an input: those of `words`, from bit `shift` on.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    pub words: &'a [u64],
    pub shift: u32,
}

impl<'a> Source<'a> {
    /// From `dx` cells past the start of a word on.
    #[inline(always)]
    pub fn new(words: &'a [u64], index: usize, dx: i32) -> Self {
        Self { words: &words[index.wrapping_add_signed(dx as isize >> 6)..], shift: dx as u32 & 63 }
    }

    #[inline(always)]
    pub fn load<V: Vector>(self, at: usize) -> V {
        let words = &self.words[at..at + V::WORDS + 1];
        V::load(words).funnel(V::load(&words[1..]), self.shift)
    }
}

/// Numbers of slots, and of a source.
#[derive(Clone, Copy)]
enum Operation {
    Load { source: u16, to: u16 },
    Gate { table: Table, inputs: [u16; 3], to: u16 },
}

pub(super) struct Code {
    operations: Vec<Operation>,
    outputs: Vec<u16>,
    slot_count: usize,
}

impl Code {
    /// An input is loaded when it is first needed, and a slot is free again after its last reader.
    pub fn of(netlist: &Netlist) -> Self {
        let mut readers = vec![0; netlist.input_count + netlist.gates.len()];
        let gate_inputs = netlist.gates.iter().flat_map(|gate| &gate.inputs);
        gate_inputs.chain(&netlist.outputs).for_each(|&wire| readers[wire] += 1);
        let mut code = Self { operations: Vec::new(), outputs: Vec::new(), slot_count: 0 };
        let (mut slots, mut free): (Vec<Option<u16>>, Vec<u16>) =
            (vec![None; readers.len()], vec![]);
        for (gate, wire) in netlist.gates.iter().zip(netlist.input_count..) {
            let inputs = gate.inputs.map(|input| code.slot_of(input, &mut slots, &mut free));
            for (input, slot) in gate.inputs.into_iter().zip(inputs) {
                readers[input] -= 1;
                free.extend((readers[input] == 0).then_some(slot));
            }
            let to = *slots[wire].insert(code.fresh_slot(&mut free));
            code.operations.push(Operation::Gate { table: gate.table, inputs, to });
        }
        for &wire in &netlist.outputs {
            let slot = code.slot_of(wire, &mut slots, &mut free);
            code.outputs.push(slot);
        }
        code
    }

    fn fresh_slot(&mut self, free: &mut Vec<u16>) -> u16 {
        free.pop().unwrap_or_else(|| {
            self.slot_count += 1;
            self.slot_count as u16 - 1
        })
    }

    fn slot_of(&mut self, wire: usize, slots: &mut [Option<u16>], free: &mut Vec<u16>) -> u16 {
        *slots[wire].get_or_insert_with(|| {
            let to = self.fresh_slot(free);
            self.operations.push(Operation::Load { source: wire as u16, to });
            to
        })
    }

    pub fn len(&self) -> usize {
        self.operations.len()
    }
}

/// Some words of each output, to be computed.
pub(super) struct Run<'a> {
    pub code: &'a Code,
    pub sources: &'a [Source<'a>],
    pub words: usize,
    pub outputs: &'a mut [u64],
    /// From one output to the next.
    pub output_words: usize,
    pub slots: &'a mut Vec<Chunk>,
}

#[inline(always)]
pub(super) fn run<V: Vector>(Run { code, sources, words, outputs, output_words, slots }: Run) {
    slots.resize(slots.len().max(code.slot_count), Chunk([0; CHUNK_WORDS]));
    let slots = &mut slots[..];
    for start in (0..words).step_by(CHUNK_WORDS) {
        for &operation in &code.operations {
            match operation {
                Operation::Load { source, to } => {
                    let Source { words, shift } = sources[usize::from(source)];
                    let source = Source { words: &words[start..][..=CHUNK_WORDS], shift };
                    let chunk = &mut slots[usize::from(to)].0;
                    if shift == 0 {
                        for index in 0..CHUNK_WORDS / V::WORDS {
                            V::load(&source.words[index * V::WORDS..])
                                .store(&mut chunk[index * V::WORDS..]);
                        }
                    } else {
                        for index in 0..CHUNK_WORDS / V::WORDS {
                            source
                                .load::<V>(index * V::WORDS)
                                .store(&mut chunk[index * V::WORDS..]);
                        }
                    }
                }
                Operation::Gate { table, inputs, to } => any_gate::<V>(slots, table, inputs, to),
            }
        }
        let count = CHUNK_WORDS.min(words - start);
        for (index, &slot) in code.outputs.iter().enumerate() {
            let output = &mut outputs[index * output_words + start..][..count];
            output.copy_from_slice(&slots[usize::from(slot)].0[..count]);
        }
    }
}

/// A gate's table is part of its instruction, so this jumps to one of all 256.
#[inline(always)]
fn any_gate<V: Vector>(slots: &mut [Chunk], table: Table, [a, b, c]: [u16; 3], to: u16) {
    let wires = [usize::from(a), usize::from(b), usize::from(c), usize::from(to)];
    assert!(wires[0].max(wires[1]).max(wires[2]).max(wires[3]) < slots.len());
    macro_rules! low_digit {
        ($high:literal: $($low:literal)*) => {
            match table % 16 {
                $($low => gate::<V, { 16 * $high + $low }>(slots, wires),)*
                _ => gate::<V, { 16 * $high + 15 }>(slots, wires),
            }
        };
    }
    macro_rules! high_digit {
        ($($high:literal)*) => {
            match table / 16 {
                $($high => low_digit!($high: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14),)*
                _ => low_digit!(15: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14),
            }
        };
    }
    high_digit!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14);
}

#[inline(always)]
fn gate<V: Vector, const TABLE: i32>(slots: &mut [Chunk], [a, b, c, to]: [usize; 4]) {
    let mut at = 0;
    while at < CHUNK_WORDS {
        let (a, b) = (V::load(&slots[a].0[at..]), V::load(&slots[b].0[at..]));
        V::gate::<TABLE>(a, b, V::load(&slots[c].0[at..])).store(&mut slots[to].0[at..]);
        at += V::WORDS;
    }
}
