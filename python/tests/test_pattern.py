import operator
import pickle
from pathlib import Path

import judges
import numpy as np
import pytest
from judges import cells_of
from numpy.testing import assert_array_equal

import toruslife as tl

GLIDER = {(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)}
FOLLOWER = "@RULE Follower\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:none\n"
FOLLOWER += "0,2,0,2\n2,0,0,0\n"


def random_cells(seed, side=12):
    ys, xs = np.nonzero(judges.soup((side, side), seed))
    return set(zip((xs - seed).tolist(), (ys + 3 * seed).tolist(), strict=True))


def test_every_source_gives_the_glider():
    Path("glider.cells").write_text("!Name: Flier\n!It flies.\n.O\n..O\nOOO\n")
    opened = tl.Pattern.open("glider.cells")
    array = [[0, 1, 0], [0, 0, 1], [1, 1, 1]]
    sources = ["bo$2bo$3o!", "x = 3, y = 3\r\nbo$2bo$3o!\r\n", " Glider ", b"bo$2bo$3o!", array]
    for pattern in [*map(tl.Pattern, sources), opened, tl.Pattern.from_cells(GLIDER)]:
        assert cells_of(pattern) == GLIDER
        assert_array_equal(pattern.to_numpy(), array)
    assert (opened.name, opened.comments) == ("Flier", ["It flies."])
    assert tl.Pattern("xq4_153").apgcode == opened.apgcode == "xq4_153"


@pytest.mark.parametrize("generations", [0, 1, 11, 12, 13, 100, 1025])
@pytest.mark.parametrize(("rule", "born"), [("B3/S23", (3,)), ("HighLife", (3, 6))])
def test_the_future_is_that_of_a_set_of_cells(generations, rule, born):
    for seed in range(4):
        cells = random_cells(seed)
        later = tl.Pattern.from_cells(cells, rule)[generations]
        assert cells_of(later) == judges.step_set(cells, generations, born)


@pytest.mark.parametrize(
    ("rule", "states"),
    [
        ("B2-a/S12", 2),
        ("B2/S34H", 2),
        ("Seeds", 2),
        ("StarWars", 4),
        ("LifeHistory", 7),
        ("WireWorld", 4),
    ],
)
def test_the_future_is_that_of_the_reference_engine(rule, states):
    # Under Seeds, the pattern outgrows the path for small ones on the way.
    pattern = tl.Pattern(judges.soup((9, 70), states=states), rule).shift(-5, 3)
    world = tl.World(pattern, engine="reference")
    for generation in 25, 160:
        world.advance(generation - world.generation)
        assert pattern[generation] == world.to_pattern() != pattern


@pytest.mark.parametrize("side", [12, 70])
def test_operators_and_transforms_are_those_of_sets(side):
    first, second = random_cells(1, side), random_cells(2, side)
    a, b = tl.Pattern.from_cells(first), tl.Pattern.from_cells(second)
    for combine in operator.or_, operator.and_, operator.sub, operator.xor:
        assert cells_of(combine(a, b)) == combine(first, second)
        with pytest.raises(TypeError):
            combine(a, first)
    assert a & b <= a and a | b >= a and not a <= b
    assert cells_of(a.shift(5, -9)) == {(x + 5, y - 9) for x, y in first}
    assert cells_of(a.rotate()) == cells_of(a.rotate(-3)) == {(-y, x) for x, y in first}
    assert cells_of(a.flip_x()) == {(-x, y) for x, y in first}
    assert cells_of(a.flip_y()) == {(x, -y) for x, y in first}


def test_equal_patterns_are_one_key():
    glider = tl.Pattern("glider")
    same = [
        glider,
        glider[4].shift(-1, -1),
        glider.rotate(2).rotate(2),
        glider.with_rule("B36/S23"),
    ]
    assert len({*same, glider.shift(2**70, 0).shift(-(2**70), 0)}) == 1
    assert len({glider[generation] for generation in range(8)}) == 8
    assert glider != "glider" and glider != glider.shift(1, 0)


def test_the_empty_pattern():
    for empty in (
        tl.Pattern(),
        tl.Pattern(""),
        tl.Pattern("diehard")[130],
        tl.Pattern.from_cells([]),
    ):
        assert empty == tl.Pattern(np.zeros((2, 2), bool)) == empty[9] and not empty
        assert (empty.population, empty.bounding_box, empty.period) == (0, None, None)
        assert (empty.to_numpy().shape, empty.cells().shape) == ((0, 0), (0, 2))


@pytest.mark.parametrize(
    ("name", "period", "displacement", "apgcode"),
    [
        ("block", 1, None, "xs4_33"),
        ("pentadecathlon", 15, None, "xp15_4r4z4r4"),
        ("glider", 4, (1, 1), "xq4_153"),
        ("gosper-gun", 30, None, None),
        ("acorn", None, None, None),
    ],
)
def test_published_facts(name, period, displacement, apgcode):
    pattern = tl.Pattern(name)
    assert (pattern.period, pattern.displacement, pattern.apgcode) == (
        period,
        displacement,
        apgcode,
    )


