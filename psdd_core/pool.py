"""Worker processes that can be stopped, with limits on time and memory and a bounded cache of results."""

import hashlib
import inspect
import io
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pipe
from typing import Any, Generic, TypeVar

import psutil
from cachetools import TTLCache
from joblib.externals.loky.backend.process import LokyProcess

from psdd_core.errors import PsddError, TooLargeError

T = TypeVar("T")

MEMORY_BYTES = 2 * 2**30
CACHE_BYTES = 64 * 2**20
CACHE_SECONDS = 3600
GRACE_SECONDS = 1.0
"""How long a job outlives its last caller, so that a page that reruns finds it again."""
COURTESY_SECONDS = 2.0
"""After this much processor time, a job gives way to everything else on the machine."""
_TICK = 0.05
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
_TOO_HEAVY = "Try a smaller formula, a lower budget or less data, or leave the ordering and the vtree open."


def fingerprint(call: partial[T]) -> str:
    """The same for equal calls, whichever of their arguments happen to be one object."""
    pickler = pickle.Pickler(buffer := io.BytesIO(), protocol=4)
    pickler.fast = True
    pickler.dump(call)
    return hashlib.sha256(buffer.getbuffer()).hexdigest()


@dataclass
class Job(Generic[T]):
    """One call, shared by all who ask for it while it runs."""

    done: threading.Event = field(default_factory=threading.Event)
    progress: tuple[float, str] = (0.0, "Waiting for a free worker")
    outcome: bytes = b""
    callers: int = 0
    left_at: float = 0.0

    @property
    def abandoned(self) -> bool:
        return self.callers == 0 and time.monotonic() - self.left_at > GRACE_SECONDS

    def result(self) -> T:
        """Wait for it. Each caller gets a copy of their own."""
        self.done.wait()
        value: T | Exception = pickle.loads(self.outcome)
        if isinstance(value, Exception):
            raise value
        return value


class Pool:
    """At most `size` calls run at once, each in a process of its own; the others wait their turn."""

    def __init__(self, size: int, memory: int = MEMORY_BYTES) -> None:
        self._memory = memory
        self._supervisors = ThreadPoolExecutor(size, "psdd-pool")
        self._idle: list[_Worker] = []
        self._jobs: dict[str, Job[Any]] = {}
        self._cache = TTLCache[str, bytes](CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda kept: len(kept) + 512)
        self._lock = threading.Lock()

    @contextmanager
    def submit(self, call: partial[T], seconds: float) -> Iterator[Job[T]]:
        """Start the call or join it, allowing `seconds` of processor time. Once all have left, it stops.

        A function with a parameter named `progress` is given one that reports to the job.
        """
        key = fingerprint(call)
        with self._lock:
            job = self._jobs.get(key) or Job()
            if outcome := self._cache.get(key):
                job.outcome = outcome
                job.done.set()
            elif key not in self._jobs:
                self._supervisors.submit(self._supervise, key, job, pickle.dumps(call), seconds)
                self._jobs[key] = job
            job.callers += 1
        try:
            yield job
        finally:
            with self._lock:
                job.callers -= 1
                job.left_at = time.monotonic()

    def close(self) -> None:
        """Wait for the jobs in hand, then end the workers."""
        self._supervisors.shutdown()
        while self._idle:
            self._idle.pop().kill()

    def _supervise(self, key: str, job: Job[Any], call: bytes, seconds: float) -> None:
        def wanted() -> bool:
            with self._lock:
                if job.abandoned:
                    del self._jobs[key]
                return key in self._jobs and self._jobs[key] is job

        if not wanted():
            return
        lasting = True
        try:
            with self._worker() as worker:
                job.outcome = worker.run(call, job, wanted, seconds, self._memory)
        except _Abandoned:
            return
        except TooLargeError as error:
            job.outcome = pickle.dumps(error)
        except (OSError, EOFError, psutil.Error):
            job.outcome = pickle.dumps(PsddError("The worker was stopped from outside. Please try again."))
            lasting = False
        with self._lock:
            del self._jobs[key]
            if lasting and self._cache.getsizeof(job.outcome) <= CACHE_BYTES:
                self._cache[key] = job.outcome
        job.done.set()

    @contextmanager
    def _worker(self) -> Iterator["_Worker"]:
        """The one used last, whose imports are warm. One that fails or is worn is replaced."""
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.process.is_alive()]
            spare = self._idle.pop() if self._idle else None
        worker, reusable = spare or _Worker(), False
        try:
            yield worker
            reusable = not worker.worn
        finally:
            if reusable:
                with self._lock:
                    self._idle.append(worker)
            else:
                worker.kill()


class _Abandoned(Exception):
    """Nobody waits for the job any more."""


class _Worker:
    def __init__(self) -> None:
        self.pipe, theirs = Pipe()
        # Unlike multiprocessing's own processes, loky's do not run the main script again.
        self.process = LokyProcess(target=_serve, args=(theirs,), daemon=True, env=_ONE_THREAD)
        self.process.start()
        theirs.close()
        self.worn = False
        """Its priority was lowered, which cannot be undone, or it holds on to much memory."""

    def run(
        self, call: bytes, job: Job[Any], wanted: Callable[[], bool], seconds: float, memory: int
    ) -> bytes:
        self.pipe.send_bytes(call)
        # On Windows the process that we started may be only a virtual environment's launcher.
        process = psutil.Process(self.pipe.recv())
        start = sum(process.cpu_times()[:2])
        job.progress = (0.0, "")
        while wanted():
            if self.pipe.poll(_TICK):
                if isinstance(message := self.pipe.recv(), bytes):
                    self.worn |= process.memory_info().rss > memory // 4
                    return message
                job.progress = message
            spent = sum(process.cpu_times()[:2]) - start
            if spent > seconds:
                raise TooLargeError(f"This was stopped after {seconds:g} seconds of work. {_TOO_HEAVY}")
            if process.memory_info().rss > memory:
                raise TooLargeError(f"This was stopped at {memory / 2**30:g} GB of memory. {_TOO_HEAVY}")
            if spent > COURTESY_SECONDS and not self.worn:
                process.nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
                self.worn = True
        raise _Abandoned

    def kill(self) -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(self.process.pid)
            for member in (*process.children(recursive=True), process):
                member.kill()
        self.process.join()
        self.pipe.close()


def _serve(pipe: Any) -> None:
    """A worker's life. For each call it sends its process id, any progress, and the pickled outcome."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while True:
            call = pipe.recv_bytes()
            pipe.send(psutil.Process().pid)
            pipe.send(_outcome(call, lambda fraction, message: pipe.send((fraction, message))))


def _outcome(pickled: bytes, progress: Callable[[float, str], None]) -> bytes:
    try:
        call = pickle.loads(pickled)
        return pickle.dumps(
            call(progress=progress) if "progress" in inspect.signature(call).parameters else call()
        )
    except PsddError as error:
        return pickle.dumps(error)
    except (MemoryError, RecursionError):
        return pickle.dumps(TooLargeError(f"This does not fit in a worker's memory. {_TOO_HEAVY}"))
    except Exception:
        return pickle.dumps(RuntimeError(traceback.format_exc()))
