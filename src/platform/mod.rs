//! What differs between an operating system and a browser: the clock, threads, memory and files.
//!
//! A page has one thread, which must not block. There, a thread of ours is a WebAssembly stack that
//! JavaScript Promise Integration (JSPI) suspends whenever it waits, so the code above this module
//! is the same on both.

// rustfmt would not find these modules inside `cfg_select!`.
#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod native;

#[cfg(target_family = "wasm")]
pub(crate) use browser::*;
#[cfg(not(target_family = "wasm"))]
pub(crate) use native::*;

pub(crate) use web_time::{Instant, SystemTime};
