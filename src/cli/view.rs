//! `toruslife view`: opens the window.

use clap::Args;

use super::Outcome;
use super::looks::Looks;
use super::world_args::WorldArguments;

#[derive(Args)]
#[group(id = "view")]
pub(super) struct Arguments {
    /// Start paused
    #[arg(long)]
    paused: bool,

    #[command(flatten)]
    looks: Looks,

    #[command(flatten)]
    world: WorldArguments,
}

#[cfg(feature = "viewer")]
pub(super) fn run(arguments: &Arguments) -> Outcome {
    let (builder, start) = arguments.world.resolve()?;
    Ok(crate::viewer::run(
        builder,
        start,
        arguments.paused,
        arguments.looks.resolve(),
        super::world_args::note_fallback,
    )?)
}

#[cfg(not(feature = "viewer"))]
pub(super) fn run(_: &Arguments) -> Outcome {
    let message = "this build has no window (the `viewer` feature); use `toruslife run --gens N`";
    Err(crate::Error::System(message.to_owned()).into())
}
