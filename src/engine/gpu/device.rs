//! An open device, with every way that it can fail turned into an [`Error`].

use std::collections::{HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use futures_channel::oneshot;
use wgpu::util::DeviceExt;
use wgpu::{BindGroupLayout, BindingType, ErrorFilter, ShaderStages, StorageTextureAccess};

use super::adapters;
use super::fault_injection::{FaultInjection, InjectedFault};
use super::gl_barriers::GlBarriers;
use super::texture::{FORMAT, extent, rows_of};
use crate::engine::memory;
use crate::error::{Error, Result};
use crate::platform::Instant;
use crate::platform::memory::MAX_CARD_BYTES;
use crate::platform::thread::{self, block_on};

/// The known value that shows a readback to be real. It is as long as the largest texel.
pub(super) const CANARY: [u8; 16] = *b"toruslife's mark";

pub(crate) struct Gpu {
    pub info: wgpu::AdapterInfo,
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// If not, as on WebGL, it only draws, and the layouts below are empty.
    pub runs_kernels: bool,
    /// A tile's uniform and one of its textures to read: group 0 of `shaders/tile.wgsl`.
    pub read_layout: BindGroupLayout,
    /// One of a tile's textures to write, and the completion counter.
    pub write_layout: BindGroupLayout,
    /// A buffer for a kernel's result, and the completion counter.
    pub answer_layout: BindGroupLayout,
    /// One buffer that a compute shader reads and writes.
    pub buffer_layout: BindGroupLayout,
    /// One buffer that a compute shader only reads.
    pub list_layout: BindGroupLayout,
    /// A uniform at an offset that each dispatch gives, and a buffer for its counts.
    pub job_layout: BindGroupLayout,
    /// By shader text and entry point.
    pub(super) pipelines: Mutex<HashMap<(String, &'static str), wgpu::ComputePipeline>>,
    /// The hashes of the kernels that have passed their check.
    pub(super) checked: Mutex<HashSet<u64>>,
    /// Holds `CANARY`.
    pub(super) canary: wgpu::Buffer,
    /// How long a browser takes to answer even if the device has nothing to do.
    latency: Duration,
    /// In a browser, all threads share one stack of error scopes.
    scopes: Mutex<()>,
    gl_barriers: Option<GlBarriers>,
    /// The text of each shader that it has compiled.
    #[cfg(test)]
    pub sources: Mutex<Vec<String>>,
    /// The first error that nobody caught. After it, no result of this device is trusted.
    fault: Arc<OnceLock<String>>,
    injection: Option<FaultInjection>,
}

impl Gpu {
    pub fn open_headless(wanted: Option<&str>) -> Result<Arc<Self>> {
        Self::open(&adapters::choose(&adapters::headless_instance()?, wanted, |_| true)?)
    }

    /// `None` if the system has no adapter and none was asked for by name.
    pub fn open_if_any(wanted: Option<&str>) -> Result<Option<Arc<Self>>> {
        match Self::open_headless(wanted) {
            Err(Error::NoAdapter) if wanted.is_none() => Ok(None),
            gpu => gpu.map(Some),
        }
    }

    /// `None` if the best adapter is a software one.
    pub fn open_hardware() -> Result<Option<Arc<Self>>> {
        let adapter = adapters::choose(&adapters::headless_instance()?, None, |_| true)?;
        (adapter.get_info().device_type != wgpu::DeviceType::Cpu)
            .then(|| Self::open(&adapter))
            .transpose()
    }

    pub fn open(adapter: &wgpu::Adapter) -> Result<Arc<Self>> {
        Self::open_as(adapter, adapter.get_info())
    }

    /// For a browser, whose page knows more of the adapter than wgpu does.
    pub fn open_as(adapter: &wgpu::Adapter, info: wgpu::AdapterInfo) -> Result<Arc<Self>> {
        let descriptor = wgpu::DeviceDescriptor {
            label: Some("toruslife"),
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor))
            .map_err(|error| Error::Gpu(format!("cannot open {}: {error}", info.name)))?;

        let fault = Arc::new(OnceLock::new());
        let (on_error, on_loss) = (Arc::clone(&fault), Arc::clone(&fault));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            on_error.get_or_init(|| error.to_string());
        }));
        device.set_device_lost_callback(move |_, message| {
            on_loss.get_or_init(|| {
                format!("the device was lost: {message}")
                    .trim_end_matches([':', ' ', '.'])
                    .to_owned()
            });
            thread::wake();
        });

        let runs_kernels = adapters::runs_kernels(adapter);
        let layout = |label: &str, stages: ShaderStages, types: &[BindingType]| {
            layout(&device, label, stages, if runs_kernels { types } else { &[] })
        };
        let both_stages = ShaderStages::COMPUTE | ShaderStages::FRAGMENT;
        let write = texture_to_write(FORMAT);
        let stored = storage_texture(FORMAT, StorageTextureAccess::ReadOnly);
        let read = if samples_cells(info.backend) { TEXTURE_TO_READ } else { stored };
        let read_layout = layout("read tile", both_stages, &[UNIFORM, read]);
        let write_layout = layout("write tile", ShaderStages::COMPUTE, &[write, STORAGE]);
        let answer_layout = layout("answer", ShaderStages::COMPUTE, &[STORAGE; 2]);
        let buffer_layout = layout("buffer", ShaderStages::COMPUTE, &[STORAGE]);
        let list = buffer_binding(wgpu::BufferBindingType::Storage { read_only: true });
        let list_layout = layout("list", ShaderStages::COMPUTE, &[list]);
        let job = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: true,
            min_binding_size: None,
        };
        let job_layout = layout("job", ShaderStages::COMPUTE, &[job, STORAGE]);
        let pipelines = Mutex::default();
        let canary = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("canary"),
            contents: &CANARY,
            usage: wgpu::BufferUsages::COPY_SRC,
        });
        let mut gpu = Self {
            info,
            device,
            queue,
            runs_kernels,
            read_layout,
            write_layout,
            answer_layout,
            buffer_layout,
            list_layout,
            job_layout,
            pipelines,
            checked: Mutex::default(),
            canary,
            latency: Duration::ZERO,
            scopes: Mutex::default(),
            gl_barriers: None,
            #[cfg(test)]
            sources: Mutex::default(),
            fault,
            injection: FaultInjection::from_plan(),
        };
        gpu.gl_barriers =
            (gpu.info.backend == wgpu::Backend::Gl && runs_kernels).then(|| GlBarriers {
                texture: gpu.texture(
                    "barriers",
                    [1, 1],
                    wgpu::TextureFormat::R32Uint,
                    wgpu::TextureUsages::STORAGE_BINDING,
                ),
                buffer: gpu.buffer("barriers", 4, wgpu::BufferUsages::STORAGE),
            });
        if gpu.info.backend == wgpu::Backend::BrowserWebGpu {
            let time =
                |()| Some(Instant::now()).filter(|_| gpu.wait().is_ok()).map(|it| it.elapsed());
            let mut times = [(); 3].map(time);
            times.sort();
            gpu.latency = times[1].unwrap_or_default();
        }
        Ok(Arc::new(gpu))
    }

    /// The time since work began that has just been waited for. With the latency in it, a pacer
    /// could make the slices smaller and smaller.
    pub fn work_time(&self, started: Instant) -> Duration {
        started.elapsed().saturating_sub(self.latency)
    }

    /// The key of this adapter and driver in the disk caches.
    pub(super) fn driver_name(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = &self.info;
        format!("{name}; {backend}; {driver} {driver_info}")
    }

    /// Its name and kind, for the user.
    pub fn description(&self) -> String {
        format!("{} ({})", self.info.name, adapters::kind_name(&self.info))
    }

    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Whether the device's memory is the machine's main memory.
    pub fn shares_host_memory(&self) -> bool {
        self.is_software() || self.info.device_type == wgpu::DeviceType::IntegratedGpu
    }

    /// The memory that cells may take on this device, as far as can be known in advance.
    pub fn available_bytes(&self) -> u64 {
        if self.shares_host_memory() { memory::host_bytes() } else { MAX_CARD_BYTES }
    }

    /// Fails if the device has reported any error, validation errors included.
    pub fn check(&self) -> Result<()> {
        self.fault.get().map_or(Ok(()), |fault| Err(Error::Gpu(fault.clone())))
    }

    /// Notes an error that the device has reported, and returns the first that it did.
    pub fn fail(&self, reason: String) -> Error {
        Error::Gpu(self.fault.get_or_init(|| reason).clone())
    }

    pub(super) fn has_fault_injection(&self) -> bool {
        self.injection.is_some()
    }

    /// Runs `work` without counting its waits towards an injected fault. Checks and audits depend
    /// on the cache and the clock, so counting them would make the fault's timing unrepeatable.
    pub fn without_counting_waits<T>(&self, work: impl FnOnce() -> T) -> T {
        match &self.injection {
            Some(injection) => injection.without_counting_waits(work),
            None => work(),
        }
    }

    pub fn is_injecting(&self, fault: InjectedFault) -> bool {
        self.injection.as_ref().is_some_and(|injection| injection.is_active(fault))
    }

    /// Returns `None` unless the device has memory for the textures that `create` makes.
    pub fn allocate<const N: usize>(
        &self,
        create: impl FnOnce() -> [wgpu::Texture; N],
    ) -> Result<Option<[wgpu::Texture; N]>> {
        let scope = self.device.push_error_scope(ErrorFilter::OutOfMemory);
        let textures = create();
        let mut has_fitted = block_on(scope.pop()).is_none();
        for texture in &textures {
            has_fitted = has_fitted && self.without_counting_waits(|| self.holds_data(texture))?;
        }
        Ok((has_fitted && !self.is_injecting(InjectedFault::Full)).then_some(textures))
    }

    /// Runs `work` in error scopes, and returns `None` if the device refused any of it. The device
    /// stays usable.
    pub fn attempt<T>(&self, work: impl FnOnce() -> T) -> Option<T> {
        let is_shared = self.info.backend == wgpu::Backend::BrowserWebGpu;
        let _turn = is_shared.then(|| thread::lock(&self.scopes));
        let scopes = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory]
            .map(|filter| self.device.push_error_scope(filter));
        let outcome = work();
        let errors = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop()));
        (errors.count() == 0).then_some(outcome)
    }

    pub fn encoder(&self, label: &str) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor { label: Some(label) })
    }

    /// Makes the copies that follow see what the passes so far have written.
    pub(super) fn order_copies(&self, encoder: &mut wgpu::CommandEncoder) {
        self.gl_barriers.iter().for_each(|barriers| barriers.record(encoder));
    }

    pub fn submit(&self, mut encoder: wgpu::CommandEncoder) {
        self.order_copies(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }

    /// Blocks until everything submitted is done.
    pub fn wait(&self) -> Result<()> {
        self.check()?;
        self.injection.iter().for_each(FaultInjection::count_wait);
        if self.is_injecting(InjectedFault::Lost) {
            self.device.destroy();
        }
        if self.info.backend == wgpu::Backend::BrowserWebGpu {
            // Polling returns at once there.
            let (sender, done) = oneshot::channel();
            self.queue.on_submitted_work_done(move || sender.send(()).unwrap_or(()));
            block_on(done).map_err(|_| self.fail("the device was lost".to_owned()))?;
            return self.check();
        }
        // wgpu panics if it finds the device lost here, whatever handlers are set.
        let polled = catch_unwind(AssertUnwindSafe(|| {
            self.device.poll(wgpu::PollType::wait_indefinitely())
        }));
        match polled {
            Ok(Ok(_)) => self.check(),
            Ok(Err(error)) => Err(self.fail(error.to_string())),
            Err(_) => Err(self.fail("the device was lost".to_owned())),
        }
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

    /// Like `list`, and verifies the upload, because a kernel cannot tell a lost table from one of
    /// zeros.
    pub fn table<T: bytemuck::Pod>(&self, label: &str, entries: &[T]) -> Result<wgpu::BindGroup> {
        let buffer = self.canary_buffer(label, size_of_val(entries) as u64);
        self.queue.write_buffer(&buffer, 0, bytemuck::cast_slice(entries));
        self.verify_buffer(&buffer)?;
        Ok(self.bind(label, &self.list_layout, &[buffer.as_entire_binding()]))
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
            size: extent(size),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage,
            view_formats: &[],
        })
    }

    /// Replaces all texels of a texture.
    pub fn upload<T: bytemuck::Pod>(&self, texture: &wgpu::Texture, texels: &[T]) {
        let (bytes, size) = (bytemuck::cast_slice(texels), texture.size());
        let layout = rows_of(bytes.len() as u32 / size.height);
        self.queue.write_texture(texture.as_image_copy(), bytes, layout, size);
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
}

