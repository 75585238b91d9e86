"""`World`, a grid or the infinite plane that is stepped and edited in place."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsIndex, TypeAlias, overload

from . import _arguments, _native, _pickling
from ._arguments import Path, Size
from .display import Drawable
from .pattern import Pattern

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from ._native import _States

_Key: TypeAlias = tuple[SupportsIndex | slice, SupportsIndex | slice]
_Slices: TypeAlias = tuple[slice, SupportsIndex | slice] | tuple[SupportsIndex, slice]


class Settled(NamedTuple):
    """When a world has settled, and after how many generations it then repeats."""

    generation: int
    period: int


class World(Drawable):
    """Cells, a rule, a grid and a generation count. With no arguments, it is the empty plane.

    Args:
        cells: A `Pattern`, its name or text, or an array of states. An array is the whole of a
            torus, unless `size`, `topology` or `rule` says otherwise. A pattern brings its rule,
            grid, position and generation. If it has no position, it is centred on a finite grid.
        size: One side, or (width, height). On the infinite plane it is the size of the soup.
        rule: A notation such as "B36/S23", a name such as "HighLife", or the path of a rule file,
            perhaps with one of Golly's grid suffixes.
        topology: "torus", "bounded", "infinite", "klein", "cross" or "sphere". A size alone means a
            torus.
        seed: Starts with the soup that `--seed` gives on the command line, by default on a
            1024x1024 torus. With only a `density` or a `symmetry`, the seed is random.
        density: The share of live cells in the soup, by default 0.5.
        symmetry: That of the soup: "C2", "C4", "D2", "D4" or "D8".
        synchrony: The probability that a cell follows the rule in a generation.
        noise: The probability that it then flips.
        noise_seed: The seed of those draws. The default is the soup's, or else random.
        engine: "auto", "cpu", "gpu", "hashlife" or "reference". All give the same cells.
        adapter: Part of the name of the graphics adapter to use.
        memory: The most bytes that the cells and HashLife's cache may take.

    `world[x, y]` is one state, and slices read and write arrays. **x comes first in the index, and
    rows come first in the array.** As in Golly, (0, 0) is the middle of a grid, so a negative
    number is a coordinate like any other. On a torus, coordinates wrap.

    >>> world = World(size=(64, 32))
    >>> world[-1:2, 0:1] = [[1, 1, 1]]
    >>> world.advance(1)
    >>> world[0, -1], world.population, world.bounding_box
    (1, 3, (0, -1, 1, 3))
    >>> world.to_numpy().shape
    (32, 64)
    """

    __slots__ = ("_engine", "_inner", "_seed")

    _inner: _native.World
    _engine: dict[str, Any]
    _seed: int | None

    __iter__ = None

    def __init__(
        self,
        cells: Pattern | str | ArrayLike | None = None,
        *,
        size: Size | None = None,
        rule: Path | None = None,
        topology: str | None = None,
        seed: SupportsIndex | None = None,
        density: float | None = None,
        symmetry: str | None = None,
        synchrony: float = 1.0,
        noise: float = 0.0,
        noise_seed: SupportsIndex | None = None,
        engine: str = "auto",
        adapter: str | None = None,
        memory: SupportsIndex | None = None,
    ) -> None:
        sides = None if size is None else _arguments.size(size)
        name, pattern, array = _arguments.rule(rule), None, None
        if isinstance(cells, os.PathLike):
            raise TypeError("World() takes no path; World.open(path) reads a file")
        if isinstance(cells, str | Pattern):
            pattern = (cells if isinstance(cells, Pattern) else Pattern(cells, rule))._inner
        elif cells is not None:
            array = _arguments.rows(cells)
            if sides is None and topology != "infinite" and Pattern(rule=rule).grid is None:
                sides = _arguments.size((array.shape[1], array.shape[0]))
        has_soup = not (seed is None and density is None and symmetry is None)
        if cells is None and sides is None and topology is None and not has_soup:
            # Like a file's, this empty pattern lies on the plane unless its rule has a grid.
            pattern = Pattern()._inner
        chosen = _arguments.fresh_seed() if seed is None else _arguments.count("seed", seed)
        draws = chosen if noise_seed is None else _arguments.count("noise_seed", noise_seed)
        self._seed = chosen if has_soup else None
        self._engine = _engine(engine, adapter, memory)
        options = _native.Options(
            pattern=pattern,
            size=sides,
            rule=name,
            topology=topology,
            seed=self._seed,
            density=density,
            symmetry=symmetry,
            updates=(synchrony, noise, draws),
            **self._engine,
        )
        self._inner, notes = _native.World.build(options)
        # `Pattern` has told of its own faults.
        told = tuple(pattern.warnings()) if pattern else ()
        _arguments.warn(note for note in notes if not note.endswith(told))
        if array is not None:
            (height, width), (columns, rows) = array.shape, self.size
            corner = -(width // 2) if columns else 0, -(height // 2) if rows else 0
            self._inner.write(corner, width, array)

    @staticmethod
    def open(
        path: Path,
        *,
        engine: str = "auto",
        adapter: str | None = None,
        memory: SupportsIndex | None = None,
    ) -> World:
        """Resumes a checkpoint, with its noise too, or starts a world from a pattern file."""
        choice = _engine(engine, adapter, memory)
        resumed = _native.World.resume(path, _native.Options(**choice))
        if resumed is None:
            return World(Pattern.open(path), **choice)
        world = object.__new__(World)
        world._inner, world._engine, world._seed = resumed, choice, None
        return world

    @property
    def generation(self) -> int:
        """How many generations it has run, with those of the file that it came from."""
        return self._inner.generation()

    @property
    def population(self) -> int:
        """The number of cells in any state but 0."""
        return self._inner.population()

    @property
    def bounding_box(self) -> tuple[int, int, int, int] | None:
        """The (x, y, width, height) of the live cells, or None if there are none."""
        return self._inner.bounding_box()

    @property
    def hash(self) -> str:
        """A digest of the states and their positions, as the command line prints it."""
        return self._inner.hash()

    @property
    def size(self) -> tuple[int, int]:
        """The grid's (width, height). As in Golly, an infinite side is 0."""
        return self._inner.size()

    @property
    def topology(self) -> str:
        """What lies beyond the edges."""
        return self._inner.topology()

    @property
    def rule(self) -> str:
        """The rule. Setting it keeps the cells and the generation.

        As in Golly, a side of the grid grows to twice the range of a Larger than Life rule.
        """
        return self._inner.rule()

    @rule.setter
    def rule(self, rule: Path) -> None:
        before = self.size
        self._inner.set_rule(os.fspath(rule))
        if (size := self.size) != before:
            _arguments.warn([f"a side is at least twice the range, so the size is now {size}"])

    @property
    def engine(self) -> str:
        """The engine that runs now, which is never "auto"."""
        return self._inner.engine()

    @property
    def adapter(self) -> str | None:
        """The name of the graphics adapter, while the GPU engine runs."""
        return self._inner.adapter()

    @property
    def seed(self) -> int | None:
        """That of the last soup that it was given."""
        return self._seed

    @property
    def synchrony(self) -> float:
        """The probability that a cell follows the rule in a generation."""
        return self._inner.updates()[0]

    @property
    def noise(self) -> float:
        """The probability that a cell flips in a generation."""
        return self._inner.updates()[1]

    @property
    def noise_seed(self) -> int | None:
        """The seed of the random updates, if there are any."""
        return self._inner.updates()[2]

    def advance(self, generations: SupportsIndex = 1) -> None:
        """Steps the world, up to generation 2**1000.

        After Ctrl-C it is at some generation on the way, and can continue.

        >>> world = World("gosper-gun")
        >>> world.advance(30 * 10**20)
        >>> world.population == 36 + 5 * 10**20
        True
        """
        self._inner.advance(_arguments.count("generations", generations, bits=None))

    def series(
        self, generations: SupportsIndex, every: SupportsIndex = 1
    ) -> dict[str, NDArray[Any]]:
        """Steps the world, and counts its cells at the start and after each `every` generations.

        The arrays are `generation`, `population`, `births` and `deaths`. The last two count the
        one step before each sample, and are 0 in the first. The type is int64, or Python's integers
        for numbers that are too large for it.

        >>> series = World("r-pentomino").series(4, every=2)
        >>> series["generation"].tolist(), series["population"].tolist()
        ([0, 2, 4], [5, 7, 8])
        """
        import numpy as np

        interval = _arguments.count("every", every, least=1)
        length = _arguments.count("generations", generations)
        # A series that cannot fit is refused before it has begun.
        np.empty((length // interval + 1, 4), np.uint64)
        first, flat = self._inner.series(length, interval)
        rows = flat.reshape(-1, 4)[:, 1:]
        counts = rows.astype(object) if int(rows.max()) >> 63 else rows.view(np.int64)
        is_long = (first + interval * len(counts)) >> 63
        return {
            "generation": np.arange(len(counts), dtype=object if is_long else np.int64) * interval
            + first,
            **dict(zip(("population", "births", "deaths"), counts.T.copy(), strict=True)),
        }

    def settle(self, generations: SupportsIndex = 1_000_000) -> Settled | None:
        """Steps until only still lifes, oscillators and ships that never collide remain.

        It stops at the first such generation. On a finite grid, that is the first that repeats. If
        it takes more than `generations`, it stops after those and returns None.

        >>> World("r-pentomino").settle()
        Settled(generation=1103, period=4)
        """
        settled = self._inner.settle(_arguments.count("generations", generations))
        return None if settled is None else Settled(*settled)

    def census(self) -> list[dict[str, Any]]:
        """Counts the objects, commonest first.

        Each has the keys `apgcode`, `name`, `kind`, `period`, `velocity` and `count`.

        >>> world = World("r-pentomino")
        >>> world.advance(1103)
        >>> [(row["name"], row["count"]) for row in world.census()][:2]
        [('block', 8), ('glider', 6)]
        """
        return self._inner.census()

    def identify(self) -> dict[str, Any]:
        """Tells what the live cells are as a whole. See `toruslife.identify`."""
        return self._inner.identify()

    def place(self, pattern: Pattern | str, dx: SupportsIndex = 0, dy: SupportsIndex = 0) -> None:
        """Adds the live cells of `pattern.shift(dx, dy)`, and leaves the others as they are."""
        placed = pattern if isinstance(pattern, Pattern) else Pattern(pattern)
        self._inner.place(placed.shift(dx, dy)._inner)

    def fill_soup(
        self, seed: SupportsIndex | None = None, density: float = 0.5, symmetry: str = "C1"
    ) -> None:
        """Replaces all cells by a soup. The generation count continues."""
        chosen = _arguments.fresh_seed() if seed is None else _arguments.count("seed", seed)
        self._inner.fill_soup(density, chosen, symmetry)
        self._seed = chosen

    def clear(self) -> None:
        """Kills all cells. The generation count continues."""
        self._inner.clear()

    def to_numpy(self) -> _States:
        """The whole grid, rows first, as `world[:, :]` gives it.

        Its first cell is at (-(width // 2), -(height // 2)). Along an infinite side, it covers the
        bounding box.
        """
        return self[:, :]

    def to_pattern(self) -> Pattern:
        """The live cells, with the rule, the grid and the generation."""
        return Pattern._of(self._inner.to_pattern())

    def save(self, path: Path) -> None:
        """Writes a checkpoint (.ckpt), or a pattern as .rle, .mc, .lif, .cells or .npy.

        A pattern may have .gz after that. A file that is there already is replaced in one step, or
        not at all.
        """
        self._inner.save(path)

    def copy(self) -> World:
        """An independent world with the same cells, generation and random updates."""
        world, options = object.__new__(World), _native.Options(**self._engine)
        world._inner = _native.World.from_checkpoint(self._inner.to_checkpoint(), options)
        world._engine, world._seed = self._engine, self._seed
        return world

    @overload
    def __getitem__(self, key: tuple[SupportsIndex, SupportsIndex]) -> int: ...
    @overload
    def __getitem__(self, key: _Slices) -> _States: ...
    def __getitem__(self, key: _Key) -> int | _States:
        xs, ys, shape = self._rectangle(key)
        states = self._inner.read((xs.start, ys.start), len(xs), len(ys))
        return states.reshape(shape) if shape else int(states[0])

    def __setitem__(self, key: _Key, cells: ArrayLike) -> None:
        import numpy as np

        xs, ys, shape = self._rectangle(key)
        array = _arguments.states(cells)
        if array.ndim == 0:
            array = np.full(shape, array)
        if array.shape != shape:
            raise ValueError(
                f"these cells need an array of shape {shape}, not {array.shape}; x comes first in "
                "the index, and rows come first in the array"
            )
        self._inner.write((xs.start, ys.start), len(xs), array)

    def _rectangle(self, key: _Key) -> tuple[range, range, tuple[int, ...]]:
        """The columns, the rows, and the shape of their array."""
        if not isinstance(key, tuple) or len(key) != 2:
            raise TypeError("a world takes two indices, as in world[x, y] or world[0:8, 0:8]")
        xs, ys = self._span(key[0], 0), self._span(key[1], 1)
        axes = zip((ys, xs), reversed(key), strict=True)
        return xs, ys, tuple(len(span) for span, index in axes if isinstance(index, slice))

    def _span(self, index: SupportsIndex | slice, axis: int) -> range:
        if not isinstance(index, slice):
            start = _arguments.integer("a coordinate", index)
            return range(start, start + 1)
        if index.step not in (None, 1):
            raise ValueError("a slice of a world has no step; slice the array that it gives")
        side = self.size[axis]
        first = -(side // 2)
        if not side and (index.start is None or index.stop is None):
            first, side = (self.bounding_box or (0, 0, 0, 0))[axis::2]
        start = first if index.start is None else _arguments.integer("a coordinate", index.start)
        stop = (
            first + side if index.stop is None else _arguments.integer("a coordinate", index.stop)
        )
        _arguments.count("the side of an array", max(stop - start, 0), bits=31)
        return range(start, stop)

    def _world(self) -> _native.World:
        return self._inner

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _pickling.VERSION,
            "checkpoint": self._inner.to_checkpoint(),
            "engine": self._engine,
            "seed": self._seed,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        def resume() -> _native.World:
            options = _native.Options(**state["engine"])
            return _native.World.from_checkpoint(state["checkpoint"], options)

        self._inner = _pickling.restore(state, resume)
        self._engine, self._seed = state["engine"], state["seed"]

    def __repr__(self) -> str:
        grid = "{}x{} {}".format(*self.size, self.topology) if any(self.size) else "infinite plane"
        return (
            f"<World: {grid}, {self.rule}, generation {self.generation:,}, "
            f"population {self.population:,}>"
        )


def _engine(engine: str, adapter: str | None, memory: SupportsIndex | None) -> dict[str, Any]:
    limit = _arguments.optional_count("memory", memory)
    return {"engine": engine, "adapter": adapter, "memory": limit}
