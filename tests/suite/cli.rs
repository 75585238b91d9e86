use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Sandbox, finish};

/// As on a machine with no graphics driver.
fn without_adapter(mut command: Command) -> Command {
    command.env("WGPU_BACKEND", "noop");
    command
}

fn pick(report: &Value, keys: &[&str]) -> Value {
    keys.iter().map(|&key| report[key].clone()).collect()
}

#[test]
fn the_json_has_the_promised_keys() {
    let mut report = Sandbox::new().json("run block,0,0 --size 200x100 --gens 1e3 --engine gpu");
    assert!(report["seconds"].take().as_f64().unwrap() > 0.0);
    assert!(report["adapter"].take().is_string());
    // (1 + 2) * (1 + ROW_BASE), modulo the prime.
    let hash = format!("{:016x}", 3 * (1 + 0x243F_6A88_85A3_08D3_u64) % 0x6A09_EAA0_FFFF_FFFF);
    let expected = json!({
        "generation": 1000, "population": 4, "rule": "B3/S23", "topology": "torus", "width": 200,
        "height": 100, "seed": null, "engine": "gpu", "adapter": null, "hash": hash, "seconds": null,
    });
    assert_eq!(report, expected);
}

#[test]
fn a_fresh_seed_is_printed_and_repeats_the_run() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("run --gens 3 --json");
    let note = first.stderr.clone();
    let first = first.json();
    assert_eq!(pick(&first, &["width", "height"]), json!([1024, 1024]));
    assert!(note.contains(&format!("--seed {}", first["seed"])), "{note}");
    let again = sandbox.json(&format!("run --gens 3 --seed {} --engine reference", first["seed"]));
    assert_eq!(first["hash"], again["hash"]);
}

#[test]
fn a_run_goes_on_from_its_file_and_flags_win() {
    let sandbox = Sandbox::new();
    let world = "--size 50x40 --topology bounded --rule B017/S1 --seed 3 --engine cpu";
    let whole = sandbox.json(&format!("run {world} --gens 30"));
    sandbox.run(&format!("run {world} --gens 11 --out half.rle")).success();
    let keys = ["generation", "hash", "rule", "topology", "width", "height"];
    for rest in ["--gens 19", "--until 30"] {
        assert_eq!(
            pick(&sandbox.json(&format!("run half.rle {rest}")), &keys),
            pick(&whole, &keys)
        );
    }
    sandbox.run("run half.rle --until 10").fails(2, "at generation 11");

    let grid = ["rule", "topology", "width"];
    let with = |flags: &str| {
        pick(&sandbox.json(&format!("run half.rle --gens 0 --engine cpu {flags}")), &grid)
    };
    assert_eq!(with("--rule 23/36"), json!(["B36/S23", "bounded", 50]));
    assert_eq!(with("--size 64"), json!(["B017/S1", "torus", 64]));
    let note = sandbox.run("run half.rle --gens 0 --engine cpu --size 64").success().stderr;
    assert!(note.contains("the grid of half.rle is no torus"), "{note}");
    assert_eq!(with("--topology torus"), json!(["B017/S1", "torus", 50]));
    assert_eq!(with("--rule B3/S23:P70,60"), json!(["B3/S23", "bounded", 70]));
}

#[test]
fn a_torus_with_no_size_gets_room_and_a_note() {
    let sandbox = Sandbox::new();
    let output =
        finish(&mut sandbox.command("run - --gens 40 --out g.rle --topology torus"), "bo$2bo$3o!")
            .success();
    assert_eq!(output.stderr.lines().count(), 1);
    assert!(output.stderr.contains("1024x1024 torus"), "{}", output.stderr);
    assert!(sandbox.read("g.rle").starts_with("#CXRLE Pos=10,10 Gen=40"));
}

#[test]
fn a_symmetric_soup_has_its_symmetries_and_no_others_and_starts_as_the_plain_one() {
    let sandbox = Sandbox::new();
    let cells = |options: &str| {
        sandbox
            .run(&format!("run --size 41 --seed 2 --rule QuadLife --gens 0 --out a.rle {options}"))
            .success();
        let pattern = toruslife::Pattern::open(sandbox.0.path().join("a.rle")).unwrap();
        let builder = toruslife::World::builder().pattern(&pattern);
        crate::support::states_of(
            &builder.engine(toruslife::EngineKind::Reference).build().unwrap(),
        )
    };
    let plain = cells("--engine cpu");
    // The mirror, the half turn and the quarter turn.
    let groups = [
        ("C2", [false, true, false]),
        ("C4", [false, true, true]),
        ("D2", [true, false, false]),
        ("D4", [true, true, false]),
        ("D8", [true; 3]),
    ];
    for (group, expected) in groups {
        let soup = cells(&format!("--symmetry {group} --engine cpu"));
        let kept = |image: fn(i64, i64) -> (i64, i64)| {
            soup.iter().all(|(&(x, y), state)| soup.get(&image(x, y)) == Some(state))
        };
        assert_eq!(
            [kept(|x, y| (-x, y)), kept(|x, y| (-x, -y)), kept(|x, y| (-y, x))],
            expected,
            "{group}"
        );
        assert!((-20..=0).all(|x| soup.get(&(x, -20)) == plain.get(&(x, -20))));
        assert!(soup == cells(&format!("--symmetry {group} --topology infinite")));
    }
}

