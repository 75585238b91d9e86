//! How much memory there is, and large blocks of it.

pub(crate) use memmap2::MmapMut as Pages;
use memmap2::MmapOptions;
use sysinfo::{MemoryRefreshKind, RefreshKind, System};

use super::cgroup;
use crate::error::{Error, Result};

/// wgpu cannot tell how much memory a card has. No card has more than this, and below it the
/// driver's refusal of a texture shows the real amount.
pub(crate) const MAX_CARD_BYTES: u64 = 512 << 30;

/// Whether zeroed pages take no memory until they are written.
pub(crate) const HAS_LAZY_PAGES: bool = true;

pub(crate) const PAGE_BYTES: usize = 2 << 20;

/// All main memory and what is free of it, within the limit of the process's cgroup.
pub(crate) fn total_and_free() -> [u64; 2] {
    let ram = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    let Ok(system) = System::new_with_specifics(ram) else {
        return [u64::MAX; 2];
    };
    let [total, free] = cgroup::total_and_free(system.total_memory());
    let [mappable, unmapped] = address_space().unwrap_or([u64::MAX; 2]);
    [
        system.total_memory().min(total).min(mappable),
        system.available_memory().min(free).min(unmapped),
    ]
}

/// What `ulimit -v` allows and what is left of that, where Linux tells it. Batch systems set it,
/// and an allocation past it would end the process.
fn address_space() -> Option<[u64; 2]> {
    let number_after = |file: &str, title: &str| -> Option<u64> {
        std::fs::read_to_string(file)
            .ok()?
            .split_once(title)?
            .1
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    };
    let limit = number_after("/proc/self/limits", "Max address space")?;
    Some([limit, limit.saturating_sub(number_after("/proc/self/status", "VmSize:")? << 10)])
}

/// On huge pages, because randomly accessed data would overflow the TLB with small ones.
pub(crate) fn zeroed_pages(bytes: usize) -> Result<Pages> {
    let refused = |_| Error::refused(bytes as u64);
    let map = MmapOptions::new().len(bytes).no_reserve_swap().map_anon().map_err(refused)?;
    if bytes > PAGE_BYTES {
        // It is only advice.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
    }
    Ok(map)
}
