"""Lends out worker processes, and keeps all of them together within the server's memory limit."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.server.launcher import Launcher
from psdd_core.server.worker import ADVICE, Worker, serve_calls

LOWEST_PRIORITY = 19
"""As a Unix niceness, where 0 is the normal priority."""
MAX_CALL_BYTES = 4 * 10**9
"""The memory that one call may take, however large the machine is."""
USABLE_SHARE = 0.85
"""The share of the memory limit that may be in use. The rest allows for growth between two checks."""


class BusyError(PsddError):
    """The call was stopped because the server's memory was full. The same call may succeed later."""


class Supervisor:
    """Starts workers as they are needed, and keeps up to `max_idle` for reuse. `memory` is in bytes."""

    def __init__(self, max_idle: int, memory: int) -> None:
        self._max_idle, self._memory = max_idle, memory
        self._launcher = Launcher(serve_calls)
        self._idle: list[Worker] = []
        self.busy: list[Worker] = []
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        self._launcher.warm_up()

    @contextmanager
    def borrow(self, niceness: int = 0) -> Iterator[Worker]:
        """Lend the most recently used worker of this priority, whose caches are warm, or else a new one."""
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.alive]
            if worker := next((w for w in reversed(self._idle) if w.niceness == niceness), None):
                self._idle.remove(worker)
        worker = worker or Worker(self._launcher)
        with self._lock:
            self.busy.append(worker)
        try:
            worker.lower_priority(niceness)
            yield worker
        finally:
            self._take_back(worker, niceness)

    def check_memory(self, worker: Worker) -> None:
        """Near the memory limit, end idle workers.

        If that is not enough, and this worker is the largest of the busy ones, raise BusyError.
        """
        room = USABLE_SHARE * self._memory - psutil.Process().memory_info().rss - self._launcher.shared_bytes
        if (own := worker.own_bytes) > MAX_CALL_BYTES:
            raise TooLargeError(f"This was stopped at {MAX_CALL_BYTES / 1e9:g} GB of memory. {ADVICE}")
        with self._lock:
            others = [each.own_bytes for each in self.busy if each is not worker]
            while self._idle and own + sum(others) + sum(each.own_bytes for each in self._idle) > room:
                self._idle.pop(0).kill()
        if own + sum(others) > room and own >= max(others, default=0):
            advice = ADVICE if own > room else "Others are using much of it: try again in a moment."
            raise BusyError(f"This was stopped because the server's memory is full. {advice}")

    def close(self) -> None:
        while self._idle:
            self._idle.pop().kill()
        self._launcher.close()

    def _take_back(self, worker: Worker, niceness: int) -> None:
        """Keep the worker for reuse, unless it has grown large, lost priority or been left in mid-call."""
        # A process seldom returns memory to the system, so ending it is the way to get the memory back.
        small = worker.own_bytes < min(MAX_CALL_BYTES, self._memory) // 8
        unwanted: Worker | None = worker
        with self._lock:
            self.busy.remove(worker)
            if small and not worker.busy and worker.niceness == niceness:
                self._idle.append(worker)
                unwanted = self._idle.pop(0) if len(self._idle) > self._max_idle else None
        if unwanted:
            unwanted.kill()
