//! The patterns and options that describe a world, shared by the subcommands.

use std::ffi::{OsStr, OsString};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::Args;
use itertools::Itertools;

use super::{console, values};
use crate::amounts;
use crate::engine::EngineKind;
use crate::error::Result;
use crate::format::checkpoint::Checkpoint;
use crate::format::{self, archive};
use crate::geometry::{MAX_COORDINATE, Topology};
use crate::pattern::noise::Noise;
use crate::pattern::shape::Shape;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::pattern::{Pattern, catalogue};
use crate::user_patterns;
use crate::world::factory::Ranks;
use crate::world::setup::InitialState;
use crate::world::source::PatternSource;
use crate::world::{World, WorldBuilder};

const STANDARD_INPUT: &str = "/dev/stdin";
const SOUP: &str = "soup:";

#[derive(Args)]
pub(super) struct WorldArguments {
    /// A pattern file, ARCHIVE.zip[:MEMBER], a checkpoint, - for standard input, an apgcode, a name from `toruslife
    /// patterns`, or soup:NAME[:SYMMETRY] from a search. X,Y puts its top-left cell there; 0,0 is
    /// the middle of the grid. With no pattern, the world is a soup
    #[arg(value_name = "PATTERN[,X,Y]")]
    patterns: Vec<OsString>,

    #[command(flatten)]
    pub options: WorldOptions,

    #[command(flatten)]
    engine: EngineOption,
}

#[derive(Args)]
pub(super) struct EngineOption {
    /// auto, gpu, cpu, hashlife or reference
    #[arg(long, default_value = "auto", help_heading = "World")]
    pub engine: EngineKind,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "World")]
pub(super) struct WorldOptions {
    /// The size of the grid in cells, or of a soup on the infinite plane
    #[arg(long, value_name = "N|WxH", value_parser = amounts::size)]
    pub size: Option<(u64, u64)>,

    /// Such as B36/S23, 345/2/4, B3/S23:K200*,100, a name from `toruslife rules`, or a .rule file
    /// [default: the file's, or B3/S23]
    #[arg(long)]
    pub rule: Option<String>,

    /// The fraction of live cells in the soup [default: 0.5; under cyclic rules, all states are
    /// equally likely]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub density: Option<f64>,

    /// The same seed gives the same soup on every engine and machine
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    pub seed: Option<u64>,

    /// The probability that a cell follows the rule in a generation, instead of keeping its state [default: 1]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub synchrony: Option<f64>,

    /// The probability that a cell then flips [default: 0]
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    pub noise: Option<f64>,

    /// The seed of --synchrony and --noise [default: that of the soup]
    #[arg(long, value_name = "N", value_parser = amounts::count)]
    pub noise_seed: Option<u64>,

    #[command(flatten)]
    pub common: CommonOptions,
}

/// The options that take a single value in a sweep too.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "World")]
pub(super) struct CommonOptions {
    /// torus, bounded (dead edges), infinite, klein, cross or sphere [default: torus with --size or
    /// a soup, else the file's, else infinite]
    #[arg(long)]
    topology: Option<Topology>,

    /// Look for .rule files here, as well as next to the pattern and in an installed Golly
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    rules: Vec<PathBuf>,

    /// Make the soup symmetric: C2 or C4 (rotations), D2 (one mirror), D4 (two mirrors) or D8 (all
    /// of these)
    #[arg(long, value_name = "GROUP")]
    symmetry: Option<Symmetry>,

    /// Part of a name, or a number, from `toruslife adapters`
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,

    /// Threads of the CPU engine and of HashLife [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,

    /// The memory limit for the cells and HashLife's cache, such as 4G [default: half of all
    /// memory; for a finite grid, what is free]
    #[arg(long, value_name = "SIZE", value_parser = amounts::bytes)]
    memory: Option<u64>,
}

