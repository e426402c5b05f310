"""Starts worker processes.

On Linux each is forked from one process that has done the imports, so it is ready at once and shares their
memory. Elsewhere forking is absent or unsafe, and each starts afresh.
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

from psdd_core.logic.parser import parse
from psdd_core.parallel import end_with
from psdd_core.sampling.sampler import sample

FORKS = sys.platform == "linux"
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_REUSE_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(3 * 2**25)}
"""For glibc. Mapping each chunk of rows afresh took two fifths of a fit's time."""


class Launcher:
    """Each of its processes runs `serve` on one end of a pipe."""

    def __init__(self, serve: Callable[[Any], None]) -> None:
        self._serve, self._lock = serve, threading.Lock()
        self._template: Any = None
        self._pipe: Any = None

    def launch(self) -> tuple[psutil.Process, Any]:
        """A new process that has imported what the server has, and the other end of its pipe."""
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
        """The memory that every worker is born with, and that exists only once."""
        with suppress(psutil.Error):
            return psutil.Process(self._template.pid).memory_info().rss if self._template else 0
        return 0

    def close(self) -> None:
        if self._template:
            self._pipe.close()
            self._template.join()

    def _fork(self, modules: Sequence[str], pipe: Connection) -> None:
        with self._lock:
            if not (self._template and self._template.is_alive()):
                self._pipe, theirs = Pipe()
                with theirs:
                    self._template = _spawn(_keep_forking, self._serve, os.getpid(), theirs)
            self._pipe.send(modules)
            reduction.send_handle(self._pipe, pipe.fileno(), self._template.pid)


def _spawn(target: Callable[..., None], *args: object) -> Any:
    # Unlike multiprocessing's own processes, loky's do not run the main script again.
    (process := LokyProcess(target=target, args=args, daemon=True, env=_ONE_THREAD | _REUSE_MEMORY)).start()
    return process


def _keep_forking(serve: Callable[[Any], None], server: int, requests: Connection) -> None:
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # so the system clears away workers that have ended
    with suppress(EOFError, OSError):
        while True:
            _prepare(requests.recv())
            gc.freeze()  # a collection would write to, and so copy, every shared page
            with Connection(reduction.recv_handle(requests)) as pipe:
                if os.fork() == 0:
                    try:
                        requests.close()
                        with suppress(OSError):  # if memory runs out after all, the server is not the victim
                            Path("/proc/self/oom_score_adj").write_text("1000")
                        _run(serve, server, (), pipe)
                    finally:
                        os._exit(0)


def _run(serve: Callable[[Any], None], server: int, modules: Sequence[str], pipe: Any) -> None:
    end_with(server)
    _prepare(modules)
    pipe.send(os.getpid())
    serve(pipe)


def _prepare(modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the server
    for name in modules:
        import_module(name)
    if "dd" not in sys.modules:
        sample(parse("A | B"))  # loads the grammar and dd
