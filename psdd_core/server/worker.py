"""One worker process, watched from outside: a call deep in CUDD or Graphviz cannot interrupt itself."""

import inspect
import os
import pickle
import signal
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe
from typing import Any

import psutil
from joblib.externals.loky.backend.process import LokyProcess

from psdd_core.errors import PsddError, TooLargeError

COURTESY_SECONDS = 1.5
"""After this much processor time, a call gives way to everything else on the machine."""
_TICK = 0.05
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_ADVICE = "Try a smaller formula, a lower budget or less data, or leave the ordering and the vtree open."


class Worker:
    """Runs pickled calls, one at a time, in up to `memory` bytes. In the `background` it always gives way."""

    def __init__(self, background: bool, memory: int, preload: Sequence[str] = ()) -> None:
        self._background, self._memory = background, memory
        self._pipe, theirs = Pipe()
        # Unlike multiprocessing's own processes, loky's do not run the main script again.
        self._process = LokyProcess(target=_serve, args=(theirs, preload), daemon=True, env=_ONE_THREAD)
        self._process.start()
        theirs.close()
        self.outcome = b""
        """The last call's result or error, pickled."""
        self.reusable = False

    @property
    def alive(self) -> bool:
        return bool(self._process.is_alive())

    def run(self, call: bytes, seconds: float) -> Iterator[tuple[float, str]]:
        """Yields the latest progress, many times a second, until the outcome is in. Raises TooLargeError."""
        self.reusable, lowered, progress = False, False, (0.0, "")
        self._pipe.send_bytes(call)
        # On Windows, the process that we started may be only a virtual environment's launcher.
        process = psutil.Process(self._pipe.recv())
        start = _processor_seconds(process)
        while True:
            yield progress
            spent = _processor_seconds(process) - start
            if spent > seconds:
                raise TooLargeError(f"This was stopped after {seconds:g} seconds of work. {_ADVICE}")
            if process.memory_info().rss > self._memory:
                raise TooLargeError(f"This was stopped at {self._memory / 2**30:.1f} GB of memory. {_ADVICE}")
            if not lowered and (self._background or spent > COURTESY_SECONDS):
                _give_way(process)
                lowered = True
            if self._pipe.poll(_TICK):
                if (message := self._pipe.recv()) is None:
                    break
                progress = message
        self.outcome = self._pipe.recv_bytes()
        # A priority cannot be raised again, and memory once taken is seldom given back.
        self.reusable = (self._background or not lowered) and process.memory_info().rss < self._memory // 4

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self._process.pid)
            for member in (*process.children(recursive=True), process):
                member.kill()
        self._process.join()
        self._pipe.close()


def _processor_seconds(process: psutil.Process) -> float:
    times = process.cpu_times()
    return times.user + times.system


def _give_way(process: psutil.Process) -> None:
    if sys.platform == "win32":
        process.nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        process.nice(max(process.nice(), 15))


def _serve(pipe: Any, preload: Sequence[str]) -> None:
    """For each call it sends its process id, any progress, None, and the outcome. It ends with the server."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in preload:
        import_module(name)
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
            # The clock starts here, after the imports that unpickling causes.
            pipe.send(os.getpid())
        if "progress" in inspect.signature(call.func).parameters:
            call.keywords["progress"] = lambda fraction, message: pipe.send((fraction, message))
        return pickle.dumps(call())
    except PsddError as error:
        return pickle.dumps(error)
    except (MemoryError, RecursionError):
        return pickle.dumps(TooLargeError(f"This does not fit in a worker's memory. {_ADVICE}"))
    except Exception:
        return pickle.dumps(RuntimeError(traceback.format_exc()))
