use toruslife::{EngineKind, Pattern, World};

use crate::desktop::Desktop;
use crate::support::{eventually, reference_soup};

#[test]
fn a_user_steps_zooms_pans_draws_and_quits() {
    let mut desktop = Desktop::open("blinker,0,0 --size 200x100 --paused --engine gpu");
    desktop.wait_for_title("paused at generation 0, population 3");

    // With the grid lines off, the whole world fits at 5 pixels a cell, with 0,0 at 500,250.
    desktop.xdotool("key l key w");
    desktop.wait_for_rectangle(500, 250, 15, 5);
    desktop.xdotool("key space");
    desktop.wait_for_title("generation 1, population 3");
    desktop.wait_for_rectangle(505, 245, 5, 15);

    // Zooming keeps what is under the pointer in place.
    desktop.xdotool("mousemove 505 245 key bracketright");
    desktop.wait_for_rectangle(505, 245, 8, 24);
    desktop.xdotool("click 4 click 4 click 4");
    eventually("the wheel to zoom in", || {
        let lit = desktop.lit_pixels();
        (lit.len() >= 16 * 48 && lit[0] == (505, 245)).then_some(())
    });
    desktop.xdotool("key 6");
    desktop.wait_for_rectangle(505, 245, 16, 48);
    desktop.xdotool("key bracketleft");
    desktop.wait_for_rectangle(505, 245, 8, 24);

    // The end of a glide is too small to see, but not over a drag as long as these.
    desktop.wait_until_asleep();

    // The torus is 1600 pixels round, so two drags of 810 go once round and 20 more.
    for _ in 0..2 {
        desktop.xdotool("mousemove 50 100 mousedown 1 mousemove 860 100 mouseup 1");
    }
    desktop.wait_for_rectangle(525, 245, 8, 24);
    desktop.xdotool("key Left");
    desktop.wait_for_rectangle(588, 245, 8, 24);

    // One jump of the mouse draws every cell on the way; a stroke from a live cell erases.
    desktop.xdotool("key Delete key m");
    desktop.wait_for_title("generation 0, population 0");
    desktop.xdotool("mousemove 103 252 mousedown 3 mousemove 415 252 mouseup 3");
    desktop.wait_for_title("population 40");
    desktop.wait_for_rectangle(100, 250, 320, 8);
    desktop.xdotool("key F2 mousemove 415 252 mousedown 1 mousemove 125 252 mouseup 1");
    desktop.wait_for_rectangle(100, 250, 24, 8);

    // A reset goes back to what was drawn.
    desktop.xdotool("key Return");
    desktop.wait_for_title("running");
    desktop.xdotool("key shift+Up key plus key End key minus key Return key r");
    desktop.wait_for_title("paused at generation 0, population 3");
    desktop.xdotool("key f");
    desktop.wait_for_rectangle(404, 218, 192, 64);

    // The help hides the middle of the window.
    desktop.xdotool("key h");
    eventually("the help", || (!desktop.lit_pixels().contains(&(500, 236))).then_some(()));
    desktop.xdotool(
        "key h windowsize WINDOW 1 1 sleep 0.3 windowunmap WINDOW sleep 0.3 windowmap WINDOW",
    );
    desktop.xdotool("windowsize WINDOW 1000 684 sleep 0.3 windowfocus WINDOW");
    desktop.wait_for_rectangle(404, 218, 192, 64);

    desktop.wait_until_asleep();

    desktop.xdotool("key n");
    eventually("a soup", || (desktop.lit_pixels().len() > 100_000).then_some(()));
    // The soup has replaced a drawing, which is given up.
    desktop.xdotool("key ctrl+q key n");
    desktop.wait_for_exit();
}

