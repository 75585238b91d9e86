//! A file in memory, for which a lack of memory is an error and not the end of the process.

use std::io::{self, Write};

use crate::error::{Error, Result};

#[derive(Default)]
pub(crate) struct MemoryFile(Vec<u8>);

impl MemoryFile {
    /// All that `write` writes.
    pub fn collect(write: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<Vec<u8>> {
        let mut file = Self::default();
        write(&mut file).map(|()| file.0).map_err(Error::writing("a file in memory".as_ref()))
    }
}

impl Write for MemoryFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let refused = Error::refused((self.0.len() + bytes.len()) as u64);
        self.0.try_reserve(bytes.len()).map_err(|_| refused)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
