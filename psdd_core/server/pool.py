"""A bounded pool of workers with a bounded cache. Equal calls run once, and only while somebody waits."""

import hashlib
import io
import pickle
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

import psutil
from cachetools import TTLCache

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.server.worker import Worker

T = TypeVar("T")

MEMORY_BYTES = min(4 * 2**30, psutil.virtual_memory().total // 4)
GRACE_SECONDS = 1.0
"""How long a job outlives its last caller, so that a page that reruns finds it again."""
CACHE_SECONDS = 3600
CACHE_BYTES = {2**20: 32 * 2**20, 2**29: 2**29}
"""For results up to each size, the room that they share. So one large table evicts nobody's drawings."""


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

    def result(self) -> T:
        """Wait for it. Each caller gets a copy of their own."""
        self.done.wait()
        value: T | Exception = pickle.loads(self.outcome)
        if isinstance(value, Exception):
            raise value
        return value


class Pool:
    """At most `size` calls run at once, each in a process of its own; the others wait their turn."""

    def __init__(self, size: int, background: bool = False, memory: int = MEMORY_BYTES) -> None:
        self._new_worker = partial(Worker, background, memory)
        self._supervisors = ThreadPoolExecutor(size, "psdd-pool")
        self._idle: list[Worker] = []
        self._jobs: dict[str, Job[Any]] = {}
        self._caches: dict[int, TTLCache[str, bytes]] = {
            most: TTLCache(room, CACHE_SECONDS, getsizeof=_cost) for most, room in CACHE_BYTES.items()
        }
        self._lock = threading.Lock()

    @contextmanager
    def submit(self, call: partial[T], seconds: float) -> Iterator[Job[T]]:
        """Start the call or join it, allowing `seconds` of processor time. Once all have left, it stops.

        A function with a parameter named `progress` is given one that reports to the job.
        """
        key = fingerprint(call)
        with self._lock:
            job = self._jobs.get(key) or Job()
            if outcome := b"".join(cache.get(key, b"") for cache in self._caches.values()):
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
        if self._drop_if_abandoned(key):
            return
        lasting = True
        try:
            with self._worker() as worker:
                for progress in worker.run(call, seconds):
                    job.progress = progress
                    if self._drop_if_abandoned(key):
                        return
                job.outcome, worker.outcome = worker.outcome, b""
        except TooLargeError as error:
            job.outcome = pickle.dumps(error)
        except (OSError, EOFError, psutil.Error):
            job.outcome = pickle.dumps(PsddError("The work was stopped from outside. Please try again."))
            lasting = False
        with self._lock:
            del self._jobs[key]
            fitting = [cache for most, cache in self._caches.items() if _cost(job.outcome) <= most]
            if lasting and fitting:
                fitting[0][key] = job.outcome
        job.done.set()

    def _drop_if_abandoned(self, key: str) -> bool:
        with self._lock:
            job = self._jobs[key]
            if abandoned := job.callers == 0 and time.monotonic() - job.left_at > GRACE_SECONDS:
                del self._jobs[key]
            return abandoned

    @contextmanager
    def _worker(self) -> Iterator[Worker]:
        """The one used last, whose imports are warm, or else a new one."""
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.alive]
            spare = self._idle.pop() if self._idle else None
        worker = spare or self._new_worker()
        try:
            yield worker
        finally:
            if worker.reusable:
                with self._lock:
                    self._idle.append(worker)
            else:
                worker.kill()
                # Its successor warms up now, at the back of the line, and not in some visitor's time.
                successor = self._new_worker(
                    [name for name in sys.modules.copy() if name.startswith("psdd_core.")]
                )
                with self._lock:
                    self._idle.insert(0, successor)


def _cost(outcome: bytes) -> int:
    """Its bytes, and those of its key and its place in the cache."""
    return len(outcome) + 512
