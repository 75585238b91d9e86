//! The page of a tiling: what a click puts down, and the population.

use egui::{Slider, Ui};

use super::side::{self, Page};
use crate::models::penrose::rule::{HEAD, TAIL, TileRule, WING};
use crate::viewer::control::commands::View;
use crate::viewer::stage::tiles::{Order, Pen, Tiles};
use crate::viewer::stage::{Cue, Exhibit, Stage};
use crate::viewer::window::panel::widgets::{action, buttons, named, remark, title};

const CHART_HEIGHT: f32 = 130.0;

impl Page for Tiles {
    const NAME: &str = "Tiles";

    fn show(stage: &Stage<Self>, ui: &mut Ui, cues: &mut Vec<Cue<Order>>) {
        let (penrose, pen) = (stage.exhibit.model(), stage.exhibit.pen);
        let own = |text: &str, key: &'static str, order: Order| action(text, key, Cue::Own(order));
        title(ui, "A click puts down");
        match (penrose.rule, pen) {
            (TileRule::Goucher, _) => {
                let pens = [
                    ("Glider", Pen::Glider),
                    ("Head", Pen::State(HEAD)),
                    ("Tail", Pen::State(TAIL)),
                    ("Wing", Pen::State(WING)),
                ];
                cues.extend(buttons(
                    ui,
                    pens.map(|(name, choice)| {
                        own(name, "", Order::Take(choice)).chosen(pen == choice)
                    }),
                ));
                remark(
                    ui,
                    "A glider flies away from the edge that is nearest to the click. A click on a live tile erases it.",
                );
            }
            (rule, Pen::State(mut state)) if rule.states() > 2 => {
                if named(ui, "State", |ui| {
                    ui.add(Slider::new(&mut state, 1..=(rule.states() - 1) as u8)).changed()
                }) {
                    cues.push(Cue::Own(Order::Take(Pen::State(state))));
                }
            }
            _ => remark(ui, "A live tile. A click on one erases it."),
        }
        let actions = [
            own("Clear", "Delete", Order::Clear),
            own("Soup", "N", Order::NewSoup),
            own("Trail", "O", Order::Trail).chosen(penrose.has_trail()),
            action("Follow", "T", View::AutoFit)
                .chosen(stage.follows)
                .enabled(penrose.seed().is_none()),
        ];
        cues.extend(buttons(ui, actions));
        side::charts(ui, stage, CHART_HEIGHT);
    }
}
