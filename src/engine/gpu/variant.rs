//! The shape of the step kernel, and which shape suits which kind of adapter.

use std::fmt;

use super::device::Gpu;
use super::layout::Place;
use super::tile::TEXEL_CELLS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    /// Generations a dispatch: even, and at most `MAX_DEPTH`.
    pub depth: u32,
    /// The width of a strip: 1 or 2.
    pub texels: u32,
    /// Rows for each turn of the kernel's loop: 1, 2 or 4.
    pub unroll: u32,
    pub workgroup_size: u32,
    pub max_strip_rows: u32,
    /// Strips get shorter until a tile has this many, to keep the device busy.
    pub wanted_strips: u32,
}

impl Variant {
    /// Four generations of five words are what fits in 128 registers.
    pub const HARDWARE: Self = Self {
        depth: 4,
        texels: 1,
        unroll: 2,
        workgroup_size: 64,
        max_strip_rows: 256,
        wanted_strips: 1 << 16,
    };

    /// A software adapter loads and stores texels lane by lane, so it gains from more work on each.
    pub const SOFTWARE: Self = Self {
        depth: 16,
        texels: 1,
        unroll: 4,
        workgroup_size: 8,
        max_strip_rows: 512,
        wanted_strips: 32,
    };

    pub const ALL: [Self; 2] = [Self::HARDWARE, Self::SOFTWARE];

    pub fn for_device(gpu: &Gpu) -> Self {
        if gpu.is_software() { Self::SOFTWARE } else { Self::HARDWARE }
    }

    pub(super) fn strip_rows(&self, place: &Place) -> u32 {
        let [columns, rows] = place.texels();
        let wanted_down = self.wanted_strips.div_ceil(columns.div_ceil(self.texels));
        // A strip loads 2 * depth rows more than it stores, so a very short one is mostly waste.
        let height = rows.div_ceil(wanted_down).clamp(4 * self.depth, self.max_strip_rows);
        rows.div_ceil(rows.div_ceil(height))
    }
}

impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} cells wide and {} generations deep", self.texels * TEXEL_CELLS, self.depth)
    }
}
