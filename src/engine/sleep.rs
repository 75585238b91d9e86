//! Which parts of the grid need stepping. Both fast engines use it.
//!
//! The grid is cut into blocks. Now and then an engine *surveys* the blocks that are awake: it
//! computes two generations without storing them, and reports each block's [`Motion`]. A block
//! *rests* if it and its eight neighbours repeat after two generations. Nothing travels faster than
//! the rule's range, so it goes on repeating for as many generations as that takes to cross a
//! block, less the two that the next survey looks ahead.
//!
//! A pass writes the spare buffer and then swaps the two. It may pass over a resting block only if
//! the spare already holds what it would write: the same cells for an even number of generations,
//! and the other phase for an odd one. So a block is stepped once more after it comes to rest.

use std::ops::Range;

use super::allows_deep_passes;
use crate::geometry::{Area, Grid, overlap};
use crate::rule::Rule;

/// A block's side, doubled until a grid has no more than `MAX_BLOCKS`, which 16 bits number.
const BLOCK_CELLS: u32 = super::ALIGNMENT_CELLS;
const MAX_BLOCKS: usize = 1 << 16;
const EAGER_BLOCK_ROWS: u32 = 40;

/// Surveys that find too little rest grow apart by this factor, up to this many generations.
const BACKOFF: u64 = 4;
const MAX_INTERVAL: u64 = 1024;

