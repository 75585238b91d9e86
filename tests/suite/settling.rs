use serde_json::{Value, json};
use toruslife::{EngineKind, Pattern, World};

use crate::support::{Sandbox, finish, first_cycle, reference_soup};

fn answer(report: &Value) -> Value {
    json!([report["settled_at"], report["period"], report["generation"]])
}

#[test]
fn methuselahs_settle_on_the_plane_when_the_lexicon_says() {
    let sandbox = Sandbox::new();
    for (name, at, period, population) in
        [("r-pentomino", 1103, 4, 116), ("acorn", 5206, 4, 633), ("diehard", 130, 1, 0)]
    {
        for options in ["", "--engine cpu", &format!("--engine hashlife --gens {at}")] {
            let report = sandbox.json(&format!("run {name} --until-settled {options}"));
            assert_eq!(
                (answer(&report), &report["population"]),
                (json!([at, period, at]), &json!(population))
            );
        }
        let early = sandbox.run(&format!("run {name} --until-settled --gens {} --json", at - 1));
        assert!(early.stderr.contains(&format!("has not settled by generation {}", at - 1)));
        assert_eq!(answer(&early.json()), json!([null, null, at - 1]));
    }
    assert_eq!(
        answer(&sandbox.json("run gosper-gun --until-settled --gens 1e9")),
        json!([null, null, 1_000_000_000])
    );
}

#[test]
fn a_finite_grid_settles_at_the_first_state_that_comes_again() {
    const MOST: u64 = 1500;
    let sandbox = Sandbox::new();
    let worlds = [
        ("B3/S23", "T16,16"),
        ("B3/S23", "T23,11"),
        ("B3/S23", "P17,14"),
        ("B2/S", "P7,5"),
        ("B25/S4", "T5,5"),
        ("B3/S23", "K12*,10"),
        ("B3/S23", "T13+3,9"),
        ("B36/S23", "S11"),
        ("B1357/S1357", "T11,7"),
        ("B2/S", "T5,4"),
        ("B017/S01", "T6,5"),
        ("/2/3", "T13,12"),
        ("R2,C2,S6-11,B7-8", "C12,12"),
    ];
    let mut periods = std::collections::BTreeSet::new();
    for ((rule, grid), seed) in
        worlds.into_iter().flat_map(|world| (1..=5).map(move |seed| (world, seed)))
    {
        let cycle =
            first_cycle(reference_soup(rule, grid, 0.4, seed), MOST, rule.starts_with("B0"));
        let engine = match seed {
            1 => "reference",
            2 if rule == "B3/S23" && grid.starts_with('T') => "gpu",
            3 if grid == "T16,16" => "hashlife",
            _ => "cpu",
        };
        let run = |cap: u64| {
            let world =
                format!("--rule {rule}:{grid} --density 0.4 --seed {seed} --engine {engine}");
            answer(&sandbox.json(&format!("run {world} --until-settled --gens {cap}")))
        };
        let Some((first, period)) = cycle else {
            assert_eq!(run(MOST), json!([null, null, MOST]), "{rule}:{grid} {seed}");
            continue;
        };
        periods.insert(period);
        let caps = if engine == "gpu" { &[MOST][..] } else { &[first + period, 1_000_000] };
        caps.iter().for_each(|&cap| {
            assert_eq!(run(cap), json!([first, period, first]), "{rule}:{grid} {seed}")
        });
        if engine != "gpu" {
            assert_eq!(
                run(first + period - 1),
                json!([null, null, first + period - 1]),
                "{rule}:{grid} {seed}"
            );
        }
    }
    assert!(periods.len() >= 8, "{periods:?}");
}

#[test]
fn a_prime_period_on_a_large_grid_is_found_by_the_cap() {
    // An electron goes round a ring of so many cells, whose corners are cut.
    let (sandbox, length) = (Sandbox::new(), 1031);
    let side = format!("C{}.C$", 512 - 2);
    sandbox.write(
        "ring.rle",
        format!("x = 0, y = 0, rule = WireWorld\n.BA508C${}C509.C$.509C!", side.repeat(5)),
    );
    let run = |cap: u64| {
        answer(
            &sandbox
                .json(&format!("run ring.rle,-20,-3 --size 1100x512 --until-settled --gens {cap}")),
        )
    };
    assert_eq!(run(length), json!([0, length, 0]));
    assert_eq!(run(length - 1), json!([null, null, length - 1]));
}

#[test]
fn ships_that_never_collide_are_reported_long_before_they_come_back() {
    let sandbox = Sandbox::new();
    let lap = 4 * 1000 * 999;
    let capped = sandbox.run("run glider --size 1000x999 --until-settled --gens 500 --json");
    assert!(capped.stderr.contains("ships that never collide"));
    let capped = capped.json();
    assert_eq!(
        (answer(&capped), &capped["ash_at"], &capped["ash_period"]),
        (json!([null, null, 500]), &json!(0), &json!(lap))
    );
    assert_eq!(
        answer(&sandbox.json("run glider --size 1000x999 --until-settled --gens 1e7")),
        json!([0, lap, 0])
    );
    // Two gliders take each other's places after half a lap.
    let pair = sandbox.json("run glider,0,0 glider,512,512 --size 1024 --until-settled");
    assert_eq!(answer(&pair), json!([0, 2048, 0]));
}