/// For the subcommands that take each pattern by itself.
#[derive(Args)]
pub(super) struct RuleOptions {
    /// Such as B36/S23, a name from `toruslife rules`, or a .rule file [default: each file's, or
    /// B3/S23]
    #[arg(long)]
    rule: Option<String>,

    /// Look for .rule files here too
    #[arg(long, value_name = "DIR", value_parser = values::folder)]
    rules: Vec<PathBuf>,
}

impl RuleOptions {
    /// The world of one pattern, for which no graphics card is worth opening.
    pub fn world_of(&self, argument: &OsStr) -> Result<(World, InitialState)> {
        let common = CommonOptions { rules: self.rules.clone(), ..CommonOptions::default() };
        let options = WorldOptions { rule: self.rule.clone(), common, ..WorldOptions::default() };
        let builder = options.builder(vec![source(argument)?])?.without_gpu_search();
        let start = builder.spec.resolve()?;
        start.notes.iter().for_each(|note| console::note(note));
        Ok((builder.build_from(&start)?, start))
    }
}

impl WorldOptions {
    fn asks_for_a_soup(&self) -> bool {
        self.density.is_some() || self.seed.is_some() || self.common.symmetry.is_some()
    }

    /// What the options do not set stays as it is in `base`.
    fn noise_from(&self, base: Noise) -> Noise {
        Noise {
            synchrony: self.synchrony.unwrap_or(base.synchrony),
            flips: self.noise.unwrap_or(base.flips),
            seed: self.noise_seed.unwrap_or(base.seed),
        }
    }

    /// Patterns lie on a soup only if the options ask for one.
    pub fn builder(&self, sources: Vec<PatternSource>) -> Result<WorldBuilder> {
        let mut builder = World::builder();
        let has_a_soup = sources.is_empty() || self.asks_for_a_soup();
        (builder.spec.sources, builder.spec.rule_folders) = (sources, self.common.rules.clone());
        if let Some(text) = &self.rule {
            builder = builder.rule_string(text)?;
        }
        if let Some(topology) = self.common.topology {
            builder = builder.topology(topology);
        }
        let request = &mut builder.spec;
        (request.size, request.density) = (self.size, self.density);
        request.symmetry = self.common.symmetry.unwrap_or_default();
        if has_a_soup {
            request.seed = Some(self.seed.unwrap_or_else(Soup::fresh_seed));
        }
        let seed = request.seed.unwrap_or_else(Soup::fresh_seed);
        request.noise = self.noise_from(Noise { seed, ..Noise::default() });
        builder.options.adapter = self.common.adapter.clone();
        builder.options.cpu_options.threads = self.common.threads;
        builder.options.memory_bytes = self.common.memory;
        Ok(builder)
    }
}

impl WorldArguments {
    /// The patterns, as far as they are names of files.
    fn files(&self) -> impl Iterator<Item = PathBuf> {
        let name = |argument| name_and_position(argument).ok().map(|(name, _)| PathBuf::from(name));
        self.patterns.iter().map(OsString::as_os_str).filter_map(name).filter(|path| path.is_file())
    }

