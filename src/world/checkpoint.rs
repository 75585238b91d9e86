//! Writes a world to a checkpoint and reads it back, with a few tiles in memory at a time.

use std::io::{self, Write};
use std::sync::Arc;

use super::World;
use super::export::Cancellable;
use super::placement::Placement;
use super::region::sides_of;
use super::setup::{InitialState, StartFile};
use crate::error::Result;
use crate::format::checkpoint::{self, Checkpoint, CheckpointCells, CheckpointHead, RunProgress};
use crate::format::memory_file::MemoryFile;
use crate::geometry::Area;
use crate::pattern::noise::Noise;
use crate::pattern::soup::Soup;
use crate::pattern::symmetry::Symmetry;
use crate::rule::{Identity, suffix};

/// A tile costs the same however few cells it has. So a tree is written as tiles only if it spans
/// few cells, or if it is no sparser than ash and spans not too many. Those are powers of 2.
const SMALL_BITS: u32 = 24;
const TILED_BITS: u32 = 36;
const TILED_CELLS_PER_LIVE_ONE: u32 = 64;

impl InitialState {
    /// The world of a checkpoint, as it was.
    pub fn of_checkpoint(checkpoint: Checkpoint) -> Self {
        let CheckpointHead { rule, grid, noise, generation, metadata, soup_size, .. } =
            &checkpoint.head;
        let empty = Self::empty(*grid, rule.clone(), *soup_size);
        let (noise, generation, metadata) = (*noise, generation.clone(), metadata.clone());
        let files = vec![StartFile { path: checkpoint.path.clone(), is_whole: true }];
        Self { noise, generation, metadata, files, checkpoint: Some(Arc::new(checkpoint)), ..empty }
    }

    /// The soup that the world began with, however long ago.
    pub fn first_soup(&self) -> Option<(Soup, Symmetry)> {
        let own = self.soup.map(|soup| (soup, self.symmetry));
        own.or_else(|| self.checkpoint.as_ref()?.head.soup)
    }
}

impl World {
    /// Tells this world from others, so that a run that begins with it knows its own checkpoints.
    pub(crate) fn fingerprint(&self) -> Result<u32> {
        let Self { rule, grid, generation, .. } = self;
        let table = if let Identity::File(checksum) = rule.identity() { checksum } else { 0 };
        let noise = self
            .randomness()
            .map(|Noise { synchrony, flips, seed }| format!(" {synchrony} {flips} {seed}"));
        let facts = format!(
            "{rule}{} {table} {generation} {}{}",
            suffix::of(*grid),
            self.hash()?,
            noise.unwrap_or_default()
        );
        Ok(crc32fast::hash(facts.as_bytes()))
    }

    /// The bytes of the checkpoint that [`World::save`] would write.
    pub fn to_checkpoint(&self) -> Result<Vec<u8>> {
        MemoryFile::collect(|out| {
            let out = &mut Cancellable { out, cancelled: self.interrupt().flag() };
            self.write_checkpoint(out, None, &RunProgress::default())
        })
    }

    pub(crate) fn write_checkpoint(
        &self,
        out: &mut dyn Write,
        soup: Option<(Soup, Symmetry)>,
        progress: &RunProgress,
    ) -> io::Result<()> {
        self.cells.audit()?;
        let tree = self.cells.tree();
        let is_tiled = |[width, height]: [u32; 2]| {
            let cells = u64::from(width) * u64::from(height);
            tree.is_none_or(|tree| {
                cells <= 1 << SMALL_BITS
                    || cells <= 1 << TILED_BITS
                        && tree.population() * TILED_CELLS_PER_LIVE_ONE >= cells.into()
            })
        };
        let (corner, size) = self.extent()?;
        let size = sides_of(size).ok().filter(|&size| is_tiled(size));
        let head = CheckpointHead {
            rule: self.rule.clone(),
            grid: self.grid,
            noise: self.randomness(),
            generation: self.generation.clone(),
            metadata: self.metadata.clone(),
            soup,
            soup_size: self.soup_size,
            hash: self.cells.hash()?,
            frame: size.map(|size| (corner.clone(), size)),
            progress: progress.clone(),
            is_inverted: false,
        };
        let read = |area: &Area| self.read_if_touched(&area.corner_from(&corner), area.size());
        let tree = tree.filter(|_| size.is_none());
        checkpoint::write(
            out,
            &head,
            tree.map_or(CheckpointCells::Tiles(&read), CheckpointCells::Tree),
        )
    }

    /// The world is empty, and has the checkpoint's grid and rule.
    pub(super) fn read_checkpoint(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        if let Some((corner, _)) = &checkpoint.head.frame {
            checkpoint.for_each_tile(|area, cells| {
                let corner = area.corner_from(corner);
                self.cells.writable(&corner, cells.size())?.write_to_empty(&corner, &cells)
            })?;
        } else {
            let pattern = checkpoint.pattern()?;
            self.add_placement(&Placement::new(
                pattern.body,
                pattern.header.position.unwrap_or_default(),
            ))?;
        }
        if self.cells.hash()? != checkpoint.head.hash {
            return Err(checkpoint.damaged("its cells do not have its hash"));
        }
        Ok(())
    }
}