def test_margins_are_no_part_of_the_array():
    pattern = tl.Pattern("2$4.A$3.BA!", "BriansBrain")
    assert (pattern.bounding_box, pattern.to_numpy().tolist()) == ((3, 2, 2, 2), [[0, 1], [2, 1]])
    assert tl.Pattern("1000000$1000000bo!").to_numpy().tolist() == [[1]]
    assert pattern.cells(states=True).tolist() == [[4, 2, 1], [3, 3, 2], [4, 3, 1]]
    assert tl.Pattern.from_cells(pattern.cells(states=True), "BriansBrain") == pattern


def test_a_pattern_keeps_its_grid_until_it_is_put_on_the_plane():
    pattern = tl.World("glider", size=8).to_pattern()
    assert pattern[32] == pattern
    assert pattern.on_plane()[32] == pattern.shift(8, 8)
    with pytest.raises(ValueError, match="outside its own 8x8 torus"):
        pattern.shift(100, 0)[1]


def test_a_pattern_with_a_grid_and_no_position_continues_from_its_cells():
    read = tl.Pattern("x = 3, y = 3, rule = B3/S23:T8,8\nbo$2bo$3o!")
    changed = tl.Pattern("glider").with_rule("Life:T8,8")
    assert (read.bounding_box, changed.bounding_box) == ((-1, -1, 3, 3), (0, 0, 3, 3))
    for pattern in read, changed, tl.Pattern("glider", "Life:T8,8"):
        assert pattern == pattern[0] == pattern[4].shift(-1, -1) == tl.Pattern(pattern.to_rle())
        assert (pattern.grid, pattern.on_plane().grid, pattern[4].generation) == ("T8,8", None, 4)
        assert "B3/S23:T8,8" in repr(pattern)


def test_any_pattern_survives_pickling():
    Path("Follower.rule").write_text(FOLLOWER)
    follower = tl.Pattern("B!", Path("Follower.rule"))
    Path("Follower.rule").unlink()
    on_a_torus = tl.World("glider", size=8).to_pattern()
    patterns = [
        tl.Pattern(),
        tl.Pattern("#N Name\n#C Comment\n3$4b3o!", "HighLife"),
        tl.Pattern("glider").shift(-(2**500), 7),
        tl.Pattern("glider") | tl.Pattern("block").shift(10**9, 10**9),
        tl.Pattern("gosper-gun")[2**80],
        tl.Pattern(judges.soup((400, 400))).rotate(),
        tl.Pattern([[0x01102030, 0, 0x01FFFFFF]], "Rainbow"),
        tl.Pattern("x = 3, y = 3, rule = B3/S23:T9,9\nbo$2bo$3o!"),
        on_a_torus,
        follower,
    ]
    for pattern in patterns:
        again = pickle.loads(pickle.dumps(pattern))
        assert (again, hash(again), again[40]) == (pattern, hash(pattern), pattern[40])
        assert (again.rule, again.name, again.comments) == (
            pattern.rule,
            pattern.name,
            pattern.comments,
        )
    assert pickle.loads(pickle.dumps(on_a_torus.shift(100, 0))) == on_a_torus.shift(100, 0)
    assert follower[3] == follower.shift(3, 0)


def test_rle_and_files_keep_the_rule_and_the_position():
    pattern = tl.Pattern("glider", "HighLife").shift(-5, 9)
    pattern.save("glider.mc")
    for again in tl.Pattern(pattern.to_rle()), tl.Pattern.open("glider.mc"):
        assert (again, again.rule) == (pattern, "B36/S23")


@pytest.mark.parametrize(
    ("make", "error", "message"),
    [
        (lambda: tl.Pattern("glidder"), ValueError, "nearest names are glider"),
        (lambda: tl.Pattern("gun.rle"), ValueError, "Pattern.open"),
        (lambda: tl.Pattern(Path("gun.rle")), TypeError, "Pattern.open"),
        (lambda: tl.Pattern("x = 1, y = 1\no?!"), ValueError, "line 2, column 2"),
        (lambda: tl.Pattern("x = 1, y = 1, rule = Nowhere\no!"), ValueError, "Nowhere"),
        (lambda: tl.Pattern([[0, 2]]), ValueError, "state 2"),
        (lambda: tl.Pattern([1, 1]), ValueError, r"not \(2,\)"),
        (lambda: tl.Pattern("o!") | tl.Pattern("bC!", "WireWorld"), ValueError, "state 3"),
        (lambda: tl.Pattern.from_cells([(0.5, 1)]), TypeError, "integers"),
        (lambda: tl.Pattern.from_cells([(0, 0, -1)]), ValueError, "no state"),
        (lambda: tl.Pattern.from_cells(np.array([[2**63, 0]], "u8")), ValueError, "shift"),
        (lambda: tl.Pattern("o!")[-1], ValueError, "at least 0"),
        (lambda: tl.Pattern("o!")[0, 0], TypeError, "generations must be an integer"),
        (lambda: tl.Pattern("o!").shift(2**1001, 0), ValueError, r"2\^1000"),
        (lambda: tl.Pattern("gosper-gun")[2**80].to_numpy(), ValueError, "at most"),
        (lambda: list(tl.Pattern("o!")), TypeError, "not iterable"),
    ],
)
def test_bad_input_is_explained(make, error, message):
    with pytest.raises(error, match=message):
        make()


def test_a_file_that_ends_too_soon_gives_a_warning():
    Path("cut.rle").write_text("x = 3, y = 3\nbo$2bo")
    with pytest.warns(UserWarning, match="cut.rle"):
        tl.Pattern.open("cut.rle")
