"""Uploads leave the disk when they are removed, and never fill it."""

import gc
import os
import pickle
from functools import partial
from types import SimpleNamespace

import pytest

from pages.widgets import work
from psdd_core.errors import PsddError
from psdd_core.server import launcher
from psdd_core.server.pool import Pool
from psdd_core.tables.reading import table_from_bytes
from psdd_core.workspace import on_disk as stowed
from psdd_core.workspace.on_disk import Upload
from tests.server.test_pool import identify, until, wait_for


def large_table(secret):
    rows = "".join(f"{secret}-{row:060},{row % 2}\n" for row in range(20_000))
    return f"patient,ill\n{rows}".encode()


def files_holding(secret):
    """This process's deleted but open files that contain the text."""
    if not os.path.isdir("/proc/self/fd"):  # noqa: PTH112
        pytest.skip("Only Linux lists a process's nameless files")
    found = 0
    for entry in os.scandir("/proc/self/fd"):
        try:
            if os.readlink(entry).endswith("(deleted)"):  # noqa: PTH115
                found += secret.encode() in os.pread(int(entry.name), 2**23, 0)
        except OSError:
            pass
    return found


@pytest.fixture
def session(monkeypatch):
    """One visitor's session state, and a pool of its own."""
    state = {}
    monkeypatch.setattr(launcher, "sys", SimpleNamespace(modules={}))
    monkeypatch.setattr(work, "_POOL", pool := Pool(1))
    monkeypatch.setattr("streamlit.session_state", state)
    yield state
    pool.close()


def upload_and_use(secret):
    with work.uncached():
        upload = Upload(work.run(table_from_bytes, large_table(secret), "ward.csv"))
    work.keep_only([upload])
    work.run(pickle.dumps, upload)  # A result that holds the whole table.
    assert files_holding(secret) == 2
    return upload


def test_an_upload_and_its_results_go_when_it_is_replaced_or_removed(session):
    before_any_upload = work.run(identify)
    first = upload_and_use("first-secret")
    upload_and_use("second-secret")
    assert files_holding("first-secret") == 0
    with pytest.raises(PsddError, match="removed"):
        first.load()
    work.keep_only([])
    assert files_holding("second-secret") == 0
    assert work.run(identify) == before_any_upload


def test_an_upload_and_its_results_go_with_the_session(session):
    upload_and_use("third-secret")
    session.clear()
    gc.collect()
    until(lambda: files_holding("third-secret") == 0)


def test_a_result_that_arrives_after_its_upload_has_gone_is_not_cached(session, tmp_path):
    call = partial(wait_for, tmp_path / "go")
    with work._POOL.submit(call, 60, uploads=["table"]) as job:
        work._POOL.forget("table")
        (tmp_path / "go").touch()
        first = job.result()
    assert work.run(call.func, *call.args) != first


def test_all_uploads_together_stay_within_the_limit_on_disk(monkeypatch):
    table = table_from_bytes(large_table("row"), "ward.csv")
    first = Upload(table)
    monkeypatch.setattr(stowed, "MAX_DISK_BYTES", int(2.5 * first.size))
    second = Upload(table)
    with pytest.raises(PsddError, match="no room"):
        Upload(table)
    first.discard()
    assert Upload(table).load().digest == second.digest
