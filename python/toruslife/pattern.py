"""`Pattern`, a set of cells as a value."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, SupportsIndex

from . import _arguments, _native, _pickling
from ._arguments import Path
from .display import Drawable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from ._native import _States


class Pattern(Drawable):
    """Live cells at positions, with a rule. Nothing changes a pattern, and methods return new ones.

    Args:
        source: RLE or the text of any other format, an apgcode, a name from the catalogue, the
            bytes of a file, or an array of states whose first cell is at (0, 0).
        rule: Replaces the source's own, which is B3/S23 if it names none.

    x grows to the right and y downwards. Two patterns are equal if they have the same states at the
    same positions, whatever their rules, grids and generations.

    `|`, `&`, `-` and `^` combine their live cells under the rule of the left one, and `<=` tests
    whether its live cells are among the right one's.

    >>> glider = Pattern("bo$2bo$3o!")
    >>> glider[4] == glider.shift(1, 1)
    True
    >>> glider.period, glider.apgcode
    (4, 'xq4_153')
    >>> (glider | Pattern("block").shift(5, 7))[100].population
    0
    """

    __slots__ = ("_facts", "_inner")

    _inner: _native.Pattern
    _facts: dict[str, Any] | None

    # Indexing gives the future, which has no end.
    __iter__ = None

    def __init__(
        self, source: Pattern | str | bytes | ArrayLike | None = None, rule: Path | None = None
    ) -> None:
        name = _arguments.rule(rule)
        if source is None or (isinstance(source, str) and not source):
            native = _native.Pattern.empty(name)
        elif isinstance(source, str):
            native = _native.Pattern.from_text(source, name)
        elif isinstance(source, bytes):
            native = _native.Pattern.from_bytes(source, name)
        elif isinstance(source, Pattern):
            native = source._inner if name is None else source._inner.with_rule(name)
        elif isinstance(source, os.PathLike):
            raise TypeError("Pattern() takes no path; Pattern.open(path) reads a file")
        else:
            array = _arguments.rows(source)
            native = _native.Pattern.from_array(array, array.shape[1], name)
        self._inner, self._facts = native, None
        # A single line of RLE often has no `!`, and was not cut short.
        if isinstance(source, bytes) or (isinstance(source, str) and "\n" in source):
            _arguments.warn(f"the pattern {warning}" for warning in native.warnings())

    @staticmethod
    def _of(native: _native.Pattern) -> Pattern:
        pattern = object.__new__(Pattern)
        pattern._inner, pattern._facts = native, None
        return pattern

    @staticmethod
    def open(path: Path, rule: Path | None = None) -> Pattern:
        """Reads a file in any format that the command line reads, or "ARCHIVE.zip:MEMBER"."""
        native = _native.Pattern.open(path, _arguments.rule(rule))
        _arguments.warn(f"{os.fspath(path)} {warning}" for warning in native.warnings())
        return Pattern._of(native)

    @staticmethod
    def from_cells(
        cells: Iterable[Sequence[int]] | NDArray[Any], rule: Path | None = None
    ) -> Pattern:
        """Takes (x, y) for each live cell, or (x, y, state).

        >>> Pattern.from_cells([(-1, 0), (0, 0), (1, 0)]).bounding_box
        (-1, 0, 3, 1)
        """
        import numpy as np

        listed = cells if isinstance(cells, np.ndarray) else list(cells)
        array = _arguments.states(listed) if len(listed) else np.empty((0, 2), np.int64)
        if array.ndim != 2 or array.shape[1] not in (2, 3):
            raise ValueError(f"cells must have the shape (n, 2) or (n, 3), not {array.shape}")
        if int(array.max(initial=0)) >> 63:
            raise ValueError("a listed cell lies less than 2**63 from (0, 0); shift() goes farther")
        if array.shape[1] == 3 and ((array[:, 2] < 0) | (array[:, 2] > 2**32 - 1)).any():
            raise ValueError("a number in the third column is no state")
        triples = np.ones((len(array), 3), np.int64)
        triples[:, : array.shape[1]] = array
        return Pattern._of(_native.Pattern.from_cells(triples.ravel(), _arguments.rule(rule)))

    @staticmethod
    def soup(name: str, symmetry: str = "C1", rule: Path | None = None) -> Pattern:
        """The soup of a `search` or of Catagolue, whose name is its root followed by its number.

        >>> Pattern.soup("k_test0").bounding_box
        (0, 0, 16, 16)
        """
        return Pattern._of(_native.Pattern.soup(name, symmetry, _arguments.rule(rule)))

    @property
    def population(self) -> int:
        """The number of cells in any state but 0."""
        return self._inner.population()

    @property
    def bounding_box(self) -> tuple[int, int, int, int] | None:
        """The (x, y, width, height) of the live cells, or None if there are none."""
        return self._inner.bounding_box()

    @property
    def rule(self) -> str:
        """The rule, in its canonical spelling."""
        return self._inner.rule()

    @property
    def grid(self) -> str | None:
        """Golly's suffix for the finite grid that it runs on, such as "T64,64", or None."""
        return self._inner.grid()

    @property
    def generation(self) -> int:
        """How far it has been stepped. Under some rules with B0, the parity decides its future."""
        return self._inner.generation()

    @property
    def name(self) -> str | None:
        """The name that its file gives it. `identify` finds the common name of an object."""
        return self._inner.name()

    @property
    def comments(self) -> list[str]:
        """The comments of its file, a line each."""
        return self._inner.comments()

    @property
    def period(self) -> int | None:
        """That of a still life, an oscillator, a ship, a gun or a puffer, or else None."""
        period: int | None = self.identify()["period"]
        return period

    @property
    def displacement(self) -> tuple[int, int] | None:
        """How far right and down a ship or a puffer moves in one period, or else None."""
        displacement: tuple[int, int] | None = self.identify()["displacement"]
        return displacement

    @property
    def apgcode(self) -> str | None:
        """Catagolue's code for a still life, an oscillator or a ship, or else None."""
        return self._world().apgcode()

    def identify(self) -> dict[str, Any]:
        """Tells what it is. See `toruslife.identify`."""
        if self._facts is None:
            self._facts = self._world().identify()
        return dict(self._facts)

    def census(self) -> list[dict[str, Any]]:
        """Counts its objects. See `World.census`."""
        return self._world().census()

    def advance(self, generations: SupportsIndex) -> Pattern:
        """The pattern this many generations later. `pattern[generations]` is the same.

        It runs on the infinite plane, unless it comes from a file or a world with a finite grid.

        >>> Pattern("glider").advance(4 * 10**30).bounding_box == (10**30, 10**30, 3, 3)
        True
        """
        count = _arguments.count("generations", generations, bits=None)
        return Pattern._of(self._inner.advanced(count))

    __getitem__ = advance

    def shift(self, dx: SupportsIndex, dy: SupportsIndex) -> Pattern:
        """The same cells, `dx` farther right and `dy` farther down."""
        by = _arguments.integer("dx", dx), _arguments.integer("dy", dy)
        return Pattern._of(self._inner.shifted(*by))

    def rotate(self, quarter_turns: SupportsIndex = 1) -> Pattern:
        """The pattern turned clockwise about the cell at (0, 0).

        >>> Pattern("2bo!").rotate().cells().tolist()
        [[0, 2]]
        """
        turns = _arguments.integer("quarter_turns", quarter_turns) % 4
        return Pattern._of(self._inner.rotated(turns))

    def flip_x(self) -> Pattern:
        """The mirror image, with each x replaced by -x."""
        return Pattern._of(self._inner.flipped_left_right())

    def flip_y(self) -> Pattern:
        """The mirror image, with each y replaced by -y."""
        return Pattern._of(self._inner.flipped_top_bottom())

    def with_rule(self, rule: Path) -> Pattern:
        """The same cells under another rule, which must have their states."""
        return Pattern._of(self._inner.with_rule(os.fspath(rule)))

    def on_plane(self) -> Pattern:
        """The same cells and rule, without the finite grid that they may have come from."""
        return Pattern._of(self._inner.on_plane())

    def cells(self, *, states: bool = False) -> NDArray[np.int64]:
        """The (x, y) of each live cell in reading order, or with `states` its (x, y, state)."""
        return self._inner.to_cells().reshape(-1, 3)[:, : 3 if states else 2]

    def to_numpy(self) -> _States:
        """The states within the bounding box, rows first.

        >>> Pattern("glider").to_numpy()
        array([[0, 1, 0],
               [0, 0, 1],
               [1, 1, 1]], dtype=uint8)
        """
        x, y, width, height = self.bounding_box or (0, 0, 0, 0)
        # The result of an operator has no dead margins.
        cropped = self if self._inner.position() == (x, y) else self & self
        return cropped._inner.to_array().reshape(height, width)

    def to_rle(self) -> str:
        """RLE that Golly reads, with the rule and the position."""
        return self._world().to_rle().decode()

    def save(self, path: Path) -> None:
        """Writes a file in the format that its extension names. See `World.save`."""
        self._world().save(path)

    def _world(self) -> _native.World:
        return self._inner.to_world()

    def __or__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return Pattern._of(self._inner.union(other._inner))

    def __and__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return Pattern._of(self._inner.intersection(other._inner))

    def __sub__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return Pattern._of(self._inner.difference(other._inner))

    def __xor__(self, other: Pattern) -> Pattern:
        if not isinstance(other, Pattern):
            return NotImplemented
        return Pattern._of(self._inner.symmetric_difference(other._inner))

    def __le__(self, other: Pattern) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return not self - other

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Pattern):
            return NotImplemented
        return self._inner.equals(other._inner)

    def __hash__(self) -> int:
        return self._inner.hash()

    def __bool__(self) -> bool:
        return self.population > 0

    def __getstate__(self) -> dict[str, Any]:
        return {"version": _pickling.VERSION, "file": self._inner.to_bytes()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._facts = None
        self._inner = _pickling.restore(
            state, lambda: _native.Pattern.from_bytes(state["file"], None)
        )

    def __repr__(self) -> str:
        rule = self.rule if self.grid is None else f"{self.rule}:{self.grid}"
        if (box := self.bounding_box) is None:
            return f"<Pattern: empty, {rule}>"
        x, y, width, height = box
        return f"<Pattern: population {self.population:,}, {width}x{height} at ({x}, {y}), {rule}>"
