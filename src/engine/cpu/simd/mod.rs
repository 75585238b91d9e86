//! Run-time SIMD dispatch: the generic kernels are compiled once for each instruction set, and
//! [`Simd`] holds the function pointers of one set.

#[cfg(target_arch = "x86_64")]
mod byte_tables;
mod detect;
#[cfg(target_arch = "aarch64")]
mod neon;
mod portable;
#[cfg(target_feature = "simd128")]
mod wasm;
#[cfg(target_arch = "x86_64")]
mod x86;

use super::changes::CountedRows;
use super::ghosts::GhostColumns;
use super::interpreter::Evaluation;
use super::jit::Target;
use super::kernel::{CompiledRule, Rows};
use super::noise::NoisyRows;
use super::program::ByteTables;
use super::sparse::Tile;
use super::sparse_kernel::TileStep;
use crate::rule::circuit::gate::GateSet;

type ListTiles = unsafe fn(&[(usize, u64)], &mut [u64], &mut [Tile]) -> usize;

/// An instruction set that this processor has. Only `available` makes one.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd {
    name: &'static str,
    vector_words: usize,
    jit_target: Option<Target>,
    step: unsafe fn(CompiledRule, Rows),
    step_by_tables: Option<unsafe fn(&ByteTables, Rows)>,
    interpret: unsafe fn(Evaluation),
    count_changes: unsafe fn(CountedRows),
    add_noise: unsafe fn(NoisyRows),
    refresh_ghosts: unsafe fn(GhostColumns),
    list_tiles: ListTiles,
    step_tiles: unsafe fn(TileStep),
}

impl Simd {
    pub fn name(self) -> &'static str {
        self.name
    }

    pub(super) fn vector_words(self) -> usize {
        self.vector_words
    }

    pub(super) fn jit_target(self) -> Option<Target> {
        // This lets other builds leave the compiler out.
        self.jit_target.filter(|_| cfg!(target_arch = "x86_64"))
    }

    /// The gates that circuits should be minimised for. The interpreter's cost is in the dispatch,
    /// so it wants as few as possible.
    pub(super) fn gate_set(self) -> GateSet {
        if self.jit_target == Some(Target::Avx2) { GateSet::Pairs } else { GateSet::Triples }
    }

    pub(super) fn step(self, kernel: CompiledRule, rows: Rows) {
        // SAFETY: the function needs nothing but its instructions, which `available` found.
        unsafe { (self.step)(kernel, rows) }
    }

    pub(super) fn has_byte_tables(self) -> bool {
        self.step_by_tables.is_some()
    }

    pub(super) fn step_by_tables(self, tables: &ByteTables, rows: Rows) {
        let step = self.step_by_tables.expect("a program is made for its instruction set");
        // SAFETY: as in `step`.
        unsafe { step(tables, rows) }
    }

    /// # Safety
    /// As for `interpreter::run`.
    pub(super) unsafe fn interpret(self, evaluation: Evaluation) {
        // SAFETY: as in `step`, and the caller vouches for the rest.
        unsafe { (self.interpret)(evaluation) }
    }

    pub(super) fn count_changes(self, rows: CountedRows) {
        // SAFETY: as in `step`.
        unsafe { (self.count_changes)(rows) }
    }

    pub(super) fn add_noise(self, rows: NoisyRows) {
        // SAFETY: as in `step`.
        unsafe { (self.add_noise)(rows) }
    }

    pub(super) fn refresh_ghosts(self, ghosts: GhostColumns) {
        // SAFETY: as in `step`.
        unsafe { (self.refresh_ghosts)(ghosts) }
    }

    pub(super) fn list_tiles(
        self,
        awake: &[(usize, u64)],
        stepped: &mut [u64],
        list: &mut [Tile],
    ) -> usize {
        // SAFETY: as in `step`.
        unsafe { (self.list_tiles)(awake, stepped, list) }
    }

    pub(super) fn step_tiles(self, step: TileStep) {
        // SAFETY: as in `step`.
        unsafe { (self.step_tiles)(step) }
    }
}

