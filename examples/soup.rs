//! The same soup gives the same cells on the fastest engine and on the reference:
//! `cargo run --release --example soup`.

use toruslife::{EngineKind, World};

fn main() -> toruslife::Result<()> {
    for engine in [EngineKind::Auto, EngineKind::Reference] {
        let mut world =
            World::builder().size(256, 256).rule("HighLife".parse()?).engine(engine).build()?;
        world.fill_soup(0.35, 1)?;
        world.advance(200)?;
        println!("{:9}  {} cells, hash {}", world.engine(), world.population()?, world.hash()?);
    }
    Ok(())
}
