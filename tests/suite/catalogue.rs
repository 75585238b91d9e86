//! Each catalogue pattern does what its description claims.
//!
//! The figures are those of the Life Lexicon and LifeWiki. Least populations were also counted from
//! the Lexicon's pictures, and the methuselahs' final populations were confirmed with `bgolly`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use itertools::Itertools;
use toruslife::{EngineKind, Pattern, Topology, World};

use crate::support::{Cells, Sandbox, cells_of, live_cells, moved, world_on};

/// Cells to the right and down.
type Offset = (i64, i64);

/// Name, least population, period, and the move in one period.
const PERIODIC: &[(&str, usize, u64, Offset)] = &[
    ("block", 4, 1, (0, 0)),
    ("beehive", 6, 1, (0, 0)),
    ("loaf", 7, 1, (0, 0)),
    ("boat", 5, 1, (0, 0)),
    ("tub", 4, 1, (0, 0)),
    ("pond", 8, 1, (0, 0)),
    ("ship", 6, 1, (0, 0)),
    ("barge", 6, 1, (0, 0)),
    ("long-boat", 7, 1, (0, 0)),
    ("mango", 8, 1, (0, 0)),
    ("snake", 6, 1, (0, 0)),
    ("aircraft-carrier", 6, 1, (0, 0)),
    ("integral-sign", 9, 1, (0, 0)),
    ("hat", 9, 1, (0, 0)),
    ("ship-tie", 12, 1, (0, 0)),
    ("half-bakery", 14, 1, (0, 0)),
    ("paperclip", 14, 1, (0, 0)),
    ("eater", 7, 1, (0, 0)),
    ("eater-2", 19, 1, (0, 0)),
    ("eater-3", 31, 1, (0, 0)),
    ("eater-5", 12, 1, (0, 0)),
    ("sidesnagger", 20, 1, (0, 0)),
    ("snark", 49, 1, (0, 0)),
    ("boojum", 60, 1, (0, 0)),
    ("rectifier", 59, 1, (0, 0)),
    ("p4-bumper", 34, 4, (0, 0)),
    ("p8-bouncer", 28, 8, (0, 0)),
    ("buckaroo", 23, 30, (0, 0)),
    ("blinker", 3, 2, (0, 0)),
    ("toad", 6, 2, (0, 0)),
    ("beacon", 6, 2, (0, 0)),
    ("clock", 6, 2, (0, 0)),
    ("phoenix", 12, 2, (0, 0)),
    ("pulsar", 48, 3, (0, 0)),
    ("caterer", 12, 3, (0, 0)),
    ("jam", 13, 3, (0, 0)),
    ("mold", 12, 4, (0, 0)),
    ("pinwheel", 35, 4, (0, 0)),
    ("octagon-2", 16, 5, (0, 0)),
    ("fumarole", 18, 5, (0, 0)),
    ("unix", 16, 6, (0, 0)),
    ("burloaferimeter", 28, 7, (0, 0)),
    ("figure-eight", 12, 8, (0, 0)),
    ("koks-galaxy", 28, 8, (0, 0)),
    ("blocker", 15, 8, (0, 0)),
    ("snacker", 40, 9, (0, 0)),
    ("dinner-table", 33, 12, (0, 0)),
    ("tumbler", 16, 14, (0, 0)),
    ("pentadecathlon", 12, 15, (0, 0)),
    ("achims-p16", 32, 16, (0, 0)),
    ("queen-bee-shuttle", 20, 30, (0, 0)),
    ("eureka", 28, 30, (0, 0)),
    ("gourmet", 66, 32, (0, 0)),
    ("twin-bees-shuttle", 28, 46, (0, 0)),
    ("gabriels-p138", 36, 138, (0, 0)),
    ("achims-p144", 42, 144, (0, 0)),
    ("glider", 5, 4, (1, 1)),
    ("lws", 9, 4, (-2, 0)),
    ("mwss", 11, 4, (-2, 0)),
    ("hwss", 13, 4, (-2, 0)),
    ("schick-engine", 39, 12, (0, -6)),
    ("coe-ship", 28, 16, (0, 8)),
    ("30p5h2v0", 30, 5, (0, 2)),
    ("25p3h1v0-1", 25, 3, (0, 1)),
    ("dart", 34, 3, (1, 0)),
    ("turtle", 44, 3, (1, 0)),
    ("weekender", 36, 7, (0, -2)),
    ("spider", 58, 5, (0, -1)),
    ("dragon", 102, 6, (0, 1)),
    ("loafer", 20, 7, (0, 1)),
    ("copperhead", 28, 10, (0, -1)),
    ("fireship", 42, 10, (0, 1)),
    ("crab", 25, 4, (1, -1)),
    ("canada-goose", 36, 4, (-1, -1)),
    ("58p5h1v1", 58, 5, (1, 1)),
    ("seal", 170, 6, (-1, -1)),
    ("lobster", 83, 7, (1, 1)),
    ("cordership", 100, 96, (-8, -8)),
    ("sir-robin", 282, 6, (-2, 1)),
];

