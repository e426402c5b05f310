"""Long work, on a page that holds nothing else."""

import re
import sys

import psutil
from playwright.sync_api import expect

from benchmarks.server import serving
from psdd_core.assets import APP
from tests.server.test_pool import ended, until

PAGE = """
import streamlit as st
from pages.widgets import work
from tests.server.test_pool import spin

if st.toggle("Work", True):
    work.run_long("Spinning", 600, spin)
"""


def worker(app):
    """The process whose id the progress bar shows."""
    bar = app.page.get_by_test_id("stProgress")
    expect(bar).to_contain_text(re.compile(r"Spinning… \d+"))
    return psutil.Process(int(bar.inner_text().split()[-1]))


def test_work_ends_when_stopped_unwanted_abandoned_or_shut_down(new_app, tmp_path):
    (page := tmp_path / "page.py").write_text(PAGE)
    with serving([sys.executable, "-m", "streamlit", "run", page], cwd=APP) as url:
        app = new_app(url)
        app.page.goto(url)
        first = worker(app)
        app.page.get_by_test_id("stMain").get_by_role("button", name="Stop").click()
        until(lambda: ended(first))
        app.page.get_by_role("button", name="Start again").click()
        second = worker(app)
        app.page.get_by_text("Work", exact=True).click()
        until(lambda: ended(second))
        app.page.reload()
        third = worker(app)
        app.page.close()
        until(lambda: ended(third))
        app = new_app(url)
        app.page.goto(url)
        fourth = worker(app)
    until(lambda: ended(fourth))
