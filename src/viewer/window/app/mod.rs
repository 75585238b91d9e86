//! Shares one thread among input, stepping and drawing, each in short slices.

mod canvas;
mod events;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use winit::event::WindowEvent;
use winit::event_loop::ControlFlow;
use winit::keyboard::ModifiersState;

use super::dialogs::Dialogs;
use super::gui::{Gui, MAX_PASSES};
use super::host::Caption;
use super::layout::{Layout, is_compact};
use super::minimap::Minimap;
use super::panel::Panel;
use super::screen::{RETRY, Screen};
use super::touch::Touches;
use super::{bars, overlays, palette, panes, status_bar, toolbar};
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::folders;
use crate::platform::Instant;
use crate::render::camera::MAX_SCALE;
use crate::render::style::Colouring;
use crate::viewer::control::Controller;
use crate::viewer::control::actions::Front;
use crate::viewer::control::builder::AppBuilder;
use crate::viewer::control::commands::TabId;
use crate::viewer::control::state::ZoomLimits;
use crate::viewer::workspace::{Capture, Input, Workspace};
use canvas::Canvas;

type Canvases = FxHashMap<TabId, Canvas>;

/// The largest cells have the same size in points on any screen.
fn zoom_limits(screen: &Screen, layout: &Layout) -> ZoomLimits {
    let [fit, launch] =
        [32.0, 24.0].map(|points| (points * screen.window.scale_factor()).round().min(MAX_SCALE));
    // A phone's pixels are too small to see.
    let sharp =
        if is_compact(layout.window) { screen.window.scale_factor().round().max(1.0) } else { 1.0 };
    ZoomLimits { fit, launch, cropped: [0.5, sharp], hover: 2.0 }
}

fn canvas_of<'a>(
    all: &'a mut Canvases,
    gpu: &Arc<Gpu>,
    id: TabId,
    controller: &dyn Controller,
) -> &'a mut Canvas {
    all.entry(id).or_insert_with(|| Canvas::new(gpu, controller))
}

/// The panes as one picture. See `Canvas::capture`.
fn capture(
    workspace: &Workspace,
    canvases: &mut Canvases,
    gpu: &Arc<Gpu>,
    is_exact: bool,
) -> Result<Capture> {
    let parts = workspace.shown().filter_map(|(_, tab)| {
        let controller = tab.controller()?;
        Some(canvas_of(canvases, gpu, tab.id, controller).capture(controller, is_exact))
    });
    Ok(Capture::side_by_side(&parts.collect::<Result<Vec<_>>>()?))
}

pub(super) struct App {
    workspace: Workspace,
    /// The count of the workspace's changes, and its active tab, as last seen.
    seen: (u64, TabId),
    modifiers: ModifiersState,
    cursor: Option<[f64; 2]>,
    /// What the workspace was last told of the cursor.
    pointer: Option<[f64; 2]>,
    touches: Touches,
    canvases: Canvases,
    gui: Gui,
    panel: Panel,
    dialogs: Dialogs,
    pub screen: Screen,
    is_closing: bool,
    wants_frame: bool,
    frame_requested: bool,
    next_frame: Instant,
    frame_interval: Duration,
    last_glide: Instant,
    tell: fn(&str),
}

impl App {
    pub fn new(builder: AppBuilder, screen: Screen, front: Front) -> Result<Self> {
        let (now, panel, AppBuilder { tell, reopens, .. }) =
            (Instant::now(), Panel::new(&screen, front), &builder);
        let (tell, reopens, layout) =
            (*tell, *reopens, Layout::new(&screen, front, panel.is_shown, 1));
        let controller = builder.build(
            zoom_limits(&screen, &layout),
            layout.world_size,
            screen.compute_device(),
        )?;
        let folder = folders::data().filter(|_| front != Front::Embed);
        Ok(Self {
            workspace: Workspace::new(controller, front, folder, reopens),
            seen: (0, 0),
            modifiers: ModifiersState::default(),
            cursor: None,
            pointer: None,
            touches: Touches::default(),
            canvases: Canvases::default(),
            gui: Gui::new(&screen),
            panel,
            dialogs: Dialogs::default(),
            is_closing: false,
            wants_frame: true,
            frame_requested: false,
            next_frame: now,
            frame_interval: screen.frame_interval(),
            last_glide: now,
            tell,
            screen,
        })
    }

