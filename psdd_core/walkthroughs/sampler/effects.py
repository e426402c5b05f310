"""What a coin or a compression does: the circuit is sampled and fitted for each way that it could go."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.contrast import Contrast
from psdd_core.circuit.fitting import fit
from psdd_core.drawing.contrast import Contender, chart_legend, contrast_chart, verdict
from psdd_core.drawing.pictures import figure_svg
from psdd_core.errors import TooLargeError
from psdd_core.examples.catalogue import own_picture
from psdd_core.learners.sampled import Sampler
from psdd_core.rows import MISSING, Cases, Rows
from psdd_core.sampling import overrides, steps
from psdd_core.sampling.draft import Address
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import Override
from psdd_core.walkthroughs.overview import distribution_view
from psdd_core.walkthroughs.walkthrough import View

if TYPE_CHECKING:
    from psdd_core.learners.guided.guide import LearnedGuide

ASKED_ELEMENTS = 60_000
"""How many elements may be sampled for the other ways of choices, once the user has asked for them."""
STAGE_PIXELS = 1_020
"""The width that a laptop has for the tree of primes and the chart together."""
LARGEST_GROUP_IN_FULL = 3
"""Every way to compress a group of this size is compared: five ways. A group of four would have twelve."""


@dataclass(frozen=True)
class EffectsRequest:
    """How to sample, fit and score a circuit for each way. Without training rows, weights are uniform."""

    sampler: Sampler
    train: Rows | Cases | None = None
    held_out: Rows | Cases | None = None
    """The rows on which the ways are scored. None of them may break the formula."""
    asked_from: int | None = None
    """The frame at which the user asked for effects that take long to compute."""
    unasked_elements: int = 2_000
    """How many elements may be sampled for the frames before that one. They delay every new drawing."""
    guide: LearnedGuide | None = None
    """If it is given, it samples and fits each way in place of `sampler`."""


class Way(NamedTuple):
    """One way in which a coin or a compression could go."""

    title: str
    doing: str
    """The subject of a sentence about this way, such as "Branching on A"."""
    override: Override | None
    """None for the way that the run took."""


def ways(address: Address, step: steps.Tossed | steps.Compressed, variable: str = "") -> list[Way]:
    """The ways to compare. The first keeps the most elements apart, and is the baseline for the others."""
    if isinstance(step, steps.Tossed):
        flipped, branched = overrides.flip(address, step), len(step.results) == 2
        return [
            Way("Branch", f"Branching on {variable}", None if branched else flipped),
            Way("Marginalize", f"Marginalizing {variable}", flipped if branched else None),
        ]
    n, taken = len(step.group), step.chosen if step.chosen[1:] else ()
    some = list(combinations(range(n), 2)) if n <= LARGEST_GROUP_IN_FULL else [taken]
    found = []
    for chosen in dict.fromkeys([(), *some, tuple(range(n))]):
        override = None if chosen == taken else overrides.compress(address, step, chosen)
        if not chosen:
            found.append(Way("Keep apart", "Keeping them apart", override))
        elif len(chosen) == n:
            everything = "both" if n == 2 else f"all {n}"
            found.append(Way(f"All {n}" if n > 2 else "Compress", f"Compressing {everything}", override))
        else:
            which = (
                " and ".join(f"{at + 1}" for at in chosen) if len(chosen) == 2 else f"{len(chosen)} of them"
            )
            found.append(Way(which, f"Compressing {which}", override))
    return found


def _headline(contrast: Contrast, options: list[Way], elements: list[int]) -> str:
    """A sentence on the way that was taken or, if that is the first way, on the last.

    `elements` has the number of the node's elements in each way.
    """
    taken = [way.override for way in options].index(None)
    told = taken or len(options) - 1
    if elements[told] == elements[0] and contrast.sizes[told] == contrast.sizes[0]:
        return (
            f"{options[told].doing} leaves the size as it is, because the branches here are compressed again."
        )
    sentence = verdict(contrast, told, options[told].doing, real=told == taken)
    if contrast.sizes[told] > contrast.sizes[0]:
        sentence += " The circuit can grow, because new primes and subs are sampled afresh."
    return sentence


class Effects:
    """Computes the effects of one run's choices. Call `view` in the order of the frames."""

    def __init__(self, run: Run, request: EffectsRequest) -> None:
        self.run, self.request, formula = run, request, run.formula
        no_rows = np.empty((0, len(formula.variables)), np.int8)
        self._train = None if request.train is None else Cases.of(request.train)
        self._held_out = Cases.of(no_rows if request.held_out is None else request.held_out)
        self._elements_left, self._asked = request.unasked_elements, False

    def distribution(self) -> View:
        """The distribution of the run's own circuit, which moves when the user overrides a choice."""
        view = distribution_view(self._taken, self._train, own_picture(self.run.formula))
        return view if self._train else replace(view, legend=f"{view.legend} The weights here are uniform.")

    def view(self, at: int, options: list[Way], variables: Sequence[int], beside: float) -> View | None:
        """The effect of the choice in frame `at`, or None if it would take long and nobody has asked.

        The choice is about these prime `variables`. The view beside this one has the width `beside`.
        """
        cost = (len(options) - 1) * self._cost_of_a_way()
        if not self._asked and self.request.asked_from is not None and at >= self.request.asked_from:
            self._elements_left, self._asked = max(cost, ASKED_ELEMENTS), True
        if cost > self._elements_left:
            return None
        self._elements_left -= cost
        runs = {way: run for way in options if (run := self._run(way))}
        circuits = [self._fitted(run) if way.override else self._taken for way, run in runs.items()]
        contrast = Contrast.of(circuits, self._held_out, variables)
        if refused := [way for way in options if way not in runs]:
            headline = f"{refused[0].doing} does not fit the budget."
        else:
            address = next(way.override.address for way in options if way.override)
            headline = _headline(contrast, options, [len(run.at(address).elements) for run in runs.values()])
        contenders = [Contender(way.title, "" if way.override else "this circuit") for way in runs]
        chart = contrast_chart(
            contrast, contenders, headline, self.run.circuit, own_picture(self.run.formula)
        )
        legend = chart_legend(contenders[0].title, contrast)
        if self._train is None:
            legend += " With no data, weights are uniform."
        pixels = min(chart.width, 0.66 * STAGE_PIXELS)  # enough, on a laptop, for the chart to keep its size
        width = beside * pixels / (STAGE_PIXELS - pixels)
        return View("What each way gives", figure_svg(chart, headline), legend, width)

    def _run(self, way: Way) -> Run | None:
        """The run that the user would get by choosing this way. None if it exceeds the budget."""
        if way.override is None:
            return self.run
        settings = replace(self.run.settings, overrides=(*self.run.settings.overrides, way.override))
        try:
            if self.request.guide:
                return self.request.guide.run(settings)
            rows, counts = (self._train.rows, self._train.counts) if self._train else (None, None)
            return replace(self.request.sampler, settings=settings).run(self.run.formula, rows, counts)
        except TooLargeError:
            return None

    @cached_property
    def _taken(self) -> Circuit:
        return self._fitted(self.run)

    def _fitted(self, run: Run) -> Circuit:
        request = self.request
        if request.guide:
            return request.guide.circuit(run.settings)
        if self._train is None:
            return run.circuit
        return fit(run.circuit, self._train.rows, request.sampler.pseudocount, weights=self._train.counts)

    def _cost_of_a_way(self) -> int:
        """The time that one way takes, measured in sampled elements. EM and guidance make rows far slower."""
        run, train = self.run, self._train
        start, elements = 200, run.circuit.size + len(run.bdds.supports) // 4
        if train is None:
            return start + elements
        slowly = self.request.sampler.guided or bool((train.rows == MISSING).any())
        rows = 1 + (len(train.rows) + len(self._held_out.rows)) // 5_000
        return rows * (3 * start + 10 * elements if slowly else start + elements)
