"""What each node of a circuit knows about the variables still to come, according to a regression.

Two nodes with nearly the same forecast can be merged with little loss. A forecast is updated from the
values that a node has read, not from its rows, so a node that no training row reaches has a forecast too.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array
from scipy.special import expit

from psdd_core.learners.guided.regression import Float32s, Regression
from psdd_core.rows import Floats, Indices

Mask = NDArray[np.bool_]

HORIZON = 20
"""A column this many columns ahead counts half, since what is remembered for it may be lost on the way."""
MOST_COORDINATES = 48


class Forecasts(NamedTuple):
    """The forecasts of several nodes that have all read the variables before one position."""

    position: int
    cases: Floats
    """About how many cases reach each node. It is above 0 even for a node that no training row reaches."""
    values: Float32s
    """For each node, the regression's factors so far, and then the shifts in log-odds from `position` on."""

    def take(self, nodes: Indices, cases: Floats) -> Forecasts:
        """Copies of the given nodes' forecasts, with new numbers of cases."""
        return Forecasts(self.position, cases, self.values[nodes])

    def merged(self, groups: Indices) -> Forecasts:
        """The mean forecast of each group of nodes. The groups are numbered from 0, and none is empty."""
        cases = np.bincount(groups, self.cases).astype(float)
        shares = (self.cases / cases[groups]).astype(np.float32)
        averaging = csc_array((shares, groups, np.arange(len(groups) + 1)), (len(cases), len(groups)))
        return Forecasts(self.position, cases, averaging @ self.values)


class Forecaster:
    """Updates and compares forecasts. `columns` has the column of each variable."""

    def __init__(self, regression: Regression, columns: Indices) -> None:
        self.regression = regression
        self._count, self._reach = regression.slopes.shape
        self._factors = regression.factors.shape[1]
        self._column_rank = np.append(0, np.diff(columns[regression.order]) != 0).cumsum()
        ends = [np.flatnonzero(weights)[-1] for weights in regression.factors.T]
        self._product_ends = np.array([max(ends[f] for f in product) for product in regression.products])
        """The position at which each product's value becomes known."""
        # A padded factor has the value 1, so that products of any length fit one array.
        longest = max(map(len, regression.products), default=0)
        self._members = np.array([p + (-1,) * (longest - len(p)) for p in regression.products], np.intp)

    def start(self, cases: float) -> Forecasts:
        """The forecast of the root, which knows nothing yet."""
        return Forecasts(0, np.array([cases]), np.zeros((1, self._factors + self._reach), np.float32))

    def shifts(self, forecasts: Forecasts) -> Float32s:
        """For each node, how far the log-odds of each variable to come lie from that variable's intercept."""
        return forecasts.values[:, self._factors :]

    def chances(self, forecasts: Forecasts, position: int) -> Floats:
        """For each node, the probability that the variable at `position` is true."""
        shifts, ahead = self.shifts(forecasts), position - forecasts.position
        shift = shifts[:, ahead] if ahead < shifts.shape[1] else np.zeros(len(shifts))
        chances: Floats = expit((shift + self.regression.intercepts[position]).clip(-12, 12), dtype=float)
        return chances

    def after(self, forecasts: Forecasts, read: Floats) -> Forecasts:
        """The forecasts once each node has read the next variable, whose mean at each node is in `read`."""
        regression, position, factors = self.regression, forecasts.position, self._factors
        centred = (read - regression.means[position]).astype(np.float32)[:, None]
        ahead, known = min(self._reach, self._count - position - 1), self.shifts(forecasts)[:, 1:]
        values = np.empty((len(read), factors + ahead), np.float32)
        shifts = np.multiply(centred, regression.slopes[position, :ahead], out=values[:, factors:])
        shifts[:, : known.shape[1]] += known
        if factors:
            values[:, :factors] = forecasts.values[:, :factors] + centred * regression.factors[position]
            if len(complete := np.flatnonzero(self._product_ends == position)):
                members = self._members[complete]
                products = np.where(members < 0, 1, values[:, members]).prod(axis=2)
                shifts += products @ regression.product_slopes[complete, position + 1 :]
        return Forecasts(position + 1, forecasts.cases, values)

    def points(self, forecasts: Forecasts, stop: int, fixed: Mask | None) -> Float32s:
        """Coordinates in which merging n cases with a node at distance d loses about n × d² / 2 nats.

        Only the variables before position `stop` count. `fixed` marks, for each node, the variables that its
        formula leaves only one value, which cannot be predicted wrongly.
        """
        weights = self._weights(forecasts.position, stop)
        points = self.shifts(forecasts)[:, : len(weights)] * np.sqrt(weights)
        if fixed is not None:
            points *= ~fixed[:, : len(weights)]
        if self._factors:
            # A factor whose product is incomplete shifts nothing yet, but it must be remembered.
            worth = self._factor_worth(forecasts.position, forecasts.position, weights).sum(axis=1)
            points = np.hstack([points, forecasts.values[:, : self._factors] * np.sqrt(worth)])
        shares = (forecasts.cases / forecasts.cases.sum()).astype(np.float32)
        points -= shares @ points
        if points.shape[1] > MOST_COORDINATES:
            points = points[:, (shares @ points**2).argpartition(-MOST_COORDINATES)[-MOST_COORDINATES:]]
        return points

    def influence(self, position: int, targets: range) -> Float32s:
        """How far the variable at `position` moves the point of each of the `targets`, squared."""
        weights = self._weights(targets.start, targets.stop)
        slopes = self.regression.slopes[position, targets.start - position - 1 :][: len(weights)]
        moves = np.zeros_like(weights)
        moves[: len(slopes)] = slopes**2 * weights[: len(slopes)]
        if self._factors:
            moves += self.regression.factors[position] ** 2 @ self._factor_worth(
                position, targets.start, weights
            )
        return moves

    def _weights(self, start: int, stop: int) -> Float32s:
        """How much a squared shift matters, for each variable from `start` on that is within reach."""
        span = slice(start, min(stop, start + self._reach))
        nearness = HORIZON / (HORIZON + self._column_rank[span] - self._column_rank[start])
        weights: Float32s = self.regression.scales[span] ** 2 * nearness.astype(np.float32)
        return weights

    def _factor_worth(self, position: int, start: int, weights: Float32s) -> Float32s:
        """For each factor and each variable from `start` on, the mean squared move per unit of the factor.

        It counts the products that are still incomplete before `position`.
        """
        incomplete = np.flatnonzero(self._product_ends >= position)
        members = self._members[incomplete]
        variances = np.append(self.regression.factor_variances + 1e-6, 1)[members]
        partners = np.zeros((self._factors + 1, len(incomplete)), np.float32)
        partners[members, np.arange(len(incomplete))[:, None]] = (
            variances.prod(axis=1, keepdims=True) / variances
        )
        slopes = self.regression.product_slopes[incomplete, start : start + len(weights)]
        worth: Float32s = partners[:-1] @ (slopes**2 * weights)
        return worth
