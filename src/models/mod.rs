//! Worlds that are not a rule on a square grid. One small trait lets them all be run, tabulated,
//! filmed and watched.

pub(crate) mod penrose;
pub(crate) mod puzzle;
pub(crate) mod sprout;

use serde_json::Value;

use crate::error::Result;
use crate::geometry::{Grid, Rectangle};
use crate::render::camera::Camera;
use crate::render::mosaic::Mosaic;

pub(crate) trait Model {
    /// The columns of its series after `generation`. The first is `population`.
    const MEASURES: &[&str];

    /// The measures that are worth a chart.
    const CHARTED: &[usize] = &[0];

    /// The rectangle that it lies in, which has dead edges.
    fn grid(&self) -> Grid;

    fn generation(&self) -> u64;

    /// Works for about one time slice towards `most` more generations, and does at least one. Returns
    /// what the user should hear of.
    fn advance_some(&mut self, most: u64) -> Result<Option<String>>;

    /// Whether more generations would tell nothing new.
    fn is_over(&self) -> bool {
        false
    }

    fn measures(&self) -> Vec<f64>;

    /// A JSON object.
    fn report(&self) -> Value;

    /// What runs, in a few words.
    fn title(&self) -> String;

    /// Turns a camera that shows the whole grid to what is worth seeing.
    fn aim(&self, _camera: &mut Camera) {}

    /// What a camera can follow, and at up to how many pixels a cell.
    fn quarry(&self) -> Option<(Rectangle, f64)> {
        None
    }

    /// Adds the pieces that are in view.
    fn lay(&self, mosaic: &mut Mosaic);
}
