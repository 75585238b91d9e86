//! An overview of the whole world, with the view marked on it. It uses at most a tenth of the time.

use std::sync::Arc;
use std::time::Duration;

use egui::emath::GuiRounding;
use egui::{Color32, Pos2, Rect, Sense, Stroke, StrokeKind, TextureId, Ui, Vec2, pos2};
use wgpu::TextureUsages;

use super::visuals::INSET;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::platform::Instant;
use crate::render::Renderer;
use crate::render::camera::Camera;
use crate::render::style::{Colouring, Style};
use crate::render::view::ScreenPass;
use crate::viewer::control::commands::{Command, View};
use crate::viewer::grid::GridController;
use crate::viewer::grid::preview::outlines;

/// In points.
pub(super) const SIZE: Vec2 = Vec2::new(300.0, 190.0);

const IDLE_FACTOR: u32 = 9;
const MIN_IDLE: Duration = Duration::from_millis(200);
const MAX_SCALE: f64 = 4.0;

/// What a picture depends on: the cells' revision, the style and the size.
type CacheKey = (u64, Style, [u32; 2]);

pub(super) struct Minimap {
    gpu: Arc<Gpu>,
    /// Created for the first picture.
    renderer: Option<Renderer>,
    in_progress: Option<Camera>,
    shown: Option<(TextureId, Camera)>,
    /// The keys of the newest picture, and of the one that the panel last asked for.
    cache_key: Option<CacheKey>,
    wanted: Option<CacheKey>,
    next_slice: Instant,
}

impl Minimap {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        let (gpu, next_slice) = (Arc::clone(gpu), Instant::now());
        Self {
            gpu,
            renderer: None,
            in_progress: None,
            shown: None,
            cache_key: None,
            wanted: None,
            next_slice,
        }
    }

    /// For another tab, whose revisions say nothing about the picture.
    pub fn forget(&mut self, textures: &mut egui_wgpu::Renderer) {
        self.shown.take().inspect(|(old, _)| textures.free_texture(old));
        *self = Self::new(&self.gpu);
    }

    /// Stops updates until it is shown again.
    pub fn hide(&mut self) {
        self.wanted = None;
    }

    pub fn next_work(&self) -> Option<Instant> {
        let has_work = self.in_progress.is_some() || self.wanted != self.cache_key;
        (has_work && self.wanted.is_some()).then_some(self.next_slice)
    }

    /// Works for about a time slice. Returns whether there is a new picture.
    pub fn work(
        &mut self,
        controller: &GridController,
        textures: &mut egui_wgpu::Renderer,
    ) -> Result<bool> {
        let (Some((_, style, pixels)), world) = (self.wanted, controller.world()) else {
            return Ok(false);
        };
        let (started, gpu) = (Instant::now(), &self.gpu);
        let renderer = self.renderer.get_or_insert_with(|| Renderer::new(gpu, world.rule(), style));
        renderer.restyle(world.rule(), style);
        let camera = match self.in_progress.take().filter(|_| renderer.is_busy()) {
            Some(camera) => camera,
            None => {
                self.cache_key = self.wanted;
                let mut camera = Camera::new(world.grid(), style.lattice(world.rule()), pixels);
                if world.grid().is_finite() {
                    camera.crop_to_world();
                } else {
                    world.bounds()?.inspect(|bounds| camera.fit(bounds, MAX_SCALE));
                }
                renderer.begin_map(&camera, world).map(|()| camera)?
            }
        };
        renderer.continue_map(world)?;
        let rest = if controller.is_running() { IDLE_FACTOR } else { 0 };
        self.next_slice = Instant::now() + started.elapsed() * rest;
        if renderer.is_busy() {
            self.in_progress = Some(camera);
            return Ok(false);
        }
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let texture =
            gpu.texture("minimap", camera.pixels(), wgpu::TextureFormat::Rgba8Unorm, usage);
        let mut encoder = gpu.encoder("minimap");
        renderer.draw(&mut ScreenPass::onto(&texture, &mut encoder, [0; 3]), &camera);
        gpu.submit(encoder);
        let view = texture.create_view(&Default::default());
        let id = textures.register_native_texture(&gpu.device, &view, wgpu::FilterMode::Nearest);
        self.shown.replace((id, camera)).inspect(|(old, _)| textures.free_texture(old));
        self.next_slice = self.next_slice.max(started + MIN_IDLE);
        Ok(true)
    }

    /// A click or a drag moves the view.
    pub fn show(&mut self, ui: &mut Ui, controller: &GridController) -> Option<Command> {
        let size = SIZE.min(Vec2::new(ui.available_width(), SIZE.y));
        let (place, response) = ui.allocate_exact_size(size, Sense::click_and_drag());
        let style = Style {
            colouring: Colouring::State,
            grid_lines: false,
            icons: false,
            ..controller.view.style
        };
        let pixels = <[f32; 2]>::from(size * ui.pixels_per_point()).map(|side| side.round() as u32);
        self.wanted = Some((controller.history().revision(), style, pixels));
        let (id, camera) =
            self.shown.as_ref().filter(|(_, camera)| camera.grid() == controller.world().grid())?;
        let [width, height] = camera.viewport().map(|side| side as f32 / ui.pixels_per_point());
        let picture = Rect::from_center_size(place.center(), Vec2::new(width, height));
        let (picture, zoom) =
            (picture.round_to_pixels(ui.pixels_per_point()), ui.pixels_per_point());
        ui.painter().rect_filled(place, 0.0, INSET);
        let painter = ui.painter_at(picture);
        painter.image(*id, picture, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);

        for outline in outlines(camera, &controller.view.camera.seen()) {
            let [first, _, last, _] =
                outline.map(|[x, y]| picture.min + Vec2::new(x as f32, y as f32) / zoom);
            let view = Rect::from_two_pos(first, last);
            let view = Rect::from_center_size(view.center(), view.size().max(Vec2::splat(5.0)));
            for (width, colour) in [(3.0, Color32::BLACK), (1.0, Color32::WHITE)] {
                painter.rect_stroke(view, 0.0, Stroke::new(width, colour), StrokeKind::Middle);
            }
        }

        let pixel = (picture.clamp(response.interact_pointer_pos()?) - picture.min) * zoom;
        Some(View::CentreOn(camera.position_at([pixel.x.into(), pixel.y.into()])).into())
    }
}
