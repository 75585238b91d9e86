//! Converts row-major arrays of states to and from bitmaps.

use super::bitmap::{Bitmap, WORD_CELLS, set_bits};
use crate::error::{Error, Result};
use crate::geometry::MAX_SIDE;
use crate::rule::Rule;

const WORD_STATES: usize = WORD_CELLS as usize;

/// For each byte, a word with one of its bits in each byte.
static SPREAD_BITS: [u64; 256] = {
    let (mut words, mut bits) = ([0; 256], 1);
    while bits < 256 {
        words[bits] = words[bits / 2] << 8 | (bits % 2) as u64;
        bits += 1;
    }
    words
};

/// The width and height of an array of this length.
pub(crate) fn size_of(length: usize, width: usize) -> Result<[u32; 2]> {
    let height = length.checked_div(width).unwrap_or(0);
    if width * height != length {
        bail!("an array of {length} states does not divide into rows of {width}");
    }
    sides(width, height)
}

pub(crate) fn sides(width: usize, height: usize) -> Result<[u32; 2]> {
    match width.max(height) <= MAX_SIDE as usize {
        true => Ok([width as u32, height as u32]),
        false => Err(invalid!("an array is at most {MAX_SIDE} cells a side")),
    }
}

/// Refuses an array with a number that is negative, is too large, or is no state of the rule. With
/// no rule, any `u32` passes.
pub(crate) fn check<T: Copy + TryInto<u32>>(
    states: &[T],
    width: usize,
    rule: Option<&Rule>,
) -> Result<()> {
    // This loop has no early exit and compares with a byte, so it is vectorised.
    let highest = rule.map_or(u8::MAX, |rule| u8::try_from(rule.states() - 1).unwrap_or(0));
    let is_low = |state: T| state.try_into().is_ok_and(|state| state <= highest.into());
    if states.iter().fold(true, |all, &state| all & is_low(state)) {
        return Ok(());
    }
    let is_state = |state: u32| rule.is_none_or(|rule| rule.has_state(state));
    let Some(index) = states.iter().position(|&state| !state.try_into().is_ok_and(is_state)) else {
        return Ok(());
    };
    let place =
        format!("the number in row {}, column {} of the array", index / width, index % width);
    Err(match rule {
        None => invalid!("{place} is no state of any rule"),
        Some(rule) if rule.is_rainbow() => {
            invalid!("{place} is no state of the rule {rule}, which has 0 and 0x01RRGGBB")
        }
        Some(rule) => invalid!("{place} is no state of the rule {rule}, which has 0 to {highest}"),
    })
}

/// For a number that has passed `check`.
pub(crate) fn state_of(number: impl TryInto<u32>) -> u32 {
    number.try_into().unwrap_or_default()
}

/// The array has passed `check`, is not empty, and has no state with more binary digits than
/// `planes`.
pub(crate) fn pack<T: Copy + TryInto<u32>>(
    states: &[T],
    [width, height]: [u32; 2],
    planes: usize,
) -> Bitmap {
    let pitch = width.div_ceil(WORD_CELLS) as usize;
    let mut words = vec![0; Bitmap::word_count(width, height, planes)];
    for (states, words) in states.chunks(width as usize).zip(words.chunks_mut(planes * pitch)) {
        let (whole, rest) = states.as_chunks::<WORD_STATES>();
        for (plane, words) in words.chunks_mut(pitch).enumerate() {
            for (word, states) in words.iter_mut().zip(whole) {
                *word = pack_word(states, plane);
            }
            if !rest.is_empty() {
                words[whole.len()] = pack_word(rest, plane);
            }
        }
    }
    Bitmap::of_words([width, height], planes, words).expect("no bit lies past the end of a row")
}

/// One binary digit of up to a word of states.
#[inline(always)]
fn pack_word<T: Copy + TryInto<u32>>(states: &[T], plane: usize) -> u64 {
    let (mut bytes, pairs) = ([0; WORD_STATES], states.iter().copied().map(state_of));
    match plane / 8 {
        0 => bytes.iter_mut().zip(pairs).for_each(|(byte, state)| *byte = state as u8),
        high => bytes.iter_mut().zip(pairs).for_each(|(byte, it)| *byte = (it >> (8 * high)) as u8),
    }
    gather_bits(&bytes, plane % 8)
}

