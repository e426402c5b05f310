import os
import socket

import pytest

from psdd_core.errors import PsddError
from psdd_core.parallel import parallel_map, worker_count, workers


def test_results_come_in_order_from_workers_that_start_no_more():
    with workers(2):
        items, processes, counts = zip(
            *parallel_map(lambda i: (i, os.getpid(), worker_count()), range(6)), strict=True
        )
    assert items == tuple(range(6))
    assert os.getpid() not in processes
    assert set(counts) == {1}


def test_small_work_stays_in_this_process():
    assert list(parallel_map(lambda _: os.getpid(), [0], worthwhile=False)) == [os.getpid()]


def test_no_workers_is_refused():
    with pytest.raises(PsddError, match="1 worker"), workers(0):
        pass


def test_a_scheduler_that_does_not_answer_is_named():
    pytest.importorskip("distributed")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(PsddError, match=address), workers(scheduler=address):
            pass


def test_a_scheduler_without_workers_is_refused():
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster,
        pytest.raises(PsddError, match="no workers"),
        workers(scheduler=cluster.scheduler_address),
    ):
        pass
