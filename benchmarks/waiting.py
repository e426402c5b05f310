"""How long a visitor waits in a real browser, beside the floor: the same wait in a one-line Streamlit app.

    python -m benchmarks.waiting [FOLDER] [--runs 3] [--streamlit-run]

Each run starts both servers afresh, one after the other and with the same Streamlit settings. The first
visitor arrives as soon as the port is open, and every visitor has an empty browser cache. No formula or table
comes twice, so the app's cache answers no change. FOLDER holds tables/titanic.train.csv, which is left out
without it. The app is started as `psdd-explorer` starts it, or else with `streamlit run`.
"""

import argparse
import re
import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import pandas as pd
from playwright.sync_api import Browser, Page

from benchmarks import timing
from benchmarks.server import STREAMLIT_RUN, serving
from benchmarks.timing import HAS_NEW_DRAWING, Measure, new_visitor, until_painted
from psdd_core.assets import APP
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.workspace.links.link import link_fields
from psdd_core.workspace.workspace import Workspace

CHANGES = 3
"""How often each formula is changed in one run."""
STARTED, FIRST, LATER = (
    "From the command to the first drawing",
    "The first visitor's first drawing",
    "A later visitor's",
)
SMALL, LARGE = "A changed formula of six variables", "A changed formula, φ6"

_PSDD_EXPLORER = sys.executable, "-c", "from psdd_core.cli import main; raise SystemExit(main())"
_FLOOR_APP = 'import streamlit as st; st.text(st.text_area("Formula", "ready"))'
_SHOWS_TEXT = """() => document.querySelector('[data-testid="stText"]')?.textContent === '{}'"""
_HAS_TITANIC_BARS = """() => [...document.querySelectorAll('[data-testid="stMain"] *')].some(
    (each) => each.shadowRoot?.querySelector('.answers:not([aria-busy=true]) [aria-label=survived]'))"""


def arrivals(browser: Browser, first: Page, url: str, started: float, drawn: str) -> Iterator[Measure]:
    """`started` is when the server's command was given, and `drawn` tests whether the page is drawn."""
    wait = until_painted(first, partial(first.goto, url, wait_until="commit"), drawn)
    yield STARTED, [1_000 * (time.perf_counter() - started)]
    yield FIRST, [wait]
    first.wait_for_timeout(500)
    with new_visitor(browser) as later:
        yield LATER, [until_painted(later, partial(later.goto, url, wait_until="commit"), drawn)]


def floor_waits(browser: Browser) -> Iterator[Measure]:
    with TemporaryDirectory() as folder, new_visitor(browser) as page:
        shutil.copytree(APP / ".streamlit", Path(folder, ".streamlit"))
        (script := Path(folder, "floor.py")).write_text(_FLOOR_APP)
        started = time.perf_counter()
        with serving((*STREAMLIT_RUN[:-1], script), Path(folder)) as url:
            yield from arrivals(browser, page, url, started, _SHOWS_TEXT.format("ready"))
            box, times = page.get_by_label("Formula", exact=True), []
            for change in range(CHANGES):
                box.fill(f"A{change}")
                page.wait_for_timeout(1_000)
                times.append(until_painted(page, box.blur, _SHOWS_TEXT.format(f"A{change}")))
            yield from ((SMALL, times), (LARGE, times))


def app_waits(browser: Browser, streamlit_run: bool, titanic: Path | None, seed: int) -> Iterator[Measure]:
    small, large = EXAMPLES["slides"], EXAMPLES["phi6"]
    with new_visitor(browser) as page:
        started = time.perf_counter()
        with serving(STREAMLIT_RUN if streamlit_run else _PSDD_EXPLORER) as url:
            yield from arrivals(browser, page, url, started, HAS_NEW_DRAWING)
            retype = partial(timing.retype, page, "Formula")
            page.goto(f"{url}/?{urlencode({'v': '3'} | link_fields(Workspace().with_example(small)))}")
            yield SMALL, [retype(f"(¬A ∨ F{i}) ∧ ({small.text})") for i in range(CHANGES)]
            page.goto(f"{url}/?v=3&variables=100&ordering=&formula=true")
            yield LARGE, [retype(f"X{40 + i} ∧ {large.text}") for i in range(CHANGES)]
            if titanic:
                yield "titanic, from upload to true bars", [upload_to_bars(page, url, titanic, seed)]


def upload_to_bars(page: Page, url: str, titanic: Path, seed: int) -> float:
    """The bars count as true if they give a woman's chance of surviving within 0.03 of the table's."""
    page.goto(f"{url}/query")
    page.locator(".worlds li").first.wait_for()
    upload = partial(timing.upload_table, page, timing.shuffled(titanic, seed))
    wait = until_painted(page, upload, _HAS_TITANIC_BARS)

    page.get_by_role("group", name="sex", exact=True).get_by_text("female").click()
    page.locator(".answers:not([aria-busy=true]) .chip").first.wait_for()
    bars = page.get_by_role("group", name="survived", exact=True).get_by_role("button")
    shown = float(bars.filter(has=page.get_by_text(re.compile("^(1|true)$"))).locator("b").inner_text())
    frequency = pd.read_csv(titanic).query("sex == 'female'").survived.mean()
    assert abs(shown - frequency) <= 0.03, f"The bar shows {shown}, but the table has {frequency:.3f}."
    return wait


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--streamlit-run", action="store_true")
    given = parser.parse_args()
    titanic = given.folder and given.folder / "tables" / "titanic.train.csv"
    floor: dict[str, list[float]] = defaultdict(list)
    ours: dict[str, list[float]] = defaultdict(list)
    with timing.chromium() as browser:
        for run in range(given.runs):
            for action, times in floor_waits(browser):
                floor[action] += times
            for action, times in app_waits(browser, given.streamlit_run, titanic, run):
                ours[action] += times
    print("| Action | Median | Slowest | The floor's median | Times the floor |\n|---|--:|--:|--:|--:|")
    for action, times in ours.items():
        beside = "|"
        if action in floor:
            beside = f"{median(floor[action]) / 1_000:.2f} s | {median(times) / median(floor[action]):.1f}"
        print(f"| {action} | {median(times) / 1_000:.2f} s | {max(times) / 1_000:.2f} s | {beside} |")


if __name__ == "__main__":
    main()
