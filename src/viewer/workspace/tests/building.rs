//! Moving, stepping, pasting and identifying parts of a world.

use super::*;
use crate::geometry::rectangle_at;
use crate::viewer::control::commands::Anchor;

#[test]
fn a_selection_is_nudged_over_other_cells_and_undo_brings_it_back() {
    let mut user = User::of("Life");
    user.places("glider", [0, 0]);
    user.places("block", [4, 0]);
    user.selects([[-2, -2], [3, 4]]);
    user.types("⌥s");
    user.types(&"^→".repeat(8));
    assert_eq!(user.pattern(), &named_at("glider", 8, 0) | &named_at("block", 4, 0));
    user.drags(Button::Left, &[[9, 1], [5, 5], [-1, -4]]);
    assert_eq!(user.pattern(), &named_at("glider", -2, -5) | &named_at("block", 4, 0));

    let selection = |user: &User| user.grid().editor.selection.clone();
    user.types(&"z".repeat(9));
    assert_eq!(user.pattern(), &named_at("glider", 0, 0) | &named_at("block", 4, 0));
    assert_eq!(selection(&user), Some(rectangle_at(&point(0, 0), [3, 3])));
    user.types("z");
    assert_eq!(selection(&user), Some(rectangle_at(&point(-2, -2), [6, 7])));
    user.types("zz");
    assert_eq!((selection(&user), user.cells().len()), (None, 5));
    user.types("ZZZZ");
    assert_eq!(selection(&user), Some(rectangle_at(&point(1, 0), [3, 3])));
    assert_eq!(user.pattern(), &named_at("glider", 1, 0) | &named_at("block", 4, 0));
}

#[test]
fn a_nudge_at_a_dead_edge_is_refused_and_loses_nothing() {
    let mut user = User::with(World::builder().size(40, 20).topology(Topology::Bounded), None);
    user.places("glider", [16, 0]);
    user.types("a^→^→");
    assert!(user.error().contains("stick out"));
    assert_eq!(user.pattern(), named_at("glider", 17, 0));
}

#[test]
fn the_selection_the_outside_and_the_paste_advance_by_themselves() {
    let mut user = User::of("Life");
    let [first, second, third] =
        [[-15, 0], [0, 0], [10, -5]].map(|[x, y]| named_at("glider", x, y));
    user.places("glider", [-15, 0]);
    user.places("glider", [0, 0]);
    user.selects([[0, 0], [2, 2]]);
    user.types(&"^ ".repeat(5));
    assert_eq!(user.pattern(), &first | &evolved(&second, 5));
    user.types("⇧ ⇧ ");
    let both = &evolved(&first, 2) | &evolved(&second, 5);
    assert_eq!(user.pattern(), both);

    user.send(Pasting::SetAnchor(Anchor::BottomRight));
    user.send(Pasting::Begin(Source::Named("glider")));
    user.types("^ ^ ^ ←");
    user.drags(Button::Left, &[[13, -3]]);
    assert_eq!(user.pattern(), &both | &evolved(&third, 3));
    assert_eq!(user.grid().world().generation(), 0);
}

#[test]
fn a_paste_is_stamped_at_each_anchor_and_xor_takes_it_away() {
    let mut user = User::of("Life");
    user.send(Pasting::Begin(Source::Named("glider")));
    user.types("V");
    let mut expected = Pattern::default();
    for (x, [right, down]) in (-16..).step_by(7).zip([[0, 0], [2, 0], [2, 2], [0, 2], [1, 1]]) {
        user.drags(Button::Left, &[[x, 0]]);
        user.types("L");
        expected = &expected | &named_at("glider", i64::from(x) - right, -down);
    }
    assert_eq!(user.pattern(), expected);
    user.types("MMV");
    user.drags(Button::Left, &[[-16, 0]]);
    assert_eq!(user.pattern(), &expected - &named_at("glider", -16, 0));
    assert!(!user.grid().is_pasting());
}

#[test]
fn the_preview_shows_what_the_paste_leads_to() {
    let mut user = User::of("Life");
    user.places("glider", [-6, -6]);
    user.send(Pasting::Begin(Source::Named("block")));
    user.send(Pasting::ShiftPreview(-1));
    user.send(Pasting::ShiftPreview(-1));
    user.point([1, -1]);
    user.wait_for_frames();
    let camera = &user.grid().view.camera;
    let future = user.grid().future_cells().into_iter().filter(|cell| {
        (0..2).all(|axis| (0.0..f64::from(PIXELS[axis])).contains(&cell.middle[axis]))
    });
    let cells = future
        .map(|cell| camera.position_at(cell.middle).map(|at| i64::try_from(at).unwrap()).into());
    let expected = evolved(&(&named_at("glider", -6, -6) | &named_at("block", 1, -1)), 30);
    assert!(
        expected.population() > 0
            && expected != &named_at("glider", 1, 1) | &named_at("block", 1, -1)
    );
    assert_eq!(Pattern::from_cells(cells).unwrap(), expected);
    assert_eq!(user.pattern(), named_at("glider", -6, -6));
}