#[test]
fn bad_input_exits_with_2_and_names_the_cause() {
    let sandbox = Sandbox::new();
    sandbox.write("high.rle", "x = 1, y = 1, rule = B36/S23\no!");
    sandbox.write("life.rle", "x = 1, y = 1, rule = B3/S23\no!");
    sandbox.write("klein.rle", "x = 1, y = 1, rule = B3/S23:K10*,10*\no!");
    sandbox.write("escape.rle", "x = 1, y = 1, rule = \x1b[2J\no!");
    sandbox.write("packed.zip", "PK\x03\x04");
    let refusals = [
        ("glidr", "the nearest names are glider,"),
        ("glider,3", "PATTERN,X,Y"),
        ("glider,0,10000000000000000000", "at most 10^18"),
        ("missing.rle", "cannot read missing.rle"),
        ("pulsar --size 12", "at least 13x13"),
        ("glider,20,0 --size 30 --topology bounded", "at least 45x5"),
        ("high.rle life.rle", "different rules"),
        ("klein.rle", "one pair of edges"),
        ("klein.rle", "it comes from klein.rle\n--size sets the grid"),
        ("packed.zip", "the zip archive is damaged or cut short"),
        ("escape.rle", "`\\u{1b}[2J`"),
        ("--size 0", "1 to 2000000000"),
        ("--size 2e9", "the largest square that fits is"),
        ("--size 8192 --memory 1M", "needs 16.00 MiB"),
        ("--size 9x8 --symmetry C4", "must be square"),
        ("--symmetry D3", "C1, C2, C4, D2, D4, D8"),
        ("--density -0.1", "0 to 1"),
        ("--topology moebius", "torus, bounded, infinite, klein, cross, sphere"),
        ("--topology sphere --size 9x8", "must be square"),
        ("--rule B3/S23:K0,10", "infinite side"),
        ("glider --size 100 --engine hashlife", "powers of two"),
        ("glider --rule B3/S23:T0,64 --engine hashlife", "64-row tube"),
        ("glider --rule Bugs --engine hashlife", "none with a range above 1"),
        ("glider --rule B03/S23 --engine hashlife", "B0 and no S8"),
        ("glider --rule R2,C0,M0,S1..2,B0..3,NM,Plain", "needs a finite grid"),
        ("--topology infinite --size 1e6 --memory 1G", "does not fit in 1.00 GiB"),
        ("glider glider,10000000000,0 --engine cpu", "a growing grid ends at"),
        ("--adapter no-such-card", "no usable adapter matches"),
        ("--out end.png", ".rle, .cells, .lif or .mc"),
        ("--out nowhere/end.rle", "cannot write nowhere/end.rle"),
    ];
    for (arguments, cause) in refusals {
        // Were it not refused, this run would never end.
        sandbox.run(&format!("run {arguments} --gens 2^60")).fails(2, cause);
    }
    sandbox.run("run").fails(2, "--gens");
    sandbox.run("verfy").fails(2, "try `toruslife verify`");
    sandbox.run("rn --gens 5").fails(2, "try `toruslife run`");
    sandbox.run("--size 10 run --gens 5").fails(2, "`run` must come first");
}

#[test]
fn with_no_adapter_auto_falls_back_and_gpu_does_not() {
    let sandbox = Sandbox::new();
    let run = |arguments: &str| finish(&mut without_adapter(sandbox.command(arguments)), "");
    assert_eq!(run("run --size 100 --seed 1 --gens 9").success().stderr, "", "it needs none");
    // With a fault to inject, `auto` looks for a card at once.
    let mut command = without_adapter(sandbox.command("run --size 100 --seed 1 --gens 9 --json"));
    let output = finish(command.env("TORUSLIFE_DRILL", "stuck"), "");
    assert_eq!(output.stderr.lines().count(), 1, "{}", output.stderr);
    assert!(
        output.stderr.contains("cpu engine") && output.stderr.contains("driver"),
        "{}",
        output.stderr
    );
    let expected = sandbox.json("run --size 100 --seed 1 --gens 9 --engine reference");
    assert_eq!(
        pick(&output.json(), &["engine", "adapter", "hash"]),
        json!(["cpu", null, expected["hash"]])
    );
    run("run --size 100 --gens 1 --engine gpu").fails(1, "no graphics adapter");
    run("verify").fails(1, "no graphics adapter");
    assert_eq!(run("adapters --json").json(), json!({ "adapters": [] }));
}

