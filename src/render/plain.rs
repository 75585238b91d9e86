//! Draws a world without a graphics adapter: each pixel takes its nearest sample, with no lines.

use half::f16;

use super::camera::Camera;
use super::colours::Colours;
use super::frame::{Beyond, Sight};
use super::from_tree::TreeReader;
use super::map::{Source, sample_on_host};
use super::plan::{Detail, Plan};
use crate::error::Result;
use crate::rule::colour::Colour;
use crate::world::World;

/// As in `shaders/view.wgsl`.
const FAINTEST: f32 = 0.45;

#[derive(Clone, Copy)]
enum Spot {
    Outside,
    Empty,
    Sample(usize),
}

/// The pixels of the camera's viewport, in reading order.
pub(super) fn draw(
    world: &World,
    camera: &Camera,
    colours: &Colours,
    reader: &mut TreeReader,
) -> Result<Vec<Colour>> {
    let (source, frame) = Source::choose(world.cells(), camera)?;
    let sight = frame.sight(camera);
    let plan = Plan::new(&sight, u32::MAX, colours.planes);
    let texels = sample_on_host(
        world.cells(),
        &source,
        &frame,
        &plan,
        colours,
        reader,
        &(0..plan.size()[1]),
    )?;
    let [columns, rows] = [0, 1].map(|axis| spots(&sight, &plan, axis));
    let pixel = |spots: (Spot, Spot)| match spots {
        (Spot::Outside, _) | (_, Spot::Outside) => colours.theme.outside,
        (Spot::Sample(x), Spot::Sample(y)) => {
            let first = colours.channels() * (y * plan.size()[0] as usize + x);
            shade(&texels[first..][..colours.channels()], plan.gain(), colours)
        }
        _ => shade(&[f16::ZERO], 1.0, colours),
    };
    Ok(rows.iter().flat_map(|&y| columns.iter().map(move |&x| (x, y))).map(pixel).collect())
}

/// What each pixel along an axis shows.
fn spots(sight: &Sight, plan: &Plan, axis: usize) -> Vec<Spot> {
    let (window, side) = (&plan.windows[axis], f64::from(sight.sides[axis]));
    let spot = |pixel: u32| {
        let cell =
            match (sight.corner[axis] + (f64::from(pixel) + 0.5) / sight.scale, sight.beyond[axis])
            {
                (cell, Beyond::Repeats) => cell.rem_euclid(side),
                (cell, _) if (0.0..side).contains(&cell) => cell,
                (_, Beyond::Nothing) => return Spot::Outside,
                (_, Beyond::Space) => return Spot::Empty,
            };
        let sample = match plan.detail {
            Detail::Cells => cell as u32,
            Detail::Density { spacing } => (cell / f64::from(spacing)).round() as u32,
        };
        let index = (sample + window.total - window.first) % window.total;
        if index < window.count { Spot::Sample(index as usize) } else { Spot::Empty }
    };
    (0..sight.viewport[axis] as u32).map(spot).collect()
}

fn shade(texel: &[f16], gain: f32, colours: &Colours) -> Colour {
    let (share, dead) = (texel[texel.len() - 1].to_f32(), colours.rgba(0));
    let least = FAINTEST * (2.0 * share * gain).min(1.0);
    let brightness = least + (1.0 - least) * (share / gain).min(1.0);
    std::array::from_fn(|channel| {
        let alive = match texel {
            [_] => colours.rgba(1)[channel],
            _ => texel[channel].to_f32() / share.max(f32::MIN_POSITIVE),
        };
        (255.0 * (dead[channel] + brightness * (alive - dead[channel]))).round() as u8
    })
}
