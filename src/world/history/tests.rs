//! Edits are judged by a map of cells, and rewinding by the reference engine going straight on.

use std::sync::{Arc, LazyLock};

use super::*;
use crate::engine::gpu::device::Gpu;
use crate::geometry::{point, rectangle_at};
use crate::pattern::clip::{PasteMode, Transform};
use crate::pattern::soup::Soup;
use crate::{EngineKind, Pattern, WorldBuilder};
use EngineKind::{Auto, Cpu, HashLife, Reference};

type Cells = BTreeMap<[i64; 2], u32>;

const ROOMY: u64 = 1 << 28;

static GPU: LazyLock<Arc<Gpu>> = LazyLock::new(|| Gpu::open_headless(None).unwrap());

fn builder(engine: EngineKind, rule: &str, grid: &str) -> WorldBuilder {
    let mut builder =
        World::builder().engine(engine).rule(rule.parse().unwrap()).grid(grid).unwrap();
    builder.options.gpu = Some(Arc::clone(&GPU));
    builder
}

fn history_of(builder: &WorldBuilder, cap_bytes: u64) -> History<'static> {
    let start = builder.spec.resolve().unwrap();
    let world = builder.build_from(&start).unwrap();
    History::new(world.into(), start, cap_bytes, HistoryPolicy::Rewind)
}

impl History<'_> {
    fn finish(&mut self, start_seek: impl FnOnce(&mut Self)) -> String {
        start_seek(self);
        while self.goal().is_some() {
            self.seek_some().unwrap();
        }
        self.world.hash().unwrap()
    }

    fn visit(&mut self, generation: u64) -> String {
        self.finish(|history| history.go_to(&generation.into()))
    }

    fn edit(&mut self, edit: Edit) {
        self.mark();
        self.change(Change::Edit(edit)).unwrap();
    }

    /// These worlds are so quick that they would never get one.
    fn ask_for_a_snapshot(&mut self) {
        let now = self.now();
        self.snapshots.note_work(&self.world, [&now; 2], Instant::now() - Duration::from_secs(10));
    }

    fn paste(&mut self, pattern: &Pattern, x: i64, y: i64) -> Result<Vec<String>> {
        let clip = Arc::new(self.world.clip_of(pattern)?);
        self.mark();
        self.change(Change::Edit(Edit::Paste {
            clip,
            corner: point(x, y),
            mode: PasteMode::Or,
            lifted: None,
        }))
    }

    fn cells(&self) -> Cells {
        let [left, top] = self
            .world
            .bounds()
            .unwrap()
            .unwrap_or_default()
            .map(|at| i64::try_from(at.start).unwrap());
        let state = |x: i64, y: i64| ([x, y], self.world.state(x, y).unwrap());
        self.world.to_pattern().unwrap().cells().map(|(x, y)| state(left + x, top + y)).collect()
    }
}

fn dot(x: i64, y: i64, width: u32, state: u32) -> Edit {
    Edit::Stroke { from: point(x, y), to: point(x, y), width, state }
}

