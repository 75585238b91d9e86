//! What the selection or the whole pattern is, with a map of its cells' periods.

use egui::{
    Color32, ColorImage, Grid, Label, Rect, RichText, Sense, TextureHandle, TextureOptions, Ui,
    pos2, vec2,
};
use itertools::Itertools;

use super::widgets::{Form, action, remark, swatch, title};
use crate::analysis::identify::period_map::PeriodMap;
use crate::platform::Instant;
use crate::viewer::control::commands::Identifying;
use crate::viewer::grid::identifying::Identity;
use crate::viewer::window::visuals::{ACCENT, INSET, MUTED, opaque};

/// In points.
const MAP_HEIGHT: f32 = 140.0;
const MAX_CELL_SIDE: f32 = 14.0;

/// For the periods between 1 and the longest, from the palette of Okabe and Ito.
const COLOURS: [[u8; 3]; 6] =
    [[230, 159, 0], [86, 180, 233], [240, 228, 66], [204, 121, 167], [213, 94, 0], [0, 114, 178]];

const MAX_CODE_CHARACTERS: usize = 60;

struct MapPicture {
    /// That of the identity that it shows.
    time: Instant,
    texture: TextureHandle,
    /// The longest period first.
    legend: Vec<(u32, Color32)>,
}

#[derive(Default)]
pub(in crate::viewer::window) struct IdentifyPage {
    picture: Option<MapPicture>,
}

impl IdentifyPage {
    pub(super) fn show(&mut self, ui: &mut Ui, form: &mut Form) {
        let (controller, identifier) = (form.controller, &form.controller.identifier);
        let name = if controller.editor.selection.is_some() {
            "Identify selection"
        } else {
            "Identify pattern"
        };
        let lock =
            action("Lock on ship", "Shift+T: the camera moves with it", Identifying::LockCamera);
        form.buttons(
            ui,
            [
                action(name, "Shift+I", Identifying::Identify),
                lock.chosen(controller.is_locked_on_a_ship()),
            ],
        );
        let Some(identity) = &identifier.identity else {
            let idle = "Select an object to learn what it is. With no selection, the whole pattern is identified.";
            return remark(ui, if identifier.is_busy() { "Identifying…" } else { idle });
        };
        let code = action("Copy apgcode", "", Identifying::CopyApgcode)
            .enabled(identity.found.apgcode.is_some());
        form.buttons(ui, [code, action("Copy RLE", "", Identifying::CopyRle)]);
        title(ui, identity.heading());
        if identity.is_outdated(controller) {
            remark(ui, "The world has changed since then.");
        }
        Grid::new("facts").num_columns(2).spacing([14.0, 1.0]).min_row_height(17.0).show(
            ui,
            |ui| {
                // The name says the most.
                for (name, text) in
                    identity.facts().into_iter().sorted_by_key(|(name, _)| name != "name")
                {
                    ui.label(RichText::new(name).weak());
                    let more = if text.len() > MAX_CODE_CHARACTERS { "…" } else { "" };
                    ui.add(Label::new(format!("{text:.MAX_CODE_CHARACTERS$}{more}")).wrap());
                    ui.end_row();
                }
            },
        );
        identity.map.iter().for_each(|map| self.show_map(ui, identity, map));
    }

    fn show_map(&mut self, ui: &mut Ui, identity: &Identity, map: &PeriodMap) {
        self.picture.take_if(|picture| picture.time != identity.time);
        let picture = self.picture.get_or_insert_with(|| picture_of(ui, map, identity.time));
        let (cells, zoom) = (picture.texture.resolution_vec2(), ui.pixels_per_point());
        let room = vec2(ui.available_width(), MAP_HEIGHT) - vec2(12.0, 12.0);
        let pixels = (room / cells).min_elem().min(MAX_CELL_SIDE) * zoom;
        let side = if pixels >= 1.0 { pixels.floor() } else { pixels } / zoom;
        let (place, response) = ui
            .allocate_exact_size(vec2(ui.available_width(), cells.y * side + 12.0), Sense::hover());
        let shown = egui::emath::GuiRounding::round_to_pixels(
            Rect::from_center_size(place.center(), cells * side),
            zoom,
        );
        let painter = ui.painter();
        painter.rect_filled(place, 4.0, INSET);
        painter.image(
            picture.texture.id(),
            shown,
            Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
            Color32::WHITE,
        );
        if side >= 5.0 {
            for line in 0..=map.size[0].max(map.size[1]) {
                let at = shown.min + vec2(side, side) * line as f32;
                (at.x <= shown.right()).then(|| painter.vline(at.x, shown.y_range(), (1.0, INSET)));
                (at.y <= shown.bottom())
                    .then(|| painter.hline(shown.x_range(), at.y, (1.0, INSET)));
            }
        }
        if identity.found.displacement.is_some() {
            return remark(ui, "A ship's cells do not repeat in place, so it has no period map.");
        }
        let pointed = response.hover_pos().filter(|at| shown.contains(*at)).and_then(|at| {
            let [x, y] = <[f32; 2]>::from((at - shown.min) / side).map(|cells| cells as usize);
            map.periods.get(y * map.size[0] as usize + x).filter(|period| **period > 0)
        });
        pointed.map(|period| response.on_hover_text_at_pointer(format!("period {period}")));
        ui.horizontal_wrapped(|ui| {
            ui.weak("Cell period");
            for (period, colour) in &picture.legend {
                swatch(ui, *colour);
                ui.label(period.to_string());
            }
        });
    }
}

fn picture_of(ui: &Ui, map: &PeriodMap, time: Instant) -> MapPicture {
    let periods = map.periods.iter().copied().filter(|&period| period > 0).unique().sorted().rev();
    let colours = [ACCENT].into_iter().chain(COLOURS.into_iter().cycle().map(opaque));
    let legend = periods
        .zip(colours)
        .map(|(period, colour)| (period, if period == 1 { MUTED } else { colour }));
    let legend = legend.collect_vec();
    let colour_of = |period: &u32| {
        legend.iter().find(|(own, _)| own == period).map_or(INSET, |(_, colour)| *colour)
    };
    let image = ColorImage::new(
        map.size.map(|side| side as usize),
        map.periods.iter().map(colour_of).collect(),
    );
    let options =
        TextureOptions { minification: egui::TextureFilter::Linear, ..TextureOptions::NEAREST };
    MapPicture { time, texture: ui.ctx().load_texture("periods", image, options), legend }
}
