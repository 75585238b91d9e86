//! `toruslife view`: opens the window, or shows the world in the terminal.

use clap::Args;

use super::Outcome;
use super::style::StyleOptions;
use super::world_args::WorldArguments;
#[cfg(feature = "viewer")]
use super::{Failure, console, interrupt};
use crate::amounts;
#[cfg(feature = "viewer")]
use crate::error::Error;
#[cfg(feature = "viewer")]
use crate::render::style::Style;
#[cfg(feature = "viewer")]
use crate::viewer::{
    self, AppBuilder, GridController, GridOptions, MemberChoice, OpenController, WindowOutcome,
};

pub(super) const EXAMPLES: &str = "\
Examples:
  toruslife view --size 8192 --seed 1
  toruslife view gosper-gun --paused
  toruslife view acorn --terminal            over SSH";

#[derive(Args)]
#[group(id = "view")]
pub(super) struct Arguments {
    /// Start paused
    #[arg(long)]
    paused: bool,

    /// Show the world in the terminal. This is also the fallback if no window can be opened
    #[arg(long)]
    terminal: bool,

    /// Open the tabs that were open last time
    #[arg(long)]
    reopen: bool,

    /// The memory limit for undo and rewind. With less, they take longer
    #[arg(long, value_name = "SIZE", default_value = "256M", value_parser = amounts::bytes)]
    rewind_memory: u64,

    #[command(flatten)]
    style: StyleOptions,

    #[command(flatten)]
    world: WorldArguments,
}

#[cfg(feature = "viewer")]
pub(super) fn run(arguments: &Arguments) -> Outcome {
    const ADVICE: &str = "`toruslife run --gens 1000` steps a world and prints the result";
    let ((mut builder, mut start), undecided) = match arguments.world.resolve(None) {
        Err(error @ Error::ChooseMember { .. }) => match arguments.world.empty_until_chosen()? {
            Some(empty) => (empty, Some(error)),
            None => return Err(error.into()),
        },
        resolved => (resolved?, None),
    };
    if let [source] = &builder.spec.sources[..]
        && source.pattern.header.format == "catalogue"
    {
        start.metadata.name.get_or_insert_with(|| source.label.clone());
    }
    let choice = undecided.as_ref().and_then(MemberChoice::of);
    let adapter = builder.options.adapter.clone();
    let options = GridOptions {
        rewind_bytes: arguments.rewind_memory,
        rule_folders: builder.spec.rule_folders.clone(),
        density: builder.spec.density,
        chosen_grid: builder.spec.names_a_grid().then_some(start.grid),
    };
    let open: OpenController = Box::new(move |view, gpu| {
        (builder.options.gpu, builder.options.is_interactive) = (gpu, true);
        let world = builder.build_from(&start)?;
        super::world_args::note_fallback(&world);
        let mut controller = GridController::new(view, world, start, options);
        choice.into_iter().for_each(|choice| controller.ask_for_member(choice));
        Ok(Box::new(controller))
    });
    let paused = arguments.paused || undecided.is_some();
    let app = AppBuilder {
        reopens: arguments.reopen,
        ..app(open, arguments.style.resolve(), paused, adapter)
    };
    show(app, arguments.terminal, ADVICE, |app| {
        undecided.map_or(Ok(()), Err)?;
        console::print(&viewer::still_frame(app)?)?;
        console::note(&format!("there is no terminal either, so one frame was printed; {ADVICE}"));
        Ok(())
    })
}

#[cfg(feature = "viewer")]
pub(super) fn app(
    open: OpenController,
    style: Style,
    paused: bool,
    adapter: Option<String>,
) -> AppBuilder {
    let wait_for_signal = interrupt::wait_and_defer;
    AppBuilder {
        open,
        style,
        paused,
        reopens: false,
        adapter,
        tell: console::note,
        wait_for_signal,
    }
}

/// Tries the window, then the terminal, and then `last_resort`. The advice says how to do without
/// both.
#[cfg(feature = "viewer")]
pub(super) fn show(
    app: AppBuilder,
    in_terminal: bool,
    advice: &str,
    last_resort: impl FnOnce(AppBuilder) -> Outcome,
) -> Outcome {
    let show = || {
        let app = match in_terminal {
            true => app,
            false => match viewer::run_in_window(app)? {
                WindowOutcome::Closed => return Ok(()),
                WindowOutcome::NeverOpened { app, reason } => {
                    console::note(&format!("cannot open a window: {reason}"));
                    *app
                }
            },
        };
        if viewer::has_terminal() {
            Ok(viewer::run_in_terminal(app)?)
        } else if in_terminal {
            let reason =
                format!("--terminal needs a terminal as its output\nwithout one, {advice}");
            Err(Error::Invalid(reason).into())
        } else {
            last_resort(app)
        }
    };
    match show() {
        Ok(()) if interrupt::requested() => Err(Failure::Interrupted("by a signal".to_owned())),
        outcome => outcome,
    }
}

#[cfg(not(feature = "viewer"))]
pub(super) fn run(_: &Arguments) -> Outcome {
    super::no_viewer("use `toruslife run --gens N`")
}