/// Gliders, by where they fly.
const SOUTH_EAST: &str = "bo$2bo$3o!";
const SOUTH_WEST: &str = "bo$o$3o!";
const NORTH_EAST: &str = "3o$2bo$bo!";
const NORTH_WEST: &str = "3o$o$bo!";

/// Name, a glider, and the positions from which it is eaten.
const EATERS: &[(&str, &str, &[Offset])] = &[
    ("eater", NORTH_WEST, &[(7, 7)]),
    ("eater-2", SOUTH_WEST, &[(8, -6), (9, -6), (10, -6), (11, -6)]),
    ("eater-3", SOUTH_EAST, &[(-6, -6)]),
    ("eater-5", SOUTH_EAST, &[(-10, -6)]),
    ("eater-5", NORTH_EAST, &[(-13, 12)]),
    ("sidesnagger", NORTH_EAST, &[(3, 12)]),
    ("sidesnagger", NORTH_WEST, &[(6, 12)]),
];

/// Name, a glider and its position, the degrees that it turns, and a generation when it is clear.
const REFLECTORS: &[(&str, &str, Offset, u32, u64)] = &[
    ("snark", NORTH_WEST, (28, 22), 90, 120),
    ("boojum", NORTH_WEST, (42, 35), 180, 260),
    ("rectifier", SOUTH_EAST, (-4, -6), 180, 200),
    ("p4-bumper", NORTH_WEST, (15, 15), 90, 80),
    ("p8-bouncer", "2bo$obo$b2o!", (0, -6), 90, 80),
    ("buckaroo", "obo$2o$bo!", (32, -14), 90, 150),
];

/// Name, population, period, and the gliders fired in one period.
const GUNS: &[(&str, usize, u64, usize)] = &[
    ("gosper-gun", 36, 30, 1),
    ("new-gun", 56, 46, 1),
    ("ak-94", 103, 94, 1),
    ("b-52-bomber", 85, 104, 2),
    ("simkin-gun", 36, 120, 1),
];

/// Name, period, and the move in one period.
const PUFFERS: &[(&str, i64, Offset)] = &[
    ("blinker-puffer", 8, (-4, 0)),
    ("pufferfish", 12, (0, -6)),
    ("space-rake", 20, (10, 0)),
    ("puffer-1", 128, (0, -64)),
    ("puffer-train", 140, (0, -70)),
    ("time-bomb", 384, (-32, -32)),
    ("noahs-ark", 1344, (-112, -112)),
];

/// Name, population, lifespan and final population.
const METHUSELAHS: &[(&str, u64, u64, usize)] = &[
    ("century", 6, 103, 15),
    ("herschel", 7, 128, 24),
    ("b-heptomino", 7, 148, 28),
    ("pi-heptomino", 7, 173, 55),
    ("queen-bee", 12, 191, 30),
    ("thunderbird", 6, 243, 46),
    ("r-pentomino", 5, 1103, 116),
    ("multum-in-parvo", 7, 3933, 633),
    ("acorn", 7, 5206, 633),
    ("rabbits", 9, 17_331, 1744),
    ("iwona", 19, 28_786, 3091),
    ("lidka", 13, 29_055, 1625),
];

/// The category and description of each name that the program lists.
static LISTED: LazyLock<BTreeMap<String, [String; 2]>> = LazyLock::new(|| {
    let list = Sandbox::new().json("patterns");
    let rows = list["patterns"].as_array().unwrap().iter().map(|row| {
        let text = |key: &str| row[key].as_str().unwrap().to_owned();
        (text("name"), ["category", "description"].map(text))
    });
    rows.collect()
});

#[track_caller]
fn assert_claims(name: &str, claim: &str) {
    let description = &LISTED[name][1];
    let words = |text: &str| format!(" {} ", text.replace(',', ""));
    assert!(words(description).contains(&words(claim)), "{name}: no `{claim}` in `{description}`");
}

fn compass((dx, dy): Offset) -> String {
    let ways = [(dy < 0, "north"), (dy > 0, "south"), (dx < 0, "west"), (dx > 0, "east")];
    ways.iter().filter(|way| way.0).map(|way| way.1).join("-")
}

