//! A search under MPI. Rank 0 treats each other rank as one more runner of blocks.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::search::Search;
use crate::analysis::search::schedule::BlockRunner;
use crate::analysis::search::tally::Tally;
use crate::error::{Error, Result};
use crate::world::factory::Ranks;

/// A rank divides its block among its own threads, and waits for the last of them.
const BLOCK_TIME: Duration = Duration::from_secs(4);

/// The reply is the tally of the block, as JSON.
#[derive(Clone, Serialize, Deserialize)]
struct Request {
    root: String,
    rule: String,
    symmetry: String,
    engine: String,
    adapter: Option<String>,
    threads: Option<usize>,
    /// About how many soups each rank gets in all.
    share: u64,
    block: Range<u64>,
}

struct RemoteRank {
    ranks: Arc<dyn Ranks>,
    rank: u32,
    request: Request,
}

fn unreadable(error: serde_json::Error) -> Error {
    Error::System(format!("the ranks run different versions of toruslife: {error}"))
}

impl BlockRunner for RemoteRank {
    fn run(&mut self, block: Range<u64>) -> Result<Tally> {
        let request = serde_json::to_string(&Request { block, ..self.request.clone() })
            .map_err(unreadable)?;
        serde_json::from_str(&self.ranks.call(self.rank, request)?).map_err(unreadable)
    }

    fn block_time(&self) -> Duration {
        BLOCK_TIME
    }
}

pub(super) fn runners(
    ranks: &Arc<dyn Ranks>,
    search: &Search,
    share: u64,
) -> Vec<Box<dyn BlockRunner>> {
    let options = &search.builder.options;
    let request = Request {
        root: search.root.clone(),
        rule: search.rule.to_string(),
        symmetry: search.symmetry.to_string(),
        engine: options.engine.to_string(),
        adapter: options.adapter.clone(),
        threads: options.cpu_options.threads,
        share,
        block: 0..0,
    };
    let remote = |rank| {
        Box::new(RemoteRank { ranks: Arc::clone(ranks), rank, request: request.clone() }) as _
    };
    (1..ranks.count()).map(remote).collect()
}

/// Runs on the other ranks, which keep their engines from one request to the next.
#[cfg(feature = "mpi")]
pub(in crate::cli) fn answer(
    request: &str,
    resources: crate::engine::cluster::resources::RankResources,
) -> Result<String> {
    use std::sync::{Mutex, PoisonError};

    use crate::analysis::search::Searcher;
    use crate::engine::EngineKind;

    static STARTED: Mutex<Option<(Search, Searcher)>> = Mutex::new(None);
    let Request { root, rule, symmetry, engine, adapter, threads, share, block } =
        serde_json::from_str(request).map_err(unreadable)?;
    let mut started = STARTED.lock().unwrap_or_else(PoisonError::into_inner);
    let (search, searcher) = match &mut *started {
        Some(started) => started,
        None => {
            let engine = engine.parse()?;
            let mut search =
                Search::new(root).rule(rule.parse()?).symmetry(symmetry.parse()?).engine(engine);
            let options = &mut search.builder.options;
            options.gpu = match engine {
                EngineKind::Gpu | EngineKind::Auto
                    if engine == EngineKind::Gpu || adapter.is_some() =>
                {
                    Some(resources.open_adapter(adapter.as_deref())?.0)
                }
                EngineKind::Auto => resources.open_adapter(None).ok().map(|(gpu, _)| gpu),
                _ => None,
            };
            (options.adapter, options.cpu_options.threads, options.skips_gpu_search) =
                (adapter, threads, true);
            let searcher = search.start(share)?;
            super::note_fallback(&searcher);
            started.insert((search, searcher))
        }
    };
    let mut haul = search.empty_haul(&block)?;
    let had_its_card = searcher.fallback_reason().is_none();
    searcher.extend(&mut haul, block.end, |_| super::unless_interrupted())?;
    if had_its_card {
        super::note_fallback(searcher);
    }
    match haul.soups == block {
        true => serde_json::to_string(&haul.tally).map_err(unreadable),
        false => Err(Error::Interrupted),
    }
}
