//! Auto-fit: the camera follows the live cells as they move.

use num_bigint::BigUint;

use crate::error::Result;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::simulation::Simulation;

/// The pause between two bounding-box queries, as a multiple of the time that one takes.
const IDLE_FACTOR: u32 = 5;

pub(crate) struct Follower {
    pub is_on: bool,
    /// The generation of the last update. As in Golly, drawing does not move the view.
    followed: Option<BigUint>,
    next_update: Instant,
}

impl Follower {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, followed: None, next_update: Instant::now() }
    }

    /// When `update` next has something to do.
    pub fn next_update(&self, simulation: &dyn Simulation) -> Option<Instant> {
        let is_behind = self.is_on && self.followed != Some(simulation.generation_big());
        is_behind.then_some(self.next_update)
    }

    pub fn update(
        &mut self,
        simulation: &dyn Simulation,
        camera: &mut Camera,
        max_scale: f64,
    ) -> Result<()> {
        let started = Instant::now();
        if self.next_update(simulation).is_some_and(|time| time <= started) {
            self.followed = Some(simulation.generation_big());
            simulation.follow_target()?.inspect(|bounds| camera.follow(bounds, max_scale));
            self.next_update = started + started.elapsed() * IDLE_FACTOR;
        }
        Ok(())
    }
}
