"""Records the drawings, plots and tables that a page shows, so that a talk can present them.

To present or export a moment, the app runs that moment's page out of sight. Each widget that draws something
worth showing, such as the player or a plot, hands it to `record`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

_recorded: ContextVar[list[Any] | None] = ContextVar("recorded", default=None)


def record(exhibit: object) -> bool:
    """If the page is being recorded, note a `teaching.slides.Exhibit` or an error.

    Returns True if the page is running out of sight, in which case the caller need not draw anything.
    """
    if (recorded := _recorded.get()) is None:
        return False
    recorded.append(exhibit)
    return True


def is_recording() -> bool:
    return _recorded.get() is not None


@contextmanager
def recording() -> Iterator[list[Any]]:
    """Yields the list to which the block's exhibits are added."""
    recorded: list[Any] = []
    token = _recorded.set(recorded)
    try:
        yield recorded
    finally:
        _recorded.reset(token)
