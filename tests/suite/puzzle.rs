//! `toruslife play` without a window: its levels, their files, and the scores.

use itertools::Itertools;
use serde_json::json;
use toruslife::{EngineKind, World};

use crate::support::Sandbox;

const SOLUTIONS: &str = include_str!("../fixtures/solutions.txt");
const OWN_LEVEL: &str = include_str!("../fixtures/own-v1.level");

/// The generation at which the goal lives, by the reference engine and the level's file alone.
fn winning_generation(file: &str, cells: &str) -> Option<u64> {
    let text =
        std::fs::read_to_string(format!("{}/levels/{file}.level", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let map = text.split_once("\n\n").unwrap().1.lines().collect_vec();
    let (width, height) = (map[0].len() as i64, map.len() as i64);
    let places = |sign: char| {
        let rows = map.iter().zip(0..);
        rows.flat_map(move |(row, y)| row.match_indices(sign).map(move |(x, _)| (x as i64, y)))
    };
    let mut world = World::builder()
        .grid(&format!("P{width},{height}"))
        .unwrap()
        .engine(EngineKind::Reference)
        .build()
        .unwrap();
    let set = |world: &mut World, (x, y): (i64, i64), alive| {
        world.set_cell(x - width / 2, y - height / 2, alive).unwrap()
    };
    let placed = cells.split([' ', ',']).map(|number| number.parse().unwrap()).tuples();
    places('O').chain(placed).for_each(|place| set(&mut world, place, true));
    let (x, y) = places('G').next().unwrap();
    (1..1000).find(|_| {
        world.advance(1).unwrap();
        places('X').for_each(|place| set(&mut world, place, false));
        world.cell(x - width / 2, y - height / 2).unwrap()
    })
}

#[test]
fn each_level_is_won_at_its_par_and_lost_by_the_empty_move() {
    let sandbox = Sandbox::new();
    for (line, number) in SOLUTIONS.lines().zip(1..) {
        let (file, cells) = line.split_once(' ').unwrap();
        assert_eq!(
            sandbox.json(&format!("play {number} --gens 10000"))["verdict"],
            "lost",
            "{file}"
        );
        // With no level named, it is the first that has not been won.
        let won = sandbox.json(&format!("play --cells {cells}"));
        assert_eq!(
            [&won["verdict"], &won["cells"], &won["generation"]],
            [&json!("won"), &won["par"], &json!(winning_generation(file, cells))],
            "{file}"
        );
    }
    let list = sandbox.json("play --list");
    let levels = list["levels"].as_array().unwrap();
    assert!(
        levels.len() == SOLUTIONS.lines().count()
            && levels.iter().all(|level| level["best"] == level["par"])
    );
    let topics = levels.iter().map(|level| level["topic"].as_str().unwrap()).dedup().collect_vec();
    assert_eq!(topics, ["still lifes", "oscillators", "gliders", "collisions", "eaters", "guns"]);
}

#[test]
fn only_a_better_win_replaces_a_score_and_a_bad_file_of_scores_is_left_alone() {
    let sandbox = Sandbox::new();
    let best =
        |cells: &str| sandbox.json(&format!("play fourth-corner --cells {cells}"))["best"].clone();
    let moves = ["5,3", "6,4 7,4 6,5 5,3", "6,4 7,4 6,5", "6,4 7,4 6,5 5,3"];
    assert_eq!(moves.map(best), [json!(null), json!(4), json!(3), json!(3)]);
    sandbox.run("play 1 --cells 0,0 --json").fails(2, "0,0 is outside the marked area");
    sandbox.run("play 99 --json").fails(2, "give 1 to 14");

    for bad in ["{", r#"{"version": 2}"#] {
        sandbox.write("config/scores.json", bad);
        assert!(
            sandbox
                .run("play 1 --cells 6,4 7,4 6,5 --json")
                .success()
                .stderr
                .contains("is not used")
        );
        assert_eq!(sandbox.read("config/scores.json"), bad);
    }
    sandbox.write("config/scores.json", include_str!("../fixtures/scores-v1.json"));
    assert_eq!(sandbox.json("play 1")["best"], 4);
}

#[test]
fn a_level_of_ones_own_is_played_and_a_bad_one_is_refused_with_its_line() {
    let sandbox = Sandbox::new();
    let play = |text: &str| {
        sandbox.write("own.level", text);
        sandbox.run("play own.level --cells 1,1 2,1 3,1 --json")
    };
    let windows = format!("\u{FEFF}{}", OWN_LEVEL.replace('\n', " \r\n"));
    for text in [OWN_LEVEL, &windows, &OWN_LEVEL.to_lowercase()] {
        let report = play(text).json();
        // The dead zone has taken the blinker's other end.
        assert_eq!([&report["verdict"], &report["population"]], [&json!("won"), &json!(2)]);
    }
    for (from, to, message) in [
        ("level 1", "level 2", "line 1, column 1: it is a level of version 2"),
        ("toruslife", "x = 3", "line 1, column 1: a level starts with"),
        ("par: 3", "par: three", "line 5, column 1: the par is a number"),
        ("par: 3", "rule: B3/S23", "line 5, column 1: a level has no `rule`"),
        ("par: 3", "name: Again", "line 5, column 1: `name` comes twice"),
        (".+++.", ".+*+.", "line 8, column 3: a map has no `*`"),
        (".+++.", ".+++", "line 8, column 1: this row has 4 cells, and the first has 5"),
        (".+++.", "\n.+++.", "line 9, column 1: the map has a gap"),
        (".+++.", ".+++G", "line 8, column 5: this is a second goal"),
        (".+++.", ".....", "no marked area"),
        ("..G..", ".....", "no goal"),
        ("..G..", &".".repeat(1025), "line 7, column 1025: the map passes the limit"),
    ] {
        play(&OWN_LEVEL.replace(from, to)).fails(2, message);
    }
}
