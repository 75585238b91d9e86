use proptest::prelude::*;
use toruslife::{EngineKind, Error, Pattern, Rule, Topology, World};

use crate::support::{Cells, Sandbox, cells_of, live_cells, moved, seeded, world_on};

fn glider() -> Cells {
    [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].into()
}

#[test]
fn a_glider_is_read_however_it_was_saved() {
    let spellings = [
        "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!",
        "\u{feff}#N Glider\r\n#C é\r\nx=3,y=3\r\nbob$2bo$3o!\r\nprose, 4o",
        "#C old Mac\rx = 3, y = 3\rbo$2\rbo$3o!",
        "\n  X = 3, Y = 3, Rule = b3/s23, fps = 20\n\n  bo$ 2bo$\n#C inside\n3 \no!",
        "x = 0, y = 0\n.A$2.A$3A!",
        "x = 3, y = 3\nbx$2bx$3x",
        "bo$2bo$3o!",
        "!Name: glider\n.O\n..O\nOOO\n",
        "\u{feff}.*.\r\n..*  \r\n***",
    ];
    for text in spellings {
        assert_eq!(cells_of(&text.parse().unwrap()), glider(), "{text:?}");
    }
    let with_empty_row: Pattern = "!\nO\n\nO".parse().unwrap();
    assert_eq!(cells_of(&with_empty_row), [(0, 0), (0, 2)].into());
}

#[test]
fn what_is_no_pattern_gets_its_line_and_column() {
    let faults = [
        ("", 1, 1, "empty"),
        ("#C nothing\n", 2, 1, "no pattern"),
        ("Dear Sir,\nx = 1, y = 1\no!", 1, 1, "header"),
        ("oo\noo", 1, 1, "header"),
        ("#C\nx = three, y = 1\no!", 2, 1, "three"),
        ("x = 1\no!", 1, 1, "both"),
        ("x = 1, y = 1, rule = B36 / S23\no!", 1, 1, "blank"),
        ("#CXRLE Pos=1\nx = 1, y = 1\no!", 1, 1, "Pos=X,Y"),
        ("#CXRLE Gen=99999999999999999999\nx = 1, y = 1\no!", 1, 1, "generation"),
        ("x = 3, y = 1\r\nbo$3 o!", 2, 5, "blank"),
        ("x = 3, y = 1\n0o!", 2, 1, "start with 0"),
        ("x = 3, y = 1\n4294967299o!", 2, 10, "limit"),
        ("x = 3, y = 1\n2000000000bo!", 2, 12, "limit"),
        ("x = 3, y = 1\nbo3", 2, 3, "cut short"),
        ("x = 3, y = 1\nbo3!", 2, 4, "no cell"),
        ("x = 3, y = 1\nbko!", 2, 2, "`k`"),
        ("x = 3, y = 1, rule = /2/3\nAB!", 2, 2, "/2/3"),
        ("x = 3, y = 1\npA!", 2, 1, "two states"),
        ("x = 1, y = 1\no\nx = 1, y = 1\no!", 3, 1, "second pattern"),
        (".O.\n.X.", 2, 2, "`X`"),
        (".O.\nO O", 2, 3, "blank"),
        ("#Life 1.06\n0 0", 1, 1, "Life 1.06"),
        ("[M2] (golly)\n", 1, 1, "macrocell"),
    ];
    for (text, at_line, at_column, cause) in faults {
        match text.parse::<Pattern>() {
            Err(Error::Format { line, column, reason, .. }) => {
                assert_eq!((line, column), (at_line, at_column), "{text:?}: {reason}");
                assert!(reason.contains(cause), "{text:?}: {reason}");
            }
            other => panic!("{text:?} gave {other:?}"),
        }
    }
}

#[test]
fn a_short_file_of_huge_runs_is_refused_by_its_size() {
    let pattern: Pattern = "2000000000o$".repeat(1000).parse().unwrap();
    assert_eq!(pattern.population(), 2_000_000_000_000);
    let error = world_on(EngineKind::Cpu, 64, 64).place(&pattern, 0, 0).unwrap_err();
    assert!(error.to_string().contains("2000000000x1000"), "{error}");
}

