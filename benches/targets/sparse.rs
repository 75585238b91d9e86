//! Spaceships that fly apart on the plane, under rules that HashLife cannot take.

use toruslife::{EngineKind, Pattern, Rule, Topology, World, WorldBuilder};

use crate::Target::AtMost;
use crate::support::Sandbox;
use crate::{report, run_with_peak, timed};

const GENERATIONS: u64 = 1_000_000;

/// The rule, a ship and its period.
const SHIPS: [(&str, &str, u64); 2] = [
    ("Rainbow", "bo$2bo$3o!", 4),
    ("R5,C0,M1,S34..58,B34..45,NM", "3b4o$b7o$6ob2o$5o3b2o$4o4b2o$5o3b2o$6ob2o$b7o$3b4o!", 5),
];

fn plane(rule: &Rule) -> WorldBuilder {
    World::builder().topology(Topology::Infinite).rule(rule.clone())
}

/// The ship and its half turn, each after it has flown this far from the middle.
fn pair(rule: &Rule, ship: &Pattern, [x, y]: [i64; 2]) -> World {
    let mut world = plane(rule).build().expect("a world");
    world.place(ship, x, y).expect("a ship");
    world.place(&ship.rotated(2), -x, -y).expect("a ship");
    world
}

/// The reference engine gives a ship's speed, and so where both must be at the end.
pub fn apart() {
    for (name, text, period) in SHIPS {
        let (rule, ship): (Rule, Pattern) =
            (name.parse().expect("a rule"), text.parse().expect("a ship"));
        let mut alone = plane(&rule).engine(EngineKind::Reference).build().expect("a world");
        alone.place(&ship, 0, 0).and_then(|()| alone.advance(period)).expect("a period");
        let bounds = alone.bounds().expect("bounds").expect("live cells");
        let way = bounds.map(|cells| i64::try_from(cells.start).expect("a small step"));
        assert_ne!(way, [0, 0]);
        let after =
            |periods: u64| pair(&rule, &ship, way.map(|cells| cells * (periods as i64 + 20)));

        let sandbox = Sandbox::new();
        after(0).save(sandbox.path("apart.rle")).expect("a file");
        let options = format!("apart.rle --gens {GENERATIONS}");
        let ((result, bytes), seconds) = timed(|| run_with_peak(&sandbox, &options));
        assert_eq!(result["hash"], after(GENERATIONS / period).hash().expect("a hash"));
        let what = format!("two ships apart under {name}, MB");
        report(&what, bytes / 1e6, AtMost(100.0), &format!("{seconds:.2} s"));
    }
}
