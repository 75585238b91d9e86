//! The lines below the world, and the boxes above it.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Stylize;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, Clear, Paragraph, Wrap};

use crate::viewer::control::actions::{Action, Group, help_columns};
use crate::viewer::control::commands::Overlay;
use crate::viewer::control::state::Message;
use crate::viewer::grid::GridController;
use crate::viewer::grid::member_choice::MemberChoice;
use crate::viewer::grid::questions::Question;
use crate::viewer::workspace::Workspace;
use crate::viewer::workspace::palette::Palette;

pub(super) const STATUS_ROWS: u16 = 2;

const COLUMN_WIDTH: u16 = 48;
const BOX_WIDTH: u16 = 78;

/// Removes control characters, so that text from a file cannot send escape sequences.
fn sanitise(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// An overlay starts at line `scroll`, which is kept within it.
pub(super) fn draw(frame: &mut Frame, world: Rect, workspace: &Workspace, scroll: &mut u16) {
    draw_status(frame, world, workspace);
    draw_tabs(frame, world, workspace);
    let (view, grid) = (workspace.controller().map(|it| it.view()), workspace.grid());
    let caption =
        grid.and_then(GridController::caption).map(|text| Message { text, is_error: false });
    if let Some(message) = view.and_then(|view| view.message.as_ref()).or(caption.as_ref()) {
        draw_message(frame, world, message);
    }
    let columns = match (view.and_then(|view| view.overlay), grid) {
        (Some(Overlay::Help), _) => {
            help(&workspace.actions, (world.width / COLUMN_WIDTH).clamp(1, 4))
        }
        (Some(Overlay::Comments), Some(grid)) => {
            vec![grid.comments().into_iter().map(|line| sanitise(line).into()).collect()]
        }
        (Some(Overlay::Identity), Some(grid)) => vec![identity(grid)],
        _ => Vec::new(),
    };
    draw_columns(frame, world, columns, scroll);
    workspace.palette.iter().for_each(|palette| draw_palette(frame, world, palette));
}

fn draw_status(frame: &mut Frame, world: Rect, workspace: &Workspace) {
    let (status, task) = (workspace.active_tab().status(), workspace.active_tab().task.as_ref());
    let done = task.and_then(|task| task.progress()).map(|done| format!(" {:.0}%", 100.0 * done));
    let progress = format!(
        "generation {}   population {}   {}{}",
        status.generation,
        status.population,
        status.pace,
        done.unwrap_or_default()
    );
    let below = Rect { y: world.bottom(), height: frame.area().height - world.height, ..world };
    let second = match workspace.question() {
        Some(question) => prompt(frame, below, question),
        None => Line::from(sanitise(&status.setting)).dim(),
    };
    let fits = |hint: &&str| progress.len() + hint.len() + 2 <= usize::from(below.width);
    let hints = workspace.recording().into_iter().chain([&status.hint, "H for help"]);
    let hint = hints.into_iter().find(fits).unwrap_or_default();
    let pointer = status.pointer.iter().filter(|_| workspace.question().is_none());
    let pointer = sanitise(&pointer.map(|item| format!("   {item}")).join(""));
    frame.render_widget(Paragraph::new(vec![Line::from(progress), second]), below);
    let right = vec![Line::from(hint).green(), Line::from(pointer).not_dim()];
    frame.render_widget(Paragraph::new(right).right_aligned(), below);
}

/// Over the first row of the world, if there are several.
fn draw_tabs(frame: &mut Frame, world: Rect, workspace: &Workspace) {
    let (tabs, active) = (workspace.tabs(), workspace.active_tab().id);
    let place = tabs.iter().position(|tab| tab.id == active).unwrap_or(0);
    let names = tabs.iter().map(|tab| {
        let name = Span::from(format!(" {} ", tab.name()));
        if tab.id == active { name.reversed() } else { name }
    });
    let line = Line::from_iter(names.filter(|_| tabs.len() > 1));
    let end: usize = line.spans.iter().take(place + 1).map(Span::width).sum();
    let hidden = end.saturating_sub(world.width.into()) as u16;
    frame.render_widget(
        Paragraph::new(line).scroll((0, hidden)),
        Rect { height: world.height.min(1), ..world },
    );
}

fn draw_message(frame: &mut Frame, world: Rect, message: &Message) {
    let lines: Vec<Line> = message.text.lines().map(|line| sanitise(line).into()).collect();
    // Breaking between words wastes a little of each row.
    let rows_of = |line: &Line| 1 + line.width() * 9 / 8 / usize::from(world.width.max(1));
    let height = lines.iter().map(rows_of).sum::<usize>().min(world.height.into()) as u16;
    let place = Rect { y: world.bottom() - height, height, ..world };
    let text = Paragraph::new(lines).wrap(Wrap { trim: true });
    frame.render_widget(Clear, place);
    frame.render_widget(if message.is_error { text.light_red() } else { text }, place);
}

fn prompt(frame: &mut Frame, below: Rect, question: &Question) -> Line<'static> {
    let prompt_text = sanitise(&question.prompt_text());
    let (text, default) = match question {
        Question::Text { text, default, .. } => (text, default),
        Question::Member(MemberChoice { members, selected, .. }) => {
            let place = format!("{} of {} (Up, Down, Enter): ", selected + 1, members.len());
            return Line::from(vec![place.bold(), sanitise(&members[*selected]).into()]);
        }
        Question::Recover(_) => {
            return Line::from(vec![
                prompt_text.bold(),
                "  Y recovers, N discards, Esc asks next time".into(),
            ]);
        }
        Question::SaveFirst | Question::Replace(_) | Question::DiscardRecovered => {
            return Line::from(vec![prompt_text.bold(), "  Y, N or Esc".into()]);
        }
    };
    // Show the end of a long text, where the cursor is.
    let room = usize::from(below.width).saturating_sub(prompt_text.len() + 3);
    let shown: String = text.chars().skip(text.chars().count().saturating_sub(room)).collect();
    let mut line = Line::from(vec![format!("{prompt_text}: ").bold(), sanitise(&shown).into()]);
    frame.set_cursor_position((line.width() as u16, below.y + 1));
    line.extend(text.is_empty().then(|| sanitise(default).dim()));
    line
}

