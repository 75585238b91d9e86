//! The question of which pattern of a zip archive to open.

use std::path::PathBuf;

use super::GridController;
use super::questions::Question;
use crate::error::Error;
use crate::viewer::control::commands::{Command, Source};
use crate::viewer::control::keys::Key;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct MemberChoice {
    pub archive: PathBuf,
    /// There is at least one.
    pub members: Vec<String>,
    /// The one that Enter opens.
    pub selected: usize,
}

impl MemberChoice {
    /// The choice that an error offers, if it does.
    pub fn of(error: &Error) -> Option<Self> {
        let Error::ChooseMember { archive, members, .. } = error else {
            return None;
        };
        Some(Self { archive: archive.clone(), members: members.clone(), selected: 0 })
    }

    pub(in crate::viewer) fn open(&self, index: usize) -> Command {
        Command::Open(Source::Member(self.archive.clone(), self.members[index].clone()))
    }

    pub(super) fn handle_key(&mut self, key: Key) -> Option<Command> {
        let count = self.members.len();
        match key {
            Key::Enter => return Some(self.open(self.selected)),
            Key::Down => self.selected = (self.selected + 1) % count,
            Key::Up => self.selected = (self.selected + count - 1) % count,
            _ => {}
        }
        None
    }
}

impl GridController {
    pub fn ask_for_member(&mut self, choice: MemberChoice) {
        self.question = Some(Question::Member(choice));
    }
}
