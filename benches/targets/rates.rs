//! Stepping rates and memory. `toruslife bench` checks each result against another engine's.

use std::process::Command;

use serde_json::Value;

use crate::Target::{AtLeast, AtMost};
use crate::report;
use crate::support::{Sandbox, finish};

const ENGINES: [&str; 2] = ["cpu", "gpu"];
const BASE: &str = "--size 4096 --gens 1000";

/// All works of a part take turns this often, and each keeps its best time, because other users of
/// a machine only ever add to it.
const ROUNDS: usize = 5;

/// G cell updates a second.
fn rate_of(report: &Value, name: &str) -> f64 {
    let results = report["results"].as_array().expect("a list of results");
    let result = results.iter().find(|result| result["name"] == name);
    result.and_then(|result| result["updates_per_second"].as_f64()).expect(name) / 1e9
}

/// For each work, the best rate of each engine.
fn best_rates(sandbox: &Sandbox, works: &[&str]) -> Vec<[f64; 2]> {
    let mut best = vec![[0.0_f64; 2]; works.len()];
    for _ in 0..ROUNDS {
        for (work, best) in works.iter().zip(&mut best) {
            let report = sandbox.json(&format!("bench --only cpu,gpu {work}"));
            *best = [0, 1].map(|engine| best[engine].max(rate_of(&report, ENGINES[engine])));
        }
    }
    best
}

pub fn beside_golly() {
    let sandbox = Sandbox::new();
    let mut reports = Vec::new();
    let mut with_avx2 = Vec::new();
    for _ in 0..ROUNDS {
        let report = sandbox.json(&format!("bench --only cpu,gpu,baseline,bgolly {BASE}"));
        if report["simd"].as_str().is_some_and(|simd| simd.starts_with("avx512")) {
            with_avx2.push(sandbox.json(&format!("bench --only cpu --simd avx2 {BASE}")));
        }
        reports.push(report);
    }
    let best = |reports: &[Value], name: &str| {
        reports.iter().map(|report| rate_of(report, name)).fold(0.0, f64::max)
    };
    let [gpu, baseline, golly] = ["gpu", "baseline", "bgolly"].map(|name| best(&reports, name));
    let compare = |what: &str, rate: f64, other: f64, least: f64| {
        report(what, rate / other, AtLeast(least), &format!("{rate:.1} G to {other:.3} G"));
    };
    for reports in [&reports, &with_avx2].into_iter().filter(|reports| !reports.is_empty()) {
        let simd = reports[0]["simd"].as_str().expect("the instructions");
        let least = if simd.starts_with("avx512") { 230.0 } else { 120.0 };
        compare(&format!("cpu with {simd}, times bgolly"), best(reports, "cpu"), golly, least);
    }
    compare("gpu, times bgolly", gpu, golly, 70.0);
    compare("gpu, times the baseline shader", gpu, baseline, 300.0);
    let ceilings = reports.iter().filter_map(|report| report["ceiling_updates_per_second"].as_f64());
    let ceiling = ceilings.fold(0.0, f64::max) / 1e9;
    println!("gpu reaches {:.0}% of its ceiling of {ceiling:.0} G", 100.0 * gpu / ceiling);
}

fn shares_of_base(works: &[(&str, f64)]) {
    let all: Vec<&str> = [BASE].into_iter().chain(works.iter().map(|work| work.0)).collect();
    let rates = best_rates(&Sandbox::new(), &all);
    for (engine, name) in ENGINES.into_iter().enumerate() {
        for ((work, least), rate) in works.iter().zip(&rates[1..]) {
            let (rate, base) = (rate[engine], rates[0][engine]);
            let detail = format!("{rate:.1} G to {base:.1} G");
            report(&format!("{name} {work}, share"), rate / base, AtLeast(*least), &detail);
        }
    }
}

pub fn sizes() {
    shares_of_base(&[
        ("--size 65536 --gens 128", 0.8),
        ("--size 4099x4093", 0.8),
        ("--size 1024", 0.5),
    ]);
}

/// Common rules, one that alternates, the other neighbourhoods, and one with a large circuit.
pub fn rules() {
    shares_of_base(&[
        ("--no-sleep --rule B36/S23", 0.5),
        ("--no-sleep --rule B3678/S34678", 0.5),
        ("--no-sleep --rule B017/S1", 0.5),
        ("--no-sleep --rule B2/S34H", 0.5),
        ("--no-sleep --rule B13/S012V", 0.5),
        ("--no-sleep --rule B2458/S0357", 0.5),
    ]);
}

pub fn sleep() {
    let sandbox = Sandbox::new();
    let time = |work: &str| {
        let reports = ENGINES.map(|engine| sandbox.json(&format!("run {work} --engine {engine}")));
        assert_eq!(reports[0]["hash"], reports[1]["hash"], "{work}");
        reports.map(|report| report["seconds"].as_f64().expect("the seconds"))
    };
    let best_times = |work: &str| {
        let lesser = |a: [f64; 2], b: [f64; 2]| [a[0].min(b[0]), a[1].min(b[1])];
        (0..ROUNDS).map(|_| time(work)).fold([f64::MAX; 2], lesser)
    };
    let acorn = best_times("acorn --size 16384 --gens 1000");
    let soups = best_rates(&sandbox, &["--size 16384", "--size 16384 --no-sleep"]);
    for (engine, name) in ENGINES.into_iter().enumerate() {
        let (sleeping, raw) = (soups[0][engine], soups[1][engine]);
        let soup_seconds = 16384.0 * 16384.0 * 1000.0 / 1e9 / sleeping;
        let detail = format!("{:.4} s to {soup_seconds:.2} s", acorn[engine]);
        let what = format!("{name}, an acorn on 16384, times faster than a soup");
        report(&what, soup_seconds / acorn[engine], AtLeast(30.0), &detail);
        let what = format!("{name}, what sleeping costs that soup, percent");
        let detail = format!("{sleeping:.1} G to {raw:.1} G");
        report(&what, 100.0 * (raw / sleeping - 1.0), AtMost(5.0), &detail);
    }
}

pub fn scale() {
    for (size, most_gibibytes) in [("65536", 1.5), ("131072", 24.0)] {
        let hashes = ENGINES.map(|engine| {
            let sandbox = Sandbox::new();
            let mut command = Command::new("time");
            command.args(["-f", "%M", "-o", "peak", env!("CARGO_BIN_EXE_toruslife"), "run"]);
            command.args(["--size", size, "--seed", "1", "--gens", "35", "--json"]);
            command.args(["--engine", engine]).current_dir(sandbox.0.path());
            let result = finish(command.env("TORUSLIFE_CACHE", "cache"), "").json();
            let kibibytes: f64 = sandbox.read("peak").trim().parse().expect("the peak memory");
            let what = format!("{engine}, peak memory at {size}, GiB");
            report(&what, kibibytes / f64::from(1 << 20), AtMost(most_gibibytes), "");
            result["hash"].clone()
        });
        assert_eq!(hashes[0], hashes[1], "{size}");
    }
}
