//! Steps a small pattern on the plane for a short time. Starting a world would take longer.
//!
//! Each pass puts the live cells in the middle of a grid with just enough room for its generations.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use crate::engine::cpu::single::SingleStepper;
use crate::engine::hashlife;
use crate::geometry::{Grid, Point, last_generation};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::shape::Shape;
use crate::pattern::{Header, Pattern};
use crate::rule::suffix;

/// Beyond these, HashLife soon catches up.
const MAX_GENERATIONS: u32 = 1024;
const MAX_SIDE: u32 = 320;

/// Longer passes copy less, but step more empty rows.
const PASS_GENERATIONS: u32 = 12;

/// `None` if a world has to do it, or has to say why it cannot be done.
pub(super) fn advanced(pattern: &Pattern, generations: &BigUint) -> Option<Pattern> {
    let Pattern { body, header } = pattern;
    let mut left = generations.to_u32().filter(|&count| count <= MAX_GENERATIONS)?;
    let generation = header.generation.clone().unwrap_or_default() + left;
    let (area, rule) = (body.bounds()?, pattern.rule().ok()?);
    let is_small = |size: [u32; 2]| size[0].max(size[1]) <= MAX_SIDE;
    let suits = is_small(area.size())
        && header.rule.as_deref().is_none_or(|text| suffix::tail(text).is_empty())
        && hashlife::unsupported_reason(Grid::PLANE, &rule).is_none()
        && body.highest_state() < rule.states()
        && !header.has_lifelib_states
        && generation <= last_generation();
    if !suits {
        return None;
    }
    let stepper = SingleStepper::new(&rule);
    let (mut cells, mut moved) = (Some(body.painted(&area, 0, area.width())), [0; 2]);
    while let Some(live) = cells.as_ref().filter(|_| left > 0) {
        let count = left.min(PASS_GENERATIONS);
        let grid =
            Grid::bounded(Some(live.size()).filter(|&it| is_small(it))?.map(|it| it + 2 * count));
        let mut canvas = Bitmap::new(grid.width, grid.height, rule.planes());
        canvas.replace(count, count, live);
        let next = stepper.advance(grid, canvas, count);
        cells = next.live_bounds().map(|live| {
            moved[0] += i64::from(live.columns.start) - i64::from(count);
            moved[1] += i64::from(live.rows.start) - i64::from(count);
            next.cropped(&live)
        });
        left -= count;
    }
    let (mut shape, mut position) = (Shape::default(), Point::default());
    if let Some(cells) = cells {
        let [x, y] = area.corner_from(&pattern.position());
        position = [x + moved[0], y + moved[1]];
        shape.push_rows(&cells, 0, 0);
    }
    let header = Header::of_world(&rule, Grid::PLANE, &generation, &header.metadata);
    Some(Pattern::new(shape, Header { position: Some(position), ..header }))
}
