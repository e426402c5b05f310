"""Group weighted points so that little is lost by replacing each group with its mean."""

import numpy as np

from psdd_core.learners.guided.regression import Float32s
from psdd_core.rows import Floats, Indices


def cluster(points: Float32s, weights: Floats, kinds: Indices, most: int, price: float) -> Indices:
    """Number the points' groups from 0. Points of different `kinds` never share a group.

    By Ward's criterion (Ward, 1963), merging weights v and w at distance d costs v w / (v + w) × d² / 2.
    Ward's method merges one pair at a time, but a single pass does as well here: a point starts a group if
    merging it with its nearest heavier point would cost at least `price`. Only the `most` costliest points
    do so, besides the heaviest of each kind. Every other point joins the nearest point that starts a group.

    >>> cluster(np.array([[0.0], [5.0], [0.1], [0.0]]), np.ones(4), np.array([7, 7, 7, 8]), 4, 1.0).tolist()
    [0, 1, 0, 2]
    """
    by_weight = np.argsort(-weights, kind="stable")
    points, weights, kinds = points[by_weight], weights[by_weight], kinds[by_weight]
    count, halves = len(points), (points**2).sum(axis=1) / 2
    # Entry [i, j] is half the squared distance, less a term that depends only on i.
    distances = halves - points @ points.T
    if kinds.any():
        np.putmask(distances, kinds[:, None] != kinds, np.inf)
    to_heavier = np.where(np.tri(count, k=-1, dtype=bool), distances, np.inf)
    nearest = to_heavier.argmin(axis=1)
    costs = (to_heavier[np.arange(count), nearest] + halves) / (1 / weights + 1 / weights[nearest])

    starts_group = costs >= price
    starts_group[np.argsort(-costs, kind="stable")[most:]] = False
    starts_group |= costs == np.inf
    groups: Indices = starts_group.cumsum() - 1
    groups[~starts_group] = distances[~starts_group].compress(starts_group, axis=1).argmin(axis=1)
    return groups[by_weight.argsort()]
