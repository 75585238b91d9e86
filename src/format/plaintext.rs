//! Plaintext (`.cells`): `!` comments, then rows of `.` and `O`.

use std::io::{self, Read, Write};

use super::comments;
use super::preamble::starts_with;
use super::save::Contents;
use super::scanner::{Line, Scanner};
use crate::error::Result;
use crate::pattern::pen::Pen;
use crate::pattern::{Header, Pattern};

/// In the comment that says what the format has no place for. It would be stale in the next file.
const OWN_NOTE: [&str; 2] = ["!Generation ", ", top-left cell at "];

pub(super) fn read(scanner: &mut Scanner, lines: Vec<Line>, empty_rows: u32) -> Result<Pattern> {
    let mut header = Header { format: "plaintext", ..Header::default() };
    for Line { text, .. } in &lines {
        if !text.starts_with(OWN_NOTE[0]) || !text.contains(OWN_NOTE[1]) {
            comments::keep(&mut header.about, text);
        } else if !text.contains(" of B3/S23:") {
            header
                .warnings
                .push("was saved under a rule that plaintext cannot keep; its comment says which");
        }
    }
    let mut pen = Pen::new();
    scanner.within_limit(pen.end_rows(empty_rows))?;
    let (mut blanks, mut indentation): (u64, Option<u64>) = (0, None);
    while let Some(byte) = scanner.next()? {
        match byte {
            b'\n' => scanner.within_limit(pen.end_rows(1))?,
            b'!' if pen.column() == 0 && starts_with(scanner.upcoming()?, "Name:") => {
                return Err(scanner.fault("a second pattern starts here"));
            }
            b'!' if pen.column() == 0 => {
                comments::keep(&mut header.about, &scanner.take_comment()?.text)
            }
            b' ' | b'\t' => {
                blanks += 1;
                continue;
            }
            b'.' | b'O' | b'o' | b'*' => {
                if blanks != if pen.column() == 0 { *indentation.get_or_insert(blanks) } else { 0 }
                {
                    return Err(scanner.fault(
                        "a blank before a cell may be a dead cell or padding; write dead cells as `.`",
                    ));
                }
                scanner.within_limit(pen.push((byte != b'.').into(), 1))?;
            }
            _ => {
                let shown = byte.escape_ascii();
                return Err(scanner.fault(format!("`{shown}` is no plaintext cell (`.` or `O`)")));
            }
        }
        blanks = 0;
    }
    header.warnings.extend(indentation.is_none().then_some("has comments, but no rows of cells"));
    Ok(Pattern::new(pen.finish(), header))
}

pub(super) fn write(
    out: &mut dyn Write,
    Contents { header, bands, .. }: &Contents,
) -> io::Result<()> {
    comments::write(out, &header.about, ["!Name: ", "!Author: ", "!"])?;
    let [x, y] = header.position.clone().unwrap_or_default();
    let rule = header.rule.as_deref().unwrap_or_default();
    let generation = header.generation.clone().unwrap_or_default();
    writeln!(out, "{}{generation} of {rule}{}{x},{y}", OWN_NOTE[0], OWN_NOTE[1])?;
    let mut next_row = 0;
    for band in bands() {
        let band = band?;
        for row in band.live_rows() {
            // A row with no live cell keeps one dot, so that no reader takes it for spacing.
            (next_row..row.y).try_for_each(|_| out.write_all(b".\n"))?;
            next_row = row.y + 1;
            let mut written = Ok(0);
            band.for_each_run(row, |columns, state| {
                let mut cells =
                    io::repeat(if state == 0 { b'.' } else { b'O' }).take(columns.len() as u64);
                if written.is_ok() {
                    written = io::copy(&mut cells, out);
                }
            });
            written.and_then(|_| out.write_all(b"\n"))?;
        }
    }
    Ok(())
}
