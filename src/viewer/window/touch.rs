//! Turns the touches on the world into gestures. One finger is the left button, and two pan and
//! zoom.

use winit::event::TouchPhase;

/// A finger presses only once it has moved this many points or is lifted, so that the first finger
/// of a pinch draws nothing.
const SLOP_POINTS: f64 = 6.0;

/// Positions are in pixels of the window.
#[derive(Debug, PartialEq)]
pub(super) enum Gesture {
    Point([f64; 2]),
    Press,
    Release,
    Cancel,
    /// Moves the picture by so many pixels, and then zooms it at the pointer by this factor.
    Pinch([f64; 2], f64),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    /// Until all fingers have left, after a pinch.
    #[default]
    Idle,
    Undecided([f64; 2]),
    Pressed,
}

#[derive(Default)]
pub(super) struct Touches {
    /// The first two.
    fingers: Vec<(u64, [f64; 2])>,
    stage: Stage,
}

fn distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    (to[0] - from[0]).hypot(to[1] - from[1])
}

impl Touches {
    pub fn is_active(&self) -> bool {
        !self.fingers.is_empty()
    }

    /// The middle between two fingers, and their distance.
    fn span(&self) -> Option<([f64; 2], f64)> {
        let [(_, one), (_, other)] = self.fingers[..] else {
            return None;
        };
        Some(([0, 1].map(|axis| one[axis].midpoint(other[axis])), distance(one, other).max(1.0)))
    }

    pub fn take(&mut self, id: u64, phase: TouchPhase, at: [f64; 2], scale: f64) -> Vec<Gesture> {
        use Gesture::{Cancel, Pinch, Point, Press, Release};
        let (place, before) = (self.fingers.iter().position(|(own, _)| *own == id), self.span());
        let stage = self.stage;
        match (phase, place) {
            (TouchPhase::Started, None) if self.fingers.len() < 2 => {
                self.stage = if self.is_active() { Stage::Idle } else { Stage::Undecided(at) };
                self.fingers.push((id, at));
                Vec::from_iter((stage == Stage::Pressed).then_some(Cancel))
            }
            (TouchPhase::Moved, Some(place)) => {
                self.fingers[place].1 = at;
                match (before.zip(self.span()), stage) {
                    (Some(((from, old), (to, new))), _) => {
                        vec![Point(to), Pinch([to[0] - from[0], to[1] - from[1]], new / old)]
                    }
                    (_, Stage::Undecided(first)) if distance(first, at) > SLOP_POINTS * scale => {
                        self.stage = Stage::Pressed;
                        vec![Press, Point(at)]
                    }
                    (_, Stage::Pressed) => vec![Point(at)],
                    _ => Vec::new(),
                }
            }
            (TouchPhase::Ended | TouchPhase::Cancelled, Some(place)) => {
                self.fingers.remove(place);
                self.stage = Stage::Idle;
                match (phase, stage) {
                    (TouchPhase::Ended, Stage::Undecided(_)) => vec![Press, Release],
                    (TouchPhase::Ended, Stage::Pressed) => vec![Release],
                    (_, Stage::Pressed) => vec![Cancel],
                    _ => Vec::new(),
                }
            }
            _ => Vec::new(),
        }
    }
}
