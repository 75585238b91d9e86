//! The variants of the step kernel, and which of them are worth trying on an adapter.

use std::fmt;

use super::device::Gpu;
use super::patch_kernel::PatchShape;
use super::texture::TEXEL_CELLS;
use crate::geometry::Grid;
use crate::rule::circuit::Circuit;
use crate::rule::circuit::gate::GateSet;

pub(crate) const NVIDIA: u32 = 0x10DE;
pub(crate) const AMD: u32 = 0x1002;

/// Two lanes of each lane group only load its halo, so a smaller group is slower than `Overlap`.
const LEAST_LANE_GROUP: u32 = 8;

/// Where a strip gets the cells left and right of it. Each has its file in `shaders/step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HaloExchange {
    Overlap,
    /// Subgroup shuffles within a lane group, which is no larger than the adapter's smallest
    /// subgroup.
    Shuffle {
        lane_group: u32,
    },
    Workgroup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Variant {
    pub halo: HaloExchange,
    pub gates: GateSet,
    /// Generations a dispatch: even, and at most `MAX_DEPTH`.
    pub depth: u32,
    /// The width of a strip: 1 or 2.
    pub texels: u32,
    /// Whether a word holds every fourth cell while it is in registers.
    pub interleaved: bool,
    /// Rows for each iteration of the kernel's loop.
    pub batch: u32,
    pub workgroup_size: u32,
    pub max_strip_rows: u32,
    /// Strips get shorter until a tile has this many, to keep the device busy.
    pub wanted_strips: u32,
    /// For noise and counting, and with `prefers_patches` for all steps.
    pub patch: PatchShape,
    pub prefers_patches: bool,
}

/// The sizes of grid that are calibrated apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SizeClass {
    /// Starting a dispatch takes a card as long as dozens of generations.
    Small,
    /// There are too few strips to fill a card.
    Medium,
    Large,
}

impl SizeClass {
    pub fn of(grid: Grid) -> Self {
        match grid.cell_count().saturating_sub(1).checked_ilog2().unwrap_or(0) {
            ..22 => Self::Small,
            22..26 => Self::Medium,
            26.. => Self::Large,
        }
    }

    /// Those that an adapter tells apart. Any grid keeps a software adapter busy.
    pub fn all(gpu: &Gpu) -> &'static [Self] {
        if gpu.is_software() { &[Self::Large] } else { &[Self::Small, Self::Medium, Self::Large] }
    }

    pub fn on(gpu: &Gpu, grid: Grid) -> Self {
        if gpu.is_software() { Self::Large } else { Self::of(grid) }
    }
}

/// The shapes for cards, from the most invocations to the least halo. At 1024x1024 the first has
/// 16,384 invocations, and at 4096x4096 the third has 73,728.
const PATCHES: [PatchShape; 4] = [
    PatchShape { halo: 32, rows: 1, workgroup_size: 128 },
    PatchShape { halo: 64, rows: 1, workgroup_size: 192 },
    PatchShape { halo: 16, rows: 2, workgroup_size: 192 },
    PatchShape { halo: 16, rows: 4, workgroup_size: 128 },
];

impl Variant {
    /// Four generations fit in 128 registers, and every adapter has workgroup memory.
    pub const HARDWARE: Self = Self {
        halo: HaloExchange::Workgroup,
        gates: GateSet::Radeon,
        depth: 4,
        interleaved: false,
        texels: 1,
        batch: 4,
        workgroup_size: 64,
        max_strip_rows: 256,
        wanted_strips: 1 << 16,
        patch: PATCHES[3],
        prefers_patches: false,
    };

    /// A software adapter moves texels lane by lane, and masks every register in each iteration of
    /// a loop. So it gains from much work on each texel and in each iteration.
    fn software() -> Self {
        const LANES: u32 = 8;
        let cores = std::thread::available_parallelism().map_or(1, usize::from) as u32;
        Self {
            halo: HaloExchange::Overlap,
            gates: GateSet::Pairs,
            depth: 16,
            interleaved: true,
            texels: 1,
            batch: 4,
            workgroup_size: LANES,
            max_strip_rows: 1024,
            wanted_strips: LANES * cores,
            patch: PatchShape { halo: 16, rows: 4, workgroup_size: 8 * LANES },
            prefers_patches: false,
        }
    }

    /// What a calibration tries, the likely best first.
    pub fn candidates(gpu: &Gpu, size: SizeClass) -> Vec<Self> {
        match gpu.is_software() {
            true => vec![Self::software()],
            false => Self::for_hardware(gpu.info.vendor, shuffle_lanes(gpu), size),
        }
    }

    /// What runs until a calibration has been done.
    pub fn likely_best(gpu: &Gpu, size: SizeClass) -> Self {
        Self::candidates(gpu, size)[0]
    }

    /// Every variant that the adapter can run, also those made for other kinds and sizes.
    pub fn all(gpu: &Gpu) -> Vec<Self> {
        let vendor = if gpu.is_software() { AMD } else { gpu.info.vendor };
        let streaming = Self::streaming(vendor, shuffle_lanes(gpu));
        let patches = PATCHES.map(|patch| streaming[0].with_patches(patch));
        gpu.is_software().then(Self::software).into_iter().chain(streaming).chain(patches).collect()
    }

