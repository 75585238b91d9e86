//! Tools, the brush, and what can be done with a selection or a paste.

use std::sync::Arc;

use egui::{
    Button, Color32, ColorImage, ComboBox, DragValue, Id, Rect, Slider, TextureHandle, Ui, vec2,
};

use super::widgets::{Form, action, border, named, remark, share_of_row, title};
use crate::pattern::clip::{PasteMode, Transform};
use crate::render::colours::Colours;
use crate::render::icons::IconSheet;
use crate::rule::colour::state_of;
use crate::viewer::control::commands::Tool;
use crate::viewer::control::commands::{Anchor, Command, Editing, Pasting, Selecting, Time};
use crate::viewer::grid::look_ahead::PREVIEW_STEPS;
use crate::viewer::window::visuals::opaque;
use crate::world::brush::MAX_BRUSH;

/// Further states are chosen by number.
const MAX_SWATCHES: u32 = 32;

/// In points, as the side of a cell.
const ICON_SIDE: f32 = 16.0;

pub(super) fn show(ui: &mut Ui, form: &mut Form) {
    let (controller, settings) = (form.controller, form.controller.editor.settings);
    let tool = |tool: Tool, key: &'static str| {
        action(format!("{tool:?}"), key, Editing::Use(tool)).chosen(settings.tool == tool)
    };
    form.buttons(
        ui,
        [
            tool(Tool::Pan, "F5"),
            tool(Tool::Select, "F4"),
            tool(Tool::Pick, "F3: take the state of a cell"),
        ],
    );
    form.buttons(ui, [tool(Tool::Draw, "F2"), tool(Tool::Line, "F8"), tool(Tool::Rectangle, "F9")]);
    let mut width = settings.brush;
    let brush = Slider::new(&mut width, 1..=MAX_BRUSH).logarithmic(true);
    if named(ui, "Brush", |ui| ui.add(brush).on_hover_text("{ and }").changed()) {
        form.send(Editing::SetBrush(width));
    }
    choose_state(ui, form);
    let has_history = controller.has_history_rule();
    let history = action(
        "LifeHistory",
        "Alt+H, and Alt+J to switch back",
        Editing::KeepHistory(!has_history),
    );
    let clear = action("Clear envelope", "Alt+E", Editing::ClearEnvelope).enabled(has_history);
    form.buttons(ui, [history.chosen(has_history), clear]);
    show_selection(ui, form);
    show_paste(ui, form);
}

fn show_selection(ui: &mut Ui, form: &mut Form) {
    title(ui, "Selection");
    let (has_selection, floats) =
        (form.controller.editor.selection.is_some(), form.controller.is_pasting());
    let selected = |name: &str, key: &'static str, command: Command| {
        action(name, key, command).enabled(has_selection)
    };
    let either = |name: &str, key: &'static str, command: Editing| {
        action(name, key, command).enabled(has_selection || floats)
    };
    form.buttons(
        ui,
        [
            action("All", "A", Selecting::All),
            selected("Shrink", "Alt+S", Selecting::Shrink.into()),
            selected("Cut", "Ctrl+X", Selecting::Cut.into()),
            selected("Copy", "Ctrl+C", Selecting::Copy.into()),
        ],
    );
    form.buttons(
        ui,
        [
            either("Flip X", "X: left to right", Editing::Transform(Transform::LeftToRight)),
            either("Flip Y", "Y: top to bottom", Editing::Transform(Transform::TopToBottom)),
            either("Turn <", "<: anticlockwise", Editing::Transform(Transform::Anticlockwise)),
            either("Turn >", ">: clockwise", Editing::Transform(Transform::Clockwise)),
        ],
    );
    form.buttons(
        ui,
        [
            either("Advance", "Ctrl+Space: only these cells, by a generation", Editing::Advance),
            selected("Advance outside", "Shift+Space", Selecting::AdvanceOutside.into()),
        ],
    );
    form.buttons(
        ui,
        [
            selected("Clear", "Delete", Editing::Clear.into()),
            selected("Fill", "5: at random", Editing::RandomFill.into()),
            action("Undo", "Z", Time::Undo),
            action("Redo", "Shift+Z", Time::Redo),
        ],
    );
    remark(ui, "Drag a selection to move it, or nudge it with Ctrl+arrows.");
}

