"""From an upload to the Likelihood page's plots in a real browser, and one seed of the slides' table.

python -m benchmarks.likelihood [FOLDER] [--runs 3] [--only NAME ...]

FOLDER holds tables/adult.train.csv, which is left out without it. The names are complete, missing, long,
adult and slides.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from playwright.sync_api import Browser

from benchmarks.server import serving
from benchmarks.timing import chromium, new_visitor, shuffled, upload_table
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.slides_table import rerun
from psdd_core.files.export import rows_csv
from psdd_core.rows import MISSING

EXAMPLE = EXAMPLES["phi6"]
PHI6 = {"formula": EXAMPLE.text, "variables": "100", "ordering": ""}
CAPTION = "Every model uses the same"
"""The caption with these words follows the finished plots, and counts the table's rows."""
_HAS_NEW_CAPTION = f"""before => [...document.querySelectorAll('[data-testid="stCaptionContainer"] p')]
    .some((each) => each.textContent.includes("{CAPTION}") && each.textContent.trim() !== before.trim())"""


def generated(count: int, missing: float, seed: int) -> bytes:
    rows = EXAMPLE.data(count, seed)
    rows[np.random.default_rng(seed).random(rows.shape) < missing] = MISSING
    return rows_csv(EXAMPLE.variables, rows).encode()


def upload_to_plots(browser: Browser, url: str, content: bytes) -> tuple[float, float]:
    """The seconds to the first points and to all. The visitor and the rows are new, so nothing is cached."""
    with new_visitor(browser) as page:
        page.goto(url)
        page.get_by_text(CAPTION).wait_for()
        before = page.get_by_text(CAPTION).inner_text()
        page.locator(".st-key-plot-size .point").first.wait_for()
        start = time.perf_counter()
        upload_table(page, content)
        page.wait_for_function(
            f"""before => document.querySelector('[class*="st-key-plot-preview"] .point')
                || ({_HAS_NEW_CAPTION})(before)""",
            arg=before,
            polling=50,
        )
        first = time.perf_counter() - start
        page.wait_for_function(_HAS_NEW_CAPTION, arg=before, polling=50)
        page.locator(".st-key-plot-size .point").first.wait_for()
        page.evaluate("new Promise(requestAnimationFrame)")
        return first, time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", nargs="+", default=["complete", "missing", "long", "adult", "slides"])
    given = parser.parse_args()
    tables: dict[str, tuple[str, dict[str, str], Callable[[int], bytes]]] = {
        "complete": ("10,000 rows × 100 columns", PHI6, partial(generated, 10_000, 0)),
        "missing": ("The same, a tenth of the cells missing", PHI6, partial(generated, 10_000, 0.1)),
        "long": ("100,000 rows × 100 columns", PHI6, partial(generated, 100_000, 0)),
    }
    if given.folder:
        tables["adult"] = "adult, as it is", {}, partial(shuffled, given.folder / "tables/adult.train.csv")
    print("| Upload, to plots of 30 circuits | Median seconds to the first points | To all |\n|---|--:|--:|")
    with serving() as url, chromium() as browser:
        for name, link, content in (table for key, table in tables.items() if key in given.only):
            address = f"{url}/likelihood?{urlencode({'v': 3} | link)}"
            times = [upload_to_plots(browser, address, content(seed)) for seed in range(given.runs)]
            first, last = map(statistics.median, zip(*times, strict=True))
            print(f"| {name} | {first:.2f} | {last:.2f} |", flush=True)
    if "slides" in given.only:
        start = time.perf_counter()
        rerun(seeds=1)
        print(f"\nThe slides' table, one seed: {time.perf_counter() - start:.2f} s")


if __name__ == "__main__":
    main()
