//! `toruslife adapters`: lists the graphics adapters and their limits.

use clap::Args;
use indicatif::HumanBytes;
use serde_json::{Value, json};
use wgpu::Adapter;

use super::{Outcome, console};
use crate::engine::gpu::adapters;
use crate::error::Error;

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife adapters
  toruslife run --adapter 0 --gens 1000      by its number in the list")]
pub(super) struct Arguments {
    /// Print the list as one JSON object
    #[arg(long)]
    json: bool,
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let found = adapters::ranked(&adapters::headless_instance()?);
    if found.is_empty() {
        console::note(&Error::NoAdapter.to_string());
    }
    if arguments.json {
        let adapters: Vec<Value> = found.iter().map(as_json).collect();
        return console::print_json(&json!({ "adapters": adapters }));
    }
    found
        .iter()
        .enumerate()
        .try_for_each(|(number, adapter)| console::print(&as_text(number, adapter)))
}

fn driver(info: &wgpu::AdapterInfo) -> String {
    format!("{} {}", info.driver, info.driver_info).trim().to_owned()
}

fn as_json(adapter: &Adapter) -> Value {
    let (info, limits) = (adapter.get_info(), adapter.limits());
    json!({
        "name": info.name,
        "kind": adapters::kind_name(&info),
        "backend": info.backend.to_str(),
        "driver": driver(&info),
        "usable": adapters::runs_kernels(adapter),
        "max_texture_side": limits.max_texture_dimension_2d,
        "max_buffer_bytes": limits.max_buffer_size,
        "max_workgroup_invocations": limits.max_compute_invocations_per_workgroup,
        "max_workgroup_bytes": limits.max_compute_workgroup_storage_size,
    })
}

fn as_text(number: usize, adapter: &Adapter) -> String {
    let (info, limits) = (adapter.get_info(), adapter.limits());
    let remark = match (adapters::runs_kernels(adapter), number) {
        (false, _) => " (not usable: no compute shaders)",
        (true, 0) => " (default)",
        (true, _) => "",
    };
    let workgroup = format!(
        "{} invocations, {}",
        limits.max_compute_invocations_per_workgroup,
        HumanBytes(limits.max_compute_workgroup_storage_size.into())
    );
    let rows = [
        ("kind", format!("{} on {}", adapters::kind_name(&info), info.backend)),
        ("driver", driver(&info)),
        (
            "texture side",
            format!("{} texels; larger grids are tiled", limits.max_texture_dimension_2d),
        ),
        ("buffer", HumanBytes(limits.max_buffer_size).to_string()),
        ("workgroup", workgroup),
    ];
    let rows = rows.map(|(key, value)| vec![format!("   {key}"), value]);
    format!("{number}: {}{remark}\n{}", info.name, console::table(&rows))
}
