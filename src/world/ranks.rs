//! Starts the engines of a world that is spread over the ranks of an MPI job.

use super::World;
use super::workshop::{Ranks, Workshop};
use crate::engine::cluster::Cluster;
use crate::engine::cluster::member::{Equipment, Wishes};
use crate::engine::cluster::seat::Seat;
use crate::engine::sleep::Sleep;
use crate::engine::{Engine, EngineKind};
use crate::error::{Error, Result};
use crate::geometry::Grid;
use crate::rule::Rule;

impl Ranks for Cluster {
    fn start(&self, workshop: &mut Workshop) -> Result<(EngineKind, Box<dyn Engine>)> {
        let (asked, options) = (workshop.options.asked(), &mut workshop.options);
        if asked == EngineKind::HashLife {
            return Err(Error::Invalid(
                "HashLife cannot be spread over ranks; gpu and cpu can".to_owned(),
            ));
        }
        let wishes = Wishes {
            engine: asked.to_string(),
            adapter: options.adapter.clone(),
            threads: options.cpu_options.threads,
            memory_bytes: options.memory_bytes,
        };
        let (engine, kind, gpu) = self.open(workshop.grid, &workshop.rule, wishes)?;
        options.gpu = gpu;
        Ok((kind, Box::new(engine)))
    }
}

/// Each rank chooses as a world by itself would, within its share of the host.
pub(crate) fn outfit(
    wishes: &Wishes,
    seat: Seat,
    rule: &Rule,
    [band, seams]: [Grid; 2],
) -> Result<Equipment> {
    let asked =
        EngineKind::ALL.into_iter().find(|kind| kind.name() == wishes.engine).unwrap_or_default();
    let adapter = match asked {
        EngineKind::Gpu => Some(seat.open_adapter(wishes.adapter.as_deref())?),
        EngineKind::Auto => seat.open_adapter(None).ok().filter(|(gpu, _)| !gpu.is_software()),
        _ => None,
    };
    let mut options = World::builder().engine(asked);
    (options.cpu_options.threads, options.memory_bytes) = (wishes.threads, wishes.memory_bytes);
    options.gpu = adapter.as_ref().map(|(gpu, _)| gpu.clone());
    let mut workshop = Workshop {
        host_share_bytes: seat.memory_bytes,
        ..Workshop::new(options, band, rule.clone())
    };
    let (kind, cells) = workshop.start(band, 0)?;
    // Seams are written anew for each round.
    (workshop.options.engine, workshop.options.sleep) = (kind, Sleep::Never);
    let (_, seams) = workshop.start(seams, 0)?;
    let adapter = adapter.filter(|_| kind == EngineKind::Gpu);
    let mut description = match (&adapter, wishes.threads.unwrap_or(seat.threads)) {
        (Some((gpu, number)), _) => format!("adapter {number} ({})", gpu.info.name),
        _ if kind == EngineKind::Reference => "the reference".to_owned(),
        (None, 1) => "1 thread".to_owned(),
        (None, threads) => format!("{threads} threads"),
    };
    description.extend(workshop.fallback_reason.map(|reason| format!(" ({reason})")));
    Ok(Equipment { engines: [cells, seams], kind, gpu: adapter.map(|(gpu, _)| gpu), description })
}
