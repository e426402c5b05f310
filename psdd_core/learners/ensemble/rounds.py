"""One round of an ensemble: sample a circuit, and fit one or several members to it."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

import numpy as np

from psdd_core.circuit.circuit import Circuit
from psdd_core.circuit.mixture import Mixture
from psdd_core.learners.ensemble.copies import Batch, CopyFitter, FittedCopies, around_random_rows, steps
from psdd_core.learners.guided.chain import Chain, Moves
from psdd_core.learners.guided.circuits import Validated, fitted_by_counting, guided_run, validated
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.regression import Singles
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

BATCH = 2_000
"""Rows for one step of EM. Several steps a pass get further than one step on all the rows."""
MOST_EMPHASIS = 8


@dataclass(frozen=True)
class RoundRecipe:
    circuit: Recipe
    copies: int
    """How many members share the circuit, with weights that EM draws apart."""
    strength: float = 32.0
    """How many rows' worth the shared factors count at each state of a copy."""
    passes: int = 3
    room: float = inf
    """The most `bulk` for all the copies together."""


class Round(NamedTuple):
    mixture: Mixture
    valid: Floats
    """Its log-likelihood of each distinct validation row, before any such row counted in its weights."""
    recipe: RoundRecipe | None = None
    """None where later rounds cannot vary it."""
    seconds: float = 0.0
    train: Floats | None = None
    """Its log-likelihood of each distinct training row, where the weighting needs that."""

    @classmethod
    def of(cls, member: Validated, recipe: RoundRecipe | None = None) -> "Round":
        return cls(Mixture((member.circuit,), np.ones(1)), member.scores, recipe)


RoundMaker = Callable[[PreparedRows, RoundRecipe, np.random.Generator, float], Round]
"""The float is the time.time() by which it should end, with less if need be."""


def bulk(member: Circuit) -> int:
    """Its elements, and a charge for its vtree and leaves, since many tiny members are slow too."""
    return member.size + 4 * len(member.variables)


def guided_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """The copies are the members, unless the circuit alone suits the validation rows better."""
    last = time.time() + 0.85 * (until - time.time())
    guided = guided_run(prepared, recipe.circuit, rng, until)
    if not (fitted := guided.fitted_chain):
        return Round.of(guided.validated(), recipe)
    run, smoothed, scores = guided.run, guided.prepared, fitted.scores
    chain, train, valid, (tuned, final) = fitted
    recipe = replace(recipe, copies=max(1, int(min(recipe.copies, recipe.room / bulk(run.circuit)))))
    if recipe.copies > 1 and time.time() < last:
        copies, mixed = _copies(chain, smoothed, recipe, (train, valid), tuned, rng, last)
        if (mixed - scores) @ prepared.valid.counts > 0:
            members = tuple(map(chain.weighted, copies.probabilities.transpose(2, 0, 1)))
            return Round(Mixture(members, copies.weights), mixed, recipe)
    return Round.of(Validated(chain.weighted(final), scores), recipe)


def _copies(
    chain: Chain,
    prepared: PreparedRows,
    recipe: RoundRecipe,
    moves: tuple[Moves, Moves],
    pooled: Floats,
    rng: np.random.Generator,
    until: float,
) -> tuple[FittedCopies, Floats]:
    """The copies after the pass that suits the validation rows best, and those rows' log-likelihoods."""
    (train, valid), weights = moves, prepared.train.counts.astype(np.float32)[:, None]
    parts = max(1, round(len(weights) / max(BATCH, 64 * recipe.copies)))
    batches = [Batch(chain.matrix(train[:, i::parts]), weights[i::parts]) for i in range(parts)]
    held = Batch(chain.matrix(valid), prepared.valid.counts.astype(np.float32)[:, None])
    emphasis = _emphasis(prepared)
    start = around_random_rows(prepared.train.rows[::parts] * emphasis, recipe.copies, rng)
    of_moves = emphasis[chain.order[chain.position]].repeat(2)[:, None]
    fitter, tried = CopyFitter(chain, pooled, recipe.strength), []
    passes = recipe.passes * (2 if parts == 1 else 1)  # one batch has only the steps that it gets from passes
    for step, (counts, copies) in enumerate(steps(batches, start, fitter, passes, of_moves), 1):
        if (late := time.time() > until) or step % parts == 0:
            shares, scores = copies.explain(held.moves)
            tried.append((float(scores @ prepared.valid.counts), step, counts, copies, shares, scores))
            tried = [max(tried)]
        if late:
            break
    _, _, counts, copies, shares, scores = tried[0]
    if prepared.refit:
        copies = fitter(counts.blend(1, held.expected(shares), 1))
    return copies, scores.astype(float)


def _emphasis(prepared: PreparedRows) -> Singles:
    """How many times each variable counts in sharing out the rows among the copies.

    A few categories among many numbers count as much as those together. A copy then seldom mixes their
    values, which costs next to no likelihood and predicts them better.
    """
    numbers = prepared.is_ordered
    times = np.clip(numbers.sum() / max((~numbers).sum(), 1), 1, MOST_EMPHASIS)
    return np.where(numbers, 1, times).astype(np.float32)[prepared.column_of]


def blind_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """The slides' sampler, which never sees the rows, and plain smoothed counts. It cannot be hurried."""
    circuit = sample(prepared.formula, Settings(seed=int(rng.integers(2**31)))).circuit
    return Round.of(fitted_by_counting(circuit, prepared), recipe)


def tree_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    return Round.of(validated(prepared.chow_liu, prepared))
