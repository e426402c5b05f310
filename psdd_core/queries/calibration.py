"""Calibration: whether the values that a model gives probability 0.8 are true about 80% of the time."""

from typing import NamedTuple

import numpy as np

from psdd_core.rows import Floats, Rows

_MANY_CASES = 500
"""With fewer cases than this, five groups are made instead of ten, so that each group has enough."""
_Z = 1.96
"""The normal quantile for a 95% interval."""


class CalibrationGroup(NamedTuple):
    """The predictions whose probabilities fall in one range."""

    predicted: float
    """Their mean probability."""
    observed: float
    """The share of them that came true."""
    low: float
    high: float
    """The ends of Wilson's 95% score interval for that share."""
    cases: float


def calibration(probabilities: Floats, truth: Rows, counts: Floats | None = None) -> list[CalibrationGroup]:
    """Group predictions by their probability, and see how often each group came true.

    `probabilities` has a row for each case and a column for each value, and `truth` has the index of each
    case's true value. Rows with no true value (a negative index) or no prediction (NaN) are left out.
    With two values, only the predictions of the second are grouped, since those of the first mirror them.
    With more, the predictions of all values are pooled.

    >>> [group] = calibration(np.array([[0.3, 0.7], [0.3, 0.7]]), np.array([1, 0]), np.array([60.0, 40]))
    >>> [round(figure, 2) for figure in group]
    [0.7, 0.6, 0.5, 0.69, 100.0]
    """
    usable = (truth >= 0) & ~np.isnan(probabilities[:, 0])
    values = np.arange(probabilities.shape[1]) if probabilities.shape[1] != 2 else np.array([1])
    row_counts = (np.ones(len(truth)) if counts is None else counts)[usable]
    predicted = probabilities[usable][:, values].ravel()
    came_true, weights = (truth[usable, None] == values).ravel(), row_counts.repeat(len(values))
    group_count = 10 if row_counts.sum() >= _MANY_CASES else 5
    group = np.minimum(predicted * group_count, group_count - 1).astype(np.intp)
    totals = (np.bincount(group, weights * each).tolist() for each in (1, predicted, came_true))
    return [
        CalibrationGroup(summed / cases, true / cases, *_wilson_interval(true / cases, cases), cases)
        for cases, summed, true in zip(*totals, strict=True)
        if cases
    ]


def _wilson_interval(share: float, cases: float) -> tuple[float, float]:
    """SciPy has this interval only for whole numbers, and counts may be fractional."""
    centre = (cases * share + _Z**2 / 2) / (cases + _Z**2)
    margin = _Z * (cases * share * max(1 - share, 0) + _Z**2 / 4) ** 0.5 / (cases + _Z**2)
    return centre - margin, centre + margin
