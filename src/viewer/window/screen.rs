//! The window and its surface, through resizing, minimising and loss.

use std::sync::Arc;
use std::time::Duration;

use wgpu::{CurrentSurfaceTexture, TextureFormat};
use winit::window::{Fullscreen, Window};

use super::host::{self, Caption, Display};
use crate::engine::gpu::device::Gpu;
use crate::error::{Error, Result};
use crate::platform::{Instant, thread};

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
    display: Display,
    config: wgpu::SurfaceConfiguration,
    configured: bool,
    pub occluded: bool,
    caption: Caption,
    /// The times of recent device failures.
    faults: Vec<Instant>,
}

fn connect(
    display: &Display,
    window: &Arc<Window>,
) -> Result<(wgpu::Surface<'static>, Arc<Gpu>, wgpu::SurfaceConfiguration)> {
    let surface =
        display.instance.create_surface(Arc::clone(window)).map_err(|_| Error::NoAdapter)?;
    let (adapter, info) = display.adapter(&surface)?;
    let mut config = surface.get_default_config(&adapter, 1, 1).ok_or(Error::NoAdapter)?;
    // Our colours and egui's are in sRGB already.
    let formats = surface.get_capabilities(&adapter).formats;
    let plain = [TextureFormat::Bgra8Unorm, TextureFormat::Rgba8Unorm];
    config.format =
        formats.into_iter().find(|format| plain.contains(format)).unwrap_or(config.format);
    config.present_mode = wgpu::PresentMode::AutoVsync;
    Ok((surface, Gpu::open_as(&adapter, info)?, config))
}

impl Screen {
    pub fn new(window: Window, display: Display) -> Result<Self> {
        let window = Arc::new(window);
        let (surface, gpu, config) = connect(&display, &window)?;
        Ok(Self {
            surface: Some(surface),
            window,
            gpu,
            display,
            config,
            configured: false,
            occluded: false,
            caption: Caption::default(),
            faults: Vec::new(),
        })
    }

    /// Takes a new device for the same window, in place of one that has failed. Returns whether it
    /// could.
    pub fn recover(&mut self) -> bool {
        self.faults.retain(|time| time.elapsed() < FAULT_MEMORY);
        self.faults.push(Instant::now());
        let pause = |_: &Error| thread::sleep(RECONNECTION_PAUSE);
        self.faults.len() < MAX_FAULTS
            && (0..RECONNECTIONS).any(|_| self.reconnect().inspect_err(pause).is_ok())
    }

    fn reconnect(&mut self) -> Result<()> {
        // A window has one swap chain at a time.
        (self.surface, self.configured) = (None, false);
        let (surface, gpu, config) = connect(&self.display, &self.window)?;
        (self.surface, self.gpu, self.config) = (Some(surface), gpu, config);
        Ok(())
    }

    /// The device, unless it can only draw.
    pub fn compute_device(&self) -> Option<Arc<Gpu>> {
        self.gpu.runs_kernels.then(|| Arc::clone(&self.gpu))
    }

    pub fn set_caption(&mut self, caption: Caption) {
        if self.caption != caption {
            host::show_caption(&self.window, &self.caption, &caption);
            self.caption = caption;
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
        Duration::from_secs(1000)
            / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(host::UNKNOWN_REFRESH_MILLIHERTZ)
    }

    /// The texture for the next frame, or `None` if this frame is to be skipped.
    pub fn acquire(&mut self) -> Result<Option<wgpu::SurfaceTexture>> {
        let [width, height] = self.size();
        if width == 0 || height == 0 {
            return Ok(None);
        }
        if self.surface.is_none() {
            self.surface = self.display.instance.create_surface(Arc::clone(&self.window)).ok();
        }
        let Some(surface) = &self.surface else {
            return Ok(None);
        };
        if !self.configured || [self.config.width, self.config.height] != [width, height] {
            (self.config.width, self.config.height) = (width, height);
            // The window can change or vanish while this runs. That is not a device failure.
            let scope = self.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            surface.configure(&self.gpu.device, &self.config);
            self.configured = thread::block_on(scope.pop()).is_none();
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
