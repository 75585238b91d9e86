//! The top of the panel, which every page has: running and the timeline.

use egui::{Align, Layout, Slider, Ui};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::widgets::{Action, Form, action, named, remark};
use crate::viewer::control::Controller;
use crate::viewer::control::commands::Time;
use crate::viewer::control::numbers::readable;
use crate::viewer::control::speed::Speed;

/// The timeline has at most this many positions.
const PLACES: u32 = 1 << 16;

/// The slider ends at about 4 million generations per second, unless keys have gone past that.
const MAX_SLIDER_LEVEL: u32 = 22;

pub(super) fn show(ui: &mut Ui, form: &mut Form<dyn Controller>) {
    let can_step = !form.controller.simulation().is_over();
    let reset = action("Reset", "R", Time::Reset);
    let name = if form.controller.is_running() { "Pause" } else { "Run" };
    let run = action(name, "Enter", Time::RunOrPause).chosen(true).enabled(can_step);
    let step = action("Step", "Space: one generation", Time::Step).enabled(can_step);
    if let Some(form) = &mut form.of() {
        return show_for_grid(ui, form, [reset, run, step]);
    }
    form.buttons(ui, [reset, run, step]);
    speed_row(ui, form);
}

pub(super) fn speed_row<C: Controller + ?Sized>(ui: &mut Ui, form: &mut Form<C>) {
    let speed = form.controller.view().speed;
    named(ui, "Speed", |ui| {
        let (mut level, is_full_speed) = (speed.level(), speed == Speed::FULL_SPEED);
        let last = MAX_SLIDER_LEVEL.max(level);
        ui.spacing_mut().slider_width -= 16.0;
        let slider = ui.add(Slider::new(&mut level, 0..=last).show_value(false).smart_aim(false));
        if slider.on_hover_text(format!("{speed}; + and -")).changed() {
            form.send(Time::SetSpeed(Speed::at(level)));
        }
        let other = if is_full_speed { Speed::DEFAULT } else { Speed::FULL_SPEED };
        form.buttons(ui, [action("Fastest", "End", Time::SetSpeed(other)).chosen(is_full_speed)]);
    });
}

fn show_for_grid(ui: &mut Ui, form: &mut Form, [reset, run, step]: [Action; 3]) {
    let history = form.controller.history();
    let ((first, last), now) = (history.span().into_inner(), form.controller.target_generation());
    let back = action("Back", "Comma: one generation", Time::StepBack).enabled(now > first);
    form.buttons(ui, [reset, back, run, step]);

    let length = last - first;
    let places = length.to_u32().unwrap_or(PLACES).clamp(1, PLACES);
    let gone = (now.clamp(first, last) - first) * places / length.clone().max(1_u8.into());
    let mut place = gone.to_u32().unwrap_or(places);
    ui.spacing_mut().slider_width = ui.available_width();
    let slider = Slider::new(&mut place, 0..=places).show_value(false).smart_aim(false);
    let slider = ui.add_enabled(length > BigUint::ZERO, slider);
    if slider.on_hover_text("Timeline: drag to go back and forth").changed() {
        form.send(Time::GoTo(first + length * place / places));
    }
    ui.add_space(-ui.spacing().item_spacing.y - 4.0);
    ui.horizontal(|ui| {
        remark(ui, format!("generation {}", readable(first)));
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| remark(ui, readable(last)));
    });
    ui.add_space(-ui.spacing().item_spacing.y);
}
