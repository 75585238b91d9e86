//! The status bar and the help, drawn with egui.

use egui::{Align2, Color32, FontId, Pos2, Rect, Vec2, pos2, vec2};
use num_bigint::BigUint;
use num_traits::FromPrimitive;

use super::commands::HELP;
use super::numbers::readable;
use super::pointer::Tool;
use super::session::Session;
use crate::engine::gpu::device::Gpu;
use crate::geometry::Grid;
use crate::render::camera::Camera;
use crate::render::theme::Theme;

/// Sizes are in points.
const LINE_HEIGHT: f32 = 20.0;
const PADDING: f32 = 10.0;
pub(super) const BAR_HEIGHT: f32 = 2.0 * LINE_HEIGHT + PADDING;

const LEAST_TEXT_SCALE: f32 = 0.6;

const PANEL: Color32 = Color32::from_rgb(24, 29, 41);
const TEXT: Color32 = Color32::from_rgb(226, 232, 240);
const QUIET: Color32 = Color32::from_rgb(148, 160, 182);
const ACCENT: Color32 = {
    let [red, green, blue] = Theme::DEFAULT.alive;
    Color32::from_rgb(red, green, blue)
};

pub(super) struct Status {
    pub progress: String,
    setting: String,
    hint: &'static str,
    pub title: String,
}

impl Status {
    pub fn new(session: &Session, camera: &Camera, follows: bool, tool: Tool, gpu: &Gpu) -> Self {
        let world = session.world();
        let generation = readable(world.generation_big());
        let population = match session.population() {
            Some((count, true)) => readable(count),
            Some((count, false)) => format!("~{}", readable(count)),
            None => "~".to_owned(),
        };
        let speed = session.speed();
        let rounded = |number: f64| readable(&BigUint::from_f64(number).unwrap_or_default());
        let pace = match session.falls_short() {
            _ if let Some(notice) = session.notice() => format!("stopped: {notice}"),
            _ if !session.is_running() => format!("paused, {speed}"),
            Some(reached) if reached < 10.0 => format!("{speed} (reaching {reached:.1})"),
            Some(reached) => format!("{speed} (reaching {})", rounded(reached)),
            None => speed.to_string(),
        };
        let zoom = match camera.scale() {
            scale if scale >= 1.0 => format!("{} px/cell", (scale * 10.0).round() / 10.0),
            scale if scale < 1e-3 => format!("{} cells/px", rounded(1.0 / scale)),
            scale => format!("{} cells/px", (10.0 / scale).round() / 10.0),
        };
        let zoom = if follows { format!("{zoom}, auto-fit") } else { zoom };
        let seed = session.seed().map(|seed| format!("   seed {seed}")).unwrap_or_default();
        let software = if gpu.is_software() { ", a software adapter" } else { "" };
        let (rule, grid, engine) = (world.rule(), world.grid(), world.engine());
        let grid = if grid == Grid::PLANE { "infinite plane".to_owned() } else { grid.to_string() };
        // Window managers are slow to take a title, so a running world's does not count along.
        let state = match session.is_running() {
            true => "running".to_owned(),
            false => format!("paused at generation {generation}, population {population}"),
        };
        Self {
            progress: format!("generation {generation:<11} population {population:<13} {pace}"),
            setting: format!(
                "{rule}   {grid}{seed}   {zoom}   {engine} engine   {}{software}",
                gpu.info.name
            ),
            hint: match tool {
                Tool::Move => "drag pans, right drag draws, H for help",
                Tool::Draw => "drag draws, right drag pans, H for help",
            },
            title: format!("toruslife: {rule}, {state}"),
        }
    }
}

pub(super) struct Hud {
    context: egui::Context,
    renderer: egui_wgpu::Renderer,
    pub shows_help: bool,
}

