"""The queue and the cache before the workers. Equal calls run once, and only while somebody waits."""

import hashlib
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

import psutil
from cachetools import TTLCache
from joblib import cpu_count

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.files.spool import SMALL_BYTES, Spool
from psdd_core.server.memory import give_back_freed_memory, memory_limit
from psdd_core.server.worker import ADVICE
from psdd_core.server.workers import LOWEST_PRIORITY, BusyError, WorkerSet

T = TypeVar("T")

SMALL_SECONDS = 0.1
"""Past this much processor time a call frees its place for the next, and in a crowd it gives way."""
LARGE_SECONDS = 1.5
"""Past this it gives way to everything else on the machine."""
MOST_CALLS = 64
GRACE_SECONDS = 1.0
"""How long a job outlives its last caller, so that a page that reruns finds it again."""
CACHE_SECONDS = 3600
CACHE_BYTES, CACHE_FILE_BYTES = 32 * 2**20, 2**30
"""Small results wait in memory and large ones in files, so one large table evicts nobody's drawings."""
CACHE_FILES = 100


class _Fingerprinter(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A large value may offer a `content_key`, to stand for it."""
        return (str, (value.content_key,)) if hasattr(value, "content_key") else NotImplemented


def fingerprint(call: partial[T]) -> str:
    """The same for equal calls, whichever of their arguments happen to be one object."""
    digest = hashlib.sha256()
    pickler = _Fingerprinter(SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True
    pickler.dump(call)
    return digest.hexdigest()


@dataclass
class Job(Generic[T]):
    """One call, shared by all who ask for it while it runs."""

    done: threading.Event = field(default_factory=threading.Event)
    progress: tuple[float, str] = (0.0, "Waiting for a free worker")
    outcome: Spool = field(init=False)
    callers: int = 0
    left_at: float = 0.0

    def result(self) -> T:
        """Wait for it. Each caller gets a copy of their own."""
        self.done.wait()
        value: T | Exception = self.outcome.load()
        if isinstance(value, Exception):
            raise value
        return value


class Pool:
    """Runs each call in a process of its own.

    Interactive calls count against the cores only while they are small, so small work never waits behind
    large. Long calls, such as learners, have a queue of their own and the lowest priority.
    """

    def __init__(self, cores: int | None = None, memory: int | None = None) -> None:
        give_back_freed_memory()
        self._cores = cores or min(cpu_count(), 8)
        self._workers = WorkerSet(self._cores + 2, memory or memory_limit())
        self._small = threading.Semaphore(self._cores + 1)
        self._interactive = ThreadPoolExecutor(MOST_CALLS, "psdd-interactive")
        self._long = ThreadPoolExecutor(self._cores, "psdd-long")
        self._jobs: dict[str, Job[Any]] = {}
        self._in_memory, self._in_files = _cache(CACHE_BYTES), _cache(CACHE_FILE_BYTES)
        self._lock = threading.Lock()

    @contextmanager
    def submit(self, call: partial[T], seconds: float, long: bool = False) -> Iterator[Job[T]]:
        """Start the call or join it, allowing `seconds` of processor time. Once all have left, it stops.

        A function with a parameter named `progress` is given one that reports to the job.
        """
        key = fingerprint(call)
        with self._lock:
            job = self._jobs.get(key) or Job()
            if outcome := self._in_memory.get(key) or self._in_files.get(key):
                job.outcome = outcome
                job.done.set()
            elif key not in self._jobs:
                queue = self._long if long else self._interactive
                queue.submit(self._supervise, key, job, call, seconds, long)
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
        self._interactive.shutdown()
        self._long.shutdown()
        self._workers.close()

    def _supervise(self, key: str, job: Job[Any], call: partial[Any], seconds: float, long: bool) -> None:
        lasting = True
        try:
            if not self._run(job, call, seconds, long, partial(self._drop_if_abandoned, key)):
                return
        except PsddError as error:
            job.outcome, lasting = Spool(pickle.dumps(error)), not isinstance(error, BusyError)
        except (OSError, EOFError, psutil.Error):
            job.outcome = Spool(
                pickle.dumps(PsddError("The work was stopped from outside. Please try again."))
            )
            lasting = False
        except Exception:  # whatever goes wrong, nobody is left waiting
            job.outcome, lasting = Spool(pickle.dumps(RuntimeError(traceback.format_exc()))), False
        with self._lock:
            del self._jobs[key]
            cache = self._in_memory if job.outcome.size <= SMALL_BYTES else self._in_files
            if lasting and _cost(job.outcome) <= cache.maxsize:
                cache[key] = job.outcome
        job.done.set()

    def _run(
        self, job: Job[Any], call: partial[Any], seconds: float, long: bool, dropped: Callable[[], bool]
    ) -> bool:
        """Whether it ran to its end."""
        with ExitStack() as place:
            if not long:
                place.enter_context(self._small)
            if dropped():
                return False
            with self._workers.borrow(LOWEST_PRIORITY * long) as worker:
                for spent, job.progress in worker.run(call):
                    if dropped():
                        return False
                    if spent > seconds:
                        raise TooLargeError(f"This was stopped after {seconds:g} seconds of work. {ADVICE}")
                    self._workers.check_memory(worker)
                    if spent > SMALL_SECONDS:
                        place.close()
                        if spent > LARGE_SECONDS:
                            worker.give_way(LOWEST_PRIORITY)
                        elif len(self._workers.busy) > self._cores + 1:
                            worker.give_way(LOWEST_PRIORITY // 2)
                job.outcome = Spool(worker.outcome())
        return True

    def _drop_if_abandoned(self, key: str) -> bool:
        with self._lock:
            job = self._jobs[key]
            if abandoned := job.callers == 0 and time.monotonic() - job.left_at > GRACE_SECONDS:
                del self._jobs[key]
            return abandoned


def _cache(room: int) -> "TTLCache[str, Spool]":
    return TTLCache(room, CACHE_SECONDS, getsizeof=_cost)


def _cost(outcome: Spool) -> int:
    """Each entry costs more than its bytes: a key and a place in the cache, or one of few open files."""
    if outcome.size <= SMALL_BYTES:
        return outcome.size + 1_000
    return max(outcome.size, CACHE_FILE_BYTES // CACHE_FILES)
