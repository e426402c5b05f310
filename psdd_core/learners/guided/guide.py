"""The result of `learn guided`'s search, from which its run and its circuit are made again in any process."""

from dataclasses import dataclass, replace
from math import inf

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.learners.guided.calibration import calibrated
from psdd_core.learners.guided.circuits import GuidedRun, fitted_by_counting, guided_run
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.regression import Regression
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.sampling.run import Run
from psdd_core.sampling.settings import MAX_ELEMENTS, Settings


@dataclass(frozen=True)
class LearnedGuide:
    """A task's rows, with the recipe that suited them best. It can be pickled, unlike a Run."""

    prepared: PreparedRows
    recipe: Recipe
    seed: int
    draw: int
    """Which of the search's random draws this is. With the `seed`, it decides the leaves' order."""
    regression: Regression | None = None
    """The search's regression, which saves fitting it again while the settings keep the leaves' order."""

    def run(self, settings: Settings) -> Run:
        """The sampler's run, with uniform weights. The rows make the choices that the settings leave open."""
        return self.sample(settings).run

    def circuit(self, settings: Settings) -> Circuit:
        """The circuit of `run`, with its final weights from all of the task's rows."""
        return self.weighted(self.sample(settings))

    def sample(self, settings: Settings, until: float = inf) -> GuidedRun:
        """The sampler's run, which is hurried if it would not end by the time.time() `until`."""
        rng = np.random.default_rng((self.seed, self.draw))
        # The recipe's width bounds the circuit, so the default budget is lifted.
        settings = replace(settings, max_elements=settings.max_elements or MAX_ELEMENTS)
        return guided_run(self.prepared, self.recipe, rng, until, settings, self.regression)

    def weighted(self, guided: GuidedRun, until: float = inf) -> Circuit:
        """The run's circuit, with smoothed and calibrated weights if it is a chain, or else counted ones."""
        if not (fitted := guided.fitted_chain):
            return fitted_by_counting(guided.run.circuit, self.prepared).circuit
        return fitted.chain.weighted(
            calibrated(fitted.chain, fitted.probabilities.final, self.prepared, until)
        )
