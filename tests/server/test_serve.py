import importlib
import socket
import tomllib
from unittest.mock import MagicMock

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


def test_a_websocket_from_another_origin_makes_streamlit_contact_no_host(monkeypatch):
    from streamlit import net_util
    from streamlit.web.server.server_util import is_url_from_allowed_origins

    # Nothing here reaches a network: sockets, HTTP requests and the server itself are mocks.
    sockets, requests = MagicMock(), MagicMock()
    monkeypatch.setattr("socket.socket", sockets)
    monkeypatch.setattr("socket.create_server", MagicMock())
    monkeypatch.setattr("requests.get", requests)
    monkeypatch.setattr("runpy.run_module", MagicMock())
    monkeypatch.setattr("psdd_core.server.serve.shared_pool", MagicMock())
    monkeypatch.setattr("sys.argv", [])
    monkeypatch.setenv("STREAMLIT_SERVER_MAX_UPLOAD_SIZE", "200")

    def start_afresh():
        importlib.reload(net_util)
        sockets.reset_mock()
        requests.reset_mock()

    start_afresh()
    requests.return_value.text = "192.0.2.1"
    assert not is_url_from_allowed_origins("https://other.example")
    assert sockets.called and requests.called, "Streamlit no longer needs server/network.py"
    start_afresh()
    serve()
    assert not is_url_from_allowed_origins("https://other.example")
    assert is_url_from_allowed_origins("http://localhost:8501")
    assert not sockets.called and not requests.called