/// Instantiates the kernels for a vector type, with the target features that they may use. The
/// second type is at most as long as a tile of the sparse engine.
macro_rules! simd {
    ($name:literal, $vector:ty, $tile_vector:ty $(, $features:literal)?) => {{
        use crate::engine::cpu::{changes, ghosts, interpreter, kernel, noise, sparse, sparse_kernel};

        $(#[target_feature(enable = $features)])?
        fn step(kernel: kernel::CompiledRule, rows: kernel::Rows) {
            kernel::step::<$vector>(kernel, rows);
        }

        $(#[target_feature(enable = $features)])?
        unsafe fn interpret(run: interpreter::Evaluation) {
            // SAFETY: the caller's contract is the same.
            unsafe { interpreter::run::<$vector>(run) };
        }

        $(#[target_feature(enable = $features)])?
        fn count_changes(rows: changes::CountedRows) {
            changes::count::<{ <$vector>::WORDS }>(rows);
        }

        $(#[target_feature(enable = $features)])?
        fn add_noise(rows: noise::NoisyRows) {
            noise::apply::<{ 2 * noise::GROUP_ROWS * <$vector>::WORDS }>(rows);
        }

        $(#[target_feature(enable = $features)])?
        fn refresh_ghosts(ghosts: ghosts::GhostColumns) {
            ghosts::refresh::<$vector>(ghosts);
        }

        $(#[target_feature(enable = $features)])?
        fn list_tiles(awake: &[(usize, u64)], stepped: &mut [u64], list: &mut [sparse::Tile]) -> usize {
            sparse_kernel::list(awake, stepped, list)
        }

        $(#[target_feature(enable = $features)])?
        fn step_tiles(step: sparse_kernel::TileStep) {
            sparse_kernel::step::<$tile_vector>(step);
        }

        let (name, vector_words) = ($name, <$vector>::WORDS);
        Simd { name, vector_words, jit_target: None, step, step_by_tables: None, interpret, count_changes, add_noise, refresh_ghosts, list_tiles, step_tiles }
    }};
}
use simd;

/// Gives a wrapper its bitwise operators. The wrapper must be private to a module that uses it only
/// where the processor has these instructions.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
macro_rules! operators {
    ($vector:ident: $and:ident, $or:ident, $xor:ident, $splat:ident) => {
        $crate::engine::cpu::simd::operators!($vector, BitAnd, bitand, $and);
        $crate::engine::cpu::simd::operators!($vector, BitOr, bitor, $or);
        $crate::engine::cpu::simd::operators!($vector, BitXor, bitxor, $xor);

        impl std::ops::Not for $vector {
            type Output = Self;

            #[inline(always)]
            fn not(self) -> Self {
                // SAFETY: the processor has the wrapper's instructions.
                self ^ Self(unsafe { $splat(!0) })
            }
        }
    };
    ($vector:ident, $operator:ident, $method:ident, $instruction:ident) => {
        impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: the processor has the wrapper's instructions.
                Self(unsafe { $instruction(self.0, other.0) })
            }
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use operators;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::cpu::kernel::BATCH_ROWS;
    use crate::rule::two_state::{Counts, Neighbourhood};

    /// The 512 neighbourhoods lie side by side, 5 columns apart so that some span two words.
    #[test]
    fn every_wrapper_is_right_on_all_512_inputs() {
        const STRIDE: usize = 512 * 5 / 64;
        let mut cells = vec![0_u64; (BATCH_ROWS + 2) * STRIDE + 2];
        for (case, bit) in (0..512).flat_map(|case| (0..9).map(move |bit| (case, bit))) {
            let column = 5 * case + bit % 3;
            cells[1 + bit / 3 * STRIDE + column / 64] |= (case as u64 >> bit & 1) << (column % 64);
        }
        let kinds = [
            (Neighbourhood::Moore, 0b111_101_111),
            (Neighbourhood::VonNeumann, 0b010_101_010),
            (Neighbourhood::Hexagonal, 0b110_101_011),
        ];
        let counts =
            (0..1_u32 << 18).step_by(997).map(|bits| (bits as u16 & !1, (bits >> 9) as u16));
        for (birth, survival) in counts.chain([(0b1000, 0b1100), (0, 0x1FF)]) {
            for (simd, (kind, neighbours)) in
                Simd::available().into_iter().flat_map(|simd| kinds.map(|kind| (simd, kind)))
            {
                let rule = Counts { birth, survival, neighbourhood: kind };
                let mut next = vec![0; cells.len()];
                let rows = Rows {
                    cells: &cells,
                    next: &mut next,
                    start: STRIDE + 1,
                    words: BATCH_ROWS * STRIDE,
                    stride: STRIDE,
                    used_words: STRIDE,
                    planes: 1,
                    plane_words: cells.len(),
                };
                simd.step(CompiledRule::of(rule), rows);
                for case in 0..512_usize {
                    let expected =
                        rule.next_state(case >> 4 & 1 == 1, (case & neighbours).count_ones());
                    let column = 5 * case + 1;
                    let actual = next[STRIDE + 1 + column / 64] >> (column % 64) & 1 == 1;
                    assert_eq!(actual, expected, "{}, {rule:?}, cells {case:09b}", simd.name);
                }
            }
        }
    }
}
