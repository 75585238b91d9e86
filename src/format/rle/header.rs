//! What comes before the runs of an RLE file.

use crate::error::Result;
use crate::format::scanner::Scanner;
use crate::geometry::MAX_COORDINATE;
use crate::pattern::Header;

/// Leaves the scanner at the first line of runs.
pub(super) fn read(scanner: &mut Scanner) -> Result<Header> {
    let mut header = Header::default();
    // Golly honours #CXRLE only before every other line.
    let mut only_extensions = true;
    loop {
        scanner.skip_blank_lines()?;
        let place = scanner.next_place();
        let line = scanner.upcoming_line()?;
        let parsed = if line.starts_with(b"#") {
            let line = scanner.take_line()?;
            only_extensions &= line.starts_with("#CXRLE");
            if let Some(rule) = line.strip_prefix("#r ") {
                header.rule = Some(rule.trim().to_owned());
            }
            if only_extensions { read_extension(&line, &mut header) } else { Ok(()) }
        } else if is_size_line(line) && header.declared_size.is_none() {
            read_size_line(&scanner.take_line()?, &mut header)
        } else if header.declared_size.is_some() || is_bare_runs(line) {
            return Ok(header);
        } else if line.is_empty() {
            Err("there is no pattern after the comments".to_owned())
        } else {
            Err("expected an RLE header such as `x = 3, y = 3`, or rows of `.` and `O`".to_owned())
        };
        parsed.map_err(|reason| scanner.fault_at(place, reason))?;
    }
}

fn is_size_line(line: &[u8]) -> bool {
    matches!(line, [b'x' | b'X', rest @ ..] if rest.trim_ascii_start().starts_with(b"="))
}

/// Whether a line is RLE with no header, and not prose or a picture.
fn is_bare_runs(line: &[u8]) -> bool {
    let end = line.iter().position(|&byte| byte == b'!');
    let runs = &line[..end.unwrap_or(line.len())];
    runs.iter().all(|byte| b"bo$0123456789".contains(byte))
        && runs.iter().any(|byte| b"bo$".contains(byte))
        && (end.is_some() || runs.iter().any(|byte| !b"bo".contains(byte)))
}

/// `#CXRLE Pos=-5,7 Gen=10`
fn read_extension(line: &str, header: &mut Header) -> Result<(), String> {
    for field in line.split_whitespace().skip(1) {
        let (key, value) = field.split_once('=').unwrap_or((field, ""));
        if key.eq_ignore_ascii_case("Pos") {
            let coordinate = |text: &str| {
                text.parse::<i64>().ok().filter(|n| (-MAX_COORDINATE..=MAX_COORDINATE).contains(n))
            };
            let position =
                value.split_once(',').and_then(|(x, y)| coordinate(x).zip(coordinate(y)));
            let expected = || format!("`{field}` should be Pos=X,Y, each within 10^18 of 0");
            header.position = Some(position.ok_or_else(expected)?);
        } else if key.eq_ignore_ascii_case("Gen") {
            let expected = |_| format!("`{field}` should be a generation from 0 to 2^64 - 1");
            header.generation = Some(value.replace(',', "").parse().map_err(expected)?);
        }
    }
    Ok(())
}

/// `x = 3, y = 3, rule = B3/S23:T30,20, fps = 20`
fn read_size_line(line: &str, header: &mut Header) -> Result<(), String> {
    let (mut width, mut height) = (None, None);
    // A value may hold commas, so it runs up to the key of the next `=`.
    let mut pieces = line.split('=').peekable();
    let mut key = pieces.next().unwrap_or_default().trim();
    while let Some(piece) = pieces.next() {
        let (value, next_key) = match pieces.peek() {
            Some(_) => piece.trim_end().rsplit_once([',', ' ', '\t']).unwrap_or((piece, "")),
            None => (piece, ""),
        };
        let value = value.trim().trim_end_matches(',').trim_end();
        let side = || {
            let expected = |_| format!("`{key} = {value}` in the header is not a number of cells");
            value.parse::<u64>().map(Some).map_err(expected)
        };
        match key.to_ascii_lowercase().as_str() {
            "x" => width = side()?,
            "y" => height = side()?,
            "rule" if value.contains(char::is_whitespace) => {
                return Err(format!("the rule `{value}` has a blank in it"));
            }
            "rule" if !value.is_empty() => header.rule = Some(value.to_owned()),
            _ => {}
        }
        key = next_key;
    }
    header.declared_size = Some(width.zip(height).ok_or("the header needs both x and y")?);
    Ok(())
}
