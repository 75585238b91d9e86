//! Plaintext (`.cells`): `!` comments, then rows of `.` and `O`.

use std::io::{self, Read, Write};

use super::RunWriter;
use super::scanner::Scanner;
use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::shape::{Run, Shape};
use crate::pattern::{Header, Pattern};

pub(super) fn read(scanner: &mut Scanner) -> Result<Pattern> {
    let mut shape = Shape::default();
    let (mut column, mut row) = (0, 0);
    let mut after_blank = false;
    while let Some(byte) = scanner.next()? {
        match byte {
            b'\n' => (column, row, after_blank) = (0, scanner.advance(row, 1)?, false),
            b'!' if column == 0 => {
                scanner.take_line()?;
                after_blank = false;
            }
            b' ' | b'\t' => after_blank = true,
            b'.' | b'O' | b'o' | b'*' if after_blank => {
                return Err(scanner.fault(
                    "a blank before a cell may be a dead cell or padding; write dead cells as `.`",
                ));
            }
            b'.' => column = scanner.advance(column, 1)?,
            b'O' | b'o' | b'*' => {
                scanner.advance(row, 1)?;
                shape.push(Run { column, row, length: 1 });
                column = scanner.advance(column, 1)?;
            }
            _ => {
                let shown = byte.escape_ascii();
                return Err(scanner.fault(format!("`{shown}` is no plaintext cell (`.` or `O`)")));
            }
        }
    }
    Ok(Pattern::new(shape, Header::default()))
}

pub(super) struct Writer<'a> {
    out: &'a mut dyn Write,
    bounds: Area,
    column: u32,
    row: u32,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, header: &Header, bounds: Area) -> io::Result<Self> {
        // The format has no place for these, but a person reading the file may want them.
        let (x, y) = header.position.unwrap_or_default();
        let rule = header.rule.as_deref().unwrap_or_default();
        let generation = header.generation.unwrap_or_default();
        writeln!(out, "!Generation {generation} of {rule}, top-left cell at {x},{y}")?;
        Ok(Self { out, column: bounds.columns.start, row: bounds.rows.start, bounds })
    }

    fn write_up_to(&mut self, column: u32, cell: u8) -> io::Result<()> {
        io::copy(&mut io::repeat(cell).take((column - self.column).into()), self.out)?;
        self.column = column;
        Ok(())
    }

    fn end_rows_up_to(&mut self, row: u32) -> io::Result<()> {
        while self.row < row {
            // A row with no live cell keeps one dot, so that no reader takes it for spacing.
            self.write_up_to(self.column.max(self.bounds.columns.start + 1), b'.')?;
            self.out.write_all(b"\n")?;
            (self.column, self.row) = (self.bounds.columns.start, self.row + 1);
        }
        Ok(())
    }
}

impl RunWriter for Writer<'_> {
    fn push(&mut self, run: Run) -> io::Result<()> {
        self.end_rows_up_to(run.row)?;
        self.write_up_to(run.column, b'.')?;
        self.write_up_to(run.columns().end, b'O')
    }

    fn finish(&mut self) -> io::Result<()> {
        self.end_rows_up_to(self.bounds.rows.end)
    }
}
