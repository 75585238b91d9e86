//! Moves the camera at a ship's velocity, so that the ship stands still while the world passes.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::GridController;
use crate::error::Result;
use crate::geometry::size_of_rectangle;

pub(super) struct ShipLock {
    displacement: [i32; 2],
    period: u32,
    /// The generation that the camera has been moved to.
    generation: BigUint,
}

impl GridController {
    pub fn is_locked_on_a_ship(&self) -> bool {
        self.ship_lock.is_some()
    }

    pub(super) fn lock_on_identified_ship(&mut self) -> Result<()> {
        let Some(identity) = &self.identifier.identity else {
            return Ok(());
        };
        let (found, subject) = (&identity.found, &identity.subject);
        let Some((displacement, period)) = found.displacement.zip(found.period) else {
            bail!("that is not a ship or a puffer; select one by itself to lock the camera on it");
        };
        // The bounds of a pattern that lies across a seam say nothing of where it is.
        let (size, sides) =
            (size_of_rectangle(&subject.bounds), self.simulation.world().grid().sides());
        if (0..2).all(|axis| size[axis] != sides[axis].into()) {
            let middle = subject.bounds.each_ref().map(|cells| (&cells.start + &cells.end) >> 1);
            self.view.camera.centre_on(&middle);
        }
        self.view.set_following(false);
        self.view.tell(format!("the camera moves at {}", found.speed().unwrap_or_default()));
        self.ship_lock =
            Some(ShipLock { displacement, period, generation: subject.generation.clone() });
        Ok(())
    }

    /// Auto-fit ends the lock. Panning and zooming do not.
    pub(super) fn follow_ship(&mut self) {
        self.ship_lock.take_if(|_| self.view.follower.is_on);
        let (Some(lock), now) = (&mut self.ship_lock, self.simulation.world().generation_big())
        else {
            return;
        };
        let before = std::mem::replace(&mut lock.generation, now.clone());
        let elapsed = BigInt::from(now.clone()) - BigInt::from(before);
        let [(x, x_rest), (y, y_rest)] =
            lock.displacement.map(|cells| (&elapsed * cells).div_rem(&lock.period.into()));
        let fraction =
            [x_rest, y_rest].map(|rest| rest.to_f64().unwrap_or(0.0) / f64::from(lock.period));
        self.view.camera.shift(&[x, y], fraction);
    }
}
