//! A pattern that a world starts with: the rule and grid that it names, and where Golly puts it.

use std::path::PathBuf;
use std::sync::Arc;

use super::placement::Placement;
use crate::error::Result;
use crate::geometry::{Area, Grid, MAX_SIDE, Point, clamped, overlap, point};
use crate::pattern::Pattern;
use crate::rule::{Rule, find, suffix};

#[derive(Clone)]
pub(crate) struct PatternSource {
    /// Names the pattern in messages.
    pub label: String,
    pub pattern: Pattern,
    /// Where the user put its top-left cell.
    pub at: Option<(i64, i64)>,
}

impl PatternSource {
    /// The rule that the file names, looked for in its archive, beside it and in these folders.
    pub fn rule(&self, folders: &[PathBuf]) -> Result<Option<Rule>> {
        let header = &self.pattern.header;
        let folders: Vec<PathBuf> = header.folder().into_iter().chain(folders.to_vec()).collect();
        let packed: Vec<_> = header.packed_rules.iter().collect();
        let find = |text: &str| {
            let by_name =
                || find::find_exactly(suffix::strip(text), &packed, &folders, header.rule_identity);
            header.own_rule.clone().map_or_else(by_name, Ok)
        };
        header.rule.as_deref().map(find).transpose()
    }

    /// Someone who edits a rule file should hear that the pattern does not run under it.
    pub(super) fn note_on_rule_beside(&self, rule: &Rule) -> Option<String> {
        let folder = self.pattern.header.folder().filter(|_| rule.file_text().is_some())?;
        let beside = find::own_file(&rule.to_string(), &folder)
            .filter(|path| !rule.origin().paths.contains(path))?;
        Rule::open(&beside).is_ok_and(|other| other.identity() != rule.identity()).then(|| {
            let (label, path) = (&self.label, beside.display());
            format!("{label} runs under the rule {rule} that it was saved with; {path} differs, and is used only if you choose it")
        })
    }

    pub(super) fn grid(&self) -> Result<Option<Grid>> {
        let grid = self.pattern.header.rule.as_deref().map_or(Ok(None), suffix::grid)?;
        Ok(grid.filter(|grid| *grid != Grid::PLANE))
    }

    fn placed_at(&self, corner: Point) -> Placement {
        Placement::new(Arc::clone(&self.pattern.body), corner)
    }

    fn stated_position(&self) -> Option<Point> {
        self.at.map(|(x, y)| point(x, y)).or_else(|| self.pattern.header.position.clone())
    }

    /// Where Golly puts the pattern when there is no grid.
    pub(super) fn on_plane(&self) -> Placement {
        self.placed_at(self.stated_position().unwrap_or_default())
    }

    /// Where Golly puts the pattern on a grid.
    pub(super) fn on_grid(&self, grid: Grid) -> Placement {
        let header = &self.pattern.header;
        let size = header.declared_size.unwrap_or((self.pattern.width(), self.pattern.height()));
        let position = self.stated_position().or_else(|| centred(size, grid));
        self.placed_at(position.unwrap_or(grid.corner_point()))
    }

    /// On a grid that is not the file's own, no cell may be lost.
    pub(super) fn fitted_to(&self, grid: Grid) -> Result<Placement> {
        let mut placement = self.on_grid(grid);
        if self.stated_position().is_none()
            && !placement.lies_within(grid)
            && let Some(position) = centred((self.pattern.width(), self.pattern.height()), grid)
        {
            // The header understated the size.
            placement = self.placed_at(position);
        }
        placement.check_fit(grid, &self.label)?;
        Ok(placement)
    }

    /// On its own grid a pattern does not wrap, and what sticks out is dropped.
    pub(super) fn cut_to(&self, grid: Grid, notes: &mut Vec<String>) -> Placement {
        let mut placement = self.on_grid(grid);
        let kept = |first: i64, edge: i64, side: u32| {
            if side == 0 {
                return Some(0..MAX_SIDE);
            }
            // Golly reads no more of an RLE's rows and columns than the grid has.
            let read = self.pattern.header.declared_size.map_or(MAX_SIDE, |_| side);
            let kept = overlap(&(edge - first..edge - first + i64::from(side)), &(0..read.into()))?;
            Some(kept.start as u32..kept.end as u32)
        };
        let [x, y] = placement.corner.each_ref().map(clamped);
        let columns = kept(x, grid.left(), grid.width).unwrap_or_default();
        let rows = kept(y, grid.top(), grid.height).unwrap_or_default();
        let (area, whole) = (Area { columns, rows }, &self.pattern.body);
        let part = placement.part.as_ref().and_then(|bounds| bounds.intersection(&area));
        if part != placement.part {
            notes.push(format!(
                "{} of the {} cells of {} lie outside its {grid} and were dropped",
                whole.population() - part.as_ref().map_or(0, |part| whole.population_within(part)),
                whole.population(),
                self.label
            ));
            placement.part = part;
        }
        placement
    }
}

fn centred((width, height): (u64, u64), grid: Grid) -> Option<Point> {
    let fits = |cells: u64, side: u32| {
        (1..=if side == 0 { MAX_SIDE } else { side }.into()).contains(&cells)
    };
    (fits(width, grid.width) && fits(height, grid.height))
        .then(|| point(-(width as i64 / 2), -(height as i64 / 2)))
}
