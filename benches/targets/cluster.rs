//! Two ranks beside two threads, and beside the cost model of `docs/cluster.md`.

use serde_json::Value;

use crate::Target::{AtLeast, AtMost};
use crate::rates::{ROUNDS, median};
use crate::report;
use crate::support::{Sandbox, finish};

/// What the model takes for copies between an engine and main memory, in bytes a second.
const COPY_RATE: f64 = 5e9;

fn seconds(report: &Value) -> f64 {
    report["seconds"].as_f64().expect("a time")
}

/// On one core each. The reports, and the peak memory of the larger process in MiB.
fn two_processes(sandbox: &Sandbox, work: &str, are_apart: bool) -> (Vec<Value>, f64) {
    sandbox.write("peaks", "");
    let mut job = sandbox.ranks(
        2,
        &["time", "-f", "%M", "-ao", "peaks"],
        &format!("{work} --threads 1 --json"),
    );
    job.env("LP_NUM_THREADS", "1").envs(are_apart.then_some(("TORUSLIFE_ALONE", "1")));
    let output = finish(&mut job, "").success().stdout;
    let peaks = sandbox.read("peaks");
    let peak = peaks.lines().map(|line| line.parse::<f64>().expect("a size")).fold(0.0, f64::max);
    (
        output.lines().map(|line| serde_json::from_str(line).expect("a report")).collect(),
        peak / 1024.0,
    )
}

pub fn two_ranks() {
    let sandbox = Sandbox::new();
    for (engine, height, halo, generations) in [
        ("cpu", 32_768, 62, 1000),
        ("cpu", 8192, 62, 1000),
        ("gpu", 32_768, 64, 128),
        ("gpu", 8192, 64, 512),
    ] {
        let work = |height: u32| {
            format!("run --size 32768x{height} --seed 1 --gens {generations} --engine {engine}")
        };
        let (band, mut shares, mut misses, mut peak) =
            (height / 2, Vec::new(), Vec::new(), 0.0_f64);
        let (mut times, mut bands) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            let whole = sandbox.json(&format!("{} --threads 2", work(height)));
            let (ranks, memory) = two_processes(&sandbox, &work(height), false);
            assert_eq!(ranks[0]["hash"], whole["hash"]);
            let alone = two_processes(&sandbox, &work(band), true)
                .0
                .iter()
                .map(seconds)
                .fold(0.0, f64::max);
            let copies = f64::from(generations) * 14.0 * 4096.0 / COPY_RATE;
            misses.push(
                seconds(&ranks[0])
                    / (alone * (1.0 + 6.0 * f64::from(halo) / f64::from(band)) + copies),
            );
            shares.push(seconds(&whole) / seconds(&ranks[0]));
            times.push(seconds(&ranks[0]));
            bands.push(alone);
            peak = peak.max(memory);
        }
        let (what, share) =
            (format!("{engine}, 2 ranks on 32768x{height}"), f64::from(band) / 128.0);
        let detail = format!(
            "{:.2} s; a band alone {:.2} s; {:.2} times the model",
            median(times),
            median(bands),
            median(misses)
        );
        if height == 32_768 {
            report(&format!("{what}, times 2 threads"), median(shares), AtLeast(0.9), &detail);
            report(
                &format!("{what}, MiB of a rank"),
                peak,
                AtMost((1.15 * share + 200.0).floor()),
                &format!("its share is {share}"),
            );
        } else {
            println!("{what}: {:.2} times 2 threads; {detail}", median(shares));
        }
    }
}
