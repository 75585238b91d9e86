//! crossterm's keys and buttons in the terms of `control`.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton};

use crate::viewer::control::keys::{Key, Keystroke};
use crate::viewer::control::state::Button;

pub(super) fn keystroke(event: KeyEvent) -> Option<Keystroke> {
    let key = match event.code {
        KeyCode::Char(typed) => Key::Character(typed),
        KeyCode::F(number) => Key::Function(number),
        KeyCode::Enter => Key::Enter,
        KeyCode::Tab => Key::Tab,
        KeyCode::Esc => Key::Escape,
        KeyCode::Delete | KeyCode::Backspace => Key::Delete,
        KeyCode::End => Key::End,
        KeyCode::PageUp => Key::PageUp,
        KeyCode::PageDown => Key::PageDown,
        KeyCode::Up => Key::Up,
        KeyCode::Down => Key::Down,
        KeyCode::Left => Key::Left,
        KeyCode::Right => Key::Right,
        _ => return None,
    };
    // AltGr may be reported as Ctrl and Alt.
    let held = event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT);
    let (control, alt) = (held == KeyModifiers::CONTROL, held == KeyModifiers::ALT);
    Some(Keystroke { key, control, alt, shift: event.modifiers.contains(KeyModifiers::SHIFT) })
}

/// The key that lies in the same place on a US keyboard, if this one is of the Russian layout. A
/// terminal does not report physical keys.
pub(super) fn in_latin(stroke: Keystroke) -> Keystroke {
    const RUSSIAN: &str = "йцукенгшщзхъфывапролдячсмитьбюЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЯЧСМИТЬБЮ";
    const US: &str = "qwertyuiop[]asdfghjklzxcvbnm,.QWERTYUIOP{}ASDFGHJKLZXCVBNM<>";
    let mut pairs = RUSSIAN.chars().zip(US.chars());
    let latin = pairs.find(|&(russian, _)| stroke.key == Key::Character(russian));
    Keystroke { key: latin.map_or(stroke.key, |(_, us)| Key::Character(us)), ..stroke }
}

pub(super) fn button(button: MouseButton) -> Button {
    match button {
        MouseButton::Left => Button::Left,
        MouseButton::Middle => Button::Middle,
        MouseButton::Right => Button::Right,
    }
}
