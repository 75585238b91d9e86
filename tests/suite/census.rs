use std::collections::BTreeMap;

use serde_json::json;
use toruslife::{EngineKind, Object, ObjectKind, Pattern, World};

use crate::oracle::GOLLY;
use crate::support::{Sandbox, reference_soup, states_of};

fn counts(world: &World) -> BTreeMap<String, u64> {
    let objects = world.census().unwrap().into_iter();
    objects
        .map(|object| (object.name.map_or(object.apgcode, str::to_owned), object.count))
        .collect()
}

pub fn list(entries: &[(&str, u64)]) -> BTreeMap<String, u64> {
    entries.iter().map(|&(name, count)| (name.to_owned(), count)).collect()
}

pub fn on_plane(text: &str) -> World {
    World::builder().pattern(&text.parse().unwrap()).build().unwrap()
}

#[test]
fn the_r_pentomino_and_the_acorn_leave_their_known_objects() {
    let objects = Sandbox::new().json("run r-pentomino --gens 2^100 --census")["objects"].clone();
    assert_eq!(
        (&objects[0], &objects[1]),
        (
            &json!({"apgcode": "xs4_33", "name": "block", "count": 8, "kind": "still life", "period": 1, "velocity": null}),
            &json!({"apgcode": "xq4_153", "name": "glider", "count": 6, "kind": "ship", "period": 4, "velocity": "(1,1)c/4"})
        )
    );
    let after = |name: &str, generations: u64| {
        let mut world = World::builder().pattern(&Pattern::named(name).unwrap()).build().unwrap();
        world.advance(generations).unwrap();
        counts(&world)
    };
    let pentomino = [
        ("block", 8),
        ("glider", 6),
        ("beehive", 4),
        ("blinker", 4),
        ("boat", 1),
        ("loaf", 1),
        ("ship", 1),
    ];
    let acorn = [
        ("blinker", 41),
        ("block", 34),
        ("beehive", 30),
        ("glider", 13),
        ("boat", 8),
        ("loaf", 5),
        ("ship", 3),
        ("barge", 2),
        ("pond", 2),
        ("mango", 1),
    ];
    for later in 0..4 {
        assert_eq!(after("r-pentomino", 1103 + later), list(&pentomino));
        assert_eq!(after("acorn", 5206 + later), list(&acorn));
    }
    assert!(after("r-pentomino", 1102).contains_key("not yet periodic"));
    assert_eq!(after("diehard", 130), list(&[]));
}

/// The name, the remark in brackets after it, and the first picture of each entry.
pub fn lexicon() -> Vec<(String, String, String)> {
    let pages = std::fs::read_dir(format!("{GOLLY}/Help/Lexicon")).unwrap();
    let text: String = pages
        .map(|page| std::fs::read_to_string(page.unwrap().path()).unwrap_or_default())
        .collect();
    let entry = |entry: &str| {
        let (name, rest) = entry.split_once("</a><b>")?.1.split_once("</b>")?;
        let remark =
            rest.strip_prefix(" (").and_then(|rest| rest.split_once(')')).unwrap_or_default().0;
        let remark = remark.replace("<i>", "").replace("</i>", "");
        let picture = rest.split_once("lexpatt:\">")?.1.split_once("</a>")?.0;
        Some((name.to_owned(), remark, picture.trim().to_owned()))
    };
    text.split("<p><a name=").filter_map(entry).collect()
}