#[test]
fn rewinding_replays_edits_on_every_engine_rule_and_grid() {
    let worlds = [
        (Cpu, "Life", "T200,70"),
        (EngineKind::Gpu, "Life", "T200,70"),
        (HashLife, "Life", "T128,64"),
        (Auto, "Life", "T0,0"),
        (Cpu, "StarWars", "T0,0"),
        (EngineKind::Gpu, "Life", "T0,0"),
        (HashLife, "WireWorld", "T0,0"),
        (Cpu, "Life", "T0,40"),
        (Reference, "B2/S34H", "P50,40"),
        (Cpu, "B0123478/S0123467", "K60*,40"),
        (Cpu, "Bugs", "T90+3,60"),
        (Cpu, "Rainbow", "S50"),
        (Cpu, "313", "C50,40"),
    ];
    let glider = Pattern::named("glider").unwrap();
    for (engine, rule, grid) in worlds {
        let [mut history, straight] = [engine, Reference].map(|engine| {
            let mut builder = builder(engine, rule, grid);
            (builder.spec.seed, builder.spec.density) = (Some(3), Some(0.4));
            if grid == "T0,0" {
                builder = builder.size(40, 30).topology(crate::Topology::Infinite);
            }
            history_of(&builder, ROOMY)
        });
        let (mut straight, mut hashes) = (straight.world, Vec::new());
        for generation in 0..=30 {
            if generation % 7 == 2 {
                history.visit(generation);
                history.paste(&glider, generation as i64 - 20, 3).unwrap();
                straight.place(&glider, generation as i64 - 20, 3).unwrap();
            } else if generation % 8 == 5 {
                history.visit(generation);
                history.ask_for_a_snapshot();
            }
            hashes.push(straight.hash().unwrap());
            straight.advance(1).unwrap();
        }
        assert!(history.snapshots.bytes() > 0);
        for generation in [29, 28, 13, 12, 30, 0, 22, 9, 8, 9, 10, 1, 16, 30] {
            if let (9, Some(_)) = (generation, history.world.cells.bookmark()) {
                // The copies must do without the bookmarks.
                history.world.cells.tree_to_edit().unwrap().collect_garbage();
            }
            assert_eq!(
                history.visit(generation),
                hashes[generation as usize],
                "{engine} {rule}:{grid} {generation}"
            );
        }
        history.visit(0);
        while history.world.generation() < 30 {
            history.advance_some(&1_u8.into(), 0.0, None).unwrap();
            assert_eq!(history.world.hash().unwrap(), hashes[history.world.generation() as usize]);
        }
    }
}

#[test]
fn edits_go_across_the_seam_and_are_undone_and_redone() {
    let wrapped = |cells: &[([i64; 2], u32)]| -> Cells {
        cells
            .iter()
            .map(|&([x, y], state)| {
                ([(x + 256).rem_euclid(512) - 256, (y + 16).rem_euclid(32) - 16], state)
            })
            .collect()
    };
    // With no room for patches, undo must replay.
    for (engine, cap_bytes) in
        [(Cpu, ROOMY), (EngineKind::Gpu, ROOMY), (HashLife, ROOMY), (Reference, 0)]
    {
        let mut history = history_of(&builder(engine, "WireWorld", "T512,32"), cap_bytes);
        let mut stages = vec![Cells::new()];
        let mut expect = |history: &History, cells: &[([i64; 2], u32)]| {
            assert_eq!(history.cells(), wrapped(cells), "{engine}, edit {}", stages.len());
            stages.push(wrapped(cells));
        };
        history.paste(&"x = 3, y = 2, rule = WireWorld\nABC$A!".parse().unwrap(), 254, 15).unwrap();
        expect(&history, &[([254, 15], 1), ([255, 15], 2), ([256, 15], 3), ([254, 16], 1)]);

        let lifted = rectangle_at(&point(254, 15), [3, 2]);
        let clip = history.world.copy(&lifted).unwrap();
        assert_eq!(
            history.world.rle_of(&clip).unwrap(),
            "x = 3, y = 2, rule = WireWorld\nABC$A!\n"
        );
        let (clip, corner) = (Arc::new(clip.transformed(Transform::Clockwise)), point(255, 14));
        history.edit(Edit::Paste { clip, corner, mode: PasteMode::Or, lifted: Some(lifted) });
        expect(&history, &[([255, 14], 1), ([256, 14], 1), ([256, 15], 2), ([256, 16], 3)]);

        history.edit(Edit::Stroke { from: point(257, 14), to: point(254, 14), width: 1, state: 0 });
        expect(&history, &[([256, 15], 2), ([256, 16], 3)]);

        history.edit(dot(-257, 0, 3, 2));
        let mut cells: Vec<_> = (0..9).map(|at| ([-258 + at % 3, at / 3 - 1], 2)).collect();
        cells.extend([([256, 15], 2), ([256, 16], 3)]);
        expect(&history, &cells);

        history.edit(Edit::Fill(rectangle_at(&point(255, 0), [2, 16]), Soup::EMPTY));
        cells.retain(|&([x, y], _)| x == -258 || y == -1 || y == 16);
        expect(&history, &cells);

        for stage in stages.iter().rev().skip(1) {
            history.finish(History::undo);
            assert_eq!(history.cells(), *stage, "{engine}");
        }
        assert!(history.undo_target().is_none());
        for stage in &stages[1..] {
            history.finish(History::redo);
            assert_eq!(history.cells(), *stage, "{engine}");
        }
        assert!(history.redo_target().is_none());
    }
}

