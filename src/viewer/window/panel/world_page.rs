//! Size and topology, new soups, and synchrony and noise.

use egui::{ComboBox, Slider, Ui};

use super::widgets::entry;
use super::widgets::{Form, action, field, is_entered, named, remark, slider_row, title};
use crate::geometry::Topology;
use crate::pattern::symmetry::Symmetry;
use crate::viewer::control::commands::NewWorld;
use crate::viewer::control::commands::{GridChoice, SoupOptions};

#[derive(Default)]
pub(super) struct WorldPage {
    /// The world's grid, and what the user has made of it since.
    grid: Option<[GridChoice; 2]>,
    seed: String,
    /// The world's synchrony and noise, and what the user has typed for them since.
    noise: Option<([f64; 2], [String; 2])>,
}

fn name_of(topology: Topology) -> &'static str {
    match topology {
        Topology::Torus => "Torus",
        Topology::Bounded => "Dead edges",
        Topology::Infinite => "Infinite plane",
        Topology::Klein => "Klein bottle",
        Topology::Cross => "Cross-surface",
        Topology::Sphere => "Sphere",
    }
}

impl WorldPage {
    pub fn show(&mut self, ui: &mut Ui, form: &mut Form) {
        let (controller, own) = (form.controller, GridChoice::of(form.controller.world()));
        self.grid.take_if(|[shown, _]| *shown != own);
        let [_, choice] = self.grid.get_or_insert_with(|| [own.clone(), own.clone()]);
        named(ui, "Topology", |ui| {
            ComboBox::from_id_salt("topology").selected_text(name_of(choice.topology)).show_ui(
                ui,
                |ui| {
                    for topology in Topology::ALL {
                        ui.selectable_value(&mut choice.topology, topology, name_of(topology));
                    }
                },
            );
        });
        let size = if choice.topology == Topology::Infinite { "Soup size" } else { "Size" };
        if is_entered(&named(ui, size, |ui| field(ui, &mut choice.size, "1024 or 200x100", 0.0))) {
            form.send(NewWorld::Reshape(choice.clone()));
        }
        form.buttons(
            ui,
            [action("Apply to these cells", "", NewWorld::Reshape(choice.clone()))
                .enabled(*choice != own)],
        );
        remark(ui, "Cells outside a smaller grid are dropped; Undo brings them back.");

        title(ui, "Soup");
        let (SoupOptions { mut symmetry, .. }, mut density) =
            (controller.soup_options, controller.density());
        let slider = Slider::new(&mut density, 0.0..=1.0).clamping(egui::SliderClamping::Edits);
        if slider_row(ui, "Density", slider.max_decimals(3)) {
            form.send(NewWorld::SetSoupOptions(SoupOptions { density: Some(density), symmetry }));
        }
        named(ui, "Symmetry", |ui| {
            let name = |one: Symmetry| if one.is_none() { "None" } else { one.name() };
            ComboBox::from_id_salt("symmetry").selected_text(name(symmetry)).show_ui(ui, |ui| {
                for one in Symmetry::all() {
                    if ui.selectable_value(&mut symmetry, one, name(one)).changed() {
                        form.send(NewWorld::SetSoupOptions(SoupOptions {
                            symmetry,
                            ..controller.soup_options
                        }));
                    }
                }
            });
        });
        let seed = named(ui, "Seed", |ui| field(ui, &mut self.seed, "random", 0.0));
        let soup = NewWorld::Soup(choice.clone(), self.seed.clone());
        if is_entered(&seed) {
            form.send(soup.clone());
        }
        form.buttons(ui, [action("New soup", "N: with a random seed, on the current grid", soup)]);
        if let Some(seed) = controller.seed() {
            remark(ui, format!("This world came from seed {seed}."));
        }
        self.show_noise(ui, form);
    }

    fn show_noise(&mut self, ui: &mut Ui, form: &mut Form) {
        let world = form.controller.world();
        let own = [world.synchrony(), world.noise()];
        self.noise.take_if(|(shown, _)| *shown != own);
        let (_, typed) =
            self.noise.get_or_insert_with(|| (own, own.map(|value| value.to_string())));
        title(ui, "Random updates");
        for (index, (name, hint)) in [("Synchrony", "1"), ("Noise", "0")].into_iter().enumerate() {
            if named(ui, name, |ui| entry(ui, &mut typed[index], hint, "Set")) {
                form.send(NewWorld::SetNoise(typed.clone()));
            }
        }
        remark(ui, "The probabilities that a cell follows the rule, and that it then flips.");
    }
}
