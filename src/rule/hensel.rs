//! Hensel's letters, which name the ways to arrange a number of live neighbours.

use super::two_state::{BLOCKS, Neighbourhood};

const NW: usize = 1;
const N: usize = 1 << 1;
const NE: usize = 1 << 2;
const W: usize = 1 << 3;
const E: usize = 1 << 5;
const SW: usize = 1 << 6;
const S: usize = 1 << 7;
const SE: usize = 1 << 8;

/// Each stands for its turns and mirror images. From 5 neighbours on, these are the dead ones.
#[rustfmt::skip]
const ARRANGEMENTS: [(char, usize); 31] = [
    ('c', NE), ('e', N),
    ('a', N | NE), ('c', NE | SE), ('e', N | E), ('i', N | S), ('k', N | SE), ('n', NE | SW),
    ('a', N | NE | E), ('c', NE | SE | SW), ('e', N | E | S), ('i', NE | E | SE), ('j', N | E | SE),
    ('k', N | E | SW), ('n', N | NE | SE), ('q', N | NE | SW), ('r', N | NE | S), ('y', N | SE | SW),
    ('a', N | NE | E | SE), ('c', NE | SE | SW | NW), ('e', N | E | S | W), ('i', N | NE | SE | S),
    ('j', N | E | S | SW), ('k', N | E | SE | SW), ('n', NE | E | SE | SW), ('q', N | NE | E | SW),
    ('r', N | NE | E | S), ('t', N | SE | S | SW), ('w', NE | E | S | SW), ('y', N | NE | SE | SW),
    ('z', N | NE | S | SW),
];

/// The letters of a count in alphabetical order, each with a block that it names.
pub(super) fn letters(count: u32) -> impl Iterator<Item = (char, usize)> {
    let flip = if count > 4 { Neighbourhood::Moore.mask() } else { 0 };
    let blocks = ARRANGEMENTS.into_iter().map(move |(letter, block)| (letter, block ^ flip));
    blocks.filter(move |(_, block)| block.count_ones() == count)
}

/// The same block for all turns and mirror images of one.
pub(super) fn least_image(block: usize) -> usize {
    const TURN: [usize; 9] = [2, 5, 8, 1, 4, 7, 0, 3, 6];
    const MIRROR: [usize; 9] = [2, 1, 0, 5, 4, 3, 8, 7, 6];
    let moved = |block: usize, to: [usize; 9]| -> usize {
        (0..9).map(|cell| (block >> cell & 1) << to[cell]).sum()
    };
    let turns = std::iter::successors(Some(block), |&block| Some(moved(block, TURN))).take(4);
    turns.fold(block, |least, turned| least.min(turned).min(moved(turned, MIRROR)))
}

/// The counts and letters of the arrangements that `holds` picks, in the shortest way.
pub(super) fn spell(neighbourhood: Neighbourhood, holds: impl Fn(usize) -> bool) -> String {
    let of_count = |count: u32| {
        let mut blocks = (0..BLOCKS)
            .filter(|block| block & !neighbourhood.mask() == 0 && block.count_ones() == count);
        let [with, without] = [true, false].map(|wanted| -> String {
            let picked = letters(count).filter(|&(_, block)| holds(block) == wanted);
            picked.map(|(letter, _)| letter).collect()
        });
        match (blocks.clone().all(&holds), blocks.any(&holds)) {
            (true, _) => count.to_string(),
            (_, false) => String::new(),
            _ if with.len() <= without.len() + 1 => format!("{count}{with}"),
            _ => format!("{count}-{without}"),
        }
    };
    (0..=neighbourhood.size()).map(of_count).collect()
}
