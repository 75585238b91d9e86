//! The start and the row of a soup that the sparse engine settles.

use itertools::Itertools;

use super::SweepPlan;
use super::rows::{SoupOutcome, SoupResult};
use crate::analysis::census::ObjectCounts;
use crate::analysis::sparse::{Lifespan, SettledSoup};
use crate::pattern::bitmap::{WORD_CELLS, set_bits};
use crate::pattern::hash::Hash;
use crate::pattern::soup::Soup;
use crate::pattern::soup_states;
use crate::pattern::tile_map::CellPos;
use crate::world::setup::InitialState;

pub(super) fn cells_of(start: &InitialState, soup: Soup) -> Vec<[i32; 2]> {
    let (patch, mut cells) = (start.soup_patch(), Vec::new());
    let bitmap = soup_states::area_of(soup, start.symmetry, &start.rule, patch, &patch.area());
    let [left, top] = patch.corner().map(|at| at as i32);
    for row in 0..patch.height {
        for (&word, first) in bitmap.row(0, row).iter().zip((left..).step_by(WORD_CELLS as usize)) {
            cells.extend(set_bits(word).map(|bit| [first + bit as i32, top + row as i32]));
        }
    }
    cells
}

/// `None` if the soup has settled after the cap.
pub(super) fn result_of(sweep: &SweepPlan, soup: &mut SettledSoup) -> Option<SoupResult> {
    let Lifespan { settled, cells: [cells, next] } =
        soup.lifespan.take().filter(|it| it.settled.generation <= sweep.cap)?;
    let positions: Vec<CellPos> = cells.positions().collect();
    let sides = [0, 1].map(|axis| {
        let ends = positions.iter().map(|pos| pos[axis]).minmax().into_option();
        ends.map_or(0, |(first, last)| last - first + 1)
    });
    let (population, area) =
        (cells.count(), sides.map(|side| side.max(1) as f64).iter().product::<f64>());
    let kept = positions.iter().filter(|&&pos| next.has(pos)).count() as u64;
    let hash: Hash = cells
        .words()
        .map(|([x, y], word)| Hash::reduce(word.into()).moved(x as i64, y as i64))
        .sum();
    let mut objects = ObjectCounts::default();
    for species in soup.objects().filter(|_| sweep.columns.has_objects) {
        *objects.0.entry(species.clone()).or_default() += 1;
    }
    Some(SoupResult {
        outcome: if population == 0 { SoupOutcome::Died } else { SoupOutcome::Settled },
        generation: settled.generation,
        objects: objects.objects(),
        period: Some(settled.period),
        population: population.into(),
        density: population as f64 / area,
        activity: Some((population + next.count() - 2 * kept) as f64 / area),
        bounding_box: sides.map(Into::into),
        hash: hash.to_string(),
    })
}