/// One bit of each byte. Packing would otherwise take longer than 32 generations.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn gather_bits(bytes: &[u8; WORD_STATES], bit: usize) -> u64 {
    use std::arch::x86_64::{__m128i, _mm_cvtsi32_si128, _mm_movemask_epi8, _mm_sll_epi64};
    // SAFETY: every x86-64 processor has SSE2.
    let gather = |vector: __m128i| unsafe {
        _mm_movemask_epi8(_mm_sll_epi64(vector, _mm_cvtsi32_si128(7 - bit as i32))) as u16
    };
    bytemuck::cast(bytemuck::cast::<_, [__m128i; 4]>(*bytes).map(gather))
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn gather_bits(bytes: &[u8; WORD_STATES], bit: usize) -> u64 {
    let eights: &[[u8; 8]] = bytes.as_chunks().0;
    u64::from_le_bytes(std::array::from_fn(|index| super::bitmap::pack_digit(eights[index], bit)))
}

/// An empty vector with room for this many elements, or an error if the system refuses the memory.
pub(crate) fn reserve<T>(length: u64) -> Result<Vec<T>> {
    let refused = || Error::refused(length.saturating_mul(std::mem::size_of::<T>() as u64));
    let (mut list, length) = (Vec::new(), usize::try_from(length).map_err(|_| refused())?);
    list.try_reserve_exact(length).map_err(|_| refused())?;
    Ok(list)
}

/// An array of dead cells.
pub(crate) fn empty<T: Copy + Default>(length: u64) -> Result<Vec<T>> {
    // `vec!` gets zeroed pages without touching them, but would end the process if it were refused.
    drop(reserve::<T>(length)?);
    Ok(vec![T::default(); length as usize])
}

/// Copies all cells to the start of an array whose rows are as wide as the bitmap.
pub(crate) fn unpack<T: Copy + Default + TryFrom<u32>>(
    cells: &Bitmap,
    states: &mut [T],
) -> Result<()> {
    let rows = states.chunks_mut(cells.width() as usize).zip(0..cells.height());
    if cells.planes() <= 8 && T::try_from((1 << cells.planes()) - 1).is_ok() {
        for (states, row) in rows {
            let (whole, rest) = states.as_chunks_mut::<WORD_STATES>();
            for (index, states) in whole.iter_mut().enumerate() {
                unpack_word(cells, row, index, states);
            }
            if !rest.is_empty() {
                unpack_word(cells, row, whole.len(), rest);
            }
        }
        return Ok(());
    }
    for (states, row) in rows {
        states.fill(T::default());
        for index in 0..cells.row_words() {
            for column in
                set_bits(cells.live_word(index, row)).map(|bit| index as u32 * WORD_CELLS + bit)
            {
                let state = cells.get(column, row);
                let misfit = |_| {
                    invalid!("the state {state} does not fit in a {}", std::any::type_name::<T>())
                };
                states[column as usize] = state.try_into().map_err(misfit)?;
            }
        }
    }
    Ok(())
}

/// The states are a byte each, and fit in a `T`.
#[inline(always)]
fn unpack_word<T: Default + TryFrom<u32>>(cells: &Bitmap, row: u32, index: usize, into: &mut [T]) {
    let spread = |plane: usize| {
        cells.row(plane, row)[index].to_le_bytes().map(|bits| SPREAD_BITS[usize::from(bits)])
    };
    let mut eights = spread(0);
    for plane in 1..cells.planes() {
        eights.iter_mut().zip(spread(plane)).for_each(|(eight, digits)| *eight |= digits << plane);
    }
    for (state, &byte) in into.iter_mut().zip(eights.map(u64::to_le_bytes).as_flattened()) {
        *state = T::try_from(byte.into()).unwrap_or_default();
    }
}
