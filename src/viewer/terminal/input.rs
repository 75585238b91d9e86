//! crossterm's keys and buttons in the terms of `control`.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton};

use crate::viewer::control::keys::{Key, Keystroke};
use crate::viewer::control::pointer::Button;

pub(super) fn keystroke(event: KeyEvent) -> Option<Keystroke> {
    let key = match event.code {
        KeyCode::Char(typed) => Key::Character(typed),
        KeyCode::F(number) => Key::Function(number),
        KeyCode::Enter => Key::Enter,
        KeyCode::Tab => Key::Tab,
        KeyCode::Esc => Key::Escape,
        KeyCode::Delete | KeyCode::Backspace => Key::Delete,
        KeyCode::End => Key::End,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        _ => return None,
    };
    // AltGr may be reported as Ctrl and Alt.
    let control =
        event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) == KeyModifiers::CONTROL;
    Some(Keystroke { key, control, shift: event.modifiers.contains(KeyModifiers::SHIFT) })
}

pub(super) fn button(button: MouseButton) -> Button {
    match button {
        MouseButton::Left => Button::Left,
        MouseButton::Middle => Button::Middle,
        MouseButton::Right => Button::Right,
    }
}
