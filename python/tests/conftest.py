import subprocess
import sys
import textwrap

import pytest


@pytest.fixture(autouse=True)
def sandbox(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TORUSLIFE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TORUSLIFE_CONFIG", str(tmp_path / "config"))
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)


def run_python(*arguments):
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, timeout=300, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def command():
    """Runs the `toruslife` command, and returns what it prints."""
    return lambda words: run_python("-m", "toruslife", *words.split())


@pytest.fixture
def script(tmp_path):
    """Runs a program in a process of its own, where a hang is a failure."""

    def run(source):
        (tmp_path / "program.py").write_text(textwrap.dedent(source))
        return run_python("program.py")

    return run