#[test]
fn a_paste_follows_a_twisted_edge_and_is_refused_at_a_dead_one() {
    let row: Pattern = "3o!".parse().unwrap();
    let mut klein = history_of(&builder(Cpu, "Life", "K10,10*"), ROOMY);
    klein.paste(&row, 3, -4).unwrap();
    assert!(klein.cells().into_keys().eq([[-5, 3], [3, -4], [4, -4]]));
    let mut bounded = history_of(&builder(Cpu, "Life", "P10,10"), ROOMY);
    assert!(bounded.paste(&row, 3, 0).unwrap_err().to_string().contains("stick out"));
    assert!(
        bounded.paste(&"11o!".parse().unwrap(), -5, 0).unwrap_err().to_string().contains("11x1")
    );
    assert!(bounded.cells().is_empty() && bounded.undo_target().is_none());
}

#[test]
fn a_selection_may_be_as_large_as_its_cells_are_far_apart() {
    let mut history = history_of(&builder(Auto, "Life", "T0,0"), ROOMY);
    let far = 1_000_000_000;
    [[0, 0], [far, 5], [7, far]].into_iter().for_each(|[x, y]| history.edit(dot(x, y, 1, 1)));
    let all = history.world.bounds().unwrap().unwrap();
    let clip = Arc::new(history.world.copy(&all).unwrap().transformed(Transform::LeftToRight));
    history.edit(Edit::Paste { clip, corner: point(0, 0), mode: PasteMode::Or, lifted: Some(all) });
    assert!(history.cells().into_keys().eq([[0, 5], [far - 7, far], [far, 0]]));
}

#[test]
fn an_edit_on_a_large_grid_writes_only_its_own_cells() {
    let mut history = history_of(&builder(EngineKind::Gpu, "Life", "T8192,8192"), ROOMY);
    history.edit(dot(4095, 100, 8, 1));
    let written = history.records.values().map(|record| record.patch.bytes()).sum::<u64>();
    assert!((1..500).contains(&written), "{written}");
    // Eight cells across is 64, less three in each corner.
    assert_eq!(history.world.population().unwrap(), 52);
}

#[test]
fn what_was_undone_stays_so_and_a_reset_keeps_what_was_drawn_before_the_first_step() {
    let mut history = history_of(&builder(Cpu, "B/S012345678", "T20,20"), ROOMY);
    let population =
        |history: &History| (history.world.generation(), history.world.population().unwrap());
    history.edit(dot(0, 0, 1, 1));
    history.visit(5);
    history.edit(dot(3, 3, 1, 1));
    history.finish(History::undo);
    history.visit(4);
    history.visit(6);
    assert_eq!(population(&history), (6, 1));
    history.edit(dot(5, 5, 1, 1));
    history.finish(History::reset);
    assert_eq!(population(&history), (0, 1));
    history.visit(9);
    assert_eq!(population(&history), (9, 1));
}

#[test]
fn undo_does_not_resume_a_cancelled_seek() {
    let mut history = history_of(&builder(Cpu, "Life", "T20,20"), ROOMY);
    history.go_to(&1000_u32.into());
    history.mark();
    history.cancel_seek();
    assert!(history.redo_target().is_none());
    history.edit(dot(0, 0, 2, 1));
    history.finish(History::undo);
    assert_eq!((history.world.generation(), history.cells().len()), (0, 0));
}

