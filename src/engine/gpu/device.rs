//! An open device, with every way that it can fail turned into an [`Error`].

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use wgpu::{BindGroupLayout, BindingType, ErrorFilter, ShaderStages, StorageTextureAccess};

use super::adapters;
use super::drill::{Drill, Fault};
use crate::error::{Error, Result};

pub(crate) struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// A tile's uniform and one of its textures to read: group 0 of `shaders/tile.wgsl`.
    pub read_layout: BindGroupLayout,
    /// One of a tile's textures to write.
    pub write_layout: BindGroupLayout,
    /// One buffer that a compute shader reads and writes.
    pub buffer_layout: BindGroupLayout,
    /// One buffer that a compute shader only reads.
    pub list_layout: BindGroupLayout,
    /// By shader text and entry point.
    pub(super) pipelines: Mutex<HashMap<(String, &'static str), wgpu::ComputePipeline>>,
    /// The text of each shader that it has compiled.
    #[cfg(test)]
    pub sources: Mutex<Vec<String>>,
    /// The first error that nobody caught. After it, no result of this device is trusted.
    fault: Arc<OnceLock<String>>,
    drill: Option<Drill>,
}

impl Gpu {
    pub fn open_headless(wanted: Option<&str>) -> Result<Arc<Self>> {
        Self::open(&adapters::choose(&adapters::headless_instance(), wanted, |_| true)?)
    }

    /// Nothing if none is asked for by name, and there is none.
    pub fn open_if_any(wanted: Option<&str>) -> Result<Option<Arc<Self>>> {
        match Self::open_headless(wanted) {
            Err(Error::NoAdapter) if wanted.is_none() => Ok(None),
            gpu => gpu.map(Some),
        }
    }

