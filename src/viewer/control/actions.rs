//! Every command with its name and keys. The key bindings, the menus, the command palette and the
//! help all come from this table. Where Golly has a key for something, it is the same here.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;

use super::commands::{
    Anchor, Command, Editing, HostRequest, Identifying, NewWorld, Objects, Overlay, PageRequest,
    Pasting, Prompt, Selecting, Time, Tool, View, WorkspaceCommand,
};
use super::keys::Keystroke;
use super::speed::Speed;
use crate::pattern::clip::{PasteMode, Transform};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Front {
    Window,
    Terminal,
    Browser,
    /// A page in the frame of another, which only runs and shows one world.
    Embed,
}

/// A browser keeps these for itself. `web/page/input.ts` lets them pass.
const BROWSER_KEYS: [&str; 13] = [
    "F5",
    "F11",
    "F12",
    "Ctrl+L",
    "Ctrl+N",
    "Ctrl+R",
    "Ctrl+T",
    "Ctrl+W",
    "Ctrl+Tab",
    "Ctrl+Shift+Tab",
    "Ctrl+PageUp",
    "Ctrl+PageDown",
    "Ctrl+5",
];

/// The title of a menu, and of a part of the help.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Group(pub &'static str);

type Keys = &'static [&'static str];

#[derive(Clone)]
pub(crate) struct Action {
    pub group: Group,
    pub name: Cow<'static, str>,
    /// As a `Keystroke` is displayed. The first is the one that is shown.
    keys: Keys,
    /// `None` for a line of the help that only explains, as about the mouse.
    pub command: Option<Command>,
    /// Whether a menu has a line above it.
    pub starts_a_section: bool,
    /// Other words by which the palette finds it.
    pub synonyms: &'static str,
    is_for_models: bool,
    fronts: &'static [Front],
}

impl Group {
    pub fn action(
        self,
        name: impl Into<Cow<'static, str>>,
        keys: Keys,
        command: impl Into<Command>,
    ) -> Action {
        Action { command: Some(command.into()), ..self.explanation(name, keys) }
    }

    pub fn explanation(self, name: impl Into<Cow<'static, str>>, keys: Keys) -> Action {
        Action {
            group: self,
            name: name.into(),
            keys,
            command: None,
            starts_a_section: false,
            synonyms: "",
            is_for_models: true,
            fronts: &[Front::Window, Front::Terminal, Front::Browser],
        }
    }
}

impl Action {
    /// Empty if it has none.
    pub fn key(&self) -> &'static str {
        self.keys.first().copied().unwrap_or_default()
    }

    pub fn in_the_terminal(self) -> Self {
        Self { fronts: &[Front::Terminal], ..self }
    }

    fn in_the_window(self) -> Self {
        Self { fronts: &[Front::Window, Front::Browser], ..self }
    }

    fn in_fronts(self, fronts: &'static [Front]) -> Self {
        Self { fronts, ..self }
    }

    fn on_a_grid(self) -> Self {
        Self { is_for_models: false, ..self }
    }

    fn also(self, synonyms: &'static str) -> Self {
        Self { synonyms, ..self }
    }

    fn after_a_line(self) -> Self {
        Self { starts_a_section: true, ..self }
    }

    pub(super) fn suits(&self, is_a_grid: bool, front: Front) -> bool {
        let is_for_watching = [RUN, VIEW].contains(&self.group)
            && !matches!(
                self.command,
                Some(Command::Ask(_) | Command::HostRequest(HostRequest::Panel))
            );
        (is_a_grid || self.is_for_models)
            && match front {
                Front::Embed => is_for_watching && self.fronts.contains(&Front::Browser),
                _ => self.fronts.contains(&front),
            }
    }

    /// Such keys are always the last of an action.
    pub(super) fn drop_browser_keys(&mut self) {
        self.keys =
            &self.keys[..self.keys.iter().take_while(|key| !BROWSER_KEYS.contains(key)).count()];
    }

    /// A copy that has no keys if one of these actions has taken the first.
    pub(super) fn yielding_keys_to(&self, others: &[Self]) -> Self {
        let is_taken = others.iter().any(|other| other.keys.contains(&self.key()));
        Self { keys: if is_taken { &[] } else { self.keys }, ..self.clone() }
    }
}

