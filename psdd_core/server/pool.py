"""Runs function calls in worker processes, with a queue and a cache.

Equal calls share one job. A job runs only while some caller waits for it.
"""

import hashlib
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import SimpleNamespace
from typing import Any, Generic, NamedTuple, TypeVar

import psutil
from cachetools import TTLCache
from joblib import cpu_count

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.files.spool import SMALL_BYTES, Spool
from psdd_core.server.memory import give_back_freed_memory, memory_limit
from psdd_core.server.supervisor import LOWEST_PRIORITY, BusyError, Supervisor
from psdd_core.server.worker import ADVICE

T = TypeVar("T")

SMALL_SECONDS = 0.1
"""After this much processor time, an interactive call lets the next call in the queue start."""
LARGE_SECONDS = 1.5
"""After this much processor time, a call gets the lowest priority."""
MAX_INTERACTIVE_CALLS = 64
GRACE_SECONDS = 1.0
"""How long a job runs on after its last caller has left, so that a page that reruns can join it again."""
CACHE_SECONDS = 3600
CACHE_BYTES, CACHE_FILE_BYTES = 32 * 2**20, 2**30
"""Small results are cached in memory and large ones in files, so a large table evicts no drawings."""
CACHE_FILES = 100


class _Fingerprinter(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """A value that has a `content_key` is represented by that hash, which spares reading it."""
        return (str, (value.content_key,)) if hasattr(value, "content_key") else NotImplemented


def fingerprint(call: partial[T]) -> str:
    """Return a hash of the function and its arguments, which is the same for equal calls."""
    digest = hashlib.sha256()
    pickler = _Fingerprinter(SimpleNamespace(write=digest.update), protocol=4)
    pickler.fast = True  # Otherwise the pickle depends on whether two equal arguments are one object.
    pickler.dump(call)
    return digest.hexdigest()


@dataclass
class Job(Generic[T]):
    """One call, shared by all the callers who ask for it while it runs."""

    uploads: frozenset[str] = frozenset()
    """The keys of the uploads that the result may have been computed from."""
    cacheable: bool = True
    done: threading.Event = field(default_factory=threading.Event)
    progress: tuple[float, str] = (0.0, "Waiting for a free worker")
    """The fraction done, and a message."""
    outcome: Spool = field(init=False)
    """The call's result, or the exception that it raised."""
    callers: int = 0
    left_at: float = 0.0
    """When a caller last left, by `time.monotonic`."""

    def result(self) -> T:
        """Wait for the call to end, and return a copy of its result or raise its exception."""
        self.done.wait()
        value: T | Exception = self.outcome.load()
        if isinstance(value, Exception):
            raise value
        return value


class _CacheEntry(NamedTuple):
    outcome: Spool
    uploads: frozenset[str]


class Pool:
    """Runs each call in a worker process.

    About one interactive call for each core starts at a time. A call that turns out to be slow stops counting
    towards that number, so quick calls never wait behind slow ones. Calls that are known to be long, such as
    learners, have their own queue and the lowest priority.
    """

    def __init__(self, cores: int | None = None, memory: int | None = None) -> None:
        give_back_freed_memory()
        self._cores = cores or min(cpu_count(), 8)
        self._workers = Supervisor(self._cores + 2, memory or memory_limit())
        self._slots = threading.Semaphore(self._cores + 1)
        self._interactive = ThreadPoolExecutor(MAX_INTERACTIVE_CALLS, "psdd-interactive")
        self._long = ThreadPoolExecutor(self._cores, "psdd-long")
        self._jobs: dict[str, Job[Any]] = {}
        self._in_memory, self._in_files = _cache(CACHE_BYTES), _cache(CACHE_FILE_BYTES)
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Prepare for the first call in the background. Calling this again costs nothing."""
        self._workers.warm_up()

    @contextmanager
    def submit(
        self,
        call: partial[T],
        seconds: float,
        long: bool = False,
        uploads: Collection[str] = (),
        cache: bool = True,
    ) -> Iterator[Job[T]]:
        """Start a call, or join an equal one. The call is stopped once every caller has left the block.

        Args:
            call: A function with its arguments, all of which must pickle. If the function has a parameter
                named `progress`, it is given a callback that sets `Job.progress`.
            seconds: The processor time after which the call is stopped with a TooLargeError.
            long: Whether the call goes in the queue for long work.
            uploads: Keys for the uploads that the arguments may come from. See `forget`.
            cache: Whether the result may be cached.
        """
        key = fingerprint(call)
        with self._lock:
            job = self._jobs.get(key) or Job(frozenset(uploads), cache)
            if cached := self._in_memory.get(key) or self._in_files.get(key):
                job.outcome = cached.outcome
                job.done.set()
            elif key not in self._jobs:
                queue = self._long if long else self._interactive
                queue.submit(self._complete, key, job, call, seconds, long)
                self._jobs[key] = job
            job.callers += 1
        try:
            yield job
        finally:
            with self._lock:
                job.callers -= 1
                job.left_at = time.monotonic()

    def forget(self, upload: str) -> None:
        """Delete the cached results of calls that were submitted with this upload's key.

        The results of such calls that are still running will not be cached.
        """
        with self._lock:
            for cache in self._in_memory, self._in_files:
                cache.expire()
                for key in [key for key, entry in cache.items() if upload in entry.uploads]:
                    cache.pop(key, None)
            for job in self._jobs.values():
                if upload in job.uploads:
                    job.cacheable = False

    def close(self) -> None:
        """Wait for the running jobs, then end the workers."""
        self._interactive.shutdown()
        self._long.shutdown()
        self._workers.close()

    def _complete(self, key: str, job: Job[Any], call: partial[Any], seconds: float, long: bool) -> None:
        """Run the job in this thread, and publish its outcome. A temporary failure is not cached."""
        try:
            if not self._run(job, call, seconds, long, partial(self._drop_if_abandoned, key)):
                return
        except BusyError as error:
            job.outcome, job.cacheable = Spool(pickle.dumps(error)), False
        except PsddError as error:
            job.outcome = Spool(pickle.dumps(error))
        except (OSError, EOFError, psutil.Error):
            killed = PsddError("The work was stopped from outside. Please try again.")
            job.outcome, job.cacheable = Spool(pickle.dumps(killed)), False
        except Exception:  # Whatever goes wrong, no caller is left waiting.
            job.outcome, job.cacheable = Spool(pickle.dumps(RuntimeError(traceback.format_exc()))), False
        with self._lock:
            del self._jobs[key]
            entry = _CacheEntry(job.outcome, job.uploads)
            cache = self._in_memory if job.outcome.size <= SMALL_BYTES else self._in_files
            if job.cacheable and _cost(entry) <= cache.maxsize:
                cache[key] = entry
        job.done.set()

    def _run(
        self, job: Job[Any], call: partial[Any], seconds: float, long: bool, abandoned: Callable[[], bool]
    ) -> bool:
        """Run the call in a worker, watching its time and memory. Return False if all callers left first."""
        with ExitStack() as slot:
            if not long:
                slot.enter_context(self._slots)
            if abandoned():
                return False
            with self._workers.borrow(LOWEST_PRIORITY if long else 0) as worker:
                for spent, job.progress in worker.run(call):
                    if abandoned():
                        return False
                    if spent > seconds:
                        raise TooLargeError(f"This was stopped after {seconds:g} seconds of work. {ADVICE}")
                    self._workers.check_memory(worker)
                    if spent > SMALL_SECONDS:
                        slot.close()
                        if spent > LARGE_SECONDS:
                            worker.lower_priority(LOWEST_PRIORITY)
                        elif len(self._workers.busy) > self._cores + 1:
                            worker.lower_priority(LOWEST_PRIORITY // 2)
                job.outcome = Spool(worker.outcome())
        return True

    def _drop_if_abandoned(self, key: str) -> bool:
        with self._lock:
            job = self._jobs[key]
            abandoned = job.callers == 0 and time.monotonic() - job.left_at > GRACE_SECONDS
            if abandoned:
                del self._jobs[key]
            return abandoned


@lru_cache(maxsize=1)
def shared_pool() -> Pool:
    """The pool that all the visitors of this server share."""
    return Pool()


def _cache(max_bytes: int) -> "TTLCache[str, _CacheEntry]":
    return TTLCache(max_bytes, CACHE_SECONDS, getsizeof=_cost)


def _cost(entry: _CacheEntry) -> int:
    """An entry's size in the cache. A file has a least size, so that at most CACHE_FILES are open."""
    if entry.outcome.size <= SMALL_BYTES:
        return entry.outcome.size + 1_000  # The key and the cache's own records take memory too.
    return max(entry.outcome.size, CACHE_FILE_BYTES // CACHE_FILES)
