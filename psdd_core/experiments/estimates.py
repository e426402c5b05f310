"""Means with their 95% confidence intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, stdtrit

from psdd_core.rows import Floats


class Estimate(NamedTuple):
    value: float
    margin: float
    """Half the width of the value's 95% interval. It is infinite if no interval can be given."""

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return abs(self.value) > self.margin


def mean_of(sample: ArrayLike, counts: Floats | None = None) -> Estimate:
    """The mean with Student's t interval. Value i occurs `counts[i]` times, which must be more than 0.

    >>> [round(figure, 2) for figure in mean_of([1, 2, 3])]
    [2.0, 2.48]
    """
    values = np.asarray(sample, float)
    size = len(values) if counts is None else counts.sum()
    mean = float(np.average(values, weights=counts))
    if size < 2 or not np.isfinite(values).all():
        return Estimate(mean, math.inf)
    error = math.sqrt(np.average((values - mean) ** 2, weights=counts) / (size - 1))
    return Estimate(mean, float(stdtrit(size - 1, 0.975) * error))


def log_mean_likelihood(totals: ArrayLike) -> float:
    """The log of the mean likelihood, from several total log-likelihoods: the slides' "average".

    For n totals, the result is at most ln n below the best of them.

    >>> round(log_mean_likelihood([-400, -450]), 2)
    -400.69
    """
    return float(logsumexp(totals) - math.log(np.size(totals)))
