//! Works out how a world starts from the options and from what the files say. Options win.

use std::fmt::Display;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use num_bigint::BigUint;

use super::placement::{Placement, side_to_reach};
use super::source::PatternSource;
use crate::error::{Error, Result, Setting};
use crate::format::checkpoint::Checkpoint;
use crate::geometry::{Grid, MAX_SIDE, Topology};
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::pattern::{Metadata, soup_states};
use crate::rule::{GollyAlgorithm, Rule};

/// The side of a grid or a soup that nothing else decides, and the least room around a pattern.
const DEFAULT_SIDE: u64 = 1024;

/// A pattern farther than this from (0, 0) wraps, and does not stretch the grid to reach it.
const MAX_DISTANCE_TO_COVER: u64 = 1 << 14;

#[derive(Clone, Default)]
pub(crate) struct WorldSpec {
    pub sources: Vec<PatternSource>,
    pub size: Option<(u64, u64)>,
    pub topology: Option<Topology>,
    /// From a grid suffix. A size or a topology replaces that part of it.
    pub grid: Option<Grid>,
    pub rule: Option<Rule>,
    /// Where to look for the rules that the files name, after their own folders.
    pub rule_folders: Vec<PathBuf>,
    /// There is a soup if it has a seed.
    pub seed: Option<u64>,
    pub density: Option<f64>,
    pub symmetry: Symmetry,
    pub noise: Noise,
}

/// Everything that decides a world's first generation.
#[derive(Clone, Default)]
pub(crate) struct InitialState {
    pub grid: Grid,
    pub rule: Rule,
    pub noise: Option<Noise>,
    pub generation: BigUint,
    pub soup: Option<Soup>,
    /// The sides that a soup has where the grid's are infinite.
    pub soup_size: [u32; 2],
    pub symmetry: Symmetry,
    pub placements: Vec<Placement>,
    /// Its cells are read when the world is made.
    pub checkpoint: Option<Arc<Checkpoint>>,
    pub metadata: Metadata,
    /// Those that its cells come from.
    pub files: Vec<StartFile>,
    /// What the user should be told, a line each.
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub(crate) struct StartFile {
    pub path: PathBuf,
    /// Whether the world has all its cells, colours and rule, so that saving over it loses nothing.
    pub is_whole: bool,
}

impl InitialState {
    pub fn empty(grid: Grid, rule: Rule, soup_size: [u32; 2]) -> Self {
        Self { grid, rule, soup_size, ..Self::default() }
    }

    /// Where a soup lies.
    pub fn soup_patch(&self) -> Grid {
        self.grid.cut_to(self.soup_size)
    }
}

/// Who chose the grid's size. That decides what happens to a pattern that does not fit.
#[derive(Clone, Copy, PartialEq)]
enum SizedBy {
    User,
    File,
    Default,
}

impl WorldSpec {
    /// For an empty world.
    pub fn on(grid: Grid, rule: &Rule) -> Self {
        Self { grid: Some(grid), rule: Some(rule.clone()), ..Self::default() }
    }

    /// Whether the grid comes from the options, and not from a file or a default.
    #[cfg(feature = "window")]
    pub fn names_a_grid(&self) -> bool {
        self.size.is_some() || self.topology.is_some() || self.grid.is_some()
    }