    pub fn open(adapter: &wgpu::Adapter) -> Result<Arc<Self>> {
        let info = adapter.get_info();
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("toruslife"),
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Gpu(format!("cannot open {}: {error}", info.name)))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| {
                format!("the device was lost: {message}").trim_end_matches([':', ' ']).to_owned()
            });
        });

        let cells = |access: StorageTextureAccess| storage_texture(access, super::tile::FORMAT);
        let both_stages = ShaderStages::COMPUTE | ShaderStages::FRAGMENT;
        let [read, write] =
            [StorageTextureAccess::ReadOnly, StorageTextureAccess::WriteOnly].map(cells);
        let read_layout = layout(&device, "read tile", both_stages, &[UNIFORM, read]);
        let write_layout = layout(&device, "write tile", ShaderStages::COMPUTE, &[write]);
        let buffer_layout = layout(&device, "buffer", ShaderStages::COMPUTE, &[STORAGE]);
        let list = buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        let list_layout = layout(&device, "list", ShaderStages::COMPUTE, &[list]);
        let pipelines = Mutex::default();
        Ok(Arc::new(Self {
            info,
            device,
            queue,
            read_layout,
            write_layout,
            buffer_layout,
            list_layout,
            pipelines,
            #[cfg(test)]
            sources: Mutex::default(),
            fault,
            drill: Drill::of_environment()?,
        }))
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether the device's memory is the machine's main memory.
    pub fn shares_host_memory(&self) -> bool {
        self.is_software() || self.info.device_type == wgpu::DeviceType::IntegratedGpu
    }

    /// Fails if the device has reported any error, validation errors included.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
    }

    pub(super) fn is_drilled_in(&self, fault: Fault) -> bool {
        self.drill.as_ref().is_some_and(|drill| drill.has_come_to(fault))
    }

    /// Runs `create`, and returns nothing if the device ran out of memory.
    pub fn allocate<T>(&self, create: impl FnOnce() -> T) -> Option<T> {
        let scope = self.device.push_error_scope(ErrorFilter::OutOfMemory);
        let created = create();
        let has_fitted = pollster::block_on(scope.pop()).is_none();
        (has_fitted && !self.is_drilled_in(Fault::Full)).then_some(created)
    }

    /// Runs `work`, and returns nothing if the device refused any of it. That is then no fault.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        let errors = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop()));
        (errors.count() == 0).then_some(outcome)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    pub fn submit(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
    }

    /// Blocks until everything submitted is done.
    pub fn wait(&self) -> Result<()> {
        self.check()?;
        self.drill.iter().for_each(Drill::count_a_wait);
        if self.is_drilled_in(Fault::Lost) {
            self.device.destroy();
        }
        // wgpu panics if it finds the device lost here, whatever handlers are set.
        let polled = catch_unwind(AssertUnwindSafe(|| {
            self.device.poll(wgpu::PollType::wait_indefinitely())
        }));
        match polled {
            Ok(Ok(_)) => {}
            Ok(Err(error)) => _ = self.fault.get_or_init(|| error.to_string()),
            Err(_) => _ = self.fault.get_or_init(|| "the device was lost".to_owned()),
        }
        self.check()
    }

    pub fn buffer(&self, label: &str, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        let descriptor =
            wgpu::BufferDescriptor { label: Some(label), size, usage, mapped_at_creation: false };
        self.device.create_buffer(&descriptor)
    }

    pub fn uniform<T: bytemuck::Pod>(&self, label: &str, value: &T) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(label, size_of::<T>() as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(value));
        buffer
    }

    /// A buffer that a compute shader only reads, ready to be bound.
    pub fn list<T: bytemuck::Pod>(&self, label: &str, entries: &[T]) -> wgpu::BindGroup {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer(label, size_of_val(entries) as u64, usage);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(entries));
        self.bind(label, &self.list_layout, &[buffer.as_entire_binding()])
    }

    pub fn texture(
        &self,
        label: &str,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: Some(label),
            size: super::tile::extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Binds the resources at 0, 1 and so on.
    pub fn bind(
        &self,
        label: &str,
        layout: &BindGroupLayout,
        resources: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let entries: Vec<wgpu::BindGroupEntry> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource: resource.clone() })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries };
        self.device.create_bind_group(&descriptor)
    }

    pub fn download_buffer<T: bytemuck::Pod>(&self, from: &wgpu::Buffer) -> Result<Vec<T>> {
        self.download(from.size(), |encoder, to| {
            encoder.copy_buffer_to_buffer(from, 0, to, 0, None)
        })
    }

    /// Lets `copy` fill a buffer of this size, and returns its contents.
    pub fn download<T: bytemuck::Pod>(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<T>> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer = self.buffer("download", size, usage);
        let mut encoder = self.encoder("download");
        copy(&mut encoder, &buffer);
        self.submit(encoder);
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap_or(()));
        self.wait()?;
        let failed = |error: &dyn std::error::Error| {
            Error::Gpu(self.fault.get_or_init(|| format!("reading back: {error}")).clone())
        };
        mapped.recv().map_err(|error| failed(&error))?.map_err(|error| failed(&error))?;
        let bytes = buffer.get_mapped_range(..).map_err(|error| failed(&error))?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

pub(crate) const UNIFORM: BindingType = buffer_binding(wgpu::BufferBindingType::Uniform);
const STORAGE: BindingType = buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });

const fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

pub(crate) fn storage_texture(
    access: StorageTextureAccess,
    format: wgpu::TextureFormat,
) -> BindingType {
    BindingType::StorageTexture { access, format, view_dimension: wgpu::TextureViewDimension::D2 }
}

/// A layout with these bindings at 0, 1 and so on.
pub(crate) fn layout(
    device: &wgpu::Device,
    label: &str,
    visibility: ShaderStages,
    types: &[BindingType],
) -> BindGroupLayout {
    let entries: Vec<wgpu::BindGroupLayoutEntry> = (0..)
        .zip(types)
        .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    let descriptor = wgpu::BindGroupLayoutDescriptor { label: Some(label), entries: &entries };
    device.create_bind_group_layout(&descriptor)
}
