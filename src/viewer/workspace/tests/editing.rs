//! Drawing, files, rules and objects, in one tab.

use super::*;

#[test]
fn a_stroke_is_one_step_for_undo_and_erases_if_it_starts_on_its_own_state() {
    let mut user = User::of("WireWorld");
    user.types("))");
    user.drags(Button::Right, &[[0, 0], [1, 0], [3, 0]]);
    user.types("(");
    user.drags(Button::Right, &[[1, 0]]);
    let states = |user: &User| [0, 1, 2, 3].map(|x| user.grid().world().state(x, 0).unwrap());
    assert_eq!(states(&user), [3, 2, 3, 3]);
    user.drags(Button::Right, &[[1, 0], [2, 0]]);
    assert_eq!(states(&user), [3, 0, 0, 3]);
    user.types("zz");
    assert_eq!(states(&user), [3; 4]);
    user.types("z");
    assert_eq!(states(&user), [0; 4]);
    user.types("ZZ");
    assert_eq!(states(&user), [3, 2, 3, 3]);
}

#[test]
fn a_selection_is_cut_turned_and_pasted_across_the_seam() {
    let mut user = User::of("Life");
    user.drags(Button::Right, &[[18, 0], [20, 0], [20, 1]]);
    let drawn = user.cells();
    user.send(Editing::Use(Tool::Select));
    user.drags(Button::Left, &[[18, 0], [21, 1]]);
    assert_eq!(user.grid().marks().len(), 4);
    user.types("x");
    assert_eq!(user.cells(), [[-20, 0], [-19, 0], [19, 0], [19, 1]]);
    user.types("x>>>>");
    assert_eq!(user.cells(), drawn);
    user.types("^x");
    assert_eq!(
        (user.clipboard.as_str(), user.cells().len()),
        ("x = 4, y = 2, rule = B3/S23\n3o$2bo!\n", 0)
    );

    user.types("vy");
    user.point([5, 9]);
    let mut shown: Vec<[f64; 2]> =
        user.grid().preview().iter().map(|preview_cell| preview_cell.middle).collect();
    shown.retain(|[_, y]| (0.0..200.0).contains(y));
    shown.sort_by(|a, b| a.partial_cmp(b).unwrap());
    assert_eq!(shown, [[255.0, 5.0], [265.0, 5.0], [275.0, 5.0], [275.0, 195.0]]);
    assert!(user.cells().is_empty());
    user.drags(Button::Left, &[[5, 9]]);
    assert_eq!(user.cells(), [[5, -10], [6, -10], [7, -10], [7, 9]]);

    user.send(NewWorld::SetSoupOptions(SoupOptions {
        density: Some(1.0),
        ..user.grid().soup_options
    }));
    user.types("5");
    assert_eq!(user.cells().len(), 4 + 8);
    user.types("\x7f");
    assert_eq!(user.cells().len(), 4);
}

#[test]
fn bad_input_leaves_a_message_and_the_world_as_it_was() {
    let mut user = User::of("Life");
    user.drags(Button::Right, &[[0, 0], [2, 0]]);
    let choice = |size: &str, topology: Topology| GridChoice { size: size.to_owned(), topology };
    let cases: [(Command, &str); 10] = [
        (pasted("Dear all,".to_owned()), "the clipboard, line 1"),
        (pasted("x = 1, y = 1, rule = WireWorld\nC!".to_owned()), "state 3"),
        (Command::PASTE, "no text"),
        (Selecting::Copy.into(), "nothing is selected"),
        (Command::Answer(Prompt::Rule, "B9/S".to_owned()), "cannot count 9"),
        (Command::Answer(Prompt::Generation, "soon".to_owned()), "whole number"),
        (Command::Answer(Prompt::Open, "missing.rle".to_owned()), "cannot read missing.rle"),
        (Command::Save("drawing.doc".into()), "which format"),
        (NewWorld::Reshape(choice("40x20", Topology::Sphere)).into(), "must be square"),
        (NewWorld::Soup(choice("2e9", Topology::Torus), String::new()).into(), "largest square"),
    ];
    for (command, reason) in cases {
        user.send(command);
        assert!(user.error().contains(reason), "{reason}: {}", user.error());
        assert_eq!(user.cells(), [[0, 0], [1, 0], [2, 0]]);
    }
    user.types("z");
    assert!(user.cells().is_empty());
}

#[test]
fn nothing_that_was_drawn_is_lost_without_a_question() {
    let (mut user, folder) = (User::of("Life"), tempfile::tempdir().unwrap());
    let path = folder.path().join("old.rle");
    std::fs::write(&path, "o!").unwrap();
    user.drags(Button::Right, &[[0, 0], [2, 0]]);
    user.types("^w");
    assert_eq!(user.grid().question.as_ref(), Some(&Question::SaveFirst));
    user.types("\x1b^q\x1b");
    assert!(!user.has_left && user.grid().question.is_none() && user.cells().len() == 3);

    user.types(&format!("^qy{}\n", folder.path().join("no/such.rle").display()));
    assert!(!user.has_left && user.error().contains("cannot write"));
    user.types(&format!("^u{}\n", folder.path().join("old").display()));
    assert_eq!(user.grid().question.as_ref(), Some(&Question::Replace(path.clone())));
    assert_eq!(Pattern::open(&path).unwrap().population(), 1);
    user.types("y");
    assert!(user.has_left && !user.grid().has_unsaved_work());
    assert_eq!(Pattern::open(&path).unwrap().population(), 3);
}

