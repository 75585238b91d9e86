//! The colours in which a rule's states are shown.

use super::{Family, Rule};

/// In sRGB.
pub(crate) type Colour = [u8; 3];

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

pub(super) fn gradient(first: Colour, last: Colour, count: u32) -> impl Iterator<Item = Colour> {
    (0..count).map(move |index| blend(first, last, index, (count - 1).max(1)))
}

fn blend(from: Colour, to: Colour, part: u32, whole: u32) -> Colour {
    let mix = |a: u8, b: u8| (u32::from(a) * (whole - part) + u32::from(b) * part) / whole;
    [0, 1, 2].map(|channel| mix(from[channel], to[channel]) as u8)
}

pub(crate) const HUES: u32 = 6 * 255;

/// One of the `HUES` fully saturated colours, from red through green and blue. Soups use it, so
/// it may not change.
pub(crate) fn hue(index: u32) -> Colour {
    let rising = (index % 255) as u8;
    match index / 255 % 6 {
        0 => [255, rising, 0],
        1 => [!rising, 255, 0],
        2 => [0, 255, rising],
        3 => [0, !rising, 255],
        4 => [rising, 0, 255],
        _ => [255, 0, !rising],
    }
}
