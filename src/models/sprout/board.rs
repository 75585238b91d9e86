//! The owner of each cell, and the collisions between organisms.
//!
//! An organism works out its own next cells a row at a time. A bit for each place tells it which of
//! them are near another organism, and only for those are owners looked up. So empty space costs no
//! time, and no more memory than that bit.

use serde::{Deserialize, Serialize};

use super::body::{self, Body};
use super::organism::Organism;
use crate::engine::memory;
use crate::error::Result;
use crate::pattern::bitmap::set_bits;
use crate::platform::memory::{Pages, zeroed_pages};

/// Empty rows above and below the grid, as far as a body's next row looks.
const MARGIN: i32 = 3;

/// Owners lie in square blocks of a page each, so that an organism on new ground touches few pages.
const BLOCK_SIDE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Collisions {
    Simple,
    Friendly,
    Competitive,
}

impl Collisions {
    pub const ALL: [Self; 3] = [Self::Simple, Self::Friendly, Self::Competitive];

    pub fn name(self) -> &'static str {
        ["simple", "friendly", "competitive"][self as usize]
    }
}

/// An organism's place in the list of the living, from 1. An empty place has 0.
pub(super) type Owner = u32;

pub(super) struct Board {
    sides: [i32; 2],
    /// A bit for each live cell. A row has half a body's row of empty places at each end.
    occupied: Pages,
    row_bytes: usize,
    /// Only those of occupied places count.
    owners: Vec<Owner>,
    blocks_across: usize,
}

/// The 5x5 places around one.
type Square = [[Owner; 5]; 5];

impl Board {
    pub fn new(sides: [u32; 2]) -> Result<Self> {
        let [width, height] = sides.map(|side| side as usize);
        let row_bytes = width / 8 + size_of::<u128>();
        let [blocks_across, blocks_down] = [width, height].map(|side| side.div_ceil(BLOCK_SIDE));
        Ok(Self {
            sides: sides.map(|side| side as i32),
            occupied: zeroed_pages(row_bytes * (height + 2 * MARGIN as usize))?,
            row_bytes,
            owners: memory::zeroed(blocks_across * blocks_down * BLOCK_SIDE.pow(2))?,
            blocks_across,
        })
    }

    /// Whether a place is at least so far inside the grid.
    pub fn holds(&self, place: [i32; 2], inset: i32) -> bool {
        (0..2).all(|axis| (inset..self.sides[axis] - inset).contains(&place[axis]))
    }

    fn first_byte(&self, [x, y]: [i32; 2]) -> usize {
        (y + MARGIN) as usize * self.row_bytes + x as usize / 8
    }

    /// The live cells of a row, as a body with its origin at this place has them. The last 7
    /// places, which no body reaches, may be missing.
    fn row_around(&self, place: [i32; 2]) -> u128 {
        let bytes = self.occupied[self.first_byte(place)..]
            .first_chunk()
            .expect("rows have room at the end");
        u128::from_le_bytes(*bytes) >> (place[0] % 8)
    }

    fn index(&self, place: [i32; 2]) -> usize {
        let [x, y] = place.map(|at| at as usize);
        let block = y / BLOCK_SIDE * self.blocks_across + x / BLOCK_SIDE;
        (block * BLOCK_SIDE + y % BLOCK_SIDE) * BLOCK_SIDE + x % BLOCK_SIDE
    }

    pub fn owner(&self, place: [i32; 2]) -> Owner {
        let is_occupied = self.holds(place, 0) && self.row_around(place) & body::bit(0) != 0;
        if is_occupied { self.owners[self.index(place)] } else { 0 }
    }

    /// Takes an organism off the board, or marks its places if it is not on it.
    pub fn flip(&mut self, organism: &Organism) {
        for (y, cells) in organism.body.rows() {
            let place = organism.place_of([0, y]);
            let first = self.first_byte(place);
            let bytes =
                self.occupied[first..].first_chunk_mut().expect("rows have room at the end");
            *bytes = (u128::from_le_bytes(*bytes) ^ cells << (place[0] % 8)).to_le_bytes();
        }
    }

