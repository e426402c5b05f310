"""Starts the app."""

import runpy
import sys

from psdd_core.assets import APP
from psdd_core.errors import PsddError


def serve(host: str | None = None, port: int | None = None) -> None:
    """Serve until interrupted, on loopback unless `host` says otherwise. With no `port`, the first free from 8501."""
    if port is not None and not 0 < port < 2**16:
        raise PsddError(f"A port lies between 1 and 65535, but this is {port}.")
    options = {"server.address": host, "server.port": port}
    flags = [f"--{name}={value}" for name, value in options.items() if value is not None]
    sys.argv = ["streamlit", "run", str(APP / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