#[test]
fn a_new_user_draws_a_glider_pastes_a_gun_changes_the_rule_goes_back_saves_and_reopens() {
    const GUN: &str = "#N Gosper glider gun\r\nx = 36, y = 9, rule = B3/S23\r\n24bo$22bobo$12b2o6b2o12b2o$\
        11bo3bo4b2o12b2o$2o8bo5bo3b2o$2o8bo3bob2o4b\r\nobo$10bo5bo7bo$11bo3bo$12b2o!";
    // The places of the panel's buttons, and of the File menu and its entries.
    let [back, step] = [[1081, 49], [1232, 49]];
    let [overview_page, edit_page, rule_page] = [1005, 1081, 1156].map(|x| [x, 131]);
    let [draw, paste, generation, birth_six] = [[1018, 226], [1043, 619], [1100, 226], [1188, 301]];
    let (file_menu, [open, save_as]) = ([22, 14], [[60, 86], [60, 196]]);
    // The world is 8 pixels a cell.
    let pixel_of = |x: i32, y: i32| [(484 + 8 * x) as u32, (353 + 8 * y) as u32];
    let mut expected =
        World::builder().size(120, 80).engine(EngineKind::Reference).build().unwrap();
    let mut desktop = Desktop::open_with_panel("--size 120x80 --density 0 --paused");
    desktop.wait_for_title("population 0");
    desktop.xdotool("key w");
    // Until the first frame at the new size, the buttons are where they were.
    desktop.wait_until_asleep();
    let shows = |desktop: &Desktop, world: &World, mark: &str| {
        let (rule, generation, count) =
            (world.rule(), world.generation(), world.population().unwrap());
        desktop.wait_for_title(&format!(
            "{rule}{mark}, paused at generation {generation}, population {count}"
        ));
    };

    [edit_page, draw].into_iter().for_each(|place| desktop.click(place));
    let glider = Pattern::named("glider").unwrap();
    glider.cells().for_each(|(x, y)| desktop.click(pixel_of(20 + x as i32, y as i32 - 30)));
    expected.place(&glider, 20, -30).unwrap();
    shows(&desktop, &expected, " (unsaved)");

    let _owner = desktop.offer_clipboard(GUN);
    [paste, pixel_of(50, 0)].into_iter().for_each(|place| desktop.click(place));
    expected.place(&Pattern::named("gosper-gun").unwrap(), 50, 0).unwrap();
    [overview_page, generation].into_iter().for_each(|place| desktop.click(place));
    desktop.xdotool("key 6 0 Return");
    expected.advance(60).unwrap();
    shows(&desktop, &expected, " (unsaved)");

    desktop.click(rule_page);
    desktop.click(birth_six);
    desktop.wait_for_title("B36/S23 (unsaved), paused at generation 60, population 51");
    [step, step, step, back].into_iter().for_each(|place| desktop.click(place));
    expected.set_rule("B36/S23".parse().unwrap()).unwrap();
    expected.advance(2).unwrap();
    shows(&desktop, &expected, " (unsaved)");

    // Closing asks first, and an error leaves the window open.
    desktop.xdotool("key ctrl+q Escape u B 9 Return Escape");
    desktop.click(file_menu);
    desktop.wait_until_asleep();
    desktop.click(save_as);
    desktop.xdotool("key m i n e Return");
    shows(&desktop, &expected, "");
    let saved = Pattern::open(desktop.sandbox.0.path().join("mine.rle")).unwrap();
    assert_eq!(
        World::builder().pattern(&saved).build().unwrap().hash().unwrap(),
        expected.hash().unwrap()
    );

    // The timeline's left end is the start, under the first rule.
    desktop.click([975, 78]);
    desktop.wait_for_title("B3/S23, paused at generation 0, population 41");
    desktop.click(file_menu);
    desktop.wait_until_asleep();
    desktop.click(open);
    desktop.xdotool("key m i n e period r l e Return");
    shows(&desktop, &expected, "");
    desktop.xdotool("key a ctrl+c");
    let copied =
        eventually("the copy", || Some(desktop.clipboard()).filter(|text| text.contains("B36")));
    assert!(copied.parse::<Pattern>().unwrap().cells().eq(saved.cells()));

    desktop.wait_until_asleep();
    desktop.xdotool("key Delete ctrl+q");
    desktop.wait_for_title("(unsaved), paused at generation 62, population 0");
    desktop.xdotool("key n");
    desktop.wait_for_exit();
}

#[test]
fn the_panel_keeps_the_colours_and_leaves_broken_settings_alone() {
    let [style_page, paper, keep] = [[1005, 155], [1081, 209], [1196, 381]];
    let desktop = Desktop::open_with_panel("--size 8 --density 0 --paused --no-grid-lines");
    std::fs::create_dir(desktop.sandbox.0.path().join("config")).unwrap();
    desktop.sandbox.write("config/settings.toml", "theme = ");
    desktop.wait_until_asleep();
    [style_page, keep, paper].into_iter().for_each(|place| desktop.click(place));
    eventually("the theme", || (desktop.pixel_row(300)[500] == [0xFA, 0xF6, 0xEC]).then_some(()));
    assert_eq!(desktop.sandbox.read("config/settings.toml"), "theme = ");

    desktop
        .sandbox
        .write("config/settings.toml", "# Mine\ntheme = \"neon\" # too\nalive = \"red\"\n");
    desktop.click(keep);
    let kept = "# Mine\ntheme = \"paper\" # too\nversion = 1\n";
    eventually("the settings", || {
        (desktop.sandbox.read("config/settings.toml") == kept).then_some(())
    });
}

