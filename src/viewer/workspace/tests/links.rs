use super::*;

impl User {
    fn opens(link: &str) -> Self {
        let mut user = Self::of("B3/S23");
        user.clipboard = link.to_owned();
        user.send(Command::OPEN_CLIPBOARD);
        user
    }

    fn of_fragment(fragment: &str) -> Self {
        Self::opens(&format!("https://example.org/life/#{fragment}"))
    }

    fn link(&mut self) -> String {
        self.send(Command::Share);
        self.clipboard.clone()
    }

    /// All that a link is to carry.
    fn sight(&self) -> String {
        let (world, view) = (self.grid().world(), &self.grid().view);
        let (position, fraction) = view.camera.centre();
        let cells = (world.hash().unwrap(), world.rule(), world.grid(), world.generation_big());
        let rest = (view.camera.scale() as f32, view.speed, world.randomness());
        format!("{cells:?} {position:?} {fraction:.2?} {rest:?}")
    }
}

#[test]
fn links_of_version_1_open() {
    let [soup, cells] = [0, 1].map(|line| {
        User::opens(
            include_str!("../../../../tests/fixtures/links-v1.txt").lines().nth(line).unwrap(),
        )
    });
    let builder = World::builder().rule_string("B36/S23:K40*,20").unwrap().soup(5).density(0.25);
    let builder = builder.symmetry("C2".parse().unwrap()).engine(EngineKind::Reference);
    let mut expected = builder.build().unwrap();
    expected.advance(20).unwrap();
    assert_eq!(soup.pattern(), expected.to_pattern().unwrap());
    let view = &soup.grid().view;
    assert_eq!((view.camera.centre(), view.camera.scale()), ((point(-8, 3), [0.5, 0.0]), 4.0));
    assert_eq!((view.speed.rate(), view.clock.is_some()), (Some(15.0), false));

    assert_eq!(cells.cells(), [[-2, 7], [-1, 8], [-3, 9], [-2, 9], [-1, 9]]);
    let world = cells.grid().world();
    assert_eq!((world.generation(), world.rule().to_string()), (12, "B36/S23".to_owned()));
}

#[test]
fn a_copied_link_gives_the_same_world_and_view() {
    for fragment in [
        "seed=1&size=33x21&gen=7&view=-0.25,1.5,77.7",
        "seed=2&size=30&topology=infinite&gen=40&view=5,5,100&speed=full",
        "seed=3&rule=345/2/4:P50,0&density=0.1&gen=3&view=0,0,100",
        "seed=4&size=40&synchrony=0.5&noise=0.01&noise-seed=9&gen=5",
        "rule=MAPV7t0kQ2hZc9XlS1yGm4OaR8uKdP5wNf3BjE6vTqLi0YxHo7CzUs2Mg9FbWn1ArJe8DkVp4StQy6IlXh3Zu%2B%2Fcw&size=9",
        "pattern=%23CXRLE%20Pos=316912650057057350374175801340,0%0Ax=3,y=1%0A3o!&gen=9&view=316912650057057350374175801344,-1,20&speed=1e6",
    ] {
        let mut user = User::of_fragment(&format!("{fragment}&paused"));
        assert_eq!(user.error(), "", "{fragment}");
        for is_edited in [false, true] {
            if is_edited {
                user.gives(Input::Point(Some([200.0, 100.0])));
                user.gives(Input::Press(Button::Right, false));
                user.gives(Input::Release(Some(Button::Right)));
            }
            let link = user.link();
            assert_eq!(
                link.contains("&cells="),
                is_edited || fragment.contains("pattern"),
                "{link}"
            );
            assert_eq!(User::opens(&link).sight(), user.sight(), "{link}");
        }
    }
}

#[test]
fn a_link_that_is_cut_short_or_altered_is_never_another_world() {
    let mut user = User::of_fragment("pattern=gosper-gun&size=60&view=0,0,50&paused");
    let (link, sight) = (user.link(), user.sight());
    let cells = link.find("cells=").unwrap() + 6..link.find("&view").unwrap();
    for end in link.find('#').unwrap() + 2..link.len() {
        assert!(User::opens(&link[..end]).error().contains("damaged"), "{}", &link[..end]);
    }
    for at in cells.step_by(3) {
        let other = if &link[at..=at] == "A" { "B" } else { "A" };
        let user = User::opens(&format!("{}{other}{}", &link[..at], &link[at + 1..]));
        assert!(user.error().contains("wrong or missing") || user.sight() == sight, "{at}");
    }
}

#[test]
fn a_bad_link_names_the_cause_and_leaves_the_world() {
    for (fragment, cause) in [
        ("v=2&end", "version 2"),
        ("sead=1", "`sead` is no part"),
        ("seed=1&seed=2", "`seed` twice"),
        ("seed=x", "`seed`"),
        ("density=NaN", "density"),
        ("view=1,2", "`view`"),
        ("view=1,2,0", "`view`"),
        ("view=1,2.5e9,3", "`view`"),
        ("speed=-1", "`speed`"),
        ("rule=/etc/own.rule", "names a file"),
        ("pattern=glidder", "glider"),
        ("size=0", "0x0"),
        (&"a".repeat(32_001), "too long"),
    ] {
        let user = User::of_fragment(fragment);
        assert!(user.error().contains(cause), "{fragment:.30}: {}", user.error());
        assert_eq!(user.grid().world().width(), 40);
    }
}
