//! SproutLife: cells belong to organisms, which sprout children and so evolve. The idea is Alex
//! Shapiro's; `docs/sprout.md` has the rules as they are here.

mod board;
mod body;
pub(crate) mod contest;
pub(crate) mod organism;
mod rng;
mod saved;
#[cfg(test)]
mod tests;
mod tick;

use std::path::Path;

use itertools::Itertools;
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::engine::pacer::SLICE;
use crate::error::Result;
use crate::format::atomic::AtomicFile;
use crate::format::checkpoint::SeriesMark;
use crate::geometry::Grid;
use crate::pattern::soup_states::mix;
use crate::platform::Instant;
use crate::render::mosaic::{Mosaic, square};
use crate::render::scene::Scene;
use crate::rule::colour::{Colour, blend, hue};
use crate::simulation::{Simulation, StepRequest};
use crate::world::saturated;
use board::Board;
pub(crate) use board::Collisions;
use body::Body;
use organism::Organism;

const SIDES: std::ops::RangeInclusive<u64> = 16..=16_384;
pub(crate) const MAX_MUTATION: u32 = 100;
const FIRST_LIFESPAN: u32 = 15;

/// The settings that determine a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SproutSettings {
    pub size: (u64, u64),
    pub seed: u64,
    pub collisions: Collisions,
    /// The chance in 10,000 that a live cell is hit in a tick.
    pub mutation: u32,
}

/// The counts of a world.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct SproutCounts {
    tick: u64,
    /// Founders included. It is also the number of the youngest.
    births: u64,
    /// Changes to a genome.
    mutations: u64,
    founders_lifespan: u32,
}

pub(crate) struct Sprout {
    pub settings: SproutSettings,
    counts: SproutCounts,
    /// Whether founders come while few organisms live.
    is_reseeded: bool,
    /// In the order of birth.
    living: Vec<Organism>,
    board: Board,
    /// For each organism's next cells.
    spare_bodies: Vec<Body>,
}

impl Sprout {
    /// It starts empty, and founders come by themselves.
    pub fn new(settings: SproutSettings) -> Result<Self> {
        let SproutSettings { size: (width, height), mutation, .. } = settings;
        if !SIDES.contains(&width) || !SIDES.contains(&height) || mutation > MAX_MUTATION {
            let (least, most) = SIDES.into_inner();
            bail!(
                "a world of sprouts cannot be {width}x{height} with a mutation of {mutation}: each side is {least} to {most}, and the mutation at most {MAX_MUTATION}"
            );
        }
        Ok(Self {
            settings,
            counts: SproutCounts {
                tick: 0,
                births: 0,
                mutations: 0,
                founders_lifespan: FIRST_LIFESPAN,
            },
            is_reseeded: true,
            living: Vec::new(),
            board: Board::new([width as u32, height as u32])?,
            spare_bodies: Vec::new(),
        })
    }

    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self { counts: self.counts, ..Self::new(self.settings)? };
        self.living.iter().for_each(|organism| copy.add_organism(organism.clone()));
        Ok(copy)
    }

    /// Whether enough organisms live that the founders' lifespan stops growing.
    pub fn thrives(&self) -> bool {
        self.living.len() >= tick::THRIVING_ORGANISMS
    }

    /// It is younger than all others, and its cells lie on empty places.
    fn add_organism(&mut self, organism: Organism) {
        self.board.put(&organism, self.living.len() as u32 + 1);
        self.living.push(organism);
    }

    fn index_of(&self, id: u64) -> Option<usize> {
        self.living.binary_search_by_key(&id, |organism| organism.id).ok()
    }

    /// If it still lives.
    pub fn organism(&self, id: u64) -> Option<&Organism> {
        self.index_of(id).map(|index| &self.living[index])
    }

    /// The one with the nearest cell, within this many cells of a column and row along both axes.
    pub fn organism_near(&self, [x, y]: [i32; 2], reach: i32) -> Option<&Organism> {
        let offsets = (-reach..=reach).cartesian_product(-reach..=reach);
        let owners =
            offsets.map(|(dx, dy)| (dx * dx + dy * dy, self.board.owner([x + dx, y + dy])));
        let (_, owner) = owners.filter(|&(_, owner)| owner != 0).min()?;
        self.living.get(owner as usize - 1)
    }

    /// A hash of each organism's number, lifespan, genes and cells. It must not change.
    fn hash(&self) -> String {
        let words = self.living.iter().flat_map(|organism| {
            let heritage = &organism.heritage;
            let genes = heritage
                .genome
                .iter()
                .map(|gene| u32::from_be_bytes([0, gene.age, gene.x as u8, gene.y as u8]));
            let cells = organism.cells().map(|[x, y]| (y as u32) << 16 | x as u32);
            let counts = [heritage.lifespan, heritage.genome.len() as u32, organism.size()];
            [organism.id]
                .into_iter()
                .chain(counts.into_iter().chain(genes).chain(cells).map(u64::from))
        });
        format!("{:016x}", words.fold(0, |hash, word| mix(hash ^ word)))
    }

    /// By lineage, and so that it stands out from the theme's ground.
    pub fn colour(organism: &Organism, ground: Colour) -> Colour {
        blend(hue(organism.heritage.hue), ground.map(|part| !part), 2, 7)
    }

    pub fn generation(&self) -> u64 {
        self.counts.tick
    }

    fn sum(&self, of: fn(&Organism) -> u32) -> u64 {
        self.living.iter().map(|organism| u64::from(of(organism))).sum()
    }

    /// Rounded to three decimals.
    fn mean(&self, of: fn(&Organism) -> u32) -> f64 {
        (self.sum(of) as f64 / self.living.len().max(1) as f64 * 1e3).round() / 1e3
    }

    fn mean_lifespan(&self) -> f64 {
        self.mean(|organism| organism.heritage.lifespan)
    }

    fn mean_genome_length(&self) -> f64 {
        self.mean(|organism| organism.heritage.genome.len() as u32)
    }

    pub fn draw(&self, mosaic: &mut Mosaic) {
        for organism in &self.living {
            let colour = Self::colour(organism, mosaic.theme.dead);
            organism
                .cells()
                .for_each(|place| mosaic.add(square(place.map(|at| at as u32)), colour));
        }
    }
}

