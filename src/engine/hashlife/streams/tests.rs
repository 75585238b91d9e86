//! Jumps with layers, checked against `bgolly` and the reference engine.

use std::collections::BTreeSet;
use std::process::Command;
use std::time::Duration;

use num_bigint::BigUint;

use super::*;
use crate::engine::cpu::CpuOptions;
use crate::engine::hashlife::HashLife;
use crate::geometry::{Grid, Point, Topology};
use crate::pattern::bitmap::Bitmap;
use crate::pattern::quadtree::leaf::LEAF_LEVEL;
use crate::pattern::quadtree::store::EntryKind;
use crate::platform::Instant;
use crate::{EngineKind, Pattern, Rule, World};

type Cells = BTreeSet<[i64; 2]>;

const ROOMY: u64 = 1 << 30;

/// A spaceship, and the signs of its direction.
struct Ship(Vec<[i64; 2]>, [i64; 2]);

/// One for each backward velocity, flying the other way.
fn forward_ships() -> [Ship; 4] {
    let glider = [[1, 0], [2, 1], [0, 2], [1, 2], [2, 2]];
    let lwss = [[0, 0], [3, 0], [4, 1], [0, 2], [4, 2], [1, 3], [2, 3], [3, 3], [4, 3]];
    [
        Ship(glider.into(), [1, 1]),
        Ship(glider.map(|[x, y]| [-x, y]).into(), [-1, 1]),
        Ship(lwss.into(), [1, 0]),
        Ship(lwss.map(|[x, y]| [y, x]).into(), [0, 1]),
    ]
}

impl Ship {
    /// Ships at irregular distances, from `first` cells behind (0, 0) to `last`.
    fn stream(&self, first: i64, last: i64, seed: i64) -> Cells {
        let next = |&behind: &i64| Some(behind + 12 + (behind * behind + seed) % 101 % 37);
        let places = std::iter::successors(Some(first), next).take_while(|&behind| behind <= last);
        places.flat_map(|behind| moved(self.0.clone(), self.1.map(|sign| -sign * behind))).collect()
    }

    /// Two streams that fly towards (0, 0) from opposite sides, on lanes that are `gap` apart.
    fn encounter(&self, first: i64, last: i64, gap: i64) -> Cells {
        let sideways = if self.1[1] == 0 { [0, gap] } else { [gap, 0] };
        let backward = moved(turned(self.stream(first, last, gap + 1)), sideways);
        self.stream(first, last, gap).into_iter().chain(backward).collect()
    }
}

fn moved(cells: impl IntoIterator<Item = [i64; 2]>, [dx, dy]: [i64; 2]) -> Cells {
    cells.into_iter().map(|[x, y]| [x + dx, y + dy]).collect()
}

fn turned(cells: impl IntoIterator<Item = [i64; 2]>) -> Cells {
    cells.into_iter().map(|[x, y]| [-x, -y]).collect()
}

fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().map(<[i64; 2]>::from).collect()
}

/// Moves the corner of the bounding box to (0, 0).
fn normalised(cells: Cells) -> Cells {
    let corner = [0, 1].map(|axis| -cells.iter().map(|cell| cell[axis]).min().unwrap());
    moved(cells, corner)
}

fn by_bgolly(cells: &Cells, generations: u64) -> Cells {
    let folder = tempfile::tempdir().unwrap();
    let mut world =
        World::builder().engine(EngineKind::HashLife).grid("T0,0").unwrap().build().unwrap();
    cells.iter().for_each(|&[x, y]| world.set_cell(x, y, true).unwrap());
    world.save(folder.path().join("start.mc")).unwrap();
    let arguments =
        format!("-a HashLife -q -q -i {generations} -m {generations} -o end.rle start.mc");
    let output = Command::new("bgolly").args(arguments.split(' ')).current_dir(&folder).output();
    assert!(output.expect("the golly package is installed").status.success());
    normalised(cells_of(&Pattern::open(folder.path().join("end.rle")).unwrap()))
}

struct Run {
    tree: Quadtree,
    engine: HashLife,
}

