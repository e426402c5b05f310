"""When rows look alike: when what is known of them forecasts the same values for the variables to come."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, get_lapack_funcs
from scipy.sparse import csc_array

from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats, Indices, Rows

Mask = NDArray[np.bool_]
Singles = NDArray[np.float32]

RIDGE = 1.0
"""Rows' worth of doubt about every coefficient."""
HORIZON, TABLE_HORIZON = 5, 20
"""A column this many places ahead counts half: what is remembered for it may be forgotten on the way. The
second holds where columns have many values, and so tell more about each other."""
TARGETS = 32
"""How many of the variables to come are forecast at a time."""
FEW_GROUPS = 32
"""Up to this many groups of rows are summed quicker by a dense product than by a sparse one."""
STRETCH = 128
"""A forecast looks at least this many variables back and ahead, and at most twice as many."""


def regressions(scatter: Floats, rows: float) -> Singles:
    """In line j, minus the slopes of variable j on those before it, in deviations of what they leave of it.

    `scatter` is the covariance matrix times the number of `rows`. A slope within one standard error of 0 is
    dropped, and the others shrink.
    """
    # The lines of the inverse Cholesky factor hold all those regressions at once.
    factor = cholesky(scatter + RIDGE * np.eye(len(scatter)), lower=True, check_finite=False)
    squares = (inverse := get_lapack_funcs("trtri", (factor,))(factor, lower=True)[0]) ** 2
    # Each further variable adds to the errors of the slopes, but not for the share of it that is only ridge:
    # one that those before it determine would otherwise drown them all.
    from_rows = np.maximum(1 - RIDGE * squares.sum(axis=1, keepdims=True), 0)
    errors = np.cumsum(squares * from_rows, axis=0)
    slopes: Singles = (inverse * np.maximum(1 - errors / (rows * squares + 1e-30), 0) * np.sqrt(rows)).astype(
        np.float32
    )
    return slopes


