//! Reading and writing RLE, through the library.

use std::time::Instant;

use toruslife::{EngineKind, Pattern, World};

use crate::Target::AtLeast;
use crate::rates::{ROUNDS, median};
use crate::report;
use crate::support::Sandbox;

/// A read goes from the file to a new world, and a write from the world to a file that is synced.
pub fn rle() {
    let sandbox = Sandbox::new();
    let file = sandbox.0.path().join("soup.rle");
    for (rule, side) in [("B3/S23", 16_384), ("345/2/4", 8192)] {
        let builder = World::builder().engine(EngineKind::Cpu);
        let sized = builder.clone().size(side, side).rule(rule.parse().expect("a rule"));
        let mut world = sized.build().expect("a world");
        world.fill_soup(0.5, 1).expect("a soup");
        let (mut writes, mut reads) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let started = Instant::now();
            world.save(&file).expect("a saved world");
            let written = started.elapsed();
            let copy = builder.clone().pattern(&Pattern::open(&file).expect("a pattern")).build();
            let read = started.elapsed() - written;
            assert_eq!(copy.and_then(|copy| copy.hash()).ok(), Some(world.hash().expect("a hash")));
            let megabytes = file.metadata().expect("a file").len() as f64 / 1e6;
            writes.push(megabytes / written.as_secs_f64());
            reads.push(megabytes / read.as_secs_f64());
        }
        report(&format!("writing RLE of {rule}, MB/s"), median(writes), AtLeast(200.0), "");
        report(&format!("reading RLE of {rule}, MB/s"), median(reads), AtLeast(200.0), "");
    }
}
