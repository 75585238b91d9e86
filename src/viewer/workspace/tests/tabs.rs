//! Several worlds, long tasks, and what lasts from one run to the next.

use super::*;
use crate::viewer::control::commands::Time;
use crate::viewer::control::speed::Speed;
use crate::viewer::workspace::tab::Purpose;

fn keeping_files_in(folder: &Path) -> User {
    User::with(World::builder().size(40, 20), Some(folder))
}

fn write(folder: &Path, name: &str, text: &str) -> PathBuf {
    std::fs::write(folder.join(name), text).map(|()| folder.join(name)).unwrap()
}

#[test]
fn a_file_gets_a_new_tab_unless_the_world_is_untouched() {
    let (mut user, folder) = (User::of("Life"), tempfile::tempdir().unwrap());
    let [first, second, broken] = [("a.rle", "3o!"), ("b.rle", "2o$2o!"), ("c.rle", "Dear all")]
        .map(|(name, text)| write(folder.path(), name, text));
    user.types("+++ ");
    user.send(Command::Open(Source::File(first)));
    assert_eq!(
        (user.tab_names(), user.grid().view.speed),
        (vec!["a.rle, B3/S23".to_owned()], Speed::DEFAULT)
    );
    user.places("block", [5, 5]);
    user.types(&format!("^o{}\n", broken.display()));
    assert!(user.error().contains("line 1") && user.grid().question.is_some());
    user.types(&format!("^u{}\n", second.display()));
    assert_eq!(user.tab_names(), ["*a.rle, B3/S23", "b.rle, B3/S23"]);

    // Each has its own history.
    user.types("z");
    assert_eq!(user.cells().len(), 4);
    user.send(WorkspaceCommand::NextTab(1));
    assert!(user.cells().len() == 7 && user.grid().question.is_none());
    user.types("z^w");
    assert_eq!(user.tab_names(), ["b.rle, B3/S23"]);
    user.types("^w");
    assert!(user.has_left);
}

#[test]
fn quitting_asks_for_each_drawing_and_can_be_cancelled_at_any() {
    let mut user = User::of("Life");
    user.places("block", [0, 0]);
    user.types("^t^t");
    user.places("glider", [0, 0]);
    user.types("^qn");
    assert_eq!((user.cells().len(), &user.grid().question), (4, &Some(Question::SaveFirst)));
    user.types("\x1b^qn");
    assert_eq!((user.cells().len(), user.has_left), (5, false));
    user.types("n");
    assert!(user.has_left && user.workspace.close().unwrap().is_empty());
}

#[test]
fn linked_tabs_keep_one_generation_and_one_view() {
    let mut user = User::with(World::builder().size(40, 20), None);
    user.send(NewWorld::Soup(GridChoice::of(user.grid().world()), "7".to_owned()));
    let soup = user.pattern();
    user.types("g7\n\\r:highlife\n");
    assert_eq!(user.tab_names(), ["soup, B3/S23", "soup, B36/S23"]);
    let patterns = |user: &User| {
        Vec::from_iter(
            user.workspace
                .shown()
                .map(|(_, tab)| tab.grid().unwrap().world().to_pattern().unwrap()),
        )
    };
    let expected = |generation| {
        ["Life", "HighLife"]
            .map(|rule| evolved(&soup.with_rule(rule.parse().unwrap()).unwrap(), generation))
    };
    for (keys, generation) in [("g50\n", 50), (",", 49), ("r", 0), ("  ", 2)] {
        user.types(keys);
        assert_eq!(patterns(&user), expected(generation));
    }
    user.types("\n");
    while user.grid().world().generation() < 5 {
        user.workspace.step_if_due(false);
    }
    // A click in the other pane makes it lead, and the run goes on.
    user.gives(Input::Point(Some([50.0, 50.0])));
    user.gives(Input::Zoom(0.5));
    assert!(user.workspace.active == 0 && user.grid().is_running());
    user.types("\n←");
    user.wait_for_frames();
    assert_eq!(patterns(&user), expected(user.grid().world().generation()));
    let [left, right] = [0, 1].map(|id| user.workspace.tab(id).unwrap().camera().unwrap());
    assert_eq!((left.seen(), left.scale()), (right.seen(), 5.0));
    user.types("⌥ng9\n");
    assert_ne!(patterns(&user)[1], expected(9)[1]);
}