class Forecast:
    """What the variables so far say of those to come. Variables are named by their place among the `leaves`.

    A forecast is measured in standard deviations of what its regression leaves unexplained. Treating n rows
    as if their forecasts were d further along therefore costs about n·d²/2 nats of likelihood. It costs
    nothing for a variable that the formula has `fixed`; those are given as the bits of an integer.
    """

    def __init__(self, prepared: PreparedRows, leaves: Indices, rows: Rows) -> None:
        self._prepared, self._leaves, self._rows = prepared, leaves, rows
        self._window, self._horizon = (
            range(0),
            HORIZON if len(prepared.columns) == len(leaves) else TABLE_HORIZON,
        )

    def influence(self, place: int, ahead: range, fixed: int) -> tuple[float, int]:
        """How far, squared, one variable moves the forecast of those `ahead`, and which moves most."""
        targets, nearness = self._look(ahead)
        if place not in self._window:
            return 0.0, ahead.start
        moves = self._slopes[targets, place - self._window.start] ** 2 * nearness
        if fixed:
            moves[self._masks([fixed])[0, targets]] = 0
        return float(moves.sum()), ahead[moves.argmax()]

    def sums(self, group_of: Indices, groups: Indices, ahead: range, fixed: Sequence[int]) -> Floats:
        """For each of the `groups`, the sum over its rows of their forecasts of the variables `ahead`.

        `group_of` has an entry for each row, and `fixed` one for each of the `groups`.
        """
        span, nearness = self._look(ahead)
        known, targets = span.start, np.arange(len(nearness))
        if len(targets) > TARGETS:
            targets = (self._explained[known - 1, span] * nearness).argpartition(-TARGETS)[-TARGETS:]
        if len(groups) <= FEW_GROUPS:
            sums = (groups[:, None] == group_of).astype(np.float32) @ self._table[:, :known]
        else:
            one_each = np.ones(len(group_of), np.float32), group_of, np.arange(len(group_of) + 1)
            members = csc_array(one_each, shape=(max(group_of.max(), groups.max()) + 1, len(group_of)))
            sums = (members @ self._table)[groups, :known]
        forecasts: Floats = sums @ self._slopes[known + targets, :known].T * np.sqrt(nearness[targets])
        if any(fixed):
            kinds = {bits: kind for kind, bits in enumerate(dict.fromkeys(fixed))}
            forecasts[self._masks(list(kinds))[:, known + targets][[kinds[bits] for bits in fixed]]] = 0
        return forecasts

    def _look(self, ahead: range) -> tuple[slice, Floats]:
        """Regress in a window around the start of `ahead`. Returns the part ahead, and how near each is."""
        count = len(self._leaves)
        start = max(0, min((ahead.start // STRETCH - 1) * STRETCH, count - 3 * STRETCH))
        if (window := range(start, min(count, start + 3 * STRETCH))) != self._window:
            variables = self._leaves[start : window.stop]
            scatter = self._prepared.pairs(variables).scatter
            self._window, self._slopes = window, regressions(scatter, self._prepared.train.total)
            self._explained = np.cumsum(self._slopes.T**2 * scatter.diagonal()[:, None], axis=0)
            self._table = self._rows.take(variables, axis=1).astype(np.float32)
            self._columns = np.append(0, np.diff(self._prepared.column_of[variables]) != 0).cumsum()
        columns = self._columns[span := slice(ahead.start - start, min(ahead.stop, window.stop) - start)]
        return span, self._horizon / (self._horizon + columns - columns[0])

    def _masks(self, sets: Sequence[int]) -> Mask:
        """Each set of places, over the window."""
        start, length = self._window.start, len(self._window) // 8 + 1
        octets = b"".join((bits >> start & (1 << 8 * length) - 1).to_bytes(length, "little") for bits in sets)
        return (
            np.unpackbits(np.frombuffer(octets, np.uint8), bitorder="little")
            .view(bool)
            .reshape(len(sets), -1)
        )


def cluster(points: Floats, sizes: Floats, kinds: Indices, most: int, price: float) -> Indices:
    """Ward's clustering of weighted points, in which different `kinds` never meet. Returns their clusters.

    Merging goes on while it costs under `price` nats, and further if there are more than `most` clusters.
    SciPy's takes no weights, and this one merges many mutually nearest pairs at once.

    >>> cluster(np.array([[0.0], [5.0], [0.1], [0.0]]), np.ones(4), np.array([7, 7, 7, 8]), 4, 1.0).tolist()
    [0, 1, 0, 2]
    """
    labels = np.arange(len(points))
    # Exact ties would leave one mutual pair a round.
    points = np.concatenate([points, 1e-4 * np.sin(labels)[:, None]], axis=1)
    sizes, mixed = sizes.copy(), kinds.any()
    while (count := len(points)) > 1:
        costs = points @ points.T
        halves, inverses = costs.diagonal() / 2, 1 / sizes
        costs = (np.add.outer(halves, halves) - costs) / np.add.outer(inverses, inverses)
        if mixed:
            costs[kinds[:, None] != kinds] = np.inf
        costs.ravel()[:: count + 1] = np.inf
        nearest, own = costs.argmin(axis=1), np.arange(count)
        cost = costs[own, nearest]
        kept = ((nearest[nearest] == own) & (own < nearest)).nonzero()[0]
        kept = kept[cost[kept].argsort()]
        cheap = int(cost[kept].searchsorted(price))
        if count - most > cheap:  # a pair dearer than the next `count - most` merges may never be needed
            bar = min(np.sort(cost)[count - most - 1], 1e300)
            cheap = max(cheap, min(count - most, int(cost[kept].searchsorted(bar * 1.001 + 1e-9))))
        if not cheap:
            break
        gone = nearest[kept := kept[:cheap]]
        sizes[kept] += sizes[gone]
        points[kept] += (points[gone] - points[kept]) * (sizes[gone] / sizes[kept])[:, None]
        stays = np.ones(count, bool)
        stays[gone] = False
        number = stays.cumsum() - 1
        number[gone] = number[kept]
        labels, points, sizes, kinds = number[labels], points[stays], sizes[stays], kinds[stays]
    return labels
