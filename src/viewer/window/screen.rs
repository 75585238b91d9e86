//! The window and its surface, through resizing, minimising and loss.

use std::sync::Arc;
use std::time::{Duration, Instant};

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::{Fullscreen, Window};

use crate::engine::gpu::adapters;
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::folders;
use crate::viewer::workspace::session::Session;

const DEFAULT_SIZE: LogicalSize<f64> = LogicalSize::new(1280.0, 800.0);

/// A window that was closed smaller than this opens at this size.
const LEAST_SIZE: [f64; 2] = [400.0, 300.0];

/// For a monitor that does not tell its size.
const MAX_SIDE: f64 = 4096.0;

/// How long to leave a surface alone that gave no texture.
pub(super) const RETRY: Duration = Duration::from_millis(100);

/// A driver that is being reset takes some seconds to offer a device again.
const RECONNECTIONS: u32 = 20;
const RECONNECTION_PAUSE: Duration = Duration::from_millis(500);

/// The window gives up when this many devices have failed within this time.
const MAX_FAULTS: usize = 5;
const FAULT_MEMORY: Duration = Duration::from_secs(60);

pub(super) struct Screen {
    surface: Option<wgpu::Surface<'static>>,
    pub window: Arc<Window>,
    pub gpu: Arc<Gpu>,
    instance: wgpu::Instance,
    adapter_name: Option<String>,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    pub occluded: bool,
    title: String,
    /// The times of recent device failures.
    faults: Vec<Instant>,
}

fn connect(
    instance: &wgpu::Instance,
    window: &Arc<Window>,
    adapter_name: Option<&str>,
) -> Result<(wgpu::Surface<'static>, Arc<Gpu>, wgpu::SurfaceConfiguration)> {
    let surface = instance.create_surface(Arc::clone(window)).map_err(|_| Error::NoAdapter)?;
    let adapter =
        adapters::choose(instance, adapter_name, |found| found.is_surface_supported(&surface))?;
    let mut config = surface.get_default_config(&adapter, 1, 1).ok_or(Error::NoAdapter)?;
    // Our colours and egui's are in sRGB already.
    let formats = surface.get_capabilities(&adapter).formats;
    let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
    config.format =
        formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
    config.present_mode = wgpu::PresentMode::AutoVsync;
    Ok((surface, Gpu::open(&adapter)?, config))
}

impl Screen {
    pub fn open(event_loop: &ActiveEventLoop, adapter_name: Option<&str>) -> Result<Self> {
        let monitor =
            event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let room = monitor.map(|monitor| monitor.size().to_logical::<f64>(monitor.scale_factor()));
        let room = room.filter(|room| room.width > 0.0).map_or([MAX_SIDE; 2], Into::into);
        let last = folders::data().and_then(|folder| Session::load(&folder).ok()?.window);
        let [width, height] = [0, 1].map(|axis| match last {
            Some(last) => last[axis].max(LEAST_SIZE[axis]).min(room[axis]),
            None => <[f64; 2]>::from(DEFAULT_SIZE)[axis].min(0.9 * room[axis]),
        });
        let size = LogicalSize::new(width, height);
        let attributes = Window::default_attributes().with_title("toruslife").with_inner_size(size);
        let window = event_loop
            .create_window(attributes)
            .map_err(|error| Error::System(error.to_string()))?;
        let window = Arc::new(window);

        let display = Box::new(event_loop.owned_display_handle());
        let instance =
            adapters::instance(wgpu::InstanceDescriptor::new_with_display_handle(display));
        let (surface, gpu, config) = connect(&instance, &window, adapter_name)?;
        let adapter_name = adapter_name.map(str::to_owned);
        Ok(Self {
            surface: Some(surface),
            window,
            gpu,
            instance,
            adapter_name,
            config,
            configured: false,
            occluded: false,
            title: String::new(),
            faults: Vec::new(),
        })
    }

    /// Takes a new device for the same window, in place of one that has failed. Returns whether it
    /// could.
    pub fn recover(&mut self) -> bool {
        self.faults.retain(|time| time.elapsed() < FAULT_MEMORY);
        self.faults.push(Instant::now());
        let pause = |_: &Error| std::thread::sleep(RECONNECTION_PAUSE);
        self.faults.len() < MAX_FAULTS
            && (0..RECONNECTIONS).any(|_| self.reconnect().inspect_err(pause).is_ok())
    }

    fn reconnect(&mut self) -> Result<()> {
        // A window has one swap chain at a time.
        (self.surface, self.configured) = (None, false);
        let (surface, gpu, config) =
            connect(&self.instance, &self.window, self.adapter_name.as_deref())?;
        (self.surface, self.gpu, self.config) = (Some(surface), gpu, config);
        Ok(())
    }

    /// For the next window. A full screen is not a size that the user chose.
    pub fn remember_size(&self) {
        let size = self.window.inner_size().to_logical::<f64>(self.window.scale_factor());
        if let Some(folder) = folders::data().filter(|_| self.window.fullscreen().is_none()) {
            // Without it, the next window has the default size.
            let _ = Session::update(&folder, |session| session.window = Some(size.into()));
        }
    }

    pub fn set_title(&mut self, title: String) {
        if self.title != title {
            self.window.set_title(&title);
            self.title = title;
        }
    }

    pub fn toggle_full_screen(&self) {
        self.window.set_fullscreen(
            self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)),
        );
    }

    pub fn adapter_name(&self) -> String {
        format!(
            "{}{}",
            self.gpu.info.name,
            if self.gpu.is_software() { ", a software adapter" } else { "" }
        )
    }

    pub fn format(&self) -> TextureFormat {
        self.config.format
    }

    /// In pixels, within what a texture can hold.
    pub fn size(&self) -> [u32; 2] {
        let max_side = self.gpu.device.limits().max_texture_dimension_2d;
        <[u32; 2]>::from(self.window.inner_size()).map(|side| side.min(max_side))
    }

    pub fn is_visible(&self) -> bool {
        !self.occluded && !self.size().contains(&0)
    }

    pub fn frame_interval(&self) -> Duration {
        let millihertz =
            self.window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)
    }

    /// The texture for the next frame, or `None` if this frame is to be skipped.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let [width, height] = self.size();
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if self.surface.is_none() {
            self.surface = self.instance.create_surface(Arc::clone(&self.window)).ok();
        }
        let Some(surface) = &self.surface else {
            return Ok(None);
        };
        if !self.configured || [self.config.width, self.config.height] != [width, height] {
            (self.config.width, self.config.height) = (width, height);
            // The window can change or vanish while this runs. That is not a device failure.
            let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&self.gpu.device, &self.config);
            self.configured = pollster::block_on(scope.pop()).is_none();
        }
        match self.configured.then(|| surface.get_current_texture()) {
            Some(CurrentSurfaceTexture::Success(frame)) => return Ok(Some(frame)),
            Some(CurrentSurfaceTexture::Suboptimal(frame)) => {
                self.configured = false;
                return Ok(Some(frame));
            }
            Some(CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded) => {}
            Some(CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation) => {
                self.configured = false
            }
            Some(CurrentSurfaceTexture::Lost) | None => {
                (self.surface, self.configured) = (None, false)
            }
        }
        self.gpu.check().map(|()| None)
    }

    pub fn present(&self, frame: wgpu::SurfaceTexture) {
        self.window.pre_present_notify();
        self.gpu.queue.present(frame);
    }
}
