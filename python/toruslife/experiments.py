"""Experiments whose results are lists of dictionaries, which `pandas.DataFrame` takes."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any, SupportsIndex, TypeVar, overload

from . import _arguments, _native
from ._arguments import Path, Size
from .pattern import Pattern
from .world import World

_T = TypeVar("_T")

# One more than the library's limit on rows, so that it refuses an endless list.
_MOST_VALUES = 10_000_001


@overload
def identify(  # type: ignore[overload-overlap]  # A string is also an iterable of strings.
    patterns: Pattern | World | str, *, rule: Path | None = None
) -> dict[str, Any]: ...
@overload
def identify(
    patterns: Iterable[Pattern | World | str], *, rule: Path | None = None
) -> list[dict[str, Any]]: ...
def identify(
    patterns: Pattern | World | str | Iterable[Pattern | World | str], *, rule: Path | None = None
) -> dict[str, Any] | list[dict[str, Any]]:
    """Tells what a pattern is as a whole. For several, it returns a list.

    The keys are `kind` ("still life", "oscillator", "ship", "gun", "puffer", "dies" or "unknown"),
    `period`, `displacement`, `speed`, `mod`, `heat`, `volatility`, `population` (the least and the
    most), `bounding_box` (the width and the height), `apgcode` and `name`. What does not apply is
    None.

    >>> [(row["kind"], row["period"], row["speed"]) for row in identify(["loafer", "gosper-gun"])]
    [('ship', 7, 'c/7 orthogonal'), ('gun', 30, None)]
    """
    if isinstance(patterns, World):
        return identify(patterns.to_pattern(), rule=rule)
    if isinstance(patterns, Pattern | str):
        return Pattern(patterns, rule).identify()
    listed = list(patterns)
    if not all(isinstance(one, Pattern | World | str) for one in listed):
        raise TypeError("identify takes patterns, worlds and text; Pattern(array) takes an array")
    return [identify(one, rule=rule) for one in listed]


def sweep(
    *,
    size: Size | Iterable[Size] | None = None,
    density: float | Iterable[float] | None = None,
    seed: SupportsIndex | Iterable[SupportsIndex] | None = None,
    rule: Path | Iterable[Path] | None = None,
    synchrony: float | Iterable[float] = 1.0,
    noise: float | Iterable[float] = 0.0,
    topology: str | None = None,
    symmetry: str | None = None,
    generations: SupportsIndex = 1_000_000,
    max_population: SupportsIndex | None = None,
    census: bool = False,
    engine: str = "auto",
    adapter: str | None = None,
    memory: SupportsIndex | None = None,
) -> list[dict[str, Any]]:
    """Runs a soup for each combination of the first six arguments until it settles.

    Each of those is one value or several. A tuple of two integers is one size, (width, height), so
    give several sizes as a list. The default is the size in the rule's grid suffix, or else
    1024. The default seeds are 1 to 10.

    A soup is given up after `generations`, or on the plane when it has more than `max_population`
    cells. The other arguments are those of `World`.

    There is a row for each of up to ten million soups, whose keys are the columns of `toruslife
    sweep`. With `census`, `objects` maps each apgcode to its count.

    >>> rows = sweep(size=32, density=[0.0, 0.4], seed=range(3))
    >>> len(rows), rows[0]["outcome"], rows[1]["density"]
    (6, 'died', 0.4)
    """
    seeds = range(1, 11) if seed is None else seed
    is_one_size = isinstance(size, tuple) and len(size) == 2 and not isinstance(size[0], Iterable)
    lists = (
        _values("rule", rule, os.fspath),
        _values("size", [size] if is_one_size else size, _arguments.size),
        _values("density", density, lambda value: value),
        _values("seed", seeds, lambda value: _arguments.count("a seed", value)),
        _values("synchrony", synchrony, lambda value: value),
        _values("noise", noise, lambda value: value),
    )
    options = _native.Options(
        engine=engine,
        adapter=adapter,
        memory=_arguments.optional_count("memory", memory),
        topology=topology,
        symmetry=symmetry,
    )
    cap = _arguments.count("generations", generations, bits=None)
    limit = _arguments.optional_count("max_population", max_population)
    return _native.sweep(lists, cap, limit, census, options)


def _values(name: str, given: object, convert: Callable[[Any], _T]) -> list[_T]:
    if given is None:
        return []
    several = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    values = [convert(value) for value in islice(several, _MOST_VALUES)]
    if not values:
        raise ValueError(f"{name} must have at least one value")
    return values


def search(
    soups: SupportsIndex,
    root: str | None = None,
    *,
    first: SupportsIndex = 0,
    symmetry: str = "C1",
    rule: Path = "B3/S23",
    engine: str = "auto",
    adapter: str | None = None,
) -> list[dict[str, Any]]:
    """Counts the objects that soups leave, with the soups and the codes of apgsearch.

    Args:
        soups: How many to run.
        root: The name of a soup is this followed by its number. The default is a random one.
        first: The number of the first soup.
        symmetry: One of apgsearch's, such as "C1" or "D8_1".
        rule: A Life-like or isotropic rule without B0.
        engine: As for `World`.
        adapter: As for `World`.

    There is a row for each kind of object, commonest first, with the keys `apgcode`, `name`,
    `count`, `samples` (the lowest numbers of soups that have it) and `root`. Nothing is uploaded.

    >>> rows = search(soups=100, root="k_test")
    >>> rows[0]["name"]
    'block'
    >>> soup = Pattern.soup(f"k_test{rows[-1]['samples'][0]}")
    >>> rows[-1]["apgcode"] in [row["apgcode"] for row in soup[20_000].census()]
    True
    """
    start = _arguments.count("first", first, bits=63)
    numbers = start, start + _arguments.count("soups", soups, bits=63)
    options = _native.Options(engine=engine, adapter=adapter, rule=_arguments.rule(rule))
    return _native.search(root, numbers, symmetry, options)
