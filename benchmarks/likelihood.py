"""From an upload to the Likelihood page's plots in a real browser, and one seed of the slides' table.

python -m benchmarks.likelihood [FOLDER]

FOLDER holds tables/adult.train.csv, which is left out without it.
"""

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Browser, sync_playwright

from benchmarks.server import find_chromium, serving
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.slides_table import rerun
from psdd_core.files.export import rows_csv
from psdd_core.rows import MISSING

EXAMPLE = EXAMPLES["phi6"]
PHI6 = {"formula": EXAMPLE.text, "variables": "100", "ordering": ""}
RUNS = 3


def generated(count: int, missing: float, seed: int) -> bytes:
    rows = EXAMPLE.data(count, seed)
    rows[np.random.default_rng(seed).random(rows.shape) < missing] = MISSING
    return rows_csv(EXAMPLE.variables, rows).encode()


def shuffled(path: Path, seed: int) -> bytes:
    header, *lines = path.read_bytes().splitlines()
    Random(seed).shuffle(lines)
    return b"\n".join([header, *lines])


def upload_to_plots(browser: Browser, url: str, content: bytes) -> tuple[float, float]:
    """The seconds to the first points and to all. The visitor and the rows are new, so nothing is cached."""
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(600_000)
        page.goto(url)
        # This caption follows the finished plots.
        page.get_by_text("100 held-out rows").wait_for()
        page.locator(".js-plotly-plot .point").first.wait_for()
        start = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(
            {"name": "rows.csv", "mimeType": "text/csv", "buffer": content}
        )
        finished = f"{round((len(content.splitlines()) - 1) / 5):,} held-out rows"
        page.wait_for_function(
            """words => document.querySelector('[class*="st-key-plot-preview"] .point')
                || document.body.textContent.includes(words)""",
            arg=finished,
            polling=50,
        )
        first = time.perf_counter() - start
        page.get_by_text(finished).wait_for()
        page.locator(".st-key-plot-size .point").first.wait_for()
        page.evaluate("new Promise(requestAnimationFrame)")
        return first, time.perf_counter() - start


def main() -> None:
    tables: list[tuple[str, dict[str, str], Callable[[int], bytes]]] = [
        ("10,000 rows × 100 columns", PHI6, partial(generated, 10_000, 0)),
        ("The same, a tenth of the cells missing", PHI6, partial(generated, 10_000, 0.1)),
        ("100,000 rows × 100 columns", PHI6, partial(generated, 100_000, 0)),
    ]
    for folder in sys.argv[1:]:
        tables.append(("adult, as it is", {}, partial(shuffled, Path(folder, "tables", "adult.train.csv"))))
    print("| Upload, to plots of 30 circuits | Median seconds to the first points | To all |\n|---|--:|--:|")
    with serving() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for name, link, content in tables:
            address = f"{url}/likelihood?{urlencode({'v': 2} | link)}"
            times = [upload_to_plots(browser, address, content(seed)) for seed in range(RUNS)]
            first, last = map(statistics.median, zip(*times, strict=True))
            print(f"| {name} | {first:.2f} | {last:.2f} |", flush=True)
    start = time.perf_counter()
    rerun(seeds=1)
    print(f"\nThe slides' table, one seed: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
