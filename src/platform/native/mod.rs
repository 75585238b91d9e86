//! The platform under an operating system.

mod cgroup;
pub(crate) mod fs;
pub(crate) mod memory;
pub(crate) mod thread;