#[test]
fn a_file_counts_only_for_the_drawing_that_is_in_it() {
    let (mut user, folder) = (User::of("Life"), tempfile::tempdir().unwrap());
    let save = Command::Save(folder.path().join("a.rle"));
    user.types("  ");
    user.drags(Button::Right, &[[0, 0], [2, 0]]);
    user.types(",");
    user.send(save.clone());
    assert!(user.grid().has_unsaved_work());
    user.types(" ");
    user.send(save.clone());
    assert!(!user.grid().has_unsaved_work());
    user.types("^n");
    user.send(save);
    assert!(matches!(user.grid().question.as_ref(), Some(Question::Replace(_))));
}

#[test]
fn clearing_outside_keeps_just_the_selection() {
    let mut user = User::of("Life");
    user.drags(Button::Right, &[[17, 0], [22, 0]]);
    user.send(Editing::Use(Tool::Select));
    user.drags(Button::Left, &[[19, 0], [20, 3]]);
    user.send(Selecting::ClearOutside);
    assert_eq!(user.cells(), [[-20, 0], [19, 0]]);
}

#[test]
fn the_rule_and_the_grid_change_under_a_running_world() {
    let mut user = User::of("Life");
    user.drags(Button::Right, &[[-1, 0], [1, 0]]);
    user.types("g+3\n\nuB/S0123456H\n");
    assert!(user.grid().is_running());
    user.send(NewWorld::Reshape(GridChoice { size: "9".to_owned(), topology: Topology::Infinite }));
    user.types("\ng1e3\n");
    assert_eq!(user.cells(), [[0, -1], [0, 0], [0, 1]]);
    assert_eq!(user.grid().view.camera.lattice(), crate::render::lattice::Lattice::Hexagonal);
    user.types("g-998\n");
    assert_eq!((user.cells(), user.grid().world().width()), (vec![[-1, 0], [0, 0], [1, 0]], 40));
}

#[test]
fn a_paused_viewer_asks_for_no_work() {
    let mut user = User::of("Life");
    user.send(View::Pan([1.0, 0.0]));
    assert_eq!(user.workspace.next_work(), None);
    user.common().prepare_frame(INSTANTLY);
    let controller = user.common();
    assert_eq!((controller.next_step(), controller.next_redraw()), (None, None));
    assert!(!controller.view().camera.is_gliding());
    user.types("\n");
    assert!(user.common().next_step().is_some());
    user.types(" ");
    assert_eq!(user.common().next_step(), None);
}

#[test]
fn pointing_names_an_object_and_the_list_has_the_rarest_first() {
    let mut user = User::of("B3/S23");
    // The glider lies across the seam.
    for (name, at) in [("block", [0, 0]), ("block", [3, 0]), ("glider", [19, 5])] {
        user.send(Pasting::Begin(Source::Named(name)));
        user.drags(Button::Left, &[at]);
    }
    let names = [[4, 1], [-20, 7], [-8, -8]].map(|cell| {
        user.point(cell);
        user.wait_for_frames();
        user.grid().caption().unwrap_or_default()
    });
    assert_eq!(names, ["block, still life, xs4_33", "glider, (1,1)c/4 ship, xq4_153", ""]);

    user.types("C");
    user.wait_for_frames();
    let entries = &user.grid().listing().unwrap().entries;
    let counts: Vec<_> =
        entries.iter().map(|entry| (entry.object.name.unwrap(), entry.object.count)).collect();
    assert_eq!(counts, [("glider", 1), ("block", 2)]);
    user.types("jj");
    let camera = user.grid().view.camera.clone();
    assert_eq!(camera.position_at(camera.middle_pixel()), [1.into(), 1.into()]);
    user.types("C");
    assert!(user.grid().object_marks().is_empty());
}

#[test]
fn a_drawing_that_is_out_of_sight_is_asked_for_and_saved() {
    let folder = tempfile::tempdir().unwrap();
    for (away, name) in [("\x7f", "a.rle"), ("n", "b.rle"), ("r", "c.rle"), ("^n^n  ", "d.rle")] {
        let (mut user, path) = (User::of("Life"), folder.path().join(name));
        user.types(" ");
        user.drags(Button::Right, &[[0, 0], [3, 0]]);
        user.types(&format!("{away}^q"));
        assert_eq!(user.grid().question.as_ref(), Some(&Question::SaveFirst), "{name}");
        user.types(&format!("y{}\n", path.display()));
        assert!(user.has_left);
        assert!(Pattern::open(path).unwrap().cells().eq((0..4).map(|x| (x, 0))), "{name}");
    }
    for keys in ["z^q", "\x7f^qn"] {
        let mut user = User::of("Life");
        user.drags(Button::Right, &[[0, 0]]);
        user.types(keys);
        assert!(user.has_left && user.workspace.close().unwrap().is_empty(), "{keys}");
    }
}

