"""Records the README's animation and the manual's screenshot from the real app, in Chromium.

python -m docs.record
"""

from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

from benchmarks.server import find_chromium, serving
from tests.browser.driver import App

DOCS = Path(__file__).parent


def tour(app):
    """Yields the seconds for which to show the screen as it is."""

    def example(title):
        app.click("Examples")
        app.click(title, "menuitem")

    def step():
        app.page.keyboard.press("ArrowRight")
        app.page.wait_for_timeout(100)

    app.open()
    yield 2
    for _ in range(13):
        step()
        yield 0.6
    example("The Titanic")
    while not app.page.locator(".view", has_text="What each way gives").is_visible():
        step()
    yield 4
    example("Paths on a grid")
    app.click("Finished circuit", "radio")
    app.page.screenshot(path=DOCS / "explore.png")
    yield 3
    app.goto("Query")
    yield 2
    for street in "E1", "E5":
        app.page.locator(f'[data-variable="{street}"]').first.dispatch_event("click")
        app.settle()
        yield 2


with sync_playwright() as playwright, serving() as url:
    app, frames, lengths = App(playwright.chromium.launch(executable_path=find_chromium()), url), [], []
    for seconds in tour(app):
        app.page.mouse.move(0, 0)
        app.page.wait_for_timeout(500)
        frames.append(Image.open(BytesIO(app.page.screenshot())).convert("RGB").quantize(128))
        lengths.append(1000 * seconds)
frames[0].save(DOCS / "tour.gif", save_all=True, append_images=frames[1:], duration=lengths, loop=0)
