//! Opens patterns, in this tab or in a new one.

use std::path::Path;
use std::time::Duration;

use num_bigint::BigUint;

use super::editing::ToolSettings;
use super::link::{self, Presentation};
use super::member_choice::MemberChoice;
use super::{GridController, GridOptions};
use crate::error::{Error, Result};
use crate::format;
use crate::format::checkpoint::Checkpoint;
use crate::interrupt::Interrupt;
use crate::pattern::Pattern;
use crate::rule::{Rule, find};
use crate::user_patterns;
use crate::viewer::control::Controller;
use crate::viewer::control::commands::{
    HostRequest, SoupOptions, Source, WorkspaceCommand, WorldCopy,
};
use crate::viewer::control::speed::Speed;
use crate::viewer::control::state::ViewState;
use crate::world::factory::EngineOptions;
use crate::world::history::Change;
use crate::world::setup::{InitialState, WorldSpec};
use crate::world::source::PatternSource;

/// A copy replays up to this many cell updates, which takes a second or so.
const MAX_REPLAYED_UPDATES: u64 = 1 << 34;

fn from_catalogue(name: &str) -> Result<Pattern> {
    let mut pattern = Pattern::named(name)?.with_rule(Rule::default())?;
    pattern.header.metadata.name = Some(name.to_owned());
    Ok(pattern)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// The pattern, and what messages call it.
pub(super) fn read(source: &Source, interrupt: &Interrupt) -> Result<(String, Pattern)> {
    Ok(match source {
        // Nothing could cancel the wait for a pipe or a device.
        Source::File(path) if path.metadata().is_ok_and(|found| !found.is_file()) => {
            bail!("cannot read {}: it is not a plain file", path.display())
        }
        Source::File(path) | Source::Stored(path) => {
            // A dialog puts its folder before a name that is typed.
            let is_in_a_folder = path.parent().is_some_and(|it| Path::new(".").join(it).is_dir());
            let (name, is_missing) = (file_name(path), is_in_a_folder && !path.exists());
            let named = from_catalogue(&name).ok().filter(|_| is_missing);
            let own = is_missing.then(|| user_patterns::find(&name)).flatten();
            let path = own.as_ref().map_or(path, |own| &own.path);
            (name, named.map_or_else(|| Pattern::open_unless(path, interrupt), Ok)?)
        }
        Source::Member(archive, name) => (name.clone(), Pattern::open_member(archive, name)?),
        Source::Clipboard(text) if text.trim().is_empty() => bail!("the clipboard holds no text"),
        Source::Clipboard(text) => {
            let label = "the clipboard";
            (label.to_owned(), format::read(&mut text.as_bytes(), label.as_ref())?)
        }
        Source::Named(name) => ((*name).to_owned(), from_catalogue(name)?),
        Source::Start(_) | Source::Link(_) => bail!("a whole world cannot be pasted"),
    })
}

/// A pattern brings its own rule and grid, as on the command line.
fn start_of(
    source: Source,
    options: &GridOptions,
    interrupt: &Interrupt,
) -> Result<(InitialState, Option<Presentation>)> {
    let start = match source {
        Source::Link(fragment) => {
            return link::read(&fragment).map(|(start, shown)| (start, Some(shown)));
        }
        Source::Start(start) => Ok(*start),
        Source::Stored(path) => {
            let missing = || invalid!("{} is missing, or is no checkpoint", path.display());
            let start = InitialState::of_checkpoint(Checkpoint::open(&path)?.ok_or_else(missing)?);
            Ok(InitialState { files: Vec::new(), ..start })
        }
        source => {
            let (label, pattern) = read(&source, interrupt)?;
            let sources = vec![PatternSource { label, pattern, at: None }];
            WorldSpec { sources, rule_folders: options.rule_folders.clone(), ..Default::default() }
                .resolve()
        }
    };
    Ok((start?, None))
}

/// What a new tab takes over from the one that it is opened from.
pub(in crate::viewer) struct TabTemplate {
    view: ViewState,
    engine: EngineOptions,
    options: GridOptions,
    settings: ToolSettings,
    soup_options: SoupOptions,
}

impl TabTemplate {
    /// The new world is paused unless a link says otherwise, and has this interrupt.
    pub fn open(self, source: Source, interrupt: &Interrupt) -> Result<GridController> {
        let (start, presentation) = start_of(source, &self.options, interrupt)?;
        let world =
            EngineOptions { interrupt: interrupt.clone(), ..self.engine }.build_from(&start)?;
        let notes = start.notes.clone();
        let mut controller = GridController::new(self.view, world, start, self.options);
        (controller.editor.settings, controller.soup_options) = (self.settings, self.soup_options);
        controller.reset_camera()?;
        presentation.into_iter().for_each(|it| controller.present(it));
        controller.tell_of_new_world(notes);
        Ok(controller)
    }
}

impl GridController {
    pub(in crate::viewer) fn template(&self) -> TabTemplate {
        TabTemplate {
            view: ViewState::new(self.view.style, self.view.zoom_limits, self.view.camera.pixels()),
            engine: self.world().cells().options().clone(),
            options: self.options.clone(),
            settings: self.editor.settings,
            soup_options: self.soup_options,
        }
    }

    /// Opening a `.rule` file changes the rule and keeps the cells. A pattern replaces an untouched
    /// world, which Undo brings back.
    pub(super) fn open(&mut self, source: Source) -> Result<Option<HostRequest>> {
        match &source {
            Source::File(path) if find::names_file(&path.display().to_string()) => {
                self.change_rule(&path.display().to_string())?;
            }
            _ if !self.history().is_untouched() => {
                return Ok(Some(HostRequest::Workspace(WorkspaceCommand::OpenInNewTab(source))));
            }
            _ => match start_of(source, &self.options, self.world().interrupt()) {
                Ok((start, presentation)) => {
                    self.pause();
                    self.change(Change::Begin(start.into()))?;
                    self.view.speed = Speed::DEFAULT;
                    self.reset_camera()?;
                    presentation.into_iter().for_each(|it| self.present(it));
                }
                Err(error) => return self.fail_to_open(error).map(|()| None),
            },
        }
        self.question = None;
        Ok(None)
    }

    /// An archive with several patterns gives a question instead of the error.
    pub(in crate::viewer) fn fail_to_open(&mut self, error: Error) -> Result<()> {
        MemberChoice::of(&error).map(|choice| self.ask_for_member(choice)).ok_or(error)
    }

    pub(in crate::viewer) fn source_of_new_tab(&self) -> Source {
        Source::Start(self.new_empty_world().into())
    }

    /// The copy has no file. After a short run it shares the start, so that both can be reset to
    /// it. Otherwise it begins with the present cells.
    pub(super) fn duplicate(&mut self) -> Result<Option<HostRequest>> {
        let (world, first) = (self.world(), self.history().start());
        let generation = world.generation_big().clone();
        let work = (&generation - &first.generation) * first.soup_patch().cell_count();
        let mut start = match self.history().is_untouched() && work <= MAX_REPLAYED_UPDATES.into() {
            true => first.clone(),
            false => world.converted(world.rule(), world.grid())?,
        };
        start.metadata.name = start.metadata.name.or(self.file_name());
        (start.files, start.notes) = Default::default();
        let copy = WorldCopy { start, generation, is_unsaved: self.history().has_unsaved_edits() };
        Ok(Some(HostRequest::Workspace(WorkspaceCommand::OpenCopy(copy.into()))))
    }

    pub(in crate::viewer) fn catch_up_with_original(
        &mut self,
        generation: &BigUint,
        is_unsaved: bool,
    ) {
        is_unsaved.then(|| self.history_mut().note_start_unsaved());
        let caught_up =
            self.history_mut().travel(|history| history.go_to(generation), Duration::MAX);
        caught_up.unwrap_or_else(|error| self.view.show_error(&error));
    }
}