#[test]
fn the_objects_of_the_life_lexicon_have_their_periods_speeds_and_names() {
    // Guns, a puffer, a mere sketch, and what is shown with a glider on its way in.
    let shows_more = |name: &str| {
        let others = ["PPS", "eater5", "boojum reflector", "buckaroo", "natural Heisenburp"];
        others.contains(&name)
            || ["gun", "pufferfish", "bumper", "bouncer"].iter().any(|word| name.contains(word))
    };
    let simplified = |name: &str| {
        let synonyms = [
            ("WSS", "weight spaceship"),
            ("Lw", "lightw"),
            ("Mw", "middlew"),
            ("Hw", "heavyw"),
            ("long long", "very long"),
            ("-8", "eight"),
            ("R-bee", "bun"),
            ("quarter", "crab"),
            ("and dock", "on dock"),
            ("bookends", "cis-mirrored bookend"),
        ];
        let name = synonyms
            .iter()
            .fold(name.to_owned(), |name, (theirs, ours)| name.replace(theirs, ours));
        name.to_lowercase().replace(['-', ' '], "")
    };
    let (mut checked, mut named, mut wrong) = (0, 0, Vec::new());
    for (name, remark, picture) in lexicon() {
        let (speed, period) = remark.rsplit_once(", ").unwrap_or(("", &remark));
        let period = period.strip_prefix('p').and_then(|period| period.parse::<u32>().ok());
        let Some(period) = period.filter(|_| !shows_more(&name)) else {
            continue;
        };
        let objects = on_plane(&picture).census().unwrap();
        let lcm = objects
            .iter()
            .try_fold(1, |all: u32, object| Some(num_integer::lcm(all, object.period?)));
        let has_speed = |object: &Object| {
            let [x, y] = object.displacement.map(|cells| cells as u32);
            let common = num_integer::gcd(x, object.period.unwrap());
            let (cells, time) = (x / common, object.period.unwrap() / common);
            let way = if y == 0 { "orthogonally" } else { "diagonally" };
            speed
                == if x == 0 {
                    String::new()
                } else {
                    format!(
                        "{}c/{time} {way}",
                        if cells > 1 { cells.to_string() } else { String::new() }
                    )
                }
        };
        if lcm != Some(period) || !objects.iter().all(has_speed) {
            wrong.push(format!("{name} ({remark}): {lcm:?}"));
        }
        checked += 1;
        if let [Object { name: Some(ours), count: 1, .. }] = objects[..] {
            named += 1;
            if simplified(ours) != simplified(&name) {
                wrong.push(format!("{name} is called {ours}"));
            }
        }
    }
    assert!(
        wrong.is_empty() && checked > 290 && named > 55,
        "{checked} {named} {}",
        wrong.join("\n")
    );
}

#[test]
fn an_apgcode_is_the_same_in_every_phase_and_reads_back() {
    for code in ["xp15_4r4z4r4", "xq4_6frc", "xp2_318c", "xp30_w33z8kqrqk8zzzw33", "xs10_32qr"] {
        let mut world = on_plane(code);
        for _ in 0..30 {
            let found: Vec<_> = world
                .census()
                .unwrap()
                .into_iter()
                .map(|object| (object.apgcode, object.count))
                .collect();
            assert_eq!(found, [(code.to_owned(), 1)], "at generation {}", world.generation());
            world.advance(1).unwrap();
        }
    }
}

#[test]
fn objects_that_merely_stand_close_are_counted_apart() {
    let cases: [(&str, &[(&str, u64)]); 5] = [
        ("OO.OO\nOO.OO", &[("block", 2)]),
        ("..OOO..\n.......\nO.....O\nO.....O\nO.....O\n.......\n..OOO..", &[("blinker", 4)]),
        ("OO.OO..\nOO.O...\n......O\n.....OO", &[("beacon", 1), ("block", 1)]),
        ("OO.OO.OO\nOO.OO.OO\n........\nOO.OO.OO\nOO.OO.OO", &[("block", 6)]),
        ("OO....\nOO....\n......\n..OOO.\n...O..", &[("not yet periodic", 1)]),
    ];
    for (picture, expected) in cases {
        assert_eq!(counts(&on_plane(picture)), list(expected), "{picture}");
    }
}

#[test]
fn an_object_is_whole_across_any_seam() {
    for grid in ["T24,20", "T24+5,20", "K24*,20", "K24,20*", "C24,20", "S24", "T0,20"] {
        let builder = World::builder().grid(grid).unwrap().engine(EngineKind::Cpu);
        let mut world = builder.build().unwrap();
        world.place(&Pattern::named("glider").unwrap(), -6, 3).unwrap();
        for _ in 0..48 {
            assert_eq!(counts(&world), list(&[("glider", 1)]), "{grid} at {}", world.generation());
            world.advance(1).unwrap();
        }
    }
    let mut world = World::torus(40, 40).unwrap();
    world.place(&Pattern::named("pulsar").unwrap(), 14, 14).unwrap();
    assert_eq!(counts(&world), list(&[("pulsar", 1)]));
}

