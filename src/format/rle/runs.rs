//! Reads the runs. A quick loop takes the usual ones, and leaves anything else to a careful one.

use crate::error::Result;
use crate::format::comments;
use crate::format::scanner::Scanner;
use crate::pattern::Header;
use crate::pattern::pen::{Pen, SHORT_RUN, SOLID_CELLS, WINDOW_CELLS};
use crate::pattern::shape::Shape;

/// Each of the letters `p` to `y` adds this many more states to the `A` to `X` after it.
pub(super) const LETTERS: u32 = 24;

pub(super) fn read(scanner: &mut Scanner, header: &mut Header) -> Result<Shape> {
    let mut pen = Pen::new();
    let mut count: Option<u32> = None;
    let mut line_is_blank = true;
    loop {
        if count.is_none() && pen.has_room() {
            let taken = usual_runs(scanner.upcoming()?, &mut pen);
            scanner.skip(taken);
            line_is_blank &= taken == 0;
        }
        let Some(byte) = scanner.next()? else { break };
        let starts_line = line_is_blank;
        line_is_blank = byte == b'\n' || line_is_blank && byte.is_ascii_whitespace();
        let state = match byte {
            b'0'..=b'9' => {
                count = Some(scanner.longer_count(count, byte)?);
                continue;
            }
            b'b' | b'.' => 0,
            b'x' if starts_line && scanner.upcoming_line()?.starts_with(b"=") => {
                return Err(scanner.fault("a second pattern starts before the first has its `!`"));
            }
            b'p'..=b'y' if matches!(scanner.upcoming()?.first(), Some(b'A'..=b'X')) => {
                let letter = scanner.next()?.unwrap_or_default();
                let state = LETTERS * u32::from(byte - b'o') + u32::from(letter - b'A') + 1;
                u8::try_from(state).map_err(|_| scanner.fault("the highest state is 255, `yO`"))?
            }
            // LifeWiki's syntheses draw their target with a lone `x`.
            b'o' | b'p'..=b'y' => 1,
            b'A'..=b'X' => byte - b'A' + 1,
            b'$' => {
                scanner.within_limit(pen.end_rows(count.take().unwrap_or(1)))?;
                continue;
            }
            b'!' if count.is_some() => return Err(scanner.fault("a count has no cell after it")),
            b'!' => return Ok(pen.finish()),
            b'#' if starts_line => {
                comments::keep(&mut header.about, &format!("#{}", scanner.take_comment()?.text));
                line_is_blank = true;
                continue;
            }
            // Mailers break and pad lines anywhere, but within a line a blank is a typing slip.
            b' ' | b'\t'
                if count.is_some() && !line_is_blank && !scanner.upcoming_line()?.is_empty() =>
            {
                return Err(scanner.fault("a blank stands between a count and its cell"));
            }
            b' ' | b'\t' | b'\n' => continue,
            _ => {
                let shown = byte.escape_ascii();
                return Err(
                    scanner.fault(format!("`{shown}` is not RLE (b, o, a state, $, ! or a count)"))
                );
            }
        };
        scanner.within_limit(pen.push(state, count.take().unwrap_or(1)))?;
    }
    if count.is_some() {
        return Err(scanner.fault("the input ends in a count; it was cut short"));
    }
    header.warnings.push("does not end in `!`; it may have been cut short");
    Ok(pen.finish())
}

/// What a byte does in the quick loop, as numbers, so that the loop need not branch on it.
#[derive(Clone, Copy)]
struct Effect {
    /// The count becomes `count * factor + digit`.
    factor: u8,
    digit: u8,
    /// The state that it ends a run with, or what it adds to the next.
    state: u8,
    /// All ones if it ends a run.
    ends: i8,
    /// It is left to the careful loop if the count is below this, or the state so far above that.
    least_count: u16,
    most_state: u16,
}

const EFFECTS: [Effect; 256] = {
    let plain = Effect { factor: 1, digit: 0, state: 0, ends: 0, least_count: 0, most_state: 0 };
    let cell = Effect { factor: 0, ends: -1, ..plain };
    let (mut effects, mut index) = ([plain; 256], 0);
    while index < effects.len() {
        effects[index] = match index as u8 {
            b'\n' | b'\r' => plain,
            b'0' => Effect { factor: 10, least_count: 1, ..plain },
            digit @ b'1'..=b'9' => Effect { factor: 10, digit: digit - b'0', ..plain },
            b'b' | b'.' => cell,
            b'o' => Effect { state: 1, ..cell },
            letter @ b'A'..=b'X' => Effect {
                state: letter - b'A' + 1,
                most_state: 254 - (letter - b'A') as u16,
                ..cell
            },
            letter @ b'p'..=b'y' => Effect { state: LETTERS as u8 * (letter - b'o'), ..plain },
            _ => Effect { least_count: u16::MAX, ..plain },
        };
        index += 1;
    }
    effects
};

/// Draws whole runs within one row, and returns how many bytes they took.
fn usual_runs(bytes: &[u8], pen: &mut Pen) -> usize {
    let (mut count, mut state, mut taken, mut filled) = (0_usize, 0_u8, 0, pen.filled);
    for (index, &byte) in bytes.iter().enumerate() {
        let effect = EFFECTS[usize::from(byte)];
        if count < effect.least_count.into()
            || u16::from(state) > effect.most_state
            || filled >= WINDOW_CELLS
        {
            break;
        }
        state += effect.state;
        let ends = effect.ends as usize;
        pen.window[filled..][..SHORT_RUN].fill(state);
        if count > SHORT_RUN {
            if count >= SOLID_CELLS as usize {
                break;
            }
            pen.window[filled..][..count & ends].fill(state);
        }
        filled += count.max(1) & ends;
        taken = taken.max((index + 1) & ends);
        state &= !ends as u8;
        count = count * usize::from(effect.factor) + usize::from(effect.digit);
    }
    pen.filled = filled;
    taken
}