    /// A checkpoint by itself is resumed, unless the options give it another grid or rule.
    /// Then it is a pattern like any other.
    fn resume(&self) -> Result<Option<(WorldBuilder, InitialState)>> {
        let Some(mut checkpoint) = self
            .patterns
            .iter()
            .exactly_one()
            .ok()
            .map_or(Ok(None), |path| Checkpoint::open(path.as_ref()))?
        else {
            return Ok(None);
        };
        let (head, label) = (&checkpoint.head, checkpoint.path.display().to_string());
        if self.options.asks_for_a_soup() {
            bail!(
                "{label} is a checkpoint, which has its own cells; leave out --seed, --density and --symmetry"
            );
        }
        let pattern = Pattern::new(Shape::default(), head.header(None));
        let mut builder = self.options.builder(vec![PatternSource {
            label: label.clone(),
            pattern,
            at: None,
        }])?;
        let own_noise = head.noise;
        let noise = self.options.noise_from(own_noise.unwrap_or(builder.spec.noise));
        builder.spec.noise = Noise::default();
        let asked = builder.spec.resolve()?;
        let is_the_same = (asked.grid, &asked.rule) == (head.grid, &head.rule);
        if !is_the_same {
            if own_noise.is_some() {
                console::note(&format!(
                    "on another grid or under another rule, {label} does not keep its synchrony and noise"
                ));
            }
            return Ok(None);
        }
        let noise = noise.checked(asked.grid, &asked.rule)?;
        if noise != own_noise {
            // Its past no longer follows from its start.
            checkpoint.head.progress.samples.clear();
            self.note_noise_seed(noise.filter(|_| own_noise.is_none()));
        }
        // The same rule may come from a file, with its colours.
        let start =
            InitialState { rule: asked.rule, noise, ..InitialState::of_checkpoint(checkpoint) };
        Ok(Some((builder.engine(self.engine.engine), start)))
    }

    /// An empty plane to show while the user chooses a pattern of an archive, unless the arguments
    /// say more about the world than opening a file in the viewer would keep.
    #[cfg(feature = "viewer")]
    pub fn empty_until_chosen(&self) -> Result<Option<(WorldBuilder, InitialState)>> {
        let WorldOptions { size, rule, synchrony, noise, common, .. } = &self.options;
        let is_a_file = |argument: &OsString| Path::new(argument).is_file();
        let is_plain = self.patterns.iter().exactly_one().is_ok_and(is_a_file)
            && !self.options.asks_for_a_soup()
            && (size, rule, synchrony, noise, common.topology)
                == (&None, &None, &None, &None, None);
        if !is_plain {
            return Ok(None);
        }
        let builder = self.options.builder(Vec::new())?.topology(Topology::Infinite);
        let mut builder = builder.engine(self.engine.engine);
        builder.spec.seed = None;
        let start = builder.spec.resolve()?;
        Ok(Some((builder, start)))
    }

    fn note_noise_seed(&self, noise: Option<Noise>) {
        if let Some(Noise { seed, .. }) = noise.filter(|_| self.options.noise_seed.is_none()) {
            console::note(&format!("to repeat these draws, use --noise-seed {seed}"));
        }
    }

    pub fn resolve(&self, ranks: Option<Arc<dyn Ranks>>) -> Result<(WorldBuilder, InitialState)> {
        let (mut builder, start) = match self.resume()? {
            Some(resumed) => resumed,
            None if ranks.is_some() => self.refuse_checkpoints().and_then(|()| self.begin())?,
            None => self.begin()?,
        };
        builder.options.ranks = ranks;
        Ok((builder, start))
    }

    /// As a pattern, a checkpoint is read whole.
    fn refuse_checkpoints(&self) -> Result<()> {
        self.files().try_for_each(|path| match Checkpoint::open(&path)? {
            None => Ok(()),
            Some(_) => Err(invalid!("with a position, another pattern, rule or grid, {} needs the whole world in one process\n\
                 make that change without mpirun, with --gens 0 --out FILE.ckpt",
                path.display())),
        })
    }

    /// Reads the patterns, and tells the user what was decided for them.
    fn begin(&self) -> Result<(WorldBuilder, InitialState)> {
        let sources =
            self.patterns.iter().map(|argument| source(argument)).collect::<Result<_>>()?;
        let builder = self.options.builder(sources)?.engine(self.engine.engine);
        let start = builder.spec.resolve()?;
        start.notes.iter().for_each(|note| console::note(note));
        if let Some(Soup { seed, .. }) = start.soup.filter(|_| self.options.seed.is_none()) {
            console::note(&format!("to repeat this soup, use --seed {seed}"));
        }
        self.note_noise_seed(start.noise.filter(|_| start.soup.is_none()));
        Ok((builder, start))
    }
}

