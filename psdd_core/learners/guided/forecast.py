"""When rows look alike: when what is known of them forecasts the same values for the variables to come."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, get_lapack_funcs

from psdd_core.rows import Floats, Indices

Mask = NDArray[np.bool_]

RIDGE = 1.0
"""Rows' worth of doubt about every coefficient."""
HORIZON = 5
"""A variable this many places ahead counts half: what is remembered for it may be forgotten on the way."""
TARGETS = 32
"""How many of the variables to come are forecast at a time."""


class Forecast:
    """Each variable's linear regression on those before it. Variables are named by their place in that order.

    A forecast is measured in standard deviations of what the regression leaves unexplained. Treating n rows
    as if their forecasts were d further along therefore costs about n·d²/2 nats of likelihood. It costs
    nothing for a variable that the formula has `fixed`.
    """

    def __init__(self, scatter: Floats, rows: int) -> None:
        """`scatter` is the covariance matrix times the number of `rows`."""
        # The rows of the inverse Cholesky factor hold all those regressions at once.
        factor = cholesky(scatter + RIDGE * np.eye(len(scatter)), lower=True, check_finite=False)
        squares = (inverse := get_lapack_funcs("trtri", (factor,))(factor, lower=True)[0]) ** 2
        # A coefficient within one standard error of 0 is dropped, and the others shrink.
        kept = np.maximum(1 - np.cumsum(squares, axis=0) / (rows * squares + 1e-30), 0)
        self._slopes = (inverse * kept * np.sqrt(rows)).astype(np.float32)
        self._explained = np.cumsum(self._slopes.T**2 * scatter.diagonal()[:, None], axis=0)
        self._nearness = 1 / (1 + np.arange(len(scatter)) / HORIZON)

    def influence(self, place: int, ahead: range, fixed: Mask) -> tuple[float, int]:
        """How far, squared, one variable moves the forecast of those `ahead`, and which moves most."""
        moves = self._slopes[ahead.start : ahead.stop, place] ** 2 * self._nearness[: len(ahead)]
        moves[fixed[ahead.start : ahead.stop]] = 0
        return float(moves.sum()), ahead[moves.argmax()]

    def points(self, means: NDArray[np.float32], ahead: range, fixed: Mask) -> Floats:
        """For each of some mean rows, what the variables before `ahead` forecast of those in it."""
        known = ahead.start
        targets = np.arange(len(ahead))
        if len(ahead) > TARGETS:
            worth = self._explained[known - 1, known : ahead.stop] * self._nearness[: len(ahead)]
            targets = worth.argpartition(-TARGETS)[-TARGETS:]
        forecasts: Floats = means[:, :known] @ self._slopes[known + targets, :known].T
        return np.where(fixed[..., known + targets], 0, forecasts * np.sqrt(self._nearness[targets]))


def cluster(points: Floats, sizes: Floats, kinds: Indices, most: int, price: float) -> Indices:
    """Ward's clustering of weighted points, in which different `kinds` never meet. Returns their clusters.

    Merging goes on while it costs under `price` nats, and further if there are more than `most` clusters.
    SciPy's takes no weights, and this one merges many mutually nearest pairs at once.

    >>> cluster(np.array([[0.0], [5.0], [0.1], [0.0]]), np.ones(4), np.array([7, 7, 7, 8]), 4, 1.0).tolist()
    [0, 1, 0, 2]
    """
    labels = np.arange(len(points))
    # Exact ties would leave one mutual pair a round.
    points = np.column_stack([points, 1e-4 * np.sin(labels)])
    sizes = sizes.copy()
    while (count := len(points)) > 1:
        lengths = np.einsum("ij,ij->i", points, points)
        costs = points @ (-2 * points.T)
        costs += lengths
        costs += lengths[:, None]
        costs /= np.add.outer(2 / sizes, 2 / sizes)
        if kinds.min() < kinds.max():
            costs[kinds[:, None] != kinds] = np.inf
        costs.flat[:: count + 1] = np.inf
        nearest, own = costs.argmin(axis=1), np.arange(count)
        cost = costs[own, nearest]
        kept = np.flatnonzero((nearest[nearest] == own) & (own < nearest))
        kept = kept[cost[kept].argsort()]
        cheap = int(cost[kept].searchsorted(price))
        if count > most:  # a pair dearer than the next `count - most` merges may never be needed
            bar = min(np.sort(cost)[count - most - 1], 1e300)
            cheap = max(cheap, min(count - most, int(cost[kept].searchsorted(bar * 1.001 + 1e-9))))
        if not cheap:
            break
        kept = kept[:cheap]
        gone = nearest[kept]
        sizes[kept] += sizes[gone]
        points[kept] += (points[gone] - points[kept]) * (sizes[gone] / sizes[kept])[:, None]
        stays = np.ones(count, bool)
        stays[gone] = False
        number = stays.cumsum() - 1
        number[gone] = number[kept]
        labels, points, sizes, kinds = number[labels], points[stays], sizes[stays], kinds[stays]
    return labels
