"""All of a server's workers, within one limit on memory."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.server.launcher import Launcher
from psdd_core.server.worker import ADVICE, Worker, serve_calls

LOWEST_PRIORITY = 19
MOST_BYTES = 4 * 10**9
"""For one call, however large the machine."""
USABLE_SHARE = 0.85
"""The rest is for what a worker takes between two looks."""


class BusyError(PsddError):
    """The call was stopped for the sake of others, and may well succeed later."""


class WorkerSet:
    def __init__(self, most_idle: int, memory: int) -> None:
        self._most_idle, self._memory = most_idle, memory
        self._launcher = Launcher(serve_calls)
        self._idle: list[Worker] = []
        self.busy: list[Worker] = []
        self._lock = threading.Lock()

    @contextmanager
    def borrow(self, niceness: int = 0) -> Iterator[Worker]:
        """The worker of this priority that was used last, whose caches are warm, or else a new one."""
        with self._lock:
            self._idle = [worker for worker in self._idle if worker.alive]
            if worker := next((w for w in reversed(self._idle) if w.niceness == niceness), None):
                self._idle.remove(worker)
        worker = worker or Worker(self._launcher)
        with self._lock:
            self.busy.append(worker)
        try:
            worker.give_way(niceness)
            yield worker
        finally:
            # Memory once taken is seldom given back.
            lean = worker.own_bytes < min(MOST_BYTES, self._memory) // 8
            with self._lock:
                self.busy.remove(worker)
                reusable = lean and not worker.busy and worker.niceness == niceness
                self._idle += [worker] * reusable
                surplus = self._idle.pop(0) if len(self._idle) > self._most_idle else None
            if unwanted := surplus if reusable else worker:
                unwanted.kill()

    def check_memory(self, worker: Worker) -> None:
        """Once all of them together near the limit, idle workers go first, and then the largest call."""
        room = USABLE_SHARE * self._memory - psutil.Process().memory_info().rss - self._launcher.shared_bytes
        if (own := worker.own_bytes) > MOST_BYTES:
            raise TooLargeError(f"This was stopped at {MOST_BYTES / 1e9:g} GB of memory. {ADVICE}")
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
