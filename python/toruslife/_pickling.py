"""What the pickles of worlds and patterns have in common."""

from collections.abc import Callable
from typing import Any, NoReturn, TypeVar, cast

_T = TypeVar("_T")

VERSION = 1


class _Refused:
    def __init__(self, reason: str) -> None:
        self.reason = reason

    def __getattr__(self, name: str) -> NoReturn:
        raise RuntimeError(self.reason)


def restore(state: dict[str, Any], make: Callable[[], _T]) -> _T:
    """If this process cannot make the value, the error waits for its first use.

    An exception while a worker unpickles its task would end the worker, and leave its pool waiting.
    """
    if state["version"] > VERSION:
        raise ValueError("this was pickled by a later version of toruslife")
    try:
        return make()
    except RuntimeError as error:
        return cast(_T, _Refused(str(error)))
