"""Progress of work that can start anywhere, as compiling does, for whoever is watching."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from psdd_core.rows import Progress, silent

_watcher: ContextVar[Progress] = ContextVar("watcher", default=silent)


def report(message: str, fraction: float) -> None:
    _watcher.get()(fraction, message)


@contextmanager
def watched(progress: Progress) -> Iterator[None]:
    token = _watcher.set(progress)
    try:
        yield
    finally:
        _watcher.reset(token)