pub(crate) const UNIFORM: BindingType = buffer_binding(wgpu::BufferBindingType::Uniform);
pub(crate) const STORAGE: BindingType =
    buffer_binding(wgpu::BufferBindingType::Storage { read_only: false });

const fn buffer_binding(ty: wgpu::BufferBindingType) -> BindingType {
    BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None }
}

/// Whether tiles are read as sampled textures, and not as storage ones, which lavapipe reads
/// faster. On DirectX 12, wgpu puts no barrier between a write-only and a read-only storage
/// binding, so one dispatch could overlap the next. OpenGL does the same, so that the tests run
/// this way too.
pub(super) fn samples_cells(backend: wgpu::Backend) -> bool {
    matches!(backend, wgpu::Backend::Dx12 | wgpu::Backend::Gl)
}

/// A sampled binding, which is ordered after a write on every backend.
pub(crate) const TEXTURE_TO_READ: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Uint,
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

pub(crate) const PING_PONG_USAGE: wgpu::TextureUsages = wgpu::TextureUsages::STORAGE_BINDING
    .union(wgpu::TextureUsages::TEXTURE_BINDING)
    .union(wgpu::TextureUsages::COPY_SRC)
    .union(wgpu::TextureUsages::COPY_DST);

pub(crate) fn texture_to_write(format: wgpu::TextureFormat) -> BindingType {
    storage_texture(format, StorageTextureAccess::WriteOnly)
}

fn storage_texture(format: wgpu::TextureFormat, access: StorageTextureAccess) -> BindingType {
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
