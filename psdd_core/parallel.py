"""A `map` that runs on several cores or machines. Its results never depend on the number of workers."""

import multiprocessing
import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TypeVar

from psdd_core.errors import PsddError

Item = TypeVar("Item")
Result = TypeVar("Result")

_chosen: ContextVar[int | None] = ContextVar("workers", default=None)


def worker_count() -> int:
    """How many processes to use: one for each core unless `workers` chose a number, and 1 within a worker."""
    if chosen := _chosen.get():
        return chosen
    if multiprocessing.current_process().name != "MainProcess":
        return 1
    from joblib import cpu_count

    return int(cpu_count())


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], *, worthwhile: bool = True
) -> Iterator[Result]:
    """Like `map`. The function, the items and the results must pickle, and each item brings its own seed.

    Work that is too small to be `worthwhile` stays in this process, unless `workers` chose a number.
    """
    if not (worthwhile or _chosen.get()) or (count := worker_count()) == 1:
        return map(function, items)
    from joblib import Parallel, delayed

    parallel = Parallel(count, return_as="generator", initializer=end_with, initargs=(os.getpid(),))
    return _reporting_deaths(parallel(map(delayed(function), items)))


def _reporting_deaths(results: Iterator[Result]) -> Iterator[Result]:
    from joblib.externals.loky import BrokenProcessPool

    try:
        yield from results
    except BrokenProcessPool:
        raise PsddError(
            "A worker process was ended from outside, perhaps for want of memory. Try fewer workers."
        ) from None


def end_with(parent: int) -> None:
    """Called in a worker: end it as soon as the process `parent` ends, however that comes about."""
    import psutil

    def watch() -> None:
        with suppress(psutil.Error):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def workers(count: int | None = None, scheduler: str | None = None) -> Iterator[None]:
    """Inside this block, work runs on `count` processes, or on the Dask cluster at the address `scheduler`.

    >>> with workers(1):
    ...     list(parallel_map(abs, [-1, 2]))
    [1, 2]
    """
    if count is not None and count < 1:
        raise PsddError(f"At least 1 worker is needed, not {count}.")
    with ExitStack() as stack:
        if scheduler:
            # joblib takes a count of 1 to mean this process.
            count = max(2, stack.enter_context(_cluster(scheduler)))
        stack.callback(_chosen.reset, _chosen.set(count or _chosen.get()))
        yield


@contextmanager
def _cluster(address: str) -> Iterator[int]:
    """Point joblib at a Dask scheduler, and give the number of its threads."""
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise PsddError('A scheduler needs Dask: pip install "psdd-explorer[dask]".') from None
    try:
        client = Client(address, timeout=5)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise PsddError(f"No Dask scheduler answers at {address}: {error}") from None
    with client:
        if not (threads := sum(client.nthreads().values())):  # type: ignore[no-untyped-call]
            raise PsddError(f"The Dask scheduler at {address} has no workers.")
        with parallel_config(backend="dask"):
            yield threads
