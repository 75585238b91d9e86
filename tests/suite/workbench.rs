//! Whole jobs of a Golly user, done in a real window with the keyboard and the mouse alone.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;

use itertools::iproduct;
use toruslife::{EngineKind, Pattern, Topology, World};

use crate::desktop::Desktop;
use crate::support::{Sandbox, eventually, reference_soup};

/// The middle of a cell, in the window with the panel, if that shows 120x80 cells whole.
fn pixel_of(x: i64, y: i64) -> [u32; 2] {
    [(484 + 8 * x) as u32, (353 + 8 * y) as u32]
}

fn open_bench(patterns: &str) -> Desktop {
    let desktop =
        Desktop::open_with_panel(&format!("{patterns} --size 120x80 --topology bounded --paused"));
    desktop.xdotool("key w");
    desktop.wait_until_asleep();
    desktop
}

fn on_the_bench(pattern: &Pattern, generations: u64) -> Pattern {
    let builder = World::builder().size(120, 80).topology(Topology::Bounded);
    let mut world = builder.pattern(pattern).engine(EngineKind::Reference).build().unwrap();
    world.advance(generations).unwrap();
    world.to_pattern().unwrap()
}

fn named(name: &str) -> Pattern {
    Pattern::named(name).unwrap()
}

impl Desktop {
    fn point_at(&self, x: i64, y: i64) {
        let [x, y] = pixel_of(x, y);
        self.xdotool(&format!("mousemove {x} {y}"));
    }

    fn run_command(&self, words: &str) {
        self.xdotool("key ctrl+p");
        self.enter(words);
    }

    fn go_to(&self, generation: u64) {
        self.xdotool("key g");
        self.enter(&generation.to_string());
    }

    fn wait_for_clipboard(&self, text: &str) {
        eventually(text, || self.clipboard().contains(text).then_some(()));
    }

    /// The cells of the bench whose middle has the violet of the preview.
    fn previewed_cells(&self) -> BTreeSet<(i64, i64)> {
        let in_row = |y: i64| {
            let row = self.pixel_row(pixel_of(0, y)[1]);
            let is_violet = move |&x: &i64| {
                let [red, green, blue] = row[pixel_of(x, y)[0] as usize].map(i32::from);
                blue > green + 30 && red > 100
            };
            (-60..60).filter(is_violet).map(move |x| (x, y))
        };
        (-40..35).flat_map(in_row).collect()
    }
}

#[test]
fn two_gliders_collide_into_a_block_after_one_is_nudged() {
    let (first, second) = (named("glider").shifted(-10, -10), named("glider").flipped_left_right());
    let [left, top] = second.bounds().unwrap().map(|cells| i64::try_from(cells.start).unwrap());
    let outcome =
        |x: i64, y: i64| on_the_bench(&(&first | &second.shifted(x - left, y - top)), 100);
    let is_a_block = |x: i64, y: i64| outcome(x, y).cells().eq(named("block").cells());
    let (x, y) =
        iproduct!(0..4, -13..-6).find(|&(x, y)| is_a_block(x, y) && !is_a_block(x, y + 1)).unwrap();

    let desktop = open_bench("glider,-10,-10");
    desktop.point_at(x, y + 1);
    desktop.run_command("glider");
    desktop.xdotool("key x click 1");
    desktop.go_to(100);
    desktop
        .wait_for_title(&format!("generation 100, population {}", outcome(x, y + 1).population()));

    let ([left, top], [right, bottom]) = (pixel_of(x - 1, y - 1), pixel_of(x + 5, y + 5));
    desktop.xdotool(&format!(
        "key r F4 mousemove {left} {top} mousedown 1 mousemove {right} {bottom} mouseup 1"
    ));
    desktop.xdotool("key ctrl+Up");
    desktop.go_to(100);
    desktop.wait_for_title("generation 100, population 4");
    desktop.xdotool("key a ctrl+c");
    desktop.wait_for_clipboard("\n2o$2o!");
}

