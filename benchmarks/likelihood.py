"""From an upload to the Likelihood page's plots in a real browser, and one seed of the slides' table.

python -m benchmarks.likelihood
"""

import statistics
import time
from urllib.parse import urlencode

from playwright.sync_api import Browser, sync_playwright

from benchmarks.server import find_chromium, serving
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.table import rerun
from psdd_core.files.export import rows_csv
from psdd_core.rows import Rows

EXAMPLE = EXAMPLES["phi6"]
RUNS = 3


def upload_to_plots(browser: Browser, url: str, rows: Rows) -> float:
    """A new visitor. The rows are new too, so no result comes from a cache."""
    content = rows_csv(EXAMPLE.variables, rows).encode()
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(600_000)
        page.goto(
            f"{url}/likelihood?{urlencode({'formula': EXAMPLE.text, 'variables': 100, 'ordering': ''})}"
        )
        page.locator(".js-plotly-plot .point").first.wait_for()
        start = time.perf_counter()
        page.locator("input[type=file]").first.set_input_files(
            {"name": "rows.csv", "mimeType": "text/csv", "buffer": content}
        )
        # This caption is the last thing on the page.
        page.get_by_text(f"{len(rows) // 5:,} held-out rows").wait_for()
        page.evaluate("new Promise(requestAnimationFrame)")
        return time.perf_counter() - start


def main() -> None:
    print("| Action | Median seconds | Target |\n|---|--:|--:|")
    with serving() as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        for count, target in ((10_000, "3"), (100_000, "")):
            times = [upload_to_plots(browser, url, EXAMPLE.data(count, seed)) for seed in range(RUNS)]
            action = f"{count:,} uploaded rows × 100 columns, to plots of 30 circuits"
            print(f"| {action} | {statistics.median(times):.2f} | {target} |", flush=True)
    start = time.perf_counter()
    rerun(seeds=1)
    print(f"| The slides' table, one seed | {time.perf_counter() - start:.2f} | 60 |")


if __name__ == "__main__":
    main()
