//! Measures the release binary against its speed targets, and prints the table of
//! `docs/performance.md`. `cargo bench --features mpi` runs all parts; with `-- NAME...`, those named.
//! It needs what the tests need, GNU time, and 10 GiB of free memory.

mod circuits;
#[cfg(feature = "mpi")]
mod cluster;
#[path = "../../tests/suite/desktop.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod desktop;
mod everyday;
mod experiments;
mod files;
mod models;
mod rates;
mod search;
mod sparse;
#[path = "../../tests/suite/support.rs"]
#[allow(dead_code, reason = "the tests use more of it")]
mod support;
mod window;

use serde_json::Value;

use support::{Sandbox, finish};

const PARTS: &[(&str, fn())] = &[
    ("golly", rates::beside_golly),
    ("sizes", rates::sizes),
    ("rules", rates::rules),
    ("families", rates::families),
    ("isotropic", circuits::isotropic),
    ("ranges", circuits::ranges),
    ("files", files::rle),
    ("sleep", rates::sleep),
    ("scale", rates::scale),
    ("sparse", sparse::apart),
    ("batch", everyday::batch),
    ("counting", everyday::counting),
    ("noise", everyday::noise),
    ("auto", everyday::auto),
    #[cfg(feature = "mpi")]
    ("cluster", cluster::two_ranks),
    ("watching", experiments::watching),
    ("census", experiments::census),
    ("sweep", experiments::sweep),
    ("search", search::beside_apgluxe),
    ("search-gpu", search::on_the_gpu),
    ("search-memory", search::memory),
    ("checkpoints", experiments::checkpoints),
    ("memory", experiments::memory),
    ("penrose", models::penrose),
    ("sprout", models::sprout),
    ("panning", window::panning),
    ("input", window::input),
    ("jump", window::input_in_a_jump),
    ("rewind", window::step_back),
];

enum Target {
    AtLeast(f64),
    AtMost(f64),
}

fn report(what: &str, figure: f64, target: Target, detail: &str) {
    let (limit, is_met) = match target {
        Target::AtLeast(least) => (format!("at least {least}"), figure >= least),
        Target::AtMost(most) => (format!("at most {most}"), figure <= most),
    };
    let verdict = if is_met { "met" } else { "MISSED" };
    println!("{what:58} {figure:8.2}  {limit:13} {verdict:7} {detail}");
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let started = std::time::Instant::now();
    (work(), started.elapsed().as_secs_f64())
}

/// The report of `toruslife run`, and its peak memory in bytes.
fn run_with_peak(sandbox: &Sandbox, options: &str) -> (Value, f64) {
    let line = format!("exec time -f %M -o peak \"$0\" run {options} --json");
    let result = finish(&mut sandbox.shell(&line), "").json();
    (result, 1024.0 * sandbox.read("peak").trim().parse::<f64>().expect("the peak memory"))
}

fn main() {
    let named: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    for name in &named {
        assert!(PARTS.iter().any(|(part, _)| part == name), "there is no part called {name}");
    }
    for (name, part) in PARTS {
        if named.is_empty() || named.iter().any(|wanted| wanted == name) {
            part();
        }
    }
}