#[test]
fn an_eater_is_put_on_the_stream_of_a_gun_with_the_preview() {
    let (desktop, gun) = (open_bench("gosper-gun,-50,-35"), named("gosper-gun").shifted(-50, -35));
    let (mut x, y) = (-8, -12);
    desktop.point_at(x, y);
    desktop.run_command("eater");
    desktop.xdotool("key Prior");
    // The user nudges the eater until the preview shows it whole, and nothing beyond it.
    let built = loop {
        let (eater, covered) = (named("eater").shifted(x, y), |cell: &(i64, i64)| {
            (x..x + 4).contains(&cell.0) && (y..y + 4).contains(&cell.1)
        });
        let future = on_the_bench(&(&gun | &eater), 240);
        let mut expected = BTreeSet::from_iter(future.to_cells().unwrap());
        expected.retain(|cell| !covered(cell) && cell.1 < 35);
        eventually("the preview", || {
            desktop
                .previewed_cells()
                .into_iter()
                .filter(|cell| !covered(cell))
                .eq(expected.clone())
                .then_some(())
        });
        if expected.iter().all(|cell| cell.1 < y) && &future & &eater == eater {
            break &gun | &eater;
        }
        assert!(x > -20, "the eater has crossed the stream");
        desktop.xdotool("key Left");
        x -= 1;
    };
    assert!(x < -8);
    desktop.xdotool("key Return");
    let population = on_the_bench(&built, 240).population();
    for generation in [240, 960] {
        desktop.go_to(generation);
        desktop.wait_for_title(&format!("generation {generation}, population {population}"));
    }
}

#[test]
fn a_pasted_loafer_is_identified_and_stands_still_in_the_view() {
    let [patterns_page, search, picture] = [[1081, 155], [1100, 197], [990, 365]];
    let [identify_page, identify, lock, copy_code] =
        [[1232, 155], [1043, 197], [1196, 197], [1043, 226]];
    let desktop = Desktop::open_with_panel("--seed 1 --paused --no-grid-lines");
    desktop.xdotool("key ctrl+n");
    desktop.wait_for_title("population 0");
    desktop.wait_until_asleep();
    [patterns_page, search].into_iter().for_each(|place| desktop.click(place));
    desktop.enter("loafer");
    desktop.wait_until_asleep();
    [picture, [200, 200]].into_iter().for_each(|place| desktop.click(place));
    desktop.wait_for_title("population 21");
    [identify_page, identify].into_iter().for_each(|place| desktop.click(place));
    desktop.wait_until_asleep();
    desktop.click(copy_code);
    desktop.wait_for_clipboard("xq7_3nw17862z6952");

    desktop.click(lock);
    let in_the_view = || Vec::from_iter(desktop.lit_pixels().into_iter().filter(|&(x, _)| x < 960));
    let before = eventually("the ship in the middle", || {
        let lit = in_the_view();
        (lit.len() == 21 * 12 * 12 && lit.iter().all(|&(x, _)| x.abs_diff(480) < 70)).then_some(lit)
    });
    // A whole number of periods, which no finite view could hold.
    desktop.go_to(7_000_000);
    desktop.wait_for_title("generation 7,000,000, population 21");
    desktop.wait_until_asleep();
    assert_eq!(in_the_view(), before);
}

#[test]
fn one_soup_runs_under_life_and_highlife_side_by_side() {
    let desktop = Desktop::open_with_panel("--size 200 --topology bounded --seed 1 --paused");
    desktop.xdotool("key backslash u");
    desktop.enter("HighLife");
    desktop.xdotool("key w Return sleep 1 key Return");
    let generation = eventually("a pause", || {
        let title = desktop.xdotool("getwindowname WINDOW");
        let (_, rest) = title.split_once("B36/S23, paused at generation ")?;
        rest.split_once(", ")?.0.parse::<u64>().ok().filter(|&generation| generation > 0)
    });
    let expected = ["B3/S23", "B36/S23"].map(|rule| {
        let mut world = reference_soup(rule, "P200,200", 0.5, 1);
        world.advance(generation).unwrap();
        // Each pane shows the cells at 2 pixels, around row 364.
        world
            .to_pattern()
            .unwrap()
            .to_cells()
            .unwrap()
            .into_iter()
            .filter(|cell| cell.1 < 60)
            .count()
    });
    assert_ne!(expected[0], expected[1]);
    eventually("both worlds", || {
        let lit = desktop.lit_pixels();
        let count = |columns: std::ops::Range<u32>| {
            lit.iter().filter(|(x, y)| columns.contains(x) && (164..484).contains(y)).count()
        };
        ([count(10..470), count(490..950)] == expected.map(|cells| 4 * cells)).then_some(())
    });
}

