import base64
import io
import os
import re
import subprocess
import sys

import judges
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

import toruslife as tl


def lit_cells(image, scale):
    return np.asarray(image.convert("L"))[scale // 2 :: scale, scale // 2 :: scale] > 128


def test_a_notebook_gets_a_png_of_the_cells():
    cells = judges.soup((20, 30))
    assert_array_equal(lit_cells(Image.open(io.BytesIO(tl.World(cells)._repr_png_())), 16), cells)
    glider = Image.open(io.BytesIO(tl.Pattern("glider").shift(2**90, -5)._repr_png_()))
    assert_array_equal(lit_cells(glider, 16), np.pad([[0, 1, 0], [0, 0, 1], [1, 1, 1]], 2))
    for shown in tl.World(), tl.World(size=(5000, 3), seed=1), tl.Pattern("gosper-gun")[2**70]:
        assert 0 < max(Image.open(io.BytesIO(shown._repr_png_())).size) <= 512


def test_a_picture_is_an_array():
    cells = judges.soup((6, 9))
    assert_array_equal(tl.World(cells).picture(9, theme="mono")[..., 0], cells * 255)


def test_a_film_has_each_frame_and_leaves_the_world_alone():
    cells = judges.soup((16, 16))
    world = tl.World(cells)
    film = world.animate(9, every=3, fps=10, pixels=64)
    (source,) = re.findall(r'src="([^"]*)"', film._repr_html_())
    assert base64.b64decode(source.removeprefix("data:image/gif;base64,")) == film.gif
    film.save("soup.gif")
    with Image.open("soup.gif") as image:
        frames = [lit_cells(frame, 4) for frame in ImageSequence.Iterator(image)]
        assert image.info["duration"] == 100
    assert_array_equal(frames, [judges.step(cells, at) for at in (0, 3, 6, 9)])
    assert world.generation == 0


def test_a_film_of_the_plane_shows_all_of_a_ships_way():
    film = tl.Pattern("glider").animate(40, every=8)
    frames = [lit_cells(it, 16) for it in ImageSequence.Iterator(Image.open(io.BytesIO(film.gif)))]
    assert [(frame.shape, frame.sum()) for frame in frames] == [((17, 17), 5)] * 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"generations": 10**9}, "10000 frames"),
        ({"fps": 0}, "at least 1"),
        ({"theme": "plaid"}, "night"),
        ({"region": (0, 0, 0, 5)}, "at least 1"),
    ],
)
def test_a_bad_film_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        tl.Pattern("glider").animate(**options)


def test_show_opens_the_window_on_the_world_and_returns_when_it_is_closed():
    program = (
        "import toruslife as tl; w = tl.World('acorn'); w.advance(5206); w.show(); print('back')"
    )
    pipe = {"stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset"], **pipe) as server:
        try:
            variables = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
            with subprocess.Popen([sys.executable, "-c", program], env=variables, **pipe) as user:
                title = "paused at generation 5,206, population 633"
                words = [
                    "search",
                    "--sync",
                    "--name",
                    title,
                    "windowfocus",
                    "--sync",
                    "key",
                    "--window",
                    "0",
                    "ctrl+q",
                ]
                try:
                    subprocess.run(["xdotool", *words], env=variables, timeout=120, check=True)
                    assert user.communicate(timeout=60)[0] == "back\n"
                finally:
                    user.kill()
        finally:
            server.terminate()
