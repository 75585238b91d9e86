//! The patterns in the user's own folder, on the command line.

use serde_json::{Value, json};

use crate::support::Sandbox;

const ROW_OF_5: &str = "#C Five in a row\nx = 5, y = 1\n5o!";
const ROW_OF_7: &str = "x = 7, y = 1\n7o!";

fn with_own(files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::create_dir_all(sandbox.path("config/patterns/folder.rle")).unwrap();
    for (name, text) in files {
        sandbox.write(&format!("config/patterns/{name}"), text);
    }
    sandbox
}

fn own_listed(sandbox: &Sandbox) -> Vec<Value> {
    let all = sandbox.json("patterns")["patterns"].as_array().unwrap().clone();
    all.into_iter().skip_while(|row| row["category"] != "Yours").collect()
}

#[test]
fn a_name_opens_a_file_then_a_built_in_pattern_then_an_own_one() {
    let sandbox = with_own(&[
        ("My Row.rle", ROW_OF_5),
        ("mark-1.5.rle", ROW_OF_7),
        ("block.rle", ROW_OF_7),
        ("twin_a.rle", ROW_OF_7),
        ("twin-a.rle", ROW_OF_5),
    ]);
    let population =
        |name: &str| sandbox.json(&format!("run {name} --gens 0"))["population"].clone();
    let names = ["my-row", "MY_ROW,3,4", "mark-1.5", "block", "twin_a", "twin-a"];
    assert_eq!(names.map(population), [5, 5, 7, 4, 7, 5]);
    sandbox.write("my-row", ROW_OF_7);
    assert_eq!(population("my-row"), 7);
    sandbox.run("info folder").fails(2, "no pattern is called `folder`");
    sandbox.run("info mark-1.6").fails(2, "cannot read mark-1.6");
}

#[test]
fn own_patterns_are_listed_last_and_bad_files_are_reported() {
    let sandbox = with_own(&[
        ("Zed.cells", "OO\n"),
        ("row.rle", ROW_OF_5),
        ("broken.rle", "Dear Sir"),
        ("block.rle", ROW_OF_7),
        ("row.txt", ROW_OF_7),
        (".hidden.rle", ROW_OF_7),
        ("Mine.rule", "@RULE Mine"),
    ]);
    let own = own_listed(&sandbox);
    assert!(own.iter().map(|row| &row["name"]).eq(["row", "Zed"].iter()), "{own:?}");
    let row = json!({"name": "row", "aliases": [], "width": 5, "height": 1, "population": 5,
        "description": "Five in a row", "category": "Yours",
        "path": sandbox.path("config").join("patterns").join("row.rle")});
    assert_eq!(own[0], row);
    let output = sandbox.run("patterns").success();
    assert!(
        output.stdout.lines().last().unwrap().split_whitespace().eq(["Zed", "Yours", "2x1", "2"])
    );
    let notes: Vec<&str> = output.stderr.lines().filter(|line| line.starts_with("note")).collect();
    assert_eq!(notes.len(), 3, "{notes:?}");
    for (note, file) in notes.iter().zip(["block.rle", "broken.rle", "row.txt"]) {
        assert!(note.contains(file), "{note}");
    }
    sandbox.run("info broken").fails(2, "broken.rle, line 1");
}

#[cfg(unix)]
#[test]
fn names_and_comments_send_no_controls_to_the_terminal() {
    let sandbox = with_own(&[
        ("a\x1b[2J\nb.rle", "#C \x1b[31mred\nx = 1, y = 1\no!"),
        ("c\x1b[2J.rle", "Dear Sir"),
    ]);
    let output = sandbox.run("patterns").success();
    assert!(output.stdout.lines().last().unwrap().starts_with("a\\u{1b}[2J\\nb "));
    assert!(!(output.stdout + &output.stderr).contains('\x1b'));
}

#[test]
fn an_own_name_is_not_taken_for_a_mistyped_subcommand() {
    let sandbox = with_own(&[("rune.rle", ROW_OF_5)]);
    sandbox.run("rune --no-such-option").fails(2, "--no-such-option");
    sandbox.run("runs --no-such-option").fails(2, "try `toruslife run`");
}

#[test]
fn reading_creates_no_folder() {
    let sandbox = Sandbox::new();
    assert!(own_listed(&sandbox).is_empty() && sandbox.files().is_empty());
}
