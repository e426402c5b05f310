"""The Explore page in a real browser: a step, a changed ordering, and a large circuit's map.

python -m benchmarks.app [--runs 3]

Each map is timed on that many circuits.
"""

import argparse
from collections.abc import Iterator
from functools import partial
from itertools import chain
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.server import serving
from benchmarks.timing import Measure, chromium, new_visitor, open_model, report, retype, until_redrawn
from psdd_core.circuit.circuit import Circuit
from psdd_core.drawing.circuit import circuit_graph, visible_part
from psdd_core.drawing.layout import svg
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.logic.syntax.parser import parse
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.walkthrough import Frame, View, Walkthrough

NODES = 300
CHANGES = 10
LARGE = 200_000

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
    page.goto(url)
    player = page.locator(".player")
    yield f"One step, {NODES} nodes or more on screen", player.evaluate(_STEPS, crowded_walkthrough())
    paths = sampler_story(sample(EXAMPLES["paths"].formula, EXAMPLES["paths"].settings)).walkthrough
    yield "One step, Paths on a grid, with pictures and the map", player.evaluate(_STEPS, paths.json)
    link = {"v": 3, "variables": 100, "ordering": "", "formula": EXAMPLES["phi6"].text}
    page.goto(f"{url}/?{urlencode(link)}")
    # No ordering comes twice, so nothing is answered from the cache.
    times = [retype(page, "Prime ordering", f"X10, X27, X{60 + i}") for i in range(CHANGES)]
    yield "A changed ordering, φ6", times
    yield "One step, φ6, with the map", player.evaluate(_STEPS, None)


def mapping(page: Page, url: str, vtree: str, runs: int) -> Iterator[Measure]:
    """Each circuit is uploaded while Steps is shown, so that reading its file is not timed."""
    shown, opened = [], []
    for seed in range(runs):
        circuit = large_circuit(vtree, seed)
        page.goto(f"{url}/?v=3&guided=true")  # With coin tosses selected, Steps has no Circuit panel.
        open_model(page, circuit)
        page.get_by_text("The other pages use").wait_for()
        shown.append(until_redrawn(page, page.get_by_role("radio", name="Finished circuit").click))
        box = page.locator(".map canvas").bounding_box()
        assert box
        y = box["y"] + box["height"] * (0.75 if vtree == "right-linear" else 0.2)
        opened.append(until_redrawn(page, partial(page.mouse.click, box["x"] + box["width"] / 2, y)))
    size = f"{circuit.size:,} elements over {len(circuit.variables):,} variables, {vtree} vtree"
    yield f"The whole circuit on screen: {size}", shown
    yield "A click on its map, to that node drawn", opened


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    runs = parser.parse_args().runs
    print("| Action | Median | Slowest |\n|---|---|---|")
    with serving() as url, chromium() as browser, new_visitor(browser) as page:
        maps = (mapping(page, url, vtree, runs) for vtree in ("balanced", "right-linear"))
        for action, times in chain(stepping(page, url), *maps):
            report(action, times)


if __name__ == "__main__":
    main()
