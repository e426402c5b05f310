"""Draws the manual's pictures into docs/pictures, with the code that the app draws with.

python -m docs.draw
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import psdd_core as psdd
from psdd_core.drawing.distribution import world_bars
from psdd_core.drawing.export import picture_file
from psdd_core.drawing.page_layout import paragraph, stacked
from psdd_core.drawing.shapes import Figure
from psdd_core.drawing.static import StaticDrawing
from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.walkthroughs.following import Followed
from psdd_core.walkthroughs.location import Location
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.sampler.window import Window
from psdd_core.walkthroughs.stills import Still
from psdd_core.walkthroughs.viewer import Viewer

PICTURES = Path(__file__).with_name("pictures")
RAIN = EXAMPLES["rain"]
BY_HAND = {"vtree": "(Rain, (Wet, (Hose, Coat)))", "seed": 0}
"""The settings of the circuit that index.md reads by hand."""
COMPARED_SEEDS = 10, 6, 8
WIDTH = 550
"""The least width of a bar chart, in points, at which every bar has room for its figure."""


def introduction() -> Iterator[tuple[str, Figure]]:
    days = RAIN.data()
    each_model_once = [
        (rain, hose, wet, coat) for rain, hose, wet, coat in product((0, 1), repeat=4) if wet >= rain
    ]
    rule_alone = psdd.sample(RAIN.formula, train=each_model_once, pseudocount=0)
    yield "worlds", world_bars(rule_alone, days).figure(WIDTH, 190)

    run = psdd.decompose(RAIN.formula, **BY_HAND)
    fitted = psdd.fit(run.circuit, days, pseudocount=0)
    logic = Still.at(sampler_story(run).walkthrough)
    yield "logic", logic.figure("circuit", ["highlights"])
    yield "vtree", logic.figure("vtree", ["highlights"])
    viewer = Viewer(
        Window(run, Location()).fitted(fitted), followed=Followed("A day with the hose", (0, 1, 1, 0))
    )
    drawing = StaticDrawing(viewer.top_elements(fitted.size).svg)
    for id, mark in viewer.path.marks.items():
        drawing.style(id, [mark])
    yield "weights", drawing.figure()

    charts = []
    for seed in COMPARED_SEEDS:
        circuit = psdd.sample(RAIN.formula, train=days, seed=seed)
        score = f"{psdd.score(circuit, days).mean_log_likelihood:.2f}".replace("-", "−")
        heading = paragraph(f"Seed {seed}: {circuit.size} elements, log-likelihood {score}", WIDTH, bold=True)
        charts.append(stacked([heading, world_bars(circuit, days).figure(WIDTH, 160)]))
    yield "seeds", stacked(charts, 20)


def algorithm() -> Iterator[tuple[str, Figure]]:
    slides = EXAMPLES["worked"]
    run = psdd.decompose(slides.formula, **vars(replace(slides.settings, compress="all")))
    steps = sampler_story(run).walkthrough
    expanded = Still.at(steps, steps.find("compressed") - 1)
    yield "primes", expanded.figure(expanded.views[0], ["highlights"], cropped=True)
    yield "circuit", Still.at(steps).figure("circuit", ["highlights"])


if __name__ == "__main__":
    for name, figure in [*introduction(), *algorithm()]:
        (PICTURES / f"{name}.svg").write_bytes(picture_file(figure, "svg"))
