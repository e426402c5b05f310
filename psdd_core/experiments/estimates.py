"""Means, and how sure they are."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, stdtrit


class Estimate(NamedTuple):
    value: float
    margin: float
    """Half the width of its 95% interval; infinite where nothing can be said."""

    @property
    def is_clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return abs(self.value) > self.margin


def mean_of(sample: ArrayLike) -> Estimate:
    """With Student's interval.

    >>> [round(figure, 2) for figure in mean_of([1, 2, 3])]
    [2.0, 2.48]
    """
    values = np.asarray(sample, float)
    if len(values) < 2 or not np.isfinite(values).all():
        return Estimate(float(values.mean()), math.inf)
    error = values.std(ddof=1) / math.sqrt(len(values))
    return Estimate(float(values.mean()), float(stdtrit(len(values) - 1, 0.975) * error))


def log_mean_likelihood(totals: ArrayLike) -> float:
    """The slides' average of several total log-likelihoods. It lies within ln(their number) of the best.

    >>> round(log_mean_likelihood([-400, -450]), 2)
    -400.69
    """
    return float(logsumexp(totals) - math.log(np.size(totals)))
