import os
from importlib.util import find_spec
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of published data sets, circuits and formulas, which are not ours to include."""
    if not (folder := os.environ.get("PSDD_SHARED")):
        pytest.skip("set PSDD_SHARED to the folder that holds data/, circuits/ and cnf/")
    return Path(folder).resolve()


@pytest.fixture(params=["cudd", "python"])
def backend(request, monkeypatch):
    """Runs the test on each of dd's back ends."""
    if request.param == "cudd" and not find_spec("dd.cudd"):
        pytest.skip("dd has no CUDD on this platform")
    monkeypatch.setenv("PSDD_BDD", request.param)
    return request.param


@pytest.fixture
def app_test(monkeypatch):
    """Opens a page, with a link's values, in Streamlit's own tester. It runs no JavaScript."""
    from streamlit.testing.v1 import AppTest

    # Or each one would search every installed package for components.
    monkeypatch.setattr("importlib.metadata.distributions", list)

    def open_page(page="explore", **link):
        app = AppTest.from_string(
            f"from pages.widgets.navigation import show\nshow({page!r})", default_timeout=120
        )
        app.query_params.update({name: str(value) for name, value in ({"v": 3} | link).items()})
        assert not app.run().exception, (link, app.exception[0].message)
        return app

    return open_page


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """`cli.run(*words)` gives a command's JSON, or raises its message. It works in an empty folder."""
    from tests.command_line import Terminal

    monkeypatch.chdir(tmp_path)
    return Terminal(capsys)
