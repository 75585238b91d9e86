//! The page of a world of sprouts: its settings, its charts, and the organism that was clicked.

use egui::{Grid, RichText, Slider, Ui};
use indicatif::HumanCount;
use itertools::Itertools;

use super::widgets::{Form, action, remark, slider_row, title};
use crate::models::sprout::organism::Organism;
use crate::models::sprout::{Collisions, MAX_MUTATION, Sprout};
use crate::render::theme::Theme;
use crate::viewer::control::commands::{Command, NewWorld, SproutCommand};
use crate::viewer::models::SproutController;
use crate::viewer::window::visuals::opaque;

pub(super) fn show(ui: &mut Ui, form: &mut Form<SproutController>) {
    let (world, mut settings) = (&form.controller.world, form.controller.world.settings);
    if let Some(organism) = &form.controller.selected {
        form.buttons(ui, [action("Back to the charts", "", SproutCommand::Deselect)]);
        return show_organism(ui, world, organism);
    }
    form.buttons(
        ui,
        [
            action("Save", "Ctrl+S", Command::SaveToOwnFile),
            action("New world", "N", NewWorld::NewSoup),
        ],
    );
    let choice = |how: Collisions| {
        action(how.name(), "What happens where organisms meet", SproutCommand::SetCollisions(how))
            .chosen(how == settings.collisions)
    };
    form.buttons(ui, Collisions::ALL.map(choice));
    if slider_row(ui, "Mutation", Slider::new(&mut settings.mutation, 0..=MAX_MUTATION)) {
        form.send(SproutCommand::SetMutation(settings.mutation));
    }
}

fn show_organism(ui: &mut Ui, world: &Sprout, organism: &Organism) {
    let (heritage, colour) =
        (&organism.heritage, opaque(Sprout::colour(organism, Theme::DEFAULT.dead)));
    ui.heading(RichText::new(format!("Organism {}", HumanCount(organism.id))).color(colour));
    let state = match world.organism(organism.id) {
        Some(_) => {
            format!("age {}, with {} cells", organism.age(world.generation()), organism.size())
        }
        None => "now dead".to_owned(),
    };
    ui.label(format!("Born at tick {}; {state}", HumanCount(organism.born)));
    ui.label(format!(
        "Lifespan {}, children {}, score {}",
        heritage.lifespan,
        organism.children.len(),
        organism.score
    ));

    title(ui, "Ancestry");
    ui.label(match heritage.depth {
        0 => "It is a founder.".to_owned(),
        depth => format!(
            "{} generations from founder {}",
            HumanCount(depth),
            HumanCount(heritage.founder)
        ),
    });
    Grid::new("ancestors").spacing([16.0, 0.0]).min_row_height(16.0).show(ui, |ui| {
        let rows = organism.ancestors.iter().map(|one| {
            [one.id, one.born, one.lifespan.into(), one.genes.into()]
                .map(|count| HumanCount(count).to_string())
        });
        let titles = (!organism.ancestors.is_empty())
            .then(|| ["parent first", "born", "lifespan", "genes"].map(str::to_owned));
        for row in titles.into_iter().chain(rows) {
            row.into_iter().for_each(|text| _ = ui.small(text));
            ui.end_row();
        }
    });

    title(ui, format!("Genome: {} genes", heritage.genome.len()));
    remark(ui, "At each age, its cells at these offsets die.");
    for (age, genes) in &heritage.genome.iter().chunk_by(|gene| gene.age) {
        let offsets = genes.map(|gene| format!("({},{})", gene.x, gene.y)).join(" ");
        ui.label(RichText::new(format!("{age:2}: {offsets}")).monospace());
    }
}
