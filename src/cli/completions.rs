//! `toruslife completions`: a script for the user's shell.

use std::io::{self, Write};

use clap::Args;
use clap_complete::Shell;

use super::{Failure, Outcome};

#[derive(Args)]
#[command(after_help = "\
Examples:
  source <(toruslife completions bash)       in ~/.bashrc; likewise for zsh
  toruslife completions fish > ~/.config/fish/completions/toruslife.fish
  toruslife completions powershell | Out-String | Invoke-Expression")]
pub(super) struct Arguments {
    /// The shell that is to read it
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub(super) fn run(arguments: &Arguments, mut program: clap::Command) -> Outcome {
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, "toruslife", &mut script);
    io::stdout().write_all(&script).map_err(Failure::Output)
}