/// The actions of each group, in the order in which the groups first appear.
pub(in crate::viewer) fn grouped(actions: &[Action]) -> Vec<(Group, Vec<&Action>)> {
    let of = |group: Group| actions.iter().filter(|action| action.group == group).collect();
    actions.iter().map(|action| action.group).unique().map(|group| (group, of(group))).collect()
}

/// The groups of the actions that have a key, in columns of about the same length.
pub(in crate::viewer) fn help_columns(
    actions: &[Action],
    count: usize,
) -> Vec<Vec<(Group, Vec<&Action>)>> {
    let mut groups = grouped(actions);
    groups.iter_mut().for_each(|(_, actions)| actions.retain(|action| !action.keys.is_empty()));
    groups.retain(|(_, actions)| !actions.is_empty());
    let total: usize = groups.iter().map(|(_, actions)| actions.len() + 1).sum();
    let (mut columns, mut lines) = (vec![Vec::new(); count], 0);
    for (group, actions) in groups {
        let middle = lines + actions.len() / 2;
        lines += actions.len() + 1;
        columns[middle * count / total].push((group, actions));
    }
    columns.retain(|column| !column.is_empty());
    columns
}

/// If nothing is bound to a key with Shift, it acts as without.
pub(in crate::viewer) fn command_for(actions: &[Action], stroke: Keystroke) -> Option<Command> {
    let names = [stroke, Keystroke { shift: false, ..stroke }].map(|stroke| stroke.to_string());
    let bound = |name: &String| actions.iter().find(|action| action.keys.contains(&name.as_str()));
    names.iter().find_map(bound)?.command.clone()
}

pub(crate) const FILE: Group = Group("File");
pub(crate) const PASTE: Group = Group("Paste");
const RUN: Group = Group("Run");
const VIEW: Group = Group("View");

pub(super) static COMMON: LazyLock<Vec<Action>> = LazyLock::new(|| {
    let for_grids = |actions: Vec<Action>| actions.into_iter().map(Action::on_a_grid).collect();
    let [edit, tools, selection, paste, analyse, tabs] =
        [edit(), tools(), selection(), paste(), analyse(), tabs()].map(for_grids);
    [file(), edit, tools, selection, paste, run(), view(), analyse, tabs, help()].concat()
});

fn file() -> Vec<Action> {
    use WorkspaceCommand::{Record, Recover, ReopenTabs};
    let desktop = |action: Action| action.in_fronts(&[Front::Window, Front::Terminal]);
    let browser = |action: Action| action.in_fronts(&[Front::Browser]);
    let (save_as, choose) =
        (Command::Ask(Prompt::Save), HostRequest::Page(PageRequest::ChooseFiles));
    let on_a_grid = [
        FILE.action("New empty world", &["Ctrl+N"], NewWorld::Empty),
        FILE.action("New soup", &["N"], NewWorld::NewSoup),
        desktop(FILE.action("Open…", &["Ctrl+O"], Command::Ask(Prompt::Open)).after_a_line()),
        browser(FILE.action("Open…", &["Ctrl+O"], choose).after_a_line()),
        FILE.action("Open the clipboard", &["Ctrl+Shift+O"], Command::OPEN_CLIPBOARD),
        desktop(FILE.action("Reopen last time's tabs", &[], ReopenTabs)),
        FILE.action("Recover unsaved drawings", &[], Recover),
        desktop(FILE.action("Save", &["Ctrl+S"], Command::SaveToOwnFile).after_a_line()),
        desktop(FILE.action("Save as…", &["Shift+S", "Ctrl+Shift+S"], save_as.clone())),
        browser(
            FILE.action("Copy a link", &["Alt+L"], Command::Share).also("share").after_a_line(),
        ),
        browser(FILE.action("Download…", &["Ctrl+S", "Shift+S"], save_as).also("save")),
    ];
    let others = [
        desktop(FILE.action("Save a screenshot", &["F12"], HostRequest::Screenshot).after_a_line()),
        browser(FILE.action("Download a picture", &[], HostRequest::Screenshot).also("screenshot")),
        desktop(FILE.action("Record a GIF, or stop", &["Shift+F12"], Record("gif"))),
        desktop(FILE.action("Record an MP4, or stop", &["Ctrl+F12"], Record("mp4"))),
        FILE.action("Quit", &["Ctrl+Q"], Command::Quit).in_fronts(&[Front::Window]).after_a_line(),
        FILE.action("Quit", &["Q", "Ctrl+Q"], Command::Quit).in_the_terminal(),
    ];
    on_a_grid.map(Action::on_a_grid).into_iter().chain(others).collect()
}

