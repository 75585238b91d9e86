//! The panel beside the world. Its widgets only send commands.

mod charts;
mod edit_page;
mod identify_page;
mod objects_page;
mod overview_page;
mod patterns_page;
mod puzzle_page;
mod rule_page;
mod sprouts_page;
mod style_page;
mod tiling_page;
mod transport;
mod widgets;
mod world_page;

use egui::{Button, Rect, ScrollArea, Stroke, Ui, UiBuilder};

use super::layout::{Layout, is_compact};
use super::minimap::{self, Minimap};
use super::screen::Screen;
use super::visuals::{BORDER, PADDING};
use crate::viewer::control::Controller;
use crate::viewer::control::actions::Front;
use crate::viewer::control::commands::Command;
use crate::viewer::grid::GridController;
use crate::viewer::models::SproutController;
use identify_page::IdentifyPage;
use overview_page::OverviewPage;
use patterns_page::PatternsPage;
use rule_page::RulePage;
use widgets::{Form, share_of_row};
use world_page::WorldPage;

/// In points.
pub(super) const WIDTH: f32 = minimap::SIZE.x + 2.0 * PADDING;

/// A narrower window starts without the panel.
const MIN_WINDOW_WIDTH: f32 = 800.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Page {
    /// For a model, its own page.
    Overview,
    Edit,
    Rule,
    World,
    Style,
    Patterns,
    Objects,
    Identify,
}

pub(super) struct Panel {
    pub is_shown: bool,
    pub minimap: Minimap,
    page: Page,
    overview: OverviewPage,
    rule: RulePage,
    world: WorldPage,
    patterns: PatternsPage,
    pub identify: IdentifyPage,
}

impl Panel {
    pub fn new(screen: &Screen, front: Front) -> Self {
        let window = Layout::new(screen, front, false, 1).window;
        Self {
            is_shown: front != Front::Embed
                && window.width() >= MIN_WINDOW_WIDTH
                && !is_compact(window),
            minimap: Minimap::new(&screen.gpu),
            page: Page::Overview,
            overview: OverviewPage::default(),
            rule: RulePage::default(),
            world: WorldPage::default(),
            patterns: PatternsPage::default(),
            identify: IdentifyPage::default(),
        }
    }

    pub fn turn_to(&mut self, page: Page) {
        (self.is_shown, self.page) = (true, page);
    }

    /// It is empty while the tab is busy, and so has no controller.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        place: Rect,
        controller: Option<&dyn Controller>,
    ) -> Vec<Command> {
        self.minimap.hide();
        let mut commands = Vec::new();
        if !self.is_shown || place.height() <= 2.0 * PADDING {
            return commands;
        }
        match place.left() > 0.0 {
            true => {
                ui.painter().vline(place.left() + 0.5, place.y_range(), Stroke::new(1.0, BORDER))
            }
            false => {
                ui.painter().hline(place.x_range(), place.top() + 0.5, Stroke::new(1.0, BORDER))
            }
        };
        let mut ui =
            ui.new_child(UiBuilder::new().id_salt("panel").max_rect(place.shrink(PADDING)));
        ui.set_clip_rect(place);
        if let Some(controller) = controller {
            self.fill(&mut ui, &mut Form { controller, commands: &mut commands });
        }
        commands
    }

    fn choose_page(&mut self, ui: &mut Ui, controller: &dyn Controller) {
        use Page::{Edit, Identify, Objects, Overview, Patterns, Rule, Style, World};
        let named = |page: Page| (page, format!("{page:?}"));
        let pages = match controller.downcast::<GridController>() {
            Some(_) => {
                [Overview, Edit, Rule, World, Style, Patterns, Objects, Identify].map(named).into()
            }
            None => {
                let own = controller.own_actions().first().map(|action| action.group.0);
                vec![(Overview, own.unwrap_or_default().to_owned()), named(Style)]
            }
        };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 2.0);
            for row in pages.chunks(4) {
                ui.horizontal(|ui| {
                    let size = share_of_row(ui, row.len());
                    for (page, name) in row {
                        if ui
                            .add_sized(size, Button::selectable(self.page == *page, name))
                            .clicked()
                        {
                            self.page = *page;
                        }
                    }
                });
            }
        });
    }

    fn fill(&mut self, ui: &mut Ui, form: &mut Form<dyn Controller>) {
        transport::show(ui, form);
        ui.separator();
        self.choose_page(ui, form.controller);
        ui.separator();
        let page = ScrollArea::vertical().id_salt(self.page).auto_shrink(false);
        page.min_scrolled_height(0.0).show(ui, |ui| match (self.page, &mut form.of()) {
            (Page::Style, _) => style_page::show(ui, form),
            (Page::Overview, Some(form)) => self.overview.show(ui, form, &mut self.minimap),
            (Page::Edit, Some(form)) => edit_page::show(ui, form),
            (Page::Rule, Some(form)) => self.rule.show(ui, form),
            (Page::World, Some(form)) => self.world.show(ui, form),
            (Page::Objects, Some(form)) => objects_page::show(ui, form),
            (Page::Patterns, Some(form)) => self.patterns.show(ui, form),
            (Page::Identify, Some(form)) => self.identify.show(ui, form),
            (_, None) => show_model(ui, form),
        });
    }
}

/// A model's own controls, if it has any, and then its charts unless those take their place.
fn show_model(ui: &mut Ui, form: &mut Form<dyn Controller>) {
    if let Some(form) = &mut form.of() {
        return puzzle_page::show(ui, form);
    }
    if let Some(form) = &mut form.of::<SproutController>() {
        sprouts_page::show(ui, form);
        if form.controller.selected.is_some() {
            return;
        }
    }
    form.of().iter_mut().for_each(|form| tiling_page::show(ui, form));
    charts::show(ui, form.controller);
}
