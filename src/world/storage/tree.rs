//! Cells in a quadtree, which HashLife steps, or the CPU engine in sparse tiles.

use num_bigint::{BigInt, BigUint};

use super::sparse::SparseStepper;
use super::{Bookmark, EditRows, SavedCells, Storage};
use crate::engine::audit::random_below;
use crate::engine::hashlife::HashLife;
use crate::engine::pacer::SLICE;
use crate::engine::{EngineKind, memory};
use crate::error::Result;
use crate::format::band::{RowBand, Runs};
use crate::geometry::{Grid, Point, Rectangle};
use crate::pattern::bitmap::{Bitmap, WORD_CELLS};
use crate::pattern::body::PatternCells;
use crate::pattern::hash::Hash;
use crate::pattern::quadtree::leaf::LEAF_LEVEL;
use crate::pattern::quadtree::store::{EMPTY, Id};
use crate::pattern::quadtree::{CORNERS, GOLLY_CENTRE, Quadtree};
use crate::pattern::shape::Shape;
use crate::pattern::tile_map::{TILE_LEVEL, TileMap};
use crate::pattern::turnover::{Turnover, TurnoverSeries};
use crate::platform::Instant;
use crate::rule::Rule;
use crate::world::factory::EngineFactory;
use crate::world::placement::Placement;
use crate::world::saturated;

/// A band ends after about this many runs of cells.
const BAND_RUNS: usize = 1 << 20;

/// A larger tree would take so long to copy that the viewer would stop responding.
const MAX_SAVED_BYTES: u64 = 32 << 20;

pub(crate) struct TreeStorage {
    pub tree: Quadtree,
    stepper: TreeStepper,
}

enum TreeStepper {
    HashLife(Box<HashLife>),
    Sparse(Box<SparseStepper>),
    /// Neither may run this world. The tree only holds its cells for an edit, which may be
    /// anywhere on an infinite grid, and they move to this dense engine before the next step.
    Deferred(EngineKind),
}

impl TreeStepper {
    fn advance_some(
        &mut self,
        factory: &mut EngineFactory,
        tree: &mut Quadtree,
        generation: u64,
        most: &BigUint,
    ) -> Result<BigUint> {
        match self {
            Self::HashLife(engine) => engine.advance_some(tree, most),
            Self::Sparse(stepper) => stepper.advance_some(factory, tree, generation, most),
            Self::Deferred(_) => unreachable!("the cells move to the dense engine first"),
        }
    }

    /// The root and its level before the last step.
    fn last_start(&self, tree: &Quadtree) -> (Id, u32) {
        let start = match self {
            Self::HashLife(engine) => Some(engine.last_start),
            Self::Sparse(stepper) => stepper.last_start(tree),
            Self::Deferred(_) => None,
        };
        start.unwrap_or((EMPTY, tree.level))
    }
}

impl TreeStorage {
    /// An empty tree. If nothing can step it in place, `dense_engine` will.
    pub fn new(factory: &EngineFactory, dense_engine: EngineKind) -> Result<Self> {
        let tree =
            Quadtree::new(factory.rule.planes(), factory.cap_bytes(), factory.tree_centre())?;
        let stepper = match factory.hashlife() {
            Some(engine) => TreeStepper::HashLife(engine.into()),
            None if factory.allows_sparse_tiles() => TreeStepper::Sparse(
                SparseStepper::new(&factory.rule, tree.store.cap_bytes()).into(),
            ),
            None => TreeStepper::Deferred(dense_engine),
        };
        Ok(Self { tree, stepper })
    }

    pub fn has_sparse_tiles(&self) -> bool {
        matches!(self.stepper, TreeStepper::Sparse(_))
    }

    /// Whether the cells should move to a grid before the next step. For HashLife, `auto` decides.
    pub fn wants_a_grid(&mut self, factory: &EngineFactory) -> bool {
        match &mut self.stepper {
            TreeStepper::HashLife(_) => false,
            TreeStepper::Sparse(stepper) => stepper.prefers_a_grid(factory, &self.tree),
            TreeStepper::Deferred(_) => true,
        }
    }

