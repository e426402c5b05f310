"""How the workspace hands heavy work to worker processes."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

T = TypeVar("T")


class RemoteCalls(Protocol):
    """Runs a function in a worker process, or returns the cached result of an equal call.

    The function and its arguments are pickled. The app's implementation is `pages.widgets.work`.
    """

    def run(self, function: Callable[..., T], *args: Any) -> T:
        """For a call that takes a moment."""

    def run_long(self, label: str, seconds: float, function: Callable[..., T], *args: Any) -> T:
        """For a call that may take up to `seconds`. It shows `label` and progress, and can be stopped."""