fn speed((dx, dy): Offset, period: i64) -> String {
    let cells = dx.abs().max(dy.abs());
    match num_integer::gcd(cells, period) {
        common if common == cells => format!("c/{}", period / common),
        common => format!("{}c/{}", cells / common, period / common),
    }
}

fn named(name: &str) -> Cells {
    cells_of(&Pattern::named(name).unwrap())
}

/// On the reference engine, with `margin` empty cells all round.
fn with_margin(cells: &Cells, margin: i64) -> World {
    let side = |axis: fn(&Offset) -> i64| 2 * (cells.iter().map(axis).max().unwrap() + margin);
    let [width, height] = [side(|cell| cell.0.abs()), side(|cell| cell.1.abs())];
    let mut world = world_on(EngineKind::Reference, width as u64, height as u64);
    let (left, top) = (cells.first().unwrap().0, cells.iter().map(|cell| cell.1).min().unwrap());
    world.place(&Pattern::from_cells(moved(cells, -left, -top)).unwrap(), left, top).unwrap();
    world
}

fn on_plane(name: &str, engine: EngineKind) -> World {
    let mut world = World::builder().topology(Topology::Infinite).engine(engine).build().unwrap();
    world.place(&Pattern::named(name).unwrap(), 0, 0).unwrap();
    world
}

fn cells_at(world: &mut World, generation: u64) -> Cells {
    world.advance(generation - world.generation()).unwrap();
    world.to_pattern().unwrap().to_cells().unwrap().into_iter().collect()
}

/// Where a glider flies. Fails if the cells are anything else.
#[track_caller]
fn heading(glider: &Cells) -> Offset {
    let later = cells_at(&mut with_margin(glider, 4), 4);
    let diagonals = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
    assert_eq!(glider.len(), 5);
    diagonals.into_iter().find(|&(dx, dy)| moved(glider, dx, dy) == later).unwrap()
}

fn glider_at(rle: &str, (x, y): Offset) -> Cells {
    moved(&cells_of(&rle.parse().unwrap()), x, y)
}

fn start(name: &str, engine: EngineKind, side: u64) -> World {
    let mut world = world_on(engine, side, side);
    world.place(&Pattern::named(name).unwrap(), 0, 0).unwrap();
    world
}

fn population_at(world: &mut World, generation: u64) -> u64 {
    world.advance(generation - world.generation()).unwrap();
    world.population().unwrap()
}

#[test]
fn every_listed_pattern_has_the_test_of_its_category() {
    let periodic = |wanted: fn(u64, Offset) -> bool| {
        PERIODIC.iter().filter(|row| wanted(row.2, row.3)).map(|row| row.0).collect_vec()
    };
    for (name, [category, _]) in &*LISTED {
        let tested = match category.as_str() {
            "Still lifes" => periodic(|period, _| period == 1),
            "Oscillators" => periodic(|period, shift| period > 1 && shift == (0, 0)),
            "Spaceships" => periodic(|_, shift| shift != (0, 0)),
            "Eaters" => EATERS.iter().map(|row| row.0).collect(),
            "Reflectors" => REFLECTORS.iter().map(|row| row.0).collect(),
            "Guns" => GUNS.iter().map(|row| row.0).collect(),
            "Puffers" => PUFFERS.iter().map(|row| row.0).chain(["switch-engine"]).collect(),
            "Methuselahs" => METHUSELAHS.iter().map(|row| row.0).chain(["diehard"]).collect(),
            _ => Vec::new(),
        };
        assert!(tested.contains(&name.as_str()), "{name} has no test among the {category}");
    }
}

#[test]
fn names_have_aliases_and_other_spellings() {
    for (spelling, name) in [
        ("LWSS", "lws"),
        ("Eater 1", "eater"),
        ("fishhook", "eater"),
        ("Kok's_galaxy", "koks-galaxy"),
    ] {
        assert_eq!(named(spelling), named(name));
    }
    assert_eq!(Sandbox::new().json("info 25P3H1V0.1")["format"], "catalogue");
}

#[test]
fn an_unknown_name_gets_a_few_near_ones() {
    let message = Pattern::named("coperhead").unwrap_err().to_string();
    assert!(message.contains("are copperhead, ") && message.split(", ").count() == 5, "{message}");
    let output = Sandbox::new().run("info gun");
    assert_eq!(output.stderr.matches("-gun").count(), 3, "{}", output.stderr);
    output.fails(2, "`toruslife patterns` lists");
    assert!(!Sandbox::new().run("gun --gens 5").stderr.contains("try `toruslife run`"));
}

