//! The judge of the other engines: a byte per cell and plain loops, written to be obviously right.
//!
//! It shares no packing, wrapping, circuit, B0 handling or hash arithmetic with them.

use super::{Engine, EngineKind, memory};
use crate::error::Result;
use crate::geometry::{Area, Grid, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::hash::{Hash, PRIME, ROW_BASE};
use crate::pattern::soup::Soup;
use crate::rule::{Neighbourhood, Rule};

/// About one time slice of work.
const CELLS_PER_CALL: usize = 1 << 20;

pub(crate) struct ReferenceEngine {
    grid: Grid,
    rule: Rule,
    cells: Vec<bool>,
    next: Vec<bool>,
    /// How much of `next` is computed.
    next_done: usize,
}

impl ReferenceEngine {
    pub fn new(grid: Grid, rule: &Rule, available_bytes: u64) -> Result<Self> {
        memory::check(EngineKind::Reference, grid, available_bytes, |grid| 2 * grid.cell_count())?;
        let count = grid.cell_count() as usize;
        let (cells, next) = (memory::zeroed(count)?, memory::zeroed(count)?);
        Ok(Self { grid, rule: rule.clone(), cells, next, next_done: 0 })
    }

    fn index(&self, column: u32, row: u32) -> usize {
        row as usize * self.grid.width as usize + column as usize
    }

    fn column_and_row(&self, index: usize) -> (i64, i64) {
        let width = i64::from(self.grid.width);
        (index as i64 % width, index as i64 / width)
    }

    fn stored(&self, column: i64, row: i64) -> bool {
        let (width, height) = (i64::from(self.grid.width), i64::from(self.grid.height));
        if (0..width).contains(&column) && (0..height).contains(&row) {
            return self.cells[(row * width + column) as usize];
        }
        match self.grid.topology {
            Topology::Torus => self.stored(column.rem_euclid(width), row.rem_euclid(height)),
            Topology::Bounded => false,
        }
    }

    fn neighbour_offsets(&self) -> &'static [(i64, i64)] {
        match self.rule.neighbourhood() {
            Neighbourhood::Moore => {
                &[(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)]
            }
            Neighbourhood::VonNeumann => &[(0, -1), (-1, 0), (1, 0), (0, 1)],
            Neighbourhood::Hexagonal => &[(-1, -1), (0, -1), (-1, 0), (1, 0), (0, 1), (1, 1)],
        }
    }

    /// Under a B0 rule, Golly stores the complement of the generations with a live background.
    fn is_stored_complemented(&self, generation: u64) -> bool {
        let background_is_born = self.rule.next_state(false, 0);
        let background_survives = self.rule.next_state(true, self.neighbour_offsets().len() as u32);
        background_is_born && (background_survives || generation % 2 == 1)
    }

    fn soup_cell(soup: Soup, x: i64, y: i64) -> bool {
        // The cell's number is below the threshold if it has the 0 where they first differ.
        for plane in 0..32 {
            let number_bit = soup.random_bits(x.div_euclid(64), y, plane) >> x.rem_euclid(64) & 1;
            let threshold_bit = soup.threshold >> (31 - plane) & 1;
            if number_bit != threshold_bit {
                return number_bit < threshold_bit || soup.is_full();
            }
        }
        soup.is_full()
    }
}

impl Engine for ReferenceEngine {
    fn advance_some(&mut self, generation: u64, _most: u64) -> Result<u64> {
        let complemented_now = self.is_stored_complemented(generation);
        let complemented_next = self.is_stored_complemented(generation + 1);
        let end = self.cells.len().min(self.next_done + CELLS_PER_CALL);
        for index in self.next_done..end {
            let (column, row) = self.column_and_row(index);
            let alive = |dx: i64, dy: i64| self.stored(column + dx, row + dy) != complemented_now;
            let neighbours = self.neighbour_offsets().iter().filter(|(dx, dy)| alive(*dx, *dy));
            let next_alive = self.rule.next_state(alive(0, 0), neighbours.count() as u32);
            self.next[index] = next_alive != complemented_next;
        }
        self.next_done = end % self.cells.len();
        if self.next_done != 0 {
            return Ok(0);
        }
        std::mem::swap(&mut self.cells, &mut self.next);
        Ok(1)
    }

    fn read(&self, area: &Area) -> Result<Bitmap> {
        Ok(Bitmap::from_fn(area.width(), area.height(), |column, row| {
            self.cells[self.index(area.columns.start + column, area.rows.start + row)]
        }))
    }

    fn write(&mut self, area: &Area, cells: &Bitmap) -> Result<()> {
        self.next_done = 0;
        for row in 0..area.height() {
            for column in 0..area.width() {
                let index = self.index(area.columns.start + column, area.rows.start + row);
                self.cells[index] = cells.get(column, row);
            }
        }
        Ok(())
    }

    fn fill(&mut self, soup: Soup) -> Result<()> {
        self.next_done = 0;
        for index in 0..self.cells.len() {
            let (column, row) = self.column_and_row(index);
            self.cells[index] =
                Self::soup_cell(soup, self.grid.left() + column, self.grid.top() + row);
        }
        Ok(())
    }

    fn population(&self) -> Result<u64> {
        Ok(self.cells.iter().filter(|&&alive| alive).count() as u64)
    }

    fn hash(&self) -> Result<Hash> {
        let (mut sum, mut row_weight) = (0, 1);
        for row in self.cells.chunks(self.grid.width as usize) {
            let mut weight = row_weight;
            for &alive in row {
                sum = (sum + if alive { weight } else { 0 }) % PRIME;
                weight = weight * 2 % PRIME;
            }
            row_weight = multiply(row_weight, ROW_BASE);
        }
        // So far the top-left cell counted as (0, 0).
        let columns_back = inverse_power(2, self.grid.left().unsigned_abs());
        let rows_back = inverse_power(ROW_BASE, self.grid.top().unsigned_abs());
        Ok(Hash(multiply(sum, multiply(columns_back, rows_back))))
    }
}

fn multiply(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

fn inverse_power(base: u64, exponent: u64) -> u64 {
    fn power(base: u64, exponent: u64) -> u64 {
        match exponent {
            0 => 1,
            odd if odd % 2 == 1 => multiply(base, power(base, odd - 1)),
            even => power(multiply(base, base), even / 2),
        }
    }
    power(power(base, PRIME - 2), exponent)
}
