use itertools::Itertools;

use super::*;
use crate::analysis::figure::difference;
use crate::engine::cpu::CpuOptions;
use crate::engine::{EngineKind, hashlife};
use crate::pattern::Pattern;
use crate::pattern::hash_soup::HashSoups;
use crate::world::World;
use crate::world::timeline::NEVER_CANCELLED;

fn world_of(rule: &Rule, cells: &[Offset], engine: EngineKind) -> World {
    let pattern = Pattern::from_cells(cells.iter().map(|&[x, y]| (x.into(), y.into()))).unwrap();
    let builder =
        World::builder().pattern(&pattern).rule(rule.clone()).engine(engine).without_gpu_search();
    builder.build().unwrap()
}

/// The sorted codes and the lifespan of each soup that is not given up.
fn settle(
    rule: &Rule,
    soups: &[Vec<Offset>],
    finds_lifespans: bool,
) -> Vec<Option<(Vec<String>, Option<Lifespan>)>> {
    let mut results = soups.iter().map(|_| None).collect_vec();
    let mut settler = SoupSettler::new(rule, Simd::fastest(), finds_lifespans).unwrap();
    let finish = |number: u64, soup: Option<&mut SettledSoup>| {
        results[number as usize] = soup.map(|soup| {
            (
                soup.objects().map(|species| species.apgcode.clone()).sorted().collect(),
                soup.lifespan.take(),
            )
        });
    };
    settler.run((0..).zip(soups.iter().cloned()), &NEVER_CANCELLED, finish).unwrap();
    results
}

/// Returns how many soups were given up.
fn compare_with_worlds(rule: &str, soups: &[Vec<Offset>]) -> usize {
    let rule: Rule = rule.parse().unwrap();
    let (counted, timed) = (settle(&rule, soups, false), settle(&rule, soups, true));
    let compare = |number: usize| {
        let ((codes, _), (same_codes, lifespan)) =
            counted[number].as_ref().zip(timed[number].as_ref())?;
        let mut world = world_of(&rule, &soups[number], EngineKind::Auto);
        let settled = world.settle(1_000_000).unwrap();
        let objects = world.census().unwrap().into_iter();
        let expected = objects
            .flat_map(|object| vec![object.apgcode; object.count as usize])
            .sorted()
            .collect_vec();
        assert_eq!([codes, same_codes], [&expected; 2], "{rule}, soup {number}");
        assert_eq!(
            lifespan.as_ref().map(|lifespan| lifespan.settled.clone()),
            settled,
            "{rule}, soup {number}"
        );
        Some(())
    };
    let pool = CpuOptions { threads: Some(1), ..CpuOptions::default() }
        .start_pool(hashlife::STACK_BYTES)
        .unwrap();
    pool.install(|| (0..soups.len()).filter(|&number| compare(number).is_none()).count())
}

fn hash_soups(symmetry: &str, count: u32) -> Vec<Vec<Offset>> {
    let soups = HashSoups::new("k_test", symmetry.parse().unwrap());
    (0..count).map(|number| soups.cells(number)).collect()
}

#[test]
fn soups_of_life_have_the_objects_and_the_lifespan_that_a_world_has() {
    assert!(compare_with_worlds("B3/S23", &hash_soups("C1", 2000)) <= 4);
}

#[test]
fn so_do_those_of_other_rules_and_symmetries() {
    for (rule, symmetry) in [
        ("B3/S23", "D8_1"),
        ("B3/S23", "1x256"),
        ("B36/S23", "C2_4"),
        ("B3678/S34678", "C1"),
        ("B2n3/S23-q", "D2_x"),
        ("B2/S34H", "C1"),
    ] {
        assert!(compare_with_worlds(rule, &hash_soups(symmetry, 100)) <= 4, "{rule}, {symmetry}");
    }
}

fn named(name: &str, [dx, dy]: Offset, [flip_x, flip_y]: Offset) -> Vec<Offset> {
    let cells = Pattern::named(name).unwrap().cells().collect_vec();
    cells.into_iter().map(|(x, y)| [x as i32 * flip_x + dx, y as i32 * flip_y + dy]).collect()
}

/// A glider leaves a block behind and is parked. A faster ship then crosses its lane, and at some of
/// these distances they collide.
#[test]
fn a_parked_glider_is_still_hit() {
    let scene = |row: i32| {
        let ship = named("lws", [-60, row], [-1, 1]);
        [named("block", [-80, -60], [1, 1]), named("glider", [20, -40], [1, 1]), ship].concat()
    };
    let scenes = (20..60).map(scene).collect_vec();
    assert_eq!(compare_with_worlds("B3/S23", &scenes), 0);
    let results = settle(&Rule::default(), &scenes, false).into_iter().flatten();
    let untouched =
        results.filter(|(codes, _)| codes == &["xq4_153", "xq4_6frc", "xs4_33"]).count();
    assert!((1..scenes.len()).contains(&untouched), "{untouched}");
}

/// The soups lie across the seams of strips and of bands, and two of the rules fill their light cones.
#[test]
fn every_instruction_set_steps_as_the_reference_does() {
    const INTERVALS: u32 = 2;
    let soups = hash_soups("C2_1", 2);
    for rule in ["B3/S23", "B36/S125", "B1/S1", "B2-a3/S12-k", "B1/S2V", "B2/S34H"] {
        let rule: Rule = rule.parse().unwrap();
        let expected = soups.iter().map(|soup| {
            let mut world = world_of(&rule, soup, EngineKind::Reference);
            world.advance((INTERVALS * INTERVAL).into()).unwrap();
            let cells = world.to_pattern().unwrap().to_cells().unwrap();
            cells.into_iter().map(|(x, y)| [x as i32, y as i32]).sorted().collect_vec()
        });
        let (expected, origins) = (expected.collect_vec(), [[900, 264], [783, 755]]);
        for simd in Simd::available() {
            let mut engine = SparseEngine::new(&rule, simd).unwrap();
            for (slot, soup) in soups.iter().enumerate() {
                engine.set_cells(slot, soup.iter().map(|&cell| sum(cell, origins[slot])), true);
            }
            (0..INTERVALS).for_each(|_| engine.advance());
            for (slot, expected) in expected.iter().enumerate() {
                let cells =
                    engine.cells(slot, EVERYWHERE).flat_map(|tile| positions_of(tile, false));
                let cells = cells.map(|cell| difference(cell, origins[slot]));
                assert_eq!(&cells.sorted().collect_vec(), expected, "{rule}, {}", simd.name());
            }
        }
    }
}

#[test]
fn a_soup_that_reaches_the_edge_is_given_up_and_leaves_its_slot_clean() {
    let rule: Rule = "B2/S".parse().unwrap();
    let mut soups = hash_soups("C1", SLOTS as u32);
    soups.extend([vec![[0, 0], [1, 1]], vec![[5000, 0]], Vec::new()]);
    let codes = settle(&rule, &soups, false).into_iter().map(|soup| Some(soup?.0)).collect_vec();
    assert!(codes[..SLOTS].iter().all(Option::is_none));
    assert_eq!(codes[SLOTS..], [Some(vec!["xp2_12".to_owned()]), None, Some(Vec::new())]);
}
