"""Logistic regressions of each variable on the variables before it, with the interactions that the rows show.

All the regressions are fitted together, by minibatch gradient descent (Adam; Kingma and Ba, 2015) with a
lasso penalty. Between fits, `interactions.py` proposes products of features for what is still unexplained.
"""

import time
from math import inf

import numpy as np
from scipy.special import logit

from psdd_core.learners.guided.features import Features
from psdd_core.learners.guided.interactions import Product, find_products
from psdd_core.learners.guided.regression import Float32s, Regression
from psdd_core.learners.guided.statistics import BLOCK_ROWS, PreparedRows
from psdd_core.rows import Bools, Indices

MOST_CELLS = 8_000_000
"""The fit uses a sample of a table that has more cells than this."""
BATCH = 384
STEPS = 60, 60, 120
"""The gradient steps before any products, after products of two factors, and after products of three."""
MANY_VARIABLES = 900
"""With more variables than this, steps are slow, so only the first stage is fitted."""
RATE = 0.3
RIDGE = 0.04
PRODUCT_PENALTY = 1.8
"""How many times harder a product is penalised, since it was chosen from among many."""
KNEE = 5.0
"""The penalty's pull on a slope is halved at this many standard errors from 0, to spare clear effects."""


def logistic(
    prepared: PreparedRows, order: Indices, penalty: float, rng: np.random.Generator, until: float = inf
) -> Regression:
    """Fit the regressions. A slope stays 0 unless it is about `penalty` standard errors from 0.

    The fit ends early at the time.time() `until`.
    """
    fit = _Fit(prepared, order, penalty, rng, until)
    fit.descend(STEPS[0])
    if len(order) > MANY_VARIABLES:
        return fit.result()
    newest: list[Product] = [(feature,) for feature in np.flatnonzero(fit.features.may_interact).tolist()]
    for steps in STEPS[1:]:
        if newest and time.time() < until:
            newest = find_products(fit.features, newest, fit.inputs, fit.residuals, fit.counts)
            fit.add(newest)
        if newest or steps == STEPS[-1]:
            fit.descend(steps)
    return fit.result()


