"""What the browser benchmarks share: a new visitor, the time until a page is painted, and a table's lines."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random
from statistics import median

from playwright.sync_api import Browser, FilePayload, Page, sync_playwright

from benchmarks.server import find_chromium
from psdd_core.circuit.mixture import Psdd
from psdd_core.files.models import model_files

Measure = tuple[str, list[float]]
"""An action, and the milliseconds that it took each time."""

HAS_NEW_DRAWING = """() => [...document.querySelectorAll('[data-testid="stMain"] *')]
    .some((each) => each.shadowRoot?.player?.walkthrough && !each.shadowRoot.player.walkthrough.old)"""
_MARK_AS_OLD = "element => { element.getRootNode().player.walkthrough.old = true; }"
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@contextmanager
def new_visitor(browser: Browser) -> Iterator[Page]:
    """A laptop's window, with an empty browser cache."""
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.set_default_timeout(120_000)
        yield context.new_page()


def until_painted(page: Page, act: Callable[[], object], condition: str) -> float:
    """Milliseconds from an action to the first paint after `condition`, in JavaScript, has become true."""
    start = time.perf_counter()
    act()
    page.wait_for_function(condition)
    page.evaluate(_PAINTED)
    return 1_000 * (time.perf_counter() - start)


def until_redrawn(page: Page, act: Callable[[], object]) -> float:
    """Milliseconds from an action to the paint of the player's new walkthrough."""
    page.locator(".player").evaluate(_MARK_AS_OLD)
    page.wait_for_timeout(1_000)
    return until_painted(page, act, HAS_NEW_DRAWING)


def retype(page: Page, label: str, value: str) -> float:
    """Milliseconds from leaving a box with this new value to the paint of the new walkthrough."""
    box = page.get_by_label(label, exact=True)
    box.fill(value)
    return until_redrawn(page, box.blur)


def open_model(page: Page, model: Psdd) -> None:
    """Upload a model's files through the header's Circuit panel."""
    page.get_by_role("button", name="Circuit:").click()
    files = model_files(model).items()
    page.locator('[class*="st-key-model-upload"] input[type=file]').set_input_files(
        [FilePayload(name=name, mimeType="application/octet-stream", buffer=file) for name, file in files]
    )


def upload_table(page: Page, content: bytes) -> None:
    page.locator(".st-key-data-train-upload input[type=file]").set_input_files(
        FilePayload(name="rows.csv", mimeType="text/csv", buffer=content)
    )


def shuffled(table: Path, seed: int) -> bytes:
    """The table with its rows in a new order, so that no cache knows it."""
    header, *lines = table.read_bytes().splitlines()
    Random(seed).shuffle(lines)
    return b"\n".join([header, *lines])


def report(action: str, times: list[float]) -> None:
    print(f"| {action} | {median(times):,.0f} ms | {max(times):,.0f} ms |", flush=True)
