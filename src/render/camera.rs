//! Which cells lie under which pixels.
//!
//! Pixels are physical, so the display's scale factor plays no part. Cells are counted in f64 from
//! an *origin*. Along a finite side that is the grid's first cell, which is exact to a millionth of
//! a cell on the longest. Along an infinite one it is moved to stay near the view.

use std::array::from_fn;
use std::time::Duration;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, ToPrimitive};

use super::lattice::Lattice;
use crate::geometry::{GENERATION_BITS, Grid, Point, Rectangle, size_of_rectangle};

pub(crate) const MAX_SCALE: f64 = 64.0;

/// A glide is an eased zoom or pan. It covers all but 1/e of the remaining way in this time.
const GLIDE_SECONDS: f64 = 0.05;

/// The same for following a pattern, which should not show each flicker of its bounds.
const FOLLOW_SECONDS: f64 = 0.3;

/// A pattern is fitted with this share of its size around it. One that is followed is zoomed in on
/// only when it would get this many times as large.
const ROOM: f64 = 1.0 / 8.0;
const LEAST_ZOOM_IN: f64 = 2.0;

/// The origin stays within this many pixels of the view.
const MAX_DRIFT_PIXELS: f64 = 1e6;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    grid: Grid,
    lattice: Lattice,
    origin: Point,
    viewport: [f64; 2],
    /// The point of the grid at the middle of the viewport.
    centre: [f64; 2],
    /// Pixels a cell.
    scale: f64,
    /// What is left of a glide: the scale to reach, the pixel that stays put, and pixels to pan.
    target_scale: f64,
    anchor: [f64; 2],
    pan_left: [f64; 2],
    /// The centre to reach, if the glide follows a pattern.
    goal: Option<[f64; 2]>,
}