impl Simulation for Sprout {
    fn grid(&self) -> Grid {
        let (width, height) = self.settings.size;
        Grid::bounded([width as u32, height as u32])
    }

    fn generation_big(&self) -> BigUint {
        self.generation().into()
    }

    fn population(&mut self) -> Result<BigUint> {
        Ok(self.sum(Organism::size).into())
    }

    fn step(&mut self, request: &StepRequest) -> Result<Option<String>> {
        let started = Instant::now();
        for _ in 0..saturated(&request.most) {
            self.tick();
            if started.elapsed() >= SLICE {
                break;
            }
        }
        Ok(None)
    }

    fn measures(&self) -> Vec<(&'static str, f64)> {
        vec![
            ("organisms", self.living.len() as f64),
            ("lifespan", self.mean_lifespan()),
            ("genome_length", self.mean_genome_length()),
            ("births", self.counts.births as f64),
            ("mutations", self.counts.mutations as f64),
        ]
    }

    fn charted(&self) -> &'static [&'static str] {
        &["organisms", "lifespan", "genome_length"]
    }

    fn report(&mut self) -> Result<Value> {
        let SproutSettings { size: (width, height), seed, collisions, mutation } = self.settings;
        let heritages = || self.living.iter().map(|organism| &organism.heritage);
        Ok(json!({
            "generation": self.counts.tick,
            "population": self.sum(Organism::size),
            "organisms": self.living.len(),
            "lifespan": self.mean_lifespan(),
            "genome_length": self.mean_genome_length(),
            "genomes": heritages().map(|heritage| &heritage.genome).sorted().dedup().count(),
            "lineages": heritages().map(|heritage| heritage.founder).unique().count(),
            "births": self.counts.births,
            "mutations": self.counts.mutations,
            "collisions": collisions,
            "mutation": mutation,
            "width": width,
            "height": height,
            "seed": seed,
            "hash": self.hash(),
        }))
    }

    fn title(&self) -> String {
        let SproutSettings { size: (width, height), seed, collisions, .. } = self.settings;
        format!("SproutLife, {}, {width}x{height}, seed {seed}", collisions.name())
    }

    fn scene(&self) -> Scene<'_> {
        Scene::Mosaic(Box::new(|mosaic| self.draw(mosaic)))
    }

    fn save_checkpoint(&mut self, path: &Path, series: &SeriesMark) -> Result<()> {
        AtomicFile::write(path, |file| self.write_checkpoint(file, series))
    }
}