fn edit() -> Vec<Action> {
    let group = Group("Edit");
    vec![
        group.action("Undo", &["Z", "Ctrl+Z"], Time::Undo),
        group.action("Redo", &["Shift+Z", "Ctrl+Shift+Z", "Ctrl+Y"], Time::Redo),
        group.action("Cut", &["Ctrl+X"], Selecting::Cut).after_a_line(),
        group.action("Copy", &["Ctrl+C"], Selecting::Copy),
        group.action("Paste", &["V", "Ctrl+V"], Command::PASTE),
        group.action("Clear", &["Delete"], Editing::Clear).after_a_line(),
        group.action("Clear outside the selection", &["Shift+Delete"], Selecting::ClearOutside),
        group.action("Fill at random", &["5", "Ctrl+5"], Editing::RandomFill),
        group.action("Change the rule…", &["U"], Command::Ask(Prompt::Rule)).after_a_line(),
        group.action("Switch to LifeHistory", &["Alt+H"], Editing::KeepHistory(true)),
        group.action("Switch back from LifeHistory", &["Alt+J"], Editing::KeepHistory(false)),
        group.action("Clear the envelope", &["Alt+E"], Editing::ClearEnvelope),
    ]
}

fn tools() -> Vec<Action> {
    let group = Group("Tools");
    vec![
        group.action("Draw", &["F2"], Editing::Use(Tool::Draw)),
        group.action("Pick a state", &["F3"], Editing::Use(Tool::Pick)),
        group.action("Select", &["F4"], Editing::Use(Tool::Select)),
        group.action("Pan", &["F5"], Editing::Use(Tool::Pan)).also("move hand"),
        group.action("Zoom in by clicking", &["F6"], Editing::Use(Tool::ZoomIn)),
        group.action("Zoom out by clicking", &["F7"], Editing::Use(Tool::ZoomOut)),
        group.action("Draw lines", &["F8"], Editing::Use(Tool::Line)),
        group.action("Draw rectangles", &["F9"], Editing::Use(Tool::Rectangle)),
        group.action("Next tool", &["C"], Editing::NextTool),
        group.action("Wider brush", &["}"], Editing::WidenBrush(1)).after_a_line(),
        group.action("Narrower brush", &["{"], Editing::WidenBrush(-1)),
        group.action("Next state", &[")"], Editing::ShiftState(1)),
        group.action("Previous state", &["("], Editing::ShiftState(-1)),
        group.explanation("Use the tool", &["Left drag"]),
        group.explanation("Pan, or draw if the tool pans", &["Right drag"]),
        group.explanation("Erase", &["Shift+drag"]),
    ]
}

fn selection() -> Vec<Action> {
    use Editing::{Nudge, Transform as Turn};
    let group = Group("Selection");
    vec![
        group.action("Select all", &["A", "Ctrl+A"], Selecting::All),
        group.action("Select nothing", &["K", "Ctrl+K"], Selecting::None),
        group.action("Shrink to its cells", &["Alt+S"], Selecting::Shrink),
        group.action("Shrink and fit in the view", &["S"], Selecting::ShrinkAndFit),
        group.explanation("Move it, with the Select tool", &["Left drag"]),
        group.action("Nudge left", &["Ctrl+Left"], Nudge([-1, 0])).also("move").after_a_line(),
        group.action("Nudge right", &["Ctrl+Right"], Nudge([1, 0])).also("move"),
        group.action("Nudge up", &["Ctrl+Up"], Nudge([0, -1])).also("move"),
        group.action("Nudge down", &["Ctrl+Down"], Nudge([0, 1])).also("move"),
        group.action("Flip left to right", &["X"], Turn(Transform::LeftToRight)).after_a_line(),
        group.action("Flip top to bottom", &["Y"], Turn(Transform::TopToBottom)),
        group.action("Rotate clockwise", &[">"], Turn(Transform::Clockwise)),
        group.action("Rotate anticlockwise", &["<"], Turn(Transform::Anticlockwise)),
        group
            .action("Advance it by a generation", &["Ctrl+Space"], Editing::Advance)
            .after_a_line(),
        group.action("Advance the outside", &["Shift+Space"], Selecting::AdvanceOutside),
        group
            .action("Add it to the catalogue…", &[], Command::Ask(Prompt::PatternName))
            .after_a_line(),
    ]
}

