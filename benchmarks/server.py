"""A real server on loopback and a real browser, for the benchmarks and the browser tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from psdd_core.assets import APP

STREAMLIT_RUN = (sys.executable, "-m", "streamlit", "run", APP / "app.py")


def find_chromium() -> str | None:
    """PSDD_CHROMIUM, or one on the PATH. Given None, Playwright uses its own."""
    usual = "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"  # the lightest first
    names = (os.environ.get("PSDD_CHROMIUM", ""), *usual)
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def serving(
    command: Sequence[str | Path] = STREAMLIT_RUN, cwd: Path | None = None, port: int = 0, **environment: str
) -> Iterator[str]:
    """Yields the address of a new server."""
    port = port or free_port()
    environment |= {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_SERVER_PORT": str(port)}
    with running(command, port, cwd, **environment):
        yield f"http://127.0.0.1:{port}"


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def running(
    command: Sequence[str | Path], port: int, cwd: Path | None = None, **environment: str
) -> Iterator[None]:
    """Starts a program, waits until it listens on this port of loopback, and ends it afterwards."""
    with subprocess.Popen(
        command, cwd=cwd, env=os.environ | environment, stdout=subprocess.DEVNULL
    ) as process:
        try:
            deadline = time.monotonic() + 120
            while not _listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start.")
                time.sleep(0.1)
            yield
        finally:
            process.terminate()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
