//! Draws the icons of all states, at the size that a cell has on the screen, on one *sheet*.
//!
//! The sheet has 16 states to a row. The first column and row of each cell are left empty, as that
//! is where the grid lines lie. So Golly's icons of 7, 15 and 31 pixels are shown exactly at 8, 16
//! and 32 pixels per cell. One more empty column and row end the sheet. `icons` in
//! `shaders/view.wgsl` reads it the same way.

use itertools::iproduct;

use super::camera::MAX_SCALE;
use super::colours::Colours;
use crate::rule::colour::{Colour, blend};
use crate::rule::icons::{IconShape, Icons, TRANSPARENT};

/// As in Golly, smaller cells are plain squares.
pub(super) const MIN_SCALE: f64 = 8.0;

pub(super) const STATES_IN_A_ROW: u32 = 16;

/// A pixel is the mean of several points, so that an icon has at least this many each way.
const MIN_POINTS: u32 = 64;

pub(crate) struct IconSheet {
    colours: Colours,
    /// Of a cell, in pixels.
    side: u32,
    pub size: [u32; 2],
    pub pixels: Vec<Colour>,
}

impl IconSheet {
    fn side_for(scale: f64) -> u32 {
        scale.clamp(MIN_SCALE, MAX_SCALE).round() as u32
    }

    pub fn suits(&self, colours: &Colours, scale: f64) -> bool {
        self.side == Self::side_for(scale) && self.colours == *colours
    }

    /// A rule that has no icons gets squares.
    pub fn new(colours: &Colours, scale: f64) -> Self {
        let (side, dead) = (Self::side_for(scale), colours.of_state(0));
        let size = [STATES_IN_A_ROW, colours.states().div_ceil(STATES_IN_A_ROW)]
            .map(|cells| cells * side + 1);
        let pixels = vec![dead; (size[0] * size[1]) as usize];
        let mut sheet = Self { colours: colours.clone(), side, size, pixels };
        let (inner, points) = (side - 1, MIN_POINTS.div_ceil(side));
        for (state, y, x) in iproduct!(1..colours.states(), 0..inner, 0..inner) {
            let (own, mut sum) = (colours.of_state(state), [0; 3]);
            for (down, across) in iproduct!(0..points, 0..points) {
                let point = [x * points + across, y * points + down]
                    .map(|at| (at as f32 + 0.5) / (inner * points) as f32);
                let of_icon = |icons| colour_at(icons, state, inner, point, [dead, own]);
                let colour = colours.icons.as_ref().map_or(own, of_icon);
                sum = [0, 1, 2].map(|channel| sum[channel] + u32::from(colour[channel]));
            }
            let index = sheet.index(state, [x + 1, y + 1]);
            sheet.pixels[index] = sum.map(|sum| (sum / points.pow(2)) as u8);
        }
        sheet
    }

    /// The first pixel of a state's cell.
    fn corner(&self, state: u32) -> [u32; 2] {
        [state % STATES_IN_A_ROW, state / STATES_IN_A_ROW].map(|cells| cells * self.side)
    }

    fn index(&self, state: u32, [x, y]: [u32; 2]) -> usize {
        let [left, top] = self.corner(state);
        ((top + y) * self.size[0] + left + x) as usize
    }

    /// At a point of a cell, from 0 up to 1 each way.
    pub(super) fn colour(&self, state: u32, point: [f64; 2]) -> Colour {
        self.pixels[self.index(state, point.map(|at| (at * f64::from(self.side)) as u32))]
    }

    /// The first and the last corner of a state's icon with a gap all round, as shares of the sheet.
    #[cfg(feature = "window")]
    pub fn place_of(&self, state: u32) -> [[f32; 2]; 2] {
        let share = |axis: usize, more: u32| {
            (self.corner(state)[axis] + more) as f32 / self.size[axis] as f32
        };
        [0, self.side + 1].map(|more| [share(0, more), share(1, more)])
    }
}

/// At a point from 0 up to 1 each way, of an icon that is shown this many pixels wide.
fn colour_at(
    icons: &Icons,
    state: u32,
    pixels: u32,
    point: [f32; 2],
    [dead, own]: [Colour; 2],
) -> Colour {
    let sets = match icons {
        Icons::Shape(shape) => {
            return if covers(*shape, state, point.map(|at| 2.0 * at - 1.0)) { own } else { dead };
        }
        Icons::Bitmaps(sets) => sets,
    };
    let set = sets.iter().find(|set| set.side >= pixels as usize).unwrap_or(&sets[sets.len() - 1]);
    match set.pixel(state, point.map(|at| (at * set.side as f32) as usize)) {
        [grey, ..] if sets.iter().all(|set| set.is_grey) => blend(dead, own, grey.into(), 255),
        TRANSPARENT => dead,
        colour => colour,
    }
}

/// The icon reaches from -1 to 1 each way.
fn covers(shape: IconShape, state: u32, [x, y]: [f32; 2]) -> bool {
    match shape {
        IconShape::Circles => x.hypot(y) <= 1.0,
        IconShape::Diamonds => x.abs() + y.abs() <= 1.0,
        // It has no corners to the north-east and south-west, where it has no neighbours.
        IconShape::Hexagons => (x - y).abs() <= 1.0,
        IconShape::Triangles => state & 1 != 0 && y - x > 0.1 || state & 2 != 0 && x - y > 0.1,
        IconShape::Jvn => covers_jvn(state, [x, y]),
    }
}

/// A sensitised cell is a disc. A transmission state is an arrow, which is broad if it is excited.
/// A confluent cell is a diamond, whose inside shows its pulses.
fn covers_jvn(state: u32, [x, y]: [f32; 2]) -> bool {
    let diamond = x.abs() + y.abs();
    match state {
        ..=8 => x.hypot(y) <= 0.8,
        9..=24 => {
            // East, north, west and south.
            let [ahead, aside] = [[x, y], [-y, x], [-x, y], [y, x]][(state as usize - 9) % 4];
            let (shaft, head) = if (state - 9) & 4 == 0 { (0.16, 0.7) } else { (0.45, 1.0) };
            if ahead < 0.0 { aside.abs() <= shaft } else { aside.abs() <= head * (1.0 - ahead) }
        }
        _ => {
            let (across, down) = (y.abs() <= 0.16, x.abs() <= 0.16);
            let inside = match state {
                25 => false,
                26 => diamond <= 0.35,
                27 => diamond > 0.35,
                28 => true,
                29 => across,
                30 => down,
                _ => across || down,
            };
            diamond <= 1.0 && (diamond > 0.7 || inside)
        }
    }
}
