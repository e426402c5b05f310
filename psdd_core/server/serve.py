"""Starts the app, for the `psdd-explorer` command."""

import os
import runpy
import socket
import sys

from psdd_core.assets import APP
from psdd_core.errors import PsddError
from psdd_core.server.memory import SETTING, memory_limit
from psdd_core.server.network import local_address, prevent_address_lookups
from psdd_core.server.pool import shared_pool

MAX_UPLOAD_MEGABYTES = 200
_EVERY_INTERFACE = ("0.0.0.0", "::")


def serve(host: str | None = None, port: int | None = None, memory: str | None = None) -> None:
    """Serve the app until interrupted: by default on loopback, at the first free port from 8501.

    `memory` limits the server and its workers together, and is a size such as "2GB".
    """
    try:
        family = socket.AF_INET6 if ":" in (host or "") else socket.AF_INET
        socket.create_server((host or "127.0.0.1", port or 0), family=family).close()
    except (OSError, OverflowError, UnicodeError) as error:
        raise PsddError(f"The app cannot be served at this host and port: {error}") from None
    if memory:
        os.environ[SETTING] = memory
    # Reading a table takes many times its size, and Streamlit holds an upload in memory before we see it.
    megabytes = min(MAX_UPLOAD_MEGABYTES, memory_limit() // 10**6 // 25)
    os.environ.setdefault("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", str(megabytes))
    shared_pool().warm_up()
    prevent_address_lookups()
    sys.argv = ["streamlit", "run", str(APP / "app.py"), *flags(host, port)]
    runpy.run_module("streamlit", run_name="__main__")


def flags(host: str | None, port: int | None) -> list[str]:
    """Return the options for `streamlit run` that set the host and the port.

    >>> flags(None, None), flags("localhost", 9000)
    ([], ['--server.address=localhost', '--server.port=9000'])
    """
    options = {"server.address": host, "server.port": port}
    if host in _EVERY_INTERFACE:
        # Streamlit prints this address, which is the one that other machines can use.
        options["browser.serverAddress"] = local_address()
    return [f"--{name}={value}" for name, value in options.items() if value]
