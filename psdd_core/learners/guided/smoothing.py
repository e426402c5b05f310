"""Weights for a chain, smoothed so that a state with few rows relies on what the regression forecasts.

The estimate is built in steps. It starts from all models of the formula being equally likely. The
regression's forecast is added, and then the counts of ever finer contexts: the variable, the formula that is
left, and the state. The validation rows decide how much the counts of each kind of context are trusted.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, rel_entr, softmax

from psdd_core.learners.guided.chain import Chain
from psdd_core.learners.guided.forecast import Forecaster
from psdd_core.learners.guided.traffic import PRIOR_CASES
from psdd_core.rows import Floats, Indices

STRENGTHS = np.array([0.5, 2, 8, 32, 128, 2048])
"""The numbers of rows that a prior estimate may count for, beside a context's own rows."""
OUTLIER_NATS = 8.0
"""A context is an outlier if its own frequency explains its rows better than the prior does by this much."""
OUTLIER_FLOOR = 0.003
"""The least weight that each strength keeps for an outlier, whatever suits the other contexts."""
NEWTON_STEPS = 8
TINY = 1e-9


class Smoothed(NamedTuple):
    """The probabilities of each state's two moves."""

    from_training: Floats
    final: Floats
    """These also count the validation rows, if those were taken from the training rows."""


def smoothed(chain: Chain, forecaster: Forecaster, seen: Floats, held: Floats, refit: bool) -> Smoothed:
    """`seen` and `held` say how many training cases and validation cases take each move of each state."""
    free = np.flatnonzero(chain.free)
    results = [chain.allowed.astype(float), chain.allowed.astype(float)]
    if not len(free):
        return Smoothed(*results)
    shifts = _forecast_shifts(chain, forecaster, seen)[free]
    variable = np.unique(chain.position[free], return_inverse=True)[1]
    formula = np.unique(chain.position[free] * len(chain.free) + chain.formula[free], return_inverse=True)[1]
    seen, held = seen[free], held[free]
    contexts = variable, formula, np.arange(len(free))
    by_variable, by_formula, by_state = (_ContextSmoother(seen, held, context) for context in contexts)
    # The training counts come first, because only they can be judged by the validation rows. Each smoother
    # keeps that verdict for the final counts.
    for result, counts in zip(results, (seen, seen + held) if refit else (seen,), strict=False):
        uniform = chain.uniform[free, 1]
        target = by_variable.estimate(by_variable.mean(uniform, counts), counts)
        chances = _recalibrated(logit(uniform), shifts, counts, variable, target)
        before = by_formula.mean(chances, counts)
        offsets = logit(by_formula.estimate(before, counts)) - logit(before)
        chances = by_state.estimate(_inside(expit(logit(chances) + offsets[formula])), counts)
        result[free] = np.column_stack([1 - chances, chances])
    return Smoothed(results[0], results[1 if refit else 0])


def _forecast_shifts(chain: Chain, forecaster: Forecaster, seen: Floats) -> Floats:
    """For each state, the regression's shift in the log-odds of the state's own variable."""
    shifts, forecasts = [], forecaster.start(seen[0].sum())
    for position, states in enumerate(chain.layers):
        shifts.append(forecaster.shifts(forecasts)[:, 0].copy())
        if position + 1 < len(chain.layers):
            chances = forecaster.chances(forecasts, position)
            shares = (
                seen[states] + PRIOR_CASES * np.column_stack([1 - chances, chances]) * chain.allowed[states]
            )
            cases = shares * (forecasts.cases / shares.sum(axis=1))[:, None] + 1e-12
            sources, values = chain.allowed[states].nonzero()
            forecasts = forecaster.after(
                forecasts.take(sources, cases[sources, values]), values.astype(float)
            )
            forecasts = forecasts.merged(chain.next[states][sources, values] - states.stop)
    return np.concatenate(shifts, dtype=float)


