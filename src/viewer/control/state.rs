//! What a viewer keeps about any simulation: the camera, the speed, the pointer and the messages.

use super::commands::Overlay;
use super::follower::Follower;
use super::monitor::PopulationCounter;
use super::speed::{Clock, Speed};
use crate::error::Error;
use crate::geometry::Grid;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::render::lattice::Lattice;
use crate::render::style::Style;

/// In pixels per cell. A terminal has far fewer pixels than a window.
#[derive(Clone, Copy)]
pub(crate) struct ZoomLimits {
    /// The highest zoom for Fit, and a lower one for the first view, which leaves room to grow.
    pub fit: f64,
    pub launch: f64,
    /// A world that would fit at a zoom from the first up to the second is cropped to the second
    /// instead, so that its cells are sharp.
    pub cropped: [f64; 2],
    /// From this zoom up, the object under the pointer is named.
    pub hover: f64,
}

pub(crate) struct Message {
    pub text: String,
    pub is_error: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Copy)]
pub(crate) enum Drag {
    /// Pressed at this pixel. It becomes a pan if it moves, and a click if it does not.
    Undecided([f64; 2]),
    Pan,
    /// The controller draws or selects.
    Edit,
}

pub(crate) struct ViewState {
    pub camera: Camera,
    pub style: Style,
    pub zoom_limits: ZoomLimits,
    pub follower: Follower,
    pub monitor: PopulationCounter,
    pub speed: Speed,
    /// Present while the simulation runs.
    pub clock: Option<Clock>,
    /// `None` while the pointer is not over the world.
    pub pointer: Option<[f64; 2]>,
    pub drag: Option<(Button, Drag)>,
    pub overlay: Option<Overlay>,
    /// Shown until the next command or click.
    pub message: Option<Message>,
    /// Counts the commands and steps so far.
    pub changes: u64,
}

impl ViewState {
    pub fn new(style: Style, zoom_limits: ZoomLimits, pixels: [u32; 2]) -> Self {
        Self {
            camera: Camera::new(Grid::PLANE, Lattice::Square, pixels),
            style,
            zoom_limits,
            follower: Follower::new(false),
            monitor: PopulationCounter::new(),
            speed: Speed::DEFAULT,
            clock: None,
            pointer: None,
            drag: None,
            overlay: None,
            message: None,
            changes: 0,
        }
    }

    pub fn tell(&mut self, text: impl Into<String>) {
        self.message = Some(Message { text: text.into(), is_error: false });
    }

    pub fn show_error(&mut self, error: &Error) {
        self.message = Some(Message { text: error.to_string(), is_error: true });
    }

    pub fn start_clock(&mut self) {
        self.clock = Some(Clock::start(self.speed, Instant::now()));
    }

    pub fn set_speed(&mut self, speed: Speed) {
        self.speed = speed;
        if self.clock.is_some() {
            self.start_clock();
        }
    }

    /// Pauses and clears the charts, after a reset or an edit that starts a new run.
    pub fn end_run(&mut self) {
        self.clock = None;
        self.monitor.clear();
    }

    pub fn set_following(&mut self, is_on: bool) {
        self.follower = Follower::new(is_on);
        self.camera.stop_following();
    }

    /// The pixel under the pointer, or else the middle one.
    pub fn aim(&self) -> [f64; 2] {
        self.pointer.unwrap_or(self.camera.middle_pixel())
    }

    pub fn is_dragging(&self) -> bool {
        self.drag.is_some()
    }
}
