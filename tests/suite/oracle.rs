//! Asks `bgolly`, and reads its answers without the library.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use toruslife::World;

use crate::support::{Sandbox, finish, live_cells};

pub const GOLLY: &str = "/usr/share/golly";

/// The state of each live cell, by position.
pub type States = BTreeMap<(i64, i64), u32>;

pub struct Answer {
    pub states: States,
    /// In Golly's spelling, with the grid.
    pub rule: String,
}

pub fn states_of(world: &World) -> States {
    live_cells(world).into_iter().map(|(x, y)| ((x, y), world.state(x, y).unwrap())).collect()
}

pub fn algorithm_for(rule: &str) -> &'static str {
    let rule = rule.split(':').next().unwrap();
    let ends_in_states = |parts: usize| {
        rule.starts_with("MAP") && [6, 22, 86].iter().all(|n| rule.len() != 3 + n)
            || !rule.starts_with("MAP") && parts == 3
    };
    match rule.as_bytes() {
        [b'R', b'0'..=b'9', ..] => "Larger than Life",
        _ if ends_in_states(rule.split('/').count()) => "Generations",
        _ if rule.ends_with("History") => "RuleLoader",
        [b'W', b'0'..=b'9', ..] => "QuickLife",
        _ if rule.contains('/') || rule.starts_with("MAP") => "QuickLife",
        _ => "RuleLoader",
    }
}

/// What a file holds `generations` after its own generation `first`. Rules may lie in `rules`.
pub fn bgolly_with(
    algorithm: &str,
    rules: &Path,
    file: &Path,
    first: u64,
    generations: u64,
) -> Answer {
    let sandbox = Sandbox::new();
    let run = |arguments: &[&str]| {
        let mut command = Command::new("bgolly");
        command.args(["-a", algorithm, "-s"]).arg(rules.join("")).args(arguments).arg(file);
        finish(command.current_dir(sandbox.0.path()), "").success().stdout
    };
    sandbox.write("script", "step 1\n".repeat(generations as usize) + "edges\n");
    let edges = run(&["--exec", "script"]).lines().last().unwrap().replace(',', "");
    let corner: Vec<i64> = edges.split(' ').filter_map(|word| word.parse().ok()).collect();
    run(&["-q", "-q", "-m", &(first + generations).to_string(), "-o", "out.rle"]);

    let text = sandbox.read("out.rle");
    let (header, runs) = text.split_once('\n').unwrap();
    let (mut states, mut x, mut y, mut count, mut base) =
        (States::new(), corner[0], corner[1], 0, 0);
    for byte in runs.bytes().take_while(|&byte| byte != b'!') {
        let mut length = || std::mem::take(&mut count).max(1);
        match byte {
            b'\n' => {}
            b'$' => (x, y) = (corner[0], y + length()),
            b'b' | b'.' => x += length(),
            b'o' | b'A'..=b'X' => {
                let state = if byte == b'o' {
                    1
                } else {
                    std::mem::take(&mut base) + u32::from(byte - b'@')
                };
                let start = x;
                x += length();
                states.extend((start..x).map(|x| ((x, y), state)));
            }
            b'p'..=b'y' => base = 24 * u32::from(byte - b'o'),
            digit => count = 10 * count + i64::from(digit - b'0'),
        }
    }
    Answer { states, rule: header.rsplit(' ').next().unwrap().to_owned() }
}

/// For a file that holds what the world did `generations` ago.
pub fn bgolly(world: &World, file: &Path, generations: u64) -> Answer {
    let is_macrocell =
        file.to_string_lossy().contains(".mc") && !file.to_string_lossy().ends_with(".mcl");
    let algorithm = match algorithm_for(&world.rule().to_string()) {
        "QuickLife" if is_macrocell => "HashLife",
        other => other,
    };
    bgolly_with(
        algorithm,
        &Path::new(GOLLY).join("Rules"),
        file,
        world.generation() - generations,
        generations,
    )
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).expect("the golly package is installed");
    let paths = entries.map(|entry| entry.unwrap().path());
    let mut files: Vec<PathBuf> = paths
        .flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] })
        .collect();
    files.sort();
    files
}
