"""Records the README's animation and the manual's screenshots from the real app, in Chromium.

python -m docs.record
"""

from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.server import find_chromium, serving
from tests.browser.driver import App

DOCS = Path(__file__).parent
SAMPLER_STEPS = 9


def tour(app: App) -> Iterator[float]:
    """Use the app. At each frame of the animation, yield the seconds for which to show the screen."""
    app.visit(app.url)
    screenshot(app).save(DOCS / "explore.png", optimize=True)
    yield 3
    for _ in range(SAMPLER_STEPS):
        app.page.keyboard.press("ArrowRight")
        yield 1
    app.click("Many circuits", "radio")
    yield 4
    app.goto("Query")
    app.example("Paths on a grid")
    yield 2
    close_street(app, "E1")
    screenshot(app).save(DOCS / "query.png", optimize=True)
    yield 2
    close_street(app, "E5")
    yield 3


def close_street(app: App, street: str) -> None:
    app.page.locator(f'[data-variable="{street}"]').first.dispatch_event("click")
    app.settle()


def screenshot(app: App) -> Image.Image:
    """The screen once tooltips and transitions have ended, in few colours so that the files stay small."""
    app.page.mouse.move(0, 0)
    app.page.wait_for_timeout(500)
    return Image.open(BytesIO(app.page.screenshot())).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)


if __name__ == "__main__":
    with sync_playwright() as playwright, serving() as url:
        app = App(playwright.chromium.launch(executable_path=find_chromium()), url)
        frames, lengths = zip(*((screenshot(app), 1000 * seconds) for seconds in tour(app)), strict=True)
    frames[0].save(DOCS / "tour.gif", save_all=True, append_images=frames[1:], duration=lengths, loop=0)