#[test]
fn a_new_rule_grid_or_world_is_undone_like_an_edit() {
    let mut history = history_of(&builder(Cpu, "StarWars", "T40,40"), ROOMY);
    [(0, 1), (2, 3), (15, 2)].into_iter().for_each(|(x, state)| history.edit(dot(x, 0, 1, state)));
    let (before, small) = (history.cells(), Grid::new(10, 10, crate::Topology::Bounded).unwrap());
    history.mark();
    let notes = history.change(Change::Convert(Rule::default(), small)).unwrap();
    assert!(notes[0].starts_with("1 of the 3 cells"), "{notes:?}");
    assert_eq!(history.cells(), Cells::from([([0, 0], 1), ([2, 0], 1)]));
    history.mark();
    history.change(Change::Begin(history.world.empty_start().into())).unwrap();
    assert!(history.cells().is_empty());
    history.finish(History::undo);
    history.finish(History::undo);
    assert_eq!(
        (history.cells(), history.world.width(), history.world.rule.states()),
        (before, 40, 4)
    );
    history.finish(History::redo);
    assert_eq!((history.cells().len(), history.world.width()), (2, 10));
}

#[test]
fn history_stays_within_its_cap_and_still_reaches_the_start() {
    const CAP_BYTES: u64 = 100_000;
    let mut builder = builder(Cpu, "Life", "T256,256");
    builder.spec.seed = Some(1);
    let mut history = history_of(&builder, CAP_BYTES);
    let bytes = |history: &History| history.record_bytes + history.snapshots.bytes();
    for generation in 1..=100 {
        history.ask_for_a_snapshot();
        history.visit(generation);
        assert!(bytes(&history) <= CAP_BYTES);
    }
    assert!(
        bytes(&history) > CAP_BYTES / 2
            && history.snapshots.latest(&history.now()).generation == 99_u8.into()
    );
    let mut straight = builder.engine(Reference).build().unwrap();
    straight.advance(3).unwrap();
    assert_eq!(history.visit(3), straight.hash().unwrap());

    // Only edits that do not fit make it forget.
    for generation in 4..100 {
        history.ask_for_a_snapshot();
        history.visit(generation);
        history.paste(&Pattern::named("pulsar").unwrap(), 0, 0).unwrap();
        assert!(bytes(&history) <= CAP_BYTES);
    }
    let last = history.world.hash().unwrap();
    history.finish(History::reset);
    assert!((4..99).contains(&history.world.generation()));
    while history.redo_target().is_some() {
        history.finish(History::redo);
    }
    assert_eq!(history.world.hash().unwrap(), last);
}

#[test]
fn rewinding_replays_edits_among_sparse_tiles() {
    let glider = Pattern::named("glider").unwrap();
    for rule in ["Rainbow", "B013568/S01"] {
        // The reference has only the near cells, and the far ones are a copy of them.
        let mut history = history_of(&builder(Auto, rule, "T0,0"), ROOMY);
        let (mut straight, mut hashes) =
            (builder(Reference, rule, "T0,0").build().unwrap(), Vec::new());
        let far = point(1 << 40, -(1 << 30));
        for generation in 0..=20 {
            if generation % 7 == 0 {
                history.visit(generation);
                for [x, y] in [[0, 0], [1 << 40, -(1 << 30)]] {
                    history.paste(&glider, x + generation as i64 - 5, y).unwrap();
                }
                straight.place(&glider, generation as i64 - 5, 0).unwrap();
            } else if generation % 8 == 5 {
                history.visit(generation);
                history.ask_for_a_snapshot();
            }
            let near = straight.cells.hash().unwrap();
            hashes.push((near + near.moved_far(&far)).to_string());
            straight.advance(1).unwrap();
        }
        for generation in [19, 18, 13, 20, 0, 6, 5, 7, 15] {
            if generation == 6 {
                history.world.cells.tree_to_edit().unwrap().collect_garbage();
            }
            assert_eq!(
                history.visit(generation),
                hashes[generation as usize],
                "{rule} {generation}"
            );
        }
    }
}

