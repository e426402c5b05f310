import os
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from psdd_core.errors import PsddError, TooLargeError
from psdd_core.logic.syntax.parser import FormulaError, parse
from psdd_core.parallel import worker_count
from psdd_core.server import launcher, supervisor
from psdd_core.server import pool as pools
from psdd_core.server.pool import Pool, fingerprint


def identify(tag=None):
    return os.getpid(), time.monotonic_ns()


def spin(progress, hoard=0):
    """Never ends, and says who it is."""
    held = b"x" * hoard
    progress(0.5, str(os.getpid()))
    while True:
        len(held)


def wait_for(path, progress):
    progress(0.5, str(os.getpid()))
    until(Path(path).exists)
    return identify()


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def process_of(job):
    until(lambda: job.progress[0] == 0.5)
    return psutil.Process(int(job.progress[1]))


def ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def run(pool, function, *args, seconds=60, **kwargs):
    with pool.submit(partial(function, *args, **kwargs), seconds) as job:
        return job.result()


@pytest.fixture(params=["forked", "spawned"])
def either_start(request, monkeypatch):
    monkeypatch.setattr(launcher, "FORKS", launcher.FORKS and request.param == "forked")


@pytest.fixture
def new_pool(monkeypatch):
    monkeypatch.setattr(pools, "GRACE_SECONDS", 0.0)
    # A worker imports what its server has, and this process has everything.
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(modules={}))
    made = []
    yield lambda *args, **options: made.append(Pool(*args, **options)) or made[-1]
    for pool in made:
        pool.close()


def test_results_are_made_elsewhere_once_and_copied(new_pool, either_start):
    pool = new_pool(1)
    first = run(pool, identify, "a")
    assert first[0] != os.getpid()
    assert run(pool, identify, "a") == first
    other = run(pool, identify, "b")
    assert other[0] == first[0] and other != first
    run(pool, sorted, "ba").clear()
    assert run(pool, sorted, "ba") == ["a", "b"]
    assert run(pool, worker_count) == 1


def test_errors_come_back_as_themselves(new_pool):
    pool = new_pool(1)
    with pytest.raises(FormulaError, match="column 9"):
        run(pool, parse, "A & (B |")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        run(pool, divmod, 1, 0)


@pytest.mark.parametrize(
    ("seconds", "hoard", "message"), [(0.2, 0, "0.2 seconds"), (60, 2**28, "0.2 GB")], ids=["time", "memory"]
)
def test_a_call_past_a_limit_is_refused_and_the_next_is_served(
    new_pool, monkeypatch, seconds, hoard, message
):
    monkeypatch.setattr(supervisor, "MAX_CALL_BYTES", 2 * 10**8)
    pool = new_pool(1)
    before, _ = run(pool, identify)
    with pytest.raises(TooLargeError, match=message):
        run(pool, spin, hoard=hoard, seconds=seconds)
    until(lambda: not psutil.pid_exists(before))
    with pool.submit(partial(spin, hoard=hoard), seconds) as again:
        assert again.done.is_set()
    assert run(pool, abs, -1) == 1


def test_a_runaway_gives_way_to_others_and_stops_when_abandoned(new_pool, monkeypatch):
    monkeypatch.setattr(pools, "LARGE_SECONDS", 0.1)
    pool = new_pool(2)
    with pool.submit(partial(spin), 600) as job:
        process = process_of(job)
        until(lambda: process.nice() != psutil.Process().nice() or psutil.Process().nice() >= 15)
        assert run(pool, abs, -1) == 1
        assert not job.done.is_set()
    until(lambda: ended(process))


def test_small_work_is_served_while_many_large_calls_run(new_pool):
    pool = new_pool(1)
    with ExitStack() as stack:
        large = [stack.enter_context(pool.submit(partial(spin, hoard=n), 600)) for n in range(6)]
        assert run(pool, abs, -1) == 1
        assert not any(job.done.is_set() for job in large)


def test_the_largest_call_is_stopped_when_all_together_fill_the_memory(new_pool):
    run(probe := new_pool(1), abs, 0)
    taken = psutil.Process().memory_info().rss + probe._workers._launcher.shared_bytes
    pool = new_pool(1, memory=int((taken + 500e6) / supervisor.USABLE_SHARE))
    with pool.submit(partial(spin, hoard=350 * 10**6), 600) as larger:
        process_of(larger)
        with pool.submit(partial(spin, hoard=200 * 10**6), 600) as smaller:
            with pytest.raises(PsddError, match="memory is full"):
                larger.result()
            assert not smaller.done.is_set()
    with pool.submit(partial(spin, hoard=350 * 10**6), 600) as again:
        assert not again.done.is_set()


def test_a_killed_worker_is_replaced_and_its_call_can_be_tried_again(new_pool, tmp_path, either_start):
    pool = new_pool(1)
    with pool.submit(partial(wait_for, tmp_path / "go"), 60) as job:
        process_of(job).kill()
        with pytest.raises(PsddError, match="try again"):
            job.result()
    (tmp_path / "go").touch()
    idle = psutil.Process(run(pool, wait_for, tmp_path / "go")[0])
    idle.kill()
    until(lambda: ended(idle))
    assert run(pool, abs, -1) == 1


def test_equal_calls_share_a_job_and_long_ones_queue(new_pool, tmp_path):
    pool = new_pool(1)
    call, marker = partial(wait_for, tmp_path / "go"), tmp_path / "abandoned"
    submit = partial(pool.submit, seconds=60, long=True)
    with submit(call) as first:
        with submit(call) as second, submit(partial(marker.touch)) as queued:
            assert second is first
            process_of(first)
            assert queued.progress == (0.0, "Waiting for a free worker")
        (tmp_path / "go").touch()
        first.result()
    with submit(partial(identify)) as last:
        last.result()
    assert not marker.exists()


def test_the_cache_forgets_the_oldest(new_pool, monkeypatch):
    monkeypatch.setattr(pools, "CACHE_BYTES", 4_000)
    pool = new_pool(1)
    results = [run(pool, identify, tag) for tag in range(10)]
    assert run(pool, identify, 9) == results[9]
    assert run(pool, identify, 0) != results[0]
    assert run(pool, os.urandom, 5_000) != run(pool, os.urandom, 5_000)
    assert run(pool, os.urandom, 2**21) == run(pool, os.urandom, 2**21)


def test_fingerprints_depend_on_values_alone():
    one, twin = "x" * 20, "".join(["x"] * 20)
    assert fingerprint(partial(max, one, one)) == fingerprint(partial(max, one, twin))
    assert fingerprint(partial(max, one, one)) != fingerprint(partial(min, one, one))
