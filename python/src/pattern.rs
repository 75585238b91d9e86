//! The library's `Pattern`, for `toruslife.Pattern` to wrap.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use toruslife::{Interrupt, Result, Rule};

use crate::arrays::{FlatArray, States, array, bytes, needs_words, with_slice};
use crate::call;
use crate::integer::{BoundingBox, Int, bounding_box};
use crate::world::World;

/// Work on up to this many bytes or cells takes about as long as waking a thread.
const BRIEF_SIZE: usize = 1024;

/// Its rule has been found, and has all its states.
#[pyclass(frozen, module = "toruslife._native")]
pub struct Pattern(pub toruslife::Pattern);

impl Pattern {
    /// `rule` replaces the one that the pattern names.
    fn make(
        py: Python,
        is_brief: bool,
        rule: Option<&str>,
        read: impl FnOnce(&Interrupt) -> Result<toruslife::Pattern> + Send,
    ) -> PyResult<Self> {
        call::run_maybe_brief(py, is_brief, |interrupt| {
            let pattern = read(interrupt)?;
            match rule {
                Some(text) => pattern.with_rule_string(text),
                None => pattern.with_rule(pattern.rule()?),
            }?
            .positioned_on_its_grid()
        })
        .map(Self)
    }

    fn map(
        &self,
        py: Python,
        other: &Self,
        change: impl FnOnce(&toruslife::Pattern) -> toruslife::Pattern + Send,
    ) -> PyResult<Self> {
        call::run_maybe_brief(py, self.is_small() && other.is_small(), |_| {
            Ok(Self(change(&self.0)))
        })
    }

    fn is_small(&self) -> bool {
        self.0.population() <= BRIEF_SIZE as u64
    }

    fn own_rule(&self) -> PyResult<Rule> {
        self.0.rule().map_err(crate::error::exception)
    }
}

#[pymethods]
impl Pattern {
    #[staticmethod]
    fn empty(py: Python, rule: Option<&str>) -> PyResult<Self> {
        Self::make(py, true, rule, |_| Ok(Default::default()))
    }

    #[staticmethod]
    fn from_text(py: Python, text: &str, rule: Option<&str>) -> PyResult<Self> {
        Self::make(py, text.len() <= BRIEF_SIZE, rule, |_| {
            toruslife::Pattern::from_name_or_text(text)
        })
    }

    #[staticmethod]
    fn from_bytes(py: Python, data: &[u8], rule: Option<&str>) -> PyResult<Self> {
        Self::make(py, false, rule, |_| toruslife::Pattern::from_bytes(data))
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, rule: Option<&str>) -> PyResult<Self> {
        Self::make(py, false, rule, |interrupt| toruslife::Pattern::open_unless(&path, interrupt))
    }

    #[staticmethod]
    fn from_array(py: Python, states: States, width: usize, rule: Option<&str>) -> PyResult<Self> {
        with_slice!(&states, |states| {
            Self::make(py, states.len() <= BRIEF_SIZE, rule, |_| {
                toruslife::Pattern::from_array(width, states)
            })
        })
    }

    /// Takes the x, the y and the state of one cell after the other.
    #[staticmethod]
    fn from_cells(py: Python, cells: PyReadonlyArray1<i64>, rule: Option<&str>) -> PyResult<Self> {
        let cells = cells.as_slice()?.as_chunks().0.iter();
        let cells = cells.map(|&[x, y, state]| (x, y, state.try_into().unwrap_or(u32::MAX)));
        Self::make(py, cells.len() <= BRIEF_SIZE, rule, |_| toruslife::Pattern::from_states(cells))
    }

    #[staticmethod]
    fn soup(py: Python, name: &str, symmetry: &str, rule: Option<&str>) -> PyResult<Self> {
        Self::make(py, true, rule, |_| Ok(toruslife::Pattern::hash_soup(name, symmetry.parse()?)))
    }

    fn with_rule(&self, py: Python, rule: &str) -> PyResult<Self> {
        // A shift keeps the cells where they are, if the rule has a grid to centre them on.
        let change = |_: &Interrupt| self.0.with_rule_string(rule);
        let changed = call::run_maybe_brief(py, self.is_small(), change)?;
        Ok(Self(if changed.grid().is_some() { changed.shifted(0, 0) } else { changed }))
    }

