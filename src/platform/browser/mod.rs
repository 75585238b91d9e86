//! The platform in a browser.

pub(crate) mod fs;
pub(crate) mod memory;
pub(crate) mod page;
pub(crate) mod thread;