#[test]
fn input_waits_for_a_task_and_escape_cancels_both() {
    let mut user = User::of("Life");
    let start_task = |user: &mut User| {
        let (release, released) = std::sync::mpsc::channel::<()>();
        let interrupt = user.grid().world().interrupt().clone();
        user.workspace.tabs[0].start("Editing", Purpose::Command, move |_| {
            while released.try_recv().is_err() && interrupt.report(1, 4).is_ok() {
                std::thread::yield_now();
            }
            None
        });
        user.workspace.push(Input::Command(Time::Step.into()));
        assert!(user.workspace.next_request().is_none() && user.workspace.controller().is_none());
        assert_eq!(user.workspace.active_tab().status().pace, "editing…");
        release
    };
    start_task(&mut user).send(()).unwrap();
    user.wait();
    assert_eq!(user.grid().world().generation(), 1);
    let _never = start_task(&mut user);
    user.types("\x1b");
    assert_eq!(user.grid().world().generation(), 1);
    user.places("block", [0, 0]);
    assert_eq!(user.cells().len(), 4);
}

#[test]
fn a_drawing_is_offered_after_each_crash_until_it_is_saved_or_given_up() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = keeping_files_in(folder.path());
    user.places("glider", [1, 2]);
    user.types("    ^n");
    user.places("block", [0, 0]);
    // While its viewer lives, it is not abandoned.
    assert_eq!(keeping_files_in(folder.path()).grid().question, None);
    for answer in ["\x1b", "n\nn", "\n"] {
        drop(user);
        user = keeping_files_in(folder.path());
        assert_eq!(user.grid().question, Some(Question::Recover(2)));
        user.types(answer);
    }
    let patterns =
        user.workspace.tabs().iter().map(|tab| tab.grid().unwrap().world().to_pattern().unwrap());
    assert!(patterns.eq([Pattern::default(), named_at("glider", 1, 2), named_at("block", 0, 0)]));
    user.types(&format!("^wy{}\n", folder.path().join("block.rle").display()));
    drop(user);
    user = keeping_files_in(folder.path());
    assert_eq!(user.grid().question, Some(Question::Recover(1)));
    user.types("ny");
    drop(user);
    assert_eq!(folder.path().join("recovery/1").read_dir().unwrap().count(), 0);
}

#[test]
fn the_tabs_and_the_recent_files_come_back() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = keeping_files_in(folder.path());
    let files = [("a.rle", "3o!"), ("b.rle", "2o$2o!")]
        .map(|(name, text)| write(folder.path(), name, text));
    user.types("n  ");
    let soup = user.pattern();
    for file in &files {
        user.types("^t");
        user.send(Command::Open(Source::File(file.clone())));
    }
    user.send(View::CentreOn(point(70, -9)));
    user.types("^q");
    user.workspace.close().unwrap();
    // A run that only shows a soup keeps them.
    keeping_files_in(folder.path()).workspace.close().unwrap();

    let mut user = keeping_files_in(folder.path());
    assert!(user.workspace.recent.iter().eq(files.iter().rev()));
    std::fs::remove_file(&files[0]).unwrap();
    user.send(WorkspaceCommand::ReopenTabs);
    assert_eq!(user.tab_names(), ["untitled, B3/S23", "b.rle, B3/S23"]);
    assert!(user.error().starts_with("1 of 3 tabs"));
    assert_eq!(user.grid().view.camera.centre().0, point(70, -9));
    user.send(WorkspaceCommand::NextTab(1));
    assert_eq!((user.pattern(), user.grid().world().generation()), (soup, 2));
}