#[test]
fn a_line_or_a_rectangle_is_one_step_and_escape_drops_it() {
    let mut user = User::of("Life");
    user.send(Editing::Use(Tool::Line));
    user.drags(Button::Left, &[[-9, -9], [5, 5], [-7, -7]]);
    assert_eq!(user.cells(), [[-9, -9], [-8, -8], [-7, -7]]);
    user.types("z");
    user.send(Editing::Use(Tool::Rectangle));
    user.drags(Button::Left, &[[3, 2], [0, 0]]);
    let outline = "4o$o2bo$4o!".parse::<Pattern>().unwrap();
    assert_eq!(user.pattern(), outline);
    user.gives(Input::Press(Button::Left, false));
    user.point([9, 9]);
    user.types("\x1b");
    user.gives(Input::Release(Some(Button::Left)));
    assert_eq!(user.pattern(), outline);
    user.types("z");
    assert!(user.cells().is_empty());
}

#[test]
fn history_is_switched_on_and_off_and_its_envelope_cleared() {
    let mut user = User::of("B36/S23");
    user.places("glider", [0, 0]);
    user.types("⌥hg8\n");
    assert_eq!(user.grid().world().rule().to_string(), "B36/S23History");
    assert!(user.cells().len() > 5);
    user.types("⌥e");
    assert_eq!(user.pattern(), named_at("glider", 2, 2));
    user.types("g12\n⌥j");
    assert_eq!(user.grid().world().rule().to_string(), "B36/S23");
    assert_eq!(user.pattern(), named_at("glider", 3, 3));
    user.types("uWireWorld\n⌥h");
    assert!(user.error().contains("no History rule"));
}

#[test]
fn a_new_empty_world_is_the_plane_unless_the_grid_was_chosen() {
    let mut user = User::with(World::builder(), None);
    user.types("\x7f");
    assert!(user.grid().world().grid().is_finite());
    user.types("^n");
    assert_eq!(user.grid().world().grid(), Grid::PLANE);
    user.types("uB3/S23:T30,30\n^n^t");
    assert_eq!(user.grid().world().width(), 30);
    user.send(Command::Open(Source::Clipboard("x = 1, y = 1, rule = B3/S23:P9,9\no!".to_owned())));
    user.types("^n");
    assert_eq!(user.grid().world().grid(), Grid::PLANE);
}

#[test]
fn a_selected_ship_is_identified_and_the_camera_keeps_it_still() {
    let mut user = User::with(World::builder().topology(Topology::Infinite), None);
    user.places("block", [-20, -15]);
    user.places("glider", [3, 3]);
    user.types("T");
    user.wait_for_frames();
    assert!(user.error().contains("not a ship"));
    user.selects([[0, 0], [9, 9]]);
    user.types("T");
    user.wait_for_frames();
    let facts = user.grid().identifier.identity.as_ref().unwrap().facts();
    assert!(facts.contains(&("speed".to_owned(), "c/4 diagonal".to_owned())));
    user.send(Identifying::CopyApgcode);
    assert_eq!(user.clipboard, "xq4_153");
    user.send(Identifying::CopyRle);
    assert_eq!(user.clipboard, "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    for (keys, middle) in [("g400\n", 104), (",,,,", 103), ("r", 4)] {
        user.types(keys);
        user.wait_for_frames();
        assert_eq!(user.grid().view.camera.centre().0, point(middle, middle));
    }
}

#[test]
fn the_palette_finds_commands_and_patterns_by_any_of_their_words() {
    let mut user = User::of("Life");
    user.point([0, 0]);
    user.types(":LOAF\n\n");
    assert_eq!(user.pattern(), named_at("loaf", 0, 0));
    user.types("^pall sel");
    assert_eq!(user.workspace.palette.as_ref().unwrap().matches()[0].key(), "A");
    user.types("\n:nudge↓\n");
    assert_eq!(user.pattern(), named_at("loaf", 1, 0));
    user.types(":no such thing\n\x1b");
    assert!(user.workspace.palette.is_none() && user.cells().len() == 7);
}

#[test]
fn a_catalogue_pattern_offers_life_and_leaves_the_chosen_rule() {
    for (rule, is_offered) in [("B36/S23", true), ("LifeHistory", false)] {
        let mut user = User::of(rule);
        user.send(Pasting::Begin(Source::Named("pentadecathlon")));
        let message = user.grid().view.message.as_ref().map(|message| &message.text);
        assert_eq!(message.is_some_and(|text| text.contains("rule B3/S23")), is_offered);
        assert_eq!(user.grid().world().rule().to_string(), rule);
    }
}