#[test]
fn adapters_are_listed_with_limits_and_chosen_by_name_or_number() {
    let sandbox = Sandbox::new();
    let first = sandbox.json("adapters")["adapters"][0].clone();
    assert!(first["usable"] == true && first["max_texture_side"].as_u64().unwrap() >= 2048);
    let name = first["name"].as_str().unwrap();
    assert!(sandbox.run("adapters").success().stdout.starts_with(&format!("0: {name} (default)")));
    for wanted in ["0", &name.split(' ').next().unwrap().to_uppercase()] {
        assert_eq!(
            sandbox.json(&format!("run block --gens 1 --adapter {wanted}"))["adapter"],
            name
        );
    }
}

#[test]
fn the_benchmark_runs_every_contender_to_the_same_cells() {
    let sandbox = Sandbox::new();
    let expected = sandbox.json("run --size 131x70 --seed 1 --gens 37 --engine reference");
    let report = sandbox.json("bench --size 131x70 --gens 37 --full");
    let results = report["results"].as_array().unwrap();
    for (result, name) in results.iter().zip(["gpu", "cpu", "reference", "baseline", "bgolly"]) {
        assert_eq!(
            pick(result, &["name", "hash", "agrees"]),
            json!([name, expected["hash"], true])
        );
        assert!(result["times_bgolly"].is_f64() && result["times_baseline"].is_f64());
    }
    assert_eq!(results.len(), 5);
    assert!(report["share_of_ceiling"].as_f64().unwrap() > 0.0);
    let asleep = sandbox.json("bench --size 256 --density 0 --only gpu");
    assert!(asleep["share_of_ceiling"].is_null() && asleep["ceiling_updates_per_second"].is_f64());
    sandbox.run("bench --only cpu --memory 1K").fails(2, "nothing that was asked for");
}

#[test]
fn auto_prefers_the_cpu_to_a_software_adapter() {
    let sandbox = Sandbox::new();
    let is_software = sandbox.json("adapters")["adapters"][0]["kind"] == "software adapter";
    let output = sandbox.run("run --size 100 --seed 1 --gens 9 --json");
    assert_eq!(output.stderr, "");
    assert_eq!(output.json()["engine"], if is_software { "cpu" } else { "gpu" });
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command("patterns").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[cfg(unix)]
#[test]
fn ctrl_c_exits_with_130_and_leaves_the_old_file() {
    use std::io::{BufRead, BufReader};

    let sandbox = Sandbox::new();
    sandbox.write("end.rle", "o!");
    let mut command = sandbox.command("run --size 8192 --gens 2^50 --engine gpu --out end.rle");
    let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(notes.next().unwrap().unwrap().contains("--seed"));
    std::thread::sleep(std::time::Duration::from_secs(2));
    crate::support::signal(child.id(), "INT");
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert!(notes.any(|note| note.unwrap().starts_with("interrupted")));
    // So long a run may have calibrated, and on a busy machine be worth a checkpoint.
    let files =
        sandbox.files().into_iter().filter(|name| name != "cache" && name != "end.rle.ckpt");
    assert_eq!((sandbox.read("end.rle"), files.count()), ("o!".to_owned(), 1));
}

#[cfg(all(not(feature = "mpi"), target_os = "linux"))]
#[test]
fn a_build_without_mpi_says_so_once_and_does_not_run_the_job() {
    let output = Sandbox::new().run_ranks(3, "run --size 64 --gens 1");
    assert_eq!(output.stderr.matches("this build has no MPI").count(), 1);
    output.fails(2, "started as 3 ranks");
}

#[test]
fn every_subcommand_has_examples_in_its_help_and_is_completed_by_bash() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").success().stdout;
    let listed =
        help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let names: Vec<&str> = listed
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|name| !["", "help"].contains(name))
        .collect();
    assert!(names.contains(&"run") && names.contains(&"completions"), "{names:?}");
    sandbox.write("script", sandbox.run("completions bash").success().stdout);
    let complete = |words: &str| {
        let script = format!(
            "source ./script; COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _toruslife toruslife ${{COMP_WORDS[COMP_CWORD]}} ${{COMP_WORDS[COMP_CWORD - 1]}}; echo ${{COMPREPLY[@]}}"
        );
        finish(sandbox.isolate(Command::new("bash").args(["-c", &script])), "").success().stdout
    };
    for name in names {
        let help = sandbox.run(&format!("{name} --help")).success().stdout;
        assert!(
            help.split_once("Examples:")
                .is_some_and(|(_, examples)| examples.contains(&format!("toruslife {name}"))),
            "{name}"
        );
        assert!(complete(&format!("toruslife {}", &name[..3])).contains(name), "{name}");
    }
    assert_eq!(complete("toruslife run --cen"), "--census\n");
}
