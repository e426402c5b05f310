"""No command loses a file, leaves a process behind or ends in a traceback."""

import signal
import stat
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from psdd_core.errors import PsddError
from tests.command_line import saved
from tests.server.test_pool import ended, until

COMMAND = [sys.executable, "-c", "import sys; from psdd_core.cli import main; sys.exit(main())"]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and modes")


@pytest.fixture(autouse=True)
def files(cli, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    saved("A,B\n" + "1,0\n,1\n1,1\n0,1\n" * 5, "s.csv")
    saved("A | B", "f.psdd")
    cli.run("sample", "--formula", "A | B", "--train", "s.csv", "--pseudocount", 9, "--out", "m")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "query m.psdd --draw-rows 2 --out m.psdd",
        "query m.psdd --draw-rows 2 --out m.vtree",
        "query m.psdd --fill s.csv --out s.csv",
        "query m.psdd --fill s.csv --out link.csv",
        "query m.psdd --fill link.csv --out ./sub/../s.csv",
        "sample --formula-file f.psdd --out f",
        "learn learnpsdd --train s.csv --formula A|B --start m.psdd --out m",
    ],
)
def test_a_command_never_replaces_what_it_read(cli, command):
    # Windows lets only administrators make symbolic links, but anyone may make a hard link.
    link = Path("link.csv")
    (link.hardlink_to if sys.platform == "win32" else link.symlink_to)("s.csv")
    before = contents()
    with pytest.raises(PsddError, match="this command reads it"):
        cli.run(*command.split())
    assert contents() == before


@posix_only
def test_saving_keeps_a_files_mode_and_respects_read_only(cli):
    Path("m.psdd").chmod(0o600)
    cli.run("sample", "--formula", "A & B", "--out", "m")
    assert stat.S_IMODE(Path("m.psdd").stat().st_mode) == 0o600
    Path("m.vtree").chmod(0o444)
    before = contents()
    with pytest.raises(PsddError, match=r"m\.vtree: it is read-only"):
        cli.run("sample", "--formula", "A | C", "--out", "m")
    assert contents() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /dev/full")
def test_a_full_disk_under_standard_output_is_named():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "query", "m.psdd"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr) == (2, "Error: Cannot write the output: No space left on device.\n")


@pytest.fixture
def learning():
    """A command at work, and its two workers."""
    np.savetxt("wide.csv", np.random.default_rng(0).integers(2, size=(3000, 60)), "%d", ",")
    words = "learn ensemble --train wide.csv --members 5000 --seconds 600 --workers 2".split()  # noqa: SIM905
    with subprocess.Popen([*COMMAND, *words], stderr=subprocess.PIPE, text=True) as process:

        def workers():
            children = psutil.Process(process.pid).children()
            return [c for c in children if "popen_loky" in " ".join(c.cmdline()) and c.cpu_times().user > 0.4]

        try:
            until(lambda: len(workers()) == 2)
            yield process, workers()
        finally:
            process.kill()


@posix_only
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_their_command(learning, name):
    process, workers = learning
    process.send_signal(getattr(signal, name))
    until(lambda: all(map(ended, workers)))
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == {"SIGTERM": 143, "SIGKILL": -9}[name]


@posix_only
def test_a_killed_worker_gives_a_message(learning):
    process, workers = learning
    workers[0].kill()
    errors = process.communicate()[1]
    assert process.returncode == 2 and "A worker process was ended" in errors and "Traceback" not in errors
