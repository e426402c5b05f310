"""Starts the app."""

import os
import runpy
import socket
import sys

import psutil

from psdd_core.assets import APP
from psdd_core.errors import PsddError
from psdd_core.server.memory import SETTING, memory_limit

MOST_UPLOAD_MEGABYTES = 200
_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(host: str | None = None, port: int | None = None, memory: str | None = None) -> None:
    """Serve until interrupted: by default on loopback, at the first free port from 8501."""
    try:
        family = socket.AF_INET6 if ":" in (host or "") else socket.AF_INET
        socket.create_server((host or "127.0.0.1", port or 0), family=family).close()
    except (OSError, OverflowError, UnicodeError) as error:
        raise PsddError(f"The app cannot be served at this host and port: {error}") from None
    if memory:
        os.environ[SETTING] = memory
    # Reading a table takes many times its size, and an upload is in memory before any guard sees it.
    megabytes = min(MOST_UPLOAD_MEGABYTES, memory_limit() // 10**6 // 25)
    os.environ.setdefault("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", str(megabytes))
    sys.argv = ["streamlit", "run", str(APP / "app.py"), *flags(host, port)]
    runpy.run_module("streamlit", run_name="__main__")


def flags(host: str | None, port: int | None) -> list[str]:
    """What Streamlit is told beyond its configuration file and the environment.

    >>> flags(None, None), flags("localhost", 9000)
    ([], ['--server.address=localhost', '--server.port=9000'])
    """
    options = {"server.address": host, "server.port": port}
    if host in _EVERY_INTERFACE:
        # Without an address to print, Streamlit would ask a service on the internet for one.
        options["browser.serverAddress"] = _address_in_the_room()
    return [f"--{name}={value}" for name, value in options.items() if value]


def _address_in_the_room() -> str:
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    addresses = (
        each.address
        for name, of_interface in psutil.net_if_addrs().items()
        for each in of_interface
        if name in up and each.family == socket.AF_INET and not each.address.startswith(("127.", "169.254."))
    )
    return next(addresses, "localhost")
