"""The order that the rows suggest for the vtree's leaves: column by column, with dependent columns close."""

from itertools import compress

import numpy as np

from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Floats, Indices
from psdd_core.vtrees.orders import draw_order, partial_correlations

GROUP = 1_200
"""About the most variables that are ordered together, which takes their square in time and memory."""
REPEATS = 1.0
"""Two columns with this many nats of mutual information nearly repeat each other."""


def leaf_order(prepared: PreparedRows, recipe: Recipe, rng: np.random.Generator) -> list[int]:
    """Draw an order of the variables, of the recipe's kind. The variables of a column stay together."""
    if recipe.order == "columns":
        columns = prepared.columns[:: rng.choice((1, -1))]
    else:
        columns = []
        for group in _groups(prepared):
            affinities = _affinities(prepared, group, direct=recipe.order == "direct")
            columns += [
                group[i] for i in draw_order(affinities, recipe.noise, rng, along_tree=recipe.order == "tree")
            ]
    if recipe.categories_first:
        columns = _categories_first(prepared, columns)
    order: list[int] = np.concatenate(columns).tolist()
    return order


def _affinities(prepared: PreparedRows, columns: list[Indices], direct: bool) -> Floats:
    """The mutual information of each two columns. If `direct`, it is estimated given all other columns."""
    information, scatter = prepared.pairs(np.concatenate(columns))
    affinities = partial_correlations(scatter) ** 2 / 2 if direct else information
    if (sizes := np.array([len(variables) for variables in columns])).max() > 1:
        starts = sizes.cumsum() - sizes
        affinities = np.add.reduceat(np.add.reduceat(affinities, starts), starts, axis=1)
        # By chance alone, each pair of variables adds about half a nat over all the rows.
        affinities = np.maximum(affinities - (np.outer(sizes, sizes) - 1) / (2 * prepared.train.total), 0)
        np.fill_diagonal(affinities, 0)
    return affinities


def _categories_first(prepared: PreparedRows, columns: list[Indices]) -> list[Indices]:
    """Move the binned columns to the end, so that the circuit can remember the categories' combinations.

    The order is also reversed if that brings columns with many values nearer to the start. Each value takes
    a layer of nodes, and the first layers are the narrowest.
    """
    is_category = ~prepared.is_binned[[prepared.column_of[each[0]] for each in columns]]
    if 0 < is_category.sum() < len(columns) and len(prepared.column_of) <= GROUP:
        # A number that nearly repeats a category stays beside it, or it would have to be remembered too.
        is_category |= _affinities(prepared, columns, direct=False)[is_category].max(axis=0) > REPEATS
    categories, numbers = list(compress(columns, is_category)), list(compress(columns, ~is_category))
    if sum(len(each) * (2 * i + 1 - len(categories)) for i, each in enumerate(categories)) > 0:
        return categories[::-1] + numbers[::-1]
    return categories + numbers


def _groups(prepared: PreparedRows) -> list[list[Indices]]:
    """Divide the columns of a wide table into groups that are close together in its Chow-Liu tree."""
    if (count := -(-len(prepared.column_of) // GROUP)) == 1:
        return [prepared.columns]
    owners = prepared.column_of[list(prepared.chow_liu.vtree.smaller_side_first())]
    groups: list[list[Indices]] = [[] for _ in range(count)]
    placed = 0
    for column in dict.fromkeys(owners.tolist()):
        groups[placed * count // len(owners)].append(prepared.columns[column])
        placed += len(prepared.columns[column])
    return [group for group in groups if group]
