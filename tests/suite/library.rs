use std::ops::ControlFlow;

use toruslife::{EngineKind, Error, Pattern, Topology, World};

use crate::support::{Cells, ENGINES, cells_of, live_cells, moved, world_on};

/// The values come from a separate program that follows the definitions in docs/architecture.md.
#[test]
fn seeds_and_hashes_keep_their_meaning() {
    let soups = [
        (1, 0.5, 70, 9, 310, "36320f97b9c361be"),
        (u64::MAX - 1, 0.37, 131, 5, 242, "09b8cf1b35712b81"),
    ];
    for (seed, density, width, height, population, hash) in soups {
        for engine in ENGINES {
            let mut world = world_on(engine, width, height);
            world.fill_soup(density, seed).unwrap();
            assert_eq!(
                (world.population().unwrap(), world.hash().unwrap().as_str()),
                (population, hash)
            );
        }
    }
}

#[test]
fn soups_and_hashes_go_by_position_and_not_by_grid() {
    let [mut small, mut large] =
        [(51, 30), (300, 77)].map(|(w, h)| world_on(EngineKind::Cpu, w, h));
    small.fill_soup(0.3, 8).unwrap();
    large.fill_soup(0.3, 8).unwrap();
    let in_small = |&(x, y): &(i64, i64)| (-25..=25).contains(&x) && (-15..15).contains(&y);
    assert_eq!(live_cells(&small), live_cells(&large).into_iter().filter(in_small).collect());

    large.clear().unwrap();
    large.place(&small.to_pattern().unwrap(), -25, -15).unwrap();
    assert_eq!(small.hash().unwrap(), large.hash().unwrap());
    large.set_cell(100, 0, true).unwrap();
    assert_ne!(small.hash().unwrap(), large.hash().unwrap());
}

#[test]
fn a_pattern_lies_across_the_seams_of_a_torus() {
    let pulsar = Pattern::named("pulsar").unwrap();
    let wrap = |(x, y): (i64, i64)| ((x + 100).rem_euclid(201) - 100, (y + 10).rem_euclid(20) - 10);
    let expected: Cells = moved(&cells_of(&pulsar), 95, 3).into_iter().map(wrap).collect();
    for engine in ENGINES {
        let mut world = world_on(engine, 201, 20);
        world.place(&pulsar, 95 - 201 * 1_000_000_007, 3 + 20 * 5).unwrap();
        assert_eq!(live_cells(&world), expected, "{engine}");
        assert!(world.cell(97 + 201, 3).unwrap() && !world.cell(i64::MIN, i64::MAX - 1).unwrap());
    }
}

#[test]
fn bad_requests_are_errors_and_change_nothing() {
    assert!(matches!(World::torus(0, 5), Err(Error::Invalid(_))));
    assert!(matches!(World::bounded(5, 2_000_000_001), Err(Error::Invalid(_))));
    assert!(matches!(World::builder().threads(0).build(), Err(Error::Invalid(_))));
    let mut world = World::bounded(10, 10).unwrap();
    assert_eq!(world.topology(), Topology::Bounded);
    let glider = Pattern::named("glider").unwrap();
    let results = [
        world.place(&glider, 3, 0),
        world.place(&glider, i64::MAX, i64::MIN),
        world.place(&Pattern::named("pulsar").unwrap(), -5, -5),
        world.set_cell(5, 0, true),
        world.fill_soup(1.5, 1),
        world.fill_soup(f64::NAN, 1),
        world.save("world.png"),
        world
            .advance(1)
            .and_then(|()| world.advance_big(&toruslife::BigUint::from(2_u8).pow(1000))),
    ];
    assert!(results.iter().all(|result| matches!(result, Err(Error::Invalid(_)))), "{results:?}");
    assert_eq!((world.population().unwrap(), world.generation()), (0, 1));
}

#[test]
fn a_refusal_for_memory_names_the_largest_grid_that_fits() {
    for engine in ENGINES {
        let builder = World::builder().engine(engine).memory(1 << 20);
        let refusal = builder.clone().size(4096, 4096).build().unwrap_err();
        let Error::TooLarge { needed_bytes, largest_side, .. } = refusal else {
            panic!("{refusal}")
        };
        let bits_per_cell = if engine == EngineKind::Reference { 16 } else { 2 };
        assert_eq!(needed_bytes, 4096 * 4096 * bits_per_cell / 8);
        let side = u64::from(largest_side);
        assert!(builder.clone().size(side, side).build().is_ok(), "{engine}");
        assert!(builder.size(side + 1, side + 1).build().is_err(), "{engine}");
    }
}

#[test]
fn stopping_and_editing_within_a_generation_lose_nothing() {
    let hashes = [EngineKind::Cpu, EngineKind::Gpu].map(|engine| {
        let mut world = world_on(engine, 8200, 8000);
        world.fill_soup(0.5, 4).unwrap();
        world.advance_watched(100, |_| ControlFlow::Break(())).unwrap();
        assert_eq!(world.generation(), 0, "the first slice is a part of a generation");
        world.place(&Pattern::named("pulsar").unwrap(), -4100, -4000).unwrap();
        world.advance_watched(100, |_| ControlFlow::Break(())).unwrap();
        world.advance(3 - world.generation()).unwrap();
        world.hash().unwrap()
    });
    let mut unbroken = world_on(EngineKind::Cpu, 8200, 8000);
    unbroken.fill_soup(0.5, 4).unwrap();
    unbroken.place(&Pattern::named("pulsar").unwrap(), -4100, -4000).unwrap();
    unbroken.advance(3).unwrap();
    assert_eq!(hashes, [(); 2].map(|()| unbroken.hash().unwrap()));
}

#[test]
fn a_world_can_move_to_another_thread() {
    let mut world = world_on(EngineKind::Gpu, 8, 4);
    world.place(&Pattern::named("blinker").unwrap(), -1, 0).unwrap();
    let picture = std::thread::spawn(move || world.advance(1).map(|()| world.to_string()));
    assert_eq!(picture.join().unwrap().unwrap(), "........\n....O...\n....O...\n....O...");
}

#[cfg(unix)]
#[test]
fn saving_replaces_the_file_behind_a_link_and_keeps_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let sandbox = crate::support::Sandbox::new();
    let [real, link] = ["real.rle", "link.rle"].map(|name| sandbox.0.path().join(name));
    sandbox.write("real.rle", "old");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    world_on(EngineKind::Cpu, 4, 4).save(&link).unwrap();
    assert!(link.is_symlink() && sandbox.read("real.rle").starts_with("#CXRLE"));
    assert_eq!(
        (real.metadata().unwrap().permissions().mode() & 0o777, sandbox.files().len()),
        (0o640, 2)
    );
}
