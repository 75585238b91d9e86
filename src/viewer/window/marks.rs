//! Draws the selection, and the cells that a click would put down, over the world.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, Vec2, pos2};

use super::style::opaque;
use crate::render::colours::Colours;
use crate::render::lattice::Lattice;
use crate::viewer::control::Controller;
use crate::viewer::control::overlay::Speck;

const ERASER: Color32 = Color32::from_rgb(200, 80, 80);

/// A smaller cell would be hard to see.
const LEAST_SPECK_PIXELS: f64 = 1.5;

pub(super) fn paint(painter: &Painter, controller: &Controller) {
    let points = |pixels: f64| pixels as f32 / painter.pixels_per_point();
    let place = |[x, y]: [f64; 2]| pos2(points(x), points(y));
    for (outline, colour) in controller.marks() {
        let (corners, colour): (Vec<Pos2>, _) = (outline.map(place).into(), opaque(colour));
        painter.add(Shape::convex_polygon(
            corners,
            colour.gamma_multiply(0.16),
            Stroke::new(1.0, colour),
        ));
    }
    let colours = Colours::of(controller.world().rule(), controller.looks().colours());
    let are_round = controller.camera().lattice() == Lattice::Hexagonal;
    let mut squares = Mesh::default();
    for Speck { middle, side, state } in controller.preview() {
        let colour = if state == 0 { ERASER } else { opaque(colours.of_state(state)) };
        let (colour, side) = (colour.gamma_multiply(0.7), points(side.max(LEAST_SPECK_PIXELS)));
        if are_round && side > 4.0 {
            painter.circle_filled(place(middle), side / 2.0, colour);
        } else {
            squares
                .add_colored_rect(Rect::from_center_size(place(middle), Vec2::splat(side)), colour);
        }
    }
    painter.add(squares);
}