pub(super) fn note_fallback(world: &World) {
    if let Some(reason) = world.fallback_reason() {
        console::note(&format!("running on the {} engine: {reason}", world.engine()));
    }
}

/// Keeps clap from taking `-,X,Y` for an option. No real argument can hold it.
const GUARD: &str = "\0";

pub(super) fn command_line() -> impl Iterator<Item = OsString> {
    super::words().iter().map(|word| match word.to_str() {
        Some(text) if text.starts_with("-,") => format!("{GUARD}{text}").into(),
        _ => word.clone(),
    })
}

/// A pattern argument as it was typed.
pub(super) fn label(argument: &OsStr) -> String {
    argument.to_string_lossy().trim_start_matches(GUARD).to_owned()
}

/// A file with commas in its name wins over a position.
pub(super) fn name_and_position(argument: &OsStr) -> Result<(&OsStr, Option<(i64, i64)>)> {
    match argument.to_str().filter(|text| !Path::new(text).exists()) {
        Some(text) => {
            split_position(text.trim_start_matches(GUARD)).map(|(name, at)| (OsStr::new(name), at))
        }
        None => Ok((argument, None)),
    }
}

/// A file wins over a built-in name, and that over a name of the user's own.
pub(super) fn source(argument: &OsStr) -> Result<PatternSource> {
    let (name, at) = name_and_position(argument)?;
    let path = Path::new(name);
    let label = if name == "-" { "standard input".to_owned() } else { path.display().to_string() };
    let looks_like_a_path = path.extension().is_some()
        || path.components().count() > 1
        || archive::split(path).is_some();
    let pattern = if name == "-" {
        let mut pattern = format::read(&mut io::stdin(), Path::new(&label))?;
        // A shell may have put a file there, which no output may replace either.
        pattern.header.path = Some(STANDARD_INPUT.into());
        pattern
    } else if let Some(soup) = label.strip_prefix(SOUP).filter(|_| !path.exists()) {
        let (name, symmetry) = soup.rsplit_once(':').unwrap_or((soup, "C1"));
        if name.is_empty() {
            bail!(
                "`{label}` names no soup; give its root and number, as in soup:k_test0 or soup:k_test0:D8_1"
            );
        }
        Pattern::hash_soup(name, symmetry.parse()?)
    } else if path.exists() && !path.is_dir() {
        Pattern::open(path)?
    } else if format::is_apgcode(label.as_bytes()) {
        format::read(&mut label.as_bytes(), path)?
    } else if let Some(entry) = catalogue::find(&label) {
        entry.pattern()
    } else if let Some(own) = user_patterns::find(&label) {
        Pattern::open(own.path)?
    } else if looks_like_a_path {
        // Only now, because a name may have a dot in it.
        Pattern::open(path)?
    } else {
        return Err(catalogue::unknown(&label));
    };
    Ok(PatternSource { label, pattern, at })
}

fn split_position(text: &str) -> Result<(&str, Option<(i64, i64)>)> {
    let parts: Vec<&str> = text.rsplitn(3, ',').collect();
    if let [y, x, name] = parts[..]
        && let (Ok(x), Ok(y)) = (x.trim().parse::<i128>(), y.trim().parse::<i128>())
    {
        if x.unsigned_abs().max(y.unsigned_abs()) > MAX_COORDINATE as u128 {
            let limit = "a coordinate is at most 10^18 either way";
            bail!("cannot put {name} at {x},{y}: {limit}");
        }
        return Ok((name, Some((x as i64, y as i64))));
    }
    if parts.len() == 1 || text.starts_with(SOUP) || archive::split(text.as_ref()).is_some() {
        return Ok((text, None));
    }
    Err(invalid!(
        "`{text}` is neither a file nor PATTERN,X,Y with two whole numbers, such as glider,10,-5"
    ))
}
