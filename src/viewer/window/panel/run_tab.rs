//! Speed, the population plot and the minimap.

use egui::{Slider, Ui};
use egui_plot::{GridInput, GridMark, Line, Plot};

use super::widgets::{Form, action, buttons, entry, named, title};
use crate::viewer::control::commands::{Command, Sheet, Time, View};
use crate::viewer::control::questions::Topic;
use crate::viewer::control::speed::Speed;
use crate::viewer::window::minimap::Minimap;
use crate::viewer::window::style::ACCENT;

/// The slider ends at about 4 million generations a second, unless keys have gone past that.
const LAST_NOTCH: u32 = 22;
const PLOT_HEIGHT: f32 = 130.0;

#[derive(Default)]
pub(super) struct RunTab {
    generation: String,
}

impl RunTab {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form, minimap: &mut Minimap) {
        let (controller, session) = (form.controller, form.controller.session());
        form.commands.extend(speed_row(ui, session.speed()).map(Command::from));
        if named(ui, "Generation", |ui| {
            entry(ui, &mut self.generation, "1000, 2^40, +50 or -50", "Go")
        }) {
            form.give(Command::Answer(Topic::Generation, self.generation.clone()));
        }

        title(ui, "Population");
        chart(ui, "population", session.plot().iter().copied().collect(), PLOT_HEIGHT);

        form.commands.extend(minimap.show(ui, controller));
        form.buttons(
            ui,
            [
                action("Fit cells", "F", View::FitPattern),
                action("Fit world", "W", View::FitWorld)
                    .enabled(controller.world().grid().is_finite()),
                action("Follow", "T", View::AutoFit).chosen(controller.follows()),
                action("About", "I: the file's comments", Command::Show(Sheet::About)),
            ],
        );
    }
}

pub(in crate::viewer::window) fn speed_row(ui: &mut Ui, speed: Speed) -> Option<Time> {
    named(ui, "Speed", |ui| {
        let (mut notch, is_flat_out) = (speed.notch(), speed == Speed::FLAT_OUT);
        let last = LAST_NOTCH.max(notch);
        ui.spacing_mut().slider_width -= 16.0;
        let slider = ui.add(Slider::new(&mut notch, 0..=last).show_value(false).smart_aim(false));
        let slid =
            slider.on_hover_text(format!("{speed}; + and -")).changed().then_some(Speed::at(notch));
        let other = if is_flat_out { Speed::DEFAULT } else { Speed::FLAT_OUT };
        buttons(ui, [action("Flat out", "End", other).chosen(is_flat_out)])
            .or(slid)
            .map(Time::SetSpeed)
    })
}

/// A count over the generations.
pub(in crate::viewer::window) fn chart(
    ui: &mut Ui,
    name: &str,
    points: Vec<[f64; 2]>,
    height: f32,
) {
    let first = points.first().map_or(0.0, |[generation, _]| *generation);
    let plot = Plot::new(name)
        .height(height)
        .include_y(0.0)
        .include_y(1.0)
        .include_x(first + 10.0)
        .show_grid(false);
    let plot = plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false);
    let plot = plot
        .allow_axis_zoom_drag(false)
        .x_grid_spacer(round_marks)
        .y_grid_spacer(round_marks)
        .y_axis_min_width(36.0);
    let plot = plot
        .x_axis_formatter(|mark, _| brief(mark.value))
        .y_axis_formatter(|mark, _| brief(mark.value));
    plot.show(ui, |plot| plot.line(Line::new("", points).color(ACCENT).width(1.5)));
}

/// Two to four round numbers. There are no fractions of a cell or a generation.
fn round_marks(GridInput { bounds: (least, most), .. }: GridInput) -> Vec<GridMark> {
    let rough = ((most - least) / 4.0).max(1.0);
    let decade = 10_f64.powf(rough.log10().floor());
    let step = [1.0, 2.0, 5.0].map(|digit| digit * decade).into_iter().find(|&step| step >= rough);
    let step = step.unwrap_or(10.0 * decade);
    let values = (0..5).map(|index| ((least.max(0.0) / step).ceil() + f64::from(index)) * step);
    // egui_plot fades the labels of marks that claim to be close together.
    let mark = |value: f64| GridMark { value, step_size: most - least };
    values.filter(|&value| value <= most).map(mark).collect()
}

fn brief(value: f64) -> String {
    match value {
        ..1e4 => value.to_string(),
        ..1e6 => format!("{}k", value / 1e3),
        ..1e9 => format!("{}M", value / 1e6),
        _ => format!("{value:.1e}"),
    }
}
