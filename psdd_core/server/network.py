"""Keeps Streamlit from contacting other hosts.

When a page from another origin opens a WebSocket to the app, Streamlit checks whether that origin is this
machine under another address. To learn those addresses, it opens a socket towards a public name server and
asks a web service. No option turns that off without also allowing every origin.
"""

import socket
from importlib import import_module
from typing import Any

import psutil


def prevent_address_lookups() -> None:
    """Replace Streamlit's two look-ups with answers that need no network."""
    # Streamlit is imported by name, and only here, so that the rest of psdd_core loads without it.
    net_util: Any = import_module("streamlit.net_util")
    net_util.get_internal_ip = local_address
    net_util.get_external_ip = lambda: None


def local_address() -> str:
    """Return this machine's IPv4 address on its local network, or "localhost" if it is on none."""
    active = {name for name, status in psutil.net_if_stats().items() if status.isup}
    for interface, addresses in psutil.net_if_addrs().items():
        for entry in addresses:
            loopback_or_unassigned = entry.address.startswith(("127.", "169.254."))
            if interface in active and entry.family == socket.AF_INET and not loopback_or_unassigned:
                return entry.address
    return "localhost"
