//! The census is the same in every phase, orientation and position.

use std::collections::BTreeMap;

use proptest::prelude::*;
use toruslife::{EngineKind, Pattern, Topology, World};

use crate::census::{codes, lexicon, list, on_plane};
use crate::oracle::GOLLY;
use crate::support::{Cells, live_cells, reference_soup, seeded, states_of};

#[track_caller]
fn assert_in_every_phase(text: &str, period: u32, expected: &[(&str, u64)]) {
    let mut world = on_plane(text);
    for _ in 0..period {
        assert_eq!(codes(&world), list(expected), "{text} at {}", world.generation());
        world.advance(1).unwrap();
    }
}

#[test]
fn parts_that_need_each_other_in_any_phase_are_one_object_in_all() {
    // Flotillas from Catagolue, whose ships fly alone for a few generations, and a glider shuttle.
    for (code, period) in
        [("xq4_27dee6z4eb776", 4), ("xq4_27de6z4eb776", 4), ("xq16_gcbgzvgg826frc", 16)]
    {
        assert_in_every_phase(code, period, &[(code, 1)]);
    }
    let (.., shuttle) = lexicon().into_iter().find(|entry| entry.0 == "relay").unwrap();
    let first = codes(&on_plane(&shuttle));
    let [(code, 1)] = first.iter().collect::<Vec<_>>()[..] else { panic!("{first:?}") };
    assert!(code.starts_with("xp60_"), "{code}");
    assert_in_every_phase(&shuttle, 60, &[(code, 1)]);
}

#[test]
fn parts_that_never_interact_are_apart_in_every_phase() {
    let pulsar = "xp3_co9nas0san9oczgoldlo0oldlogz1047210127401";
    assert_in_every_phase(
        &format!("{pulsar}zogieko0okeigoz0harah0harahz319e53035e913"),
        3,
        &[(pulsar, 2)],
    );
    let table_and_blocks = "2ob2o$2ob2o2$2ob2o$bobo$bobo$2ob2o!";
    assert_in_every_phase(table_and_blocks, 1, &[("xs12_raar", 1), ("xs4_33", 2)]);
}

/// The same cells on another world like it, each where `place` puts it.
fn rearranged(world: &World, grid: &str, place: impl Fn(i64, i64) -> (i64, i64)) -> World {
    let mut builder = World::builder().rule(world.rule().clone()).engine(EngineKind::Cpu);
    builder = if grid.is_empty() {
        builder.topology(Topology::Infinite)
    } else {
        builder.grid(grid).unwrap()
    };
    let mut other = builder.build().unwrap();
    for ((x, y), state) in states_of(world) {
        let (x, y) = place(x, y);
        other.set_state(x, y, state).unwrap();
    }
    other
}