fn show_paste(ui: &mut Ui, form: &mut Form) {
    title(ui, "Paste");
    let before = form.controller.editor.settings.paste;
    let mut options = before;
    ui.horizontal(|ui| {
        let size = share_of_row(ui, PasteMode::ALL.len());
        for mode in PasteMode::ALL {
            let button = Button::new(format!("{mode:?}")).selected(mode == options.mode);
            if ui.add_sized(size, button).on_hover_text("Shift+M: the next mode").clicked() {
                options.mode = mode;
            }
        }
    });
    named(ui, "Anchor", |ui| {
        ComboBox::from_id_salt("anchor").selected_text(options.anchor.name()).show_ui(ui, |ui| {
            for anchor in Anchor::ALL {
                ui.selectable_value(&mut options.anchor, anchor, anchor.name());
            }
        });
    });
    named(ui, "Preview", |ui| {
        let slider = Slider::new(
            &mut options.preview_generations,
            0..=PREVIEW_STEPS[PREVIEW_STEPS.len() - 1],
        );
        ui.add(slider.logarithmic(true)).on_hover_text("Generations ahead; PageUp and PageDown");
    });
    let stamping = action("Keep floating", "Shift+V: paste several times", Pasting::Stamping);
    let paste = action("Paste", "V", Command::PASTE).chosen(form.controller.is_pasting());
    form.buttons(ui, [paste, stamping.chosen(options.is_stamping)]);
    if options != before {
        form.send(Pasting::SetOptions(options));
    }
}

fn choose_state(ui: &mut Ui, form: &mut Form) {
    let (controller, rule) = (form.controller, form.controller.world().rule());
    let (colours, chosen) =
        (Colours::of(rule, controller.view.style.colours()), controller.editor.state);
    let mut state = chosen;
    let icons = (controller.view.style.icons && colours.icons.is_some())
        .then(|| icon_texture(ui, &colours));
    named(ui, "State", |ui| {
        if rule.is_rainbow() {
            let mut colour = colours.of_state(state);
            if ui.color_edit_button_srgb(&mut colour).changed() {
                state = state_of(colour);
            }
        } else {
            ui.add(DragValue::new(&mut state).range(0..=rule.states() - 1))
                .on_hover_text("( and )");
        }
        ui.horizontal_wrapped(|ui| {
            ui.spacing_mut().item_spacing = vec2(3.0, 3.0);
            for one in rule.drawing_states().take(MAX_SWATCHES as usize) {
                let ground = colours.of_state(if icons.is_some() { 0 } else { one });
                let swatch = Button::new("").fill(opaque(ground));
                let swatch = swatch.stroke(border(one == chosen)).min_size(vec2(20.0, 20.0));
                let swatch = ui.add(swatch).on_hover_text(controller.state_name(one));
                if let Some((sheet, texture)) = icons.as_deref() {
                    let [first, last] = sheet.place_of(one).map(Into::into);
                    let place =
                        Rect::from_center_size(swatch.rect.center(), vec2(ICON_SIDE, ICON_SIDE));
                    ui.painter().image(
                        texture.id(),
                        place,
                        Rect::from_min_max(first, last),
                        Color32::WHITE,
                    );
                }
                if swatch.clicked() {
                    state = one;
                }
            }
        });
    });
    if let Some(name) = rule.state_name(chosen).filter(|_| rule.states() > 2) {
        remark(ui, format!("Drawing: {name}"));
    }
    if state != chosen {
        form.send(Editing::SetState(state));
    }
}

/// It is kept until the rule or the colours change.
fn icon_texture(ui: &Ui, colours: &Colours) -> Arc<(IconSheet, TextureHandle)> {
    let (id, scale) = (Id::unique("icons"), f64::from(ICON_SIDE * ui.pixels_per_point()));
    let kept: Option<Arc<(IconSheet, TextureHandle)>> = ui.data(|data| data.get_temp(id));
    kept.filter(|kept| kept.0.suits(colours, scale)).unwrap_or_else(|| {
        let sheet = IconSheet::new(colours, scale);
        let image =
            ColorImage::from_rgb(sheet.size.map(|side| side as usize), sheet.pixels.as_flattened());
        let new = Arc::new((sheet, ui.ctx().load_texture("icons", image, Default::default())));
        ui.data_mut(|data| data.insert_temp(id, Arc::clone(&new)));
        new
    })
}