impl Camera {
    /// Shows the whole world, or if it has no end, the cells around (0, 0).
    pub fn new(grid: Grid, lattice: Lattice, viewport: [u32; 2]) -> Self {
        let zero = [0.0; 2];
        let mut camera = Self {
            grid,
            lattice,
            origin: grid.corner_point(),
            goal: None,
            viewport: zero,
            centre: zero,
            scale: 1.0,
            target_scale: 1.0,
            anchor: zero,
            pan_left: zero,
        };
        camera.resize(viewport);
        camera.fit_world();
        camera
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn lattice(&self) -> Lattice {
        self.lattice
    }

    pub fn set_lattice(&mut self, lattice: Lattice) {
        self.lattice = lattice;
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn viewport(&self) -> [f64; 2] {
        self.viewport
    }

    pub fn pixels(&self) -> [u32; 2] {
        self.viewport.map(|side| side as u32)
    }

    /// The upright pixels around all that the viewport shows.
    pub fn span(&self) -> [f64; 2] {
        self.lattice.upright(self.viewport)
    }

    pub fn middle_pixel(&self) -> [f64; 2] {
        self.viewport.map(|side| side / 2.0)
    }

    pub fn origin(&self) -> &Point {
        &self.origin
    }

    /// A tube is shown once.
    pub fn wraps(&self) -> bool {
        self.grid.wraps() && self.grid.is_finite()
    }

    fn sides(&self) -> [f64; 2] {
        self.grid.sides().map(f64::from)
    }

    /// The point of the grid at the viewport's top-left corner. Cell borders fall on pixel borders
    /// whenever the scale is a whole number.
    pub fn corner(&self) -> [f64; 2] {
        from_fn(|axis| {
            let pixel = self.centre[axis] * self.scale - self.span()[axis] / 2.0;
            (if self.lattice == Lattice::Square { pixel.round() } else { pixel }) / self.scale
        })
    }

    /// The point of the grid at a point of the viewport.
    pub fn point_at(&self, pixel: [f64; 2]) -> [f64; 2] {
        let (corner, upright) = (self.corner(), self.lattice.upright(pixel));
        from_fn(|axis| corner[axis] + upright[axis] / self.scale)
    }

    /// The position of the cell that a pixel shows. It is not wrapped, so that the positions of two
    /// pixels differ by their distance on the screen.
    pub fn position_at(&self, pixel: [f64; 2]) -> Point {
        let cell = self.lattice.cell_at(
            self.grid,
            &self.origin,
            self.point_at(pixel.map(|at| at.floor() + 0.5)),
        );
        from_fn(|axis| &self.origin[axis] + whole(cell[axis]))
    }

    /// The cells from the viewport's corner to the corner of a position's cell.
    pub fn cells_to(&self, position: &Point) -> [f64; 2] {
        from_fn(|axis| real(&(&position[axis] - &self.origin[axis])) - self.corner()[axis])
    }

    /// The point of the viewport that lies this many cells from its corner.
    pub fn pixel_after(&self, cells: [f64; 2]) -> [f64; 2] {
        self.lattice.slanted(cells.map(|count| count * self.scale))
    }

    /// The positions around all that the viewport shows.
    pub fn seen(&self) -> Rectangle {
        let (first, last) = (self.position_at([0.0; 2]), self.position_at(self.viewport));
        from_fn(|axis| first[axis].clone()..&last[axis] + 1)
    }

    pub fn resize(&mut self, viewport: [u32; 2]) {
        self.viewport = viewport.map(|side| side.max(1).into());
    }

    fn scale_to_fit(&self, cells: [f64; 2]) -> f64 {
        let cells = self.lattice.extent(cells);
        (self.viewport[0] / cells[0]).min(self.viewport[1] / cells[1])
    }

    /// Far enough out to see the whole world with room around it.
    fn clamp_scale(&self, scale: f64) -> f64 {
        let least = match self.grid.is_finite() {
            true => (self.scale_to_fit(self.sides()) / 2.0).min(1.0),
            false => (-f64::from(GENERATION_BITS)).exp2(),
        };
        scale.clamp(least, MAX_SCALE)
    }

    /// A whole number of pixels a cell makes all cells the same size.
    fn sharp_scale(&self, cells: [f64; 2], max_scale: f64) -> f64 {
        let scale = self.scale_to_fit(cells).min(max_scale);
        self.clamp_scale(if scale > 1.0 { scale.floor() } else { scale })
    }

    /// An infinite side is not fitted.
    pub fn fit_world(&mut self) {
        let scale =
            if self.grid == Grid::PLANE { 1.0 } else { self.sharp_scale(self.sides(), MAX_SCALE) };
        self.origin = self.grid.corner_point();
        self.look_at(self.sides().map(|side| side / 2.0), scale);
    }

    /// Makes the viewport no larger than a finite world is at this scale.
    pub fn crop_to_world(&mut self) {
        self.resize(
            self.lattice.extent(self.sides()).map(|cells| (cells * self.scale).round() as u32),
        );
    }

    /// The middle of a rectangle and its size, with and without room around it. The origin moves
    /// there if that is far at this scale.
    fn measure(&mut self, bounds: &Rectangle, scale: f64) -> [[f64; 2]; 3] {
        let size = size_of_rectangle(bounds).map(|side| real(&side));
        let middle = from_fn(|axis| {
            let twice: BigInt = &bounds[axis].start + &bounds[axis].end - 2 * &self.origin[axis];
            if self.grid.sides()[axis] != 0 || real(&twice).abs() * scale < MAX_DRIFT_PIXELS {
                return real(&twice) / 2.0;
            }
            self.move_origin(axis, &(&twice >> 1));
            f64::from(twice.bit(0)) / 2.0
        });
        let roomy = from_fn(|axis| {
            match (size[axis] + 2.0 * (size[axis] * ROOM / 2.0).floor(), self.sides()[axis]) {
                (cells, 0.0) => cells,
                (cells, side) => cells.min(side),
            }
        });
        [middle, roomy, size]
    }

    pub fn fit(&mut self, bounds: &Rectangle, max_scale: f64) {
        let [middle, roomy, _] = self.measure(bounds, MAX_SCALE);
        self.look_at(middle, self.sharp_scale(roomy, max_scale));
    }

    /// As `fit`, with no room around the rectangle.
    pub fn show(&mut self, cells: &Rectangle) {
        let [middle, _, size] = self.measure(cells, MAX_SCALE);
        self.look_at(middle, self.sharp_scale(size, MAX_SCALE));
    }

    /// A camera whose viewport is some of this one's pixels.
    pub fn part(&self, first: [u32; 2], size: [u32; 2]) -> Self {
        let viewport = size.map(f64::from);
        let centre = self.point_at(from_fn(|axis| f64::from(first[axis]) + viewport[axis] / 2.0));
        Self { viewport, centre, ..self.clone() }
    }

    /// On the way from one view to another, from 0 to 1. It starts and ends gently, and zooms at an
    /// even pace about the point that both views have in the same place.
    pub fn between(from: &Self, to: &Self, time: f64) -> Self {
        // Counted from the closer view, which needs the precision.
        if from.scale < to.scale {
            return Self::between(to, from, 1.0 - time);
        }
        let eased = time * time * (3.0 - 2.0 * time);
        let growth = from.scale / to.scale;
        let way = if growth > 1.0 { (growth.powf(eased) - 1.0) / (growth - 1.0) } else { eased };
        let centre = from_fn(|axis| {
            let apart = real(&(&to.origin[axis] - &from.origin[axis])) + to.centre[axis]
                - from.centre[axis];
            from.centre[axis] + way * apart
        });
        let mut camera = from.clone();
        camera.look_at(centre, from.scale / growth.powf(eased));
        if time == 1.0 { to.clone() } else { camera }
    }

    /// Glides towards a view of all of a rectangle, and goes at once as far as keeps it in sight.
    pub fn follow(&mut self, bounds: &Rectangle, max_scale: f64) {
        let [middle, roomy, size] = self.measure(bounds, self.scale.max(self.target_scale));
        let wanted = self.clamp_scale(self.scale_to_fit(roomy));
        if wanted < self.target_scale || wanted.min(max_scale) > LEAST_ZOOM_IN * self.target_scale {
            self.target_scale = wanted.min(max_scale.max(self.target_scale));
        }
        self.scale = self.clamp_scale(self.scale.min(self.scale_to_fit(size)));
        let extent = self.lattice.extent(size);
        for axis in 0..2 {
            let play = (self.viewport[axis] / self.scale - extent[axis]).max(0.0) / 2.0;
            self.centre[axis] = self.centre[axis].clamp(middle[axis] - play, middle[axis] + play);
        }
        (self.goal, self.pan_left) = (Some(middle), [0.0; 2]);
    }

    /// Cancels a glide towards a pattern.
    pub fn stop_following(&mut self) {
        if self.goal.take().is_some() {
            self.target_scale = self.scale;
        }
    }

    /// Jumps to the position (0, 0).
    pub fn look_at_middle(&mut self, scale: f64) {
        self.origin = self.grid.corner_point();
        self.look_at(self.grid.corner().map(|at| -at as f64), scale);
    }

    /// Jumps to a position.
    pub fn centre_on(&mut self, position: &Point) {
        let cell: Rectangle = position.each_ref().map(|at| at.clone()..at + 1);
        let [middle, ..] = self.measure(&cell, self.scale);
        self.look_at(middle, self.scale);
    }

    /// Jumps to a point that is counted from the origin, and ends any glide.
    pub fn look_at(&mut self, centre: [f64; 2], scale: f64) {
        (self.scale, self.goal) = (self.clamp_scale(scale), None);
        (self.centre, self.target_scale, self.pan_left) = (centre, self.scale, [0.0; 2]);
        self.keep_on_grid();
    }

    /// The position of the cell in the middle of the viewport, and how far into it the middle is.
    pub fn centre(&self) -> (Point, [f64; 2]) {
        let position = from_fn(|axis| &self.origin[axis] + whole(self.centre[axis]));
        (position, self.centre.map(|at| at - at.floor()))
    }

    /// Jumps to a point that is given as by `centre`.
    pub fn jump_to(&mut self, (position, fraction): &(Point, [f64; 2]), scale: f64) {
        self.look_at(self.centre, scale);
        let (now, own) = self.centre();
        self.shift(
            &from_fn(|axis| &position[axis] - &now[axis]),
            from_fn(|axis| fraction[axis] - own[axis]),
        );
    }

    /// Moves the view exactly, by whole cells and a fraction. A glide continues.
    pub fn shift(&mut self, cells: &Point, fraction: [f64; 2]) {
        for (axis, side) in self.grid.sides().into_iter().enumerate() {
            let by = if self.wraps() { &cells[axis] % side } else { cells[axis].clone() };
            if side == 0 && real(&by).abs() * self.scale > MAX_DRIFT_PIXELS {
                self.origin[axis] += by;
            } else {
                self.centre[axis] += real(&by);
            }
            self.centre[axis] += fraction[axis];
        }
        self.keep_on_grid();
    }

    /// Shows a cell in each pixel, with this point in the top-left corner.
    pub fn put_corner_at(&mut self, corner: [f64; 2]) {
        let middle = self.middle_pixel();
        self.look_at([0, 1].map(|axis| corner[axis] + middle[axis]), 1.0);
    }

    /// Moves the picture by this many pixels at once.
    pub fn drag(&mut self, pixels: [f64; 2]) {
        let pixels = self.lattice.upright(pixels);
        self.centre = from_fn(|axis| self.centre[axis] - pixels[axis] / self.scale);
        self.keep_on_grid();
    }

    fn keep_on_grid(&mut self) {
        for (axis, side) in self.sides().into_iter().enumerate() {
            let centre = self.centre[axis];
            if self.wraps() {
                self.centre[axis] = centre.rem_euclid(side);
            } else if side > 0.0 {
                self.centre[axis] = centre.clamp(0.0, side);
            } else if centre.abs() * self.scale > MAX_DRIFT_PIXELS {
                self.move_origin(axis, &whole(centre));
            }
        }
    }

    fn move_origin(&mut self, axis: usize, by: &BigInt) {
        self.origin[axis] += by;
        self.centre[axis] -= real(by);
        self.goal.iter_mut().for_each(|goal| goal[axis] -= real(by));
    }

    pub fn glide_by(&mut self, pixels: [f64; 2]) {
        self.pan_left = from_fn(|axis| self.pan_left[axis] + pixels[axis]);
    }

    /// The scale at which the current glide ends.
    pub fn target_scale(&self) -> f64 {
        self.target_scale
    }

    pub fn glide_to_scale(&mut self, scale: f64, anchor: [f64; 2]) {
        // Touchpads can report a pinch of NaN.
        if !scale.is_nan() {
            (self.target_scale, self.anchor) = (self.clamp_scale(scale), anchor);
        }
    }

    pub fn is_gliding(&self) -> bool {
        self.scale != self.target_scale || self.pan_left != [0.0; 2] || self.goal.is_some()
    }

    pub fn glide(&mut self, elapsed: Duration) {
        let seconds = if self.goal.is_some() { FOLLOW_SECONDS } else { GLIDE_SECONDS };
        let share_left = (-elapsed.as_secs_f64() / seconds).exp();
        let octaves_left = (self.scale / self.target_scale).log2() * share_left;
        let scale =
            self.target_scale * if octaves_left.abs() < 0.002 { 1.0 } else { octaves_left.exp2() };
        if let Some(goal) = self.goal {
            let pixels_left: [f64; 2] =
                from_fn(|axis| (self.centre[axis] - goal[axis]) * self.scale * share_left);
            (self.centre, self.scale) =
                (from_fn(|axis| goal[axis] + pixels_left[axis] / scale), scale);
            let has_arrived =
                scale == self.target_scale && pixels_left.iter().all(|left| left.abs() < 0.5);
            self.goal.take_if(|_| has_arrived);
            return;
        }
        let from_middle = from_fn(|axis| self.anchor[axis] - self.viewport[axis] / 2.0);
        for (centre, pixels) in self.centre.iter_mut().zip(self.lattice.upright(from_middle)) {
            *centre += pixels / self.scale - pixels / scale;
        }
        self.scale = scale;
        let still_left = self.pan_left.map(|pixels| (pixels * share_left).trunc());
        self.drag(from_fn(|axis| self.pan_left[axis] - still_left[axis]));
        self.pan_left = still_left;
    }
}

fn whole(cells: f64) -> BigInt {
    BigInt::from_f64(cells.floor()).unwrap_or_default()
}

fn real(cells: &BigInt) -> f64 {
    cells.to_f64().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::{Topology, point};

    fn camera(side: u32, topology: Topology) -> Camera {
        Camera::new(
            Grid::new(side.into(), side.into(), topology).unwrap(),
            Lattice::Square,
            [800, 600],
        )
    }

    fn finish_glide(camera: &mut Camera) -> usize {
        finish_glide_within(camera, 100)
    }

    fn finish_glide_within(camera: &mut Camera, most_frames: usize) -> usize {
        let mut frames = 0;
        while camera.is_gliding() {
            camera.glide(Duration::from_millis(16));
            frames += 1;
            assert!(frames < most_frames);
        }
        frames
    }

    #[test]
    fn the_pointer_finds_its_cell_far_beyond_the_precision_of_f32() {
        let mut camera = camera(2_000_000_000, Topology::Torus);
        camera.look_at([1_999_999_001.0, 1_234_567_891.0], 64.0);
        assert_eq!(camera.position_at([400.0, 300.0]), point(999_999_001, 234_567_891));
        assert_eq!(camera.position_at([399.9, 363.9]), point(999_999_000, 234_567_891));
        assert_eq!(camera.position_at([464.0, 364.0]), point(999_999_002, 234_567_892));
    }

    #[test]
    fn zooming_glides_about_the_pointer_and_stops_at_its_limits() {
        let mut camera = camera(1_000_000_000, Topology::Torus);
        camera.look_at([777_777_777.25, 5000.25], 4.0);
        let pointer = [121.0, 501.0];
        let cell = camera.position_at(pointer);
        camera.glide_to_scale(1000.0, pointer);
        assert!(finish_glide(&mut camera) > 5);
        assert_eq!((camera.scale(), camera.position_at(pointer)), (64.0, cell));

        camera.glide_to_scale(f64::NAN, pointer);
        assert!(!camera.is_gliding());
        camera.glide_to_scale(0.0, pointer);
        finish_glide(&mut camera);
        assert!((100.0..=600.0).contains(&(camera.scale() * 1e9)));
    }

    #[test]
    fn following_keeps_a_growing_pattern_in_sight_and_never_zooms_by_much_at_once() {
        let (mut camera, far) =
            (Camera::new(Grid::PLANE, Lattice::Square, [800, 600]), BigInt::from(3).pow(200));
        for frame in 0..600 {
            let side = whole(10.0 * 1.02_f64.powi(frame));
            let (bounds, before) =
                ([far.clone()..&far + &side, -&far - &side..-&far], camera.scale());
            camera.follow(&bounds, 6.0);
            camera.glide(Duration::from_millis(16));
            let [first, last] = [[-1.0; 2], [800.0, 600.0]].map(|pixel| camera.position_at(pixel));
            assert!((0..2).all(
                |axis| first[axis] <= bounds[axis].start && bounds[axis].end <= &last[axis] + 1
            ));
            assert!((0.9..1.1).contains(&(camera.scale() / before)), "frame {frame}");
            assert!(frame < 300 || real(&side) * camera.scale() > 400.0);
        }
        assert!(finish_glide_within(&mut camera, 200) > 5);
    }

    #[test]
    fn panning_goes_round_a_torus_and_stops_at_a_dead_edge() {
        for (topology, column) in [(Topology::Torus, 45), (Topology::Bounded, 0)] {
            let mut camera = camera(100, topology);
            camera.look_at([50.0, 50.0], 10.0);
            camera.glide_by([1e9 + 50.0, 0.0]);
            finish_glide(&mut camera);
            assert_eq!(camera.position_at([400.0, 300.0]), point(column - 50, 0));
        }
    }
}
