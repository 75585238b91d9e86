//! One generation of a rule that counts far neighbours, as `rule/circuit/tally.rs` explains.

use super::interpreter::{CHUNK_WORDS, Code, Source};
use super::kernel::{Lanes, Rows, Vector};
use super::simd::Simd;
use crate::rule::circuit::tally::{GROUP_TAPS, Tally, add_group};

/// Enough for a square of range 500, and for 256 states.
const MAX_DIGITS: usize = 20;
const MAX_PLANES: usize = 8;

pub(super) struct Counter {
    pub tally: Tally,
    wanted: Code,
    decide: Code,
}

/// The counts of one row, to be brought up to date.
pub(super) struct Count<'a> {
    tally: &'a Tally,
    /// For each tap, its cells in the first plane. Nothing if it lies above the running sum's start.
    taps: &'a [Option<Source<'a>>],
    planes: usize,
    plane_words: usize,
    /// Each has a row of `stride` words for each digit.
    wanted: &'a [u64],
    counts: &'a mut [u64],
    stride: usize,
}

impl Counter {
    pub fn new(tally: Tally) -> Self {
        Self { wanted: Code::of(&tally.wanted), decide: Code::of(&tally.decide), tally }
    }

    pub fn step(&self, simd: Simd, rows: Rows) {
        let Rows { cells, planes, plane_words, stride, .. } = rows;
        let (tally, range) = (&self.tally, self.tally.range as i32);
        let (step, start) =
            (tally.row_step.unwrap_or(1), tally.start(tally.taps.len() / GROUP_TAPS));
        let lead = tally.lead_rows() as i32;
        let mut wanted = vec![0; planes * stride];
        let mut counts = vec![0; tally.digits * stride + CHUNK_WORDS + 1];
        let mut taps: Vec<Option<Source>> = Vec::new();
        for first in 0..step as i32 {
            for row in (first - lead..(rows.words / stride) as i32).step_by(step as usize) {
                let own = |plane: usize| Source::new(cells, rows.index_of(plane, 0, row.max(0)), 0);
                let own: Vec<Source> = (0..planes).map(own).collect();
                if row == first - lead || tally.row_step.is_none() {
                    simd.interpret(&self.wanted, &own, stride, &mut wanted, stride);
                    for (words, digit) in counts.chunks_mut(stride).take(tally.digits).zip(0..) {
                        words.fill(if start >> digit & 1 == 1 { u64::MAX } else { 0 });
                    }
                }
                taps.clear();
                taps.extend(tally.taps.iter().map(|&[dx, dy]| {
                    let source = || Source::new(cells, rows.index_of(0, 0, row + dy), dx);
                    (row + dy >= first - range).then(source)
                }));
                let (taps, wanted) = (&taps[..], &wanted[..]);
                simd.count(Count {
                    tally,
                    taps,
                    planes,
                    plane_words,
                    wanted,
                    counts: &mut counts,
                    stride,
                });
                if row >= 0 {
                    let digits =
                        (0..tally.digits).map(|digit| Source::new(&counts, digit * stride, 0));
                    let sources: Vec<Source> = digits.chain(own).collect();
                    let at = rows.index_of(0, 0, row);
                    simd.interpret(
                        &self.decide,
                        &sources,
                        stride,
                        &mut rows.next[at..],
                        plane_words,
                    );
                }
            }
        }
    }
}

#[inline(always)]
pub(super) fn count<V: Vector>(count: Count) {
    let Count { tally, taps, planes, plane_words, wanted, counts, stride } = count;
    let zero = V::load(counts) & !V::load(counts);
    let leaves = if tally.row_step.is_some() { !zero } else { zero };
    let (mut digits, mut states) = ([zero; MAX_DIGITS], [zero; MAX_PLANES]);
    let (digits, states) = (&mut digits[..tally.digits], &mut states[..planes]);
    for at in (0..stride).step_by(V::WORDS) {
        for (index, digit) in digits.iter_mut().enumerate() {
            *digit = V::load(&counts[index * stride + at..]);
        }
        for (plane, state) in states.iter_mut().enumerate() {
            *state = V::load(&wanted[plane * stride + at..]);
        }
        for group in taps.as_chunks::<GROUP_TAPS>().0 {
            let mut matches = [zero; GROUP_TAPS];
            for index in 0..GROUP_TAPS {
                let Some(tap) = group[index] else { continue };
                matches[index] = !(tap.load::<V>(at) ^ states[0]);
                for (plane, &state) in states.iter().enumerate().skip(1) {
                    matches[index] =
                        matches[index] & !(tap.load::<V>(plane * plane_words + at) ^ state);
                }
            }
            add_group(&mut Lanes::<V>::new(), digits, matches, leaves);
        }
        for (index, digit) in digits.iter().enumerate() {
            digit.store(&mut counts[index * stride + at..]);
        }
    }
}
