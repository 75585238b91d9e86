//! `bgolly` judges the reference engine, our placement of its files, and the files we write.

use std::path::{Path, PathBuf};
use std::process::Command;

use proptest::prelude::*;
use toruslife::{EngineKind, Pattern, Topology, World};

use crate::support::{Cells, Sandbox, finish, live_cells, moved, seeded};

const PATTERNS: &str = "/usr/share/golly/Patterns";

/// The live cells of a file after some generations, by bgolly.
fn bgolly(file: &Path, generations: u64) -> Cells {
    const REACH: i64 = 3000;
    let sandbox = Sandbox::new();
    let steps = "step 1\n".repeat(generations as usize);
    sandbox.write("script", format!("{steps}copy -{REACH} -{REACH} {REACH} {REACH}\nshowcut\n"));
    let mut command = Command::new("bgolly");
    command.args(["-a", "QuickLife", "--exec", "script"]).arg(file).current_dir(sandbox.0.path());
    let cell = |line: &str| {
        let (x, y) = line.trim().split_once(' ')?;
        Some((x.parse::<i64>().ok()? - REACH, y.parse::<i64>().ok()? - REACH))
    };
    finish(&mut command, "").success().stdout.lines().filter_map(cell).collect()
}

fn reference_of(file: &Path) -> World {
    let pattern = Pattern::open(file).unwrap();
    World::builder().pattern(&pattern).engine(EngineKind::Reference).build().unwrap()
}

fn judge_soup(width: u64, height: u64, topology: Topology, rule: &str, generations: u64) {
    let builder =
        World::builder().size(width, height).topology(topology).rule(rule.parse().unwrap());
    let mut world = builder.engine(EngineKind::Reference).build().unwrap();
    world.fill_soup(0.4, width + height).unwrap();
    // Saving at an odd generation shows that B0 rules keep their phase.
    world.advance(generations % 2).unwrap();
    let sandbox = Sandbox::new();
    let file = sandbox.0.path().join("soup.rle");
    world.save(&file).unwrap();
    assert_eq!(bgolly(&file, 0), live_cells(&world));
    world.advance(generations).unwrap();
    assert_eq!(bgolly(&file, generations), live_cells(&world), "{world:?}");
}

#[test]
fn the_reference_runs_life_as_bgolly_does() {
    for (width, height) in
        [(1, 1), (1, 9), (2, 2), (9, 2), (3, 3), (10, 8), (31, 17), (64, 64), (131, 67)]
    {
        for topology in [Topology::Torus, Topology::Bounded] {
            judge_soup(width, height, topology, "B3/S23", 60);
            judge_soup(width, height, topology, "B1357/S02468", 7);
        }
    }
}

#[test]
fn the_reference_stores_b0_rules_as_bgolly_does() {
    for rule in
        ["B017/S1", "B0123478/S01234678", "B02/S13V", "B013/S124V", "B014/S25H", "B0135/S236H"]
    {
        for topology in [Topology::Torus, Topology::Bounded] {
            judge_soup(23, 14, topology, rule, 9);
            judge_soup(23, 14, topology, rule, 10);
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_reference_runs_any_rule_as_bgolly_does(
        birth: u16,
        survival: u16,
        (letter, neighbours) in prop::sample::select(&[("", 8), ("V", 4), ("H", 6)]),
        topology in prop::sample::select(&[Topology::Torus, Topology::Bounded]),
        (width, height) in (1..70_u64, 1..40_u64),
        generations in 1..30_u64,
    ) {
        let digits = |set: u16| -> String {
            (0..=neighbours).filter(|n| set >> n & 1 == 1).map(|n: u16| n.to_string()).collect()
        };
        let rule = format!("B{}/S{}{letter}", digits(birth), digits(survival));
        judge_soup(width, height, topology, &rule, generations);
    }
}

#[test]
fn files_are_placed_on_their_grids_as_bgolly_places_them() {
    let sandbox = Sandbox::new();
    let file = sandbox.0.path().join("placed.rle");
    let grids = [":T10,8", ":T11,9", ":P7,12", ":t9", ":T4,3"];
    let headers =
        ["x = 4, y = 3", "x = 0, y = 0", "x = 40, y = 3", "#CXRLE Pos=-2,-1 Gen=4\nx = 4, y = 3"];
    for (grid, header) in grids.iter().flat_map(|grid| headers.map(|header| (grid, header))) {
        sandbox.write("placed.rle", format!("{header}, rule = B3/S23{grid}\nbo$2b2o$3o!\n"));
        assert_eq!(live_cells(&reference_of(&file)), bgolly(&file, 0), "{header} {grid}");
    }
    sandbox.write("placed.rle", "x = 9, y = 5, rule = B3/S23:T6,3\n9o$o$obo3bo$2o$o!\n");
    assert_eq!(live_cells(&reference_of(&file)), bgolly(&file, 0));
    let warning = sandbox.run("run placed.rle --gens 0 --engine cpu").success().stderr;
    assert!(warning.contains("7 of the 16 cells"), "{warning}");
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the golly package is installed");
    let paths = entries.map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn gollys_own_files_give_gollys_cells_or_an_error() {
    let mut compared = 0;
    for file in files_under(Path::new(PATTERNS)) {
        let builder = World::builder().engine(EngineKind::Cpu).memory(1 << 21);
        let is_life_rle =
            file.starts_with(format!("{PATTERNS}/Life/")) && file.extension().unwrap() == "rle";
        match Pattern::open(&file).and_then(|pattern| builder.pattern(&pattern).build()) {
            Ok(mut world) if world.width().max(world.height()) < 6000 => {
                world.advance(12).unwrap();
                assert!(live_cells(&world) == bgolly(&file, 12), "{}", file.display());
                compared += 1;
            }
            Err(error @ toruslife::Error::Format { .. }) => assert!(!is_life_rle, "{error}"),
            _ => {}
        }
    }
    assert!(compared >= 80, "only {compared} files were compared");
}

#[test]
fn the_gpu_takes_a_golly_file_to_a_file_that_golly_reads() {
    let sandbox = Sandbox::new();
    let rle = format!("{PATTERNS}/Life/Guns/2c5-spaceship-gun-p690.rle");
    let report =
        sandbox.json(&format!("run {rle} --size 4096 --gens 500 --engine gpu --out end.rle"));
    assert_eq!(report["engine"], "gpu");
    let (ours, theirs) =
        (bgolly(&sandbox.0.path().join("end.rle"), 0), bgolly(Path::new(&rle), 500));
    let (from, to) = (theirs.first().unwrap(), ours.first().unwrap());
    assert!(ours == moved(&theirs, to.0 - from.0, to.1 - from.1));
    assert_eq!(report["population"], theirs.len());
}
