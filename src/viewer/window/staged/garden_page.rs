//! The page of a world of sprouts: its settings, its charts, and the organism that was clicked.

use egui::{Grid, RichText, Slider, Ui};
use indicatif::HumanCount;
use itertools::Itertools;

use super::side::{self, Page};
use crate::models::Model;
use crate::models::sprout::organism::Organism;
use crate::models::sprout::{Collisions, MAX_MUTATION, Sprout};
use crate::render::theme::Theme;
use crate::viewer::stage::garden::{Garden, Order};
use crate::viewer::stage::{Cue, Exhibit, Stage};
use crate::viewer::window::panel::widgets::{action, buttons, named, remark, title};
use crate::viewer::window::style::opaque;

const CHART_HEIGHT: f32 = 110.0;

impl Page for Garden {
    const NAME: &str = "Sprouts";

    fn show(stage: &Stage<Self>, ui: &mut Ui, cues: &mut Vec<Cue<Order>>) {
        let (world, mut settings) = (stage.exhibit.model(), stage.exhibit.model().settings);
        let own = |text: &str, key: &'static str, order: Order| action(text, key, Cue::Own(order));
        if let Some(organism) = &stage.exhibit.chosen {
            cues.extend(buttons(ui, [own("Back to the charts", "", Order::Choose(None))]));
            return portrait(ui, world, organism);
        }
        cues.extend(buttons(
            ui,
            [own("Save", "Ctrl+S", Order::Save), own("New world", "N", Order::NewWorld)],
        ));
        let choice = |how: Collisions| {
            own(how.name(), "What happens where organisms meet", Order::SetCollisions(how))
                .chosen(how == settings.collisions)
        };
        cues.extend(buttons(ui, Collisions::ALL.map(choice)));
        if named(ui, "Mutation", |ui| {
            ui.add(Slider::new(&mut settings.mutation, 0..=MAX_MUTATION)).changed()
        }) {
            cues.push(Cue::Own(Order::SetMutation(settings.mutation)));
        }
        side::charts(ui, stage, CHART_HEIGHT);
    }
}

fn portrait(ui: &mut Ui, world: &Sprout, organism: &Organism) {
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
