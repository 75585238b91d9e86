//! One generation of a rule that counts far neighbours, as `rule/circuit/tally.rs` explains.

use std::sync::Arc;

use super::interpreter::{Code, SPARE_WORDS, Source};
use super::kernel::{Lanes, Rows, Vector};
use super::simd::Simd;
use crate::rule::circuit::tally::{GROUP_TAPS, Tally, add_group};

/// Enough for a square of range 500.
const MAX_DIGITS: usize = 20;

/// Rows are counted and decided in bands of about this many words, which stay in the cache.
const BAND_WORDS: usize = 256;

pub(super) struct Counter {
    pub tally: Arc<Tally>,
    wanted: Code,
    decide: Code,
}

/// Where a tap's cells are for the first word of a band, and from which word of the band on they
/// lie below the start of the running sum.
#[derive(Clone, Copy)]
struct Tap {
    index: usize,
    shift: u32,
    first_word: usize,
}

/// The counts of a band of rows, to be worked out.
pub(super) struct Count<'a> {
    tally: &'a Tally,
    taps: &'a [Tap],
    cells: &'a [u64],
    planes: usize,
    plane_words: usize,
    words: usize,
    /// A plane of `band_words` for each digit. The counts come after `carried` words with those of
    /// the rows that the running sum goes on from.
    wanted: &'a [u64],
    counts: &'a mut [u64],
    band_words: usize,
    carried: usize,
}

impl Counter {
    pub fn new(tally: Arc<Tally>) -> Self {
        Self { wanted: Code::of(&tally.wanted), decide: Code::of(&tally.decide), tally }
    }

    pub fn step(&self, simd: Simd, rows: Rows) {
        let Rows { cells, planes, plane_words, stride, .. } = rows;
        let (tally, band_rows) = (&self.tally, BAND_WORDS.div_ceil(stride) as i32);
        let carried = tally.row_step.unwrap_or(0) as usize * stride;
        let band_words = carried + band_rows as usize * stride + SPARE_WORDS;
        let mut wanted = vec![0; planes * band_words];
        let mut counts = vec![0; tally.digits * band_words];
        let (mut taps, mut sources): (Vec<Tap>, Vec<Source>) = (Vec::new(), Vec::new());
        let (mut row, end) = (-(tally.lead_rows() as i32), (rows.words / stride) as i32);
        while row < end {
            let count = band_rows.min(if row < 0 { -row } else { end - row });
            let words = count as usize * stride;
            sources.clear();
            sources.extend(
                (0..planes).map(|plane| Source::new(cells, rows.index_of(plane, 0, row.max(0)), 0)),
            );
            simd.interpret(&self.wanted, &sources, words, &mut wanted, band_words);
            taps.clear();
            taps.extend(tally.taps.iter().map(|&[dx, dy]| {
                let rows_above_start = (-(tally.range as i32) - row - dy).max(0);
                let index = rows.index_of(0, dx as isize >> 6, row + dy + rows_above_start);
                Tap { index, shift: dx as u32 % 64, first_word: rows_above_start as usize * stride }
            }));
            let (taps, wanted) = (&taps[..], &wanted[..]);
            simd.count(Count {
                tally,
                taps,
                cells,
                planes,
                plane_words,
                words,
                wanted,
                counts: &mut counts,
                band_words,
                carried,
            });
            if row >= 0 {
                let digits = counts.chunks(band_words).map(|digit| Source::new(digit, carried, 0));
                let inputs: Vec<Source> = digits.chain(sources.iter().copied()).collect();
                let at = rows.index_of(0, 0, row);
                simd.interpret(&self.decide, &inputs, words, &mut rows.next[at..], plane_words);
            }
            counts
                .chunks_mut(band_words)
                .for_each(|digit| digit.copy_within(words..words + carried, 0));
            row += count;
        }
    }
}

#[inline(always)]
pub(super) fn count<V: Vector>(count: Count) {
    // With a constant number of digits, they stay in registers.
    match (count.planes, count.tally.digits) {
        (1, ..=8) => count_with::<V, 8>(count, 1),
        (1, _) => count_with::<V, MAX_DIGITS>(count, 1),
        (planes, ..=8) => count_with::<V, 8>(count, planes),
        (planes, _) => count_with::<V, MAX_DIGITS>(count, planes),
    }
}

#[inline(always)]
fn count_with<V: Vector, const DIGITS: usize>(count: Count, planes: usize) {
    let Count {
        tally, taps, cells, plane_words, words, wanted, counts, band_words, carried, ..
    } = count;
    let read =
        |tap: &Tap| tap.index + (planes - 1) * plane_words + words.saturating_sub(tap.first_word);
    assert!(words.is_multiple_of(V::WORDS) && taps.iter().all(|tap| read(tap) < cells.len()));
    let zero = V::load(counts) & !V::load(counts);
    let leaves = if carried > 0 { !zero } else { zero };
    let (start, used) = (tally.start(taps.len() / GROUP_TAPS), tally.digits);
    for at in (0..words).step_by(V::WORDS) {
        let mut digits = [zero; DIGITS];
        for (index, digit) in digits.iter_mut().enumerate() {
            if index < used && carried > 0 {
                *digit = V::load(&counts[index * band_words + at..]);
            } else if start >> index & 1 == 1 {
                *digit = !zero;
            }
        }
        for group in taps.as_chunks::<GROUP_TAPS>().0 {
            let mut matches = [!zero; GROUP_TAPS];
            for plane in 0..planes {
                let state = V::load(&wanted[plane * band_words + at..]);
                for (matches, tap) in matches.iter_mut().zip(group) {
                    let Some(offset) = at.checked_sub(tap.first_word) else {
                        *matches = zero;
                        continue;
                    };
                    let index = tap.index + plane * plane_words + offset;
                    // SAFETY: the assert shows that `cells` has this vector and one more word.
                    let words = unsafe { cells.get_unchecked(index..index + V::WORDS + 1) };
                    *matches = *matches
                        & !(V::load(words).funnel(V::load(&words[1..]), tap.shift) ^ state);
                }
            }
            add_group(&mut Lanes::<V>::new(), &mut digits, matches, leaves);
        }
        for (index, digit) in digits.iter().enumerate() {
            if index < used {
                digit.store(&mut counts[index * band_words + carried + at..]);
            }
        }
    }
}
