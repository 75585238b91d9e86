//! The cells of a macrocell file: a tree of squares in which equal squares are stored once.
//!
//! A few kilobytes can stand for billions of cells, so nothing here writes out more of them than
//! it is asked for.

use std::collections::HashMap;

use super::bitmap::{Bitmap, set_bits};
use crate::geometry::Area;

/// A root of this level just stays within the largest coordinate.
pub(crate) const MAX_LEVEL: u8 = 60;

/// 0 is the empty square of any level.
pub(crate) type NodeId = u32;

/// Quarters are in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Square {
    /// 8x8 cells of two states in reading order, the first in the lowest bit.
    Bits(u64),
    /// 2x2 cells.
    States([u8; 4]),
    /// With a side of 2 to the power of this level.
    Quarters(u8, [NodeId; 4]),
}

impl Square {
    pub fn level(self) -> u8 {
        match self {
            Self::Bits(_) => 3,
            Self::States(_) => 1,
            Self::Quarters(level, _) => level,
        }
    }

    /// The offset and state of each live cell of a leaf, in reading order.
    fn cells(self) -> impl Iterator<Item = ([i64; 2], u8)> {
        let (side, live, states) = match self {
            Self::Bits(bits) => (8, bits, [1; 4]),
            Self::States(states) => {
                (2, (0..4).map(|at| u64::from(states[at] != 0) << at).sum(), states)
            }
            Self::Quarters(..) => (1, 0, [0; 4]),
        };
        set_bits(live)
            .map(move |at| ([at % side, at / side].map(i64::from), states[at as usize % 4]))
    }

    /// The offset of each quarter that is not the empty square.
    fn quarters(self) -> impl Iterator<Item = ([i64; 2], NodeId)> {
        let nodes = if let Self::Quarters(_, nodes) = self { nodes } else { [0; 4] };
        let half = 1 << (self.level() - 1);
        let placed =
            (0..4).zip(nodes).map(move |(at, node)| ([at % 2 * half, at / 2 * half], node));
        placed.filter(|&(_, node)| node != 0)
    }
}

/// The first column and row, and those after the last.
type Frame = [[i64; 2]; 2];

#[derive(Debug)]
struct Node {
    square: Square,
    population: u128,
    /// Around the live cells, if there are any.
    frame: Frame,
}

/// Its cells are counted from the top-left corner of the frame around them.
#[derive(Debug, Default)]
pub(crate) struct Quadtree {
    /// Children come first, and the last is the root.
    nodes: Vec<Node>,
    highest_state: u8,
}

