"""One round of learning: sample a circuit, and fit one or several members to it."""

import time
from dataclasses import replace
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.fitting import fit
from psdd_core.circuit.mixture import Mixture
from psdd_core.learners.ensemble.copies import specialise
from psdd_core.learners.growth.starts import chow_liu_circuit
from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.shrinkage import shrunk
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import MAX_ELEMENTS, Settings

Seed = tuple[int, int]
"""The task's seed and the round's number."""


class Round(NamedTuple):
    recipe: Recipe
    mixture: Mixture
    valid: Floats
    """Its log-likelihood of each distinct validation row, before any such row counted in its weights."""
    seconds: float
    train: Floats | None = None
    """Its log-likelihood of each distinct training row, where the weighting needs that."""


def sample_chain(
    prepared: PreparedRows, recipe: Recipe, rng: np.random.Generator, until: float = inf
) -> Chain:
    guide = prepared.guide(recipe, rng, until)
    settings = Settings(max_elements=MAX_ELEMENTS, seed=int(rng.integers(2**31)))
    return Chain(sample(prepared.formula, settings, guide=guide))


def guided_round(prepared: PreparedRows, recipe: Recipe, seed: Seed, until: float = inf) -> Round:
    """A round that runs out of time before the time.time() `until` ends early, with less."""
    start, rng = time.time(), np.random.default_rng(seed)
    chain = sample_chain(prepared, recipe, rng, start + 0.65 * (until - start))
    train, valid = moves = chain.moves(prepared.train.rows), chain.moves(prepared.valid.rows)
    tuned, final = shrunk(chain, prepared, train, valid)
    tables, weights, scores = [final], np.ones(1), np.log(tuned.take(valid)).sum(axis=0)
    if recipe.copies > 1 and time.time() < (last := start + 0.85 * (until - start)):
        copies, mixed = specialise(chain, prepared, recipe, moves, tuned, rng, last)
        if (mixed - scores) @ prepared.valid.counts > 0:
            tables, weights, scores = [*copies.probabilities().transpose(2, 0, 1)], copies.weights(), mixed
    mixture = Mixture(tuple(map(chain.weighted, tables)), weights)
    return Round(recipe, mixture, scores, time.time() - start)


def blind_round(prepared: PreparedRows, recipe: Recipe, seed: Seed, until: float = inf) -> Round:
    """The slides' sampler, which never sees the rows, and plain smoothed counts. It cannot be hurried."""
    start, rng = time.time(), np.random.default_rng(seed)
    circuit = sample(prepared.formula, Settings(seed=int(rng.integers(2**31)))).circuit
    return Round(replace(recipe, copies=1), *_counted(circuit, prepared), time.time() - start)


def tree_round(prepared: PreparedRows, recipe: Recipe, seed: Seed, until: float = inf) -> Round:
    """The Chow-Liu tree, compiled with the formula. The recipe and seconds are for rounds that follow it."""
    circuit = chow_liu_circuit(prepared.formula, prepared.information)[1]
    return Round(recipe, *_counted(circuit, prepared), prepared.seconds)


def _counted(circuit: Circuit, prepared: PreparedRows) -> tuple[Mixture, Floats]:
    circuit = fit(circuit, prepared.rows)
    scores = circuit.log_likelihoods(prepared.valid.rows)
    if prepared.borrowed:
        counts = np.append(prepared.train.counts, prepared.valid.counts)
        circuit = fit(circuit, np.vstack([prepared.train.rows, prepared.valid.rows]), weights=counts)
    return Mixture((circuit,), np.ones(1)), scores