    /// Returns `None` if the device failed during the work, and has been replaced.
    pub fn with_device_recovery<T>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        // egui's renderer panics if it gets no buffer from a device that is lost.
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        match (self.screen.gpu.check(), outcome) {
            (Err(fault), _) if self.screen.recover() => {
                let message = format!("{fault}\ncontinuing with a new device");
                (self.tell)(&message);
                self.workspace.change_device(self.screen.compute_device().as_ref(), &message);
                self.reset_renderers();
                Ok(None)
            }
            (Err(fault), _) => Err(fault),
            (Ok(()), Ok(outcome)) => outcome.map(Some),
            (Ok(()), Err(panic)) => resume_unwind(panic),
        }
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing
    }

    pub fn close(&mut self) -> Result<()> {
        let messages = self.workspace.close()?;
        messages.iter().for_each(|message| (self.tell)(message));
        Ok(())
    }

    /// Does one slice of work between events, and says when to come back.
    pub fn work(&mut self) -> ControlFlow {
        self.serve_workspace();
        let is_due = |time: Option<Instant>| time.is_some_and(|time| time <= Instant::now());
        if is_due(self.frame_time()) {
            self.screen.window.request_redraw();
            self.frame_requested = true;
        } else if let Some(id) = self.tab_being_mapped() {
            if let Some((canvas, controller)) =
                self.canvases.get_mut(&id).zip(self.workspace.controller_mut(id))
            {
                canvas.continue_map(controller);
                self.wants_frame |= !canvas.is_busy();
            }
        } else if is_due(self.minimap_time()) {
            let grid = self.workspace.grid();
            let worked = grid
                .map_or(Ok(false), |grid| self.panel.minimap.work(grid, &mut self.gui.renderer));
            self.wants_frame |=
                worked.map_err(|error| self.workspace.report(Err(error))).unwrap_or(true);
        } else if is_due(self.step_time()) {
            self.wants_frame |= self.workspace.step_if_due(self.shows_each_step());
        }
        // A device that is lost is replaced. One that fails silently still draws.
        if self.screen.gpu.check().is_ok()
            && let Some(message) = self.workspace.fall_back_to_cpu()
        {
            (self.tell)(&message);
            self.reset_renderers();
        }
        let busy = self.tab_being_mapped().map(|_| Instant::now());
        let times = [
            self.frame_time(),
            self.step_time(),
            self.minimap_time(),
            self.workspace.next_work(),
            busy,
        ];
        times.into_iter().flatten().min().map_or(ControlFlow::Wait, ControlFlow::WaitUntil)
    }

    pub fn handle(&mut self, event: WindowEvent) -> Result<()> {
        if !self.workspace.is_gliding() {
            self.last_glide = Instant::now() - self.frame_interval;
        }
        match event {
            WindowEvent::RedrawRequested => return self.draw_frame(),
            event => self.wants_frame |= self.handle_input(&event),
        }
        Ok(())
    }

    fn reset_renderers(&mut self) {
        self.canvases.clear();
        (self.gui, self.panel.minimap) = (Gui::new(&self.screen), Minimap::new(&self.screen.gpu));
        (self.panel.identify, self.wants_frame, self.frame_requested) =
            (Default::default(), true, false);
    }

    fn layout(&self) -> Layout {
        Layout::new(
            &self.screen,
            self.workspace.front,
            self.panel.is_shown,
            self.workspace.tabs().len(),
        )
    }

    /// Lays out all that egui shows, and sends the commands of what was clicked.
    fn run_gui(&mut self) {
        let layout = self.layout();
        let Self { workspace, gui, panel, dialogs, screen, .. } = self;
        let (status, adapter, mut commands) =
            (workspace.active_tab().status(), screen.adapter_name(), Vec::new());
        gui.run_gui(screen, |ui| {
            commands.extend(panes::show(ui, &layout, workspace));
            if workspace.front == Front::Embed {
                commands.extend(toolbar::show_embedded(
                    ui,
                    layout.status_bar(),
                    workspace,
                    &status,
                ));
                return;
            }
            status_bar::show(ui, layout.status_bar(), &status, workspace.recording());
            commands.extend(panel.show(ui, layout.panel(), workspace.controller()));
            commands.extend(bars::show_tabs(ui, layout.tab_bar(), workspace));
            let show_menus =
                if is_compact(layout.window) { toolbar::show_compact } else { bars::show_menus };
            commands.extend(show_menus(ui, layout.menu_bar(), workspace, panel.is_shown));
            commands.extend(overlays::show(ui, layout.body(), workspace, &adapter));
            commands.extend(workspace.grid().and_then(|grid| dialogs.show(ui, screen, grid)));
            commands.extend(workspace.palette.as_ref().and_then(|it| palette::show(ui, it)));
        });
        let is_unkept = workspace.awaits_backup();
        let message = workspace.controller().and_then(|it| it.view().message.as_ref());
        screen.set_caption(Caption {
            title: status.title,
            setting: status.setting,
            message: message.map(|message| message.text.clone()).unwrap_or_default(),
            is_unkept,
        });
        let had_question = self.workspace.question().is_some();
        commands.into_iter().for_each(|command| self.push(Input::Command(command)));
        if had_question && self.workspace.question().is_none() {
            // Its text field would otherwise take the next key.
            self.run_gui();
        }
        self.point();
    }

    /// The controller of each pane that has one, and its canvas once it has been drawn.
    fn shown(&self) -> impl Iterator<Item = (TabId, &dyn Controller, &Canvas)> {
        self.workspace
            .shown()
            .filter_map(|(_, tab)| Some((tab.id, tab.controller()?, self.canvases.get(&tab.id)?)))
    }

    fn tab_being_mapped(&self) -> Option<TabId> {
        self.shown().find(|(.., canvas)| canvas.is_busy()).map(|(id, ..)| id)
    }

    fn minimap_time(&self) -> Option<Instant> {
        self.panel
            .minimap
            .next_work()
            .filter(|_| self.screen.is_visible() && self.workspace.grid().is_some())
    }

    /// Age, trails and heat come from the pictures, so then each step waits for its own.
    fn shows_each_step(&self) -> bool {
        self.screen.is_visible()
            && self.shown().any(|(_, it, _)| it.view().style.colouring != Colouring::State)
    }

    fn step_time(&self) -> Option<Instant> {
        let waits =
            self.shows_each_step() && self.shown().any(|(_, it, canvas)| canvas.is_stale(it));
        // A page may embed many worlds, of which the reader sees one.
        let rests = self.workspace.front == Front::Embed && !self.screen.is_visible();
        self.workspace.next_step().filter(|_| !waits && !rests)
    }

    fn is_behind(&self) -> bool {
        self.step_time().is_some_and(|time| time <= Instant::now())
    }

    /// When to ask for the next frame. Wayland may never grant it, and stepping continues
    /// regardless.
    fn frame_time(&self) -> Option<Instant> {
        let now = (self.wants_frame || self.workspace.is_gliding()).then_some(self.next_frame);
        let is_behind = self.is_behind();
        let for_cells =
            self.shown().filter_map(|(_, it, canvas)| canvas.map_time(it, is_behind)).min();
        let times = [now, for_cells, self.workspace.next_redraw(), self.gui.next_change];
        let time = times.into_iter().flatten().min()?.max(self.next_frame);
        (!self.frame_requested && self.screen.is_visible()).then_some(time)
    }

    fn draw_frame(&mut self) -> Result<()> {
        let started = Instant::now();
        self.frame_requested = false;
        self.wants_frame = false;
        let elapsed = started - std::mem::replace(&mut self.last_glide, started);
        self.workspace.prepare_frame(elapsed);
        for _ in 0..MAX_PASSES {
            self.run_gui();
            if self.gui.is_settled() {
                break;
            }
        }
        let (is_behind, top, gpu) =
            (self.is_behind(), self.layout().world_top, Arc::clone(&self.screen.gpu));
        let Self { workspace, canvases, .. } = self;
        canvases.retain(|id, _| workspace.tab(*id).is_some());
        for pane in workspace.panes() {
            if let Some(controller) = workspace.controller_mut(pane.tab) {
                canvas_of(canvases, &gpu, pane.tab, controller)
                    .prepare(controller, started, is_behind);
            }
        }
        // A browser takes the texture back as soon as this thread waits for anything.
        let Some(frame) = self.screen.acquire()? else {
            (self.wants_frame, self.next_frame) = (true, started + RETRY);
            return Ok(());
        };
        self.gui.present(&self.screen, frame, |pass| {
            for (pane, tab) in workspace.shown() {
                pass.origin = [pane.left, top];
                canvases.get_mut(&tab.id).into_iter().for_each(|canvas| canvas.draw(pass, tab));
            }
        })?;
        // A film must not miss the last picture because its map came late.
        let is_exact = workspace.next_step().is_none();
        if let Err(error) =
            workspace.record(|workspace| capture(workspace, canvases, &gpu, is_exact))
        {
            workspace.report(Err(error));
        }
        // A slow frame leaves a moment for stepping, so that dragging does not stop the world. A
        // mosaic has no map to wait for, so its frames leave a third of the time.
        let is_a_mosaic = workspace.controller().is_some_and(|it| it.scene().world().is_none());
        let pause = if is_a_mosaic { started.elapsed() / 2 } else { self.frame_interval / 8 };
        self.next_frame = (started + self.frame_interval).max(Instant::now() + pause);
        Ok(())
    }
}
