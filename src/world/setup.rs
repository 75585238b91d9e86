//! Works out how a world starts from the options and from what the files say. Options win.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::placement::{Placement, side_to_reach};
use crate::error::{Error, Result};
use crate::geometry::{Area, Grid, Joint, MAX_SIDE, Topology, overlap};
use crate::pattern::soup::Soup;
use crate::pattern::{About, Pattern, soup_states};
use crate::rule::{Family, Rule, find, suffix};

/// The side of a grid that nothing else decides, and the least room around a pattern.
const DEFAULT_SIDE: u64 = 1024;

/// A pattern farther than this from (0, 0) wraps, and does not stretch the grid to reach it.
const MAX_DETOUR: u64 = 1 << 14;

#[derive(Clone)]
pub(crate) struct Source {
    /// Names the pattern in messages.
    pub label: String,
    pub pattern: Pattern,
    /// Where the user put its top-left cell.
    pub at: Option<(i64, i64)>,
}

#[derive(Clone, Default)]
pub(crate) struct Request {
    pub sources: Vec<Source>,
    pub size: Option<(u64, u64)>,
    pub topology: Option<Topology>,
    /// Of the grid that `size` and `topology` give.
    pub joint: Option<Joint>,
    pub rule: Option<Rule>,
    /// Where to look for the rules that the files name, after their own folders.
    pub rule_folders: Vec<PathBuf>,
    /// There is a soup if it has a seed.
    pub seed: Option<u64>,
    pub density: Option<f64>,
}

/// Everything that decides a world's first generation.
#[derive(Clone)]
pub(crate) struct Start {
    pub grid: Grid,
    pub rule: Rule,
    pub generation: u64,
    pub soup: Option<Soup>,
    pub placements: Vec<Placement>,
    pub about: About,
    /// What the user should be told, a line each.
    pub notes: Vec<String>,
}

/// Who chose the grid's size. That decides what happens to a pattern that does not fit.
#[derive(Clone, Copy, PartialEq)]
enum SizedBy {
    User,
    File,
    Default,
}

impl Request {
    pub fn resolve(&self) -> Result<Start> {
        let rule = match &self.rule {
            Some(rule) => rule.clone(),
            None => self
                .agreed("rules", "--rule", |source| source.rule(&self.rule_folders))?
                .unwrap_or_default(),
        };
        let mut notes = Vec::new();
        if let Some(source) = self
            .sources
            .iter()
            .find(|source| source.pattern.width().max(source.pattern.height()) > MAX_SIDE.into())
        {
            let (label, width, height) =
                (&source.label, source.pattern.width(), source.pattern.height());
            return Err(Error::Invalid(format!(
                "{label} is {width}x{height}, and a grid is at most {MAX_SIDE} cells a side"
            )));
        }
        let (mut grid, sized_by) = self.grid()?;
        let least_side = if let Family::Ranged(_) = rule.family() { 2 * rule.range() } else { 0 };
        if grid.width.min(grid.height) < least_side {
            let [width, height] = [grid.width, grid.height].map(|side| side.max(least_side));
            grid = Grid { width, height, ..grid }.joined(grid.joint);
            notes.push(format!(
                "as in Golly, a side is at least twice the range, so this runs on a {grid}"
            ));
        }
        if sized_by == SizedBy::Default && !self.sources.is_empty() {
            notes.push(format!("no size was given, so this runs on a {grid}; --size sets another"));
        }
        let mut placements = Vec::new();
        for source in &self.sources {
            let wraps_too = |own: Option<Grid>| own.is_none_or(|own| own.wraps());
            if self.size.is_some() && self.topology.is_none() && !source.grid().is_ok_and(wraps_too)
            {
                notes.push(format!(
                    "the grid of {} is no torus, or a shifted one, but a size alone means a plain torus; --topology sets another",
                    source.label
                ));
            }
            let warnings = source.pattern.header.warnings.iter();
            notes.extend(warnings.map(|warning| format!("{} {warning}", source.label)));
            source.on_plane().check_states(&rule, &source.label)?;
            let own_grid =
                sized_by == SizedBy::File && source.at.is_none() && source.grid()?.is_some();
            placements.push(match sized_by {
                _ if own_grid => source.cut_to(grid, &mut notes),
                SizedBy::Default => source.on_plane(),
                SizedBy::User | SizedBy::File => source.fitted_to(grid)?,
            });
        }
        let generation = self.sources.iter().find_map(|source| source.pattern.header.generation);
        let generation = generation.unwrap_or(0);
        let density = self.density.unwrap_or_else(|| soup_states::usual_density(&rule));
        let soup = self.seed.map(|seed| Soup::new(density, seed)).transpose()?;
        Ok(Start { grid, about: self.about(&rule), rule, generation, soup, placements, notes })
    }

    /// The first file gives the name and the author. Those of the others become comments.
    fn about(&self, rule: &Rule) -> About {
        let mut all = About::default();
        for (Source { pattern, .. }, index) in self.sources.iter().zip(0..) {
            let About { name, author, comments, rule_text } = pattern.header.about.clone();
            if index == 0 {
                (all.name, all.author) = (name, author);
            } else {
                all.comments.extend(name.into_iter().chain(author));
            }
            all.comments.extend(comments);
            let is_in_use = pattern.header.own_rule.as_ref() == Some(rule);
            all.rule_text = all.rule_text.or(rule_text.filter(|_| is_in_use));
        }
        all
    }

