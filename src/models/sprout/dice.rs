//! Random numbers that depend on the seed, the tick and whom they are for, and on no order of work.

use crate::pattern::soup_states::mix;

/// Seeds are a promise: the numbers may not change.
pub(super) struct Dice(u64);

impl Dice {
    /// `whom` is an organism's number, or 0 for the world itself.
    pub fn new(seed: u64, tick: u64, whom: u64) -> Self {
        Self(mix(mix(mix(seed) ^ tick) ^ whom))
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.0 = mix(self.0);
        (((self.0 >> 32) * u64::from(bound)) >> 32) as u32
    }
}
