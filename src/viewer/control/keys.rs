//! Keys, and the names by which `actions` binds them.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    Character(char),
    Function(u8),
    Enter,
    Tab,
    Escape,
    /// Also Backspace, which a Mac keyboard labels Delete.
    Delete,
    End,
    PageUp,
    PageDown,
    Up,
    Down,
    Left,
    Right,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Keystroke {
    pub key: Key,
    pub control: bool,
    pub alt: bool,
    pub shift: bool,
}

/// As in `Ctrl+Shift+O`. Many layouts need Shift or Alt to type a sign, so there they do not count.
impl fmt::Display for Keystroke {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_a_sign =
            matches!(self.key, Key::Character(typed) if !typed.is_alphabetic() && typed != ' ');
        let modifiers = [
            (self.control, "Ctrl+"),
            (self.alt && !is_a_sign, "Alt+"),
            (self.shift && !is_a_sign, "Shift+"),
        ];
        modifiers
            .iter()
            .filter(|(is_held, _)| *is_held)
            .try_for_each(|(_, name)| f.write_str(name))?;
        match self.key {
            Key::Character(' ') => f.write_str("Space"),
            Key::Character(typed) => write!(f, "{}", typed.to_ascii_uppercase()),
            Key::Function(number) => write!(f, "F{number}"),
            named => write!(f, "{named:?}"),
        }
    }
}
