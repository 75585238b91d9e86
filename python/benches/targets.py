"""Times the package beside NumPy, the command line and python-lifelib, and checks each result.

Install the package first. The comparison with lifelib needs `pip install python-lifelib` and a C++
compiler. The runs of each pair are interleaved, and the figures are medians.
"""

import importlib
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

import toruslife as tl

ROUNDS = 7

FIRST_STEP = """
import time, numpy
started = time.perf_counter()
import toruslife
cells = numpy.zeros((64, 64), bool)
cells[1, :3] = True
assert toruslife.step(cells, 1)[:3, 1].all()
print(time.perf_counter() - started)
"""

T = TypeVar("T")


def timed(work: Callable[[], T]) -> tuple[float, T]:
    started = time.perf_counter()
    result = work()
    return time.perf_counter() - started, result


def report(what: str, value: float, target: str, is_met: bool, detail: str) -> None:
    print(f"{what:58} {value:7.2f}  {target:13} {'met' if is_met else 'MISSED':7} {detail}")


def compare(ours: Callable[[], Any], theirs: Callable[[], Any]) -> tuple[float, float]:
    """The median seconds of each."""
    pairs = []
    for _ in range(ROUNDS):
        (own_seconds, own), (other_seconds, other) = timed(ours), timed(theirs)
        if not np.array_equal(own, other):
            raise SystemExit("the results differ")
        pairs.append((own_seconds, other_seconds))
    return statistics.median(it[0] for it in pairs), statistics.median(it[1] for it in pairs)


def roll_life(cells: NDArray[np.uint8], generations: int) -> NDArray[np.uint8]:
    """The quick way with `roll`: bytes, and four rolls instead of twelve."""
    for _ in range(generations):
        rows = cells + np.roll(cells, 1, -1) + np.roll(cells, -1, -1)
        total = rows + np.roll(rows, 1, -2) + np.roll(rows, -1, -2)
        cells = ((total == 3) | (total == 4) & cells.view(bool)).view(np.uint8)
    return cells


def stack() -> None:
    cells = np.random.default_rng(1).integers(0, 2, (10_000, 64, 64), np.uint8)
    ours, theirs = compare(lambda: tl.step(cells, 32), lambda: roll_life(cells, 32))
    ratio, detail = theirs / ours, f"{1000 * ours:.0f} ms to {1000 * theirs:.0f} ms"
    report("10,000 arrays of 64x64, times NumPy", ratio, "at least 50", ratio >= 50, detail)


def large_array() -> None:
    cells, updates = tl.World(size=4096, seed=1).to_numpy(), 4096**2 * 1000
    words = ["run", "--size", "4096", "--seed", "1", "--gens", "1000", "--json"]
    pairs = []
    for _ in range(ROUNDS):
        seconds, after = timed(lambda: tl.step(cells, 1000))
        printed = json.loads(subprocess.check_output([sys.executable, "-m", "toruslife", *words]))
        if tl.World(after).hash != printed["hash"]:
            raise SystemExit("the results differ")
        pairs.append((updates / seconds, updates / printed["seconds"]))
    ours, theirs = (statistics.median(rates) for rates in zip(*pairs, strict=True))
    ratio, detail = (
        ours / theirs,
        f"{ours / 1e9:.0f} to {theirs / 1e9:.0f} billion updates a second",
    )
    report("4096x4096, times the command line's rate", ratio, "at least 0.8", ratio >= 0.8, detail)


def small_patterns() -> None:
    tree = importlib.import_module("lifelib").load_rules("b3s23").lifetree(memory=1000, n_layers=1)

    def race(side: int) -> tuple[float, float]:
        # Each round has new patterns, because lifelib would remember the futures of old ones.
        soups = np.random.default_rng(side).choice(["b", "o"], (ROUNDS, 10_000, side, side))
        rounds = [["$".join(map("".join, soup)) + "!" for soup in one.tolist()] for one in soups]
        own, other = iter(rounds), iter(rounds)
        return compare(
            lambda: [tl.Pattern(text)[100].population for text in next(own)],
            lambda: [tree.pattern(text)[100].population for text in next(other)],
        )

    for side in (4, 8, 16):
        ours, theirs = race(side)
        ratio, detail = theirs / ours, f"{100 * ours:.0f} to {100 * theirs:.0f} microseconds each"
        what = f"10,000 patterns of {side}x{side}, times lifelib"
        report(what, ratio, "at least 1", ratio >= 1, detail)


def first_step() -> None:
    runs = [
        float(subprocess.check_output([sys.executable, "-c", FIRST_STEP])) for _ in range(ROUNDS)
    ]
    median, detail = 1000 * statistics.median(runs), f"slowest {1000 * max(runs):.0f} ms"
    report("the import and a first step, ms", median, "under 100", median < 100, detail)


if __name__ == "__main__":
    for part in (stack, large_array, first_step, small_patterns):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
