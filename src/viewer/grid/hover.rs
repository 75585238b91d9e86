//! Names the object under the pointer.

use super::GridController;
use super::objects::describe;
use crate::analysis::census::{Object, ObjectClassifier};
use crate::error::Result;
use crate::geometry::Point;
use crate::pattern::tile_map::TileMap;
use crate::platform::Instant;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::Tool;
use crate::viewer::control::monitor::throttled;
use crate::viewer::control::numbers::signed;

/// The cells on each side of the pointer that are examined with it.
const SURROUNDINGS: u32 = 64;

/// What is under the pointer.
pub(super) struct HoverState {
    classifier: Option<ObjectClassifier>,
    /// The position that was examined, and the revision if the result must follow changes.
    cache_key: Option<(Point, Option<u64>)>,
    /// Only one that repeats.
    object: Option<Object>,
    next: Instant,
}

impl HoverState {
    pub fn new() -> Self {
        Self { classifier: None, cache_key: None, object: None, next: Instant::now() }
    }
}

impl GridController {
    /// What is said in a corner of the view: how a paste floats, or else the object under the
    /// pointer.
    pub fn caption(&self) -> Option<String> {
        if let Some((_, [x, y])) = self.floating() {
            let remark =
                if self.paste_preview.is_too_large { " (too much to preview here)" } else { "" };
            return Some(format!(
                "Paste at {}, {}: {}{remark}",
                signed(&x),
                signed(&y),
                self.describe_paste_options()
            ));
        }
        let (position, _) = self.cache_key()?;
        let is_current =
            self.hover.cache_key.as_ref().is_some_and(|cache_key| cache_key.0 == position);
        self.hover.object.as_ref().filter(|_| is_current).map(describe)
    }

    fn cache_key(&self) -> Option<(Point, Option<u64>)> {
        let (position, _) = self.cell_under_the_pointer().filter(|_| self.identifies_hovered())?;
        // While the world runs, an object is tracked, but an empty position is not examined again.
        let has_object = self.hover.object.is_some();
        let is_followed = has_object || !self.is_running();
        Some((position.clone(), is_followed.then(|| self.revision())))
    }

    /// Whether objects are large enough to point at, and the pointer is not being used to edit.
    fn identifies_hovered(&self) -> bool {
        let is_at_work =
            self.view.is_dragging() || self.is_pasting() || self.editor.settings.tool == Tool::Draw;
        self.view.camera.scale() >= self.view.zoom_limits.hover && !is_at_work
    }

    /// When `identify_hovered` next has something to do.
    pub(super) fn next_hover_update(&self) -> Option<Instant> {
        let cache_key = self.cache_key();
        (cache_key.is_some() && cache_key != self.hover.cache_key).then_some(self.hover.next)
    }

    pub(super) fn identify_hovered(&mut self) {
        let (started, cache_key) = (Instant::now(), self.cache_key());
        if let Some((position, _)) = cache_key
            .as_ref()
            .filter(|_| cache_key != self.hover.cache_key && started >= self.hover.next)
        {
            self.hover.cache_key.clone_from(&cache_key);
            // Too far from 0,0, or under a rule without objects, there is just no name.
            self.hover.object = self.object_at(position).unwrap_or_default();
            self.hover.next = throttled(started);
        }
    }

    fn object_at(&mut self, position: &Point) -> Result<Option<Object>> {
        let world = self.simulation.world();
        let classifier = match self.hover.classifier.take().filter(|old| old.rule() == world.rule())
        {
            Some(classifier) => self.hover.classifier.insert(classifier),
            None => self.hover.classifier.insert(ObjectClassifier::new(world.rule())?),
        };
        let map = TileMap::of_part(
            world,
            &position.each_ref().map(|at| at - SURROUNDINGS),
            [2 * SURROUNDINGS; 2],
        )?;
        let pos = map.pos_of(position)?;
        let species = classifier.species_near(map, pos)?;
        Ok(species.map(|species| species.to_object(1)).filter(|object| object.period.is_some()))
    }
}