    pub fn for_radeon(size: SizeClass) -> Vec<Self> {
        Self::for_hardware(AMD, Some(32), size)
    }

    fn with_patches(self, patch: PatchShape) -> Self {
        Self { patch, prefers_patches: true, ..self }
    }

    fn for_hardware(vendor: u32, shuffle_lanes: Option<u32>, size: SizeClass) -> Vec<Self> {
        let streaming = Self::streaming(vendor, shuffle_lanes);
        let [fine, deep, middling, coarse] = PATCHES.map(|patch| streaming[0].with_patches(patch));
        match size {
            SizeClass::Small => vec![fine, deep, middling, streaming[0]],
            SizeClass::Medium => vec![middling, coarse, streaming[0], fine],
            SizeClass::Large => streaming.into_iter().chain([coarse]).collect(),
        }
    }

    fn streaming(vendor: u32, shuffle_lanes: Option<u32>) -> Vec<Self> {
        use GateSet::{Pairs, Radeon, Selects, Triples};
        let [gates, second, third] = match vendor {
            NVIDIA => [Triples, Selects, Pairs],
            AMD => [Radeon, Selects, Triples],
            _ => [Pairs, Selects, Triples],
        };
        let shared = Self { gates, ..Self::HARDWARE };
        let shuffling = shuffle_lanes
            .map(|lane_group| Self { halo: HaloExchange::Shuffle { lane_group }, ..shared });
        // On AMD's cards a workgroup is one wave, which needs no barrier.
        let first = shuffling.filter(|_| vendor == NVIDIA).unwrap_or(shared);
        let overlapping = Self { halo: HaloExchange::Overlap, ..shared };
        // An H100 is a tenth faster with short strips.
        let short = Self { max_strip_rows: 64, ..first };
        let [likely, other_height] = if vendor == NVIDIA { [short, first] } else { [first, short] };
        let all = [
            Some(likely),
            Some(Self { depth: 8, ..first }),
            Some(overlapping),
            Some(Self { gates: second, ..first }),
            shuffling.map(|shuffling| if first == shared { shuffling } else { shared }),
            Some(Self { texels: 2, ..overlapping }),
            Some(other_height),
            Some(Self { gates: third, ..first }),
        ];
        all.into_iter().flatten().collect()
    }

    /// For single generations and activity scans, which are bound by memory and not by the halo.
    pub fn shallow(self, depth: u32) -> Self {
        Self { halo: HaloExchange::Overlap, depth, texels: 1, interleaved: false, batch: 1, ..self }
    }

    /// Reduces the depth for a circuit that has more gates or more state than Life's, so that it
    /// needs about as many registers and as long to compile.
    pub fn suited_to(self, circuit: &Circuit) -> Self {
        let weight = (circuit.gate_count() / 12).max(circuit.row.outputs.len() / 3).max(1) as u32;
        if weight > 16 {
            return self.shallow(1);
        }
        Self { depth: (self.depth / weight).max(2) & !1, texels: 1, batch: 2, ..self }
    }

    pub fn shuffles(&self) -> bool {
        matches!(self.halo, HaloExchange::Shuffle { .. })
    }

    /// How many consecutive invocations can exchange their edge words.
    pub fn lane_group(&self) -> Option<u32> {
        match self.halo {
            HaloExchange::Overlap => None,
            HaloExchange::Shuffle { lane_group } => Some(lane_group),
            HaloExchange::Workgroup => Some(self.workgroup_size),
        }
    }
}

/// A driver may choose another subgroup size for each shader, so only the least can be relied on.
fn shuffle_lanes(gpu: &Gpu) -> Option<u32> {
    let (least, most) = (gpu.info.subgroup_min_size, gpu.info.subgroup_max_size);
    let fills_subgroups = most <= Variant::HARDWARE.workgroup_size;
    let has_subgroups = gpu.device.features().contains(wgpu::Features::SUBGROUP);
    (has_subgroups && least >= LEAST_LANE_GROUP && fills_subgroups).then_some(least)
}

/// This name is the variant's key in the tuning cache, so it must not change. Interleaved words are
/// called `woven` in it.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let halo = match self.halo {
            HaloExchange::Overlap => "overlap",
            HaloExchange::Shuffle { .. } => "shuffle",
            HaloExchange::Workgroup => "workgroup",
        };
        let gates = match self.gates {
            GateSet::Pairs => "pairs",
            GateSet::Triples => "triples",
            GateSet::Selects => "selects",
            GateSet::Radeon => "radeon",
        };
        if self.prefers_patches {
            return write!(
                f,
                "patch {TEXEL_CELLS}x{}x{} {gates}",
                self.patch.height(),
                self.patch.halo
            );
        }
        let (width, height) = (self.texels * TEXEL_CELLS, self.max_strip_rows);
        let words = if self.interleaved { " woven" } else { "" };
        write!(f, "{halo} {width}x{height}x{} {gates}{words}", self.depth)
    }
}