/// Between surveys that find too little rest, stepping takes this many times their fixed cost.
const WORK_PER_SURVEY: u64 = 32;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Sleep {
    Never,
    /// When it saves more than the surveys cost.
    #[default]
    WhenItPays,
    /// Whenever it is possible, and in small blocks: for the conformance suite.
    Eagerly,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Motion {
    Still,
    Blinking,
    Changing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Chore {
    Survey,
    /// A pass of this many generations.
    Step(u32),
}

impl Chore {
    /// How many generations it computes.
    pub fn generations(self) -> u32 {
        match self {
            Self::Survey => 2,
            Self::Step(generations) => generations,
        }
    }

    /// Whether it takes the world no farther than this many generations.
    pub fn fits(self, most: u64) -> bool {
        self == Self::Survey || u64::from(self.generations()) <= most
    }

    fn parity(self) -> Option<u32> {
        match self {
            Self::Survey => None,
            Self::Step(generations) => Some(generations % 2),
        }
    }
}

#[derive(Clone, Copy)]
struct Block {
    motion: Motion,
    rests: bool,
    /// The spare buffer holds what a pass of this parity would write. Only known at rest.
    spare_parity: Option<u32>,
    /// Whether the chore in hand must visit it.
    due: bool,
}

impl Block {
    const AWAKE: Self =
        Self { motion: Motion::Changing, rests: false, spare_parity: None, due: true };

    fn is_due_for(self, chore: Chore) -> bool {
        match (chore.parity(), self.spare_parity) {
            (None, _) => !self.rests,
            (Some(_), None) => true,
            (Some(pass), Some(spare)) => pass != spare && self.motion != Motion::Still,
        }
    }

    fn wake(&mut self) {
        (self.rests, self.spare_parity) = (false, None);
    }
}

/// One axis, cut into blocks. The last block also takes what is left over.
#[derive(Clone, Copy)]
struct Cuts {
    side: u32,
    block_cells: u32,
    wraps: bool,
}

impl Cuts {
    fn count(self) -> usize {
        (self.side / self.block_cells).max(1) as usize
    }

    fn blocks_over(self, cells: &Range<u32>) -> Range<usize> {
        let block = |cell: u32| ((cell / self.block_cells) as usize).min(self.count() - 1);
        block(cells.start)..block(cells.end - 1) + 1
    }

    fn cells_of(self, blocks: Range<usize>, within: &Range<u32>) -> Range<u32> {
        let edge = |block: usize| {
            if block == self.count() { self.side } else { block as u32 * self.block_cells }
        };
        overlap(&(edge(blocks.start)..edge(blocks.end)), within).unwrap_or_default()
    }

    fn around(self, block: usize) -> [usize; 3] {
        let last = self.count() - 1;
        let before = if block > 0 { block - 1 } else { last * usize::from(self.wraps) };
        let after = if block < last { block + 1 } else { last * usize::from(!self.wraps) };
        [before, block, after]
    }
}

pub(crate) struct Activity {
    sleep: Sleep,
    across: Cuts,
    down: Cuts,
    /// Where edges are twisted, the blocks along them all count as neighbours.
    is_twisted: bool,
    reach: u32,
    /// In reading order.
    blocks: Vec<Block>,
    /// What a survey costs however few blocks it visits, in cell updates.
    survey_overhead: u64,
    until_survey: u64,
    /// The generations between surveys while no block rests.
    interval: u64,
    all_rest: bool,
    /// Whether any block has rested since all cells were last replaced.
    pub has_rested: bool,
    /// The chore for which `due` is up to date, and whether any resting block is due for it.
    planned: Option<(Chore, bool)>,
    revision: u64,
}

impl Activity {
    /// For two buffers of dead cells.
    pub fn new(grid: Grid, rule: &Rule, sleep: Sleep, survey_overhead: u64) -> Self {
        let wraps = grid.wraps();
        let rows = if sleep == Sleep::Eagerly { EAGER_BLOCK_ROWS } else { BLOCK_CELLS };
        let mut across = Cuts { side: grid.width, block_cells: BLOCK_CELLS, wraps };
        let mut down = Cuts { side: grid.height, block_cells: rows, wraps };
        while across.count() * down.count() > MAX_BLOCKS {
            (across.block_cells, down.block_cells) = (2 * across.block_cells, 2 * down.block_cells);
        }
        let reach = (down.block_cells / rule.range()).saturating_sub(2);
        let may_sleep = reach >= 2 && rule.keeps_empty() && allows_deep_passes(grid, rule);
        let sleep = if may_sleep { sleep } else { Sleep::Never };
        let mut activity = Self {
            sleep,
            across,
            down,
            is_twisted: grid.is_twisted(),
            reach: if sleep == Sleep::Never { u32::MAX } else { reach },
            blocks: vec![Block::AWAKE; across.count() * down.count()],
            survey_overhead: if sleep == Sleep::Eagerly { 0 } else { survey_overhead },
            until_survey: 0,
            interval: 0,
            all_rest: false,
            has_rested: false,
            planned: None,
            revision: 0,
        };
        activity.refill(true);
        for block in activity.blocks.iter_mut().filter(|block| block.rests) {
            block.spare_parity = Some(0);
        }
        activity
    }

    /// For how many generations a survey holds, and so the deepest pass.
    pub fn reach(&self) -> u32 {
        self.reach
    }

    /// All cells were replaced.
    pub fn refill(&mut self, empty: bool) {
        self.all_rest = empty && self.sleep != Sleep::Never;
        self.has_rested = self.all_rest;
        let motion = if self.all_rest { Motion::Still } else { Motion::Changing };
        for block in &mut self.blocks {
            *block = Block { motion, rests: self.all_rest, spare_parity: None, ..*block };
        }
        (self.planned, self.interval) = (None, 0);
        self.back_off();
    }

    /// The cells of an area were changed.
    pub fn wake(&mut self, area: &Area) {
        if std::mem::take(&mut self.all_rest) {
            self.until_survey = self.reach().into();
        }
        for (index, _) in self.blocks_in(area) {
            self.blocks[index].motion = Motion::Changing;
            self.wake_around(index);
        }
        self.wake_across_twists();
        self.planned = None;
    }

    fn wake_across_twists(&mut self) {
        let (across, down) = (self.across.count(), self.down.count());
        let rows = (0..across).flat_map(|column| [column, (down - 1) * across + column]);
        let edges = rows.chain((0..down).flat_map(|row| [row * across, (row + 1) * across - 1]));
        if self.is_twisted
            && edges.clone().any(|index| self.blocks[index].motion == Motion::Changing)
        {
            edges.for_each(|index| self.blocks[index].wake());
        }
    }

    fn wake_around(&mut self, index: usize) {
        let count = self.across.count();
        for row in self.down.around(index / count) {
            for column in self.across.around(index % count) {
                self.blocks[row * count + column].wake();
            }
        }
    }

    /// How many of `most` generations take no work, because the whole world repeats.
    pub fn free_generations(&self, most: u64) -> u64 {
        if self.all_rest { most & !1 } else { 0 }
    }

    /// What must be done next on the way to a pass of this many generations.
    pub fn next_chore(&self, generations: u32) -> Chore {
        if self.passes_before_survey(generations) == 0 {
            Chore::Survey
        } else {
            Chore::Step(generations)
        }
    }

    pub fn surveys_within(&self, generations: u64) -> bool {
        self.passes_before_survey(1) < generations
    }

    fn passes_before_survey(&self, generations: u32) -> u64 {
        let never = self.all_rest || self.sleep == Sleep::Never;
        if never { u64::MAX } else { self.until_survey / u64::from(generations) }
    }

    /// Marks the blocks that are due, and returns how often the chore may be done on just those.
    pub fn begin(&mut self, chore: Chore) -> u64 {
        let catches_up = match self.planned {
            Some((planned, catches_up)) if planned.parity() == chore.parity() => catches_up,
            _ => self.mark_due(chore),
        };
        self.planned = Some((chore, catches_up));
        match chore {
            Chore::Step(generations) if !catches_up => self.passes_before_survey(generations),
            _ => 1,
        }
    }

    fn mark_due(&mut self, chore: Chore) -> bool {
        let (mut changed, mut catches_up) = (false, false);
        for block in &mut self.blocks {
            let due = block.is_due_for(chore);
            changed |= std::mem::replace(&mut block.due, due) != due;
            catches_up |= due && block.rests;
            // The pass may be given up halfway.
            block.spare_parity = block.spare_parity.filter(|_| !due);
        }
        self.revision += u64::from(changed);
        catches_up
    }

    /// Changes whenever other blocks are due.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The due cells within an area, as few rectangles.
    pub fn due_areas(&self, within: &Area) -> Vec<Area> {
        let columns = self.across.blocks_over(&within.columns);
        let mut areas: Vec<Area> = Vec::new();
        let mut open: Vec<usize> = Vec::new();
        for row in self.down.blocks_over(&within.rows) {
            let rows = self.down.cells_of(row..row + 1, &within.rows);
            let above = std::mem::take(&mut open);
            let mut end = columns.start;
            let blocks = &self.blocks[row * self.across.count()..][columns.clone()];
            for run in blocks.chunk_by(|a, b| a.due == b.due) {
                end += run.len();
                if run[0].due {
                    let columns = self.across.cells_of(end - run.len()..end, &within.columns);
                    let twin = above.iter().copied().find(|&area| areas[area].columns == columns);
                    open.push(twin.unwrap_or(areas.len()));
                    match twin {
                        Some(twin) => areas[twin].rows.end = rows.end,
                        None => areas.push(Area { columns, rows: rows.clone() }),
                    }
                }
            }
        }
        areas
    }

    /// The number of each block that an area touches, and their common cells.
    pub fn blocks_in(&self, area: &Area) -> impl Iterator<Item = (usize, Area)> + use<> {
        let (across, down, area) = (self.across, self.down, area.clone());
        down.blocks_over(&area.rows).flat_map(move |row| {
            let (rows, within) = (down.cells_of(row..row + 1, &area.rows), area.columns.clone());
            across.blocks_over(&within).map(move |column| {
                let columns = across.cells_of(column..column + 1, &within);
                (row * across.count() + column, Area { columns, rows: rows.clone() })
            })
        })
    }

    /// The passes that were begun are done, and took the world this far.
    pub fn finish_steps(&mut self, generations: u64) {
        self.until_survey = self.until_survey.saturating_sub(generations);
        if let Some((chore, _)) = self.planned.take_if(|(_, catches_up)| *catches_up) {
            for block in self.blocks.iter_mut().filter(|block| block.due && block.rests) {
                block.spare_parity = chore.parity();
            }
        }
    }

    /// Takes what a survey found in each part of each due block.
    pub fn finish_survey(&mut self, findings: impl IntoIterator<Item = (usize, Motion)>) {
        for block in self.blocks.iter_mut().filter(|block| block.due) {
            (block.motion, block.rests) = (Motion::Still, true);
        }
        for (index, motion) in findings {
            self.blocks[index].motion = self.blocks[index].motion.max(motion);
        }
        for index in 0..self.blocks.len() {
            if self.blocks[index].motion == Motion::Changing {
                self.wake_around(index);
            }
        }
        self.wake_across_twists();
        let resting = self.blocks.iter().filter(|block| block.rests).count();
        (self.all_rest, self.planned) = (resting == self.blocks.len(), None);
        if self.all_rest || self.pays(resting as f64 / self.blocks.len() as f64) {
            (self.until_survey, self.interval) = (self.reach().into(), 0);
            self.has_rested = true;
        } else {
            self.blocks.iter_mut().for_each(Block::wake);
            self.back_off();
        }
    }

    pub fn block_count(&self) -> usize {
        self.blocks.len()
    }

    pub fn awake_share(&self) -> f64 {
        self.blocks.iter().filter(|block| !block.rests).count() as f64 / self.blocks.len() as f64
    }

    pub fn awake_cells(&self) -> f64 {
        self.cell_count() as f64 * self.awake_share()
    }

    fn cell_count(&self) -> u64 {
        u64::from(self.across.side) * u64::from(self.down.side)
    }

    /// Ragged areas need more halo than whole tiles, which eats up a small saving.
    fn pays(&self, resting_share: f64) -> bool {
        let saved = resting_share * self.cell_count() as f64 * f64::from(self.reach());
        self.sleep == Sleep::Eagerly
            || resting_share >= 0.25 && saved >= 2.0 * self.survey_overhead as f64
    }

    fn back_off(&mut self) {
        let least = WORK_PER_SURVEY * self.survey_overhead / self.cell_count();
        self.interval =
            (self.interval * BACKOFF).min(MAX_INTERVAL).max(least).max(self.reach().into());
        self.until_survey = self.interval;
    }
}