    fn on_plane(&self) -> Self {
        Self(self.0.on_plane())
    }

    fn advanced(&self, py: Python, generations: Int) -> PyResult<Self> {
        let generations = generations.unsigned()?;
        // With the interrupt set, the library does only what needs no world.
        let brief = call::run_maybe_brief(py, true, |interrupt| {
            interrupt.trigger();
            Ok(self.0.advanced_unless(&generations, interrupt).ok())
        });
        let in_full = || call::run(py, |interrupt| self.0.advanced_unless(&generations, interrupt));
        brief?.map_or_else(in_full, Ok).map(Self)
    }

    fn shifted(&self, dx: Int, dy: Int) -> PyResult<Self> {
        self.0.shifted_big(&[dx.0, dy.0]).map(Self).map_err(crate::error::exception)
    }

    fn rotated(&self, py: Python, quarter_turns: i32) -> PyResult<Self> {
        self.map(py, self, |pattern| pattern.rotated(quarter_turns))
    }

    fn flipped_left_right(&self, py: Python) -> PyResult<Self> {
        self.map(py, self, toruslife::Pattern::flipped_left_right)
    }

    fn flipped_top_bottom(&self, py: Python) -> PyResult<Self> {
        self.map(py, self, toruslife::Pattern::flipped_top_bottom)
    }

    /// The right one may bring states that the left one's rule lacks.
    fn union(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::make(py, self.is_small() && other.is_small(), None, |_| Ok(&self.0 | &other.0))
    }

    fn symmetric_difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        Self::make(py, self.is_small() && other.is_small(), None, |_| Ok(&self.0 ^ &other.0))
    }

    fn intersection(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.map(py, other, |pattern| pattern & &other.0)
    }

    fn difference(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.map(py, other, |pattern| pattern - &other.0)
    }

    fn equals(&self, py: Python, other: &Self) -> PyResult<bool> {
        call::run_maybe_brief(py, self.is_small(), |_| Ok(self.0 == other.0))
    }

    fn hash(&self, py: Python) -> PyResult<i64> {
        call::run_maybe_brief(py, self.is_small(), |_| {
            let mut hasher = DefaultHasher::new();
            self.0.hash(&mut hasher);
            Ok(hasher.finish() as i64)
        })
    }

    fn population(&self) -> Int {
        self.0.population_big().into()
    }

    fn bounding_box(&self) -> Option<BoundingBox> {
        self.0.bounds().map(bounding_box)
    }

    fn position(&self) -> (Int, Int) {
        self.0.position().map(Int).into()
    }

    fn rule(&self) -> PyResult<String> {
        Ok(self.own_rule()?.to_string())
    }

    fn grid(&self) -> Option<String> {
        self.0.grid()
    }

    fn generation(&self) -> Int {
        self.0.generation().into()
    }

    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    fn comments(&self) -> &[String] {
        self.0.comments()
    }

    fn warnings(&self) -> &[&str] {
        self.0.warnings()
    }

    /// Flat, from its position on.
    fn to_array<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let has_words = needs_words(&self.own_rule()?);
        let read = |_: &Interrupt| match has_words {
            false => self.0.to_array().map(FlatArray::Bytes),
            true => self.0.to_array().map(FlatArray::Words),
        };
        call::run_maybe_brief(py, self.0.width().max(self.0.height()) <= 256, read)?.into_numpy(py)
    }

    /// As `from_cells` takes them.
    fn to_cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<i64>>> {
        let flat = |(x, y, state): (i64, i64, u32)| [x, y, state.into()];
        // Rows of the same size are made in place.
        let list = |_: &Interrupt| {
            Ok(self.0.to_states()?.into_iter().map(flat).collect::<Vec<_>>().into_flattened())
        };
        array(py, call::run_maybe_brief(py, self.is_small(), list)?)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        bytes(py, &call::run_maybe_brief(py, self.is_small(), |_| self.0.to_bytes())?)
    }

    fn to_world(&self, py: Python) -> PyResult<World> {
        World::start(py, |interrupt| self.0.to_world(interrupt))
    }
}