def _recalibrated(
    log_odds: Floats, shifts: Floats, counts: Floats, variable: Indices, target: Floats
) -> Floats:
    """Add the shifts to the states' log-odds, with an intercept and a slope of at most 1 for each variable.

    The two are fitted to the counts by Newton's method, so that the variable's mean probability is `target`.
    """

    def total(values: Floats) -> Floats:
        return np.bincount(variable, values).astype(float, copy=False)

    rows = counts.sum(axis=1) + TINY
    shifts = shifts - (total(rows * shifts) / total(rows))[variable]
    ones = counts[:, 1] + rows * (target - total(counts[:, 1]) / total(rows))[variable]
    intercept, slope = logit(target) - total(rows * log_odds) / total(rows), np.full(len(target), 0.5)
    for _ in range(NEWTON_STEPS):
        chances = expit(log_odds + intercept[variable] + slope[variable] * shifts)
        errors, curvature = ones - rows * chances, rows * (chances * (1 - chances) + 1e-6)
        weight = total(curvature)
        centre = total(curvature * shifts) / weight
        centred = shifts - centre[variable]
        # The slope has a weak prior at 1.
        step = (total(errors * centred) + 1 - slope) / (total(curvature * centred**2) + 1)
        step = (slope + step.clip(-0.25, 0.25)).clip(0, 1) - slope
        slope += step
        intercept += (total(errors) / weight - centre * step).clip(-1.5, 1.5)
    chances = expit(log_odds + intercept[variable] + slope[variable] * shifts)
    return _inside(chances)


def _inside(chances: Floats) -> Floats:
    """Keep probabilities away from 0 and 1, so that every model of the formula stays possible."""
    return chances.clip(TINY, 1 - TINY)


class _ContextSmoother:
    """Smooths the counts of one kind of context toward a prior. `context` numbers each state's context."""

    def __init__(self, seen: Floats, held: Floats, context: Indices) -> None:
        self._context = context
        self._seen, self._held = self._pooled(seen), self._pooled(held)
        self._trust: Floats | None = None

    def mean(self, chances: Floats, counts: Floats) -> Floats:
        """For each context, the mean of its states' chances over their cases."""
        rows = counts.sum(axis=1) + TINY
        means = np.bincount(self._context, rows * chances) / np.bincount(self._context, rows)
        return _inside(means)

    def estimate(self, prior: Floats, counts: Floats) -> Floats:
        """Each context's chance of the value 1, averaged over the strengths that the prior might have."""
        counts, priors = self._pooled(counts), np.column_stack([1 - prior, prior])
        if self._trust is None:
            self._trust = self._trust_in_strengths(priors)
        rows = counts.sum(axis=1, keepdims=True)
        trust = np.tile(self._trust, (len(rows), 1))
        deviance = rel_entr(counts, rows * priors).sum(axis=1)
        outliers = deviance > OUTLIER_NATS
        # Under a strength s, the deviance of n rows is 1 + n / (s + 1) times that under the prior.
        spread = 1 + rows[outliers] / (STRENGTHS + 1)
        likelihoods = np.exp(-np.minimum(deviance[outliers, None] / spread, 50)) / np.sqrt(spread)
        trust[outliers] = (trust[outliers] + OUTLIER_FLOOR) * likelihoods
        estimates = (counts[:, 1:] + STRENGTHS * priors[:, 1:]) / (rows + STRENGTHS)
        return _inside((trust * estimates).sum(axis=1) / trust.sum(axis=1))

    def _trust_in_strengths(self, priors: Floats) -> Floats:
        """The posterior of each strength, given the validation rows."""
        context, value = self._held.nonzero()
        strengths = STRENGTHS[:, None]
        smoothed_counts = self._seen[context, value] + strengths * priors[context, value]
        predicted = smoothed_counts / (self._seen[context].sum(axis=1) + strengths)
        # Where the validation rows say little, the prior is trusted.
        trust: Floats = softmax(np.log(STRENGTHS) / 2 + np.log(predicted) @ self._held[context, value])
        return trust

    def _pooled(self, counts: Floats) -> Floats:
        return np.column_stack([np.bincount(self._context, side) for side in counts.T])
