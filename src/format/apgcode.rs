//! Apgcodes such as `xq4_153`: a kind, a number, and then columns of strips that are 5 rows high.

use std::collections::BTreeMap;

use super::comments;
use super::scanner::{Line, Scanner};
use crate::error::Result;
use crate::pattern::bitmap::set_bits;
use crate::pattern::shape::Shape;
use crate::pattern::{Header, Pattern};

const STRIP_ROWS: u32 = 5;

/// Also if it is of a kind that holds no cells.
pub(crate) fn is_apgcode(text: &[u8]) -> bool {
    let is_one_word = text.iter().all(|byte| byte.is_ascii_alphanumeric() || *byte == b'_');
    let has_kind = matches!(
        text,
        [b'x', b's' | b'p' | b'q', b'0'..=b'9', ..]
            | [b'y', b'l', b'0'..=b'9', ..]
            | [b'z', b'z', b'_', ..]
            | [b'o', b'v', b'_', ..]
    );
    is_one_word && has_kind && text.contains(&b'_')
}

/// What follows the `_`, for cells at these columns and rows.
pub(crate) fn spell_apgcode(cells: impl Iterator<Item = [u32; 2]>) -> String {
    const LONGEST_GAP: u32 = 39;
    let mut columns: BTreeMap<[u32; 2], u32> = BTreeMap::new();
    for [column, row] in cells {
        *columns.entry([row / STRIP_ROWS, column]).or_default() |= 1 << (row % STRIP_ROWS);
    }
    let symbol = |value: u32| char::from_digit(value, 36);
    let (mut code, mut next) = (String::new(), [0; 2]);
    for ([strip, column], bits) in columns {
        code.extend((next[0]..strip).map(|_| 'z'));
        let mut gap = column - if strip == next[0] { next[1] } else { 0 };
        while gap > 0 {
            let part = gap.min(LONGEST_GAP);
            match part {
                1..=3 => code.push(['0', 'w', 'x'][part as usize - 1]),
                _ => code.extend(['y'].into_iter().chain(symbol(part - 4))),
            }
            gap -= part;
        }
        code.extend(symbol(bits));
        next = [strip, column + 1];
    }
    if code.is_empty() { "0".to_owned() } else { code }
}

pub(super) fn read(scanner: &mut Scanner, lines: Vec<Line>) -> Result<Pattern> {
    let mut header = Header { format: "apgcode", ..Header::default() };
    lines.iter().for_each(|line| comments::keep(&mut header.about, &line.text));
    let line = scanner.take_line()?;
    let fault = |part: &str, reason: &str| scanner.fault_at(line.place_of(part), reason);
    let (prefix, code) = line.text.split_once('_').unwrap_or((&line.text, &line.text));
    let Some(number) = prefix
        .get(2..)
        .and_then(|digits| digits.parse::<usize>().ok())
        .filter(|_| prefix.starts_with('x'))
    else {
        return Err(fault(
            prefix,
            "only the apgcodes that start with xs, xp or xq and a number hold cells",
        ));
    };

    let (mut cells, mut column, mut top): (Vec<(u32, u32)>, u32, u32) = (Vec::new(), 0, 0);
    let mut symbols = code.char_indices().map(|(at, symbol)| {
        let value = symbol.to_digit(36).filter(|_| !symbol.is_ascii_uppercase());
        value.ok_or_else(|| fault(&code[at..], "an apgcode has only 0 to 9 and a to z here"))
    });
    while let Some(value) = symbols.next() {
        match value? {
            bits @ 0..32 => {
                cells.extend(set_bits(bits.into()).map(|bit| (top + bit, column)));
                column += 1;
            }
            w_or_x @ (32 | 33) => column += w_or_x - 30,
            34 => {
                column += 4 + symbols.next().ok_or_else(|| {
                    fault(&code[code.len() - 1..], "`y` needs a symbol after it")
                })??
            }
            _ => (column, top) = (0, top + STRIP_ROWS),
        }
    }
    if code.is_empty() || prefix.starts_with("xs") && number != cells.len() {
        let reason = format!("the code has {} cells; it is mistyped or cut short", cells.len());
        return Err(fault(prefix, &reason));
    }
    scanner.skip_blank_lines()?;
    if scanner.next()?.is_some() {
        return Err(scanner.fault("expected nothing after the apgcode"));
    }
    cells.sort_unstable();
    Ok(Pattern::new(
        Shape::of_cells(cells.into_iter().map(|(row, column)| (column, row, 1))),
        header,
    ))
}
