//! Runs the acorn until it has settled, and lists what is left: `cargo run --release --example census`.

use toruslife::{Pattern, World};

fn main() -> toruslife::Result<()> {
    let mut world = World::builder().pattern(&Pattern::named("acorn")?).build()?;
    if let Some(settled) = world.settle(10_000)? {
        println!("settled at generation {}", settled.generation);
    }
    for object in world.census()? {
        println!("{:3} {}", object.count, object.name.unwrap_or(&object.apgcode));
    }
    Ok(())
}
