//! winit's keys, buttons and wheels in the terms of `control`.

use winit::event::{KeyEvent, MouseButton, MouseScrollDelta};
use winit::keyboard::{self, KeyCode, ModifiersState, NamedKey, PhysicalKey};

use crate::viewer::control::keys::{Key, Keystroke};
use crate::viewer::control::state::Button;

const NOTCHES_PER_DOUBLING: f64 = 3.0;

/// What a key is on a US keyboard, without and with Shift.
fn us_character(key: PhysicalKey, is_shifted: bool) -> Option<char> {
    use KeyCode::*;
    #[rustfmt::skip]
    const KEYS: [KeyCode; 42] = [
        Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9, Digit0, Minus, Equal,
        KeyQ, KeyW, KeyE, KeyR, KeyT, KeyY, KeyU, KeyI, KeyO, KeyP, BracketLeft, BracketRight,
        KeyA, KeyS, KeyD, KeyF, KeyG, KeyH, KeyJ, KeyK, KeyL,
        KeyZ, KeyX, KeyC, KeyV, KeyB, KeyN, KeyM, Comma, Period,
    ];
    const SIGNS: [&str; 2] = [
        "1234567890-=qwertyuiop[]asdfghjklzxcvbnm,.",
        "!@#$%^&*()_+QWERTYUIOP{}ASDFGHJKLZXCVBNM<>",
    ];
    SIGNS[usize::from(is_shifted)].chars().nth(KEYS.iter().position(|known| *known == key)?)
}

pub(super) fn keystroke(event: &KeyEvent, modifiers: ModifiersState) -> Option<Keystroke> {
    use NamedKey::{F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12};
    let key = match &event.logical_key {
        keyboard::Key::Character(text) if text.is_ascii() => Key::Character(text.chars().next()?),
        // A layout without Latin letters has its shortcuts where a US keyboard does.
        keyboard::Key::Character(_) => {
            Key::Character(us_character(event.physical_key, modifiers.shift_key())?)
        }
        keyboard::Key::Named(named) => match named {
            NamedKey::Space => Key::Character(' '),
            NamedKey::Enter => Key::Enter,
            NamedKey::Tab if !modifiers.alt_key() => Key::Tab,
            NamedKey::Escape => Key::Escape,
            NamedKey::Delete | NamedKey::Backspace => Key::Delete,
            NamedKey::End => Key::End,
            NamedKey::PageUp => Key::PageUp,
            NamedKey::PageDown => Key::PageDown,
            NamedKey::ArrowUp => Key::Up,
            NamedKey::ArrowDown => Key::Down,
            NamedKey::ArrowLeft => Key::Left,
            NamedKey::ArrowRight => Key::Right,
            _ => {
                let mut numbered =
                    [F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12].into_iter().zip(1..);
                Key::Function(numbered.find(|(known, _)| known == named)?.1)
            }
        },
        _ => return None,
    };
    // AltGr, which many layouts need for brackets, may be reported as Ctrl and Alt.
    let control = (modifiers.control_key() || modifiers.super_key()) && !modifiers.alt_key();
    let alt = modifiers.alt_key() && !modifiers.control_key();
    Some(Keystroke { key, control, alt, shift: modifiers.shift_key() })
}

pub(super) fn button(button: MouseButton) -> Option<Button> {
    match button {
        MouseButton::Left => Some(Button::Left),
        MouseButton::Middle => Some(Button::Middle),
        MouseButton::Right => Some(Button::Right),
        _ => None,
    }
}

pub(super) fn zoom_factor(delta: MouseScrollDelta, pixels_per_notch: f64) -> f64 {
    let notches = match delta {
        MouseScrollDelta::LineDelta(_, lines) => lines.into(),
        MouseScrollDelta::PixelDelta(pixels) => pixels.y / pixels_per_notch,
    };
    (notches / NOTCHES_PER_DOUBLING).exp2()
}
