//! Apgcodes such as `xq4_153`: a kind, a number, and then the cells in [`wechsler`] format.
//!
//! With more states, each binary digit of their [`lifelib`] numbers has its strips, after a `_`.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::comments;
use super::scanner::{Scanner, TextLine};
use crate::error::Result;
use crate::pattern::shape::Shape;
use crate::pattern::{Header, Pattern, lifelib, wechsler};
use crate::rule::{RAINBOW_ALIVE, Rule};

/// Also true for the kinds of apgcode that encode no cells.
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

/// What follows the first `_`, for cells at these columns and rows with these states.
pub(crate) fn encode_apgcode(cells: impl Iterator<Item = ([u32; 2], u32)>, rule: &Rule) -> String {
    let cells = cells.map(|(at, state)| (at, lifelib::number_of(state, rule))).collect_vec();
    let digits = cells.iter().fold(1, |all, cell| all | cell.1).ilog2() + 1;
    let with =
        |digit: u32| cells.iter().filter(move |cell| cell.1 >> digit & 1 == 1).map(|cell| cell.0);
    (0..digits).map(|digit| wechsler::encode(with(digit))).join("_")
}

pub(super) fn read(scanner: &mut Scanner, lines: Vec<TextLine>) -> Result<Pattern> {
    let mut header = Header { format: "apgcode", has_lifelib_states: true, ..Header::default() };
    lines.iter().for_each(|line| comments::keep(&mut header.metadata, &line.text));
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

    // The state at each row and column.
    let mut cells: BTreeMap<(u32, u32), u32> = BTreeMap::new();
    for (digit, strips) in (0..).zip(code.split('_')) {
        if digit > RAINBOW_ALIVE.ilog2() {
            return Err(fault(strips, "no rule has states with so many binary digits"));
        }
        let set = |[column, row]: [u32; 2]| *cells.entry((row, column)).or_default() |= 1 << digit;
        wechsler::decode(strips, set).map_err(|(rest, reason)| fault(rest, reason))?;
    }
    if code.split('_').any(str::is_empty) || prefix.starts_with("xs") && number != cells.len() {
        let reason = format!("the code has {} cells; it is mistyped or cut short", cells.len());
        return Err(fault(prefix, &reason));
    }
    if cells.values().any(|&state| state >= RAINBOW_ALIVE)
        && cells.values().any(|&state| state < RAINBOW_ALIVE)
    {
        return Err(fault(code, "only some of its cells are colours of Rainbow Life"));
    }
    scanner.skip_blank_lines()?;
    if scanner.next()?.is_some() {
        return Err(scanner.fault("expected nothing after the apgcode"));
    }
    let cells = cells.into_iter().map(|((row, column), state)| (column, row, state));
    Ok(Pattern::new(Shape::of_cells(cells), header))
}
