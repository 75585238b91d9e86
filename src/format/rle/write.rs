//! Writes RLE that Golly reads back to the same cells, position and generation.

use std::io::{self, Write};

use super::colours;
use super::runs::LETTERS;
use crate::format::comments;
use crate::format::save::Contents;
use crate::rule::{Rule, suffix};

pub(super) const MAX_LINE_BYTES: usize = 70;
const BUFFER_BYTES: usize = 1 << 16;

/// Counts below this have their digits in a table.
const TABLED_COUNTS: u32 = 1000;

/// Up to 8 bytes, the first lowest, and their number.
#[derive(Clone, Copy)]
struct Text(u64, usize);

impl Text {
    fn of(bytes: &[u8]) -> Self {
        Self(bytes.iter().rev().fold(0, |all, &byte| all << 8 | u64::from(byte)), bytes.len())
    }
}

struct Writer<'a> {
    out: &'a mut dyn Write,
    /// The first error. Runs come too fast to return one each.
    outcome: io::Result<()>,
    counts: Vec<Text>,
    buffer: Box<[u8; BUFFER_BYTES + 2 * MAX_LINE_BYTES]>,
    length: usize,
    line_start: usize,
}

pub(in crate::format) fn write(out: &mut dyn Write, contents: &Contents) -> io::Result<()> {
    let Contents { header, rule, size: [width, height], bands } = *contents;
    let (x, y) = header.position.unwrap_or_default();
    writeln!(out, "#CXRLE Pos={x},{y} Gen={}", header.generation.unwrap_or_default())?;
    comments::write(out, &header.about, comments::TAGS)?;
    // Golly knows no Rainbow, so it gets plain Life, and the colours follow the `!`.
    let shown = if rule.is_rainbow() { Rule::default() } else { rule.clone() };
    let grid = header.rule.as_deref().map_or("", |text| &text[suffix::strip(text).len()..]);
    writeln!(out, "x = {width}, y = {height}, rule = {shown}{grid}")?;

    let tags: Vec<Text> = (0..shown.states()).map(|state| tag(state, shown.states())).collect();
    let count =
        |count: u32| Text::of(if count > 1 { count.to_string() } else { String::new() }.as_bytes());
    let (counts, buffer) = ((0..TABLED_COUNTS).map(count).collect(), Box::new([0; _]));
    let mut writer = Writer { out, outcome: Ok(()), counts, buffer, length: 0, line_start: 0 };
    let mut last_row = 0;
    for band in bands() {
        let mut band = band?;
        if rule.is_rainbow() {
            band.cells = band.cells.recoloured(1, |_, _| 1);
        }
        for row in 0..band.cells.height() {
            let is_live = |index: usize| band.cells.live_word(index, row) != 0;
            if band.top + row > 0 && (0..band.cells.row_words()).any(is_live) {
                writer.push(band.top + row - last_row, Text::of(b"$"));
                last_row = band.top + row;
            }
            band.for_each_run(row, |columns, state| {
                writer.push(columns.len() as u32, tags[state as usize])
            });
        }
        std::mem::replace(&mut writer.outcome, Ok(()))?;
    }
    writer.push(1, Text::of(b"!"));
    writer.end_line(0);
    writer.outcome?;

    if rule.is_rainbow() {
        return colours::write(out, contents);
    }
    header.about.rule_text.iter().try_for_each(|text| out.write_all(text.as_bytes()))
}

fn tag(state: u32, states: u32) -> Text {
    let letter = b'A' + (state.saturating_sub(1) % LETTERS) as u8;
    match state {
        _ if states == 2 => Text::of(&[b"bo"[state as usize]]),
        0 => Text::of(b"."),
        1..=LETTERS => Text::of(&[letter]),
        _ => Text::of(&[b'o' + ((state - 1) / LETTERS) as u8, letter]),
    }
}

impl Writer<'_> {
    #[inline(always)]
    fn push(&mut self, count: u32, tag: Text) {
        let Some(&Text(digits, length)) = self.counts.get(count as usize) else {
            return self.push_long(count, tag);
        };
        self.make_room(length + tag.1);
        self.append(Text(digits | tag.0 << (8 * length), length + tag.1));
    }

    #[cold]
    fn push_long(&mut self, count: u32, tag: Text) {
        let digits = count.to_string();
        self.make_room(digits.len() + tag.1);
        digits.as_bytes().chunks(8).map(Text::of).chain([tag]).for_each(|text| self.append(text));
    }

    #[inline(always)]
    fn make_room(&mut self, bytes: usize) {
        if self.length + bytes > self.line_start + MAX_LINE_BYTES {
            self.end_line(BUFFER_BYTES);
        }
    }

    #[inline(always)]
    fn append(&mut self, Text(bytes, length): Text) {
        self.buffer[self.length..][..8].copy_from_slice(&bytes.to_le_bytes());
        self.length += length;
    }

    /// Writes out the buffer if it has more than `kept_bytes`.
    fn end_line(&mut self, kept_bytes: usize) {
        self.append(Text::of(b"\n"));
        if self.length > kept_bytes {
            if self.outcome.is_ok() {
                self.outcome = self.out.write_all(&self.buffer[..self.length]);
            }
            self.length = 0;
        }
        self.line_start = self.length;
    }
}
