"""One worker process, watched from outside: a call deep in CUDD or Graphviz cannot interrupt itself."""

import inspect
import pickle
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.server.launcher import Launcher

ADVICE = "Try a smaller formula, a lower budget or less data, or leave the ordering and the vtree open."
_TICK = 0.05
_COPIED_BYTES = 25 * 10**6
"""About how much of the shared memory a worker writes to, and so makes its own."""


class Worker:
    """Runs pickled calls, one at a time."""

    def __init__(self, launcher: Launcher) -> None:
        self._process, self._pipe = launcher.launch()
        self._shared = min(launcher.shared_bytes, self._process.memory_info().rss)
        self.niceness = 0
        self.busy = False

    @property
    def alive(self) -> bool:
        with suppress(psutil.Error):
            return self._process.is_running() and self._process.status() != psutil.STATUS_ZOMBIE
        return False

    @property
    def own_bytes(self) -> int:
        with suppress(psutil.Error):
            return self._process.memory_info().rss - self._shared + _COPIED_BYTES
        return 0

    def run(self, call: partial[Any]) -> Iterator[tuple[float, tuple[float, str]]]:
        """Yields the processor time spent and the latest progress, many times a second, until it is done."""
        self.busy, progress = True, (0.0, "")
        self._pipe.send_bytes(pickle.dumps(call, protocol=5))
        self._pipe.recv()
        start = self._processor_seconds()
        while True:
            if self._pipe.poll(_TICK):
                if (message := self._pipe.recv()) is None:
                    break
                progress = message
            yield self._processor_seconds() - start, progress

    def outcome(self) -> bytes:
        """After `run`, the call's result or error, pickled."""
        pickled, self.busy = self._pipe.recv_bytes(), False
        return bytes(pickled)

    def give_way(self, niceness: int) -> None:
        """Lower its priority. That cannot be undone."""
        if niceness > self.niceness:
            self.niceness = niceness
            if sys.platform == "win32":
                self._process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
            else:
                self._process.nice(min(psutil.Process().nice() + niceness, 19))

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._process.kill()
            self._process.wait(5)
        self._pipe.close()

    def _processor_seconds(self) -> float:
        times = self._process.cpu_times()
        return times.user + times.system


def serve_calls(pipe: Any) -> None:
    """For each call it sends None at the start, any progress, None at the end, and the outcome."""
    with suppress(EOFError, OSError):
        while True:
            outcome = _outcome(pipe.recv_bytes(), pipe)
            pipe.send(None)
            pipe.send_bytes(outcome)
            del outcome


def _outcome(pickled: bytes, pipe: Any) -> bytes:
    try:
        try:
            call = pickle.loads(pickled)
        finally:
            del pickled
            pipe.send(None)  # the clock starts here, after the imports that unpickling causes
        if "progress" in inspect.signature(call.func).parameters:
            call.keywords["progress"] = lambda fraction, message: pipe.send((fraction, message))
        return pickle.dumps(call(), protocol=5)
    except PsddError as error:
        return pickle.dumps(error)
    except (MemoryError, RecursionError):
        return pickle.dumps(TooLargeError(f"This does not fit in a worker's memory. {ADVICE}"))
    except Exception:
        return pickle.dumps(RuntimeError(traceback.format_exc()))