    pub fn resolve(&self) -> Result<InitialState> {
        let rule = match &self.rule {
            Some(rule) => rule.clone(),
            None => self
                .common_value("rules", Setting::Rule, |source| source.rule(&self.rule_folders))?
                .unwrap_or_default(),
        };
        let mut notes = rule.origin().warnings.clone();
        let (mut grid, sized_by) = self.grid()?;
        let has_least_side =
            rule.family().golly_algorithm() == Some(GollyAlgorithm::LargerThanLife);
        let least_side = if has_least_side { 2 * rule.range() } else { 0 };
        if grid.sides().iter().any(|side| (1..least_side).contains(side)) {
            let [width, height] =
                grid.sides().map(|side| if side == 0 { 0 } else { side.max(least_side) });
            grid = Grid { width, height, ..grid };
            notes.push(format!(
                "as in Golly, a side is at least twice the range, so this runs on a {grid}"
            ));
        }
        if !grid.is_finite() && !rule.keeps_empty() {
            return Err(Error::needs(
                Setting::Size,
                format!("{rule} brings empty space to life, so it needs a finite grid"),
            ));
        }
        if sized_by == SizedBy::Default && grid.is_finite() && !self.sources.is_empty() {
            notes.push(format!("no size was given, so this runs on a {grid}"));
        }
        if grid == Grid::PLANE && self.size.is_some() && self.seed.is_none() {
            notes.push("on the infinite plane, a size is only that of a soup".to_owned());
        }
        let (width, height) = self.size.unwrap_or((DEFAULT_SIDE, DEFAULT_SIDE));
        let soup_size = Grid::new(width, height, Topology::Bounded)?.sides();
        let (mut placements, mut files) = (Vec::new(), Vec::new());
        for source in &self.sources {
            let as_read = &source.pattern;
            let source = PatternSource {
                pattern: source.pattern.converted_for(&rule, &source.label)?,
                ..source.clone()
            };
            let wraps_too = |own: Option<Grid>| own.is_none_or(|own| own.wraps());
            if self.size.is_some()
                && self.topology.is_none()
                && self.grid.is_none()
                && !source.grid().is_ok_and(wraps_too)
            {
                notes.push(format!(
                    "the grid of {} is no torus, or a shifted one, but a size alone means a plain torus; choose a topology to keep it",
                    source.label
                ));
            }
            let warnings = source.pattern.header.warnings.iter();
            notes.extend(warnings.map(|warning| format!("{} {warning}", source.label)));
            notes.extend(self.rule.is_none().then(|| source.note_on_rule_beside(&rule)).flatten());
            source.on_plane().check_states(&rule, &source.label)?;
            source.on_plane().check_extent(grid, &source.label)?;
            let own_grid =
                sized_by == SizedBy::File && source.at.is_none() && source.grid()?.is_some();
            let placement = match sized_by {
                _ if grid == Grid::PLANE => source.on_plane(),
                _ if own_grid => source.cut_to(grid, &mut notes),
                SizedBy::Default => source.on_plane(),
                SizedBy::User | SizedBy::File => source.fitted_to(grid)?,
            };
            let header = &source.pattern.header;
            let is_lost = |own: &Rule| {
                own.to_string() != rule.to_string()
                    && (own.is_rainbow() || own.text_to_embed().is_some())
            };
            let is_whole = !header.is_partial
                && !header.own_rule.as_ref().is_some_and(is_lost)
                && placement.part == placement.body.bounds()
                && placement.body.population() == as_read.body.population();
            files.extend(header.path.clone().map(|path| StartFile { path, is_whole }));
            placements.push(placement);
        }
        let generation =
            self.sources.iter().find_map(|source| source.pattern.header.generation.clone());
        let generation = generation.unwrap_or_default();
        let density = self.density.unwrap_or_else(|| soup_states::default_density(&rule));
        let soup = self.seed.map(|seed| Soup::new(density, seed)).transpose()?;
        let (metadata, symmetry) = (self.metadata(), self.symmetry);
        let noise = self.noise.checked(grid, &rule)?;
        let empty = InitialState::empty(grid, rule, soup_size);
        Ok(InitialState {
            noise,
            generation,
            soup,
            symmetry,
            placements,
            metadata,
            files,
            notes,
            ..empty
        })
    }

    /// The first file gives the name and the author. Those of the others become comments.
    fn metadata(&self) -> Metadata {
        let mut all = Metadata::default();
        for (PatternSource { pattern, .. }, index) in self.sources.iter().zip(0..) {
            let Metadata { name, author, comments } = pattern.header.metadata.clone();
            if index == 0 {
                (all.name, all.author) = (name, author);
            } else {
                all.comments.extend(name.into_iter().chain(author));
            }
            all.comments.extend(comments);
        }
        all
    }