    pub fn put(&mut self, organism: &Organism, owner: Owner) {
        self.flip(organism);
        organism.cells().for_each(|place| {
            let index = self.index(place);
            self.owners[index] = owner;
        });
    }

    /// Of the 5x5 square around a place, by row, with the leftmost in the lowest bit.
    fn occupied_around(&self, [x, y]: [i32; 2]) -> [u32; 5] {
        std::array::from_fn(|row| {
            (self.row_around([x, y + row as i32 - 2]) / body::bit(-2)) as u32 & 31
        })
    }

    fn square(&self, [x, y]: [i32; 2]) -> Square {
        let mut square = Square::default();
        for (row, cells) in self.occupied_around([x, y]).into_iter().enumerate() {
            for column in set_bits(cells.into()) {
                square[row][column as usize] =
                    self.owners[self.index([x + column as i32 - 2, y + row as i32 - 2])];
            }
        }
        square
    }

    /// Counts the live cells in the 5x5 square around a place.
    pub fn crowd(&self, place: [i32; 2]) -> usize {
        self.occupied_around(place).iter().map(|row| row.count_ones() as usize).sum()
    }

    /// Puts the next cells of one of the living, who are all on the board, in `next`.
    pub fn step(&self, living: &[Organism], index: usize, collisions: Collisions, next: &mut Body) {
        let (organism, own) = (&living[index], index as Owner + 1);
        let ([left, _], [width, height]) = (organism.origin, self.sides);
        let inside = body::span(-left..width - left);
        let others_in = |y: i32| self.row_around(organism.place_of([0, y])) ^ organism.body.row(y);
        next.clear();
        if organism.body.is_empty() {
            return;
        }
        let mut others: Option<[u128; 5]> = None;
        for row in organism.body.counted_rows() {
            let near = match others {
                Some([_, a, b, c, d]) => [a, b, c, d, others_in(row.y + 2)],
                None => std::array::from_fn(|at| others_in(row.y + at as i32 - 2)),
            };
            others = Some(near);
            let disturbed = body::widened(near.iter().fold(0, |all, row| all | row));
            let inside =
                if (0..height).contains(&organism.place_of([0, row.y])[1]) { inside } else { 0 };
            let by_itself = (row.three | row.alive & row.two) & inside;
            // Other organisms can keep a cell alive, except in competitive mode.
            let candidates = if collisions == Collisions::Competitive {
                by_itself
            } else {
                by_itself | row.alive
            };
            let lives = |&x: &i32| {
                let square = self.square(organism.place_of([x, row.y]));
                match collisions {
                    Collisions::Competitive => wins_cell(square, own, living),
                    _ => lives_among_others(square, own, collisions == Collisions::Friendly),
                }
            };
            let contested: u128 =
                body::columns(candidates & disturbed).filter(lives).map(body::bit).sum();
            next.add_row(row.y, by_itself & !disturbed | contested);
        }
    }
}

/// The middle is the organism's own cell, or has three neighbours that are.
fn lives_among_others(square: Square, own: Owner, needs_its_own: bool) -> bool {
    let near = || square[1..4].iter().flat_map(|row| &row[1..4]);
    let [all, kin] = [
        near().filter(|&&owner| owner != 0).count(),
        near().filter(|&&owner| owner == own).count(),
    ];
    match square[2][2] {
        0 => all == 3,
        owner => owner == own && (3..=4).contains(&all) && (kin > 1 || !needs_its_own),
    }
}

/// The organism would have the middle if it were alone.
fn wins_cell(square: Square, own: Owner, living: &[Organism]) -> bool {
    let (organism, is_birth) = (&living[own as usize - 1], square[2][2] != own);
    let allows = |x: usize, y: usize| match square[y][x] {
        0 => true,
        owner if owner == own => true,
        owner => {
            let other = &living[owner as usize - 1];
            match [x, y].map(|at| at % 4 == 0) {
                [false, false] => {
                    other.score < organism.score || other.score == organism.score && !is_birth
                }
                [true, true] => true,
                _ => other.score <= organism.score || Some(other.id) == organism.parent(),
            }
        }
    };
    (0..5).all(|y| (0..5).all(|x| allows(x, y)))
}
