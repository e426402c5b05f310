"""The order that the rows suggest for the vtree's leaves: column by column, with dependent columns close."""

import numpy as np

from psdd_core.learners.guided.recipes import Recipe
from psdd_core.learners.guided.statistics import PreparedRows
from psdd_core.rows import Indices
from psdd_core.vtrees.orders import draw_order, partial_correlations

GROUP = 1_200
"""About the most variables that are ordered together. That takes their square in time and memory."""


def leaf_order(prepared: PreparedRows, recipe: Recipe, rng: np.random.Generator) -> list[int]:
    order: list[int] = []
    for columns in [prepared.columns] if recipe.order == "columns" else _groups(prepared):
        if recipe.order == "columns":
            drawn = list(range(len(columns)))[:: rng.choice((1, -1))]
        else:
            information, scatter = prepared.pairs(np.concatenate(columns))
            affinity = partial_correlations(scatter) ** 2 / 2 if recipe.order == "direct" else information
            if (sizes := np.array([len(xs) for xs in columns])).max() > 1:
                starts = sizes.cumsum() - sizes
                affinity = np.add.reduceat(np.add.reduceat(affinity, starts), starts, axis=1)
                # By chance alone, each pair of variables adds about half a nat over all the rows.
                affinity = np.maximum(affinity - (np.outer(sizes, sizes) - 1) / (2 * prepared.train.total), 0)
                np.fill_diagonal(affinity, 0)
            drawn = draw_order(affinity, recipe.noise, rng, along_tree=recipe.order == "tree")
        order += np.concatenate([columns[i] for i in drawn]).tolist()
    return order


def _groups(prepared: PreparedRows) -> list[list[Indices]]:
    """The columns of a wide table fall into stretches of its Chow-Liu tree."""
    if (count := -(-len(prepared.column_of) // GROUP)) == 1:
        return [prepared.columns]
    vtree = prepared.chow_liu.vtree
    owners = prepared.column_of[list(vtree.smaller_side_first())]
    groups: list[list[Indices]] = [[] for _ in range(count)]
    placed = 0
    for column in dict.fromkeys(owners.tolist()):
        groups[placed * count // len(owners)].append(prepared.columns[column])
        placed += len(prepared.columns[column])
    return [group for group in groups if group]