/// A frame in the middle of `room`. Returns what is inside, which has this size if there is room.
fn open_box(frame: &mut Frame, room: Rect, [width, height]: [u16; 2], footer: &str) -> Rect {
    let place = room.centered(Constraint::Length(width + 2), Constraint::Length(height + 2));
    let border = Block::bordered().title_bottom(footer);
    frame.render_widget(Clear, place);
    frame.render_widget(&border, place);
    border.inner(place)
}

fn draw_columns(frame: &mut Frame, room: Rect, columns: Vec<Vec<Line>>, scroll: &mut u16) {
    let height = columns.iter().map(Vec::len).max().unwrap_or(0).min(9999) as u16;
    let hidden = height.saturating_sub(room.height.saturating_sub(2));
    *scroll = hidden.min(*scroll);
    if height == 0 {
        return;
    }
    let width = (columns.len() as u16 * COLUMN_WIDTH).max(BOX_WIDTH);
    let footer = if hidden > 0 {
        " Up, Down, PageUp and PageDown scroll; Esc closes "
    } else {
        " Esc closes "
    };
    let inside = open_box(frame, room, [width, height], footer);
    let places = Layout::horizontal(vec![Constraint::Fill(1); columns.len()]).split(inside);
    for (column, place) in columns.into_iter().zip(places.iter()) {
        frame.render_widget(Paragraph::new(column).scroll((*scroll, 0)), *place);
    }
}

fn key_line(key: &str, meaning: &str) -> Line<'static> {
    Line::from(vec![format!(" {key:15}").green(), sanitise(meaning).into()])
}

fn help(actions: &[Action], columns: u16) -> Vec<Vec<Line<'static>>> {
    let lines = |(group, actions): (Group, Vec<&Action>)| {
        let keys = actions.into_iter().map(|action| key_line(action.key(), &action.name));
        [Line::from(group.0).bold()].into_iter().chain(keys).collect_vec()
    };
    let column = |groups: Vec<(Group, Vec<&Action>)>| groups.into_iter().flat_map(lines).collect();
    help_columns(actions, columns.into()).into_iter().map(column).collect()
}

fn identity(grid: &GridController) -> Vec<Line<'static>> {
    let Some(identity) = &grid.identifier.identity else {
        return Vec::from_iter(grid.identifier.is_busy().then(|| "Identifying…".into()));
    };
    let facts = identity.facts().into_iter().map(|(name, text)| key_line(&name, &text));
    [Line::from(identity.heading()).bold()].into_iter().chain(facts).collect()
}

fn draw_palette(frame: &mut Frame, room: Rect, palette: &Palette) {
    let inside = open_box(frame, room, [BOX_WIDTH, 14], " Enter runs it; Esc closes ");
    let rows = usize::from(inside.height.saturating_sub(1));
    let line = |(place, action): (usize, &Action)| {
        let line = key_line(action.key(), &format!("{}: {}", action.group.0, action.name));
        if place == palette.selected { line.reversed() } else { line }
    };
    let query = Line::from(vec!["Find a command: ".bold(), sanitise(&palette.query).into()]);
    frame.set_cursor_position((inside.x + query.width() as u16, inside.y));
    let matches =
        palette.matches().into_iter().enumerate().skip((palette.selected + 1).saturating_sub(rows));
    frame.render_widget(
        Paragraph::new(Vec::from_iter([query].into_iter().chain(matches.take(rows).map(line)))),
        inside,
    );
}
