use std::collections::BTreeMap;

use serde_json::json;
use toruslife::{EngineKind, ObjectKind, Pattern, World};

use crate::oracle::GOLLY;
use crate::support::{Sandbox, reference_soup};

fn counts(world: &World) -> BTreeMap<String, u64> {
    let objects = world.census().unwrap().into_iter();
    objects
        .map(|object| (object.name.map_or(object.apgcode, str::to_owned), object.count))
        .collect()
}

fn list(entries: &[(&str, u64)]) -> BTreeMap<String, u64> {
    entries.iter().map(|&(name, count)| (name.to_owned(), count)).collect()
}

fn on_plane(text: &str) -> World {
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
fn lexicon() -> Vec<(String, String, String)> {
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
        let has_speed = |object: &toruslife::Object| {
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
        if let [toruslife::Object { name: Some(ours), count: 1, .. }] = objects[..] {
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
    assert_eq!(codes("x = 6, y = 4, rule = B3/S23:T6,4\n6o2$6o!"), one("ov_s12"));
    assert_eq!(
        codes("x = 9, y = 8, rule = B3/S23:T9,8\nob2ob2obo$ob2ob2obo!"),
        [("xs4_33".to_owned(), 3)]
    );
    assert_eq!(codes("x = 9, y = 9, rule = B3/S23:P9,9\n2b4o$2bo2bo!"), one("ov_s6"));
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
            let cells = |object: &toruslife::Object| {
                let number = object.apgcode.trim_start_matches("ov_")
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