#[test]
fn a_drawing_comes_back_after_a_kill_and_its_tab_after_a_quit() {
    let mut desktop = open_bench("--density 0");
    let ([left, top], [right, bottom]) = (pixel_of(0, 0), pixel_of(9, 4));
    desktop.xdotool(&format!(
        "key F9 mousemove {left} {top} mousedown 1 mousemove {right} {bottom} mouseup 1"
    ));
    desktop.wait_for_title("(unsaved), paused at generation 0, population 26");
    desktop.wait_until_asleep();

    desktop.restart("--size 64");
    desktop.xdotool("key Return");
    desktop.wait_for_title("(unsaved), paused at generation 0, population 26");
    desktop.xdotool("windowsize WINDOW 900 500 key ctrl+s");
    desktop.enter("box");
    desktop.wait_for_title("box.rle, B3/S23, paused at generation 0, population 26");
    let drawing: Pattern = "10o$o8bo$o8bo$o8bo$10o!".parse().unwrap();
    assert_eq!(Pattern::open(desktop.sandbox.path("box.rle")).unwrap(), drawing);
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();

    desktop.restart("--size 64 --reopen");
    desktop.wait_for_title("box.rle, B3/S23, paused at generation 0, population 26");
    assert!(desktop.xdotool("getwindowgeometry WINDOW").contains("900x500"));
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();
}

#[test]
fn the_view_is_recorded_as_a_gif_and_an_mp4() {
    let desktop = Desktop::open("blinker,0,0 --size 200x100 --paused --no-grid-lines");
    desktop.xdotool("key w");
    for (key, name) in [("shift+F12", "toruslife-0001.gif"), ("ctrl+F12", "toruslife-0001.mp4")] {
        for keys in ["r", key, "space", key] {
            desktop.xdotool(&format!("key {keys}"));
            std::thread::sleep(std::time::Duration::from_millis(300));
            eventually("the picture", || (desktop.lit_pixels().len() == 75).then_some(()));
        }
        eventually(name, || desktop.sandbox.path(name).exists().then_some(()));
        let decode =
            format!("ffmpeg -i {name} -vf crop=2:2:512:252 -f rawvideo -pix_fmt gray {name}.gray");
        crate::support::finish(&mut desktop.sandbox.shell(&decode), "").success();
        let end_of_the_blinker = desktop.sandbox.bytes(&format!("{name}.gray"));
        assert!(end_of_the_blinker[0] > 150 && *end_of_the_blinker.last().unwrap() < 60, "{name}");
    }
}

#[test]
fn the_system_has_the_file_dialog_if_it_has_one() {
    for has_one in [true, false] {
        let sandbox = Sandbox::new();
        sandbox.write("row.rle", "7o!");
        if has_one {
            sandbox.write("zenity", "#!/bin/sh\necho \"$PWD/row.rle\"\n");
            std::fs::set_permissions(sandbox.path("zenity"), PermissionsExt::from_mode(0o755))
                .unwrap();
        }
        // With no bus there is no desktop portal, and the next choice is zenity.
        let (folder, bus) = (
            sandbox.0.path().display().to_string(),
            format!("unix:path={}", sandbox.path("bus").display()),
        );
        let variables =
            [("TORUSLIFE_DIALOGS", ""), ("PATH", &folder), ("DBUS_SESSION_BUS_ADDRESS", &bus)];
        let desktop = Desktop::open_in(sandbox, "--size 64 --paused", &variables);
        desktop.xdotool("key ctrl+o");
        if !has_one {
            desktop.wait_until_asleep();
            desktop.enter("row.rle");
        }
        desktop.wait_for_title("row.rle, B3/S23, paused at generation 0, population 7");
    }
}

#[test]
fn a_selection_joins_the_catalogue_and_is_pasted_from_there() {
    let desktop = open_bench("block,0,0 blinker,5,0");
    desktop.run_command("add catalogue");
    desktop.enter("my pair");
    desktop.point_at(0, 10);
    desktop.run_command("my pair");
    desktop.xdotool("click 1");
    desktop.wait_for_title("population 14");
    assert_eq!(desktop.sandbox.json("run my-pair --gens 0")["population"], 7);
}
