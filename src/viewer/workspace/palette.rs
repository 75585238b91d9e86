//! The command palette: it searches every command, the rules, the catalogue, the recent files and the tabs.

use itertools::Itertools;

use super::Workspace;
use crate::pattern::catalogue::ENTRIES;
use crate::rule::names::PRESETS;
use crate::user_patterns;
use crate::viewer::control::actions::{Action, Group};
use crate::viewer::control::commands::{Command, Pasting, Prompt, Source, WorkspaceCommand};
use crate::viewer::control::keys::{Key, Keystroke};

const CATALOGUE: Group = Group("Catalogue");
const MAX_QUERY_CHARACTERS: usize = 60;

pub(in crate::viewer) struct Palette {
    all: Vec<Action>,
    pub query: String,
    /// The place among the matches of the one that Enter runs.
    pub selected: usize,
}

impl Palette {
    /// The entries that have every word of the query. Those that are called so come first.
    pub fn matches(&self) -> Vec<&Action> {
        let plain = |text: &str| text.to_lowercase().replace('-', " ");
        let query = plain(self.query.trim());
        let rank = |action: &Action| {
            let name = plain(&action.name);
            let text = format!(
                "{} {name} {} {}",
                plain(action.group.0),
                plain(action.key()),
                action.synonyms
            );
            let has_word = |word: &str| text.split(' ').any(|own| own == word);
            let is_found = query.split_whitespace().all(|word| text.contains(word));
            let is_called_so = name == query || name.strip_prefix("paste ") == Some(&query);
            let has_words = query.split_whitespace().all(has_word);
            is_found.then_some(
                [is_called_so, action.group != CATALOGUE, name.starts_with(&query), has_words]
                    .map(|is_so| !is_so),
            )
        };
        let found = self.all.iter().filter_map(|action| Some((rank(action)?, action)));
        found.sorted_by_key(|(rank, _)| *rank).map(|(_, action)| action).collect()
    }
}

impl Workspace {
    /// For the File menu too.
    pub fn recent_actions(&self) -> impl Iterator<Item = Action> {
        self.recent.iter().map(|path| {
            let name = format!("Open {}", path.file_name().unwrap_or_default().display());
            Group("Recent").action(name, &[], Command::Open(Source::File(path.clone())))
        })
    }

    pub(super) fn open_palette(&mut self) {
        let mut all = self.actions.iter().filter(|it| it.command.is_some()).cloned().collect_vec();
        if self.grid().is_some() {
            let built_in =
                ENTRIES.iter().map(|entry| (entry.name.to_owned(), Source::Named(entry.name)));
            let own = user_patterns::list().into_iter().map(|it| (it.name, Source::File(it.path)));
            let paste = |(name, source)| {
                CATALOGUE.action(format!("Paste {name}"), &[], Pasting::Begin(source))
            };
            let tabs = self.tabs.iter().filter(|tab| tab.id != self.active).map(|tab| {
                Group("Tabs").action(
                    format!("Go to {}", tab.name()),
                    &[],
                    WorkspaceCommand::ShowTab(tab.id),
                )
            });
            let rules = PRESETS.iter().map(|preset| {
                Group("Rule").action(
                    preset.name,
                    &[],
                    Command::Answer(Prompt::Rule, preset.rule.to_owned()),
                )
            });
            all.extend(
                tabs.chain(rules)
                    .chain(self.recent_actions())
                    .chain(own.chain(built_in).map(paste)),
            );
        }
        self.palette = Some(Palette { all, query: String::new(), selected: 0 });
    }

    pub(super) fn choose(&mut self, index: usize) {
        let chosen = self.palette.as_ref().and_then(|it| it.matches().get(index)?.command.clone());
        if let Some(command) = chosen {
            self.palette = None;
            self.send(command);
        }
    }

    pub(super) fn type_in_palette(&mut self, stroke: Keystroke) {
        let Some(palette) = &mut self.palette else {
            return;
        };
        let (count, selected) = (palette.matches().len().max(1), palette.selected);
        palette.selected = 0;
        match stroke.key {
            Key::Escape => self.palette = None,
            Key::Enter => self.choose(selected),
            Key::Down | Key::Tab => palette.selected = (selected + 1) % count,
            Key::Up => palette.selected = (selected + count - 1) % count,
            Key::Character('u') | Key::Delete if stroke.control => palette.query.clear(),
            Key::Delete => drop(palette.query.pop()),
            Key::Character(typed)
                if !stroke.control && palette.query.len() < MAX_QUERY_CHARACTERS =>
            {
                palette.query.push(typed);
            }
            _ => palette.selected = selected,
        }
    }
}