/// One of the eight symmetries of a square with an even side around 0,0.
fn turned(symmetry: u8, x: i64, y: i64) -> (i64, i64) {
    let [x, y] = [(x, 1), (y, 2)].map(|(at, bit)| if symmetry & bit == 0 { at } else { -1 - at });
    if symmetry & 4 == 0 { (x, y) } else { (y, x) }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_census_of_a_settled_grid_is_the_same_in_every_phase_orientation_and_position(
        rule in prop::sample::select(&["B3/S23", "B36/S23", "B36/S245", "B3678/S34678", "B34/S34", "B2-a/S12", "345/2/4", "LifeHistory"][..]),
        is_torus: bool,
        sides in (2..14_i64, 2..20_i64),
        seed in 0..1000_u64,
        views in prop::collection::vec((0..500_u64, 0..8_u8, 0..40_i64, 0..40_i64), 4),
    ) {
        let (width, height) = (2 * sides.0, 2 * sides.1);
        let grid = |(width, height): (i64, i64)| format!("{}{width},{height}", if is_torus { "T" } else { "P" });
        let soup = reference_soup(rule, &grid((width, height)), 0.3, seed);
        let mut world = rearranged(&soup, &grid((width, height)), |x, y| (x, y));
        prop_assume!(world.settle(3000).unwrap().is_some());
        let expected = world.census().unwrap();
        prop_assert!(expected.iter().all(|object| object.period.is_some()), "{expected:?}");
        for (generations, symmetry, dx, dy) in views {
            world.advance(generations).unwrap();
            let (dx, dy) = if is_torus { (dx, dy) } else { (0, 0) };
            let sides = if symmetry & 4 == 0 { (width, height) } else { (height, width) };
            let other = rearranged(&world, &grid(sides), |x, y| turned(symmetry, x + dx, y + dy));
            prop_assert_eq!(&other.census().unwrap(), &expected, "at {}", world.generation());
        }
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    /// Objects are put close to each other, and kept if each goes on as it would alone.
    #[test]
    fn objects_that_leave_each_other_alone_are_counted_in_every_phase_orientation_and_position(
        objects in prop::collection::vec((prop::sample::select(&SMALL_OBJECTS[..]), 0..8_u8, 0..15_u64, -9..9_i64, -9..9_i64), 12),
        views in prop::collection::vec((0..9_u64, 0..8_u8, -99..99_i64), 6),
    ) {
        const GENERATIONS: usize = 180;
        let history_of = |mut world: World| -> Vec<_> {
            (0..GENERATIONS).map(|_| (live_cells(&world), world.advance(1).unwrap()).0).collect()
        };
        let world_of = |cells: &Cells| {
            let mut world = World::infinite().unwrap();
            cells.iter().for_each(|&(x, y)| world.set_cell(x, y, true).unwrap());
            world
        };
        let (mut history, mut expected) = (vec![Cells::new(); GENERATIONS], BTreeMap::new());
        for (code, symmetry, phase, dx, dy) in objects {
            let mut object = on_plane(code);
            object.advance(phase).unwrap();
            let alone = history_of(rearranged(&object, "", |x, y| turned(symmetry, x + dx, y + dy)));
            let is_apart = history.iter().zip(&alone).all(|(all, one)| all.is_disjoint(one));
            let sums: Vec<Cells> = history.iter().zip(&alone).map(|(all, one)| all | one).collect();
            if is_apart && history_of(world_of(&sums[0])) == sums {
                history = sums;
                *expected.entry(code.to_owned()).or_insert(0) += 1;
            }
        }
        let mut world = world_of(&history[0]);
        for (generations, symmetry, by) in views {
            world.advance(generations).unwrap();
            let other = rearranged(&world, "", |x, y| turned(symmetry, x + by, y - 3 * by));
            prop_assert_eq!(&codes(&other), &expected, "at {}:\n{}", world.generation(), world);
        }
    }
}

const SMALL_OBJECTS: [&str; 12] = [
    "xs4_33",
    "xs4_252",
    "xs6_696",
    "xs7_178c",
    "xp2_7",
    "xp2_7e",
    "xp2_318c",
    "xp8_gk2gb3z11",
    "xp15_4r4z4r4",
    "xq4_153",
    "xq4_6frc",
    "xq4_27dee6",
];

#[test]
fn a_hexagonal_rule_has_twelve_orientations() {
    let mut world = World::builder().rule("B2/S34H".parse().unwrap()).size(64, 64).build().unwrap();
    world.fill_soup(0.3, 1).unwrap();
    world.settle(5000).unwrap().unwrap();
    let expected = world.census().unwrap();
    assert!(expected.len() > 3);
    for _ in 0..5 {
        world = rearranged(&world, "T64,64", |x, y| (x - y, x));
        assert_eq!(world.census().unwrap(), expected);
    }
}

/// Hundreds of oscillators with periods of up to 144, most of them in several clusters.
#[test]
fn a_large_collection_of_oscillators_is_the_same_in_any_phase_and_has_settled() {
    let all = Pattern::open(format!("{GOLLY}/Patterns/Life/Oscillators/DRH-oscillators.rle"));
    let cells: String = all
        .unwrap()
        .cells()
        .filter(|(x, _)| *x < 2290)
        .map(|(x, y)| format!("{x} {y}\n"))
        .collect();
    let mut world = on_plane(&format!("#Life 1.06\n{cells}"));
    let expected = world.census().unwrap();
    assert!(expected.len() > 600 && expected.iter().all(|object| object.period.is_some()));
    world.advance(5000).unwrap();
    assert_eq!(world.census().unwrap(), expected);
    assert_eq!(world.settle(2).unwrap().unwrap().generation, 5000_u32.into());
}
