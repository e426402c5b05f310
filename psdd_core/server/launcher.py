"""Starts worker processes.

On Linux, one template process imports the project's modules, and every worker is forked from it. A worker is
then ready at once, and shares the memory of those modules. On other systems forking is absent or unsafe, so
each worker is a fresh Python process.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing import Pipe, reduction
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import psutil
from joblib.externals.loky.backend.process import LokyProcess

from psdd_core.parallel import end_with

FORKS = sys.platform == "linux"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(3 * 2**25)}
"""Makes glibc reuse large freed blocks. Mapping new memory for each chunk of rows would slow fitting down."""
_FIRST_PAGE = "psdd_core.workspace.editing", "psdd_core.workspace.jobs.circuit_drawing"
"""These modules import nearly all that a worker needs for the first drawing."""
_LEARNER = "psdd_core.learners.guided.learner"
"""An upload needs this module. It is slow to import, so the template does that once it is idle."""
_IDLE_SECONDS = 1


class Launcher:
    """Starts processes that each call `serve` with one end of a pipe."""

    def __init__(self, serve: Callable[[Any], None]) -> None:
        self._serve, self._lock = serve, threading.Lock()
        self._template: Any = None
        self._pipe: Any = None

    def warm_up(self) -> None:
        """Start the template process now, so that it imports its modules while the server imports its own."""
        if FORKS:
            with self._lock:
                self._ensure_template(_FIRST_PAGE)

    def launch(self) -> tuple[psutil.Process, Any]:
        """Start a process with the server's modules imported. Return it and the server's end of its pipe."""
        modules = [name for name in sys.modules.copy() if name.startswith("psdd_core.")]
        ours, theirs = Pipe()
        with theirs:
            if FORKS:
                self._fork(modules, theirs)
            else:
                _spawn(_run, self._serve, os.getpid(), modules, theirs)
        # On Windows, the process that we started may be only a virtual environment's launcher.
        return psutil.Process(ours.recv()), ours

    @property
    def shared_bytes(self) -> int:
        """The memory of the template process. It counts in every worker's size, but exists only once."""
        with suppress(psutil.Error):
            return psutil.Process(self._template.pid).memory_info().rss if self._template else 0
        return 0

    def close(self) -> None:
        if self._template:
            self._pipe.close()
            self._template.join()

    def _fork(self, modules: Sequence[str], pipe: Connection) -> None:
        """Have the template import `modules` and fork a worker that listens on `pipe`."""
        with self._lock:
            self._ensure_template(())
            self._pipe.send(modules)
            reduction.send_handle(self._pipe, pipe.fileno(), self._template.pid)

    def _ensure_template(self, modules: Sequence[str]) -> None:
        if not (self._template and self._template.is_alive()):
            self._pipe, theirs = Pipe()
            with theirs:
                self._template = _spawn(_keep_forking, self._serve, os.getpid(), modules, theirs)


def _spawn(target: Callable[..., None], *args: object) -> Any:
    # Unlike multiprocessing's own processes, loky's do not run the main script again.
    (process := LokyProcess(target=target, args=args, daemon=True, env=_ONE_THREAD | _REUSE_MEMORY)).start()
    return process


def _keep_forking(
    serve: Callable[[Any], None], server: int, modules: Sequence[str], requests: Connection
) -> None:
    """The template process: fork a worker for each request. `server` is the server's process id."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Workers that end then leave no zombie processes.
    _prepare(modules)
    with suppress(EOFError, OSError):
        while True:
            if not requests.poll(_IDLE_SECONDS):
                import_module(_LEARNER)
            _prepare(requests.recv())
            gc.freeze()  # Garbage collection would write to every shared page, and so copy it.
            with Connection(reduction.recv_handle(requests)) as pipe:
                if os.fork() == 0:
                    try:
                        requests.close()
                        # If the machine runs out of memory, Linux should end a worker and not the server.
                        with suppress(OSError):
                            Path("/proc/self/oom_score_adj").write_text("1000")
                        _run(serve, server, (), pipe)
                    finally:
                        os._exit(0)


def _run(serve: Callable[[Any], None], server: int, modules: Sequence[str], pipe: Any) -> None:
    """The life of a worker process."""
    end_with(server)
    _prepare(modules)
    pipe.send(os.getpid())
    serve(pipe)


def _prepare(modules: Sequence[str]) -> None:
    """Load what the first call would otherwise wait for."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C stops the server, which then ends its workers.
    # The server imports this module too, and must not wait for these before it opens its port.
    from psdd_core.logic.syntax.parser import parse
    from psdd_core.sampling.sampler import sample

    for name in modules:
        import_module(name)
    if "dd" not in sys.modules:
        sample(parse("A | B"))  # This loads the formula grammar and the BDD library.