impl Hud {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let renderer = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        Self { context: egui::Context::default(), renderer, shows_help: false }
    }

    /// Draws over what `pass` has drawn. `uploads` must be submitted before the pass.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        uploads: &mut wgpu::CommandEncoder,
        pass: &mut wgpu::RenderPass<'static>,
        screen: &egui_wgpu::ScreenDescriptor,
        status: &Status,
    ) {
        let size =
            Vec2::from(screen.size_in_pixels.map(|side| side as f32)) / screen.pixels_per_point;
        let area = Rect::from_min_size(Pos2::ZERO, size);
        let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(screen.pixels_per_point);
        let mut output = self.context.run_ui(input, |ui| {
            paint_bar(ui.painter(), area, status);
            if self.shows_help {
                paint_help(ui.painter(), area);
            }
        });
        for (id, deltas) in output.textures_delta.set.drain() {
            deltas
                .iter()
                .for_each(|delta| self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta));
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        let shapes = self.context.tessellate(output.shapes, output.pixels_per_point);
        self.renderer.update_buffers(&gpu.device, &gpu.queue, uploads, &shapes, screen);
        self.renderer.render(pass, &shapes, screen);
    }
}

fn paint_bar(painter: &egui::Painter, area: Rect, status: &Status) {
    let bar = area.with_min_y(area.bottom() - BAR_HEIGHT);
    painter.rect_filled(bar, 0.0, PANEL);
    let [first, second] = [-0.5, 0.5].map(|line| bar.center().y + line * LINE_HEIGHT);
    let line = |text: &str, y: f32, points: f32, colour: Color32| {
        let width =
            painter.layout_no_wrap(text.to_owned(), FontId::monospace(points), colour).size().x;
        let font = FontId::monospace(points * shrinkage(width, area.width() - 2.0 * PADDING));
        painter.text(pos2(PADDING, y), Align2::LEFT_CENTER, text, font, colour)
    };
    let progress = line(&status.progress, first, 14.0, TEXT);
    line(&status.setting, second, 12.0, QUIET);
    let hint = painter.layout_no_wrap(status.hint.to_owned(), FontId::monospace(12.0), ACCENT);
    let corner = pos2(bar.right() - PADDING - hint.size().x, first - hint.size().y / 2.0);
    if corner.x > progress.right() + PADDING {
        painter.galley(corner, hint, ACCENT);
    }
}

/// The factor that makes text fit its room, as long as it stays readable.
fn shrinkage(size: f32, room: f32) -> f32 {
    // Each size of a font takes its own room in egui's atlas.
    ((room / size * 20.0).floor() / 20.0).clamp(LEAST_TEXT_SCALE, 1.0)
}

fn paint_help(painter: &egui::Painter, area: Rect) {
    let lay_out = |scale: f32| {
        let column = |lines: &[&str], colour: Color32| {
            let format = egui::TextFormat {
                line_height: Some((scale * LINE_HEIGHT).floor()),
                ..egui::TextFormat::simple(FontId::monospace(scale * 13.0), colour)
            };
            painter.layout_job(egui::text::LayoutJob::single_section(lines.join("\n"), format))
        };
        let (keys, meanings): (Vec<&str>, Vec<&str>) = HELP.iter().copied().unzip();
        let (keys, meanings) = (column(&keys, ACCENT), column(&meanings, TEXT));
        let second_column = vec2(keys.size().x + scale * 3.0 * PADDING, 0.0);
        (keys, meanings, second_column)
    };
    let (_, meanings, second_column) = lay_out(1.0);
    let size = meanings.size() + second_column;
    let room = area.size() - vec2(0.0, BAR_HEIGHT) - Vec2::splat(2.0 * PADDING);
    let (keys, meanings, second_column) =
        lay_out(shrinkage(size.x, room.x).min(shrinkage(size.y, room.y)));
    let middle = area.center() - vec2(0.0, BAR_HEIGHT / 2.0);
    let text = Rect::from_center_size(middle, meanings.size() + second_column);
    painter.rect_filled(text.expand(2.0 * PADDING), 8.0, PANEL);
    painter.galley(text.min, keys, ACCENT);
    painter.galley(text.min + second_column, meanings, TEXT);
}
