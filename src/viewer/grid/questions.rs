//! Prompts for a line of text, and confirmations before anything is lost.

use std::path::PathBuf;

use super::GridController;
use super::member_choice::MemberChoice;
use super::soups::invalid;
use crate::amounts;
use crate::error::Result;
use crate::rule::find;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{
    Command, HostRequest, Prompt, Reply, Source, Time, WorkspaceCommand,
};
use crate::viewer::control::keys::{Key, Keystroke};
use crate::world::history::Change;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::viewer) enum Question {
    /// Empty text selects the default.
    Text {
        topic: Prompt,
        text: String,
        default: String,
    },
    SaveFirst,
    Replace(PathBuf),
    Member(MemberChoice),
    /// A crash has left this many unsaved drawings.
    Recover(usize),
    /// The first question comes unasked, so one stray key must not destroy them.
    DiscardRecovered,
}

impl Question {
    pub fn prompt_text(&self) -> String {
        match self {
            Self::Text { topic: Prompt::Open, .. } => "Open".to_owned(),
            Self::Text { topic: Prompt::Save, .. } => "Save as".to_owned(),
            Self::Text { topic: Prompt::Generation, .. } => "Go to generation".to_owned(),
            Self::Text { topic: Prompt::Rule, .. } => "Rule".to_owned(),
            Self::Text { topic: Prompt::PatternName, .. } => "Add to the catalogue as".to_owned(),
            Self::Recover(1) => "Recover an unsaved drawing?".to_owned(),
            Self::Recover(count) => format!("Recover {count} unsaved drawings?"),
            Self::DiscardRecovered => "Discard them for good?".to_owned(),
            Self::SaveFirst => "Save your drawing first?".to_owned(),
            Self::Replace(path) => format!("Replace {}?", path.display()),
            Self::Member(MemberChoice { archive, .. }) => {
                format!("Open from {}", archive.file_name().unwrap_or_default().display())
            }
        }
    }

    pub(super) fn handle_key(&mut self, stroke: Keystroke) -> Option<Command> {
        match (self, stroke.key) {
            (_, Key::Escape) => return Some(Command::Escape),
            (Self::Member(choice), key) => return choice.handle_key(key),
            (Self::Text { topic, text, default }, Key::Enter) => {
                let text = if text.is_empty() { default } else { text };
                return Some(Command::Answer(*topic, text.clone()));
            }
            (Self::Text { text, .. }, Key::Delete) => drop(text.pop()),
            (Self::Text { text, .. }, Key::Character('u')) if stroke.control => text.clear(),
            (_, _) if stroke.control => {}
            (Self::Text { text, .. }, Key::Character(typed)) => text.push(typed),
            (Self::DiscardRecovered, Key::Enter) => {}
            (_, Key::Enter | Key::Character('y' | 'Y')) => return Some(Command::Reply(Reply::Yes)),
            (_, Key::Character('n' | 'N')) => return Some(Command::Reply(Reply::No)),
            _ => {}
        }
        None
    }
}

impl dyn Controller {
    /// The question that is waiting for an answer, if any.
    pub(in crate::viewer) fn question(&self) -> Option<&Question> {
        self.downcast::<GridController>()?.question.as_ref()
    }
}

impl GridController {
    /// Adds pasted text to the answer.
    pub(super) fn type_in(&mut self, pasted: &str) {
        if let Some(Question::Text { text, .. }) = &mut self.question {
            text.extend(pasted.lines().next());
        }
    }

    pub(super) fn ask(&mut self, topic: Prompt) {
        let default = match topic {
            Prompt::Open | Prompt::PatternName => String::new(),
            Prompt::Save => self.default_file().display().to_string(),
            Prompt::Generation => self.world().generation_big().to_string(),
            Prompt::Rule => self.world().rule().to_string(),
        };
        self.question = Some(Question::Text { topic, text: String::new(), default });
    }

    /// After an error the question is still open.
    pub(super) fn answer(&mut self, topic: Prompt, text: &str) -> Result<Option<HostRequest>> {
        match topic {
            _ if text.is_empty() => return Ok(None),
            Prompt::Open => return self.open(Source::File(typed_path(text))),
            Prompt::PatternName => self.add_to_catalogue(text)?,
            Prompt::Save => return self.save_unless_taken(typed_path(text)),
            Prompt::Generation => self.go_to(text)?,
            Prompt::Rule if text == self.world().rule().to_string() => {}
            Prompt::Rule => self.change_rule(text)?,
        }
        self.question = None;
        Ok(None)
    }

    /// As in Golly, a sign counts from the present generation.
    fn go_to(&mut self, text: &str) -> Result<()> {
        let digits = text.trim_start_matches(['+', '-']).replace([',', ' '], "");
        let count = amounts::generations(&digits).map_err(invalid("generation", text))?;
        let now = self.target_generation();
        let generation = match text.chars().next() {
            Some('+') => now + count,
            Some('-') => now - now.min(&count),
            _ => count,
        };
        let first = *self.history().span().start();
        if generation < *first {
            self.view.tell(format!("this world goes back only to generation {first}"));
        }
        self.execute_time_command(Time::GoTo(generation)).map(drop)
    }

    pub(super) fn change_rule(&mut self, text: &str) -> Result<()> {
        let (rule, grid) = find::with_grid(text, &self.options.rule_folders)?;
        self.change(Change::Convert(rule, grid.unwrap_or(self.world().grid())))?;
        grid.inspect(|_| self.note_chosen_grid());
        Ok(())
    }

    pub(super) fn reply(&mut self, reply: Reply) -> Result<Option<HostRequest>> {
        match (self.question.take(), reply) {
            // The drawing still counts as unsaved, because another tab may yet cancel a quit.
            (Some(Question::SaveFirst), Reply::No) => {
                return Ok(self.pending.take().map(HostRequest::Workspace));
            }
            (Some(Question::Recover(_)), Reply::No) => {
                self.question = Some(Question::DiscardRecovered)
            }
            (Some(Question::Recover(_)), Reply::Yes) => {
                return Ok(Some(HostRequest::Workspace(WorkspaceCommand::Recover)));
            }
            (Some(Question::DiscardRecovered), Reply::Yes) => {
                return Ok(Some(HostRequest::Workspace(WorkspaceCommand::DiscardRecovered)));
            }
            (Some(Question::DiscardRecovered), Reply::No) => {}
            (Some(Question::SaveFirst), Reply::Yes) => {
                self.return_to_unsaved_edits()?;
                return self.save_to_own_file();
            }
            (Some(Question::Replace(path)), Reply::Yes) => {
                self.ask(Prompt::Save);
                return self.save(path);
            }
            (Some(Question::Replace(_)), Reply::No) => self.ask(Prompt::Save),
            (question, _) => self.question = question,
        }
        Ok(None)
    }

    /// Gives the request at once if nothing is unsaved, and else asks first.
    pub(super) fn confirm_then(&mut self, pending: WorkspaceCommand) -> Option<HostRequest> {
        self.question = self.has_unsaved_work().then_some(Question::SaveFirst);
        self.pending = Some(pending);
        self.pending.take_if(|_| self.question.is_none()).map(HostRequest::Workspace)
    }
}

/// No shell has seen it, so `~` is still there.
pub(in crate::viewer) fn typed_path(text: &str) -> PathBuf {
    let path = PathBuf::from(text);
    path.strip_prefix("~")
        .ok()
        .zip(dirs::home_dir())
        .map_or(path.clone(), |(rest, home)| home.join(rest))
}