impl Quadtree {
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize - 1]
    }

    pub fn square(&self, id: NodeId) -> Square {
        self.node(id).square
    }

    /// Its quarters are earlier nodes of the level below.
    pub fn push(&mut self, square: Square) {
        let (mut population, mut frame) = (0, [[i64::MAX; 2], [0; 2]]);
        let mut include = |offset: [i64; 2], part: Frame, count: u128| {
            population += count;
            for axis in (0..2).filter(|_| count > 0) {
                frame[0][axis] = frame[0][axis].min(offset[axis] + part[0][axis]);
                frame[1][axis] = frame[1][axis].max(offset[axis] + part[1][axis]);
            }
        };
        for (offset, state) in square.cells() {
            include(offset, [[0; 2], [1; 2]], 1);
            self.highest_state = self.highest_state.max(state);
        }
        for (offset, id) in square.quarters() {
            include(offset, self.node(id).frame, self.node(id).population);
        }
        self.nodes.push(Node { square, population, frame });
    }

    /// Whether every node but the last is a quarter of another.
    pub fn is_one_tree(&self) -> bool {
        let mut is_used = vec![false; self.len() + 1];
        let quarters = self.nodes.iter().flat_map(|node| node.square.quarters());
        quarters.for_each(|(_, id)| is_used[id as usize] = true);
        is_used.iter().take(self.len()).skip(1).all(|&is_used| is_used)
    }

    fn root(&self) -> Option<&Node> {
        self.nodes.last().filter(|root| root.population > 0)
    }

    pub fn population(&self) -> u128 {
        self.root().map_or(0, |root| root.population)
    }

    pub fn highest_state(&self) -> u32 {
        self.highest_state.into()
    }

    pub fn size(&self) -> [u64; 2] {
        let [start, end] = self.root().map_or(Frame::default(), |root| root.frame);
        [0, 1].map(|axis| start[axis].abs_diff(end[axis]))
    }

    /// Where Golly puts the first cell: the root's south-east quarter starts at (0, 1).
    pub fn position(&self) -> Option<(i64, i64)> {
        let Node { square, frame: [[x, y], _], .. } = self.root()?;
        let half = 1 << (square.level() - 1);
        Some((x - half, y + 1 - half))
    }

    /// The root, and an area as a frame in it.
    fn in_root(&self, area: &Area) -> Option<(NodeId, Frame)> {
        let ([x, y], Area { columns, rows }) = (self.root()?.frame[0], area);
        let corners = [[columns.start, rows.start], [columns.end, rows.end]];
        Some((self.len() as NodeId, corners.map(|at| [x + i64::from(at[0]), y + i64::from(at[1])])))
    }

    pub fn population_within(&self, area: &Area) -> u64 {
        self.in_root(area).map_or(0, |(root, frame)| self.count(root, frame, &mut HashMap::new()))
    }

    fn count(&self, id: NodeId, frame: Frame, known: &mut HashMap<(NodeId, Frame), u64>) -> u64 {
        let node = self.node(id);
        let Some(frame) = intersection(frame, node.frame) else { return 0 };
        if frame == node.frame {
            return node.population as u64;
        }
        if let Some(&count) = known.get(&(id, frame)) {
            return count;
        }
        let own = node.square.cells().filter(|&(cell, _)| holds(frame, cell)).count() as u64;
        let quarters = node.square.quarters();
        let below: u64 = quarters.map(|(at, id)| self.count(id, seen_from(at, frame), known)).sum();
        known.insert((id, frame), own + below);
        own + below
    }

    /// Puts the cells of an area on an empty canvas, from its column `left` and its first row on.
    pub fn paint(&self, area: &Area, canvas: &mut Bitmap, left: u32) {
        let mut pending: Vec<(NodeId, Frame)> = self.in_root(area).into_iter().collect();
        while let Some((id, frame)) = pending.pop() {
            let Node { square, frame: live, .. } = *self.node(id);
            if intersection(frame, live).is_none() {
                continue;
            }
            for ([x, y], state) in square.cells().filter(|&(cell, _)| holds(frame, cell)) {
                canvas.set(left + (x - frame[0][0]) as u32, (y - frame[0][1]) as u32, state.into());
            }
            pending.extend(square.quarters().map(|(at, id)| (id, seen_from(at, frame))));
        }
    }

    /// The live cells in reading order. It splits a strip of squares into its upper and lower half
    /// until they are leaves.
    pub fn cells(&self) -> impl Iterator<Item = (i64, i64)> + '_ {
        let start = |root: &Node| vec![(root.frame[0].map(|at| -at), self.len() as NodeId)];
        let mut strips: Vec<Vec<([i64; 2], NodeId)>> = self.root().map(start).into_iter().collect();
        let next_strip = move || {
            let (mut cells, mut halves) = (Vec::new(), [Vec::new(), Vec::new()]);
            for ([x, y], id) in strips.pop()? {
                cells.extend(self.square(id).cells().map(|([dx, dy], _)| (x + dx, y + dy)));
                let quarters = self.square(id).quarters();
                for ([dx, dy], id) in quarters.filter(|&(_, id)| self.node(id).population > 0) {
                    halves[usize::from(dy == 0)].push(([x + dx, y + dy], id));
                }
            }
            strips.extend(halves.into_iter().filter(|half| !half.is_empty()));
            cells.sort_by_key(|&(_, y)| y);
            Some(cells)
        };
        std::iter::from_fn(next_strip).flatten()
    }
}

fn intersection(a: Frame, b: Frame) -> Option<Frame> {
    let start = [0, 1].map(|axis| a[0][axis].max(b[0][axis]));
    let end = [0, 1].map(|axis| a[1][axis].min(b[1][axis]));
    (start[0] < end[0] && start[1] < end[1]).then_some([start, end])
}

fn holds([start, end]: Frame, [x, y]: [i64; 2]) -> bool {
    (start[0]..end[0]).contains(&x) && (start[1]..end[1]).contains(&y)
}

fn seen_from([x, y]: [i64; 2], frame: Frame) -> Frame {
    frame.map(|corner| [corner[0] - x, corner[1] - y])
}