    pub fn hashlife(&self) -> Option<&HashLife> {
        if let TreeStepper::HashLife(engine) = &self.stepper { Some(engine) } else { None }
    }

    /// Kills all cells. The memoised results stay.
    pub fn clear(&mut self) {
        self.tree.clear();
        match &mut self.stepper {
            TreeStepper::HashLife(engine) => engine.reset(),
            TreeStepper::Sparse(stepper) => stepper.reset(),
            TreeStepper::Deferred(_) => {}
        }
    }
}

/// The live cells of a rectangle as lists of runs, from the top down.
pub(in crate::world) fn listed_bands<'a>(
    tree: &'a Quadtree,
    corner: &Point,
    size: [u32; 2],
) -> impl Iterator<Item = RowBand> + use<'a> {
    let mut strips = tree.strips(corner, size.map(i64::from));
    std::iter::from_fn(move || {
        let mut runs = Runs::default();
        while runs.len() < BAND_RUNS
            && let Some(strip) = strips.next()
        {
            for ((x, y), state) in tree.cells_of(&strip) {
                runs.push(x as u32..x as u32 + 1, y as u32, state);
            }
        }
        (runs.len() > 0).then_some(RowBand::Listed(runs))
    })
}

impl Storage for TreeStorage {
    fn engine(&self) -> EngineKind {
        match self.stepper {
            TreeStepper::HashLife(_) => EngineKind::HashLife,
            TreeStepper::Sparse(_) => EngineKind::Cpu,
            TreeStepper::Deferred(kind) => kind,
        }
    }

    fn population(&self) -> Result<BigUint> {
        Ok(self.tree.population())
    }

    fn bounds(&self) -> Result<Option<Rectangle>> {
        Ok(self.tree.bounds())
    }

    fn hash(&self) -> Result<Hash> {
        Ok(self.tree.hash())
    }

    fn count_turnover(&self, kinds: usize) -> Result<Turnover<BigUint>> {
        Ok(self.tree.turnover(self.stepper.last_start(&self.tree), kinds))
    }

    fn random_live_position(&self) -> Result<Point> {
        let (mut id, mut middle) = (self.tree.root, self.tree.centre.map(BigInt::from));
        for level in (LEAF_LEVEL..self.tree.level).rev() {
            let children = self.tree.store.children(id);
            let mut corners = (0..4).cycle().skip(random_below(4) as usize).take(4);
            let Some(corner) = corners.find(|&corner| children[corner] != EMPTY) else {
                break;
            };
            id = children[corner];
            for (at, side) in middle.iter_mut().zip(CORNERS[corner]) {
                *at += BigInt::from(2 * side - 1) << (level - 1);
            }
        }
        Ok(middle)
    }

    fn touches(&self, corner: &Point, size: [u32; 2]) -> bool {
        self.tree.touches(corner, size.map(i64::from))
    }

    fn read(&self, corner: &Point, size: [u32; 2]) -> Result<Bitmap> {
        Ok(self.tree.read(corner, size))
    }

