//! A fast and exact Game of Life simulator.
//!
//! A [`World`] is a grid of cells or the infinite plane, stepped by compute shaders on the GPU, by
//! packed words on the CPU, or by HashLife. Every engine gives the same cells, bit for bit. A
//! [`Pattern`] is a set of cells as a value. It comes from the catalogue, a file, text or an array.
//!
//! ```
//! use toruslife::{Pattern, World};
//!
//! let glider = Pattern::named("glider")?;
//! let mut world = World::torus(60, 30)?;
//! world.place(&glider, 10, 10)?;
//! world.advance(100)?;
//!
//! // The glider has moved 25 cells each way, across both seams.
//! assert_eq!(world.to_pattern()?, glider.shifted(35 - 60, 35 - 30));
//! assert_eq!(world.read::<u8>(35, 35, 3, 3)?, [0, 1, 0, 0, 0, 1, 1, 1, 1]);
//! assert_eq!(world.identify()?.speed().unwrap(), "c/4 diagonal");
//! # Ok::<(), toruslife::Error>(())
//! ```
//!
//! The library prints nothing, never ends the process, and returns an [`Error`] for bad input.
//! The default features `cli` and `viewer` are the application. A program that only uses the
//! library turns them off with `default-features = false`.

#![warn(missing_docs, clippy::undocumented_unsafe_blocks)]
#![cfg_attr(not(feature = "viewer"), expect(dead_code, reason = "only a viewer edits and rewinds"))]
#![cfg_attr(
    all(feature = "app", not(feature = "cli")),
    expect(unused_imports, reason = "the page has no headless runs")
)]

// Each group uses only the groups above it.
#[macro_use]
mod error;

#[cfg(feature = "app")]
mod amounts;
mod folders;
mod geometry;
mod interrupt;
mod platform;
mod row_schedule;
mod rule;
mod text;

mod pattern;

mod format;

#[cfg(feature = "app")]
mod user_patterns;

mod engine;

mod world;

mod analysis;
#[cfg(feature = "app")]
mod bench;
mod conformance;
#[cfg(feature = "app")]
mod film;
mod render;

#[cfg(feature = "app")]
mod simulation;

#[cfg(feature = "app")]
mod models;

#[cfg(feature = "app")]
mod experiment;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod shipped;
#[cfg(all(test, feature = "cli"))]
mod translation_tests;
#[cfg(feature = "window")]
mod viewer;
#[cfg(all(feature = "window", target_family = "wasm"))]
#[doc(hidden)]
pub mod web;

pub use analysis::census::{Object, ObjectKind};
pub use analysis::identify::{Identification, PatternKind};
pub use analysis::search::{Find, Haul, Search};
pub use analysis::series::SeriesSample;
pub use analysis::settle::Settled;
pub use engine::EngineKind;
pub use engine::pool::ThreadPool;
pub use error::{Error, Result, Setting};
#[cfg(feature = "cli")]
pub use experiment::sweep::{SoupOutcome, spec::Sweep, spec::SweepRow};
pub use geometry::Topology;
pub use interrupt::Interrupt;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::Pattern;
pub use pattern::hash_soup::SoupSymmetry;
pub use pattern::symmetry::Symmetry;
pub use render::picture::{Picture, PictureOptions};
pub use rule::Rule;
pub use world::{Batch, Device, World, WorldBuilder};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;

#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryGuideExamples;
