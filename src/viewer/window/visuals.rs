//! The colours and sizes of all that egui draws. Sizes are in points.

use egui::epaint::text::{FontInsert, FontPriority, InsertFontFamily};
use egui::{Color32, CornerRadius, FontData, FontFamily, Stroke, TextStyle, Visuals, vec2};

use crate::render::theme::Theme;
use crate::rule::colour::Colour;

pub(super) const PADDING: f32 = 10.0;

pub(super) const PANEL: Color32 = Color32::from_rgb(24, 29, 41);
pub(super) const INSET: Color32 = Color32::from_rgb(15, 19, 28);
pub(super) const BORDER: Color32 = Color32::from_rgb(52, 61, 82);
pub(super) const TEXT: Color32 = Color32::from_rgb(226, 232, 240);
pub(super) const MUTED: Color32 = Color32::from_rgb(148, 160, 182);
pub(super) const ERROR: Color32 = Color32::from_rgb(255, 150, 140);
pub(super) const ACCENT: Color32 = opaque(Theme::DEFAULT.alive);

pub(super) const fn opaque([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn install(context: &egui::Context) {
    // The colour picker's button needs U+1F4CB, and the web page has no emoji fonts.
    let sign = FontData::from_static(include_bytes!("copy-sign.ttf"));
    let place =
        InsertFontFamily { family: FontFamily::Proportional, priority: FontPriority::Lowest };
    context.add_font(FontInsert::new("copy sign", sign, vec![place]));
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| {
        options.zoom_with_keyboard = false;
        // After a drag on the world, keys are commands again.
        options.input_options.surrender_focus_on = egui::SurrenderFocusOn::Presses;
    });
    context.global_style_mut(|style| {
        // Animations would keep a paused window awake.
        (style.animation_time, style.scroll_animation) =
            (0.0, egui::style::ScrollAnimation::none());
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(6.0, 7.0);
        style.spacing.button_padding = vec2(7.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.scroll = egui::style::ScrollStyle::solid();
        for (kind, points) in [(TextStyle::Small, 11.5), (TextStyle::Heading, 16.0)] {
            style.text_styles.entry(kind).and_modify(|font| font.size = points);
        }
        paint(&mut style.visuals);
    });
}

fn paint(visuals: &mut Visuals) {
    (visuals.panel_fill, visuals.window_fill, visuals.extreme_bg_color) = (PANEL, PANEL, INSET);
    (visuals.window_stroke, visuals.weak_text_color) = (Stroke::new(1.0, BORDER), Some(MUTED));
    (visuals.window_shadow, visuals.popup_shadow) = (egui::Shadow::NONE, egui::Shadow::NONE);
    visuals.selection.bg_fill = Color32::from_rgb(38, 104, 84);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.slider_trailing_fill = true;
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (look, fill) in [
        (&mut widgets.noninteractive, PANEL),
        (&mut widgets.inactive, Color32::from_rgb(42, 50, 69)),
        (&mut widgets.hovered, Color32::from_rgb(58, 69, 94)),
        (&mut widgets.active, Color32::from_rgb(72, 85, 115)),
        (&mut widgets.open, BORDER),
    ] {
        (look.bg_fill, look.weak_bg_fill, look.fg_stroke.color) = (fill, fill, TEXT);
        (look.corner_radius, look.expansion) = (CornerRadius::same(4), 0.0);
    }
    widgets.noninteractive.bg_stroke.color = BORDER;
}
