//! The colours in which a rule's states are shown.

use crate::rule::colour::{Colour, HUES, blend, gradient, hue};
use crate::rule::{Family, Rule};

pub(crate) const ALIVE: Colour = [126, 240, 186];
pub(crate) const DEAD: Colour = [13, 17, 26];

/// A colour for each state. Rainbow Life has just that of state 0: its cells are their own colours.
pub(crate) fn of(rule: &Rule) -> Vec<Colour> {
    const RED: Colour = [255, 92, 92];
    const BLUE: Colour = [80, 170, 255];
    let states = rule.states();
    let live: Vec<Colour> = match rule.family() {
        Family::Table(rule) if states > 2 || rule.colours.iter().any(Option::is_some) => {
            // Golly's default is a gradient from red to yellow.
            let defaults =
                [DEAD].into_iter().chain(gradient([255, 0, 0], [255, 255, 0], states - 1));
            return defaults.zip(&rule.colours).map(|(usual, own)| own.unwrap_or(usual)).collect();
        }
        _ if states == 2 => vec![ALIVE],
        Family::Cyclic(rule) if !rule.excitable => {
            let muted = |state: u32| blend(hue(state * HUES / states), [70, 70, 110], 1, 3);
            return (0..states).map(muted).collect();
        }
        Family::History(_) => {
            vec![ALIVE, [24, 44, 128], [216, 255, 216], [255, 0, 0], [255, 255, 0], [96, 96, 96]]
        }
        Family::WireWorld => vec![[0, 128, 255], [255, 255, 255], [255, 128, 0]],
        Family::Immigration => vec![RED, BLUE],
        Family::QuadLife => vec![RED, BLUE, [100, 230, 120], [255, 220, 80]],
        Family::Rainbow => Vec::new(),
        _ => {
            let dying = gradient([255, 128, 48], [70, 30, 130], states - 2);
            [[255, 240, 170]].into_iter().chain(dying).collect()
        }
    };
    [vec![DEAD], live].concat()
}
