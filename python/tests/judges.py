"""Cellular automata in plain NumPy and sets, which share nothing with the package."""

from collections import Counter

import numpy as np


def neighbours(alive, radius=1, wraps=True):
    margins = [(0, 0)] * (alive.ndim - 2) + [(radius, radius)] * 2
    padded = np.pad(alive.astype(np.int32), margins, mode="wrap" if wraps else "constant")
    (height, width), offsets = alive.shape[-2:], range(2 * radius + 1)
    return sum(padded[..., y : y + height, x : x + width] for y in offsets for x in offsets) - alive


def step(cells, generations=1, born=(3,), survives=(2, 3), states=2, radius=1, wraps=True):
    """A Life-like, Generations or Larger than Life rule."""
    cells = np.array(cells, dtype=np.int32)
    for _ in range(generations):
        counts = neighbours(cells == 1, radius, wraps)
        lives = (cells == 0) & np.isin(counts, born) | (cells == 1) & np.isin(counts, survives)
        cells = np.where(lives, 1, np.where(cells == 0, 0, (cells + 1) % states))
    return cells


def step_set(cells, generations, born=(3,), survives=(2, 3)):
    """A Life-like rule on the plane, for a set of (x, y)."""
    around = [(dx, dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1) if dx or dy]
    for _ in range(generations):
        counts = Counter((x + dx, y + dy) for x, y in cells for dx, dy in around)
        cells = {at for at, count in counts.items() if count in (survives if at in cells else born)}
    return cells


def soup(shape, seed=1, states=2):
    return np.random.default_rng(seed).integers(0, states, shape, dtype=np.uint8)


def cells_of(pattern):
    return set(map(tuple, pattern.cells().tolist()))