#[test]
fn what_needs_the_edges_is_told_from_what_does_not() {
    let codes = |text: &str| -> Vec<_> {
        on_plane(text)
            .census()
            .unwrap()
            .into_iter()
            .map(|object| (object.apgcode, object.count))
            .collect()
    };
    let one = |code: &str| [(code.to_owned(), 1)];
    // Stripes round a torus, blocks in a ring, and a table that stands on a dead edge.
    assert_eq!(codes("x = 6, y = 4, rule = B3/S23:T6,4\n6o2$6o!"), one("edge_s12"));
    assert_eq!(
        codes("x = 9, y = 8, rule = B3/S23:T9,8\nob2ob2obo$ob2ob2obo!"),
        [("xs4_33".to_owned(), 3)]
    );
    assert_eq!(codes("x = 9, y = 9, rule = B3/S23:P9,9\n2b4o$2bo2bo!"), one("edge_s6"));
}

/// Whatever has settled is all objects, and these have all its cells.
#[test]
fn the_census_of_ash_accounts_for_every_cell() {
    for (rule, grid) in [
        ("B3/S23", "T48,40"),
        ("B3/S23", "P50,40"),
        ("B36/S23", "K40*,30"),
        ("Immigration", "T40,40"),
        ("B2-a/S12", "P30,30"),
    ] {
        for seed in 1..=6 {
            let start = reference_soup(rule, grid, 0.3, seed).to_pattern().unwrap();
            let mut world =
                World::builder().pattern(&start).engine(EngineKind::Cpu).build().unwrap();
            let period = world.settle(100_000).unwrap().unwrap().period;
            let objects = world.census().unwrap();
            assert!(
                objects.iter().all(|object| object.kind != ObjectKind::Unsettled),
                "{rule}:{grid} {seed}"
            );
            let cells = |object: &Object| {
                let number = object.apgcode.trim_start_matches("edge_")
                    [usize::from(object.apgcode.starts_with('x')) + 1..]
                    .split('_')
                    .next()
                    .unwrap()
                    .parse::<u64>()
                    .unwrap();
                match object.kind {
                    ObjectKind::StillLife => Some(number * object.count),
                    _ => (object.apgcode == "xp2_7").then_some(3 * object.count),
                }
            };
            if let Some(total) = objects.iter().map(cells).sum::<Option<u64>>() {
                assert_eq!(total, world.population().unwrap(), "{rule}:{grid} {seed}");
            }
            assert!(
                objects.iter().all(|object| &period % object.period.unwrap() == 0_u8.into()),
                "{rule}:{grid} {seed}"
            );
        }
    }
}

#[test]
fn a_rule_without_empty_space_has_no_census() {
    Sandbox::new()
        .run("run --rule B017/S01 --size 32 --gens 1e12 --census")
        .fails(2, "there is no census under B017/S01");
}

#[test]
fn a_ship_of_distant_parts_and_sparks_is_one_object() {
    let (.., picture) =
        lexicon().into_iter().find(|entry| entry.0 == "2-engine Cordership").unwrap();
    let objects = on_plane(&picture).census().unwrap();
    let found: Vec<_> = objects.iter().map(|object| (object.velocity(), object.count)).collect();
    assert_eq!(found, [(Some("(8,8)c/96".to_owned()), 1)]);
}

pub fn codes(world: &World) -> BTreeMap<String, u64> {
    let mut codes = BTreeMap::new();
    for object in world.census().unwrap() {
        *codes.entry(object.apgcode).or_default() += object.count;
    }
    codes
}

/// By the Lexicon, these have no split into fewer parts, so they have at least so many.
#[test]
fn a_pseudo_still_life_of_three_or_four_parts_is_split() {
    for (name, least, cells) in [("triple pseudo", 3, 32), ("quad pseudo", 4, 34)] {
        let (.., picture) = lexicon().into_iter().find(|entry| entry.0 == name).unwrap();
        let parts = codes(&on_plane(&picture));
        let population = |(code, count): (&String, &u64)| {
            let mut part = on_plane(code);
            let before = states_of(&part);
            part.advance(1).unwrap();
            assert_eq!(states_of(&part), before, "{code}");
            before.len() as u64 * count
        };
        assert!(parts.values().sum::<u64>() >= least, "{parts:?}");
        assert_eq!(parts.iter().map(population).sum::<u64>(), cells);
    }
}

fn spaceships(name: &str) -> World {
    let pattern = Pattern::open(format!("{GOLLY}/Patterns/Life/Spaceships/{name}.rle")).unwrap();
    World::builder().pattern(&pattern).build().unwrap()
}

