//! The puzzle as it is played: levels, a cursor, and scores.

use crate::error::Result;
use crate::models::puzzle::level::{Level, LevelCell};
use crate::models::puzzle::scores::Scores;
use crate::models::puzzle::{Move, Puzzle, PuzzleOutcome};
use crate::render::scene::Scene;
use crate::simulation::{Simulation, StepRequest};
use crate::viewer::control::actions::{Action, Group};
use crate::viewer::control::commands::{Command, Editing, HostRequest, PuzzleCommand, Time};
use crate::viewer::control::speed::Speed;
use crate::viewer::control::state::{Button, ViewState};
use crate::viewer::control::{Controller, PointerAction, execute_common};

pub(crate) struct PuzzleController {
    pub view: ViewState,
    pub puzzle: Puzzle,
    pub levels: Vec<Level>,
    pub index: usize,
    pub scores: Scores,
    pub cursor: [u32; 2],
    /// Whether the cursor keys have been used.
    shows_cursor: bool,
    /// Whether the stroke adds or removes cells. `None` if it does neither.
    stroke_state: Option<bool>,
}

fn first_marked(level: &Level) -> [u32; 2] {
    level.places(LevelCell::Marked).next().unwrap_or_default()
}

fn cells(count: usize) -> String {
    format!("{count} cell{}", if count == 1 { "" } else { "s" })
}

impl PuzzleController {
    /// `index` is the puzzle's level.
    pub fn new(
        mut view: ViewState,
        puzzle: Puzzle,
        (levels, index): (Vec<Level>, usize),
        scores: Scores,
    ) -> Self {
        view.speed = Speed::at(4);
        let cursor = first_marked(&puzzle.level);
        Self {
            view,
            puzzle,
            levels,
            index,
            scores,
            cursor,
            shows_cursor: false,
            stroke_state: None,
        }
    }

    fn set_up(&mut self, placed: Move) -> Result<()> {
        self.puzzle.set_up(placed).map(|()| self.view.end_run())
    }

    fn draw(&mut self, place: [u32; 2], touch: PointerAction) -> Result<()> {
        let (mut placed, is_marked) = (
            self.puzzle.placed().clone(),
            self.puzzle.level.ground(place) == Some(LevelCell::Marked),
        );
        let is_stopped = self.puzzle.generation == 0;
        if touch == PointerAction::Click {
            self.stroke_state = (is_stopped && is_marked).then_some(!placed.contains(&place));
            self.view.message = None;
        }
        match self.stroke_state.filter(|_| is_marked) {
            Some(true) => _ = placed.insert(place),
            Some(false) => _ = placed.remove(&place),
            None if touch == PointerAction::Drag => return Ok(()),
            None if is_stopped => {
                self.view.tell("Cells go only in the marked area.");
                return Ok(());
            }
            // What the click was aimed at is gone, so it only stops the run.
            None => {}
        }
        self.cursor = if is_marked { place } else { self.cursor };
        self.set_up(placed)
    }

    fn play(&mut self, command: PuzzleCommand) -> Result<()> {
        match command {
            PuzzleCommand::RecallBest => self.set_up(
                self.scores.best(&self.puzzle.level).unwrap_or(self.puzzle.placed()).clone(),
            ),
            PuzzleCommand::Toggle => self.draw(self.cursor, PointerAction::Click),
            PuzzleCommand::GoToLevel(index) => {
                self.puzzle = Puzzle::new(self.levels[index].clone())?;
                (self.index, self.cursor) = (index, first_marked(&self.puzzle.level));
                self.view.end_run();
                self.reset_camera()
            }
            PuzzleCommand::MoveCursor(way) => {
                let size = self.puzzle.level.size();
                self.cursor = [0, 1].map(|axis| {
                    self.cursor[axis].saturating_add_signed(way[axis]).min(size[axis] - 1)
                });
                self.shows_cursor = true;
                Ok(())
            }
        }
    }

    fn has_next(&self) -> bool {
        self.index + 1 < self.levels.len()
    }

    /// The player's cells, the par and the best so far.
    pub fn score_line(&self) -> String {
        let level = &self.puzzle.level;
        let par = level.par.map(|par| format!("   par {par}")).unwrap_or_default();
        let best = self
            .scores
            .best(level)
            .map(|best| format!("   best {}", best.len()))
            .unwrap_or_default();
        format!("{}{par}{best}", cells(self.puzzle.placed().len()))
    }

