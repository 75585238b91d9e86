//! `toruslife verify`: runs the conformance suite on this machine.

use clap::Args;

use super::console::{self, Progress};
use super::{Failure, Outcome};
use crate::conformance::{self, Depth, Expectation};
use crate::engine::gpu::adapters::kind_name;
use crate::engine::gpu::device::Gpu;

#[derive(Args)]
pub(super) struct Arguments {
    /// Part of a name, or a number, from `toruslife adapters`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,

    /// Run every case on every kernel variant, which takes some minutes
    #[arg(long)]
    full: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let depth = if arguments.full { Depth::Full } else { Depth::Quick };
    let gpu = Gpu::open_headless(arguments.adapter.as_deref())?;
    console::print(&format!("adapter: {} ({})", gpu.info.name, kind_name(&gpu.info)))?;
    let subjects = conformance::subjects(&gpu, depth);
    let cases = conformance::cases(depth)?;

    let mut mismatches: Vec<Vec<String>> = vec![Vec::new(); subjects.len()];
    let mut progress = Progress::new(cases.len() as u64, "cases");
    for (case, done) in cases.iter().zip(1..) {
        let expectation = Expectation::of(case)?;
        for (subject, mismatches) in subjects.iter().zip(&mut mismatches) {
            if subject.takes(case) {
                mismatches.extend(expectation.mismatch(subject));
            }
        }
        progress.set(done);
    }
    drop(progress);

    let summary = subjects.iter().zip(&mismatches).map(|(subject, wrong)| {
        let taken = cases.iter().filter(|case| subject.takes(case)).count();
        let agreed = format!("{} of {taken} cases agree", taken - wrong.len());
        vec![subject.name.clone(), agreed]
    });
    console::print(&console::table(&summary.collect::<Vec<_>>()))?;
    let wrong = mismatches.concat();
    wrong.iter().try_for_each(|mismatch| console::print(&format!("WRONG: {mismatch}")))?;
    match wrong.len() {
        0 => console::print("every engine agrees with the reference, bit for bit"),
        count => Err(Failure::Wrong(format!(
            "{count} results differ from the reference; do not trust the engines named above"
        ))),
    }
}