#[test]
fn the_view_follows_a_glider_to_any_distance_where_drawing_still_works() {
    let desktop = Desktop::open("glider --paused");
    desktop.wait_for_title("paused at generation 0, population 5");
    desktop.xdotool(&format!("key --delay 2 l {} Return", "plus ".repeat(90)));
    desktop.wait_for_title("running");
    std::thread::sleep(std::time::Duration::from_secs(1));
    desktop.xdotool("key Return");
    eventually("a far generation", || {
        desktop.xdotool("getwindowname WINDOW").contains("e2").then_some(())
    });
    desktop.wait_until_asleep();
    let lit = desktop.lit_pixels();
    assert!(
        lit.len() >= 5 * 47 * 47
            && lit.iter().all(|&(x, y)| x.abs_diff(500) <= 73 && y.abs_diff(250) <= 73)
    );

    desktop.xdotool("mousemove 103 103 mousedown 3 mousemove 535 103 mouseup 3");
    desktop.wait_for_title("population 15");
    eventually("the stroke", || desktop.lit_pixels().contains(&(130, 103)).then_some(()));
}

#[test]
fn strokes_land_while_the_world_runs() {
    // Under this rule nothing ever changes, so all that is drawn stays.
    let desktop = Desktop::open("--density 0 --rule B/S012345678 --size 200x100 --engine cpu");
    desktop.wait_for_title("running");
    desktop
        .xdotool("key l key w key End mousemove 102 102 mousedown 3 mousemove 102 297 mouseup 3");
    desktop.wait_for_rectangle(100, 100, 5, 200);
    desktop.xdotool("key Return");
    desktop.wait_for_title("population 40");
    desktop.xdotool("key F12");
    let screenshot = eventually("a screenshot", || {
        Pattern::open(desktop.sandbox.0.path().join("toruslife-0001.png")).ok()
    });
    // Read as a pattern, its dark pixels are alive.
    assert_eq!(screenshot.population(), 1000 * 500 - 5 * 200);
    assert!(!desktop.xdotool("getwindowname WINDOW").contains("generation 0,"));
}

#[test]
fn the_window_outlives_its_device_with_the_cells_and_the_drawing() {
    // Each frame waits for the device, so it is lost once the world runs.
    let desktop =
        Desktop::open_in_a_drill("--size 200x100 --seed 1 --paused --engine gpu", "lost-once:100");
    let mut expected = reference_soup("B3/S23", "T200,100", 0.5, 1);
    let shows = |world: &World| {
        let (generation, count) = (world.generation(), world.population().unwrap());
        desktop.wait_for_title(&format!(
            "generation {generation}, population {},{:03}",
            count / 1000,
            count % 1000
        ));
    };
    shows(&expected);
    desktop.xdotool("key l key w click 3");
    expected.set_cell(0, 0, !expected.cell(0, 0).unwrap()).unwrap();
    shows(&expected);
    desktop.xdotool("key Return");
    eventually("the note", || {
        desktop.sandbox.read("notes").contains("the device was lost").then_some(())
    });
    desktop.xdotool("key Return");
    desktop.xdotool("key Escape key g key 7 0 key Return mousemove 500 590");
    expected.advance(70).unwrap();
    shows(&expected);
    eventually("the picture", || {
        (desktop.lit_pixels().len() as u64 == 25 * expected.population().unwrap()).then_some(())
    });
}

#[test]
fn the_window_goes_on_on_the_cpu_after_a_silent_failure() {
    let mut expected = reference_soup("B3/S23", "T200,100", 0.5, 1);
    expected.advance(70).unwrap();
    let count = expected.population().unwrap();
    for drill in ["stuck", "wrong", "stuck:100", "wrong:100"] {
        let desktop = Desktop::open_in_a_drill("--size 200x100 --seed 1 --engine gpu", drill);
        let says_so = || desktop.sandbox.read("notes").to_lowercase().contains("on the cpu");
        eventually("the note", || says_so().then_some(()));
        desktop.xdotool("key Return key Escape key g key 7 0 key Return");
        desktop.wait_for_title(&format!(
            "generation 70, population {},{:03}",
            count / 1000,
            count % 1000
        ));
    }
}