/// A glider meets a block or a blinker, or misses it by one lane after another.
#[test]
fn a_ship_has_settled_only_after_its_last_collision() {
    const FAR: i64 = 3000;
    let (glider, mut outcomes) = (Pattern::named("glider").unwrap(), [0; 2]);
    for (target, lane) in
        ["block", "blinker"].into_iter().flat_map(|name| (-9..=8).map(move |lane| (name, lane)))
    {
        let with = |mut world: World, distance: i64| {
            world.place(&glider, -distance, -distance).unwrap();
            world.place(&Pattern::named(target).unwrap(), lane, 0).unwrap();
            world
        };
        let torus = |engine: EngineKind| {
            with(World::builder().size(40, 40).engine(engine).build().unwrap(), 10)
        };
        let (first, period) = first_cycle(torus(EngineKind::Cpu), 3000, false).unwrap();
        let settled = torus(EngineKind::Auto).settle(5000).unwrap().unwrap();
        assert_eq!(
            (settled.generation, settled.period),
            (first.into(), period.into()),
            "{target} {lane}"
        );

        // What is over soon stays clear of the seam, and so is the same on the plane.
        if first < 70 {
            let settled = with(World::infinite().unwrap(), FAR).settle(20_000).unwrap().unwrap();
            let expected = if first == 0 { 0 } else { first + 4 * (FAR as u64 - 10) };
            assert_eq!(settled.generation, expected.into(), "{target} {lane}");
            outcomes[usize::from(first == 0)] += 1;
        }
    }
    assert!(outcomes[0] >= 10 && outcomes[1] >= 8, "{outcomes:?}");
}

#[test]
fn oscillators_of_many_periods_have_settled_though_their_population_never_comes_again() {
    let file = format!("{}/Patterns/Life/Oscillators/billiard-table.rle", crate::oracle::GOLLY);
    let report = Sandbox::new().json(&format!("run {file} --until-settled --gens 500"));
    assert!(
        report["settled_at"].as_u64().is_some_and(|at| at < 10)
            && report["period"].as_u64() > Some(500),
        "{report}"
    );
}

#[test]
fn a_ship_of_two_parts_a_trail_and_a_ship_on_a_tube_have_settled() {
    let sandbox = Sandbox::new();
    for world in [
        "xq4_27dee6z4eb776",
        "glider --rule LifeHistory",
        "glider --rule B3/S23:T0,20",
        "lws --rule B3/S23:T20,0",
        "glider --rule B3/S23:T0,7",
        "glider,100,-1 xs14_69bqic,0,-2 --rule B3/S23:T0,9",
        "lws --rule B3/S23:T0,20",
    ] {
        for cap in [0, 10, 1_000_000] {
            let report = sandbox.json(&format!("run {world} --until-settled --gens {cap}"));
            assert_eq!(answer(&report), json!([0, 4, 0]), "{world} {cap}");
        }
    }
}

/// 40,000 blocks, a tumbler, and a ship that flies away.
#[cfg(target_os = "linux")]
#[test]
fn no_answer_depends_on_the_clock_the_threads_or_the_engine() {
    let sandbox = Sandbox::new();
    let row = "2o2b".repeat(200) + "$";
    sandbox.write("blocks.rle", format!("{row}{row}2$").repeat(200) + "!");
    let settled = "run blocks.rle,0,0 xp14_j9d0d9j,-50,0 lws,-50,-50 --until-settled --json";
    let soup = "run --size 48 --topology infinite --seed 3 --until-settled --census --json";
    let with_clock = |speed: &str, arguments: &str| {
        let mut command = std::process::Command::new("faketime");
        command.args([
            "-f",
            &format!("@2030-01-01 00:00:00 {speed}"),
            env!("CARGO_BIN_EXE_toruslife"),
        ]);
        finish(sandbox.isolate(&mut command).args(arguments.split_whitespace()), "").json()
    };
    let usual = finish(&mut sandbox.command(soup), "").json();
    assert!(usual["settled_at"].is_u64());
    for (speed, options) in [
        ("x0", ""),
        ("x1", "--engine hashlife"),
        ("x1", "--engine cpu --threads 1"),
        ("x1000000", ""),
    ] {
        for cap in ["--gens 100", "--gens 1001", ""] {
            let report = with_clock(speed, &format!("{settled} {cap} {options}"));
            assert_eq!(answer(&report), json!([0, 28, 0]), "{speed} {cap} {options}");
        }
        let report = with_clock(speed, &format!("{soup} {options}"));
        assert_eq!((answer(&report), &report["objects"]), (answer(&usual), &usual["objects"]));
        let seconds = report["seconds"].as_f64().unwrap();
        assert!(speed == "x1" || (seconds == 0.0) == (speed == "x0"), "the clock is not {speed}");
    }
}