    fn bands(
        &self,
        corner: &Point,
        size: [u32; 2],
    ) -> Box<dyn Iterator<Item = Result<RowBand>> + '_> {
        Box::new(listed_bands(&self.tree, corner, size).map(Ok))
    }

    fn to_body(&self, _: &Rectangle) -> Result<PatternCells> {
        match Shape::of_tree(&self.tree) {
            Some(shape) => Ok(shape.into()),
            None => self.copy_as_tree(GOLLY_CENTRE).map(PatternCells::from),
        }
    }

    fn copy_as_tree(&self, centre: [i64; 2]) -> Result<Quadtree> {
        self.tree.copy(centre, memory::host_bytes())
    }

    fn copy_to_tiles(
        &self,
        tiles: &mut TileMap,
        check_room: &dyn Fn(f64) -> Result<()>,
    ) -> Result<()> {
        let [columns, rows] = self.tree.bounds().unwrap_or_default();
        tiles.pos_of(&[columns.start, rows.start]).and(tiles.pos_of(&[columns.end, rows.end]))?;
        check_room(self.tree.occupied_nodes(TILE_LEVEL))?;
        tiles.add_tree(&self.tree)
    }

    fn holds(&self, _: &Point, _: [u32; 2]) -> bool {
        true
    }

    fn write(&mut self, corner: &Point, cells: &Bitmap) -> Result<()> {
        self.tree.write(corner, cells)
    }

    /// `write` would visit each empty leaf.
    fn write_to_empty(&mut self, corner: &Point, cells: &Bitmap) -> Result<()> {
        let mut parts = cells.live_parts(WORD_CELLS).into_iter();
        parts.try_for_each(|part| self.write(&part.corner_from(corner), &cells.cropped(&part)))
    }

    fn edit(&mut self, corner: &Point, size: [u32; 2], edit: EditRows) -> Result<()> {
        let mut cells = self.tree.read(corner, size);
        edit(&mut cells, 0);
        self.tree.write(corner, &cells)
    }

    fn place(&mut self, placement: &Placement, grid: Grid, rule: &Rule) -> Result<()> {
        let recolour = |cells: Bitmap| placement.in_states_of(rule, cells);
        if let PatternCells::Tree(cropped) = &*placement.body
            && placement.lies_within(grid)
            && placement.part == placement.body.bounds()
        {
            let by = [0, 1].map(|axis| &placement.corner[axis] - &cropped.corner[axis]);

            return self.tree.graft(&cropped.tree, &by, &recolour);
        }
        placement.parts_on(grid).try_for_each(|(part, origin)| {
            self.tree.overlay((&placement.body, &recolour), &part, &origin)
        })
    }

    fn begin_copy(&self, cap_bytes: u64) -> Result<SavedCells> {
        let tree = self.tree.copy(self.tree.centre, cap_bytes.min(MAX_SAVED_BYTES))?;
        Ok(SavedCells::Tree(tree.into()))
    }

    fn bookmark(&self) -> Option<Bookmark> {
        let Quadtree { ref store, root, level, .. } = self.tree;
        Some(Bookmark { edition: store.edition(), root, level })
    }

    fn return_to(&mut self, Bookmark { root, level, .. }: Bookmark) {
        (self.tree.root, self.tree.level) = (root, level);
    }

    fn advance_some(
        &mut self,
        factory: &mut EngineFactory,
        _: u64,
        generation: u64,
        most: &BigUint,
        series: Option<&mut TurnoverSeries>,
    ) -> Result<BigUint> {
        let Self { tree, stepper } = self;
        let Some(series) = series else {
            return stepper.advance_some(factory, tree, generation, most);
        };
        let (started, one, mut done) = (Instant::now(), BigUint::from(1_u8), BigUint::ZERO);
        while done < *most && (done == BigUint::ZERO || started.elapsed() < SLICE) {
            match stepper.advance_some(factory, tree, generation + saturated(&done), &one) {
                Ok(stepped) if stepped == one => done += stepped,
                // Finished generations are reported first. The next call meets the error again.
                Err(error) if done == BigUint::ZERO => return Err(error),
                _ => break,
            }
            let counts = tree.turnover(stepper.last_start(tree), series.kinds).0;
            series.push(&Turnover(
                counts.iter().map(|counts| counts.each_ref().map(saturated)).collect(),
            ));
        }
        Ok(done)
    }

    fn is_short_of_memory(&self) -> bool {
        self.hashlife().is_some_and(HashLife::is_short_of_memory)
    }

    fn tree(&self) -> Option<&Quadtree> {
        Some(&self.tree)
    }
}
