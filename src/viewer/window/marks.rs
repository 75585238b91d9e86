//! Draws the objects, the selection and the cells that a click would put down, over the world.

use egui::{Color32, Mesh, Painter, Pos2, Rect, Shape, Stroke, Vec2};

use super::visuals::opaque;
use crate::render::camera::Camera;
use crate::render::colours::Colours;
use crate::render::lattice::Lattice;
use crate::viewer::grid::GridController;
use crate::viewer::grid::preview::{FUTURE, PreviewCell};

const ERASER: Color32 = Color32::from_rgb(200, 80, 80);

/// A smaller cell would be hard to see.
const MIN_PREVIEW_PIXELS: f64 = 1.5;

/// The pixels between an object's box and its mark, at the mark's inner and outer edge.
const RING_PIXELS: [f32; 2] = [1.5, 3.5];

/// The painter is clipped to the pane, whose top-left corner is given in points.
pub(super) fn paint(painter: &Painter, corner: Pos2, controller: &GridController) {
    let (camera, zoom) = (&controller.view.camera, painter.pixels_per_point());
    let place = |[x, y]: [f64; 2]| corner + Vec2::new(x as f32, y as f32) / zoom;
    let mut rings = Mesh::default();
    for (outline, colour) in controller.object_marks() {
        add_ring(&mut rings, outline.map(place), opaque(colour));
    }
    painter.add(rings);
    for (outline, colour) in controller.marks() {
        let (corners, colour): (Vec<Pos2>, _) = (outline.map(place).into(), opaque(colour));
        painter.add(Shape::convex_polygon(
            corners,
            colour.gamma_multiply(0.16),
            Stroke::new(1.0, colour),
        ));
    }
    let colours = Colours::of(controller.world().rule(), controller.view.style.colours());
    let mut cells = Mesh::default();
    // Smaller than a cell, so that they can be told from the present ones, and seen on them.
    let share = if camera.scale() >= 6.0 { 0.55 } else { 1.0 };
    for cell in controller.future_cells() {
        let colour = opaque(FUTURE).gamma_multiply(0.75);
        add_cell(&mut cells, camera, &cell, place(cell.middle), share / zoom, colour);
    }
    for cell in controller.preview() {
        let colour = if cell.state == 0 { ERASER } else { opaque(colours.of_state(cell.state)) };
        add_cell(
            &mut cells,
            camera,
            &cell,
            place(cell.middle),
            1.0 / zoom,
            colour.gamma_multiply(0.6),
        );
    }
    painter.add(cells);
}

/// Around the object, so that its cells keep their colour.
fn add_ring(mesh: &mut Mesh, corners: [Pos2; 4], colour: Color32) {
    let first = mesh.vertices.len() as u32;
    let ways = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(Vec2::from);
    for ((corner, way), index) in corners.into_iter().zip(ways).zip(0..) {
        for pixels in RING_PIXELS {
            mesh.colored_vertex(corner + way * pixels / 2_f32.sqrt(), colour);
        }
        let [inner, next] = [index, (index + 1) % 4].map(|corner: u32| first + 2 * corner);
        mesh.add_triangle(inner, inner + 1, next);
        mesh.add_triangle(inner + 1, next, next + 1);
    }
}

fn add_cell(
    mesh: &mut Mesh,
    camera: &Camera,
    cell: &PreviewCell,
    centre: Pos2,
    points_per_pixel: f32,
    colour: Color32,
) {
    let side = cell.side.max(MIN_PREVIEW_PIXELS) as f32 * points_per_pixel;
    let height = side * camera.lattice().row_step()[1] as f32;
    let corners = match camera.lattice() {
        Lattice::Hexagonal if side > 4.0 => {
            let angles = (0..6).map(|corner| (corner as f32 + 0.5) * std::f32::consts::FRAC_PI_3);
            angles.map(|angle| Vec2::angled(angle) * side / 3_f32.sqrt()).collect()
        }
        Lattice::Triangular if side > 2.0 && cell.side == camera.scale() => {
            let is_up = camera.grid().points_up(&camera.position_at(cell.middle));
            let tip = if is_up { -height } else { height } / 2.0;
            [[0.0, tip], [-side, -tip], [side, -tip]].map(Vec2::from).to_vec()
        }
        _ => {
            return mesh.add_colored_rect(
                Rect::from_center_size(centre, Vec2::new(side, side.max(height))),
                colour,
            );
        }
    };
    let first = mesh.vertices.len() as u32;
    corners.iter().for_each(|&corner| mesh.colored_vertex(centre + corner, colour));
    (2..corners.len() as u32)
        .for_each(|last| mesh.add_triangle(first, first + last - 1, first + last));
}
