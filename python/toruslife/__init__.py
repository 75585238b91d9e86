"""A fast and exact Game of Life simulator, with NumPy arrays in and out.

`step` and `trajectory` run arrays. A `World` is a grid or the infinite plane that you step and
edit, and a `Pattern` is a set of cells as a value. `identify`, `sweep` and `search` return plain
data for pandas.

>>> import toruslife as tl
>>> tl.step([[0, 0, 0, 0], [1, 1, 1, 0], [0, 0, 0, 0], [0, 0, 0, 0]], 1)[:, 1]
array([1, 1, 1, 0], dtype=uint8)
>>> tl.Pattern("acorn")[5206].population
633
"""

import os
import sys

from . import _native
from .display import Film
from .experiments import identify, search, sweep
from .pattern import Pattern
from .stepping import set_threads, step, trajectory
from .world import Settled, World

__all__ = [
    "Film",
    "Pattern",
    "Settled",
    "World",
    "identify",
    "search",
    "set_threads",
    "step",
    "sweep",
    "trajectory",
]
__version__: str = _native.VERSION

if sys.platform != "win32":
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )

# Without this folder, Mesa prints an error whenever a graphics adapter is looked for.
if sys.platform == "linux" and "XDG_RUNTIME_DIR" not in os.environ:
    os.environ.setdefault("NODEVICE_SELECT", "1")
