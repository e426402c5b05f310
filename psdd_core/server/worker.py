"""One worker process. `Worker` is the server's end of its pipe, and `serve_calls` runs at the other end.

The server watches and ends a worker from outside, because a call into CUDD or Graphviz cannot be interrupted.
For each pickled call that it receives, a worker sends:

1. None, once the call is unpickled and about to start;
2. any number of (fraction, message) pairs, as progress;
3. None, when the call has ended;
4. the pickled result or exception.
"""

import inspect
import pickle
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import psutil

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.progress import Progress, watched
from psdd_core.server.launcher import Launcher

ADVICE = "Try a smaller formula, a lower budget or less data, or leave the ordering and the vtree open."
_POLL_SECONDS = 0.05
_COPIED_BYTES = 25 * 10**6
"""An estimate of the shared memory that a forked worker writes to, and so gets its own copy of."""


class Worker:
    """A new worker process, which runs one call at a time."""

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
        """The memory that ending this worker would free."""
        with suppress(psutil.Error):
            return self._process.memory_info().rss - self._shared + _COPIED_BYTES
        return 0

    def run(self, call: partial[Any]) -> Iterator[tuple[float, tuple[float, str]]]:
        """Start the call. Until it ends, keep yielding the processor time spent and the latest progress."""
        self.busy, progress = True, (0.0, "")
        self._pipe.send_bytes(pickle.dumps(call, protocol=5))
        self._pipe.recv()
        start = self._processor_seconds()
        while True:
            if self._pipe.poll(_POLL_SECONDS):
                if (message := self._pipe.recv()) is None:
                    break
                progress = message
            yield self._processor_seconds() - start, progress

    def outcome(self) -> bytes:
        """Return the call's pickled result or exception, once `run` has ended."""
        pickled, self.busy = self._pipe.recv_bytes(), False
        return bytes(pickled)

    def lower_priority(self, niceness: int) -> None:
        """Raise the process's niceness to this value. The system does not allow lowering it again."""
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
    """Run in the worker: answer calls until the server closes the pipe."""
    with suppress(EOFError, OSError):
        while True:
            outcome = _outcome(pipe.recv_bytes(), pipe)
            pipe.send(None)
            pipe.send_bytes(outcome)
            del outcome


def _progress_sender(pipe: Any) -> Progress:
    """Return a callback that sends progress. Compiling reports very often, so some messages are skipped."""
    sent_fraction, sent_at = -1.0, 0.0

    def send(fraction: float, message: str) -> None:
        nonlocal sent_fraction, sent_at
        if fraction != sent_fraction or time.monotonic() > sent_at + _POLL_SECONDS:
            pipe.send((fraction, message))
            sent_fraction, sent_at = fraction, time.monotonic()

    return send


def _outcome(pickled: bytes, pipe: Any) -> bytes:
    try:
        try:
            call = pickle.loads(pickled)
        finally:
            del pickled
            pipe.send(None)  # The call's time counts from here, after any imports that unpickling caused.
        with watched(_progress_sender(pipe)) as progress:
            if "progress" in inspect.signature(call.func).parameters:
                call.keywords["progress"] = progress
            return pickle.dumps(call(), protocol=5)
    except PsddError as error:
        return pickle.dumps(error)
    except (MemoryError, RecursionError):
        return pickle.dumps(TooLargeError(f"This does not fit in a worker's memory. {ADVICE}"))
    except Exception:
        return pickle.dumps(RuntimeError(traceback.format_exc()))
