//! What the crate in `web/` calls. It is not part of the library's API.

use std::time::Duration;

use serde_json::json;

use crate::bench::{Bench, BenchResult, BenchTarget};
use crate::engine::gpu::device::Gpu;
use crate::engine::sleep::Sleep;
use crate::error::Result;
pub use crate::viewer::{PageOptions, open_file, open_link, run_in_page};
use crate::world::World;

/// Makes a file known that the page has read, from the user or from its store.
pub fn add_file(path: &str, bytes: &[u8]) {
    crate::platform::fs::add(path.as_ref(), bytes);
}

/// Times an engine or `baseline` on the soup of seed 1, as `toruslife bench --no-sleep` does.
/// Returns JSON.
pub fn benchmark(name: &str, side: u32, generations: u32) -> Result<String> {
    let target = crate::text::choice(name, &BenchTarget::ALL, BenchTarget::name)
        .map_err(|choices| invalid!("`{name}` cannot be timed; {choices}"))?;
    let mut builder = World::builder().size(side.into(), side.into()).soup(1);
    (builder.options.gpu, builder.options.sleep) = (Gpu::open_if_any(None)?, Sleep::Never);
    let adapter = builder.options.gpu.as_ref().map(|gpu| gpu.description());
    let (start, generations) = (builder.spec.resolve()?, generations.into());
    match (Bench { builder, start, generations, time_limit: Duration::MAX }).run(target)? {
        BenchResult::Timed(timing) => {
            Ok(json!({ "seconds": timing.seconds, "hash": timing.hash, "adapter": adapter })
                .to_string())
        }
        BenchResult::Skipped(reason) => Err(invalid!("{reason}")),
    }
}
