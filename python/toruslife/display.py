"""Pictures and films for notebooks, and the window."""

from __future__ import annotations

import os
import sys
from typing import TYPE_CHECKING, SupportsIndex, TypeAlias

from . import _arguments, _native
from ._arguments import Path

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Region: TypeAlias = tuple[SupportsIndex, SupportsIndex, SupportsIndex, SupportsIndex]

_PIXELS = 512


class Film:
    """A looping GIF, which plays in a notebook. Its bytes are the attribute `gif`."""

    __slots__ = ("gif",)

    def __init__(self, gif: bytes) -> None:
        self.gif = gif

    def save(self, path: Path) -> None:
        """Writes the GIF to a file, whose name ends in .gif."""
        if not str(path).lower().endswith(".gif"):
            raise ValueError("a film is a GIF, so its name ends in .gif")
        with open(path, "wb") as file:
            file.write(self.gif)

    def __repr__(self) -> str:
        return f"<Film: a GIF of {len(self.gif):,} bytes>"

    def _repr_html_(self) -> str:
        from base64 import b64encode

        source = f"data:image/gif;base64,{b64encode(self.gif).decode()}"
        return f'<img src="{source}" alt="A film of a cellular automaton">'


class Drawable:
    """What worlds and patterns have in common. In a notebook, both show as a picture."""

    __slots__ = ()

    def _world(self) -> _native.World:
        raise NotImplementedError

    def picture(
        self, pixels: SupportsIndex = _PIXELS, *, region: Region | None = None, theme: str = "night"
    ) -> NDArray[np.uint8]:
        """Draws the cells as an array of shape (height, width, 4), with red, green, blue and alpha.

        Args:
            pixels: The most pixels on a side. A cell gets at most 16.
            region: The cells to show, as (x, y, width, height). The default is the whole of a
                finite grid, or else the live cells with a margin.
            theme: "night", "paper", "amber", "ocean", "neon", "mono" or "clear".

        >>> tl.Pattern("block").picture(2, region=(1, 1, 2, 1), theme="mono").tolist()
        [[[255, 255, 255, 255], [0, 0, 0, 255]]]
        """
        rgba, width = self._world().picture(_view(pixels, theme, region))
        return rgba.reshape(-1, width, 4)

    def animate(
        self,
        generations: SupportsIndex = 100,
        every: SupportsIndex = 1,
        *,
        fps: SupportsIndex = 20,
        pixels: SupportsIndex = _PIXELS,
        region: Region | None = None,
        theme: str = "night",
    ) -> Film:
        """Films the next generations, with a frame for the present and one after each `every`.

        It steps a copy. There can be 10,000 frames, at 1 to 50 a second. The other arguments are
        those of `picture`, and the default region holds all cells that come to life.

        >>> tl.Pattern("glider").animate(16).gif[:6]
        b'GIF89a'
        """
        interval = _arguments.count("every", every, least=1, bits=None)
        frames = _arguments.count("generations", generations, bits=None) // interval + 1
        frames = _arguments.count("the number of frames", frames)
        rate = _arguments.count("fps", fps, bits=32)
        return Film(self._world().gif(frames, interval, rate, _view(pixels, theme, region)))

    def show(self) -> None:
        """Opens a copy in the window, paused, and waits until you close it.

        With no display, it uses the terminal.
        """
        import subprocess

        world = self._world()
        command = [sys.executable, "-m", "toruslife", "-", "--paused"]
        synchrony, noise, seed = world.updates()
        if seed is not None:
            command += [f"--synchrony={synchrony}", f"--noise={noise}", f"--noise-seed={seed}"]
        # A window needs the main thread of a process, and can be opened only once in it.
        variables = {**os.environ, "PYTHONSAFEPATH": "1"}
        ended = subprocess.run(
            command, input=world.to_checkpoint(), stderr=subprocess.PIPE, env=variables, check=False
        )
        messages = ended.stderr.decode(errors="replace")
        if ended.returncode:
            raise RuntimeError(f"the window failed with code {ended.returncode}\n{messages}")
        sys.stderr.write(messages)

    def _repr_png_(self) -> bytes:
        return self._world().png(_view(_PIXELS, "night", None))


def _view(pixels: SupportsIndex, theme: str, region: Region | None) -> _native._View:
    side = _arguments.count("pixels", pixels, least=1, bits=32)
    if region is None:
        return side, theme, None
    x, y, width, height = (_arguments.integer("each part of a region", part) for part in region)
    if max(abs(x), abs(y)) >> 63:
        raise ValueError("a region starts less than 2**63 cells from (0, 0)")
    width, height = (_arguments.count("a region's side", it, 1, bits=32) for it in (width, height))
    return side, theme, (x, y, width, height)
