"""The Explore page in a real browser: a step, a change to the new picture, and a large circuit's map.

python -m benchmarks.app
"""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from statistics import median

from playwright.sync_api import FilePayload, Page, sync_playwright

from benchmarks.server import find_chromium, serving
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import circuit_graph, visible_part
from psdd_core.drawing.layout import svg
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.files.models import model_files
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

NODES = 300
CHANGES = 10
LARGE, CIRCUITS = 200_000, 3

Measure = tuple[str, list[float]]

# From the key to the end of the paint that shows its step, for the first and last hundred steps.
_STEPS = """async (element, json) => {
    const { player } = element.getRootNode();
    if (json) player.load(JSON.parse(json), 0);
    const times = [];
    for (const key of ["ArrowRight", "ArrowLeft"]) {
        player.go(key === "ArrowRight" ? 0 : Infinity);
        for (let step = 1; step < Math.min(100, player.stops.length); step++) {
            await new Promise((done) => setTimeout(done, 20));
            const start = performance.now();
            document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
            await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
            times.push(performance.now() - start);
        }
    }
    return times;
}"""
_MARK_AS_OLD = "element => { element.getRootNode().player.walkthrough.old = true; }"
_IS_NEW = """() => [...document.querySelectorAll('[data-testid="stMain"] *')]
    .some((each) => each.shadowRoot?.player?.walkthrough && !each.shadowRoot.player.walkthrough.old)"""
_PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def timed(page: Page, act: Callable[[], object]) -> float:
    """Milliseconds from an action to the paint of the new walkthrough."""
    page.locator(".player").evaluate(_MARK_AS_OLD)
    page.wait_for_timeout(1_000)
    start = time.perf_counter()
    act()
    page.wait_for_function(_IS_NEW)
    page.evaluate(_PAINTED)
    return 1_000 * (time.perf_counter() - start)


def change(page: Page, label: str, value: str) -> float:
    box = page.get_by_label(label, exact=True)
    box.fill(value)
    return timed(page, box.blur)


def crowded_walkthrough() -> str:
    """More of a circuit than the page itself would draw, an element a step."""
    circuit = sample(EXAMPLES["phi2"].formula).circuit
    part = visible_part(circuit, limit=NODES)
    ids = [[f"{kind}{e}" for kind in "ewps"] for elements in part.values() for e in elements]
    frames = [Frame("", show=each, focus=each) for each in ids]
    return Walkthrough("", {"circuit": View("Circuit", svg(circuit_graph(circuit, part)))}, frames).json


def large_circuit(vtree: str, seed: int) -> Circuit:
    formula = "exactly(100, X1..X1000)" if vtree == "right-linear" else "atleast(1, X1..X100)"
    return sample(parse(formula), Settings(vtree=vtree, max_elements=LARGE, marginalize=0, seed=seed)).circuit


def stepping(page: Page, url: str) -> Iterator[Measure]:
    # No value comes twice, so nothing is answered from the cache.
    small, large = EXAMPLES["slides"].text, EXAMPLES["phi6"].text
    page.goto(url)
    player = page.locator(".player")
    times = [change(page, "Formula", f"(¬A ∨ F{i}) ∧ ({small})") for i in range(CHANGES)]
    yield "A changed formula, the slides' example", times
    yield f"One step, {NODES} nodes or more on screen", player.evaluate(_STEPS, crowded_walkthrough())
    paths = sampler_story(sample(EXAMPLES["paths"].formula, EXAMPLES["paths"].settings)).walkthrough
    yield "One step, Paths on a grid, with pictures and the map", player.evaluate(_STEPS, paths.json)
    page.goto(f"{url}/?variables=100&ordering=&formula=true")
    yield "A changed formula, φ6", [change(page, "Formula", f"X{40 + i} ∧ {large}") for i in range(CHANGES)]
    times = [change(page, "Prime ordering", f"X10, X27, X{60 + i}") for i in range(CHANGES)]
    yield "A changed ordering, φ6", times
    yield "One step, φ6, with the map", player.evaluate(_STEPS, None)


def mapping(page: Page, url: str, vtree: str) -> Iterator[Measure]:
    """Each circuit is uploaded while Steps is shown, so that reading its file is not timed."""
    shown, opened = [], []
    for seed in range(CIRCUITS):
        circuit = large_circuit(vtree, seed)
        page.goto(url)
        page.get_by_role("button", name="Circuit: ").click()
        page.get_by_text("Or open a .psdd").wait_for()
        files = model_files(circuit).items()
        payloads = [FilePayload(name=name, mimeType="text/plain", buffer=file) for name, file in files]
        page.locator("input[type=file]").last.set_input_files(payloads)
        page.get_by_text("The other pages use").wait_for()
        shown.append(timed(page, page.get_by_role("radio", name="Finished circuit").click))
        box = page.locator(".map canvas").bounding_box()
        assert box
        y = box["y"] + box["height"] * (0.75 if vtree == "right-linear" else 0.2)
        opened.append(timed(page, partial(page.mouse.click, box["x"] + box["width"] / 2, y)))
    size = f"{circuit.size:,} elements over {len(circuit.variables):,} variables, {vtree} vtree"
    yield f"The whole circuit on screen: {size}", shown
    yield "A click on its map, to that node drawn", opened


def main() -> None:
    print("| Action | Median | Slowest |\n|---|---|---|")
    with serving() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(120_000)
        for action, times in chain(
            stepping(page, url), mapping(page, url, "balanced"), mapping(page, url, "right-linear")
        ):
            print(f"| {action} | {median(times):.0f} ms | {max(times):.0f} ms |", flush=True)


if __name__ == "__main__":
    main()
