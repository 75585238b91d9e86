//! Which cells lie under which pixels.
//!
//! Pixels are physical, so the display's scale factor plays no part. Cells are counted from the
//! grid's top-left corner in f64, which is exact to a millionth of a cell on the longest side.

use std::array::from_fn;
use std::time::Duration;

use crate::geometry::{Area, Grid};

pub(crate) const MAX_SCALE: f64 = 64.0;

/// A glide covers all but 1/e of the remaining way in this time.
const GLIDE_SECONDS: f64 = 0.05;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    grid: Grid,
    viewport: [f64; 2],
    /// The point of the grid at the middle of the viewport.
    centre: [f64; 2],
    /// Pixels a cell.
    scale: f64,
    /// What is left of a glide: the scale to reach, the pixel that stays put, and pixels to pan.
    target_scale: f64,
    anchor: [f64; 2],
    pan_left: [f64; 2],
}

impl Camera {
    /// Shows the whole world.
    pub fn new(grid: Grid, viewport: [u32; 2]) -> Self {
        let zero = [0.0; 2];
        let mut camera = Self {
            grid,
            viewport: zero,
            centre: zero,
            scale: 1.0,
            target_scale: 1.0,
            anchor: zero,
            pan_left: zero,
        };
        camera.resize(viewport);
        camera.fit(&grid.area(), MAX_SCALE);
        camera
    }

    pub fn grid(&self) -> Grid {
        self.grid
    }

    pub fn scale(&self) -> f64 {
        self.scale
    }

    pub fn viewport(&self) -> [f64; 2] {
        self.viewport
    }

    pub fn middle_pixel(&self) -> [f64; 2] {
        self.viewport.map(|side| side / 2.0)
    }

    pub fn sides(&self) -> [f64; 2] {
        [self.grid.width.into(), self.grid.height.into()]
    }

    /// The point of the grid at the viewport's top-left corner. Cell borders fall on pixel borders
    /// whenever the scale is a whole number.
    pub fn corner(&self) -> [f64; 2] {
        from_fn(|axis| {
            (self.centre[axis] * self.scale - self.viewport[axis] / 2.0).round() / self.scale
        })
    }

    /// The position of the cell that a pixel shows. It is not wrapped, so that the positions of two
    /// pixels differ by their distance on the screen.
    pub fn position_at(&self, pixel: [f64; 2]) -> (i64, i64) {
        let corner = self.corner();
        let cell =
            |axis: usize| (corner[axis] + (pixel[axis].floor() + 0.5) / self.scale).floor() as i64;
        (self.grid.left() + cell(0), self.grid.top() + cell(1))
    }

    pub fn resize(&mut self, viewport: [u32; 2]) {
        self.viewport = viewport.map(|side| side.max(1).into());
    }

    fn scale_to_fit(&self, cells: [f64; 2]) -> f64 {
        (self.viewport[0] / cells[0]).min(self.viewport[1] / cells[1])
    }

    /// Far enough out to see the whole world with room around it.
    fn clamp_scale(&self, scale: f64) -> f64 {
        scale.clamp((self.scale_to_fit(self.sides()) / 2.0).min(1.0), MAX_SCALE)
    }

    pub fn fit(&mut self, area: &Area, max_scale: f64) {
        let scale = self.scale_to_fit([area.width().into(), area.height().into()]).min(max_scale);
        let middle =
            |cells: &std::ops::Range<u32>| f64::from(cells.start).midpoint(cells.end.into());
        // A whole number of pixels a cell makes all cells the same size.
        let scale = if scale > 1.0 { scale.floor() } else { scale };
        self.look_at([middle(&area.columns), middle(&area.rows)], scale);
    }

    /// Jumps, and ends any glide.
    pub fn look_at(&mut self, centre: [f64; 2], scale: f64) {
        self.scale = self.clamp_scale(scale);
        (self.centre, self.target_scale, self.pan_left) = (centre, self.scale, [0.0; 2]);
        self.keep_on_grid();
    }

    /// Moves the picture by this many pixels at once.
    pub fn drag(&mut self, pixels: [f64; 2]) {
        self.centre = from_fn(|axis| self.centre[axis] - pixels[axis] / self.scale);
        self.keep_on_grid();
    }

    fn keep_on_grid(&mut self) {
        let sides = self.sides();
        self.centre = from_fn(|axis| match self.centre[axis] {
            centre if self.grid.wraps() => centre.rem_euclid(sides[axis]),
            centre => centre.clamp(0.0, sides[axis]),
        });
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
        self.scale != self.target_scale || self.pan_left != [0.0; 2]
    }

    pub fn glide(&mut self, elapsed: Duration) {
        let share_left = (-elapsed.as_secs_f64() / GLIDE_SECONDS).exp();
        let octaves_left = (self.scale / self.target_scale).log2() * share_left;
        let scale =
            self.target_scale * if octaves_left.abs() < 0.002 { 1.0 } else { octaves_left.exp2() };
        for axis in 0..2 {
            let from_middle = self.anchor[axis] - self.viewport[axis] / 2.0;
            self.centre[axis] += from_middle / self.scale - from_middle / scale;
        }
        self.scale = scale;
        let still_left = self.pan_left.map(|pixels| (pixels * share_left).trunc());
        self.drag(from_fn(|axis| self.pan_left[axis] - still_left[axis]));
        self.pan_left = still_left;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::Topology;

    fn camera(side: u32, topology: Topology) -> Camera {
        Camera::new(Grid::new(side.into(), side.into(), topology).unwrap(), [800, 600])
    }

    fn finish_glide(camera: &mut Camera) -> usize {
        let mut frames = 0;
        while camera.is_gliding() {
            camera.glide(Duration::from_millis(16));
            frames += 1;
            assert!(frames < 100);
        }
        frames
    }

    #[test]
    fn the_pointer_finds_its_cell_far_beyond_the_precision_of_f32() {
        let mut camera = camera(2_000_000_000, Topology::Torus);
        camera.look_at([1_999_999_001.0, 1_234_567_891.0], 64.0);
        assert_eq!(camera.position_at([400.0, 300.0]), (999_999_001, 234_567_891));
        assert_eq!(camera.position_at([399.9, 363.9]), (999_999_000, 234_567_891));
        assert_eq!(camera.position_at([464.0, 364.0]), (999_999_002, 234_567_892));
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
    fn panning_goes_round_a_torus_and_stops_at_a_dead_edge() {
        for (topology, column) in [(Topology::Torus, 45), (Topology::Bounded, 0)] {
            let mut camera = camera(100, topology);
            camera.look_at([50.0, 50.0], 10.0);
            camera.glide_by([1e9 + 50.0, 0.0]);
            finish_glide(&mut camera);
            assert_eq!(camera.position_at([400.0, 300.0]), (column - 50, 0));
        }
    }
}
