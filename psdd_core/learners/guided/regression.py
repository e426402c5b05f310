"""A regression of each variable on the variables before it, in the order of a vtree's leaves.

Here and in the neighbouring modules, a variable's *position* is its index in that order. This module has the
result's type, and a quick fit by least squares. `logistic.py` has a slower and better fit.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, get_lapack_funcs
from scipy.special import logit

from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats, Indices

Float32s = NDArray[np.float32]

RIDGE = 1.0
"""The ridge penalty of least squares, in rows."""
BLOCK = 128
"""In a wide table, least squares regresses a variable on at least this many of the variables before it."""


def _empty() -> Float32s:
    return np.zeros((0, 0), np.float32)


@dataclass(frozen=True, eq=False)
class Regression:
    """A variable's log-odds are its intercept, plus slopes times the centred variables and products so far.

    A *factor* is a weighted sum of one column's centred variables, such as "sex is male" or "age is below
    14". A *product* multiplies factors of different columns, and so expresses an interaction.
    """

    order: Indices
    """The variable at each position."""
    means: Float32s
    intercepts: Float32s
    scales: Float32s
    """A change of d in a variable's log-odds costs a row about (d × scale)² / 2 in log-likelihood."""
    slopes: Float32s
    """Entry [i, d] is the slope on position i of position i + 1 + d. Slopes beyond the last d are 0."""
    factors: Float32s = field(default_factory=_empty)
    """Entry [i, f] is the weight of position i in factor f."""
    products: tuple[tuple[int, ...], ...] = ()
    """The factors of each product."""
    product_slopes: Float32s = field(default_factory=_empty)
    """Entry [k, i] is the slope of position i on product k."""
    factor_variances: Float32s = field(default_factory=_empty)


def least_squares(prepared: PreparedRows, order: Indices) -> Regression:
    """Linear regressions without products, scaled to log-odds as in linear discriminant analysis."""
    count, total = len(order), prepared.train.total
    reach = count if count <= 3 * BLOCK else 2 * BLOCK
    slopes, scales = np.zeros((count, reach), np.float32), np.zeros(count, np.float32)
    step = count if reach == count else BLOCK
    for start in range(0, count, step):
        first, stop = max(0, start - BLOCK), min(start + step, count)
        coefficients, variances = nested_regressions(prepared.pairs(order[first:stop]).scatter, total)
        targets, sources = np.tril(coefficients, -1).nonzero()
        targets, sources = (each[targets >= start - first] for each in (targets, sources))
        slopes[first + sources, targets - sources - 1] = coefficients[targets, sources] / variances[targets]
        scales[start:stop] = np.sqrt(variances[start - first :])
    means = prepared.means[order].astype(np.float32)
    intercepts = logit((means * total + 0.5) / (total + 1)).clip(-20, 20)
    return Regression(order, means, intercepts, scales, slopes)


def nested_regressions(scatter: Floats, rows: float) -> tuple[Floats, Floats]:
    """Regress each variable on all the variables before it, given the covariance matrix times the `rows`.

    Returns the slopes, of variable j in line j below the diagonal, and each variable's residual variance.
    A slope within one standard error of 0 is dropped, and the other slopes shrink toward 0.
    """
    # Each line of the inverse Cholesky factor is one of these regressions, divided by its residual's norm.
    factor = cholesky(
        scatter + max(RIDGE, 1e-6 * rows) * np.eye(len(scatter)), lower=True, check_finite=False
    )
    inverse = get_lapack_funcs("trtri", (factor,))(factor, lower=True)[0]
    squares = inverse**2
    # Each further variable adds to the slopes' errors. The share of its residual that comes from the ridge
    # alone is left out, or a variable that is determined by the earlier ones would inflate every error.
    from_rows = np.maximum(1 - RIDGE * squares.sum(axis=1, keepdims=True), 0)
    errors = np.cumsum(squares * from_rows, axis=0)
    shrinkage = np.maximum(1 - errors / (rows * squares + 1e-30), 0)
    return -inverse * shrinkage * factor.diagonal()[:, None], factor.diagonal() ** 2 / rows