#[test]
fn rules_are_read_in_gollys_spellings() {
    let spellings = [
        ("B3/S23", &["b3/s23", "S23/B3", "B3S23", "s23b3", "B3/23", "23/3", "B33/S32", "Life"][..]),
        ("B2/S", &["B2", "/2", "b2/s"]),
        ("B2/S34H", &["34/2h"]),
        ("B13/S024V", &["b13s024v"]),
    ];
    for (canonical, others) in spellings {
        for text in others {
            assert_eq!(text.parse::<Rule>().unwrap().to_string(), canonical, "{text}");
        }
    }
    let refusals = [
        ("", "not a known rule"),
        ("B3/B3", "not a known rule"),
        ("é", "not a known rule"),
        ("B9/S23", "cannot count 9"),
        ("B5/S1V", "cannot count 5"),
        ("345/2/4", "Generations"),
        ("B2-a/S12", "isotropic"),
        ("R5,C0,M1,S34..58,B34..45,NM", "Larger than Life"),
    ];
    for (text, cause) in refusals {
        let error = text.parse::<Rule>().unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn files_are_written_as_the_formats_say() {
    let sandbox = Sandbox::new();
    sandbox.run("run glider,-3,2 --size 20x10 --gens 4 --engine cpu --out g.rle").success();
    assert_eq!(
        sandbox.read("g.rle"),
        "#CXRLE Pos=-2,-5 Gen=4\nx = 3, y = 10, rule = B3/S23:T20,10\n3o8$bo$2bo!\n"
    );
    sandbox.run("run block,0,0 block,4,3 --size 20 --gens 0 --engine cpu --out b.CELLS").success();
    assert!(sandbox.read("b.CELLS").ends_with("\nOO\nOO\n.\n....OO\n....OO\n"));
    sandbox
        .run("run --density 0 --size 9 --topology bounded --gens 1 --engine cpu --out e.rle")
        .success();
    assert_eq!(
        sandbox.read("e.rle"),
        "#CXRLE Pos=0,0 Gen=1\nx = 0, y = 0, rule = B3/S23:P9,9\n!\n"
    );
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn a_saved_world_opens_as_the_same_world(
        (width, height) in (1..1400_u64, 1..20_u64),
        density in prop::sample::select(&[0.0, 0.002, 0.5, 0.998, 1.0]),
        topology in prop::sample::select(&[Topology::Torus, Topology::Bounded]),
        seed: u64,
        generations in 0..2_u64,
    ) {
        let builder = World::builder().engine(EngineKind::Cpu);
        let sized = builder.clone().size(width, height).topology(topology);
        let mut world = sized.rule("B36/S125".parse().unwrap()).build().unwrap();
        world.fill_soup(density, seed).unwrap();
        world.advance(generations).unwrap();
        let sandbox = Sandbox::new();
        let [rle, plaintext] = ["w.rle", "w.cells"].map(|name| {
            world.save(sandbox.0.path().join(name)).unwrap();
            Pattern::open(sandbox.0.path().join(name)).unwrap()
        });
        prop_assert!(sandbox.read("w.rle").lines().all(|line| line.len() <= 70));
        let cells = live_cells(&world);
        for pattern in [rle, world.to_pattern().unwrap()] {
            let copy = builder.clone().pattern(&pattern).build().unwrap();
            prop_assert_eq!(format!("{copy:?}"), format!("{world:?}"));
            prop_assert_eq!(&live_cells(&copy), &cells);
        }
        let left = cells.iter().map(|cell| cell.0).min().unwrap_or(0);
        let top = cells.iter().map(|cell| cell.1).min().unwrap_or(0);
        prop_assert_eq!(moved(&cells_of(&plaintext), left, top), cells);
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn no_text_makes_a_reader_panic(
        text in "(#CXRLE Pos=-?[0-9]{1,19},-?[0-9] Gen=[0-9]{1,20}\n)?\
                 (x ?= ?[0-9]{1,20}, y = [0-9]{1,2}(, rule = B3/S2[0-9a:]?[TPK]?[0-9]{1,2})?\n)?\
                 ([bo$.O]|[1-9][0-9]{0,9}[bo$]|[ \r\n#!=xé]){0,12}",
    ) {
        let builder = World::builder().engine(EngineKind::Cpu).threads(1).memory(1 << 19);
        if let Ok(pattern) = text.parse::<Pattern>()
            && let Ok(world) = builder.pattern(&pattern).build()
        {
            prop_assert!(world.population().unwrap() <= pattern.population());
        }
    }
}
