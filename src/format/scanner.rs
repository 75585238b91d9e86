//! Reads bytes from a stream and knows the line and column. CR and CRLF come out as LF.

use std::io::{ErrorKind, Read};
use std::path::Path;

use crate::error::{Error, Result};
use crate::geometry::MAX_SIDE;

pub(super) struct Scanner<'a> {
    input: &'a mut dyn Read,
    origin: &'a Path,
    buffer: Box<[u8]>,
    unread: std::ops::Range<usize>,
    /// Of the byte last returned, which is the one that a fault is about.
    place: Place,
    at_line_start: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Place {
    line: u64,
    column: u64,
}

impl<'a> Scanner<'a> {
    const BUFFER_BYTES: usize = 1 << 16;
    /// How far `upcoming` looks, and how much of a line `take_line` keeps.
    const LOOKAHEAD_BYTES: usize = 1 << 12;

    pub fn new(input: &'a mut dyn Read, origin: &'a Path) -> Self {
        let buffer = vec![0; Self::BUFFER_BYTES].into_boxed_slice();
        let place = Place { line: 0, column: 0 };
        Self { input, origin, buffer, unread: 0..0, place, at_line_start: true }
    }

    /// The next few thousand bytes, as they are in the input; fewer only at its end.
    pub fn upcoming(&mut self) -> Result<&[u8]> {
        if self.unread.len() < Self::LOOKAHEAD_BYTES {
            self.buffer.copy_within(self.unread.clone(), 0);
            self.unread = 0..self.unread.len();
        }
        while self.unread.len() < Self::LOOKAHEAD_BYTES {
            match self.input.read(&mut self.buffer[self.unread.end..]) {
                Ok(0) => break,
                Ok(count) => self.unread.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(source) => return Err(Error::Read { path: self.origin.to_owned(), source }),
            }
        }
        let shown = self.unread.len().min(Self::LOOKAHEAD_BYTES);
        Ok(&self.buffer[self.unread.start..][..shown])
    }

    /// The start of the next line, as far as `upcoming` sees, without its indentation.
    pub fn upcoming_line(&mut self) -> Result<&[u8]> {
        let mut lines = self.upcoming()?.split(|byte| matches!(byte, b'\n' | b'\r'));
        Ok(lines.next().unwrap_or_default().trim_ascii())
    }

    pub fn at_end(&mut self) -> Result<bool> {
        Ok(self.unread.is_empty() && self.upcoming()?.is_empty())
    }

    #[inline]
    pub fn next(&mut self) -> Result<Option<u8>> {
        if self.at_end()? {
            return Ok(None);
        }
        let mut byte = self.buffer[self.unread.start];
        self.unread.start += 1;
        self.place = self.next_place();
        if byte == b'\r' {
            self.skip_prefix(b"\n")?;
            byte = b'\n';
        }
        self.at_line_start = byte == b'\n';
        Ok(Some(byte))
    }

    pub fn skip_prefix(&mut self, prefix: &[u8]) -> Result<()> {
        if self.upcoming()?.starts_with(prefix) {
            self.unread.start += prefix.len();
        }
        Ok(())
    }

    pub fn skip_blank_lines(&mut self) -> Result<()> {
        while !self.at_end()? && self.upcoming_line()?.is_empty() {
            while self.upcoming()?.first().is_some_and(u8::is_ascii_whitespace) {
                if self.next()? == Some(b'\n') {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Consumes the rest of the line. Only its start is returned, trimmed: comments have no limit.
    pub fn take_line(&mut self) -> Result<String> {
        let start = String::from_utf8_lossy(self.upcoming_line()?).into_owned();
        while self.next()?.is_some_and(|byte| byte != b'\n') {}
        Ok(start)
    }

    /// Of the byte that `next` will return.
    pub fn next_place(&self) -> Place {
        if self.at_line_start {
            Place { line: self.place.line + 1, column: 1 }
        } else {
            Place { line: self.place.line, column: self.place.column + 1 }
        }
    }

    /// An error about the byte last returned.
    pub fn fault(&self, reason: impl Into<String>) -> Error {
        self.fault_at(self.place, reason)
    }

    pub fn fault_at(&self, place: Place, reason: impl Into<String>) -> Error {
        Error::Format {
            origin: self.origin.display().to_string(),
            line: place.line.max(1),
            column: place.column.max(1),
            reason: reason.into(),
        }
    }

    /// A column or row moved on by `cells`, unless that passes the limit.
    pub fn advance(&self, coordinate: u32, cells: u32) -> Result<u32> {
        coordinate.checked_add(cells).filter(|&moved| moved <= MAX_SIDE).ok_or_else(|| {
            self.fault(format!("the pattern passes the limit of {MAX_SIDE} cells a side"))
        })
    }
}