    fn grid(&self) -> Result<(Grid, SizedBy)> {
        if self.topology == Some(Topology::Infinite) {
            return Ok((Grid::PLANE, SizedBy::User));
        }
        if let Some((width, height)) = self.size {
            let asked = self.grid.filter(|grid| *grid != Grid::PLANE);
            let topology = self.topology.or(asked.map(|grid| grid.topology));
            // A topology that names the file's own keeps its twist or shift.
            let grids = self.sources.iter().filter_map(|source| source.grid().ok()?);
            let own = asked.into_iter().chain(grids).find(|own| Some(own.topology) == topology);
            let grid = Grid::new(width, height, topology.unwrap_or(Topology::Torus))?;
            return Ok((
                grid.joined(own.map(|own| own.edge_join).unwrap_or_default()),
                SizedBy::User,
            ));
        }
        let named = match self.grid.filter(|grid| *grid != Grid::PLANE || self.topology.is_none()) {
            Some(grid) => Some((grid, SizedBy::User)),
            None => self
                .common_value("grids", Setting::Size, PatternSource::grid)?
                .map(|grid| (grid, SizedBy::File)),
        };
        if let Some((grid, sized_by)) = named {
            let grid = match self.topology.filter(|&topology| topology != grid.topology) {
                None => grid,
                Some(topology @ (Topology::Torus | Topology::Bounded)) if !grid.is_finite() => {
                    Grid { topology, ..grid }
                }
                Some(topology) => Grid::new(grid.width.into(), grid.height.into(), topology)?,
            };
            return Ok((grid, sized_by));
        }
        if self.topology.is_none() && self.seed.is_none() && !self.sources.is_empty() {
            return Ok((Grid::PLANE, SizedBy::Default));
        }
        let topology = self.topology.unwrap_or(Topology::Torus);
        let boxes: Vec<[Range<i64>; 2]> =
            self.sources.iter().filter_map(|source| source.on_plane().live_positions()).collect();
        let [width, height] = [0, 1].map(|axis| {
            let ranges = boxes.iter().map(|ranges| ranges[axis].clone());
            let all = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
            all.map_or(DEFAULT_SIDE, |positions| padded_side(&positions, topology))
        });
        if width.max(height) > MAX_SIDE.into() {
            bail!(
                "no {topology} grid reaches from 0,0 to all the cells: a side is at most {MAX_SIDE}"
            );
        }
        let least = if topology == Topology::Sphere { width.max(height) } else { 0 };
        Ok((Grid::new(width.max(least), height.max(least), topology)?, SizedBy::Default))
    }

    /// What the files say about one thing, if they all say the same.
    fn common_value<T: PartialEq + Display>(
        &self,
        things: &str,
        setting: Setting,
        read: impl Fn(&PatternSource) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut first: Option<(&PatternSource, T)> = None;
        for source in &self.sources {
            let named = |error: Error| match error {
                Error::Rule { text, reason, setting: own } => {
                    let reason = format!("{reason}\nit comes from {}", source.label);
                    Error::Rule { text, reason, setting: own.or(Some(setting)) }
                }
                other => other,
            };
            match (&first, read(source).map_err(named)?) {
                (Some((earlier, known)), Some(other)) if *known != other => {
                    let both = format!("{} and {}", earlier.label, source.label);
                    let reason = format!("{both} have different {things}, {known} and {other}");
                    return Err(Error::needs(setting, reason));
                }
                (None, Some(value)) => first = Some((source, value)),
                _ => {}
            }
        }
        Ok(first.map(|(_, value)| value))
    }
}

fn padded_side(positions: &Range<i64>, topology: Topology) -> u64 {
    let (span, reach) = (positions.start.abs_diff(positions.end), side_to_reach(positions));
    let is_far = topology == Topology::Torus && reach > 2 * span + MAX_DISTANCE_TO_COVER;
    let needed = if is_far { span } else { reach };
    (needed + DEFAULT_SIDE / 2).next_multiple_of(DEFAULT_SIDE)
}
