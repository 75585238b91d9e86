//! Shows the controller's question as a modal dialog.

use egui::{Button, Frame, Id, Key, Modal, ScrollArea, TextEdit, Ui};

use super::file_chooser::{FileChooser, list_frame, list_height};
use super::host::{FileAnswer, SystemDialog};
use super::screen::Screen;
use super::status_bar::message_text;
use super::visuals::PADDING;
use crate::platform::fs::HAS_FOLDERS;
use crate::viewer::control::commands::Command;
use crate::viewer::control::commands::{Prompt, Reply};
use crate::viewer::grid::GridController;
use crate::viewer::grid::member_choice::MemberChoice;
use crate::viewer::grid::questions::Question;

const WIDTH: f32 = 460.0;

#[derive(Default)]
pub(super) struct Dialogs {
    shown: Option<Question>,
    text: String,
    chooser: FileChooser,
    system: SystemDialog,
}

impl Dialogs {
    pub fn show(
        &mut self,
        ui: &Ui,
        screen: &Screen,
        controller: &GridController,
    ) -> Option<Command> {
        let has_changed = self.shown != controller.question;
        if has_changed {
            (self.shown, self.text) = (controller.question.clone(), String::new());
            self.chooser.refresh();
            self.system.dismiss();
            if let Some(Question::Text { topic, text, default }) = &self.shown {
                // It may have been typed ahead, while the tab was busy.
                self.text.clone_from(text);
                if text.is_empty() {
                    self.system.ask(screen, *topic, self.chooser.folder(), default);
                }
            }
        }
        let (question, room) = (controller.question.as_ref()?, ui.max_rect().size());
        match self.system.poll(ui.ctx()) {
            Some(FileAnswer::Chosen(topic, path)) => {
                return self.chooser.choose_path(topic, path, true);
            }
            Some(FileAnswer::Cancelled) => return Some(Command::Escape),
            None => {}
        }
        let frame = Frame::popup(ui.style()).inner_margin(1.5 * PADDING);
        let id = Id::unique(question.prompt_text());
        let modal = Modal::new(id).area(Modal::default_area(id).fade_in(false)).frame(frame);
        let shown = modal.show(ui.ctx(), |ui| {
            ui.set_width(WIDTH.min(room.x - 5.0 * PADDING).max(PADDING));
            ui.heading(question.prompt_text());
            let command = match question {
                Question::Text { .. } if self.system.is_open() => {
                    ui.label("Choose the file in the system's dialog.");
                    if ui.button("Choose it here instead").clicked() {
                        self.system.dismiss();
                    }
                    None
                }
                Question::Text { topic, default, .. } => {
                    self.ask_for_text(ui, *topic, default, room.y)
                }
                Question::SaveFirst => {
                    ui.weak(controller.short_name());
                    choose(ui, ["Save", "Don't save", "Cancel"], "Enter")
                }
                Question::Replace(_) => {
                    choose(ui, ["Replace", "Choose another name", "Cancel"], "Enter")
                }
                Question::Recover(_) => {
                    ui.label("Last time, toruslife ended before it could ask about saving.");
                    choose(ui, ["Recover", "Discard", "Later"], "Enter")
                }
                Question::DiscardRecovered => choose(ui, ["Discard", "Keep", "Cancel"], "Y"),
                Question::Member(choice) => choose_member(ui, choice, has_changed, room.y),
            };
            controller.view.message.as_ref().map(|message| ui.label(message_text(message)));
            command
        });
        shown.inner
    }

    fn ask_for_text(
        &mut self,
        ui: &mut Ui,
        topic: Prompt,
        default: &str,
        room: f32,
    ) -> Option<Command> {
        let is_a_file = HAS_FOLDERS && matches!(topic, Prompt::Open | Prompt::Save);
        let mut is_done = is_a_file && self.chooser.show(ui, &mut self.text, room);
        let default = if is_a_file { FileChooser::name_of(default) } else { default.to_owned() };
        let id = Id::unique("answer");
        // Asked for before the field is shown, so that it takes the very first key.
        ui.memory_mut(|memory| memory.request_focus(id));
        ui.add(
            TextEdit::singleline(&mut self.text)
                .id(id)
                .hint_text(&default)
                .desired_width(f32::INFINITY),
        );
        ui.small(match topic {
            Prompt::Open => "A pattern in any of Golly's formats, a PNG, a zip, or a .rule file",
            Prompt::Save => "End the name in .rle, .mc, .lif or .cells, with or without .gz",
            Prompt::Generation => "Such as 1000, 1e6 or 2^40; +100 and -100 count from here",
            Prompt::PatternName => {
                "The selection, or else the whole pattern, will be on the Patterns page"
            }
            Prompt::Rule => "Such as B36/S23, 345/2/4 or WireWorld",
        });
        let action = match topic {
            Prompt::Open => "Open",
            Prompt::Save if HAS_FOLDERS => "Save",
            Prompt::Save => "Download",
            Prompt::Generation | Prompt::Rule | Prompt::PatternName => "OK",
        };
        let (agrees, cancels) =
            ui.horizontal(|ui| (ui.button(action).clicked(), ui.button("Cancel").clicked())).inner;
        is_done |= agrees || ui.input(|input| input.key_pressed(Key::Enter));
        let text =
            Some(self.text.trim()).filter(|text| !text.is_empty()).unwrap_or(&default).to_owned();
        match topic {
            _ if cancels => Some(Command::Escape),
            _ if !is_done || text.is_empty() => None,
            _ if is_a_file => self.chooser.choose(topic, &text).or_else(|| {
                self.text.clear();
                None
            }),
            _ => Some(Command::Answer(topic, text)),
        }
    }
}

/// If a key `has_moved` the selection, the list scrolls to it.
fn choose_member(
    ui: &mut Ui,
    choice: &MemberChoice,
    has_moved: bool,
    room: f32,
) -> Option<Command> {
    let MemberChoice { archive, members, selected } = choice;
    let row_height = ui.spacing().interact_size.y;
    let height = list_height(room).min(row_height * members.len() as f32);
    let mut list = ScrollArea::vertical().id_salt(archive).auto_shrink(false);
    if has_moved {
        let middle = (*selected as f32 + 0.5) * row_height;
        list = list.vertical_scroll_offset((middle - height / 2.0).max(0.0));
    }
    let mut clicked = None;
    list_frame().show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let list = list.max_height(height).min_scrolled_height(height);
        list.show_rows(ui, row_height, members.len(), |ui, rows| {
            for index in rows {
                let row = Button::selectable(index == *selected, &members[index]).truncate();
                clicked = clicked.or(ui.add(row).clicked().then_some(index));
            }
        });
    });
    ui.small("Click a pattern, or choose it with Up, Down and Enter");
    let cancels = ui.add(Button::new("Cancel").shortcut_text("Esc")).clicked();
    clicked.map(|index| choice.open(index)).or(cancels.then_some(Command::Escape))
}

fn choose(ui: &mut Ui, [yes, no, cancel]: [&str; 3], key_for_yes: &str) -> Option<Command> {
    let buttons = [
        (yes, key_for_yes, Command::Reply(Reply::Yes)),
        (no, "N", Command::Reply(Reply::No)),
        (cancel, "Esc", Command::Escape),
    ];
    let row = ui.horizontal(|ui| {
        let clicked = |(text, key, command): (&str, &str, Command)| {
            ui.add(Button::new(text).shortcut_text(key)).clicked().then_some(command)
        };
        buttons.map(clicked).into_iter().flatten().next()
    });
    row.inner
}
