"""Query in a real browser, from a click on a value to the painted answers; and preferences between rankings.

    python -m benchmarks.query [FOLDER]

The circuits are sampled from φ6 and opened as files. No two members of the ensemble share a structure, and no
evidence comes twice, so nothing is answered from a cache. With FOLDER/tables/sushi.train.csv, it also learns
the rankings and asks the API for Pr(one preference) given six others, all drawn from one random ranking.
"""

import random
import sys
import time
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path

import numpy as np
from playwright.sync_api import Page

import psdd_core as psdd
from benchmarks.server import serving
from benchmarks.timing import Measure, chromium, new_visitor, open_model, report
from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import estimate
from psdd_core.circuit.mixture import Mixture, Psdd
from psdd_core.examples.catalogue import EXAMPLES

CLICKS, QUESTIONS = 12, 7

# Milliseconds to the end of the paint that shows the bars, and then of the one that shows the worlds.
_CLICKS = """async (panel, [clicks, patient]) => {
    const painted = async (element) => {
        while (element.ariaBusy === "true") await new Promise((done) => setTimeout(done, 2));
        await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
        return performance.now();
    };
    const times = [];
    for (let click = 0; click < clicks; click++) {
        await new Promise((done) => setTimeout(done, 500));
        const start = performance.now();
        panel.querySelector('.column:not(:has([data-look]:not([data-look=""]))) button').click();
        const bars = await painted(panel);
        times.push([bars - start, (patient ? await painted(panel.querySelector(".worlds")) : bars) - start]);
    }
    return times;
}"""


def sampled(elements: int, seed: int) -> Circuit:
    """With random weights, and at least so many elements."""
    for budget in range(elements, 2 * elements, elements // 20):
        if (
            circuit := psdd.sample(EXAMPLES["phi6"].formula, max_elements=budget, seed=seed)
        ).size >= elements:
            break
    return estimate(circuit, np.random.default_rng(seed).random(len(circuit.log_parameters)), 0.05)


def clicks(page: Page, url: str, model: Psdd) -> Iterator[Measure]:
    page.goto(f"{url}/query")
    open_model(page, model)
    page.get_by_role("group", name="X100").wait_for()
    page.locator(".worlds:not([aria-busy=true])").wait_for()
    bars, worlds = zip(*page.locator(".answers").evaluate(_CLICKS, [CLICKS, True]), strict=True)
    yield "to the bars", list(bars)
    yield "to the ten likeliest worlds", list(worlds)
    hurried = page.locator(".answers").evaluate(_CLICKS, [CLICKS, False])
    yield "to the bars, without waiting for the last click's worlds", [bars for bars, _ in hurried]


def preferences(table: Path) -> Iterator[Measure]:
    items = table.read_text("utf-8").split("\n")[0].strip().split(",")
    for method in "guided", "ensemble":
        model, rng = psdd.learn(method, table, f"different({', '.join(items)})"), random.Random(0)
        times = []
        for _ in range(QUESTIONS):
            pairs = rng.sample([*combinations(rng.sample(items, len(items)), 2)], 7)
            event, *given = (f"{first} < {second}" for first, second in pairs)
            start = time.perf_counter()
            psdd.query(model, " & ".join(given)).probability(event)
            times.append(1_000 * (time.perf_counter() - start))
        yield f"Six preferences, `{method}` of {model.size:,} elements", times


def main() -> None:
    print("| Action | Median | Slowest |\n|---|---|---|")
    ensemble = Mixture(tuple(sampled(4_000, seed) for seed in range(100)), np.full(100, 0.01))
    with serving() as url, chromium() as browser:
        for name, model in ("A circuit", sampled(25_000, 0)), ("An ensemble", ensemble):
            with new_visitor(browser) as page:
                for action, times in clicks(page, url, model):
                    report(f"{name} of {model.size:,} elements: a click, {action}", times)
    for folder in sys.argv[1:]:
        for action, times in preferences(Path(folder) / "tables" / "sushi.train.csv"):
            report(action, times)


if __name__ == "__main__":
    main()