/// The periods and speeds are those that the files' comments give.
#[test]
fn the_large_ships_of_golly_are_each_one_object() {
    for (name, period) in [
        ("Corder-lineship", 96),
        ("Cordership-LWSS-freeze-tag", 384),
        ("Cordership-boat-burner", 576),
        ("adjustable-Corder-lineship", 6144),
    ] {
        let objects = spaceships(name).census().unwrap();
        let found: Vec<_> = objects
            .iter()
            .map(|object| (object.apgcode.clone(), object.displacement, object.count))
            .collect();
        assert_eq!(found, [(format!("ov_q{period}"), [period / 12; 2], 1)]);
    }
}

#[test]
fn the_collections_of_golly_have_the_same_ships_in_any_phase() {
    for (name, speed) in [
        ("2c5-orthogonal", [2, 0, 5]),
        ("c3-orthogonal", [1, 0, 3]),
        ("c4-diagonal", [1, 1, 4]),
        ("c4-orthogonal", [1, 0, 4]),
    ] {
        let mut world = spaceships(name);
        let mut objects = world.census().unwrap();
        for object in objects.iter().filter(|object| object.kind != ObjectKind::Unsettled) {
            let period = object.period.unwrap_or(0) as i32;
            assert!(
                period > 0
                    && object.displacement.map(|cells| cells * speed[2])
                        == [speed[0], speed[1]].map(|cells| cells * period),
                "{name}: {object:?}"
            );
        }
        // All else is labels, of dots that die in three generations.
        world.advance(3).unwrap();
        objects.retain(|object| object.kind != ObjectKind::Unsettled);
        assert_eq!(world.census().unwrap(), objects, "{name}");
    }
    let objects = spaceships("corderships").census().unwrap();
    let is_a_cordership = |object: &&Object| object.velocity().is_some_and(|it| it == "(8,8)c/96");
    assert_eq!(objects.iter().filter(is_a_cordership).map(|object| object.count).sum::<u64>(), 5);
}

#[test]
fn a_world_with_a_period_has_nothing_that_is_not_yet_periodic() {
    let sandbox = Sandbox::new();
    for world in [
        "--size 5x28 --rule HighLife --seed 234 --density 0.3",
        "--size 29x1 --rule B3/S2V --seed 1",
    ] {
        let report = sandbox.json(&format!("run {world} --until-settled --census"));
        let periods =
            report["objects"].as_array().unwrap().iter().map(|object| object["period"].as_u64());
        assert!(
            report["period"].is_u64() && periods.into_iter().all(|period| period.is_some()),
            "{report}"
        );
    }
}

#[test]
fn a_trail_is_no_part_of_an_object() {
    let mut world = on_plane("x = 0, y = 0, rule = LifeHistory\n4B$B2AB$BCEB$4B10$.A$2.A$3A!");
    for _ in 0..9 {
        assert_eq!(counts(&world), list(&[("block", 1), ("glider", 1)]));
        world.advance(1).unwrap();
    }
}

/// The codes and the macrocell are as lifelib 2.5.6 gives them.
#[test]
fn codes_with_dying_cells_are_those_of_catagolue_and_read_back() {
    let sandbox = Sandbox::new();
    for (cells, code) in [("ABC$ABC!", "xq1_11_66_22"), (".A$3A$.A!", "xs5_272")] {
        let world = on_plane(&format!("x = 0, y = 0, rule = 345/2/4\n{cells}"));
        assert_eq!(codes(&world), list(&[(code, 1)]));
        let report = sandbox.json(&format!("run {code} --rule g4b2s345 --gens 0 --census"));
        assert_eq!(
            (&report["objects"][0]["apgcode"], &report["population"]),
            (&json!(code), &json!(world.population().unwrap()))
        );
    }
    sandbox.write("ship.mc", "[M2]\n#CLL state-numbering lifelib\n#R B2/S345/4\n1 1 6 1 6\n1 2 0 2 0\n2 1 2 0 0\n3 3 0 0 0\n");
    sandbox.json("run ship.mc --gens 0 --out ship.rle");
    assert!(
        sandbox.read("ship.rle").ends_with("ABC$ABC!\n")
            && !sandbox.read("ship.rle").contains("lifelib")
    );
    sandbox.run("run xq1_11_66_22 --rule /2/3 --gens 0").fails(2, "it needs another rule");
    sandbox.run("run xq1_11_66_22 --gens 0").fails(2, "it needs another rule");
}
