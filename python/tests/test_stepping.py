import judges
import numpy as np
import pytest
from numpy.testing import assert_array_equal

import toruslife as tl

RULES = {
    "B3/S23": {},
    "HighLife": {"born": (3, 6)},
    "B013/S12": {"born": (0, 1, 3), "survives": (1, 2)},
    "345/2/4": {"born": (2,), "survives": (3, 4, 5), "states": 4},
    "R2,C2,S6-9,B7-8": {"born": (7, 8), "survives": (6, 7, 8, 9), "radius": 2},
}
DTYPES = ["?", "u1", "i1", "u2", "i2", "u4", "i4", "u8", "i8", ">i2", ">u4", ">i8", "q", "Q"]


@pytest.mark.parametrize("rule", ["B3/S23", "HighLife", "345/2/4", "R2,C2,S6-9,B7-8"])
@pytest.mark.parametrize("topology", ["torus", "bounded"])
@pytest.mark.parametrize("shape", [(5, 7), (3, 64, 64), (2, 33, 129), (40, 1100)])
def test_steps_are_those_of_numpy(rule, topology, shape):
    cells = judges.soup(shape, states=RULES[rule].get("states", 2))
    after = tl.step(cells, 9, rule=rule, topology=topology)
    assert after.dtype == np.uint8
    assert_array_equal(after, judges.step(cells, 9, **RULES[rule], wraps=topology == "torus"))


def test_a_rule_with_b0_has_gollys_cells_which_are_complemented_in_odd_generations():
    cells = judges.soup((20, 20))
    frames = tl.trajectory(cells, 2, rule="B013/S12")
    assert_array_equal(1 - frames[1], judges.step(cells, 1, **RULES["B013/S12"]))
    assert_array_equal(frames[2], judges.step(cells, 2, **RULES["B013/S12"]))


@pytest.mark.parametrize("engine", ["cpu", "gpu", "reference"])
def test_every_engine_steps_a_stack(engine):
    cells = judges.soup((5, 20, 37))
    assert_array_equal(tl.step(cells, 12, engine=engine), judges.step(cells, 12))


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_integer_type_and_any_strides_are_read_and_left_alone(dtype):
    base = judges.soup((4, 30, 140)).astype(dtype)
    unaligned = np.frombuffer(b"\0" + base.tobytes(), dtype, offset=1).reshape(base.shape)
    views = [base, base[::-1, ::2, ::-2], base.T, np.asfortranarray(base), base[:, 3], unaligned]
    for view in [*views, np.broadcast_to(base[0, 0], (9, 140))]:
        before = view.copy()
        assert_array_equal(tl.step(view, 3), judges.step(view, 3))
        assert_array_equal(view, before)


def test_no_steps_give_a_copy_and_no_worlds_an_empty_stack():
    cells = judges.soup((6, 6))
    assert_array_equal(tl.step(cells, 0), cells)
    assert not np.shares_memory(tl.step(cells, 0), cells)
    assert tl.step(np.zeros((0, 4, 5), int), 3).shape == (0, 4, 5)
    assert tl.trajectory(np.zeros((0, 4, 5), int), 3).shape == (4, 0, 4, 5)


@pytest.mark.parametrize("shape", [(12, 9), (3, 12, 9)])
def test_a_trajectory_has_every_kth_generation_from_0(shape):
    cells = judges.soup(shape)
    expected = [judges.step(cells, generation) for generation in (0, 4, 8)]
    assert_array_equal(tl.trajectory(cells, 11, every=4), expected, strict=False)
    assert tl.trajectory(cells, 8, every=4).shape == (3, *shape)


def test_rainbow_states_come_back_as_words():
    cells = judges.soup((16, 70)).astype(np.int64) * 0x01FF8000
    after = tl.step(cells, 5, rule="Rainbow")
    assert after.dtype == np.uint32
    assert_array_equal(after, judges.step(cells > 0, 5) * 0x01FF8000)


def test_a_grid_suffix_gives_the_topology():
    cells = judges.soup((10, 10))
    assert_array_equal(tl.step(cells, 4, rule="B3/S23:P10,10"), judges.step(cells, 4, wraps=False))


def with_one(value, dtype):
    cells = np.zeros((3, 4, 70), dtype)
    cells[2, 1, 66] = value
    return cells


@pytest.mark.parametrize(
    ("value", "dtype"), [(2, "u1"), (-1, "i1"), (256, "i2"), (257, "u4"), (2**32 + 1, "i8")]
)
def test_a_state_that_the_rule_lacks_is_named_by_its_place(value, dtype):
    with pytest.raises(ValueError, match=r"world 2.*row 1, column 66.*B3/S23, which has 0 to 1"):
        tl.step(with_one(value, dtype))


@pytest.mark.parametrize(
    ("cells", "options", "error", "message"),
    [
        (np.zeros((4, 4)), {}, TypeError, "not of float64"),
        ([["1"]], {}, TypeError, "integers or Booleans"),
        (None, {}, TypeError, "NoneType"),
        (np.ma.zeros((4, 4), int), {}, TypeError, "masked"),
        (np.zeros(4, int), {}, ValueError, r"not \(4,\)"),
        (np.zeros((1, 1, 4, 4), int), {}, ValueError, r"not \(1, 1, 4, 4\)"),
        (np.zeros((4, 0), int), {}, ValueError, r"not \(4, 0\)"),
        ([[0]], {"generations": -1}, ValueError, "generations must be at least 0"),
        ([[0]], {"generations": 2.0}, TypeError, "generations must be an integer"),
        ([[0]], {"generations": 2**63}, ValueError, r"less than 2\*\*63"),
        ([[0]], {"rule": "B9/S"}, ValueError, "B9/S"),
        ([[0]], {"rule": "Bugs"}, ValueError, "twice the range"),
        ([[0]], {"topology": "donut"}, ValueError, "the choices are torus"),
        ([[0]], {"topology": "infinite"}, ValueError, "finite grid"),
        ([[0]], {"engine": "hashlife"}, ValueError, "HashLife"),
        ([[0]], {"adapter": "no such card"}, ValueError, "no such card"),
    ],
)
def test_bad_arguments_are_explained(cells, options, error, message):
    with pytest.raises(error, match=message):
        tl.step(cells, **options)


def test_a_trajectory_that_cannot_fit_is_refused():
    with pytest.raises(MemoryError):
        tl.trajectory(np.zeros((1024, 1024), bool), 10**12)
