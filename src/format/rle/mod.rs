//! Run-length encoding: `#` lines, a header, then runs such as `bo$2bo$3o!`.

mod header;
mod writer;

use super::scanner::Scanner;
use crate::error::Result;
use crate::geometry::MAX_SIDE;
use crate::pattern::shape::{Run, Shape};
use crate::pattern::{Header, Pattern};
pub(super) use writer::Writer;

pub(super) fn read(scanner: &mut Scanner) -> Result<Pattern> {
    let mut header = header::read(scanner)?;
    let shape = read_runs(scanner, &mut header)?;
    Ok(Pattern::new(shape, header))
}

fn read_runs(scanner: &mut Scanner, header: &mut Header) -> Result<Shape> {
    let mut shape = Shape::default();
    let (mut column, mut row) = (0, 0);
    let mut count: Option<u32> = None;
    let mut line_is_blank = true;
    while let Some(byte) = scanner.next()? {
        let starts_line = line_is_blank;
        line_is_blank = byte == b'\n' || line_is_blank && byte.is_ascii_whitespace();
        match byte {
            b'0' if count.is_none() => return Err(scanner.fault("a count cannot start with 0")),
            b'0'..=b'9' => {
                let longer = u64::from(count.unwrap_or(0)) * 10 + u64::from(byte - b'0');
                if longer > MAX_SIDE.into() {
                    return Err(scanner.fault(format!("a count passes the limit of {MAX_SIDE}")));
                }
                count = Some(longer as u32);
            }
            b'b' | b'.' => column = scanner.advance(column, count.take().unwrap_or(1))?,
            b'$' => (column, row) = (0, scanner.advance(row, count.take().unwrap_or(1))?),
            b'x' if starts_line && scanner.upcoming_line()?.starts_with(b"=") => {
                return Err(scanner.fault("a second pattern starts before the first has its `!`"));
            }
            b'p'..=b'y' if scanner.upcoming()?.first().is_some_and(u8::is_ascii_uppercase) => {
                return Err(scanner.fault(too_many_states(header)));
            }
            // LifeWiki's syntheses draw their target with a lone `x`.
            b'o' | b'A' | b'p'..=b'y' => {
                let run = Run { column, row, length: count.take().unwrap_or(1) };
                scanner.advance(row, 1)?;
                column = scanner.advance(column, run.length)?;
                shape.push(run);
            }
            b'B'..=b'X' => return Err(scanner.fault(too_many_states(header))),
            b'!' if count.is_some() => return Err(scanner.fault("a count has no cell after it")),
            b'!' => return Ok(shape),
            b'#' if starts_line => {
                scanner.take_line()?;
                line_is_blank = true;
            }
            b' ' | b'\t' if count.is_some() && !line_is_blank => {
                // Mailers break and pad lines anywhere, but within a line a blank is a typing slip.
                if !scanner.upcoming_line()?.is_empty() {
                    return Err(scanner.fault("a blank stands between a count and its cell"));
                }
            }
            b' ' | b'\t' | b'\n' => {}
            _ => {
                let shown = byte.escape_ascii();
                return Err(scanner.fault(format!("`{shown}` is not RLE (b, o, $, ! or a count)")));
            }
        }
    }
    if count.is_some() {
        return Err(scanner.fault("the input ends in a count; it was cut short"));
    }
    header.unterminated = true;
    Ok(shape)
}

fn too_many_states(header: &Header) -> String {
    let rule = header.rule.as_deref().unwrap_or("B3/S23");
    format!("this cell has a state above 1 (the rule is {rule}); only two states are supported")
}