class _Fit:
    """The regressions while they are being fitted.

    The inputs are the centred features and their products. The outputs are the features too: a slope on
    an output that spans several bins moves the log-odds of all those bins together.
    """

    def __init__(
        self, prepared: PreparedRows, order: Indices, penalty: float, rng: np.random.Generator, until: float
    ) -> None:
        self._order, self._penalty, self._rng, self._until = order, penalty, rng, until
        cases = prepared.train.cases.at_most(MOST_CELLS // len(order), rng)
        self.counts, self._total = cases.weights.astype(np.float32), float(cases.total)
        self._shares = (cases.weights / cases.total).astype(np.float32)
        self._rows = cases.rows.take(order, axis=1).astype(np.float32)
        self._means = self._shares @ self._rows
        self.features = Features.of(prepared, order)
        self._open = self.features.open_cells(self._rows)
        self.inputs = self.features.values(self._rows - self._means)
        self._products: list[Product] = []

        ones, trials = self.counts @ (self._rows * self._open), self.counts @ self._open
        chances = ((ones + 0.5) / (trials + 1)).clip(1e-6, 1 - 1e-6)
        self._intercepts, self._variances = logit(chances), chances * (1 - chances) * trials / self._total
        self._slopes = np.zeros((self.inputs.shape[1],) * 2, np.float32)

    def add(self, products: list[Product]) -> None:
        """Make the products further inputs, with slopes of 0."""
        columns = {f: self.inputs[:, f].copy() for f in {f for product in products for f in product}}
        values = np.ones((len(products), len(self.inputs)), np.float32)
        for line, product in zip(values, products, strict=True):
            for feature in product:
                line *= columns[feature]
        self.inputs = np.hstack([self.inputs, values.T])
        self._slopes = np.pad(self._slopes, ((0, len(products)), (0, 0)))
        self._products += products

    def residuals(self, wanted: Indices) -> tuple[Float32s, Float32s]:
        """For each row and wanted feature, observed minus predicted cases, and the variance of that."""
        features, slopes = self.features, self.features.spread(self._slopes)
        errors, variances = np.empty((2, len(self._rows), len(wanted)), np.float32)
        for start in range(0, len(self._rows), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            chances, is_open = self._chances(self.inputs[block] @ slopes), self._open[block]
            error, counts = (self._rows[block] - chances) * is_open, self.counts[block, None]
            # The predicted variance alone would be too small wherever the fit is overconfident.
            variance = (chances * (1 - chances) * is_open + error**2) / 2
            errors[block] = features.values(error).take(wanted, axis=1) * counts
            variances[block] = features.variances(variance).take(wanted, axis=1) * counts
        return errors, variances

    def descend(self, steps: int) -> None:
        """Take gradient steps of decreasing size."""
        features, slopes = self.features, self._slopes
        allowed, (pull, inverse_errors) = self._allowed_slopes(), self._penalty_terms()
        for_slopes, for_intercepts = _Adam(slopes), _Adam(self._intercepts)
        for step, (batch, shares) in enumerate(self._batches(steps)):
            if time.time() > self._until:
                break
            inputs, rate = self.inputs[batch], RATE * (1.01 - (step + 1) / steps)
            chances = self._chances(features.spread(inputs @ slopes))
            errors = (chances - self._rows[batch]) * self._open[batch] * shares
            gradient = inputs.T @ features.values(errors) + slopes * (RIDGE / self._total)
            direction, rates = for_slopes.step(gradient * allowed, rate)
            threshold = rates * pull / (1 + np.abs(slopes) * inverse_errors / KNEE)
            slopes -= rates * direction
            slopes -= np.minimum(np.maximum(slopes, -threshold), threshold)
            direction, rates = for_intercepts.step(errors.sum(axis=0), rate)
            self._intercepts -= rates * direction

    def _allowed_slopes(self) -> Bools:
        """An output may have a slope on an input that is complete before it, and of another column."""
        features = self.features
        last = np.array([*features.last, *(features.last[list(each)].max() for each in self._products)])
        is_other_column = features.column[last, None] != features.column[features.first]
        allowed: Bools = (last[:, None] < features.first) & is_other_column
        return allowed

    def _penalty_terms(self) -> tuple[Float32s, Float32s]:
        """For each slope, the penalty's gradient at 0, and 1 over the slope's standard error."""
        features, products = self.features, len(self._products)
        input_variances = np.einsum("r,ri,ri->i", self._shares, self.inputs, self.inputs)
        inverse_errors = np.sqrt(self._total * np.outer(input_variances, features.variances(self._variances)))
        penalties = np.outer([*features.penalties, *[PRODUCT_PENALTY] * products], features.penalties)
        pull = inverse_errors * penalties * self._penalty / self._total
        return pull.astype(np.float32), inverse_errors

    def _batches(self, steps: int) -> list[tuple[Indices | slice, Float32s]]:
        """For each step, the rows to use and the share of the cases that each of those rows stands for."""
        if len(self._rows) <= 2 * BATCH:
            return [(slice(None), self._shares[:, None])] * steps
        # Systematic sampling gives each case its turn as evenly as possible.
        running = self.counts.cumsum(dtype=float)
        drawn = running.searchsorted(
            (np.arange(steps * BATCH) + self._rng.random()) * running[-1] / (steps * BATCH)
        )
        share = np.full(1, 1 / BATCH, np.float32)
        return [(batch, share) for batch in self._rng.permutation(drawn).reshape(steps, BATCH)]

    def _chances(self, shifts: Float32s) -> Float32s:
        """The logistic function is written with tanh, which NumPy computes several times faster."""
        chances: Float32s = 0.5 + 0.5 * np.tanh((shifts + self._intercepts) / 2)
        return chances

    def result(self) -> Regression:
        features, count = self.features, len(self._order)
        slopes = features.spread(self._slopes)
        of_variables = features.spread(slopes[: len(features.first)].T).T
        by_distance = np.zeros((count, count), np.float32)
        for position, line in enumerate(of_variables):
            by_distance[position, : count - position - 1] = line[position + 1 :]
        used = sorted({feature for product in self._products for feature in product})
        return Regression(
            self._order,
            self._means,
            self._intercepts,
            np.sqrt(self._variances),
            by_distance,
            features.values(np.eye(count, dtype=np.float32))[:, used],
            tuple(tuple(map(used.index, product)) for product in self._products),
            slopes[len(features.first) :],
            self._shares @ self.inputs[:, used] ** 2,
        )


class _Adam:
    """Running means of a gradient and of its square."""

    def __init__(self, parameters: Float32s) -> None:
        self._mean, self._square = np.zeros_like(parameters), np.zeros_like(parameters)
        self._steps = 0

    def step(self, gradient: Float32s, rate: float) -> tuple[Float32s, Float32s]:
        """The direction to descend against, and each parameter's own step size."""
        self._steps += 1
        self._mean *= 0.8
        self._mean += 0.2 * gradient
        self._square *= 0.98
        self._square += 0.02 * gradient * gradient
        return self._mean, rate * (1 - 0.98**self._steps) ** 0.5 / (np.sqrt(self._square) + 1e-7)
