//! The numbers that lifelib gives to states, and so those of Catagolue's apgcodes.
//!
//! They are Golly's, except that a dying cell has 2 plus 4 times the generations that it has left.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::bitmap::Bitmap;
use super::body::Body;
use super::quadtree::Quadtree;
use super::shape::Shape;
use super::{Header, Pattern};
use crate::engine::memory;
use crate::error::{Error, Result};
use crate::geometry::{Area, Point};
use crate::rule::{Family, Rule};

fn has_dying_cells(rule: &Rule) -> bool {
    matches!(rule.family(), Family::Generations(..) | Family::Ranged(_)) && rule.states() > 2
}

pub(crate) fn number_of(state: u32, rule: &Rule) -> u32 {
    if state > 1 && has_dying_cells(rule) { 2 + 4 * (rule.states() - 1 - state) } else { state }
}

/// Of a live cell, under a rule with dying cells.
fn state_of(number: u32, rule: &Rule) -> Option<u32> {
    match number {
        1 => Some(1),
        _ if number % 4 == 2 => {
            (rule.states() - 1).checked_sub(number / 4).filter(|&state| state > 1)
        }
        _ => None,
    }
}

impl Pattern {
    /// The same with Golly's states, if it has lifelib's. They can only be told from the rule.
    pub(crate) fn under(&self, rule: &Rule, label: &str) -> Result<Self> {
        if !self.header.has_lifelib_states || !has_dying_cells(rule) {
            return Ok(self.clone());
        }
        let is_misfit = AtomicBool::new(false);
        let renumbered = |cells: Bitmap| {
            cells.recoloured(rule.planes(), |x, y| {
                let state = state_of(cells.get(x, y), rule);
                is_misfit.fetch_or(state.is_none(), Relaxed);
                state.unwrap_or(1)
            })
        };
        let body: Body = match &*self.body {
            Body::Shape(shape) => {
                let cell = |(column, row): (u32, u32)| {
                    let area = Area { columns: column..column + 1, rows: row..row + 1 };
                    (column, row, renumbered(self.body.painted(&area, 0, 1)).get(0, 0))
                };
                Shape::of_cells(shape.cells().map(cell)).into()
            }
            Body::Tree(old) => {
                let mut tree = Quadtree::new(rule.planes(), memory::host_bytes(), old.tree.centre)?;
                tree.graft(&old.tree, &Point::default(), &renumbered)?;
                tree.into()
            }
        };
        if is_misfit.into_inner() {
            return Err(Error::Invalid(format!(
                "{label} has states, numbered as by lifelib, that {rule} has not; it needs another rule"
            )));
        }
        Ok(Self::new(body, Header { has_lifelib_states: false, ..self.header.clone() }))
    }
}
