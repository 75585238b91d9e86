import io
import itertools
import json

import judges
import pandas as pd
import pytest

import toruslife as tl


def test_identify_has_the_facts_of_the_command_line(command):
    names = ["loafer", "pulsar", "gosper-gun", "diehard"]
    printed = [
        json.loads(line) for line in command(f"identify --json {' '.join(names)}").splitlines()
    ]
    rows = tl.identify(names)
    assert [
        {"pattern": name, **row} for name, row in zip(names, json.loads(json.dumps(rows)))
    ] == printed
    assert pd.DataFrame(rows)["kind"].tolist() == ["ship", "oscillator", "gun", "dies"]
    assert tl.identify(tl.World("loafer")) == tl.identify(tl.Pattern("loafer")) == rows[0]
    assert tl.identify("block", rule="Seeds")["kind"] != "still life"


def test_a_sweep_finds_the_first_repeat_that_numpy_does():
    rows = tl.sweep(size=(12, 9), density=[0.2, 0.5], seed=range(5))
    assert [(row["seed"], row["density"]) for row in rows] == [
        *itertools.product(range(5), [0.2, 0.5])
    ]
    for row in rows:
        cells, seen = (
            tl.World(size=(12, 9), density=row["density"], seed=row["seed"]).to_numpy(),
            [],
        )
        while cells.tolist() not in seen:
            seen.append(cells.tolist())
            cells = judges.step(cells)
        first = seen.index(cells.tolist())
        assert (row["lifespan"], row["period"]) == (first, len(seen) - first)
        assert row["population"] == cells.sum()


def test_a_sweep_has_the_rows_of_the_command_line(command):
    words = "--size 16,20x10 --rule Life --rule HighLife --seed 3,9 --noise 0,0.01 --synchrony 1"
    printed = pd.read_csv(io.StringIO(command(f"sweep {words} --gens 500")))
    options = {"rule": ["Life", "HighLife"], "seed": [3, 9], "noise": [0, 0.01], "generations": 500}
    table = pd.DataFrame(tl.sweep(size=[16, (20, 10)], **options))
    pd.testing.assert_frame_equal(table, printed, check_dtype=False)


def test_a_sweep_lists_the_objects_of_each_soup():
    (row,) = tl.sweep(size=16, topology="infinite", seed=4, census=True)
    world = tl.World(size=16, topology="infinite", seed=4, engine="hashlife")
    assert world.settle().generation == row["lifespan"]
    assert row["objects"] == {found["apgcode"]: found["count"] for found in world.census()} != {}


def test_a_search_has_the_haul_of_the_command_line(command):
    words = "search --soups 200 --first 50 --root k_test --symmetry D2_+1 --rule B36/S23 --json"
    rows = tl.search(200, "k_test", first=50, symmetry="D2_+1", rule="B36/S23")
    assert rows == [{**row, "root": "k_test"} for row in json.loads(command(words))["objects"]]
    assert pd.DataFrame(rows)["count"].is_monotonic_decreasing
    fresh = tl.search(20)
    assert fresh == tl.search(20, fresh[0]["root"])


@pytest.mark.parametrize(
    ("run", "message"),
    [
        (lambda: tl.sweep(size=8, density=1.5), "density"),
        (lambda: tl.sweep(size=8, seed=[]), "seed must have at least one value"),
        (lambda: tl.sweep(size=8, seed=range(10**4), density=[0.5] * 10**4), "at most 10000000"),
        (lambda: tl.sweep(size=8, seed=-1), "at least 0"),
        (lambda: tl.search(1, rule="WireWorld"), "cannot be searched"),
        (lambda: tl.search(1, ""), "root"),
        (lambda: tl.search(2**62), r"10\^18"),
    ],
)
def test_bad_arguments_are_explained(run, message):
    with pytest.raises(ValueError, match=message):
        run()
