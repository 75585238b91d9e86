//! What the keys do. Where Golly has a key for something, it is the same here.

use winit::keyboard::{Key, ModifiersState, NamedKey};

use super::pointer::Tool;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Command {
    RunOrPause,
    Step,
    Faster,
    Slower,
    FlatOut,
    Reset,
    NewSoup,
    Clear,
    /// By this factor.
    Zoom(f64),
    /// To this many pixels a cell.
    Scale(f64),
    /// The way that the view goes.
    Pan([f64; 2]),
    FitPattern,
    FitWorld,
    AutoFit,
    Middle,
    GridLines,
    Use(Tool),
    Screenshot,
    FullScreen,
    Help,
    Escape,
    Quit,
}

impl Command {
    pub fn for_key(key: &Key, modifiers: ModifiersState) -> Option<Self> {
        // AltGr, which many layouts need for brackets, may be reported as Ctrl and Alt.
        let control = (modifiers.control_key() || modifiers.super_key()) && !modifiers.alt_key();
        Some(match key {
            Key::Named(NamedKey::Enter) => Self::RunOrPause,
            Key::Named(NamedKey::Space) => Self::Step,
            Key::Named(NamedKey::ArrowUp) if modifiers.shift_key() => Self::Faster,
            Key::Named(NamedKey::ArrowDown) if modifiers.shift_key() => Self::Slower,
            Key::Named(NamedKey::ArrowUp) => Self::Pan([0.0, -1.0]),
            Key::Named(NamedKey::ArrowDown) => Self::Pan([0.0, 1.0]),
            Key::Named(NamedKey::ArrowLeft) => Self::Pan([-1.0, 0.0]),
            Key::Named(NamedKey::ArrowRight) => Self::Pan([1.0, 0.0]),
            Key::Named(NamedKey::Delete | NamedKey::Backspace) => Self::Clear,
            Key::Named(NamedKey::End) => Self::FlatOut,
            Key::Named(NamedKey::F2) => Self::Use(Tool::Draw),
            Key::Named(NamedKey::F5) => Self::Use(Tool::Move),
            Key::Named(NamedKey::F11) => Self::FullScreen,
            Key::Named(NamedKey::F12) => Self::Screenshot,
            Key::Named(NamedKey::Escape) => Self::Escape,
            Key::Character(text) => match (control, text.to_lowercase().as_str()) {
                (_, "r") => Self::Reset,
                (true, "5") | (false, "n") => Self::NewSoup,
                (true, "n") => Self::Clear,
                (true, "q" | "w") => Self::Quit,
                (true, _) => return None,
                (_, "+" | "=") => Self::Faster,
                (_, "-" | "_") => Self::Slower,
                (_, "]") => Self::Zoom(2.0),
                (_, "[") => Self::Zoom(0.5),
                (_, "1") => Self::Scale(1.0),
                (_, "2") => Self::Scale(2.0),
                (_, "4") => Self::Scale(4.0),
                (_, "8") => Self::Scale(8.0),
                (_, "6") => Self::Scale(16.0),
                (_, "3") => Self::Scale(32.0),
                (_, "f") => Self::FitPattern,
                (_, "w") => Self::FitWorld,
                (_, "t") => Self::AutoFit,
                (_, "m") => Self::Middle,
                (_, "l") => Self::GridLines,
                (_, "h" | "?") => Self::Help,
                _ => return None,
            },
            _ => return None,
        })
    }

    pub fn moves_the_view(self) -> bool {
        matches!(
            self,
            Self::Zoom(_) | Self::Scale(_) | Self::Pan(_) | Self::FitWorld | Self::Middle
        )
    }

    /// Whether holding the key down does it again and again.
    pub fn repeats(self) -> bool {
        matches!(self, Self::Step | Self::Faster | Self::Slower | Self::Zoom(_) | Self::Pan(_))
    }
}

pub(super) const HELP: &[(&str, &str)] = &[
    ("Enter", "run or pause"),
    ("Space", "one generation"),
    ("+  -  or  Shift+Up  Shift+Down", "faster, slower"),
    ("End", "flat out"),
    ("R", "reset"),
    ("N", "new soup"),
    ("Delete", "clear"),
    ("Wheel  or  ]  [", "zoom in, out"),
    ("Drag  or  arrow keys", "pan"),
    ("F,  W,  M", "fit the pattern, the world; go to the middle"),
    ("T", "auto-fit: follow the pattern"),
    ("1  2  4  8  6  3", "1, 2, 4, 8, 16 or 32 pixels a cell"),
    ("Right drag", "draw; erase if it starts on a live cell, or with Shift"),
    ("F2,  F5", "the left button draws, or pans"),
    ("L", "grid lines"),
    ("F11", "full screen"),
    ("F12", "save a screenshot"),
    ("H", "this help"),
    ("Ctrl+Q", "quit"),
];
