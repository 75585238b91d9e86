//! The controller of a rule on a square grid: drawing, selections, files, soups, undo and the
//! census.

mod counting;
mod drawing;
pub(super) mod editing;
mod files;
mod hover;
pub(super) mod identifying;
mod link;
pub(super) mod look_ahead;
pub(super) mod member_choice;
pub(super) mod objects;
pub(super) mod opening;
mod pasting;
pub(super) mod preview;
pub(super) mod questions;
mod selection;
mod selection_history;
mod ship_lock;
mod soups;
mod status;
mod time;

use std::path::PathBuf;

use num_bigint::BigUint;

use super::control::actions::Action;
use super::control::commands::{
    Command, HostRequest, PageRequest, Prompt, SoupOptions, Time, View, WorkspaceCommand,
};
use super::control::keys::Keystroke;
use super::control::state::{Button, Drag, ViewState, ZoomLimits};
use super::control::{Controller, execute_common};
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::platform::Instant;
use crate::render::camera::Camera;
use crate::rule::Rule;
use crate::simulation::{GridSimulation, Simulation, StepRequest};
use crate::world::World;
use crate::world::history::{Change, History};
use crate::world::setup::InitialState;
use crate::world::timeline::Timeline;
use counting::CountingPolicy;
use editing::EditState;
use hover::HoverState;
use identifying::Identifier;
use look_ahead::PastePreview;
use objects::Highlight;
use questions::Question;
use selection_history::SelectionHistory;
use ship_lock::ShipLock;

#[derive(Clone, Default)]
pub(crate) struct GridOptions {
    pub rewind_bytes: u64,
    pub rule_folders: Vec<PathBuf>,
    /// The density of soups, if the user chose one.
    pub density: Option<f64>,
    /// The last grid that the user chose, as opposed to a default or a file's own.
    pub chosen_grid: Option<Grid>,
}

pub(crate) struct GridController {
    pub(super) view: ViewState,
    simulation: GridSimulation,
    options: GridOptions,
    pub(super) editor: EditState,
    selection_history: SelectionHistory,
    paste_preview: PastePreview,
    hover: HoverState,
    counting: CountingPolicy,
    /// Present while objects are marked and listed.
    highlight: Option<Highlight>,
    pub(super) identifier: Identifier,
    ship_lock: Option<ShipLock>,
    pub(super) soup_options: SoupOptions,
    /// The rule that the editor's state and cells belong to.
    known_rule: Rule,
    /// The name of the file that a recovered drawing had.
    pub(super) recovered_name: Option<String>,
    pub(super) question: Option<Question>,
    /// What to tell the workspace once the drawing has been saved or given up.
    pending: Option<WorkspaceCommand>,
}

impl GridController {
    /// The world has just been made from `start`.
    pub fn new(
        mut view: ViewState,
        world: World,
        start: InitialState,
        options: GridOptions,
    ) -> Self {
        let GridOptions { rewind_bytes, density, .. } = options;
        view.monitor.keep_latest_only();
        Self {
            view,
            editor: EditState::new(&world),
            hover: HoverState::new(),
            counting: CountingPolicy::new(),
            highlight: None,
            soup_options: SoupOptions { density, symmetry: start.symmetry },
            options,
            selection_history: SelectionHistory::default(),
            paste_preview: PastePreview::default(),
            identifier: Identifier::default(),
            ship_lock: None,
            recovered_name: None,
            known_rule: world.rule().clone(),
            simulation: GridSimulation::new(Timeline::interactive(world, start, rewind_bytes)),
            question: None,
            pending: None,
        }
    }

    pub fn world(&self) -> &World {
        self.simulation.world()
    }