    /// `None` until the level is won or lost.
    pub fn verdict(&self) -> Option<String> {
        let (count, generation) = (self.puzzle.placed().len(), self.puzzle.generation);
        let standing = match self.puzzle.level.par.map(|par| count.cmp(&(par as usize))) {
            Some(std::cmp::Ordering::Less) => ", under par",
            Some(std::cmp::Ordering::Equal) => ", at par",
            Some(std::cmp::Ordering::Greater) => "; fewer will do",
            None => "",
        };
        let next = if self.has_next() {
            "Enter for the next level, R to try again."
        } else {
            "R to try again."
        };
        match self.puzzle.verdict() {
            PuzzleOutcome::Open => None,
            PuzzleOutcome::Won => Some(format!(
                "Won at generation {generation} with {}{standing}. {next}",
                cells(count)
            )),
            PuzzleOutcome::Lost => {
                Some("Lost: the cells only repeat from here. Enter to try again.".to_owned())
            }
        }
    }
}

impl Controller for PuzzleController {
    fn parts(&self) -> (&ViewState, &dyn Simulation) {
        (&self.view, &self.puzzle)
    }

    fn parts_mut(&mut self) -> (&mut ViewState, &mut dyn Simulation) {
        (&mut self.view, &mut self.puzzle)
    }

    fn own_actions(&self) -> Vec<Action> {
        use PuzzleCommand::{GoToLevel, MoveCursor, RecallBest, Toggle};
        let (group, legend, count) =
            (Group("Puzzle"), Group("Bring the goal to life"), self.levels.len());
        let on_enter = match self.puzzle.verdict() {
            PuzzleOutcome::Won if self.has_next() => {
                Some(group.action("Continue", &["Enter"], GoToLevel(self.index + 1)))
            }
            PuzzleOutcome::Open => None,
            _ => Some(group.action("Try again", &["Enter"], Time::Reset)),
        };
        let actions = [
            group.explanation("Place or remove a cell", &["Click"]),
            group.action("The same at the cursor", &["X"], Toggle),
            group.action("Cursor left", &["Left"], MoveCursor([-1, 0])),
            group.action("Cursor right", &["Right"], MoveCursor([1, 0])),
            group.action("Cursor up", &["Up"], MoveCursor([0, -1])),
            group.action("Cursor down", &["Down"], MoveCursor([0, 1])),
            group.action("Clear", &["Delete"], Editing::Clear),
            group.action("Your best move", &["Z"], RecallBest),
            group.action("Next level", &["N"], GoToLevel((self.index + 1) % count)),
            group.action(
                "Previous level",
                &["Shift+N"],
                GoToLevel((self.index + count - 1) % count),
            ),
            legend.explanation("The goal", &["<>"]).in_the_terminal(),
            legend.explanation("Your area", &["++"]).in_the_terminal(),
            legend.explanation("A dead zone", &["xx"]).in_the_terminal(),
        ];
        on_enter.into_iter().chain(actions).collect()
    }

    fn execute(&mut self, command: Command) -> Result<Option<HostRequest>> {
        match command {
            Command::Time(Time::Reset) => self.set_up(self.puzzle.placed().clone())?,
            Command::Edit(Editing::Clear) => self.set_up(Move::new())?,
            Command::Puzzle(command) => self.play(command)?,
            command => return execute_common(self, command),
        }
        Ok(None)
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        self.puzzle.step(request)?;
        if self.puzzle.verdict() == PuzzleOutcome::Won
            && let Err(error) = self.scores.record(&self.puzzle)
        {
            return Ok(Some(format!("Won, but the score could not be saved: {error}")));
        }
        Ok(self.verdict())
    }

    fn drawing_button(&self) -> Button {
        Button::Left
    }

    fn touch(&mut self, point: [f64; 2], touch: PointerAction) -> Result<()> {
        let is_inside = point.iter().all(|at| *at >= 0.0);
        if is_inside { self.draw(point.map(|at| at as u32), touch) } else { Ok(()) }
    }

    fn setting(&self) -> String {
        let number = if self.levels.len() > 1 {
            format!("Level {}: ", self.index + 1)
        } else {
            String::new()
        };
        format!("{number}{}   {}", self.puzzle.level.name, self.score_line())
    }

    fn hint(&self) -> String {
        "click places, Enter runs, H for help".to_owned()
    }

    fn scene(&self) -> Scene<'_> {
        Scene::Mosaic(Box::new(|mosaic| {
            self.puzzle.draw(mosaic);
            if self.shows_cursor && self.puzzle.generation == 0 {
                let ([x, y], colour) =
                    (self.cursor.map(f64::from), mosaic.theme.dead.map(|part| !part));
                let corners = [[0.3, 0.3], [0.7, 0.3], [0.7, 0.7], [0.3, 0.7]];
                mosaic.add(corners.map(|[right, down]| [x + right, y + down]), colour);
            }
        }))
    }
}
