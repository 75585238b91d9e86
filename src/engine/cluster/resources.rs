//! Divides a host's cores, memory and graphics adapters among the ranks that run on it.

use std::num::NonZero;
use std::sync::Arc;

use super::transport::Transport;
use crate::engine::gpu::adapters;
use crate::engine::gpu::device::Gpu;
use crate::engine::memory;
use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct RankResources {
    pub threads: usize,
    pub memory_bytes: u64,
    /// This rank's index among the ranks of the host.
    local_rank: usize,
}

/// A hash of the CPU affinity mask, so ranks that are bound to the same cores get the same number.
/// Only Linux reports the mask.
fn binding() -> u32 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let cores = status.lines().find(|line| line.starts_with("Cpus_allowed:"));
    crc32fast::hash(cores.unwrap_or_default().as_bytes())
}

/// The first ranks get the cores that are left over.
fn share_of(cores: usize, sharers: usize, local_rank: usize) -> usize {
    (cores / sharers + usize::from(local_rank < cores % sharers)).max(1)
}

impl RankResources {
    /// A collective call, to be made before any rank allocates cells.
    pub(super) fn take(transport: &mut Transport) -> Self {
        let (own, free_bytes) = (binding(), memory::host_bytes());
        let (bindings, local_rank) = transport.share_on_host(own);
        let alike = |bindings: &[u32]| bindings.iter().filter(|&&other| other == own).count();
        let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
        Self {
            threads: share_of(cores, alike(&bindings), alike(&bindings[..local_rank])),
            memory_bytes: free_bytes / bindings.len() as u64,
            local_rank,
        }
    }

    /// The device, and its adapter's number.
    pub fn open_adapter(self, wanted: Option<&str>) -> Result<(Arc<Gpu>, usize)> {
        let all = adapters::matching(&adapters::headless_instance()?, wanted, |_| true)?;
        let kinds: Vec<_> = all
            .iter()
            .map(|(_, adapter)| adapter.get_info())
            .map(|info| (info.device_type, info.backend))
            .collect();
        let (number, adapter) = &all[adapter_index(&kinds, self.local_rank)];
        Ok((Gpu::open(adapter)?, *number))
    }
}

/// Assigns the adapters of the best kind round-robin. A slower one would hold up all ranks, and one
/// of another backend is the same card again.
fn adapter_index<Kind: PartialEq>(kinds: &[Kind], local_rank: usize) -> usize {
    let peers: Vec<usize> = (0..kinds.len()).filter(|&index| kinds[index] == kinds[0]).collect();
    peers[local_rank % peers.len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ranks_of_a_host_take_different_cards_and_divide_its_cores() {
        let kinds = ["card, Vulkan", "card, DirectX", "card, Vulkan", "card, DirectX", "software"];
        assert_eq!([0, 1, 2].map(|local_rank| adapter_index(&kinds, local_rank)), [0, 2, 0]);
        assert_eq!([0, 1, 2].map(|local_rank| share_of(16, 3, local_rank)), [6, 5, 5]);
        assert_eq!([0, 1, 2].map(|local_rank| share_of(2, 3, local_rank)), [1, 1, 1]);
    }
}
