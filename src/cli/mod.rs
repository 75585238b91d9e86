//! The command line. It is public only so that the binary and the Python package can call it, and
//! is not part of the library's API.

mod adapters;
mod bench;
mod completions;
mod console;
mod convert;
mod fault_injection;
mod headless;
mod identify;
mod info;
mod interrupt;
mod launch;
mod model_args;
mod patterns;
mod penrose;
mod play;
mod ranges;
mod render;
mod resume_command;
mod rule_list;
mod rules;
mod run;
mod search;
mod sprout;
mod style;
mod subcommand_hint;
mod summary;
mod sweep;
mod values;
mod verify;
mod view;
mod world_args;

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use clap::{CommandFactory, Parser, Subcommand};

use crate::error::{Error, Setting};
use crate::format::checkpoint;
use crate::models::sprout::Sprout;
use crate::world::factory::Ranks;

const EXAMPLES: &str = "\
Examples:
  toruslife                                  watch a soup of a million cells
  toruslife --rule cyclic-spirals            or rainbow, or any of `toruslife rules`
  toruslife glider,10,10 pulsar,40,0 lws,0,20 --size 200x100
  toruslife run gun.rle --size 4096 --gens 10000 --out end.rle --json
  toruslife run gun.rle --gens 2^100         on the infinite plane
  toruslife run acorn --until-settled --census
  toruslife search --soups 1e6               a soup search, as with apgsearch";

/// A fast and exact Game of Life simulator. With no subcommand, it opens a window.
#[derive(Parser)]
#[command(name = "toruslife", version, args_conflicts_with_subcommands = true, after_help = EXAMPLES)]
struct Arguments {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    view: view::Arguments,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Watch and edit a world in a window (the default)
    #[command(after_help = view::EXAMPLES)]
    View(view::Arguments),
    /// Step a world without a window, and print or save the result
    Run(Box<run::Arguments>),
    /// Run soups of many densities, seeds, sizes and rules until they settle, with a CSV row for
    /// each
    Sweep(Box<sweep::Arguments>),
    /// Search soups for rare objects, with the soups and the census of apgsearch
    Search(Box<search::Arguments>),
    /// Make a picture, a GIF or a video, without a window
    Render(Box<render::Arguments>),
    /// Life on Penrose tilings, with a glider
    Penrose(Box<penrose::Arguments>),
    /// SproutLife: organisms that reproduce, mutate and evolve
    Sprout(Box<sprout::Arguments>),
    /// A puzzle: place a few cells, and bring the goal to life
    Play(Box<play::Arguments>),
    /// Print the format, rule, size, population and comments of a pattern
    Info(info::Arguments),
    /// Identify patterns: their period, speed, apgcode and more
    Identify(identify::Arguments),
    /// Write patterns in another format
    Convert(convert::Arguments),
    /// List the patterns that can be given by name
    Patterns(patterns::Arguments),
    /// List the rules that can be given by name
    Rules(rules::Arguments),
    /// List the graphics adapters, with their limits
    Adapters(adapters::Arguments),
    /// Check the engines on this machine against the reference
    Verify(verify::Arguments),
    /// Benchmark the engines against a textbook shader and bgolly
    Bench(bench::Arguments),
    /// Print a script that completes subcommands and options in a shell
    Completions(completions::Arguments),
}

/// Why a subcommand did not finish.
enum Failure {
    Error(Error),
    /// A check found a wrong result.
    Wrong(String),
    Interrupted(String),
    /// How many patterns failed, and how many there were. Their errors are already printed.
    SomeFailed([usize; 2]),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

type Outcome = Result<(), Failure>;

/// Does the work for each pattern. Among several, one that is refused does not stop the rest.
fn for_each_pattern(patterns: &[OsString], mut work: impl FnMut(&OsStr) -> Outcome) -> Outcome {
    let mut failed = 0;
    for pattern in patterns {
        match work(pattern) {
            Err(Failure::Error(error)) if patterns.len() > 1 && exit_code(&error) == 2 => {
                console::tell(&format!("error: {}: {error}", world_args::label(pattern)));
                failed += 1;
            }
            outcome => outcome?,
        }
    }
    if failed == 0 { Ok(()) } else { Err(Failure::SomeFailed([failed, patterns.len()])) }
}

/// Under Python, they are not those of the process.
static WORDS: OnceLock<Vec<OsString>> = OnceLock::new();

fn words() -> &'static [OsString] {
    WORDS.get().map_or(&[], Vec::as_slice)
}

/// Runs the program and returns its exit code. The first word is its name. No other thread may have
/// started.
pub fn main(words: Vec<OsString>) -> u8 {
    WORDS.get_or_init(|| words);
    silence_mesa_device_selector();
    if let Err(error) = fault_injection::install() {
        console::tell(&format!("error: {error}"));
        return exit_code(&error);
    }
    match Arguments::try_parse_from(world_args::command_line()) {
        // Help and the version need no ranks.
        Err(error) if !error.use_stderr() => show(&error),
        parsed => launch::run(Box::new(|ranks| program(parsed, ranks))),
    }
}

