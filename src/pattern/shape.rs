//! The live cells of a pattern, in memory that follows its content and not its extent.
//!
//! A shape is a list of spans in reading order. A span is a stretch of one row: packed words as in
//! a bitmap, or solid. So a dense pattern costs a bit a cell, while a gap or a run of a billion
//! cells costs nothing, and a short file can never ask for much memory.

use std::ops::Range;

use super::bitmap::{WORD_CELLS, runs_in_words, word_masks};
use crate::geometry::{Area, overlap};

/// Live cells side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    pub column: u32,
    pub row: u32,
    pub length: u32,
}

impl Run {
    pub fn columns(self) -> Range<u32> {
        self.column..self.column + self.length
    }

    pub fn area(self) -> Area {
        Area { columns: self.columns(), rows: self.row..self.row + 1 }
    }
}

#[derive(Debug)]
enum Span {
    Packed { row: u32, first_word: u32, words: Range<usize> },
    Solid(Run),
}

impl Span {
    fn row(&self) -> u32 {
        match self {
            Self::Packed { row, .. } | Self::Solid(Run { row, .. }) => *row,
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Shape {
    spans: Vec<Span>,
    words: Vec<u64>,
    bounds: Option<Area>,
    population: u64,
}

impl Shape {
    /// A run this long is smaller as a span of its own.
    const SOLID_CELLS: u32 = 8 * WORD_CELLS;
    /// A gap this short is smaller as zero words than as a new span.
    const BRIDGED_WORDS: usize = 4;

    /// Adds a run of at least one cell, which follows all earlier ones in reading order.
    pub fn push(&mut self, run: Run) {
        self.population += u64::from(run.length);
        self.bounds = Some(self.bounds.take().map_or(run.area(), |area| area.union(&run.area())));
        if run.length >= Self::SOLID_CELLS {
            self.spans.push(Span::Solid(run));
        } else {
            for (index, bits) in word_masks(run.columns()) {
                self.push_word(run.row, index, bits);
            }
        }
    }

    fn push_word(&mut self, word_row: u32, index: u32, bits: u64) {
        if let Some(Span::Packed { row, first_word, words }) = self.spans.last_mut()
            && *row == word_row
            && (index - *first_word) as usize <= words.len() + Self::BRIDGED_WORDS
        {
            words.end = words.start + (index - *first_word) as usize + 1;
            self.words.resize(words.end, 0);
            self.words[words.end - 1] |= bits;
        } else {
            let words = self.words.len()..self.words.len() + 1;
            self.spans.push(Span::Packed { row: word_row, first_word: index, words });
            self.words.push(bits);
        }
    }

    /// The smallest area that holds every live cell.
    pub fn bounds(&self) -> Option<Area> {
        self.bounds.clone()
    }

    pub fn population(&self) -> u64 {
        self.population
    }

    /// The live cells in reading order. Runs may touch.
    pub fn runs(&self) -> impl Iterator<Item = Run> + '_ {
        self.runs_of(&self.spans)
    }

    /// The parts of the runs that lie in `area`.
    pub fn runs_within(&self, area: &Area) -> impl Iterator<Item = Run> + use<'_> {
        let first = self.spans.partition_point(|span| span.row() < area.rows.start);
        let end = self.spans.partition_point(|span| span.row() < area.rows.end);
        let columns = area.columns.clone();
        self.runs_of(&self.spans[first..end]).filter_map(move |run| {
            let kept = overlap(&run.columns(), &columns)?;
            Some(Run { column: kept.start, row: run.row, length: kept.end - kept.start })
        })
    }

    fn runs_of<'a>(&'a self, spans: &'a [Span]) -> impl Iterator<Item = Run> + 'a {
        spans.iter().flat_map(|span| {
            let (solid, words, first_word) = match span {
                Span::Solid(run) => (Some(*run), &[][..], 0),
                Span::Packed { first_word, words, .. } => {
                    (None, &self.words[words.clone()], *first_word)
                }
            };
            solid.into_iter().chain(runs_in_words(words, first_word, span.row()))
        })
    }
}

impl FromIterator<Run> for Shape {
    fn from_iter<I: IntoIterator<Item = Run>>(runs: I) -> Self {
        let mut shape = Self::default();
        runs.into_iter().for_each(|run| shape.push(run));
        shape
    }
}