fn paste() -> Vec<Action> {
    let group = PASTE;
    let mode =
        |mode: PasteMode| group.action(format!("Mode: {mode:?}"), &[], Pasting::SetMode(mode));
    let anchor =
        |at: Anchor| group.action(format!("Anchor: {}", at.name()), &[], Pasting::SetAnchor(at));
    let others = [
        group.action("Keep floating after a click", &["Shift+V"], Pasting::Stamping).after_a_line(),
        group.action("Preview further ahead", &["PageUp"], Pasting::ShiftPreview(1)),
        group.action("Preview less far ahead", &["PageDown"], Pasting::ShiftPreview(-1)),
        group.explanation("Place it", &["Click"]),
        group.explanation("Place it and keep floating", &["Shift+click"]),
        group.explanation("Nudge it", &["Arrow keys"]),
        group.explanation("Advance it by a generation", &["Ctrl+Space"]),
    ];
    [
        &[group.action("Next mode", &["Shift+M"], Pasting::NextMode)][..],
        &PasteMode::ALL.map(mode),
        &[group.action("Next anchor", &["Shift+L"], Pasting::NextAnchor).after_a_line()],
        &Anchor::ALL.map(anchor),
        &others,
    ]
    .concat()
}

fn run() -> Vec<Action> {
    let group = RUN;
    vec![
        group.action("Run or pause", &["Enter"], Time::RunOrPause),
        group.action("Next generation", &["Space", "."], Time::Step).also("step"),
        group.action("Next step at this speed", &["Tab"], Time::LongStep),
        group.action("Previous generation", &[","], Time::StepBack).also("step back").on_a_grid(),
        group.action("Go to a generation…", &["G"], Command::Ask(Prompt::Generation)).on_a_grid(),
        group.action("Reset to the start", &["R", "Ctrl+R"], Time::Reset),
        group.action("Faster", &["+", "=", "Shift+Up"], Time::Faster).after_a_line(),
        group.action("Slower", &["-", "_", "Shift+Down"], Time::Slower),
        group.action("Full speed", &["End"], Time::SetSpeed(Speed::FULL_SPEED)),
        group.action("Cancel, or else pause", &["Escape"], Command::Escape).after_a_line(),
    ]
}

fn view() -> Vec<Action> {
    let group = VIEW;
    vec![
        group.explanation("Zoom at the pointer", &["Wheel"]),
        group.action("Zoom in", &["]", "Ctrl+]"], View::Zoom(2.0)),
        group.action("Zoom out", &["[", "Ctrl+["], View::Zoom(0.5)),
        group.action("1 pixel per cell", &["1"], View::Scale(1.0)),
        group.action("2 pixels per cell", &["2"], View::Scale(2.0)),
        group.action("4 pixels per cell", &["4"], View::Scale(4.0)),
        group.action("8 pixels per cell", &["8"], View::Scale(8.0)),
        group.action("16 pixels per cell", &["6"], View::Scale(16.0)),
        group.action("32 pixels per cell", &["3"], View::Scale(32.0)),
        group.action("Pan left", &["Left"], View::Pan([-1.0, 0.0])).after_a_line(),
        group.action("Pan right", &["Right"], View::Pan([1.0, 0.0])),
        group.action("Pan up", &["Up"], View::Pan([0.0, -1.0])),
        group.action("Pan down", &["Down"], View::Pan([0.0, 1.0])),
        group.action("Go to the middle", &["M", "Ctrl+M"], View::Middle),
        group.action("Fit the pattern", &["F", "Ctrl+F"], View::FitPattern).after_a_line(),
        group.action("Fit the selection", &["Shift+F"], View::FitSelection).on_a_grid(),
        group.action("Fit the world", &["W"], View::FitWorld),
        group.action("Auto-fit", &["T"], View::AutoFit).also("follow"),
        group
            .action("Grid lines", &["L", "Ctrl+L"], View::GridLines)
            .in_the_window()
            .after_a_line(),
        group.action("Next theme", &["E"], View::NextTheme),
        group.action("Swap the colours", &["B", "Ctrl+B"], View::Invert),
        group.action("Next colouring", &["O"], View::NextColouring).in_the_window().on_a_grid(),
        group.action("Braille or half blocks", &["D"], HostRequest::Dots).in_the_terminal(),
        group.action("Side panel", &["P"], HostRequest::Panel).in_the_window().after_a_line(),
        group.action("Full screen", &["F11"], HostRequest::FullScreen).in_the_window(),
    ]
}