#[test]
fn still_lifes_oscillators_and_ships_have_their_least_periods() {
    for &(name, population, period, (dx, dy)) in PERIODIC {
        let first = named(name);
        let (mut world, mut least) = (with_margin(&first, 16), first.len());
        for generation in 1..=period {
            let cells = cells_at(&mut world, generation);
            let (from, to) = (first.first().unwrap(), cells.first().unwrap());
            let shift = (to.0 - from.0, to.1 - from.1);
            let repeats = (cells == moved(&first, shift.0, shift.1)).then_some(shift);
            assert_eq!(repeats, (generation == period).then_some((dx, dy)), "{name}");
            least = least.min(cells.len());
        }
        assert_eq!(least, population, "{name}");
    }
}

#[test]
fn descriptions_give_periods_and_moves() {
    for &(name, _, period, (dx, dy)) in PERIODIC {
        let (cells, way) = (dx.abs().max(dy.abs()), compass((dx, dy)));
        let claim = match (LISTED[name][0].as_str(), period) {
            ("Eaters", 1) => continue,
            ("Reflectors", 1) => "stable".to_owned(),
            (_, 1) => "still life".to_owned(),
            _ if cells == 0 => format!("period {period}"),
            _ if name == "sir-robin" => "(2,1)c/6 ship, 1 south and 2 west in 6".to_owned(),
            _ if cells == 1 => format!("1 cell {way} in {period} generations"),
            _ => format!("{cells} cells {way} in {period} generations"),
        };
        assert_claims(name, &claim);
        if LISTED[name][1].contains("c/") && name != "sir-robin" {
            assert_claims(name, &speed((dx, dy), period as i64));
        }
    }
}

#[test]
fn identify_gives_every_periodic_entry_its_own_name() {
    let identified = |name: &str| Pattern::named(name).unwrap().rotated(1).identify().unwrap();
    let names: BTreeSet<&str> =
        PERIODIC.iter().map(|row| identified(row.0).name.expect(row.0)).collect();
    assert_eq!(names.len(), PERIODIC.len());
    assert!(["eater 1", "Snark", "Kok's galaxy", "loafer"].iter().all(|name| names.contains(name)));
    let objects = on_plane("copperhead", EngineKind::Cpu).census().unwrap();
    assert_eq!(objects.iter().map(|object| object.name).collect_vec(), [Some("copperhead")]);
}

#[test]
fn eaters_eat_gliders_and_recover() {
    for &(name, glider, positions) in EATERS {
        for &position in positions {
            let (eater, glider) = (named(name), glider_at(glider, position));
            assert_claims(name, &compass(heading(&glider)));
            assert_eq!(cells_at(&mut with_margin(&(&eater | &glider), 8), 60), eater, "{name}");
        }
    }
}

#[test]
fn reflectors_turn_gliders_and_recover() {
    for &(name, glider, position, degrees, generation) in REFLECTORS {
        let (reflector, glider) = (named(name), glider_at(glider, position));
        let after = cells_at(&mut with_margin(&(&reflector | &glider), 40), generation);
        assert!(after.is_superset(&reflector), "{name}");
        let (from, to) = (heading(&glider), heading(&(&after - &reflector)));
        let axes_reversed = u32::from(from.0 != to.0) + u32::from(from.1 != to.1);
        assert_eq!(90 * axes_reversed, degrees, "{name}");
        assert_claims(name, &format!("flying {} by {degrees}°", compass(from)));
    }
}

#[test]
fn guns_fire_gliders_with_their_least_periods() {
    for &(name, population, period, gliders) in GUNS {
        let gun = named(name);
        assert_eq!(gun.len(), population, "{name}");
        let mut world = with_margin(&gun, 4 + period as i64 / 2);
        for generation in 1..=2 * period {
            let cells = cells_at(&mut world, generation);
            let in_flight = 5 * gliders * (generation / period) as usize;
            let is_restored = cells.is_superset(&gun) && cells.len() == population + in_flight;
            assert_eq!(is_restored, generation % period == 0, "{name} at {generation}");
        }
        let fired = Pattern::from_cells(&live_cells(&world) - &gun).unwrap();
        let objects = World::builder().pattern(&fired).build().unwrap().census().unwrap();
        let counts = objects.iter().map(|object| (object.name, object.count as usize));
        assert_eq!(counts.collect_vec(), [(Some("glider"), 2 * gliders)], "{name}");
        let shots = if gliders == 1 { "a glider".to_owned() } else { format!("{gliders} gliders") };
        assert_claims(name, &format!("{shots} every {period} generations"));
    }
}

