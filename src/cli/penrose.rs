//! `toruslife penrose`: Life on a Penrose tiling.

use std::sync::Arc;

use clap::Args;

use super::model_args::{ModelArguments, ModelRunOptions};
use super::{Outcome, console, values};
use crate::amounts;
use crate::engine::EngineKind;
use crate::engine::gpu::device::Gpu;
use crate::error::Result;
use crate::models::penrose::rule::TileRule;
use crate::models::penrose::{Penrose, Tiling, TilingKind};
use crate::pattern::soup::Soup;
use crate::simulation::Simulation;
#[cfg(feature = "viewer")]
use crate::viewer::models::TilingController;

/// At one half, most rules die of crowding among nine neighbours.
const DEFAULT_DENSITY: f64 = 0.3;

#[derive(Args)]
#[command(after_help = "\
Examples:
  toruslife penrose                            watch a glider on rhombi
  toruslife penrose --tiling p2 --trail        one that goes round a loop
  toruslife penrose --rule 345/2/4 --tiles 1e6 --seed 1 --gens 100 --json
  toruslife penrose --tiling p2 --trail --gens 200 --out loop.png")]
pub(super) struct Arguments {
    /// p3 (rhombi) or p2 (kites and darts)
    #[arg(long, default_value = "p3", value_parser = kind)]
    tiling: TilingKind,

    /// The tiles in the patch, which is square
    #[arg(long, value_name = "N", default_value = "250000", value_parser = amounts::count)]
    tiles: u64,

    /// Goucher (the glider rule), or a B/S or Generations rule such as B3/S23, 345/2/4 or
    /// B3/S2,3,10
    #[arg(long, default_value = "Goucher")]
    rule: String,

    /// Put a glider's head on the tile at this point, and its tail beyond the nearest edge. 0,0 is
    /// the middle, and an edge is 1 long [default: one near the middle]
    #[arg(long, value_name = "X,Y", allow_hyphen_values = true, value_parser = point)]
    glider: Vec<[f64; 2]>,

    /// The fraction of live tiles in a soup [default: 0.3; Goucher has a soup only if asked]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    density: Option<f64>,

    /// The same seed gives the same soup on every engine and machine
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    seed: Option<u64>,

    /// auto, gpu, or reference (also called cpu)
    #[arg(long, default_value = "auto")]
    engine: EngineKind,

    /// Tint the tiles that have been alive, or under a glider's head
    #[arg(long)]
    trail: bool,

    /// Start the window paused
    #[arg(long)]
    paused: bool,

    #[command(flatten)]
    model: ModelArguments,
}

fn kind(text: &str) -> Result<TilingKind, String> {
    let found = TilingKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(text));
    found.ok_or_else(|| "the tilings are p3 (rhombi) and p2 (kites and darts)".to_owned())
}

fn point(text: &str) -> Result<[f64; 2], String> {
    let point = values::pair::<f64>(text).filter(|point| point.iter().all(|at| at.is_finite()));
    point.ok_or_else(|| "expected two numbers, such as 10,-2.5".to_owned())
}

impl Arguments {
    fn build(&self) -> Result<Penrose> {
        let rule: TileRule = self.rule.parse()?;
        if rule != TileRule::Goucher && !self.glider.is_empty() {
            bail!("--glider is for Goucher's rule, and not for {rule}");
        }
        if self.engine == EngineKind::HashLife {
            bail!("HashLife needs a square grid; a tiling runs on gpu or reference");
        }
        let has_soup = rule != TileRule::Goucher || self.density.is_some() || self.seed.is_some();
        let soup = Soup::new(
            self.density.unwrap_or(DEFAULT_DENSITY),
            self.seed.unwrap_or_else(Soup::fresh_seed),
        )?;
        let mut penrose = Penrose::new(Tiling::new(self.tiling, self.tiles)?, rule);
        if has_soup {
            penrose.fill(soup);
            if self.seed.is_none() {
                console::note(&format!("to repeat this soup, use --seed {}", soup.seed));
            }
        } else if self.glider.is_empty() {
            penrose.place_default_glider()?;
        }
        self.glider.iter().try_for_each(|&point| penrose.place_glider(point))?;
        penrose.keep_trail(self.trail);
        Ok(penrose)
    }
}

pub(super) fn run(arguments: &Arguments) -> Outcome {
    let (mut penrose, adapter) = (arguments.build()?, arguments.model.adapter.clone());
    penrose.wanted_engine = arguments.engine;
    if !arguments.model.is_headless() {
        #[cfg(feature = "viewer")]
        let density = arguments.density.unwrap_or(DEFAULT_DENSITY);
        #[cfg(feature = "viewer")]
        return arguments.model.view(arguments.paused, move |view, gpu| {
            start_engine(&mut penrose, gpu, adapter.as_deref())?;
            Ok(TilingController::new(view, penrose, density))
        });
        #[cfg(not(feature = "viewer"))]
        return super::no_viewer("give --gens N or --json");
    }
    let outputs = arguments.model.claim_outputs(&[], &None)?;
    penrose.requires_gpu = arguments.engine == EngineKind::Gpu;
    let gpu = start_engine(&mut penrose, None, adapter.as_deref())?;
    let options = ModelRunOptions { gpu, ..ModelRunOptions::default() };
    arguments.model.run(&mut penrose, outputs, options, |_, _| Ok(()))
}

/// Opens a device if the engine wants one and none is given. Returns the device.
fn start_engine(
    penrose: &mut Penrose,
    gpu: Option<Arc<Gpu>>,
    adapter: Option<&str>,
) -> Result<Option<Arc<Gpu>>> {
    let gpu = match penrose.wanted_engine {
        EngineKind::Gpu if gpu.is_none() => Some(Gpu::open_headless(adapter)?),
        EngineKind::Auto if gpu.is_none() => Gpu::open_if_any(adapter)?,
        _ => gpu,
    };
    penrose.change_device(gpu.clone())?.inspect(|message| console::note(message));
    Ok(gpu)
}
