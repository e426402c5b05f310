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
from psdd_core.learners.guided.circuits import (
    FittedChain,
    Validated,
    fitted_by_counting,
    guided_run,
    validated,
)
from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.regression import Float32s
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats
from psdd_core.sampling.sampler import sample
from psdd_core.sampling.settings import Settings

BATCH = 2_000
"""The rows for one step of EM. Several small steps in a pass get further than one step on all the rows."""
THOROUGH_NODES = 10_000
MOST_EMPHASIS = 8
"""See `_emphasis`."""


@dataclass(frozen=True)
class RoundRecipe:
    """The settings of one round."""

    circuit: Recipe
    copies: int
    """How many members share the circuit. EM gives each its own weights."""
    strength: float = 32.0
    """How many rows the prior counts for at each state of a copy."""
    passes: int = 3
    """How often EM goes through the rows."""
    most_elements: float = inf
    """The most that the copies' `charged_size` may add up to."""


class Round(NamedTuple):
    """The members that one round made."""

    mixture: Mixture
    valid: Floats
    """The log-likelihood of each distinct validation row, from before those rows counted in the weights."""
    recipe: RoundRecipe | None = None
    """None if later rounds are not to vary this one."""
    seconds: float = 0.0
    train: Floats | None = None
    """The log-likelihood of each distinct training row, if the weighting needs that."""

    @classmethod
    def of(cls, member: Validated, recipe: RoundRecipe | None = None) -> "Round":
        return cls(Mixture((member.circuit,), np.ones(1)), member.scores, recipe)


RoundMaker = Callable[[PreparedRows, RoundRecipe, np.random.Generator, float], Round]
"""The float is the time.time() by which the round should end, with a smaller result if necessary."""


def charged_size(member: Circuit) -> int:
    """A member's elements, plus a charge for its vtree and leaves, since many tiny members are slow too."""
    return member.size + 4 * len(member.variables)


def guided_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """Sample a guided circuit and fit its copies. The circuit stays alone if it predicts better that way."""
    last = time.time() + 0.85 * (until - time.time())
    guided = guided_run(prepared, recipe.circuit, rng, until)
    if not (fitted := guided.fitted_chain):
        return Round.of(guided.validated(), recipe)
    recipe = replace(
        recipe,
        copies=max(1, int(min(recipe.copies, recipe.most_elements / charged_size(guided.run.circuit)))),
    )
    if recipe.copies > 1 and time.time() < last:
        copies, mixed = _copies(fitted, guided.prepared, recipe, rng, last)
        if (mixed - fitted.scores) @ prepared.valid.counts > 0:
            members = tuple(map(fitted.chain.weighted, copies.probabilities.transpose(2, 0, 1)))
            return Round(Mixture(members, copies.weights), mixed, recipe)
    return Round.of(fitted.validated(), recipe)


def thorough_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """One circuit as `learn guided` makes it, which sees interactions. It is too slow to repeat."""
    nodes = min(THOROUGH_NODES, recipe.most_elements / 2)
    circuit = replace(recipe.circuit.thorough(prepared), nodes=nodes, categories_first=True)
    return Round.of(guided_run(prepared, circuit, rng, until).validated())


def _copies(
    fitted: FittedChain,
    prepared: PreparedRows,
    recipe: RoundRecipe,
    rng: np.random.Generator,
    until: float,
) -> tuple[FittedCopies, Floats]:
    """Run EM. Returns the copies of the pass that is best on the validation rows, and those rows' scores."""
    chain, train, valid, (pooled, _) = fitted
    weights = prepared.train.counts.astype(np.float32)[:, None]
    parts = max(1, round(len(weights) / max(BATCH, 64 * recipe.copies)))
    batches = [Batch(chain.matrix(train[:, i::parts]), weights[i::parts]) for i in range(parts)]
    held = Batch(chain.matrix(valid), prepared.valid.counts.astype(np.float32)[:, None])
    emphasis = _emphasis(prepared)
    start = around_random_rows(prepared.train.rows[::parts] * emphasis, recipe.copies, rng)
    of_moves = emphasis[chain.order[chain.position]].repeat(2)[:, None]
    fitter, tried = CopyFitter(chain, pooled, recipe.strength), []
    passes = recipe.passes * (2 if parts == 1 else 1)  # A single batch makes only one step in each pass.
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


def _emphasis(prepared: PreparedRows) -> Float32s:
    """How many times each variable counts when the E step divides the rows among the copies.

    In a table of many numbers and few categories, the categories together count as much as the numbers. A
    copy then seldom mixes a category's values, which predicts the category better at almost no cost.
    """
    numbers = prepared.is_ordered
    times = np.clip(numbers.sum() / max((~numbers).sum(), 1), 1, MOST_EMPHASIS)
    return np.where(numbers, 1, times).astype(np.float32)[prepared.column_of]


def unguided_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """One circuit from the slides' sampler, fitted by smoothed counts. This round cannot be hurried."""
    circuit = sample(prepared.formula, Settings(seed=int(rng.integers(2**31)))).circuit
    return Round.of(fitted_by_counting(circuit, prepared), recipe)


def tree_round(
    prepared: PreparedRows, recipe: RoundRecipe, rng: np.random.Generator, until: float = inf
) -> Round:
    """The Chow-Liu circuit, which is a guided ensemble's first member."""
    return Round.of(validated(prepared.chow_liu, prepared))
