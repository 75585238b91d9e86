"""Runs the examples of the docstrings and of the manual."""

import doctest
import pkgutil
from pathlib import Path

import pytest

import toruslife as tl

ROOT = Path(__file__).parents[2]
MODULES = ["toruslife", *(f"toruslife.{it.name}" for it in pkgutil.iter_modules(tl.__path__))]


def test_the_examples_in_docstrings():
    results = [
        doctest.testmod(pkgutil.resolve_name(name), extraglobs={"tl": tl, **vars(tl)})
        for name in MODULES
    ]
    assert (
        sum(result.failed for result in results) == 0 < sum(result.attempted for result in results)
    )


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md", "README.md"])
def test_the_examples_on_a_page(page):
    # A fence would be read as more of the expected output.
    text = (ROOT / page).read_text().replace("\n```", "\n\n```")
    result = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(text, {}, page, page, 0)
    )
    assert result.failed == 0 < result.attempted
