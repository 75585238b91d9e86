//! The integration tests, in one binary. A missing adapter, `bgolly`, Xvfb or xdotool fails them.

mod archives;
mod b0;
mod batches;
mod catalogue;
mod census;
mod census_phases;
mod checkpoints;
mod cli;
#[cfg(all(feature = "mpi", target_os = "linux"))]
mod cluster;
mod conformance;
mod convert;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod desktop;
#[cfg(target_os = "linux")]
mod drivers;
mod faults;
mod formats;
mod golly;
mod golly_5;
mod golly_files;
mod hashlife;
mod icons;
mod identify;
mod infinite;
#[cfg(target_os = "linux")]
mod jobs;
mod library;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod manual;
mod models;
mod noise;
mod oracle;
#[cfg(unix)]
mod outputs;
mod pasted;
mod pattern_values;
mod puzzle;
mod render;
#[cfg(target_os = "linux")]
mod rescue;
mod rule_files;
mod rules;
mod search;
mod series;
mod settling;
mod sparse_growth;
mod super_rules;
mod support;
mod sweeps;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod terminal;
mod tuning;
mod user_patterns;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod window;
#[cfg(all(feature = "viewer", target_os = "linux"))]
mod workbench;
