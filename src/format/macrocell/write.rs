//! Cuts the rows into blocks of 8x8, and joins those level by level.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use crate::format::comments;
use crate::format::save::{Band, Contents};
use crate::pattern::bitmap::WORD_CELLS;
use crate::pattern::quadtree::{NodeId, Square};
use crate::rule::Family;

const BLOCK_LEVEL: u8 = 3;

/// A word of 8x8 cells for each plane.
type Block = [u64; 8];

/// Writes each different square once.
struct Nodes<'a> {
    out: &'a mut dyn Write,
    known: HashMap<Square, NodeId>,
}

pub(in crate::format) fn write(out: &mut dyn Write, contents: &Contents) -> io::Result<()> {
    let Contents { header, rule, bands, .. } = *contents;
    writeln!(out, "[M2] (toruslife {})", env!("CARGO_PKG_VERSION"))?;
    header.rule.iter().try_for_each(|rule| writeln!(out, "#R {rule}"))?;
    header.generation.iter().filter(|&&at| at > 0).try_for_each(|at| writeln!(out, "#G {at}"))?;
    comments::write(out, &header.about, comments::TAGS)?;

    let mut nodes = Nodes { out, known: HashMap::new() };
    // Golly's other algorithms write states even if there are two.
    let has_bits = matches!(rule.family(), Family::TwoState(_));
    // The south-east quarter of the root starts at (0, 1).
    let (left, top) = header.position.map_or((0, 0), |(x, y)| (x, y - 1));
    let (mut squares, mut open): (Vec<([i64; 2], NodeId)>, _) = (Vec::new(), BTreeMap::new());
    let mut close = |blocks: BTreeMap<[i64; 2], Block>| {
        blocks.into_iter().try_for_each(|(at, block)| {
            let id = if has_bits {
                nodes.add(Square::Bits(block[0]))
            } else {
                nodes.add_states(&block, BLOCK_LEVEL, 0)
            };
            id.map(|id| squares.push((at, id)))
        })
    };
    for band in bands() {
        let band = band?;
        for row in 0..band.cells.height() {
            let y = top + i64::from(band.top + row);
            if y % 8 == 0 {
                close(std::mem::take(&mut open))?;
            }
            add_row(&mut open, &band, row, (left - i64::from(band.left), y));
        }
    }
    close(open)?;

    for level in BLOCK_LEVEL + 1.. {
        let is_root = squares.iter().all(|(at, _)| at.iter().all(|at| (-1..=0).contains(at)));
        let mut parents: BTreeMap<[i64; 2], [NodeId; 4]> = BTreeMap::new();
        for (at, id) in squares.drain(..) {
            let [y, x] = at.map(|at| at + i64::from(is_root));
            parents.entry([y >> 1, x >> 1]).or_default()[(2 * (y & 1) + (x & 1)) as usize] = id;
        }
        for (at, quarters) in parents {
            squares.push((at, nodes.add(Square::Quarters(level, quarters))?));
        }
        if is_root {
            break;
        }
    }
    Ok(())
}

/// Blocks are known by row and column. The bitmap's row starts at (x, y).
fn add_row(blocks: &mut BTreeMap<[i64; 2], Block>, band: &Band, row: u32, (x, y): (i64, i64)) {
    for plane in 0..band.cells.planes() {
        let words = band.cells.row(plane, row).iter().zip((x..).step_by(WORD_CELLS as usize));
        for (&word, x) in words.filter(|(word, _)| **word != 0) {
            let bytes = (u128::from(word) << (x & 7)).to_le_bytes().into_iter().zip(x >> 3..);
            for (byte, column) in bytes.filter(|&(byte, _)| byte != 0) {
                blocks.entry([y >> 3, column]).or_default()[plane] |=
                    u64::from(byte) << (8 * (y & 7));
            }
        }
    }
}

impl Nodes<'_> {
    /// The square of a block whose first cell is this bit.
    fn add_states(&mut self, block: &Block, level: u8, first: u32) -> io::Result<NodeId> {
        let corners = [0, 1, 8, 9].map(|step| first + (step << (level - 1)));
        if level == 1 {
            let state = |bit: u32| {
                (0..8).map(|plane| (block[plane] >> bit & 1) << plane).sum::<u64>() as u8
            };
            return self.add(Square::States(corners.map(state)));
        }
        let mut quarters = [0; 4];
        for (quarter, corner) in quarters.iter_mut().zip(corners) {
            *quarter = self.add_states(block, level - 1, corner)?;
        }
        self.add(Square::Quarters(level, quarters))
    }

    fn add(&mut self, square: Square) -> io::Result<NodeId> {
        if let Some(&id) = self.known.get(&square) {
            return Ok(id);
        }
        match square {
            Square::States([0, 0, 0, 0]) | Square::Quarters(_, [0, 0, 0, 0]) => return Ok(0),
            Square::States([a, b, c, d]) => writeln!(self.out, "1 {a} {b} {c} {d}")?,
            Square::Quarters(level, [a, b, c, d]) => writeln!(self.out, "{level} {a} {b} {c} {d}")?,
            Square::Bits(bits) => {
                let mut line = Vec::new();
                for row in &bits.to_le_bytes()[..=bits.ilog2() as usize / 8] {
                    line.extend(
                        (0..u8::BITS - row.leading_zeros())
                            .map(|x| b".*"[usize::from(row >> x & 1)]),
                    );
                    line.push(b'$');
                }
                line.push(b'\n');
                self.out.write_all(&line)?;
            }
        }
        let id = self.known.len() as NodeId + 1;
        self.known.insert(square, id);
        Ok(id)
    }
}
