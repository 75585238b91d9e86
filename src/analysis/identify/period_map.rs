//! The period of each cell of an oscillator.

use itertools::{Itertools, iproduct};

use super::Identification;
use super::periodic::{differences, drawn_in, size_of_span};
use crate::analysis::orbit::Orbit;
use crate::error::{Error, Result};
use crate::pattern::bitmap::WORD_CELLS;
use crate::world::World;

/// A map is shown as one texture, which any adapter can hold at this size.
const MAX_SIDE: u32 = 2048;

pub(crate) struct PeriodMap {
    pub size: [u32; 2],
    /// In reading order. A cell that is never alive has 0, and one that never changes has 1.
    pub periods: Vec<u32>,
}

impl World {
    /// No cell of a ship repeats in place, so its map has one phase, with the ship's period.
    pub(crate) fn identify_with_map(&self) -> Result<(Identification, Option<PeriodMap>)> {
        let (found, orbit) = self.identify_with_orbit()?;
        let fits = |orbit: &Orbit| size_of_span(orbit.span).iter().all(|&side| side <= MAX_SIDE);
        Ok((found, orbit.filter(fits).map(|orbit| self.period_map(&orbit)).transpose()?))
    }

    /// A cell's period divides the whole one. It lacks as many factors of each prime as can be
    /// taken out while the cell still repeats, so few shifts need testing.
    fn period_map(&self, orbit: &Orbit) -> Result<PeriodMap> {
        let (size @ [width, height], period) = (size_of_span(orbit.span), orbit.cycle.period);
        if orbit.cycle.moves() {
            let cells = &orbit.first().cells;
            let all = iproduct!(0..cells.height(), 0..cells.width());
            let periods = all.map(|(y, x)| cells.get(x, y).min(1) * period).collect();
            return Ok(PeriodMap { size: cells.size(), periods });
        }
        let phases = || orbit.phases().map(|phase| drawn_in(orbit.span, &phase));
        let first = drawn_in(orbit.span, orbit.first());
        let mut periods = vec![period; width as usize * height as usize];
        for (prime, shift) in prime_quotients(period) {
            let mut changes = vec![0; height as usize * first.row_words()];
            for (now, later) in phases().zip(phases().skip(shift as usize)) {
                Error::if_set(self.interrupt().flag())?;
                changes
                    .iter_mut()
                    .zip(differences(&now, &later))
                    .for_each(|(all, new)| *all |= new);
            }
            for (own, (y, x)) in periods.iter_mut().zip(iproduct!(0..height, 0..width)) {
                let word = changes[y as usize * first.row_words() + (x / WORD_CELLS) as usize];
                if word >> (x % WORD_CELLS) & 1 == 0 {
                    *own /= prime;
                }
            }
        }
        for (own, (y, x)) in periods.iter_mut().zip(iproduct!(0..height, 0..width)) {
            if *own == 1 && first.get(x, y) == 0 {
                *own = 0;
            }
        }
        Ok(PeriodMap { size, periods })
    }
}

/// Each prime factor of a number, with the number divided by each power of it.
fn prime_quotients(number: u32) -> Vec<(u32, u32)> {
    let is_prime = |factor: &u32| (2..*factor).all(|other| !factor.is_multiple_of(other));
    let primes = (2..=number).filter(|&factor| number.is_multiple_of(factor)).filter(is_prime);
    let quotients = |prime: u32| {
        let divided = move |rest: &u32| rest.is_multiple_of(prime).then_some(rest / prime);
        std::iter::successors(divided(&number), divided).map(move |rest| (prime, rest))
    };
    primes.flat_map(quotients).collect_vec()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineKind, Pattern};

    #[test]
    fn each_cell_has_its_least_period() {
        // Periods 15, 8, 2 and 1, which together make 120.
        let parts = [("pentadecathlon", 0), ("xp8_gk2gb3z11", 20), ("blinker", 35), ("block", 42)];
        let builder = World::builder().size(120, 40).engine(EngineKind::Reference);
        let mut world = builder.build().unwrap();
        for (name, x) in parts {
            let pattern = Pattern::named(name).or_else(|_| name.parse()).unwrap();
            world.place(&pattern, x, 0).unwrap();
        }
        let map = world.identify_with_map().unwrap().1.unwrap();
        let mut lives = vec![Vec::new(); 70 * 30];
        for _ in 0..120 {
            for (life, (y, x)) in lives.iter_mut().zip(iproduct!(-15..15, -15..55)) {
                life.push(world.cell(x, y).unwrap());
            }
            world.advance(1).unwrap();
        }
        let least = |life: &Vec<bool>| {
            (1..=120).find(|by| (0..120).all(|at| life[at] == life[(at + by) % 120])).unwrap()
                as u32
        };
        let expected = lives.iter().filter(|life| life.contains(&true)).map(least).collect_vec();
        assert!([1, 2, 8, 15].iter().all(|period| expected.contains(period)));
        assert_eq!(map.periods.into_iter().filter(|&own| own != 0).collect_vec(), expected);
    }
}
