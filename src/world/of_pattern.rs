//! The methods of [`Pattern`] that need a rule or a world: stepping and saving.

use std::path::Path;

use num_bigint::BigUint;

use super::region::sides_of;
use super::setup::WorldSpec;
use super::source::PatternSource;
use super::storage::tree::listed_bands;
use super::{World, small_pattern};
use crate::error::{Error, Result};
use crate::format::band::Contents;
use crate::format::memory_file::MemoryFile;
use crate::format::save::{Format, MacrocellSource};
use crate::geometry::{MAX_SIDE, Point};
use crate::interrupt::Interrupt;
use crate::pattern::body::PatternCells;
use crate::pattern::{Header, Pattern};
use crate::rule::{Rule, suffix};
use crate::world::placement::Placement;

impl Pattern {
    /// A world with these cells, on the pattern's own grid or else on the infinite plane. It never
    /// opens a graphics adapter. It is an error if cells lie outside that grid.
    pub fn to_world(&self, interrupt: &Interrupt) -> Result<World> {
        let builder = World::builder().pattern(self).interrupt(interrupt).without_gpu_search();
        let start = builder.spec.resolve()?;
        // Like Golly, a world drops the cells outside a pattern's own grid. A value must not lose
        // any.
        if start.placements.iter().any(|placed| placed.part != placed.body.bounds()) {
            let grid = start.grid;
            bail!("the pattern has cells outside its own {grid}");
        }
        builder.build_from(&start)
    }

    /// The rule that the pattern names, or else B3/S23. It is an error if that rule cannot be
    /// found.
    pub fn rule(&self) -> Result<Rule> {
        let source = PatternSource { label: String::new(), pattern: self.clone(), at: None };
        source.rule(&[]).map(Option::unwrap_or_default)
    }

    /// The same cells under another rule. It is an error if that rule lacks one of their states.
    ///
    /// ```
    /// use toruslife::Pattern;
    ///
    /// let pair = "2o!".parse::<Pattern>()?.with_rule("Seeds".parse()?)?;
    /// assert_eq!(pair.advanced(1)?.population(), 4);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn with_rule(&self, rule: Rule) -> Result<Self> {
        let Self { body, header } = self.converted_for(&rule, "the pattern")?;
        Placement::new(body.clone(), Point::default()).check_states(&rule, "the pattern")?;
        let name = format!("{rule}{}", header.rule.as_deref().map_or("", suffix::tail));
        Ok(Self {
            body,
            header: Header {
                rule: Some(name),
                own_rule: Some(rule),
                rule_identity: None,
                ..header
            },
        })
    }

    /// Like [`Pattern::with_rule`], for a rule as [`rule_string`](super::WorldBuilder::rule_string)
    /// takes it. A grid suffix replaces the pattern's own grid.
    pub fn with_rule_string(&self, text: &str) -> Result<Self> {
        let WorldSpec { rule, grid, .. } = World::builder().pattern(self).rule_string(text)?.spec;
        let rule = rule.unwrap_or_default();
        let name = grid.map(|grid| format!("{rule}{}", suffix::of(grid)));
        let mut pattern = self.with_rule(rule)?;
        pattern.header.rule = name.or(pattern.header.rule);
        Ok(pattern)
    }

    /// Golly's suffix for the grid that it came from, such as `T64,64`, unless that is the plane.
    pub fn grid(&self) -> Option<String> {
        let grid = suffix::grid(self.header.rule.as_deref()?).ok()??;
        suffix::of(grid).strip_prefix(':').map(str::to_owned)
    }

    /// If it has a grid but no position, it gets the one at which a world would put it. Its future
    /// then continues from its own cells.
    pub fn positioned_on_its_grid(&self) -> Result<Self> {
        let source = PatternSource { label: String::new(), pattern: self.clone(), at: None };
        let mut pattern = self.clone();
        if let Some(grid) = source.grid()? {
            pattern.header.position = Some(source.on_grid(grid).corner);
        }
        Ok(pattern)
    }

    /// The pattern this many generations later.
    ///
    /// It runs on the infinite plane, unless it comes from a file or a world with a finite grid.
    /// Then all its cells must lie on that grid, here and when it is saved or identified. To choose
    /// the engine, use a [`World`].
    ///
    /// ```
    /// let glider = toruslife::Pattern::named("glider")?;
    /// assert_eq!(glider.advanced(400)?, glider.shifted(100, 100));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn advanced(&self, generations: u64) -> Result<Self> {
        self.advanced_unless(&generations.into(), &Interrupt::new())
    }

    /// Like [`Pattern::advanced`], for any number of generations, and until it is interrupted.
    /// A short run of a small pattern needs no world, and is done even then.
    pub fn advanced_unless(&self, generations: &BigUint, interrupt: &Interrupt) -> Result<Self> {
        if let Some(later) = small_pattern::advanced(self, generations) {
            return Ok(later);
        }
        Error::if_set(interrupt.flag())?;
        let mut world = self.to_world(interrupt)?;
        world.advance_big(generations)?;
        world.to_pattern()
    }

    /// The pattern as RLE, with its rule, position and comments.
    ///
    /// ```
    /// let text = toruslife::Pattern::named("glider")?.to_rle()?;
    /// assert!(text.ends_with("x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n"));
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn to_rle(&self) -> Result<String> {
        self.to_world(&Interrupt::new())?.to_rle()
    }

    /// Bytes from which [`Pattern::from_bytes`] makes this pattern again, with its rule and grid,
    /// even if it is huge or has cells outside that grid. They are RLE or macrocell.
    ///
    /// ```
    /// let far = toruslife::Pattern::named("gosper-gun")?.advanced(1 << 40)?;
    /// assert_eq!(toruslife::Pattern::from_bytes(&far.to_bytes()?)?, far);
    /// # Ok::<(), toruslife::Error>(())
    /// ```
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let rule = &self.rule()?;
        let pattern = self.with_rule(rule.clone())?;
        let (tree, header) = (pattern.to_tree(), &pattern.header);
        if matches!(*pattern.body, PatternCells::Tree(_)) && !rule.is_rainbow() {
            MemoryFile::collect(|out| {
                Format::MACROCELL.write_tree(out, header, rule, MacrocellSource::Tree(&tree))
            })
        } else {
            let (live, declared) = (sides_of(pattern.body.size())?, header.declared_size);
            let declared = <[u64; 2]>::from(declared.unwrap_or_default());
            let size =
                [0, 1].map(|axis| live[axis].max(declared[axis].min(MAX_SIDE.into()) as u32));
            let corner = pattern.position();
            let bands = &|| Box::new(listed_bands(&tree, &corner, live).map(Ok)) as _;
            MemoryFile::collect(|out| {
                Format::RLE.write(out, &Contents { header, rule, size, bands })
            })
        }
    }

    /// Writes a file in the format that its extension names, like [`World::save`].
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        self.to_world(&Interrupt::new())?.save(path)
    }
}
