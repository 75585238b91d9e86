//! Searches on one core: on the sparse engine, and as a `World` for the soups that it gives up.

use std::ops::Range;
use std::sync::Arc;

use rayon::ThreadPool;

use super::Search;
use super::plain::{DIEHARD_GENERATIONS, LARGE_POPULATION, PlainRunner};
use super::schedule::BlockRunner;
use super::tally::Tally;
use crate::analysis::sparse::{SettledSoup, SoupSettler};
use crate::engine::cpu::CpuOptions;
use crate::engine::cpu::simd::Simd;
use crate::engine::{EngineKind, hashlife};
use crate::error::Result;
use crate::interrupt::Interrupt;
use crate::pattern::hash_soup::HashSoups;
use crate::rule::Rule;
use crate::world::WorldBuilder;

/// Without a limit, HashLife would take half of all memory on each thread for a chaotic soup.
const WORLD_BYTES: u64 = 128 << 20;

pub(super) struct CpuSearcher {
    soups: HashSoups,
    /// `None` if another engine was asked for.
    settler: Option<SoupSettler>,
    /// For the soups that run as worlds.
    builder: WorldBuilder,
    rule: Rule,
    /// One thread, which keeps a world's work off the other cores.
    pool: Arc<ThreadPool>,
    interrupt: Interrupt,
}

impl CpuSearcher {
    /// It stops at `interrupt`, and not at the search's own.
    pub fn new(search: &Search, interrupt: &Interrupt) -> Result<Self> {
        // The rest of the builder may describe another world.
        let options = &search.builder.options;
        let mut builder = WorldBuilder { options: options.clone(), ..WorldBuilder::default() }
            .interrupt(interrupt);
        let is_sparse = !matches!(options.engine, EngineKind::HashLife | EngineKind::Reference);
        let simd = options.cpu_options.simd.unwrap_or_else(Simd::fastest);
        builder.options.change_device(None);
        builder.options.cpu_options.threads = None;
        if is_sparse {
            builder = builder.engine(EngineKind::Auto).memory(WORLD_BYTES);
        }
        let pool = CpuOptions { threads: Some(1), ..options.cpu_options }
            .start_pool(hashlife::STACK_BYTES)?;
        Ok(Self {
            soups: HashSoups::new(&search.root, search.symmetry),
            settler: SoupSettler::new(&search.rule, simd, false).filter(|_| is_sparse),
            builder,
            rule: search.rule.clone(),
            pool,
            interrupt: interrupt.clone(),
        })
    }

    pub fn search(&mut self, mut numbers: impl Iterator<Item = u64>) -> Result<Tally> {
        let Self { soups, settler, builder, rule, pool, interrupt } = self;
        let is_life = *rule == Rule::default();
        let may_be_remarkable = |soup: &SettledSoup| match soup.population_bound() {
            0 => is_life && u64::from(soup.generation) >= DIEHARD_GENERATIONS,
            cells => is_life && cells >= LARGE_POPULATION,
        };
        let (mut tally, mut given_up) = (Tally::default(), Vec::new());
        if let Some(settler) = settler {
            let starts = numbers.by_ref().map(|number| (number, soups.cells(number)));
            settler.run(starts, interrupt.flag(), |number, soup| {
                match soup.filter(|soup| !may_be_remarkable(soup)) {
                    Some(soup) => {
                        soup.objects().for_each(|species| tally.add(&species.apgcode, number))
                    }
                    None => given_up.push(number),
                }
            })?;
        }
        for number in given_up.into_iter().chain(numbers) {
            let codes = pool
                .install(|| PlainRunner::new(builder.clone(), rule)?.run(&soups.pattern(number)))?;
            codes.iter().for_each(|apgcode| tally.add(apgcode, number));
        }
        Ok(tally)
    }
}

impl BlockRunner for CpuSearcher {
    fn run(&mut self, soups: Range<u64>) -> Result<Tally> {
        self.search(soups)
    }
}