    pub fn history(&self) -> &History<'static> {
        &self.simulation.timeline.history
    }

    pub(super) fn history_mut(&mut self) -> &mut History<'static> {
        &mut self.simulation.timeline.history
    }

    pub(in crate::viewer) fn is_running(&self) -> bool {
        <dyn Controller>::is_running(self)
    }

    fn notice_a_new_rule(&mut self) {
        let world = self.simulation.world();
        if self.known_rule != *world.rule() {
            self.known_rule = world.rule().clone();
            self.editor.adapt_to(world);
        }
    }

    /// Starts an undo step. Auto-fit ends, so that cells stay where the user has put them.
    fn begin_edit(&mut self) {
        self.view.set_following(false);
        self.history_mut().mark();
    }

    /// Makes a change as one undo step.
    fn change(&mut self, change: Change) -> Result<()> {
        let is_a_new_world = matches!(change, Change::Begin(_));
        if is_a_new_world {
            self.history_mut().cancel_seek();
            self.view.monitor.clear();
            (self.counting, self.ship_lock) = (CountingPolicy::new(), None);
        }
        match change {
            Change::Edit(_) => self.begin_edit(),
            _ => self.history_mut().mark(),
        }
        let is_rebuilt = !matches!(change, Change::Edit(_));
        let (before, notes) = (self.history().destination(), self.history_mut().change(change)?);
        // Building a world cannot stop halfway, so a request to cancel is honoured afterwards.
        if self.world().interrupt().is_triggered() {
            self.history_mut().take_back(before);
            return Err(Error::Interrupted);
        }
        self.editor.selection.take_if(|_| is_a_new_world);
        is_rebuilt.then(|| self.tell_of_new_world(notes));
        Ok(())
    }

    fn tell_of_new_world(&mut self, mut notes: Vec<String>) {
        let (engine, reason) = (self.world().engine(), self.world().fallback_reason());
        notes.extend(reason.map(|reason| format!("running on the {engine} engine: {reason}")));
        if !notes.is_empty() {
            self.view.tell(notes.join("\n"));
        }
    }

    fn dispatch(&mut self, command: Command) -> Result<Option<HostRequest>> {
        let is_accepted = matches!(command, Command::Ask(Prompt::Rule));
        self.editor.offer.take_if(|_| self.editor.floating.is_none() && !is_accepted);
        match command {
            Command::Time(command) => return self.execute_time_command(command),
            Command::View(View::NextColouring) => self.view.next_colouring(),
            Command::View(View::FitSelection) => self.fit_selection()?,
            Command::Edit(command) => self.edit(command)?,
            Command::Selection(command) => return self.execute_selecting(command),
            Command::Paste(command) => self.execute_pasting(command)?,
            Command::World(command) => self.make_world(command)?,
            Command::Open(source) => return self.open(source),
            Command::Objects(command) => return self.execute_objects(command),
            Command::Identify(command) => return self.execute_identifying(command),
            Command::Ask(Prompt::Rule) if self.editor.offer.is_some() => {
                self.accept_offered_rule()?
            }
            Command::Ask(topic) => self.ask(topic),
            Command::Answer(topic, text) => return self.answer(topic, text.trim()),
            Command::Type(text) => self.type_in(&text),
            Command::Reply(reply) => return self.reply(reply),
            Command::Save(path) => return self.save_unless_taken(path),
            Command::Overwrite(path) => return self.save(path),
            Command::SaveToOwnFile => return self.save_to_own_file(),
            Command::ShowHash => {
                let (hash, generation) = (self.world().hash()?, self.world().generation_big());
                self.view.tell(format!("hash {hash} at generation {generation}"));
            }
            Command::Share => {
                let fragment = self.link()?;
                self.view.tell("copied a link to this world; it is in the address bar too");
                return Ok(Some(HostRequest::Page(PageRequest::Share(fragment))));
            }
            Command::DuplicateTab => return self.duplicate(),
            Command::CloseTab => return Ok(self.confirm_then(WorkspaceCommand::MayClose)),
            Command::Quit => return Ok(self.confirm_then(WorkspaceCommand::MayQuit)),
            command => return execute_common(self, command),
        }
        Ok(None)
    }

    fn fit_at_most(&mut self, max_scale: f64) -> Result<()> {
        let (bounds, view) = (self.world().bounds()?, &mut self.view);
        match bounds {
            Some(bounds) => view.camera.fit(&bounds, max_scale),
            None if view.camera.grid().is_finite() => view.camera.fit_world(),
            None => view.camera.look_at_middle((view.zoom_limits.launch / 2.0).max(1.0)),
        }
        Ok(())
    }
}

impl Controller for GridController {
    fn parts(&self) -> (&ViewState, &dyn Simulation) {
        (&self.view, &self.simulation)
    }

    fn parts_mut(&mut self) -> (&mut ViewState, &mut dyn Simulation) {
        (&mut self.view, &mut self.simulation)
    }

    fn own_actions(&self) -> Vec<Action> {
        self.paste_actions()
    }

    fn hint(&self) -> String {
        self.tool_hint()
    }