impl Run {
    /// Its first jump is long enough for layers.
    fn new(grid: Grid, cells: &Cells, threads: usize, cap_bytes: u64) -> Self {
        let options = CpuOptions { threads: Some(threads), ..CpuOptions::default() };
        let mut engine = HashLife::new(grid, &Rule::default(), options, false);
        engine.stream_selector = Some(StreamSelector::forced());
        engine.controller.exponent = SORT_LEVEL - 2;
        let mut run = Self { tree: Quadtree::new(1, cap_bytes, [0, 0]).unwrap(), engine };
        run.add(cells);
        run
    }

    fn add(&mut self, cells: &Cells) {
        let mut dot = Bitmap::new(1, 1, 1);
        dot.set(0, 0, 1);
        cells.iter().for_each(|cell| self.tree.write(&cell.map(Into::into), &dot).unwrap());
        self.tree.shrink().unwrap();
    }

    fn advance(&mut self, generations: u64) {
        let mut left = BigUint::from(generations);
        while left != BigUint::ZERO {
            left -= self.engine.advance_some(&mut self.tree, &left).unwrap();
        }
    }

    fn cells(&self) -> Cells {
        const REACH: i64 = 1 << 20;
        let corner: Point = [-REACH; 2].map(Into::into);
        let strips = self.tree.strips(&corner, [2 * REACH; 2]);
        let cells =
            |strip: Vec<_>| self.tree.cells_of(&strip).map(|(at, _)| at.into()).collect::<Cells>();
        moved(strips.flat_map(cells), [-REACH; 2])
    }

    fn passed_pairs(&self) -> u64 {
        self.engine.streams_for(SORT_LEVEL).map_or(0, |streams| streams.passed.load(Relaxed))
    }
}

#[test]
fn streams_pass_or_collide_as_in_golly() {
    for (ship, threads) in forward_ships().iter().zip([1, 2, 3, 4]) {
        // They are sorted into layers before they meet, head on, grazing or not at all.
        let gaps = (-14..=14).chain([65]);
        let cells: Cells = gaps
            .flat_map(|gap| moved(ship.encounter(600, 700, gap), [5001 * gap, 15_003 * gap]))
            .collect();
        let mut run = Run::new(Grid::PLANE, &cells, threads, ROOMY);
        run.advance(4096);
        assert!(run.passed_pairs() > 100, "{:?}", ship.1);
        assert!(normalised(run.cells()) == by_bgolly(&cells, 4096), "{:?}", ship.1);
    }
}

#[test]
fn layers_that_are_proved_apart_have_separate_futures() {
    const LEVEL: u32 = LEAF_LEVEL + 3;
    let future = |cells: &Cells| -> Cells {
        let mut world =
            World::builder().engine(EngineKind::Reference).size(64, 64).build().unwrap();
        cells.iter().for_each(|&[x, y]| world.set_cell(x, y, true).unwrap());
        world.advance(32).unwrap();
        let all = (-32..32).flat_map(|x| (-32..32).map(move |y| [x, y]));
        all.filter(|&[x, y]| world.cell(x, y).unwrap()).collect()
    };
    for (ship, velocity) in forward_ships().iter().zip(Velocity::BACKWARD) {
        let (mut proofs, mut collisions) = (0, 0);
        for (gap, distance) in (-16..=16).map(|gap| (gap, 6 + (gap & 1))) {
            let forward = ship.stream(distance, distance, 0);
            let both = ship.encounter(distance, distance, gap);
            let backward = &both - &forward;
            let mut run = Run::new(Grid::PLANE, &Cells::new(), 1, ROOMY);
            let layers = [&forward, &backward].map(|cells| {
                run.tree.clear();
                run.add(cells);
                (run.tree.level..LEVEL).for_each(|_| run.tree.expand().unwrap());
                run.tree.root
            });
            let jump = run.engine.slice(&mut run.tree.store, 0, far_deadline());
            let proof = jump.passing_velocity(layers, LEVEL, &Velocity::BACKWARD).ok().unwrap();
            let collides = future(&both) != &future(&forward) | &future(&backward);
            assert!(proof.is_none() || proof == Some(velocity) && !collides, "{velocity:?} {gap}");
            proofs += u32::from(proof.is_some());
            collisions += u32::from(collides);
        }
        assert!(proofs >= 8 && collisions >= 8, "{velocity:?}: {proofs}, {collisions}");
    }
}

