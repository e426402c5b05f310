"""Sample one guided circuit, fit its weights, and score it on the validation rows."""

import time
from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.descent import drawn_paths
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.blurring import blurred
from psdd_core.learners.guided.chain import Chain, Moves, is_chain
from psdd_core.learners.guided.forecast import Forecaster
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.regression import Regression
from psdd_core.learners.guided.smoothing import Smoothed, smoothed
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats, Rows
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import MAX_ELEMENTS, Settings


class Validated(NamedTuple):
    """A fitted circuit, with its scores on the validation rows."""

    circuit: Circuit
    scores: Floats
    """The log-likelihood of each distinct validation row, from before those rows counted in the weights."""


class FittedChain(NamedTuple):
    """A run's automaton, with the moves that the rows take and the smoothed probabilities of those moves."""

    chain: Chain
    train: Moves
    valid: Moves
    probabilities: Smoothed

    @property
    def scores(self) -> Floats:
        scores: Floats = np.log(self.probabilities.from_training.take(self.valid)).sum(axis=0)
        return scores

    def validated(self) -> Validated:
        return Validated(self.chain.weighted(self.probabilities.final), self.scores)


@dataclass(frozen=True)
class GuidedRun:
    """A run of the sampler, with the rows and the regression that guided it."""

    run: Run
    prepared: PreparedRows
    """The training rows are blurred if the recipe asked for that."""
    regression: Regression

    @cached_property
    def fitted_chain(self) -> FittedChain | None:
        """None if the run's vtree is not right-linear."""
        if not is_chain(self.run):
            return None
        chain, prepared = Chain(self.run), self.prepared
        train, valid = chain.moves(prepared.train.rows), chain.moves(prepared.valid.rows)
        seen, held = chain.counts(train, prepared.train.counts), chain.counts(valid, prepared.valid.counts)
        forecaster = Forecaster(self.regression, prepared.column_of)
        return FittedChain(chain, train, valid, smoothed(chain, forecaster, seen, held, prepared.refit))

    def validated(self) -> Validated:
        fitted = self.fitted_chain
        return fitted.validated() if fitted else fitted_by_counting(self.run.circuit, self.prepared)

    def drawn(self, rows: Rows, rng: np.random.Generator) -> Rows:
        """Draw the rows' missing cells from the fitted circuit. A chain does that several times faster."""
        if fitted := self.fitted_chain:
            return fitted.chain.drawn(fitted.probabilities.final, rows, rng)
        return drawn_paths(self.validated().circuit, rows, rng)


def guided_run(
    prepared: PreparedRows,
    recipe: Recipe,
    rng: np.random.Generator,
    until: float = inf,
    settings: Settings | None = None,
    regression: Regression | None = None,
) -> GuidedRun:
    """Run the sampler. It hurries if it must, to leave a quarter of the time before `until` for the weights.

    Without `settings`, the seed is drawn from `rng`. A `regression` from an earlier run saves fitting one.
    """
    now, prepared = time.time(), blurred(prepared, recipe.blur, rng)
    guide = RowGuide(prepared, recipe, rng, now + 0.75 * (until - now), regression)
    settings = settings or Settings(max_elements=MAX_ELEMENTS, seed=int(rng.integers(2**31)))
    run = sample(prepared.formula, settings, guide=guide)
    return GuidedRun(run, prepared, guide.regression(np.array(run.vtree.scope(run.vtree.root))))


def fitted_by_counting(circuit: Circuit, prepared: PreparedRows) -> Validated:
    """Fit any circuit to the training rows, with a pseudocount of 1."""
    return validated(fit(circuit, prepared.train.rows, weights=prepared.train.counts), prepared)


def validated(circuit: Circuit, prepared: PreparedRows) -> Validated:
    """Score a circuit that is fitted to the training rows. Refit it if the validation rows count too."""
    scores = circuit.log_likelihoods(prepared.valid.rows)
    if prepared.refit:
        cases = prepared.final_cases
        circuit = fit(circuit, cases.rows, weights=cases.counts)
    return Validated(circuit, scores)