fn analyse() -> Vec<Action> {
    let group = Group("Analyse");
    vec![
        group.action("Identify", &["Shift+I"], Identifying::Identify),
        group
            .action("Lock the camera on a ship", &["Shift+T"], Identifying::LockCamera)
            .also("follow track"),
        group.action("Copy the identified apgcode", &[], Identifying::CopyApgcode),
        group.action("Copy the identified RLE", &[], Identifying::CopyRle),
        group
            .action("Mark and list the objects", &["Shift+C"], Objects::Highlight)
            .also("census")
            .in_the_window()
            .after_a_line(),
        group.action("Jump to the next species", &["J"], Objects::JumpToNext).in_the_window(),
        group
            .action("The pattern's comments", &["I", "Ctrl+I"], Command::Show(Overlay::Comments))
            .also("info")
            .after_a_line(),
        group.action("Show the hash", &[], Command::ShowHash).also("checksum compare"),
    ]
}

fn tabs() -> Vec<Action> {
    use WorkspaceCommand::{LinkCameras, LinkGenerations, NewTab, NextTab, Split};
    let group = Group("Tabs");
    vec![
        group.action("New tab", &["Ctrl+T"], NewTab).also("layer"),
        group.action("Duplicate the tab", &["Ctrl+D"], Command::DuplicateTab).also("layer copy"),
        group.action("Close the tab", &["Ctrl+W"], Command::CloseTab),
        group.action("Next tab", &["Ctrl+PageDown", "Ctrl+Tab"], NextTab(1)),
        group.action("Previous tab", &["Ctrl+PageUp", "Ctrl+Shift+Tab"], NextTab(-1)),
        group.action("Split view", &["\\"], Split).also("tile layers compare").after_a_line(),
        group.action("Link the cameras", &["Alt+C"], LinkCameras),
        group.action("Link the generations", &["Alt+N"], LinkGenerations),
    ]
}

fn help() -> Vec<Action> {
    let group = Group("Help");
    vec![
        group.action(
            "Find a command…",
            &["Ctrl+P", "Ctrl+Shift+P", ":"],
            WorkspaceCommand::Palette,
        ),
        group.action("Keys and mouse", &["H", "?", "F1"], Command::Show(Overlay::Help)),
        group.action("About toruslife", &[], Command::Show(Overlay::About)).in_the_window(),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for front in [Front::Window, Front::Terminal, Front::Browser] {
            let bound = COMMON.iter().filter(|one| one.suits(true, front) && one.command.is_some());
            assert_eq!(bound.flat_map(|action| action.keys).duplicates().next(), None);
        }
    }

    #[test]
    fn the_manual_has_every_key() {
        let manual = [
            include_str!("../../../docs/keys.md"),
            include_str!("../../../docs/terminal.md"),
            include_str!("../../../docs/web.md"),
        ]
        .concat();
        let is_listed = |action: &&Action| {
            let row = manual.lines().find(|line| line.starts_with(&format!("| {} |", action.name)));
            let row = row.filter(|_| action.fronts.contains(&Front::Window)).unwrap_or(&manual);
            action.keys.iter().all(|key| row.contains(&format!("`{key}`")))
                && (!action.fronts.contains(&Front::Window) || row != manual)
        };
        let bound =
            COMMON.iter().filter(|action| action.command.is_some() && !action.keys.is_empty());
        assert_eq!(
            bound.filter(|action| !is_listed(action)).map(|action| &action.name).join("; "),
            ""
        );
    }
}
