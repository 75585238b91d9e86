//! Takes a pattern file, or Gosper's gun, 2^100 generations on:
//! `cargo run --release --example far_future -- [FILE]`.

use toruslife::{BigUint, Pattern, World};

fn main() -> toruslife::Result<()> {
    let pattern = match std::env::args_os().nth(1) {
        Some(path) => Pattern::open(path)?,
        None => Pattern::named("gosper-gun")?,
    };
    let mut world = World::builder().pattern(&pattern).build()?;
    world.advance_big(&BigUint::from(2_u8).pow(100))?;
    println!("{} cells at generation {}", world.population_big()?, world.generation_big());
    Ok(())
}
