"""The Explore page in a real browser: one step, and a change to the new picture.

python -m benchmarks.app
"""

import time
from collections.abc import Iterator
from itertools import count
from statistics import median

from playwright.sync_api import Page, sync_playwright

from benchmarks.server import find_chromium, serving
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.story import sampler_story

NODES = 300
CHANGES = 10

# From the key to the end of the paint that shows its step, for the first and last hundred steps.
_STEPS = """async (element, json) => {
    const { player } = element.getRootNode();
    if (json) player.load(JSON.parse(json), 0);
    const times = [];
    for (const key of ["ArrowRight", "ArrowLeft"]) {
        player.go(key === "ArrowRight" ? 0 : Infinity);
        for (let step = 0; step < 100; step++) {
            await new Promise((done) => setTimeout(done, 20));
            const start = performance.now();
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            times.push(performance.now() - start);
        }
    }
    return times;
}"""
_LOADED = "element => element.getRootNode().player.walkthrough.frames[1].text"
_REDRAWN = """async (element, old) => {
    const { player } = element.getRootNode();
    while (player.walkthrough.frames[1].text === old) await new Promise(requestAnimationFrame);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
}"""


def crowded_walkthrough() -> str:
    """A circuit drawn whole, with at least NODES nodes. The page itself would fold one so large."""
    for seed in count():
        run = sample(EXAMPLES["phi1"].formula, Settings(seed=seed))
        walkthrough = sampler_story(run).walkthrough
        if walkthrough.views["circuit"].svg.count('class="node') >= NODES:
            break
    return walkthrough.json


def change(page: Page, label: str, value: str) -> float:
    """Milliseconds from committing a value to the painted picture. The value must change the first step."""
    player, box = page.locator(".player"), page.get_by_label(label, exact=True)
    old = player.evaluate(_LOADED)
    box.fill(value)
    page.wait_for_timeout(1_000)
    start = time.perf_counter()
    box.blur()
    player.evaluate(_REDRAWN, old)
    return 1_000 * (time.perf_counter() - start)


def measure(page: Page, url: str) -> Iterator[tuple[str, list[float], int]]:
    # No value comes twice, so nothing is answered from the cache.
    small, large = EXAMPLES["slides"].text, EXAMPLES["phi6"].text
    page.goto(url)
    times = [change(page, "Formula", f"(¬A ∨ F{i}) ∧ ({small})") for i in range(CHANGES)]
    yield "A changed formula, the slides' example", times, 1_000
    steps = page.locator(".player").evaluate(_STEPS, crowded_walkthrough())
    yield f"One step, {NODES} nodes or more on screen", steps, 50
    page.goto(f"{url}/?variables=100&ordering=&formula=true")
    yield (
        "A changed formula, φ6",
        [change(page, "Formula", f"X{40 + i} ∧ {large}") for i in range(CHANGES)],
        1_000,
    )
    times = [change(page, "Prime ordering", f"X10, X27, X{60 + i}") for i in range(CHANGES)]
    yield "A changed ordering, φ6", times, 1_000
    yield "One step, φ6", page.locator(".player").evaluate(_STEPS, None), 50


def main() -> None:
    print("| Action | Median | Slowest | Target |\n|---|---|---|---|")
    with serving() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for action, times, target in measure(browser.new_page(viewport={"width": 1366, "height": 768}), url):
            print(f"| {action} | {median(times):.0f} ms | {max(times):.0f} ms | under {target:,} ms |")


if __name__ == "__main__":
    main()
