import copy
import json
import pickle
from pathlib import Path

import judges
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import toruslife as tl

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.mark.parametrize("engine", ["auto", "cpu", "gpu", "hashlife", "reference"])
def test_every_engine_steps_as_numpy_does(engine):
    cells = judges.soup((32, 64))
    world = tl.World(cells, engine=engine)
    world.advance(20)
    expected = judges.step(cells, 20)
    assert_array_equal(world.to_numpy(), expected)
    assert (world.generation, world.population, world.size) == (20, expected.sum(), (64, 32))
    assert engine in ("auto", world.engine)
    assert (world.adapter is None) == (world.engine != "gpu")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"size": (100, 37), "seed": 7}, "--size 100x37 --seed 7"),
        ({"seed": 2, "density": 0.1}, "--seed 2 --density 0.1"),
        ({"size": 40, "seed": 1, "symmetry": "D8"}, "--size 40 --seed 1 --symmetry D8"),
        ({"size": 9, "seed": 1, "topology": "infinite"}, "--size 9 --seed 1 --topology infinite"),
        ({"rule": "B36/S23:K30*,20", "seed": 3}, "--rule B36/S23:K30*,20 --seed 3"),
        ({"size": 30, "seed": 4, "noise": 0.01}, "--size 30 --seed 4 --noise 0.01"),
        ({"size": 30, "seed": 4, "synchrony": 0.5}, "--size 30 --seed 4 --synchrony 0.5"),
        ({"cells": "acorn", "size": 21}, "acorn --size 21"),
    ],
)
def test_a_world_has_the_hash_of_the_command_line(options, words, command):
    world = tl.World(**options)
    world.advance(30)
    assert (
        world.hash
        == json.loads(command(f"run {words} --gens 30 --engine reference --json"))["hash"]
    )


def test_defaults():
    assert (tl.World().topology, tl.World().size, tl.World().population) == ("infinite", (0, 0), 0)
    assert tl.World().to_numpy().shape == (0, 0)
    assert (tl.World(rule="HighLife").topology, tl.World(rule="Life:P9,8").size) == (
        "infinite",
        (9, 8),
    )
    assert (tl.World(size=8).population, tl.World(size=8).seed) == (0, None)
    random = tl.World(size=50, density=0.3)
    assert random.hash == tl.World(size=50, density=0.3, seed=random.seed).hash
    assert random.seed != tl.World(size=50, density=0.3).seed


def test_slices_take_x_first_and_give_rows_first():
    world, cells = tl.World(size=(20, 10)), judges.soup((3, 5))
    world[2:7, -1:2] = cells
    expected = np.zeros((10, 20), np.uint8)
    expected[4:7, 12:17] = cells
    assert_array_equal(world.to_numpy(), expected)
    assert_array_equal(world[2:7, -1:2], cells)
    assert_array_equal(world[2:, :0], expected[:5, 12:])
    assert_array_equal(world[3, -1:2], cells[:, 1])
    assert_array_equal(world[2:7, 0], cells[1])
    assert [world[x, 1] for x in range(2, 7)] == cells[2].tolist()
    assert world[5:2, 0:4].shape == (4, 0)
    world[:, 0], world[-10, -5] = 1, True
    expected[5, :] = expected[0, 0] = 1
    assert_array_equal(world.to_numpy(), expected)


def test_slices_wrap_on_a_torus_and_end_at_a_dead_edge():
    cells = judges.soup((6, 8))
    torus, bounded = tl.World(size=(8, 6)), tl.World(cells, topology="bounded")
    torus[0:8, 0:6] = cells
    assert_array_equal(torus.to_numpy(), np.roll(cells, (3, 4), (0, 1)))
    assert_array_equal(torus[0:24, 6 * 10**30 : 6 * 10**30 + 12], np.tile(cells, (2, 3)))
    assert_array_equal(bounded[-5:5, -4:4], np.pad(cells, 1))
    with pytest.raises(ValueError, match="do not fit"):
        bounded[0:8, 0:6] = cells
    assert_array_equal(bounded.to_numpy(), cells)


@pytest.mark.parametrize(
    ("key", "cells", "error", "message"),
    [
        (np.s_[0:3, 0:2], np.ones((3, 2), int), ValueError, r"shape \(2, 3\), not \(3, 2\)"),
        (np.s_[0:2, 0:1], [[1, 2]], ValueError, "row 0, column 1"),
        (np.s_[0:2, 0:1], 0.5, TypeError, "integers or Booleans"),
        (np.s_[0:4:2, 0], 1, ValueError, "no step"),
        (np.s_[0.5, 0], 1, TypeError, "coordinate must be an integer"),
        (np.s_[0:2], 1, TypeError, "two indices"),
        (np.s_[0 : 2**80, 0], 1, ValueError, "side of an array"),
        (np.s_[2**2000, 0], 1, ValueError, r"at most 2\^1000"),
    ],
)
def test_a_bad_assignment_changes_nothing(key, cells, error, message):
    world = tl.World()
    with pytest.raises(error, match=message):
        world[key] = cells
    assert world.population == 0


@pytest.mark.parametrize("far", [10**6, 2**63, -(2**200), 2**999])
def test_coordinates_and_generations_have_any_size(far):
    world, glider = tl.World(), np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]])
    world[far : far + 3, 0:3] = glider
    world.place("block", 0, far)
    world.advance(4 * 2**100)
    x, y = far + 2**100, 2**100
    assert (world.generation, world.population, world[1, far + 1]) == (2**102, 9, 1)
    assert_array_equal(world[x : x + 3, y : y + 3], glider)
    assert world.series(2)["generation"].tolist() == [2**102, 2**102 + 1, 2**102 + 2]
    assert pickle.loads(pickle.dumps(world)).bounding_box == world.bounding_box


