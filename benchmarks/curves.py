"""What a constraint is worth: learning curves on dna and on the seven-segment display.

    python -m benchmarks.curves FOLDER [--picture docs/constraint.png]

FOLDER/data holds dna.train.data and dna.test.data. The picture is dna's curves, and needs Chromium.
"""

import argparse
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.formulas import triples
from benchmarks.learners import load
from benchmarks.server import find_chromium
from psdd_core.drawing import plots
from psdd_core.drawing.plots import Series
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.experiments.curves import formula_alone, learning_curves, without_formula
from psdd_core.experiments.split import TrainTestSplit
from psdd_core.learners.methods import METHODS
from psdd_core.learners.task import Learner

REPEATS, SECONDS = 3, 5.0
LEARNERS: dict[str, Learner] = {
    "Guided PSDD with the constraint": METHODS["guided"],
    "Guided PSDD without it": without_formula(METHODS["guided"]),
    **{METHODS[name].title: METHODS[name] for name in ("learnspn", "cnet", "clt")},
}


def report(title: str, split: TrainTestSplit) -> list[Series]:
    curves = learning_curves(split, LEARNERS, REPEATS, SECONDS)
    counts = np.asarray(curves[0].x)
    print(f"\n| {title}, by training rows | {' | '.join(f'{count:,}' for count in counts)} |")
    print("|---|" + "--:|" * len(counts))
    for curve in curves:
        print(f"| {curve.label} | {' | '.join(f'{value:.2f}' for value in np.asarray(curve.y))} |")
    print(
        f"\nMean log-likelihood of {len(split.test):,} test rows, over {REPEATS} runs. The constraint alone "
        f"scores {formula_alone(split):.2f}; {split.broken_train + split.broken_test} rows break it."
    )
    return curves


def save(curves: list[Series], split: TrainTestSplit, path: Path) -> None:
    levels = {"The constraint alone, with no data": formula_alone(split) or np.nan}
    figure = plots.lines(curves, "Training rows of dna", plots.HELD_OUT, log_x=True, levels=levels)
    figure.update_layout(template="plotly_white", width=900, height=480)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=find_chromium()).new_page(device_scale_factor=1.5)
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".plot-container .svg-container").screenshot(path=path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--picture", type=Path)
    arguments = parser.parse_args()
    train, _, test = load(arguments.folder, "dna")
    dna = TrainTestSplit.of(triples(60), train, test)
    curves = report("dna", dna)
    if arguments.picture:
        save(curves, dna, arguments.picture)
    rows = EXAMPLES["phi8"].data(3_000)
    report("Seven-segment display", TrainTestSplit.of(EXAMPLES["phi8"].formula, rows[:1_000], rows[1_000:]))


if __name__ == "__main__":
    main()