#[test]
fn version_1_of_the_stored_files_opens() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/viewer-v1/.");
    assert!(
        std::process::Command::new("cp")
            .args(["-r", fixture])
            .arg(folder.path())
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(session::Session::load(folder.path()).unwrap().window, Some([900.0, 600.0]));
    let mut user = keeping_files_in(folder.path());
    assert_eq!(user.workspace.recent, [Path::new("/patterns/gun.rle")]);
    user.types("\n");
    assert_eq!(user.pattern(), named_at("glider", 0, 0));
    user.send(WorkspaceCommand::ReopenTabs);
    assert_eq!(user.pattern(), evolved(&named_at("acorn", 0, 0), 10));
    assert!(user.grid().view.camera.scale() == 8.0 && user.grid().has_unsaved_work());
}

#[test]
fn a_session_of_a_later_version_is_left_alone_and_a_damaged_one_replaced() {
    for (text, is_kept) in
        [(r#"{"version": 2, "tabs": 7}"#, true), (r#"{"version": 1, "ta"#, false)]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = write(folder.path(), "session.json", text);
        let mut user = keeping_files_in(folder.path());
        assert_eq!(user.error().contains("version 2"), is_kept);
        user.types("^t^q");
        user.workspace.close().unwrap();
        assert_eq!(std::fs::read_to_string(path).unwrap() == text, is_kept);
    }
}

#[test]
fn a_cancelled_command_leaves_the_cells_and_the_drawing() {
    let mut user = User::of("Life");
    user.types("ng60\n");
    // The soup is random, and may well have all cells of a smaller pattern already.
    user.places("pulsar", [0, 0]);
    user.types("g65\na");
    let before = user.pattern();
    let rule = Command::Answer(Prompt::Rule, "Seeds".to_owned());
    for command in [
        Time::Reset.into(),
        Editing::RandomFill.into(),
        rule,
        Selecting::None.into(),
        Time::Undo.into(),
        Time::Undo.into(),
        Time::Undo.into(),
    ] {
        user.workspace.run(Some("Editing"), |controller| {
            controller.scene().world().unwrap().interrupt().trigger();
            controller.send(command)
        });
        user.wait();
        assert_eq!((user.pattern(), user.grid().world().generation()), (before.clone(), 65));
        let message = user.grid().view.message.as_ref().map(|message| &message.text);
        assert_eq!(user.grid().world().rule().to_string(), "B3/S23", "{message:?}");
        assert!(user.grid().has_unsaved_work(), "{message:?}");
    }
    assert_eq!(user.grid().view.message.as_ref().unwrap().text, "cancelled");
}

#[test]
fn neither_a_copy_nor_a_linked_tab_loses_a_drawing() {
    let mut user = User::of("Life");
    user.types("g50\n");
    user.places("block", [0, 0]);
    user.types("\\");
    user.send(WorkspaceCommand::ShowTab(0));
    user.types("r");
    user.send(WorkspaceCommand::ShowTab(1));
    assert_eq!(user.tab_names(), ["*untitled, B3/S23"; 2]);
    assert_eq!(user.workspace.tabs[0].grid().unwrap().world().population().unwrap(), 4);
}

#[test]
fn the_last_tab_stays_while_another_is_opening() {
    let mut user = User::of("Life");
    user.workspace.tabs.push(Tab::opening(1, 0, |interrupt| {
        loop {
            interrupt.report(0, 1)?;
            std::thread::yield_now();
        }
    }));
    for command in [Command::CloseTab, WorkspaceCommand::ShowTab(1).into(), Command::Escape] {
        user.workspace.push(Input::Command(command));
        assert!(user.workspace.next_request().is_none());
    }
    assert_eq!(user.tab_names(), ["untitled, B3/S23"]);
}
