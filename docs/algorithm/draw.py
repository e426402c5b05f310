"""Draws the pictures of algorithm.md, as the app does. Run it from the project's root:

python -m docs.algorithm.draw
"""

from dataclasses import replace
from pathlib import Path

from psdd_core.examples.catalogue import EXAMPLES
from psdd_core.learners.sampled import Sampler
from psdd_core.sampling.sampler import sample
from psdd_core.tables.dataset import split
from psdd_core.walkthroughs.place import Place
from psdd_core.walkthroughs.sampler.effects import EffectsRequest
from psdd_core.walkthroughs.sampler.primes import PrimeTree
from psdd_core.walkthroughs.sampler.story import sampler_story
from psdd_core.walkthroughs.sampler.window import Window


def pictures() -> dict[str, str]:
    slides, enrolment = EXAMPLES["slides"], EXAMPLES["enrolment"]
    run = sample(slides.formula, replace(slides.settings, compress="all"))
    window = Window(run, Place())
    request = EffectsRequest(Sampler(enrolment.settings), *split(enrolment.data()))
    story = sampler_story(sample(enrolment.formula, enrolment.settings), request=request).walkthrough
    chart = story.views[f"effect{story.find('compressed')}"].svg
    return {
        "primes": PrimeTree(window, run.circuit.root, run.steps(run.root)).view("φ").svg,
        "circuit": window.drawing(),
        "effect": chart.replace(
            "<svg", '<svg xmlns="http://www.w3.org/2000/svg" style="background:white"', 1
        ),
    }


if __name__ == "__main__":
    for name, picture in pictures().items():
        Path(__file__).with_name(f"{name}.svg").write_text(picture, "utf-8")
