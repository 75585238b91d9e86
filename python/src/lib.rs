//! `toruslife._native`, which converts between Python's values and the library's.
//!
//! The package in `../toruslife` gives it defaults, keyword arguments and documentation.
//! `_native.pyi` there has the signatures of this module.

mod arrays;
mod call;
mod error;
mod experiments;
mod integer;
mod options;
mod pattern;
mod world;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        arrays::trajectory,
        call::{after_fork_in_child, after_fork_in_parent, before_fork, set_threads},
        experiments::{search, sweep},
        options::Options,
        pattern::Pattern,
        world::World,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pyfunction]
    fn main(py: Python, words: Vec<OsString>) -> PyResult<u8> {
        py.detach(|| crate::error::without_panic(|| toruslife::cli::main(words)))
    }
}
