"""What docs/hosting.md promises of a removed upload holds on a real server."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.server import serving


def files_holding(secret, folder):
    """Count the files in `folder` that this test's server has open, and that contain the text."""
    found = 0
    for process in psutil.Process().children():
        for link in Path(f"/proc/{process.pid}/fd").iterdir():
            with suppress(OSError):
                if link.readlink().parent == folder:
                    found += secret.encode() in link.read_bytes()
    return found


def table(secret):
    rows = "".join(f"{secret}-{row:0300},{row % 2},{row % 3 % 2}\n" for row in range(5_000))
    return "ward.csv", f"patient,ill,old\n{rows}".encode()


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux lists a process's nameless files")
def test_a_replaced_or_removed_table_leaves_nothing_on_disk(new_app, tmp_path):
    with serving(TMPDIR=str(tmp_path)) as url:
        app = new_app(url).open()
        app.upload(table("first-secret"))
        assert files_holding("first-secret", tmp_path)
        app.upload(table("second-secret"))
        assert files_holding("second-secret", tmp_path) and not files_holding("first-secret", tmp_path)
        app.click("Data:")
        app.click("Remove the upload")
        assert not files_holding("second-secret", tmp_path)