#[test]
fn ctrl_s_saves_to_the_file_that_was_opened_if_that_loses_nothing() {
    let (mut user, folder) = (User::of("Life"), tempfile::tempdir().unwrap());
    let [whole, cut] = ["whole.rle", "cut.rle"].map(|name| folder.path().join(name));
    std::fs::write(&whole, "3o!").unwrap();
    std::fs::write(&cut, "x = 9, y = 1, rule = B3/S23:T4,4\n9o!").unwrap();
    let asks_for_a_name = |user: &mut User, keys: &str| {
        user.types(keys);
        let asks = matches!(
            user.grid().question.as_ref(),
            Some(Question::Text { topic: Prompt::Save, .. })
        );
        user.types("\x1b");
        asks
    };
    user.send(Command::Open(Source::File(whole.clone())));
    assert!(user.common().status().title.starts_with("toruslife: whole.rle, B3/S23"));
    assert!(!asks_for_a_name(&mut user, " ^s") && asks_for_a_name(&mut user, "S"));
    assert_eq!(Pattern::open(&whole).unwrap().height(), 3);
    // Neither the world before it nor an empty one belongs in that file.
    assert!(asks_for_a_name(&mut user, "zz^s") && asks_for_a_name(&mut user, "Z^n^s"));
    user.send(Command::Open(Source::File(cut)));
    assert!(asks_for_a_name(&mut user, "^s"));
}

#[test]
fn a_paste_offers_its_rule_and_an_empty_world_takes_it() {
    let paste = |rule: &str| pasted(format!("x = 3, y = 1, rule = {rule}\nABC!"));
    let rule = |user: &User| user.grid().world().rule().to_string();
    let mut user = User::of("Life");
    user.send(paste("LifeHistory"));
    user.drags(Button::Left, &[[0, 0]]);
    assert_eq!((rule(&user), user.cells().len()), ("LifeHistory".to_owned(), 3));
    user.types("uLife\n");
    assert_eq!(user.cells(), [[0, 0], [2, 0]]);

    user.send(paste("LifeHistory"));
    assert!(
        user.grid()
            .view
            .message
            .as_ref()
            .unwrap()
            .text
            .contains("made for the rule LifeHistory; press U")
    );
    user.drags(Button::Left, &[[0, 5]]);
    assert_eq!((rule(&user), &user.cells()[2..]), ("B3/S23".to_owned(), &[[0, 5], [2, 5]][..]));

    user.send(paste("WireWorld"));
    assert!(user.error().contains("press U") && !user.grid().is_pasting());
    user.types("u");
    user.drags(Button::Left, &[[0, 7]]);
    assert_eq!(
        (rule(&user), user.grid().world().state(2, 7).unwrap()),
        ("WireWorld".to_owned(), 3)
    );
}

/// The step is a multiple of the loafer's period, so samples at its ends would all be equal.
#[test]
fn the_plot_has_the_population_of_every_generation_of_a_step() {
    let loafer: Pattern = "xq7_3nw17862z6952".parse().unwrap();
    let mut user = User::of("B3/S23");
    user.clipboard = loafer.to_rle().unwrap();
    user.point([0, 0]);
    user.types("^v");
    user.drags(Button::Left, &[[0, 0]]);
    user.common().step(&StepRequest::of(14_u8)).unwrap();
    let builder = World::builder().pattern(&loafer).engine(EngineKind::Reference);
    let expected = builder.build().unwrap().series(14, 1).unwrap();
    let rows = &user.grid().view.monitor.rows;
    assert!(expected.iter().any(|sample| sample.population != expected[0].population));
    assert_eq!(
        rows[rows.len() - 14..].iter().map(|row| row[1].to_string()).collect::<Vec<_>>(),
        expected[1..].iter().map(|sample| sample.population.to_string()).collect::<Vec<_>>()
    );
}

#[test]
fn an_archive_with_several_patterns_asks_which_to_open() {
    let archive = "/usr/share/golly/Patterns/Self-Rep/Flow6/Flow6.zip";
    let mut user = User::of("WireWorld");
    user.send(Command::Open(Source::File(archive.into())));
    user.types("\x1b");
    assert!(user.grid().question.is_none());
    assert_eq!(user.grid().state_name(2), "electron tail (state 2)");

    user.send(Command::Open(Source::File(archive.into())));
    user.types("↑↓↓\n");
    let second = Pattern::open(format!("{archive}:Features.mc")).unwrap();
    assert!(user.grid().question.is_none());
    assert_eq!(user.grid().world().rule().to_string(), "Flow6");
    assert!(user.grid().world().to_pattern().unwrap() == second);
}
