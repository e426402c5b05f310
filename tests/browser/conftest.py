import os
from contextlib import nullcontext
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from benchmarks.server import find_chromium, serving
from tests.browser.driver import App, give_up


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        if not find_chromium() and not Path(playwright.chromium.executable_path).exists():
            give_up("no Chromium: install it, run `playwright install chromium`, or set PSDD_CHROMIUM")
        yield playwright.chromium.launch(executable_path=find_chromium(), args=["--disable-gpu"])


@pytest.fixture(scope="session")
def server(browser):
    """A new server, unless PSDD_SERVER gives the address of one, such as the Windows build."""
    running = os.environ.get("PSDD_SERVER")
    with nullcontext(running) if running else serving() as url:
        yield url


@pytest.fixture
def new_app(browser, request):
    """Makes visitors who share nothing but the server."""
    apps = []

    def new(url=None, **options):
        apps.append(App(browser, url or request.getfixturevalue("server"), **options))
        return apps[-1]

    yield new
    for app in apps:
        app.page.context.close()


@pytest.fixture(scope="session")
def tab(browser, server):
    return App(browser, server)


@pytest.fixture
def app(tab):
    """A new visit in a lasting tab, which has Streamlit's scripts compiled and so loads in half the time."""
    yield tab
    tab.page.goto(f"{tab.url}/_stcore/health")
    tab.page.emulate_media(color_scheme="light")
    tab.script_errors.clear()