def test_a_series_counts_what_numpy_does():
    cells = judges.soup((30, 30))
    world = tl.World(cells)
    table = pd.DataFrame(world.series(22, every=5))
    pairs = [(judges.step(cells, max(at - 1, 0)), judges.step(cells, at)) for at in range(0, 22, 5)]
    assert table.to_dict("list") == {
        "generation": [0, 5, 10, 15, 20],
        "population": [now.sum() for _, now in pairs],
        "births": [(now > before).sum() for before, now in pairs],
        "deaths": [(now < before).sum() for before, now in pairs],
    }
    assert world.generation == 22
    assert set(table.dtypes) == {np.dtype(np.int64)}


def test_the_r_pentomino_has_its_published_fate():
    world = tl.World("r-pentomino")
    assert world.settle(1000) is None
    assert world.settle() == (1103, 4)
    counts = pd.DataFrame(world.census()).set_index("name")["count"].to_dict()
    assert counts == {
        "block": 8,
        "glider": 6,
        "beehive": 4,
        "blinker": 4,
        "boat": 1,
        "loaf": 1,
        "ship": 1,
    }


def test_checkpoints_copies_and_pickles_continue_with_the_same_noise():
    options = {"size": (50, 40), "seed": 5, "noise": 0.02, "synchrony": 0.9, "rule": "HighLife"}
    whole, half = tl.World(**options), tl.World(**options)
    whole.advance(40)
    half.advance(17)
    half.save("half.ckpt")
    pickled = pickle.loads(pickle.dumps(half))
    for world in (
        tl.World.open("half.ckpt", engine="reference"),
        pickled,
        half.copy(),
        copy.copy(half),
    ):
        world.advance(23)
        assert (world.hash, world.noise_seed, world.generation) == (whole.hash, 5, 40)
    assert half.generation == 17


def test_pickles_of_version_1_still_open():
    world, pattern = pickle.loads((FIXTURES / "world-and-pattern-v1.pickle").read_bytes())
    assert (world.rule, world.size, world.generation, world.seed) == ("B36/S23", (12, 10), 3, 1)
    start = tl.World(size=(12, 10), seed=1).to_numpy()
    assert_array_equal(world.to_numpy(), judges.step(start, 3, born=(3, 6)))
    assert (pattern.rule, judges.cells_of(pattern)) == ("B2/S", {(5, -7), (6, -7)})


@pytest.mark.parametrize("name", ["w.rle", "w.mc.gz", "w.lif"])
def test_a_saved_pattern_opens_as_the_same_world(name):
    world = tl.World(size=(31, 20), seed=1, topology="bounded")
    world.advance(3)
    world.save(Path(name))
    opened = tl.World.open(Path(name))
    assert (opened.hash, opened.topology, opened.generation) == (world.hash, "bounded", 3)


def test_the_rule_can_change_and_a_refusal_keeps_it():
    cells = judges.soup((20, 20))
    world = tl.World(cells)
    world.rule = "Seeds"
    with pytest.raises(ValueError, match="nonsense"):
        world.rule = "nonsense"
    world.advance(2)
    assert_array_equal(world.to_numpy(), judges.step(cells, 2, born=(2,), survives=()))
    world.fill_soup(9, 0.25)
    assert world.hash == tl.World(size=20, seed=9, density=0.25).hash
    world.clear()
    assert (world.population, world.generation) == (0, 2)


def test_errors_have_pythons_usual_types():
    with pytest.raises(FileNotFoundError, match="missing.rle"):
        tl.World.open("missing.rle")
    with pytest.raises(FileNotFoundError, match="folder"):
        tl.World().save("folder/world.rle")
    with pytest.raises(MemoryError, match="largest square"):
        tl.World(size=10**9, seed=1)
    with pytest.raises(MemoryError):
        tl.World()[0 : 10**9, 0 : 10**9]
    with pytest.raises(MemoryError):
        tl.World().series(10**15)
    with pytest.raises(ValueError, match="engine='auto'"):
        tl.World(size=9, engine="hashlife")
    with pytest.raises(ValueError, match=r"2\^1000"):
        tl.World().advance(2**1001)
    with pytest.raises(TypeError, match="not iterable"):
        list(tl.World())
    tl.World(size=99, seed=1).save("cut.ckpt")
    Path("cut.ckpt").write_bytes(Path("cut.ckpt").read_bytes()[:-30])
    with pytest.raises(ValueError, match="cut.ckpt"):
        tl.World.open("cut.ckpt")


def test_a_grid_is_never_resized_in_silence():
    assert tl.World(np.ones((3, 3), int), rule="B3/S23:T20,20").size == (20, 20)
    assert tl.sweep(rule="B3/S23:T12,10", seed=1)[0]["width"] == 12
    world = tl.World(size=8)
    with pytest.warns(UserWarning, match=r"now \(10, 10\)"):
        world.rule = "Bugs"


def test_cells_are_not_dropped_in_silence():
    with pytest.warns(UserWarning, match="2 of the 6 cells"):
        tl.World("x = 6, y = 1, rule = B3/S23:T4,4\n6o!")
