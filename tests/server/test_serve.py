import socket
import tomllib

import pytest

from psdd_core.assets import APP
from psdd_core.errors import PsddError
from psdd_core.server.serve import flags, serve


def test_the_defaults_are_loopback_and_no_statistics():
    config = tomllib.loads((APP / ".streamlit" / "config.toml").read_text())
    assert config["server"]["address"] == "127.0.0.1"
    assert config["browser"]["gatherUsageStats"] is False


def test_opening_to_a_room_names_an_address_so_that_none_is_looked_up():
    assert any(flag.startswith("--browser.serverAddress=") for flag in flags("0.0.0.0", None))


def test_a_port_that_cannot_be_used_is_the_users_mistake():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for port in (taken.getsockname()[1], 70_000, -1):
            with pytest.raises(PsddError, match="cannot be served"):
                serve("127.0.0.1", port)
