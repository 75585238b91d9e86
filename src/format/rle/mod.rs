//! Run-length encoding: `#` lines, a header, runs such as `bo$2bo$3o!`, and then anything.

mod colours;
mod header;
mod runs;
mod write;

use super::comments;
use super::preamble::starts_with;
use super::scanner::{Line, Scanner};
use crate::error::Result;
use crate::pattern::{Header, Pattern};
use crate::rule::table::TableRule;
use crate::rule::{Family, Rule, find, suffix};
pub(super) use header::{is_bare_runs, is_size_line};
pub(super) use write::write;

pub(super) fn read(scanner: &mut Scanner, lines: Vec<Line>) -> Result<Pattern> {
    let mut header = header::read(scanner, lines)?;
    let mut shape = runs::read(scanner, &mut header)?;
    let mut has_second = false;
    loop {
        scanner.skip_blank_lines()?;
        match scanner.upcoming_line()? {
            [] => break,
            line if !has_second && line.starts_with(colours::TITLE.as_bytes()) => {
                shape = colours::read(scanner, &shape)?;
                adopt(&mut header, Family::Rainbow.into());
            }
            line if !has_second && starts_with(line, "@RULE") => read_rule(scanner, &mut header)?,
            line => {
                has_second |= is_size_line(line);
                if has_second || line.starts_with(b"[/") {
                    scanner.take_line()?;
                } else {
                    comments::keep(&mut header.about, &scanner.take_comment()?.text);
                }
            }
        }
    }
    header.warnings.extend(has_second.then_some("holds a second pattern, which is not read"));
    Ok(Pattern::new(shape, header))
}

/// Puts a rule in place of the header's, on the same grid.
fn adopt(header: &mut Header, rule: Rule) {
    let old = header.rule.as_deref().unwrap_or_default();
    header.rule = Some(format!("{rule}{}", &old[suffix::strip(old).len()..]));
    header.own_rule = Some(rule);
}

/// The rest of the file is a `.rule` file. It counts if the header names it.
fn read_rule(scanner: &mut Scanner, header: &mut Header) -> Result<()> {
    let first = scanner.next_place();
    let mut text = String::new();
    while !scanner.at_end()? {
        text.extend([&scanner.take_line()?.text, "\n"]);
        if text.len() as u64 > find::MAX_FILE_BYTES {
            return Err(scanner.fault("the rule passes the limit of 256 MiB"));
        }
    }
    let rule = TableRule::parse(&text, &scanner.origin(), first.line)?;
    if header
        .rule
        .as_deref()
        .is_none_or(|named| suffix::strip(named).eq_ignore_ascii_case(&rule.name))
    {
        header.about.rule_text = Some(text.into());
        adopt(header, Family::Table(rule).into());
    }
    Ok(())
}
