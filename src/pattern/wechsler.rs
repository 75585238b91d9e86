//! The extended Wechsler format, in which apgcodes hold their cells.
//!
//! The cells are cut into strips that are 5 rows high, with a `z` between strips. `0` to `v` are a
//! column of a strip, with its top cell in the lowest bit. `w` is 2 empty columns, `x` is 3, and
//! `y` is 4 more than the value of the symbol after it.

use std::collections::BTreeMap;

use super::bitmap::set_bits;

const STRIP_ROWS: u32 = 5;

/// Takes the column and row of each cell.
pub(crate) fn encode(cells: impl Iterator<Item = [u32; 2]>) -> String {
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

/// Gives the column and row of each cell. An error is the code from the fault on, and the reason.
pub(crate) fn decode(code: &str, mut set: impl FnMut([u32; 2])) -> Result<(), (&str, &str)> {
    let (mut column, mut top) = (0, 0);
    let mut symbols = code.char_indices().map(|(at, symbol)| {
        let value = symbol.to_digit(36).filter(|_| !symbol.is_ascii_uppercase());
        value.ok_or((&code[at..], "an apgcode has only 0 to 9 and a to z here"))
    });
    while let Some(value) = symbols.next() {
        match value? {
            bits @ 0..32 => {
                set_bits(bits.into()).for_each(|bit| set([column, top + bit]));
                column += 1;
            }
            w_or_x @ (32 | 33) => column += w_or_x - 30,
            34 => {
                column += 4 + symbols
                    .next()
                    .ok_or_else(|| (&code[code.len() - 1..], "`y` needs a symbol after it"))??
            }
            _ => (column, top) = (0, top + STRIP_ROWS),
        }
    }
    Ok(())
}
