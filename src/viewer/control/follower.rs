//! Auto-fit: the camera follows the live cells as the generations go by.

use std::time::Instant;

use num_bigint::BigUint;

use super::session::Session;
use crate::error::Result;
use crate::render::camera::Camera;

/// The bounds are found again only after this many times as long as finding them took.
const REST: u32 = 5;

pub(super) struct Follower {
    is_on: bool,
    /// The generation of the last look. As in Golly, drawing does not move the view.
    followed: Option<BigUint>,
    next_look: Instant,
}

impl Follower {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, followed: None, next_look: Instant::now() }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn set(&mut self, is_on: bool, camera: &mut Camera) {
        *self = Self::new(is_on);
        camera.stop_following();
    }

    /// When `look` next has something to do.
    pub fn next_look(&self, session: &Session) -> Option<Instant> {
        let is_behind = self.followed.as_ref() != Some(session.world().generation_big());
        (self.is_on && is_behind).then_some(self.next_look)
    }

    pub fn look(&mut self, session: &Session, camera: &mut Camera, max_scale: f64) -> Result<()> {
        let started = Instant::now();
        if self.next_look(session).is_some_and(|time| time <= started) {
            self.followed = Some(session.world().generation_big().clone());
            session.world().bounds()?.inspect(|bounds| camera.follow(bounds, max_scale));
            self.next_look = started + started.elapsed() * REST;
        }
        Ok(())
    }
}
