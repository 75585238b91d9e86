//! Damage spreading: a copy of a world with one cell flipped, and its Hamming distance from it.

use std::sync::Arc;

use itertools::Itertools;
use num_bigint::BigUint;

use crate::error::Result;
use crate::geometry::Area;
use crate::pattern::tile_map::{TILE_SIDE, TileMap};
use crate::world::history::HistoryPolicy;
use crate::world::setup::InitialState;
use crate::world::timeline::{NEVER_CANCELLED, RunObserver, Timeline};
use crate::world::{World, WorldBuilder};

pub(crate) struct Twin {
    position: [i64; 2],
    pub(super) timeline: Timeline<'static>,
}

impl Twin {
    /// The twin that the start's checkpoint has, or else a new one if a position is given.
    pub fn start(
        builder: &WorldBuilder,
        start: &InitialState,
        asked: Option<[i64; 2]>,
        observer: RunObserver<'static>,
    ) -> Result<Option<Self>> {
        let saved = start
            .checkpoint
            .as_deref()
            .and_then(|checkpoint| Some((checkpoint, checkpoint.head.progress.twin.as_ref()?)));
        let (position @ [x, y], own_start) = match (saved, asked) {
            (None, None) => return Ok(None),
            _ if builder.options.ranks.is_some() => {
                bail!("a twin needs the whole world in one process")
            }
            (Some((checkpoint, &([x, y], _))), Some(other)) if other != [x, y] => {
                bail!("{} has a twin already, which differed at {x},{y}", checkpoint.path.display())
            }
            (Some((checkpoint, (position, bytes))), _) => {
                (*position, Some(InitialState::of_checkpoint(checkpoint.embedded(bytes)?)))
            }
            (None, Some(position)) => (position, None),
        };
        let (world, own_start) = match own_start {
            Some(own_start) => {
                let own_start =
                    InitialState { rule: start.rule.clone(), noise: start.noise, ..own_start };
                (builder.build_from(&own_start)?, own_start)
            }
            None => {
                let mut world = builder.build_from(start)?;
                world.set_cell(x, y, !world.cell(x, y)?)?;
                let own_start = world.converted(&start.rule, start.grid)?;
                (world, own_start)
            }
        };
        // An interrupt waits for the twin to catch up, so that the row and the checkpoint have it.
        Ok(Some(Self {
            position,
            timeline: Timeline::new(
                world,
                own_start,
                HistoryPolicy::Recovery,
                RunObserver { cancelled: &NEVER_CANCELLED, ..observer },
            ),
        }))
    }

    /// Does some work on the twin's world at this generation.
    fn at<T>(&mut self, generation: &BigUint, work: impl Fn(&World) -> Result<T>) -> Result<T> {
        self.timeline.retry_on_device_loss(|timeline| work(timeline.seek(generation)?))
    }

    pub(super) fn follow(&mut self, world: &World) -> Result<()> {
        self.at(world.generation_big(), |_| Ok(()))
    }

    /// The number of cells whose states differ from those of the world.
    pub(super) fn hamming(&mut self, world: &World) -> Result<u64> {
        self.at(world.generation_big(), |twin| hamming(world, twin))
    }

    pub(super) fn saved(&mut self, world: &World) -> Result<([i64; 2], Arc<[u8]>)> {
        Ok((self.position, self.at(world.generation_big(), World::to_checkpoint)?.into()))
    }
}

fn hamming(one: &World, other: &World) -> Result<u64> {
    let (grid, planes) = (one.grid(), one.rule().planes());
    let is_dense = |world: &World| grid.is_finite() && world.cells().tree().is_none();
    if !is_dense(one) || !is_dense(other) {
        let maps = [TileMap::of(one)?, TileMap::of(other)?];
        let tiles = maps.iter().flat_map(TileMap::tiles).unique();
        let cells = |tile: &[i128; 2]| {
            maps.each_ref()
                .map(|map| map.read(tile.map(|at| at * TILE_SIDE as i128), [TILE_SIDE as u32; 2]))
        };
        return Ok(tiles.map(cells).map(|[a, b]| a.distance(&b)).sum());
    }
    let distance = |band: Area| {
        let [a, b] = [one, other]
            .map(|world| world.cells().read(&band.corner_from(&grid.corner_point()), band.size()));
        Ok(a?.distance(&b?))
    };
    grid.area().bands(planes).map(distance).sum()
}
