//! Finds graphics adapters and chooses one.

use std::sync::OnceLock;

use wgpu::{Adapter, AdapterInfo, Backend, DeviceType, Instance, InstanceDescriptor};

use crate::error::{Error, Result};
use crate::platform::thread::{block_on, process_id};

/// Creating a texture fails at this share of device memory, before a driver starts to swap.
const DEVICE_MEMORY_PERCENT: u8 = 95;

/// What `shaders/margin.wgsl` binds.
const STORAGE_TEXTURES: u32 = 4;

/// An instance that honours wgpu's environment variables, such as `WGPU_BACKEND`.
pub(crate) fn instance(mut descriptor: InstanceDescriptor) -> Instance {
    descriptor.memory_budget_thresholds.for_resource_creation = Some(DEVICE_MEMORY_PERCENT);
    Instance::new(descriptor.with_env())
}

/// A driver's threads do not survive a fork, so a child that used it could wait for ever.
pub(crate) fn headless_instance() -> Result<Instance> {
    static PROCESS: OnceLock<u32> = OnceLock::new();
    if *PROCESS.get_or_init(process_id) != process_id() {
        return Err(Error::Forked);
    }
    Ok(instance(InstanceDescriptor::new_without_display_handle()))
}

/// Every adapter, the likely fastest first.
pub(crate) fn ranked(instance: &Instance) -> Vec<Adapter> {
    let mut adapters = block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.sort_by_cached_key(|adapter| {
        let info = adapter.get_info();
        let kind = match info.device_type {
            DeviceType::DiscreteGpu => 0,
            DeviceType::IntegratedGpu => 1,
            DeviceType::VirtualGpu | DeviceType::Other => 2,
            DeviceType::Cpu => 3,
        };
        (!runs_kernels(adapter), kind, info.backend == Backend::Gl)
    });
    adapters
}

pub(crate) fn runs_kernels(adapter: &Adapter) -> bool {
    let flags = adapter.get_downlevel_capabilities().flags;
    flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
        && adapter.limits().max_storage_textures_per_shader_stage >= STORAGE_TEXTURES
}

pub(crate) fn kind_name(info: &AdapterInfo) -> &'static str {
    match info.device_type {
        DeviceType::DiscreteGpu => "discrete GPU",
        DeviceType::IntegratedGpu => "integrated GPU",
        DeviceType::VirtualGpu => "virtual GPU",
        DeviceType::Cpu => "software adapter",
        DeviceType::Other => "adapter of unknown kind",
    }
}

/// The first usable adapter, or the one that `wanted` gives by number or by part of its name.
pub(crate) fn choose(
    instance: &Instance,
    wanted: Option<&str>,
    suits: impl Fn(&Adapter) -> bool,
) -> Result<Adapter> {
    matching(instance, wanted, suits).map(|mut all| all.swap_remove(0).1)
}

/// All that `choose` could give, with their numbers. There is at least one.
pub(crate) fn matching(
    instance: &Instance,
    wanted: Option<&str>,
    suits: impl Fn(&Adapter) -> bool,
) -> Result<Vec<(usize, Adapter)>> {
    let all = ranked(instance);
    let numbered =
        wanted.and_then(|text| text.parse::<usize>().ok()).filter(|&number| number < all.len());
    let mut usable: Vec<(usize, Adapter)> = all
        .into_iter()
        .enumerate()
        .filter(|(_, adapter)| runs_kernels(adapter) && suits(adapter))
        .collect();
    let names: Vec<String> = usable.iter().map(|(_, adapter)| adapter.get_info().name).collect();
    let wanted = wanted.unwrap_or_default();
    usable.retain(|(number, adapter)| match numbered {
        Some(numbered) => *number == numbered,
        None => adapter.get_info().name.to_lowercase().contains(&wanted.to_lowercase()),
    });
    match (&usable[..], &names[..]) {
        ([], []) => Err(Error::NoAdapter),
        ([], _) => {
            Err(invalid!("no usable adapter matches `{wanted}`; found: {}", names.join("; ")))
        }
        _ => Ok(usable),
    }
}