#[test]
fn each_paste_mode_combines_the_states_as_it_says() {
    let under: Pattern = "x = 9, y = 1, rule = WireWorld\n3A3B3.$9C!".parse().unwrap();
    let over: Pattern = "x = 9, y = 1, rule = WireWorld\nAB.AB.AB!".parse().unwrap();
    for (mode, expected) in [
        (PasteMode::Or, [1, 2, 1, 1, 2, 2, 1, 2, 0]),
        (PasteMode::Copy, [1, 2, 0, 1, 2, 0, 1, 2, 0]),
        (PasteMode::Xor, [0, 2, 1, 1, 0, 2, 1, 2, 0]),
        (PasteMode::And, [1, 0, 0, 0, 2, 0, 0, 0, 0]),
    ] {
        // On the torus, the paste lies across the seam.
        for (engine, grid) in [(Cpu, "T20,10"), (HashLife, "T0,0")] {
            let mut history = history_of(&builder(engine, "WireWorld", grid), ROOMY);
            history.paste(&under, 6, 0).unwrap();
            let (clip, before) = (Arc::new(history.world.clip_of(&over).unwrap()), history.cells());
            history.edit(Edit::Paste { clip, corner: point(6, 0), mode, lifted: None });
            let row = |y| std::array::from_fn(|x| history.world.state(6 + x as i64, y).unwrap());
            assert_eq!([row(0), row(1)], [expected, [3; 9]], "{mode:?} on {grid}");
            history.finish(History::undo);
            assert_eq!(history.cells(), before);
        }
    }
}

#[test]
fn the_outside_advances_alone_and_is_replayed() {
    let (acorn, glider) = (Pattern::named("acorn").unwrap(), Pattern::named("glider").unwrap());
    let worlds =
        [(Cpu, "T64,64"), (EngineKind::Gpu, "T128,64"), (HashLife, "T0,0"), (Auto, "T0,0")];
    for (engine, grid) in worlds {
        let mut history = history_of(&builder(engine, "Life", grid), ROOMY);
        history.paste(&acorn, -12, 0).unwrap();
        history.visit(4);
        history.paste(&glider, 10, 10).unwrap();
        (0..3)
            .for_each(|_| history.edit(Edit::AdvanceOutside(rectangle_at(&point(10, 10), [3, 3]))));
        assert_eq!(history.world.generation(), 4);
        let mut expected = builder(Reference, "Life", grid).build().unwrap();
        expected.place(&acorn, -12, 0).unwrap();
        expected.advance(4 + 3).unwrap();
        expected.place(&glider, 10, 10).unwrap();
        expected.advance(9).unwrap();
        for _ in 0..2 {
            assert_eq!(history.visit(13), expected.hash().unwrap(), "{engine}");
            history.visit(0);
        }
    }
}

#[cfg(feature = "window")]
#[test]
fn an_edit_that_is_interrupted_leaves_the_cells_as_they_were() {
    // With little memory, there is no patch to take it back with.
    for cap_bytes in [ROOMY, 1 << 16] {
        let interrupt = crate::Interrupt::new();
        let mut history =
            history_of(&builder(Cpu, "Life", "T16384,16384").interrupt(&interrupt), cap_bytes);
        history.edit(dot(0, 0, 5, 1));
        let (before, remote) = (history.world.hash().unwrap(), interrupt.clone());
        interrupt.reset();
        let watcher = std::thread::spawn(move || {
            while remote.progress().is_none_or(|done| done < 0.01) {
                std::thread::yield_now();
            }
            remote.trigger();
        });
        let all = rectangle_at(&point(-8192, -8192), [16384; 2]);
        let outcome = history.change(Change::Edit(Edit::Fill(all, Soup::new(0.5, 1).unwrap())));
        watcher.join().unwrap();
        assert!(matches!(outcome, Err(Error::Interrupted)));
        interrupt.reset();
        assert_eq!(history.finish(|_| {}), before);
    }
}