/// Mesa's device selection layer queries Wayland, which prints a line that starts with `error:` if
/// this folder is not set. Wayland is unavailable in that case anyway.
fn silence_mesa_device_selector() {
    if cfg!(target_os = "linux")
        && std::env::var_os("XDG_RUNTIME_DIR")
            .is_none_or(|folder| !Path::new(&folder).is_absolute())
    {
        // SAFETY: only the environment reaches Mesa, and the process has no other thread yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
}

/// Returns the exit code.
fn show(error: &clap::Error) -> u8 {
    // Standard error may be closed.
    let _ = error.print();
    error.exit_code() as u8
}

fn program(parsed: Result<Arguments, clap::Error>, ranks: Option<Arc<dyn Ranks>>) -> u8 {
    let outcome = match parsed {
        Ok(arguments) => {
            run_command(arguments.command.unwrap_or(CliCommand::View(arguments.view)), ranks)
        }
        Err(error) => match subcommand_hint::find(&Arguments::command()) {
            Some(hint) => Err(hint.into()),
            None => return show(&error),
        },
    };
    let (code, message) = match outcome {
        Ok(()) => return 0,
        Err(Failure::Output(error)) if error.kind() == io::ErrorKind::BrokenPipe => return 0,
        Err(Failure::Error(error)) if summary::is_closed_output(&error) => return 0,
        Err(Failure::Output(error)) => (1, format!("error: cannot write the output: {error}")),
        Err(Failure::SomeFailed([failed, all])) => {
            (2, format!("error: {failed} of the {all} patterns failed"))
        }
        Err(Failure::Wrong(what)) => (1, format!("error: {what}")),
        Err(Failure::Interrupted(state)) => (interrupt::EXIT_CODE, format!("interrupted {state}")),
        Err(Failure::Error(mut error)) => {
            if matches!(error, Error::UnknownPattern { .. }) {
                error = subcommand_hint::find(&Arguments::command()).unwrap_or(error);
            }
            let advice = advice(&error).map(|text| format!("\n{text}")).unwrap_or_default();
            (exit_code(&error), format!("error: {error}{advice}"))
        }
    };
    console::tell(&message);
    code
}

fn run_command(command: CliCommand, ranks: Option<Arc<dyn Ranks>>) -> Outcome {
    use CliCommand::{Render, Run, Search, Sprout, Sweep, View};
    interrupt::install();
    if matches!(command, View(_) | Run(_) | Sweep(_) | Search(_) | Render(_) | Sprout(_)) {
        interrupt::install_for_termination();
    }
    match command {
        CliCommand::Run(arguments) => run::run(&arguments, ranks),
        CliCommand::Render(arguments) => render::run(&arguments, ranks),
        CliCommand::Search(arguments) => search::run(&arguments, ranks),
        _ if ranks.is_some() => Err(invalid!(
            "only `run`, `render` and `search` work on several ranks; start this without mpirun"
        )
        .into()),
        CliCommand::View(arguments) => view::run(&arguments),
        CliCommand::Sweep(arguments) => sweep::run(&arguments),
        CliCommand::Penrose(arguments) => penrose::run(&arguments),
        CliCommand::Sprout(arguments) => sprout::run(&arguments),
        CliCommand::Play(arguments) => play::run(&arguments),
        CliCommand::Info(arguments) => info::run(&arguments),
        CliCommand::Identify(arguments) => identify::run(&arguments),
        CliCommand::Convert(arguments) => convert::run(&arguments),
        CliCommand::Rules(arguments) => rules::run(&arguments),
        CliCommand::Patterns(arguments) => patterns::run(&arguments),
        CliCommand::Adapters(arguments) => adapters::run(&arguments),
        CliCommand::Verify(arguments) => verify::run(&arguments),
        CliCommand::Bench(arguments) => bench::run(&arguments),
        CliCommand::Completions(arguments) => completions::run(&arguments, Arguments::command()),
    }
}

#[cfg(not(feature = "viewer"))]
fn no_viewer(advice: &str) -> Outcome {
    Err(Error::System(format!("this build has no viewer (the `viewer` feature); {advice}")).into())
}

/// The option or subcommand that may fix an error.
fn advice(error: &Error) -> Option<&'static str> {
    if matches!(error, Error::Read { path, .. } if checkpoint::is_checkpoint(path) && Sprout::open(path).is_ok())
    {
        return Some("`toruslife sprout` resumes it");
    }
    if matches!(error, Error::Format { origin, .. } if crate::experiment::search::checkpoint::is_at(origin.as_ref()))
    {
        return Some(
            "it is the checkpoint of a search, which `toruslife search --checkpoint` resumes",
        );
    }
    if matches!(error, Error::UnknownPattern { .. }) {
        return Some("`toruslife patterns` lists all the names");
    }
    Some(match error.setting()? {
        Setting::Size => "--size sets the grid",
        Setting::Rule => "--rule sets the rule",
        Setting::RulesFolder => {
            "--rules DIR adds a folder of rule files, --rule sets another rule, and `toruslife rules` lists the names"
        }
        Setting::Engine => "--engine auto chooses an engine that supports it",
        Setting::Memory => "--memory allows more",
    })
}

/// 2 if the user can fix it by asking for something else.
fn exit_code(error: &Error) -> u8 {
    match error {
        Error::Invalid(_)
        | Error::Unsuitable { .. }
        | Error::Rule { .. }
        | Error::UnknownPattern { .. }
        | Error::ChooseMember { .. }
        | Error::Format { .. }
        | Error::Read { .. }
        | Error::Unfit { .. }
        | Error::TooLarge { .. }
        | Error::MemoryRefused { .. }
        | Error::OutOfMemory { .. } => 2,
        Error::Write { .. }
        | Error::NoAdapter
        | Error::Forked
        | Error::Gpu(_)
        | Error::System(_) => 1,
        Error::Interrupted => interrupt::EXIT_CODE,
    }
}
