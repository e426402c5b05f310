"""One fitted circuit, guided or Chow-Liu, with its likelihood of the validation rows."""

import time
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.learners.guided.blurring import blurred
from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.guidance import RowGuide
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.shrinkage import shrunk
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats
from psdd_core.sampling.run import Run
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import MAX_ELEMENTS, Settings


class Validated(NamedTuple):
    circuit: Circuit
    valid: Floats
    """Its log-likelihood of each distinct validation row, before any such row counted in its weights."""


def guided_run(
    prepared: PreparedRows,
    recipe: Recipe,
    rng: np.random.Generator,
    until: float = inf,
    seed: int | None = None,
) -> Run:
    """It hurries if it must, so as to leave a quarter of the time before `until` for the weights."""
    now = time.time()
    guide = RowGuide.of(prepared, recipe, rng, now + 0.75 * (until - now))
    seed = int(rng.integers(2**31)) if seed is None else seed
    return sample(prepared.formula, Settings(max_elements=MAX_ELEMENTS, seed=seed), guide=guide)


def guided_circuit(
    prepared: PreparedRows,
    recipe: Recipe,
    rng: np.random.Generator,
    until: float = inf,
    seed: int | None = None,
) -> Validated:
    run = guided_run(smoothed := blurred(prepared, recipe.blur, rng), recipe, rng, until, seed)
    if not Chain.fits(run):
        return counted(run.circuit, prepared)
    chain = Chain(run)
    valid = chain.moves(prepared.valid.rows)
    tuned, final = shrunk(chain, smoothed, chain.moves(smoothed.train.rows), valid)
    return Validated(chain.weighted(final), np.log(tuned.take(valid)).sum(axis=0))


def counted(circuit: Circuit, prepared: PreparedRows) -> Validated:
    """Any circuit, with plain smoothed counts."""
    return validated(fit(circuit, prepared.train.rows, weights=prepared.train.counts), prepared)


def validated(circuit: Circuit, prepared: PreparedRows) -> Validated:
    """The circuit is fitted to the training rows."""
    scores = circuit.log_likelihoods(prepared.valid.rows)
    if prepared.refit:
        circuit = fit(circuit, prepared.final_cases.rows, weights=prepared.final_cases.counts)
    return Validated(circuit, scores)