#[test]
fn one_key_marks_the_objects_and_a_click_in_the_list_goes_to_one() {
    let desktop = Desktop::open_with_panel(
        "block,0,0 block,9,0 glider,700,500 --size 2000 --paused --no-grid-lines",
    );
    desktop.wait_for_title("population 13");
    desktop.xdotool("key shift+c");
    // The object in the view's middle is framed as a ship, and then as a still life.
    for (row, is_marked) in [
        (275, (|[red, _, blue]| red > 200 && blue < 100) as fn([u8; 3]) -> bool),
        (299, |[red, _, blue]| red < 120 && blue > 200),
    ] {
        eventually("the object", || {
            desktop.click([1100, row]);
            desktop.pixel_row(349)[455..480].iter().copied().any(is_marked).then_some(())
        });
    }
}

#[test]
fn a_user_steps_clears_and_edits_a_tiling_whose_device_fails() {
    let mut desktop = Desktop::open_in_a_drill("penrose --tiles 3000 --paused", "lost-once:2");
    desktop.wait_for_title("paused at generation 0, population 2");
    desktop.xdotool("key space key space key space key space");
    desktop.wait_for_title("paused at generation 4, population 2");
    desktop.xdotool("key Delete");
    desktop.wait_for_title("paused at generation 0, population 0");
    eventually("an empty picture", || desktop.lit_pixels().is_empty().then_some(()));
    desktop.xdotool("key l");
    desktop.click([300, 400]);
    desktop.wait_for_title("population 2");
    eventually("the head under the pointer", || {
        desktop.lit_pixels().contains(&(300, 400)).then_some(())
    });
    desktop.xdotool("key t key space key space key r");
    desktop.click([300, 400]);
    desktop.wait_for_title("paused at generation 0, population 1");
    assert!(desktop.sandbox.read("notes").contains("continuing with a new device"));
    desktop.xdotool("key ctrl+q");
    desktop.wait_for_exit();
}

#[test]
fn a_world_of_sprouts_is_saved_from_the_window_and_when_it_closes() {
    let mut desktop =
        Desktop::open_with_panel("sprout --size 64 --seed 1 --paused --checkpoint w.ckpt");
    let hash = |desktop: &Desktop, world: &str| {
        desktop.sandbox.json(&format!("sprout {world}"))["hash"].clone()
    };
    desktop.xdotool("key space key space key ctrl+s");
    eventually("the file", || desktop.sandbox.path("w.ckpt").exists().then_some(()));
    assert_eq!(hash(&desktop, "w.ckpt"), hash(&desktop, "--size 64 --seed 1 --gens 2"));
    desktop.xdotool("key space key ctrl+q");
    desktop.wait_for_exit();
    assert_eq!(hash(&desktop, "w.ckpt"), hash(&desktop, "--size 64 --seed 1 --gens 3"));
}

#[test]
fn a_user_wins_a_level_in_the_window() {
    let desktop = Desktop::open("play 1 --cells 6,4 7,4");
    desktop.wait_for_title("Fourth Corner, paused at generation 0, population 17");
    // The 16x9 cells get 55 pixels each, around 500,250.
    desktop.xdotool("key w");
    desktop.click([500 - 83, 250 + 55]);
    desktop.wait_for_title("population 18");
    desktop.xdotool("key Return");
    desktop.wait_for_title("paused at generation 1, population 19");
    assert_eq!(desktop.sandbox.json("play 1")["best"], 3);
    desktop.xdotool("key Return");
    eventually("the next level", || {
        desktop.xdotool("getwindowname WINDOW").contains("Hive").then_some(())
    });
}

#[test]
fn shortcuts_work_on_a_russian_keyboard_and_a_signal_loses_no_drawing() {
    let mut desktop = Desktop::open("blinker,0,0 --size 200x100 --paused --engine cpu");
    desktop.wait_for_title("paused at generation 0, population 3");
    let mut layout = std::process::Command::new("setxkbmap");
    crate::support::finish(layout.env("DISPLAY", &desktop.display).arg("ru"), "").success();
    // By their key codes: the full stop twice, the comma, and Ctrl+N.
    desktop.xdotool("key 60 key 60 key 59");
    desktop.wait_for_title("generation 1, population 3");
    desktop.xdotool("keydown 37 key 57 keyup 37");
    desktop.wait_for_title("generation 0, population 0");

    desktop.xdotool("mousemove 500 250 click 3");
    desktop.wait_for_title("(unsaved), paused at generation 0, population 1");
    crate::support::signal(desktop.program.0.id(), "TERM");
    let status = eventually("the end", || desktop.program.0.try_wait().unwrap());
    assert!(
        status.code() == Some(130)
            && desktop.sandbox.read("notes").contains("is now in toruslife-0001.rle")
    );
    assert_eq!(Pattern::open(desktop.sandbox.path("toruslife-0001.rle")).unwrap().population(), 1);
}
