"""Find interactions: products of features that would explain what the regressions so far get wrong.

Take the rows in which some condition holds, such as "age is below 14". If a second feature, such as sex, is
correlated there with the errors in predicting a later variable, then the product of the two is worth adding.
Each such correlation is judged by a score test (Rao, 1948), which needs no new fit.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import chdtri

from psdd_core.learners.guided.features import Features
from psdd_core.learners.guided.regression import Float32s
from psdd_core.rows import Indices

Product = tuple[int, ...]
"""The features that are multiplied, in increasing order."""

MOST_PRODUCTS = 100
FALSE_FINDS = 120
"""About this many products may pass the test by chance. The lasso then gives most of them no slope."""
WORK = 3e9
"""The multiplications that one search may take. They limit how many rows are examined for each condition."""
FEWEST_ROWS = 100
"""A table that is too wide to examine this many rows for each condition is not searched."""


def find_products(
    features: Features,
    conditions: list[Product],
    inputs: Float32s,
    residuals: Callable[[Indices], tuple[Float32s, Float32s]],
    counts: Float32s,
) -> list[Product]:
    """The most promising products of one of the `conditions` and one further feature.

    The arrays have a line for each row. `inputs` has the centred features. `residuals` returns the errors in
    predicting some features, and the variances of those errors, both multiplied by the rows' `counts`.
    """
    candidates = np.flatnonzero(features.may_interact)
    candidates = candidates[np.argsort(features.first[candidates], kind="stable")]
    most_rows = int(WORK / len(conditions) / len(candidates) ** 2)
    if most_rows < FEWEST_ROWS:
        return []
    inputs, (errors, variances) = inputs.take(candidates, axis=1), residuals(candidates)
    first, last = features.first[candidates], features.last[candidates]
    columns = features.column[first]
    is_earlier = (last[:, None] < first) & (columns[:, None] != columns)
    # As a condition, a feature stands for the side of its mean that has fewer rows.
    above = np.ascontiguousarray(inputs.T > 1e-4)
    holds = above ^ (above.mean(axis=1, keepdims=True) > 0.5)
    bar = chdtri(1, min(FALSE_FINDS / (len(candidates) ** 3 / 6), 0.02))
    all_covariances, all_information = inputs.T @ errors, (inputs**2).T @ variances + 1e-6

    index_of, gains = {feature: i for i, feature in enumerate(candidates.tolist())}, dict[Product, float]()
    for condition in conditions:
        own = [index_of[feature] for feature in condition]
        rows = np.flatnonzero(holds[own].all(axis=0))[:most_rows]
        later = slice(first.searchsorted(last[own].max(), "right"), None)
        if len(rows) < 2:
            continue
        partners = inputs[rows]
        partners -= counts[rows] @ partners / counts[rows].sum()
        # The partner's own slope has already absorbed this share of what these rows show.
        information = (partners**2).T @ variances[rows, later]
        share = (information / all_information[:, later]).clip(0, 0.8)
        covariances = partners.T @ errors[rows, later] - share * all_covariances[:, later]
        scores = covariances**2 / ((1 - share) * information + 0.3)
        excess = (np.maximum(scores - bar, 0) * is_earlier[:, later]).sum(axis=1)
        for partner in np.flatnonzero(excess * (columns[:, None] != columns[own]).all(axis=1)):
            product = tuple(sorted((*condition, int(candidates[partner]))))
            gains[product] = max(gains.get(product, 0), float(excess[partner]))
    return sorted(gains, key=gains.__getitem__, reverse=True)[:MOST_PRODUCTS]