#[test]
fn puffers_grow_and_repeat_with_their_least_periods() {
    // Late and wide enough for the puffer train, whose trail takes 5533 generations to settle.
    const START: i64 = 12_000;
    const RADIUS: i64 = 400;
    for &(name, period, (dx, dy)) in PUFFERS {
        let mut world = on_plane(name, EngineKind::HashLife);
        // The population, and what an observer sees who moves with the puffer.
        let mut observe = |generation: i64| {
            let cells = cells_at(&mut world, generation as u64);
            let (x, y) = (dx * generation / period, dy * generation / period);
            let relative = cells.iter().map(|cell| (cell.0 - x, cell.1 - y));
            (cells.len(), relative.filter(|(x, y)| x.abs().max(y.abs()) < RADIUS).collect_vec())
        };
        let (population, first) = observe(START);
        for later in (1..=period).filter(|later| period % later == 0) {
            let (grown, view) = observe(START + later);
            assert_eq!(view == first && grown > population, later == period, "{name}: {later}");
        }
        assert_claims(name, &speed((dx, dy), period));
        assert_claims(name, &format!("period {period}"));
    }
}

#[test]
fn methuselahs_settle_at_their_lifespans() {
    // The ash has periods up to 3, and a glider moves clear of its own cells in this time.
    const LAG: u64 = 24;
    for &(name, population, lifespan, ash) in METHUSELAHS {
        let mut world = match lifespan {
            ..500 => with_margin(&named(name), 64),
            _ => on_plane(name, EngineKind::HashLife),
        };
        assert_eq!(world.population().unwrap(), population, "{name}");
        let [first, second, third] = [0, LAG, 2 * LAG]
            .map(|lag| [lifespan - 1, lifespan].map(|at| cells_at(&mut world, at + lag)));
        // Once it has settled only the gliders change, and so the same number of cells each time.
        let is_settled =
            |at: usize| (&first[at] ^ &second[at]).len() == (&second[at] ^ &third[at]).len();
        assert_eq!((is_settled(0), is_settled(1), first[1].len()), (false, true, ash), "{name}");
        assert_claims(name, &format!("generation {lifespan} with {ash} cells"));
    }
}

#[test]
fn diehard_vanishes_at_generation_130() {
    let mut world = start("diehard", EngineKind::Reference, 80);
    assert_eq!([129, 130].map(|generation| population_at(&mut world, generation)), [2, 0]);
}

#[test]
fn the_r_pentomino_settles_at_generation_1103() {
    for engine in [EngineKind::Cpu, EngineKind::Gpu] {
        let mut world = start("r-pentomino", engine, 640);
        let populations =
            [1102, 1103, 1104, 1150].map(|generation| population_at(&mut world, generation));
        assert_eq!(populations, [118, 116, 116, 116]);
    }
}

#[test]
fn the_acorn_settles_at_generation_5206() {
    let mut world = start("acorn", EngineKind::Gpu, 2816);
    let populations =
        [5205, 5206, 5207, 5250].map(|generation| population_at(&mut world, generation));
    assert_eq!(populations, [635, 633, 633, 633]);
}

fn lone_blocks(cells: &Cells) -> usize {
    let is_corner = |&&(x, y): &&(i64, i64)| {
        let mut around = (-1..3).flat_map(|dy| (-1..3).map(move |dx| (dx, dy)));
        around.all(|(dx, dy)| {
            cells.contains(&(x + dx, y + dy)) == ((0..2).contains(&dx) && (0..2).contains(&dy))
        })
    };
    cells.iter().filter(is_corner).count()
}

#[test]
fn the_switch_engine_lays_8_blocks_every_288_generations() {
    let mut world = start("block-laying-switch-engine", EngineKind::Cpu, 1536);
    let states = [0, 1, 2].map(|periods| {
        let population = population_at(&mut world, 1500 + 288 * periods);
        (population - 32 * periods, lone_blocks(&live_cells(&world)) - 8 * periods as usize)
    });
    assert_eq!(states, [states[0]; 3]);
}

#[test]
fn a_soup_leaves_ash_of_the_published_density() {
    let mut world = world_on(EngineKind::Gpu, 1024, 1024);
    world.fill_soup(0.375, 1).unwrap();
    let density = population_at(&mut world, 20_000) as f64 / 1024.0 / 1024.0;
    assert!((density - 0.0287).abs() < 0.001, "{density}");
}
