"""Steps arrays, one or a stack at a time."""

from __future__ import annotations

from typing import TYPE_CHECKING, SupportsIndex

from . import _arguments, _native
from ._arguments import Path

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from ._native import _States


def step(
    cells: ArrayLike,
    generations: SupportsIndex = 1,
    *,
    rule: Path | None = None,
    topology: str | None = None,
    engine: str = "auto",
    adapter: str | None = None,
) -> _States:
    """Returns the cells some generations later, in a new array of the same shape.

    Args:
        cells: States of shape (height, width), or (count, height, width) for many independent
            worlds. They are integers of any type, or Booleans.
        generations: How far to step.
        rule: A notation such as "B36/S23", a name such as "HighLife", or the path of a rule file.
            The default is B3/S23.
        topology: "torus", "bounded", "klein", "cross" or "sphere". The default is that of the
            rule's grid suffix, or else a torus.
        engine: "auto", "cpu", "gpu" or "reference". All give the same cells.
        adapter: Part of the name of the graphics adapter to use.

    The result has the type uint8, or uint32 under Rainbow Life.

    >>> step([[0, 1, 0], [0, 1, 0], [0, 1, 0]], topology="bounded")
    array([[0, 0, 0],
           [1, 1, 1],
           [0, 0, 0]], dtype=uint8)
    """
    frames = (_arguments.count("generations", generations, bits=63), 0, 1)
    result: _States = _run(cells, frames, rule, topology, engine, adapter)[0]
    return result


def trajectory(
    cells: ArrayLike,
    generations: SupportsIndex,
    every: SupportsIndex = 1,
    *,
    rule: Path | None = None,
    topology: str | None = None,
    engine: str = "auto",
    adapter: str | None = None,
) -> _States:
    """Like `step`, but returns generations 0, `every`, 2 * `every`... along a new first axis.

    The last of them is at most `generations`.

    >>> trajectory([[0, 1, 0], [0, 1, 0], [0, 1, 0]], 100, every=25, topology="bounded")[:, 0, 1]
    array([1, 0, 1, 0, 1], dtype=uint8)
    """
    interval = _arguments.count("every", every, least=1)
    frames = (0, interval, _arguments.count("generations", generations, bits=63) // interval + 1)
    return _run(cells, frames, rule, topology, engine, adapter)


def _run(
    cells: ArrayLike,
    frames: tuple[int, int, int],
    rule: Path | None,
    topology: str | None,
    engine: str,
    adapter: str | None,
) -> _States:
    array = _arguments.states(cells)
    if array.ndim not in (2, 3) or 0 in array.shape[-2:]:
        raise ValueError(
            "cells must have the shape (height, width) or (count, height, width), with sides of "
            f"at least 1, not {array.shape}"
        )
    if topology == "infinite":
        raise ValueError("an array is a finite grid; Pattern(cells)[generations] runs on the plane")
    shape = (len(array) if array.ndim == 3 else 1, array.shape[-2], array.shape[-1])
    options = _native.Options(
        engine=engine, adapter=adapter, rule=_arguments.rule(rule), topology=topology
    )
    return _native.trajectory(array, shape, frames, options).reshape(frames[2], *array.shape)


def set_threads(count: SupportsIndex | None) -> None:
    """Sets how many threads each later call uses. `None` restores the default of one for each core.

    Workers of `multiprocessing` that already fill the cores are fastest with one each.

    >>> set_threads(1)
    >>> set_threads(None)
    """
    _native.set_threads(_arguments.optional_count("count", count))
