//! Works out how a world starts from the options and from what the files say. Options win.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::geometry::{Area, Grid, MAX_SIDE, Topology, overlap};
use crate::pattern::Pattern;
use crate::pattern::shape::Shape;
use crate::pattern::soup::Soup;
use crate::rule::{Rule, suffix};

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
    pub rule: Option<Rule>,
    pub soup: Option<Soup>,
}

/// A shape, and the position of its column 0 and row 0.
#[derive(Clone)]
pub(crate) struct Placement {
    pub shape: Arc<Shape>,
    pub x: i64,
    pub y: i64,
}

/// Everything that decides a world's first generation.
#[derive(Clone)]
pub(crate) struct Start {
    pub grid: Grid,
    pub rule: Rule,
    pub generation: u64,
    pub soup: Option<Soup>,
    pub placements: Vec<Placement>,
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
            None => self.agreed("rules", "--rule", Source::rule)?.unwrap_or_default(),
        };
        let mut notes = Vec::new();
        let (grid, sized_by) = self.grid()?;
        if sized_by == SizedBy::Default && !self.sources.is_empty() {
            notes.push(format!("no size was given, so this runs on a {grid}; --size sets another"));
        }
        let mut placements = Vec::new();
        for source in &self.sources {
            let wraps_too =
                |own: Option<Grid>| own.is_none_or(|own| own.topology == Topology::Torus);
            if self.size.is_some() && self.topology.is_none() && !source.grid().is_ok_and(wraps_too)
            {
                notes.push(format!(
                    "the grid of {} is no torus, but a size alone means one; --topology sets another",
                    source.label
                ));
            }
            if source.pattern.header.unterminated {
                notes.push(format!(
                    "{} does not end in `!`; it may have been cut short",
                    source.label
                ));
            }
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
        Ok(Start { grid, rule, generation, soup: self.soup, placements, notes })
    }

    fn grid(&self) -> Result<(Grid, SizedBy)> {
        if let Some((width, height)) = self.size {
            let topology = self.topology.unwrap_or(Topology::Torus);
            return Ok((Grid::new(width, height, topology)?, SizedBy::User));
        }
        if let Some(grid) = self.agreed("grids", "--size", Source::grid)? {
            let topology = self.topology.unwrap_or(grid.topology);
            return Ok((Grid { topology, ..grid }, SizedBy::File));
        }
        let topology = self.topology.unwrap_or(Topology::Torus);
        let boxes: Vec<[Range<i64>; 2]> =
            self.sources.iter().filter_map(|source| source.on_plane().live_positions()).collect();
        let [width, height] = [0, 1].map(|axis| {
            let ranges = boxes.iter().map(|ranges| ranges[axis].clone());
            let all = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            all.map_or(DEFAULT_SIDE, |positions| roomy_side(&positions, topology))
        });
        Ok((Grid::new(width, height, topology)?, SizedBy::Default))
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

/// The shortest side of a grid that holds these positions without wrapping.
fn side_to_reach(positions: &Range<i64>) -> u64 {
    let before = 2 * positions.start.min(0).unsigned_abs();
    before.max((2 * positions.end.max(0).unsigned_abs()).saturating_sub(1))
}

fn roomy_side(positions: &Range<i64>, topology: Topology) -> u64 {
    let (span, reach) = (positions.start.abs_diff(positions.end), side_to_reach(positions));
    let is_far = topology == Topology::Torus && reach > 2 * span + MAX_DETOUR;
    let needed = if is_far { span } else { reach };
    (needed + DEFAULT_SIDE / 2).next_multiple_of(DEFAULT_SIDE)
}

impl Source {
    fn rule(&self) -> Result<Option<Rule>> {
        let text = self.pattern.header.rule.as_deref();
        text.map(|text| suffix::strip(text).parse()).transpose()
    }

    fn grid(&self) -> Result<Option<Grid>> {
        self.pattern.header.rule.as_deref().map_or(Ok(None), suffix::grid)
    }

    fn placed_at(&self, (x, y): (i64, i64)) -> Placement {
        Placement { shape: Arc::clone(&self.pattern.shape), x, y }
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
            let kept = overlap(&(edge - first..edge - first + i64::from(side)), &(0..side.into()))?;
            Some(kept.start as u32..kept.end as u32)
        };
        let columns = kept(placement.x, grid.left(), grid.width).unwrap_or_default();
        let rows = kept(placement.y, grid.top(), grid.height).unwrap_or_default();
        let (area, whole) = (Area { columns, rows }, &self.pattern.shape);
        if whole.bounds().is_some_and(|bounds| bounds.intersection(&area) != Some(bounds.clone())) {
            placement.shape = Arc::new(whole.runs_within(&area).collect());
            notes.push(format!(
                "{} of the {} cells of {} lie outside its {grid} and were dropped",
                whole.population() - placement.shape.population(),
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

impl Placement {
    /// The x and y positions of the live cells' bounding box.
    pub fn live_positions(&self) -> Option<[Range<i64>; 2]> {
        let Area { columns, rows } = self.shape.bounds()?;
        let moved =
            |range: Range<u32>, by: i64| by + i64::from(range.start)..by + i64::from(range.end);
        Some([moved(columns, self.x), moved(rows, self.y)])
    }

    fn lies_within(&self, grid: Grid) -> bool {
        self.live_positions().is_none_or(|[xs, ys]| {
            side_to_reach(&xs) <= grid.width.into() && side_to_reach(&ys) <= grid.height.into()
        })
    }

    pub fn check_fit(&self, grid: Grid, label: &str) -> Result<()> {
        let Some((bounds, [xs, ys])) = self.shape.bounds().zip(self.live_positions()) else {
            return Ok(());
        };
        let (width, height) = (bounds.width(), bounds.height());
        if width > grid.width || height > grid.height {
            return Err(Error::Invalid(format!(
                "{label} does not fit on a {grid}; it needs a size of at least {width}x{height}"
            )));
        }
        if grid.topology == Topology::Torus || self.lies_within(grid) {
            return Ok(());
        }
        let (width, height) = (side_to_reach(&xs), side_to_reach(&ys));
        let advice = if width.max(height) <= MAX_SIDE.into() {
            format!("there it needs a size of at least {width}x{height}")
        } else {
            "put it nearer".to_owned()
        };
        Err(Error::Invalid(format!(
            "{label} at {},{} sticks out of a {grid}, whose middle is 0,0; {advice}",
            self.x, self.y
        )))
    }
}
