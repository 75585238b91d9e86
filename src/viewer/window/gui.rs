//! Runs egui: its input, its passes and its drawing.

use egui::{Order, ViewportId, pos2};
use winit::event::WindowEvent;

use super::screen::Screen;
use super::visuals;
use super::{host, palette};
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::platform::Instant;
use crate::render::view::ScreenPass;

/// What egui shows for the first time needs a few passes to find its size. Each is far quicker than
/// a frame.
pub(super) const MAX_PASSES: u32 = 4;

pub(super) struct Gui {
    pub state: egui_winit::State,
    pub renderer: egui_wgpu::Renderer,
    /// Accumulated over the passes since the last frame.
    output: egui::FullOutput,
    /// When egui has more to show.
    pub next_change: Option<Instant>,
    /// What the text field held that was last clicked.
    clicked_text: String,
}

impl Gui {
    pub fn new(screen: &Screen) -> Self {
        let (context, device) = (egui::Context::default(), &screen.gpu.device);
        visuals::install(&context);
        let max_side = Some(device.limits().max_texture_dimension_2d as usize);
        Self {
            state: egui_winit::State::new(
                context,
                ViewportId::ROOT,
                &screen.window,
                None,
                None,
                max_side,
            ),
            renderer: egui_wgpu::Renderer::new(device, screen.format(), Default::default()),
            output: egui::FullOutput::default(),
            next_change: None,
            clicked_text: String::new(),
        }
    }

    pub fn take(&mut self, screen: &Screen, event: &WindowEvent) {
        // Whether a frame follows is decided by the caller, which knows where the pointer is.
        let _ = self.state.on_window_event(&screen.window, event);
    }

    /// Into the text field that has the focus.
    pub fn paste(&mut self) {
        let text = host::read_clipboard(&mut self.state);
        self.state.egui_input_mut().events.extend(text.map(egui::Event::Paste));
    }

    /// After a finger has tapped this pixel, lets the host ask for the text of a field there.
    pub fn offer_typing(&mut self, [x, y]: [f64; 2]) {
        let context = self.state.egui_ctx();
        let point = pos2(x as f32, y as f32) / context.pixels_per_point();
        let focused =
            context.memory(|memory| memory.focused()).filter(|_| context.text_edit_focused());
        let field =
            focused.and_then(|id| context.read_response(id)).filter(|it| it.rect.contains(point));
        if let Some(text) = field.and_then(|_| host::ask_for_text(&self.clicked_text)) {
            let (key, modifiers) = (egui::Key::A, egui::Modifiers::COMMAND);
            let select_all = egui::Event::Key {
                key,
                physical_key: None,
                pressed: true,
                repeat: false,
                modifiers,
            };
            self.state.egui_input_mut().events.extend([select_all, egui::Event::Text(text)]);
        }
    }

    /// Whether another pass would show no more for now.
    pub fn is_settled(&self) -> bool {
        self.next_change.is_none_or(|time| time > Instant::now())
    }

    /// Whether a text field, a list or the colour picker is waiting for keys.
    pub fn wants_keys(&self) -> bool {
        let context = self.state.egui_ctx();
        context.text_edit_focused() || egui::Popup::is_any_open(context)
    }

    /// Whether something of egui's lies over the world at this pixel, or has the pointer.
    pub fn covers(&self, [x, y]: [f64; 2]) -> bool {
        let context = self.state.egui_ctx();
        let layer = context.layer_id_at(pos2(x as f32, y as f32) / context.pixels_per_point());
        // A paste that is chosen in the palette must appear at the pointer at once.
        layer.is_some_and(|layer| layer.order != Order::Background && layer.id != palette::id())
            || context.dragged_id().is_some()
            || egui::Popup::is_any_open(context)
    }

    /// Lets the widgets see the input so far. They are drawn with the next frame.
    pub fn run_gui(&mut self, screen: &Screen, lay_out: impl FnMut(&mut egui::Ui)) {
        let input = self.state.take_egui_input(&screen.window);
        let mut output = self.state.egui_ctx().run_ui(input, lay_out);
        let events = output.platform_output.events.iter();
        if let Some(text) =
            events.filter_map(|it| it.widget_info().current_text_value.as_ref()).next_back()
        {
            self.clicked_text.clone_from(text);
        }
        for command in &output.platform_output.commands {
            if let egui::OutputCommand::CopyText(text) = command {
                host::write_clipboard(&mut self.state, text.clone());
            }
        }
        self.state
            .handle_platform_output(&screen.window, std::mem::take(&mut output.platform_output));
        let delay = output.viewport_output.get(&ViewportId::ROOT).map(|root| root.repaint_delay);
        self.next_change = delay.and_then(|delay| Instant::now().checked_add(delay));
        self.output.append(output);
    }

    /// Shows a frame: what `draw_world` draws, and egui's part over it.
    pub fn present(
        &mut self,
        screen: &Screen,
        frame: wgpu::SurfaceTexture,
        draw_world: impl FnOnce(&mut ScreenPass),
    ) -> Result<()> {
        let gpu = &screen.gpu;
        gpu.check()?;
        let (mut uploads, mut encoder) = (gpu.encoder("panel"), gpu.encoder("frame"));
        // This is the ground of the bars and the panel. A software adapter clears far faster than it
        // fills.
        let [red, green, blue, _] = visuals::PANEL.to_array();
        let mut pass = ScreenPass::onto(&frame.texture, &mut encoder, [red, green, blue]);
        draw_world(&mut pass);
        self.draw(gpu, &mut uploads, &mut pass);
        drop(pass);
        gpu.queue.submit([uploads.finish(), encoder.finish()]);
        screen.present(frame);
        // Otherwise this frame's time would be taken for that of the next slice of stepping.
        gpu.wait()
    }

    /// `uploads` must be submitted before the pass.
    fn draw(&mut self, gpu: &Gpu, uploads: &mut wgpu::CommandEncoder, pass: &mut ScreenPass) {
        let mut output = std::mem::take(&mut self.output);
        for (id, deltas) in output.textures_delta.set.drain() {
            for delta in &deltas {
                self.renderer.update_texture(&gpu.device, &gpu.queue, id, delta);
            }
        }
        output.textures_delta.free.drain().for_each(|id| self.renderer.free_texture(&id));
        let pixels_per_point = output.pixels_per_point;
        let shapes = self.state.egui_ctx().tessellate(output.shapes, pixels_per_point);
        let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: pass.size, pixels_per_point };
        self.renderer.update_buffers(&gpu.device, &gpu.queue, uploads, &shapes, &screen);
        self.renderer.render(&mut pass.inner, &shapes, &screen);
    }
}

impl Drop for Gui {
    fn drop(&mut self) {
        // egui asserts that no texture update is dropped unused.
        self.output.textures_delta.clear();
    }
}
