//! Golly's `.rule` files: sections that start with `@`, of which three matter here.

pub(crate) mod transitions;
pub(crate) mod tree;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use super::colour::{self, Colour};
use crate::error::{Error, Result};
use transitions::Transitions;
use tree::Tree;

#[derive(Clone, Debug)]
pub(crate) struct TableRule {
    pub name: String,
    /// What the reference engine follows, if the file has a `@TABLE`.
    pub transitions: Option<Transitions>,
    pub tree: Arc<Tree>,
    /// For each state.
    pub colours: Vec<Option<Colour>>,
    /// What it was parsed from.
    pub text: Arc<str>,
}

impl PartialEq for TableRule {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.tree == other.tree
    }
}

impl Eq for TableRule {}

impl Hash for TableRule {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

/// A line without its comment and outer blanks.
#[derive(Clone, Copy)]
struct Line<'a> {
    origin: &'a str,
    number: u64,
    whole: &'a str,
    text: &'a str,
}

impl<'a> Line<'a> {
    /// An error about `part`, which is a slice of the line.
    fn fault(&self, part: &str, reason: impl Into<String>) -> Error {
        let column = (part.as_ptr().addr() - self.whole.as_ptr().addr()) as u64 + 1;
        let (origin, line) = (self.origin.to_owned(), self.number);
        Error::Format { origin, line, column, reason: reason.into() }
    }

    /// The value of `key:value` or `key=value`.
    fn setting(&self, key: &str) -> Option<&'a str> {
        let (found, value) = self.text.split_once([':', '='])?;
        found.trim_end().eq_ignore_ascii_case(key).then_some(value.trim_start())
    }

    fn number(&self, part: &str, what: &str, least: u32, most: u32) -> Result<u32> {
        let number = part.parse().ok().filter(|number| (least..=most).contains(number));
        number.ok_or_else(|| {
            self.fault(part, format!("`{part}` is not {what} from {least} to {most}"))
        })
    }
}

impl TableRule {
    /// `origin` names the text in errors, and it starts at `first_line` there.
    pub fn parse(text: &str, origin: &str, first_line: u64) -> Result<Self> {
        let text = text.replace("\r\n", "\n");
        let lines: Vec<Line> = (text.split(['\n', '\r']).zip(first_line..))
            .map(|(whole, number)| {
                let text = whole.split_once('#').map_or(whole, |(text, _)| text).trim();
                Line { origin, number, whole, text }
            })
            .filter(|line| !line.text.is_empty())
            .collect();
        let sections: Vec<&[Line]> =
            lines.chunk_by(|_, next| !next.text.starts_with('@')).collect();
        let is = |section: &[Line], key: &str| {
            section[0].text.split_whitespace().take(1).all(|word| word.eq_ignore_ascii_case(key))
        };
        let lacks = |what: &str| Error::Format {
            origin: origin.to_owned(),
            line: first_line,
            column: 1,
            reason: format!("a rule file needs {what}"),
        };
        let title = sections.iter().find(|section| is(section, "@RULE"));
        let name = title.and_then(|section| section[0].text.split_whitespace().nth(1));
        let name = name.ok_or_else(|| lacks("a first line such as `@RULE MyRule`"))?.to_owned();
        let body = sections.iter().find(|section| is(section, "@TABLE") || is(section, "@TREE"));
        let body = body.ok_or_else(|| lacks("a @TABLE or a @TREE"))?;
        let transitions = is(body, "@TABLE").then(|| Transitions::parse(body)).transpose()?;
        let tree = match &transitions {
            None => Tree::parse(body)?,
            Some(transitions) => {
                Tree::of(transitions).ok_or_else(|| body[0].fault(body[0].text, tree::TOO_LARGE))?
            }
        };
        let colours = sections.iter().find(|section| is(section, "@COLORS"));
        let colours = read_colours(colours.map_or(&[], |section| &section[1..]), tree.states);
        Ok(Self { name, transitions, tree: Arc::new(tree), colours, text: text.into() })
    }
}

/// As in Golly, a line that is no colour is passed over.
fn read_colours(lines: &[Line], states: u32) -> Vec<Option<Colour>> {
    let mut colours = vec![None; states as usize];
    for line in lines {
        let numbers: Vec<u8> =
            line.text.split_whitespace().map_while(|word| word.parse::<u8>().ok()).collect();
        match numbers[..] {
            [r, g, b, last_r, last_g, last_b, ..] => {
                let gradient = colour::gradient([r, g, b], [last_r, last_g, last_b], states - 1);
                colours[1..].iter_mut().zip(gradient).for_each(|(slot, own)| *slot = Some(own));
            }
            [state, r, g, b, ..] if u32::from(state) < states => {
                colours[usize::from(state)] = Some([r, g, b]);
            }
            _ => {}
        }
    }
    colours
}