#[test]
fn new_gliders_change_layers_and_an_edit_is_seen() {
    let [glider, ..] = forward_ships();
    let gun = turned(cells_of(&Pattern::named("gosper-gun").unwrap()));
    let mut cells = &moved(gun, [900, 800]) | &glider.stream(0, 3000, 0);
    let mut run = Run::new(Grid::PLANE, &cells, 2, ROOMY);
    run.advance(8192);
    assert!(run.passed_pairs() > 100);
    assert!(normalised(run.cells()) == by_bgolly(&cells, 8192));

    let block = moved([[0, 0], [1, 0], [0, 1], [1, 1]], [2400, 2400]);
    cells = &run.cells() | &block;
    run.add(&block);
    run.advance(4096 + 3);
    assert!(normalised(run.cells()) == by_bgolly(&cells, 4096 + 3));
}

#[test]
fn layers_outlast_garbage_collection() {
    let [glider, ..] = forward_ships();
    let crash = moved(glider.encounter(1500, 1600, 3), [9000, 0]);
    let cells = &glider.encounter(20, 6000, 40) | &crash;
    let expected = by_bgolly(&cells, 16_384);
    let mut collections = 0;
    // Under the smallest caps, jumps become too short for layers on the way.
    for (threads, kibibytes) in [(1, 500), (3, 700), (1, 1000), (3, 1400), (1, 2000), (3, 2800)] {
        let mut run = Run::new(Grid::PLANE, &cells, threads, kibibytes << 10);
        let mut left = BigUint::from(16_384_u32);
        while left != BigUint::ZERO {
            let edition = run.tree.store.edition();
            left -= run.engine.advance_some(&mut run.tree, &left).unwrap();
            let has_layers = run.engine.layers.as_ref().and_then(|layers| layers.of(&run.tree));
            let has_both = has_layers.is_some_and(|layers| !layers.contains(&EMPTY));
            collections += u32::from(run.tree.store.edition() != edition && has_both);
        }
        assert!(normalised(run.cells()) == expected, "{kibibytes} KiB");
    }
    assert!(collections > 0);
}

#[test]
fn streams_circle_a_torus() {
    const SIDE: u64 = 2048;
    let [glider, ..] = forward_ships();
    let cells = moved(glider.encounter(20, 900, 30), [1000, 1000]);
    let mut run = Run::new(Grid::new(SIDE, SIDE, Topology::Torus).unwrap(), &cells, 2, ROOMY);
    run.advance(2 * SIDE);
    let halfway = |cell: &[i64; 2]| cell.map(|at| (at + SIDE as i64 / 2) % SIDE as i64);
    assert!(run.cells() == cells.iter().map(halfway).collect());
    assert!(run.passed_pairs() > 0);
}

fn far_deadline() -> Instant {
    Instant::now() + Duration::from_secs(3600)
}

#[test]
fn layers_are_chosen_for_passing_streams_alone() {
    let is_chosen = |cells: Cells| {
        let mut run = Run::new(Grid::PLANE, &cells, 1, ROOMY);
        run.engine.stream_selector = None;
        run.advance(1024);
        let store = &mut run.tree.store;
        // Sampling would stop at a full store.
        store.grow(EntryKind::Node).and(store.grow(EntryKind::Leaf)).unwrap();
        let samples = samples(store);
        let found = run.engine.slice(store, SORT_LEVEL, far_deadline()).find_streams(&samples);
        let mut selector = StreamSelector::new();
        selector.record_samples(&found, Duration::ZERO);
        selector.streams_for(SORT_LEVEL).map(|streams| streams.velocities.clone())
    };
    for (ship, velocity) in forward_ships().iter().zip(Velocity::BACKWARD) {
        assert_eq!(is_chosen(ship.encounter(-3000, 3000, 30)), Some(vec![velocity]));
        let stream = ship.stream(-3000, 3000, 0);
        assert_eq!(is_chosen(&stream | &moved(stream.clone(), [30, 70])), None);
    }
    assert_eq!(is_chosen(cells_of(&Pattern::named("acorn").unwrap())), None);
}

#[test]
fn layers_are_given_up_when_nothing_passes() {
    for (passed, is_kept) in [(1 << 18, true), (100, false)] {
        let mut selector = StreamSelector::forced();
        let streams = selector.streams_for(SORT_LEVEL).unwrap();
        streams.stepped.store(1 << 20, Relaxed);
        streams.passed.store(passed, Relaxed);
        selector.record_slice(Duration::ZERO);
        assert_eq!(selector.streams_for(SORT_LEVEL).is_some(), is_kept);
    }
}
