"""How long work tells the user how far it has got. Everything goes to one callback, a `Progress`.

Work that knows its own length takes a `progress` argument and calls it. Work that can start anywhere, such as
compiling a formula, calls `report`, which passes its message to the callback of the enclosing `watched`.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Progress = Callable[[float, str], None]
"""A function that is called with the fraction of the work that is done, and a message about the work."""

_reporter: ContextVar[Callable[[str], None] | None] = ContextVar("reporter", default=None)


def silent(fraction: float, message: str) -> None:
    """The default `Progress`, which does nothing."""


def report(message: str) -> None:
    """Say what is being done, without changing the fraction done."""
    if reporter := _reporter.get():
        reporter(message)


@contextmanager
def watched(progress: Progress) -> Iterator[Progress]:
    """Within this block, `report` calls `progress` too. Give the work the callback that is yielded.

    >>> with watched(print) as progress:
    ...     progress(0.5, "Learning")
    ...     report("Compiling")
    0.5 Learning
    0.5 Compiling
    """
    done = 0.0

    def remembering(fraction: float, message: str) -> None:
        nonlocal done
        done = fraction
        progress(fraction, message)

    token = _reporter.set(lambda message: progress(done, message))
    try:
        yield remembering
    finally:
        _reporter.reset(token)