    fn execute(&mut self, command: Command) -> Result<Option<HostRequest>> {
        match command {
            Command::Time(command @ (Time::Undo | Time::Redo)) => {
                self.execute_time_command(command)
            }
            command => self.recording_selection(|this| this.dispatch(command)),
        }
    }

    fn revision(&self) -> u64 {
        self.history().revision()
    }

    fn name(&self) -> String {
        self.file_and_rule()
    }

    fn setting(&self) -> String {
        self.describe_setting()
    }

    fn answer_with(&mut self, stroke: Keystroke) -> Option<Command> {
        self.question.as_mut()?.handle_key(stroke)
    }

    fn cancel(&mut self) -> bool {
        self.editor.offer.take_if(|_| self.editor.floating.is_none());
        self.question.take().is_some()
            || self
                .view
                .drag
                .take_if(|(_, drag)| matches!(drag, Drag::Edit))
                .map(|_| self.drop_gesture())
                .is_some()
            || self.view.overlay.take().is_some()
            || self.editor.floating.is_some().then(|| self.editor.stop_pasting()).is_some()
            || self.identifier.is_busy().then(|| self.identifier = Identifier::default()).is_some()
            || self.highlight.take_if(|shown| shown.listing.is_none()).is_some()
    }

    fn refresh(&mut self) -> Result<()> {
        self.pending.take_if(|_| self.question.is_none());
        self.notice_a_new_rule();
        self.view.camera.set_lattice(self.view.style.lattice(self.simulation.world().rule()));
        if self.view.camera.grid() == self.world().grid() {
            return Ok(());
        }
        (self.editor.selection, self.ship_lock) = (None, None);
        self.reset_camera()
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        match self.seek_target() {
            Some(_) => self.history_mut().seek_some().map(|()| None),
            None => self.step_for_the_plot(request),
        }
    }

    fn seek_target(&self) -> Option<&BigUint> {
        self.history().goal()
    }

    fn pause(&mut self) {
        self.view.clock = None;
        self.history_mut().cancel_seek();
    }

    fn follow_scale(&self) -> f64 {
        self.view.zoom_limits.launch
    }

    fn reset_camera(&mut self) -> Result<()> {
        let has_soup = self.history().start().soup.is_some();
        let (world, view) = (self.simulation.world(), &mut self.view);
        view.camera =
            Camera::new(world.grid(), view.style.lattice(world.rule()), view.camera.pixels());
        view.set_following(self.simulation.is_followed());
        let (scale, ZoomLimits { launch, cropped: [least, sharp], .. }) =
            (view.camera.scale(), view.zoom_limits);
        if !has_soup && scale < launch / 2.0 || view.follower.is_on {
            self.fit_at_most(launch)?;
        } else if (least..sharp).contains(&scale) {
            view.camera.look_at_middle(sharp);
        }
        Ok(())
    }

    fn fit_pattern(&mut self) -> Result<()> {
        self.fit_at_most(self.view.zoom_limits.fit)
    }

    fn begin_drag(&mut self, button: Button, shift: bool) -> Result<Option<Drag>> {
        if self.question.is_some() { Ok(None) } else { self.use_tool(button, shift) }
    }

    fn continue_drag(&mut self, from: [f64; 2], to: [f64; 2]) -> Result<()> {
        self.drag_tool([from, to].map(|pixel| self.view.camera.position_at(pixel)))
    }

    fn end_drag(&mut self, is_cancelled: bool) -> Result<()> {
        if is_cancelled {
            self.drop_gesture();
        }
        self.finish_gesture()
    }

    fn update(&mut self) -> Result<()> {
        self.poll_identification()?;
        self.follow_ship();
        self.read_cell_under_the_pointer()?;
        self.update_paste_preview()?;
        self.identify_hovered();
        self.update_census().inspect_err(|_| self.highlight = None)
    }

    fn next_update(&self) -> Option<Instant> {
        let times = [
            self.next_hover_update(),
            self.next_census(),
            self.next_paste_preview(),
            self.identifier.next_poll,
        ];
        times.into_iter().flatten().min()
    }

    /// This includes a drawing that only Undo or Redo would bring back.
    fn has_unsaved_work(&self) -> bool {
        self.history().has_any_unsaved_edits()
    }

    fn close(&mut self) -> Result<Vec<String>> {
        Ok(self.rescue_drawings())
    }
}
