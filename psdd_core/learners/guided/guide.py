"""The result of `learn guided`'s search, from which its run and its circuit are made again anywhere."""

from dataclasses import dataclass, replace

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.blurring import blurred
from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.shrinkage import shrunk
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import MAX_ELEMENTS, Settings


@dataclass(frozen=True)
class LearnedGuide:
    """A task's rows, with the recipe that suited them best. It can be pickled, unlike a Run."""

    prepared: PreparedRows
    recipe: Recipe
    seed: tuple[int, int]

    def run(self, settings: Settings) -> Run:
        """The sampler's run, with uniform weights. The rows make the choices that the settings leave open."""
        return self._sample(settings)[0]

    def circuit(self, settings: Settings) -> Circuit:
        """The circuit of `run`, with smoothed weights from the task's rows."""
        run, smoothed = self._sample(settings)
        prepared = self.prepared
        if not Chain.fits(run):
            return fit(run.circuit, prepared.final_cases.rows, weights=prepared.final_cases.counts)
        chain = Chain(run)
        _, final = shrunk(chain, smoothed, chain.moves(smoothed.train.rows), chain.moves(prepared.valid.rows))
        return chain.weighted(final)

    def _sample(self, settings: Settings) -> tuple[Run, PreparedRows]:
        rng = np.random.default_rng(self.seed)
        smoothed = blurred(self.prepared, self.recipe.blur, rng)
        settings = replace(settings, max_elements=settings.max_elements or MAX_ELEMENTS)
        return sample(smoothed.formula, settings, guide=RowGuide.of(smoothed, self.recipe, rng)), smoothed
