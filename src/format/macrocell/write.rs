//! Writes a quadtree's squares, children first, and cuts its leaves into the format's smaller ones.

use std::io::{self, Write};

use rustc_hash::FxHashMap;

use super::square::{NodeId, Square};
use crate::format::comments;
use crate::pattern::Header;
use crate::pattern::quadtree::leaf::{LEAF_LEVEL, leaf_row, leaf_state};
use crate::pattern::quadtree::store::{EMPTY, Id, Store};
use crate::pattern::quadtree::{CORNERS, Quadtree};
use crate::rule::{Family, Rule};

/// Writes each different square once.
struct Nodes<'a> {
    out: &'a mut dyn Write,
    store: &'a Store,
    /// Golly's other algorithms write states even if there are two.
    has_bits: bool,
    written: FxHashMap<Id, NodeId>,
    known: FxHashMap<Square, NodeId>,
}

pub(in crate::format) fn write(
    out: &mut dyn Write,
    header: &Header,
    rule: &Rule,
    tree: &Quadtree,
) -> io::Result<()> {
    writeln!(out, "[M2] (toruslife {})", env!("CARGO_PKG_VERSION"))?;
    header.rule.iter().try_for_each(|rule| writeln!(out, "#R {rule}"))?;
    header
        .generation
        .iter()
        .filter(|at| at.bits() > 0)
        .try_for_each(|at| writeln!(out, "#G {at}"))?;
    comments::write(out, &header.about, comments::TAGS)?;
    let has_bits = matches!(rule.family(), Family::TwoState(_));
    let (written, known) = Default::default();
    let mut nodes = Nodes { out, store: &tree.store, has_bits, written, known };
    nodes.add_square(tree.root, tree.level).map(drop)
}

impl Nodes<'_> {
    fn add_square(&mut self, id: Id, level: u32) -> io::Result<NodeId> {
        if id == EMPTY {
            return Ok(0);
        }
        if let Some(&node) = self.written.get(&id) {
            return Ok(node);
        }
        let node = if level == LEAF_LEVEL {
            self.add_part(self.store.leaf(id), level, [0; 2])?
        } else {
            let mut quarters = self.store.quarters(id);
            for quarter in &mut quarters {
                *quarter = self.add_square(*quarter, level - 1)?;
            }
            self.add(Square::Quarters(level, quarters))?
        };
        Ok(*self.written.entry(id).or_insert(node))
    }

    /// The square of a leaf that starts at this column and row.
    fn add_part(&mut self, leaf: &[u64], level: u32, [left, top]: [u32; 2]) -> io::Result<NodeId> {
        let corners = CORNERS
            .map(|[x, y]| [left + ((x as u32) << (level - 1)), top + ((y as u32) << (level - 1))]);
        if level == 3 && self.has_bits {
            let rows =
                std::array::from_fn(|row| (leaf_row(leaf, 0, top + row as u32) >> left) as u8);
            return self.add(Square::Bits(u64::from_le_bytes(rows)));
        }
        if level == 1 {
            return self.add(Square::States(corners.map(|cell| leaf_state(leaf, cell) as u8)));
        }
        let mut quarters = [0; 4];
        for (quarter, corner) in quarters.iter_mut().zip(corners) {
            *quarter = self.add_part(leaf, level - 1, corner)?;
        }
        self.add(Square::Quarters(level, quarters))
    }

    fn add(&mut self, square: Square) -> io::Result<NodeId> {
        if let Some(&id) = self.known.get(&square) {
            return Ok(id);
        }
        match square {
            Square::Bits(0) | Square::States([0, 0, 0, 0]) | Square::Quarters(_, [0, 0, 0, 0]) => {
                return Ok(0);
            }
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