    fn grid(&self) -> Result<(Grid, SizedBy)> {
        if let Some((width, height)) = self.size {
            let topology = self.topology.unwrap_or(Topology::Torus);
            // A topology that names the file's own keeps its twist or shift.
            let mut grids = self.sources.iter().filter_map(|source| source.grid().ok()?);
            let own = grids.find(|own| Some(own.topology) == self.topology).map(|own| own.joint);
            let joint = self.joint.or(own).unwrap_or_default();
            return Ok((Grid::new(width, height, topology)?.joined(joint), SizedBy::User));
        }
        if let Some(grid) = self.agreed("grids", "--size", Source::grid)? {
            let Some(topology) = self.topology.filter(|&topology| topology != grid.topology) else {
                return Ok((grid, SizedBy::File));
            };
            return Ok((
                Grid::new(grid.width.into(), grid.height.into(), topology)?,
                SizedBy::File,
            ));
        }
        let topology = self.topology.unwrap_or(Topology::Torus);
        let boxes: Vec<[Range<i64>; 2]> =
            self.sources.iter().filter_map(|source| source.on_plane().live_positions()).collect();
        let [width, height] = [0, 1].map(|axis| {
            let ranges = boxes.iter().map(|ranges| ranges[axis].clone());
            let all = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            all.map_or(DEFAULT_SIDE, |positions| roomy_side(&positions, topology))
        });
        let least = if topology == Topology::Sphere { width.max(height) } else { 0 };
        Ok((Grid::new(width.max(least), height.max(least), topology)?, SizedBy::Default))
    }

    /// What the files say about one thing, if they all say the same.
    fn agreed<T: PartialEq + Display>(
        &self,
        things: &str,
        option: &str,
        read: impl Fn(&Source) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut first: Option<(&Source, T)> = None;
        for source in &self.sources {
            let named = |error: Error| match error {
                Error::Rule { text, reason } => {
                    let reason =
                        format!("{reason}\nit comes from {}; {option} sets another", source.label);
                    Error::Rule { text, reason }
                }
                other => other,
            };
            match (&first, read(source).map_err(named)?) {
                (Some((earlier, known)), Some(other)) if *known != other => {
                    return Err(Error::Invalid(format!(
                        "{} and {} have different {things}, {known} and {other}; choose one with {option}",
                        earlier.label, source.label
                    )));
                }
                (None, Some(value)) => first = Some((source, value)),
                _ => {}
            }
        }
        Ok(first.map(|(_, value)| value))
    }
}

fn roomy_side(positions: &Range<i64>, topology: Topology) -> u64 {
    let (span, reach) = (positions.start.abs_diff(positions.end), side_to_reach(positions));
    let is_far = topology == Topology::Torus && reach > 2 * span + MAX_DETOUR;
    let needed = if is_far { span } else { reach };
    (needed + DEFAULT_SIDE / 2).next_multiple_of(DEFAULT_SIDE)
}

impl Source {
    /// The rule that the file names, looked for beside it and then in these folders.
    pub fn rule(&self, folders: &[PathBuf]) -> Result<Option<Rule>> {
        let header = &self.pattern.header;
        let folders: Vec<PathBuf> = header.folder.iter().chain(folders).cloned().collect();
        let find = |text: &str| {
            header.own_rule.clone().map_or_else(|| find::find(suffix::strip(text), &folders), Ok)
        };
        header.rule.as_deref().map(find).transpose()
    }

    fn grid(&self) -> Result<Option<Grid>> {
        self.pattern.header.rule.as_deref().map_or(Ok(None), suffix::grid)
    }

    fn placed_at(&self, (x, y): (i64, i64)) -> Placement {
        Placement::new(Arc::clone(&self.pattern.body), x, y)
    }

    fn stated_position(&self) -> Option<(i64, i64)> {
        self.at.or(self.pattern.header.position)
    }

    /// Where Golly puts the pattern when there is no grid.
    fn on_plane(&self) -> Placement {
        self.placed_at(self.stated_position().unwrap_or((0, 0)))
    }

    /// Where Golly puts the pattern on a grid.
    fn on_grid(&self, grid: Grid) -> Placement {
        let header = &self.pattern.header;
        let size = header.declared_size.unwrap_or((self.pattern.width(), self.pattern.height()));
        let position = self.stated_position().or_else(|| centred(size, grid));
        self.placed_at(position.unwrap_or((grid.left(), grid.top())))
    }

    /// On a grid that is not the file's own, no cell may be lost.
    fn fitted_to(&self, grid: Grid) -> Result<Placement> {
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
    fn cut_to(&self, grid: Grid, notes: &mut Vec<String>) -> Placement {
        let mut placement = self.on_grid(grid);
        let kept = |first: i64, edge: i64, side: u32| {
            // Golly reads no more of an RLE's rows and columns than the grid has.
            let read = self.pattern.header.declared_size.map_or(MAX_SIDE, |_| side);
            let kept = overlap(&(edge - first..edge - first + i64::from(side)), &(0..read.into()))?;
            Some(kept.start as u32..kept.end as u32)
        };
        let columns = kept(placement.x, grid.left(), grid.width).unwrap_or_default();
        let rows = kept(placement.y, grid.top(), grid.height).unwrap_or_default();
        let (area, whole) = (Area { columns, rows }, &self.pattern.body);
        let part = placement.part.as_ref().and_then(|bounds| bounds.intersection(&area));
        if part != placement.part {
            placement.part = part;
            notes.push(format!(
                "{} of the {} cells of {} lie outside its {grid} and were dropped",
                whole.population() - u128::from(whole.population_within(&area)),
                whole.population(),
                self.label
            ));
        }
        placement
    }
}

fn centred((width, height): (u64, u64), grid: Grid) -> Option<(i64, i64)> {
    let fits =
        (1..=grid.width.into()).contains(&width) && (1..=grid.height.into()).contains(&height);
    fits.then(|| (-(width as i64 / 2), -(height as i64 / 2)))
}
