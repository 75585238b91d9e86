//! Zeroed memory for what is touched at random, where small pages would outnumber the TLB.

use memmap2::{MmapMut, MmapOptions};

use crate::error::{Error, Result};

pub(crate) const PAGE_BYTES: usize = 2 << 20;

pub(crate) fn zeroed(bytes: usize) -> Result<MmapMut> {
    let refused = |_| Error::refused(bytes as u64);
    let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(refused)?;
    if bytes > PAGE_BYTES {
        // It is only advice.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
    }
    Ok(map)
}
