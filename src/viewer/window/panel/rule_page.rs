//! The rule: by name, as text, or by its birth and survival counts.

use std::path::PathBuf;

use egui::{Button, ComboBox, DragValue, Ui};

use super::widgets::{Form, action, entry, named, remark, share_of_row, title};
use crate::rule::two_state::{Counts, Neighbourhood, TwoState};
use crate::rule::{MAX_STATES, Rule, StateKind, find, names};
use crate::viewer::control::commands::Command;
use crate::viewer::control::commands::Prompt;

#[derive(Default)]
pub(super) struct RulePage {
    /// The rule that the rest was filled in for.
    shown: Option<Rule>,
    text: String,
    preset: Option<&'static names::NamedRule>,
    /// The rule files of an installed Golly, read when the list is first opened.
    files: Option<Vec<(String, PathBuf)>>,
}

fn set_rule(text: &str) -> Command {
    Command::Answer(Prompt::Rule, text.to_owned())
}

impl RulePage {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form) {
        let rule = form.controller.world().rule();
        if self.shown.as_ref() != Some(rule) {
            (self.shown, self.text) = (Some(rule.clone()), rule.to_string());
            self.preset = names::PRESETS.iter().find(|entry| entry.rule == self.text);
        }
        named(ui, "Preset", |ui| {
            let list = ComboBox::from_id_salt("preset").height(380.0);
            let list = list.selected_text(self.preset.map_or("choose one", |preset| preset.name));
            list.show_ui(ui, |ui| self.list_presets(ui, form));
        });
        if named(ui, "Rule", |ui| entry(ui, &mut self.text, "B3/S23", "Set")) {
            form.send(set_rule(&self.text));
        }
        let description = self.preset.map(|preset| format!(": {}", preset.description));
        remark(ui, format!("{}{}", rule.family().name(), description.unwrap_or_default()));

        let Some(counts) = rule.base().and_then(TwoState::counts) else {
            remark(ui, "This rule is not totalistic, so it has no birth and survival toggles.");
            return form.buttons(ui, [action("Back to Life", "", set_rule("B3/S23"))]);
        };
        let is_history = matches!(rule.state_kind(), StateKind::History | StateKind::Fixtures);
        let (states, suffix) =
            if is_history { (2, rule.family().name()) } else { (rule.states(), "") };
        let (new_counts, new_states) = toggles(ui, counts, states, !is_history);
        if (new_counts, new_states) != (counts, states) {
            let spelled = TwoState::from(new_counts).rule_string(new_states);
            form.send(set_rule(&format!("{spelled}{suffix}")));
        }
    }

    fn list_presets(&mut self, ui: &mut Ui, form: &mut Form) {
        ui.spacing_mut().item_spacing.y = 0.0;
        for entry in names::PRESETS {
            let is_chosen = self.preset.is_some_and(|preset| preset.name == entry.name);
            if ui.selectable_label(is_chosen, entry.name).on_hover_text(entry.description).clicked()
            {
                form.send(set_rule(entry.rule));
            }
        }
        let in_golly =
            || find::golly_folders().iter().flat_map(|folder| find::files_in(folder)).collect();
        let files = self.files.get_or_insert_with(in_golly);
        if !files.is_empty() {
            title(ui, "From Golly");
        }
        for (name, _) in files {
            if ui.selectable_label(*name == self.text, &*name).clicked() {
                form.send(set_rule(name));
            }
        }
    }
}

fn toggles(ui: &mut Ui, mut counts: Counts, mut states: u32, has_states: bool) -> (Counts, u32) {
    let most = counts.neighbourhood.size();
    for (name, set) in [("Born with", &mut counts.birth), ("Survives with", &mut counts.survival)] {
        title(ui, name);
        ui.horizontal(|ui| {
            let size = share_of_row(ui, 9);
            for count in 0..=most {
                let toggle = Button::new(count.to_string()).selected(*set >> count & 1 == 1);
                *set ^= u16::from(ui.add_sized(size, toggle).clicked()) << count;
            }
        });
    }
    title(ui, "Neighbourhood");
    ui.horizontal(|ui| {
        let size = share_of_row(ui, Neighbourhood::ALL.len());
        for (neighbourhood, name) in
            Neighbourhood::ALL.into_iter().zip(["Moore", "von Neumann", "Hexagonal"])
        {
            let choice = Button::new(name).selected(counts.neighbourhood == neighbourhood);
            if ui.add_sized(size, choice).clicked() {
                counts.neighbourhood = neighbourhood;
            }
        }
    });
    if has_states {
        ui.add_space(4.0);
        named(ui, "States", |ui| {
            ui.add(
                DragValue::new(&mut states)
                    .range(2..=MAX_STATES)
                    .speed(0.05)
                    .update_while_editing(false),
            );
            remark(ui, "With more than 2, cells die slowly.");
        });
    }
    (counts, states)
}
