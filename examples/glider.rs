//! A glider crosses both seams of a small torus: `cargo run --example glider`.

use toruslife::{Pattern, World};

fn main() -> toruslife::Result<()> {
    let mut world = World::torus(60, 30)?;
    world.place(&Pattern::named("glider")?, 10, 10)?;
    world.advance(100)?;
    println!("{world}");
    Ok(())
}
