"""Checks arguments, and gives them the types that the native module takes.

NumPy is imported where it is used, so that the `toruslife` command starts without it.
"""

from __future__ import annotations

import operator
import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, SupportsIndex, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Size: TypeAlias = SupportsIndex | tuple[SupportsIndex, SupportsIndex]


def integer(name: str, value: SupportsIndex) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None


def count(name: str, value: SupportsIndex, least: int = 0, bits: int | None = 64) -> int:
    number = integer(name, value)
    if number < least:
        raise ValueError(f"{name} must be at least {least}")
    if bits is not None and number >> bits:
        raise ValueError(f"{name} must be less than 2**{bits}")
    return number


def optional_count(name: str, value: SupportsIndex | None) -> int | None:
    return None if value is None else count(name, value)


def size(value: Size) -> tuple[int, int]:
    sides = tuple(value) if isinstance(value, tuple | list) else (value, value)
    if len(sides) != 2:
        raise ValueError("a size is one side, or (width, height)")
    return count("a side", sides[0], 1), count("a side", sides[1], 1)


def rule(value: Path | None) -> str | None:
    return None if value is None else os.fspath(value)


def fresh_seed() -> int:
    return int.from_bytes(os.urandom(4), "little")


def states(cells: ArrayLike) -> NDArray[Any]:
    """The same numbers, aligned and in row-major order. They are copied only if they must be."""
    import numpy as np

    if isinstance(cells, np.ndarray) and hasattr(cells, "mask"):
        raise TypeError("a masked array has cells without a state; use its filled() method")
    array = np.asarray(cells)
    if array.dtype.kind not in "biu":
        found = type(cells).__name__ if array.dtype == object else array.dtype
        raise TypeError(f"cells must be an array of integers or Booleans, not of {found}")
    array = np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
    return array.view(np.uint8) if array.dtype == bool else array


def rows(cells: ArrayLike) -> NDArray[Any]:
    array = states(cells)
    if array.ndim != 2:
        raise ValueError(f"cells must have the shape (height, width), not {array.shape}")
    return array


def warn(notes: Iterable[str]) -> None:
    """For the caller of the function that calls this."""
    for note in notes:
        warnings.warn(note, stacklevel=3)
