//! The state of the editor, and the commands of the tools and of History rules.

use super::GridController;
use super::drawing::Gesture;
use super::pasting::FloatingPaste;
use super::selection::CarriedCells;
use crate::error::Result;
use crate::geometry::{Point, Rectangle};
use crate::pattern::Pattern;
use crate::pattern::clip::PasteMode;
use crate::pattern::soup::Soup;
use crate::render::lattice::Lattice;
use crate::rule::{Rule, StateKind};
use crate::viewer::control::commands::{Anchor, Editing, PasteOptions, Tool};
use crate::viewer::control::viewing::cycle;
use crate::world::World;
use crate::world::brush::MAX_BRUSH;
use crate::world::history::{Change, Edit};

/// Under a History rule, the state of the dead cells that have been alive.
const ENVELOPE: u32 = 2;

/// What all tabs share.
#[derive(Clone, Copy)]
pub(in crate::viewer) struct ToolSettings {
    pub tool: Tool,
    /// Its width in cells.
    pub brush: u32,
    pub paste: PasteOptions,
}

pub(in crate::viewer) struct EditState {
    pub settings: ToolSettings,
    /// It counts only during a `Drag::Edit`.
    pub(super) gesture: Option<Gesture>,
    /// The cell under the pointer, its state, and the revision at which that was read.
    pub cell: Option<(Point, u32, u64)>,
    pub state: u32,
    /// On a torus it may lie across the seam.
    pub selection: Option<Rectangle>,
    pub(super) carried: Option<CarriedCells>,
    pub(super) floating: Option<FloatingPaste>,
    /// What was just pasted, and its rule, if that is not the world's.
    pub offer: Option<(Pattern, Rule)>,
}

impl EditState {
    pub fn new(world: &World) -> Self {
        let paste = PasteOptions {
            mode: PasteMode::Or,
            anchor: Anchor::TopLeft,
            is_stamping: false,
            // A multiple of the common periods, so that whatever is not disturbed stays in place.
            preview_generations: 120,
        };
        Self {
            settings: ToolSettings { tool: Tool::Pan, brush: 1, paste },
            gesture: None,
            cell: None,
            state: world.plain_state(true),
            selection: None,
            carried: None,
            floating: None,
            offer: None,
        }
    }

    /// Call this when the rule has changed.
    pub fn adapt_to(&mut self, world: &World) {
        self.state = world.plain_state(true);
        self.stop_pasting();
    }

    pub fn stop_pasting(&mut self) {
        (self.floating, self.offer) = (None, None);
    }
}

impl GridController {
    pub(super) fn edit(&mut self, command: Editing) -> Result<()> {
        let (is_pasting, editor) = (self.is_pasting(), &mut self.editor);
        let (settings, rule) = (&mut editor.settings, self.simulation.world().rule());
        match command {
            Editing::Use(tool) => settings.tool = tool,
            Editing::NextTool => settings.tool = cycle(&Tool::ALL, settings.tool, 1),
            Editing::SetBrush(width) => settings.brush = width.clamp(1, MAX_BRUSH),
            Editing::WidenBrush(by) => {
                settings.brush = settings.brush.saturating_add_signed(by).clamp(1, MAX_BRUSH);
                self.view.tell(format!("the brush's width is {}", settings.brush));
            }
            Editing::SetState(state) if rule.has_state(state) => editor.state = state,
            Editing::SetState(_) => {}
            Editing::ShiftState(by) => {
                let states: Vec<u32> = rule.drawing_states().collect();
                editor.state = cycle(&states, editor.state, by);
                self.view.tell(format!("drawing {}", self.state_name(self.editor.state)));
            }
            Editing::Clear if editor.selection.is_none() => self.begin_empty(true)?,
            Editing::Clear => self.fill_selection(Soup::EMPTY)?,
            Editing::RandomFill if editor.selection.is_none() => self.begin_soup(None, "")?,
            Editing::RandomFill => self.fill_selection(self.soup(Soup::fresh_seed())?)?,
            Editing::Transform(turn) => {
                match &mut editor.floating {
                    Some(floating) => floating.replace(floating.clip().transformed(turn)),
                    None => self.turn_selection(turn)?,
                }
                if Lattice::of(self.world().rule()) != Lattice::Square {
                    self.view.tell("as in Golly, that turns the square grid, which changes a hexagonal or triangular pattern");
                }
            }
            Editing::Nudge(way) => match &mut editor.floating {
                Some(floating) => floating.shift_by(way),
                None => self.move_selection(way.map(Into::into))?,
            },
            Editing::Advance if is_pasting => self.advance_paste()?,
            Editing::Advance => self.advance_selection()?,
            Editing::KeepHistory(is_wanted) => self.keep_history(is_wanted)?,
            Editing::ClearEnvelope => self.clear_envelope()?,
        }
        Ok(())
    }

    pub fn has_history_rule(&self) -> bool {
        self.world().rule().state_kind() == StateKind::History
    }

    fn keep_history(&mut self, is_wanted: bool) -> Result<()> {
        let own = self.world().rule().to_string();
        let plain = ["History", "Super"].into_iter().find_map(|end| own.strip_suffix(end));
        let rule: Rule = match (plain.filter(|_| self.has_history_rule()), is_wanted) {
            (Some(plain), false) => plain.parse()?,
            (None, true) => format!("{own}History").parse().map_err(|_| {
                invalid!("{own} has no History rule; only two-state rules of range 1 do")
            })?,
            (Some(_), true) => bail!("{own} keeps a history already"),
            (None, false) => bail!("{own} keeps no history"),
        };
        self.switch_to(&rule)?;
        self.view.tell(format!("the rule is now {rule}"));
        Ok(())
    }

    fn clear_envelope(&mut self) -> Result<()> {
        if !self.has_history_rule() {
            bail!("only a History rule has an envelope; press Alt+H to switch to one");
        }
        let cells = self.selected_or_all()?;
        self.change(Change::Edit(Edit::ClearState(cells, ENVELOPE)))
    }
}
