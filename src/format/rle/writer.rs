//! Writes RLE that Golly reads back to the same cells, position and generation.

use std::io::{self, Write};

use crate::format::RunWriter;
use crate::geometry::Area;
use crate::pattern::Header;
use crate::pattern::shape::Run;

const MAX_LINE_BYTES: usize = 70;

pub(in crate::format) struct Writer<'a> {
    out: &'a mut dyn Write,
    line: Vec<u8>,
    left: u32,
    /// Live cells that end at `column` of `row` and wait for a run that may continue them.
    held_cells: u32,
    column: u32,
    row: u32,
}

impl<'a> Writer<'a> {
    pub fn new(out: &'a mut dyn Write, header: &Header, bounds: Area) -> io::Result<Self> {
        let (x, y) = header.position.unwrap_or_default();
        writeln!(out, "#CXRLE Pos={x},{y} Gen={}", header.generation.unwrap_or_default())?;
        write!(out, "x = {}, y = {}", bounds.width(), bounds.height())?;
        match &header.rule {
            Some(rule) => writeln!(out, ", rule = {rule}")?,
            None => writeln!(out)?,
        }
        let (left, row) = (bounds.columns.start, bounds.rows.start);
        Ok(Self { out, line: Vec::new(), left, held_cells: 0, column: left, row })
    }

    fn write_run(&mut self, count: u32, tag: u8) -> io::Result<()> {
        let digits = match count {
            0 => return Ok(()),
            1 => 0,
            _ => count.ilog10() + 1,
        };
        if self.line.len() + digits as usize >= MAX_LINE_BYTES {
            self.end_line()?;
        }
        self.line.extend((0..digits).rev().map(|at| b'0' + (count / 10_u32.pow(at) % 10) as u8));
        self.line.push(tag);
        Ok(())
    }

    fn write_held_cells(&mut self) -> io::Result<()> {
        let count = std::mem::take(&mut self.held_cells);
        self.write_run(count, b'o')
    }

    fn end_line(&mut self) -> io::Result<()> {
        self.line.push(b'\n');
        self.out.write_all(&self.line)?;
        self.line.clear();
        Ok(())
    }
}

impl RunWriter for Writer<'_> {
    fn push(&mut self, run: Run) -> io::Result<()> {
        if (run.column, run.row) != (self.column, self.row) {
            self.write_held_cells()?;
            self.write_run(run.row - self.row, b'$')?;
            let from = if run.row == self.row { self.column } else { self.left };
            self.write_run(run.column - from, b'b')?;
        }
        self.held_cells += run.length;
        (self.column, self.row) = (run.columns().end, run.row);
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.write_held_cells()?;
        self.write_run(1, b'!')?;
        self.end_line()
    }
}
