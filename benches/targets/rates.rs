//! Stepping rates and memory. `toruslife bench` checks each result against another engine's.

use serde_json::Value;

use crate::Target::{AtLeast, AtMost};
use crate::support::Sandbox;
use crate::{Target, report, run_with_peak};

const ENGINES: [&str; 2] = ["cpu", "gpu"];
const BASE: &str = "--size 4096 --gens 1000";

/// The benchmarks of a part are interleaved, and each runs this many times. A machine's speed
/// drifts, so a ratio is taken within each round, and the median of those is reported.
pub const ROUNDS: usize = 7;

/// G cell updates a second.
pub fn rate_of(report: &Value, name: &str) -> f64 {
    let results = report["results"].as_array().expect("a list of results");
    let result = results.iter().find(|result| result["name"] == name);
    result.and_then(|result| result["updates_per_second"].as_f64()).expect(name) / 1e9
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The reports of each command, in all rounds.
pub fn run_interleaved(commands: &[String]) -> Vec<Vec<Value>> {
    let (sandbox, mut reports) = (Sandbox::new(), vec![Vec::new(); commands.len()]);
    for _ in 0..ROUNDS {
        commands.iter().zip(&mut reports).for_each(|(work, all)| all.push(sandbox.json(work)));
    }
    reports
}

pub fn rates(reports: &[Value], name: &str) -> Vec<f64> {
    reports.iter().map(|report| rate_of(report, name)).collect()
}

pub fn compare(what: &str, rates: Vec<f64>, others: Vec<f64>, target: Target) {
    let ratio = median(rates.iter().zip(&others).map(|(rate, other)| rate / other).collect());
    report(what, ratio, target, &format!("{:.2} G to {:.4} G", median(rates), median(others)));
}

pub fn beside_golly() {
    let mut commands = vec![format!("bench --only cpu,gpu,baseline,bgolly {BASE}")];
    if Sandbox::new().json("bench --only cpu --size 8")["simd"].to_string().contains("avx512") {
        commands.push(format!("bench --only cpu --simd avx2 {BASE}"));
    }
    let all = run_interleaved(&commands);
    let of = |name: &str| rates(&all[0], name);
    for reports in &all {
        let simd = reports[0]["simd"].as_str().expect("the instructions");
        let least = AtLeast(if simd.starts_with("avx512") { 230.0 } else { 120.0 });
        compare(
            &format!("cpu with {simd}, times bgolly"),
            rates(reports, "cpu"),
            of("bgolly"),
            least,
        );
    }
    compare("gpu, times bgolly", of("gpu"), of("bgolly"), AtLeast(50.0));
    compare("gpu, times the baseline shader", of("gpu"), of("baseline"), AtLeast(300.0));
    let shares = all[0].iter().filter_map(|report| report["share_of_ceiling"].as_f64());
    println!("gpu reaches {:.0}% of its ceiling", 100.0 * median(shares.collect()));
}

fn on_both_engines(work: &str) -> String {
    format!("bench --only cpu,gpu {work}")
}

fn shares_of_base(commands: &[(&str, f64)]) {
    let all = [BASE].into_iter().chain(commands.iter().map(|work| work.0));
    let all = run_interleaved(&all.map(on_both_engines).collect::<Vec<String>>());
    for engine in ENGINES {
        for (&(work, least), reports) in commands.iter().zip(&all[1..]) {
            let what = format!("{engine} {work}, share");
            compare(&what, rates(reports, engine), rates(&all[0], engine), AtLeast(least));
        }
    }
}

pub fn sizes() {
    shares_of_base(&[
        ("--size 4099x4093", 0.8),
        ("--size 1024", 0.5),
        ("--size 65536 --gens 128", 0.8),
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

/// On 2048x2048, for the faster engine. The slowest rules run for fewer generations.
pub fn families() {
    let faster = |reports: &[Value]| -> Vec<f64> {
        reports.iter().map(|report| rate_of(report, "cpu").max(rate_of(report, "gpu"))).collect()
    };
    let beside_golly = [
        ("B3/S2-i34q", Some(20.0)),
        ("345/2/4", Some(2000.0)),
        ("Bugs --gens 100", Some(10.0)),
        ("LifeHistory --gens 300", None),
        ("WireWorld --gens 300", None),
        ("Langtons-Loops --gens 6", None),
    ];
    let all = run_interleaved(
        &beside_golly
            .map(|work| format!("bench --size 2048 --only cpu,gpu,bgolly --rule {}", work.0)),
    );
    for ((work, least), reports) in beside_golly.into_iter().zip(&all) {
        let (rule, golly) = (work.split(' ').next().unwrap_or(work), || rates(reports, "bgolly"));
        if let Some(least) = least {
            compare(&format!("{rule}, times bgolly"), faster(reports), golly(), AtLeast(least));
        }
        compare(&format!("gpu {rule}, times bgolly"), rates(reports, "gpu"), golly(), AtLeast(2.0));
    }
    let beside_life = ["Life", "WireWorld", "Immigration", "QuadLife"];
    let all = run_interleaved(
        &beside_life.map(|rule| on_both_engines(&format!("--size 2048 --no-sleep --rule {rule}"))),
    );
    for (rule, reports) in beside_life.into_iter().zip(&all).skip(1) {
        compare(&format!("{rule}, times B3/S23"), faster(reports), faster(&all[0]), AtLeast(0.25));
    }
}

pub fn sleep() {
    let soups = ["--size 16384", "--size 16384 --no-sleep"].map(on_both_engines);
    let acorns =
        ENGINES.map(|engine| format!("run acorn --size 16384 --gens 1000 --engine {engine}"));
    let all = run_interleaved(&[soups, acorns].concat());
    assert_eq!(all[2][0]["hash"], all[3][0]["hash"], "the engines agree on the acorn");
    for (engine, acorns) in ENGINES.into_iter().zip(&all[2..]) {
        let rate =
            |run: &Value| 16384.0 * 16384.0 * 1e-6 / run["seconds"].as_f64().expect("a time");
        let what = format!("{engine}, an acorn on 16384, times a soup");
        compare(&what, acorns.iter().map(rate).collect(), rates(&all[0], engine), AtLeast(30.0));
        let what = format!("{engine}, that soup, times the same with --no-sleep");
        compare(&what, rates(&all[0], engine), rates(&all[1], engine), AtLeast(0.95));
    }
}

pub fn scale() {
    for (size, most_gibibytes) in [("65536", 1.5), ("131072", 24.0)] {
        let hashes = ENGINES.map(|engine| {
            let options = format!("--size {size} --seed 1 --gens 35 --engine {engine}");
            let (result, bytes) = run_with_peak(&Sandbox::new(), &options);
            let what = format!("{engine}, peak memory at {size}, GiB");
            report(&what, bytes / f64::from(1 << 30), AtMost(most_gibibytes), "");
            result["hash"].clone()
        });
        assert_eq!(hashes[0], hashes[1], "{size}");
    }
}
